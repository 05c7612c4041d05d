//===- Changes.cpp - Edits that keep the shape of a function --------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Constants.h"
#include "generators/neighbours/Edits.h"
#include "generators/neighbours/Retype.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/VectorUtils.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace dissent;

/// Passes each flag that makes poison, and nsz, through \p New.
static void mapFlags(Instruction &I, function_ref<bool(bool)> New) {
  if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I.setHasNoUnsignedWrap(New(I.hasNoUnsignedWrap()));
    I.setHasNoSignedWrap(New(I.hasNoSignedWrap()));
  }
  if (isa<PossiblyExactOperator>(I))
    I.setIsExact(New(I.isExact()));
  if (isa<PossiblyNonNegInst>(I))
    I.setNonNeg(New(I.hasNonNeg()));
  if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I))
    Or->setIsDisjoint(New(Or->isDisjoint()));
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    Compare->setSameSign(New(Compare->hasSameSign()));
  if (auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    GEPNoWrapFlags Own = GEP->getNoWrapFlags();
    if (New(Own.isInBounds()) != Own.isInBounds())
      Own = Own.isInBounds() ? Own.withoutNoUnsignedSignedWrap()
                             : Own | GEPNoWrapFlags::inBounds();
    GEP->setNoWrapFlags(New(Own.hasNoUnsignedWrap())
                            ? Own | GEPNoWrapFlags::noUnsignedWrap()
                            : Own.withoutNoUnsignedWrap());
  }
  if (isa<FPMathOperator>(I)) {
    I.setHasNoNaNs(New(I.hasNoNaNs()));
    I.setHasNoInfs(New(I.hasNoInfs()));
    I.setHasNoSignedZeros(New(I.hasNoSignedZeros()));
  }
}

void dissent::setAllFlags(Instruction &I) {
  mapFlags(I, [](bool) { return true; });
}

static bool toggleFlag(Instruction &I, Picker &Take) {
  bool Done = false;
  mapFlags(I, [&](bool Old) {
    bool Toggles = Take();
    Done |= Toggles;
    return Old != Toggles;
  });
  return Done;
}

static bool clearFlags(Instruction &I, Picker &Take) {
  if (popcount(I.getRawSubclassOptionalData()) < 2 || !Take())
    return false;
  I.clearSubclassOptionalData();
  return true;
}

static bool changeConstant(Instruction &I, Picker &Take) {
  for (Use &Operand : I.operands())
    if (auto *Old = dyn_cast<Constant>(Operand);
        Old && (isReplaceable(Operand) || Old->getType()->isIntegerTy(1)))
      if (Constant *New = pickConstant(Old, *I.getModule(), Take)) {
        Operand.set(New);
        return true;
      }
  return false;
}

/// An operand becomes a parameter, one of the latest results, or a constant.
static bool changeOperand(Instruction &I, Picker &Take) {
  constexpr size_t Latest = 3, Edges = 4;
  Function &F = *I.getFunction();
  for (Use &Operand : I.operands()) {
    Type *Ty = Operand->getType();
    if (!isReplaceable(Operand) &&
        (!Ty->isPointerTy() || isa<Function>(Operand)))
      continue;
    auto Fits = [&](const Value &V) {
      return V.getType() == Ty && &V != Operand;
    };
    SmallVector<Value *> Others;
    for (Instruction *Before = I.getPrevNode();
         Before && Others.size() < Latest; Before = Before->getPrevNode())
      if (Fits(*Before))
        Others.push_back(Before);
    append_range(Others, make_pointer_range(make_filter_range(F.args(), Fits)));
    // That tells two uses of one value apart.
    if ((!isa<Argument>(Operand) || !Operand->hasOneUse()) && Take()) {
      Operand.set(newParameter(Ty));
      return true;
    }
    if (!isa<Constant>(Operand) && isPlainNumber(Ty)) {
      SmallVector<Constant *, 16> Scalars = edgeValuesOf(Ty->getScalarType());
      for (Constant *Scalar : ArrayRef(Scalars).take_front(Edges))
        Others.push_back(splatAs(Ty, Scalar));
    }
    if (std::optional<size_t> Index = Take.among(Others.size())) {
      Operand.set(Others[*Index]);
      return true;
    }
  }
  return false;
}

static bool swapOperands(Instruction &I, Picker &Take) {
  if (auto *Branch = dyn_cast<BranchInst>(&I)) {
    if (!Branch->isConditional() || !Take())
      return false;
    Branch->swapSuccessors();
    return true;
  }
  unsigned First = isa<SelectInst>(I);
  if (I.getNumOperands() < First + 2 ||
      I.getOperand(First)->getType() != I.getOperand(First + 1)->getType() ||
      (!isPureComputation(I) && !isa<CmpInst, SelectInst, PHINode>(I)) ||
      !Take())
    return false;
  I.getOperandUse(First).swap(I.getOperandUse(First + 1));
  return true;
}

