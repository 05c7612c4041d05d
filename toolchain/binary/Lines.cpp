//===- Lines.cpp - What line tables say of the compiler -------------------===//

#include "toolchain/binary/Lines.h"
#include "toolchain/binary/Names.h"

#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"

using namespace dissent;

static constexpr auto WholePath =
    DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath;

static DWARFContext &debugInfoOf(const Image &Code) {
  static std::map<const Image *, std::unique_ptr<DWARFContext>> All;
  std::unique_ptr<DWARFContext> &Own = All[&Code];
  if (!Own)
    Own = DWARFContext::create(Code.file(),
                               DWARFContext::ProcessDebugRelocations::Ignore,
                               nullptr, "", consumeError, consumeError);
  return *Own;
}

static SmallVector<SourceLine> framesAt(CodeSite Site) {
  DIInliningInfo Info = debugInfoOf(*Site.In).getInliningInfoForAddress(
      {Site.Address}, {WholePath, DINameKind::ShortName});
  SmallVector<SourceLine> Frames;
  for (unsigned Index : reverse(seq(Info.getNumberOfFrames()))) {
    const DILineInfo &Frame = Info.getFrame(Index);
    SourceLine Own{Frame.FileName, Frame.Line, plainName(Frame.FunctionName)};
    if (CodeName Symbol = Frames.empty() ? nameFunctionAt(Site) : CodeName();
        !Symbol.Function.empty())
      Own.Function = Symbol.Function;
    else if (StringRef(Frame.FunctionName).starts_with("operator()")) {
      auto Around = find_if(Frames, [&](const SourceLine &Each) {
        return Each.Path == Own.Path;
      });
      Own.Function = Around != Frames.end() ? Around->Function : "a lambda";
    }
    Frames.insert(Frames.begin(), std::move(Own));
  }
  return Frames;
}

std::vector<LineRow> dissent::linesOf(CodeSite Site) {
  const Image::Range &Function = *Site.function();
  uint32_t End = Function.Address + Function.Size;
  std::vector<LineRow> Rows;
  DILineInfoTable Table = debugInfoOf(*Site.In).getLineInfoForAddressRange(
      {Function.Address}, Function.Size);
  for (uint64_t Address : make_first_range(Table)) {
    if (Address < Function.Address || Address >= End)
      continue;
    if (!Rows.empty())
      Rows.back().Code.Size = Address - Rows.back().Code.Address;
    Rows.push_back({{uint32_t(Address), uint32_t(End - Address)},
                    framesAt({Site.In, uint32_t(Address)})});
  }
  return Rows;
}

static StringRef nameOf(DWARFUnit &Unit) {
  const char *Name = Unit.getNonSkeletonUnitDIE().getShortName();
  return Name ? sys::path::filename(Name) : "";
}

std::string dissent::unitAt(CodeSite Site) {
  DWARFCompileUnit *Unit =
      debugInfoOf(*Site.In).getCompileUnitForCodeAddress(Site.Address);
  return Unit ? nameOf(*Unit).str() : "";
}

std::vector<SourceFile> dissent::filesOfUnits(const Image &Code,
                                              StringRef Name) {
  constexpr unsigned FirstFew = 8;
  DWARFContext &Info = debugInfoOf(Code);
  std::vector<SourceFile> Files;
  for (auto [Number, Unit] : enumerate(Info.compile_units())) {
    const DWARFDebugLine::LineTable *Table =
        (Name.empty() ? Number < FirstFew : nameOf(*Unit) == Name)
            ? Info.getLineTableForUnit(Unit.get())
            : nullptr;
    for (size_t Index = 0; Table && Index <= Table->Prologue.FileNames.size();
         ++Index)
      if (SourceFile Own; Table->getFileNameByIndex(
              Index, Unit->getCompilationDir(), WholePath, Own.Path)) {
        if (Table->Prologue.ContentTypes.HasMD5)
          Own.Sum = Table->Prologue.getFileNameEntry(Index).Checksum;
        Files.push_back(std::move(Own));
      }
  }
  return Files;
}
