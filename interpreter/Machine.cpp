//===- Machine.cpp - Setting up and finishing a run -----------------------===//

#include "interpreter/Machine.h"

using namespace dissent;

static bool mayRegroup(const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (isa<FPMathOperator>(I) &&
          (I.hasAllowReassoc() || I.hasAllowContract()))
        return true;
  return false;
}

/// Footprints take as much memory as the object does.
static constexpr uint64_t MaxSharedBytes = 1 << 16;

Machine::Machine(const Module &M, Mode Side, const Module &Source)
    : Program(M), Source(Source), Layout(M.getDataLayout()), Heap(Layout),
      D(Side, Heap), FP(D, Side == Mode::Reference && mayRegroup(M)),
      Mem(M, D, Heap), Outside(*this, Source), Cxx(M) {
  if (D.isWitness())
    Mem.Promises.Source = &Source;
  const Function *Main = M.getFunction("main");
  HasMain = Main && !Main->isDeclaration();
  if (Layout.getPointerSizeInBits() != 32 &&
      Layout.getPointerSizeInBits() != 64)
    D.unsupported("only 32-bit and 64-bit pointers are modelled");
  else
    createGlobals();
  if (D.stopped())
    Unsupported = D.Run.Why;
  Heap.seal();
}

void Machine::initialize(Object &O, uint64_t Offset, const Constant *C) {
  Type *Ty = C->getType();
  if (Ty->isAggregateType() && C->isNullValue())
    return;
  if (const auto *Data = dyn_cast<ConstantDataArray>(C);
      Data && Layout.isLittleEndian() &&
      Data->getElementByteSize() == Mem.sizeOf(Data->getElementType())) {
    copy(Data->getRawDataValues(), O.Data.Bytes.data() + Offset);
  } else if (Ty->isAggregateType() && isa<UndefValue>(C)) {
    O.Data.forget(Offset, Mem.storeSizeOf(Ty));
  } else if (Ty->isAggregateType()) {
    auto *Struct = dyn_cast<StructType>(Ty);
    uint64_t End = Offset;
    for (unsigned I = 0; const Constant *Part = C->getAggregateElement(I);
         ++I) {
      uint64_t At =
          Offset + (Struct ? Layout.getStructLayout(Struct)->getElementOffset(I)
                           : I * Mem.sizeOf(Part->getType()));
      O.Data.forget(End, At - End);
      initialize(O, At, Part);
      End = At + Mem.storeSizeOf(Part->getType());
    }
    O.Data.forget(End, Offset + Mem.storeSizeOf(Ty) - End);
  } else if (Lanes Row = evaluate(C); !D.stopped()) {
    Mem.write(O, Offset, Row, Ty);
  }
}

/// What the data layout promises of pointers to \p F.
static Align addressAlignment(const Function &F) {
  const DataLayout &Layout = F.getDataLayout();
  MaybeAlign Least = Layout.getFunctionPtrAlign();
  if (Least && Layout.getFunctionPtrAlignType() ==
                   DataLayout::FunctionPtrAlignType::Independent)
    return *Least;
  return std::max(Least.valueOrOne(), F.getAlign().valueOrOne());
}

void Machine::createGlobals() {
  auto Create = [&](const GlobalValue &G, ObjectKind Kind, uint64_t Size,
                    Align Alignment) {
    Object *O =
        Mem.allocate(Kind, Size, Alignment.value(), &G, G.getAddressSpace());
    if (!O)
      return O;
    O->Mergeable = G.hasAtLeastLocalUnnamedAddr();
    O->ReadOnly = Kind == ObjectKind::Code;
    if (!G.hasLocalLinkage() && G.hasName()) {
      O->Name = "@" + G.getName().str();
      StaticAddresses[O->Name] = O->Address;
    }
    return Statics[&G] = O;
  };
  for (const Function &F : Program) {
    if (F.isIntrinsic() || Cxx.resolve(&F) != &F ||
        !Create(F, ObjectKind::Code, 1, addressAlignment(F)))
      continue;
    for (const BasicBlock &Block : F)
      if (Block.hasAddressTaken())
        Statics[&Block] = Mem.allocate(ObjectKind::Code, 1, 1, &Block);
  }
  std::vector<std::pair<const GlobalVariable *, Object *>> Created;
  SmallVector<const GlobalVariable *> All(
      make_pointer_range(Program.globals()));
  // What a pass has stopped declaring is still there for others to use.
  for (const GlobalVariable &G : Source.globals())
    if (G.isDeclaration() && G.hasName() && !Program.getNamedValue(G.getName()))
      All.push_back(&G);
  if (const Module *Runtime = Cxx.module()) {
    for (const Function &F : *Runtime)
      if (!F.isIntrinsic() && Cxx.resolve(&F) == &F &&
          (Cxx.isImported(F) || !F.use_empty()))
        Create(F, ObjectKind::Code, 1, addressAlignment(F));
    append_range(All, make_pointer_range(Runtime->globals()));
  }
  for (const GlobalVariable &G : make_pointee_range(All)) {
    if (G.getName().starts_with("llvm.") || Cxx.resolve(&G) != &G)
      continue;
    Type *Ty = G.getValueType();
    bool Sized = Ty->isSized();
    // A definition without an alignment gets the preferred one, and the
    // optimizer relies on that.
    Align Implied = !Sized ? Align(1)
                    : G.isStrongDefinitionForLinker()
                        ? Layout.getPreferredAlign(&G)
                        : Layout.getABITypeAlign(Ty);
    Object *O = Create(G, ObjectKind::Global, Sized ? Mem.sizeOf(Ty) : 0,
                       G.getAlign().value_or(Implied));
    if (!O)
      return;
    O->ReadOnly = G.isConstant();
    O->Opaque = G.isDeclaration() && !isModelledLibraryName(G.getName()) &&
                (HasMain || !O->Size);
    // Splitting the coroutine fills in the size of its context.
    if (const GlobalVariable *Own = Source.getNamedGlobal(G.getName()))
      O->Opaque |= any_of(Own->users(), [](const User *Each) {
        const auto *Call = dyn_cast<IntrinsicInst>(Each);
        return Call && Call->getIntrinsicID() == Intrinsic::coro_id_async;
      });
    O->Data.reset(O->Size, ByteKind::Plain, Layout.isBigEndian());
    O->Shared = !O->Name.empty() && !O->ReadOnly && !O->Opaque &&
                !G.isThreadLocal() && O->Size <= MaxSharedBytes &&
                !isModelledLibraryName(G.getName());
    Created.emplace_back(&G, O);
  }
  for (const GlobalVariable &G : Source.globals()) {
    const GlobalValue *Own = Program.getNamedValue(G.getName());
    if (Object *O = Statics.lookup(Own ? Own : &G);
        O && O->Shared && !G.isDiscardableIfUnused() && !G.isConstant())
      External.push_back(O);
  }
  for (auto [G, O] : Created) {
    if (G->hasInitializer())
      initialize(*O, 0, G->getInitializer());
    else if (isModelledLibraryName(G->getName()) &&
             O->Size == Layout.getPointerSize())
      O->Data.write(0, Mem.pointerTo(O)); // A stream stands for itself.
    if (!O->ReadOnly || G->isInterposable())
      // Nothing looks at the variables of a program that has ended, and zeros
      // are easy to restore.
      Variables.emplace_back(O, HasMain && G->hasInitializer() &&
                                        G->getInitializer()->isNullValue() &&
                                        G->getValueType()->isAggregateType()
                                    ? nullptr
                                    : std::make_shared<Contents>(O->Data));
  }
}

