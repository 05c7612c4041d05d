//===- ToolOutput.cpp - What stock tools print for a case -----------------===//

#include "languages/ir/ToolOutput.h"
#include "llvm/Support/Regex.h"
using namespace dissent;

static std::string outputOf(const Compiler &Tools, StringRef Name,
                            const Flags &Arguments, StringRef Input) {
  if (Input.empty() || Tools.tool(Name).empty())
    return "";
  ProcessResult Run =
      Tools.withCoverage(nullptr).runTool(Name, Arguments, Input);
  return Run.succeeded() ? Run.Output : "";
}

std::string dissent::optimizedText(const Compiler &Tools, StringRef Text,
                                   const Setup &How) {
  Flags Arguments = Tools.optArguments(How);
  Arguments.emplace_back("-S");
  return outputOf(Tools, "opt", Arguments, Text);
}

std::string dissent::assemblyText(const Compiler &Tools, StringRef Text,
                                  const Setup &How) {
  return outputOf(Tools, "llc", Compiler::llcArguments(How),
                  How.Passes == "verify" ? Text.str()
                                         : optimizedText(Tools, Text, How));
}

std::string dissent::withoutDirectives(StringRef Assembly) {
  static const Regex Data(
      R"(^\.(([248]?byte|short|hword|half|[xd]?word|long|quad|zero|space|asci[iz])[[:space:]]|[^[:space:]]*:))"),
      Comment(R"((^|[[:space:]])(#|//|@|;)([[:space:]].*|$))");
  std::string Kept;
  for (StringRef Line : split(Assembly, '\n'))
    if (std::string Code = Comment.sub("", Line);
        !StringRef(Code).trim().empty() &&
        !StringRef(Code).starts_with(".Lfunc_end") &&
        (!Line.ltrim().starts_with(".") || Data.match(Line.ltrim())))
      Kept += StringRef(Code).rtrim().str() + "\n";
  return Kept;
}

std::string dissent::askValgrind(const Compiler &Tools, StringRef Text,
                                 const Setup &How, Stage Where) {
  bool IsOpt = Where == Stage::Opt;
  Flags Command = {findProgram(StringRef("valgrind")), "-q",
                   "--exit-on-first-error=yes", "--error-exitcode=99",
                   Tools.tool(IsOpt ? "opt" : "llc")};
  if (Command.front().empty())
    return "";
  append_range(Command,
               IsOpt ? Tools.optArguments(How) : Compiler::llcArguments(How));
  append_range(Command, Flags{"-o", "/dev/null"});
  ProcessResult Run = runProgram(
      Command, {.MemoryBytes = ProcessLimits::Unlimited},
      IsOpt || How.Passes == "verify" ? Text.str()
                                      : optimizedText(Tools, Text, How));
  if (Run.succeeded())
    return "Valgrind sees no memory error.";
  // "==123== Invalid read of size 1", and then "==123==    at 0x4A: f() (in
  // x.so)".
  SmallVector<StringRef, 3> Match;
  if (!Regex("== ((Invalid|Conditional|Use of|Mismatched)[^\n]*)\n[^\n]* at "
             "0x[0-9A-F]+: ([^(\n]*)")
           .match(Run.Errors, &Match))
    return "";
  return formatv("Valgrind confirms it: \"{0}\" in `{1}`.", Match[1],
                 Match[3].trim());
}

std::string dissent::patternMatching(StringRef Output) {
  Flags Lines;
  for (StringRef Line : split(Output, '\n')) {
    // The file's name differs, and only a header comes before it.
    if (Line.contains("<stdin>"))
      Lines.clear();
    else if (!Line.trim().empty() &&
             (!Lines.empty() || !Line.starts_with("target ")))
      Lines.push_back(Line.trim().str());
  }
  std::string Pattern;
  for (const std::string &Line : Lines) {
    Pattern += Pattern.empty() ? "" : "{{[[:space:]]+}}";
    for (char C : Line)
      Pattern += C == '{'                             ? "{{[{]}}"
                 : C == '[' && Pattern.ends_with('[') ? "{{[[]}}"
                                                      : std::string(1, C);
  }
  return Pattern;
}
