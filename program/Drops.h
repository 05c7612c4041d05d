//===- Drops.h - Why Dissent leaves something unjudged ----------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_DROPS_H
#define DISSENT_PROGRAM_DROPS_H

#include "program/LLVM.h"

namespace dissent {

/// Each has a row in Drops.cpp, and a count in a campaign's stats.json.
enum class Drop : uint8_t {
  DeliberateAbort,
  NotCompilable,
  Refused,
  Inexpressible,
  UnreadableOutput,
  MissingTool,
  CannotRunHere,
  NotRunnable,
  NotCallable,
  LinkError,
  NoReference,
  NotModelled,
  TooDeep,
  Undecided,
  Excused,
  EarlierFailure,
  InvalidCase,
  MachineFault,
  DiffersFromItself,
  OutOfTime,
  Steered,
  Sifted,
  UnreadableFile,
  NotGenerated,
  SpoiledBatch,
  Unconfirmed,
  NotOfChange,
  Unexamined,
  Lookalike
};

struct DropRow {
  Drop Why;
  StringLiteral Key, Meaning;
  /// One function may be the cause, so the others get a try without it.
  bool MayBeLocal = false;
};

ArrayRef<DropRow> allDrops();
inline const DropRow &rowOf(Drop Why) { return allDrops()[size_t(Why)]; }

/// Whether it keeps any run from being green.
inline bool isOurFault(Drop Why) {
  return Why == Drop::MachineFault || Why == Drop::DiffersFromItself;
}

/// The third answer: Dissent cannot tell.
struct Unknown {
  Drop Why;
  /// For people, and complete without the row's meaning.
  std::string Detail;
};

} // namespace dissent

#endif
