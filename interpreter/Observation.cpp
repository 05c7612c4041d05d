//===- Observation.cpp - From the end of a run to its outcome -------------===//

#include "interpreter/Machine.h"

using namespace dissent;

/// Each call keeps a copy.
static constexpr uint64_t MaxObservedBytes = 16 << 20;

void Machine::forEachObserved(function_ref<void(ProvenanceId)> Visit) const {
  const Outcome &Run = D.Run;
  auto InRow = [&](ArrayRef<Lane> Row) {
    for (const Lane &L : Row)
      if (L.Provenance)
        Visit(L.Provenance);
  };
  auto InViews = [&](ArrayRef<View> Views) {
    for (const View &Seen : Views) {
      if (Seen.Object)
        Visit(Seen.Object);
      Seen.Data->forEachProvenance(Visit);
    }
  };
  InRow(Run.Result);
  InRow(Outside.captured());
  InViews(Run.Escaped);
  for (const Event &Each : Run.Trace.Events) {
    InRow(Each.Arguments);
    InViews(Each.Seen);
  }
  for (const Region &Seen : Run.Memory)
    Seen.Data->forEachProvenance(Visit);
}

void Machine::observeMemory() {
  Outcome &Run = D.Run;
  auto TakeFootprints = [&](Object &O) {
    if (!O.Footprints.empty())
      Run.Trace.Footprints[O.Name] = std::exchange(O.Footprints, {});
  };
  for (const auto &[O, Initial] : Variables) {
    const auto *G = cast<GlobalVariable>(O->Origin);
    TakeFootprints(*O);
    if (O->Name.empty())
      Run.LeftHiddenState |= O->Written;
    else if (!HasMain && O->Written && O->Size > MaxObservedBytes) {
      Run.How = Ending::Unsupported;
      Run.Why = formatv("it writes to {0}, which is larger than the limit of "
                        "{1} MiB for a variable that callers see",
                        O->Name, MaxObservedBytes >> 20);
    } else if (!HasMain && !(O->Opaque && G->hasInitializer()))
      Run.Memory.push_back(
          {O->Name, O->Written ? std::make_shared<Contents>(O->Data) : Initial,
           O->Written,
           G->isDeclaration() || G->isDiscardableIfUnused() ? Initial
                                                            : nullptr});
  }
  for (Object *O : Buffers)
    if (O->Kind == ObjectKind::Buffer) {
      TakeFootprints(*O);
      Run.Memory.push_back(
          {O->Name, std::make_shared<Contents>(O->Data), O->Written});
    }

  if (!HasMain && Library.Errno && (Run.UsedErrno || D.isWitness()))
    Run.Memory.push_back({"errno",
                          std::make_shared<Contents>(Library.Errno->Data),
                          /*Written=*/true});

  SmallVector<ProvenanceId> Roots;
  auto AddRoot = [&](ProvenanceId Id) {
    if (Id && Heap.target(Id).Name.empty())
      Roots.push_back(Id);
  };
  for (const Lane &L : Run.Result)
    AddRoot(L.Provenance);
  for (const Region &Seen : Run.Memory)
    Seen.Data->forEachProvenance(AddRoot);
  Outside.view(
      Roots, /*Follows=*/true,
      [](const Object &O) { return O.Kind == ObjectKind::Heap; }, Run.Escaped);

  forEachObserved([&](ProvenanceId Id) {
    if (!Run.Pointees.contains(Id))
      Run.Pointees.emplace(Id, Heap.target(Id).placement());
  });
  for (const Event &Each : Run.Trace.Events)
    for (ProvenanceId Id : Each.Revealed)
      Run.Pointees.emplace(Id, Heap.target(Id).placement());
  if (D.isReference())
    return;
  SmallVector<uint64_t, 4> Addresses(
      map_range(Buffers, [](const Object *O) { return O->Address; }));
  Run.AddressOf = [this, Addresses](StringRef Name) -> std::optional<uint64_t> {
    size_t Index = 0;
    if (Name.consume_front("buffer") && to_integer(Name, Index))
      return Addresses[Index];
    auto Found = StaticAddresses.find(Name);
    return Found == StaticAddresses.end() ? std::nullopt
                                          : std::optional(Found->second);
  };
}
