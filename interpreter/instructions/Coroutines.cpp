//===- Coroutines.cpp - Switched-resume coroutines ------------------------===//
//
// A coroutine that has not been split keeps its registers and allocas with the
// interpreter. Only the start of its frame is in memory, laid out as the ABI
// has it, so that code on either side of any pass can resume it.
//
//===----------------------------------------------------------------------===//

#include "program/Coroutines.h"
#include "interpreter/Machine.h"
#include "program/Operation.h"

#include "llvm/Analysis/CaptureTracking.h"

using namespace dissent;

namespace {
enum FrameSlot : uint8_t { ResumeSlot, DestroySlot, SlotCount };
/// In the array that llvm.coro.id names once the coroutine has been split.
constexpr unsigned CleanupIndex = 2;
} // namespace

static bool isFinal(const Step &Suspend) {
  return cast<Constant>(Suspend.Source->getOperand(1))->isOneValue();
}

static const AllocaInst *promiseOf(const IntrinsicInst &Id) {
  return dyn_cast<AllocaInst>(Id.getArgOperand(1)->stripPointerCasts());
}

static uint64_t promiseOffset(const DataLayout &Layout, Align Alignment) {
  return alignTo(uint64_t(SlotCount) * Layout.getPointerSize(), Alignment);
}

/// What the allocator is taken to give.
static Align frameAlignment(const IntrinsicInst &Id) {
  uint64_t Given = cast<ConstantInt>(Id.getArgOperand(0))->getZExtValue();
  return Align(isPowerOf2_64(Given)
                   ? Given
                   : uint64_t(2) * Id.getDataLayout().getPointerSize());
}

/// One of the functions that splitting has made; null before that.
static const Function *splitPart(const IntrinsicInst &Id, unsigned Index) {
  const auto *Parts =
      dyn_cast<GlobalVariable>(Id.getArgOperand(3)->stripPointerCasts());
  return Parts && Parts->hasInitializer()
             ? dyn_cast_or_null<Function>(
                   Parts->getInitializer()->getAggregateElement(Index))
             : nullptr;
}

/// The size and alignment of the frame, as far as the interpreter needs it. The
/// size is 0 if nothing tells.
static std::pair<uint64_t, Align> frameLayout(const IntrinsicInst &Id) {
  const DataLayout &Layout = Id.getDataLayout();
  if (const Function *Resume = splitPart(Id, ResumeSlot))
    return {Resume->arg_size() ? Resume->getParamDereferenceableBytes(0) : 0,
            Resume->getParamAlign(0).valueOrOne()};
  const AllocaInst *Promise = promiseOf(Id);
  return {Promise ? promiseOffset(Layout, Promise->getAlign()) +
                        fixedSize(*Promise->getAllocationSize(Layout))
                  : promiseOffset(Layout, Align(1)),
          frameAlignment(Id)};
}

bool dissent::isKeptInFrame(const AllocaInst &Alloca) {
  return Alloca.getFunction()->isPresplitCoroutine() &&
         Alloca.isStaticAlloca() &&
         !Alloca.hasMetadata(LLVMContext::MD_coro_outside_frame);
}

/// The frame of libstdc++'s noop_coroutine holds an empty function of another
/// type and convention than it is called with.
static bool doesNothing(const CoroutineState &State, const Object *Part) {
  const auto *F = dyn_cast_or_null<Function>(Part->Origin);
  return Part == State.Nothing ||
         (F && F->getName().contains("__dummy_resume_destroy") &&
          !F->isDeclaration() && isa<ReturnInst>(F->front().front()));
}

