//===- SourceTree.cpp - Where a build of LLVM came from -------------------===//

#include "toolchain/SourceTree.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Native.h"
#include "toolchain/binary/Lines.h"

using namespace dissent;

/// The nearest that \p Path lies in, or "".
static std::string treeAround(StringRef Path, StringRef Part) {
  for (; Path.size() > 1; Path = sys::path::parent_path(Path))
    if (sys::fs::is_directory(Path + "/llvm/" + Part))
      return (Path + "/llvm").str();
  return "";
}

std::string dissent::findSourceTree(const Compiler &Tools, StringRef Part) {
  std::string Bin = realPath(Tools.binFolder());
  std::string Cache =
      expectedToOptional(readFile(Bin + "/../CMakeCache.txt")).value_or("");
  StringRef Source = StringRef(Cache).split("\nLLVM_SOURCE_DIR:STATIC=").second;
  for (StringRef Path : {Source.split('\n').first.trim(), StringRef(Bin)})
    if (std::string Tree = treeAround(Path, Part); !Tree.empty())
      return Tree;
  // Nearly each unit is one of LLVM's, or includes a header of it.
  for (const Image *Each : expectedToOptional(Tools.images())
                               .value_or(std::vector<const Image *>()))
    for (const SourceFile &File : filesOfUnits(*Each, ""))
      if (std::string Tree = treeAround(realPath(File.Path), Part);
          !Tree.empty())
        return Tree;
  return Tools.baseline() ? findSourceTree(Tools.baseline()->Tools, Part) : "";
}

/// As its folders are called, up to case.
static StringRef backEndOf(const Triple &Target) {
  return Target.isPPC()       ? "PowerPC"
         : Target.isSystemZ() ? "SystemZ"
                              : Triple::getArchTypePrefix(Target.getArch());
}

Flags dissent::listTests(StringRef Tree, const Compiler &Tools) {
  std::set<std::string> Folders = {"Analysis", "Transforms"};
  for (const TargetRow &Row : allTargets())
    if (Triple Target(Row.TripleName); Tools.can(Capability::GenerateCode) &&
                                       Tools.hasBackEnd(Target) &&
                                       whyNotRunnable(Target).empty())
      for (StringRef Each : listFolder(Tree + "/test/CodeGen"))
        if (StringRef Name = sys::path::filename(Each);
            Name.equals_insensitive(backEndOf(Target)))
          Folders.insert(("CodeGen/" + Name).str());
  Flags Paths;
  for (const std::string &Folder : Folders)
    append_range(Paths,
                 listFolder(Tree + "/test/" + Folder, /*Recursive=*/true));
  return Paths;
}
