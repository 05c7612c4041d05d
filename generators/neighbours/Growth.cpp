//===- Growth.cpp - One more instruction ----------------------------------===//
//
// A matcher looks at one instruction after another, and each that fits shows as
// a new block. So a pattern is met by putting every kind of instruction in
// every place, and going on from what gets further.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/IR/NoFolder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace dissent;

using Inserter = IRBuilder<NoFolder>;
using Op = Instruction;

/// Any will do, since a later edit tries the edges.
static Constant *someConstant(Type *Ty) {
  return Ty->isFPOrFPVectorTy()
             ? ConstantFP::get(Ty, 2)
             : ConstantInt::get(Ty, Ty->getScalarSizeInBits() > 2 ? 3 : 1);
}

static Type *integersLike(Type *Ty, unsigned Bits) {
  return Ty->getWithNewType(Type::getIntNTy(Ty->getContext(), Bits));
}

static Value *newCondition(Type *For) {
  return newParameter(integersLike(For, 1));
}

/// \p X with a parameter or a constant, on either side.
static std::optional<std::pair<Value *, Value *>> pickOperands(Value *X,
                                                               Picker &Take) {
  std::optional<size_t> Form = Take.among(4);
  if (!Form)
    return std::nullopt;
  Value *Other =
      *Form & 1 ? someConstant(X->getType()) : newParameter(X->getType());
  return *Form & 2 ? std::pair(Other, X) : std::pair(X, Other);
}

static Value *wrapInteger(Inserter &B, Value *X, Picker &Take) {
  using namespace Intrinsic;
  Type *Ty = X->getType();
  if (Take())
    return B.CreateNot(X);
  if (Take())
    return B.CreateNeg(X);
  for (auto Opcode :
       {Op::Add, Op::Sub, Op::Mul, Op::And, Op::Or, Op::Xor, Op::Shl, Op::LShr,
        Op::AShr, Op::UDiv, Op::SDiv, Op::URem, Op::SRem})
    if (auto Operands = pickOperands(X, Take))
      return B.CreateBinOp(Opcode, Operands->first, Operands->second);
  if (Ty->isIntOrIntVectorTy(1))
    return nullptr;
  // Many a pattern asks for a flag at once, and shows no step towards it.
  for (auto Opcode : {Op::Add, Op::Sub, Op::Mul, Op::Or, Op::Shl, Op::LShr,
                      Op::AShr, Op::UDiv, Op::SDiv})
    if (std::optional<size_t> Form = Take.among(2)) {
      auto *New = cast<Instruction>(B.CreateBinOp(
          Opcode, X, *Form ? someConstant(Ty) : newParameter(Ty)));
      setAllFlags(*New);
      return New;
    }
  // Its upper bits become zeros, or copies of one below.
  if (unsigned Bits = Ty->getScalarSizeInBits(); Bits > 2)
    if (std::optional<size_t> IsSigned = Take.among(2))
      return B.CreateIntCast(
          B.CreateTrunc(X, integersLike(Ty, Bits > 8 ? 8 : Bits / 2)), Ty,
          *IsSigned);
  for (ID Id : {smin, smax, umin, umax, sadd_sat, uadd_sat, ssub_sat, usub_sat})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, {X, newParameter(Ty)});
  for (ID Id : {ctpop, bswap, bitreverse})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, X);
  for (ID Id : {ctlz, cttz, Intrinsic::abs})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, {X, B.getFalse()});
  for (ID Id : {fshl, fshr})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, {X, X, newParameter(Ty)});
  for (ID Id : {sadd_with_overflow, uadd_with_overflow, ssub_with_overflow,
                usub_with_overflow, smul_with_overflow, umul_with_overflow})
    if (Take())
      return B.CreateExtractValue(
          B.CreateIntrinsic(Id, Ty, {X, newParameter(Ty)}), 0);
  return nullptr;
}

static Value *wrapFloat(Inserter &B, Value *X, Picker &Take) {
  Type *Ty = X->getType();
  if (Take())
    return B.CreateFNeg(X);
  for (auto Opcode : {Op::FAdd, Op::FSub, Op::FMul, Op::FDiv, Op::FRem})
    if (auto Operands = pickOperands(X, Take))
      return B.CreateBinOp(Opcode, Operands->first, Operands->second);
  for (Intrinsic::ID Id : {Intrinsic::fabs, Intrinsic::sqrt, Intrinsic::floor,
                           Intrinsic::canonicalize})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, X);
  for (Intrinsic::ID Id :
       {Intrinsic::copysign, Intrinsic::minnum, Intrinsic::maximum})
    if (Take())
      return B.CreateIntrinsic(Id, Ty, {X, newParameter(Ty)});
  return nullptr;
}

