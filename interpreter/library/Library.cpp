//===- Library.cpp - Allocation, exit, math and OpenMP --------------------===//

#include "interpreter/library/Library.h"
#include "program/Choices.h"

using namespace dissent;

using Call = const LibraryCall &;

static constexpr uint64_t MallocAlignment = 16;

uint8_t LibraryCall::byteAt(const Lane &Pointer, uint64_t Offset) const {
  ++M.D.Run.Steps;
  Lane Byte = M.Mem
                  .load(Memory::advance(Pointer, Offset),
                        Type::getInt8Ty(Site.getContext()), 1)
                  .front();
  if (M.D.isWitness() && (Byte.isUndef() || Byte.isPoison()))
    M.D.relyOnOpenRule("the C library may not read undef or poison");
  APInt Value = M.D.resolve(Byte, "a byte that a library function reads");
  return M.D.stopped() ? 0 : Value.getZExtValue();
}

std::string LibraryCall::stringAt(const Lane &Pointer, uint64_t Limit) const {
  std::string Text;
  while (uint8_t Byte = Text.size() < Limit ? byteAt(Pointer, Text.size()) : 0)
    Text += char(Byte);
  return Text;
}

void LibraryCall::storeBytes(const Lane &Pointer, StringRef Bytes) const {
  if (Bytes.empty())
    return;
  if (Memory::Located Place = M.Mem.locate(Pointer, Bytes.size(), 1, true))
    for (auto [Index, Byte] : enumerate(Bytes.bytes()))
      Place.Target->Data.write(Place.Offset + Index, Lane(8, Byte));
}

void LibraryCall::forbidOverlap(const Lane &To, uint64_t Written,
                                const Lane &From, uint64_t Read) const {
  if (!M.D.stopped() && M.Mem.objectOf(To) == M.Mem.objectOf(From) &&
      To.Bits.ult(From.Bits + Read) && From.Bits.ult(To.Bits + Written))
    M.D.undefined("a library function copies between objects that overlap");
}

Lane LibraryCall::result(uint64_t Value) const {
  return {Site.getType()->isVoidTy() ? 1 : M.Mem.widthOf(Site.getType()),
          Value};
}

void LibraryCall::setErrno(int Code, bool Surely) const {
  Object *Errno = M.Library.Errno;
  if (!Errno || M.D.stopped())
    return;
  Lane New(32, Code), Old = Errno->Data.merged(0, 4, /*HideAddresses=*/false);
  if (!Surely && M.D.isReference())
    New = M.D.either(Old, New);
  Errno->Data.write(0, New);
}

void LibraryCall::clobberErrno() const {
  if (M.Library.Errno && M.D.isReference() &&
      M.Source.getFunction("__errno_location"))
    M.Library.Errno->Data.write(
        0, M.D.choose(APInt(32, 0), APInt::getAllOnes(32)));
}

/// The heap and the list of exit handlers are memory that no pointer leads to.
/// LLVM may infer that a function's use of them cannot show, so only the source
/// is held to this.
static void touchLibraryState(Call C) {
  if (C.M.D.isReference())
    C.M.Mem.Promises.checkSideEffect();
}

/// Allocation never fails: LLVM may assume so when it removes one.
Lane dissent::allocate(Call C, uint64_t Size, uint64_t Alignment) {
  touchLibraryState(C);
  C.clobberErrno();
  if (!isPowerOf2_64(Alignment) || Alignment > MaxProgramMemory)
    C.M.D.unsupported("an allocation's alignment is no power of two");
  if (C.M.D.stopped())
    return C.result(0);
  C.M.D.Run.Steps += std::min(Size, MaxProgramMemory) / 64;
  return C.M.Mem.pointerTo(
      C.M.Mem.allocate(ObjectKind::Heap, Size, Alignment, &C.Site));
}

Lane dissent::allocate(Call C, uint64_t Size) {
  return allocate(C, Size,
                  C.M.Layout.getPointerSizeInBits() == 64
                      ? MallocAlignment
                      : MallocAlignment / 2);
}

