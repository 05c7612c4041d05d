//===- Coroutines.cpp - Switched-resume coroutines, and their callers -----===//
//
// Each batch is a whole program. Values and local arrays live across
// suspensions; the arrays' addresses escape, so others use them meanwhile. A
// coroutine is driven or awaited by its caller, and destroyed at any point.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/BlockWeb.h"
#include "generators/families/Digest.h"
#include "generators/families/WholeProgram.h"

using namespace dissent;

namespace {
enum PromiseField : uint8_t { Yielded, Sent, Continuation };

/// It takes two numbers, a flag that it sets if it ends for good, and a cell.
struct Ramp {
  Function *F = nullptr;
  Align OfPromise;
  /// Otherwise it frees its own frame at the end.
  bool HasFinalSuspend = true;
};

class CoroutineWriter {
public:
  CoroutineWriter(Builder &B, unsigned CallDepth)
      : B(B), CallDepth(CallDepth) {}
  Ramp writeCoroutine();
  Function *writeCaller();

  // Statements.
  void update();
  void accessCell();
  void accessShared();
  void suspend();
  void scope();
  void alias();
  void share();
  void branch();
  void loop();
  void leaveEarly();
  void callCoroutine();

private:
  void start();
  void statements();
  /// Writes \p Body, and \p Cleanup on each way out of it.
  void guard(function_ref<void()> Body, function_ref<void()> Cleanup);
  void runCleanups();
  void onlyIf(Value *Condition, function_ref<void()> Body);
  /// Ends a suspension that \p Save, or none, has begun.
  void awaitResumption(Value *Save = nullptr);
  Function *awaiter(Intrinsic::ID Kind, bool GivesOwnHandle = false);
  void finishCoroutine(Value *Id, AllocaInst *Marked);

  Value *word();
  Value *condition() {
    return B.CreateIsNull(B.CreateAnd(word(), 1 << Random.below(4)));
  }
  void absorb(Value *V);
  Value *field(Value *Of, PromiseField Which) {
    return B.CreateStructGEP(PromiseType, Of, Which);
  }
  Value *intrinsic(Intrinsic::ID Id, ArrayRef<Value *> Arguments = {}) {
    return B.CreateIntrinsic(Id, {}, Arguments);
  }

  Builder &B;
  unsigned CallDepth, Depth = 0;
  Choices &Random = B.Random;
  unsigned MostAligned = Random.chance(5) ? 16 : 8;
  IntegerType *Word = B.getInt32Ty();
  PointerType *Pointer = B.getPtrTy();
  StructType *PromiseType = StructType::get(Word, Word, Pointer);
  Value *NoToken = ConstantTokenNone::get(B.getContext());
  SmallVector<unsigned> Weights;
  Variables Live;
  /// Pointers to words that hold a value.
  SmallVector<Value *> Cells;
  SmallVector<function_ref<void()>> Cleanups;
  // Null outside a coroutine.
  Value *Handle = nullptr, *Promise = nullptr;
  BasicBlock *Final = nullptr, *Free = nullptr, *Suspended = nullptr;
};

struct Statement {
  void (CoroutineWriter::*Write)();
  unsigned InCoroutine, InCaller;
};
} // namespace

static constexpr Statement Statements[] = {
    {&CoroutineWriter::update, 5, 1},
    {&CoroutineWriter::accessCell, 5, 2},
    {&CoroutineWriter::accessShared, 2, 3},
    {&CoroutineWriter::suspend, 10, 0},
    {&CoroutineWriter::scope, 6, 1},
    {&CoroutineWriter::alias, 3, 0},
    {&CoroutineWriter::share, 3, 1},
    {&CoroutineWriter::branch, 3, 1},
    {&CoroutineWriter::loop, 2, 1},
    {&CoroutineWriter::leaveEarly, 1, 0},
    {&CoroutineWriter::callCoroutine, 2, 0}};
