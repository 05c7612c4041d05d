//===- Workers.h - Many items of work, on several cores ---------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_PROCESS_WORKERS_H
#define DISSENT_TOOLCHAIN_PROCESS_WORKERS_H

#include "toolchain/process/Process.h"

namespace dissent {

/// Calls \p Work for the numbers below \p Count, in \p Jobs forks that each
/// take many, with \p Seconds of CPU time for one. \p OnDone gets what that
/// gave, which holds no null byte, or else how its fork died. Nothing is
/// finished after \p Deadline, or after an interrupt.
void runInWorkers(size_t Count, unsigned Jobs, double Seconds, double Deadline,
                  function_ref<std::string(size_t)> Work,
                  function_ref<void(size_t, const ProcessResult &)> OnDone);

} // namespace dissent

#endif