/// LLVM takes `dereferenceable` to hold for the whole call, and LangRef may
/// not.
static bool isPromisedDereferenceable(Machine &M, const Object &O) {
  for (const Frame &Running : M.Frames) {
    size_t First = 0;
    for (const Argument &Parameter : Running.Body->Source->args()) {
      if (Parameter.getType()->isPointerTy() &&
          (Parameter.getDereferenceableBytes() ||
           Parameter.getDereferenceableOrNullBytes()) &&
          M.Mem.objectOf(Running.Registers[First]) == &O)
        return true;
      First += laneCount(Parameter.getType());
    }
  }
  return false;
}

/// The object that the first argument asks to free; null for a null pointer.
static Object *objectToFree(Call C) {
  Domain &D = C.M.D;
  if (!D.requireDefined(C[0], "the freed pointer") ||
      (C[0].isPlain() && C[0].Bits.isZero()))
    return nullptr;
  Object *O = C.M.Mem.objectOf(C[0]);
  bool IsBuffer = O && O->Kind == ObjectKind::Buffer;
  if (C[0].isFree() || (IsBuffer && !C.M.Library.MayFreeBuffers))
    D.unsupported("the freed memory was not allocated by this run");
  else if (!O || (O->Kind != ObjectKind::Heap && !IsBuffer) || O->Released ||
           C[0].Bits != O->Address ||
           // A coroutine keeps these on the heap, but only for itself.
           isa_and_present<AllocaInst, IntrinsicInst>(O->Origin))
    D.undefined("the freed pointer is not a live allocation");
  else
    C.M.Mem.Promises.checkFree(*O);
  if (!D.stopped() && D.isReference() && isPromisedDereferenceable(C.M, *O))
    D.Run.FreedDereferenceable = true;
  return D.stopped() ? nullptr : O;
}

static void release(Call C, Object &O) {
  if (O.Kind == ObjectKind::Heap)
    return C.M.Heap.release(O);
  // An input's buffer is still compared when the run ends.
  O.leaveFootprints(0, O.Size, PlainRead | PlainWrite | NotJustVolatile,
                    C.M.Heap.Epoch);
  O.Data.forget(0, O.Size);
  O.Alive = false;
  O.Released = O.Written = true;
}

Lane dissent::freeMemory(Call C) {
  if (Object *O = objectToFree(C))
    release(C, *O);
  return {};
}

static Lane reallocate(Call C) {
  Object *Old = objectToFree(C);
  uint64_t Size = C.number(1);
  if (Old && !Size)
    C.M.D.unsupported("realloc to size zero is up to the C library");
  Lane New = allocate(C, Size);
  if (Old && !C.M.D.stopped()) {
    C.M.Mem.copy(New, C[0], std::min(Size, Old->Size), /*MayOverlap=*/false);
    release(C, *Old);
  }
  return New;
}

static Lane allocateZeroed(Call C) {
  bool Overflows = false;
  uint64_t Count = C.number(0),
           Size = SaturatingMultiply(Count, C.number(1), &Overflows);
  C.clobberErrno();
  if (Overflows)
    return C.result(0);
  Lane New = allocate(C, Size);
  C.M.Mem.fill(New, Lane(8, 0), Size);
  return New;
}

static Lane duplicate(Call C, const std::string &Text) {
  Lane New = allocate(C, Text.size() + 1);
  C.storeBytes(New, StringRef(Text.c_str(), Text.size() + 1));
  return New;
}

static Lane exitProgram(Call C) {
  touchLibraryState(C);
  C.M.exit(C[0]);
  return {};
}

const Function *dissent::functionAt(Call C, const Lane &Pointer) {
  const Object *Code = C.M.Mem.objectOf(Pointer);
  const auto *F = dyn_cast_or_null<Function>(Code ? Code->Origin : nullptr);
  return F && !F->isDeclaration() ? F : nullptr;
}

