//===- PatchLines.cpp - The lines that a patch has changed ----------------===//

#include "toolchain/PatchLines.h"
#include "program/Files.h"
#include "toolchain/SourceTree.h"

using namespace dissent;

/// More than this is no patch, but another release or another way to build.
static constexpr size_t MaxChangedFunctions = 3000;
/// How far a baseline may lie behind HEAD, in commits.
static constexpr unsigned RevisionsTried = 40;
/// How far from a change its code may be, in lines.
static constexpr unsigned Reach = 12;

static bool isTextOf(const SourceFile &File, StringRef Text) {
  return !File.Sum || *File.Sum == MD5::hash(arrayRefFromStringRef(Text));
}

static std::optional<std::string> readIntact(const SourceFile &File) {
  std::optional<std::string> Text = expectedToOptional(readFile(File.Path));
  return Text && isTextOf(File, *Text) ? Text : std::nullopt;
}

static std::optional<std::string> readFromGit(const SourceFile &File) {
  for (unsigned Back : seq(RevisionsTried)) {
    ProcessResult Run = runProgram(
        {findProgram(StringRef("git")), "cat-file", "blob",
         formatv("HEAD~{0}:./{1}", Back, sys::path::filename(File.Path))},
        {.Folder = sys::path::parent_path(File.Path).str()});
    if (!Run.succeeded())
      break;
    if (isTextOf(File, Run.Output))
      return Run.Output;
  }
  return std::nullopt;
}

/// What \p New was in a build of \p Files. Nothing if it is known to be the
/// same, or cannot be found.
static std::optional<std::string> readOldText(const SourceFile &New,
                                              ArrayRef<SourceFile> Files) {
  // Several headers may have one name.
  auto SharedEnding = [&](const SourceFile &Each) {
    return std::mismatch(Each.Path.rbegin(), Each.Path.rend(),
                         New.Path.rbegin(), New.Path.rend())
               .first -
           Each.Path.rbegin();
  };
  const SourceFile *Old = nullptr;
  for (const SourceFile &Each : Files)
    if (sys::path::filename(Each.Path) == sys::path::filename(New.Path) &&
        (!Old || SharedEnding(Each) > SharedEnding(*Old)))
      Old = &Each;
  if (Old && Old->Sum && Old->Sum == New.Sum)
    return std::nullopt;
  if (Old && !sys::fs::equivalent(Old->Path, New.Path))
    if (std::optional<std::string> Text = readIntact(*Old))
      return Text;
  return readFromGit({New.Path, Old ? Old->Sum : std::nullopt});
}

/// The first and last line of each part of \p Path that \p Old lacks. Where
/// lines have only gone, the last comes before the first.
static std::vector<std::pair<unsigned, unsigned>>
findHunks(StringRef Old, const std::string &Path) {
  ProcessResult Run =
      runProgram({findProgram(StringRef("diff")),
                  "--unchanged-group-format=", "--old-group-format=%dF %dL\n",
                  "--new-group-format=%dF %dL\n",
                  "--changed-group-format=%dF %dL\n", "--", "-", Path},
                 {}, Old);
  std::vector<std::pair<unsigned, unsigned>> Hunks;
  for (StringRef Line : split(Run.Output, '\n'))
    if (unsigned First = 0, Last = 0;
        to_integer(Line.split(' ').first, First) &&
        to_integer(Line.split(' ').second, Last))
      Hunks.emplace_back(First, Last);
  return Hunks;
}

static std::vector<SourceFile> filesOf(const Compiler &Tools,
                                       const std::set<std::string> &Units) {
  std::vector<SourceFile> Files;
  for (const Image *Each : cantFail(Tools.images()))
    for (const std::string &Unit : Units)
      append_range(Files, filesOfUnits(*Each, Unit));
  return Files;
}

