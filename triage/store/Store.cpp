//===- Store.cpp - A folder of findings, one for each cause ---------------===//

#include "triage/store/Store.h"
#include "program/Files.h"
#include "triage/identity/Kinship.h"
#include "triage/store/Stats.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Errno.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace dissent;

/// Locks a folder until the result goes out of scope, or its process dies.
static auto lockFolder(const std::string &Folder) {
  int Descriptor = open(Folder.c_str(), O_RDONLY | O_CLOEXEC);
  sys::RetryAfterSignal(-1, flock, Descriptor, LOCK_EX);
  return scope_exit([Descriptor] { close(Descriptor); });
}

Store Store::at(const std::string &Path) {
  return Store(sys::fs::is_directory(Path + "/findings") ? Path + "/findings"
                                                         : Path);
}

/// Whether \p Path is a link to a finding beside it.
static bool isAlias(const std::string &Path) {
  return sys::fs::is_symlink_file(Path) &&
         sys::fs::equivalent(Path + "/..", sys::path::parent_path(Path));
}

std::vector<Finding> Store::load(Flags *Damaged) const {
  static StringSet<> Warned;
  std::vector<Finding> All;
  for (const std::string &Path : listFolder(Folder)) {
    // A folder of any other name may hold other things too.
    bool MustBeOne = sys::path::filename(Folder) == "findings" &&
                     sys::fs::is_directory(Path);
    if (sys::path::filename(Path).starts_with(".") || isAlias(Path) ||
        (!MustBeOne && !sys::fs::exists(Path + "/finding.json")))
      continue;
    Expected<Finding> F = MustBeOne && sys::fs::is_symlink_file(Path)
                              ? failure(Path + " is a link to another folder")
                              : readFinding(Path, /*WithFiles=*/false);
    if (F) {
      All.push_back(std::move(*F));
      continue;
    }
    if (std::string Why = toString(F.takeError()); Warned.insert(Path).second)
      warn("leaving out " + Why);
    if (Damaged)
      Damaged->push_back(Path);
  }
  sortFindings(All);
  return All;
}

/// A campaign stages beside findings/, so that this holds only findings.
std::string Store::staging() const {
  return Folder + (sys::path::filename(Folder) == "findings" ? "/../.staging"
                                                             : "/.staging");
}

/// A link goes, and not what it leads to.
static void removeFolder(const std::string &Path) {
  std::ignore = sys::fs::is_symlink_file(Path)
                    ? sys::fs::remove(Path)
                    : sys::fs::remove_directories(Path);
}

Error Store::write(const Finding &F) const {
  std::string Staging = staging();
  std::string Final = pathOf(F.Id);
  removeFolder(Staging);
  if (Error E = makeFolder(Staging))
    return E;
  Finding Whole{.Files = F.Files, .Folder = Final};
  if (Error E = readFiles(Whole, "form-*"))
    return E;
  for (const auto &[Name, Contents] : Whole.Files)
    if (Error E = writeFile(Staging + "/" + Name, Contents, Name == "repro.sh"))
      return E;
  if (Error E = writeFile(Staging + "/finding.json", printFinding(F)))
    return E;
  if (!std::rename(Staging.c_str(), Final.c_str()))
    return Error::success();
  // Some file systems cannot exchange. The old example then stays.
  bool Exchanged = !renameat2(AT_FDCWD, Staging.c_str(), AT_FDCWD,
                              Final.c_str(), RENAME_EXCHANGE);
  removeFolder(Staging);
  return Exchanged ? Error::success()
                   : writeFile(Final + "/finding.json", printFinding(F));
}

/// Two missing checks may have the same cures, so what joins \p Whole is kept.
static Error keepForms(Finding Part, const Finding &Whole, StringRef Folder) {
  Error E = Part.Files.empty() ? readFiles(Part) : Error::success();
  for (const auto &[Name, Text] : Part.Files)
    if (!E &&
        (Name.starts_with("form-") || (Name.starts_with("reduced.") &&
                                       Part.Fingerprint != Whole.Fingerprint)))
      E = writeFile(Folder + "/" + findingId("form", Text) +
                        sys::path::extension(Name),
                    Text);
  return E;
}

/// Counts \p Hits of this run, and those that \p Other records and \p F lacks.
static void countHits(Finding &F, uint64_t Hits, const Finding &Other = {}) {
  if (Hits)
    F.HitsBy[runId() + ":" + F.Id] += Hits;
  for (const auto &[Run, Count] : Other.HitsBy)
    F.HitsBy[Run] = std::max(F.HitsBy[Run], Count);
  F.Hits = sum_of(make_second_range(F.HitsBy));
}

Expected<Finding> Store::add(Finding New) const {
  if (Error E = makeFolder(Folder))
    return E;
  auto Lock = lockFolder(Folder);
  std::vector<Finding> All = load();
  return add(std::move(New), All);
}

