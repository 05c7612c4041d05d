//===- Verdict.cpp - What judging a case gives ----------------------------===//

#include "oracles/Verdict.h"
#include "oracles/Oracle.h"
#include "program/Case.h"

using namespace dissent;

bool Failure::needsSourceOf(const Case &C) const {
  return !C.Source.empty() &&
         (Where == Stage::Frontend || (By && By->NeedsSource));
}

std::string Failure::describe() const {
  std::string Text;
  raw_string_ostream OS(Text);
  auto Line = [&](StringRef Label, StringRef Content) {
    if (!Content.empty())
      OS << formatv("  {0,-10}{1}\n", (Label + ":").str(), Content);
  };
  if (What == Symptom::FalseClaim)
    Line("symptom", "an analysis claims what a run refutes");
  else if (isMiscompile() && By->IsWeak)
    Line("symptom", formatv("{0}, seen by comparing {1}", name(What),
                            Where == Stage::Frontend ? "front ends" : "builds")
                        .str());
  else if (isMiscompile())
    Line("symptom", formatv("{0} after {1}, seen by the {2} engine", name(What),
                            name(Where), By->Name)
                        .str());
  else
    Line("symptom", (name(Where) + ": " + Signature).str());
  Line(Where == Stage::Analysis ? "analysis" : "pass", Pass);
  Line("input", Call);
  Line("differs", Place);
  Line("expected", Expected);
  Line("actual", Actual);
  Line("began at", Origin);
  Line("others", Opinions);
  Line("doubtful", Doubt);
  return Text;
}