Lane dissent::callAtExit(Call C,
                         std::vector<LibraryState::ExitHandler> &Handlers) {
  touchLibraryState(C);
  const Function *Handler = functionAt(C, C[0]);
  Lanes Argument = C.X.size() > 1 ? Lanes{C[1]} : Lanes();
  // The call of one function is over before the program exits.
  if (!C.M.HasMain)
    ++C.M.D.Run.HandlersForExit;
  else if (!Handler || Handler->arg_size() > Argument.size() ||
           (Handler->arg_size() &&
            !Handler->getArg(0)->getType()->isPointerTy()))
    C.M.D.unsupported("only a program's own functions can run at exit");
  else
    Handlers.push_back({Handler, std::move(Argument)});
  return C.result(0);
}

static Lane locateErrno(Call C) {
  C.M.D.Run.UsedErrno = true;
  return C.M.Mem.pointerTo(C.M.Library.Errno);
}

static Lane abortProgram(Call C) {
  C.M.terminate(Ending::Aborted, Lane(8, 0));
  return {};
}

static Lane absolute(Call C) {
  Lane Result = C.M.D.integer({IntOp::Abs, C[0].width(), OwnFlag}, C[0]);
  return C.M.D.resize(Result, C.result(0).width());
}

static Lane findFirstSet(Call C) {
  uint64_t Bits = C.number(0);
  return C.result(Bits ? countr_zero(Bits) + 1 : 0);
}

/// Whether how often \p F is called, and on what, cannot show.
static bool hasNoEffects(const Function &F) {
  return !F.isDeclaration() &&
         all_of(instructions(F), [](const Instruction &I) {
           if (const auto *Store = dyn_cast<StoreInst>(&I))
             return isa<AllocaInst>(Store->getPointerOperand());
           const auto *Site = dyn_cast<CallBase>(&I);
           const Function *Callee = Site ? Site->getCalledFunction() : nullptr;
           return !I.mayWriteToMemory() || I.isLifetimeStartOrEnd() ||
                  (Callee && Callee->isDeclaration() &&
                   Callee->getName().ends_with("cmp"));
         });
}

static Lane sortElements(Call C) {
  Domain &D = C.M.D;
  uint64_t Count = C.number(1), Size = C.number(2);
  const Function *Compare = functionAt(C, C[3]);
  if (!Compare || !hasNoEffects(*Compare) || Compare->arg_size() != 2 ||
      !Compare->getReturnType()->isIntegerTy(32) ||
      !all_of(Compare->getFunctionType()->params(),
              [](Type *Ty) { return Ty->isPointerTy(); })) {
    D.unsupported(
        "qsort is modelled only with a comparison that has no effects");
    return {};
  }
  C.clobberErrno();
  if (Count < 2 || !Size)
    return {};
  Memory::Located Array =
      C.M.Mem.locate(C[0], SaturatingMultiply(Count, Size), 1, true);
  if (!Array)
    return {};
  Contents Before = Array.Target->Data;
  auto Bytes = [&](uint64_t Index) {
    return ArrayRef(Before.Bytes).slice(Array.Offset + Index * Size, Size);
  };
  auto IsLess = [&](uint64_t A, uint64_t B) {
    Lanes Pair[] = {{Memory::advance(C[0], A * Size)},
                    {Memory::advance(C[0], B * Size)}};
    Lanes Result = D.stopped() ? Lanes() : C.M.callToCompletion(*Compare, Pair);
    auto Holds = [&](CmpInst::Predicate Test) {
      return !D.stopped() && D.resolve(D.compare(Test, Result[0], Lane(32, 0)),
                                       "a comparison for qsort")
                                 .isOne();
    };
    if (Holds(CmpInst::ICMP_EQ) && Bytes(A) != Bytes(B) && D.isReference())
      D.stop(Ending::Nondeterministic,
             "qsort may put equal elements in any order");
    return Holds(CmpInst::ICMP_SLT);
  };
  // Unlike std::sort, this is safe with a comparison that is no ordering.
  std::vector<uint64_t> Order;
  for (uint64_t Index = 0; Index < Count && !D.stopped(); ++Index)
    Order.insert(upper_bound(Order, Index, IsLess), Index);
  for (auto [To, From] : enumerate(Order))
    Array.Target->Data.copy(Array.Offset + To * Size, Before,
                            Array.Offset + From * Size, Size);
  return {};
}

