//===- TestOrder.cpp - Which of LLVM's tests to try next ------------------===//

#include "fuzzers/campaign/directed/TestOrder.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

/// A test of this size takes about as long to compile as opt takes to start.
static constexpr double BytesForAStart = 20'000;

/// "InstCombine" for a path in Transforms/InstCombine/X86, and "X86" for one in
/// CodeGen/X86.
static StringRef folderOf(StringRef Path) {
  for (StringRef Top : {"/Transforms/", "/Analysis/", "/CodeGen/"})
    if (StringRef Below = Path.rsplit(Top).second; Below.contains('/'))
      return Below.split('/').first;
  return sys::path::filename(sys::path::parent_path(Path));
}

/// How many letters of the name of \p Path are in words that \p Hints holds.
static size_t likeness(StringRef Path, StringRef Hints) {
  std::string Name = sys::path::stem(Path).lower();
  SmallVector<StringRef> Words;
  SplitString(Name, Words, "-_.0123456789");
  size_t Letters = 0;
  for (StringRef Word : Words)
    Letters += Word.size() > 1 && Hints.contains(Word) ? Word.size() : 0;
  // A name of few words stands for the plain cases.
  return 12 * Letters / (Words.size() + 1);
}

TestOrder::TestOrder(ArrayRef<std::string> Paths, const Hints &Given)
    : Left(Paths.size()) {
  std::string Lower = StringRef(Given.Names).lower(),
              Source = StringRef(Given.Source).lower();
  std::map<StringRef, std::vector<std::tuple<size_t, uint64_t, StringRef>>> All;
  // Files that stand side by side are alike, so ties go by a hash.
  for (StringRef Path : Paths)
    All[folderOf(Path)].emplace_back(
        2 * likeness(Path, Lower) + likeness(Path, Source),
        xxh3_64bits(sys::path::filename(Path)), Path);
  for (auto &[Name, Own] : All) {
    sort(Own);
    Folder &New = Folders.emplace_back();
    // InstSimplify is for InstructionSimplify.cpp.
    std::string Words = convertToSnakeFromCamelCase(Name);
    New.IsHinted = all_of(split(Words, '_'), [&](StringRef Word) {
      return StringRef(Lower).contains(Word);
    });
    for (const auto &Each : Own)
      New.Paths.emplace_back(std::get<StringRef>(Each));
  }
}

/// In worth for each start of opt. What is hoped of a folder fades as it
/// gives nothing.
double TestOrder::Folder::promise() const {
  if (Paths.empty())
    return -1;
  return Worth / (Cost + 1) +
         (IsHinted ? 20 / (1 + Tried) : 0.4 / ((1 + Tried) * (1 + Tried)));
}

std::string TestOrder::next() {
  assert(!empty() && "no test is left");
  auto Best = max_element(Folders, [](const Folder &A, const Folder &B) {
    return A.promise() < B.promise();
  });
  Latest = Best - Folders.begin();
  std::string Path = std::move(Best->Paths.back());
  Best->Paths.pop_back();
  ++Best->Tried;
  --Left;
  return Path;
}

void TestOrder::record(double Worth, size_t Bytes) {
  // The first tests of a folder reach most, and say little of the later ones.
  constexpr double Fading = 0.95;
  Folder &Own = Folders[Latest];
  // A test that only comes near may be the one that is compiled differently.
  constexpr double ForComingNear = 0.05;
  Own.Worth = Fading * Own.Worth + Worth + (Worth > 0 ? ForComingNear : 0);
  Own.Cost = Fading * Own.Cost + 1 + double(Bytes) / BytesForAStart;
}
