//===- Mutate.cpp - Making new programs from old ones ---------------------===//
//
// A mutation either changes its site and returns true, or leaves the module as
// it was and returns false.
//
//===----------------------------------------------------------------------===//

#include "generators/Mutate.h"
#include "generators/MutationSite.h"
#include "generators/Places.h"
#include "program/Targets.h"

#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace dissent;

using Site = const MutationSite &;

static bool changeFlags(Site S) {
  unsigned Before = S.I.getRawSubclassOptionalData();
  // The builder may be one that rarely sets flags, so try several.
  for (unsigned Tries = 0; Tries < 4; ++Tries) {
    Builder(S.B.M, S.Random).decorate(&S.I);
    if (S.I.getRawSubclassOptionalData() != Before)
      return true;
  }
  return false;
}

/// A number close to \p Old, or any edge value.
static Constant *nearbyConstant(Site S, Constant *Old) {
  Type *Ty = Old->getType();
  if (const auto *Vector = dyn_cast<FixedVectorType>(Ty);
      Vector && Old->getAggregateElement(0U) && S.Random.chance(50)) {
    SmallVector<Constant *> Lanes;
    while (Lanes.size() < Vector->getNumElements())
      Lanes.push_back(Old->getAggregateElement(Lanes.size()));
    Constant *&Odd = Lanes[S.Random.below(Lanes.size())];
    Odd = S.Random.chance(25) ? PoisonValue::get(Odd->getType())
                              : nearbyConstant(S, Odd);
    return ConstantVector::get(Lanes);
  }
  const auto *Integer = dyn_cast<ConstantInt>(Old);
  if (!Integer || S.Random.chance(40))
    return S.B.constant(Ty, /*PoisonLanes=*/true);
  const APInt &N = Integer->getValue();
  return ConstantInt::get(
      Ty, S.Random.pick({N + 1, N - 1, -N, ~N, N.shl(1), N.lshr(1)}));
}

static bool changeConstant(Site S) {
  Use *Operand = S.operand([](Value *V) { return isa<Constant>(V); });
  if (!Operand)
    return false;
  Constant *New = nearbyConstant(S, cast<Constant>(Operand->get()));
  if (New == Operand->get())
    return false;
  if (auto *Phi = dyn_cast<PHINode>(&S.I))
    Phi->setIncomingValueForBlock(Phi->getIncomingBlock(*Operand), New);
  else
    Operand->set(New);
  return true;
}

static bool changePredicate(Site S) {
  auto *Compare = dyn_cast<CmpInst>(&S.I);
  if (!Compare)
    return false;
  auto Others =
      to_vector(Compare->isIntPredicate() ? CmpInst::ICmpPredicates()
                                          : CmpInst::FCmpPredicates());
  erase(Others, Compare->getPredicate());
  Compare->setPredicate(S.Random.pick(Others));
  return true;
}

static bool changeToSibling(Site S) {
  SmallVector<unsigned, 8> Siblings = siblingsOf(S.I);
  if (Siblings.empty())
    return false;
  unsigned Other = S.Random.pick(Siblings);
  if (auto *Call = dyn_cast<CallInst>(&S.I))
    Call->setCalledFunction(
        Intrinsic::getOrInsertDeclaration(&S.B.M, Other, Call->getType()));
  else
    S.replace(S.B.decorate(S.B.CreateCast(Instruction::CastOps(Other),
                                          S.I.getOperand(0), S.I.getType())));
  return true;
}

static bool changeOpcode(Site S) {
  if (!isa<BinaryOperator>(S.I))
    return changeToSibling(S);
  Instruction::BinaryOps Opcode = S.opcodeFor(S.I.getType());
  if (Opcode == S.I.getOpcode())
    return false;
  Value *New = S.B.CreateBinOp(Opcode, S.I.getOperand(0), S.I.getOperand(1));
  cast<Instruction>(New)->copyIRFlags(&S.I);
  S.replace(New);
  return true;
}

