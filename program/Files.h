//===- Files.h - Reading and writing whole files ----------------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_FILES_H
#define DISSENT_PROGRAM_FILES_H

#include "program/LLVM.h"

namespace dissent {

constexpr uint64_t MaxFileSize = uint64_t(256) << 20;

/// "-" is standard input. Refuses more than MaxFileSize bytes.
Expected<std::string> readFile(const Twine &Path);

/// Replaces \p Path in one step, so that a kill or a full disk leaves the old
/// contents. "-" is standard output.
Error writeFile(const Twine &Path, StringRef Contents, bool Executable = false);

/// Whether \p Path is what a killed writeFile() left behind.
bool isUnfinishedWrite(StringRef Path);

/// Whether \p Path is a regular file itself, and no link to one.
bool isPlainFile(const Twine &Path);
/// With its links resolved; "" if there is no such file.
std::string realPath(const Twine &Path);

Error makeFolder(const Twine &Path);

/// The paths of the entries of \p Folder, sorted; none if it does not exist.
std::vector<std::string> listFolder(const Twine &Folder,
                                    bool Recursive = false);

std::string absolutePath(const Twine &Path);

/// What the user's cache folder holds under \p Name, if that is undamaged.
std::optional<std::string> readCache(const Twine &Name);
/// Does nothing where there can be no cache.
void writeCache(const Twine &Name, StringRef Contents);

/// A temporary folder that goes away with this object.
class ScratchFolder {
public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder &) = delete;
  ScratchFolder &operator=(const ScratchFolder &) = delete;
  ~ScratchFolder();

  const std::string &path() const { return Root; }
  std::string file(const Twine &Name) const {
    return (Root + "/" + Name).str();
  }
  /// Writes a file and returns its path.
  std::string write(const Twine &Name, StringRef Contents) const;

private:
  std::string Root;
};

void warn(const Twine &Text);
/// Gives up if anything could not be written to the standard output.
void flushOutput();

/// Exits with status 2. For when the machine lets us down, which must never be
/// taken for a verdict.
[[noreturn]] void giveUp(const Twine &Why);

/// These give up on an error.
inline void require(Error E) {
  if (E)
    giveUp(toString(std::move(E)));
}
template <typename T> T require(Expected<T> Result) {
  require(Result.takeError());
  return std::move(*Result);
}

} // namespace dissent

#endif
