//===- CLanguage.cpp - What Clang lowers to IR ----------------------------===//

#include "languages/c/CLanguage.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"
#include "triage/reduce/ExternalReducers.h"
#include "triage/reduce/Reducer.h"
#include "triage/report/ReproScript.h"

using namespace dissent;

Error CLanguage::prepare(Case &C, const Compiler &Tools, StringRef Path) const {
  if (isRawInvocation(C.Options))
    return Error::success();
  Compiled Run = runFrontend(Tools, C, Path);
  if (Run.How != Compiled::Rejected && Run.How != Compiled::Missing)
    return Error::success();
  return failure(Run.Diagnostic.empty() ? Path + ": " + Run.Signature
                                        : StringRef(Run.Diagnostic).rtrim());
}

Culprit CLanguage::blame(FailingCase &Subject) const {
  return Subject.failure().Where == Stage::Frontend
             ? Culprit{"clang"}
             : IRLanguage::blame(Subject);
}

void CLanguage::reduce(FailingCase &Subject, Culprit &Blamed,
                       unsigned ToolJobs) const {
  if (Subject.failure().Where != Stage::Frontend) {
    IRLanguage::reduce(Subject, Blamed, ToolJobs);
    return;
  }
  if (ToolJobs)
    reduceWithCVise(Subject, ToolJobs);
  reduceOptions(Subject);
}

void CLanguage::write(Finding &F, const ReportInput &Shown) const {
  const Failure &Found = Shown.Found;
  if (Found.Where != Stage::Frontend) {
    IRLanguage::write(F, Shown);
    return;
  }
  const Case &C = Shown.Reduced;
  Flags Arguments = frontendArguments(C.Options);
  if (!isRawInvocation(C.Options))
    append_range(Arguments, Flags{"-x", C.Format->Name.str()});
  else
    for (const std::string &Plugin : Shown.Tools.options().Plugins)
      Arguments.push_back("-fpass-plugin=" + Plugin);

  F.Pipeline = C.Options.pipeline();
  F.Title = titleTag(F.Why.Culprit) + Found.Signature;
  F.Files["report.md"] = writeReport(
      F, fenced(C.Format->Name, C.Source) +
             fenced("sh",
                    "clang " + joinFlags(Arguments) + " " + F.reducedName()) +
             fenced("", Found.Diagnostic.empty()
                            ? Found.Signature
                            : Found.Diagnostic.substr(0, ShownDiagnostic)));
  F.Files["repro.sh"] =
      scriptPrologue(Shown.Tools) +
      (Found.What == Symptom::OutOfMemory ? "ulimit -d 4194304\n" : "") +
      scriptTimeLimit(Shown.Tools) + " \"$bin/clang\" " + joinFlags(Arguments) +
      " -o output - <\"$here/" + F.reducedName() + "\"" +
      scriptJudgingCompiler(Found);
}
