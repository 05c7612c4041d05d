//===- Formats.cpp - The kinds of file that hold a case -------------------===//

#include "program/Formats.h"

using namespace dissent;

static constexpr CaseFormat Rows[] = {
    {"llvm", ".ll .bc", ""},
    {"c", ".c .i", "//", /*ThroughClang=*/true},
    {"c++", ".cpp .cc .cxx .C .ii", "//", /*ThroughClang=*/true},
    {"fortran", ".f90 .F90 .f95 .F95 .f03 .F03 .f08 .F08 .f .F .for", "!"}};

ArrayRef<CaseFormat> dissent::allFormats() { return Rows; }

const CaseFormat &dissent::formatNamed(StringRef Name) {
  const auto *Found =
      find_if(Rows, [&](const CaseFormat &Row) { return Row.Name == Name; });
  assert(Found != std::end(Rows) && "no such format");
  return *Found;
}

const CaseFormat *dissent::formatOfFile(StringRef Path) {
  // As it is written first, since .C is not .c.
  StringRef Written = sys::path::extension(Path);
  for (const std::string &Extension : {Written.str(), Written.lower()})
    for (const CaseFormat &Row : Rows)
      if (listsName(Row.Extensions, Extension))
        return &Row;
  return nullptr;
}
