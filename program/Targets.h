//===- Targets.h - What Dissent knows about each target ---------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_TARGETS_H
#define DISSENT_PROGRAM_TARGETS_H

#include "program/LLVM.h"

namespace dissent {

/// Address spaces First to Last, which all relate to the others alike.
struct SpaceRange {
  unsigned First, Last;
  /// Spaces of one segment name the same memory, and different segments are
  /// disjoint. Segment 0 is flat: each other one is a subset of it.
  unsigned Segment;
  /// What a cast makes of the flat null, and back, if the target promises that.
  std::optional<int64_t> Null;
};

/// What -mcpu and -mattr are given.
struct Processor {
  StringLiteral CPU, Features = "";
};

struct TargetRow {
  Triple::ArchType Arch;
  /// The triple that generated programs carry.
  StringLiteral TripleName;
  /// The qemu-user program that runs its code, if any, and its -cpu.
  StringLiteral Emulator, EmulatorCPU;
  /// What a campaign compiles for. The emulator has all their features.
  ArrayRef<Processor> Processors;
  /// Inline assembly and constraints for a Linux system call with three
  /// arguments, the number last, and the numbers of write and exit.
  StringLiteral SystemCall, SystemCallOperands;
  unsigned WriteNumber, ExitNumber;
  ArrayRef<SpaceRange> Spaces;
  /// The -cpu option that sets the length of its vectors, if features can.
  StringLiteral VectorOption = "";
  /// False where the emulator is as likely to get vector code wrong as LLVM is.
  bool TrustsVectors = true;
  /// An instruction that the emulator is known to get wrong, as the bits of its
  /// little-endian word under a mask.
  uint32_t MisemulatedMask = 0, MisemulatedBits = 0;
  /// Otherwise a campaign compiles for it only if --mtriple says so.
  bool IsUsual = true;
};

ArrayRef<TargetRow> allTargets();
const TargetRow *findTarget(const Triple &Machine);

/// Processors of \p Machine whose vector units differ; none if it has no such.
/// The host need not have their features: the interpreter judges what opt
/// makes of them.
ArrayRef<Processor> vectorUnitsOf(const Triple &Machine);

/// The segment of \p AddressSpace, or none if casts of it are not modelled.
std::optional<unsigned> segmentOf(const Triple &Machine, unsigned AddressSpace);

/// The pointer that stands for null in \p AddressSpace, if casts keep it.
std::optional<int64_t> nullOf(const Triple &Machine, unsigned AddressSpace);

/// Whether nothing there changes while a program runs.
inline bool isConstantSpace(const Triple &Machine, unsigned AddressSpace) {
  return (Machine.isGPU() && AddressSpace == 4) ||
         (Machine.isAMDGPU() && AddressSpace == 6);
}

/// Whether code for \p Machine runs here without an emulator.
bool isHost(const Triple &Machine);

} // namespace dissent

#endif
