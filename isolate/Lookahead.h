//===- Lookahead.h - Several trials of a unit at once -----------*- C++ -*-===//
//
// A build uses every core for all its units, so one unit's many trials must not
// be left to one core. rustc runs only in the environment that cargo gives it,
// so the trials that may be wanted are noted, and run beside the next one.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ISOLATE_LOOKAHEAD_H
#define DISSENT_ISOLATE_LOOKAHEAD_H

#include "isolate/Unit.h"

namespace dissent {

/// How many trials of \p Own may run at once.
size_t trialsAtOnce(const Unit &Own);

/// Notes the options of LLVM for each trial that may come next.
void expectTrials(const Unit &Own, ArrayRef<Flags> Trials);

/// A unit's command with those options of LLVM, which writes into that folder.
using TrialCommand =
    function_ref<Flags(const Flags &Options, const std::string &Folder)>;

/// Leaves what \p Own makes with \p Options in \p Folder.
ProcessResult runTrial(const Unit &Own, const Flags &Options,
                       const std::string &Folder, TrialCommand CommandFor);

} // namespace dissent

#endif
