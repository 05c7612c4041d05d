//===- Campaign.cpp - Starting, hearing from and replacing workers --------===//

#include "fuzzers/campaign/Campaign.h"
#include "fuzzers/campaign/CaseRescue.h"
#include "fuzzers/campaign/Corpus.h"
#include "fuzzers/campaign/Worker.h"
#include "fuzzers/campaign/directed/Focus.h"
#include "generators/Generator.h"
#include "program/Files.h"
#include "triage/queue/Queue.h"
#include "triage/store/CampaignFolder.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace dissent;

/// From asking workers to stop until they are killed.
static constexpr double KillSeconds = 1;
/// How long a run may go on only to learn whether it is green.
static constexpr double MaxOvertime = 300;
static constexpr double SaveInterval = 2;
static constexpr unsigned MaxRestarts = 100;

namespace {
struct Child {
  pid_t Id = 0;
  /// It sends its counters down this pipe, each batch ending in a null byte.
  int Pipe = -1;
  std::string Received;
};

class Supervisor {
public:
  Supervisor(const CampaignPlan &Plan, Stats Earlier, SharedState &Shared)
      : Plan(Plan), Total(std::move(Earlier)), Shared(Shared),
        Children(Plan.Jobs) {}

  Expected<Stats> run(function_ref<void(const Stats &, double)> ShowStatus);

private:
  void start(unsigned Index);
  void receive(unsigned Index);
  void reap(unsigned Index);
  Error save();
  size_t countUndecided() const {
    return Queue(Plan.Folder, Shared.Buckets).countUndecided();
  }
  bool isOver() const;

  const CampaignPlan &Plan;
  Stats Total, ThisRun;
  SharedState &Shared;
  std::vector<Child> Children;
  double Start = wallSeconds();
  /// A worker has said why the campaign cannot go on.
  bool Failed = false;
  /// When they were asked to stop.
  double AskedAt = INFINITY;
  /// For what workers learn of the known bugs.
  ScratchFolder Learned;
  double CasesBefore = Total.get("cases");
};
} // namespace

void Supervisor::start(unsigned Index) {
  std::array<int, 2> Ends{};
  outs().flush();
  pid_t Id = pipe2(Ends.data(), O_CLOEXEC) ? -1 : fork();
  if (Id < 0)
    giveUp(Twine("cannot start a worker: ") + std::strerror(errno));
  if (!Id) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    raw_fd_ostream Pipe(Ends[1], /*shouldClose=*/true, /*unbuffered=*/true);
    runWorker(Plan, Index, Shared, Start + Plan.Seconds, Learned.path(),
              [&](const Stats &Recent) { Pipe << Recent.print() + '\0'; });
    std::_Exit(0);
  }
  close(Ends[1]);
  Children[Index] = {Id, Ends[0]};
}

void Supervisor::reap(unsigned Index) {
  Child &Worker = Children[Index];
  int Status = 0;
  while (waitpid(Worker.Id, &Status, 0) < 0 && errno == EINTR)
    continue;
  close(Worker.Pipe);
  Worker = {};
  Failed |= WIFEXITED(Status) && WEXITSTATUS(Status);
  if (!WIFSIGNALED(Status) ||
      (WTERMSIG(Status) == SIGKILL && wallSeconds() > AskedAt + KillSeconds))
    return;
  const SharedState::Work &Latest = Shared.Latest[Index];
  std::string Kept =
      Latest.Row ? recoverCase(Plan, Latest) : Plan.Folder + "/pending";
  errs() << formatv(
      "dissent: error: a worker died of signal {0}; its case is {1}\n",
      WTERMSIG(Status),
      !Kept.empty() ? "in " + Kept
      : Latest.IsDirected
          ? "lost"
          : formatv("what `generate --generator {0} --seed {1}` dies on",
                    Latest.Row->Name, Latest.Seed)
                .str());
  ++Total["restarts"];
  if (++ThisRun["restarts"] < MaxRestarts && AskedAt == INFINITY &&
      !interrupted() && wallSeconds() < Start + Plan.Seconds)
    start(Index);
}

void Supervisor::receive(unsigned Index) {
  std::array<char, 1 << 16> Bytes{};
  std::string &Received = Children[Index].Received;
  ssize_t Count = read(Children[Index].Pipe, Bytes.data(), Bytes.size());
  if (!Count) {
    reap(Index);
    return;
  }
  Received.append(Bytes.data(), std::max<ssize_t>(Count, 0));
  for (size_t End = 0; (End = Received.find('\0')) != std::string::npos;) {
    Stats Recent = cantFail(Stats::parse(StringRef(Received).take_front(End)));
    Received.erase(0, End + 1);
    ThisRun.add(Recent);
    Total.add(Recent);
  }
}

