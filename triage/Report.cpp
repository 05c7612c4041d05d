//===- Report.cpp - A finding, written for LLVM's tracker -----------------===//

#include "triage/Report.h"
#include "program/CaseFile.h"
#include "toolchain/Flang.h"
#include "toolchain/Frontend.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

static constexpr size_t ShownDiagnostic = 4000;

static std::string fenced(StringRef Language, StringRef Text) {
  // The fence must be longer than any run of backquotes in the text.
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  return (Fence + Language + "\n" + Text.rtrim() + "\n" + Fence + "\n\n").str();
}

static std::string moduleText(const Module &M, const Toolchain &Tools) {
  std::optional<DialectText> Text =
      expectedToOptional(writeDialect(M, Tools.release()));
  return Text ? Text->Text : printModule(M);
}

std::string dissent::writeTitle(const Finding &F, const Failure &Found) {
  static constexpr std::pair<StringLiteral, StringLiteral> Labels[] = {
      {"instcombine", "InstCombine"},
      {"instsimplify", "InstSimplify"},
      {"simplifycfg", "SimplifyCFG"},
      {"slp-vectorizer", "SLP"},
      {"loop-vectorize", "LV"},
      {"vector-combine", "VectorCombine"},
      {"jump-threading", "JumpThreading"},
      {"indvars", "IndVarSimplify"},
      {"correlated-propagation", "CVP"},
      {"memcpyopt", "MemCpyOpt"},
      {"polly", "Polly"},
      {"clang", "Clang"},
      {"flang-lowering", "flang"},
      {"flang-poison-flags", "flang"}};
  std::string Label = F.Why.Culprit;
  for (auto [Pass, Spelled] : Labels)
    if (Label == Pass)
      Label = Spelled;
  if (Found.Where == Stage::Codegen)
    Label = F.Part.empty() ? "CodeGen" : F.Part;
  std::string Title = "[" + Label + "] ";
  if (!F.Why.Constructs.empty() && Label != "flang")
    Title.insert(0, "[flang]");
  if (!F.Why.Constructs.empty() && !F.Why.isTelling()) {
    Title += Found.isMiscompile() ? "Wrong code" : Found.Signature;
    return F.Generator.empty()
               ? Title
               : Title + " from " + join(F.Why.Constructs, ", ");
  }
  if (!Found.isMiscompile())
    return Title + Found.Signature;
  Title +=
      toUpper(name(Found.What).front()) + name(Found.What).drop_front().str();
  Operations Shown;
  for (StringRef Token : F.Why.Removed.empty() ? F.Why.Source : F.Why.Removed)
    Shown.insert(Token.split('[').first.str());
  return Shown.empty() ? Title : Title + " from " + join(Shown, ", ");
}

static std::string command(const Exhibit &Shown, StringRef File) {
  const Setup &How = Shown.Reduced.Options;
  if (Shown.Found.Where == Stage::Frontend)
    return "clang " + joinFlags(frontendArguments(How)) + " " + File.str();
  std::string Opt =
      "opt -S " + joinFlags(Shown.Tools.optArguments(How)) + " " + File.str();
  if (Shown.Found.Where != Stage::Codegen)
    return Opt;
  Flags Llc = {Shown.Found.Witness == Engine::Jit ? "lli" : "llc"};
  append_range(Llc, Toolchain::llcArguments(How));
  return How.Passes == "verify" ? joinFlags(Llc) + " < " + File.str()
                                : Opt + " | " + joinFlags(Llc);
}

