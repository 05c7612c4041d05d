//===- Contents.cpp - The bytes of one object -----------------------------===//

#include "interpreter/memory/Contents.h"

using namespace dissent;

void Contents::reset(uint64_t Size, ByteKind Kind, bool IsBigEndian) {
  Bytes.assign(Size, 0);
  Kinds.assign(Size, Kind);
  for (std::vector<ByteInfo> &Page : Pages)
    Page.clear();
  BigEndian = IsBigEndian;
}

bool Contents::isPlain(uint64_t Offset, uint64_t Size) const {
  uint8_t Seen = 0;
  for (ByteKind Kind : ArrayRef(Kinds).slice(Offset, Size))
    Seen |= static_cast<uint8_t>(Kind);
  return !Seen;
}

void Contents::annotate(uint64_t Offset, const ByteInfo &Info) {
  if (Pages.size() <= Offset / PageSize)
    Pages.resize(divideCeil(size(), PageSize));
  std::vector<ByteInfo> &Page = Pages[Offset / PageSize];
  if (Page.empty())
    Page.resize(std::min(PageSize, size()));
  Page[Offset % PageSize] = Info;
  Kinds[Offset] = ByteKind::Annotated;
}

void Contents::write(uint64_t Offset, const Lane &L) {
  unsigned Size = L.width() / 8;
  bool Plain = L.isPlain() && !L.Note && !L.Shadow,
       Partial = L.isFree() || L.isUndef();
  // Each byte of stored undef goes its own way, so only the mask holds.
  ByteInfo Info{L.isFixed() || L.isUndef() ? 0 : L.Tag,
                L.Provenance,
                L.Note,
                0,
                uint16_t(Size),
                0,
                L.State,
                L.Shadow};
  for (unsigned Index = 0; Index < Size; ++Index) {
    uint64_t At = position(Offset, Size, Index);
    Bytes[At] = L.Bits.getRawData()[Index / 8] >> (Index % 8 * 8);
    if (Plain) {
      Kinds[At] = ByteKind::Plain;
      continue;
    }
    Info.Index = Index;
    if (Partial)
      Info.Unknown = L.Unknown.getRawData()[Index / 8] >> (Index % 8 * 8);
    annotate(At, Info);
  }
}

void Contents::forget(uint64_t Offset, uint64_t Size) {
  std::fill_n(Bytes.data() + Offset, Size, 0);
  std::fill_n(Kinds.data() + Offset, Size, ByteKind::Uninitialized);
}

void Contents::copy(uint64_t To, const Contents &Other, uint64_t From,
                    uint64_t Size) {
  if (!Size)
    return;
  SmallVector<std::pair<uint64_t, ByteInfo>, 8> Annotations;
  if (!Other.Pages.empty())
    for (uint64_t I = 0; I < Size; ++I)
      if (Other.Kinds[From + I] == ByteKind::Annotated)
        Annotations.emplace_back(To + I, Other.info(From + I));
  std::memmove(&Bytes[To], &Other.Bytes[From], Size);
  std::memmove(&Kinds[To], &Other.Kinds[From], Size);
  for (const auto &[Offset, Info] : Annotations)
    annotate(Offset, Info);
}

APInt Contents::number(uint64_t Offset, uint64_t Size) const {
  SmallVector<uint64_t, 2> Words(divideCeil(Size, 8));
  for (uint64_t Index = 0; Index < Size; ++Index)
    Words[Index / 8] |= uint64_t(Bytes[position(Offset, Size, Index)])
                        << (Index % 8 * 8);
  return {unsigned(Size * 8), Words};
}

std::optional<Lane> Contents::whole(uint64_t Offset, uint64_t Size) const {
  if (isPlain(Offset, Size))
    return Lane(number(Offset, Size));
  if (Kinds[Offset] != ByteKind::Annotated)
    return std::nullopt;
  const ByteInfo &First = info(Offset);
  if (First.State != LaneState::Fixed && First.State != LaneState::Free)
    return std::nullopt;
  Lane Result(number(Offset, Size), First.Provenance);
  if (First.State == LaneState::Free)
    Result.Unknown = APInt::getZero(Size * 8);
  for (uint64_t Index = 0; Index < Size; ++Index) {
    uint64_t At = position(Offset, Size, Index);
    if (Kinds[At] != ByteKind::Annotated)
      return std::nullopt;
    const ByteInfo &Info = info(At);
    if (Info.Index != Index || Info.Count != Size || Info.Tag != First.Tag ||
        Info.Provenance != First.Provenance || Info.Note != First.Note ||
        Info.State != First.State)
      return std::nullopt;
    if (Info.Unknown)
      Result.Unknown.insertBits(Info.Unknown, Index * 8, 8);
  }
  if (First.State == LaneState::Free && Result.Unknown.isZero())
    return Result;
  Result.State = First.State;
  Result.Tag = First.Tag;
  Result.Note = First.Note;
  return Result;
}

Lane Contents::merged(uint64_t Offset, uint64_t Size,
                      bool HideAddresses) const {
  APInt Unknown = APInt::getZero(Size * 8);
  LaneState Worst = LaneState::Fixed;
  for (uint64_t Index = 0; Index < Size; ++Index) {
    uint64_t At = position(Offset, Size, Index);
    if (Kinds[At] == ByteKind::Plain)
      continue;
    ByteInfo Info{.Unknown = 0xff, .State = LaneState::Undef};
    if (Kinds[At] == ByteKind::Annotated)
      Info = info(At);
    if (Info.State == LaneState::Poison) {
      Lane Poison(number(Offset, Size));
      Poison.State = LaneState::Poison;
      Poison.Tag = Info.Tag;
      return Poison;
    }
    if (Info.Provenance && HideAddresses)
      Info = {.Unknown = 0xff, .State = LaneState::Free};
    if (Info.Unknown) {
      Unknown.insertBits(Info.Unknown, Index * 8, 8);
      Worst = std::max(Worst, Info.State);
    }
  }
  return Lane::partial(Worst, number(Offset, Size), Unknown);
}

void Contents::forEachProvenance(function_ref<void(ProvenanceId)> Visit) const {
  for (auto [Number, Page] : enumerate(Pages))
    for (auto [Index, Info] : enumerate(Page)) {
      uint64_t Offset = Number * PageSize + Index;
      if (Info.Provenance && Offset < size() &&
          Kinds[Offset] == ByteKind::Annotated)
        Visit(Info.Provenance);
    }
}
