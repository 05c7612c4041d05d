//===- RealCode.h - Functions that Clang makes of real source ---*- C++ -*-===//

#ifndef DISSENT_GENERATORS_REALCODE_H
#define DISSENT_GENERATORS_REALCODE_H

#include "program/Choices.h"
#include "toolchain/Compiler.h"

namespace dissent {

/// Raw material for mutation. Each source goes through Clang only once.
class RealCode {
public:
  explicit RealCode(const Compiler &Tools) : Tools(Tools) {}

  /// A few functions from the C++ headers of this machine.
  Expected<Case> fromHeaders(Choices &Random);
  /// A few functions of \p Program, which is source and has no module yet.
  Expected<Case> fromProgram(Case Program, Choices &Random);

  /// By name, as bitcode: each function that the reference can run, with its
  /// callees.
  using Pieces = std::vector<std::pair<std::string, std::string>>;
  Expected<Pieces> cut(Case &Program);

private:
  Expected<std::string> lower(Case &Program, bool WithInlineFunctions);
  Expected<Case> draw(const std::string &Key, Choices &Random,
                      function_ref<Expected<std::string>()> Lower);

  const Compiler &Tools;
  StringMap<Pieces> BySource;
};

} // namespace dissent

#endif