/// Computes in a wider or narrower type, and converts the result back.
static bool changeType(Site S) {
  if (!isa<BinaryOperator, CmpInst>(S.I) || !isPureComputation(S.I))
    return false;
  Builder &B = S.B;
  Type *Old = S.I.getOperand(0)->getType();
  Type *New = Old->getWithNewType(Old->isFPOrFPVectorTy() ? B.floatType()
                                                          : B.integerType());
  if (New->getScalarSizeInBits() == Old->getScalarSizeInBits())
    return false;
  Value *Left = B.convert(S.I.getOperand(0), New);
  Value *Right = B.convert(S.I.getOperand(1), New);
  auto *Compare = dyn_cast<CmpInst>(&S.I);
  Value *Result = Compare ? B.CreateCmp(Compare->getPredicate(), Left, Right)
                          : B.CreateBinOp(cast<BinaryOperator>(S.I).getOpcode(),
                                          Left, Right);
  cast<Instruction>(Result)->copyIRFlags(&S.I);
  S.replace(B.convert(Result, S.I.getType()));
  return true;
}

static bool changeUse(Site S) {
  Use *Operand = S.anyOperand();
  if (!Operand)
    return false;
  Value *Old = Operand->get();
  Value *New = S.Random.chance(15)
                   ? S.B.constant(Old->getType())
                   : S.available([&](Value *V) {
                       return V != Old && V->getType() == Old->getType();
                     });
  if (!New || New == Old)
    return false;
  Operand->set(New);
  return true;
}

static bool swapOperands(Site S) {
  Use *First = S.anyOperand();
  Use *Second = !First ? nullptr : S.operand([&](Value *V) {
    return V != First->get() && V->getType() == First->get()->getType();
  });
  if (Second)
    First->swap(*Second);
  return Second;
}

/// Combines the result with that of a copy that differs in one detail.
static bool addTwin(Site S) {
  if (!isPureComputation(S.I) || S.I.use_empty())
    return false;
  Builder &B = S.B;
  B.SetInsertPoint(S.I.getNextNode());
  Instruction *Twin = B.Insert(S.I.clone());
  // The twin stands in for both, so that the old users alone are redirected.
  auto *Both = cast<Instruction>(
      S.Random.chance(40)
          ? B.CreateSelect(S.test(S.valueOf(B.getInt32Ty())), Twin, Twin)
          : B.CreateBinOp(S.opcodeFor(Twin->getType()), Twin, Twin));
  S.I.replaceAllUsesWith(Both);
  Both->setOperand(Both->getNumOperands() - 1 - S.Random.below(2), &S.I);
  B.SetInsertPoint(Twin);
  for (unsigned Tries = 0; Tries < 4; ++Tries)
    if (S.Random.pick({changeFlags, changeFlags, changeConstant,
                       changePredicate, changeOpcode,
                       swapOperands})({*Twin, B, S.Random, S.Dominators}))
      break;
  return true;
}

/// Copies an expression to the site, with the site's values as its leaves.
static Value *graft(Site S, Value *Donor, unsigned Depth,
                    DenseMap<Value *, Value *> &Copies) {
  if (isa<Constant>(Donor))
    return Donor;
  if (Value *Copied = Copies.lookup(Donor))
    return Copied;
  auto *I = dyn_cast<Instruction>(Donor);
  if (!I || !Depth || !isPureComputation(*I))
    return Copies[Donor] = S.valueOf(Donor->getType());
  Instruction *Copy = I->clone();
  Copy->dropUnknownNonDebugMetadata();
  Copy->setDebugLoc(S.I.getDebugLoc());
  for (Use &Operand : Copy->operands())
    Operand.set(graft(S, Operand, Depth - 1, Copies));
  return Copies[Donor] = S.B.Insert(Copy);
}

static bool splice(Site S) {
  Use *Operand = S.anyOperand();
  if (!Operand)
    return false;
  Function &Other = *std::next(S.B.M.begin(), S.Random.below(S.B.M.size()));
  if (&Other == S.I.getFunction())
    return false;
  SmallVector<Instruction *> Donors;
  for (Instruction &I : instructions(Other))
    if (I.getType() == Operand->get()->getType() && isPureComputation(I))
      Donors.push_back(&I);
  if (Donors.empty())
    return false;
  DenseMap<Value *, Value *> Copies;
  Operand->set(graft(S, S.Random.pick(Donors), /*Depth=*/3, Copies));
  return true;
}

/// Gives a pattern one more level: an operand becomes an operation on itself.
static bool insertOperation(Site S) {
  Use *Operand = S.anyOperand();
  if (!Operand)
    return false;
  Type *Ty = Operand->get()->getType();
  Value *Left = isa<Constant>(Operand->get()) ? S.valueOf(Ty) : Operand->get();
  Value *Right = S.Random.chance(50) ? S.B.constant(Ty) : S.valueOf(Ty);
  if (S.Random.chance(20))
    std::swap(Left, Right);
  Operand->set(S.B.decorate(S.B.CreateBinOp(S.opcodeFor(Ty), Left, Right)));
  return true;
}

