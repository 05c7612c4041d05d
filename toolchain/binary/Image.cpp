//===- Image.cpp - A file of the compiler's machine code ------------------===//

#include "toolchain/binary/Image.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

static std::optional<object::ELFSectionRef>
findSection(const object::ObjectFile &File, StringRef Name) {
  for (object::SectionRef Each : File.sections())
    if (expectedToOptional(Each.getName()) == Name)
      return Each;
  return std::nullopt;
}

std::optional<Image::Range> Image::section(StringRef Name) const {
  if (std::optional<object::ELFSectionRef> Found = findSection(file(), Name))
    return Range{uint32_t(Found->getAddress()), uint32_t(Found->getSize())};
  return std::nullopt;
}

ArrayRef<uint8_t> Image::code(Range Part) const {
  return arrayRefFromStringRef(
      file().getData().substr(fileOffset(Part.Address), Part.Size));
}

Error Image::findFunctions() {
  auto Table = findSection(file(), ".eh_frame_hdr"),
       Frames = findSection(file(), ".eh_frame");
  StringRef Rows = Table ? expectedToOptional(Table->getContents()).value_or("")
                         : "",
            Entries =
                Frames ? expectedToOptional(Frames->getContents()).value_or("")
                       : "";
  // These are the version and the encodings that every x86-64 linker writes.
  if (!Rows.starts_with("\x01\x1b\x03\x3b") || !Frames)
    return failure(Path + " has no table of its functions");
  auto Word = [](StringRef Bytes, uint64_t At) {
    return int32_t(support::endian::read32le(Bytes.data() + At));
  };
  for (uint64_t Row = 12; Row + 8 <= Rows.size(); Row += 8) {
    uint64_t Start = Table->getAddress() + Word(Rows, Row),
             Entry = Table->getAddress() + Word(Rows, Row + 4) -
                     Frames->getAddress();
    if (Entry > Entries.size() || Entry + 16 > Entries.size() ||
        Frames->getAddress() + Entry + 8 + Word(Entries, Entry + 8) != Start)
      continue;
    if (uint32_t Size = Word(Entries, Entry + 12);
        Start >= Text.Address && Start + Size <= Text.Address + Text.Size)
      Functions.push_back({uint32_t(Start), Size});
  }
  return Error::success();
}

const Image::Range *Image::functionAt(uint32_t Address) const {
  auto After = partition_point(
      Functions, [&](const Range &F) { return F.Address <= Address; });
  return After != Functions.begin() &&
                 Address - After[-1].Address < After[-1].Size
             ? &After[-1]
             : nullptr;
}

Expected<const Image *> Image::open(StringRef Path) {
  static StringMap<std::unique_ptr<Image>> Opened;
  if (auto Found = Opened.find(Path); Found != Opened.end())
    return Found->second.get();
  auto New = std::make_unique<Image>();
  New->Path = Path;
  if (errorToBool(
          object::ObjectFile::createObjectFile(Path).moveInto(New->File)) ||
      !New->file().isELF() || New->file().getArch() != Triple::x86_64)
    return failure(Path + " is no x86-64 program or library");
  std::optional<object::ELFSectionRef> Code = findSection(New->file(), ".text");
  if (!Code || !isUInt<32>(Code->getAddress() + Code->getSize()))
    return failure(Path + " has no code in its first 4 GiB");
  New->Text = *New->section(".text");
  New->TextBias = Code->getAddress() - Code->getOffset();
  New->Id = toHex(object::getBuildID(&New->file()), /*LowerCase=*/true);
  if (New->Id.empty())
    New->Id = utohexstr(xxh3_64bits(New->file().getData()), /*LowerCase=*/true);
  if (Error E = New->findFunctions())
    return E;
  return (Opened[Path] = std::move(New)).get();
}

std::string dissent::printSite(CodeSite Site) {
  return StringRef(Site.In->id()).take_front(16).str() + ":" +
         utohexstr(Site.Address, /*LowerCase=*/true);
}

std::optional<CodeSite> dissent::parseSite(StringRef Text,
                                           ArrayRef<const Image *> Images) {
  auto [Id, Digits] = Text.split(':');
  for (const Image *Each : Images)
    if (uint32_t Address = 0;
        Each->id().starts_with(Id) && to_integer(Digits, Address, 16))
      return CodeSite{Each, Address};
  return std::nullopt;
}
