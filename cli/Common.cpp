//===- Common.cpp - From options to objects, for all subcommands ----------===//

#include "cli/Common.h"
#include "program/CaseFile.h"
#include "toolchain/Flang.h"
#include "toolchain/Frontend.h"
#include "triage/Store.h"
#include "triage/Triage.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/Threading.h"

using namespace dissent;

double dissent::parseSeconds(StringRef Text, double Default) {
  static constexpr std::pair<StringLiteral, double> Units[] = {
      {"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"", 1}};
  constexpr double Longest = 1e8;
  if (Text.empty())
    return Default;
  for (auto [Suffix, Seconds] : Units) {
    double Count = 0;
    if (StringRef Number = Text; Number.consume_back(Suffix) &&
                                 to_float(Number, Count) && Count > 0 &&
                                 Count * Seconds < Longest)
      return Count * Seconds;
  }
  giveUp("'" + Text + "' is not a time; write it like 90s, 10m or 2h");
}

unsigned dissent::jobsOf(const CommandLine &Given) {
  return Given.Jobs ? Given.Jobs
                    : hardware_concurrency().compute_thread_count();
}

Setup dissent::setupOf(const CommandLine &Given) {
  auto Words = [](const Flags &Texts) { return splitFlags(join(Texts, " ")); };
  if (!Given.Triple.empty() &&
      Triple(Triple::normalize(Given.Triple)).getArch() == Triple::UnknownArch)
    giveUp("'" + Given.Triple + "' names no architecture that LLVM knows");
  return {Given.Passes,          Words(Given.OptFlags),
          Words(Given.LlcFlags), Words(Given.DriverFlags),
          Given.Triple,          Given.CPU,
          Given.Features,        Given.FirPasses};
}

Toolchain dissent::toolchainOf(const CommandLine &Given,
                               double DefaultTimeout) {
  return require(
      Toolchain::open({Given.LLVM, Given.Plugins,
                       parseSeconds(Given.Timeout, DefaultTimeout)}));
}

std::optional<Toolchain> dissent::baselineOf(const CommandLine &Given,
                                             const Toolchain &Tools) {
  if (Given.Baseline.empty())
    return std::nullopt;
  ToolchainOptions Options = Tools.options();
  Options.LLVM = Given.Baseline;
  return require(Toolchain::open(Options));
}

std::vector<Finding> dissent::knownOf(const CommandLine &Given) {
  if (Given.Known.empty())
    return {};
  if (!sys::fs::is_directory(Given.Known))
    giveUp("--known: there is no folder " + Given.Known);
  return require(Store::at(Given.Known).load(/*WithFiles=*/false));
}

Expected<std::unique_ptr<Coverage>>
dissent::coverageOf(const Toolchain &Tools) {
  if (!Tools.isLinked())
    return failure("only the linked LLVM can be given breakpoints");
  return Coverage::open();
}

Error dissent::checkSpelling(const Toolchain &Tools, const Setup &How,
                             StringRef TripleName) {
  Error Own = Tools.validate(How, TripleName);
  if (!Own || Tools.isLinked())
    return Own;
  if (errorToBool(require(Toolchain::open({})).validate(How, TripleName)))
    return Own;
  consumeError(std::move(Own));
  return Error::success();
}

/// What the linked LLVM's Flang accepts is left for the verdict.
static Expected<Case> checkFortran(const Toolchain &Tools, StringRef Path,
                                   Case C) {
  if (findFlang(Tools).empty())
    return failure(Path + ": Fortran needs Flang; install the package flang-" +
                   Twine(Tools.release()));
  if (Path.ends_with(".F90") && !is_contained(C.Options.DriverFlags, "-cpp")) {
    C.Options.DriverFlags = flangOptions(C.Options);
    C.Options.DriverFlags.emplace_back("-cpp");
  }
  Compiled Run = FortranBuild(Tools).checkSyntax(C.Source, C.Options);
  if (Run.How == Compiled::Rejected &&
      (Tools.isLinked() || !FortranBuild(require(Toolchain::open({})))
                                .checkSyntax(C.Source, C.Options)))
    return failure(Path + ": " + StringRef(Run.Diagnostic).rtrim());
  if (!C.Options.FirPasses.empty())
    if (Run = FortranBuild(Tools).withFlang("end\n", C.Options);
        Run.How == Compiled::Rejected)
      return failure("--fir-passes: " + Run.Signature);
  return C;
}

Expected<Case> dissent::loadCase(const std::string &Path, const Setup &Given,
                                 const Toolchain &Tools) {
  Expected<Case> C = readCase(Path, Given.Triple);
  if (!C)
    return C;
  C->Options = Given.over(C->Options);
  if (C->IR || isRawInvocation(C->Options))
    return C;
  if (C->IsFortran)
    return checkFortran(Tools, Path, std::move(*C));
  if (Compiled Run = runFrontend(Tools, *C, Path);
      Run.How == Compiled::Rejected)
    return failure(Run.Diagnostic.empty()
                       ? Path + ": " + Run.Signature
                       : StringRef(Run.Diagnostic).rtrim().str());
  return C;
}

std::string dissent::findExcuse(const Toolchain &Tools,
                                const std::optional<Toolchain> &Baseline,
                                ArrayRef<Finding> Known, const Case &C,
                                const Failure &Found) {
  constexpr double Seconds = 60;
  if (Baseline && isFinding(retry(*Baseline, narrowTo(C, Found), Found)))
    return PreExisting.str();
  if (Known.empty())
    return "";
  Triage Work(Tools, C, Found, Seconds);
  if (!Work.blame())
    return "";
  Cause Exact = Work.reduce();
  for (const Finding &F : Known)
    if (F.Why.sameAs(Exact))
      return "known as " + F.Id;
  return "";
}

void dissent::printFindings(ArrayRef<Finding> Findings,
                            function_ref<std::string(const Finding &)> Label) {
  if (Findings.empty())
    return;
  size_t Width = 0;
  for (const Finding &F : Findings)
    Width = std::max(Width, F.Id.size());
  auto Row = [&](StringRef Id, StringRef State, auto Hits, auto Size,
                 StringRef Title) {
    outs() << left_justify(Id, Width)
           << formatv("  {0,-12} {1,6} {2,5}  {3}\n", State, Hits, Size,
                      Title.take_front(100));
  };
  Row("FINDING", "STATE", "HITS", "SIZE", "TITLE");
  for (const Finding &F : Findings)
    Row(F.Id, Label(F), F.Hits, F.Instructions, F.Title);
}
