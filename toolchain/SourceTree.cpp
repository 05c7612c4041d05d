//===- SourceTree.cpp - Where a build of LLVM came from -------------------===//

#include "toolchain/SourceTree.h"
#include "program/Files.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"

using namespace dissent;

/// In the nearest tree that \p Path lies in, or "".
static std::string testsAbove(StringRef Path) {
  for (; Path.size() > 1; Path = sys::path::parent_path(Path))
    if (std::string Tests = (Path + "/llvm/test/Transforms").str();
        sys::fs::is_directory(Tests))
      return Tests;
  return "";
}

static std::string testsByLineTables(const Image &Code) {
  // Nearly each unit is one of LLVM's, or includes a header of it.
  constexpr unsigned UnitsTried = 8;
  if (!Code.section(".debug_line"))
    return "";
  std::unique_ptr<DWARFContext> Info = DWARFContext::create(Code.file());
  for (auto [Index, Unit] : enumerate(Info->compile_units())) {
    if (Index == UnitsTried)
      break;
    const DWARFDebugLine::LineTable *Table =
        Info->getLineTableForUnit(Unit.get());
    for (size_t File = 0; Table && File <= Table->Prologue.FileNames.size();
         ++File)
      if (std::string Path; Table->getFileNameByIndex(
              File, Unit->getCompilationDir(),
              DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, Path))
        if (std::string Tests = testsAbove(realPath(Path)); !Tests.empty())
          return Tests;
  }
  return "";
}

std::string dissent::findOptimizerTests(const Compiler &Tools) {
  std::string Bin = realPath(Tools.binFolder());
  std::string Cache =
      expectedToOptional(readFile(Bin + "/../CMakeCache.txt")).value_or("");
  StringRef Source = StringRef(Cache).split("\nLLVM_SOURCE_DIR:STATIC=").second;
  for (StringRef Path : {Source.split('\n').first.trim(), StringRef(Bin)})
    if (std::string Tests = testsAbove(Path); !Tests.empty())
      return Tests;
  for (const Image *Each : expectedToOptional(Tools.images())
                               .value_or(std::vector<const Image *>()))
    if (std::string Tests = testsByLineTables(*Each); !Tests.empty())
      return Tests;
  return "";
}
