//===- Unwinding.cpp - Invokes, landing pads and cleanups -----------------===//
//
// A batch is one of two kinds. In a whole program, callees throw through the
// C++ runtime, so machine code unwinds too. Otherwise they are only declared,
// and the interpreter lets one call after another unwind.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/WholeProgram.h"

using namespace dissent;

namespace {

class UnwindWriter {
public:
  UnwindWriter(Builder &B, bool Throws, unsigned CallDepth)
      : B(B), Random(B.Random), Word(B.getInt32Ty()), Throws(Throws),
        CallDepth(CallDepth) {}
  Function *write(bool IsEntry);

private:
  FunctionCallee declare(StringRef Name, Type *Result,
                         ArrayRef<Type *> Parameters, bool MayUnwind = false);
  Constant *typeOfInt() { return B.M.getOrInsertGlobal("_ZTIi", B.getPtrTy()); }
  Value *call(FunctionCallee Callee, ArrayRef<Value *> Arguments);
  Value *cell();
  void callOut();
  void throwSometimes();
  Value *handle(LandingPadInst &Pad, Value *State);
  void guarded(bool Catches);
  void steps();

  Builder &B;
  Choices &Random;
  IntegerType *Word;
  bool Throws;
  unsigned CallDepth, Depth = 0;
  Value *Slot = nullptr;
  /// At the start of the innermost landing pad: a value that tells which call
  /// has unwound.
  PHINode *Unwound = nullptr;
};

} // namespace

FunctionCallee UnwindWriter::declare(StringRef Name, Type *Result,
                                     ArrayRef<Type *> Parameters,
                                     bool MayUnwind) {
  FunctionCallee Callee = B.M.getOrInsertFunction(
      Name, FunctionType::get(Result, Parameters, false));
  if (!MayUnwind)
    cast<Function>(Callee.getCallee())->setDoesNotThrow();
  return Callee;
}

Value *UnwindWriter::call(FunctionCallee Callee, ArrayRef<Value *> Arguments) {
  if (!Unwound)
    return B.CreateCall(Callee, Arguments);
  Unwound->addIncoming(B.operand(Word), B.GetInsertBlock());
  BasicBlock *Next = B.newBlock("returned");
  Value *Result = B.CreateInvoke(Callee, Next, Unwound->getParent(), Arguments);
  B.SetInsertPoint(Next);
  return Result;
}

/// Memory that outlasts unwinding, or that does not.
Value *UnwindWriter::cell() {
  if (Random.chance(40))
    return Slot;
  return B.M.getOrInsertGlobal("cell", Word, [&] {
    return new GlobalVariable(B.M, Word, /*isConstant=*/false,
                              GlobalValue::ExternalLinkage, B.getInt32(0),
                              "cell", nullptr, GlobalValue::NotThreadLocal, 0);
  });
}

void UnwindWriter::throwSometimes() {
  BasicBlock *Throw = B.newBlock("throw"), *Next = B.newBlock("quiet");
  Value *Thrown = B.variable(Word);
  B.CreateCondBr(B.CreateIsNull(B.CreateAnd(Thrown, 1 << Random.below(3))),
                 Throw, Next);
  B.SetInsertPoint(Throw);
  Type *Pointer = B.getPtrTy();
  Value *Exception =
      B.CreateCall(declare("__cxa_allocate_exception", Pointer, B.getInt64Ty()),
                   B.getInt64(4));
  B.CreateStore(Thrown, Exception);
  call(declare("__cxa_throw", B.getVoidTy(), {Pointer, Pointer, Pointer},
               /*MayUnwind=*/true),
       {Exception, typeOfInt(), Constant::getNullValue(Pointer)});
  B.CreateUnreachable();
  B.SetInsertPoint(Next);
}

void UnwindWriter::callOut() {
  FunctionCallee Callee;
  if (CallDepth && Random.chance(Throws ? 80 : 40)) {
    Builder Inner(B.M, Random);
    Callee =
        UnwindWriter(Inner, Throws, CallDepth - 1).write(/*IsEntry=*/false);
  } else if (Throws) {
    throwSometimes();
    return;
  } else if (Random.chance(30)) {
    Callee = declare("touches", Word, B.getPtrTy(), /*MayUnwind=*/true);
  } else {
    Callee = declare("outside", Word, Word, /*MayUnwind=*/true);
  }
  // A second call shares the landing pad, and has twins to merge with.
  for (int Left = Random.pick({1, 1, 2}); Left; --Left) {
    SmallVector<Value *> Arguments;
    for (Type *Ty : Callee.getFunctionType()->params())
      Arguments.push_back(Ty->isPointerTy() ? cell() : B.operand(Ty));
    B.keep(call(Callee, Arguments));
  }
}

/// Catches what \p Pad has landed, and gives a value that depends on it.
Value *UnwindWriter::handle(LandingPadInst &Pad, Value *State) {
  bool ByType = Throws && Random.chance(70);
  Pad.addClause(ByType ? typeOfInt() : Constant::getNullValue(B.getPtrTy()));
  if (!Throws)
    return State;
  Value *Object =
      B.CreateCall(declare("__cxa_begin_catch", B.getPtrTy(), B.getPtrTy()),
                   B.CreateExtractValue(&Pad, 0));
  if (ByType)
    State = B.CreateAdd(State, B.CreateLoad(Word, Object));
  B.CreateCall(declare("__cxa_end_catch", B.getVoidTy(), {}));
  return State;
}

