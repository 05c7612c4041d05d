//===- Report.cpp - The report for a failure on IR ------------------------===//

#include "languages/ir/Report.h"
#include "languages/ir/Probe.h"
#include "languages/ir/ToolOutput.h"
#include "languages/ir/source/Search.h"
#include "languages/ir/title/Title.h"
#include "oracles/Oracle.h"
#include "oracles/Pair.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "program/Text.h"
#include "toolchain/Pipeline.h"
#include "toolchain/analysis/Claims.h"

#include "llvm/Support/Base64.h"
#include "llvm/Support/Regex.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

namespace {
struct IRReportInput : ReportInput {
  /// The optimizer's output, if it went wrong there and wrote any.
  std::unique_ptr<Module> After;
  /// For a miscompile: the IR or the assembly, as the stock tool prints it.
  std::string WrongText;
};
} // namespace

static std::string moduleText(const Module &M, const Compiler &Tools) {
  std::optional<DialectText> Text =
      expectedToOptional(writeDialect(M, Tools.release()));
  return Text ? Text->Text : printModule(M);
}

/// The file to give the tested tools. reduced.ll is as the linked LLVM writes
/// it, which an older one may not read.
static std::string fileForTools(Finding &F, const IRReportInput &Shown) {
  std::string Text = moduleText(*Shown.Reduced.IR, Shown.Tools);
  if (F.reducedName() != "reduced.ll" || Text == printModule(*Shown.Reduced.IR))
    return F.reducedName();
  F.Files["input.ll"] = std::move(Text);
  return "input.ll";
}

static std::string command(const IRReportInput &Shown, StringRef File) {
  const Setup &How = Shown.Reduced.Options;

  Flags Heap = heapCommand(Shown.Found.By->OnHeap);
  std::string Opt = (Heap.empty() || Shown.Found.Where != Stage::Opt
                         ? ""
                         : joinFlags(Heap) + " ") +
                    "opt -S " + joinFlags(Shown.Tools.optArguments(How)) + " " +
                    File.str();
  if (Shown.Found.Where != Stage::Codegen)
    return Opt;
  Flags Llc = Heap;
  Llc.push_back(Shown.Found.By->Tool.str());
  append_range(Llc, Compiler::llcArguments(How));
  return How.Passes == "verify" ? joinFlags(Llc) + " < " + File.str()
                                : Opt + " | " + joinFlags(Llc);
}

/// Leaves \p F without what is numbered for a whole module, so that it can be
/// printed alone. False if it needs more of the module than intrinsics.
static bool standAlone(Function &F) {
  Module &M = *F.getParent();
  if (!M.global_empty() || !F.use_empty())
    return false;
  F.clearMetadata();
  for (Function &Each : M)
    if (&Each != &F && !Each.isIntrinsic())
      return false;
  F.setAttributes(F.getAttributes().removeFnAttributes(M.getContext()));
  for (Instruction &I : instructions(F)) {
    // What that does is up to the target.
    if (isa<AddrSpaceCastInst>(I))
      return false;
    I.dropUnknownNonDebugMetadata();
    if (auto *Call = dyn_cast<CallBase>(&I))
      Call->setAttributes(
          Call->getAttributes().removeFnAttributes(M.getContext()));
  }
  return true;
}

/// The source as @src and the optimizer's output as @tgt, for Alive2. Empty if
/// the failure needs what they have lost on the way.
static std::string alivePair(const IRReportInput &Shown) {
  const std::string &Name = Shown.Found.Function;
  Case Before = Shown.Reduced.clone();
  std::unique_ptr<Module> After = CloneModule(*Shown.After);
  Function *Source = Before.IR->getFunction(Name),
           *Target = After->getFunction(Name);
  if (!Source || !Target || !standAlone(*Source) || !standAlone(*Target) ||
      !Pair{Before.clone(), writeBitcode(*After)}.judge(Name).failure())
    return "";
  Source->setName("src");
  Target->setName("tgt");
  return "target datalayout = \"" + After->getDataLayoutStr() + "\"\n\n" +
         printed(*Source) + "\n" + printed(*Target) + "\n";
}

/// Only the functions that \p M defines, without what surrounds them.
static std::string bodiesOf(const Module &M) {
  std::string Text;
  for (const Function &F : M)
    if (!F.isDeclaration())
      Text += printed(F);
  return Text;
}