StringRef dissent::whyCoroutineIsUnmodelled(const Function &F) {
  const IntrinsicInst *Id = findCoroutineId(F);
  if (!Id || !isa<ConstantInt>(Id->getArgOperand(0)) ||
      (promiseOf(*Id) ? !isKeptInFrame(*promiseOf(*Id))
                      : !isa<ConstantPointerNull>(Id->getArgOperand(1))))
    return "only switched-resume coroutines are modelled";
  if (none_of(instructions(F), [](const Instruction &I) {
        return isCallOf(&I, Intrinsic::coro_end);
      }))
    return "a coroutine lacks llvm.coro.end";
  if (hasOwnAllocator(F))
    return WhyOwnAllocatorTells;
  // Splitting copies it into the frame, and nothing says when.
  for (const Argument &Parameter : F.args())
    if (Parameter.hasByValAttr() &&
        PointerMayBeCaptured(&Parameter, /*ReturnCaptures=*/true))
      return "the address of a coroutine's byval argument may escape";
  for (const Instruction &I : instructions(F)) {
    if (isCallOf(&I, Intrinsic::coro_suspend) &&
        !isa<ConstantInt>(I.getOperand(1)))
      return "a suspension may or may not be final";
    const auto *Alloca = dyn_cast<AllocaInst>(&I);
    if ((Alloca ? Alloca->getAlign()
         : I.getType()->isSized()
             ? F.getDataLayout().getABITypeAlign(I.getType())
             : Align(1)) > frameAlignment(*Id))
      return "a coroutine's frame may need more alignment than it gets";
  }
  return "";
}

namespace dissent {
/// One call of a coroutine intrinsic.
class CoroutineCall {
public:
  CoroutineCall(Machine &M, const CallBase &Site) : M(M), Site(Site) {}

  void run(Intrinsic::ID Id, Rows X);
  /// Calls \p Target, which a frame has held, with \p Handle.
  void callPart(const Lane &Target, const Lane &Handle);
  /// Resumes \p Next in place of the running coroutine.
  void transfer(const Lane &Next);

private:
  /// Nothing if \p Id is not modelled.
  std::optional<Lanes> compute(Intrinsic::ID Id, Rows X);
  std::optional<Lanes> computeWithin(Intrinsic::ID Id, Rows X);

  Lane loadSlot(const Lane &Handle, uint64_t Slot);
  void storeSlot(Object &Frame, FrameSlot Slot, const Object *Target);
  Object *mark(Object *&Kept);
  /// Whether this run elides the frame of \p Token, an llvm.coro.id.
  bool elides(const Value *Token, bool MayChoose = false);
  Lane begin(const Lane &Given);
  void movePromise(Object &Frame);
  Lane partOf(const Lane &Handle, const Lane &Index);

  bool isOwner() const { return top().Activation == own().Owner; }
  const Step *findSuspend(function_ref<bool(const Step &)> Fits) const;
  void save(const Step *Suspend);
  void suspend();
  void reenter(const Lane &Handle, bool Destroys);
  void returnToResumer();

  Frame &top() const { return M.Frames.back(); }
  Coroutine &own() const { return *top().Suspends; }

  Machine &M;
  const CallBase &Site;
  Domain &D = M.D;
  Memory &Mem = M.Mem;
  CoroutineState &State = M.Coroutines;
  Type *Pointer = PointerType::getUnqual(Site.getContext());
};
} // namespace dissent

Lane CoroutineCall::loadSlot(const Lane &Handle, uint64_t Slot) {
  uint64_t Size = Mem.sizeOf(Pointer);
  return Mem.load(Memory::advance(Handle, Slot * Size), Pointer, Size).front();
}

void CoroutineCall::storeSlot(Object &Frame, FrameSlot Slot,
                              const Object *Target) {
  if (Frame.Released)
    return D.undefined("a coroutine goes on after its frame is freed");
  Mem.write(Frame, Slot * Mem.sizeOf(Pointer),
            Target ? Mem.pointerTo(Target) : Lane(Mem.widthOf(Pointer), 0),
            Pointer);
}

Object *CoroutineCall::mark(Object *&Kept) {
  return Kept ? Kept : Kept = Mem.allocate(ObjectKind::Code, 1, 1, nullptr);
}

