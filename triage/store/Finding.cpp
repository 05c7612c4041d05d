//===- Finding.cpp - One bug, as it is stored -----------------------------===//

#include "triage/store/Finding.h"
#include "oracles/Oracle.h"
#include "program/Files.h"
#include "program/Formats.h"
#include "program/Text.h"
#include "triage/identity/Kinship.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

static constexpr int64_t FormatVersion = 1;

void dissent::sortFindings(std::vector<Finding> &Findings) {
  auto Key = [](const Finding &F) {
    return std::tuple(F.isDoubtful(), F.Rank,
                      F.VerdictName != name(Verdict::Mismatch),
                      F.Function.empty(), StringRef(F.Id));
  };
  sort(Findings,
       [&](const Finding &A, const Finding &B) { return Key(A) < Key(B); });
}

std::string Finding::state(ArrayRef<Finding> Known) const {
  if (any_of(Known, [&](const Finding &F) { return isSameOnRecord(F, *this); }))
    return "known";
  return isDoubtful() ? "doubtful" : Baseline.empty() ? "new" : Baseline;
}

std::string Finding::recognition() const {
  return KnownAs.empty()
             ? ""
             : "It matches a finding that this fuzzer ships (known bug " +
                   KnownAs +
                   (FixedIn.empty()
                        ? "), which no later release is known to fix"
                        : "), which no longer shows on LLVM " + FixedIn) +
                   (Link.empty() ? "" : "; possibly related: " + Link);
}

std::string Finding::reducedName() const {
  for (const CaseFormat &Format : allFormats())
    if (std::string Name = "reduced" + Format.extension().str();
        Files.count(Name))
      return Name;
  return "reduced.ll";
}

Expected<std::vector<Failure>>
Finding::failures(ArrayRef<const Oracle *> Candidates) const {
  const auto *What = find(SymptomNames, SymptomName),
             *Where = find(StageNames, StageName);
  if (What == SymptomNames.end() || Where == StageNames.end())
    return failure("this Dissent knows no '" + SymptomName + "' after '" +
                   StageName + "'");
  Failure Like{.What = Symptom(What - SymptomNames.begin()),
               .Where = Stage(Where - StageNames.begin()),
               .Doubt = Doubt,
               .Signature = Why.Signature};
  std::vector<Failure> All;
  for (const Oracle *Asked : Candidates)
    if (OracleName.empty()
            ? Asked->Where == Like.Where && !Asked->NeedsSource &&
                  !Asked->JudgesChange && Asked->OnHeap == HeapKind::Usual &&
                  Asked->isEngine() == Like.isMiscompile()
            : Asked->Name == OracleName)
      All.emplace_back(Like).By = Asked;
  if (All.empty())
    return failure("this Dissent has no oracle '" + OracleName + "'");
  return All;
}

std::string dissent::findingId(StringRef Blamed, StringRef Key) {
  std::string Id;
  // A folder's name must not look like an option.
  Blamed.consume_front("(anonymous namespace)::");
  for (char C : Blamed.drop_until(isAlnum).take_front(40))
    Id += isAlnum(C) ? toLower(C) : '-';
  return Id + "-" + utohexstr(xxh3_64bits(Key) >> 32, /*LowerCase=*/true, 8);
}

/// The fields that are plain strings, for writing and for reading.
static constexpr std::pair<StringLiteral, std::string Finding::*> TextFields[] =
    {{"title", &Finding::Title},
     {"verdict", &Finding::VerdictName},
     {"stage", &Finding::StageName},
     {"symptom", &Finding::SymptomName},
     {"doubt", &Finding::Doubt},
     {"part", &Finding::Part},
     {"toolchain", &Finding::Version},
     {"pipeline", &Finding::Pipeline},
     {"generator", &Finding::Generator},
     {"proposed_by", &Finding::ProposedBy},
     {"baseline", &Finding::Baseline},
     {"note", &Finding::Note},
     {"link", &Finding::Link},
     {"known_as", &Finding::KnownAs},
     {"fixed_in", &Finding::FixedIn},
     {"oracle", &Finding::OracleName},
     {"why_no_culprit", &Finding::WhyNoCulprit},
     {"why_no_baseline", &Finding::WhyNoBaseline},
     {"function", &Finding::Function},
     {"location", &Finding::Location},
     {"symbol", &Finding::Symbol},
     {"why_no_cure", &Finding::WhyNoCure},
     {"cure", &Finding::Cure},
     {"cure_record", &Finding::CureRecord},
     {"fingerprint", &Finding::Fingerprint},
     {"source_flags", &Finding::SourceFlags},
     {"workaround", &Finding::Workaround},
     {"why_no_source", &Finding::WhyNoSource},
     {"possibly_same_as", &Finding::PossiblySameAs}};

/// The same for lists of them.
static constexpr std::pair<StringLiteral, Flags Finding::*> ListFields[] = {
    {"plugins", &Finding::Plugins},       {"reached_by", &Finding::ReachedBy},
    {"callers", &Finding::Callers},       {"other_cures", &Finding::OtherCures},
    {"not_same_as", &Finding::NotSameAs}, {"aliases", &Finding::Aliases}};

