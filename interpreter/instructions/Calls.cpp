//===- Calls.cpp - Calls and returns --------------------------------------===//

#include "interpreter/Machine.h"

#include "llvm/IR/InlineAsm.h"

using namespace dissent;

/// About what a compiled call puts on the stack, besides its allocas.
static constexpr uint64_t FrameBytes = 256;
static constexpr unsigned MaxNestedRuns = 100;

const Function *Machine::findCallee(const CallBase &Site, const Lane &Pointer) {
  if (const auto *Direct = dyn_cast<Function>(Site.getCalledOperand()))
    return dyn_cast<Function>(Cxx.resolve(Direct));
  if (!D.requireDefined(Pointer, "the callee"))
    return nullptr;
  const Object *O = Mem.objectOf(Pointer);
  if (O && Pointer.Bits == O->Address)
    if (const auto *Callee = dyn_cast_or_null<Function>(O->Origin))
      return Callee;
  if (O && O->Kind == ObjectKind::Buffer && !O->Name.empty())
    return &Outside.calleeAt(Site, *O,
                             Pointer.Bits.getLimitedValue() - O->Address);
  if (Pointer.isFree() || (O && O->Kind == ObjectKind::Buffer))
    D.unsupported("the callee is not a function of this module");
  D.undefined("the callee is not a function");
  return nullptr;
}

/// Old C calls functions through another type, which is fine if the values fit.
static bool fits(const CallBase &Site, const Function &Callee) {
  if (Site.getFunctionType() == Callee.getFunctionType())
    return true;
  return Site.getType() == Callee.getReturnType() &&
         (Callee.isVarArg() ? Site.arg_size() >= Callee.arg_size()
                            : Site.arg_size() == Callee.arg_size()) &&
         all_of(Callee.args(), [&](const Argument &Parameter) {
           return Parameter.getType() ==
                  Site.getArgOperand(Parameter.getArgNo())->getType();
         });
}

/// Whether \p Site and \p Callee disagree on how a value is passed. A direct
/// call takes over what only the callee says.
static bool disagreeOnPassing(const CallBase &Site, const Function &Callee) {
  AttributeList AtSite = Site.getAttributes(), Own = Callee.getAttributes();
  bool IsDirect = Site.getCalledFunction();
  if (Callee.isIntrinsic() || (IsDirect && AtSite.isEmpty()))
    return false;
  // Index 0 is the result.
  for (unsigned Index = 0; Index <= Callee.arg_size(); ++Index)
    for (auto Kind : {Attribute::ZExt, Attribute::SExt, Attribute::InReg,
                      Attribute::StructRet, Attribute::ByVal, Attribute::Nest,
                      Attribute::SwiftSelf, Attribute::SwiftAsync})
      if (bool Said = AtSite.hasAttributeAtIndex(Index, Kind);
          Said != Own.hasAttributeAtIndex(Index, Kind) && (Said || !IsDirect))
        return true;
  return false;
}

Object *Machine::allocateLocal(Coroutine *Keeper, uint64_t Size,
                               Align Alignment, const Value *Origin,
                               unsigned AddressSpace) {
  Object *O = Mem.allocate(Keeper ? ObjectKind::Heap : ObjectKind::Stack, Size,
                           Alignment.value(), Origin, AddressSpace);
  if (O && Keeper)
    Keeper->Locals.push_back(O);
  return O;
}

/// Applies the attributes of the parameters, and copies byval arguments.
void Machine::prepareCall(const Function &Callee, const CallBase *Site,
                          MutableArrayRef<Lanes> Arguments, Coroutine *Keeper) {
  for (auto [Index, Row] : enumerate(Arguments)) {
    Type *Ty = Site ? Site->getArgOperand(Index)->getType()
                    : Callee.getArg(Index)->getType();
    AttributeSet Own = Callee.getAttributes().getParamAttrs(Index);
    AttributeSet AtSite =
        Site ? Site->getAttributes().getParamAttrs(Index) : AttributeSet();
    if (!Own.hasAttributes() && !AtSite.hasAttributes())
      continue;
    // Twice, so that noundef on either side sees poison from the other.
    for (AttributeSet Attributes : {AtSite, Own, AtSite})
      applyAttributes(Row, Ty, Attributes, "argument " + Twine(Index));
    if (!Ty->isPointerTy())
      continue;
    for (auto Kind :
         {Attribute::InAlloca, Attribute::Preallocated, Attribute::SwiftError})
      if (Own.hasAttribute(Kind))
        D.unsupported(Attribute::getNameFromAttrKind(Kind) +
                      " is not modelled");
    // The two sides would look for the argument in different places.
    if (Index < Callee.arg_size() && AtSite.getByValType() &&
        !Own.getByValType() && !Callee.isDeclaration())
      D.undefined("argument " + Twine(Index) +
                  " is byval at the call, but not in the callee");
    Type *Copied =
        Own.getByValType() ? Own.getByValType() : AtSite.getByValType();
    if (!Copied || D.stopped())
      continue;
    Align Alignment = Own.getAlignment().value_or(
        AtSite.getAlignment().value_or(Layout.getABITypeAlign(Copied)));
    unsigned Space = Ty->getPointerAddressSpace();
    Lane Copy =
        Mem.pointerTo(allocateLocal(Keeper, Mem.sizeOf(Copied), Alignment,
                                    Keeper ? Keeper->Id : nullptr, Space),
                      Space);
    Mem.copy(Copy, Row[0], Mem.sizeOf(Copied), /*MayOverlap=*/false);
    Row[0] = Copy;
  }
}

