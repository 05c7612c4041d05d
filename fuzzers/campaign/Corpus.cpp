//===- Corpus.cpp - A campaign's cases and what they reach ----------------===//

#include "fuzzers/campaign/Corpus.h"
#include "languages/Languages.h"
#include "oracles/Judge.h"
#include "program/CaseFile.h"
#include "program/Files.h"

#include "llvm/Support/xxhash.h"

using namespace dissent;

Flags dissent::programsIn(const std::string &Folder) {
  Flags Paths = sys::fs::is_regular_file(Folder)
                    ? Flags{Folder}
                    : listFolder(Folder, /*Recursive=*/true);
  erase_if(Paths, [](StringRef Path) {
    return sys::path::filename(Path).starts_with(".") ||
           isUnfinishedWrite(Path) || !sys::fs::is_regular_file(Path) ||
           !holdsProgram(Path);
  });
  return Paths;
}

Expected<std::string> dissent::addToCorpus(const std::string &Campaign,
                                           const Case &C) {
  std::string Text = printCase(C);
  std::string Path =
      formatv("{0}/corpus/{1}-{2:x-16}{3}", Campaign, C.Generator,
              xxh3_64bits(Text), C.Format->extension());
  if (Error E = writeFile(Path, Text))
    return E;
  return Path;
}

static std::string coveragePath(const std::string &Campaign,
                                const std::string &BuildId) {
  return Campaign + "/coverage/blocks-1-" + BuildId;
}

Error dissent::saveCoverage(const std::string &Campaign,
                            const Coverage &Probe) {
  if (Error E = makeFolder(Campaign + "/coverage"))
    return E;
  return writeFile(coveragePath(Campaign, Probe.buildId()), Probe.save());
}

void dissent::restoreCoverage(const std::string &Campaign, Coverage &Probe) {
  Probe.restore(
      expectedToOptional(readFile(coveragePath(Campaign, Probe.buildId())))
          .value_or(""));
}

Expected<std::vector<MapRegion>>
dissent::mapCampaign(const std::string &Campaign, const Compiler &Tools) {
  if (listFolder(Campaign + "/coverage").empty())
    return failure("it has recorded no coverage");
  Expected<std::vector<const Image *>> Images = Tools.images();
  if (!Images)
    return Images.takeError();
  std::string Path = coveragePath(Campaign, buildIdOf(*Images));
  if (!sys::fs::exists(Path))
    return failure("its coverage is that of another build; give the campaign's "
                   "--llvm and --load-pass-plugin");
  Expected<std::string> Bits = readFile(Path);
  return Bits ? mapCoverage(*Images, *Bits) : Bits.takeError();
}

Expected<size_t> dissent::mergeCoverage(const std::string &From,
                                        const std::string &To) {
  size_t Most = 0;
  for (const std::string &Path : listFolder(From + "/coverage")) {
    if (isUnfinishedWrite(Path) || !isPlainFile(Path))
      continue;
    std::string Joined = To + "/coverage/" + sys::path::filename(Path).str();
    Expected<std::string> Bits = readFile(Path);
    if (!Bits)
      return Bits.takeError();
    std::string Earlier = expectedToOptional(readFile(Joined)).value_or("");
    Earlier.resize(Bits->size());
    size_t Count = 0;
    for (auto [Byte, Other] : zip(*Bits, Earlier))
      Count += popcount(uint8_t(Byte = char(Byte | Other)));
    if (Error E = makeFolder(To + "/coverage"))
      return E;
    if (Error E = writeFile(Joined, *Bits))
      return E;
    Most = std::max(Most, Count);
  }
  return Most;
}

size_t dissent::pruneCorpus(const std::string &Campaign, const Compiler &Tools,
                            Coverage &Probe) {
  std::vector<std::pair<uint64_t, std::string>> BySize;
  for (const std::string &Path : programsIn(Campaign + "/corpus"))
    if (uint64_t Size = 0; !sys::fs::file_size(Path, Size))
      BySize.emplace_back(Size, Path);
  sort(BySize);
  size_t Removed = 0;
  for (const std::string &Path : make_second_range(BySize)) {
    if (formatOfFile(Path) != &irFormat())
      continue;
    Expected<Case> C = loadCase(Path, {}, Tools);
    if (!C) {
      errs() << "dissent: warning: keeping " << toString(C.takeError()) << '\n';
      continue;
    }
    Trial Run(Tools.withForkServer().withCoverage(&Probe), *C);
    bool Compiles =
        !(C->OptimizerOnly ? Run.needOptimizerOutput() : Run.needObject());
    // A case that could not be compiled has not shown that it is of no use.
    if (Probe.takeDiscovery().Blocks.empty() && Compiles)
      Removed += !sys::fs::remove(Path);
  }
  return Removed;
}
