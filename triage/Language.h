//===- Language.h - What differs between languages --------------*- C++ -*-===//
//
// Each is implemented under languages/, and handed to triage. Nothing else asks
// which language a case is in.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TRIAGE_LANGUAGE_H
#define DISSENT_TRIAGE_LANGUAGE_H

#include "oracles/Judge.h"
#include "triage/locate/Search.h"
#include "triage/report/Report.h"

namespace dissent {

class FailingCase;

class Language {
public:
  virtual ~Language() = default;

  // Reading and judging.

  /// Makes \p C, just read, and the files at \p Paths one program.
  virtual Error link(Case &C, ArrayRef<std::string> Paths) const = 0;
  /// Makes \p C, just read, ready to be judged. Fails on a mistake of its
  /// author's or in the options, and not on one of the compiler's.
  virtual Error prepare(Case &C, const Compiler &Tools) const = 0;
  /// Makes \p C independent of the user's other files, so that it can be
  /// stored.
  virtual void takeInHeaders(Case &C, const Compiler &Tools) const {}
  virtual ArrayRef<const Oracle *> oracles() const = 0;
  virtual Judgement judge(Trial &Run) const = 0;

  // Splitting.

  /// The names of what can be judged apart: functions, or tests.
  virtual Flags parts(const Case &C) const = 0;
  virtual Case only(const Case &C, ArrayRef<std::string> Parts) const = 0;
  /// Two sets of parts, of which the first is the likelier to have \p Found.
  virtual std::array<Flags, 2> halve(const Case &C,
                                     const Failure &Found) const = 0;
  /// What \p Part is made of, to compare with a cause's constructs.
  virtual Operations traitsOf(const Case &C, StringRef Part) const {
    return {};
  }
  /// \p C, cut down to the part and the input that \p Found names.
  virtual Case narrow(const Case &C, const Failure &Found) const = 0;
  /// The same, but with all else that the failure might need.
  virtual Case singleOut(const Case &C, const Failure &Found) const {
    return narrow(C, Found);
  }

  // Blaming and reducing. Each leaves a case that fails in the same way.

  virtual Culprit blame(FailingCase &Subject) const = 0;
  /// \p ToolJobs is for llvm-reduce and C-Vise, which zero leaves out.
  virtual void reduce(FailingCase &Subject, Culprit &Blamed,
                      unsigned ToolJobs) const = 0;
  /// For a case that has been lowered to IR: reduces the source instead.
  virtual void reduceSource(FailingCase &Subject, unsigned ToolJobs,
                            bool WithCVise) const {}
  /// Whether a reducer that knows no better has left \p Smaller a program.
  virtual bool isStillValid(const Case &Smaller, const Case &Original,
                            const Failure &Found, const Compiler &Tools) const {
    return true;
  }
  virtual Cause describe(FailingCase &Subject, const Culprit &Blamed,
                         bool Reduced) const = 0;
  /// Whether each try of a failure takes seconds.
  virtual bool isSlow() const { return false; }

  // Writing.

  /// Gives \p F its title, pipeline, report and script.
  virtual void write(Finding &F, const ReportInput &Shown) const = 0;

  /// Null if it has none of that name.
  const Oracle *findOracle(StringRef Name) const {
    const auto *Found = find_if(
        oracles(), [&](const Oracle *Row) { return Row->Name == Name; });
    return Found == oracles().end() ? nullptr : *Found;
  }
};

} // namespace dissent

#endif