// With one thread, the caller of the OpenMP loop does all its iterations.
static Lane startParallelLoop(Call C) {
  for (auto [Index, Bound] : enumerate(C.M.Library.ParallelLoop))
    Bound = C.M.D.resolve(C[3 + Index], "a loop bound").getSExtValue();
  return {};
}

static Lane nextParallelChunk(Call C) {
  auto &[Begin, End, Increment] = C.M.Library.ParallelLoop;
  if (Increment > 0 ? Begin >= End : Begin <= End)
    return C.result(0);
  Type *Long = C.M.Layout.getIntPtrType(C.Site.getContext());
  C.M.Mem.store(C[0], Lane(Long->getIntegerBitWidth(), Begin), Long, 1);
  C.M.Mem.store(C[1], Lane(Long->getIntegerBitWidth(), End), Long, 1);
  Begin = End;
  return C.result(1);
}

static constexpr LibraryFunction RuntimeFunctions[] = {
    {"malloc", "pi", [](Call C) { return allocate(C, C.number(0)); }},
    {"calloc", "pii", allocateZeroed},
    {"realloc", "ppi", reallocate},
    {"aligned_alloc", "pii",
     [](Call C) {
       uint64_t Alignment = C.number(0);
       return allocate(C, C.number(1), Alignment);
     }},
    {"free", "vp", freeMemory},
    {"strdup", "pp", [](Call C) { return duplicate(C, C.string(0)); }},
    {"strndup", "ppi",
     [](Call C) { return duplicate(C, C.string(0, C.number(1))); }},
    {"qsort", "vpiip", sortElements},
    {"exit", "vi", exitProgram},
    {"atexit", "ip", [](Call C) { return callAtExit(C, C.M.Library.AtExit); }},
    {"__errno_location", "p", locateErrno},
    {"abort", "v", abortProgram},
    {"__assert_fail", "vppip", abortProgram},
    {"abs", "nn", absolute},
    {"labs", "ll", absolute},
    {"llabs", "qq", absolute},
    {"imaxabs", "qq", absolute},
    {"ffs", "nn", findFirstSet},
    {"ffsl", "nl", findFirstSet},
    {"ffsll", "nq", findFirstSet},
    {"GOMP_parallel_loop_runtime_start", "vppiiii", startParallelLoop},
    {"GOMP_loop_runtime_next", "ipp", nextParallelChunk},
    {"GOMP_loop_end_nowait", "v", [](Call) { return Lane(); }},
    {"GOMP_parallel_end", "v", [](Call) { return Lane(); }},
};

static const LibraryFunction *findFunction(StringRef Name) {
  static const StringMap<const LibraryFunction *> ByName = [] {
    StringMap<const LibraryFunction *> Map;
    for (ArrayRef<LibraryFunction> Table :
         {ArrayRef(RuntimeFunctions), stringFunctions(), outputFunctions(),
          inputFunctions(), cxxFunctions(), jumpFunctions()})
      for (const LibraryFunction &Row : Table)
        Map[Row.Name] = &Row;
    for (const LibraryFunction &Row : mathFunctions())
      for (StringRef Suffix : {"", "f", "l"})
        Map[(Row.Name + Suffix).str()] = &Row;
    return Map;
  }();
  // glibc's headers rename the functions that a new standard has changed.
  if (Name.consume_front("__isoc99_") || Name.consume_front("__isoc23_"))
    return Name.ends_with("scanf") || Name.starts_with("strto")
               ? ByName.lookup(Name)
               : nullptr;
  return ByName.lookup(Name);
}

bool dissent::isModelledLibraryName(StringRef Name) {
  return is_contained({"stdin", "stdout", "stderr", "__dso_handle"}, Name) ||
         findFunction(Name);
}