void Machine::push(Frame New) {
  if (Frames.size() == MaxCallDepth)
    D.unsupported("calls nest deeper than the limit of " + Twine(MaxCallDepth));
  Code &Body = *New.Body;
  ++Body.RunningCalls;
  if (New.Suspends)
    ++New.Suspends->RunningActivations;
  if (!std::exchange(Body.Visited[0], 1))
    Entered.push_back(&Body);
  Frames.push_back(std::move(New));
  Mem.Depth = Frames.size();
  D.Run.StackBytes = std::max(D.Run.StackBytes, Frames.size() * FrameBytes);
}

void Machine::enter(const Function &Callee, const CallBase *Site,
                    MutableArrayRef<Lanes> Arguments) {
  Code &Body = decode(Callee);
  if (Body.RunningCalls && (Callee.doesNotRecurse() ||
                            (Site && Site->hasFnAttr(Attribute::NoRecurse))))
    D.undefined("a norecurse function recurses");
  if (D.stopped())
    return;
  Frame New{.Body = &Body,
            .At = Body.Steps.data(),
            .StackHeight = Heap.stackHeight(),
            .FirstSerial = Heap.nextSerial()};
  if (Body.CoroutineId)
    New.Suspends = std::make_shared<Coroutine>(&Body, Body.CoroutineId);
  prepareCall(Callee, Site, Arguments, New.Suspends.get());
  if (Callee.isVarArg() && Site && !D.stopped())
    New.Variadic = layOutVariadic(*Site, Arguments, Callee.arg_size());
  if (D.stopped())
    return;
  if (Site)
    Mem.Aliasing.enter(*Site, Frames.size());
  Mem.Promises.enter(Frames.size() + 1, Callee, Site, Arguments,
                     New.FirstSerial,
                     Frames.empty() ? 0 : Frames.back().FirstSerial);

  if (Body.SpareRegisters.empty()) {
    New.Registers = Body.Registers;
  } else {
    New.Registers = std::move(Body.SpareRegisters.back());
    Body.SpareRegisters.pop_back();
  }
  auto Next = New.Registers.begin();
  for (auto [Parameter, Row] : zip(Callee.args(), Arguments)) {
    if (Options.Observe)
      Options.Observe(Parameter, Row);
    Next = move(Row, Next);
  }
  push(std::move(New));
}

/// Checks a `returned` parameter, whose value is \p Passed.
static void checkReturned(Domain &D, ArrayRef<Lane> Passed,
                          ArrayRef<Lane> Result) {
  if (Passed.size() != Result.size())
    return;
  for (auto [In, Out] : zip(Passed, Result)) {
    if (!In.isFixed())
      continue;
    if (Out.isPoison() || Out.isUndef() || Out.term()) {
      // A pass may refine it to another value.
      if (D.isReference())
        D.unsupported("a function may not return its `returned` argument");
    } else if (!Out.isFixed() || In.Bits != Out.Bits) {
      D.undefined("a function does not return its `returned` argument");
    }
  }
}

void Machine::popFrame(bool Unwinds) {
  Frame &Top = Frames.back();
  Mem.Promises.leave(Frames.size(), Unwinds);
  Mem.Aliasing.leave(Frames.size());
  Heap.popStack(Top.StackHeight);
  for (const JumpTarget &Each : Top.Jumps)
    Heap.release(*Each.Mark);
  if (Top.Suspends)
    leaveCoroutine(Top);
  --Top.Body->RunningCalls;
  // Only a call takes them up again.
  if (!Top.Activation)
    Top.Body->SpareRegisters.push_back(std::move(Top.Registers));
  Frames.pop_back();
  Mem.Depth = Frames.size();
}

