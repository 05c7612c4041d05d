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
  /// Anything but commands with `&&` between them is one step.
  explicit BuildScript(StringRef Text);

  /// All of it, with \p Variable set to the number of each step.
  std::string numbered(StringRef Variable) const;
  /// From the step \p First on, with the changes of folder before that. It is
  /// all of it unless each step is known, since one that cleans up might do
  /// harm without those before it.
  std::string from(size_t First) const;

private:
  Flags Steps;
};

} // namespace dissent

#endif
