//===- CrashScript.h - What Clang leaves after a crash ----------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_CRASHSCRIPT_H
#define DISSENT_LANGUAGES_C_CRASHSCRIPT_H

#include "toolchain/Compiler.h"

namespace dissent {

/// The case that the script at \p Path and the source beside it describe: IR if
/// the crash also happens in opt or llc, and otherwise the source. The script
/// is read and never run; the Clang of \p Tools takes the place of the one that
/// it names. An option that a file may not ask for must be in \p Given, and a
/// plugin among those of \p Tools.
Expected<Case> loadCrashScript(const std::string &Path, const Setup &Given,
                               const Compiler &Tools);

} // namespace dissent

#endif
