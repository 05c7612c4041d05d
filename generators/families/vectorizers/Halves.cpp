//===- Halves.cpp - One computation on the parts of a vector --------------===//
//
// VectorCombine, InstCombine and the back ends all move shuffles across
// operations, and join narrow operations into a wide one. They must notice when
// the parts are only nearly alike.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/Idiom.h"
#include "generators/families/vectorizers/Stencil.h"
#include "interpreter/values/Lane.h"

#include "llvm/Analysis/VectorUtils.h"

using namespace dissent;

namespace {
class PartWriter {
public:
  explicit PartWriter(Builder &B) : B(B) {}
  /// Gives what the function returns.
  Row write();

private:
  Row leaf(Type *Ty);
  Value *shuffle(Value *First, Value *Second, SmallVector<int, 16> Mask);
  Value *mix(Value *First, Value *Second);
  Value *join(Row Parts);

  Builder &B;
  Choices &Random = B.Random;
  unsigned Count = Random.pick({2, 2, 2, 2, 4}),
           OddPercent = Random.pick({0, 5, 12, 25});
  /// Whether the parts are mostly every Count-th lane, rather than runs.
  bool Interleaves = Random.chance(25);
  uint64_t UsualMask = Random.word();
};
} // namespace

Value *PartWriter::shuffle(Value *First, Value *Second,
                           SmallVector<int, 16> Mask) {
  if (Random.chance(OddPercent)) {
    int Other = Random.chance(50) ? PoisonMaskElem : Random.pick(Mask);
    Mask[Random.below(Mask.size())] = Other;
  }
  return Second ? B.CreateShuffleVector(First, Second, Mask)
                : B.CreateShuffleVector(First, Mask);
}

Value *PartWriter::mix(Value *First, Value *Second) {
  return applyOperator(B, "shuffle", {First, Second}, First->getType(),
                       Random.chance(50) ? UsualMask : Random.word());
}

Row PartWriter::leaf(Type *Ty) {
  auto *Part = dyn_cast<FixedVectorType>(Ty);
  enum Source { Split, Loaded, Apart, Same, Permuted, Splat, Constants };
  auto Chosen = !Part ? Random.pick({Apart, Same})
                      : Source(Random.weighted({8, 3, 4, 2, 3, 2, 2}));
  Type *Element = Ty->getScalarType();
  if (Chosen == Loaded && storageFor(Element) != Element)
    Chosen = Split;
  unsigned Length = Part ? Part->getNumElements() : 1,
           Bytes = Element->getScalarSizeInBits() / 8;
  Value *Whole =
      Chosen == Split
          ? B.addParameter(FixedVectorType::get(Element, Count * Length))
      : Chosen == Loaded ? B.addBuffer(uint64_t(Count) * Length * Bytes,
                                       Align(Bytes), /*NoAlias=*/true)
      : Chosen == Same || Chosen == Permuted ? B.variable(Ty)
                                             : nullptr;
  auto Write = [&](unsigned Place) -> Value * {
    switch (Chosen) {
    case Split:
      return shuffle(Whole, nullptr,
                     Interleaves
                         ? createStrideMask(Place, Count, Length)
                         : createSequentialMask(Place * Length, Length, 0));
    case Loaded:
      return B.CreateAlignedLoad(
          Ty, B.CreateConstInBoundsGEP1_32(Element, Whole, Place * Length),
          Align(Bytes));
    case Apart:
      return B.addParameter(Ty);
    case Same:
      return Whole;
    case Permuted:
      return mix(Whole, B.operand(Ty));
    case Splat:
      return B.CreateVectorSplat(Length, B.variable(Element));
    case Constants:
      return B.constant(Ty, /*PoisonLanes=*/true);
    }
    llvm_unreachable("unknown source");
  };
  Row Parts;
  for (unsigned Place : seq(Count))
    Parts.push_back(
        Random.chance(OddPercent / 2)
            ? B.operand(Ty)
            : Write(Random.chance(OddPercent) ? Random.below(Count) : Place));
  return Parts;
}

Value *PartWriter::join(Row Parts) {
  Type *Ty = Parts[0]->getType();
  unsigned Length = vectorLength(Ty);
  enum Root { Widened, Mixed, Reduced };
  auto Chosen =
      Root(Random.weighted({6, 3, Ty->isIntOrIntVectorTy() ? 1U : 0}));
  if (Chosen == Reduced) {
    StringRef Name =
        Random.pick({"add", "add", "mul", "and", "or", "xor", "smax", "umin"});
    for (Value *&V : Parts)
      V = applyOperator(B, ("reduce." + Name).str(), V, Ty->getScalarType(), 0);
    RowWriter Joiner(B, nullptr);
    return Joiner.fold(Joiner.reductionOf(Ty->getScalarType()), Parts);
  }
  for (; Parts.size() > 1; Parts.erase(Parts.begin(), Parts.begin() + 2))
    Parts.push_back(
        Chosen == Mixed
            ? mix(Parts[0], Parts[1])
            : shuffle(Parts[0], Parts[1],
                      Interleaves && Parts.size() == 2
                          ? createInterleaveMask(Length, Count)
                          : createSequentialMask(
                                0, 2 * vectorLength(Parts[0]->getType()), 0)));
  return Parts.front();
}

Row PartWriter::write() {
  Stencil Body(B, Random.pick({1, 1, 1, 2, 2, 3}), OddPercent,
               /*OnVectors=*/true);
  SmallVector<Row> Given, Made(Body.valueTypes().size());
  for (Type *Ty : Body.leafTypes())
    Given.push_back(leaf(Ty));
  for (unsigned Place : seq(Count)) {
    Row Own;
    for (const Row &Parts : Given)
      Own.push_back(Parts[Place]);
    for (auto [Parts, V] : zip(Made, Body.stamp(Own)))
      Parts.push_back(V);
  }
  Row Results = {B.keep(join(Made.front()))};
  // The whole tells which lanes and bits of the parts are demanded.
  if (Random.chance(25))
    Results.front() = B.arithmetic(Results.front()->getType());
  if (Random.chance(20))
    Results.push_back(Random.chance(50) ? join(Random.pick(Made))
                                        : Random.pick(Random.pick(Made)));
  return Results;
}

static void draft(Builder &B) {
  B.begin({});
  B.finish(PartWriter(B).write());
}

const Family dissent::HalvesFamily = {
    .Name = "halves",
    .Draft = draft,
    .BatchSize = 16,
    .Weight = 14,
    .Pipelines = "verify verify vector-combine vector-combine instcombine "
                 "instcombine,vector-combine,instcombine",
    .EmulatedPercent = 30,
    .CompiledOnlyPercent = 6,
    .WantsVectorUnit = true};
