//===- CaseRescue.cpp - Keeping the case that a worker died on ------------===//

#include "fuzzers/campaign/CaseRescue.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include <csignal>
#include <unistd.h>

using namespace dissent;

static constexpr int FatalSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE,
                                       SIGABRT};
static constexpr unsigned SecondsToWrite = 10;

static struct {
  const CampaignPlan *Plan;
  const SharedState::Work *Latest;
  const Case *C;
} InHand;

static std::string stemOf(const CampaignPlan &Plan,
                          const SharedState::Work &Latest) {
  return formatv("{0}/unjudged/{1}-{2}", Plan.Folder, Latest.Row->Name,
                 Latest.Seed);
}

static void keep(const CampaignPlan &Plan, const SharedState::Work &Latest,
                 const Case &C) {
  consumeError(makeFolder(Plan.Folder + "/unjudged"));
  consumeError(
      writeFile(stemOf(Plan, Latest) + C.Format->extension(), printCase(C)));
}

/// None of this is safe in a handler, but the process has nothing left to lose.
static void onFatalSignal(int Signal) {
  alarm(SecondsToWrite);
  if (const Case *C = std::exchange(InHand.C, nullptr))
    keep(*InHand.Plan, *InHand.Latest, *C);
  std::raise(Signal);
}

CaseInHand::CaseInHand(const CampaignPlan &Plan,
                       const SharedState::Work &Latest, const Case &C) {
  // A sanitizer has more to say, and its report stops the campaign.
  [[maybe_unused]] static const bool Installed = !IsSanitized && [] {
    struct sigaction Action = {};
    Action.sa_handler = onFatalSignal;
    Action.sa_flags = int(SA_RESETHAND);
    for (int Signal : FatalSignals)
      sigaction(Signal, &Action, nullptr);
    return true;
  }();
  InHand = {&Plan, &Latest, &C};
}

CaseInHand::~CaseInHand() { InHand.C = nullptr; }

std::string dissent::recoverCase(const CampaignPlan &Plan,
                                 const SharedState::Work &Latest) {
  auto Find = [&]() -> std::string {
    for (const CaseFormat &Format : allFormats())
      if (std::string Path = stemOf(Plan, Latest) + Format.extension().str();
          sys::fs::exists(Path))
        return Path;
    return "";
  };
  if (Find().empty() && !Latest.IsDirected)
    runForked(
        [&] {
          Generator Source(Plan.Tools, Plan.Fixed, Plan.oldestRelease(),
                           Plan.Corpus);
          Source.preferSinglePasses(Latest.PrefersSinglePass);
          if (std::optional<Case> C =
                  Source.generate(*Latest.Row, Latest.Seed, Latest.TripleName))
            keep(Plan, Latest, *C);
          return 0;
        },
        {.Seconds = SecondsToWrite});
  return Find();
}
