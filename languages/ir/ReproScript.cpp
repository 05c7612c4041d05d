//===- ReproScript.cpp - The repro.sh of a failure on IR ------------------===//
//-----------------------------===//

#include "languages/ir/ReproScript.h"
#include "languages/ir/ToolOutput.h"
#include "oracles/Recheck.h"
#include "oracles/engines/CallHarness.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Native.h"
#include "triage/report/ReproScript.h"

#include <cmath>

using namespace dissent;

/// The releases at which the spelling of IR or of a pipeline changes.
static constexpr unsigned Dialects[] = {16, 19, 22};

/// \p M as text that \p Release reads, and older ones too if they can express
/// it.
static std::string portableText(const Module &M, unsigned Release) {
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

/// Writes the input, which is \p Exact if that is given, and defines `optimize`
/// to run opt on it.
static std::string optimizeFunction(const Compiler &Tools, const Case &C,
                                    StringRef Exact = "") {
  std::string Text = hereDocument(
      "input.ll",
      Exact.empty() ? portableText(*C.IR, Tools.release()) : Exact.str());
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
  return "\"$bin/llc\" " + joinFlags(Compiler::llcArguments(How)) + " " +
         Files.str();
}

static std::string compilerFailureScript(const Compiler &Tools, const Case &C,
                                         const Failure &Found) {
  std::string Limit = scriptTimeLimit(Tools);
  std::string Text = scriptPrologue(Tools);
  if (Found.What == Symptom::OutOfMemory)
    Text += "ulimit -d 4194304\n";
  if (Found.Where == Stage::Opt)
    Text += optimizeFunction(Tools, C) + "optimize " + Limit;
  else
    Text += optimizeFunction(Tools, C) + "optimize || exit 125\n" + Limit +
            " " +
            llcCommand(C.Options, C.IR->getTargetTriple().isNVPTX()
                                      ? "optimized.bc -o output"
                                      : "-filetype=obj optimized.bc -o output");
  return Text + scriptJudgingCompiler(Found);
}

/// Compiles on the usual heap, and then several times on the other.
static std::string otherHeapScript(const Compiler &Tools, const Case &C,
                                   const Failure &Found) {
  std::string Text = scriptPrologue(Tools) + "[ -f " +
                     shellQuote(scudoLibrary()) + " ] || exit 125\n" +
                     optimizeFunction(Tools, C);
  Text += Found.Where == Stage::Opt
              ? "compile() { optimize \"$@\" && \"$bin/opt\" -S optimized.bc | "
                "sed 's/ *; preds.*//'; }\n"
              : "optimize || exit 125\ncompile() { \"$@\" " +
                    llcCommand(C.Options, "optimized.bc -o -") + "; }\n";
  return Text +
         "compile >first || broken=125\nfor try in $(seq 20); do\n  compile " +
         joinFlags(heapCommand(Found.By->OnHeap)) +
         " >again || { [ $? -gt 128 ] && exit 1; exit 125; }\n" +
         (Found.What == Symptom::Irreproducible
              ? "  diff first again || exit \"${broken:-1}\"\n"
              : "") +
         "done\nexit \"${broken:-0}\"\n";
}

/// Runs the compiled code, and matches its output. Empty if that cannot be
/// done.
static std::string nativeScript(const Compiler &Tools, Case &C) {
  std::vector<ReferenceFunction> Entries = runReference(C, Effort::thorough());
  if (!isHost(C.IR->getTargetTriple()) || !C.Start.empty() ||
      Entries.size() != 1 || Entries[0].Calls.size() != 1 ||
      Entries[0].Standing.Result != Verdict::Agree)
    return "";
  const DefinedCall &Call = Entries[0].Calls[0];
  const Outcome &Run = Call.Paths.front();
  if (Call.Paths.size() != 1 || !Run.HasStatus || Run.How == Ending::Aborted ||
      StringRef(Run.Output).contains("nan") ||
      !whyNotCallable(*Entries[0].Source, Call, C.hasMain()).empty())
    return "";
  std::vector<PlannedCall> Calls;
  if (!C.hasMain())
    Calls.push_back({0, Entries[0].Source, &Call});
  CallHarness Caller(*C.IR, Calls);
  std::string Text =
      scriptPrologue(Tools) + optimizeFunction(Tools, C) +
      "optimize || exit 125\n" +
      llcCommand(C.Options, "-filetype=obj optimized.bc -o program.o") +
      " || exit 125\n";
  if (std::unique_ptr<Module> M = Caller.build())
    Text += "# The harness makes the call, and writes the result and the "
            "memory.\n" +
            hereDocument("harness.ll", portableText(*M, Tools.release())) +
            llcCommand({.LlcFlags = {"-O0"},
                        .CPU = C.Options.CPU,
                        .Features = C.Options.Features},
                       "-filetype=obj harness.ll -o harness.o") +
            " || exit 125\n";
  std::string Pattern =
      C.hasMain() ? toHex(Run.Output, true) : Caller.expectedPattern(Calls[0]);
  uint64_t Status = C.hasMain() ? Run.Result[0].Bits.getZExtValue() : 0;
  // On another machine, the code may need what its CPU lacks.
  bool PicksCPU = !C.Options.CPU.empty() || !C.Options.Features.empty() ||
                  any_of(*C.IR, [](const Function &F) {
                    return F.hasFnAttribute("target-features");
                  });
  return Text + "runtime=" + shellQuote(builtinsLibrary()) +
         "\nwanted=" + utostr(Status) + R"(
[ -f "$runtime" ] || runtime=-lm
"${CC:-cc}" -no-pie ./*.o "$runtime" -lm )" +
         (needsCxxRuntime(*C.IR) ? "-lstdc++ " : "") + R"(-o program || exit 125
timeout 10 ./program >output)" +
         ScriptTakingStatus.str() +
         (PicksCPU ? "[ $status -eq 132 ] && exit 125\n" : "") +
         R"(actual=$(od -An -v -tx1 output | tr -d ' \n')
expected=')" +
         Pattern + R"('
echo "expected: $expected, exit status $wanted"
echo "actual:   $actual, exit status $status"
case $status:$actual in
$wanted:$expected) exit 0 ;;
*) exit 1 ;;
esac
)";
}

/// Commands that exit with 1 if opt still writes the output that was shown
/// wrong.
static std::string comparingWithRecord(const Compiler &Tools, const Case &C) {
  // In an older dialect it might be another program, whose output is right.
  std::optional<DialectText> Input =
      expectedToOptional(writeDialect(*C.IR, Tools.release()));
  std::string Wrong = Input ? optimizedText(Tools, Input->Text, C.Options) : "";
  if (Wrong.empty())
    return "";
  return optimizeFunction(Tools, C, Input->Text) +
         hereDocument("wrong.ll", Wrong) +
         R"sh(code() { sed -e '/^source_filename/d' -e 's/ *; preds = .*//' -e '/^;/d' -e '/^$/d'; }
optimize || exit 125
if [ "$("$bin/opt" -S optimized.bc | code)" = "$(code <wrong.ll)" ]; then
  echo "opt still writes the output that was shown to be wrong"
  exit 1
fi
)sh";
}