/// The others hold statements themselves, or end some.
static constexpr size_t SimpleStatements = 4;

static Constant *variable(Module &M, StringRef Name, Constant *Initial) {
  return M.getOrInsertGlobal(Name, Initial->getType(), [&] {
    return new GlobalVariable(M, Initial->getType(), /*isConstant=*/false,
                              GlobalValue::ExternalLinkage, Initial, Name);
  });
}

/// What all that happens ends up in.
static Constant *logOf(Builder &B) {
  return variable(B.M, "journal", B.getInt32(0));
}

/// Points to a cell that anyone may use, or else to the log.
static Constant *sharedOf(Builder &B) {
  return variable(B.M, "shared", logOf(B));
}

static Value *mixInto(Builder &B, Value *Cell, Value *V) {
  Value *Old = B.CreateLoad(V->getType(), Cell);
  B.CreateStore(B.CreateAdd(B.CreateMul(Old, B.getInt32(31)), V), Cell);
  return Old;
}

Value *CoroutineWriter::word() { return digestAs(B, Random.pick(Live), Word); }

void CoroutineWriter::absorb(Value *V) {
  blendInto(B, Live[Random.below(Live.size())], V);
}

/// Splitting may compute such chains again instead of keeping them.
void CoroutineWriter::update() {
  using I = Instruction;
  Value *&Own = Live[Random.below(Live.size())];
  Value *Other = Random.pick(Live);
  Type *Ty = Own->getType();
  if (!Ty->isIntegerTy() || !Other->getType()->isIntegerTy())
    return absorb(Other);
  Other = B.CreateIntCast(Other, Ty, Random.chance(50));
  Own = Random.chance(25)
            ? B.CreateSelect(B.CreateICmpSLT(Own, Other), Other, B.constant(Ty))
            : B.CreateBinOp(Random.pick({I::Add, I::Sub, I::Xor, I::Mul}), Own,
                            Other);
}

void CoroutineWriter::accessCell() {
  Value *Cell = Random.pick(Cells);
  if (Random.chance(50))
    B.CreateStore(word(), Cell);
  else
    absorb(B.CreateLoad(Word, Cell));
}

void CoroutineWriter::accessShared() {
  Value *Cell = B.CreateLoad(Pointer, sharedOf(B));
  absorb(mixInto(B, Cell, word()));
}

void CoroutineWriter::guard(function_ref<void()> Body,
                            function_ref<void()> Cleanup) {
  Cleanups.push_back(Cleanup);
  Body();
  Cleanups.pop_back_val()();
}

void CoroutineWriter::runCleanups() {
  Variables Before = Live;
  for (function_ref<void()> Each : reverse(Cleanups))
    Each();
  for (int Left = Random.pick({1, 1, 3}); Left; --Left)
    mixInto(B, logOf(B), word());
  Live = Before;
}

void CoroutineWriter::onlyIf(Value *Condition, function_ref<void()> Body) {
  Variables Before = Live;
  Live = B.diamond(
      Condition,
      [&] {
        Body();
        return Live;
      },
      [&] { return Before; });
}

void CoroutineWriter::awaitResumption(Value *Save) {
  BasicBlock *Resumed = B.newBlock("resumed"),
             *Destroyed = B.newBlock("destroyed");
  SwitchInst *Way = B.CreateSwitch(
      intrinsic(Intrinsic::coro_suspend, {Save ? Save : NoToken, B.getFalse()}),
      Suspended);
  Way->addCase(B.getInt8(0), Resumed);
  Way->addCase(B.getInt8(1), Destroyed);
  B.SetInsertPoint(Destroyed);
  runCleanups();
  B.CreateBr(Free);
  B.SetInsertPoint(Resumed);
}