/// A try block, or else a scope with a cleanup, which must be the outermost.
void UnwindWriter::guarded(bool Catches) {
  BasicBlock *Landing = B.newBlock("landing");
  PHINode *State = PHINode::Create(Word, 2, "", Landing);
  PHINode *Outer = std::exchange(Unwound, State);
  size_t Dominating = B.pool().size();
  steps();
  if (!State->getNumOperands())
    callOut();
  Value *Normal = B.variable(Word);
  BasicBlock *Join = B.newBlock("after"), *NormalEnd = B.GetInsertBlock();
  B.CreateBr(Join);
  Unwound = Outer;
  B.forget(Dominating);

  B.SetInsertPoint(Landing);
  LandingPadInst *Pad =
      B.CreateLandingPad(StructType::get(B.getPtrTy(), Word), 1);
  Pad->setCleanup(!Catches);
  Value *Handled = Catches ? handle(*Pad, State) : State;
  if (Random.chance(60))
    Handled = B.CreateXor(Handled, B.CreateLoad(Word, cell()));
  if (Random.chance(Catches ? 30 : 80))
    B.CreateStore(Handled, cell());
  if (Catches)
    B.CreateBr(Join);
  else
    B.CreateResume(Pad);

  B.SetInsertPoint(Join);
  PHINode *Result = B.keep(B.CreatePHI(Word, 2));
  Result->addIncoming(Normal, NormalEnd);
  if (Catches)
    Result->addIncoming(Handled, Landing);
}

void UnwindWriter::steps() {
  auto Nested = [&]() -> SmallVector<Value *> {
    steps();
    return {B.operand(Word)};
  };
  enum Step { Compute, Load, Store, Call, Try, Branch, Repeat };
  ++Depth;
  for (int64_t Left = Random.between(1, Depth == 1 ? 3 : 2); Left; --Left)
    switch (Depth > 2 || Random.chance(65)
                ? Random.pick({Compute, Load, Store, Store, Call, Call})
                : Random.pick({Try, Try, Branch, Repeat})) {
    case Compute:
      B.arithmetic(Word);
      break;
    case Load:
      B.keep(B.CreateLoad(Word, cell()));
      break;
    case Store: {
      Value *Stored = B.operand(Word);
      B.CreateStore(Stored, cell());
      break;
    }
    case Call:
      callOut();
      break;
    case Try:
      guarded(/*Catches=*/Unwound || Random.chance(70));
      break;
    case Branch:
      B.diamond(B.condition(), Nested, Nested);
      break;
    case Repeat:
      B.loop(B.getInt32(Random.between(2, 4)), B.variable(Word),
             [&](Value *, ArrayRef<Value *>) { return Nested(); });
    }
  --Depth;
}

Function *UnwindWriter::write(bool IsEntry) {
  B.begin({Word, Word});
  Slot = B.CreateAddrSpaceCast(B.CreateAlloca(Word), B.getPtrTy());
  B.CreateStore(B.operand(Word), Slot);
  if (IsEntry || Random.chance(50))
    guarded(/*Catches=*/IsEntry ? Throws || Random.chance(60)
                                : Random.chance(25));
  else
    callOut();
  Value *Result = B.CreateLoad(Word, cell());
  for (Value *Unused : B.unusedValues(3))
    Result = B.CreateAdd(Result, B.CreateZExt(Unused, Word));
  Function *F = IsEntry ? B.finish(Result) : B.finishHelper(Result);
  F->setPersonalityFn(
      cast<Constant>(B.M.getOrInsertFunction("__gxx_personality_v0",
                                             FunctionType::get(Word, true))
                         .getCallee()));
  for (auto [Kind, Percent] :
       {std::pair(Attribute::NoInline, 40), {Attribute::MinSize, 10}})
    if (Random.chance(Percent))
      F->addFnAttr(Kind);
  if (Random.chance(20))
    F->addFnAttr("frame-pointer", "all");
  return F;
}

static void draft(Builder &B) {
  bool Throws = isWholeProgram(B, /*Percent=*/20);
  Function *Test = UnwindWriter(B, Throws, /*CallDepth=*/B.Random.between(1, 2))
                       .write(/*IsEntry=*/true);
  if (Throws)
    callFromMain(B, *Test);
}

const Family dissent::UnwindingFamily = {
    .Name = "unwinding",
    .Draft = draft,
    .BatchSize = 6,
    .Weight = 3,
    .Pipelines =
        "cgscc(inline) cgscc(inline,function(simplifycfg)) simplifycfg "
        "simplifycfg<hoist-common-insts;sink-common-insts> sroa gvn newgvn dse "
        "loop-mssa(licm) jump-threading cgscc(function-attrs) attributor "
        "ipsccp gvn-hoist gvn-sink hotcoldsplit partial-inliner instcombine "
        "loop-unroll sink",
    .EmulatedPercent = 3};
