//===- Experiment.h - One compiler step, under patches ----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_LOCATE_EXPERIMENT_H
#define DISSENT_TRIAGE_LOCATE_EXPERIMENT_H

#include "oracles/Trial.h"
#include "toolchain/coverage/Coverage.h"

namespace dissent {

/// The blocks that a run entered, each at its first time.
struct Trace {
  struct Step {
    CodeSite Block;
    /// Innermost first, if they were asked for.
    std::vector<CodeSite> Callers;
  };

  std::vector<Step> Steps;
  std::set<CodeSite> Blocks;
};

/// Breakpoints of this process's own, apart from a campaign's coverage.
Expected<Coverage *> tracerFor(const Compiler &Tools);

class Experiment {
public:
  /// What the oracles make of one output, by function.
  struct Grade {
    std::set<std::string> Right, Wrong;
  };

  /// Runs the step of \p Where once, unpatched. Fails if there is no such step.
  static Expected<Experiment> prepare(const Compiler &Tools, Case C,
                                      Stage Where);

  const Compiled &unpatched() const { return Plain; }
  /// The CPU time of that run.
  double plainSeconds() const;
  const Case &testCase() const { return C; }

  /// Unless \p Rearms, later traces leave out the blocks of this one.
  Trace trace(Coverage &Tracer, bool Rearms = true) const;
  /// What the tool runs for this case besides the passes, such as its writer.
  Trace traceWithoutPasses(Coverage &Tracer) const;
  Compiled run(const Patches &Changes) const;
  /// For Compiler::runPatched, as one of many.
  PatchedRun request(const Patches &Changes) const;

  /// \p Run must have succeeded. Most patches change nothing, so this
  /// remembers.
  const Grade &grade(const Compiled &Run);
  /// Whether \p Run no longer has the failure \p Found, nor any other.
  bool isRight(const Compiled &Run, const Failure &Found);
  /// The functions that \p Run has compiled otherwise than the unpatched run.
  const Flags &changedBy(const Compiled &Run);
  /// Whether \p Run has more instructions than both the case and the wrong
  /// output.
  bool grows(const Compiled &Run) const;

private:
  Flags findChanged(const Compiled &Run) const;

  Experiment(const Compiler &Tools, Case C, CompilerStep Step)
      : Tools(Tools.withCoverage(nullptr).withForkServer()), C(std::move(C)),
        Step(Step) {}

  Compiler Tools;
  Case C;
  CompilerStep Step;
  Setup How;
  std::string Input;
  Compiled Plain;
  double Seconds = 0;
  /// By the hash of an output.
  std::map<uint64_t, Grade> Grades;
  std::map<uint64_t, Flags> Changed;
};

} // namespace dissent

#endif
