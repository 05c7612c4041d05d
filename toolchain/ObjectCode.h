//===- ObjectCode.h - The functions of an object file -----------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_OBJECTCODE_H
#define DISSENT_TOOLCHAIN_OBJECTCODE_H

#include "program/Case.h"

namespace dissent {

/// By name.
using FunctionBytes = std::map<std::string, StringRef>;

/// What is no ELF file counts as one function without a name.
FunctionBytes functionsIn(StringRef Object);

/// Those that it defines, or else those that it leaves to the linker.
Flags symbolsIn(StringRef Object, bool Defined);

/// Those of \p Before that \p After lacks, or has with other bytes.
Flags differingFunctions(const FunctionBytes &Before, FunctionBytes After);

/// What a program depends on besides the bytes of its functions: its data, its
/// symbols and alignments, and the names that its relocations refer to.
std::string dataAndTargetsIn(StringRef Object);

} // namespace dissent

#endif
