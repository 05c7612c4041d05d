//===- Placeholders.cpp - Making a reduced test run -----------------------===//

#include "generators/neighbours/Placeholders.h"
#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/NoFolder.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

static constexpr size_t MostInstructions = 300;

namespace {
/// What becomes a parameter. Each takes in those before it, and leaves less of
/// what the test was for.
enum class Depth : uint8_t { Undefined, Folded, Zero };
} // namespace

static bool isAddress(const Use &Operand) {
  const User *Owner = Operand.getUser();
  return Operand->getType()->isPointerTy() &&
         (isa<StoreInst>(Owner)
              ? Operand.getOperandNo() == StoreInst::getPointerOperandIndex()
              : isa<LoadInst, GetElementPtrInst, MemIntrinsic, PHINode>(Owner));
}

/// Reducers leave null, and make arrays shorter than their accesses need.
static bool isInObject(const Constant &Address, const DataLayout &Layout) {
  APInt Offset(Layout.getIndexTypeSizeInBits(Address.getType()), 0);
  const Value *Base = Address.stripAndAccumulateConstantOffsets(
      Layout, Offset, /*AllowNonInbounds=*/true);
  const auto *Variable = dyn_cast<GlobalVariable>(Base);
  return Variable && Variable->getValueType()->isSized()
             ? Offset.ult(Layout.getTypeAllocSize(Variable->getValueType())
                              .getKnownMinValue())
             : isa<GlobalValue, BlockAddress>(Base);
}

static bool isPlaceholder(const Use &Operand, Depth UpTo) {
  const auto *Number = dyn_cast<Constant>(Operand);
  const auto &Owner = *cast<Instruction>(Operand.getUser());
  if (!Number)
    return false;
  if (isAddress(Operand))
    return !isInObject(*Number, Owner.getDataLayout());
  if (!isReplaceable(Operand) || !isMutable(Owner) ||
      (Number->getType()->isVectorTy() &&
       isa<InsertElementInst, ShuffleVectorInst>(Owner)))
    return false;
  if (isa<UndefValue>(Number) || isa<BranchInst, SwitchInst>(Owner))
    return true;
  if (UpTo >= Depth::Folded && !Operand.getOperandNo() &&
      isPureComputation(Owner) &&
      all_of(Owner.operand_values(), IsaPred<Constant>))
    return true;
  return UpTo == Depth::Zero && Number->isNullValue() &&
         isPureComputation(Owner) &&
         !isa<InsertElementInst, ExtractElementInst>(Owner);
}

static SmallVector<Use *> placeholdersOf(Function &F, Depth UpTo) {
  SmallVector<Use *> All;
  for (Instruction &I : instructions(F))
    for (Use &Operand : I.operands())
      if (isPlaceholder(Operand, UpTo))
        All.push_back(&Operand);
  return All;
}

static bool isUnusedResult(const Instruction &I) {
  return I.use_empty() && isPlainNumber(I.getType()) &&
         !I.mayHaveSideEffects() && !I.isTerminator();
}

bool dissent::hasPlaceholders(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return isUnusedResult(I) ||
           (!isa<PHINode>(I) && any_of(I.operands(), [](const Use &Operand) {
             return isPlaceholder(Operand, Depth::Folded);
           }));
  });
}

/// Addresses that lay side by side still do.
static void replace(Function &F, ArrayRef<Use *> Placeholders) {
  const DataLayout &Layout = F.getDataLayout();
  IRBuilder<NoFolder> B(&F.getEntryBlock(), F.getEntryBlock().begin());
  DenseMap<Value *, Value *> Bases;
  for (Use *Operand : Placeholders) {
    Type *Ty = Operand->get()->getType();
    if (!Ty->isPointerTy()) {
      Operand->set(newParameter(Ty));
      continue;
    }
    APInt Offset(Layout.getIndexTypeSizeInBits(Ty), 0);
    Value *&Base = Bases[Operand->get()->stripAndAccumulateConstantOffsets(
        Layout, Offset, /*AllowNonInbounds=*/true)];
    Base = Base ? Base : newParameter(Ty);
    Operand->set(Offset.isZero() ? Base
                                 : B.CreatePtrAdd(Base, B.getInt(Offset)));
  }
}

static void showResults(Function &F) {
  SmallVector<Instruction *> Unused, Ends;
  for (Instruction &I : instructions(F))
    if (isUnusedResult(I))
      Unused.push_back(&I);
    // One that stands alone only says that a branch is not taken.
    else if (isa<UnreachableInst>(I) && I.getPrevNode() &&
             !isa<CallInst>(I.getPrevNode()))
      Ends.push_back(&I);
  for (Instruction *I : Unused)
    if (std::optional<BasicBlock::iterator> After =
            I->getInsertionPointAfterDef())
      storeForCaller(I, *After);
  for (Instruction *End : Ends) {
    Type *Result = F.getReturnType();
    IRBuilder<>(End).CreateRet(
        Result->isVoidTy() ? nullptr : Constant::getNullValue(Result));
    End->eraseFromParent();
  }
}

void dissent::addRunnableForms(Module &M) {
  for (Function *Test : to_vector(make_pointer_range(M))) {
    if (!Test->use_empty() || Test->isDiscardableIfUnused() ||
        Test->getInstructionCount() > MostInstructions ||
        !hasPlaceholders(*Test))
      continue;
    size_t Before = any_of(instructions(*Test), isUnusedResult) ? SIZE_MAX : 0;
    for (Depth UpTo : {Depth::Undefined, Depth::Folded, Depth::Zero}) {
      if (size_t Count = placeholdersOf(*Test, UpTo).size();
          std::exchange(Before, Count) == Count)
        continue;
      ValueToValueMapTy Copies;
      Function *Form = CloneFunction(Test, Copies);
      replace(*Form, placeholdersOf(*Form, UpTo));
      showResults(*Form);
      Form = &completeSignature(*Form);
      if (verifyFunction(*Form))
        Form->eraseFromParent();
      else
        M.getFunctionList().splice(Test->getIterator(), M.getFunctionList(),
                                   Form);
    }
  }
}
