//===- Scalable.cpp - Scalable vectors, and vector predication ------------===//
//
// A vectorizer writes these in only a few arrangements, so the back ends have
// seen little else. Each statement here is a tree (ScalableTrees.h) that ends
// in memory, in a number or in a merge.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/vectorizers/ScalableTrees.h"

using namespace dissent;

namespace {
class ScalableWriter : ScalableTrees {
public:
  explicit ScalableWriter(Builder &B) : ScalableTrees(B) {}
  void write();

  // Statements.
  void store();
  void reduce();
  void merge();
  void takeLane();
  void countLanes();
  void reducePartly();
  void countInBuckets();
  void throughStack();

private:
  SmallVector<Value *> Results;
};
} // namespace

static constexpr std::pair<void (ScalableWriter::*)(), unsigned> Statements[] =
    {{&ScalableWriter::store, 12},         {&ScalableWriter::reduce, 6},
     {&ScalableWriter::merge, 4},          {&ScalableWriter::takeLane, 3},
     {&ScalableWriter::countLanes, 3},     {&ScalableWriter::reducePartly, 3},
     {&ScalableWriter::countInBuckets, 1}, {&ScalableWriter::throughStack, 2}};

void ScalableWriter::store() {
  Type *Element = anyElement(), *Void = B.getVoidTy();
  Align Own(Element->getScalarSizeInBits() / 8);
  Value *Data = tree(Element);
  bool Scatters = Random.chance(20);
  Value *To = Scatters ? pointers(Element) : buffer(Element);
  if (Under)
    predicated(Void, Scatters ? Intrinsic::vp_scatter : Intrinsic::vp_store,
               {Data, To});
  else if (Scatters)
    B.CreateMaskedScatter(Data, To, Own, mask(0));
  else if (Random.chance(30))
    B.CreateMaskedStore(Data, To, Own, mask(1));
  else
    B.CreateAlignedStore(Data, To, Own);
}

void ScalableWriter::reduce() {
  using namespace Intrinsic;
  Type *Element = Random.chance(20) ? B.getInt1Ty() : anyElement();
  Value *Data = Element->isIntegerTy(1) ? mask(1) : tree(Element);
  // No back end multiplies the lanes of a scalable vector.
  ID Id =
      Element->isIntegerTy()
          ? Random.pick({vector_reduce_add, vector_reduce_add,
                         vector_reduce_and, vector_reduce_or, vector_reduce_xor,
                         vector_reduce_smin, vector_reduce_smax,
                         vector_reduce_umin, vector_reduce_umax})
          : Random.pick({vector_reduce_fadd, vector_reduce_fmax,
                         vector_reduce_fminimum});
  Value *Start = B.operand(Element);
  Results.push_back(B.keep(
      Under
          ? predicated(Element, VPIntrinsic::getForIntrinsic(Id), {Start, Data})
      : Id == vector_reduce_fadd ? B.CreateFAddReduce(Start, Data)
                                 : B.CreateIntrinsic(Element, Id, Data)));
}

/// Later statements can use all its lanes.
void ScalableWriter::merge() {
  if (!Under)
    choosePredicate();
  Type *Element = anyElement();
  Value *Data = tree(Element), *Rest = leaf(Element);
  Value *Merged =
      B.keep(B.CreateIntrinsic(vectorOf(Element), Intrinsic::vp_merge,
                               {Under->Mask, Data, Rest, Under->Length}));
  B.CreateAlignedStore(Merged, buffer(Element),
                       Align(Element->getScalarSizeInBits() / 8));
}

void ScalableWriter::takeLane() {
  Under.reset();
  Type *Element = anyElement();
  Value *Data = tree(Element);
  Value *After = Random.chance(40) ? B.CreateElementCount(B.getInt64Ty(), Count)
                 : Random.chance(50) ? B.tripCount(B.getInt64Ty(), lanes())
                                     : nullptr;
  Results.push_back(B.keep(
      B.CreateExtractElement(Data, After ? B.CreateSub(After, B.getInt64(1))
                                         : B.getInt64(Random.below(lanes())))));
}

