//===- Report.cpp - Reports that stay in C or C++ -------------------------===//

#include "languages/c/Report.h"
#include "languages/Titles.h"
#include "languages/c/Units.h"
#include "oracles/Trial.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "program/Text.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "triage/report/ReproScript.h"

using namespace llvm;
using namespace dissent;

/// What follows `clang` to show the failure, without the files.
static Flags argumentsOf(const ReportInput &Shown) {
  const Case &C = Shown.Reduced;
  Flags Arguments =
      Shown.Found.Where == Stage::Frontend && !Shown.Found.isMiscompile()
          ? frontendArguments(Shown.Tools, C.Options)
          : driverArguments(Shown.Tools, C.Options);
  if (Shown.Found.By == &GccOracle)
    Arguments.emplace_back("-O0");
  append_range(Arguments, Flags{"-x", C.Format->Name.str()});
  return Arguments;
}

static std::string librariesOf(const Case &C) {
  return hasCxx(C) ? " -lm -lstdc++" : " -lm";
}

/// As the user would write it, with no more than is needed.
static std::string commandOf(const Finding &F, const ReportInput &Shown) {
  const Case &C = Shown.Reduced;
  if (Flags Lines = commandsForUnits(Shown.Found, "clang", F.reducedName());
      !Lines.empty())
    return join(Lines, "\n") + "\n./program";
  Flags Words = argumentsOf(Shown);
  if (isRawInvocation(C.Options))
    return "clang " + joinFlags(Words) + " " + F.reducedName();
  Flags Plain;
  for (const Flags &Option : groupOptions(Words)) {
    if (Option[0].starts_with("-O"))
      erase_if(Plain, [](StringRef Word) { return Word.starts_with("-O"); });
    if (!listsName("-w -fno-crash-diagnostics -Wno-* -idirafter -x", Option[0]))
      append_range(Plain, Option);
  }
  Flags Trying = Plain;
  Trying.emplace_back("-fsyntax-only");
  if (Shown.Found.Where != Stage::Frontend || Shown.Found.isMiscompile())
    if (compileSource(Shown.Tools, C, Trying).succeeded())
      Words = Plain;
  std::string Rest = " " + F.reducedName();
  if (!Shown.Found.isMiscompile() || !C.hasMain() ||
      !isHost(C.IR->getTargetTriple()))
    return "clang " + joinFlags(Words) + Rest +
           (is_contained(Words, "-c") ? "" : " -c");
  Rest += librariesOf(C) + " && ./a.out" +
          (C.Start.Arguments.empty() ? "" : " " + joinFlags(C.Start.Arguments));
  return (Shown.Found.By == &GccOracle ? "gcc" + Rest + "\n" : "") + "clang " +
         joinFlags(Words) + Rest;
}

/// Builds and runs the program. Empty if a script cannot tell what is right.
static std::string runningScript(const ReportInput &Shown,
                                 const std::string &Input) {
  Case &C = Shown.Reduced;
  if (!C.hasMain() || !isHost(C.IR->getTargetTriple()) || !C.Start.empty() ||
      Shown.Found.By->Where != Stage::Codegen)
    return "";
  auto Build = [&](const Flags &Arguments) {
    return "\"$bin/clang\" " + joinFlags(Arguments) + " -" + Input +
           " -o program" + librariesOf(C) + " || exit 125\n";
  };
  std::string Text = scriptPrologue(Shown.Tools);
  if (Shown.Found.By->IsWeak) {
    Flags Plain = argumentsOf({Shown.Tools.withoutPlugins(), C, Shown.Found});
    Plain.emplace_back("-O0");
    Text += Build(Plain) + "timeout 60 ./program >expected\nwanted=$?\n[ "
                           "$wanted -lt 124 ] || exit 125\n";
  } else {
    std::vector<ReferenceFunction> Main = runReference(C, Effort::thorough());
    if (Main[0].Standing.Result != Verdict::Agree ||
        Main[0].Calls[0].Paths[0].How != Ending::Exited)
      return "";
    const Outcome &Right = Main[0].Calls[0].Paths[0];
    if (StringRef(Right.Output).contains("nan") ||
        StringRef(Right.Output).contains('\0'))
      return "";
    Text += "printf %s " + shellQuote(Right.Output) + " >expected\nwanted=" +
            utostr(Right.Result[0].Bits.getZExtValue()) + "\n";
  }
  return Text + Build(argumentsOf(Shown)) + "timeout 60 ./program >actual" +
         ScriptTakingStatus.str() +
         "[ $status -eq $wanted ] || exit 1\ndiff expected actual || exit 1\n";
}

