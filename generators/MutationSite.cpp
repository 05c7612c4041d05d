//===- MutationSite.cpp - What a mutation may touch and use ---------------===//

#include "generators/MutationSite.h"

#include "llvm/Analysis/VectorUtils.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace dissent;

bool dissent::isPlainNumber(const Type *Ty) {
  constexpr unsigned MaxBits = 4096;
  const Type *Scalar = Ty->getScalarType();
  return (Scalar->isIntegerTy() || Scalar->isIEEELikeFPTy()) &&
         !isa<ScalableVectorType>(Ty) &&
         Ty->getPrimitiveSizeInBits().getFixedValue() <= MaxBits;
}

static bool isComputation(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return isTriviallyVectorizable(Call->getIntrinsicID()) &&
           !Call->hasOperandBundles() && !Call->isMustTailCall();
  return isa<BinaryOperator, UnaryOperator, CmpInst, SelectInst, CastInst,
             FreezeInst, ExtractElementInst, InsertElementInst,
             ShuffleVectorInst>(I);
}

bool dissent::isPureComputation(const Instruction &I) {
  return isComputation(I) && isPlainNumber(I.getType()) &&
         all_of(I.operands(), [](const Use &Operand) {
           return isa<Function>(Operand) ? isa<CallInst>(Operand.getUser())
                                         : isPlainNumber(Operand->getType());
         });
}

bool dissent::isMutable(const Instruction &I) {
  // Nothing may come between these calls and their return.
  const BasicBlock &Block = *I.getParent();
  if (Block.getTerminatingMustTailCall() ||
      Block.getTerminatingDeoptimizeCall())
    return false;
  if (isComputation(I))
    return true;
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return !Call->hasOperandBundles() &&
           (isa<MemIntrinsic>(Call) ||
            (Call->getCalledFunction() &&
             !Call->getCalledFunction()->isDeclaration()));
  return isa<LoadInst, StoreInst, GetElementPtrInst, PHINode, InsertValueInst,
             ReturnInst, BranchInst, SwitchInst>(I);
}

static SmallVector<unsigned, 8>
othersInGroup(unsigned Member,
              std::initializer_list<SmallVector<unsigned, 8>> Groups) {
  for (SmallVector<unsigned, 8> Group : Groups)
    if (is_contained(Group, Member)) {
      erase(Group, Member);
      return Group;
    }
  return {};
}

SmallVector<unsigned, 8> dissent::siblingsOf(const Instruction &I) {
  using namespace Intrinsic;
  using Op = Instruction;
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call)
    return othersInGroup(I.getOpcode(), {{Op::ZExt, Op::SExt},
                                         {Op::UIToFP, Op::SIToFP},
                                         {Op::FPToUI, Op::FPToSI}});
  return othersInGroup(
      Call->getIntrinsicID(),
      {{smin, smax, umin, umax, sadd_sat, uadd_sat, ssub_sat, usub_sat},
       {Intrinsic::minnum, Intrinsic::maxnum, Intrinsic::minimum,
        Intrinsic::maximum, Intrinsic::copysign},
       {Intrinsic::fabs, Intrinsic::floor, Intrinsic::ceil, Intrinsic::trunc,
        Intrinsic::round, Intrinsic::sqrt},
       {ctlz, cttz, Intrinsic::abs},
       {ctpop, bitreverse},
       {fshl, fshr}});
}

bool dissent::isReplaceable(const Use &Operand) {
  const User *Owner = Operand.getUser();
  unsigned Index = Operand.getOperandNo();
  if (!isPlainNumber(Operand->getType()))
    return false;
  if (const auto *Call = dyn_cast<CallBase>(Owner))
    return Call->isArgOperand(&Operand) &&
           !Call->paramHasAttr(Index, Attribute::ImmArg);
  if (isa<GetElementPtrInst>(Owner))
    return !std::next(gep_type_begin(Owner), Index - 1).isStruct();
  return !isa<SwitchInst>(Owner) || Index == 0;
}

Use *MutationSite::operand(function_ref<bool(Value *)> Fits) const {
  SmallVector<Use *> Fitting;
  for (Use &Operand : I.operands())
    if (isReplaceable(Operand) && Fits(Operand))
      Fitting.push_back(&Operand);
  return Fitting.empty() ? nullptr : Random.pick(Fitting);
}

Use *MutationSite::anyOperand() const {
  return isa<PHINode>(I) ? nullptr : operand([](Value *) { return true; });
}

Value *MutationSite::available(function_ref<bool(Value *)> Fits) const {
  constexpr size_t Enough = 16;
  SmallVector<Value *, Enough> Nearest;
  auto Consider = [&](Value &V) {
    if (Nearest.size() < Enough && isPlainNumber(V.getType()) && Fits(&V))
      Nearest.push_back(&V);
  };
  for (Instruction *Earlier = I.getPrevNode(); Earlier;
       Earlier = Earlier->getPrevNode())
    Consider(*Earlier);
  // The result of an invoke exists on only one of its edges.
  for (const DomTreeNode *Node = Dominators[I.getParent()]->getIDom(); Node;
       Node = Node->getIDom())
    for (Instruction &Earlier : drop_begin(reverse(*Node->getBlock())))
      Consider(Earlier);
  for (Argument &Parameter : I.getFunction()->args())
    Consider(Parameter);
  return Nearest.empty() ? nullptr : Random.pick(Nearest);
}

Value *MutationSite::valueOf(Type *Ty) const {
  if (Value *Same = available([&](Value *V) { return V->getType() == Ty; }))
    return Same;
  Value *Other = available([&](Value *V) {
    return V->getType()->getWithNewType(Ty->getScalarType()) == Ty &&
           (Ty->isIntOrIntVectorTy() || V->getType()->isIntOrIntVectorTy());
  });
  return Other ? B.convert(Other, Ty) : B.constant(Ty);
}

Value *MutationSite::test(Value *V) const {
  if (V->getType()->isVectorTy())
    V = B.CreateExtractElement(V, uint64_t(0));
  auto Predicate = CmpInst::Predicate(
      V->getType()->isIntegerTy()
          ? Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
          : Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  return B.decorate(B.CreateCmp(Predicate, V, B.constant(V->getType())));
}

Instruction::BinaryOps MutationSite::opcodeFor(const Type *Ty) const {
  using Op = Instruction;
  if (Ty->isFPOrFPVectorTy())
    return Random.pick({Op::FAdd, Op::FSub, Op::FMul, Op::FDiv});
  return Random.chance(70) ? Random.pick({Op::Add, Op::Sub, Op::Mul, Op::And,
                                          Op::Or, Op::Xor})
                           : Random.pick({Op::Shl, Op::LShr, Op::AShr, Op::UDiv,
                                          Op::SDiv, Op::URem, Op::SRem});
}

void MutationSite::replace(Value *New) const {
  New->takeName(&I);
  I.replaceAllUsesWith(New);
  I.eraseFromParent();
}
