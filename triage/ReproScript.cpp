//===- ReproScript.cpp - A finding's repro.sh -----------------------------===//

#include "triage/ReproScript.h"
#include "oracles/Driver.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Flang.h"
#include "toolchain/Frontend.h"
#include "toolchain/Native.h"

#include <cmath>

using namespace dissent;

/// The releases at which the spelling of IR or of a pipeline changes.
static constexpr unsigned Dialects[] = {16, 19, 22};

std::string dissent::portableText(const Module &M, unsigned Release) {
  for (unsigned Older : Dialects) {
    std::optional<DialectText> Text =
        expectedToOptional(writeDialect(M, Older));
    if (Text && (Text->Dropped.empty() || Older >= Release))
      return Text->Text;
  }
  return printModule(M);
}

static std::string hereDocument(StringRef File, StringRef Text) {
  // No line of IR or of hex digits can be this word.
  return ("cat >" + File + " <<'END-OF-FILE'\n" + Text.rtrim() +
          "\nEND-OF-FILE\n")
      .str();
}

static std::string prologue(const Toolchain &Tools) {
  return R"sh(#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot run.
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

/// Writes the input, and defines `optimize` to run opt on it.
static std::string optimizeFunction(const Toolchain &Tools, const Case &C) {
  std::string Text =
      hereDocument("input.ll", portableText(*C.IR, Tools.release()));
  auto Spelled = [&](unsigned Release) {
    return "passes=" + shellQuote(spellPipeline(C.Options.pipeline(), Release));
  };
  if (Spelled(16) == Spelled(22))
    Text += Spelled(22) + "\n";
  else
    Text += "case $(\"$bin/opt\" --version) in\n"
            "*'version 1'[67].*) " +
            Spelled(16) +
            " ;;\n"
            "*'version 1'[89].* | *'version 2'[01].*) " +
            Spelled(19) +
            " ;;\n"
            "*) " +
            Spelled(22) + " ;;\nesac\n";
  Flags Arguments = Tools.optArguments(C.Options);
  erase_if(Arguments,
           [](StringRef Word) { return Word.starts_with("-passes="); });
  return Text + "optimize() { \"$@\" \"$bin/opt\" " + joinFlags(Arguments) +
         " \"-passes=$passes\" input.ll -o optimized.bc; }\n";
}

static std::string llcCommand(const Setup &How, StringRef Files) {
  return "\"$bin/llc\" " + joinFlags(Toolchain::llcArguments(How)) + " " +
         Files.str();
}

static std::string timeLimit(const Toolchain &Tools) {
  return "timeout " + utostr(uint64_t(std::ceil(Tools.options().Timeout)));
}

/// Follows a compiler's command, and ends the script by how that ended.
static constexpr StringLiteral JudgeCompiler = R"( 2>errors
status=$?
cat errors >&2
[ $status -eq 0 ] && exit 0
[ $status -eq 124 ] || [ $status -gt 128 ] && exit 1
grep -q -e 'Stack dump' -e 'Broken module' -e 'Bad machine code' -e 'Sanitizer: ' \
  -e "' op " -e 'to LLVM IR failed' -e 'to FIR failed' -e 'failed to legalize' errors && exit 1
exit 125
)";

static std::string compilerFailureScript(const Toolchain &Tools, const Case &C,
                                         const Failure &Found, StringRef Name) {
  std::string Limit = timeLimit(Tools);
  std::string Text = prologue(Tools);
  if (Found.What == Symptom::OutOfMemory)
    Text += "ulimit -d 4194304\n";
  if (Found.Where == Stage::Frontend)
    Text += Limit + " \"$bin/clang\" " +
            joinFlags(frontendArguments(C.Options)) + " -o output " +
            (isRawInvocation(C.Options) ? "" : "-x c ") + "- <\"$here/" +
            Name.str() + "\"";
  else if (Found.Where == Stage::Opt)
    Text += optimizeFunction(Tools, C) + "optimize " + Limit;
  else
    Text += optimizeFunction(Tools, C) + "optimize || exit 125\n" + Limit +
            " " +
            llcCommand(C.Options, C.IR->getTargetTriple().isNVPTX()
                                      ? "optimized.bc -o output"
                                      : "-filetype=obj optimized.bc -o output");
  return Text + JudgeCompiler.str();
}

