//===- Objects.cpp - Allocations, their addresses and provenance ----------===//

#include "interpreter/memory/Objects.h"
#include "program/Case.h"

using namespace dissent;

// Everything but a 64-bit heap lies below 4 GiB, so one layout serves 32-bit
// targets, and casts to a GPU's 32-bit address spaces lose nothing.
static constexpr uint64_t StaticBase = 0x10000, StackBase = 0x5000'0000,
                          HeapBase = 0xa000'0000, Heap32Limit = 0xffff'0000;
/// Keeps one object's end from being the next one's start.
static constexpr uint64_t Gap = 8;
static constexpr int64_t MinCollectionInterval = 4096;

Objects::Objects(const DataLayout &Layout)
    : BigEndian(Layout.isBigEndian()),
      HeapLimit(Layout.getPointerSizeInBits() < 64 ? Heap32Limit
                                                   : uint64_t(1) << 47),
      Nodes(1), NextStatic(StaticBase), NextHeap(HeapBase),
      NodesUntilCollection(MinCollectionInterval) {}

ProvenanceId Objects::addNode(const ProvenanceNode &Node) {
  --NodesUntilCollection;
  if (FreeNodes.empty()) {
    Nodes.push_back(Node);
    return Nodes.size() - 1;
  }
  ProvenanceId Id = FreeNodes.back();
  FreeNodes.pop_back();
  Nodes[Id] = Node;
  return Id;
}

Object *Objects::allocate(ObjectKind Kind, uint64_t Size, uint64_t Alignment,
                          const Value *Origin) {
  bool OnStack = Kind == ObjectKind::Stack, OnHeap = Kind == ObjectKind::Heap;
  uint64_t StackTop = Stack.empty()
                          ? StackBase
                          : Stack.back()->Address + Stack.back()->Size + Gap;
  uint64_t &Next = OnStack ? StackTop : OnHeap ? NextHeap : NextStatic;
  // No better aligned than promised, so that an overstated alignment shows.
  uint64_t Address = alignTo(Next, 2 * Alignment, Alignment);
  if (Size > MaxProgramMemory - LiveBytes ||
      Address + Size >= (OnStack  ? HeapBase
                         : OnHeap ? HeapLimit
                                  : PinnedBase))
    return nullptr;
  Next = Address + Size + Gap;
  LiveBytes += Size;

  if (Spare.empty())
    Spare.push_back(Owned.emplace_back(std::make_unique<Object>()).get());
  Object *O = Spare.back();
  Spare.pop_back();
  *O = {.Address = Address,
        .Size = Size,
        .Kind = Kind,
        .Data = std::move(O->Data),
        .Alignment = Alignment,
        .Serial = NextSerial++,
        .Root = addNode({O}),
        .Origin = Origin};
  O->Data.reset(Size, ByteKind::Uninitialized, BigEndian);
  if (OnStack) {
    Stack.push_back(O);
    PeakStackBytes = std::max(PeakStackBytes, Next - StackBase);
  } else {
    Placed[Address] = O;
  }
  return O;
}

void Objects::pin(Object &O, uint64_t Address) {
  Placed.erase(O.Address);
  Placed[O.Address = Address] = &O;
  // No other layout is possible, so it is as aligned as that address is.
  O.Alignment = uint64_t(1) << 31;
  O.Pinned = true;
}

void Objects::release(Object &O) {
  O.Alive = false;
  O.Released = true;
  LiveBytes -= O.Size;
  if (O.Kind != ObjectKind::Stack)
    Placed.erase(O.Address);
  // Small buffers are worth keeping for the next object.
  constexpr uint64_t KeptSize = 256;
  if (O.Size > KeptSize) {
    O.Data = {};
    O.Tags = {};
  }
}

void Objects::popStack(size_t Height) {
  for (; Stack.size() > Height; Stack.pop_back())
    release(*Stack.back());
}

ProvenanceId Objects::derive(ProvenanceId Parent, ParameterGuard *Guard) {
  ModRefInfo Allowed = Nodes[Parent].Allowed;
  bool FromNull = Nodes[Parent].FromNull;
  // Skip finished calls, or `p = f(p)` in a loop would build an endless chain.
  while (Nodes[Parent].Parent && !Nodes[Parent].Guard) {
    Parent = Nodes[Parent].Parent;
    Allowed &= Nodes[Parent].Allowed;
  }
  return addNode({Nodes[Parent].Target, Parent, Guard, Allowed, FromNull});
}

Object *Objects::find(uint64_t Address) const {
  Object *Found = nullptr;
  if (Address >= StackBase && Address < HeapBase) {
    auto After = partition_point(
        Stack, [&](const Object *O) { return O->Address <= Address; });
    if (After != Stack.begin())
      Found = *std::prev(After);
  } else if (auto After = Placed.upper_bound(Address);
             After != Placed.begin()) {
    Found = std::prev(After)->second;
  }
  return Found && Found->contains(Address, 0) ? Found : nullptr;
}

void Objects::seal() {
  SealedNodes = Nodes.size();
  SealedStatic = NextStatic;
  SealedBytes = LiveBytes;
}

void Objects::recycle(ProvenanceId Id) {
  ProvenanceNode &Node = Nodes[Id];
  if (Node.Target && !Node.Parent)
    Spare.push_back(Node.Target);
  Node = {};
}

void Objects::rewind() {
  for (ProvenanceId Id = SealedNodes; Id < Nodes.size(); ++Id)
    recycle(Id);
  Nodes.resize(SealedNodes);
  FreeNodes.clear();
  Stack.clear();
  Placed.erase(Placed.lower_bound(SealedStatic), Placed.end());
  NextStatic = SealedStatic;
  NextHeap = HeapBase;
  LiveBytes = SealedBytes;
  PeakStackBytes = Epoch = 0;
  NodesUntilCollection = MinCollectionInterval;
}

void Objects::collect(ArrayRef<ProvenanceId> Roots) {
  std::vector<bool> Reached(Nodes.size());
  size_t Work = Nodes.size() - FreeNodes.size() + Roots.size();
  auto Mark = [&](ProvenanceId Id) {
    // A register that has not been written yet may hold a stale number.
    for (; Id && Id < Nodes.size() && !Reached[Id]; Id = Nodes[Id].Parent)
      Reached[Id] = true;
  };
  for_each(Roots, Mark);
  for (auto [Id, Node] : enumerate(Nodes)) {
    if (Node.Guard)
      Mark(Id);
    if (Node.Target && !Node.Parent && !Node.Target->Released) {
      Mark(Id);
      Node.Target->Data.forEachProvenance(Mark);
    }
  }
  for (ProvenanceId Id = SealedNodes; Id < Nodes.size(); ++Id) {
    if (Reached[Id] || !Nodes[Id].Target)
      continue;
    recycle(Id);
    FreeNodes.push_back(Id);
    --Work;
  }
  // Wait in proportion to what was scanned, which keeps the total linear.
  NodesUntilCollection =
      std::max<int64_t>(MinCollectionInterval, int64_t(Work + LiveBytes / 64));
}
