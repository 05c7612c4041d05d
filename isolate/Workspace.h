//===- Workspace.h - What the wrapped compilers share -----------*- C++ -*-===//
//
// The user's build runs again and again, but each file is compiled only once in
// each way. The folder holds:
//
//   bin/            the wrappers
//   way             how to compile a file that has no way of its own
//   units/ID/       one compilation: its command, its way and an object for
//   each replay/KEY      a shortcut for a command that has been seen
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ISOLATE_WORKSPACE_H
#define DISSENT_ISOLATE_WORKSPACE_H

#include "toolchain/Compiler.h"

namespace dissent {

/// Besides these, the name of a set of sanitizers is a way.
constexpr StringLiteral AsBuilt = "built", Unoptimized = "plain",
                        OnTrial = "trial";

/// One source file, as one command of the build compiles it.
struct Unit {
  /// Its folder in the workspace.
  std::string Path;
  /// Where the command runs, and the `-cc1` or `-fc1` command that the driver
  /// made.
  std::string Folder;
  Flags Job;

  const std::string &source() const { return Job.back(); }
  bool isFortran() const { return Job[1] == "-fc1"; }
  std::string object(StringRef Way) const {
    return Path + "/" + Way.str() + ".o";
  }
  /// Runs its command with \p More, and with \p Output in place of its own.
  ProcessResult compile(const Flags &More, const std::string &Output,
                        bool WithPlugins = true) const;
};

class Workspace {
public:
  /// Starts afresh in \p Root. Each wrapper adds \p Extra to its command.
  Workspace(const std::string &Root, const Compiler &Tools, const Flags &Extra);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  /// Leaves only wrappers that call the compilers, since a build may have noted
  /// them.
  ~Workspace();

  /// What makes a build use the wrappers.
  std::map<std::string, std::string> environment() const;
  std::string file(const Twine &Name) const {
    return (Root + "/" + Name).str();
  }
  /// Those that have been compiled so far, by source.
  std::vector<Unit> units() const;

  /// For all units.
  void setWay(StringRef Way) const;
  static void setWay(const Unit &One, StringRef Way);

private:
  void writeWrappers(bool Wrap) const;

  std::string Root;
  Compiler Tools;
  Flags Extra;
};

/// Does what \p Command, a driver and its options, would, but in the ways that
/// the workspace \p Root asks for. \p Key stands for the command and where it
/// runs.
int runWrapped(const std::string &Root, const std::string &Key,
               const Flags &Command);

} // namespace dissent

#endif
