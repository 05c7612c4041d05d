//===- BuildScript.cpp - The steps of a build's shell command -------------===//

#include "isolate/BuildScript.h"
#include "program/CaseFile.h"

using namespace dissent;

static StringRef firstWord(StringRef Step) {
  return Step.ltrim().take_until([](char X) { return isSpace(X) || X == ';'; });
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
    } else if (Rest.starts_with("||") || Rest.starts_with("<<") ||
               Rest[0] == '#' || Rest[0] == '\n') {
      IsPlain = false;
    } else if (!Depth && (Rest.starts_with("&&") || Rest[0] == ';')) {
      At += Rest[0] == '&';
      Steps.push_back(Text.slice(std::exchange(Start, At + 1), At + 1).str());
    }
  }
  if (!Text.substr(Start).trim().empty())
    Steps.push_back(Text.substr(Start).str());
  if (!IsPlain || Steps.empty() || any_of(Steps, [](StringRef Step) {
        return listsName("if for while until case {", firstWord(Step));
      }))
    Steps = {Text.str()};
}

std::string BuildScript::numbered(StringRef Variable) const {
  std::string Text;
  for (auto [Index, Step] : enumerate(Steps))
    Text += formatv("export {0}={1} {2} {3} ", Variable, Index,
                    Index ? "&&" : ";", Step);
  return Text;
}

std::string BuildScript::from(size_t First) const {
  std::string Text;
  for (auto [Index, Step] : enumerate(Steps)) {
    StringRef Word = firstWord(Step);
    // An assignment lasts only if no command follows it.
    bool SetsVariable =
        Word.contains('=') &&
        all_of(splitFlags(StringRef(Step).rtrim("&;")),
               [](StringRef Each) { return Each.contains('='); });
    if (Index >= First || SetsVariable ||
        listsName("cd export set unset . source eval umask ulimit", Word))
      Text += Step;
  }
  return Text;
}
