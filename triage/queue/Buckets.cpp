//===- Buckets.cpp - Sorting failures without a compiler run --------------===//

#include "triage/queue/Buckets.h"
#include "program/Files.h"
#include "triage/identity/Cause.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// The kinds of instruction that the optimizer has left fewer of in \p Name, if
/// they are few enough to name one rewrite.
static std::string rewrittenIn(Trial &Run, StringRef Name) {
  constexpr size_t MaxKinds = 2;
  if (Run.optimizerOutput().empty() || Run.needOptimizedModule())
    return "";
  Operations Kinds = rewriteOf(Run.source().getFunction(Name),
                               Run.optimized().getFunction(Name),
                               /*ByShape=*/true);
  std::erase_if(Kinds, [](StringRef Kind) { return Kind.starts_with("+"); });
  return Kinds.size() > MaxKinds ? "" : join(Kinds, " ");
}

uint64_t dissent::bucketOf(Trial &Run, const Failure &Found) {
  // Prefixes and random orders are too many to tell apart, and are all long.
  constexpr size_t LongestPipeline = 80;
  const Case &C = Run.testCase();
  Setup How = Run.setup();
  Flags Parts = {Found.By->Name.str(), name(Found.What).str(),
                 Found.Signature,      Found.Pass,
                 Found.Doubt,          How.FirPasses};
  if (Found.Where == Stage::Codegen)
    append_range(
        Parts,
        Flags{How.Triple, utostr(is_contained(How.LlcFlags, "-global-isel"))});
  else if (Found.Where == Stage::Opt && Found.Pass.empty() &&
           How.Passes.size() <= LongestPipeline)
    Parts.push_back(How.Passes);
  append_range(
      Parts, Flags{Found.Mechanism, Found.Promise, utostr(Found.OriginOpcode)});
  uint64_t Group = groupOf(xxh3_64bits(join(Parts, "\n")));
  // A message says where the compiler stopped. Wrong code says far less.
  if (Found.isMiscompile() && Found.Doubt.empty())
    append_range(Parts,
                 Flags{C.Generator, Found.Where == Stage::Opt
                                        ? rewrittenIn(Run, Found.Function)
                                        : ""});
  // No slot of the table has the key 0.
  return Group | xxh3_64bits(join(Parts, "\n")) >> 32 | 1;
}

BucketState &BucketTable::operator[](uint64_t Bucket) {
  for (size_t Probe = 0; Probe < Slots.size(); ++Probe) {
    BucketState &Slot =
        Slots[(Bucket / 2 + (Bucket >> 33) + Probe) % Slots.size()];
    if (uint64_t Key = 0;
        Slot.Key.compare_exchange_strong(Key, Bucket) || Key == Bucket)
      return Slot;
  }
  giveUp("there are more kinds of failure than a run can count");
}