/// The function for the llvm.coro.await.suspend of that \p Kind. It gets a
/// cell, or else the place of the handle that it gives.
Function *CoroutineWriter::awaiter(Intrinsic::ID Kind, bool GivesOwnHandle) {
  Builder Inner(B.M, Random);
  Inner.begin({});
  Value *Given = Inner.addParameter(Pointer),
        *Own = Inner.addParameter(Pointer);
  if (Kind == Intrinsic::coro_await_suspend_handle)
    return Inner.finishHelper(
        GivesOwnHandle ? Own : Inner.CreateLoad(Pointer, Given));
  Value *Old = mixInto(Inner, Given, B.getInt32(1));
  if (Kind == Intrinsic::coro_await_suspend_bool)
    return Inner.finishHelper(Inner.CreateTrunc(Old, B.getInt1Ty()));
  if (Random.chance(35))
    Inner.CreateIntrinsic(Intrinsic::coro_resume, {}, Own);
  return Inner.finishHelper({});
}

void CoroutineWriter::suspend() {
  if (Random.chance(70))
    B.CreateStore(word(), field(Promise, Yielded));
  Intrinsic::ID Kind = Random.pick<Intrinsic::ID>(
      {Intrinsic::not_intrinsic, Intrinsic::not_intrinsic,
       Intrinsic::coro_await_suspend_void, Intrinsic::coro_await_suspend_void,
       Intrinsic::coro_await_suspend_bool,
       Intrinsic::coro_await_suspend_handle});
  Value *Save = Kind ? intrinsic(Intrinsic::coro_save, Handle) : nullptr;
  Value *Waits = Kind
                     ? intrinsic(Kind, {Random.pick(Cells), Handle,
                                        awaiter(Kind, /*GivesOwnHandle=*/true)})
                     : nullptr;
  if (Kind == Intrinsic::coro_await_suspend_bool)
    onlyIf(Waits, [&] { awaitResumption(Save); });
  else
    awaitResumption(Save);
  if (Random.chance(40))
    absorb(B.CreateLoad(Word, field(Promise, Sent)));
}

/// Arrays whose lifetimes do not overlap may share their place in the frame.
void CoroutineWriter::scope() {
  unsigned Length = Random.pick({1, 1, 2, 4, 16});
  AllocaInst *Array = B.local(ArrayType::get(Word, Length),
                              Align(Random.pick({4U, 4U, MostAligned})));
  bool IsMarked = Random.chance(75);
  if (IsMarked)
    B.CreateLifetimeStart(Array);
  Value *Cell = Array;
  if (Length > 1)
    Cell = B.CreateInBoundsGEP(Word, Array,
                               Random.chance(40)
                                   ? B.CreateAnd(word(), Length - 1)
                                   : B.getInt32(Random.below(Length)));
  if (Random.chance(25))
    B.CreateMemSet(Array, B.getInt8(Random.below(2)), uint64_t(4) * Length,
                   Align(4));
  else
    B.CreateStore(word(), Cell);
  Cells.push_back(Cell);
  // Without this use, only a pointer that has escaped keeps it in the frame.
  bool IsRead = Random.chance(50);
  guard([&] { Random.chance(40) ? share() : statements(); },
        [&] {
          if (IsRead)
            absorb(B.CreateLoad(Word, Cell));
          if (IsMarked)
            B.CreateLifetimeEnd(Array);
        });
  Cells.pop_back();
}

/// Goes on with a pointer that is less plainly that of a cell.
void CoroutineWriter::alias() {
  Value *One = Cells.back(), *Other = Random.pick(Cells);
  if (Random.chance(35)) {
    Cells.push_back(B.CreateSelect(condition(), One, Other));
  } else if (Random.chance(50)) {
    Cells.push_back(B.diamond(
        condition(), [&] { return Variables{One}; },
        [&] { return Variables{Other}; })[0]);
  } else {
    AllocaInst *Slot = B.local(Pointer, Align(8));
    B.CreateStore(One, Slot);
    statements();
    Cells.push_back(B.CreateLoad(Pointer, Slot));
  }
  statements();
  absorb(B.CreateLoad(Word, Cells.pop_back_val()));
}

