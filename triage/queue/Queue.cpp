//===- Queue.cpp - Failures that wait for triage --------------------------===//

#include "triage/queue/Queue.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// Of one bucket.
static constexpr unsigned MaxWaiting = 2, MaxUrgentWaiting = 16;

/// By whether a ticket is decisive, and by whether it is slow.
static constexpr StringLiteral Kinds[2][2] = {{"minor", "slowminor"},
                                              {"firm", "slowfirm"}};

static std::string hexOf(uint64_t Number) {
  return utohexstr(Number, /*LowerCase=*/true, 16);
}

std::string Queue::pathOf(const Ticket &Listed, StringRef Last) const {
  return formatv("{0}/pending/{1}_{2}_{3}_{4}_{5}", Campaign,
                 Kinds[Listed.IsDecisive][Listed.IsSlow], hexOf(Listed.Bucket),
                 Listed.Oracle, Listed.ProposedBy, Last);
}

/// Of this one ticket, where its bucket is that of many.
static uint64_t keyOf(const Ticket &Listed) {
  return xxh3_64bits(Listed.Path) | 1;
}

static Ticket parseTicket(const std::string &Path) {
  StringRef Name = sys::path::filename(Path);
  SmallVector<StringRef> Fields(split(Name, '_'));
  for (bool IsDecisive : {false, true})
    for (bool IsSlow : {false, true})
      if (uint64_t Bucket = 0; Fields.size() == 5 &&
                               Fields[0] == Kinds[IsDecisive][IsSlow] &&
                               to_integer(Fields[1], Bucket, 16))
        return {Bucket | 1,      IsDecisive,      IsSlow,
                Fields[2].str(), Fields[3].str(), Path};
  return {.Bucket = xxh3_64bits(Name) | 1, .Path = Path};
}

std::vector<Ticket> Queue::list() const {
  std::vector<Ticket> All;
  for (const std::string &Path : listFolder(Campaign + "/pending"))
    if (formatOfFile(Path))
      All.push_back(parseTicket(Path));
  return All;
}

bool Queue::offer(Ticket New, bool IsUrgent, function_ref<Case()> Make) {
  // What is not decisive must not make the rest of its bucket look examined.
  New.Bucket = (New.Bucket + (New.IsDecisive ? 0 : 2)) | 1;
  BucketState &Own = Buckets[New.Bucket];
  bool IsDue = has_single_bit(uint32_t(++Own.Hits));
  if (Own.Waiting >= (IsUrgent ? MaxUrgentWaiting : IsDue ? MaxWaiting : 0)) {
    if (!Own.HasSample.exchange(true))
      keepSample("unexamined-" + hexOf(New.Bucket), Make, /*Most=*/1);
    return false;
  }
  Case C = Make();
  std::string Text = printCase(C);
  std::string Path =
      pathOf(New, hexOf(xxh3_64bits(Text)) + C.Format->extension().str());
  Own.Waiting += !sys::fs::exists(Path);
  require(writeFile(Path, Text));
  ++Buckets.Changes;
  return true;
}

ArrayRef<Ticket> Queue::waiting() {
  if (uint64_t Now = Buckets.Changes; std::exchange(ListedAt, Now) != Now) {
    std::map<uint64_t, std::vector<Ticket>> Groups;
    for (Ticket &Each : list())
      if (!isClaimed(Each.Bucket) && !isClaimed(keyOf(Each)))
        Groups[groupOf(Each.Bucket)].push_back(std::move(Each));
    // A frequent bug fills hundreds of buckets, but so do many rare ones.
    std::multimap<std::pair<uint32_t, double>, Ticket> InTurn;
    for (auto &[Group, Own] : Groups)
      for (double Had = Buckets[Group].Examined / std::sqrt(Own.size());
           Ticket &Each : Own)
        InTurn.emplace(std::pair(+Buckets[Each.Bucket].Examined, Had),
                       std::move(Each));
    Waiting.clear();
    append_range(Waiting, make_second_range(InTurn));
  }
  return Waiting;
}

size_t Queue::countUndecided() const {
  return count_if(list(), [&](const Ticket &Each) {
    return Each.IsDecisive && isUnseen(Each) && !isClaimed(keyOf(Each));
  });
}

bool Queue::claim(uint64_t Key) {
  bool WasFree = !Buckets[Key].IsClaimed.exchange(true);
  ++Buckets.Changes;
  return WasFree;
}

void Queue::release(uint64_t Key) {
  Buckets[Key].IsClaimed = false;
  ++Buckets.Changes;
}

void Queue::close(const Ticket &Done, bool WasNew) {
  BucketState &Own = Buckets[Done.Bucket];
  std::ignore = sys::fs::remove(Done.Path);
  ++Own.Examined;
  Buckets[groupOf(Done.Bucket)].Examined += WasNew ? 1 : 3;
  // Those of earlier runs were never counted.
  Own.Waiting -= Own.Waiting != 0;
  if (WasNew)
    Own.Hits = 0;
  release(Done.Bucket);
}

void Queue::demote(Ticket Older) {
  Ticket Minor = Older;
  Minor.IsDecisive = false;
  Minor.Bucket += 2;
  BucketState &Own = Buckets[Minor.Bucket];
  if (has_single_bit(uint32_t(++Own.Hits)) && Own.Waiting < MaxWaiting)
    Own.Waiting += !sys::fs::rename(
        Older.Path, pathOf(Minor, hexOf(xxh3_64bits(Older.Path)) +
                                      sys::path::extension(Older.Path).str()));
  close(Older, /*WasNew=*/false);
}

void Queue::setAside(const Ticket &Stuck) {
  claim(keyOf(Stuck));
  release(Stuck.Bucket);
}

void Queue::keepSample(const Twine &Name, function_ref<Case()> Make,
                       unsigned Most) const {
  for (unsigned Number = 1; Number <= Most; ++Number) {
    std::string Stem = formatv("{0}/excused/{1}-{2}", Campaign, Name, Number);
    if (any_of(allFormats(), [&](const CaseFormat &Format) {
          return sys::fs::exists(Stem + Format.extension());
        }))
      continue;
    Case C = Make();
    require(makeFolder(Campaign + "/excused"));
    require(writeFile(Stem + C.Format->extension(), printCase(C)));
    return;
  }
}

void Queue::reopenSamples(const Twine &Name) {
  for (StringRef Path : listFolder(Campaign + "/excused"))
    if (StringRef File = sys::path::filename(Path);
        File.rsplit('-').first == Name.str())
      std::ignore = sys::fs::rename(Path, Campaign + "/pending/" + File);
  ++Buckets.Changes;
}
