//===- World.cpp - What lies outside the module ---------------------------===//

#include "interpreter/library/World.h"
#include "interpreter/Machine.h"
#include "program/Choices.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

static constexpr uint64_t ReturnedObjectSize = 256;
/// Later calls get no views, and no input makes them the last.
static constexpr size_t MaxViewedCalls = 24, MaxHurdles = 8;
static constexpr size_t MaxViews = 16, MaxKeptPointers = 8;
static constexpr uint64_t MaxViewedBytes = 1 << 16;

/// One call of an undefined function.
struct World::Call {
  const CallBase &Site;
  const Function &Callee;
  const CalleeFacts &Facts;
  Rows X;

  /// It may have effects that no pointer leads to, so it must be made.
  bool isEvent() const { return isModSet(Facts.onState()); }
  /// It may answer the same question differently each time.
  bool hasState() const { return Facts.onState() == ModRefInfo::ModRef; }
  bool promises(Attribute::AttrKind Kind) const {
    return Facts.OfFunction.hasAttribute(Kind);
  }
  bool isPointer(size_t Index) const {
    return Site.getArgOperand(Index)->getType()->isPointerTy();
  }
};

/// LLVM gives these names a meaning, so we are not free to pick one.
static bool isReservedName(StringRef Name) {
  static const TargetLibraryInfoImpl Names{Triple("x86_64-unknown-linux-gnu")};
  LibFunc Ignored{};
  return Names.getLibFunc(Name, Ignored) || Name.starts_with("__") ||
         Name.starts_with("omp_") || Name.starts_with("objc_");
}

void World::begin(const Input &Given) {
  In = &Given;
  EventCalls = 0;
  Captured.clear();
  Revealed.clear();
}

const CalleeFacts &World::factsOf(const Function &Callee) {
  std::unique_ptr<CalleeFacts> &Known = Facts[&Callee];
  const Function *Declared = Source.getFunction(Callee.getName());
  if (!Known)
    Known =
        std::make_unique<CalleeFacts>(Source, Declared ? *Declared : Callee);
  return *Known;
}

const Function &World::calleeAt(const CallBase &Site, const Object &O,
                                uint64_t Offset) {
  if (!Indirect)
    Indirect = std::make_unique<Module>("", Site.getContext());
  std::string Name = formatv("<{0} + {1} as {2}>", O.Name, int64_t(Offset),
                             *Site.getFunctionType());
  auto *F = cast<Function>(
      Indirect->getOrInsertFunction(Name, Site.getFunctionType()).getCallee());
  F->setCallingConv(Site.getCallingConv());
  return *F;
}

/// Nothing if the source leaves an argument open.
std::optional<uint64_t> World::hashArguments(const Call &Made) const {
  uint64_t Hash = xxh3_64bits(Made.Callee.getName());
  for (auto [Row, Passed] : zip(Made.X, Made.Site.args()))
    for (const Lane &L : Row) {
      // A pass may exchange a pointer for one to the same contents.
      if (Passed->getType()->isPtrOrPtrVectorTy())
        continue;
      if (!L.isPlain() && !M.D.isWitness())
        return std::nullopt;
      Hash =
          scramble(Hash + *L.Bits.getRawData() + (L.isPoison() || L.isUndef()));
    }
  return Hash;
}

void World::view(ArrayRef<ProvenanceId> Roots, bool Follows,
                 function_ref<bool(const Object &)> IsVisible,
                 std::vector<View> &Into) const {
  auto Add = [&](ProvenanceId Id) {
    const Object &O = M.Heap.target(Id);
    // A witness must have a view of whatever its source has one of.
    if (Into.size() < MaxViews * (M.D.isWitness() ? 4 : 1) && O.Alive &&
        !O.Opaque && O.Kind != ObjectKind::Code && O.Size <= MaxViewedBytes &&
        IsVisible(O) &&
        none_of(Into, [&](const View &Old) { return Old.Object == O.Root; }))
      Into.push_back({O.Root, std::make_shared<Contents>(O.Data)});
  };
  size_t Next = Follows ? 0 : ~size_t(0);
  for_each(Roots, Add);
  for (; Next < Into.size(); ++Next)
    std::shared_ptr(Into[Next].Data)->forEachProvenance([&](ProvenanceId Id) {
      if (M.Heap.target(Id).Name.empty())
        Add(Id);
    });
}

