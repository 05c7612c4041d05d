//===- Faults.cpp - Passes with planted faults ----------------------------===//
//
// Each row of the table is a pass named fault-NAME. The tests check that the
// oracles catch them, and that triage blames and separates them.
//
//===----------------------------------------------------------------------===//

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"

#include <map>
#include <thread>

using namespace llvm;
using namespace PatternMatch;

using Builder = IRBuilder<>;
/// Gives what replaces the instruction, itself if changed in place, or null.
using Rewrite = Value *(*)(Instruction &, Builder &);

static Value *wrongValue(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  return match(&I, m_Xor(m_Value(X), m_Value(Y))) ? B.CreateOr(X, Y) : nullptr;
}

static Value *addsPoison(Instruction &I, Builder &) {
  if (I.getOpcode() != Instruction::Add)
    return nullptr;
  I.setHasNoSignedWrap();
  return &I;
}

static Value *crashes(Instruction &I, Builder &) {
  if (I.getOpcode() == Instruction::SRem)
    report_fatal_error("planted crash");
  return nullptr;
}

static Value *givesUp(Instruction &I, Builder &) {
  if (I.getOpcode() == Instruction::SRem)
    report_fatal_error("srem is not supported");
  return nullptr;
}

/// Takes its time, and changes nothing.
static Value *dawdles(Instruction &I, Builder &) {
  if (I.getOpcode() == Instruction::Xor)
    std::this_thread::sleep_for(std::chrono::milliseconds(700));
  return nullptr;
}

/// Makes an output that only the interpreter cannot run, on some inputs.
static Value *fencesOff(Instruction &I, Builder &B) {
  if (I.getOpcode() == Instruction::SRem)
    B.CreateIntrinsic(Intrinsic::readcyclecounter, {});
  return nullptr;
}

/// Wrong, in an instruction that the interpreter does not know.
static Value *wrongBeyondReference(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::Xor || !I.getType()->isIntegerTy(32))
    return nullptr;
  auto *Signature = FunctionType::get(I.getType(), {I.getType()}, false);
  return B.CreateCall(InlineAsm::get(Signature, "notl $0", "=r,0", false),
                      I.getOperand(0));
}

static Value *hangs(Instruction &I, Builder &) {
  for (volatile bool Spin = I.getOpcode() == Instruction::URem; Spin;)
    continue;
  return nullptr;
}

static Value *breaksIR(Instruction &I, Builder &) {
  if (I.getOpcode() != Instruction::Mul)
    return nullptr;
  I.setOperand(0, &I);
  return &I;
}

template <unsigned Opcode>
LLVM_ATTRIBUTE_NOINLINE static Value *hoistsAboveOperand(Instruction &I) {
  if (I.getOpcode() != Opcode || !isa<BinaryOperator>(I.getOperand(0)))
    return nullptr;
  I.moveBefore(cast<Instruction>(I.getOperand(0))->getIterator());
  return &I;
}

/// Two faults with one message.
static Value *hoistsDivisions(Instruction &I, Builder &) {
  Value *Moved = hoistsAboveOperand<Instruction::SDiv>(I);
  return Moved ? Moved : hoistsAboveOperand<Instruction::FDiv>(I);
}

/// Spoils a returned integer when the code lies at [Low, High), which tells the
/// engines apart: the interpreter puts code lowest, and the JIT highest.
template <uint64_t Low, uint64_t High>
static Value *wrongAtAddress(Instruction &I, Builder &B) {
  if (!isa<ReturnInst>(I) || !I.getNumOperands() ||
      !I.getOperand(0)->getType()->isIntegerTy())
    return nullptr;
  Value *Address = B.CreatePtrToInt(I.getFunction(), B.getInt64Ty());
  Value *Inside = B.CreateICmpULT(B.CreateAdd(Address, B.getInt64(-Low)),
                                  B.getInt64(High - Low));
  I.setOperand(0,
               B.CreateXor(I.getOperand(0),
                           B.CreateZExt(Inside, I.getOperand(0)->getType())));
  return &I;
}

static Value *dropsFreeze(Instruction &I, Builder &) {
  return isa<FreezeInst>(I) ? I.getOperand(0) : nullptr;
}

static Value *duplicatesFreeze(Instruction &I, Builder &) {
  if (!isa<FreezeInst>(I) || !I.hasNUsesOrMore(2))
    return nullptr;
  Instruction *Twin = I.clone();
  Twin->insertAfter(I.getIterator());
  I.use_begin()->set(Twin);
  return &I;
}