/// LLVM decides for each call. To fork that often would leave most programs
/// unjudged, and one that can tell at all can tell all from none.
bool CoroutineCall::elides(const Value *Token, bool MayChoose) {
  if (!D.isReference() || !isCallOf(Token, Intrinsic::coro_id) ||
      none_of(Token->users(),
              [](auto *Each) { return isCallOf(Each, Intrinsic::coro_alloc); }))
    return false;
  const auto &Id = *cast<IntrinsicInst>(Token);
  if (splitPart(Id, ResumeSlot) ? !frameLayout(Id).first
                                : !top().Suspends || own().Id != &Id)
    return false;
  if (MayChoose && !State.Elides)
    State.Elides =
        D.resolve(D.choose(APInt(1, 0), APInt(1, 1)), "the elision of a frame")
            .isOne();
  return State.Elides.value_or(false);
}

void CoroutineCall::movePromise(Object &Frame) {
  Object &Old = *own().Promise;
  uint64_t Offset = promiseOffset(M.Layout, promiseOf(*own().Id)->getAlign());
  Lane New = Mem.pointerTo(&Frame, 0, Offset);
  if (Old.Alive)
    Mem.copy(New, Mem.pointerTo(&Old), Old.Size, /*MayOverlap=*/false);
  else
    M.markPromise(/*Starts=*/false);
  for (Lane &L : top().Registers)
    if (L.Provenance == Old.Root && L.isFixed())
      L = Memory::advance(New, L.Bits.getZExtValue() - Old.Address);
  // A pointer that has been stored is left behind.
  Old.Opaque = true;
}

Lane CoroutineCall::begin(const Lane &Given) {
  const Value *Token = Site.getArgOperand(0);
  const auto *Id = dyn_cast<IntrinsicInst>(Token);
  bool IsOwn = top().Suspends && own().Id == Id;
  if (!isCallOf(Id, Intrinsic::coro_id) ||
      (IsOwn ? own().Handle.Provenance != 0 : !splitPart(*Id, ResumeSlot))) {
    D.unsupported("llvm.coro.begin is not the one start of a coroutine");
    return Given;
  }
  Lane Handle = Given;
  if (elides(Id)) {
    // A part that has been split off frees its frame without asking.
    auto [Size, Alignment] = frameLayout(*Id);
    Handle = Mem.pointerTo(Mem.allocate(
        ObjectKind::Heap, Size, Alignment.value(), IsOwn ? Id : nullptr));
  }
  if (!IsOwn) {
    if (D.isReference())
      State.Split[Handle.Bits.getLimitedValue()] = Id;
    return Handle;
  }

  Object *Frame = Handle.isFixed() ? Mem.objectOf(Handle) : nullptr;
  const auto *Made =
      dyn_cast_or_null<CallBase>(Frame ? Frame->Origin : nullptr);
  if (!Made || Frame->Released || Handle.Bits != Frame->Address ||
      Frame->Size != frameLayout(*Id).first || !Made->arg_size() ||
      (Made != Id && !isCallOf(Made->getArgOperand(0), Intrinsic::coro_size)))
    D.unsupported("a coroutine's frame is not an allocation of llvm.coro.size");
  else if (Frame->Alignment < frameAlignment(*Id).value())
    D.undefined("a coroutine's frame is less aligned than llvm.coro.id says");
  if (D.stopped() || !mark(State.Resume) || !mark(State.Destroy))
    return Handle;
  if (Made == Id)
    own().Locals.push_back(Frame);
  own().Handle = Handle;
  State.Unsplit[Frame->Address] = top().Suspends;
  storeSlot(*Frame, ResumeSlot, State.Resume);
  storeSlot(*Frame, DestroySlot, State.Destroy);
  if (own().Promise)
    movePromise(*Frame);
  return Handle;
}

/// CoroElide takes this from llvm.coro.id, and not from the frame.
Lane CoroutineCall::partOf(const Lane &Handle, const Lane &Index) {
  uint64_t Slot = D.resolve(Index, "the index of a part").getLimitedValue();
  if (Slot >= SlotCount)
    D.unsupported("a coroutine's frame holds two functions");
  Lane Held = loadSlot(Handle, Slot);
  const IntrinsicInst *Id = State.Split.lookup(Handle.Bits.getLimitedValue());
  if (const Object *Part = Id && !D.stopped() ? Mem.objectOf(Held) : nullptr;
      Part && Part->Origin != splitPart(*Id, Slot == DestroySlot && elides(Id)
                                                 ? CleanupIndex
                                                 : Slot))
    D.undefined("a frame holds another function than llvm.coro.id names");
  return Held;
}