/// The source records no more than the callee may surely read, and a witness
/// all that it might.
void World::recordViews(const Call &Made, Event &Into) const {
  bool SeesAll = M.D.isWitness();
  if (!SeesAll && (Made.Site.getAAMetadata() || M.Mem.Aliasing.anyScopedCall()))
    return;
  auto Visible = [&](bool Passed) {
    return [=, this](const Object &O) {
      return SeesAll || !M.Mem.Promises.restricts(O, Passed);
    };
  };
  SmallVector<ProvenanceId> Roots;
  for (auto [Index, Row] : enumerate(Made.X))
    if (Made.isPointer(Index) && Row[0].Provenance &&
        (SeesAll || isRefSet(Made.Facts.onArgument(Index))))
      Roots.push_back(Row[0].Provenance);
  view(Roots, /*Follows=*/false, Visible(/*Passed=*/true), Into.Seen);
  if (!SeesAll && !isRefSet(Made.Facts.onOther()))
    return;

  Roots.clear();
  for (const Object *O : M.sharedObjects())
    if (SeesAll || !O->Private)
      Roots.push_back(O->Root);
  for (const Lane &Kept : Captured)
    Roots.push_back(Kept.Provenance);
  view(Roots, /*Follows=*/true, Visible(/*Passed=*/false), Into.Seen);
}

/// Keeps \p Word, if it is the address of an object without a name. A witness
/// goes by its value, so the source's must be an address or plainly none.
void World::learnAddress(const Lane &Word) {
  if (!M.D.isWitness() && !Word.isFixed())
    M.D.unsupported("a callee gets what may or may not be an address");
  const Object *O = Word.isFixed() ? M.Mem.objectOf(Word) : nullptr;
  if (!O || !O->Name.empty() || O->Kind == ObjectKind::Global ||
      O->Kind == ObjectKind::Code)
    return;
  uint64_t Offset = Word.Bits.getZExtValue() - O->Address;
  if (!M.D.isWitness() && (!O->Alive || Offset >= O->Size))
    M.D.unsupported("a callee gets an address that is in no live object");
  if (Captured.size() < MaxKeptPointers)
    Captured.push_back(M.D.isWitness() ? M.Mem.pointerTo(O, 0, Offset) : Word);
}

/// Finds the objects that have escaped as numbers, or through shared memory.
void World::learnAddresses(const Call &Made) {
  unsigned Size = M.Layout.getPointerSize();
  for (auto [Row, Passed] : zip(Made.X, Made.Site.args()))
    if (Passed->getType()->isIntegerTy(8 * Size))
      learnAddress(Row[0]);
  if (!isRefSet(Made.Facts.onOther()))
    return;
  for (const Object *O : M.sharedObjects())
    for (uint64_t At = 0; !O->Private && At + Size <= O->Size; At += Size)
      learnAddress(O->Data.whole(At, Size).value_or(
          O->Data.merged(At, Size, M.D.isReference())));
}

/// A callee that reads nothing leaves the same state after two equal calls as
/// after one, so the last event is dropped if it only repeats. LLVM does not
/// take a volatile access between them to touch that state.
void World::dropRepeatedWrite() {
  std::vector<Event> &Events = M.D.Run.Trace.Events;
  auto Earlier =
      std::find_if(std::next(Events.rbegin()), Events.rend(),
                   [](const Event &Each) { return Each.Is == Event::Call; });
  if (Earlier == Events.rend())
    return;
  const Event &Last = Events.back(), &Before = *Earlier;
  if (Last.Callee != Before.Callee ||
      Last.Arguments.size() != Before.Arguments.size())
    return;
  bool Fixed = true;
  for (auto [A, B] : zip(Last.Arguments, Before.Arguments)) {
    // A pass may merge two allocas whose addresses nothing compares.
    auto IsOnStack = [&](const Lane &L) {
      const Object *O = L.Provenance ? M.Mem.objectOf(L) : nullptr;
      return O && O->Kind == ObjectKind::Stack;
    };
    if (!A.isFixed() || !B.isFixed() ||
        (!M.D.isWitness() && IsOnStack(A) && IsOnStack(B) &&
         M.Mem.objectOf(A) != M.Mem.objectOf(B)))
      Fixed = false;
    else if (!APInt::isSameValue(A.Bits, B.Bits))
      return;
  }
  if (!Fixed) {
    M.D.unsupported("a call of @" + Last.Callee +
                    " may or may not repeat the one before");
    return;
  }
  Events.pop_back();
  --EventCalls;
}

