//===- Wrappers.h - What stands in for a build's compilers ------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_WRAPPERS_H
#define DISSENT_ISOLATE_WRAPPERS_H

#include "isolate/Unit.h"

namespace dissent {

/// It tells a wrapper the part of the build that is running, and is set only in
/// the first build.
constexpr StringLiteral StepVariable = "DISSENT_BUILD_STEP";

/// Does what \p Command, a driver or rustc with its options, would, but in the
/// ways that the workspace \p Root asks for. \p Key stands for the command and
/// where it runs.
int runWrapped(const std::string &Root, const std::string &Key,
               const Flags &Command);

} // namespace dissent

#endif