static Value *pushesFreezePastFlags(Instruction &I, Builder &B) {
  auto *Op = isa<FreezeInst>(I)
                 ? dyn_cast<OverflowingBinaryOperator>(I.getOperand(0))
                 : nullptr;
  if (!Op || !isa<Instruction>(Op))
    return nullptr;
  Instruction *Copy = cast<Instruction>(Op)->clone();
  for (Use &U : Copy->operands())
    U.set(B.CreateFreeze(U));
  return B.Insert(Copy);
}

static Value *spreadsPhiFlags(Instruction &I, Builder &) {
  if (!isa<PHINode>(I) || !isa<FPMathOperator>(I))
    return nullptr;
  for (Value *Incoming : I.operands())
    if (auto *Op = dyn_cast<FPMathOperator>(Incoming); Op && Op->hasNoNaNs())
      I.setHasNoNaNs(true);
  return &I;
}

static Value *turnsNszIntoNinf(Instruction &I, Builder &) {
  if (!isa<PHINode>(I) || !isa<FPMathOperator>(I) || !I.hasNoSignedZeros())
    return nullptr;
  I.setHasNoInfs(true);
  return &I;
}

/// Treats phis as if they ran one after another.
static Value *serializesPhis(Instruction &I, Builder &) {
  auto *Phi = dyn_cast<PHINode>(&I);
  if (!Phi)
    return nullptr;
  for (Use &U : Phi->incoming_values())
    if (auto *Other = dyn_cast<PHINode>(U);
        Other && Other->getParent() == Phi->getParent() &&
        Other->comesBefore(Phi))
      U.set(Other->getIncomingValueForBlock(Phi->getIncomingBlock(U)));
  return &I;
}

static Value *swapsPhiConstants(Instruction &I, Builder &) {
  if (!isa<PHINode>(I) || I.getNumOperands() != 2 ||
      !isa<Constant>(I.getOperand(0)) || !isa<Constant>(I.getOperand(1)))
    return nullptr;
  I.getOperandUse(0).swap(I.getOperandUse(1));
  return &I;
}

static Value *dropsOffsetUnderCast(Instruction &I, Builder &B) {
  auto *GEP = isa<AddrSpaceCastInst>(I)
                  ? dyn_cast<GetElementPtrInst>(I.getOperand(0))
                  : nullptr;
  return GEP ? B.CreateAddrSpaceCast(GEP->getPointerOperand(), I.getType())
             : nullptr;
}

/// Forwards a store past another, as if address spaces never aliased.
static Value *assumesSpacesDisjoint(Instruction &I, Builder &) {
  auto *Load = dyn_cast<LoadInst>(&I);
  for (Instruction *Before = I.getPrevNode(); Load && Before;
       Before = Before->getPrevNode()) {
    auto *Store = dyn_cast<StoreInst>(Before);
    if (Store && Store->getPointerOperand() == Load->getPointerOperand() &&
        Store->getValueOperand()->getType() == I.getType())
      return Store->getValueOperand();
    if (Before->mayWriteToMemory() &&
        (!Store ||
         Store->getPointerAddressSpace() == Load->getPointerAddressSpace()))
      break;
  }
  return nullptr;
}

static Value *speculatesDivision(Instruction &I, Builder &) {
  BasicBlock *Before = I.getParent()->getSinglePredecessor();
  if (!I.isIntDivRem() || !Before || any_of(I.operands(), [&](Value *V) {
        return isa<Instruction>(V) &&
               cast<Instruction>(V)->getParent() == I.getParent();
      }))
    return nullptr;
  I.moveBefore(Before->getTerminator()->getIterator());
  return &I;
}

static Value *turnsSelectIntoAnd(Instruction &I, Builder &B) {
  Value *X = nullptr, *Y = nullptr;
  return match(&I, m_Select(m_Value(X), m_Value(Y), m_Zero())) &&
                 X->getType() == I.getType()
             ? B.CreateAnd(X, Y)
             : nullptr;
}

static Value *keepsNswWhenRegrouping(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *First = nullptr, *Second = nullptr;
  return match(&I, m_NSWAdd(m_Add(m_Value(X), m_APInt(First)), m_APInt(Second)))
             ? B.CreateNSWAdd(X,
                              ConstantInt::get(I.getType(), *First + *Second))
             : nullptr;
}

