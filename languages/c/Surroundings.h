//===- Surroundings.h - The rest of a project, unoptimized ------*- C++ -*-===//
//
// Made-up callees fill in no results and call nothing back, so much of a
// function is out of reach with them. A compiled file must be right with any
// definitions of what it declares, and so with the project's own.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_C_SURROUNDINGS_H
#define DISSENT_LANGUAGES_C_SURROUNDINGS_H

#include "program/Case.h"

namespace dissent {

/// The names that \p M offers to other files.
Flags exportsOf(const Module &M);

class Surroundings {
public:
  /// Adds to \p M what it declares, and what that needs in turn, up to a limit.
  /// \p BitcodeOf gives the path of the file that defines a name, or "". All of
  /// it can be interposed, so that no pass may rely on it.
  Surroundings(Module &M, function_ref<std::string(StringRef)> BitcodeOf);

  bool empty() const { return Added.empty(); }
  bool has(const GlobalObject &G) const { return Added.contains(&G); }
  /// Keeps the passes from spending time on it.
  void leaveUnoptimized() const;

private:
  DenseSet<GlobalObject *> Added;
};

} // namespace dissent

#endif
