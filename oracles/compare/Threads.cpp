//===- Threads.cpp - What another thread could see ------------------------===//
//
// A compiler may merge or drop atomic accesses in ways that no list covers. So
// these rules object only to what stays, and is weaker than any that the source
// had.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Outcome.h"
#include "oracles/compare/Comparison.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

static std::string describeAtomic(const Atomic &Each) {
  return describeInstruction(*Each.By);
}

static bool overlaps(const Atomic &A, const Atomic &B) {
  return A.Object == B.Object && A.Offset < B.Offset + B.Size &&
         B.Offset < A.Offset + A.Size;
}

/// The union of the footprints on the bytes of \p Where.
static uint8_t footprintsOn(const Effects &Trace, const Atomic &Where) {
  auto All = Trace.Footprints.find(Where.Object);
  uint8_t Union = 0;
  if (All != Trace.Footprints.end() &&
      Where.Offset + Where.Size <= All->second.size())
    for (uint8_t Byte : ArrayRef(All->second).slice(Where.Offset, Where.Size))
      Union |= Byte;
  return Union;
}

/// What the access \p Index guarantees with the help of the fences around it.
static uint8_t withFences(ArrayRef<Atomic> All, size_t Index) {
  uint8_t Own = All[Index].Guarantees;
  for (auto [At, Other] : enumerate(All))
    if (Other.Object.empty() && (Own & Monotonic) &&
        (Other.Guarantees & CrossThread) >= (Own & CrossThread))
      Own |= Other.Guarantees & (SeqCst | (At < Index ? Releases : Acquires));
  return Own;
}

/// Where both have the same accesses and fences, each must be as strong.
bool Comparison::compareInOrder() {
  ArrayRef<Atomic> Old = Source.Trace.Atomics, New = Target.Trace.Atomics;
  auto Shape = [](const Atomic &Each) {
    return std::tie(Each.Object, Each.Offset, Each.Size, Each.Reads,
                    Each.Writes);
  };
  if (!equal(Old, New, [&](const Atomic &A, const Atomic &B) {
        return Shape(A) == Shape(B);
      }))
    return true;
  bool CountsAlike = true;
  for (auto [Index, Wanted, Got] : enumerate(Old, New)) {
    CountsAlike &=
        (Wanted.Guarantees & Releases) == (Got.Guarantees & Releases);
    // An unordered load may have moved, so its place does not say which it is.
    auto IsUnorderedLoad = [&](const Atomic &Each) {
      return Shape(Each) == Shape(Got) && Each.Reads &&
             !(Each.Guarantees & Monotonic);
    };
    if (!(Wanted.Guarantees & ~Got.Guarantees) ||
        (IsUnorderedLoad(Got) && any_of(Old, IsUnorderedLoad)))
      continue;
    // Of two fences in a row, one does the work of both.
    auto IsFence = [&](size_t At) {
      return At < New.size() && New[At].Object.empty();
    };
    if (IsFence(Index) ? !IsFence(Index - 1) && !IsFence(Index + 1)
                       : Wanted.Guarantees & ~withFences(New, Index))
      return differInEffect("an ordering is weakened",
                            "atomic operation " + Twine(Index + 1),
                            describeAtomic(Wanted), describeAtomic(Got));
  }

  for (const auto &[Name, Got] : Target.Trace.Footprints) {
    auto Wanted = Source.Trace.Footprints.find(Name);
    if (!CountsAlike || Wanted == Source.Trace.Footprints.end())
      continue;
    for (auto [Offset, Before, After] :
         zip(seq<size_t>(~0U), Wanted->second, Got))
      if ((Before & PlainWrite) && !((Before | After) & AtomicWrite) &&
          After >> EpochShift > Before >> EpochShift)
        return differInEffect(
            "a store moves past a release",
            "the last store to byte " + Twine(Offset) + " of " + Name,
            formatv("before release {0}", (Before >> EpochShift) + 1),
            "after it");
  }
  return true;
}

/// If all sequentially consistent accesses stay, so must their order.
bool Comparison::compareTotalOrder() {
  auto Ordered = [](const Effects &Trace) {
    return filter_to_vector(Trace.Atomics, [](const Atomic &Each) {
      return !Each.Object.empty() && (Each.Guarantees & SeqCst);
    });
  };
  auto Same = [](const Atomic &A, const Atomic &B) {
    return overlaps(A, B) && A.Writes == B.Writes;
  };
  auto Old = Ordered(Source.Trace), New = Ordered(Target.Trace);
  auto [Wanted, Got] =
      std::mismatch(Old.begin(), Old.end(), New.begin(), New.end(), Same);
  // One that was weaker in the source may have been strengthened.
  if (Wanted == Old.end() || Old.size() != Source.Trace.Atomics.size() ||
      !std::is_permutation(Wanted, Old.end(), Got, New.end(), Same))
    return true;
  return differInEffect("atomic accesses are reordered",
                        "atomic operation " + Twine(Wanted - Old.begin() + 1),
                        describeAtomic(*Wanted), describeAtomic(*Got));
}

