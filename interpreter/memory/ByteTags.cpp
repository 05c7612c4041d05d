//===- ByteTags.cpp - The !tbaa tags of an object's bytes -----------------===//

#include "interpreter/memory/ByteTags.h"

using namespace llvm;
using namespace dissent;

/// A larger object is an array, and has few types.
static constexpr uint64_t LargestWithTwoBytes = 1 << 24;

bool ByteTags::visit(uint64_t ObjectSize, uint64_t Offset, uint64_t Size,
                     function_ref<void(Pair &)> Change) {
  size_t Width = ObjectSize > LargestWithTwoBytes ? 1 : 2;
  if (Pairs.empty()) {
    Pairs.emplace_back();
    Numbers.assign(Width * ObjectSize, 0);
  }
  size_t Old = SIZE_MAX, New = 0;
  for (uint8_t *At = Numbers.data() + Width * Offset; Size--; At += Width) {
    if (size_t Own = At[0] + (Width > 1 ? At[1] << 8 : 0);
        std::exchange(Old, Own) != Own) {
      Pair Tags = Pairs[Own];
      Change(Tags);
      HasStored |= Tags.Stored != nullptr;
      New = Tags == Pairs[Own] ? Own : find(Pairs, Tags) - Pairs.begin();
      if (New >> 8 * Width)
        return false;
      if (New == Pairs.size())
        Pairs.push_back(Tags);
    }
    At[Width - 1] = New >> 8;
    At[0] = New;
  }
  return true;
}