static bool showsBug(const std::string &Script) {
  ScratchFolder Scratch;
  ProcessResult Run = runProgram({"/usr/bin/env", "-u", "LLVM_BIN", "sh",
                                  Scratch.write("repro.sh", Script)},
                                 {});
  return Run.How == ProcessResult::Exited && Run.Code == 1;
}

std::string dissent::writeReproScript(const ReportInput &Shown) {
  const Compiler &Tools = Shown.Tools;
  const Failure &Found = Shown.Found;
  if ((Tools.tool("opt").empty() && !Tools.can(Capability::InProcess)) ||
      Found.Where == Stage::Analysis)
    return scriptRechecking(Shown);
  if (Found.By->OnHeap != HeapKind::Usual)
    return otherHeapScript(Tools, Shown.Reduced, Found);
  if (isPlainCompilerFailure(Shown))
    return compilerFailureScript(Tools, Shown.Reduced, Found);

  // The script runs its program unconfined, so only one that has already run
  // natively, and gone wrong there, gets such a script.
  Failure Natively = Found;
  Natively.By = &NativeOracle;
  if (Found.isMiscompile() && recheck(Natively, Shown.Reduced, Tools).failure())
    if (std::string Script = nativeScript(Tools, Shown.Reduced);
        !Script.empty() && showsBug(Script))
      return Script;
  return scriptRechecking(Shown,
                          Found.isMiscompile() && Found.Where == Stage::Opt
                              ? comparingWithRecord(Tools, Shown.Reduced)
                              : "");
}