void CoroutineWriter::share() {
  B.CreateStore(Cells.back(), sharedOf(B));
  guard([&] { statements(); }, [&] { B.CreateStore(logOf(B), sharedOf(B)); });
}

void CoroutineWriter::branch() {
  weave(B, Live,
        {Random.pick({1U, 1U, 2U, 3U}), [&] { statements(); },
         [&] { return condition(); }, [&] { return B.CreateAnd(word(), 7); },
         /*SwitchPercent=*/20, /*BackEdgePercent=*/0});
}

void CoroutineWriter::loop() {
  Value *Trips = B.CreateAdd(B.CreateAnd(word(), 1), B.getInt32(2));
  Live = B.loop(Trips, Live, [&](Value *, ArrayRef<Value *> Carried) {
    Live.assign(Carried.begin(), Carried.end());
    statements();
    return Live;
  });
}

void CoroutineWriter::leaveEarly() {
  BasicBlock *Leave = B.newBlock("leave"), *Stay = B.newBlock("stay");
  B.CreateCondBr(condition(), Leave, Stay);
  B.SetInsertPoint(Leave);
  runCleanups();
  B.CreateBr(Final);
  B.SetInsertPoint(Stay);
}

void CoroutineWriter::callCoroutine() {
  if (!CallDepth)
    return suspend();
  Builder Inner(B.M, Random);
  Ramp Callee = CoroutineWriter(Inner, CallDepth - 1).writeCoroutine();
  Value *Ended = B.local(Word, Align(4));
  B.CreateStore(B.getInt32(0), Ended);
  CallInst *Child =
      B.CreateCall(Callee.F, {word(), word(), Ended, Random.pick(Cells)});
  Child->setAttributes(
      Callee.F->getAttributes().removeFnAttributes(B.getContext()));
  auto FieldOfChild = [&](PromiseField Which) {
    return field(
        intrinsic(Intrinsic::coro_promise,
                  {Child, B.getInt32(Callee.OfPromise.value()), B.getFalse()}),
        Which);
  };
  auto IfRunning = [&](function_ref<void()> Body) {
    onlyIf(Callee.HasFinalSuspend
               ? B.CreateNot(intrinsic(Intrinsic::coro_done, Child))
               : B.CreateIsNull(B.CreateLoad(Word, Ended)),
           Body);
  };
  auto Step = [&] {
    IfRunning([&] {
      absorb(B.CreateLoad(Word, FieldOfChild(Yielded)));
      B.CreateStore(word(), FieldOfChild(Sent));
      accessShared();
      intrinsic(Intrinsic::coro_resume, Child);
    });
  };
  auto Drive = [&] {
    Value *Trips =
        B.CreateAdd(B.CreateAnd(word(), Handle ? 3 : 15), B.getInt32(1));
    Live = B.loop(Trips, Live, [&](Value *, ArrayRef<Value *> Carried) {
      Live.assign(Carried.begin(), Carried.end());
      Step();
      if (Random.chance(40))
        statements();
      return Live;
    });
  };
  // Whoever resumes this one first, its caller or the child, ends the wait.
  auto Await = [&] {
    IfRunning([&] {
      B.CreateStore(Handle, FieldOfChild(Continuation));
      Value *Next = B.local(Pointer, Align(8));
      B.CreateStore(Child, Next);
      Value *Save = intrinsic(Intrinsic::coro_save, Handle);
      intrinsic(Intrinsic::coro_await_suspend_handle,
                {Next, Handle, awaiter(Intrinsic::coro_await_suspend_handle)});
      awaitResumption(Save);
    });
  };
  auto Destroy = [&] {
    absorb(B.CreateLoad(Word, FieldOfChild(Yielded)));
    intrinsic(Intrinsic::coro_destroy, Child);
  };
  guard(
      [&] {
        if (Handle && Callee.HasFinalSuspend && Random.chance(50))
          Await();
        else if (Random.chance(70))
          Drive();
        else
          for (int64_t Left = Random.between(1, 3); Left; --Left)
            Step();
      },
      [&] { Callee.HasFinalSuspend ? Destroy() : IfRunning(Destroy); });
}