static Value *wrapVector(Inserter &B, Value *X, Picker &Take) {
  auto *Ty = cast<FixedVectorType>(X->getType());
  int Lanes = int(Ty->getNumElements());
  if (Take())
    return B.CreateInsertElement(X, newParameter(Ty->getElementType()),
                                 uint64_t(0));
  // A splat, a reversal and a blend.
  std::optional<size_t> Form = Take.among(3);
  if (!Form)
    return nullptr;
  SmallVector<int> Mask;
  for (int Lane : seq(Lanes))
    Mask.push_back(
        std::array{0, Lanes - 1 - Lane, Lane + Lane % 2 * Lanes}[*Form]);
  return B.CreateShuffleVector(
      X, *Form == 2 ? newParameter(Ty) : PoisonValue::get(Ty), Mask);
}

/// \p X on one path, and \p Other on a new one.
static Value *merge(Inserter &B, Value *X, Value *Other) {
  BasicBlock *Head = B.GetInsertBlock();
  Instruction *Side = SplitBlockAndInsertIfThen(
      newParameter(B.getInt1Ty()), B.GetInsertPoint(), /*Unreachable=*/false);
  PHINode *Phi =
      PHINode::Create(X->getType(), 2, "", Side->getSuccessor(0)->begin());
  Phi->addIncoming(X, Head);
  Phi->addIncoming(Other, Side->getParent());
  return Phi;
}

/// Something of the type of \p X that is made of it.
static Value *wrap(Inserter &B, Value *X, Picker &Take) {
  Type *Ty = X->getType();
  if (Take())
    return B.CreateFreeze(X);
  if (std::optional<size_t> Form = Take.among(2))
    return merge(B, X, *Form ? newParameter(Ty) : Constant::getNullValue(Ty));
  if (Ty->isPointerTy()) {
    if (std::optional<size_t> Form = Take.among(3))
      return B.CreatePtrAdd(X, *Form ? B.getInt64(*Form == 1 ? 4 : -1)
                                     : newParameter(B.getInt64Ty()));
    return Take() ? B.CreateSelect(newCondition(Ty), X, newParameter(Ty))
                  : nullptr;
  }
  if (auto Arms = pickOperands(X, Take))
    return B.CreateSelect(newCondition(Ty), Arms->first, Arms->second);
  if (Value *New = Ty->isVectorTy() ? wrapVector(B, X, Take) : nullptr)
    return New;
  return Ty->isIntOrIntVectorTy() ? wrapInteger(B, X, Take)
                                  : wrapFloat(B, X, Take);
}

/// The types that a cast may join with \p Ty.
static SmallVector<Type *> typesBeside(Type *Ty) {
  unsigned Bits = Ty->getScalarSizeInBits();
  LLVMContext &Context = Ty->getContext();
  SmallVector<Type *> All = {Ty->getWithNewType(Type::getFloatTy(Context)),
                             Ty->getWithNewType(Type::getDoubleTy(Context))};
  for (unsigned Other : Bits == 1 ? SmallVector<unsigned>{8, 32}
                                  : SmallVector{1U, Bits / 2, Bits, 2 * Bits})
    All.push_back(integersLike(Ty, Other));
  return All;
}

static std::optional<Op::CastOps> pickCast(Type *From, Type *To, Picker &Take) {
  for (unsigned Each : seq<unsigned>(Op::CastOpsBegin, Op::CastOpsEnd))
    if (From != To && CastInst::castIsValid(Op::CastOps(Each), From, To) &&
        Take())
      return Op::CastOps(Each);
  return std::nullopt;
}

static Value *compare(Inserter &B, Type *Ty, function_ref<Value *()> Left,
                      Picker &Take) {
  bool IsFloat = Ty->isFPOrFPVectorTy();
  for (CmpInst::Predicate Predicate :
       IsFloat ? std::array{CmpInst::FCMP_OEQ, CmpInst::FCMP_OLT,
                            CmpInst::FCMP_UGT, CmpInst::FCMP_UNO}
               : std::array{CmpInst::ICMP_EQ, CmpInst::ICMP_ULT,
                            CmpInst::ICMP_SLT, CmpInst::ICMP_SGT})
    if (std::optional<size_t> Form = Take.among(3))
      return B.CreateCmp(Predicate, Left(),
                         !*Form       ? newParameter(Ty)
                         : *Form == 1 ? Constant::getNullValue(Ty)
                                      : someConstant(Ty));
  return nullptr;
}

/// A \p Ty that is made of a parameter of another type.
static Value *originate(Inserter &B, Type *Ty, Picker &Take) {
  if (Ty->isPointerTy())
    return nullptr;
  if (Take())
    return B.CreateLoad(Ty, newParameter(B.getPtrTy()));
  if (!Ty->isVectorTy() && Take())
    return B.CreateExtractElement(newParameter(FixedVectorType::get(Ty, 4)), 1);
  for (Type *From : typesBeside(Ty))
    if (std::optional<Op::CastOps> Cast = pickCast(From, Ty, Take))
      return B.CreateCast(*Cast, newParameter(From), Ty);
  for (Type *From : {integersLike(Ty, 8), Ty->getWithNewType(B.getFloatTy())})
    if (Ty->isIntOrIntVectorTy(1))
      if (Value *New =
              compare(B, From, [&] { return newParameter(From); }, Take))
        return New;
  return nullptr;
}

