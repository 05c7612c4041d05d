//===- FortranLanguage.cpp - Fortran, through Flang -----------------------===//

#include "languages/fortran/FortranLanguage.h"
#include "generators/fortran/Cases.h"
#include "languages/fortran/Blame.h"
#include "languages/fortran/Constructs.h"
#include "languages/fortran/Oracles.h"
#include "languages/fortran/Reducer.h"
#include "languages/fortran/Report.h"
#include "program/CaseFile.h"
#include "toolchain/fortran/Flang.h"
#include "triage/reduce/ExternalReducers.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// The files follow each other, so a module must be given before its users.
Error FortranLanguage::link(Case &C, ArrayRef<std::string> Paths) const {
  for (const std::string &Path : Paths) {
    if (sys::path::extension(Path) != sys::path::extension(C.Path))
      return failure(Path +
                     ": only Fortran of the same form can be linked with " +
                     C.Path);
    Expected<Case> Other = readCase(Path);
    if (!Other)
      return Other.takeError();
    C.Source += "\n" + Other->Source;
  }
  return Error::success();
}

/// What the linked LLVM's Flang accepts is left for the verdict.
Error FortranLanguage::prepare(Case &C, const Compiler &Tools) const {
  StringRef Path = C.Path;
  if (findFlang(Tools).empty())
    return failure(Path + ": Fortran needs Flang; install the package flang-" +
                   Twine(Tools.release()));
  // The file is compiled and stored under another name.
  for (auto [Extensions, Option] :
       {std::pair(".F*", "-cpp"), {".f .F .for .FOR", "-ffixed-form"}})
    if (listsName(Extensions, sys::path::extension(Path)) &&
        !is_contained(C.Options.DriverFlags, Option)) {
      C.Options.DriverFlags = flangOptions(C.Options);
      C.Options.DriverFlags.emplace_back(Option);
    }
  C.Tree = fortran::testsOf(C);
  Compiled Run = FortranBuild(Tools).checkSyntax(C.Source, C.Options);
  if (Run.How == Compiled::Rejected &&
      !FortranBuild(require(Compiler::open({})))
           .checkSyntax(C.Source, C.Options)
           .succeeded())
    return failure(Path + ": " + StringRef(Run.Diagnostic).rtrim());
  if (!C.Options.FirPasses.empty())
    if (Run = FortranBuild(Tools).withFlang("end\n", C.Options);
        Run.How == Compiled::Rejected)
      return failure("--fir-passes: " + Run.Signature);
  return Error::success();
}

ArrayRef<const Oracle *> FortranLanguage::oracles() const {
  static constexpr const Oracle *Rows[] = {&FlangOracle, &FlangOutputOracle};
  return Rows;
}

Judgement FortranLanguage::judge(Trial &Run) const {
  return dissent::judge(Run, [&] { return standingsOfTests(Run); });
}

Flags FortranLanguage::parts(const Case &C) const {
  Flags Names;
  for (size_t Index : seq(fortran::testsOf(C).size()))
    Names.push_back(utostr(Index));
  return Names;
}

Case FortranLanguage::only(const Case &C, ArrayRef<std::string> Parts) const {
  std::vector<fortran::Test> All = fortran::testsOf(C), Kept;
  std::vector<uint64_t> Seeds;
  for (const std::string &Name : Parts) {
    Kept.push_back(All[std::stoul(Name)]);
    if (C.TestSeeds.size() == All.size())
      Seeds.push_back(C.TestSeeds[std::stoul(Name)]);
  }
  return fortran::makeCase(std::move(Kept), C.Options, Seeds);
}

std::array<Flags, 2> FortranLanguage::halve(const Case &C,
                                            const Failure &Found) const {
  Flags Rest = parts(C);
  std::optional<size_t> Located = fortran::locateTest(C, Found.Diagnostic);
  if (!Located || *Located >= Rest.size())
    return halveFunctions(std::move(Rest), "");
  erase(Rest, utostr(*Located));
  return {Flags{utostr(*Located)}, Rest};
}

Operations FortranLanguage::traitsOf(const Case &C, StringRef Part) const {
  return fortran::constructsOf(fortran::testsOf(C)[std::stoul(Part.str())]);
}

Case FortranLanguage::narrow(const Case &C, const Failure &Found) const {
  Flags All = parts(C);
  return All.size() > 1 && is_contained(All, Found.Function)
             ? only(C, Found.Function)
             : C.clone();
}

Culprit FortranLanguage::blame(FailingCase &Subject) const {
  // Flang fails on a batch as a whole.
  for (bool Smaller = true; Smaller && parts(Subject.current()).size() > 1;)
    Smaller = any_of(halve(Subject.current(), Subject.failure()),
                     [&](const Flags &Half) {
                       return Subject.adopt(only(Subject.current(), Half),
                                            FailingCase::Related);
                     });
  return blameFlang(Subject);
}

void FortranLanguage::reduce(FailingCase &Subject, Culprit &Blamed,
                             unsigned ToolJobs) const {
  if (parts(Subject.current()).size() != 1) {
    if (!ToolJobs)
      return;
    // Only the other builds can say what a smaller program must print.
    if (Case Unrecorded =
            Subject.current().withSource(Subject.current().Source);
        Subject.current().ExpectedOutput &&
        !Subject.adopt(std::move(Unrecorded)))
      return;
    {
      TextSearch Search(Subject, *this, ToolJobs);
      reduceByConstructs(
          Search,
          is_contained(Subject.current().Options.DriverFlags, "-ffixed-form"));
    }
    if (!Subject.failure().isMiscompile())
      reduceWithCVise(Subject, ToolJobs, {"--not-c"});
    return;
  }
  reduceTest(Subject);
  if (Subject.outOfTime())
    return;
  if (Culprit Again = blameFlang(Subject); Again.isKnown())
    Blamed = std::move(Again);
}

bool FortranLanguage::isStillValid(const Case &Smaller, const Case &Original,
                                   const Failure &Found,
                                   const Compiler &Tools) const {
  if (Found.isMiscompile())
    return isVouchedFor(Smaller, Tools);
  // Flang may crash before it would have found the program invalid.
  FortranBuild Other(Tools);
  return Other.withGfortran(Smaller.Source, {"-fsyntax-only"}).succeeded() ||
         !Other.withGfortran(Original.Source, {"-fsyntax-only"}).succeeded();
}

Cause FortranLanguage::describe(FailingCase &Subject, const Culprit &Blamed,
                                bool) const {
  const Case &C = Subject.current();
  // Nothing but its text tells a user's program from another.
  return {.Culprit = Blamed.Name,
          .Signature = Subject.failure().Signature,
          .Constructs = parts(C).size() == 1
                            ? traitsOf(C, "0")
                            : Operations{SourceHashPrefix.str() +
                                         utohexstr(xxh3_64bits(C.Source))}};
}

void FortranLanguage::write(Finding &F, const ReportInput &Shown) const {
  F.Pipeline = describeFlangSetup(Shown.Reduced.Options);
  writeFortranReport(F, Shown);
}