void World::record(const Call &Made) {
  M.Mem.Promises.checkSideEffect();
  Event New{.Callee = Made.Callee.getName().str()};
  if (EventCalls++ < MaxViewedCalls)
    recordViews(Made, New);
  for (auto [Index, Row] : enumerate(Made.X)) {
    append_range(New.Arguments, Row);
    if (!Made.isPointer(Index) || !Row[0].Provenance)
      continue;
    const Object &O = M.Heap.target(Row[0].Provenance);
    CaptureComponents Kept = Made.Facts.parameter(Index).Captures;
    if (capturesAddress(Kept) && !capturesAddressIsNullOnly(Kept) &&
        O.Name.empty() && Revealed.size() < MaxKeptPointers &&
        !is_contained(Revealed, O.Root))
      Revealed.push_back(O.Root);
    if (capturesFullProvenance(Kept) && Made.hasState() &&
        Captured.size() < MaxKeptPointers)
      Captured.push_back(Row[0]);
  }
  copy_if(Revealed, std::back_inserter(New.Revealed),
          [&](ProvenanceId Id) { return M.Heap.target(Id).Alive; });
  M.D.Run.Trace.Events.push_back(std::move(New));
  if (!Made.hasState())
    dropRepeatedWrite();
}

/// The memory that the callee reads or writes in this world. It must be the
/// same for both modules, so where the source's objects forbid it, the run
/// ends.
void World::forEachPlace(const Call &Made, bool Writes,
                         function_ref<void(const Lane &, uint64_t)> Visit) {
  auto May = [&](ModRefInfo Access) {
    return Writes ? isModSet(Access) : isRefSet(Access);
  };
  auto Touch = [&](const Lane &Pointer, uint64_t Size, bool Passed) {
    const Object *O = M.Mem.objectOf(Pointer);
    if (!M.D.isWitness() && (!O->Alive || M.Mem.Promises.restricts(*O, Passed)))
      M.D.unsupported("@" + Made.Callee.getName() +
                      " may not touch all that Dissent would have it touch");
    if (!M.D.stopped())
      Visit(Pointer, Size);
  };
  // An optimized module may pass a larger object, so no size can decide.
  uint64_t Offset = Choices(In->World).pick({0, 0, 0, 1, 3, 4, 4, 8, 12, 16});
  auto TouchByte = [&](const Lane &Pointer, bool Passed) {
    if (M.Mem.objectOf(Pointer))
      Touch(Memory::advance(Pointer, Offset), 1, Passed);
    else if (!M.D.isWitness() && !(Pointer.isPlain() && Pointer.Bits.isZero()))
      M.D.unsupported("@" + Made.Callee.getName() +
                      " gets a pointer to no object");
  };
  for (auto [Index, Row] : enumerate(Made.X))
    if (Made.isPointer(Index) && May(Made.Facts.onArgument(Index))) {
      if (M.D.isWitness() && M.Mem.objectOf(Row[0]) &&
          (Made.Site.paramHasAttr(Index, Attribute::ReadNone) ||
           (Writes && Made.Site.paramHasAttr(Index, Attribute::ReadOnly))))
        M.D.undefined("a callee does what a new `readonly` or `readnone` "
                      "denies");
      TouchByte(Row[0], /*Passed=*/true);
    }
  if (!May(Made.Facts.onOther()))
    return;
  // In half of all worlds it leaves the rest alone, which more sources survive.
  if (In->World % 2)
    for (const Object *O : M.sharedObjects())
      if (!O->Private && O->Size)
        Touch(M.Mem.pointerTo(O), O->Size, /*Passed=*/false);
  for (const Lane &Kept : Captured)
    if (none_of(Made.X, [&](ArrayRef<Lane> Row) {
          // An attribute that only one module has gives a new provenance.
          return Row.size() == 1 && Row[0].Provenance &&
                 M.Mem.objectOf(Row[0]) == M.Mem.objectOf(Kept);
        }))
      TouchByte(Kept, /*Passed=*/true);
}