void Machine::collectGarbage() {
  std::vector<ProvenanceId> Roots;
  auto AddRoots = [&](ArrayRef<Lane> Row) {
    for (const Lane &L : Row)
      if (L.Provenance)
        Roots.push_back(L.Provenance);
  };
  for (const Frame &Running : Frames)
    AddRoots(Running.Registers);
  for (const auto &Each : make_second_range(Coroutines.Unsplit)) {
    AddRoots(Each->Registers);
    AddRoots(Each->Handle);
  }
  for (const Object *O : Buffers)
    Roots.push_back(O->Root);
  for (const auto *Handlers : {&Library.AtThreadExit, &Library.AtExit})
    for (const LibraryState::ExitHandler &Each : *Handlers)
      AddRoots(Each.Argument);
  forEachObserved([&](ProvenanceId Id) { Roots.push_back(Id); });
  for (const Contents &Part : make_second_range(Mem.Fragments))
    Part.forEachProvenance([&](ProvenanceId Id) { Roots.push_back(Id); });
  Heap.collect(Roots);
}

Outcome Machine::run(const Function &F, const Input &In,
                     const RunOptions &Given, std::vector<Decision> &Forks) {
  Options = Given;
  Mem.Options = &Options;
  D.begin(Options, Forks);
  D.Run.Trace.IsRecorded = true;
  Outside.begin(In);
  Heap.rewind();
  Buffers.clear();
  Coroutines = CoroutineState();
  Mem.Promises.reset();
  Mem.Fragments.clear();
  Mem.Aliasing.leave(0);
  if (std::exchange(D.HasExposed, false))
    for (auto [Origin, O] : Statics)
      if (O)
        O->AddressTerm = 0;
  for (const auto &[O, Initial] : Variables) {
    if (O->Written && Initial) {
      O->Data = *Initial;
    } else if (O->Written) {
      O->Data.reset(O->Size, ByteKind::Plain, Layout.isBigEndian());
    }
    O->Tags.clear();
    O->Written = false;
    O->Footprints.clear();
  }

  if (!Unsupported.empty())
    D.unsupported(Unsupported);
  Rounding = RoundingMode::NearestTiesToEven;
  startLibrary(In);
  if (!D.stopped())
    runConstructors();
  SmallVector<Lanes> Arguments;
  if (!D.stopped())
    Arguments = prepareArguments(F, In);
  if (!D.stopped()) {
    Lanes Result = callToCompletion(F, Arguments);
    // Machine code would keep it for the next call.
    if (!D.stopped() && Rounding != RoundingMode::NearestTiesToEven)
      D.stop(D.isWitness() ? Ending::Undefined : Ending::Unsupported,
             "it returns with another rounding mode than the default");
    // The C runtime passes what main returns to exit.
    if (!D.stopped() && HasMain && F.getName() == "main") {
      Type *Ty = F.getReturnType();
      D.Run.HasStatus = Ty->isIntegerTy() && Ty->getIntegerBitWidth() >= 8;
      exit(Ty->isIntegerTy() ? Result[0] : Lane(8, 0));
    } else if (!D.stopped()) {
      D.Run.Result = std::move(Result);
    }
  }
  for (; !Frames.empty(); Frames.pop_back())
    Frames.back().Body->RunningCalls = 0;
  while (!Frozen.empty())
    Frozen.pop_back_val()->ReadOnly = false;
  if (D.Run.finished())
    observeMemory();
  D.Run.StackBytes += Heap.peakStackBytes();
  return std::move(D.Run);
}

std::vector<const BasicBlock *> Machine::takeVisitedBlocks() {
  std::vector<const BasicBlock *> Result;
  for (Code *Body : std::exchange(Entered, {}))
    for (auto [Block, Visited] : zip(Body->Blocks, Body->Visited))
      if (std::exchange(Visited, 0))
        Result.push_back(Block);
  return Result;
}