/// If \p M casts a pointer of a space whose null pointer is not 0.
static std::string explainNull(const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Cast = dyn_cast<AddrSpaceCastInst>(&I))
        for (unsigned Space :
             {Cast->getSrcAddressSpace(), Cast->getDestAddressSpace()})
          if (int64_t Null = nullOf(M.getTargetTriple(), Space).value_or(0))
            return formatv("On this target, `addrspacecast` maps the flat null "
                           "pointer to {0} in address space {1}, where `null` "
                           "is the valid address 0.\n\n",
                           Null, Space);
  return "";
}

/// The rewrite, if that is short, and the run that tells the two apart.
static void describeDifference(raw_ostream &OS, const IRReportInput &Shown) {
  constexpr size_t MostLines = 40;
  const Failure &Found = Shown.Found;
  if (Shown.After) {
    std::string Before = bodiesOf(*Shown.Reduced.IR),
                After = bodiesOf(*Shown.After),
                Both = "; Before\n" + Before + "\n; After\n" + After;
    // Only a declaration or a global may have changed.
    if (Before != After && StringRef(Both).count('\n') <= MostLines)
      OS << fenced("llvm", Both);
  }
  std::string Lines = "input:    " + Found.Call + "\n";
  if (!Found.Place.empty())
    Lines += "differs:  " + Found.Place + "\n";
  auto [Right, Wrong] = differingValues(Found);
  Lines += ("expected: " + Right + "\nactual:   " + Wrong + "\n").str();
  if (!Found.Origin.empty())
    Lines += "the poison begins at " + Found.Origin + "\n";
  OS << fenced("", Lines);
  OS << explainNull(*Shown.Reduced.IR);
}

static void describeMiscompile(raw_ostream &OS, const IRReportInput &Shown) {
  if (Shown.After)
    OS << "Output:\n\n"
       << fenced("llvm", moduleText(*Shown.After, Shown.Tools));
  else if (!Shown.WrongText.empty())
    OS << "Output:\n\n" << fenced("asm", withoutDirectives(Shown.WrongText));
  OS << "An interpreter that tracks poison, undef, provenance and attributes "
        "ran the original IR on the input above without undefined behaviour"
     << (Shown.Found.What == Symptom::Endless
             ? ". The output was stopped after far longer"
         : Shown.Found.Doubt.empty()
             ? ", and no choice that LangRef leaves free "
               "gives the actual result"
             : "")
     << ". The actual result comes from " << Shown.Found.By->Evidence
     << ".\n\n";
  if (std::string Both = Shown.After ? alivePair(Shown) : ""; !Both.empty())
    OS << "For Alive2 (`alive-tv`):\n\n" << fenced("llvm", Both);
}

/// The link holds the program itself, so making it takes no network.
static std::string explorerLink(StringRef Language, StringRef Text,
                                StringRef Tool, const Flags &Arguments) {
  constexpr size_t LongestLink = 7000;
  json::Object Session{
      {"id", 1},
      {"language", Language},
      {"source", json::fixUTF8(Text)},
      {"compilers",
       json::Array{json::Object{
           {"id", Tool}, {"options", json::fixUTF8(joinFlags(Arguments))}}}}};
  std::string State = encodeBase64(printed(json::Value(
      json::Object{{"sessions", json::Array{std::move(Session)}}})));
  std::ranges::replace(State, '+', '-');
  std::ranges::replace(State, '/', '_');
  return State.size() > LongestLink
             ? ""
             : "[Try it with trunk on Compiler "
               "Explorer](https://godbolt.org/clientstate/" +
                   State + ").\n\n";
}

static std::string explorerLink(const IRReportInput &Shown) {
  const Setup &How = Shown.Reduced.Options;
  std::string Text = printModule(*Shown.Reduced.IR);
  if (!Shown.Tools.options().Plugins.empty())
    return "";
  if (Shown.Found.Where == Stage::Opt)
    return explorerLink("llvm", Text, "opttrunk",
                        Shown.Tools.optArguments(How));
  return Shown.Found.Where == Stage::Codegen && How.Passes == "verify"
             ? explorerLink("llvm", Text, "llctrunk",
                            Compiler::llcArguments(How))
             : "";
}

