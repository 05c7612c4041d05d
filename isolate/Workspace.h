//===- Workspace.h - What the wrapped compilers share -----------*- C++ -*-===//
//
// The user's build runs again and again, but each file is compiled only once in
// each way. The folder holds:
//
//   bin/            the wrappers
//   way             how to compile a unit that has no way of its own
//   baseline        the Clang of that way
//   probed          there once the build has tried what the compiler can do
//   units/ID/       one unit: its command and its way, and its objects by the
//                   checksum of what it has read
//   replay/KEY      a shortcut for a command that has been seen
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ISOLATE_WORKSPACE_H
#define DISSENT_ISOLATE_WORKSPACE_H

#include "isolate/Unit.h"

namespace dissent {

class Workspace {
public:
  /// Starts afresh in \p Root. Each wrapper adds \p Extra to its command.
  Workspace(const std::string &Root, const Compiler &Tools, const Flags &Extra);
  Workspace(const Workspace &) = delete;
  Workspace &operator=(const Workspace &) = delete;
  /// Leaves only wrappers that call the compilers, since a build may have noted
  /// them.
  ~Workspace();

  using Variables = std::map<std::string, std::string>;
  /// What makes a build use the wrappers, or else the compilers themselves.
  Variables environment() const;
  Variables usersEnvironment() const;

  std::string file(const Twine &Name) const {
    return (Root + "/" + Name).str();
  }
  /// Those that have run so far, by name.
  std::vector<Unit> units() const;
  /// For all units but links.
  void setWay(StringRef Way) const;

private:
  void writeWrappers(bool Wrap) const;

  std::string Root;
  Compiler Tools;
  Flags Extra;
};

} // namespace dissent

#endif