Error Store::merge(std::vector<Finding> Others) const {
  auto Lock = lockFolder(Folder);
  std::vector<Finding> All = load();
  for (Finding &Next : Others)
    if (Error E = add(std::move(Next), All).takeError())
      return E;
  return Error::success();
}

Expected<Finding> Store::add(Finding New, std::vector<Finding> &All) const {
  uint64_t FreshHits = New.HitsBy.empty() ? New.Hits : 0;
  // A better example may since have taken its place.
  auto IsDescendant = [&](const Finding &F) {
    return !New.HitsBy.empty() && F.HitsBy.contains(New.HitsBy.begin()->first);
  };
  auto Old = find_if(All, IsDescendant);
  bool MayReplace = (Old != All.end() && Old->Id == New.Id) ||
                    !New.CureRecord.empty() || New.Why.isSpecific();
  if (Old == All.end())
    Old =
        find_if(All, [&](const Finding &F) { return isSameOnRecord(F, New); });
  // Two bugs with one signature.
  while (Old == All.end() && sys::fs::exists(pathOf(New.Id)))
    New.Id = findingId(New.Why.Culprit, New.Id + New.Fingerprint);
  if (Old != All.end()) {
    auto Rank = [](const Finding &F) {
      return std::tuple(-gravityOf(F), F.IsUnfinished, F.Cure.empty(), F.Rank,
                        F.Instructions);
    };
    std::set<std::string> Aliases = {New.Id};
    Aliases.insert(New.Aliases.begin(), New.Aliases.end());
    Aliases.insert(Old->Aliases.begin(), Old->Aliases.end());
    Aliases.erase(New.Id = Old->Id);
    for (Finding *Each : {&*Old, &New})
      if (Each->PossiblySameAs == New.Id ||
          Aliases.contains(Each->PossiblySameAs))
        Each->PossiblySameAs.clear();
    Old->Aliases = New.Aliases = {Aliases.begin(), Aliases.end()};
    countHits(*Old, std::exchange(FreshHits, 0), New);
    New.HitsBy = Old->HitsBy;
    for (std::string Finding::*Field : {&Finding::Note, &Finding::Link})
      (*Old).*Field = New.*Field =
                          (New.*Field).empty() ? (*Old).*Field : New.*Field;
    bool Stays = !MayReplace || Rank(*Old) <= Rank(New);
    if (Error E =
            keepForms(Stays ? New : *Old, Stays ? *Old : New, pathOf(New.Id)))
      return E;
    if (Stays) {
      if (Error E =
              writeFile(pathOf(Old->Id) + "/finding.json", printFinding(*Old)))
        return E;
      return *Old;
    }
  }
  countHits(New, FreshHits);
  if (Error E = New.Files.empty() && !New.Folder.empty() ? readFiles(New)
                                                         : Error::success())
    return E;
  if (Error E = write(New))
    return E;
  New.Files.clear();
  New.Folder = pathOf(New.Id);
  return (Old == All.end() ? All.emplace_back() : *Old) = std::move(New);
}

Error Store::addHits(StringRef Id, uint64_t Hits) const {
  auto Lock = lockFolder(Folder);
  // It may have joined another meanwhile.
  if (!sys::fs::exists(pathOf(Id)))
    return Error::success();
  Expected<Finding> F = readFinding(pathOf(Id), /*WithFiles=*/false);
  if (!F)
    return F.takeError();
  countHits(*F, Hits);
  return writeFile(pathOf(Id) + "/finding.json", printFinding(*F));
}

Error Store::replace(Finding Better) const {
  auto Lock = lockFolder(Folder);
  Expected<Finding> Old = readFinding(pathOf(Better.Id), /*WithFiles=*/false);
  if (!Old)
    return Old.takeError();
  countHits(Better, 0, *Old);
  append_range(Better.Aliases, Old->Aliases);
  Better.Note = Old->Note;
  if (!Old->Link.empty())
    Better.Link = Old->Link;
  return write(Better);
}

Error Store::join(StringRef Id, StringRef Into, bool LeavesLink) const {
  auto Lock = lockFolder(Folder);
  Expected<Finding> Part = readFinding(pathOf(Id), /*WithFiles=*/false);
  Expected<Finding> Whole =
      Part ? readFinding(pathOf(Into), /*WithFiles=*/false) : Part.takeError();
  if (!Whole)
    return Whole.takeError();
  countHits(*Whole, 0, *Part);
  Whole->Aliases.push_back(Id.str());
  if (Error E = keepForms(*Part, *Whole, pathOf(Into)))
    return E;
  if (Error E = writeFile(pathOf(Into) + "/finding.json", printFinding(*Whole)))
    return E;
  removeFolder(staging());
  std::error_code Code = sys::fs::rename(pathOf(Id), staging());
  if (!Code && LeavesLink)
    Code = sys::fs::create_link(Into, pathOf(Id));
  removeFolder(staging());
  return errorCodeToError(Code);
}