const Step *
CoroutineCall::findSuspend(function_ref<bool(const Step &)> Fits) const {
  for (const Step &Each : own().Body->Steps)
    if (isCallOf(Each.Source, Intrinsic::coro_suspend) && Fits(Each))
      return &Each;
  return nullptr;
}

void CoroutineCall::save(const Step *Suspend) {
  if (!isOwner())
    return D.undefined("a coroutine goes on after it has been suspended");
  own().SuspendedAt = Suspend;
  if (Suspend && isFinal(*Suspend))
    storeSlot(*Mem.objectOf(own().Handle), ResumeSlot, nullptr);
}

void CoroutineCall::suspend() {
  if (isOwner()) {
    own().Registers = top().Registers;
    ++own().Owner;
  }
}

void CoroutineCall::reenter(const Lane &Handle, bool Destroys) {
  auto Found = State.Unsplit.find(Handle.Bits.getLimitedValue());
  if (!Handle.isFixed() || Found == State.Unsplit.end() ||
      !Found->second->SuspendedAt ||
      Mem.objectOf(Found->second->Handle)->Released)
    return D.undefined("a coroutine that is not suspended is resumed");
  Coroutine &Own = *Found->second;
  if (!Destroys && isFinal(*Own.SuspendedAt))
    return D.undefined("a coroutine is resumed at its final suspension");
  if (Own.Registers.empty())
    for (const Frame &Saver : M.Frames)
      if (Saver.Suspends.get() == &Own && Saver.Activation == Own.Owner)
        Own.Registers = Saver.Registers;
  M.push({.Body = Own.Body,
          .Registers = std::exchange(Own.Registers, {}),
          .At = std::exchange(Own.SuspendedAt, nullptr),
          .StackHeight = M.Heap.stackHeight(),
          .FirstSerial = M.Heap.nextSerial(),
          .Suspends = Found->second,
          .Activation = ++Own.Owner});
  // What stays outside the frame, each activation has for itself.
  for (const Step &Each : Own.Body->Steps) {
    if (Each.Source->isTerminator())
      break;
    if (const auto *Alloca = dyn_cast<AllocaInst>(Each.Source);
        Alloca && Alloca->isStaticAlloca() && !isKeptInFrame(*Alloca))
      top().Registers[Each.Result] = Mem.pointerTo(Mem.allocate(
          ObjectKind::Stack, fixedSize(*Alloca->getAllocationSize(M.Layout)),
          Alloca->getAlign().value(), Alloca));
  }
  D.Current = top().At->Source;
  M.complete({Lane(8, Destroys)});
}

void CoroutineCall::callPart(const Lane &Target, const Lane &Handle) {
  if (!D.requireDefined(Target, "the function in a coroutine's frame") ||
      D.stopped())
    return;
  const Object *Part = Mem.objectOf(Target);
  const auto *F = dyn_cast_or_null<Function>(Part ? Part->Origin : nullptr);
  Lanes Arguments[] = {{Handle}};
  if (!Part || Target.Bits != Part->Address || Part->Kind != ObjectKind::Code)
    D.undefined("a coroutine that is done, or is none, is resumed");
  else if (doesNothing(State, Part))
    M.complete({});
  else if (Part == State.Resume || Part == State.Destroy)
    reenter(Arguments[0][0], Part == State.Destroy);
  else if (F && !F->isDeclaration() &&
           F->getFunctionType() ==
               FunctionType::get(Type::getVoidTy(F->getContext()), Pointer,
                                 /*isVarArg=*/false))
    M.enter(*F, nullptr, Arguments);
  else
    D.unsupported("a frame holds a function that is no part of a coroutine");
}

void CoroutineCall::returnToResumer() {
  M.popFrame(/*Unwinds=*/false);
  D.Current = top().At->Source;
}

/// Outside the ramp this is a tail call.
void CoroutineCall::transfer(const Lane &Next) {
  Lane Target = loadSlot(Next, ResumeSlot);
  if (top().Activation) {
    suspend();
    returnToResumer();
  }
  callPart(Target, Next);
}