void Machine::leave(Lanes Result) {
  Frame &Top = Frames.back();
  const Function &Callee = *Top.Body->Source;
  if (Callee.doesNotReturn())
    D.undefined("a noreturn function returns");
  if (Top.Activation)
    D.undefined("a resumed coroutine returns without llvm.coro.end");
  size_t First = 0;
  for (const Argument &Parameter : Callee.args()) {
    size_t Count = laneCount(Parameter.getType());
    if (Parameter.hasReturnedAttr())
      checkReturned(D, ArrayRef(Top.Registers).slice(First, Count), Result);
    First += Count;
  }
  applyAttributes(Result, Callee.getReturnType(),
                  Callee.getAttributes().getRetAttrs(), "return value");
  popFrame(/*Unwinds=*/false);
  if (Frames.size() == BaseDepth) {
    Returned = std::move(Result);
  } else if (!D.stopped()) {
    D.Current = Frames.back().At->Source;
    finishCall(Callee, *cast<CallBase>(D.Current), std::move(Result));
  }
}

void Machine::finishCall(const Function &Callee, const CallBase &Site,
                         Lanes Result) {
  if (D.stopped() || finishAwait(Site, Result))
    return;
  if (Site.doesNotReturn())
    D.undefined("a noreturn call returns");
  const Frame &Caller = Frames.back();
  for (auto [Index, Passed] : enumerate(Site.args())) {
    if (Callee.isIntrinsic() && Site.getAttributes().isEmpty())
      break;
    ArrayRef<Lane> Row =
        Caller.row(Caller.Body->Operands[Caller.At->FirstOperand + Index]);
    if (Site.paramHasAttr(Index, Attribute::Returned))
      checkReturned(D, Row, Result);
    // An argument that breaks nnan or ninf makes the result poison, whether or
    // not the callee looks at it.
    if (Type *Ty = Passed->getType(); isa<FPMathOperator>(Site) &&
                                      Ty->isFPOrFPVectorTy() &&
                                      !D.isWitness() && !Callee.isIntrinsic())
      for (const Lane &L : Row)
        if (!L.isPoison() &&
            FP.apply(FloatOperator::make(FloatOp::Move, Ty, Ty,
                                         Site.getFastMathFlags()),
                     L)
                .isPoison())
          for (Lane &Out : Result)
            Out = D.poison(Out.Bits);
  }
  if (!Result.empty()) {
    if (!Callee.isIntrinsic())
      applyMathFlags(Result, Site);
    if (Site.hasMetadataOtherThanDebugLoc())
      applyLoadMetadata(Result, Site);
    // A definition's attributes have held at its ret. LangRef leaves open
    // whether they also bind what the call makes of the value, so only the
    // source is held to that.
    AttributeList OfCallee = D.isWitness() && !Callee.isDeclaration()
                                 ? AttributeList()
                                 : Callee.getAttributes();
    for (AttributeList Attributes :
         {Site.getAttributes(), OfCallee, Site.getAttributes()})
      applyAttributes(Result, Site.getType(), Attributes.getRetAttrs(),
                      "return value");
  }
  complete(std::move(Result));
}

/// An empty statement is only a barrier to the compiler: each result is the
/// input that is tied to it.
void Machine::callAssembly(const CallBase &Site, Rows X) {
  const auto *Assembly = cast<InlineAsm>(Site.getCalledOperand());
  InlineAsm::ConstraintInfoVector Operands = Assembly->ParseConstraints();
  bool IsModelled = StringRef(Assembly->getAsmString()).trim().empty();
  SmallVector<Type *> Types;
  Lanes Result;
  for (InlineAsm::ConstraintInfo Each : Operands) {
    if (Each.Type != InlineAsm::isOutput || Each.isIndirect)
      continue;
    Each.selectAlternative(0);
    IsModelled &= Each.hasMatchingInput();
    if (!IsModelled)
      break;
    unsigned Index = count_if(ArrayRef(Operands).take_front(Each.MatchingInput),
                              std::mem_fn(&InlineAsm::ConstraintInfo::hasArg));
    Types.append(laneTypes(Site.getArgOperand(Index)->getType()));
    for (const Lane &L : X[Index])
      Result.push_back(D.freeze(L));
  }
  if (!IsModelled || !equal(Types, laneTypes(Site.getType())))
    D.unsupported("inline assembly is not modelled");
  complete(std::move(Result));
}

