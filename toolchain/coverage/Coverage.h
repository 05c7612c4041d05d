//===- Coverage.h - Which blocks of the linked LLVM have run ----*- C++ -*-===//
//
// Distributions ship LLVM without instrumentation. So we keep a copy of its
// code in shared memory, with `int3` on the first byte of each block. A fork
// that is about to compile maps the copy over the real code. The first to reach
// a block puts the byte back, for all processes, and records it. Dissent's own
// calls into LLVM run the real code, and so use up no breakpoint.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_COVERAGE_COVERAGE_H
#define DISSENT_TOOLCHAIN_COVERAGE_COVERAGE_H

#include "program/LLVM.h"

#include <atomic>
#include <csignal>

namespace dissent {

/// What one process's forks reached that nothing had reached before.
struct Discovery {
  std::vector<uint32_t> Blocks;
  /// The functions that were being compiled at the time, where that is known.
  std::vector<std::string> Functions;
};

/// All processes forked after open() share one record of what has run.
class Coverage {
public:
  /// For the library that holds \p Code, by default LLVM. Fails, with the
  /// reason, where coverage cannot be had.
  static Expected<std::unique_ptr<Coverage>> open(void (*Code)() = nullptr);
  Coverage(const Coverage &) = delete;
  Coverage &operator=(const Coverage &) = delete;
  ~Coverage();

  size_t blockCount() const { return Reached.size(); }
  size_t reachedCount() const { return *Total; }
  /// Names this build of the library, for which alone block numbers hold.
  const std::string &buildId() const { return BuildId; }

  /// Call before a fork that will call begin().
  void prepareFork();
  /// What this process's forks have found since the last call.
  Discovery takeDiscovery();
  /// Makes \p Blocks count as new again.
  void forget(ArrayRef<uint32_t> Blocks);

  /// One bit for each block.
  std::string save() const;
  /// Counts the blocks of an earlier save() as reached.
  void restore(StringRef Bits);

  /// In a fork, before LLVM installs its crash handlers. They put back the
  /// handler that they found before they print the stack, which may trap.
  void watchTraps();
  /// In that fork: what runs between these two counts.
  void begin();
  void end();
  /// What is new since the last call is owed to \p Function.
  void credit(StringRef Function);

private:
  struct Tally;

  Coverage() = default;
  Error setBreakpoints();
  bool markReached(uint32_t Block);
  void reach(uint32_t Block);
  static void onTrap(int Signal, siginfo_t *, void *Context);

  std::string BuildId;
  MutableArrayRef<std::atomic<bool>> Reached;
  std::atomic<uint32_t> *Total = nullptr;
  /// Shared with this process's forks, and with no other process.
  Tally *Own = nullptr;
  pid_t Owner = 0;

  /// A library that was built with coverage counts for itself.
  MutableArrayRef<uint8_t> Counters;

  /// Otherwise: its code as loaded, the copy that has the breakpoints, that
  /// copy's file, and each block's offset in them and first byte.
  ArrayRef<uint8_t> Code;
  uint8_t *Patched = nullptr;
  int PatchedFile = -1;
  /// In a fork: where each of the two waits while the other runs.
  void *RealAside = nullptr, *PatchedAside = nullptr;
  std::vector<uint32_t> Offsets;
  std::vector<uint8_t> FirstBytes;
};

} // namespace dissent

#endif // DISSENT_TOOLCHAIN_COVERAGE_COVERAGE_H
