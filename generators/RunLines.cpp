//===- RunLines.cpp - LLVM's tests, as their RUN lines run them -----------===//

#include "generators/RunLines.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "toolchain/Pipeline.h"
#include "toolchain/RecordedOptions.h"
#include "toolchain/analysis/Claims.h"

#include "llvm/IR/Verifier.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Host.h"

using namespace dissent;

/// Takes the next command off \p Text, joining lines that end in a backslash.
static std::string takeRunLine(StringRef &Text) {
  std::string Command;
  while (!Text.empty()) {
    StringRef Line;
    std::tie(Line, Text) = Text.split("RUN:").second.split('\n');
    Line = Line.trim();
    bool Continues = Line.consume_back("\\");
    Command += Line;
    if (!Continues)
      break;
    Command += ' ';
  }
  return Command;
}

static std::string *fieldFor(Setup &How, StringRef Option) {
  return listsName("passes p", Option)        ? &How.Passes
         : listsName("mtriple march", Option) ? &How.Triple
         : Option == "mcpu"                   ? &How.CPU
         : Option == "mattr"                  ? &How.Features
                                              : nullptr;
}

static Setup setupOfCommand(ArrayRef<std::string> Words) {
  bool IsOpt = Words.front() == "opt";
  Setup How;
  Flags &Options = IsOpt ? How.OptFlags : How.LlcFlags;
  Flags OldStylePasses;
  for (; !Words.empty(); Words = Words.drop_front()) {
    StringRef Word = Words.front();
    if (!Word.starts_with("-"))
      continue;
    auto [Name, Given] = Word.ltrim('-').split('=');
    // A file starts with %, so a plain word that follows is a value.
    StringRef Next =
        Word.contains('=') || Words.size() == 1 ? "" : StringRef(Words[1]);
    if (std::string *Field = fieldFor(How, Name)) {
      std::string Value = (Given.empty() ? Next : Given).str();
      if (Name == "march" && Field->empty())
        *Field = Triple::getArchTypeName(Triple::getArchTypeForLLVMName(Value));
      else if (Name != "march")
        *Field =
            Name == "mattr" && !Field->empty() ? *Field + "," + Value : Value;
      Words = Words.drop_front(!Next.empty());
    } else if (IsOpt && listsName("O0 O1 O2 O3 Os Oz", Name)) {
      How.Passes = ("default<" + Name + ">").str();
    } else if (isListedForLLVM(Word)) {
      Options.push_back(!Next.empty() && isAlnum(Next.front()) &&
                                !Next.contains('>')
                            ? (Word + "=" + Next).str()
                            : Word.str());
    } else if (isListedPass(Name)) {
      OldStylePasses.push_back(Name.str());
    }
  }
  if (!IsOpt) {
    How.Passes = "verify";
    if (none_of(Options, [](StringRef Word) { return Word.starts_with("-O"); }))
      Options.emplace_back("-O2");
  } else if (How.Passes.empty()) {
    How.Passes = join(OldStylePasses, ",");
    // The old pass manager ran that analysis unasked.
    if (is_contained(OldStylePasses, "codegenprepare"))
      How.Passes = "require<profile-summary>,function(" + How.Passes + ")";
  } else if (std::vector<PipelineStep> Steps = parsePipeline(How.Passes);
             std::erase_if(Steps, [](const PipelineStep &Step) {
               return listsName("print* debugify check-debugify", Step.Pass);
             })) {
    How.Passes = !Steps.empty() ? printPipeline(Steps)
                 : StringRef(How.Passes).contains(EvolutionPrinter)
                     ? AnalysesOnly.str()
                     : "";
  }
  return How;
}

std::vector<Setup> dissent::setupsOfRunLines(StringRef FileText) {
  std::vector<Setup> All;
  while (!FileText.empty()) {
    Flags Words = splitFlags(StringRef(takeRunLine(FileText)).split('|').first);
    if (Words.empty() || !listsName("opt llc", Words.front()))
      continue;
    if (Setup How = setupOfCommand(Words);
        !How.Passes.empty() && !is_contained(All, How))
      All.push_back(std::move(How));
  }
  return All;
}

Expected<Setup> dissent::adoptRunLine(const Setup &Given, Setup Line,
                                      const Compiler &Tools) {
  static StringMap<bool> IsRefused;
  for (Flags Setup::*List : {&Setup::OptFlags, &Setup::LlcFlags})
    erase_if(Line.*List, [&](const std::string &Word) {
      Setup Alone{"verify"};
      (Alone.*List).push_back(Word);
      auto [Known, IsNew] = IsRefused.try_emplace(
          Tools.binFolder() + joinFlags(Alone.LlcFlags) + Word);
      if (IsNew)
        Known->second =
            errorToBool(Tools.withCoverage(nullptr).validate(Alone));
      return Known->second;
    });
  return combineSetups(Given, Line, Tools);
}