/// The source as @src and the optimizer's output as @tgt, for Alive2.
static std::string alivePair(const Exhibit &Shown) {
  std::string Text;
  for (auto [M, Name] :
       {std::pair<const Module *, StringRef>(Shown.Reduced.IR.get(), "src"),
        {Shown.Optimized, "tgt"}}) {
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

static void describeMiscompile(raw_ostream &OS, const Exhibit &Shown) {
  const Failure &Found = Shown.Found;
  if (Shown.Optimized)
    OS << "Output:\n\n"
       << fenced("llvm", moduleText(*Shown.Optimized, Shown.Tools));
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
     << (Found.Witness == Engine::Interpreter ? "interpreting the output above"
         : Found.Witness == Engine::Jit       ? "running the code with ORC"
                                              : "running the compiled code")
     << ".\n\n";
  if (std::string Pair = Shown.Optimized ? alivePair(Shown) : ""; !Pair.empty())
    OS << "For Alive2 (`alive-tv`):\n\n" << fenced("llvm", Pair);
}

static void describeFortran(raw_ostream &OS, const Exhibit &Shown) {
  const Case &C = Shown.Reduced;
  const Failure &Found = Shown.Found;
  std::string Commands;
  for (const Flags &Command : flangCommands(C.Options, "reduced.f90"))
    Commands += joinFlags(Command) + "\n";
  if (Found.isMiscompile())
    Commands += (PerturbName + "=" + PerturbByte + " ./program").str();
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
}

static void describeFailure(raw_ostream &OS, const Finding &F,
                            const Exhibit &Shown) {
  const Failure &Found = Shown.Found;
  OS << (Found.Where == Stage::Frontend
             ? fenced("c++", Shown.Reduced.Source)
             : fenced("llvm", moduleText(*Shown.Reduced.IR, Shown.Tools)))
     << fenced("sh", command(Shown, F.reducedName()));
  if (Found.isMiscompile())
    describeMiscompile(OS, Shown);
  else if (!Found.Expected.empty())
    OS << fenced("", "before: " + Found.Expected + "\nafter:  " + Found.Actual);
  else
    OS << fenced("", Found.Diagnostic.empty()
                         ? Found.Signature
                         : Found.Diagnostic.substr(0, ShownDiagnostic));
}

std::string dissent::writeReport(const Finding &F, const Exhibit &Shown) {
  const Failure &Found = Shown.Found;
  const Module *IR =
      Found.Where == Stage::Frontend ? nullptr : Shown.Reduced.IR.get();
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# " << F.Title << "\n\nLLVM " << F.Version;
  if (!F.Part.empty())
    OS << "; the part to blame is " << F.Part;
  OS << ".\n\n";
  if (Shown.Reduced.IsFortran)
    describeFortran(OS, Shown);
  else
    describeFailure(OS, F, Shown);

  for (const auto &[Version, Result] : F.Releases)
    OS << "- LLVM " << Version << ": " << Result << "\n";
  if (Found.Where == Stage::Opt)
    OS << (F.ReachedBy.empty()
               ? "- Neither `-O2` nor `-O3` shows it on this program.\n"
               : "- `" + join(F.ReachedBy, "` and `") + "` show" +
                     (F.ReachedBy.size() == 1 ? "s" : "") + " it too.\n");
  if (F.Why.Culprit == "flang-poison-flags")
    OS << "- The program is right once Flang's LLVM IR loses its `nuw`, `nsw` "
          "and `inbounds` flags.\n";
  if (Shown.OutsideDefaults)
    OS << "- The pass is not part of the default pipelines.\n";
  if (IR && Found.isMiscompile() && usesValueChangingFlags(*IR))
    OS << "- It involves fast-math flags that may change values.\n";
  if (F.isDoubtful())
    OS << "- This finding is doubtful: " << F.Doubt << ".\n";
  OS << "\nFound by a fuzzer (Dissent), and reduced automatically.\n";
  return Text;
}

std::string dissent::writeLitTest(const Exhibit &Shown) {
  const Failure &Found = Shown.Found;
  std::string Run = "; RUN: " + command(Shown, "%s");
  std::string Body = moduleText(*Shown.Reduced.IR, Shown.Tools);
  if (!Found.isMiscompile())
    return Run + " -o /dev/null\n\n" + Body;

  // What the right output is depends on the fix, so forbid the wrong one.
  std::string Wrong;
  if (const Function *F = Shown.Optimized
                              ? Shown.Optimized->getFunction(Found.Function)
                              : nullptr) {
    std::set<std::string> Before;
    for (const Instruction &I :
         instructions(Shown.Reduced.IR->getFunction(Found.Function)))
      Before.insert(printed(I));
    for (const Instruction &I : instructions(F))
      if (std::string Line = printed(I); !Before.count(Line) && Wrong.empty())
        Wrong = StringRef(Line).split('\n').first.split(", !").first;
  }
  return Run + " | FileCheck %s\n\n; " + Found.Call + "\n; must give " +
         Found.Expected + ", not " + Found.Actual +
         ".\n; Once that holds, regenerate the checks with " +
         (Found.Where == Stage::Opt ? "update_test_checks.py"
                                    : "update_llc_test_checks.py") +
         ".\n; CHECK-LABEL: " + Found.Function +
         (Found.Where == Stage::Opt ? "(\n" : ":\n") +
         (Wrong.empty() ? "" : "; CHECK-NOT{LITERAL}: " + Wrong + "\n") + "\n" +
         Body;
}
