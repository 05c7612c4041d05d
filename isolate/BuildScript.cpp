//===- BuildScript.cpp - The steps of a build's shell command -------------===//

#include "isolate/BuildScript.h"
#include "program/CaseFile.h"

using namespace dissent;

/// They leave the shell as it is.
static constexpr StringLiteral
    BuildTools = "make gmake ninja cmake meson cargo",
    SetUpTools = "rm mkdir touch echo configure autoreconf autogen.sh";

/// Without its folder, and without the variables that are set for it alone.
static std::string programOf(StringRef Step) {
  for (const std::string &Word : splitFlags(Step))
    if (StringRef(Word).contains('$') || StringRef(Word).contains('`'))
      return "";
    else if (!StringRef(Word).contains('='))
      return sys::path::filename(Word).str();
  return "";
}

BuildScript::BuildScript(StringRef Text) {
  size_t Start = 0;
  unsigned Depth = 0;
  char Quote = 0;
  bool IsPlain = true;
  for (size_t At = 0; At < Text.size(); ++At) {
    StringRef Rest = Text.substr(At);
    if (Rest[0] == '\\' && Quote != '\'') {
      ++At;
    } else if (Quote) {
      Quote = Rest[0] == Quote ? '\0' : Quote;
    } else if (StringRef("'\"`").contains(Rest[0])) {
      Quote = Rest[0];
    } else if (Rest[0] == '(' || Rest[0] == ')') {
      Depth += Rest[0] == '(' ? 1 : -1;
    } else if (!Depth && Rest.starts_with("&&")) {
      Steps.push_back(
          Text.slice(std::exchange(Start, At + 2), At).trim().str());
      ++At;
    } else if (StringRef("|;#\n{").contains(Rest[0]) ||
               Rest.starts_with("<<") ||
               (Rest[0] == '&' && !Text.take_front(At).ends_with(">"))) {
      IsPlain = false;
    }
  }
  Steps.push_back(Text.substr(Start).trim().str());
  if (!IsPlain)
    Steps = {Text.str()};
}

std::string BuildScript::numbered(StringRef Variable) const {
  std::string Text;
  for (auto [Index, Step] : enumerate(Steps))
    Text += formatv(Index ? " && export {0}={1} && {2}" : "export {0}={1}; {2}",
                    Variable, Index, Step);
  return Text;
}

std::string BuildScript::from(size_t First) const {
  if (Steps.size() == 1)
    return Steps[0];
  Flags Kept;
  for (auto [Index, Step] : enumerate(Steps)) {
    std::string Program = programOf(Step);
    if (listsName("cd export", Program) ||
        (Index >= First && listsName(BuildTools, Program)))
      Kept.push_back(Step);
    else if (Index >= First || !(listsName(BuildTools, Program) ||
                                 listsName(SetUpTools, Program)))
      return join(Steps, " && ");
  }
  return join(Kept, " && ");
}
