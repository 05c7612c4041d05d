//===- Map.h - What a campaign has reached, part by part --------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COVERAGE_MAP_H
#define DISSENT_TOOLCHAIN_COVERAGE_MAP_H

#include "toolchain/binary/Image.h"

namespace dissent {

/// A pass, a back end, or another part of the compiler.
struct MapRegion {
  struct Hole {
    std::string Function;
    size_t Blocks;
  };

  /// Such as "Optimizer" or "Back ends".
  std::string Group;
  std::string Name;
  size_t Blocks = 0, Reached = 0;
  /// The largest functions that were never entered, largest first.
  std::vector<Hole> Holes;
};

/// \p Bits has one bit for each block of \p Images, as Coverage::save() gives
/// them. Within a group, the regions that have the most blocks left come first.
Expected<std::vector<MapRegion>> mapCoverage(ArrayRef<const Image *> Images,
                                             StringRef Bits);

/// One line for each region and each hole.
std::string printMap(ArrayRef<MapRegion> Regions);

} // namespace dissent

#endif