static std::string writeScript(const Finding &F, const ReportInput &Shown) {
  const Failure &Found = Shown.Found;
  std::string Input = " <\"$here/" + F.reducedName() + "\"";
  if (Flags Lines = commandsForUnits(Found, "\"$bin/clang\"",
                                     "\"$here/" + F.reducedName() + "\"");
      !Lines.empty())
    return !Found.isMiscompile() || !Shown.Reduced.Start.empty() ||
                   !Shown.Tools.options().Plugins.empty()
               ? scriptRechecking(Shown)
               : scriptPrologue(Shown.Tools) + join(Lines, " || exit 125\n") +
                     " || exit 125\ntimeout 60 ./program || exit 1\n";
  if (Found.isMiscompile()) {
    std::string Script = runningScript(Shown, Input);
    return Script.empty() ? scriptRechecking(Shown) : Script;
  }
  return scriptPrologue(Shown.Tools) +
         (Found.What == Symptom::OutOfMemory ? "ulimit -d 4194304\n" : "") +
         scriptTimeLimit(Shown.Tools) + " \"$bin/clang\" " +
         joinFlags(argumentsOf(Shown)) + " -o output -" + Input +
         scriptJudgingCompiler(Found);
}

void dissent::writeSourceReport(Finding &F, const ReportInput &Shown) {
  const Failure &Found = Shown.Found;
  const Case &C = Shown.Reduced;
  F.Pipeline = C.Options.pipeline();
  std::string Level =
      C.Options.DriverFlags.empty() ? "-O3" : joinFlags(C.Options.DriverFlags);
  bool IsSplit = splitsUnits(Found.By);
  F.Title = oneLine(
      titleTag(F.Part.empty() ? F.Why.Culprit : F.Part) +
      (!Found.isMiscompile()
           ? headlineOf(Found)
           : (Found.By == &GccOracle ? "Differs from GCC even at -O0"
              : IsSplit              ? "Wrong result with " + Found.Pass
                                     : "Wrong code with " + Level) +
                 (Found.Part == OutcomePart::Output ? ": it prints " : ": ") +
                 Found.Actual + " instead of " + Found.Expected));
  std::string Body = fencedFile(C.Format->Name, C.Source, F.reducedName()) +
                     fenced("sh", commandOf(F, Shown));
  if (Found.By == &GccOracle)
    Body += fenced("", Found.describe()) +
            "One of the two front ends is wrong, unless the language leaves "
            "the result open. GCC gets only the options that say which program "
            "it is.\n\n";
  else if (!Found.isMiscompile())
    Body += fenced("", Found.Diagnostic.empty()
                           ? Found.Signature
                           : Found.Diagnostic.substr(0, ShownDiagnostic));
  else
    Body += fenced("", Found.describe()) +
            (Found.By->IsWeak
                 ? "No interpreter could run this program, so that it is valid "
                   "rests on the "
                   "sanitizers and the builds named above.\n\n"
                 : "An interpreter that tracks poison, undef, provenance and "
                   "attributes ran "
                   "Clang's unoptimized IR without undefined behaviour.\n\n");
  F.Files["report.md"] = writeReport(F, Body, Shown.Remarks);
  F.Files["repro.sh"] = writeScript(F, Shown);
}
