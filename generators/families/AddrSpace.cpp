//===- AddrSpace.cpp - Pointers that travel between address spaces --------===//
//
// A pointer is cast, passes through GEPs, phis, selects, calls and memory, and
// is accessed on both sides of the cast. It only enters spaces that hold its
// object, so on a target with one space no cast appears.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/Places.h"
#include "program/Targets.h"
#include "llvm/ADT/Sequence.h"

using namespace dissent;

static Place castTo(Places &P, const Place &From, unsigned Space) {
  return From.through(
      P.B.CreateAddrSpaceCast(From.Pointer, P.B.getPtrTy(Space)));
}

static Place recast(Places &P, const Place &From) {
  std::optional<unsigned> Space = chooseOtherSpace(
      P.B.M.getTargetTriple(), From.space(), From.Segment, P.Random);
  return Space ? castTo(P, From, *Space) : From;
}

static Place advance(Places &P, const Place &From) {
  return P.inside(From, Places::MinBytes);
}

/// A space that both can be cast to.
static unsigned commonSpace(Places &P, const Place &First,
                            const Place &Second) {
  return First.Segment == Second.Segment && P.Random.chance(40) ? First.space()
                                                                : 0;
}

static void access(Places &P, const Place &Where) {
  if (Where.Writable && P.Random.chance(50))
    P.write(Where);
  else
    P.read(Where);
}

static Place throughSelect(Places &P, const Place &From) {
  Place Other = P.any();
  unsigned Space = commonSpace(P, From, Other);
  Place First = castTo(P, From, Space);
  Place Second = castTo(P, advance(P, Other), Space);
  return Places::either(
      P.B.CreateSelect(P.B.condition(), First.Pointer, Second.Pointer), First,
      Second);
}

static Place throughPhi(Places &P, const Place &From) {
  Place First = From, Second = P.any();
  unsigned Space = commonSpace(P, First, Second);
  auto Arm = [&](Place &Side) -> SmallVector<Value *> {
    Side = castTo(P, advance(P, Side), Space);
    if (P.Random.chance(40))
      access(P, Side);
    return {Side.Pointer};
  };
  Value *Phi = P.B.diamond(
      P.B.condition(), [&] { return Arm(First); },
      [&] { return Arm(Second); })[0];
  return Places::either(Phi, First, Second);
}

/// Walks an array with a pointer that may change space on the back edge.
static Place throughLoop(Places &P, const Place &From) {
  Builder &B = P.B;
  uint64_t Stride = P.sizeOf(P.Element);
  Value *Count =
      B.tripCount(B.getInt32Ty(), std::min<uint64_t>(From.Bytes / Stride, 8));
  auto Body = [&](Value *, ArrayRef<Value *> Carried) -> SmallVector<Value *> {
    Place Here = {Carried[0], Stride, commonAlignment(From.Alignment, Stride),
                  From.Segment, From.Writable};
    B.keep(P.load(Here, P.Element));
    Value *Result = B.arithmetic(P.Element);
    if (P.Random.chance(40))
      Here = recast(P, Here);
    if (Here.Writable && P.Random.chance(60))
      P.store(Here, Result);
    return {castTo(P, P.at(Here, Stride), From.space()).Pointer, Result};
  };
  B.loop(Count, {From.Pointer, B.operand(P.Element)}, Body);
  return From;
}

static Place throughTemporary(Places &P, const Place &From) {
  Type *Ty = From.Pointer->getType();
  Place Slot = P.slot(Ty);
  P.store(P.Random.chance(40) ? recast(P, Slot) : Slot, From.Pointer);
  return From.through(P.load(P.Random.chance(40) ? recast(P, Slot) : Slot, Ty));
}

/// A space whose pointers have another width, which the reference may not
/// model. A crash shows all the same.
static std::optional<unsigned> narrowSpace(Places &P) {
  SmallVector<unsigned> Narrow;
  for (unsigned Space : seq(1U, 280U))
    if (P.Layout.getPointerSize(Space) < P.Layout.getPointerSize() &&
        !segmentOf(P.B.M.getTargetTriple(), Space))
      Narrow.push_back(Space);
  return Narrow.empty() ? std::nullopt : std::optional(P.Random.pick(Narrow));
}