Error Supervisor::save() {
  // A finding's own file holds its hits.
  auto IsOfFinding = [](const auto &Counter) {
    return Counter.first.starts_with("found/");
  };
  std::erase_if(Total.Counters, IsOfFinding);
  // Each worker draws one number too many.
  Total["cases"] = double(std::min<uint64_t>(Shared.NextCase - Shared.FirstCase,
                                             Plan.Cases.value_or(UINT64_MAX)) +
                          Shared.FirstCase);
  if (Plan.Probe) {
    Total["blocks"] = ThisRun["blocks"] = double(Plan.Probe->reachedCount());
    if (Error E = saveCoverage(Plan.Folder, *Plan.Probe))
      return E;
  }
  ThisRun["cases"] = Total["cases"] - CasesBefore;
  std::erase_if(Total.Runs[runId()] = ThisRun.Counters, IsOfFinding);
  Total.sample(listFolder(Plan.Folder + "/findings").size());
  return Total.write(Plan.Folder);
}

bool Supervisor::isOver() const {
  double Late = wallSeconds() - (Start + Plan.Seconds + Plan.Slack);
  return Late > 0 && (Shared.IsRed || Late > MaxOvertime || !countUndecided());
}

Expected<Stats>
Supervisor::run(function_ref<void(const Stats &, double)> ShowStatus) {
  if (Error E = save())
    return E;
  for (unsigned Index = 0; Index < Plan.Jobs; ++Index)
    start(Index);
  double LastSave = Start, LastShown = Start;
  Error Trouble = Error::success();
  while (any_of(Children, [](const Child &Worker) { return Worker.Id; })) {
    std::vector<pollfd> Waiting;
    for (const Child &Worker : Children)
      Waiting.push_back({Worker.Pipe, POLLIN, 0});
    poll(Waiting.data(), Waiting.size(), /*timeout=*/50);
    for (auto [Index, Entry] : enumerate(Waiting))
      if (Entry.revents)
        receive(Index);

    double Now = wallSeconds();
    if (Now - LastShown >= 1)
      ShowStatus(ThisRun, (LastShown = Now) - Start);
    if (!Trouble && Now - LastSave >= SaveInterval) {
      Trouble = save();
      LastSave = Now;
    }
    // Whatever a stopped worker was examining stays in the queue.
    bool Asks =
        AskedAt == INFINITY && (Trouble || Failed || interrupted() || isOver());
    if (Asks)
      AskedAt = Now;
    for (const Child &Worker : Children)
      if (Worker.Id && (Asks || Now > AskedAt + KillSeconds))
        kill(Worker.Id, Asks ? SIGTERM : SIGKILL);
  }
  if (Trouble)
    return Trouble;
  for (Stats *Each : {&Total, &ThisRun})
    (*Each)["unexplained"] += double(countUndecided());
  if (Error E = save())
    return E;
  if (Failed)
    return failure("the campaign stopped early; it resumes where it was");
  return ThisRun;
}

Expected<CampaignResult>
dissent::runCampaign(const CampaignPlan &Plan,
                     function_ref<void(const Stats &, double)> ShowStatus) {
  if (Plan.Jobs > SharedState::MaxJobs)
    return failure("at most " + Twine(SharedState::MaxJobs) + " jobs can run");
  CampaignLock Lock(Plan.Folder);
  Expected<Stats> Earlier = Stats::read(Plan.Folder);
  if (!Earlier)
    return Earlier.takeError();
  CampaignResult Result;
  if (Error E = beginReporting(Plan.Folder))
    return E;
  if (Plan.Probe)
    restoreCoverage(Plan.Folder, *Plan.Probe);
  if (Plan.Goal)
    Plan.Goal->rearm();

  void *Page = mmap(nullptr, sizeof(SharedState), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Page == MAP_FAILED)
    return failure(Twine("cannot share memory: ") + std::strerror(errno));
  // Its pages are zeroed, and most are never touched.
  auto *Shared = static_cast<SharedState *>(Page);
  Shared->NextCase = Shared->FirstCase = uint64_t(Earlier->get("cases"));
  Error Trouble = Supervisor(Plan, *Earlier, *Shared)
                      .run(ShowStatus)
                      .moveInto(Result.Counters);
  for (const DropRow &Row : allDrops())
    Result.Examples[Row.Why] = Shared->Examples[size_t(Row.Why)].Text.data();
  Result.Unreported = unreportedFindings(Plan.Folder);
  munmap(Page, sizeof(SharedState));
  if (Trouble)
    return Trouble;
  return Result;
}
