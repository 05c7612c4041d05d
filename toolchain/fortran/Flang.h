//===- Flang.h - From Fortran to a program that runs ------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_FORTRAN_FLANG_H
#define DISSENT_TOOLCHAIN_FORTRAN_FLANG_H

#include "program/Files.h"
#include "toolchain/Compiler.h"

namespace dissent {

/// The Flang of \p Tools, or "". Before 20 it is called flang-new.
std::string findFlang(const Compiler &Tools);

/// The driver flags of \p How, or -O3 if it has none.
Flags flangOptions(const Setup &How);

/// The commands that turn the file \p Input, Fortran or `.fir`, into `program`
/// in the current folder. Each starts with "flang" or "fir-opt".
std::vector<Flags> flangCommands(const Setup &How, StringRef Input);

/// \p How at a \p Level such as "-O0", and without fir-opt.
Setup atFlangLevel(const Setup &How, StringRef Level);

/// The options of Flang, or the passes of fir-opt, as one line.
std::string describeFlangSetup(const Setup &How);

/// Makes glibc fill new and freed memory, so that a temporary which is read too
/// early or too late shows on every run.
constexpr StringLiteral PerturbName = "MALLOC_PERTURB_", PerturbByte = "165";

/// A folder that holds the program that was built last.
class FortranBuild {
public:
  explicit FortranBuild(const Compiler &Tools) : Tools(Tools) {}

  Compiled checkSyntax(StringRef Source, const Setup &How) const;
  Compiled withFlang(StringRef Source, const Setup &How) const;
  /// From HLFIR or FIR, without optimizing it further.
  Compiled fromFir(StringRef Fir) const;
  Compiled fromLlvmIR(StringRef IR, const Setup &How) const;
  /// Rejected if gfortran is not installed, or fails in any way.
  Compiled withGfortran(StringRef Source, const Flags &Options) const;
  /// Fails if \p Source, which is built alone, includes a file that is not
  /// Flang's own.
  Error checkStandsAlone(StringRef Source) const;
  /// The functions that lowering makes of \p Source; empty if it fails.
  std::string hlfir(StringRef Source) const;
  /// The same for what Flang hands to the passes of LLVM.
  std::string llvmIR(StringRef Source, const Setup &How) const;
  /// Runs the program, confined.
  ProcessResult run(const Launch &Start = {}) const;

private:
  std::string withoutFolder(StringRef Text) const;
  Compiled runCommands(ArrayRef<Flags> Commands) const;

  /// What \p Command writes for \p Source.
  std::string emit(StringRef Source, Flags Command) const;

  Compiler Tools;
  ScratchFolder Scratch;
  mutable bool IsInstrumented = false;
};

} // namespace dissent

#endif
