//===- Atoms.cpp - The smallest programs that a rewrite can get wrong -----===//
//
// Most slips need one to three instructions, with the right flags, and one edge
// value. Other families bury those in larger programs. Here a function is
// little more than that, so that a second holds thousands of them.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/Places.h"
#include "generators/families/IdiomComposer.h"

using namespace dissent;

/// A value that goes round a short loop, or that a loop uses in each round.
static void draftLoop(Composer &C) {
  static constexpr const char *IntegerSteps[] = {
      "binop(x, y)", "addsub+nuw(x, y)", "addsub+nsw(x, C)", "xor(x, y)",
      "y",           "select(t, x, y)",  "if(t, x, y)"};
  static constexpr const char *FloatSteps[] = {
      "fop(x, y)", "fop+ninf(x, C)",           "fneg(x)",
      "y",         "select(fcmp(x, y), x, y)", "if(t, x, y)"};
  Builder &B = C.B;
  Choices &Random = B.Random;
  bool IsFloat = C.Main->isFPOrFPVectorTy();
  Value *Start = B.operand(C.Main);
  if (Random.chance(35))
    C.Writer.write(
        IsFloat ? "freeze(fop+nnan(x, y))"
                : Random.pick({"freeze(poison)", "freeze(addsub+nuw(x, y))"}),
        C.Main);
  Value *Count = Random.chance(50) ? B.tripCount(B.getInt8Ty(), 4)
                                   : B.getInt8(Random.between(1, 3));
  Value *Seen = nullptr;
  Value *Last = B.loop(Count, Start, [&](Value *, ArrayRef<Value *> Carried) {
    Seen = Random.chance(40) ? B.CreateFreeze(Carried[0]) : Carried[0];
    return SmallVector<Value *>{C.Writer.write(
        IsFloat ? Random.pick(FloatSteps) : Random.pick(IntegerSteps), C.Main,
        Random.pick({Seen, Carried[0]}))};
  })[0];
  B.keep(Random.pick({Seen, Last}));
}

namespace {

/// A few steps on one pointer, and a look at where it has got to.
class PointerChain {
public:
  explicit PointerChain(Builder &B);
  void step();
  void observe();

private:
  Value *offset(Value *From);
  Value *cast(Value *From);
  /// One of the pointers so far, in the space of the latest.
  Value *relative() {
    return B.CreateAddrSpaceCast(Random.pick(Chain), Chain.back()->getType());
  }

  Builder &B;
  Choices &Random;
  unsigned Segment;
  /// Otherwise the first is null or a number.
  bool HasObject;
  SmallVector<Value *> Chain;
};

} // namespace

/// The chain starts in the middle, so that a few steps either way stay inside.
static constexpr uint64_t ObjectBytes = 64;

PointerChain::PointerChain(Builder &B)
    : B(B), Random(B.Random),
      Segment(B.M.getTargetTriple().isGPU() ? Random.pick({1, 2, 2}) : 0),
      HasObject(Random.chance(55)) {
  PointerType *Ty = B.getPtrTy();
  if (Random.chance(50) || (HasObject && Segment))
    Ty = B.getPtrTy(chooseOtherSpace(B.M.getTargetTriple(), 0, Segment, Random)
                        .value_or(0));
  if (HasObject)
    Chain.push_back(B.CreateInBoundsPtrAdd(B.addBuffer(ObjectBytes, Align(8),
                                                       /*NoAlias=*/false,
                                                       Ty->getAddressSpace()),
                                           B.getInt32(ObjectBytes / 2)));
  else if (Random.chance(60))
    Chain.push_back(Constant::getNullValue(Ty));
  else
    Chain.push_back(B.CreateIntToPtr(
        B.addParameter(B.getIntNTy(Random.pick({8, 32, 64, 64, 128}))), Ty));
}

Value *PointerChain::offset(Value *From) {
  IntegerType *Ty = B.getIntNTy(Random.pick({8, 32, 64, 64}));
  Value *Index = Random.chance(HasObject ? 75 : 40)
                     ? ConstantInt::getSigned(Ty, Random.between(-2, 2))
                     : B.operand(Ty);
  return B.keep(B.decorate(
      B.CreateGEP(B.getIntNTy(Random.pick({8, 8, 16, 32})), From, Index)));
}

