//===- Machine.h - The state of a running module ----------------*- C++ -*-===//
//
// Private to the interpreter. Each group of methods has a file of its own.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_MACHINE_H
#define DISSENT_INTERPRETER_MACHINE_H

#include "interpreter/instructions/Coroutine.h"
#include "interpreter/library/CxxRuntime.h"
#include "interpreter/library/LibraryState.h"
#include "interpreter/library/World.h"
#include "interpreter/memory/Memory.h"
#include "interpreter/values/Floats.h"

namespace dissent {

class LoneIntrinsic;

/// The lanes of each operand of an instruction.
using Rows = ArrayRef<ArrayRef<Lane>>;

/// The arguments after a `...`, where the target passes them.
struct VariadicArguments {
  /// Null if the call came from outside.
  Object *InMemory = nullptr, *InRegisters = nullptr;
  /// Where the first is, or would be.
  uint64_t Start = 0;
  std::array<unsigned, 2> RegisterStarts{};
};

/// A call of setjmp that a frame has made.
struct JumpTarget {
  /// What a jmp_buf points to, and the address of the one that was filled.
  Object *Mark;
  uint64_t Buffer;
  const Step *At;
  size_t StackHeight;
  /// In the reference: as they were then.
  std::vector<Lane> Registers;
};

struct Frame {
  Code *Body = nullptr;
  std::vector<Lane> Registers;
  /// The step that is running, or the call that is waiting.
  const Step *At = nullptr;
  size_t StackHeight = 0;
  uint64_t FirstSerial = 0;
  VariadicArguments Variadic;
  std::vector<JumpTarget> Jumps;
  /// In a coroutine that has not been split: that, and which of its activations
  /// this is.
  std::shared_ptr<Coroutine> Suspends;
  unsigned Activation = 0;

  const Lane &at(Slot S) const {
    return S >= 0 ? Registers[S] : Body->Constants[~S];
  }
  ArrayRef<Lane> row(Operand Op) const {
    return Op.Count ? ArrayRef(&at(Op.First), Op.Count) : ArrayRef<Lane>();
  }
};

class Machine {
public:
  /// \p M is \p Source, or was made from it.
  Machine(const Module &M, Mode Side, const Module &Source);

  // Machine.cpp: whole runs.
  Outcome run(const Function &F, const Input &In, const RunOptions &Options,
              std::vector<Decision> &Forks);
  std::vector<const BasicBlock *> takeVisitedBlocks();

  /// What the caller and all other code can write: the input's buffers, and the
  /// source's external variables.
  SmallVector<Object *> sharedObjects() const;

  // Constants.cpp
  Lanes evaluate(const Constant *C);
  Lanes poisonOf(Type *Ty);

  // Instructions.cpp: operations that neither branch nor call.
  Lanes operate(const Operator &Op, Rows X);
  /// One lane of a unary, binary or cast operation that has no flags but Math.
  Lane operateOnLane(unsigned Opcode, Type *From, Type *To, FastMathFlags Math,
                     ArrayRef<Lane> X);
  /// Applies nnan, ninf and nsz to the result of a phi, select or call.
  void applyMathFlags(MutableArrayRef<Lane> Row, const Value &Of);

  // Attributes.cpp
  void applyAttributes(MutableArrayRef<Lane> Row, Type *Ty,
                       AttributeSet Attributes, const Twine &What);
  void applyLoadMetadata(MutableArrayRef<Lane> Row, const Instruction &I);
  void checkAssumption(const CallBase &Call, Rows X);

  // The files of intrinsics, and library/
  Lanes callIntrinsic(const CallBase &Call, Intrinsic::ID Id, Rows X);
  /// Nothing if \p Id does not work lane by lane.
  std::optional<Lanes> callElementwise(const CallBase &Call, Intrinsic::ID Id,
                                       Rows X);
  std::optional<Lanes> callStrict(const CallBase &Call, Intrinsic::ID Id,
                                  Rows X);
  std::optional<Lanes> callVectorIntrinsic(const CallBase &Call,
                                           Intrinsic::ID Id, Rows X);
  std::optional<Lanes> callTargetIntrinsic(const CallBase &Call,
                                           Intrinsic::ID Id, Rows X);
  void startLibrary(const Input &In);
  /// Whether this asks if a pointer lies outside a std::string, and it does.
  bool isPlainlyDisjunct(const Function &Callee, Rows X);
  Lanes callLibrary(const CallBase &Call, const Function &Callee, Rows X);

  // Calls.cpp
  /// Runs a call to its end, from outside or from inside the library.
  Lanes callToCompletion(const Function &F, MutableArrayRef<Lanes> Arguments);
  /// Ends the program at once.
  void terminate(Ending How, const Lane &Status);

  // Lifetime.cpp: what runs before and after `main`.
  void exit(const Lane &Status);

  // Coroutines.cpp
  /// Starts or ends the lifetime of the running coroutine's promise.
  void markPromise(bool Starts);

  // Unwinding.cpp
  Lane typeIdOf(const Lane &TypeInfo);

