//===- ToolOutput.cpp - What stock tools print for a case -----------------===//

#include "languages/ir/ToolOutput.h"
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