std::optional<Lanes> CoroutineCall::computeWithin(Intrinsic::ID Id, Rows X) {
  if (Id == Intrinsic::coro_size)
    return {{Lane(Mem.widthOf(Site.getType()), frameLayout(*own().Id).first)}};
  if (Id == Intrinsic::coro_is_in_ramp)
    return {{Lane(1, !top().Activation)}};
  if (!own().Handle.Provenance) {
    // The allocation may have failed.
    if (Id != Intrinsic::coro_end)
      D.unsupported("a coroutine intrinsic comes before llvm.coro.begin");
    return Lanes();
  }
  switch (Id) {
  case Intrinsic::coro_frame:
    return {{own().Handle}};
  case Intrinsic::coro_save:
    save(findSuspend(
        [&](const Step &Each) { return Each.Source->getOperand(0) == &Site; }));
    return Lanes();
  case Intrinsic::coro_suspend:
    if (!isCallOf(Site.getArgOperand(0), Intrinsic::coro_save))
      save(top().At);
    suspend();
    return {{Lane(8, 0xff)}};
  case Intrinsic::coro_end:
    // An exception leaves it as if it had come to its end.
    if (const Step *Final = X[1][0].Bits.isOne() && isOwner() &&
                                    !Mem.objectOf(own().Handle)->Released
                                ? findSuspend(isFinal)
                                : nullptr) {
      save(Final);
      suspend();
    }
    return Lanes();
  default:
    return std::nullopt;
  }
}

std::optional<Lanes> CoroutineCall::compute(Intrinsic::ID Id, Rows X) {
  switch (Id) {
  case Intrinsic::coro_id:
    if (top().Suspends && own().Id == &Site)
      own().Promise = Mem.objectOf(X[1][0]);
    return Lanes();
  case Intrinsic::coro_alloc:
    return {{Lane(1, !elides(Site.getArgOperand(0), /*MayChoose=*/true))}};
  case Intrinsic::coro_begin:
    return {{begin(X[1][0])}};
  case Intrinsic::coro_free:
    return {{elides(Site.getArgOperand(0)) ? Lane(Mem.widthOf(Pointer), 0)
                                           : X[1][0]}};
  case Intrinsic::coro_promise: {
    uint64_t Alignment = X[1][0].Bits.getZExtValue();
    if (!isPowerOf2_64(Alignment))
      return std::nullopt;
    uint64_t Offset = promiseOffset(M.Layout, Align(Alignment));
    return {
        {Memory::advance(X[0][0], X[2][0].Bits.isOne() ? -Offset : Offset)}};
  }
  case Intrinsic::coro_done:
    return {{D.compare(CmpInst::ICMP_EQ, loadSlot(X[0][0], ResumeSlot),
                       Lane(Mem.widthOf(Pointer), 0))}};
  case Intrinsic::coro_subfn_addr:
    return {{partOf(X[0][0], X[1][0])}};
  case Intrinsic::coro_noop:
    if (!State.NoopFrame && mark(State.Nothing) &&
        (State.NoopFrame =
             Mem.allocate(ObjectKind::Global, SlotCount * Mem.sizeOf(Pointer),
                          Mem.sizeOf(Pointer), nullptr))) {
      for (FrameSlot Slot : {ResumeSlot, DestroySlot})
        storeSlot(*State.NoopFrame, Slot, State.Nothing);
      State.NoopFrame->ReadOnly = true;
    }
    return {{Mem.pointerTo(State.NoopFrame)}};
  default:
    return top().Suspends ? computeWithin(Id, X) : std::nullopt;
  }
}

