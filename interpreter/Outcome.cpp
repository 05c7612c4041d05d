//===- Outcome.cpp - What one run did -------------------------------------===//

#include "interpreter/Outcome.h"

using namespace dissent;

std::string dissent::describeInstruction(const Instruction &I) {
  return ("`" + StringRef(printed(I)).split('\n').first + "` in @" +
          I.getFunction()->getName())
      .str();
}

std::string Event::describe() const {
  static constexpr StringLiteral Names[] = {"", "load", "store", "update",
                                            "memory intrinsic"};
  return Is == Call ? "a call of @" + Callee
                    : formatv("a volatile {0} of {1} byte{2}", Names[Is], Size,
                              Size == 1 ? "" : "s")
                          .str();
}

std::string Outcome::explanation() const {
  std::string Text = Why;
  if (At)
    Text += ", at " + describeInstruction(*At);
  if (Origin && Origin != At)
    Text += "; the poison began at " + describeInstruction(*Origin);
  return Text;
}

bool Outcome::fixesABit() const {
  auto HasFixedBit = [](const Lane &L) {
    return !L.isPoison() && (L.Note == SurelyNaN || !L.unknown().isAllOnes());
  };
  if (!finished())
    return false;
  if (any_of(Result, HasFixedBit) || !Output.empty() || !Trace.Events.empty())
    return true;
  bool Wrote = false;
  for (const Region &Seen : Memory) {
    Wrote |= Seen.Written;
    for (uint64_t At = 0; Seen.Written && At < Seen.Data->size(); ++At)
      if (HasFixedBit(Seen.Data->merged(At, 1, /*HideAddresses=*/false)))
        return true;
  }
  // All that such a function shows is that it returns and writes nothing.
  return Result.empty() && !Wrote;
}
