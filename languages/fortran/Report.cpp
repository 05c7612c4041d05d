//===- Report.cpp - The report and script for a failure of Flang ----------===//

#include "languages/fortran/Report.h"
#include "languages/fortran/Title.h"
#include "program/CaseFile.h"
#include "toolchain/fortran/Flang.h"
#include "triage/report/ReproScript.h"

using namespace dissent;

static std::string describeFailure(const ReportInput &Shown) {
  const Case &C = Shown.Reduced;
  const Failure &Found = Shown.Found;
  std::string Commands, Text;
  for (const Flags &Command : flangCommands(C.Options, "reduced.f90"))
    Commands += joinFlags(Command) + "\n";
  if (Found.isMiscompile())
    Commands += (PerturbName + "=" + PerturbByte + " ./program").str();
  raw_string_ostream OS(Text);
  OS << fenced("fortran", C.Source) << fenced("sh", Commands);
  if (Found.isMiscompile())
    OS << fenced("", "differs:  " + Found.Place + "\nexpected: " +
                         Found.Expected + "\nactual:   " + Found.Actual)
       << (C.Generator.empty() || !C.ExpectedOutput
               ? ""
               : "The expected output comes from an evaluator that ran the "
                 "program and found it conforming. ")
       << "Other builds: " << Found.Opinions << ".\n\n";
  else
    OS << fenced("", Found.Diagnostic.substr(0, ShownDiagnostic));
  if (std::string Lowered = FortranBuild(Shown.Tools).hlfir(C.Source);
      !Lowered.empty())
    OS << "<details><summary>HLFIR</summary>\n\n"
       << fenced("mlir", Lowered) << "</details>\n\n";
  return Text;
}

/// Defines the shell function \p Name, which builds `program` as \p How says.
static std::string flangFunction(StringRef Name, const Setup &How) {
  SmallVector<std::string> Lines;
  for (const Flags &Command : flangCommands(How, "input.f90"))
    Lines.push_back((Command.front() == "flang"
                         ? "\"$@\" \"$flang\" "
                         : "\"$@\" \"$bin/" + Command.front() + "\" ") +
                    joinFlags(ArrayRef(Command).drop_front()));
  return Name.str() + "() {\n  " + join(Lines, " &&\n  ") + "\n}\n";
}

static std::string writeScript(const ReportInput &Shown) {
  const Case &C = Shown.Reduced;
  const Failure &Found = Shown.Found;
  // A script cannot compare with gfortran, which spaces its output differently.
  if (Found.isMiscompile() &&
      (!C.Start.empty() || (!C.ExpectedOutput && !Found.Doubt.empty())))
    return scriptRechecking(Shown);
  std::string Text = scriptPrologue(Shown.Tools) + R"(flang=$bin/flang
[ -x "$flang" ] || flang=$bin/flang-new
cp "$here/reduced.f90" input.f90 || exit 125
)" + flangFunction("build", C.Options);
  if (!Found.isMiscompile())
    return Text + "build " + scriptTimeLimit(Shown.Tools) +
           scriptJudgingCompiler(Found);

  Text += ("export " + PerturbName + "=" + PerturbByte + "\n").str();
  if (C.ExpectedOutput)
    Text +=
        "printf %s " + shellQuote(*C.ExpectedOutput) + " >expected\nwanted=0\n";
  else
    Text += flangFunction("reference", atFlangLevel(C.Options, "-O0")) +
            "reference || exit 125\ntimeout 10 ./program >expected\nwanted=$?\n"
            "[ $wanted -lt 124 ] || exit 125\n";
  return Text + "build || exit 125\ntimeout 10 ./program >actual" +
         ScriptTakingStatus.str() +
         "[ $status -eq $wanted ] || exit 1\ndiff expected actual || exit 1\n";
}

void dissent::writeFortranReport(Finding &F, const ReportInput &Shown) {
  F.Title = writeFortranTitle(F, Shown.Found, Shown.Reduced);
  Flags Remarks;
  if (F.Why.Culprit == "flang-poison-flags")
    Remarks.emplace_back("The program is right once Flang's LLVM IR loses its "
                         "`nuw`, `nsw` and `inbounds` flags.");
  F.Files["report.md"] = writeReport(F, describeFailure(Shown), Remarks);
  F.Files["repro.sh"] = writeScript(Shown);
}