static bool insertFreeze(Site S) {
  Use *Operand = S.anyOperand();
  if (!Operand || isa<Constant>(Operand->get()))
    return false;
  Builder &B = S.B;
  Value *Old = Operand->get();
  if (Old->getType()->isIntOrIntVectorTy() && S.Random.chance(40)) {
    // Poison on some inputs, yet the two uses of the freeze cancel.
    Value *Frozen =
        B.CreateFreeze(B.CreateNSWAdd(Old, B.constant(Old->getType())));
    Operand->set(B.CreateSub(B.CreateAdd(Old, Frozen), Frozen));
    return true;
  }
  auto *Frozen = cast<Instruction>(B.CreateFreeze(Old));
  if (S.Random.chance(50))
    Old->replaceUsesWithIf(Frozen, [&](Use &Later) {
      auto *Owner = cast<Instruction>(Later.getUser());
      return isMutable(*Owner) && !isa<PHINode>(Owner) && Owner != Frozen &&
             S.Dominators.dominates(Frozen, Later);
    });
  Operand->set(Frozen);
  return true;
}

/// Whether all that follows \p I in its block may move to another.
static bool canSplitAt(const Instruction &I) {
  return none_of(
      make_range(I.getIterator(), I.getParent()->end()),
      [](const Instruction &Later) {
        const auto *Call = dyn_cast<IntrinsicInst>(&Later);
        return isa<AllocaInst>(Later) || Later.getType()->isTokenTy() ||
               (Call && Call->getIntrinsicID() == Intrinsic::localescape);
      });
}

/// Branches on \p Condition at the insertion point, and gives a phi of \p Old
/// and what \p Arm computes.
static PHINode *mergeWith(Builder &B, Value *Condition, Value *Old,
                          function_ref<Value *()> Arm) {
  Instruction *Rest = &*B.GetInsertPoint();
  BasicBlock *Head = Rest->getParent();
  Instruction *ArmEnd = SplitBlockAndInsertIfThen(
      Condition, Rest->getIterator(), /*Unreachable=*/false);
  B.SetInsertPoint(ArmEnd);
  Value *New = Arm();
  B.SetInsertPoint(Rest);
  PHINode *Phi = B.CreatePHI(Old->getType(), 2);
  Phi->addIncoming(Old, Head);
  Phi->addIncoming(New, ArmEnd->getParent());
  return Phi;
}

static bool insertFlaggedPhi(Site S) {
  Use *Operand = S.operand([](Value *V) {
    return V->getType()->isFPOrFPVectorTy() && !isa<Constant>(V);
  });
  if (!Operand || isa<PHINode>(S.I) || !canSplitAt(S.I))
    return false;
  Value *Old = Operand->get();
  Value *Other = S.valueOf(Old->getType());
  PHINode *Phi = mergeWith(S.B, S.test(Old), Old, [&]() -> Value * {
    if (S.Random.chance(30))
      return S.B.CreateFNeg(Old);
    return S.Random.chance(50) ? S.B.constant(Old->getType()) : Other;
  });
  uint64_t Flags = S.Random.between(1, 7);
  Phi->setHasNoNaNs(Flags & 1);
  Phi->setHasNoInfs(Flags & 2);
  Phi->setHasNoSignedZeros(Flags & 4);
  Operand->set(Phi);
  return true;
}

/// Nested branches on data, whose values do not dominate the region's exit.
static bool insertPhiRegion(Site S) {
  Use *Operand = S.anyOperand();
  if (!Operand || isa<Constant>(Operand->get()) || !canSplitAt(S.I))
    return false;
  Builder &B = S.B;
  Value *Old = Operand->get();
  Value *Other = S.valueOf(Old->getType());
  Value *Loaded = S.available([](Value *V) { return isa<LoadInst>(V); });
  auto Step = [&](Value *From) {
    Value *Right = S.Random.chance(50) ? B.constant(Old->getType()) : Other;
    return B.decorate(B.CreateBinOp(S.opcodeFor(Old->getType()), From, Right));
  };
  auto Arm = [&]() -> Value * {
    Value *Inner = Step(Old);
    if (S.Random.chance(50))
      return Inner;
    return mergeWith(B, S.test(Inner), Inner, [&] { return Step(Inner); });
  };
  Operand->set(mergeWith(B, S.test(Loaded ? Loaded : Old), Old, Arm));
  return true;
}

