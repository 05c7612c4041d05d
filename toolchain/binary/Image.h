//===- Image.h - A file of the compiler's machine code ----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_BINARY_IMAGE_H
#define DISSENT_TOOLCHAIN_BINARY_IMAGE_H

#include "program/LLVM.h"
#include "llvm/Object/ObjectFile.h"

namespace dissent {

/// An x86-64 library or program. Addresses are those at link time.
class Image {
public:
  struct Range {
    uint32_t Address, Size;
  };

  /// Each file is opened once, and stays open.
  static Expected<const Image *> open(StringRef Path);

  const std::string &path() const { return Path; }
  const object::ObjectFile &file() const { return *File.getBinary(); }
  /// Its build id in hex, or else a hash of its code.
  const std::string &id() const { return Id; }
  /// Nothing if it has no such section.
  std::optional<Range> section(StringRef Name) const;
  Range text() const { return Text; }
  /// Where in the file the code at \p Address is.
  uint64_t fileOffset(uint32_t Address) const { return Address - TextBias; }
  ArrayRef<uint8_t> code(Range Part) const;

  /// Sorted. A stripped file still has its unwind table, which bounds them.
  ArrayRef<Range> functions() const { return Functions; }
  const Range *functionAt(uint32_t Address) const;

private:
  Error findFunctions();

  std::string Path, Id;
  object::OwningBinary<object::ObjectFile> File;
  Range Text{};
  uint64_t TextBias = 0;
  std::vector<Range> Functions;
};

/// A place in an image.
struct CodeSite {
  const Image *In;
  uint32_t Address;

  /// Null outside every function.
  const Image::Range *function() const { return In->functionAt(Address); }
  auto operator<=>(const CodeSite &) const = default;
};

/// \p Site in a form that holds on any machine with the same build.
std::string printSite(CodeSite Site);
/// Nothing unless \p Images has that build.
std::optional<CodeSite> parseSite(StringRef Text,
                                  ArrayRef<const Image *> Images);

} // namespace dissent

#endif
