//===- Unit.h - One command of a build that runs LLVM -----------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_UNIT_H
#define DISSENT_ISOLATE_UNIT_H

#include "toolchain/Compiler.h"

namespace dissent {

/// How a unit is compiled. Besides these, the name of a set of sanitizers is a
/// way, and so is its cure.
constexpr StringLiteral AsBuilt = "built", Unoptimized = "plain",
                        ByBaseline = "baseline", OnTrial = "trial";
/// A source may also be unoptimized, with those checks of UBSan that need no
/// runtime.
constexpr StringLiteral Trapping = "trapping";
/// A link may also give what it gave in the first build, or in the first that
/// passed.
constexpr StringLiteral KeptFailing = "kept-failing",
                        KeptPassing = "kept-passing";

struct Unit {
  enum Kind : uint8_t {
    /// A file for Clang or Flang. Its objects are kept.
    Source,
    /// It runs passes only under LTO.
    Link,
    Crate
  } Is = Source;
  /// Its folder in the workspace.
  std::string Path;
  /// Where it runs, and the `-cc1` or `-fc1` command, the linker's or rustc's.
  std::string Folder;
  Flags Job;
  /// Without these files, the build runs it again.
  Flags Products;
  /// The part of the build's shell command that has started it.
  int64_t Step = 0;

  /// Nothing unless it has been stored.
  static std::optional<Unit> load(const std::string &Path);
  void store() const;

  const std::string &source() const { return Job.back(); }
  /// Such as "a.c" or "the link of app".
  std::string name() const;
  bool isFortran() const { return is_contained(Job, "-fc1"); }
  bool leavesPassesToLinker() const;

  std::string file(const Twine &Name) const {
    return (Path + "/" + Name).str();
  }
  std::string workspaceFile(const Twine &Name) const {
    return (sys::path::parent_path(sys::path::parent_path(Path)) + "/" + Name)
        .str();
  }
  /// Its own way, or else that of all units in the workspace.
  std::string way() const;
  void setWay(StringRef Way) const;

  /// For a source: runs its command with \p More, and with \p Output in place
  /// of its own.
  ProcessResult compile(const Flags &More, const std::string &Output,
                        bool WithPlugins = true) const;
  /// The command that compile() runs.
  Flags command(const Flags &More, const std::string &Output,
                bool WithPlugins = true) const;
};

/// The way that the file \p Path holds, or \p Default.
std::string readWay(const Twine &Path, StringRef Default = AsBuilt);

/// Edits of a command that a driver has made.
void addOptions(Flags &Job, const Flags &More);
void setValue(Flags &Job, StringRef Option, const std::string &Value);
Flags withoutOptions(const Flags &Job, StringRef Names);

/// Without our limits, since this is the user's build.
ProcessResult runJob(const Flags &Job, const std::string &Folder = "",
                     std::map<std::string, std::string> Environment = {});

} // namespace dissent

#endif