/// Seeks C that shows the miscompile, and says what has come of that.
static void describeSource(raw_ostream &OS, Finding &F,
                           const ReportInput &Shown, Flags &Remarks) {
  Expected<WrongSource> Found = findWrongSource(Shown, F.Why.Culprit);
  if (!Found) {
    F.WhyNoSource = toString(Found.takeError());
    Remarks.push_back("No C reproducer was found: " + F.WhyNoSource + ".");
    return;
  }
  F.Rank = 1;
  F.SourceFlags = joinFlags(Found->Options);
  F.Workaround = Found->Workaround;
  F.Files["source.c"] = Found->Text;
  const TargetRow *Other = Found->Options.size() > 1
                               ? findTarget(Shown.Reduced.IR->getTargetTriple())
                               : nullptr;
  OS << "## In C\n\n"
     << fencedFile("c", Found->Text, "source.c")
     << fenced("sh",
               "clang " + F.SourceFlags + " source.c -lm" +
                   (Other ? formatv(
                                " -static -fuse-ld=lld && {0} -cpu {1} ./a.out",
                                Other->Emulator, Other->EmulatorCPU)
                                .str()
                          : " && ./a.out"))
     << "It should exit with 0, and ends with " << Found->Ending
     << ". The interpreter finds no undefined behaviour in it"
     << (Found->Vouchers.empty() ? ""
                                 : ", and each of these builds exits with 0: ")
     << join(Found->Vouchers, "; ") << "."
     << (F.Workaround.empty() || F.Workaround == "-O0"
             ? " No flag that keeps optimization on was seen to avoid the bug."
             : " Adding `" + F.Workaround + "` avoids the bug.")
     << (Found->MayBeOtherBug
             ? " It was found by varying the case, so it may show another bug "
               "of the same code."
             : "")
     << "\n\n"
     << (Shown.Tools.options().Plugins.empty()
             ? explorerLink("c", Found->Text, "cclang_trunk", Found->Options)
             : "");
}

static void describeFailure(raw_ostream &OS, Finding &F,
                            const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  if (Found.isMiscompile()) {
    describeDifference(OS, Shown);
    OS << "## To reproduce\n\n";
  }
  OS << fencedFile("llvm", moduleText(*Shown.Reduced.IR, Shown.Tools),
                   F.reducedName())
     << fenced("sh", command(Shown, fileForTools(F, Shown)))
     << explorerLink(Shown);
  if (Found.isMiscompile())
    describeMiscompile(OS, Shown);
  else if (Found.What == Symptom::Irreproducible)
    OS << "This preloads an allocator that lays out the heap at random. The "
          "output then differs from run to run, or from that without it.\n\n"
       << (Found.Expected.empty()
               ? ""
               : fenced("", "one run: " + Found.Expected +
                                "\nanother: " + Found.Actual));
  else if (!Found.Expected.empty())
    OS << fenced("", "before: " + Found.Expected + "\nafter:  " + Found.Actual);
  else // The dump's own command has our options too.
    OS << fenced(
        "", Found.Diagnostic.empty()
                ? Found.Signature
                : Regex("[^\n]*Program arguments: [^\n]*\n")
                      .sub("", Found.Diagnostic.substr(0, ShownDiagnostic)));
}

/// A test for LLVM's tree that fails while the bug is there.
static std::string writeLitTest(const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  std::string Run = "; RUN: " + oneLine(command(Shown, "%s"));
  // lit would take a name or a string in the program for a command.
  constexpr const char *End = "\n; END.\n\n";
  std::string Body = moduleText(*Shown.Reduced.IR, Shown.Tools);
  if (Found.What == Symptom::Irreproducible)
    return Run + " > %t.1\n" + Run + " > %t.2\n" + Run +
           " > %t.3\n; RUN: diff %t.1 %t.2 && diff %t.1 %t.3" + End + Body;
  if (!Found.isMiscompile())
    return Run + " -o /dev/null" + End + Body;
  // What the right output is depends on the fix, so forbid the wrong one.
  std::string Check = Shown.WrongText.empty()
                          ? "; CHECK: {{write the right output here}}"
                          : "; CHECK-NOT: " + patternMatching(Shown.WrongText);
  return Run + " | FileCheck %s" + End + "; " + oneLine(Found.Call) +
         "\n; expected: " + oneLine(Found.Expected) +
         "\n; actual:   " + oneLine(Found.Actual) +
         "\n; This forbids the wrong output. With the fix, regenerate it "
         "with " +
         (Found.Where == Stage::Opt ? "update_test_checks.py"
                                    : "update_llc_test_checks.py") +
         ".\n" + Check + "\n\n" + Body;
}

/// Gives \p Shown the wrong output, as far as there is one.
static void addOutput(Finding &F, IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  if (Found.isMiscompile() && Found.Where == Stage::Opt)
    consumeError(parseModule(Shown.Optimized, *Shown.Reduced.Context)
                     .moveInto(Shown.After));
  if (Shown.After)
    F.Files["optimized.ll"] = printModule(*Shown.After);

  if (Found.isMiscompile())
    Shown.WrongText =
        (Found.Where == Stage::Opt ? optimizedText : assemblyText)(
            Shown.Tools, moduleText(*Shown.Reduced.IR, Shown.Tools),
            Shown.Reduced.Options);
}