/// The reads, or the \p Writes, of the bytes that \p Permitted accesses.
bool Comparison::compareLocation(const Atomic &Permitted, bool Writes) {
  uint8_t Plain = Writes ? PlainWrite : PlainRead;
  auto Counts = [&](const Atomic &Each) {
    return overlaps(Each, Permitted) && (Writes ? Each.Writes : Each.Reads);
  };
  if (footprintsOn(Source.Trace, Permitted) & Plain)
    return true;
  uint8_t Weakest = ~(Writes ? Acquires : Releases);
  bool OnlyUpdates = true;
  for (const Atomic &Each : make_filter_range(Source.Trace.Atomics, Counts)) {
    if (Each.Offset != Permitted.Offset || Each.Size != Permitted.Size)
      return true;
    Weakest &= Each.Guarantees;
    OnlyUpdates &= Each.Reads;
  }

  std::string Place = formatv("how byte {0} of {1} is {2}", Permitted.Offset,
                              Permitted.Object, Writes ? "written" : "read");
  // Another thread could see a further store, or lose its own to it.
  if (Writes && (Weakest & Monotonic) &&
      count_if(Target.Trace.Atomics, [&](const Atomic &Each) {
        return Counts(Each) && !Each.Reads && Each.Offset == Permitted.Offset;
      }) > count_if(Source.Trace.Atomics, Counts))
    return differInEffect("a store is added", Place, describeAtomic(Permitted),
                          "more stores than that");
  const Atomic *Lesser = nullptr;
  bool HasEqual = false;
  for (auto [Index, Each] : enumerate(Target.Trace.Atomics)) {
    if (!Counts(Each))
      continue;
    if (Each.Offset > Permitted.Offset ||
        Each.Offset + Each.Size < Permitted.Offset + Permitted.Size)
      return differInEffect("an atomic access is split", Place,
                            describeAtomic(Permitted), describeAtomic(Each));
    // Only an exchange can do without the old value.
    const auto *Update = dyn_cast<AtomicRMWInst>(Permitted.By);
    if (Writes && OnlyUpdates && !Each.Reads && Update &&
        Update->getOperation() != AtomicRMWInst::Xchg &&
        any_of(Target.Trace.Atomics,
               [&](const Atomic &Other) {
                 return overlaps(Other, Permitted) && !Other.Writes;
               }) &&
        all_of(Source.Trace.Atomics, [&](const Atomic &Other) {
          return !overlaps(Other, Permitted) || Other.Writes;
        }))
      return differInEffect("an atomic access is split", Place,
                            describeAtomic(Permitted),
                            "a load, and then " + describeAtomic(Each));
    if (Weakest & ~withFences(Target.Trace.Atomics, Index))
      Lesser = &Each;
    else
      HasEqual = true;
  }
  // A load beside a good one may be speculated, and its value unused.
  if (HasEqual && !Writes)
    return true;
  if (footprintsOn(Target.Trace, Permitted) & Plain)
    return differInEffect("an access is no longer atomic", Place,
                          describeAtomic(Permitted),
                          "by an access that is not atomic");
  return HasEqual || !Lesser ||
         differInEffect("an ordering is weakened", Place,
                        describeAtomic(Permitted), describeAtomic(*Lesser));
}

/// The caller may have atomic accesses on either side of a fence.
bool Comparison::compareFences() {
  uint8_t Kept = 0, KeptAcrossThreads = 0;
  for (const Atomic &Each : Target.Trace.Atomics)
    if (Each.Object.empty()) {
      Kept |= Each.Guarantees;
      KeptAcrossThreads |= Each.Guarantees & CrossThread ? Each.Guarantees : 0;
    }
  for (const Atomic &Each : Source.Trace.Atomics)
    if (Each.Object.empty() &&
        (Each.Guarantees &
         ~(Each.Guarantees & CrossThread ? KeptAcrossThreads : Kept)))
      return differInEffect("a fence is lost or weakened", "the fences",
                            describeAtomic(Each), "none as strong");
  return true;
}

/// Even one that leaves the value alone can undo another thread's store.
bool Comparison::compareStores() {
  for (const auto &[Name, Got] : Target.Trace.Footprints) {
    auto Wanted = Source.Trace.Footprints.find(Name);
    // In a main, only what the source uses is known to be the same object.
    if (Wanted == Source.Trace.Footprints.end()
            ? none_of(Source.Memory,
                      [&](const Region &Each) { return Each.Name == Name; })
            : Wanted->second.size() != Got.size())
      continue;
    for (auto [Offset, After] : enumerate(Got)) {
      if (!(After & (PlainWrite | AtomicWrite)) ||
          (Wanted != Source.Trace.Footprints.end() &&
           (Wanted->second[Offset] & (PlainWrite | AtomicWrite))))
        continue;
      // An update that keeps the value undoes nothing.
      Atomic Byte{Name, Offset, 1};
      if ((After & PlainWrite) ||
          any_of(Target.Trace.Atomics, [&](const Atomic &Each) {
            return overlaps(Each, Byte) && !Each.Reads;
          }))
        return differInEffect("a store is added",
                              "byte " + Twine(Offset) + " of " + Name +
                                  ", which other threads can reach",
                              "no store", "a store");
    }
  }
  return true;
}

bool Comparison::compareForThreads() {
  const Effects &Old = Source.Trace, &New = Target.Trace;
  if (!New.IsRecorded)
    return true;
  if (!compareStores())
    return false;
  if (Old.Atomics.empty() || Old.IsDenied ||
      std::max(Old.Atomics.size(), New.Atomics.size()) == MaxTracedAccesses)
    return true;
  std::set<std::tuple<StringRef, uint64_t, bool>> Compared;
  for (const Atomic &Each : Old.Atomics)
    for (bool Writes : {false, true})
      if ((Writes ? Each.Writes : Each.Reads) &&
          Compared.emplace(Each.Object, Each.Offset, Writes).second &&
          !compareLocation(Each, Writes))
        return false;
  return compareFences() && compareInOrder() && compareTotalOrder();
}