/// The floating-point type of the math function \p Name.
static bool isFloatOf(StringRef Name, const Type *Ty, const Triple &Target) {
  StringRef Suffix = Name.substr(findFunction(Name)->Name.size());
  if (Suffix != "l")
    return Suffix == "f" ? Ty->isFloatTy() : Ty->isDoubleTy();
  return Target.isX86() ? Ty->isX86_FP80Ty()
         : Target.isARM() || Target.isMIPS32()
             ? Ty->isDoubleTy()
             : Ty->getPrimitiveSizeInBits() == 128;
}

static bool matches(StringRef Name, StringRef Signature, const CallBase &Site) {
  auto Fits = [&](char Letter, const Type *Ty) {
    switch (Letter) {
    case 'v':
      return Ty->isVoidTy();
    case 'p':
      return Ty->isPointerTy();
    case 'a':
      return Ty->isPointerTy() || (Ty->isArrayTy() && laneCount(Ty) == 1);
    case 'd':
      return Ty->isDoubleTy();
    case 's':
      return Ty->isFloatTy();
    case 'f':
      return Ty->isFloatingPointTy() &&
             isFloatOf(Name, Ty, Site.getModule()->getTargetTriple());
    case 'n':
      return Ty->isIntegerTy(32);
    case 'l':
      return Ty->isIntegerTy(Site.getDataLayout().getPointerSizeInBits());
    case 'q':
      return Ty->isIntegerTy(64);
    default:
      return Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64;
    }
  };
  bool AllowsMore = Signature.consume_back(".");
  StringRef Parameters = Signature.drop_front();
  // Old C declares functions that never return as returning int.
  return is_contained({CallingConv::C, CallingConv::ARM_AAPCS_VFP},
                      Site.getCallingConv()) &&
         ((Site.use_empty() && !Signature.contains('f')) ||
          Fits(Signature[0], Site.getType())) &&
         (AllowsMore ? Site.arg_size() >= Parameters.size()
                     : Site.arg_size() == Parameters.size()) &&
         all_of(zip(Parameters, Site.args()), [&](auto Pair) {
           return Fits(std::get<0>(Pair), std::get<1>(Pair)->getType());
         });
}

void Machine::startLibrary(const Input &In) {
  Library = {.MayFreeBuffers = In.IsAllocated, .Input = In.Start.StandardInput};
  if (!Cxx.module() && !Source.getFunction("__errno_location"))
    return;
  Library.Errno = Mem.allocate(ObjectKind::Buffer, 4, 4, nullptr);
  if (!Library.Errno)
    return;
  Library.Errno->Data.reset(4, ByteKind::Plain, Layout.isBigEndian());
  // For a lone function it is part of the input.
  constexpr unsigned UsualCodes = 40;
  if (In.World)
    Library.Errno->Data.write(0, Lane(32, scramble(In.World) % UsualCodes));
}

Lanes Machine::callLibrary(const CallBase &Site, const Function &Callee,
                           Rows X) {
  const LibraryFunction *Row = findFunction(Callee.getName());
  if (!Row)
    return Outside.call(Site, Callee, X);
  if (!matches(Callee.getName(), Row->Signature, Site)) {
    D.unsupported("@" + Callee.getName() +
                  " is called with a type that is not the C library's");
    return {};
  }
  // C asks for a valid pointer even where the length is zero.
  for (auto [Kind, Given] : zip(StringRef(Row->Signature).drop_front(), X))
    if (Kind == 'p' && D.isReference() && Given[0].isPoison())
      D.undefined("@" + Callee.getName() + " gets a poison pointer");
  Lane Result = Row->Model({*this, Site, X});
  if (Site.use_empty() && !Site.getType()->isVoidTy() &&
      (laneCount(Site.getType()) != 1 ||
       Mem.widthOf(Site.getType()) != Result.width()))
    return evaluate(Constant::getNullValue(Site.getType()));
  return Site.getType()->isVoidTy() ? Lanes() : Lanes{Result};
}
