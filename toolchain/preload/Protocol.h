//===- Protocol.h - What Dissent shares with a tool's process ---*- C++ -*-===//
//
// The preloaded library runs inside another LLVM's opt and llc, so this uses
// nothing of ours.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PRELOAD_PROTOCOL_H
#define DISSENT_TOOLCHAIN_PRELOAD_PROTOCOL_H

#include <csignal>
#include <cstddef>
#include <cstdint>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <ucontext.h>

namespace dissent {

constexpr uint8_t Int3 = 0xcc;
constexpr size_t CodePageSize = 4096;

/// The breakpoints that one process's children have hit, in order.
struct Tally {
  struct Hit {
    /// In the file of breakpoints.
    uint32_t Offset;
    /// The low bits of the stack pointer.
    uint32_t Stack;
    /// How much a tool had written to its standard error.
    uint32_t Logged;
  };

  uint32_t Count, Credited, NamesSize;
  /// The functions that were being compiled: for each, Count when it was done,
  /// a space, its name and a null byte.
  char Names[1 << 16];
  Hit Hits[1 << 20];

  void add(Hit New) {
    if (Count < sizeof(Hits) / sizeof(Hit))
      Hits[Count++] = New;
  }
};

/// Whole pages of an image's code, and their copy in the file of breakpoints.
struct CodePages {
  uint32_t Address, Size, OffsetInImage, OffsetInCopy;
};

/// The same in a process: where they run, their real bytes, and the copy.
struct MappedCode {
  CodePages Pages;
  uint8_t *Running;
  const uint8_t *Real;
  uint8_t *Copy;
};

/// In a handler of SIGTRAP. If one of our breakpoints raised it, removes that
/// for all processes, counts it, and makes the instruction run again.
inline bool takeTrap(void *Context, const MappedCode &Code, Tally &Into,
                     uint32_t Logged = 0) {
  greg_t *Registers = static_cast<ucontext_t *>(Context)->uc_mcontext.gregs;
  uint64_t At =
      Registers[REG_RIP] - 1 - reinterpret_cast<uintptr_t>(Code.Running);
  if (At >= Code.Pages.Size || Code.Real[At] == Int3)
    return false;
  Code.Copy[At] = Code.Real[At];
  Into.add({uint32_t(Code.Pages.OffsetInCopy + At),
            uint32_t(Registers[REG_RSP]), Logged});
  --Registers[REG_RIP];
  return true;
}

/// Exchanges \p Bytes with the code at \p At, in this process alone.
inline bool exchangeBytes(uint8_t *At, uint8_t *Bytes, size_t Size) {
  size_t Before = reinterpret_cast<uintptr_t>(At) % CodePageSize;
  if (mprotect(At - Before, Before + Size, PROT_READ | PROT_WRITE | PROT_EXEC))
    return false;
  for (size_t Index = 0; Index < Size; ++Index) {
    uint8_t Old = At[Index];
    At[Index] = Bytes[Index];
    Bytes[Index] = Old;
  }
  return true;
}

/// A patched compiler may take any path, such as one that writes a file.
inline bool loadFilter(const void *Program, size_t Bytes) {
  sock_fprog Filter = {static_cast<unsigned short>(Bytes / sizeof(sock_filter)),
                       static_cast<sock_filter *>(const_cast<void *>(Program))};
  return !prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) &&
         !prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter);
}

/// Names the socket on which the preloaded library serves.
constexpr char ServerVariable[] = "DISSENT_SERVER";
constexpr size_t MaxMessage = 1 << 17, MaxImages = 256;

/// The first message. An ImageMessage follows for each image.
struct ServerSetup {
  uint32_t ImageCount;
  /// Both are -1 without coverage.
  int BreakpointFile, TallyFile;
};

struct ImageMessage {
  CodePages Pages;
  /// A plugin, which the tool would load only later.
  bool Load;
  char Path[4096];
};

struct PatchRecord {
  uint32_t Image, Address;
  uint8_t Size, Bytes[7];
};

/// One run. The patches follow, then the filter, then the arguments, each of
/// which ends in a null byte.
struct ServerRequest {
  double Seconds;
  uint32_t PatchCount, FilterBytes;
  /// Whether a patched tool still prints its stack when it crashes.
  bool DumpsStack;
};

struct ServerReply {
  /// As waitpid gives it.
  int Status;
  double TotalSeconds;
};

} // namespace dissent

#endif
