//===- Report.cpp - The report for a failure on IR ------------------------===//

#include "languages/ir/Report.h"
#include "languages/ir/Probe.h"
#include "languages/ir/ToolOutput.h"
#include "oracles/Oracle.h"
#include "program/CaseFile.h"
#include "program/Text.h"
#include "toolchain/Pipeline.h"
#include "toolchain/analysis/Claims.h"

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

/// What the culprit does, as in "keeps `nsw`".
static std::string describeFault(const IRReportInput &Shown) {
  static constexpr StringLiteral PoisonFlags =
      "nuw nsw exact disjoint nneg samesign inbounds nusw nnan ninf";
  const Failure &Found = Shown.Found;
  std::string Source = printModule(*Shown.Reduced.IR);
  Flags Kept, Added;
  for (StringRef Word : split(Found.Origin, ' '))
    if (!Word.empty() && listsName(PoisonFlags, Word))
      (StringRef(Source).contains((" " + Word + " ").str()) ? Kept : Added)
          .push_back(Word.str());
  if (!StringRef(Found.Promise).contains("flag") ||
      Kept.size() + Added.size() == 0)
    return "gives " +
           std::string(Found.What == Symptom::WrongValue ? "a " : "") +
           name(Found.What).str();
  return (Added.empty() ? "keeps `" : "adds `") +
         join(Added.empty() ? Kept : Added, " ") + "`";
}

/// Without its namespaces, and without its class unless the name says little.
static std::string shortName(StringRef Qualified) {
  auto [Scope, Name] = Qualified.rsplit("::");
  StringRef Class = Scope.substr(Scope.rfind(':') + 1);
  if (Name.empty())
    return Qualified.str();
  return Class == "llvm" || Name.size() > 12 ? Name.str()
                                             : (Class + "::" + Name).str();
}

static std::string writeTitle(const Finding &F, const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  std::string Title = titleTag(
      Found.Where != Stage::Codegen || !F.WhyNoCulprit.empty() ? F.Why.Culprit
      : F.Part.empty()                                         ? "CodeGen"
                                                               : F.Part);
  if (!Found.isMiscompile())
    return Title + Found.Signature;
  if (Found.Where == Stage::Analysis)
    return Title + "False claim for " + join(F.Why.Source, ", ") +
           (F.Symbol.empty() ? "" : ", by way of " + shortName(F.Function));
  std::string Fault = describeFault(Shown);
  std::string Place = !F.Callers.empty()
                          ? "code under " + shortName(F.Callers.front())
                      : F.Symbol.empty() ? ""
                                         : shortName(F.Function);
  // A gate, or a step of instruction selection, mostly just leads to the fault.
  bool Accuses = !Place.empty() && !F.Cure.empty() && Found.Where == Stage::Opt;
  Title +=
      Accuses ? Place + " " + Fault : toUpper(Fault.front()) + Fault.substr(1);
  Operations Rewritten;
  for (StringRef Token : F.Why.Removed.empty() ? F.Why.Source : F.Why.Removed)
    Rewritten.insert(Token.split('[').first.str());
  if (!Rewritten.empty())
    Title += " for " + join(Rewritten, ", ");
  return Accuses || Place.empty() ? Title : Title + ", by way of " + Place;
}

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

/// The source as @src and the optimizer's output as @tgt, for Alive2.
static std::string alivePair(const IRReportInput &Shown) {
  std::string Text;
  for (auto [M, Name] :
       {std::pair<const Module *, StringRef>(Shown.Reduced.IR.get(), "src"),
        {Shown.After.get(), "tgt"}}) {
    std::unique_ptr<Module> Copy = CloneModule(*M);
    Function *F = Copy->getFunction(Shown.Found.Function);
    if (!F || !Copy->global_empty() || !F->use_empty())
      return "";
    F->setName(Name);
    // Attribute groups are numbered for a whole module, so they cannot be kept.
    for (Function &Each : *Copy) {
      if (&Each != F && !Each.isIntrinsic())
        return "";
      Each.setAttributes(
          Each.getAttributes().removeFnAttributes(M->getContext()));
    }
    for (Instruction &I : instructions(F))
      I.dropUnknownNonDebugMetadata();
    Text += printed(*F) + "\n";
  }
  return Text;
}

static bool usesValueChangingFlags(const Module &M) {
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (isa<FPMathOperator>(I) &&
          (I.hasNoSignedZeros() || I.hasAllowReassoc() ||
           I.hasAllowContract() || I.hasAllowReciprocal() || I.hasApproxFunc()))
        return true;
  return false;
}

static void describeMiscompile(raw_ostream &OS, const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  if (Shown.After)
    OS << "Output:\n\n"
       << fenced("llvm", moduleText(*Shown.After, Shown.Tools));
  else if (!Shown.WrongText.empty())
    OS << "Output:\n\n" << fenced("asm", Shown.WrongText);
  std::string Lines = "input:    " + Found.Call + "\n";
  if (!Found.Place.empty())
    Lines += "differs:  " + Found.Place + "\n";
  Lines += "expected: " + Found.Expected + "\nactual:   " + Found.Actual + "\n";
  if (!Found.Origin.empty())
    Lines += "the poison begins at " + Found.Origin + "\n";
  OS << fenced("", Lines)
     << "The source is defined on this input: an interpreter that tracks "
        "poison, "
        "undef, provenance and attributes ran it without undefined behaviour, "
        "and "
        "no choice that LangRef leaves free gives the actual result. That "
        "result "
        "comes from "
     << Found.By->Evidence << ".\n\n";
  if (std::string Pair = Shown.After ? alivePair(Shown) : ""; !Pair.empty())
    OS << "For Alive2 (`alive-tv`):\n\n" << fenced("llvm", Pair);
}

static void describeFailure(raw_ostream &OS, Finding &F,
                            const IRReportInput &Shown) {
  const Failure &Found = Shown.Found;
  OS << fencedFile("llvm", moduleText(*Shown.Reduced.IR, Shown.Tools),
                   F.reducedName())
     << fenced("sh", command(Shown, fileForTools(F, Shown)));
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
  else
    OS << fenced("", Found.Diagnostic.empty()
                         ? Found.Signature
                         : Found.Diagnostic.substr(0, ShownDiagnostic));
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
  OS << "## A fold that goes wrong\n\n"
     << fenced("llvm", moduleText(*Fold->Shown.IR, Shown.Tools))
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
  if (Found.isMiscompile() && usesValueChangingFlags(*Shown.Reduced.IR))
    Remarks.emplace_back("It involves fast-math flags that may change values.");

  if (Found.By->OnHeap != HeapKind::Usual && !Shown.IsLate)
    if (std::string Said =
            askValgrind(Shown.Tools, moduleText(*Shown.Reduced.IR, Shown.Tools),
                        Shown.Reduced.Options, Found.Where);
        !Said.empty())
      Remarks.push_back(Said);
  F.Title = oneLine(writeTitle(F, Shown));
  std::string Body;
  raw_string_ostream OS(Body);
  if (Found.Where == Stage::Analysis) {
    describeFalseClaim(OS, F, Shown);
  } else {
    describeFailure(OS, F, Shown);
    F.Files["test.ll"] = writeLitTest(Shown);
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
                           joinFlags(Words) + " " + Name);
  }
  F.Files["report.md"] = writeReport(F, Body, Remarks);
}
