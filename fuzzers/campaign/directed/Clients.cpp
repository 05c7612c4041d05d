//===- Clients.cpp - The passes that lead to the focus --------------------===//

#include "fuzzers/campaign/directed/Clients.h"
#include "fuzzers/campaign/directed/Seeds.h"
#include "generators/RunLines.h"
#include "generators/Setups.h"
#include "toolchain/Pipeline.h"

using namespace dissent;

void dissent::encourage(Setup &How) {
  auto NameOf = [](StringRef Option) { return Option.split('=').first; };
  for (const std::string &Option :
       encouragementFor(How.Passes, /*MayForce=*/true))
    if (!is_contained(map_range(How.OptFlags, NameOf), NameOf(Option)))
      How.OptFlags.push_back(Option);
}

bool Clients::areAllPipelines() const {
  return all_of(make_first_range(All), isLongPipeline);
}

void Clients::credit(const Setup &How, double Gain) {
  Client &Own = All[How.Passes];
  if (Gain > Own.Worth / 2)
    Own.How = How;
  Own.Worth += Gain;
}

std::optional<Setup> Clients::pick(Choices &Random) const {
  SmallVector<unsigned> Weights;
  for (const Client &Own : make_second_range(All))
    Weights.push_back(1 + unsigned(10'000 * std::sqrt(Own.Worth) /
                                   Seeds::priceOf(1, Own.How)));
  if (Weights.empty())
    return std::nullopt;
  const Setup &How =
      std::next(All.begin(), ptrdiff_t(Random.weighted(Weights)))->second.How;
  Setup Picked{How.Passes, How.OptFlags,
               isForCodegen(How) ? Flags{"-O2"} : Flags()};
  encourage(Picked);
  return Picked;
}
