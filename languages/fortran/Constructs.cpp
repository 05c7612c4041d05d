//===- Constructs.cpp - Reducing a user's Fortran -------------------------===//

#include "languages/fortran/Constructs.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace dissent;

namespace {
class ConstructCuts final : public Cuts {
public:
  ConstructCuts(StringRef Source, bool IsFixedForm);

  size_t size() const override { return Ranges.size(); }
  bool isGone(size_t Index) const override { return Gone[Ranges[Index].first]; }
  void keepOut(ArrayRef<size_t> Chosen) override { Gone = after(Chosen); }
  std::string without(ArrayRef<size_t> Chosen) const override {
    std::string Text;
    BitVector Left = after(Chosen).flip();
    for (unsigned Index : Left.set_bits())
      Text += Statements[Index];
    return Text;
  }

private:
  BitVector after(ArrayRef<size_t> Chosen) const {
    BitVector Fewer = Gone;
    for (size_t Index : Chosen)
      Fewer.set(Ranges[Index].first, Ranges[Index].second);
    return Fewer;
  }

  Flags Statements;
  BitVector Gone;
  std::vector<std::pair<unsigned, unsigned>> Ranges;
};
} // namespace

Flags dissent::splitStatements(StringRef Source, bool IsFixedForm) {
  Flags Statements;
  bool Continues = false;
  for (StringRef Line : split(Source, '\n')) {
    if (Line.trim().empty() || Line.ltrim().starts_with("! ") ||
        (IsFixedForm && StringRef("cC*").contains(Line[0])))
      continue;
    if (IsFixedForm)
      Continues =
          Line.starts_with("     ") && Line.size() > 5 && Line[5] != ' ';
    (Continues && !Statements.empty() ? Statements.back()
                                      : Statements.emplace_back()) +=
        Line.str() + "\n";
    Continues = Line.split('!').first.rtrim().ends_with("&");
  }
  return Statements;
}

ConstructCuts::ConstructCuts(StringRef Source, bool IsFixedForm)
    : Statements(splitStatements(Source, IsFixedForm)),
      Gone(Statements.size()) {
  Regex Opens(
      "^[ \t0-9]*([a-z_0-9]+ *: *)?(do( +[^0-9=].*)?|if *\\(.*\\) *then|select "
      ".*|block|"
      "associate *\\(.*|(abstract +)?interface.*|type[ ,:][^(]*(extends.*)?|"
      "module +[a-z_0-9]+|program .*|([^=!'\"]* )?(subroutine|function) .*)[ "
      "\t\r]*(!.*)?\n$",
      Regex::IgnoreCase),
      Closes("^[ \t0-9]*end "
             "*(do|if|select|block|associate|interface|type|module|program|"
             "subroutine|function|[ \t\r]*(!.*)?\n$)",
             Regex::IgnoreCase);
  SmallVector<unsigned> Open;
  for (auto [Index, Text] : enumerate(Statements)) {
    if (Closes.match(Text) && !Open.empty())
      Ranges.emplace_back(Open.pop_back_val(), Index + 1);
    else if (!Closes.match(Text) && Opens.match(Text))
      Open.push_back(Index);
    else if (!StringRef(Text).contains_insensitive("implicit none"))
      Ranges.emplace_back(Index, Index + 1);
  }
  // Uses come before declarations, and the whole before its parts.
  std::ranges::reverse(Ranges);
}

void dissent::reduceByConstructs(TextSearch &Search, bool IsFixedForm) {
  for (bool Changed = true; Changed && !Search.outOfTime();) {
    ConstructCuts All(Search.text(), IsFixedForm);
    Changed = Search.apply(All, 1, "statements");
  }
}
