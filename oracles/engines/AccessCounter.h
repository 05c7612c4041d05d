//===- AccessCounter.h - Volatile accesses of machine code ------*- C++ -*-===//
//
// The pages of the objects are protected during a call. A fault logs its
// address and lets one instruction run, and the trap after that protects them
// again. This is for x86-64 Linux.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_ENGINES_ACCESSCOUNTER_H
#define DISSENT_ORACLES_ENGINES_ACCESSCOUNTER_H

#include "oracles/compare/Reference.h"

namespace dissent {

/// An object whose accesses are logged.
struct CountedObject {
  Value *Start;
  uint64_t Size;
};

/// The bytes that a counted call adds to the harness's output, and the most
/// objects that it can watch.
constexpr uint64_t AccessLogSize = 1024;
constexpr size_t MaxCountedObjects = 16;

/// Whether \p Call has accesses whose number the machine code must keep.
bool isWorthCounting(const DefinedCall &Call);

/// Adds to the harness what goes before and after a counted call. The log goes
/// to \p Log.
void startCounting(IRBuilderBase &B, ArrayRef<CountedObject> Objects);
void stopCounting(IRBuilderBase &B, Value *Log);

/// \p Locate gives the name of a region, and the offset in it, for an offset in
/// one of the objects.
using Locator = function_ref<std::pair<std::string, uint64_t>(unsigned Object,
                                                              uint64_t Offset)>;
Answer compareAccessCounts(const Function &F, const DefinedCall &Call,
                           StringRef Log, Locator Locate);

} // namespace dissent

#endif