/// A hash of what it reads.
uint64_t World::read(const Call &Made) {
  uint64_t Hash = 0;
  forEachPlace(Made, /*Writes=*/false, [&](const Lane &Pointer, uint64_t Size) {
    Memory::Located Place = M.Mem.locate(Pointer, Size, 1, /*IsWrite=*/false);
    if (!Place)
      return;
    // No hash would grow with what a poison or undef byte permits.
    if (!M.D.isWitness() && (!Place.Target->Data.isPlain(Place.Offset, Size) ||
                             !Place.Unreadable.empty()))
      M.D.unsupported("@" + Made.Callee.getName() +
                      " reads bytes that are no numbers");
    Hash = scramble(
        Hash + Place.Unreadable.size() +
        xxh3_64bits(
            ArrayRef(Place.Target->Data.Bytes).slice(Place.Offset, Size)));
  });
  return Hash;
}

void World::write(const Call &Made, uint64_t Seed) {
  Choices Random(Seed);
  forEachPlace(Made, /*Writes=*/true, [&](const Lane &Pointer, uint64_t Size) {
    Memory::Located Place = M.Mem.locate(Pointer, Size, 1, /*IsWrite=*/true);
    for (uint64_t At = 0; Place && At < Size; ++At)
      Place.Target->Data.write(Place.Offset + At, Lane(8, Random.below(256)));
  });
}

/// The callee does not return.
void World::leaveForGood(const Call &Made) {
  Domain &D = M.D;
  bool Unwinds =
      In->LastCall && In->Unwinds && !Made.promises(Attribute::NoReturn);
  auto AnyCall = [&](function_ref<bool(AttributeList)> Has) {
    return Has(Made.Callee.getAttributes()) ||
           any_of(M.Frames, [&](const Frame &Running) {
             return Has(Running.Body->Source->getAttributes()) ||
                    Has(cast<CallBase>(Running.At->Source)->getAttributes());
           });
  };
  auto AnyPromises = [&](Attribute::AttrKind Kind) {
    return AnyCall([&](AttributeList List) {
             return List.hasAttrSomewhere(Kind);
           }) ||
           (!D.isWitness() && Made.promises(Kind));
  };
  if (!Unwinds) {
    // Only by a side effect can it end the program, and it may not loop
    // instead.
    if (!D.isWitness() && !Made.isEvent() &&
        !Made.promises(Attribute::NoReturn) &&
        AnyPromises(Attribute::MustProgress))
      D.undefined("a call makes no progress");
    if (AnyPromises(Attribute::WillReturn))
      D.undefined("a willreturn call does not return");
    M.terminate(Ending::Aborted, Lane(8, 0));
    return;
  }
  if (any_of(M.Frames, [](const Frame &Running) {
        return isa<InvokeInst>(Running.At->Source);
      }))
    D.unsupported("unwinding into a landing pad is not modelled");
  else if (AnyPromises(Attribute::NoUnwind))
    D.undefined("a nounwind call unwinds");
  else if (!D.isWitness() && (AnyPromises(Attribute::DeadOnUnwind) ||
                              AnyPromises(Attribute::DeadOnReturn)))
    D.unsupported("unwinding past memory that is dead then is not modelled");
  D.stop(Ending::Unwound, "");
}