void CoroutineCall::run(Intrinsic::ID Id, Rows X) {
  if (!M.HasMain) {
    // Or the contents of a frame might be compared.
    D.unsupported("coroutines are modelled only in a whole program");
  } else if (Id == Intrinsic::coro_resume || Id == Intrinsic::coro_destroy) {
    callPart(loadSlot(X[0][0], Id == Intrinsic::coro_destroy), X[0][0]);
  } else if (is_contained({Intrinsic::coro_await_suspend_void,
                           Intrinsic::coro_await_suspend_bool,
                           Intrinsic::coro_await_suspend_handle},
                          Id)) {
    const auto *Wrapper = dyn_cast<Function>(Site.getArgOperand(2));
    Type *Result =
        Id == Intrinsic::coro_await_suspend_handle ? Pointer : Site.getType();
    Lanes Arguments[] = {Lanes(X[0]), Lanes(X[1])};
    if (top().Suspends && Wrapper && !Wrapper->isDeclaration() &&
        Wrapper->getFunctionType() ==
            FunctionType::get(Result, {Pointer, Pointer}, /*isVarArg=*/false))
      M.enter(*Wrapper, &Site, Arguments);
    else
      D.unsupported("a coroutine awaits what is no function of this module");
  } else if (std::optional<Lanes> Result = compute(Id, X); !Result) {
    D.unsupported("@" + Site.getCalledOperand()->getName() +
                  " is not modelled here");
  } else if (Id == Intrinsic::coro_end && top().Activation &&
             X[1][0].Bits.isZero()) {
    returnToResumer();
    M.complete({});
  } else {
    M.complete(std::move(*Result));
  }
}

bool Machine::callCoroutine(const CallBase &Site, Rows X) {
  if (const Function *Callee = Site.getCalledFunction()) {
    if (!isCoroutineIntrinsic(*Callee))
      return false;
    CoroutineCall(*this, Site).run(Callee->getIntrinsicID(), X);
    return true;
  }
  const Object *Part = Mem.objectOf(X.back()[0]);
  if (!Part || (Part != Coroutines.Resume && Part != Coroutines.Destroy &&
                (Site.getCallingConv() != CallingConv::Fast ||
                 !doesNothing(Coroutines, Part))))
    return false;
  if (Site.arg_size() == 1 && Site.getArgOperand(0)->getType()->isPointerTy() &&
      Site.getType()->isVoidTy() && Site.getCallingConv() == CallingConv::Fast)
    CoroutineCall(*this, Site).callPart(X.back()[0], X[0][0]);
  else
    D.unsupported("a call's type does not fit a part of a coroutine");
  return true;
}

bool Machine::finishAwait(const CallBase &Site, ArrayRef<Lane> Result) {
  Frame &Top = Frames.back();
  if (Result.empty() || !Top.Suspends)
    return false;
  if (Site.getIntrinsicID() == Intrinsic::coro_await_suspend_handle) {
    CoroutineCall(*this, Site).transfer(Result[0]);
    return true;
  }
  if (Site.getIntrinsicID() == Intrinsic::coro_await_suspend_bool &&
      Top.Activation == Top.Suspends->Owner && Result[0].isPlain() &&
      Result[0].Bits.isZero())
    Top.Suspends->SuspendedAt = nullptr;
  return false;
}

/// Nothing else writes to the frame while the promise is dead.
void Machine::markPromise(bool Starts) {
  const Coroutine &Own = *Frames.back().Suspends;
  Object &Frame = *Mem.objectOf(Own.Handle);
  if (Frame.Released)
    return;
  uint64_t Offset = promiseOffset(Layout, promiseOf(*Own.Id)->getAlign());
  Frame.ReadOnly = !Starts;
  Frame.Tags.clear();
  Frame.Data.forget(Offset, Frame.Size - Offset);
  for (; !Starts && Offset < Frame.Size; ++Offset)
    Frame.Data.write(Offset, D.poison(8));
}

void Machine::leaveCoroutine(const Frame &Left) {
  Coroutine &Own = *Left.Suspends;
  if (Left.Activation == Own.Owner)
    Own.SuspendedAt = nullptr;
  if (--Own.RunningActivations ||
      (Own.SuspendedAt && !Mem.objectOf(Own.Handle)->Released))
    return;
  for (Object *Local : Own.Locals)
    Heap.release(*Local);
  if (Own.Handle.Provenance)
    Coroutines.Unsplit.erase(Own.Handle.Bits.getZExtValue());
}