/// Only an accessed pointer is cast, since that one cannot be null.
static bool insertSpaceCast(Site S) {
  Value *Pointer = getLoadStorePointerOperand(&S.I);
  if (!Pointer || isa<ConstantData>(Pointer) || Pointer->isSwiftError())
    return false;
  Builder &B = S.B;
  const Triple &Machine = B.M.getTargetTriple();
  const DataLayout &Layout = B.M.getDataLayout();
  Type *Home = Pointer->getType();
  unsigned From = Home->getPointerAddressSpace();
  std::optional<unsigned> To = chooseOtherSpace(
      Machine, From, segmentOf(Machine, From).value_or(0), S.Random);
  if (!To || Layout.isNonIntegralAddressSpace(From) ||
      Layout.isNonIntegralAddressSpace(*To) ||
      Layout.getPointerSize(*To) < Layout.getPointerSize(From))
    return false;
  auto *GEP = dyn_cast<GetElementPtrInst>(Pointer);
  Value *Away = B.CreateAddrSpaceCast(GEP ? GEP->getPointerOperand() : Pointer,
                                      B.getPtrTy(*To));
  if (GEP)
    Away = B.CreateGEP(GEP->getSourceElementType(), Away,
                       SmallVector<Value *>(GEP->indices()), "",
                       GEP->getNoWrapFlags());
  S.I.setOperand(isa<StoreInst>(S.I) ? StoreInst::getPointerOperandIndex()
                                     : LoadInst::getPointerOperandIndex(),
                 S.Random.chance(60) ? B.CreateAddrSpaceCast(Away, Home)
                                     : Away);
  return true;
}

namespace {
struct Mutation {
  bool (*Apply)(Site);
  unsigned Weight;
};
} // namespace

static constexpr Mutation Mutations[] = {
    {changeFlags, 12},    {changeConstant, 14},  {changePredicate, 6},
    {changeOpcode, 8},    {changeType, 5},       {changeUse, 8},
    {swapOperands, 6},    {addTwin, 6},          {splice, 5},
    {insertFreeze, 4},    {insertFlaggedPhi, 3}, {insertSpaceCast, 2},
    {insertPhiRegion, 3}, {insertOperation, 9}};

/// Applies one mutation to one of \p Sites, and takes that one off the list so
/// that no later mutation undoes it.
static bool mutateOnce(Function &F, SmallVectorImpl<Instruction *> &Sites,
                       Builder &B) {
  DominatorTree Dominators(F);
  SmallVector<Instruction *> Order(Sites.begin(), Sites.end());
  for (size_t Left = Order.size(); Left > 1; --Left)
    std::swap(Order[Left - 1], Order[B.Random.below(Left)]);
  SmallVector<unsigned> Weights;
  for (const Mutation &Row : Mutations)
    Weights.push_back(Row.Weight);
  for (size_t Left = Weights.size(); Left; --Left) {
    size_t Row = B.Random.weighted(Weights);
    Weights[Row] = 0;
    for (Instruction *I : Order) {
      B.SetInsertPoint(I);
      if (Mutations[Row].Apply({*I, B, B.Random, Dominators})) {
        erase(Sites, I);
        return true;
      }
    }
  }
  return false;
}

bool dissent::mutate(Function &F, Choices &Random, unsigned Count) {
  Builder B(*F.getParent(), Random);
  DominatorTree Dominators(F);
  SmallVector<Instruction *> Sites;
  for (Instruction &I : instructions(F))
    if (isMutable(I) && Dominators.isReachableFromEntry(I.getParent()))
      Sites.push_back(&I);
  unsigned Done = 0;
  while (Done < Count && mutateOnce(F, Sites, B))
    ++Done;
  return Done;
}

bool dissent::mutate(Case &Seed, Choices &Random) {
  if (!Seed.IR)
    return false;
  SmallVector<Function *> Untried;
  for (Function &F : *Seed.IR)
    if (!F.isDeclaration() && !F.hasFnAttribute(Attribute::Naked))
      Untried.push_back(&F);

  while (!Untried.empty()) {
    std::swap(Untried[Random.below(Untried.size())], Untried.back());
    if (mutate(*Untried.pop_back_val(), Random,
               Random.pick({1, 1, 1, 2, 2, 3, 4, 5})))
      return true;
  }
  return false;
}
