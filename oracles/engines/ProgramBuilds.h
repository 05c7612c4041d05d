//===- ProgramBuilds.h - A user's program, built in many ways ---*- C++ -*-===//
//
// Such a program calls the real libraries, so it runs in a sandbox.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_ENGINES_PROGRAMBUILDS_H
#define DISSENT_ORACLES_ENGINES_PROGRAMBUILDS_H

#include "oracles/Trial.h"
#include "toolchain/Native.h"
#include "toolchain/Sanitizers.h"
#include "toolchain/process/Sandbox.h"

namespace dissent {

/// The options with which the driver of \p Tools builds \p C as its user asks.
Flags usersBuild(const Compiler &Tools, const Case &C, Libraries With);

inline bool isSameRun(const ProcessResult &A, const ProcessResult &B) {
  return A.How == B.How && A.Code == B.Code && A.Output == B.Output;
}

/// \p Got as a failure of `main`, which should have ended as \p Right. Nothing
/// if they may differ only in the sign of a NaN.
std::optional<Failure> compareRuns(const ProcessResult &Right,
                                   const ProcessResult &Got);

/// A product of a trial whose case has a `main`.
class ProgramBuilds {
public:
  /// A folder with a program, or else why there is none.
  struct Build {
    ScratchFolder Folder;
    Compiled Made;
  };
  using Built = std::unique_ptr<Build>;

  /// Why the source gives no result to hold a compiler to.
  struct Objection {
    Verdict Result;
    std::string Why;
  };

  explicit ProgramBuilds(Trial &Run);

  /// Builds it at -O0 and runs that, once. All below needs that.
  std::optional<Unknown> needPlainRun();
  const ProcessResult &plainRun() const { return Plain; }
  /// What the sandbox has kept that run from, or "".
  const std::string &refused() const { return Refused; }
  bool plainRunRepeats() { return isSameRun(launch(*PlainBuild), Plain); }

  Built fromSource(Flags Driver, const Flags &More = {}) const;
  Built fromObject(const Compiled &Object) const;
  Built unoptimized(const Flags &More = {}) const;
  Built withGcc(const Flags &More = {}) const;
  /// The first of the user's options that may change what the program means,
  /// and that GCC is not given; or "".
  std::string optionWithoutGcc() const;

  ProcessResult launch(const Build &Program);
  /// Nothing if it has not been built.
  std::optional<ProcessResult> run(const Built &Program) {
    return Program && Program->Made.succeeded()
               ? std::optional(launch(*Program))
               : std::nullopt;
  }
  /// That of GCC's build at -O0, which is made once.
  const std::optional<ProcessResult> &gccRun();

  /// Builds and runs it with \p Set.
  std::optional<Objection> askSanitizer(const SanitizerSet &Set);
  /// The same for all that can vouch for it, once.
  const std::optional<Objection> &askSanitizers();
  /// Those that have found nothing, and those that could not look.
  Flags Vouchers, Absent;

  bool declares(StringRef Names) const;
  /// Rust's standard library, if the case is IR from rustc.
  const Flags &runtime() const { return Runtime; }

private:
  std::optional<Unknown> runPlain();

  const Case &C;
  const Compiler &Tools;
  Flags Runtime, Command;
  double Seconds;
  ScratchFolder Running;
  Sandbox Box;
  Built PlainBuild;
  ProcessResult Plain;
  std::string Refused;
  /// Each is set once it has been tried.
  std::optional<std::optional<Unknown>> NoPlainRun;
  std::optional<std::optional<ProcessResult>> OfGcc;
  std::optional<std::optional<Objection>> OfSanitizers;
};

} // namespace dissent

#endif