static bool changePredicate(Instruction &I, Picker &Take) {
  auto *Compare = dyn_cast<CmpInst>(&I);
  if (!Compare)
    return false;
  for (CmpInst::Predicate Other : Compare->isIntPredicate()
                                      ? CmpInst::ICmpPredicates()
                                      : CmpInst::FCmpPredicates())
    if (Other != Compare->getPredicate() && Take()) {
      Compare->setPredicate(Other);
      return true;
    }
  return false;
}

static bool replaceBy(Instruction &Old, Instruction *New) {
  New->copyIRFlags(&Old);
  ReplaceInstWithInst(&Old, New);
  return true;
}

/// Any other that takes and gives the same.
static bool changeIntrinsic(IntrinsicInst &Call, Picker &Take) {
  static const auto Known = to_vector(make_filter_range(
      seq<Intrinsic::ID>(1, Intrinsic::num_intrinsics), [](Intrinsic::ID Id) {
        return isTriviallyVectorizable(Id) ||
               Intrinsic::getBaseName(Id).starts_with("llvm.vector.reduce.") ||
               Intrinsic::getBaseName(Id).ends_with(".with.overflow");
      }));
  // Neither its signature nor the verifier keeps integers from fmaximum.
  auto LacksFloats = [&](Intrinsic::ID Id) {
    return !Call.getType()->isFloatingPointTy() &&
           Intrinsic::getBaseName(Id).starts_with("llvm.vector.reduce.f");
  };
  for (Intrinsic::ID Other : is_contained(Known, Call.getIntrinsicID())
                                 ? ArrayRef(Known)
                                 : ArrayRef<Intrinsic::ID>())
    if (SmallVector<Type *> Overloads;
        Other != Call.getIntrinsicID() && !LacksFloats(Other) &&
        Intrinsic::getIntrinsicSignature(Other, Call.getFunctionType(),
                                         Overloads) &&
        Take()) {
      Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
          Call.getModule(), Other, Overloads));
      return true;
    }
  return false;
}

static bool changeOpcode(Instruction &I, Picker &Take) {
  using Op = Instruction;
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return changeIntrinsic(*Call, Take);
  for (unsigned Other : siblingsOf(I))
    if (Take())
      return replaceBy(I, CastInst::Create(Op::CastOps(Other), I.getOperand(0),
                                           I.getType()));
  if (!isa<BinaryOperator>(I))
    return false;
  for (unsigned Other : seq<unsigned>(Op::BinaryOpsBegin, Op::BinaryOpsEnd))
    if (Other != I.getOpcode() &&
        is_contained({Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FRem},
                     Other) == I.getType()->isFPOrFPVectorTy() &&
        Take())
      return replaceBy(I, BinaryOperator::Create(Op::BinaryOps(Other),
                                                 I.getOperand(0),
                                                 I.getOperand(1)));
  return false;
}

/// A cast starts from another type.
static bool changeSource(Instruction &I, Picker &Take) {
  auto *Cast = dyn_cast<CastInst>(&I);
  if (!Cast || !isPureComputation(I) || !I.getFunction()->use_empty())
    return false;
  Type *Old = Cast->getSrcTy();
  unsigned Bits = Old->getScalarSizeInBits(),
           Whole = Old->getPrimitiveSizeInBits();
  IRBuilder<> B(I.getContext());
  SmallSetVector<Type *, 8> Others;
  for (Type *Lane : std::initializer_list<Type *>{
           B.getInt1Ty(), B.getIntNTy(Bits + 1),
           B.getIntNTy(divideCeil(Bits, 2)), B.getIntNTy(2 * Bits),
           B.getHalfTy(), B.getFloatTy(), B.getDoubleTy()}) {
    Others.insert(Old->getWithNewType(Lane));
    if (unsigned Lanes = Whole / Lane->getScalarSizeInBits(); Lanes > 1)
      Others.insert(FixedVectorType::get(Lane, Lanes));
  }
  for (Type *Other : Others)
    if (Other != Old && isPlainNumber(Other) &&
        CastInst::castIsValid(Cast->getOpcode(), Other, I.getType()) &&
        Take()) {
      I.setOperand(0, newParameter(Other));
      return true;
    }
  return false;
}

