//===- Neighbours.cpp - The programs that are one edit away ---------------===//
//
// Each kind of edit asks a Picker before each change that it could make, and
// stops at the one that is taken. The result is verified, so an edit need not
// mind dominance.
//
//===----------------------------------------------------------------------===//

#include "generators/Neighbours.h"
#include "generators/MutationSite.h"
#include "generators/Retype.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

namespace {
struct Picker {
  size_t Wanted, Seen = 0;

  bool operator()() { return Seen++ == Wanted; }
  /// One of \p Count edits, if that is taken.
  std::optional<size_t> among(size_t Count) {
    size_t Index = Wanted - std::exchange(Seen, Seen + Count);
    return Index < Count ? std::optional(Index) : std::nullopt;
  }
};
} // namespace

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

/// The edges of the scalar type \p Ty. The first four are the likeliest to
/// matter.
static SmallVector<Constant *, 16> edgesOf(Type *Ty) {
  SmallVector<Constant *, 16> All;
  if (Ty->isIntegerTy()) {
    unsigned Bits = Ty->getIntegerBitWidth();
    for (const APInt &N :
         {APInt::getZero(Bits), APInt(Bits, 1), APInt::getAllOnes(Bits),
          APInt::getSignedMinValue(Bits), APInt::getSignedMaxValue(Bits),
          APInt(Bits, Bits - 1), APInt(Bits, Bits), APInt(Bits, 1).shl(1),
          APInt::getAllOnes(Bits).shl(1)})
      All.push_back(ConstantInt::get(Ty, N));
    return All;
  }
  const fltSemantics &Kind = Ty->getFltSemantics();
  for (const APFloat &N :
       {APFloat::getZero(Kind), APFloat::getInf(Kind), APFloat::getOne(Kind),
        APFloat::getQNaN(Kind), APFloat::getLargest(Kind),
        APFloat::getSmallest(Kind)})
    All.append({ConstantFP::get(Ty, N), ConstantFP::get(Ty, -N)});
  return All;
}

/// The edges, and what lies next to the scalar \p Old.
static SmallVector<Constant *, 16> scalarsFor(Constant *Old) {
  Type *Ty = Old->getType();
  SmallSetVector<Constant *, 16> All(from_range, edgesOf(Ty));
  if (const auto *Integer = dyn_cast<ConstantInt>(Old))
    for (const APInt &N = Integer->getValue();
         const APInt &Near : {N + 1, N - 1, -N, ~N, N.shl(1), N.lshr(1),
                              N ^ APInt::getSignMask(N.getBitWidth())})
      All.insert(ConstantInt::get(Ty, Near));
  if (const auto *Float = dyn_cast<ConstantFP>(Old)) {
    APFloat Next = Float->getValue();
    Next.next(/*nextDown=*/false);
    All.insert(ConstantFP::get(Ty, Next));
    All.insert(ConstantFP::get(Ty, -Float->getValue()));
  }
  All.remove(Old);
  return All.takeVector();
}

static Constant *splatAs(Type *Ty, Constant *Scalar) {
  const auto *Vector = dyn_cast<VectorType>(Ty);
  return Vector ? ConstantVector::getSplat(Vector->getElementCount(), Scalar)
                : Scalar;
}

/// Another value for all of \p Old, or for its first or last lane; or null.
static Constant *pickConstant(Constant *Old, Picker &Take) {
  auto *Vector = dyn_cast<FixedVectorType>(Old->getType());
  Constant *First = Vector ? Old->getAggregateElement(0U) : Old;
  if (!First)
    return nullptr;
  SmallVector<Constant *, 16> Others = scalarsFor(First);
  if (std::optional<size_t> Index = Take.among(Others.size()))
    return splatAs(Old->getType(), Others[*Index]);
  if (!Vector)
    return nullptr;
  for (unsigned Odd : {0U, Vector->getNumElements() - 1}) {
    Others = scalarsFor(Old->getAggregateElement(Odd));
    Others.push_back(PoisonValue::get(First->getType()));
    if (std::optional<size_t> Index = Take.among(Others.size()))
      return ConstantVector::get(
          map_to_vector(seq(Vector->getNumElements()), [&](unsigned Lane) {
            return Lane == Odd ? Others[*Index]
                               : Old->getAggregateElement(Lane);
          }));
  }
  return nullptr;
}

