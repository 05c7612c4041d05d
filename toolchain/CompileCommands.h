//===- CompileCommands.h - A build's compile_commands.json ------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_COMPILECOMMANDS_H
#define DISSENT_TOOLCHAIN_COMPILECOMMANDS_H

#include "program/Case.h"

namespace dissent {

struct CompileCommand {
  /// Both are absolute.
  std::string Folder, File;
  /// Those that say what the file means and how it is optimized.
  Flags Options;
  /// Those that do so too, but that no function alone can be judged under.
  Flags LeftOut;
};

/// \p Build is the file or its folder. A source file that the build compiles
/// twice with the same options is there once.
Expected<std::vector<CompileCommand>>
readCompileCommands(const std::string &Build);

} // namespace dissent

#endif