static Place throughCall(Places &P, const Place &From) {
  Builder Callee(P.B.M, P.Random);
  Places Inner(Callee);
  Callee.begin({});
  Place Result = From.through(Callee.addParameter(From.Pointer->getType()));
  Result = advance(Inner, recast(Inner, Result));
  if (P.Random.chance(50))
    access(Inner, Result);
  Function *F = Callee.finish(Result.Pointer);
  F->setLinkage(GlobalValue::InternalLinkage);
  if (P.Random.chance(30))
    F->addFnAttr(Attribute::NoInline);
  SmallVector<Value *> Arguments = {From.Pointer};
  for (const Argument &Parameter : drop_begin(F->args()))
    Arguments.push_back(P.B.operand(Parameter.getType()));
  Value *Called = F;
  if (!P.B.M.getTargetTriple().isGPU() && P.Random.chance(10)) {
    unsigned Space =
        (P.Random.chance(20)
             ? narrowSpace(P)
             : chooseOtherSpace(P.B.M.getTargetTriple(), 0, 0, P.Random))
            .value_or(0);
    Called = P.B.CreateAddrSpaceCast(P.B.CreateFreeze(F), P.B.getPtrTy(Space));
  }
  return Result.through(
      P.B.CreateCall(F->getFunctionType(), Called, Arguments));
}

/// Moves the pointer and rounds it down again.
static Place throughMask(Places &P, const Place &From) {
  uint64_t Unit = 1ULL << P.Random.below(Log2(From.Alignment) + 1);
  uint64_t Offset = P.Random.below(From.Bytes - Places::MinBytes + Unit);
  uint64_t Rounded = alignDown(Offset, Unit);
  if (From.Bytes - Rounded < Places::MinBytes)
    return From;
  Value *Moved = P.at(From, Offset).Pointer;
  Type *MaskTy = P.Layout.getIndexType(Moved->getType());
  Value *Masked = P.B.CreateIntrinsic(
      Intrinsic::ptrmask, {Moved->getType(), MaskTy},
      {Moved, ConstantInt::getSigned(MaskTy, -int64_t(Unit))});
  return {Masked, From.Bytes - Rounded,
          commonAlignment(From.Alignment, Rounded), From.Segment,
          From.Writable};
}

static Place throughVector(Places &P, const Place &From) {
  Builder &B = P.B;
  Place Other = advance(P, From);
  Value *Pair = B.CreateInsertElement(B.CreateVectorSplat(2, From.Pointer),
                                      Other.Pointer, 1);
  if (std::optional<unsigned> Space = chooseOtherSpace(
          B.M.getTargetTriple(), From.space(), From.Segment, P.Random))
    Pair = B.CreateAddrSpaceCast(Pair,
                                 FixedVectorType::get(B.getPtrTy(*Space), 2));
  if (P.Random.chance(40))
    B.keep(B.CreateMaskedGather(FixedVectorType::get(P.Element, 2), Pair,
                                Other.Alignment));
  return Places::either(
      B.CreateExtractElement(Pair, P.index(B.getInt32Ty(), 2)), From, Other);
}

static Place throughFreeze(Places &P, const Place &From) {
  return From.through(P.B.CreateFreeze(From.Pointer));
}

/// Only pointers into one object have an order and a distance that are fixed.
static Place compare(Places &P, const Place &From) {
  Builder &B = P.B;
  Place Left = recast(P, P.inside(From, 1));
  Place Right = castTo(P, P.inside(From, 1), Left.space());
  if (P.Random.chance(30))
    B.keep(B.CreatePtrDiff(B.getInt8Ty(), Left.Pointer, Right.Pointer));
  else
    B.keep(B.CreateICmp(CmpInst::Predicate(P.Random.between(CmpInst::ICMP_EQ,
                                                            CmpInst::ICMP_ULE)),
                        Left.Pointer, Right.Pointer));
  return From;
}

/// Takes a pointer that may be null to the flat space, and tests it there. That
/// fixes a result only where the target says what a cast makes of null.
static Place testNull(Places &P, const Place &From) {
  Builder &B = P.B;
  const Triple &Machine = B.M.getTargetTriple();
  if (!From.space() || !nullOf(Machine, From.space()))
    return From;
  Constant *FlatNull = Constant::getNullValue(B.getPtrTy());
  Value *Pointer = P.Random.chance(50)
                       ? B.addParameter(From.Pointer->getType())
                       : B.CreateSelect(B.condition(), From.Pointer,
                                        ConstantExpr::getAddrSpaceCast(
                                            FlatNull, From.Pointer->getType()));
  Pointer = B.CreateAddrSpaceCast(Pointer, B.getPtrTy());
  if (P.Random.chance(30))
    Pointer = B.CreateSelect(B.condition(), Pointer, FlatNull);
  if (P.Random.chance(30))
    Pointer = B.CreateIntrinsic(
        Intrinsic::ptrmask, {B.getPtrTy(), B.getInt64Ty()},
        {Pointer, B.getInt64(-(int64_t(1) << P.Random.below(5)))});
  B.keep(B.CreateICmp(P.Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE}),
                      Pointer, FlatNull));
  return From;
}

