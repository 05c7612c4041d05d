//===- Processor.h - Runs a few instructions on given bytes -----*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_PROCESSOR_H
#define DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_PROCESSOR_H

#include "program/TargetIntrinsics.h"

namespace dissent {

/// The operands of one call, and then the fields of its result.
struct Registers {
  static constexpr size_t Width = 64, Operands = 6, Results = 2;
  alignas(Width) std::array<std::array<char, Width>, Operands + Results> Rows{};
};

/// A function of one pointer to Registers, as machine code for the host, or for
/// a machine that QEMU emulates.
class BareFunction {
public:
  /// \p IR must define just that function, with no reference to anything else.
  static Expected<BareFunction> compile(const IntrinsicRow &For, StringRef IR);
  Error run(Registers &State);

private:
  BareFunction(std::string Code, void (*Entry)(Registers *))
      : Code(std::move(Code)), Entry(Entry) {}

  std::string Code;
  /// Null unless the host can run it.
  void (*Entry)(Registers *);
  /// Where the emulator has it, and which of its processes that is.
  uint64_t Address = 0;
  unsigned Generation = 0;
};

/// Why nothing here can run the intrinsics of \p Row; or "".
std::string whyNoProcessorFor(const IntrinsicRow &Row);

} // namespace dissent

#endif