/// The select hides poison in its second operand, and `and` and `or` do not.
static bool makeLogical(Instruction &I, Picker &Take) {
  bool IsAnd = I.getOpcode() == Instruction::And;
  if ((!IsAnd && I.getOpcode() != Instruction::Or) ||
      !I.getType()->isIntOrIntVectorTy(1))
    return false;
  std::optional<size_t> First = Take.among(2);
  if (!First)
    return false;
  Value *Second = I.getOperand(1 - *First),
        *Decided = ConstantInt::getBool(I.getType(), !IsAnd);
  return replaceBy(I, SelectInst::Create(I.getOperand(*First),
                                         IsAnd ? Second : Decided,
                                         IsAnd ? Decided : Second));
}

static bool changeMask(Instruction &I, Picker &Take) {
  constexpr size_t MostLanes = 8;
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I);
  if (!Shuffle || !isPureComputation(I))
    return false;
  int Lanes =
      int(cast<FixedVectorType>(I.getOperand(0)->getType())->getNumElements());
  SmallVector<int> Mask(Shuffle->getShuffleMask());
  for (int &Lane : MutableArrayRef(Mask).take_front(MostLanes))
    for (int Other : {PoisonMaskElem, Lane + 1, Lane + Lanes})
      if (Other != Lane && Take()) {
        Lane = Other % (2 * Lanes);
        Shuffle->setShuffleMask(Mask);
        return true;
      }
  return false;
}

/// Shows what a fold does to an instruction that it changes in place.
static bool addUse(Instruction &I, Picker &Take) {
  if ((!isPlainNumber(I.getType()) && !I.getType()->isPointerTy()) ||
      I.isTerminator() || !Take())
    return false;
  if (std::optional<BasicBlock::iterator> After = I.getInsertionPointAfterDef())
    storeForCaller(&I, *After);
  return true;
}

/// What a loop or a branch has left in \p I must still be there at the end.
static bool useAtEnd(Instruction &I, Picker &Take) {
  if (!isPlainNumber(I.getType()))
    return false;
  for (BasicBlock &Block : *I.getFunction())
    if (isa<ReturnInst>(Block.back()) && &Block != I.getParent() && Take()) {
      storeForCaller(&I, Block.back().getIterator());
      return true;
    }
  return false;
}

static bool changeCase(Instruction &I, Picker &Take) {
  auto *Switch = dyn_cast<SwitchInst>(&I);
  if (!Switch)
    return false;
  for (auto &Case : Switch->cases()) {
    SmallVector<Constant *, 16> Others = scalarsFor(Case.getCaseValue());
    if (std::optional<size_t> Index = Take.among(Others.size())) {
      Case.setValue(cast<ConstantInt>(Others[*Index]));
      return true;
    }
  }
  return false;
}

/// An edge leads to another block, whose phis take what an edge beside it
/// gives.
static bool redirect(Instruction &I, Picker &Take) {
  constexpr size_t MostBlocks = 8;
  Function &F = *I.getFunction();
  if (!isa<BranchInst, SwitchInst>(I) || F.size() > MostBlocks)
    return false;
  for (unsigned Edge : seq(I.getNumSuccessors()))
    for (BasicBlock &To : drop_begin(F)) {
      if (&To == I.getSuccessor(Edge) || !To.hasNPredecessorsOrMore(1) ||
          !Take())
        continue;
      for (PHINode &Phi : To.phis())
        Phi.addIncoming(Phi.getIncomingValue(
                            std::max(Phi.getBasicBlockIndex(I.getParent()), 0)),
                        I.getParent());
      for (PHINode &Phi : I.getSuccessor(Edge)->phis())
        Phi.removeIncomingValue(I.getParent(), /*DeletePHIIfEmpty=*/false);
      I.setSuccessor(Edge, &To);
      return true;
    }
  return false;
}

static bool leaveOut(Instruction &I, Picker &Take) {
  if (I.isTerminator() || isa<PHINode>(I))
    return false;
  Value *Bypass = nullptr;
  for (Value *Operand : I.operand_values())
    if (Operand->getType() == I.getType() && !isa<Constant>(Operand) &&
        Operand != &I && Take())
      Bypass = Operand;
  if (Bypass)
    I.replaceAllUsesWith(Bypass);
  else if (!I.getType()->isVoidTy() || !Take())
    return false;
  I.eraseFromParent();
  return true;
}

static bool changeAccess(Instruction &I, Picker &Take) {
  if (!isa<LoadInst, StoreInst>(I))
    return false;
  for (Align Other : {Align(1), Align(16)})
    if (Other != getLoadStoreAlignment(&I) && Take()) {
      setLoadStoreAlignment(&I, Other);
      return true;
    }
  if (!Take())
    return false;
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setVolatile(!I.isVolatile());
  else
    cast<StoreInst>(I).setVolatile(!I.isVolatile());
  return true;
}