static Place transfer(Places &P, const Place &From) {
  if (From.Writable && P.Random.chance(40))
    P.fill(From);
  else
    P.copy(P.writable(), From, /*Disjoint=*/false);
  return From;
}

namespace {
struct Leg {
  Place (*Travel)(Places &, const Place &);
  unsigned Weight;
};
} // namespace

// Masks and vectors are rare: LLVM 22 often crashes on them, at the cost of a
// whole batch.
static constexpr Leg Legs[] = {
    {recast, 12},     {advance, 12},      {throughSelect, 10},
    {throughPhi, 10}, {throughLoop, 6},   {throughTemporary, 6},
    {throughCall, 4}, {throughMask, 1},   {throughVector, 2},
    {compare, 6},     {throughFreeze, 2}, {transfer, 6},
    {testNull, 6}};

/// The space of a new parameter. A caller cannot pass its callee's stack.
static unsigned parameterSpace(Places &P) {
  if (P.Random.chance(1) && !P.B.M.getTargetTriple().isGPU())
    return narrowSpace(P).value_or(0);
  unsigned Segment = P.Random.pick({1, 1, 2});
  if (P.Random.chance(25))
    return 0;
  return chooseOtherSpace(P.B.M.getTargetTriple(), 0, Segment, P.Random)
      .value_or(0);
}

static void addObjects(Places &P) {
  for (int64_t Left = P.Random.between(1, 2); Left; --Left)
    P.add(P.buffer(parameterSpace(P)));
  if (P.Random.chance(35)) {
    Place Local = P.local();
    P.initialize(Local);
    P.add(Local);
  }
  if (P.Random.chance(15)) {
    unsigned Space =
        chooseOtherSpace(P.B.M.getTargetTriple(), 0, /*Segment=*/1, P.Random)
            .value_or(0);
    P.add(P.global(Space, P.Random.chance(50)));
  }
}

/// Casts a pointer, moves it along, and accesses it before and after.
static void journey(Places &P, ArrayRef<unsigned> Weights) {
  Place Start = P.any();
  access(P, Start);
  if (P.Random.chance(25))
    testNull(P, Start);
  // Inference starts at casts to the flat space.
  Place Now = Start.space() && P.Random.chance(60) ? castTo(P, Start, 0)
                                                   : recast(P, Start);
  for (int64_t Left = P.Random.between(1, 3); Left; --Left)
    Now = Legs[P.Random.weighted(Weights)].Travel(P, Now);
  if (Now.Writable)
    P.write(Now);
  if (P.Random.chance(60))
    P.read(Start);
  P.read(P.add(Now));
}

static void draft(Builder &B) {
  Places P(B);
  B.begin({P.Element});
  addObjects(P);
  SmallVector<unsigned> Weights;
  for (const Leg &Row : Legs)
    Weights.push_back(Row.Weight);
  Weights = B.swarm(Weights);
  for (int64_t Left = B.Random.between(1, 2); Left; --Left)
    journey(P, Weights);
  B.finish(B.unusedValues(4));
}

const Family dissent::AddrSpaceFamily = {
    "addrspace",
    draft,
    24,
    10,
    "infer-address-spaces infer-address-spaces infer-address-spaces "
    "sroa,infer-address-spaces instcombine,infer-address-spaces "
    "cgscc(inline),function(sroa,infer-address-spaces) "
    "infer-address-spaces,gvn infer-address-spaces,dse instcombine instcombine "
    "sroa gvn newgvn early-cse<memssa> dse memcpyopt loop-mssa(licm) "
    "loop(loop-reduce) separate-const-offset-from-gep load-store-vectorizer "
    "infer-alignment simplifycfg<hoist-common-insts;sink-common-insts> "
    "attributor",
    /*EmulatedPercent=*/0,
    /*GpuPercent=*/30};
