//===- ReproScript.cpp - The parts of every repro.sh ----------------------===//

#include "triage/report/ReproScript.h"
#include "oracles/Oracle.h"
#include "program/CaseFile.h"
#include "toolchain/RecordedOptions.h"

using namespace dissent;

std::string dissent::scriptPrologue(const Compiler &Tools) {
  return R"sh(#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the folder of the LLVM tools to test.
here=$(cd "$(dirname "$0")" && pwd) || exit 125
[ -n "${LLVM_BIN:-}" ] || LLVM_BIN=)sh" +
         shellQuote(Tools.binFolder()) + R"(
bin=$(cd "$LLVM_BIN" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 125
)";
}

std::string dissent::scriptTimeLimit(const Compiler &Tools) {
  return "timeout " + utostr(uint64_t(std::ceil(Tools.options().Timeout)));
}

std::string dissent::scriptJudgingCompiler(const Failure &Found) {
  // The bug itself may be such a message, if a front end made the IR.
  std::string Deliberate;
  for (const std::string &Message : deliberateAborts())
    Deliberate += (Deliberate.empty() ? "" : "|") + Message;
  std::string Text = formatv(R"( 2>errors
status=$?
cat errors >&2
[ $status -eq 0 ] && exit 0
[ $status -eq 124 ] && exit {0}
case $status in 129 | 130 | 137 | 143) exit 125 ;; esac
)",
                             Found.What == Symptom::Hang ? 1 : 125);
  if (Found.What == Symptom::Hang)
    return Text + "exit 125\n";
  if (Found.What == Symptom::Refusal)
    return Text + "[ $status -eq 126 ] || [ $status -eq 127 ] && exit 125\n"
                  "exit 1\n";
  StringRef Own = Found.Diagnostic;
  if (Own.contains("LLVM ERROR") || Own.contains("error in backend"))
    Text += "grep -q -e 'LLVM ERROR' -e 'error in backend' errors && exit 1\n";
  else
    Text += "[ $status -le 134 ] && grep -Eq 'LLVM ERROR: .*(" + Deliberate +
            ")' errors && exit 125\n";
  return Text + R"([ $status -gt 128 ] && exit 1
grep -q -e 'Stack dump' -e 'Broken module' -e 'Bad machine code' -e 'Sanitizer: ' \
  -e "' op " -e 'to LLVM IR failed' -e 'to FIR failed' -e 'failed to legalize' errors && exit 1
exit 125
)";
}

static bool takesOurSanitizer(const ReportInput &Shown) {
  return needsSanitizer(Shown.Found.Signature) &&
         Shown.Tools.can(Capability::OurSanitizers);
}

bool dissent::isPlainCompilerFailure(const ReportInput &Shown) {
  const Failure &Found = Shown.Found;
  return Found.verdict() != Verdict::Mismatch && !Found.By->isEngine() &&
         Found.What != Symptom::LinkError && Found.Where != Stage::RoundTrip &&
         !takesOurSanitizer(Shown);
}

std::string dissent::scriptRechecking(const ReportInput &Shown,
                                      StringRef First) {
  Flags Options;
  for (const std::string &Plugin : Shown.Tools.options().Plugins)
    Options.push_back("--load-pass-plugin=" + Plugin);
  if (Shown.Found.What == Symptom::ChangedOutput)
    Options.push_back("--baseline=" +
                      Shown.Tools.baseline()->Tools.binFolder());
  // The user gave these, and the case's own record would not be believed.
  const Setup &How = Shown.Reduced.Options;
  if (!findUnlisted(How, {}, Shown.Tools).empty())
    for (const auto &[Flag, Text] :
         {std::pair("--passes=", How.Passes),
          {"--opt-flags=", joinFlags(How.OptFlags)},
          {"--llc-flags=", joinFlags(How.LlcFlags)},
          {"--driver-flags=", joinFlags(How.DriverFlags)},
          {"--fir-passes=", How.FirPasses}})
      if (!Text.empty())
        Options.push_back(Flag + Text);
  std::string Command =
      takesOurSanitizer(Shown)
          ? "# Only a sanitized build shows this bug.\n" +
                shellQuote(sys::fs::getMainExecutable(nullptr, nullptr)) +
                " recheck "
      : Shown.Found.Where == Stage::Analysis &&
              Shown.Tools.can(Capability::InProcess)
          ? "# This asks the analyses of the LLVM that Dissent is linked with, "
            "whatever\n# LLVM_BIN says. test.ll, if there is one, takes only "
            "stock tools.\ndissent recheck "
          : "# Stock tools cannot show this bug: it takes Dissent's own "
            "comparison.\n"
            "dissent recheck --llvm \"$bin\" ";
  return scriptPrologue(Shown.Tools) + First.str() + Command +
         joinFlags(Options) +
         " \"$here\"\nstatus=$?\n[ $status -le 1 ] && exit $status\nexit 125\n";
}
