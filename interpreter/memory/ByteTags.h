//===- ByteTags.h - The !tbaa tags of an object's bytes ---------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_MEMORY_BYTETAGS_H
#define DISSENT_INTERPRETER_MEMORY_BYTETAGS_H

#include "program/LLVM.h"

namespace dissent {

/// A byte or two for each byte of the object, however long the tags are.
class ByteTags {
public:
  struct Pair {
    /// That of the last store, and in the source the narrowest of any access.
    const MDNode *Stored = nullptr, *Accessed = nullptr;
    bool operator==(const Pair &) const = default;
  };

  bool hasStored() const { return HasStored; }
  void clear() {
    Numbers.clear();
    Pairs.clear();
    HasStored = false;
  }

  /// Lets \p Change see and change the tags of each run of like bytes. False if
  /// the object has too many different ones.
  bool visit(uint64_t ObjectSize, uint64_t Offset, uint64_t Size,
             function_ref<void(Pair &)> Change);

private:
  std::vector<uint8_t> Numbers;
  std::vector<Pair> Pairs;
  bool HasStored = false;
};

} // namespace dissent

#endif