Lanes World::inventResult(const Call &Made, uint64_t Seed) {
  for (auto [Index, Row] : enumerate(Made.X))
    if (Made.Facts.parameter(Index).IsReturned) {
      if (Made.Site.getArgOperand(Index)->getType() != Made.Site.getType())
        M.D.unsupported(
            "a `returned` argument has another type than the result");
      return M.D.stopped() ? Lanes() : Lanes(Row);
    }

  Type *Ty = Made.Site.getType();
  AttributeSet Promised = Made.Facts.OfResult;
  Choices Random(Seed);
  if (In->World && Random.chance(15) &&
      !Promised.hasAttribute(Attribute::NoUndef))
    return M.poisonOf(Ty);
  if (In->World && Made.hasState() && !Promised.hasAttributes())
    for (auto [Index, Row] : enumerate(Made.X))
      if (Ty->isPointerTy() &&
          Made.Site.getArgOperand(Index)->getType() == Ty &&
          !Made.Site.isByValArgument(Index) &&
          capturesAll(Made.Facts.parameter(Index).Captures) &&
          Random.chance(25))
        return Lanes(Row);
  if (Ty->isPointerTy() && Made.hasState() &&
      (!In->World || Random.chance(75) ||
       (Promised.hasAttribute(Attribute::NoUndef) &&
        Promised.hasAttribute(Attribute::NonNull)))) {
    unsigned Space = Ty->getPointerAddressSpace();
    uint64_t Size = std::max(Promised.getDereferenceableBytes(),
                             Promised.getDereferenceableOrNullBytes());
    Align Alignment = Promised.getAlignment().valueOrOne();
    // In another world it is just as large and as aligned as it has to be.
    bool IsTight = In->World && Random.chance(50);
    Object *O = M.Mem.allocate(
        ObjectKind::Heap, IsTight ? Size : std::max(Size, ReturnedObjectSize),
        IsTight ? Alignment.value()
                : std::max<uint64_t>(BufferAlignment, Alignment.value()),
        &Made.Site, Space);
    if (O)
      O->Data.reset(O->Size, ByteKind::Plain, M.Layout.isBigEndian());
    return {M.Mem.pointerTo(O, Space)};
  }

  if (!Landmarks) {
    Landmarks.emplace();
    for (const Function &F : Source)
      for (const Instruction &I : instructions(F))
        if (const auto *Number = dyn_cast_or_null<ConstantInt>(
                isa<ICmpInst>(I) ? I.getOperand(1) : nullptr))
          Landmarks->push_back(Number->getValue());
  }
  Lanes Result;
  for (Type *Scalar : laneTypes(Ty)) {
    APInt Bits =
        Scalar->isFloatingPointTy()
            ? chooseFloat(Random, Scalar->getFltSemantics()).bitcastToAPInt()
            : chooseInteger(Random, M.Mem.widthOf(Scalar));
    if (In->World && !Landmarks->empty() && Random.chance(40))
      Bits = Random.pick(ArrayRef(*Landmarks)).sextOrTrunc(Bits.getBitWidth());
    if (Attribute Range = Promised.getAttribute(Attribute::Range);
        Range.isValid() &&
        Range.getRange().getBitWidth() == Bits.getBitWidth() &&
        !Range.getRange().contains(Bits))
      Bits = Range.getRange().getLower();
    Result.emplace_back(
        Scalar->isPointerTy() ? APInt::getZero(Bits.getBitWidth()) : Bits);
  }
  return Result;
}

/// What a callee that writes nothing leaves of the memory that it initializes.
static void forgetInitialized(Memory &Mem, const Lane &Pointer,
                              Attribute Initializes) {
  if (!Initializes.isValid())
    return;
  for (const ConstantRange &Range : Initializes.getInitializes())
    if (Memory::Located Place = Mem.locate(
            Memory::advance(Pointer, Range.getLower().getSExtValue()),
            (Range.getUpper() - Range.getLower()).getZExtValue(), 1,
            /*IsWrite=*/true))
      Place.Target->Data.forget(Place.Offset, Place.Size);
}