  // Varargs.cpp
  VariadicArguments layOutVariadic(const CallBase &Call,
                                   ArrayRef<Lanes> Arguments,
                                   unsigned FixedCount);
  void startVariadic(const Lane &List);
  void copyVariadic(const Lane &To, const Lane &From);
  Lanes nextVariadic(const Lane &List, Type *Ty);
  /// The va_list that \p Passed, an argument, stands for.
  Lane receiveVariadic(const Lane &Passed);

  const Module &Program, &Source;
  const DataLayout &Layout;
  Objects Heap;
  Domain D;
  Floats FP;
  /// Of the floating-point environment.
  RoundingMode Rounding = RoundingMode::NearestTiesToEven;
  Memory Mem;
  World Outside;
  CxxRuntime Cxx;
  LibraryState Library;
  CoroutineState Coroutines;
  RunOptions Options;
  std::vector<Frame> Frames;
  bool HasMain = false;
  /// The object of each global, function and address-taken block.
  DenseMap<const Value *, Object *> Statics;
  /// The variables that this run has made constant.
  SmallVector<Object *> Frozen;

private:
  friend class CoroutineCall;

  // Machine.cpp
  void createGlobals();
  void initialize(Object &O, uint64_t Offset, const Constant *C);
  void collectGarbage();

  // Lifetime.cpp
  void runConstructors();
  void runStructors(const Module &M, StringRef ListName, bool Reversed);

  // Unwinding.cpp
  std::optional<Lane> findClause(const LandingPadInst &Pad,
                                 const Lane &Exception);
  void raise(Lane Exception);
  /// Goes on at the next landing pad that \p Exception enters.
  void unwind(Lane Exception);

  // Coroutines.cpp. The first two say whether they have taken the step over.
  bool callCoroutine(const CallBase &Site, Rows X);
  bool finishAwait(const CallBase &Site, ArrayRef<Lane> Result);
  void leaveCoroutine(const Frame &Left);

  // library/Jumps.cpp
  void takeJump();

  // Arguments.cpp
  SmallVector<Lanes> prepareArguments(const Function &F, const Input &In);
  SmallVector<Lanes> argumentsOfMain(const Function &F, const Flags &Words);
  Object *createBuffer(const Function &F, const Input &In, unsigned Index);
  void fillBuffer(const Input &In, unsigned Index);

  // Observation.cpp
  void observeMemory();
  /// Calls \p Visit for each pointer that the outcome holds so far.
  void forEachObserved(function_ref<void(ProvenanceId)> Visit) const;

  // Decode.cpp
  Code &decode(const Function &F);

  // Execute.cpp
  void execute(size_t UntilDepth);
  void executeGeneral();
  void takeEdge(Frame &Top, const Edge &Taken);
  unsigned chooseSuccessor(const Instruction &I, Rows X);
  void complete(Lanes Result);

  // Instructions.cpp
  Lanes accessMemory(const Instruction &I, Rows X);
  Lanes readModifyWrite(const AtomicRMWInst &I, Rows X);
  Lanes rearrange(const Operator &Op, Rows X);

  // Calls.cpp
  void call(const CallBase &Site, Rows X);
  const Function *findCallee(const CallBase &Site, const Lane &Pointer);
  /// \p Keeper, if any, gets the copies of byval arguments.
  void prepareCall(const Function &Callee, const CallBase *Site,
                   MutableArrayRef<Lanes> Arguments,
                   Coroutine *Keeper = nullptr);
  /// On the stack, or else for as long as \p Keeper lasts.
  Object *allocateLocal(Coroutine *Keeper, uint64_t Size, Align Alignment,
                        const Value *Origin, unsigned AddressSpace);
  void push(Frame New);
  void enter(const Function &Callee, const CallBase *Site,
             MutableArrayRef<Lanes> Arguments);
  void leave(Lanes Result);
  void popFrame(bool Unwinds);
  void callAssembly(const CallBase &Site, Rows X);
  Lanes callDeclared(const Function &Callee, const CallBase &Site, Rows X,
                     MutableArrayRef<Lanes> Arguments);
  void finishCall(const Function &Callee, const CallBase &Site, Lanes Result);

  DenseMap<const Function *, std::unique_ptr<Code>> Decoded;
  DenseMap<const CallBase *, LoneIntrinsic *> LoneIntrinsics;
  /// Each variable, and what it holds when a run starts.
  std::vector<std::pair<Object *, std::shared_ptr<const Contents>>> Variables;
  /// Since the last takeVisitedBlocks().
  std::vector<Code *> Entered;
  /// By index in the input. Some may be variables.
  std::vector<Object *> Buffers;
  /// Those variables that sharedObjects() gives, in the source's order.
  std::vector<Object *> External;
  StringMap<uint64_t> StaticAddresses;
  /// Why no function of the module can run, if so.
  std::string Unsupported;
  /// The depth of the innermost callToCompletion, and its result.
  size_t BaseDepth = 0;
  unsigned NestedRuns = 0;
  Lanes Returned;
  /// What the next landing pad gives, and the types that have a selector.
  Lanes Landing;
  SmallVector<const Object *> CaughtTypes;
};

/// Applies \p Operation to each lane; a scalar operand goes with every lane.
Lanes mapLanes(Rows X, function_ref<Lane(ArrayRef<Lane>)> Operation);

} // namespace dissent

#endif