namespace dissent {
static json::Value toJSON(const Suspect &Own) {
  return json::Object{{"function", json::fixUTF8(Own.Function)},
                      {"location", json::fixUTF8(Own.Location)},
                      {"evidence", json::fixUTF8(Own.Evidence)}};
}

static bool fromJSON(const json::Value &Json, Suspect &Own, json::Path Path) {
  json::ObjectMapper Fields(Json, Path);
  return Fields && Fields.map("function", Own.Function) &&
         Fields.mapOptional("location", Own.Location) &&
         Fields.mapOptional("evidence", Own.Evidence);
}
} // namespace dissent

std::string dissent::printFinding(const Finding &F) {
  json::Object Releases, HitsBy;
  for (const auto &[Run, Count] : F.HitsBy)
    HitsBy[Run] = Count;
  for (const auto &[Version, Result] : F.Releases)
    Releases[Version] = Result;
  json::Object Fields{{"format", FormatVersion},
                      {"id", F.Id},
                      {"doubtful", F.isDoubtful()},
                      {"culprit", F.Why.Culprit},
                      {"cause", F.Why},
                      {"hits", F.Hits},
                      {"hits_by", std::move(HitsBy)},
                      {"instructions", F.Instructions},
                      {"rank", F.Rank},
                      {"suspects", F.Suspects},
                      {"unfinished", F.IsUnfinished},
                      {"releases", std::move(Releases)}};
  for (auto [Name, Field] : TextFields)
    Fields[Name] = json::fixUTF8(F.*Field);
  for (auto [Name, Field] : ListFields)
    Fields[Name] = F.*Field;
  return formatv("{0:2}\n", json::Value(std::move(Fields)));
}

static Error parseFinding(StringRef Text, Finding &F) {
  Text.consume_front("\xEF\xBB\xBF");
  if (Error E = checkNesting(Text, "JSON"))
    return E;
  Expected<json::Value> Json = json::parse(Text);
  if (!Json)
    return Json.takeError();
  json::Path::Root Root;
  json::ObjectMapper Fields(*Json, Root);
  int64_t Format = 0;
  if (!Fields || !Fields.map("format", Format))
    return Root.getError();
  if (Format != FormatVersion)
    return failure("it has format " + Twine(Format) +
                   ", and this Dissent reads format " + Twine(FormatVersion));
  bool Read = Fields.map("cause", F.Why) && Fields.map("hits", F.Hits) &&
              Fields.map("instructions", F.Instructions) &&
              Fields.mapOptional("rank", F.Rank) &&
              Fields.mapOptional("suspects", F.Suspects) &&
              Fields.mapOptional("unfinished", F.IsUnfinished) &&
              Fields.mapOptional("hits_by", F.HitsBy) &&
              Fields.mapOptional("releases", F.Releases);
  for (auto [Name, Field] : TextFields)
    Read = Read && Fields.mapOptional(Name, F.*Field);
  for (auto [Name, Field] : ListFields)
    Read = Read && Fields.mapOptional(Name, F.*Field);
  if (F.HitsBy.empty())
    F.HitsBy[utohexstr(xxh3_64bits(Text), /*LowerCase=*/true, 16)] = F.Hits;
  // A finding from before there were ranks.
  if (!F.Rank)
    F.Rank = F.StageName == name(Stage::Frontend) ? 1
             : F.ReachedBy.empty()                ? 3
                                                  : 2;
  return Read ? Error::success() : Root.getError();
}

Expected<Finding> dissent::readFinding(const std::string &Folder,
                                       bool WithFiles) {
  for (const std::string &Path : listFolder(Folder))
    if (sys::fs::file_type Kind =
            sys::fs::get_file_type(Path, /*Follow=*/false);
        !is_contained({sys::fs::file_type::regular_file,
                       sys::fs::file_type::directory_file,
                       // Another process has just renamed it.
                       sys::fs::file_type::file_not_found},
                      Kind) &&
        !isUnfinishedWrite(Path))
      return failure(Path + " is not a plain file");
  Expected<std::string> Text = readFile(Folder + "/finding.json");
  if (!Text)
    return Text.takeError();
  Finding F;
  // The id of a finding that has joined another is a link to that one.
  SmallString<128> Real;
  if (std::error_code Code = sys::fs::real_path(Folder, Real))
    return failure(Folder + ": " + Code.message());
  F.Folder = Real.str();
  F.Id = sys::path::filename(Real);
  if (Error E = parseFinding(*Text, F))
    return failure(Folder + "/finding.json: " + toString(std::move(E)));
  if (Error E = WithFiles ? readFiles(F) : Error::success())
    return E;
  return F;
}

Error dissent::readFiles(Finding &F, StringRef Names) {
  for (const std::string &Path : listFolder(F.Folder))
    if (StringRef Name = sys::path::filename(Path);
        listsName(Names, Name) && isPlainFile(Path) &&
        !Name.starts_with("finding.json"))
      if (Error E = readFile(Path).moveInto(F.Files[Name.str()]))
        return E;
  return Error::success();
}
