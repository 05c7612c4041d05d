//===- Coverage.h - Which blocks of the compiler have run -------*- C++ -*-===//
//
// Distributions ship LLVM without instrumentation. So we keep a copy of its
// code in shared memory, with `int3` on the first byte of each block. A process
// that is about to compile maps the copy over the real code. The first to reach
// a block puts the byte back, for all processes, and records it. Dissent's own
// calls into LLVM run the real code, and so use up no breakpoint.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_COVERAGE_COVERAGE_H
#define DISSENT_TOOLCHAIN_COVERAGE_COVERAGE_H

#include "toolchain/binary/Image.h"
#include "toolchain/coverage/Instrument.h"

#include "toolchain/preload/Protocol.h"
#include "llvm/ADT/Sequence.h"
#include <atomic>

namespace dissent {

class Compiler;

/// What one process's children reached that nothing had reached before.
struct Discovery {
  /// In the order reached.
  std::vector<uint32_t> Blocks;
  /// For each, the function that was being compiled, or "" if that is not
  /// known.
  std::vector<std::string> Functions;
  /// After keepCallers(), for each: the calls that it ran under, innermost
  /// first.
  std::vector<std::vector<CodeSite>> Callers;
};

/// All processes forked after open() share one record of what has run.
class Coverage final : public Instrument {
public:
  /// Fails, with the reason, where coverage of \p Tools cannot be had.
  static Expected<std::unique_ptr<Coverage>> open(const Compiler &Tools);
  /// For the same code, with a record of its own and breakpoints on \p Blocks.
  std::unique_ptr<Coverage> watchApart(ArrayRef<uint32_t> Blocks) const;
  Coverage(const Coverage &) = delete;
  Coverage &operator=(const Coverage &) = delete;
  ~Coverage() override;

  size_t blockCount() const { return Reached.size(); }
  size_t reachedCount() const { return *Total; }
  /// Names this build of the compiler, for which alone block numbers hold.
  const std::string &buildId() const { return BuildId; }
  /// Whether blocks are places in the code, and not a build's own counters.
  bool hasSites() const { return Counters.empty(); }
  CodeSite siteOf(uint32_t Block) const;

  /// Those that lie in \p Part of \p In.
  iota_range<uint32_t> blocksIn(const Image &In, Image::Range Part) const;

  /// Call before a fork that will call begin(), or that starts a tool.
  void prepareFork();
  /// What this process's children have found since the last call.
  Discovery takeDiscovery();
  /// Has runs record their call stacks, which takes time, until that is taken.
  void keepCallers();
  /// Makes \p Blocks count as new again.
  void forget(ArrayRef<uint32_t> Blocks);
  void forgetAll();
  /// From now on \p Blocks, and no others, are found for each function that
  /// reaches them and not only for the first.
  void repeat(ArrayRef<uint32_t> Blocks);
  /// Whether the branch that ends \p Block leads to one that has not run.
  bool hasGoneOneWay(uint32_t Block) const;
  /// Has the next run read what the branches of \p Blocks compare, as many as
  /// there is room for. Gives whether any compares integers.
  bool watchComparisons(ArrayRef<uint32_t> Blocks);
  /// Those that have run since. The others are watched no longer.
  std::vector<CodeComparison> takeComparisons();
  /// One bit for each block.
  std::string save() const;
  /// Counts the blocks of an earlier save() as reached.
  void restore(StringRef Bits);

  /// In a fork, before LLVM installs its crash handlers. They put back the
  /// handler that they found before they print the stack, which may trap.
  void watchTraps();
  void begin() override;
  void end() override;
  void setUp(function_ref<void()> Work) override {
    begin();
    Work();
    end();
    credit("");
  }
  void credit(StringRef Function) override;

  /// Whether a tool of another build is to log its passes, which takes time, so
  /// that each block can be credited to a function. By default a few are.
  std::optional<bool> NamesFunctions;
  /// Credits what such a tool has just reached, by the passes that it has
  /// logged on its standard error. Gives that without the log.
  std::string creditByLog(StringRef Errors);

  /// What a tool's process needs to do the same.
  int breakpointFile() const { return CopyFile; }
  int tallyFile() const { return TallyFile; }

private:
  struct Part {
    const Image *In;
    MappedCode Code;
    /// In a fork: where each of the two waits while the other runs.
    void *RealAside = nullptr, *CopyAside = nullptr;
  };

  Coverage() = default;
  Error setBreakpoints(ArrayRef<const Image *> Images);
  const Part &partAt(uint32_t Offset) const;
  CodeSite siteAt(uint32_t Offset) const;
  void disarm(uint32_t Offset);
  void creditUpTo(uint32_t Count, StringRef Function);
  bool markReached(uint32_t Block);
  static void onTrap(int Signal, siginfo_t *, void *Context);

  std::string BuildId;
  MutableArrayRef<std::atomic<bool>> Reached;
  std::atomic<uint32_t> *Total = nullptr;
  /// Shared with this process's children, and with no other process.
  Tally *Own = nullptr;
  int TallyFile = -1;
  pid_t Owner = 0;

  /// A library that was built with coverage counts for itself.
  MutableArrayRef<uint8_t> Counters;
  /// Otherwise: the copy of all images' code, and each block's offset in it.
  std::vector<Part> Parts;
  MutableArrayRef<uint8_t> Copy;
  int CopyFile = -1;
  std::vector<uint32_t> Offsets;
};

/// The pages of each of \p Images, one after another in the copy.
std::vector<CodePages> layOutCode(ArrayRef<const Image *> Images);

/// Where this process has \p Site, or null if it has not loaded that image.
uint8_t *loadedAddress(CodeSite Site);

/// Names a build whose code is \p Images.
std::string buildIdOf(ArrayRef<const Image *> Images);

} // namespace dissent

#endif