/// Runs the compiled code, and matches its output. Empty if that cannot be
/// done.
static std::string nativeScript(const Toolchain &Tools, Case &C) {
  std::vector<ReferenceFunction> Entries = runReference(C, Effort::thorough());
  if (!isHost(C.IR->getTargetTriple()) || Entries.size() != 1 ||
      Entries[0].Calls.size() != 1 ||
      Entries[0].Standing.Result != Verdict::Agree)
    return "";
  const DefinedCall &Call = Entries[0].Calls[0];
  const Outcome &Run = Call.Paths.front();
  if (Call.Paths.size() != 1 || Run.How == Ending::Aborted ||
      StringRef(Run.Output).contains("nan") ||
      !whyNotCallable(*Entries[0].Source, Call, C.hasMain()).empty())
    return "";
  std::vector<PlannedCall> Calls;
  if (!C.hasMain())
    Calls.push_back({0, Entries[0].Source, &Call});
  Driver Caller(*C.IR, Calls);
  std::string Text =
      prologue(Tools) + optimizeFunction(Tools, C) + "optimize || exit 125\n" +
      llcCommand(C.Options, "-filetype=obj optimized.bc -o program.o") +
      " || exit 125\n";
  if (std::unique_ptr<Module> M = Caller.build())
    Text +=
        "# The driver makes the call, and writes the result and the memory.\n" +
        hereDocument("driver.ll", portableText(*M, Tools.release())) +
        llcCommand({.LlcFlags = {"-O0"},
                    .CPU = C.Options.CPU,
                    .Features = C.Options.Features},
                   "-filetype=obj driver.ll -o driver.o") +
        " || exit 125\n";
  std::string Pattern =
      C.hasMain() ? toHex(Run.Output, true) : Caller.expectedPattern(Calls[0]);
  uint64_t Status = C.hasMain() ? Run.Result[0].Bits.getZExtValue() : 0;
  return Text + "runtime=" + shellQuote(builtinsLibrary()) + R"(
[ -f "$runtime" ] || runtime=-lm
"${CC:-cc}" -no-pie ./*.o "$runtime" -lm -o program || exit 125
timeout 10 ./program >output
status=$?
actual=$(od -An -v -tx1 output | tr -d ' \n')
expected=')" +
         Pattern + R"('
echo "expected: $expected, exit status )" +
         utostr(Status) + R"("
echo "actual:   $actual, exit status $status"
case $status:$actual in
)" + utostr(Status) +
         R"(:$expected) exit 0 ;;
*) exit 1 ;;
esac
)";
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

static std::string fortranScript(const Toolchain &Tools, const Case &C,
                                 const Failure &Found) {
  std::string Text = prologue(Tools) + R"(flang=$bin/flang
[ -x "$flang" ] || flang=$bin/flang-new
cp "$here/reduced.f90" input.f90 || exit 125
)" + flangFunction("build", C.Options);
  if (!Found.isMiscompile())
    return Text + "build " + timeLimit(Tools) + JudgeCompiler.str();
  Text += ("export " + PerturbName + "=" + PerturbByte + "\n").str();
  if (C.ExpectedOutput)
    Text +=
        "printf %s " + shellQuote(*C.ExpectedOutput) + " >expected\nwanted=0\n";
  else
    Text +=
        flangFunction("reference", atFlangLevel(C.Options, "-O0")) +
        "reference || exit 125\ntimeout 10 ./program >expected\nwanted=$?\n";
  return Text + R"(build || exit 125
timeout 10 ./program >actual
[ $? -eq $wanted ] || exit 1
diff expected actual || exit 1
)";
}

static bool showsBug(const std::string &Script) {
  ScratchFolder Scratch;
  ProcessResult Run = runProgram({"/usr/bin/env", "-u", "LLVM_BIN", "sh",
                                  Scratch.write("repro.sh", Script)},
                                 {});
  return Run.How == ProcessResult::Exited && Run.Code == 1;
}

std::string dissent::writeReproScript(const Toolchain &Tools, Case &Reduced,
                                      const Failure &Found,
                                      StringRef ReducedName) {
  // A script cannot compare with gfortran, which spaces its output differently.
  if (Reduced.IsFortran &&
      (Reduced.ExpectedOutput || !Found.isMiscompile() || Found.Doubt.empty()))
    return fortranScript(Tools, Reduced, Found);
  bool TakesOurSanitizer = needsSanitizer(Found.Signature) && Tools.isLinked();
  if (!TakesOurSanitizer && Found.verdict() != Verdict::Mismatch &&
      Found.Witness != Engine::Jit && Found.Where != Stage::RoundTrip)
    return compilerFailureScript(Tools, Reduced, Found, ReducedName);
  // The script runs its program unconfined, so only one that has already run
  // natively, and gone wrong there, gets such a script.
  if (Found.isMiscompile() && Reduced.IR &&
      judge(Tools, Reduced, {.Jit = false, .RoundTrip = false})
              .Engines[size_t(Engine::Native)] == Verdict::Mismatch)
    if (std::string Script = nativeScript(Tools, Reduced);
        !Script.empty() && showsBug(Script))
      return Script;
  std::string Plugins;
  for (const std::string &Plugin : Tools.options().Plugins)
    Plugins += shellQuote("--load-pass-plugin=" + Plugin) + " ";
  std::string Check =
      TakesOurSanitizer
          ? "# Only a sanitized build shows this bug.\n" +
                shellQuote(sys::fs::getMainExecutable(nullptr, nullptr)) +
                " check "
          : "# Stock tools cannot show this bug: it takes Dissent's own "
            "comparison.\n"
            "dissent check --llvm \"$bin\" ";
  return prologue(Tools) + Check + Plugins + "\"$here/" + ReducedName.str() +
         "\"\nstatus=$?\n[ $status -le 1 ] && exit $status\nexit 125\n";
}
