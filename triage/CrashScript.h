//===- CrashScript.h - What Clang leaves after a crash ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_CRASHSCRIPT_H
#define DISSENT_TRIAGE_CRASHSCRIPT_H

#include "toolchain/Toolchain.h"

namespace dissent {

/// The case that the script at \p Path and the source beside it describe: IR if
/// the crash also happens in opt or llc, and otherwise the source. The script
/// is read and never run; the Clang of \p Tools takes the place of the one that
/// it names. Pass plugins that it names are added to \p Tools.
Expected<Case> loadCrashScript(const std::string &Path, Toolchain &Tools);

} // namespace dissent

#endif
