//===- Objects.h - Allocations, their addresses and provenance --*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_MEMORY_OBJECTS_H
#define DISSENT_INTERPRETER_MEMORY_OBJECTS_H

#include "interpreter/Outcome.h"
#include "interpreter/memory/ByteTags.h"
#include "interpreter/memory/Contents.h"

namespace dissent {

enum class ObjectKind : uint8_t {
  Global,
  /// A function or a block address.
  Code,
  /// Memory that an input provides.
  Buffer,
  Stack,
  Heap
};

struct Object {
  uint64_t Address = 0, Size = 0;
  /// False outside a stack object's lifetime, and once it is released.
  bool Alive = true;
  bool Released = false, ReadOnly = false, Written = false;

  /// May share its address with another object (`unnamed_addr`).
  bool Mergeable = false;
  /// Defined elsewhere, with contents that nothing tells us.
  bool Opaque = false;
  /// Its address is part of the input.
  bool Pinned = false;
  /// The outermost call's parameters keep it from everything else meanwhile.
  bool Private = false;
  /// Other threads can reach it, so a run keeps its footprints.
  bool Shared = false;
  ObjectKind Kind = ObjectKind::Global;
  Contents Data;
  uint64_t Alignment = 1;
  /// Counts up, so it tells whether the object is younger than a call.
  uint64_t Serial = 0;
  unsigned Segment = 0;
  ProvenanceId Root = 0;
  /// The variable for its address, once a program has looked at that.
  TermId AddressTerm = 0;
  const Value *Origin = nullptr;
  /// The same in the source and the optimized module; empty if callers cannot
  /// name the object.
  std::string Name;
  ByteTags Tags;

  /// One Footprint for each byte, once a run has touched any.
  std::vector<uint8_t> Footprints;

  /// \p Kinds are bits of Footprint, and \p Epoch counts the releases so far.
  void leaveFootprints(uint64_t Offset, uint64_t Length, uint8_t Kinds,
                       unsigned Epoch) {
    if (!Shared)
      return;
    Footprints.resize(Size);
    // What no other thread may look at can be written at any time.
    uint8_t Now = (Private ? LastEpoch : Epoch) << EpochShift;
    for (uint8_t &Byte : MutableArrayRef(Footprints).slice(Offset, Length))
      Byte = Kinds & (PlainWrite | AtomicWrite)
                 ? Byte % (1 << EpochShift) | Kinds | Now
                 : Byte | Kinds;
  }
  Placement placement() const {
    // A mergeable constant may end up anywhere.
    return {Mergeable && ReadOnly ? "" : Name, Address, Size, Serial,
            Size && !Mergeable && !ReadOnly,   Alive};
  }
  bool contains(uint64_t At, uint64_t Length) const {
    return At - Address <= Size && Length <= Size - (At - Address);
  }
};

struct ParameterGuard;

/// A pointer's right to an object. Passing the pointer to a parameter with
/// attributes derives a new right, so that its accesses can be told apart.
struct ProvenanceNode {
  Object *Target = nullptr;
  ProvenanceId Parent = 0;
  /// Set while the call that derived this node runs.
  ParameterGuard *Guard = nullptr;
  /// What `captures` has left of the right after that call.
  ModRefInfo Allowed = ModRefInfo::ModRef;
  /// The pointer is an offset from null: it has the object's address, and no
  /// right to it.
  bool FromNull = false;
};

/// The most memory that a program may hold at once.
constexpr uint64_t MaxProgramMemory = uint64_t(1) << 30;

class Objects {
public:
  explicit Objects(const DataLayout &Layout);

  /// Null if the program would pass MaxProgramMemory, or run out of addresses.
  Object *allocate(ObjectKind Kind, uint64_t Size, uint64_t Alignment,
                   const Value *Origin);
  /// Moves \p O, the newest object, to \p Address for good.
  void pin(Object &O, uint64_t Address);
  void release(Object &O);
  /// Releases all but the oldest \p Height stack objects.
  void popStack(size_t Height);
  size_t stackHeight() const { return Stack.size(); }
  uint64_t peakStackBytes() const { return PeakStackBytes; }
  uint64_t nextSerial() const { return NextSerial; }

  ProvenanceNode &node(ProvenanceId Id) { return Nodes[Id]; }
  Object &target(ProvenanceId Id) const { return *Nodes[Id].Target; }
  ProvenanceId derive(ProvenanceId Parent, ParameterGuard *Guard);
  /// The object at \p Address, for a pointer that has lost its provenance.
  Object *find(uint64_t Address) const;

  /// Makes the present objects the ones that every run starts with.
  void seal();
  /// Drops all other objects.
  void rewind();

  bool wantsCollection() const { return NodesUntilCollection <= 0; }
  /// Recycles released objects and derived rights that no pointer refers to,
  /// so that long runs need no more memory than short ones. \p Roots are the
  /// pointers outside memory.
  void collect(ArrayRef<ProvenanceId> Roots);

  /// The releases and release fences of this run, up to LastEpoch.
  unsigned Epoch = 0;

private:
  ProvenanceId addNode(const ProvenanceNode &Node);
  void recycle(ProvenanceId Id);

  bool BigEndian;
  uint64_t HeapLimit;
  std::vector<ProvenanceNode> Nodes;
  std::vector<ProvenanceId> FreeNodes;
  std::vector<std::unique_ptr<Object>> Owned;
  std::vector<Object *> Spare, Stack;
  /// Everything but the stack, by address.
  std::map<uint64_t, Object *> Placed;
  uint64_t NextStatic, NextHeap, NextSerial = 0;
  uint64_t LiveBytes = 0, PeakStackBytes = 0;
  int64_t NodesUntilCollection;
  size_t SealedNodes = 1;
  uint64_t SealedStatic = 0, SealedBytes = 0;
};

} // namespace dissent

#endif