Value *PointerChain::cast(Value *From) {
  std::optional<unsigned> Space = chooseOtherSpace(
      B.M.getTargetTriple(), From->getType()->getPointerAddressSpace(), Segment,
      Random);
  return Space ? B.CreateAddrSpaceCast(From, B.getPtrTy(*Space)) : From;
}

void PointerChain::step() {
  Value *Now = Chain.back();
  enum Step { Offset, Cast, Freeze, Choose };
  switch (Random.pick({Offset, Offset, Cast, Cast, Cast, Freeze, Choose})) {
  case Offset:
    Now = offset(Now);
    break;
  case Cast:
    Now = cast(Now);
    break;
  case Freeze:
    Now = B.CreateFreeze(Now);
    break;
  case Choose: {
    Value *Other = Random.chance(HasObject ? 15 : 70)
                       ? Constant::getNullValue(Now->getType())
                       : relative();
    Value *Condition = B.addParameter(B.getInt1Ty());
    auto Arm = [](Value *Given) {
      return [=] { return SmallVector<Value *>{Given}; };
    };
    Now = Random.chance(50) ? B.CreateSelect(Condition, Now, Other)
                            : B.diamond(Condition, Arm(Now), Arm(Other))[0];
  }
  }
  Chain.push_back(Now);
}

void PointerChain::observe() {
  Value *Now = Chain.back();
  if (Random.chance(25))
    addCopy(B);
  if (HasObject && Random.chance(60)) {
    // Accesses through two spaces, to bytes that may be the same.
    for (int64_t Left = Random.between(1, 4); Left; --Left) {
      Value *At = Left % 2 ? Now : Random.pick(Chain);
      if (Random.chance(50))
        B.keep(
            B.CreateLoad(B.getInt8Ty(), At, /*isVolatile=*/Random.chance(5)));
      else
        B.CreateStore(B.getInt8(Left), At, /*isVolatile=*/Random.chance(5));
    }
  } else if (!HasObject && Random.chance(50)) {
    B.keep(B.CreatePtrToInt(Now, B.getIntNTy(Random.pick({32, 64, 64, 128}))));
  } else {
    Value *Other = Random.chance(HasObject ? 20 : 70)
                       ? Constant::getNullValue(Now->getType())
                       : relative();
    B.keep(B.CreateICmp(
        Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::ICMP_ULT}),
        Now, Other));
  }
}

static void draft(Builder &B) {
  Choices &Random = B.Random;
  B.favourFlags();
  B.begin({});
  if (Random.chance(B.M.getTargetTriple().isGPU() ? 80 : 8)) {
    PointerChain Chain(B);
    for (int64_t Left = Random.between(1, 3); Left; --Left)
      Chain.step();
    Chain.observe();
    B.finish(B.unusedValues(2));
    return;
  }
  bool IsFloat = Random.chance(40);
  Composer C(B, IsFloat ? floatTopics() : integerTopics(), IsFloat ? 'f' : 'i',
             /*VectorPercent=*/20);
  bool HasCopy = Random.chance(20);
  if (Random.chance(6))
    draftLoop(C);
  else
    writeTree(C, HasCopy ? Random.pick({1, 1, 2})
                         : Random.pick({1, 2, 2, 2, 2, 3}));
  Value *Root = B.pool().empty() ? nullptr : B.pool().back();
  if (HasCopy)
    addCopy(B);
  SmallVector<Value *> Results = B.unusedValues(2);
  if (Root && !is_contained(Results, Root))
    Results.push_back(Root);
  // A flag that is harmless for one user may not be for another.
  if (Value *Inner = Random.chance(20) ? B.find([](Value *V) {
        return isa<Instruction>(V) && !V->use_empty();
      })
                                       : nullptr)
    Results.push_back(Inner);
  B.finish(Results);
}

const Family dissent::AtomsFamily = {
    .Name = "atoms",
    .Draft = draft,
    .BatchSize = 128,
    .Weight = 14,
    .Pipelines =
        "instcombine instcombine instcombine instcombine instcombine "
        "simplifycfg,instcombine instsimplify early-cse gvn newgvn sccp "
        "correlated-propagation "
        "simplifycfg<hoist-common-insts;sink-common-insts> reassociate "
        "jump-threading vector-combine bdce gvn-hoist gvn-sink",
    .EmulatedPercent = 15,
    .GpuPercent = 12,
    .CompiledOnlyPercent = 5};
