//===- Listing.cpp - A finding's files as lines to show -------------------===//

#include "triage/report/page/Listing.h"

using namespace dissent;

/// The limit on lines also bounds the quadratic diff.
static constexpr size_t MaxLines = 1000, MaxBytes = 64 << 10;

Listing::Listing(StringRef Text) {
  Text = Text.rtrim("\r\n");
  StringRef Rest = Text.take_front(MaxBytes);
  while (!Rest.empty() && Lines.size() < MaxLines) {
    auto [First, Others] = Rest.split('\n');
    Lines.push_back({First.rtrim('\r')});
    Rest = Others;
  }
  if (!Rest.empty())
    Omission = formatv("Only the first {0:N} of {1:N} lines are shown.",
                       MaxLines, Text.count('\n') + 1);
  else if (Text.size() > MaxBytes)
    Omission = formatv("Only the first {0:N} of {1:N} bytes are shown.",
                       MaxBytes, Text.size());
}

void dissent::markChanges(Listing &Before, Listing &After) {
  std::vector<Listing::Line> &Old = Before.Lines, &New = After.Lines;
  // Common[I][J] is how many lines Old[I..] and New[J..] have in common.
  std::vector Common(Old.size() + 1, std::vector<unsigned>(New.size() + 1));
  for (size_t I = Old.size(); I--;)
    for (size_t J = New.size(); J--;)
      Common[I][J] = Old[I].Text == New[J].Text
                         ? Common[I + 1][J + 1] + 1
                         : std::max(Common[I + 1][J], Common[I][J + 1]);

  size_t I = 0, J = 0;
  while (I < Old.size() && J < New.size()) {
    if (Old[I].Text == New[J].Text) {
      ++I;
      ++J;
    } else if (Common[I + 1][J] >= Common[I][J + 1]) {
      Old[I++].Changed = true;
    } else {
      New[J++].Changed = true;
    }
  }
  // What is left over may match lines that were cut from the other side.
  for (; I < Old.size(); ++I)
    Old[I].Changed = After.Omission.empty();
  for (; J < New.size(); ++J)
    New[J].Changed = Before.Omission.empty();
}