static std::string runnableTriple(StringRef Name) {
  Triple Target(Triple::normalize(Name));
  const TargetRow *Row = findTarget(Target);
  return Row && !Row->SystemCall.empty() && !isHost(Target) &&
                 !Target.isOSLinux() && !Target.isOSWindows() &&
                 Target.getSubArch() == Triple(Row->TripleName).getSubArch()
             ? Row->TripleName.str()
             : Target.str();
}

std::string dissent::prepareTest(StringRef FileText, const Setup &How) {
  std::string Body, Target = How.Triple;
  bool HasLayout = false;
  FileText.consume_front("\xEF\xBB\xBF");
  // Each line keeps its number.
  for (StringRef Line : split(FileText, '\n')) {
    StringRef Text = Line.ltrim();
    bool IsTriple = Text.starts_with("target triple"),
         IsLayout = Text.starts_with("target datalayout");
    if (IsTriple && How.Triple.empty())
      Target = Text.split('"').second.split('"').first;
    HasLayout |= IsLayout;
    // llc takes its target's layout, whatever the module says.
    if (!Text.starts_with(";") && !IsTriple && !(IsLayout && isForCodegen(How)))
      Body += Line;
    Body += '\n';
  }
  if (isForCodegen(How))
    Target = runnableTriple(Target.empty() ? sys::getProcessTriple() : Target);
  if (!Target.empty())
    return "target triple = \"" + Triple::normalize(Target) + "\" " + Body;
  // This says what opt assumes, where a case would get this machine's layout.
  return (HasLayout ? "" : "target datalayout = \"e\" ") + Body;
}

bool dissent::mayHoldAssembly(StringRef Prepared) {
  // The lexer takes the keyword off the end of a number or a type too.
  static const Regex Keyword("(^|[^_g-z])asm([^_a-zA-Z0-9]|$)");
  return Prepared.contains("asm") && Keyword.match(Prepared);
}

/// Blanks the function around the line \p Number, or else that line.
static std::string withoutEntity(StringRef Text, size_t Number) {
  SmallVector<StringRef> Lines(split(Text, '\n'));
  size_t First = std::min(Number, Lines.size()) - 1, Last = First;
  size_t Start = First;
  while (Start && !Lines[Start].starts_with("define ") &&
         !Lines[Start - 1].starts_with("}"))
    --Start;
  if (Lines[Start].starts_with("define "))
    for (First = Start;
         Last + 1 < Lines.size() && !Lines[Last].starts_with("}");)
      ++Last;
  std::fill(Lines.begin() + First, Lines.begin() + Last + 1, "");
  return join(Lines, "\n");
}

/// Without the bodies that the verifier rejects; "" if it cannot be parsed.
static std::string withoutInvalid(StringRef Text) {
  LLVMContext Context;
  std::unique_ptr<Module> M =
      expectedToOptional(parseModule(Text, Context, "test")).value_or(nullptr);
  if (!M)
    return "";
  for (Function &F : *M)
    if (!F.isDeclaration() && verifyFunction(F)) {
      F.deleteBody();
      F.setAttributes({});
      F.setComdat(nullptr);
    }
  return printModule(*M);
}

/// One function in an older release's IR should not cost the others their turn.
static Expected<Case> parseWhatIsRead(StringRef Text) {
  constexpr unsigned MostLeftOut = 40;
  Expected<Case> Test = parseCase(Text, "test");
  if (Test)
    return Test;
  std::string First = toString(Test.takeError()), Latest = First,
              Left = Text.str();
  for (unsigned Tries = 0; Tries < MostLeftOut; ++Tries) {
    // The first line has the target.
    size_t Number = 0;
    bool IsSyntax = to_integer(
        StringRef(Latest).split(':').second.split(':').first, Number);
    if (IsSyntax && Number < 2)
      break;
    Left = IsSyntax ? withoutEntity(Left, Number) : withoutInvalid(Left);
    Expected<Case> Rest = parseCase(Left, "test");
    if (Rest && !Rest->entries().empty())
      return Rest;
    Latest = toString(Rest.takeError());
    if (!IsSyntax)
      break;
  }
  return failure("the linked LLVM cannot read it: " +
                 StringRef(First).split('\n').first.rsplit(": ").second);
}

Expected<Case> dissent::parseTest(StringRef Prepared, const Setup &How) {
  Expected<Case> Test = parseWhatIsRead(Prepared);
  if (!Test)
    return Test;
  Test->Options = How;
  Test->Options.Triple.clear();
  Test->OptimizerOnly = !isForCodegen(How);
  if (Function *Main = Test->IR->getFunction("main"))
    Main->setName("test.main");
  return Test;
}
