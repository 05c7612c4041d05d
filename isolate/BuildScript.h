//===- BuildScript.h - The steps of a build's shell command -----*- C++ -*-===//
//
// A build cleans and configures before it compiles, and neither need be done
// again.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ISOLATE_BUILDSCRIPT_H
#define DISSENT_ISOLATE_BUILDSCRIPT_H

#include "program/Case.h"

namespace dissent {

class BuildScript {
public:
  /// Anything but a plain list of commands is one step.
  explicit BuildScript(StringRef Text);

  /// All of it, with \p Variable set to the number of each step.
  std::string numbered(StringRef Variable) const;
  /// From the step \p First on, and those before that only set up the shell.
  std::string from(size_t First) const;

private:
  /// Each ends with the `&&` or `;` that follows it.
  Flags Steps;
};

} // namespace dissent

#endif
