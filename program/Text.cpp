//===- Text.cpp - Text from strangers -------------------------------------===//

#include "program/Text.h"

using namespace llvm;
using namespace dissent;

Error dissent::checkNesting(StringRef Text, StringRef Name) {
  bool IsJson = Text.ltrim().starts_with("{") || Text.ltrim().starts_with("[");
  unsigned Open = 0;
  for (size_t At = 0; At < Text.size(); ++At) {
    char Next = Text[At];
    if (Next == ';') {
      At = std::min(Text.find_first_of("\r\n", At), Text.size());
    } else if (Next == '/' && Text.substr(At).starts_with("/*")) {
      At = std::min(Text.find("*/", At + 2), Text.size());
    } else if (Next == '"') {
      while (++At < Text.size() && Text[At] != '"')
        At += IsJson && Text[At] == '\\';
    } else if (Next == ')' || Next == ']' || Next == '}' || Next == '>') {
      Open -= Open != 0;
    } else if ((Next == '(' || Next == '[' || Next == '{' || Next == '<') &&
               ++Open > MaxNesting) {
      return failure(Name + ": brackets nest deeper than the limit of " +
                     Twine(MaxNesting));
    }
  }
  return Error::success();
}

std::string dissent::oneLine(StringRef Text) {
  std::string Line;
  for (char Next : Text)
    if (uint8_t(Next) < ' ' || Next == '\x7f')
      Line += "\\" + toHex(StringRef(&Next, 1));
    else
      Line += Next;
  return Line;
}
