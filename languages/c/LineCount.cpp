//===- LineCount.cpp - How much of a project has run ----------------------===//

#include "languages/c/LineCount.h"

using namespace dissent;

void LineCount::add(const OwnFunction &F) {
  for (const std::vector<int64_t> &Block : F.Blocks)
    for (int64_t Line : Block)
      HasRun.try_emplace({F.File, Line}, false);
}

void LineCount::markRun(const OwnFunction &F, size_t Block) {
  for (int64_t Line : F.Blocks[Block])
    if (auto Own = HasRun.find({F.File, Line}); Own != HasRun.end())
      Own->second = true;
}

std::pair<size_t, size_t> LineCount::missedIn(const OwnFunction &F) const {
  std::set<int64_t> Own;
  for (const std::vector<int64_t> &Block : F.Blocks)
    Own.insert(Block.begin(), Block.end());
  return {
      count_if(Own, [&](int64_t Line) { return !HasRun.at({F.File, Line}); }),
      Own.size()};
}