void CoroutineWriter::statements() {
  ++Depth;
  for (int64_t Left = Depth == 1 ? Random.between(2, 4) : Random.between(1, 2);
       Left; --Left)
    (this->*Statements[Random.weighted(ArrayRef(Weights).take_front(
                           Depth > 2 ? SimpleStatements : Weights.size()))]
                .Write)();
  --Depth;
}

void CoroutineWriter::start() {
  for (const Statement &Each : Statements)
    Weights.push_back((Handle ? Each.InCoroutine : Each.InCaller) *
                      Random.pick({1, 1, 2}));
  Digest Seed(B);
  Seed.add(B.addParameter(Word));
  Seed.add(B.addParameter(Word));
  // Nothing may need more alignment than malloc gives a frame.
  for (int Left = Handle ? Random.pick({1, 2, 3, 5}) : 1; Left; --Left)
    Live.push_back(
        Seed.draw(!Handle || Random.chance(40) || Live.empty()
                      ? Word
                      : Random.pick<Type *>(
                            {B.getInt1Ty(), B.getInt8Ty(), B.getInt16Ty(),
                             B.getInt64Ty(), B.getInt128Ty(), B.getDoubleTy(),
                             FixedVectorType::get(Word, 4),
                             StructType::get(B.getInt8Ty(), Word)})));
  Cells.push_back(variable(B.M, "cell", B.getInt32(0)));
}

void CoroutineWriter::finishCoroutine(Value *Id, AllocaInst *Marked) {
  B.SetInsertPoint(Free);
  if (Marked)
    B.CreateLifetimeEnd(Marked);
  B.CreateCall(B.M.getOrInsertFunction("free", B.getVoidTy(), Pointer),
               intrinsic(Intrinsic::coro_free, {Id, Handle}));
  B.CreateBr(Suspended);
  B.SetInsertPoint(Suspended);
  intrinsic(Intrinsic::coro_end, {Handle, B.getFalse(), NoToken});
}

