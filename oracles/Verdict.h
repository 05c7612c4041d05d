//===- Verdict.h - What judging a case gives --------------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_VERDICT_H
#define DISSENT_ORACLES_VERDICT_H

#include "program/Drops.h"
#include "program/LLVM.h"
#include <variant>

namespace dissent {

/// Where several combine, the earliest wins.
enum class Verdict : uint8_t {
  Crash,
  Hang,
  Mismatch,
  Agree,
  Unsupported,
  Nondeterministic,
  Undefined
};
constexpr std::array<StringLiteral, 7> VerdictNames = {
    "crash",    "hang", "mismatch", "agree", "unsupported", "nondeterministic",
    "undefined"};

enum class Stage : uint8_t { Frontend, Opt, Analysis, Codegen, RoundTrip };
constexpr std::array<StringLiteral, 5> StageNames = {
    "frontend", "opt", "analysis", "codegen", "roundtrip"};

enum class Symptom : uint8_t {
  WrongValue,
  NewPoison,
  NewUB,
  ChangedEffects,
  FalseClaim,
  Endless,
  LostDefinition,
  ChangedIR,
  ChangedOutput,
  Irreproducible,
  Crash,
  InvalidIR,
  Refusal,
  LinkError,
  Hang,
  OutOfMemory
};
constexpr std::array<StringLiteral, 16> SymptomNames = {
    "wrong value",
    "new poison",
    "new undefined behaviour",
    "changed effects",
    "a false claim",
    "endless run",
    "lost definition",
    "changed IR",
    "changed output",
    "irreproducible output",
    "crash",
    "invalid IR",
    "refusal",
    "link error",
    "hang",
    "out of memory"};

/// The part of a run's outcome that a mismatch is in.
enum class OutcomePart : uint8_t {
  Other,
  Result,
  /// One of several in the result.
  Element,
  Output,
  ExitStatus,
  StoredValue,
  StoredByte,
  Argument,
  /// Which call or volatile access comes next.
  NextEvent,
  Ending,
  /// Each part is possible, but they need different free choices.
  Choices
};

/// Things that a judged function ran, which a campaign counts.
enum class Feature : uint8_t {
  Freeze,
  FreezeOfPoison,
  FlaggedPhi,
  AddrSpaceCast,
  PhiRegion,
  PollyGenerated,
  PollyCode
};
constexpr std::array<StringLiteral, 7> FeatureNames = {
    "freeze",     "freeze_of_poison", "fmf_phi",   "addrspacecast",
    "phi_region", "polly_generated",  "polly_code"};
using Features = std::set<Feature>;

inline StringRef name(Verdict V) { return VerdictNames[size_t(V)]; }
inline StringRef name(Stage S) { return StageNames[size_t(S)]; }

inline StringRef name(Symptom S) { return SymptomNames[size_t(S)]; }
inline StringRef name(Feature F) { return FeatureNames[size_t(F)]; }

inline bool isFinding(Verdict V) { return V < Verdict::Agree; }
/// 0 for agree, 1 for a finding, and 125, which `git bisect run` skips.
inline int exitStatus(Verdict V) {
  return isFinding(V) ? 1 : V == Verdict::Agree ? 0 : 125;
}

struct Case;
struct Oracle;

/// One way in which the compiler went wrong.
struct Failure {
  Symptom What = Symptom::WrongValue;
  Stage Where = Stage::Opt;
  /// Who saw it, and whom recheck() asks again.
  const Oracle *By = nullptr;
  /// Why it may be no bug; empty if it surely is one.
  std::string Doubt;
  /// The key under which a campaign counts that doubt.
  StringRef DoubtKey = "open_rule";

  // For a mismatch:

  std::string Function;
  size_t InputIndex = 0;
  /// The call, the part of its outcome that differs, and the two values.
  std::string Call, Place, Expected, Actual;
  /// What kind of place that is, and for an element its number.
  OutcomePart Part = OutcomePart::Other;
  size_t Element = 0;
  /// The optimized instruction where the poison began, and its opcode.
  std::string Origin;
  unsigned OriginOpcode = 0;
  /// How new poison or undefined behaviour came about, without names or
  /// numbers.
  std::string Mechanism;
  /// What made that poison, such as "a flag".
  std::string Promise;
  /// The source gives a zero of either sign, and the target one whose sign is
  /// undef.
  bool OnlySignIsUndef = false;
  /// What other compilers make of it.
  std::string Opinions;

  /// All that the wrong run printed.
  std::string Printed;
  /// Only machine code has run, so the optimizer may be to blame as well.
  bool MayBeEarlier = false;

  /// What proposed the input, unless sampling did.
  StringRef ProposedBy;

  // For a compiler that failed; see Compiled.
  std::string Signature, Pass, Diagnostic;
  /// It had rejected the program before it failed.
  bool FollowsErrors = false;

  Verdict verdict() const {
    return What <= Symptom::Irreproducible ? Verdict::Mismatch
           : What >= Symptom::Hang         ? Verdict::Hang
                                           : Verdict::Crash;
  }
  /// Whether a run showed it, so that the reference has to vouch for it.
  bool isMiscompile() const { return What <= Symptom::Endless; }
  /// A baseline that is not slow takes this doubt away.
  void doubtAsSlow(StringRef Why) {
    Doubt = Why;
    DoubtKey = "slow";
  }
  bool mayBeSlow() const { return !Doubt.empty() && DoubtKey == "slow"; }
  /// Whether only the source of \p C shows it, and not the IR.
  bool needsSourceOf(const Case &C) const;
  /// A few lines for people.
  std::string describe() const;
};

struct Passes {};

/// It fails, it passes, or Dissent cannot tell. There is no conversion to bool,
/// so that each caller has to say what the third means to it.
class Answer {
public:
  Answer(Failure Found) : State(std::move(Found)) {}
  Answer(Passes) : State(Passes()) {}
  Answer(Unknown Why) : State(std::move(Why)) {}

  Failure *failure() { return std::get_if<Failure>(&State); }
  const Failure *failure() const { return std::get_if<Failure>(&State); }
  bool passes() const { return std::holds_alternative<Passes>(State); }
  const Unknown *unknown() const { return std::get_if<Unknown>(&State); }

private:
  std::variant<Failure, Passes, Unknown> State;
};

/// What was tried on a function beyond its sampled inputs.
struct SearchAccount {
  /// Inputs that were varied, and those that the solver gave.
  unsigned Hostile = 0, Solved = 0;
  /// The paths that the solver was asked about, and the questions that it left
  /// open or did not get to.
  unsigned Paths = 0, Undecided = 0;
  double SolverSeconds = 0;
};

struct FunctionVerdict {
  std::string Name;
  Verdict Result = Verdict::Agree;
  /// Why it could not be judged.
  std::string Why;
  Features Ran;
  /// Whether the optimizer changed it.
  bool Changed = false;
  /// The inputs that the reference tried, and by verdict those that it could
  /// not use, with the first reason.
  unsigned Inputs = 0;
  std::map<Verdict, std::pair<unsigned, std::string>> Unusable;
  SearchAccount Searched;
  /// What the verdict rests on, if that is less than the reference.
  std::string WeakEvidence;
};

/// CPU seconds.
struct Costs {
  double Generate = 0, Interpret = 0, Compile = 0, Execute = 0;
  /// The part of Compile that went to other heaps.
  double OnOtherHeaps = 0;
};

} // namespace dissent

#endif