void Machine::call(const CallBase &Site, Rows X) {
  if (Site.isInlineAsm()) {
    callAssembly(Site, X);
    return;
  }
  if (callCoroutine(Site, X))
    return;
  const Function *Callee = findCallee(Site, X.back().front());
  if (!Callee) {
    D.unsupported("a function has the name of a variable of the C++ library");
    return;
  }
  if (Callee->getParent() == Cxx.module() &&
      Callee->getName() == "__dissent_raise") {
    raise(X[0][0]);
    return;
  }
  if (!fits(Site, *Callee))
    D.unsupported("a call's type does not fit @" + Callee->getName());
  else if (Site.getCallingConv() != Callee->getCallingConv())
    D.undefined("a call's convention is not its callee's");
  else if (!D.isWitness() && !Callee->isDeclaration() &&
           disagreeOnPassing(Site, *Callee))
    D.undefined("a call and its callee differ in an attribute that says how a "
                "value is passed");
  else if (Site.isMustTailCall() && Site.getFunction()->isVarArg())
    D.unsupported("forwarding variable arguments is not modelled");
  else if (Site.hasOperandBundles() && !isa<AssumeInst>(Site))
    D.unsupported("operand bundles are modelled only on llvm.assume");
  if (D.stopped())
    return;

  SmallVector<Lanes, 4> Arguments;
  for (ArrayRef<Lane> Row : X.take_front(Site.arg_size()))
    Arguments.emplace_back(Row);
  // LangRef speaks only of the result, so an output is not held to more.
  if (isa<FPMathOperator>(Site) && !Callee->isIntrinsic() && D.isReference())
    for (auto [Row, Passed] : zip(Arguments, Site.args()))
      if (Type *Ty = Passed->getType(); Ty->isFPOrFPVectorTy())
        for (Lane &L : Row)
          L = FP.apply(FloatOperator::make(FloatOp::Move, Ty, Ty,
                                           Site.getFastMathFlags()),
                       L);
  if (isPlainlyDisjunct(*Callee, X)) {
    complete({Lane(1, 1)});
    return;
  }
  if (!Callee->isDeclaration()) {
    enter(*Callee, &Site, Arguments);
    return;
  }

  prepareCall(*Callee, &Site, Arguments);
  if (D.stopped())
    return;
  Lanes Result = callDeclared(*Callee, Site, X, Arguments);
  if (Library.Jump)
    takeJump();
  else
    finishCall(*Callee, Site, std::move(Result));
}

/// Runs the model of an intrinsic or a library function, under the same guards
/// as a function with a body.
Lanes Machine::callDeclared(const Function &Callee, const CallBase &Site,
                            Rows X, MutableArrayRef<Lanes> Arguments) {
  // A callback runs at the next depth, and must not end these guards.
  size_t Depth = ~Frames.size();
  bool Guarded = Guards::arePromised(Callee, Site);
  if (Guarded) {
    Mem.Promises.enter(Depth, Callee, &Site, Arguments, Heap.nextSerial(),
                       Frames.back().FirstSerial);
    Mem.Aliasing.enter(Site, Frames.size());
  }
  // Operands of bundles follow the arguments.
  SmallVector<ArrayRef<Lane>, 4> Given(X.take_front(Site.data_operands_size()));
  copy(Arguments, Given.begin());
  Lanes Result = Callee.isIntrinsic()
                     ? callIntrinsic(Site, Callee.getIntrinsicID(), Given)
                     : callLibrary(Site, Callee, Given);
  if (Guarded && !D.stopped()) {
    Mem.Promises.leave(Depth);
    Mem.Aliasing.leave(Frames.size() + 1);
  }
  return Result;
}

Lanes Machine::callToCompletion(const Function &F,
                                MutableArrayRef<Lanes> Arguments) {
  // These calls nest on our own stack.
  if (NestedRuns == MaxNestedRuns)
    D.unsupported("library callbacks nest too deeply");
  size_t Outer = std::exchange(BaseDepth, Frames.size());
  const Instruction *Caller = D.Current;
  ++NestedRuns;
  enter(F, nullptr, Arguments);
  execute(BaseDepth);
  --NestedRuns;
  BaseDepth = Outer;
  if (Caller)
    D.Current = Caller;
  return std::move(Returned);
}

void Machine::terminate(Ending How, const Lane &Status) {
  for (const Frame &Running : Frames)
    if (const auto *Waiting = dyn_cast<CallBase>(Running.At->Source);
        Running.Body->Source->willReturn() ||
        (Waiting && Waiting->hasFnAttr(Attribute::WillReturn)))
      D.undefined("the program ends inside a willreturn function");
  if (!D.requireDefined(Status, "the exit status") || D.stopped())
    return;
  D.Run.Result = {D.narrow(D.resize(D.expose(Status), 8))};
  D.stop(How, "");
}