Ramp CoroutineWriter::writeCoroutine() {
  Ramp Made{.OfPromise = Align(MostAligned),
            .HasFinalSuspend = Random.chance(80)};
  B.begin({});
  AllocaInst *Own = B.local(PromiseType, Made.OfPromise);
  Promise = Own;
  Value *Null = ConstantPointerNull::get(Pointer);
  Value *Id = intrinsic(Intrinsic::coro_id, {B.getInt32(16), Own, Null, Null});
  auto Allocate = [&] {
    return Variables{B.CreateCall(
        B.M.getOrInsertFunction("malloc", Pointer, B.getInt64Ty()),
        B.CreateIntrinsic(Intrinsic::coro_size, B.getInt64Ty(), {}))};
  };
  Variables Memory = Random.chance(80)
                         ? B.diamond(intrinsic(Intrinsic::coro_alloc, Id),
                                     Allocate, [&] { return Variables{Null}; })
                         : Allocate();
  Handle = intrinsic(Intrinsic::coro_begin, {Id, Memory[0]});
  Final = B.newBlock("final");
  Free = B.newBlock("free");
  Suspended = B.newBlock("suspended");
  start();
  Value *Ended = B.addParameter(Pointer);
  Value *Given = B.addParameter(Pointer);
  bool Copied = Random.chance(15);
  if (!Copied)
    Cells.push_back(Given);
  AllocaInst *Marked = Random.chance(60) ? Own : nullptr;
  if (Marked)
    B.CreateLifetimeStart(Marked);
  B.CreateStore(word(), field(Promise, Yielded));
  B.CreateStore(B.getInt32(0), field(Promise, Sent));
  B.CreateStore(intrinsic(Intrinsic::coro_noop), field(Promise, Continuation));
  if (Random.chance(30))
    awaitResumption();
  statements();
  Digest Sum(B);
  Sum.add(B.CreateLoad(Word, Given));
  for (Value *Each : Live)
    Sum.add(Each);
  mixInto(B, logOf(B), B.CreateZExtOrTrunc(Sum.value(), Word));
  B.CreateStore(Live[0], field(Promise, Yielded));
  B.CreateBr(Final);

  B.SetInsertPoint(Final);
  if (Made.HasFinalSuspend) {
    Value *Save = intrinsic(Intrinsic::coro_save, Handle);
    intrinsic(Intrinsic::coro_await_suspend_handle,
              {field(Promise, Continuation), Handle,
               awaiter(Intrinsic::coro_await_suspend_handle)});
    SwitchInst *Way = B.CreateSwitch(
        intrinsic(Intrinsic::coro_suspend, {Save, B.getTrue()}), Suspended);
    BasicBlock *Never = B.newBlock("never");
    new UnreachableInst(B.getContext(), Never);
    Way->addCase(B.getInt8(0), Never);
    Way->addCase(B.getInt8(1), Free);
  } else {
    B.CreateStore(B.getInt32(1), Ended);
    B.CreateBr(Free);
  }
  finishCoroutine(Id, Marked);
  Made.F = B.finishHelper(Handle);
  Made.F->setPresplitCoroutine();
  if (Copied) {
    Made.F->addParamAttr(3, Attribute::getWithByValType(B.getContext(), Word));
    Made.F->addParamAttr(3,
                         Attribute::getWithAlignment(B.getContext(), Align(4)));
  }
  if (Random.chance(15))
    Made.F->addFnAttr(Attribute::NoInline);
  return Made;
}

Function *CoroutineWriter::writeCaller() {
  B.begin({});
  start();
  Cells.push_back(B.local(Word, Align(4)));
  B.CreateStore(word(), Cells.back());
  ++Depth;
  callCoroutine();
  for (Value *Cell : {Cells[0], Cells[1], cast<Value>(logOf(B))})
    Live[0] = B.CreateXor(B.CreateMul(Live[0], B.getInt32(5)),
                          B.CreateLoad(Word, Cell));
  return B.finish(Live[0]);
}

static void draft(Builder &B) {
  isWholeProgram(B, /*Percent=*/100);
  callFromMain(
      B,
      *CoroutineWriter(B, /*CallDepth=*/B.Random.pick({1, 2})).writeCaller());
}

#define AROUND(Before, After)                                                  \
  "coro-early," Before "cgscc(coro-split)," After "coro-cleanup "

const Family dissent::CoroutinesFamily = {
    .Name = "coroutines",
    .Draft = draft,
    .BatchSize = 2,
    .Weight = 2,
    // clang-format off
    .Pipelines =
        AROUND("", "") AROUND("sroa,", "") AROUND("gvn,", "") AROUND("dse,", "")
        AROUND("function(sroa,early-cse<memssa>),", "")
        AROUND("function(instcombine,simplifycfg),", "")
        AROUND("function(loop-mssa(licm)),", "") AROUND("jump-threading,", "")
        AROUND("memcpyopt,", "") AROUND("tailcallelim,", "")
        AROUND("simplifycfg<hoist-common-insts;sink-common-insts>,", "")
        AROUND("", "cgscc(inline,function(sroa,coro-elide)),")
        "coro-early,cgscc(inline,function(sroa,coro-elide),coro-split<reuse-storage>),coro-cleanup "
        "coro-early,cgscc(coro-split<reuse-storage>),coro-cleanup",
    // clang-format on
    .EmulatedPercent = 0};
