//===- UnknownCalls.cpp - Calls of functions that are only declared -------===//
//
// The optimized module must be right for every definition that the declaration
// allows, so we may pick one: it writes no memory that the module can see, and
// returns a hash. A call that may have side effects is recorded as an event.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"
#include "program/Choices.h"
#include "llvm/IR/ConstantRange.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

static constexpr uint64_t ReturnedObjectSize = 256;

/// LLVM gives these names a meaning, so we are not free to pick one.
static bool isReservedName(StringRef Name) {
  static const TargetLibraryInfoImpl Names{Triple("x86_64-unknown-linux-gnu")};
  LibFunc Ignored{};
  return Names.getLibFunc(Name, Ignored) || Name.starts_with("__") ||
         Name.starts_with("omp_") || Name.starts_with("objc_");
}

static Lane inventResult(Machine &M, const Function &Callee, Type *Scalar,
                         Choices &Random) {
  if (Scalar->isFloatingPointTy())
    return Lane(
        chooseFloat(Random, Scalar->getFltSemantics()).bitcastToAPInt());
  APInt Bits = chooseInteger(Random, M.Mem.widthOf(Scalar));
  if (Attribute Range = Callee.getRetAttribute(Attribute::Range);
      Range.isValid() && !Range.getRange().contains(Bits))
    Bits = Range.getRange().getLower();
  return Lane(Scalar->isPointerTy() ? APInt::getZero(Bits.getBitWidth())
                                    : Bits);
}

/// What a callee that writes nothing leaves of the memory that it initializes.
static void forgetInitialized(Machine &M, const Lane &Pointer,
                              Attribute Initializes) {
  if (!Initializes.isValid())
    return;
  for (const ConstantRange &Range : Initializes.getInitializes())
    if (Memory::Located Place = M.Mem.locate(
            Memory::advance(Pointer, Range.getLower().getSExtValue()),
            (Range.getUpper() - Range.getLower()).getZExtValue(), 1,
            /*IsWrite=*/true))
      Place.Target->Data.forget(Place.Offset, Place.Size);
}

/// A callee that reads nothing leaves the same state after two equal calls as
/// after one, so the last of \p Events is dropped if it only repeats.
static void dropRepeatedWrite(Domain &D, std::vector<Event> &Events) {
  if (Events.size() < 2)
    return;
  const Event &Last = Events.back(), &Before = Events[Events.size() - 2];
  if (Last.Callee != Before.Callee ||
      Last.Arguments.size() != Before.Arguments.size())
    return;
  bool Fixed = true;
  for (auto [A, B] : zip(Last.Arguments, Before.Arguments)) {
    if (!A.isFixed() || !B.isFixed())
      Fixed = false;
    else if (!APInt::isSameValue(A.Bits, B.Bits))
      return;
  }
  if (Fixed)
    Events.pop_back();
  else
    D.unsupported("a call of @" + Last.Callee +
                  " may or may not repeat the one before");
}

Lanes Machine::callUnknown(const CallBase &Call, const Function &Callee,
                           Rows X) {
  if (HasMain || isReservedName(Callee.getName()) ||
      Call.hasFnAttr(Attribute::AllocKind) ||
      Call.hasFnAttr(Attribute::AllocSize) ||
      Call.hasFnAttr(Attribute::ReturnsTwice)) {
    D.unsupported("@" + Callee.getName() +
                  " is not part of the modelled C library");
    return {};
  }
  D.Run.CalledUnknown = true;
  if (!Call.use_empty())
    D.Run.Invented = &Callee;
  for (auto [Index, Passed] : enumerate(Call.args())) {
    if (!Passed->getType()->isPointerTy())
      continue;
    if (!Call.onlyReadsMemory() && !Call.onlyReadsMemory(Index))
      D.Run.Invented = &Callee;
    forgetInitialized(
        *this, X[Index][0],
        Call.getAttributes().getParamAttr(Index, Attribute::Initializes));
    forgetInitialized(
        *this, X[Index][0],
        Callee.getAttributes().getParamAttr(Index, Attribute::Initializes));
  }
  uint64_t Hash = xxh3_64bits(Callee.getName());
  // Only the declaration counts: passes add attributes to single calls.
  bool IsEvent = isModSet(
      Callee.getMemoryEffects().getModRef(IRMemLocation::InaccessibleMem));
  if (IsEvent && !D.isWitness() &&
      !isModSet(
          Call.getMemoryEffects().getModRef(IRMemLocation::InaccessibleMem)))
    D.unsupported("a call promises fewer effects than @" + Callee.getName() +
                  " declares");
  bool ReadsState = isRefSet(
      Callee.getMemoryEffects().getModRef(IRMemLocation::InaccessibleMem));
  if (IsEvent && ReadsState && !D.isWitness() &&
      !isRefSet(
          Call.getMemoryEffects().getModRef(IRMemLocation::InaccessibleMem)))
    D.unsupported("a call promises fewer reads than @" + Callee.getName() +
                  " declares");
  if (IsEvent) {
    Mem.Promises.checkSideEffect();
    Event &New = D.Run.Events.emplace_back(Callee.getName().str());
    for (auto [Index, Row] : enumerate(X))
      if (!Call.isByValArgument(Index))
        append_range(New.Arguments, Row);
    if (!ReadsState)
      dropRepeatedWrite(D, D.Run.Events);
  }
  if (IsEvent && ReadsState) {
    Hash += D.Run.Events.size();
  } else {
    // A call that may be removed or merged must depend on its arguments alone.
    for (auto [Row, Passed] : zip(X, Call.args()))
      for (const Lane &L : Row) {
        if (Passed->getType()->isPtrOrPtrVectorTy())
          continue;
        if (!L.isPlain() && !D.isWitness()) {
          Lanes Result = poisonOf(Call.getType());
          for (Lane &Unknown : Result)
            Unknown = D.uncertainPoison(Unknown.width());
          return Result;
        }
        Hash = scramble(Hash + *L.Bits.getRawData());
      }
  }
  if (Call.doesNotReturn()) {
    terminate(Ending::Aborted, Lane(8, 0));
    return {};
  }

  for (auto [Index, Row] : enumerate(X))
    if (Call.paramHasAttr(Index, Attribute::Returned))
      return Lanes(Row);
  if (Call.getType()->isPointerTy() && IsEvent && ReadsState) {
    unsigned Space = Call.getType()->getPointerAddressSpace();
    Object *O = Mem.allocate(
        ObjectKind::Heap,
        std::max(ReturnedObjectSize,
                 Callee.getAttributes().getRetDereferenceableBytes()),
        std::max<uint64_t>(
            BufferAlignment,
            Callee.getAttributes().getRetAlignment().valueOrOne().value()),
        &Call, Space);
    if (O)
      O->Data.reset(O->Size, ByteKind::Plain, Layout.isBigEndian());
    return {Mem.pointerTo(O, Space)};
  }
  Choices Random(Hash);
  Lanes Result;
  for (Type *Scalar : laneTypes(Call.getType()))
    Result.push_back(inventResult(*this, Callee, Scalar, Random));
  return Result;
}