static Value *keepsNswWhenNegating(Instruction &I, Builder &B) {
  Value *X = nullptr;
  const APInt *Amount = nullptr;
  return match(&I, m_NSWSub(m_Value(X), m_APInt(Amount)))
             ? B.CreateNSWAdd(X, ConstantInt::get(I.getType(), -*Amount))
             : nullptr;
}

static Value *shiftsLogically(Instruction &I, Builder &B) {
  return I.getOpcode() == Instruction::AShr
             ? B.CreateLShr(I.getOperand(0), I.getOperand(1))
             : nullptr;
}

static Value *dropsVolatile(Instruction &I, Builder &) {
  auto *Load = dyn_cast<LoadInst>(&I);
  return Load && Load->isVolatile() && Load->use_empty()
             ? PoisonValue::get(I.getType())
             : nullptr;
}

static Value *weakensOrdering(Instruction &I, Builder &) {
  auto *Store = dyn_cast<StoreInst>(&I);
  if (!Store || Store->getOrdering() != AtomicOrdering::Release)
    return nullptr;
  Store->setOrdering(AtomicOrdering::Monotonic);
  return &I;
}

/// Only the callee can tell: it is not given the address, and has no body.
static Value *sinksStorePastCall(Instruction &I, Builder &) {
  auto *Call = dyn_cast<CallInst>(&I);
  auto *Store = dyn_cast_or_null<StoreInst>(I.getPrevNode());
  if (!Call || !Store || !Store->isSimple() || isa<IntrinsicInst>(Call) ||
      !Call->getCalledFunction() || !Call->getCalledFunction()->empty())
    return nullptr;
  Store->moveAfter(Call);
  return &I;
}

/// Wrong for one value of an operand, which no constant gives away.
static Value *wrongForOneValue(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::Xor || !I.getType()->isIntegerTy(32) ||
      !isa<Argument>(I.getOperand(0)))
    return nullptr;
  Value *IsTheOne =
      B.CreateICmpEQ(B.CreateMul(I.getOperand(0), B.getInt32(0x9E3779B1)),
                     B.getInt32(0x5EED1234));
  return B.CreateXor(B.Insert(I.clone()), B.CreateZExt(IsTheOne, I.getType()));
}

/// The freed instruction still holds what it held, so nothing goes wrong yet.
static Value *readsErased(Instruction &I, Builder &B) {
  if (I.getOpcode() != Instruction::SRem)
    return nullptr;
  Instruction *Twin = B.Insert(I.clone());
  Twin->eraseFromParent();
  [[maybe_unused]] volatile unsigned Opcode = Twin->getOpcode();
  return nullptr;
}

/// Right in any order, and the order is that of the addresses.
static Value *followsAddresses(Instruction &I, Builder &B) {
  if (!isa<ReturnInst>(I))
    return nullptr;
  std::map<Value *, unsigned> Uses;
  for (Instruction &Earlier : *I.getParent())
    if (isa<BinaryOperator>(Earlier))
      ++Uses[&Earlier];
  for (Value *Each : make_first_range(Uses))
    B.CreateFreeze(Each);
  return nullptr;
}

/// Three faults in one pass.
static Value *threeFaults(Instruction &I, Builder &B) {
  for (Rewrite Fault : {shiftsLogically, turnsSelectIntoAnd, dropsFreeze})
    if (Value *New = Fault(I, B))
      return New;
  return nullptr;
}

static constexpr std::pair<StringLiteral, Rewrite> Faults[] = {
    {"wrong-value", wrongValue},
    {"poison", addsPoison},
    {"crash", crashes},
    {"hang", hangs},
    {"give-up", givesUp},
    {"slow", dawdles},
    {"unmodelled", fencesOff},
    {"opaque", wrongBeyondReference},
    {"invalid", breaksIR},
    {"hoist", hoistsDivisions},
    {"native-only", wrongAtAddress<0x400000, 1ULL << 32>},
    {"jit-only", wrongAtAddress<1ULL << 32, 1ULL << 62>},
    {"three", threeFaults},
    {"use-after-free", readsErased},
    {"pointer-order", followsAddresses},
    {"drop-volatile", dropsVolatile},
    {"weaken-ordering", weakensOrdering},
    {"sink-store", sinksStorePastCall},
    {"one-value", wrongForOneValue},
    {"drop-freeze", dropsFreeze},
    {"duplicate-freeze", duplicatesFreeze},
    {"push-freeze", pushesFreezePastFlags},
    {"spread-phi-flags", spreadsPhiFlags},
    {"phi-nsz", turnsNszIntoNinf},
    {"serial-phis", serializesPhis},
    {"swap-phi", swapsPhiConstants},
    {"cast-offset", dropsOffsetUnderCast},
    {"disjoint-spaces", assumesSpacesDisjoint},
    {"speculate", speculatesDivision},
    {"regroup-nsw", keepsNswWhenRegrouping},
    {"negate-nsw", keepsNswWhenNegating}};