static bool changeConstant(Instruction &I, Picker &Take) {
  for (Use &Operand : I.operands())
    if (auto *Old = dyn_cast<Constant>(Operand);
        Old && (isReplaceable(Operand) || Old->getType()->isIntegerTy(1)))
      if (Constant *New = pickConstant(Old, Take)) {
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
    if (!isa<Constant>(Operand) && isPlainNumber(Ty)) {
      SmallVector<Constant *, 16> Scalars = edgesOf(Ty->getScalarType());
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

static bool changeOpcode(Instruction &I, Picker &Take) {
  using Op = Instruction;
  for (unsigned Other : siblingsOf(I)) {
    if (!Take())
      continue;
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call)
      return replaceBy(I, CastInst::Create(Op::CastOps(Other), I.getOperand(0),
                                           I.getType()));
    Call->setCalledFunction(
        Intrinsic::getOrInsertDeclaration(I.getModule(), Other, I.getType()));
    return true;
  }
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
  if (!isPlainNumber(I.getType()) || I.isTerminator() || !Take())
    return false;
  if (std::optional<BasicBlock::iterator> After = I.getInsertionPointAfterDef())
    CallInst::Create(declareUse(*I.getModule(), I.getType()), &I, "", *After);
  return true;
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

/// A fold that reuses a call or a load must not keep what was promised of it.
static bool changePromise(Instruction &I, Picker &Take) {
  if (I.hasMetadataOtherThanDebugLoc() && Take()) {
    I.dropUnknownNonDebugMetadata();
    return true;
  }
  if (auto *Load = dyn_cast<LoadInst>(&I); Load && Take()) {
    Load->setVolatile(!Load->isVolatile());
    return true;
  }
  if (auto *Store = dyn_cast<StoreInst>(&I); Store && Take()) {
    Store->setVolatile(!Store->isVolatile());
    return true;
  }
  auto *Call = dyn_cast<CallInst>(&I);
  unsigned Bits = I.getType()->getScalarSizeInBits();
  if (!Call || !I.getType()->isIntOrIntVectorTy() || Bits < 2)
    return false;
  for (auto [From, To] : {std::pair(1U, 0U), {0U, Bits}})
    if (Take()) {
      Call->addRangeRetAttr({APInt(Bits, From), APInt(Bits, To)});
      return true;
    }
  return false;
}

static constexpr bool (*InstructionEdits[])(Instruction &, Picker &) = {
    toggleFlag,   clearFlags,      changeConstant, changeOperand,
    swapOperands, changePredicate, changeOpcode,   makeLogical,
    changeMask,   addUse,          leaveOut,       changePromise};

/// A pattern may ask for one flag on several instructions.
static bool setAllFlags(Function &F, Picker &Take) {
  std::optional<size_t> On = Take.among(2);
  if (!On)
    return false;
  for (Instruction &I : instructions(F))
    if (*On)
      mapFlags(I, [](bool) { return true; });
    else
      I.clearSubclassOptionalData();
  return true;
}

/// Or for one constant in several places.
static bool changeSharedConstant(Function &F, Picker &Take) {
  SmallMapVector<Constant *, SmallVector<Use *, 2>, 8> Uses;
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (isa<Constant>(Operand) && isMutable(I) && isReplaceable(Operand))
        Uses[cast<Constant>(Operand)].push_back(&Operand);
  for (auto &[Old, Own] : Uses)
    if (Constant *New = Own.size() > 1 ? pickConstant(Old, Take) : nullptr) {
      for (Use *Operand : Own)
        Operand->set(New);
      return true;
    }
  return false;
}

static bool dropParameterAttribute(Function &F, Picker &Take) {
  for (Argument &Parameter : F.args())
    for (Attribute Each : Parameter.getAttributes())
      if (!Each.isStringAttribute() && Take()) {
        Parameter.removeAttr(Each.getKindAsEnum());
        return true;
      }
  return false;
}

/// The types of the numbers in \p F, or of their lanes, as they are first used.
static SmallSetVector<Type *, 4> numberTypes(const Function &F, bool Scalars) {
  SmallSetVector<Type *, 4> All;
  for (const Instruction &I : instructions(F))
    for (const Value *Operand : I.operand_values())
      if (Type *Ty = Operand->getType();
          isPlainNumber(Ty) && !isa<Constant>(Operand))
        All.insert(Scalars ? Ty->getScalarType() : Ty);
  return All;
}

/// How to change the types of all of \p F, if that is the edit.
static TypeMap pickTypes(const Function &F, Picker &Take) {
  if (!canRetype(F))
    return nullptr;
  if (Take())
    return [](Type *Ty) -> Type * {
      return isPlainNumber(Ty) && !Ty->isVectorTy()
                 ? FixedVectorType::get(Ty, 2)
                 : Ty;
    };
  LLVMContext &Context = F.getContext();
  SmallVector<Type *> Others = {Type::getHalfTy(Context),
                                Type::getFloatTy(Context),
                                Type::getDoubleTy(Context)};
  for (unsigned Bits : {1, 2, 3, 8, 16, 32, 64, 128})
    Others.push_back(Type::getIntNTy(Context, Bits));
  for (Type *Old : numberTypes(F, /*Scalars=*/true))
    for (Type *New : Others)
      if (New != Old && New->isIntegerTy() == Old->isIntegerTy() &&
          !Old->isIntegerTy(1) && Take())
        return [Old, New](Type *Ty) {
          return Ty->getScalarType() == Old ? Ty->getWithNewType(New) : Ty;
        };
  return nullptr;
}

/// What \p F has become: itself, or another function, or null.
static Function *edit(Function &F, Picker &Take) {
  if (TypeMap Types = pickTypes(F, Take))
    return retype(F, Types);
  if (setAllFlags(F, Take) || changeSharedConstant(F, Take) ||
      dropParameterAttribute(F, Take))
    return &F;
  for (Instruction &I : instructions(F))
    if (isMutable(I) || isa<AssumeInst>(I) || isa<ExtractValueInst>(I) ||
        isa<WithOverflowInst>(I))
      for (auto *Edit : InstructionEdits)
        if (Edit(I, Take))
          return &F;
  return &F;
}

Function &dissent::withSpareParameters(Function &F) {
  constexpr size_t MostSpares = 2;
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  append_range(
      Parameters,
      numberTypes(F, /*Scalars=*/false).getArrayRef().take_front(MostSpares));
  Function *Copy = Function::Create(
      FunctionType::get(F.getReturnType(), Parameters, F.isVarArg()),
      Function::ExternalLinkage, F.getAddressSpace(), "seed", F.getParent());
  ValueToValueMapTy Copies;
  for (auto [Old, New] : zip(F.args(), Copy->args())) {
    Copies[&Old] = &New;
    New.setName(Old.getName());
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Copy, &F, Copies, CloneFunctionChangeType::LocalChangesOnly,
                    Returns);
  return *Copy;
}

size_t dissent::countEdits(Function &F) {
  Picker Take{.Wanted = SIZE_MAX / 2};
  edit(F, Take);
  return Take.Seen;
}

Function *dissent::makeNeighbour(Function &F, size_t Number) {
  ValueToValueMapTy Copies;
  Picker Take{.Wanted = Number};
  Function *Edited = edit(*CloneFunction(&F, Copies), Take);
  if (!Edited || !verifyFunction(*Edited))
    return Edited;
  Edited->eraseFromParent();
  return nullptr;
}
