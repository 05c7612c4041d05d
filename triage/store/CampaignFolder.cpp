//===- CampaignFolder.cpp - One writer, and what it owes ------------------===//

#include "triage/store/CampaignFolder.h"
#include "program/Files.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
using namespace dissent;

Error dissent::checkHasNoLinks(const std::string &Campaign) {
  for (const char *Part : {"/findings", "/corpus", "/pending", "/excused",
                           "/unjudged", "/coverage", "/.lock"})
    if (sys::fs::is_symlink_file(Campaign + Part))
      return failure(Campaign + Part +
                     " is a link, and may lead to anyone's files");
  return Error::success();
}

CampaignLock::CampaignLock(const std::string &Campaign) {
  require(checkHasNoLinks(Campaign));
  for (StringRef Part : {"", "/findings", "/corpus", "/pending"})
    require(makeFolder(Campaign + Part));
  // A record lock belongs to this process alone, and ends when it does.
  Descriptor =
      open((Campaign + "/.lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (Descriptor >= 0 && lockf(Descriptor, F_TLOCK, 0) &&
      (errno == EAGAIN || errno == EACCES))
    giveUp("another campaign is running in " + Campaign +
           ", or a merge into it");
  for (const std::string &Path : listFolder(Campaign, /*Recursive=*/true))
    if (isUnfinishedWrite(Path))
      std::ignore = sys::fs::remove(Path);
}

CampaignLock::~CampaignLock() { close(Descriptor); }

/// While it exists, it lists the findings that have been reported.
static std::string markerOf(const std::string &Campaign) {
  return Campaign + "/.reported";
}

static std::set<std::string> idsIn(const std::string &Campaign) {
  std::set<std::string> Ids;
  for (const std::string &Path : listFolder(Campaign + "/findings"))
    Ids.emplace(sys::path::filename(Path));
  return Ids;
}

std::set<std::string> dissent::unreportedFindings(const std::string &Campaign) {
  std::optional<std::string> Reported =
      expectedToOptional(readFile(markerOf(Campaign)));
  if (!Reported)
    return {};
  std::set<std::string> Ids = idsIn(Campaign);
  for (StringRef Id : split(*Reported, '\n'))
    Ids.erase(Id.str());
  return Ids;
}

Error dissent::beginReporting(const std::string &Campaign) {
  if (sys::fs::exists(markerOf(Campaign)))
    return Error::success();
  return writeFile(markerOf(Campaign), join(idsIn(Campaign), "\n") + "\n");
}

void dissent::endReporting(const std::string &Campaign) {
  std::ignore = sys::fs::remove(markerOf(Campaign));
}