namespace {
struct FaultPass : PassInfoMixin<FaultPass> {
  FaultPass(StringRef Name, Rewrite Apply) : Name(Name), Apply(Apply) {}

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      Builder B(&I);
      if (Value *New = Apply(I, B); New && New != &I) {
        I.replaceAllUsesWith(New);
        I.eraseFromParent();
      }
    }
    return PreservedAnalyses::none();
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << "fault-" << Name;
  }

  StringRef Name;
  Rewrite Apply;
};
} // namespace

namespace {
/// Damages what a module offers to others.
struct ModuleFaultPass : PassInfoMixin<ModuleFaultPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    Apply(M);
    return PreservedAnalyses::none();
  }
  void printPipeline(raw_ostream &OS, function_ref<StringRef(StringRef)>) {
    OS << Name;
  }

  StringRef Name;
  void (*Apply)(Module &);
};
} // namespace

static void refuses(Module &M) {
  if (M.getFunction("bystander"))
    M.getContext().emitError("no bystanders");
}

static void deletesFunction(Module &M) {
  if (Function *F = M.getFunction("bystander"))
    F->deleteBody();
}

static void widensResult(Module &M) {
  Function *Old = M.getFunction("bystander");
  if (!Old)
    return;
  Type *Wide = Type::getInt64Ty(M.getContext());
  Function *New = Function::Create(
      FunctionType::get(Wide, Old->getFunctionType()->params(), false),
      Old->getLinkage(), "", M);
  ReturnInst::Create(M.getContext(), Constant::getNullValue(Wide),
                     BasicBlock::Create(M.getContext(), "", New));
  New->takeName(Old);
  Old->eraseFromParent();
}

static void deletesVariables(Module &M) {
  for (GlobalVariable &G : M.globals())
    G.setLinkage(GlobalValue::InternalLinkage);
}

static void shrinksVariables(Module &M) {
  for (GlobalVariable &G : M.globals())
    G.replaceInitializer(ConstantInt::get(Type::getInt8Ty(M.getContext()), 0));
}

static void clearsVariables(Module &M) {
  for (GlobalVariable &G : M.globals())
    G.setInitializer(Constant::getNullValue(G.getValueType()));
}

static bool addModuleFault(StringRef Name, ModulePassManager &Passes,
                           ArrayRef<PassBuilder::PipelineElement>) {
  static constexpr std::pair<StringLiteral, void (*)(Module &)> Rows[] = {
      {"fault-refuse", refuses},
      {"fault-delete-function", deletesFunction},
      {"fault-widen-result", widensResult},
      {"fault-delete-variables", deletesVariables},
      {"fault-shrink-variables", shrinksVariables},
      {"fault-clear-variables", clearsVariables}};
  for (auto [Known, Apply] : Rows)
    if (Name == Known) {
      Passes.addPass(ModuleFaultPass{{}, Known, Apply});
      return true;
    }
  return false;
}

static bool addFault(StringRef Name, FunctionPassManager &Passes) {
  for (auto [Known, Apply] : Faults)
    if (Name == Known) {
      Passes.addPass(FaultPass(Known, Apply));
      return true;
    }
  return false;
}

static void registerFaults(PassBuilder &Builder) {
  Builder.registerPipelineParsingCallback(addModuleFault);
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, FunctionPassManager &Passes,
         ArrayRef<PassBuilder::PipelineElement>) {
        return Name.consume_front("fault-") && addFault(Name, Passes);
      });
  // Clang cannot be given a pipeline, so this plants a fault in the default
  // ones.
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        if (const char *Name = std::getenv("DISSENT_FAULT"))
          addFault(Name, Passes);
      });
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faults", "1", registerFaults};
}
