//===- Survey.cpp - Which test to try next, under which passes ------------===//

#include "fuzzers/campaign/directed/Survey.h"
#include "fuzzers/campaign/directed/Focus.h"
#include "generators/RunLines.h"
#include "program/Files.h"

using namespace dissent;

static constexpr size_t OtherLines = 2, MostPutOff = 64;

static std::string textOf(StringRef Path) {
  return expectedToOptional(readFile(Path)).value_or("");
}

static Flags testsOfWorker(const CampaignPlan &Plan, unsigned Worker) {
  Flags Own;
  for (size_t Index = Worker; Index < Plan.Tests.size(); Index += Plan.Jobs)
    Own.push_back(Plan.Tests[Index]);
  return Own;
}

static TestOrder::Hints hintsOf(const Focus *Goal) {
  TestOrder::Hints Own;
  if (!Goal)
    return Own;
  for (const Focus::Share &Each : Goal->shares())
    Own.Names += Each.Function + " " + Each.File + " ";
  for (const auto &[Path, Lines] : Goal->lines()) {
    constexpr unsigned Around = 8;
    std::string Text = textOf(Path);
    for (auto [Index, Line] : enumerate(to_vector(split(Text, '\n'))))
      if (auto Next =
              Lines.lower_bound(std::max<size_t>(Index, Around) - Around);
          Next != Lines.end() && *Next <= Index + Around)
        Own.Source += Line;
  }
  return Own;
}

Survey::Survey(const CampaignPlan &Plan, unsigned Worker,
               const Clients &Leading)
    : Plan(Plan), Leading(Leading),
      Order(testsOfWorker(Plan, Worker), hintsOf(Plan.Goal)) {}

bool Survey::step(Choices &Random, Attempt Try) {
  if (!Leading.empty())
    for (const std::string &Path : std::exchange(PutOff, {}))
      Again.emplace_back(Path, *Leading.pick(Random));
  if (!Again.empty()) {
    Try(textOf(Again.back().first), Again.back().second);
    Again.pop_back();
    return false;
  }
  std::string Path = Order.next(), Text = textOf(Path);
  std::vector<Setup> Lines = setupsOfRunLines(Text);
  // A test of an analysis only prints, and a user's file may have no RUN line.
  if (std::optional<Setup> Client = !Lines.empty() ? std::nullopt
                                    : Plan.Fixed.Passes.empty()
                                        ? Leading.pick(Random)
                                        : Setup())
    Lines.push_back(*Client);
  if (Lines.empty()) {
    Order.record(0, 0);
    if (Plan.Goal && PutOff.size() < MostPutOff)
      PutOff.push_back(Path);
    return true;
  }
  std::swap(Lines.back(), Lines[Random.below(Lines.size())]);
  double Worth = Try(Text, Lines.back());
  Order.record(Worth, Text.size());
  if (Plan.Goal && Worth > Rewarding)
    for (const Setup &Other : ArrayRef(Lines).drop_back().take_back(OtherLines))
      Again.emplace_back(Path, Other);
  return true;
}
