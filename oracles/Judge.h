//===- Judge.h - From a case to its verdict ---------------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_JUDGE_H
#define DISSENT_ORACLES_JUDGE_H

#include "oracles/Reference.h"
#include "toolchain/Toolchain.h"

namespace dissent {

/// A compiler has hung only if it also passes this many times its limit.
constexpr double HangRetryFactor = 3;

/// Which oracles to ask. The optimizer and the interpreter always run.
struct JudgeOptions {
  Effort Limits = Effort::thorough();
  bool Native = true, Jit = true, RoundTrip = true, CApi = false;
  /// Try a compiler that does not finish again, for longer.
  bool RetryHangs = true;
  /// Ask other compilers about Fortran that does not print what is expected.
  bool OtherOpinions = true;
  /// Compare just one call of a function that the optimizer has left alone.
  bool SkimUnchanged = false;

  /// For the bulk of a campaign: the interpreter alone, and no second tries.
  static JudgeOptions quick() {
    return {.Limits = Effort::quick(),
            .Native = false,
            .Jit = false,
            .RoundTrip = false,
            .RetryHangs = false,
            .OtherOpinions = false,
            .SkimUnchanged = true};
  }
  /// Just what it takes to see \p Found again.
  static JudgeOptions toRepeat(const Failure &Found, const Effort &Limits);
};

/// Compiles \p C as its setup says, and compares each engine with the
/// reference. Gives \p C the module and inputs that it lacks. Time goes to \p
/// Spent, if given.
Judgement judge(const Toolchain &Tools, Case &C, const JudgeOptions &Options,
                Costs *Spent = nullptr);

/// The same with a reference run of \p C that the caller already has.
Judgement judge(const Toolchain &Tools, const Case &C,
                MutableArrayRef<ReferenceFunction> Entries,
                const JudgeOptions &Options, Costs *Spent = nullptr);

/// The verdict on a run of Clang that left no module to judge.
Judgement judgeFrontend(const Compiled &Run);

/// \p Run must have crashed, hung or the like.
Failure compilerFailure(const Compiled &Run, Stage Where);

} // namespace dissent

#endif
