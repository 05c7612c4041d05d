//===- Oracle.h - One question about a compilation --------------*- C++ -*-===//
//
// An oracle is one file that defines an Oracle, and one row: in Oracle.cpp, in
// a language's list, or added with addOracle().
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_ORACLE_H
#define DISSENT_ORACLES_ORACLE_H

#include "oracles/Verdict.h"
#include "toolchain/Heaps.h"

namespace dissent {

class Trial;

/// What an oracle makes of one function, over all its inputs.
struct Ruling {
  std::optional<Failure> Found;
  /// How many tries passed, and how many said nothing.
  unsigned Passed = 0, Skipped = 0;
  std::optional<Unknown> WhySkipped;
  /// The key of the excuse that has taken back a failure, if one has.
  StringRef ExcusedBy;
  /// How many tries ran to the limit of steps.
  unsigned Stopped = 0;

  /// Counts one try. A failure beyond doubt replaces a doubtful one. Gives
  /// whether \p Try has become the failure.
  bool add(Answer Try);
  bool ran() const { return Found || Passed; }
  /// Whether no further try could replace the failure.
  bool isSettled() const { return Found && Found->Doubt.empty(); }
};

/// What an oracle makes of a case: one ruling for all of it, or one for each
/// function.
struct Opinion {
  Opinion() = default;
  template <std::convertible_to<Answer> T> Opinion(T OfCase) {
    Rulings[""].add(std::move(OfCase));
  }

  /// The ruling on the whole case, if it has just that.
  const Ruling *whole() const;
  /// Null if it says nothing of \p Function.
  const Ruling *about(StringRef Function) const;

  std::map<std::string, Ruling, std::less<>> Rulings;
};

struct Oracle {
  /// Stored with each finding, so it must not change.
  StringLiteral Name;
  /// Whose work it judges.
  Stage Where;
  /// It may decline the case, or any function, with an Unknown.
  Opinion (*Judge)(Trial &);
  /// Set for an engine, which runs code and so can make a function `agree`: how
  /// a report says that the wrong result was got.
  StringLiteral Evidence = "";
  /// It is always asked with this one, which reports what keeps it from
  /// running.
  const Oracle *Needs = nullptr;
  /// The percentage of its cases that a campaign asks it about.
  unsigned Percent = 100;
  /// The stock tool that does the work in question.
  StringLiteral Tool = "opt";
  /// It judges the source as its own driver compiles it, so the IR alone does
  /// not show its failures.
  bool NeedsSource = false;
  /// It stands in for a reference that cannot run the program, at every stage.
  bool IsWeak = false;
  /// It runs the tool again on another heap, which costs far more than the
  /// first run.
  HeapKind OnHeap = HeapKind::Usual;
  /// What it objects to is a fault only in a change, so it is asked only where
  /// there is a baseline, and asks that too.
  bool JudgesChange = false;

  bool isEngine() const { return !Evidence.empty(); }
};

extern const Oracle FrontendOracle, OptimizerOracle, DefinitionsOracle,
    InterpreterOracle, AnalysisOracle, CodegenOracle, NativeOracle, JitOracle,
    BuildsOracle, GccOracle, TextOracle, BitcodeOracle, CApiOracle,
    GuardedOptOracle, GuardedLlcOracle, ShuffledOptOracle, ShuffledLlcOracle,
    OptAcceptsOracle, LlcAcceptsOracle, LinksOracle, SameIROracle,
    SameCodeOracle;

using Oracles = SmallVector<const Oracle *>;

/// Those that judge IR, in the order of the compiler's work.
ArrayRef<const Oracle *> irOracles();

/// From now on, \p New, which must outlive its use, is the last of them.
void addOracle(const Oracle &New);
void removeOracle(const Oracle &Added);

} // namespace dissent

#endif
