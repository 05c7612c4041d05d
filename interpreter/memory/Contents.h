//===- Contents.h - The bytes of one object ---------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_MEMORY_CONTENTS_H
#define DISSENT_INTERPRETER_MEMORY_CONTENTS_H

#include "interpreter/values/Lane.h"

namespace dissent {

enum class ByteKind : uint8_t { Plain, Uninitialized, Annotated };

/// What an Annotated byte keeps of the lane that it was stored from.
struct ByteInfo {
  uint64_t Tag = 0;
  ProvenanceId Provenance = 0;
  uint32_t Note = NoNote;
  /// Which of the lane's Count bytes this is, from the least significant.
  uint16_t Index = 0, Count = 0;
  uint8_t Unknown = 0;
  LaneState State = LaneState::Fixed;
  ShadowId Shadow = 0;
};

class Contents {
public:
  void reset(uint64_t Size, ByteKind Kind, bool IsBigEndian);
  uint64_t size() const { return Bytes.size(); }
  bool isPlain(uint64_t Offset, uint64_t Size) const;

  /// Stores \p L, whose width is a whole number of bytes.
  void write(uint64_t Offset, const Lane &L);
  void forget(uint64_t Offset, uint64_t Size);
  /// The ranges may overlap.
  void copy(uint64_t To, const Contents &Other, uint64_t From, uint64_t Size);

  /// The lane that was stored at exactly these bytes, if it is still whole.
  std::optional<Lane> whole(uint64_t Offset, uint64_t Size) const;
  /// These bytes as one lane, without terms or provenance. Parts of an address
  /// count as unknown if \p HideAddresses is set.
  Lane merged(uint64_t Offset, uint64_t Size, bool HideAddresses) const;

  const ByteInfo &info(uint64_t Offset) const {
    return Pages[Offset / PageSize][Offset % PageSize];
  }
  /// Where byte \p Index, from the least significant, of a scalar lies.
  uint64_t position(uint64_t Offset, uint64_t Size, uint64_t Index) const {
    return Offset + (BigEndian ? Size - 1 - Index : Index);
  }
  void forEachProvenance(function_ref<void(ProvenanceId)> Visit) const;

  std::vector<uint8_t> Bytes;
  std::vector<ByteKind> Kinds;

private:
  static constexpr uint64_t PageSize = 256;
  void annotate(uint64_t Offset, const ByteInfo &Info);
  APInt number(uint64_t Offset, uint64_t Size) const;

  /// Allocated on demand: most bytes never need one.
  std::vector<std::vector<ByteInfo>> Pages;
  bool BigEndian = false;
};

} // namespace dissent

#endif
