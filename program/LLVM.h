//===- LLVM.h - The parts of LLVM that all of Dissent uses ------*- C++ -*-===//
//
// This is also the precompiled header. Heavier headers, such as the pass
// builder and ORC, stay in the few files that need them.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_PROGRAM_LLVM_H
#define DISSENT_PROGRAM_LLVM_H

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/APInt.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

#include <chrono>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace dissent {
using namespace llvm; // NOLINT(google-build-using-namespace)

/// An error that is only ever shown to the user.
inline Error failure(const Twine &Message) {
  return createStringError(inconvertibleErrorCode(), Message);
}

/// Whether \p Names, a table's list with spaces between, has \p Name. A last
/// `*` in the list stands for any ending.
inline bool listsName(StringRef Names, StringRef Name) {
  return any_of(split(Names, ' '), [&](StringRef Listed) {
    return Listed.consume_back("*") ? Name.starts_with(Listed) : Name == Listed;
  });
}

/// What `OS << Item` prints, without the indentation of an instruction.
template <typename T> std::string printed(const T &Item) {
  std::string Text;
  raw_string_ostream(Text) << Item;
  return Text.erase(0, Text.find_first_not_of(' '));
}
} // namespace dissent

#endif
