//===- RecordedOptions.h - What a file may ask of the compiler --*- C++ -*-===//
//
// Cases come from strangers, bug trackers and caches. Only the user's command
// line may load code, write a file or choose a tool. So the options and passes
// of a case, a RUN line or a crash script must be on a list.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_RECORDEDOPTIONS_H
#define DISSENT_TOOLCHAIN_RECORDEDOPTIONS_H

#include "toolchain/Compiler.h"

namespace dissent {

/// Whether a file may give opt or llc the option \p Word.
bool isListedForLLVM(StringRef Word);
bool isListedPass(StringRef Name);

/// The words of \p Recorded that are neither listed nor in \p Given, as
/// dissent's own flags would give them. \p Tools tells a plugin's passes.
Flags findUnlisted(const Setup &Recorded, const Setup &Given,
                   const Compiler &Tools);

/// What to tell the user of those.
Error refusal(const Flags &Unlisted);

/// \p Given, with \p Recorded wherever it has no value. Fails, with the names,
/// if that would take anything unlisted.
Expected<Setup> combineSetups(const Setup &Given, const Setup &Recorded,
                              const Compiler &Tools);

} // namespace dissent

#endif
