//===- PatchSeries.cpp - Many patched runs of the linked LLVM -------------===//

#include "toolchain/compilers/PatchSeries.h"
#include "toolchain/compilers/LinkedTools.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/Child.h"
#include <csetjmp>
#include <csignal>
#include <sys/mman.h>
#include <unistd.h>

using namespace dissent;

/// CPU seconds, after which a fork takes no further run.
static constexpr double Lifetime = 0.5;

/// Where each image has been loaded.
using LoadAddresses = std::map<const Image *, uint8_t *>;

namespace {
/// Patches the compiler only while it runs, and not its writer or verifier.
class Patcher final : public Instrument {
public:
  Patcher(Patches Changes, const LoadAddresses &Bases)
      : Changes(std::move(Changes)), Bases(Bases) {}

  /// The exit status. Two patches in five end in a fault, which gives 1 here,
  /// and leaks all that the run has made.
  int run(function_ref<int(Instrument *)> Tool) {
    if (!sigsetjmp(Recovery, /*savemask=*/1))
      return Tool(this);
    end();
    return 1;
  }
  /// Outside the compiler's own code, a fault may leave the heap half changed.
  bool mayHaveDoneHarm() const { return FaultedOutside; }

  void begin() override {
    exchangeAll();
    Running = this;
    struct sigaction Action = {};
    Action.sa_sigaction = onFault;
    Action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    for (int Signal : {SIGABRT, SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP,
                       SIGXFSZ, SIGXCPU, SIGPROF})
      sigaction(Signal, &Action, nullptr);
  }
  void end() override {
    Running = nullptr;
    exchangeAll();
  }

private:
  static void onFault(int, siginfo_t *, void *Context) {
    auto At = uintptr_t(
        static_cast<ucontext_t *>(Context)->uc_mcontext.gregs[REG_RIP]);
    // The run may have overwritten Recovery, and the jump then faults too.
    Patcher *Own = Running;
    Running = nullptr;
    if (!Own)
      std::_Exit(1);
    Own->FaultedOutside = none_of(Own->Bases, [&](const auto &Loaded) {
      auto [In, Base] = Loaded;
      return At - uintptr_t(Base) - In->text().Address < In->text().Size;
    });
    siglongjmp(Own->Recovery, 1);
  }

  void exchangeAll() {
    for (CodePatch &Change : Changes)
      if (!exchangeBytes(Bases.at(Change.At.In) + Change.At.Address,
                         Change.Bytes.data(), Change.Bytes.size()))
        failToStart("cannot patch the compiler");
  }

  static inline Patcher *volatile Running = nullptr;
  Patches Changes;
  const LoadAddresses &Bases;
  volatile bool FaultedOutside = false;
  sigjmp_buf Recovery;
};

/// What a fork tells its parent, even if it dies afterwards.
struct Progress {
  struct Mark {
    /// How long the two streams were when a run was done.
    off_t Output, Errors;
    int Status;
  };
  size_t Started, Done;
  std::array<Mark, 1024> Marks;
};
} // namespace

std::vector<Compiled> dissent::runPatchSeries(ArrayRef<PatchedRun> Runs,
                                              LinkedTool Tool,
                                              const Flags &Arguments,
                                              ProcessLimits Limits) {
  LoadAddresses Bases;
  for (const PatchedRun &Each : Runs)
    for (const CodePatch &Change : Each.Changes)
      if (!Bases.contains(Change.At.In))
        Bases[Change.At.In] = loadedAddress({Change.At.In, 0});
  StringRef Filter = confinementFilter();

  void *Page = mmap(nullptr, sizeof(Progress), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Page == MAP_FAILED)
    return {};
  auto &Shared = *static_cast<Progress *>(Page);
  auto RunSome = [&](ArrayRef<PatchedRun> Some) {
    if (!loadFilter(Filter.data(), Filter.size()))
      failToStart("cannot install the seccomp filter");
    double Start = cpuSeconds();
    for (auto [Each, Mark] : zip(Some, Shared.Marks)) {
      ++Shared.Started;
      auto Run = [&](Patcher &With) {
        limitTime(Each.Seconds);
        return With.run([&](Instrument *Patching) {
          return Tool(Each.IR, Arguments, Patching);
        });
      };
      Patcher Patched(Each.Changes, Bases), Plain({}, Bases);
      int Status = Run(Patched);
      // To see that all is well takes a tenth of the time of a new fork.
      if (Patched.mayHaveDoneHarm() && (&Each == &Some.back() || Run(Plain)))
        std::_Exit(1);
      outs().flush();
      Mark = {lseek(STDOUT_FILENO, 0, SEEK_CUR),
              lseek(STDERR_FILENO, 0, SEEK_CUR), Status};
      ++Shared.Done;
      if (cpuSeconds() > Start + Lifetime || !linkedCanReset(Arguments))
        break;
    }
    return 0;
  };

  std::vector<Compiled> All;
  do {
    Shared.Started = Shared.Done = 0;
    ProcessResult Ended =
        runForked([&] { return RunSome(Runs.drop_front(All.size())); }, Limits);
    Progress::Mark From{};
    for (Progress::Mark To : ArrayRef(Shared.Marks).take_front(Shared.Done)) {
      All.push_back(classifyCompile(
          {ProcessResult::Exited, To.Status,
           StringRef(Ended.Output).slice(From.Output, To.Output).str(),
           StringRef(Ended.Errors).slice(From.Errors, To.Errors).str()}));
      From = To;
    }
    if (Shared.Started > Shared.Done)
      All.push_back({.How = Compiled::Crashed});
  } while (Shared.Started && All.size() < Runs.size() && !interrupted());
  munmap(Page, sizeof(Progress));
  return All;
}
