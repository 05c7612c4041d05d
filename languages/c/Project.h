//===- Project.h - The functions of a code base, each alone -----*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_PROJECT_H
#define DISSENT_LANGUAGES_C_PROJECT_H

#include "toolchain/CompileCommands.h"
#include "toolchain/Compiler.h"

namespace dissent {

/// A function that the user has written.
struct OwnFunction {
  std::string Name, File;
  int64_t Line = 0;
  /// For each block, its lines of that file.
  std::vector<std::vector<int64_t>> Blocks;
  /// In opcodes, between what the compiler and its baseline make of it.
  int64_t Difference = 0;

  /// Its file, line and name, for people.
  std::string place() const;
};

json::Value toJSON(const OwnFunction &F);
bool fromJSON(const json::Value &Given, OwnFunction &F, json::Path Where);

/// The file of \p Command, lowered with line tables and with \p More options.
/// It has no module if Clang has crashed. This process moves to its folder, and
/// options that Clang does not know are added to those left out.
Expected<Case> loadFromProject(CompileCommand &Command, const Flags &More,
                               const Compiler &Tools);

/// Those of \p C, which loses its line tables.
std::vector<OwnFunction> takeOwnFunctions(Case &C, const Compiler &Tools);

/// By the name of a function, the numbers of some of its blocks.
using BlockNumbers = std::map<std::string, std::vector<int64_t>>;

/// Gives each entry of \p C inputs that reach as much as can be found until
/// \p Deadline. The result is what the reference runs on them, by entry.
/// Each further \p Attempt takes other choices, and is more patient.
std::map<std::string, BlockNumbers> findInputs(Case &C, const Compiler &Tools,
                                               double Deadline,
                                               unsigned Attempt = 0);

} // namespace dissent

#endif
