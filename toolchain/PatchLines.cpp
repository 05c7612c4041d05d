//===- PatchLines.cpp - The lines that a patch has changed ----------------===//

#include "toolchain/PatchLines.h"
#include "program/Files.h"
#include "toolchain/SourceTree.h"

using namespace dissent;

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