/// Something of another type that is made of \p X.
static Value *consume(Inserter &B, Value *X, Picker &Take) {
  Type *Ty = X->getType();
  for (Type *To : typesBeside(Ty))
    if (std::optional<Op::CastOps> Cast = pickCast(Ty, To, Take))
      return B.CreateCast(*Cast, X, To);
  if (Ty->isVectorTy() && Take())
    return B.CreateExtractElement(X, uint64_t(0));
  if (Type *Arm = integersLike(Ty, 8); Ty->isIntOrIntVectorTy(1) && Take())
    return B.CreateSelect(X, newParameter(Arm), newParameter(Arm));
  return compare(B, Ty, [&] { return X; }, Take);
}

/// In the place of all uses of \p X, or of one.
static bool growAround(Inserter &B, Value &X, Picker &Take) {
  constexpr size_t MostUsesAlone = 3;
  if (X.use_empty() ||
      (!isPlainNumber(X.getType()) && !X.getType()->isPointerTy()))
    return false;
  SmallVector<Use *> Uses(make_pointer_range(X.uses()));
  SmallVector<ArrayRef<Use *>> Groups = {Uses};
  for (Use *const &Each : Uses)
    if (Uses.size() > 1 && Uses.size() <= MostUsesAlone)
      Groups.emplace_back(Each);
  for (ArrayRef<Use *> Group : Groups) {
    Value *New = wrap(B, &X, Take);
    if (!New && isa<Argument>(X))
      New = originate(B, X.getType(), Take);
    if (!New && Group.size() == 1 && isa<ReturnInst>(Group[0]->getUser()) &&
        isPlainNumber(X.getType()))
      New = consume(B, &X, Take);
    for (Use *Each : New ? Group : ArrayRef<Use *>())
      Each->set(New);
    if (New)
      return true;
  }
  return false;
}

/// A pass that joins \p I with its like must keep only what both promise.
static bool addLike(Instruction &I, Picker &Take) {
  if (!isPureComputation(I) && !isa<LoadInst, GetElementPtrInst>(I))
    return false;
  std::optional<size_t> Form = Take.among(4);
  if (!Form)
    return false;
  Instruction *Like = I.clone();
  bool IsLater = *Form & 1, IsPlain = *Form & 2;
  IsLater ? Like->insertAfter(&I) : Like->insertBefore(I.getIterator());
  (IsPlain ? Like : &I)->dropPoisonGeneratingAnnotations();
  setAllFlags(IsPlain ? I : *Like);
  storeForCaller(Like, std::next(Like->getIterator()));
  return true;
}

static bool growAfter(Instruction &I, Picker &Take) {
  std::optional<BasicBlock::iterator> After =
      I.getType()->isVoidTy() ? std::nullopt : I.getInsertionPointAfterDef();
  if (!After)
    return false;
  Inserter B((*After)->getParent(), *After);
  if (growAround(B, I, Take))
    return true;
  // A pass asks an analysis about a value only for the sake of a user.
  Value *User = isPlainNumber(I.getType()) &&
                        !(I.hasOneUse() && isa<ReturnInst>(I.user_back()))
                    ? consume(B, &I, Take)
                    : nullptr;
  return User && B.CreateStore(User, newParameter(B.getPtrTy()));
}

/// What a pass must not move, drop or run more often.
static bool addHazard(Inserter &B, Picker &Take) {
  Function &F = *B.GetInsertBlock()->getParent();
  Type *Word = B.getInt32Ty();
  auto Keep = [&](Value *V) {
    return B.CreateStore(V, newParameter(B.getPtrTy()));
  };
  if (Take())
    return Keep(newParameter(Word));
  if (Take())
    return Keep(B.CreateLoad(Word, newParameter(B.getPtrTy())));
  if (Take())
    return Keep(B.CreateUDiv(newParameter(Word), newParameter(Word)));
  if (Take())
    return B.CreateCall(declareMayNotReturn(*F.getParent()));
  for (Argument &Each : F.args())
    if (Each.getType()->isPointerTy() && Take())
      return B.CreateStore(newParameter(B.getInt8Ty()), &Each);
  return false;
}

Function *dissent::grow(Function &F, Picker &Take) {
  Inserter B(&F.getEntryBlock(), F.getEntryBlock().getFirstInsertionPt());
  for (Argument &Each : F.args())
    if (growAround(B, Each, Take))
      return &F;
  for (Instruction &I : instructions(F))
    if (growAfter(I, Take) || addLike(I, Take) || addGuard(I, Take))
      return &F;
  if (editTwins(F, Take, growAfter) || addLag(F, Take))
    return &F;
  for (Instruction &I : instructions(F))
    if ((I.isTerminator() || I.mayReadOrWriteMemory()) && !I.isEHPad()) {
      B.SetInsertPoint(&I);
      if (addHazard(B, Take))
        break;
    }
  return &F;
}
