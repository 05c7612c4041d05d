//===- Map.cpp - What a campaign has reached, part by part ----------------===//

#include "toolchain/coverage/Map.h"
#include "toolchain/binary/Blocks.h"
#include "toolchain/binary/Names.h"

using namespace dissent;

static constexpr size_t HolesShown = 6;
/// Smaller regions of a group are shown as one.
static constexpr size_t LeastBlocks = 300;

namespace {
struct GroupRow {
  StringLiteral Name, Archives;
  /// Otherwise each archive is one region.
  bool BySourceFile;
};
} // namespace

/// What these do not list, such as readers, assemblers and debug information,
/// is no target of the generators.
static constexpr GroupRow Groups[] = {
    {"Optimizer",
     "InstCombine AggressiveInstCombine ScalarOpts Vectorize ipo "
     "TransformUtils",
     true},
    {"Analyses", "Analysis", true},
    {"Polly", "Polly", true},
    {"Code generator", "CodeGen SelectionDAG GlobalISel", true},
    {"Back ends", "*CodeGen", false}};

/// Where nothing says which file a function comes from, its class must do.
static constexpr StringLiteral ByClass = "Classes and namespaces";

static std::pair<StringRef, std::string> regionOf(const CodeName &Name) {
  if (Name.Archive.empty()) {
    StringRef Scope = Name.Function;
    Scope.consume_front("llvm::");
    return {ByClass, Scope.contains("::") ? Scope.split("::").first.str()
                                          : "free functions"};
  }
  StringRef Library = sys::path::stem(Name.Archive);
  Library.consume_front("lib");
  Library.consume_front("LLVM");
  for (const GroupRow &Row : Groups)
    if (Row.BySourceFile && listsName(Row.Archives, Library))
      return {Row.Name, sys::path::stem(Name.File).str()};
    else if (!Row.BySourceFile &&
             Library.consume_back(Row.Archives.drop_front()))
      return {Row.Name, Library.str()};
  return {};
}

static void addTo(MapRegion &Whole, const MapRegion &Part) {
  Whole.Blocks += Part.Blocks;
  Whole.Reached += Part.Reached;
  append_range(Whole.Holes, Part.Holes);
  sort(Whole.Holes, [](auto &A, auto &B) {
    return std::tie(B.Blocks, A.Function) < std::tie(A.Blocks, B.Function);
  });
  Whole.Holes.resize(std::min(Whole.Holes.size(), HolesShown));
}

Expected<std::vector<MapRegion>>
dissent::mapCoverage(ArrayRef<const Image *> Images, StringRef Bits) {
  std::map<std::pair<StringRef, std::string>, MapRegion> ByName;
  size_t First = 0;
  for (const Image *Code : Images) {
    std::vector<uint32_t> Blocks = indexBlocks(*Code);
    if (Bits.size() < divideCeil(First + Blocks.size(), 8))
      return failure(
          "its coverage is damaged, or comes from the build's own counters");
    bool HasArchives = false;
    std::vector<std::pair<CodeName, MapRegion>> Functions;
    for (Image::Range Function : Code->functions()) {
      MapRegion Own;
      for (size_t Block =
               First + (lower_bound(Blocks, Function.Address) - Blocks.begin());
           Block - First < Blocks.size() &&
           Blocks[Block - First] < Function.Address + Function.Size;
           ++Block, ++Own.Blocks)
        Own.Reached += Bits[Block / 8] >> Block % 8 & 1;
      CodeName Name = nameFunctionAt({Code, Function.Address});
      HasArchives |= !Name.Archive.empty();
      if (!Own.Reached && !Name.IsPlumbing)
        Own.Holes = {{Name.Function, Own.Blocks}};
      if (!Name.Function.empty())
        Functions.emplace_back(std::move(Name), std::move(Own));
    }
    for (const auto &[Name, Own] : Functions)
      if (auto Where = regionOf(Name);
          !Where.first.empty() && (Where.first != ByClass || !HasArchives))
        addTo(ByName[Where], Own);
    First += Blocks.size();
  }

  std::map<StringRef, MapRegion> Rests;
  std::vector<MapRegion> Regions;
  for (auto &[Where, Own] : ByName) {
    std::tie(Own.Group, Own.Name) = Where;
    if (Own.Blocks >= LeastBlocks)
      Regions.push_back(std::move(Own));
    else
      addTo(Rests.try_emplace(Where.first, MapRegion{Own.Group, "others"})
                .first->second,
            Own);
  }
  append_range(Regions, make_second_range(Rests));
  auto Rank = [](const MapRegion &Each) {
    return std::tuple(
        find_if(Groups,
                [&](const GroupRow &Row) { return Row.Name == Each.Group; }),
        ptrdiff_t(Each.Reached - Each.Blocks), StringRef(Each.Name));
  };
  sort(Regions, [&](auto &A, auto &B) { return Rank(A) < Rank(B); });
  return Regions;
}

std::string dissent::printMap(ArrayRef<MapRegion> Regions) {
  std::string Text;
  raw_string_ostream OS(Text);
  StringRef Group;
  for (const MapRegion &Each : Regions) {
    if (std::exchange(Group, Each.Group) != Each.Group)
      OS << (Text.empty() ? "" : "\n") << Group << '\n';
    OS << formatv("  {0,-40} {1,4:P0} of {2} blocks\n", Each.Name,
                  double(Each.Reached) /
                      double(std::max<size_t>(Each.Blocks, 1)),
                  Each.Blocks);
    for (const MapRegion::Hole &Hole : Each.Holes)
      OS << formatv("    {0,6} {1}\n", Hole.Blocks, Hole.Function);
  }
  return Text;
}