/// No stock tool refutes a claim, so a fold has to stand in for that.
static void describeFalseClaim(raw_ostream &OS, Finding &F,
                               const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  OS << fenced("llvm", moduleText(*Shown.Reduced.IR, Shown.Tools));
  if (!Found.isMiscompile()) {
    OS << "Asking the analyses about each value of this gives:\n\n"
       << fenced("", Found.Diagnostic.substr(0, ShownDiagnostic));
    return;
  }
  if (Found.Pass == EvolutionName)
    OS << fenced("sh",
                 "opt -disable-output -passes=" + shellQuote(EvolutionPrinter) +
                     " " + fileForTools(F, Shown));
  OS << fenced("", "input:   " + Found.Call + "\nabout:   " + Found.Place +
                       "\nclaimed: " + Found.Expected +
                       "\nactual:  " + Found.Actual)
     << "An interpreter that tracks poison, undef, provenance and attributes "
        "ran the function on this input without undefined behaviour.\n\n";
  std::optional<WrongFold> Fold =
      findWrongFold(Shown.Tools, Shown.Reduced, Found);
  if (!Fold) {
    OS << "None of the passes that were tried makes wrong code of this "
          "claim.\n\n";
    return;
  }
  Setup How = Fold->Shown.Options;
  std::string Optimized =
      Shown.Tools
          .optimize(cantFail(Shown.Tools.encode(*Fold->Shown.IR)).Text, How)
          .Output;
  IRReportInput OfFold{{Shown.Tools, Fold->Shown, Fold->Found, Optimized}};
  addOutput(F, OfFold);
  OS << "## A fold that goes wrong\n\n";
  describeDifference(OS, OfFold);
  OS << fenced("llvm", moduleText(*Fold->Shown.IR, Shown.Tools))
     << fenced("sh", command(OfFold, "test.ll"));
  describeMiscompile(OS, OfFold);
  F.Files["test.ll"] = writeLitTest(OfFold);
  if (How.Passes == "default<O2>") {
    F.ReachedBy = {"-O2"};
    F.Rank = std::min<int64_t>(F.Rank, 2);
  }
}

void dissent::writeIRReport(Finding &F, const ReportInput &Given) {
  IRReportInput Shown{Given};
  const Failure &Found = Shown.Found;
  if (Found.Where != Stage::Analysis)
    addOutput(F, Shown);
  Flags Remarks = Shown.Remarks;

  if (Found.By->OnHeap != HeapKind::Usual && !Shown.IsLate)
    if (std::string Said =
            askValgrind(Shown.Tools, moduleText(*Shown.Reduced.IR, Shown.Tools),
                        Shown.Reduced.Options, Found.Where);
        !Said.empty())
      Remarks.push_back(Said);
  F.Title = oneLine(writeTitle(F, Found, Shown.Reduced, Shown.After.get()));
  if (std::string Key = explainLetters(F.Title, *Shown.Reduced.IR);
      !Key.empty())
    Remarks.push_back(Key);
  std::string Body;
  raw_string_ostream OS(Body);
  if (Found.Where == Stage::Analysis) {
    describeFalseClaim(OS, F, Shown);
  } else {
    describeFailure(OS, F, Shown);
    F.Files["test.ll"] = writeLitTest(Shown);
    if (Found.isMiscompile() && !Shown.IsLate && F.Rank > 1 && !F.isDoubtful())
      describeSource(OS, F, Shown, Remarks);
  }
  if (const Case *Source = Shown.Source) {
    std::string Name = "reduced" + Source->Format->extension().str();
    OS << "The program that this comes from, reduced:\n\n"
       << fencedFile(Source->Format->Name, Source->Source, Name);
    Flags Words = Source->Options.DriverFlags.empty()
                      ? Flags{"-O3"}
                      : Source->Options.DriverFlags;
    for (const std::string &Plugin : Shown.Tools.options().Plugins)
      Words.push_back("-fpass-plugin=" + Plugin);
    OS << fenced("sh", (Source->Format->Name == "c++" ? "clang++ " : "clang ") +
                           joinFlags(Words) + " " + Name +
                           (Shown.Original && Shown.Original->hasMain() &&
                                    isHost(Shown.Reduced.IR->getTargetTriple())
                                ? " -lm && ./a.out"
                                : " -S -emit-llvm -o -"));
  }
  F.Files["report.md"] = writeReport(F, Body, Remarks);
}
