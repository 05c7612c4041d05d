//===- Protocol.h - What Dissent shares with a tool's process ---*- C++ -*-===//
//
// The preloaded library runs inside another LLVM's opt and llc, so this uses
// nothing of ours.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_PRELOAD_PROTOCOL_H
#define DISSENT_TOOLCHAIN_PRELOAD_PROTOCOL_H

#include <algorithm>
#include <bit>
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

/// An instruction of the compiler that compares two integers.
struct CodeComparison {
  struct Operand {
    static constexpr int8_t None = -1;
    /// Registers, numbered as x86 encodes them.
    int8_t Base = None, Index = None;
    uint8_t Scale = 0;
    bool IsInMemory = false;
    int64_t Displacement = 0;

    bool isNumber() const { return Base == None && !IsInMemory; }
  };

  /// In the file of breakpoints.
  uint32_t Offset;
  uint8_t Bytes;
  Operand Sides[2];
  /// As they were when it first ran.
  bool HasRun = false;
  uint64_t Values[2] = {};

  void read(const greg_t *Registers) {
    static constexpr int Slots[] = {
        REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
        REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    auto Held = [&](int8_t Number) {
      return Number == Operand::None ? 0 : uint64_t(Registers[Slots[Number]]);
    };
    for (int Side = 0; Side < 2; ++Side) {
      const Operand &Own = Sides[Side];
      uint64_t Sum =
          Held(Own.Base) + Own.Scale * Held(Own.Index) + Own.Displacement;
      // Not with memcpy, which a sanitizer in the tool would watch.
      const auto *From = std::bit_cast<const volatile uint8_t *>(
          Own.IsInMemory ? Sum : std::bit_cast<uint64_t>(&Sum));
      for (unsigned Byte = 0; Byte < Bytes; ++Byte)
        Values[Side] |= uint64_t(From[Byte]) << 8 * Byte;
    }
    HasRun = true;
  }
};

/// The breakpoints that one process's children have hit, in order.
struct Tally {
  struct Hit {
    /// In the file of breakpoints.
    uint32_t Offset;
    /// How much a tool had written to its standard error.
    uint32_t Logged;
  };

  uint32_t Count, Credited, NamesSize;
  /// The functions that were being compiled: for each, Count when it was done,
  /// a space, its name and a null byte.
  char Names[1 << 16];
  Hit Hits[1 << 20];
  /// Those that have a breakpoint.
  uint32_t WatchCount;
  CodeComparison Watched[128];
  /// The sorted offsets of the breakpoints that are set again for each pass,
  /// and how many hits have been seen to.
  uint32_t RepeatedCount, Rearmed;
  uint32_t Repeated[1024];
  /// With KeepsCallers, for each of the first hits: the calls that it ran
  /// under, innermost first, and then zeros.
  bool KeepsCallers;
  uint32_t Callers[1 << 16][24];

  bool repeats(uint32_t Offset) const {
    return std::binary_search(Repeated, Repeated + RepeatedCount, Offset);
  }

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

  /// In the file of breakpoints, or 0 if \p Address is not in this code.
  uint32_t offsetOf(uintptr_t Address) const {
    uintptr_t At = Address - reinterpret_cast<uintptr_t>(Running);
    return Running && At < Pages.Size ? uint32_t(Pages.OffsetInCopy + At) : 0;
  }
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
  auto Offset = uint32_t(Code.Pages.OffsetInCopy + At);
  Into.add({Offset, Logged});
  for (uint32_t Index = 0; Index < Into.WatchCount; ++Index)
    if (CodeComparison &Each = Into.Watched[Index];
        Each.Offset == Offset && !Each.HasRun)
      Each.read(Registers);
  --Registers[REG_RIP];
  return true;
}

/// Sets again those breakpoints of \p Code that repeat, and have been hit since
/// Rearmed.
inline void rearm(const MappedCode &Code, const Tally &From) {
  for (uint32_t Index = From.Rearmed; Index < From.Count; ++Index)
    if (uint32_t At = From.Hits[Index].Offset - Code.Pages.OffsetInCopy;
        At < Code.Pages.Size && From.repeats(From.Hits[Index].Offset))
      Code.Copy[At] = Int3;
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
  uint32_t Run, Image, Address;
  uint8_t Size, Bytes[7];
};

/// One run, or a series (see Series.h). The patches follow, then the filter,
/// then the arguments, each of which ends in a null byte.
struct ServerRequest {
  double Seconds;
  uint32_t PatchCount, FilterBytes;
  bool IsSeries;
};

struct ServerReply {
  /// As waitpid gives it.
  int Status;
  double TotalSeconds;
  /// One of a series, whose output has to be read and answered. The last reply
  /// is that of the plain run.
  static constexpr uint32_t Last = UINT32_MAX;
  uint32_t Run = Last;
};

} // namespace dissent

#endif
