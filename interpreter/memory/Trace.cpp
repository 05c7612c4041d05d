//===- Trace.cpp - Volatile and atomic accesses ---------------------------===//

#include "interpreter/memory/Memory.h"

using namespace dissent;

static uint8_t guaranteesOf(AtomicOrdering Ordering, SyncScope::ID Scope) {
  return (Ordering != AtomicOrdering::NotAtomic ? Indivisible : 0) |
         (isStrongerThanUnordered(Ordering) ? Monotonic : 0) |
         (isAcquireOrStronger(Ordering) ? Acquires : 0) |
         (isReleaseOrStronger(Ordering) ? Releases : 0) |
         (Ordering == AtomicOrdering::SequentiallyConsistent ? SeqCst : 0) |
         // How the other scopes nest is up to each target.
         (isStrongerThanUnordered(Ordering) && Scope != SyncScope::SingleThread
              ? CrossThread
              : 0);
}

static AtomicOrdering orderingOf(const Instruction &I, bool Wrote) {
  if (const auto *Load = dyn_cast<LoadInst>(&I))
    return Load->getOrdering();
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getOrdering();
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return Update->getOrdering();
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return Wrote ? Exchange->getSuccessOrdering()
                 : Exchange->getFailureOrdering();
  return cast<FenceInst>(I).getOrdering();
}

static Event volatileEvent(const Instruction &I, const Lane &Pointer,
                           uint64_t Size) {
  bool IsLoadOrStore = isa<LoadInst, StoreInst>(I);
  return {.Is = isa<CallBase>(I)   ? Event::Block
                : !IsLoadOrStore   ? Event::Update
                : isa<LoadInst>(I) ? Event::Load
                                   : Event::Store,
          .Size = Size,
          .IsScalar = IsLoadOrStore && Size <= 8 && isPowerOf2_64(Size) &&
                      !getLoadStoreType(&I)->isVectorTy() &&
                      !getLoadStoreType(&I)->isAggregateType(),
          .Arguments = {Pointer}};
}

void Memory::trace(const Instruction &I, const Lane &Pointer, uint64_t Size,
                   bool Wrote) {
  bool IsFence = isa<FenceInst>(I);
  const Object *O = IsFence ? nullptr : objectOf(Pointer);
  if (D.stopped() || (!O && !IsFence) || !Size != IsFence)
    return;
  Effects &Trace = D.Run.Trace;
  uint64_t Offset = O ? Pointer.Bits.getLimitedValue() - O->Address : 0;
  Trace.IsDenied |=
      (I.isVolatile() || IsFence) && Promises.forbidsSideEffects();

  if (I.isVolatile() && Trace.VolatileAccesses++ < MaxTracedAccesses) {
    Event &New = Trace.Events.emplace_back(volatileEvent(I, Pointer, Size));
    if (Wrote && New.Is != Event::Block) {
      auto Left = std::make_shared<Contents>();
      Left->reset(Size, ByteKind::Plain, Layout.isBigEndian());
      Left->copy(0, O->Data, Offset, Size);
      New.Seen.push_back({0, std::move(Left)});
    }
  }

  if (!I.isAtomic() || (O && !O->Shared) ||
      Trace.Atomics.size() == MaxTracedAccesses)
    return;
  Atomic New{O ? O->Name : "",
             Offset,
             Size,
             /*Reads=*/!isa<StoreInst, FenceInst>(I),
             Wrote,
             guaranteesOf(orderingOf(I, Wrote),
                          getAtomicSyncScopeID(&I).value_or(SyncScope::System)),
             &I};
  // A seq_cst load releases nothing, and such a store acquires nothing.
  if (!IsFence)
    New.Guarantees &=
        ~((New.Reads ? 0 : Acquires) | (New.Writes ? 0 : Releases));
  if (New.Guarantees & Releases)
    Heap.Epoch = std::min(Heap.Epoch + 1, LastEpoch);
  Trace.Atomics.push_back(std::move(New));
}
