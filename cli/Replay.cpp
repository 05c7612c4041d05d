//===- Replay.cpp - dissent replay ----------------------------------------===//

#include "cli/Common.h"
#include "triage/Store.h"

using namespace dissent;

namespace {
class Replay {
public:
  explicit Replay(const CommandLine &Given)
      : Tools(toolchainOf(Given)), Baseline(baselineOf(Given, Tools)),
        Known(knownOf(Given)), How(setupOf(Given)) {
    require(checkSpelling(Tools, How, How.Triple));
  }

  /// \p Stored is null for a corpus case.
  void rerun(const std::string &Path, StringRef Name, const Finding *Stored);
  int conclude() const;

private:
  std::string excuse(const Case &C, const Failure &Found,
                     const Finding *Stored) const;

  Toolchain Tools;
  std::optional<Toolchain> Baseline;
  std::vector<Finding> Known;
  Setup How;
  std::map<std::string, unsigned> Counts;
  bool Fails = false, Judged = false;
};
} // namespace

std::string Replay::excuse(const Case &C, const Failure &Found,
                           const Finding *Stored) const {
  if (!Found.Doubt.empty())
    return "doubtful";
  if (Stored && any_of(Known, [&](const Finding &F) {
        return F.Why.sameAs(Stored->Why);
      }))
    return "known";
  return findExcuse(Tools, Baseline,
                    Stored ? ArrayRef<Finding>() : ArrayRef(Known), C, Found);
}

void Replay::rerun(const std::string &Path, StringRef Name,
                   const Finding *Stored) {
  auto Say = [&](StringRef State, const std::string &Detail) {
    ++Counts[State.str()];
    outs() << formatv("{0,-14}{1}{2}\n", State, Name,
                      Detail.empty() ? "" : ": " + Detail);
    outs().flush();
  };
  Expected<Case> C = loadCase(Path, How, Tools);
  if (!C)
    return Say("could not run", toString(C.takeError()));
  if (Stored && !Stored->Plugins.empty() && Tools.options().Plugins.empty())
    return Say("could not run", "it needs --load-pass-plugin, as " +
                                    join(Stored->Plugins, ", "));
  if (Stored && needsSanitizer(Stored->Why.Signature) && Tools.isLinked() &&
      !IsSanitized)
    return Say("could not run",
               "it takes the sanitized build, fuzzers/dissent");
  // A bug of the optimizer is fixed even if the code generator has another.
  bool InOpt = Stored && Stored->StageName == name(Stage::Opt);
  JudgeOptions Options{.Native = !InOpt,
                       .Jit = !InOpt,
                       .RoundTrip = !InOpt,
                       .CApi = Stored && !InOpt};
  // A campaign keeps thousands of cases, so they get just the oracles that they
  // passed.
  if (!Stored && !C->Generator.empty())
    Options = {.Limits = Effort::quick(),
               .Native = !C->OptimizerOnly,
               .Jit = false,
               .RoundTrip = false};
  Judgement Result = judge(Tools, *C, Options);
  bool WasMismatch = !Stored || Stored->VerdictName == name(Verdict::Mismatch);
  bool InCodegen = Stored && Stored->StageName == name(Stage::Codegen);
  if (const Failure *Found = Result.failure()) {
    std::string Excuse = excuse(*C, *Found, Stored);
    Fails |= Excuse.empty();
    Say("fails",
        name(Found->What).str() + (Excuse.empty() ? "" : " (" + Excuse + ")"));
  } else if (Result.Rejected || !Result.Reservation.empty() ||
             (WasMismatch && Result.verdict() != Verdict::Agree)) {
    return Say("could not run", Result.Reservation.empty()
                                    ? Result.reason()
                                    : Result.Reservation);
  } else if (InCodegen && (WasMismatch ? !Result.Engines[size_t(Engine::Native)]
                                       : Result.Object.empty())) {
    return Say("could not run", join(Result.Notes, "; "));
  } else {
    Say(Stored ? "fixed" : "passes", "");
  }
  Judged = true;
}

int Replay::conclude() const {
  ListSeparator Comma;
  for (const auto &[State, Count] : Counts)
    outs() << Comma << Count << ' ' << State;
  outs() << (Counts.empty() ? "" : "\n");
  if (!Judged)
    giveUp("nothing could be judged");
  return Fails;
}

int dissent::replayCommand(const CommandLine &Given) {
  const std::string &Folder = Given.Paths.front();
  if (!sys::fs::is_directory(Folder))
    giveUp("there is no folder " + Folder);
  Replay Run(Given);
  Flags Programs = programsIn(Folder);
  for (StringRef Path : listFolder(Folder, /*Recursive=*/true)) {
    if (!Path.consume_back("/finding.json") || Path.ends_with("/.staging"))
      continue;
    Finding F = require(readFinding(Path.str(), /*WithFiles=*/true));
    Run.rerun((Path + "/" + F.reducedName()).str(), F.Id, &F);
    erase_if(Programs, [&](StringRef File) {
      return sys::path::parent_path(File) == Path;
    });
  }
  for (const std::string &Path : Programs)
    if (!StringRef(Path).contains("/.staging/"))
      Run.rerun(Path, Path, nullptr);
  return Run.conclude();
}
