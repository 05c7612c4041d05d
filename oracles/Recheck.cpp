//===- Recheck.cpp - Does a failure show again? ---------------------------===//

#include "oracles/Recheck.h"

using namespace dissent;

JudgeOptions dissent::recheckOptions(const Effort &Limits) {
  return {.Limits = Limits,
          .RetryHangs = false,
          .OtherOpinions = false,
          .MaxSplits = 16,
          .ChecksItself = false};
}

Answer dissent::recheck(const Failure &Like, Trial &Run, Likeness IsAlike) {
  const Opinion &Given = Run.ask(*Like.By);
  std::optional<Unknown> Doubt;
  // What is said of other functions cannot keep the named one from passing.
  bool IsNamed =
      !Like.Function.empty() && Given.Rulings.contains(Like.Function);
  for (const auto &[Name, Own] : Given.Rulings) {
    if (Own.Found && Own.Found->Where == Like.Where &&
        (!IsAlike || IsAlike(*Own.Found)))
      return *Own.Found;
    if (Doubt || (IsNamed && Name != Like.Function))
      continue;
    if (Own.Found)
      Doubt = {Drop::EarlierFailure,
               formatv("it fails in another way: {0} after {1}",
                       name(Own.Found->What), name(Own.Found->Where))};
    else
      Doubt = Own.WhySkipped;
  }
  if (Given.Rulings.empty())
    return Unknown{Drop::NoReference,
                   "the module defines no externally visible function"};
  return Doubt ? Answer(*Doubt) : Passes();
}

Answer dissent::recheck(const Failure &Like, const Case &C,
                        const Compiler &Tools, bool InSameFunction) {
  Case Copy = C.clone();
  if (Like.needsSourceOf(C))
    Copy.IR.reset();
  JudgeOptions Options = recheckOptions();
  Options.ChecksItself = true;
  Trial Run(Tools, Copy, Options);
  return recheck(Like, Run, [&](const Failure &Found) {
    return !InSameFunction || Found.Function == Like.Function;
  });
}
