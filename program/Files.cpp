//===- Files.cpp - Reading and writing whole files ------------------------===//

#include "program/Files.h"
#include "program/Text.h"
#include "llvm/Support/xxhash.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/Process.h"

using namespace dissent;

static constexpr StringLiteral TemporarySuffix = ".unfinished";

Expected<std::string> dissent::readFile(const Twine &Path) {
  auto TooLarge = [&] {
    return failure(Path + ": larger than the limit of " +
                   Twine(MaxFileSize >> 20) + " MiB");
  };
  uint64_t Size = 0;
  if (!sys::fs::file_size(Path, Size) && Size > MaxFileSize)
    return TooLarge();
  // A pipe or a device has no size, and may have no end.
  bool IsInput = Path.str() == "-";
  Expected<sys::fs::file_t> File = IsInput
                                       ? sys::fs::getStdinHandle()
                                       : sys::fs::openNativeFileForRead(Path);
  if (!File)
    return failure(Path + ": " + toString(File.takeError()));
  scope_exit Close([&] {
    if (!IsInput)
      std::ignore = sys::fs::closeFile(*File);
  });
  std::string Contents;
  Contents.reserve(Size);
  std::array<char, 1 << 16> Chunk; // NOLINT(*-member-init)
  while (Contents.size() <= MaxFileSize) {
    Expected<size_t> Count = sys::fs::readNativeFile(*File, Chunk);
    if (!Count)
      return failure(Path + ": " + toString(Count.takeError()));
    if (!*Count)
      return Contents;
    Contents.append(Chunk.data(), *Count);
  }
  return TooLarge();
}

static std::error_code writeAndClose(raw_fd_ostream &OS, StringRef Contents) {
  OS << Contents;
  OS.close();
  std::error_code Code = OS.error();
  OS.clear_error();
  return Code;
}

Error dissent::writeFile(const Twine &Path, StringRef Contents,
                         bool Executable) {
  if (Path.str() == "-") {
    outs() << Contents;
    return Error::success();
  }
  // A device or a pipe is written in place: renaming would replace it.
  sys::fs::file_status Status;
  bool InPlace = !sys::fs::status(Path, Status) && sys::fs::is_other(Status);
  std::string Written =
      InPlace ? Path.str()
              : (Path + TemporarySuffix + Twine(sys::Process::getProcessId()))
                    .str();
  std::error_code Code;
  raw_fd_ostream OS(Written, Code);
  if (!Code)
    Code = writeAndClose(OS, Contents);
  if (!Code && Executable)
    Code = sys::fs::setPermissions(
        Written, sys::fs::all_read | sys::fs::all_exe | sys::fs::owner_write);
  if (!Code && !InPlace)
    Code = sys::fs::rename(Written, Path);
  if (!Code)
    return Error::success();
  if (!InPlace)
    std::ignore = sys::fs::remove(Written);
  return failure("cannot write " + Path + ": " + Code.message());
}

bool dissent::isUnfinishedWrite(StringRef Path) {
  return sys::path::extension(Path).starts_with(TemporarySuffix);
}

bool dissent::isPlainFile(const Twine &Path) {
  return sys::fs::get_file_type(Path, /*Follow=*/false) ==
         sys::fs::file_type::regular_file;
}

Error dissent::makeFolder(const Twine &Path) {
  if (std::error_code Code = sys::fs::create_directories(Path))
    return failure("cannot create " + Path + ": " + Code.message());
  if (!sys::fs::is_directory(Path))
    return failure(Path + " is not a folder");
  return Error::success();
}

std::vector<std::string> dissent::listFolder(const Twine &Folder,
                                             bool Recursive) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           Entry(Folder, Code, /*follow_symlinks=*/false),
       End;
       !Code && Entry != End; Entry.increment(Code)) {
    Paths.push_back(Entry->path());
    if (!Recursive)
      Entry.no_push();
  }
  sort(Paths);
  return Paths;
}

std::string dissent::absolutePath(const Twine &Path) {
  SmallString<128> Result(Path.str());
  if (std::error_code Code = sys::fs::make_absolute(Result))
    giveUp("cannot find the current folder: " + Code.message());
  sys::path::remove_dots(Result);
  return Result.str().str();
}

static std::string cachePath(const Twine &Name) {
  SmallString<128> Folder;
  return sys::path::cache_directory(Folder)
             ? (Folder + "/dissent/" + Name).str()
             : "";
}

static std::string checksum(StringRef Bytes) {
  return utohexstr(xxh3_64bits(Bytes), /*LowerCase=*/true, 16);
}

std::optional<std::string> dissent::readCache(const Twine &Name) {
  std::string Stored =
      expectedToOptional(readFile(cachePath(Name))).value_or("");
  StringRef Contents = StringRef(Stored).substr(16);
  return Stored.starts_with(checksum(Contents)) ? std::optional(Contents.str())
                                                : std::nullopt;
}

void dissent::writeCache(const Twine &Name, StringRef Contents) {
  std::string Path = cachePath(Name);
  if (!Path.empty() && !errorToBool(makeFolder(sys::path::parent_path(Path))))
    consumeError(writeFile(Path, checksum(Contents) + Contents.str()));
}

ScratchFolder::ScratchFolder() {
  SmallString<128> Created;
  if (std::error_code Code = sys::fs::createUniqueDirectory("dissent", Created))
    giveUp("cannot create a scratch folder: " + Code.message());
  Root = absolutePath(Created);
}

ScratchFolder::~ScratchFolder() {
  std::ignore = sys::fs::remove_directories(Root);
}

std::string ScratchFolder::write(const Twine &Name, StringRef Contents) const {
  if (Error E = writeFile(file(Name), Contents))
    giveUp(toString(std::move(E)));
  return file(Name);
}

void dissent::warn(const Twine &Text) {
  outs().flush();
  errs() << "dissent: warning: " << oneLine(Text.str()) << '\n';
}

void dissent::flushOutput() {
  outs().flush();
  if (outs().has_error())
    giveUp("cannot write the standard output: " + outs().error().message());
}

void dissent::giveUp(const Twine &Why) {
  outs().flush();
  errs() << "dissent: error: " << Why << '\n';
  std::_Exit(2);
}

std::string dissent::realPath(const Twine &Path) {
  SmallString<128> Real;
  return sys::fs::real_path(Path, Real) ? "" : Real.str().str();
}