std::map<std::string, std::set<unsigned>>
dissent::findPatchLines(const Compiler &Tools,
                        const std::set<std::string> &Units,
                        ArrayRef<std::vector<LineRow>> Rows) {
  std::map<std::string, std::set<unsigned>> WithCode, Changed;
  for (ArrayRef<LineRow> OfFunction : Rows)
    for (const LineRow &Row : OfFunction)
      for (const SourceLine &Frame : Row.Frames)
        if (Frame.Number)
          WithCode[Frame.Path].insert(Frame.Number);
  std::vector<SourceFile> Before = filesOf(Tools.baseline()->Tools, Units);
  // A baseline without line tables is taken to be of the tree as it stands.
  if (std::string Tree = Before.empty() ? findSourceTree(Tools, "lib") : "";
      !Tree.empty())
    for (const std::string &Path :
         listFolder(Tree + "/lib", /*Recursive=*/true))
      Before.push_back({Path});

  for (const SourceFile &New : filesOf(Tools, Units)) {
    auto Own = WithCode.extract(New.Path);
    std::optional<std::string> Old =
        Own ? readOldText(New, Before) : std::nullopt;
    if (!Old || !readIntact(New))
      continue;
    const std::set<unsigned> &Lines = Own.mapped();
    for (auto [First, Last] : findHunks(*Old, New.Path)) {
      auto Begin = Lines.lower_bound(First), End = Lines.upper_bound(Last);
      if (Begin == End) {
        if (Begin != Lines.begin() && *std::prev(Begin) + Reach >= First)
          --Begin;
        if (End != Lines.end() && *End <= Last + Reach)
          ++End;
      }
      if (Begin != End)
        Changed[New.Path].insert(Begin, End);
    }
  }
  return Changed;
}

/// The functions of \p New whose code none of \p Old has.
static Expected<std::vector<CodeSite>>
findChanged(ArrayRef<const Image *> New, ArrayRef<const Image *> Old) {
  bool ByNames =
      all_of(concat<const Image *const>(New, Old),
             [](const Image *Each) { return Each->section(".symtab"); });
  std::set<uint64_t> Known;
  auto IsInBoth = [&](const Image *Each) {
    return any_of(
        Old, [&](const Image *Other) { return Other->id() == Each->id(); });
  };
  std::vector<CodeSite> Changed;
  for (const Image *Each : make_filter_range(New, std::not_fn(IsInBoth))) {
    for (const Image *Other : Known.empty() ? Old : ArrayRef<const Image *>())
      for (uint64_t Hash : hashFunctions(*Other, ByNames))
        Known.insert(Hash);
    for (auto [Function, Hash] :
         zip(Each->functions(), hashFunctions(*Each, ByNames)))
      if (!Known.contains(Hash))
        Changed.push_back({Each, Function.Address});
  }
  if (Changed.size() > MaxChangedFunctions)
    return failure(
        Twine(Changed.size()) +
        " functions differ from the baseline's, too many for a patch");
  return Changed;
}

static Expected<CodeChange> compareCode(const Compiler &Tools) {
  const Compiler &Before = Tools.baseline()->Tools;
  CodeChange Patch;
  if (Error E = findChanged(cantFail(Tools.images()), cantFail(Before.images()))
                    .moveInto(Patch.Functions))
    return E;
  erase_if(Patch.Functions, [](CodeSite Start) {
    return listsName(LoadingFunctions, nameFunctionAt(Start).Function);
  });
  std::set<std::string> Units;
  for (CodeSite Start : Patch.Functions)
    if (!Patch.Rows.emplace_back(linesOf(Start)).empty())
      Units.insert(unitAt(Start));
  if (!Units.empty())
    Patch.Lines = findPatchLines(Tools, Units, Patch.Rows);
  return Patch;
}

Expected<const CodeChange *> dissent::findCodeChange(const Compiler &Tools) {
  if (Tools.baseline()->Tools.release() != Tools.release())
    return failure("the baseline is another release");
  static std::map<std::vector<const Image *>, CodeChange> Kept;
  std::vector<const Image *> Both;
  for (const Compiler *Side : {&Tools, &Tools.baseline()->Tools})
    if (Expected<std::vector<const Image *>> Own = Side->images())
      append_range(Both, *Own);
    else
      return Own.takeError();
  if (!Kept.contains(Both)) {
    Expected<CodeChange> New = compareCode(Tools);
    if (!New)
      return New.takeError();
    Kept[Both] = std::move(*New);
  }
  return &Kept[Both];
}

std::vector<CodeName>
CodeChange::placesIn(const std::set<CodeSite> &Ran) const {
  std::vector<CodeName> Places;
  for (auto [Start, Own] : zip(Functions, Rows)) {
    if (auto First = Ran.lower_bound(Start);
        First == Ran.end() || First->function() != Start.function())
      continue;
    if (CodeName Whole = nameFunctionAt(Start);
        (Lines.empty() || Own.empty()) && !Whole.IsPlumbing &&
        !Whole.Function.empty())
      Places.push_back(std::move(Whole));
    for (const LineRow &Row : Own)
      for (const SourceLine &Frame : Row.Frames)
        if (auto InFile = Lines.find(Frame.Path);
            InFile != Lines.end() && InFile->second.contains(Frame.Number))
          Places.push_back({Frame.Function,
                            sys::path::filename(Frame.Path).str(),
                            Frame.Number});
  }
  return Places;
}