static constexpr bool (*InstructionEdits[])(Instruction &, Picker &) = {
    toggleFlag,      clearFlags,   changeConstant, changeOperand, swapOperands,
    changePredicate, changeOpcode, makeLogical,    changeMask,    addUse,
    useAtEnd,        changeCase,   redirect,       leaveOut,      changeAccess,
    changePromise,   changeSource};

/// A pattern may ask for one flag on several instructions.
static bool changeAllFlags(Function &F, Picker &Take) {
  std::optional<size_t> On = Take.among(2);
  if (!On)
    return false;
  for (Instruction &I : instructions(F))
    if (*On)
      setAllFlags(I);
    else
      I.clearSubclassOptionalData();
  return true;
}

/// A flag that a fold wrongly keeps shows only if the instructions beside it
/// lack that flag, and have those that the fold asks for.
Function *dissent::redrawFlags(Function &F, Picker &Take) {
  constexpr size_t MostDraws = 48;
  constexpr unsigned SetPercent = 40;
  size_t Count = 0;
  for (Instruction &I : instructions(F))
    mapFlags(I, [&](bool Old) {
      ++Count;
      return Old;
    });
  if (std::optional<size_t> Draw =
          Take.among(std::min(Count * Count, MostDraws))) {
    Choices Random(*Draw);
    for (Instruction &I : instructions(F))
      mapFlags(I, [&](bool) { return Random.chance(SetPercent); });
  }
  return &F;
}

ConstantUses dissent::constantsOf(Function &F) {
  ConstantUses Uses;
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (isa<Constant>(Operand) && isMutable(I) && isReplaceable(Operand))
        Uses[cast<Constant>(Operand)].push_back(&Operand);
  return Uses;
}

/// Or for one constant in several places.
static bool changeSharedConstant(Function &F, Picker &Take) {
  for (auto &[Old, Own] : constantsOf(F))
    if (Constant *New = Own.size() > 1 ? pickConstant(Old, *F.getParent(), Take)
                                       : nullptr) {
      for (Use *Operand : Own)
        Operand->set(New);
      return true;
    }
  return false;
}

/// How to change the types of all of \p F, if that is the edit.
static TypeMap pickTypes(const Function &F, Picker &Take) {
  if (!canRetype(F))
    return nullptr;
  for (unsigned Lanes : {2, 4})
    if (Take())
      return [Lanes](Type *Ty) -> Type * {
        return isPlainNumber(Ty) && !Ty->isVectorTy()
                   ? FixedVectorType::get(Ty, Lanes)
                   : Ty;
      };
  LLVMContext &Context = F.getContext();
  SmallSetVector<Type *, 16> Others;
  Others.insert_range(ArrayRef{Type::getHalfTy(Context),
                               Type::getFloatTy(Context),
                               Type::getDoubleTy(Context)});
  for (unsigned Bits : {1, 2, 3, 8, 16, 32, 64, 128})
    Others.insert(Type::getIntNTy(Context, Bits));
  // Just too narrow for the sum or the product of two values of another type.
  for (Type *Own : numberTypesOf(F))
    if (unsigned Bits = Own->getScalarSizeInBits();
        Own->isIntegerTy() && Bits > 1 && Bits <= 64)
      for (unsigned Near : {Bits + 1, 2 * Bits - 1})
        Others.insert(Type::getIntNTy(Context, Near));
  for (Type *Old : numberTypesOf(F))
    for (Type *New : Others)
      if (New != Old && New->isIntegerTy() == Old->isIntegerTy() &&
          !Old->isIntegerTy(1) && Take())
        return replacing(Old, New);
  return nullptr;
}

Function *dissent::change(Function &F, Picker &Take) {
  if (TypeMap Types = pickTypes(F, Take))
    return retype(F, Types);
  if (changeAllFlags(F, Take) || changeSharedConstant(F, Take) ||
      changeRelated(F, Take) || changeAttribute(F, Take))
    return &F;
  for (auto *Edit : {toggleFlag, changeConstant, swapOperands, changePredicate,
                     changeOpcode})
    if (editTwins(F, Take, Edit))
      return &F;
  for (Instruction &I : instructions(F))
    if (isMutable(I) || isa<ExtractValueInst, AtomicRMWInst>(I) ||
        (isa<CallInst>(I) && !cast<CallInst>(I).hasOperandBundles()))
      for (auto *Edit : InstructionEdits)
        if (Edit(I, Take))
          return &F;
  return &F;
}
