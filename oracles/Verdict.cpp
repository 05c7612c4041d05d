//===- Verdict.cpp - What judging a case gives ----------------------------===//

#include "oracles/Verdict.h"

using namespace dissent;

std::string Failure::describe() const {
  std::string Text;
  raw_string_ostream OS(Text);
  auto Line = [&](StringRef Label, StringRef Content) {
    if (!Content.empty())
      OS << formatv("  {0,-10}{1}\n", (Label + ":").str(), Content);
  };
  if (isMiscompile())
    Line("symptom", formatv("{0} after {1}, seen by the {2} engine", name(What),
                            name(Where), name(Witness))
                        .str());
  else
    Line("symptom", (name(Where) + ": " + Signature).str());
  Line("pass", Pass);
  Line("input", Call);
  Line("differs", Place);
  Line("expected", Expected);
  Line("actual", Actual);
  Line("began at", Origin);
  Line("others", Opinions);
  Line("doubtful", Doubt);
  return Text;
}

Verdict Judgement::verdict() const {
  Verdict Result =
      Functions.empty() ? Verdict::Unsupported : Verdict::Undefined;
  for (const FunctionVerdict &F : Functions)
    Result = std::min(Result, F.Result);
  for (const Failure &F : Failures)
    Result = std::min(Result, F.verdict());
  return Result;
}

std::string Judgement::reason() const {
  Verdict Overall = verdict();
  for (const FunctionVerdict &F : Functions)
    if (F.Result == Overall)
      return F.Why;
  return Overall == Verdict::Unsupported
             ? "the module defines no externally visible function"
             : "";
}

const Failure *Judgement::failure() const {
  auto Rank = [](const Failure &F) {
    return std::pair(F.verdict(), !F.Doubt.empty());
  };
  return Failures.empty() ? nullptr
                          : &*min_element(Failures, [&](auto &A, auto &B) {
                              return Rank(A) < Rank(B);
                            });
}