Lanes World::call(const CallBase &Site, const Function &Callee, Rows X) {
  Domain &D = M.D;
  if (M.HasMain || isReservedName(Callee.getName()) ||
      Site.hasFnAttr(Attribute::AllocKind) ||
      Site.hasFnAttr(Attribute::AllocSize) ||
      Site.hasFnAttr(Attribute::ReturnsTwice)) {
    D.unsupported("@" + Callee.getName() +
                  " is not part of the modelled C library");
    return {};
  }
  Call Made{Site, Callee, factsOf(Callee), X};
  D.Run.CalledUnknown = true;
  if (!Site.use_empty() || In->World)
    D.Run.Invented = &Callee;
  for (size_t Index = 0; Index < X.size(); ++Index) {
    if (!Made.isPointer(Index))
      continue;
    if (isModSet(Made.Facts.onArgument(Index)))
      D.Run.Invented = &Callee;
    for (AttributeList Promised :
         {Site.getAttributes(), Callee.getAttributes()})
      forgetInitialized(M.Mem, X[Index][0],
                        Promised.getParamAttr(Index, Attribute::Initializes));
  }

  if (Made.isEvent())
    record(Made);
  // Few sources leave all shared memory fixed, so this is for some worlds only.
  if (Made.hasState() && In->World % 8 == 2)
    learnAddresses(Made);
  // A call that may be removed or merged must depend on what it reads alone.
  std::optional<uint64_t> Key = Made.hasState()
                                    ? xxh3_64bits(Callee.getName()) + EventCalls
                                    : hashArguments(Made);
  Effects &Trace = D.Run.Trace;
  if (!Made.isEvent() && !Made.promises(Attribute::Speculatable))
    Trace.QuietCalls.try_emplace(Key.value_or(0), Callee.getName());
  if (Key && Trace.Hurdles.size() < MaxHurdles &&
      !is_contained(Trace.Hurdles, *Key) &&
      !(Made.promises(Attribute::WillReturn) &&
        Made.promises(Attribute::NoUnwind)))
    Trace.Hurdles.push_back(*Key);
  if (!Key && (In->World || In->LastCall))
    D.unsupported("@" + Callee.getName() +
                  " gets an argument that is no number");
  if (D.stopped())
    return {};

  if (Made.promises(Attribute::NoReturn) ||
      (In->LastCall && Key == In->LastCall)) {
    leaveForGood(Made);
    return {};
  }
  if (!Key) {
    Lanes Result = M.poisonOf(Site.getType());
    for (Lane &Unknown : Result)
      Unknown = D.uncertainPoison(Unknown.width());
    return Result;
  }
  if (!In->World)
    return inventResult(Made, *Key);
  // One that reads its state sees each call that has changed that.
  uint64_t Seed = scramble(*Key + In->World) +
                  (isRefSet(Made.Facts.onState()) ? EventCalls : 0) +
                  (Made.hasState() && In->World % 4 ? 0 : read(Made));
  write(Made, Seed);
  return D.stopped() ? Lanes() : inventResult(Made, ~Seed);
}

void World::readDevice(const Lane &Pointer, Type *Ty, Lanes &Row) {
  const Object *O = M.Mem.objectOf(Pointer);
  if (!In->World || !O || O->Kind != ObjectKind::Buffer ||
      !Ty->isIntOrIntVectorTy() || M.D.stopped())
    return;
  // LLVM may answer any other read with what a volatile load gave, as if that
  // were what the memory holds, and may drop a store that puts it back.
  if (!ReadsOnlyVolatile)
    ReadsOnlyVolatile = all_of(Source, [](const Function &F) {
      return all_of(instructions(F), [](const Instruction &I) {
        if (const auto *Store = dyn_cast<StoreInst>(&I))
          return Store->isVolatile() || isa<Constant>(Store->getValueOperand());
        return isa<LoadInst>(I) ? I.isVolatile() : !I.mayReadFromMemory();
      });
    });
  if (!*ReadsOnlyVolatile)
    return;
  // A volatile memcpy may become any number of loads.
  const Effects &Trace = M.D.Run.Trace;
  if (Trace.IsDenied || any_of(Trace.Events, [](const Event &Each) {
        return Each.Is == Event::Block;
      }))
    M.D.unsupported("what a volatile load gives here is not modelled");
  Choices Random(In->World + Trace.VolatileAccesses);
  for (Lane &L : Row)
    L = Lane(chooseInteger(Random, L.width()));
}