void ScalableWriter::countLanes() {
  Under.reset();
  Type *Ty = B.getIntNTy(Random.pick({32, 64}));
  Value *Mask = mask(1);
  Results.push_back(B.keep(
      Random.chance(50)
          ? B.CreateCountTrailingZeroElems(Ty, Mask, /*ZeroIsPoison=*/false)
          : B.CreateAddReduce(convert(Mask, Ty))));
}

/// A dot product, or a sum of what has been extended.
void ScalableWriter::reducePartly() {
  Under.reset();
  unsigned Least = Count.getKnownMinValue(),
           Ratio = std::min(Random.pick({2U, 4U, 4U, 8U}), Least / 2);
  if (Ratio < 2)
    return reduce();
  Type *Narrow = anyInteger(),
       *Wide = B.getIntNTy(std::min(64U, Narrow->getIntegerBitWidth() *
                                             Random.pick({Ratio, Ratio, 2U})));
  ElementCount Fewer = Count.divideCoefficientBy(Ratio);
  Value *Total = B.CreateVectorSplat(Fewer, B.operand(Wide));
  auto Factor = [&] {
    return Random.chance(15) ? leaf(Wide)
                             : convert(expression(Narrow, 0), Wide);
  };
  for (int Left = Random.pick({1, 1, 2}); Left; --Left) {
    Value *Part = Factor();
    if (Random.chance(70))
      Part = B.CreateMul(Part, Factor());
    if (Random.chance(15))
      Part = B.CreateNeg(Part);
    if (Random.chance(20))
      Part = B.CreateSelect(mask(0), Part, number(Wide, 0));
    Total = B.CreateIntrinsic(
        Total->getType(), Intrinsic::vector_partial_reduce_add, {Total, Part});
  }
  Results.push_back(B.keep(B.CreateAddReduce(Total)));
}

void ScalableWriter::countInBuckets() {
  Under.reset();
  Type *Element = anyInteger();
  // SVE2 alone has an instruction for it, and a scalable one cannot be
  // expanded.
  if (Count.isScalable())
    return store();
  Value *Places = pointers(Element), *Step = B.operand(Element);
  B.CreateIntrinsic(B.getVoidTy(), Intrinsic::experimental_vector_histogram_add,
                    {Places, Step, mask(0)});
}

/// What is stored as one type and loaded as another, for SROA, GVN and DSE.
void ScalableWriter::throughStack() {
  Under.reset();
  Type *Element = anyElement();
  Align Own(Element->getScalarSizeInBits() / 8);
  Value *Slot =
      Random.chance(50) ? B.local(vectorOf(Element), Own) : buffer(Element);
  B.CreateAlignedStore(tree(Element), Slot, Own);
  auto Part = [&] {
    return B.CreateConstInBoundsGEP1_64(Element, Slot, Random.below(lanes()));
  };
  if (Value *Number = Random.chance(50) ? B.operand(Element) : nullptr)
    B.CreateAlignedStore(Number, Part(), Own);
  if (Random.chance(50))
    return Results.push_back(B.keep(B.CreateAlignedLoad(Element, Part(), Own)));
  Type *Other = B.getIntNTy(Random.chance(50) ? 8 : 8 * Own.value());
  Value *Again = B.keep(B.CreateAlignedLoad(vectorOf(Other), Slot, Own));
  B.CreateAlignedStore(Again, buffer(Other), Align(1));
}

void ScalableWriter::write() {
  for (int Left = Random.pick({1, 1, 2, 3}); Left; --Left) {
    if (!Random.chance(PredicatedPercent))
      Under.reset();
    else if (!Under || Random.chance(40))
      choosePredicate();
    (this->*Random.pickWeighted(Statements))();
  }
  B.finish(Results);
}

static void draft(Builder &B) {
  B.begin({});
  ScalableWriter(B).write();
}

const Family dissent::ScalableFamily = {
    .Name = "scalable",
    .Draft = draft,
    .BatchSize = 12,
    .Weight = 10,
    .Pipelines = "verify verify verify instcombine instcombine "
                 "instcombine,vector-combine sroa,gvn,dse",
    .EmulatedPercent = 80,
    .WantsVectorUnit = true};
