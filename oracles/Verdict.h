//===- Verdict.h - What judging a case gives --------------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_VERDICT_H
#define DISSENT_ORACLES_VERDICT_H

#include "program/LLVM.h"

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

enum class Stage : uint8_t { Frontend, Opt, Codegen, RoundTrip };
constexpr std::array<StringLiteral, 4> StageNames = {"frontend", "opt",
                                                     "codegen", "roundtrip"};

enum class Engine : uint8_t { Interpreter, Jit, Native };
constexpr std::array<StringLiteral, 3> EngineNames = {"interpreter", "jit",
                                                      "native"};

enum class Symptom : uint8_t {
  WrongValue,
  NewPoison,
  NewUB,
  Endless,
  ChangedIR,
  Crash,
  InvalidIR,
  Hang,
  OutOfMemory
};
constexpr std::array<StringLiteral, 9> SymptomNames = {
    "wrong value", "new poison", "new undefined behaviour",
    "endless run", "changed IR", "crash",
    "invalid IR",  "hang",       "out of memory"};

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
inline StringRef name(Engine E) { return EngineNames[size_t(E)]; }
inline StringRef name(Symptom S) { return SymptomNames[size_t(S)]; }
inline StringRef name(Feature F) { return FeatureNames[size_t(F)]; }

inline bool isFinding(Verdict V) { return V < Verdict::Agree; }
/// 0 for agree, 1 for a finding, and 125, which `git bisect run` skips.
inline int exitStatus(Verdict V) {
  return isFinding(V) ? 1 : V == Verdict::Agree ? 0 : 125;
}

/// One way in which the compiler went wrong.
struct Failure {
  Symptom What = Symptom::WrongValue;
  Stage Where = Stage::Opt;
  /// Why it may be no bug; empty if it surely is one.
  std::string Doubt;

  // For a mismatch:
  Engine Witness = Engine::Interpreter;
  std::string Function;
  size_t InputIndex = 0;
  /// The call, the part of its outcome that differs, and the two values.
  std::string Call, Place, Expected, Actual;
  /// The optimized instruction where the poison began.
  std::string Origin;
  /// How new poison or undefined behaviour came about, without names or
  /// numbers.
  std::string Mechanism;
  /// What made that poison, such as "a flag".
  std::string Promise;
  /// For Fortran: what other compilers make of it.
  std::string Opinions;

  // For a compiler that failed; see Compiled.
  std::string Signature, Pass, Diagnostic;

  Verdict verdict() const {
    return What <= Symptom::ChangedIR ? Verdict::Mismatch
           : What == Symptom::Hang    ? Verdict::Hang
                                      : Verdict::Crash;
  }
  /// Whether a run showed it, so that the reference has to vouch for it.
  bool isMiscompile() const { return What <= Symptom::Endless; }
  /// A few lines for people.
  std::string describe() const;
};

struct FunctionVerdict {
  std::string Name;
  Verdict Result = Verdict::Agree;
  /// Why it could not be judged.
  std::string Why;
  Features Ran;
  /// Whether the optimizer changed it.
  bool Changed = false;
};

/// CPU seconds.
struct Costs {
  double Generate = 0, Interpret = 0, Compile = 0, Execute = 0, Triage = 0;
};

struct Judgement {
  std::vector<FunctionVerdict> Functions;
  /// At most one for each function, or one for the whole module.
  std::vector<Failure> Failures;
  /// By Engine; nothing for one that was skipped.
  std::array<std::optional<Verdict>, 3> Engines;
  /// Why engines were skipped, and the like.
  std::vector<std::string> Notes;
  /// The optimizer's output, as bitcode, and the code generator's.
  std::string Optimized, Object;
  /// Why the tested LLVM could not be given the case as it is, if so.
  std::string Reservation;
  /// The optimizer's output comes from a newer LLVM, and ours cannot read it.
  bool Unreadable = false;
  /// The tested LLVM refused the case or its setup.
  bool Rejected = false;

  Verdict verdict() const;
  /// Why the case could not be judged, if so.
  std::string reason() const;
  /// The failure behind verdict(), preferring one that is beyond doubt.
  const Failure *failure() const;
};

} // namespace dissent

#endif
