//===- Guards.cpp - What calls and accesses promise about memory ----------===//

#include "interpreter/promises/Guards.h"
#include "program/Targets.h"

#include "llvm/IR/ConstantRange.h"

using namespace dissent;

namespace {
enum Touch : uint8_t {
  Through = 1,
  Around = 2,
  Modified = 4,
  WrittenThrough = 8
};
} // namespace

/// Each access is held to each running call, so a runaway recursion would take
/// minutes to reach its limit of steps.
static constexpr uint64_t UsualDepth = 100, MaxDeepChecks = 50'000'000;

/// Adds what \p Attributes promise of a pointer to \p Offset of its object.
/// False if they promise nothing.
static bool addPromises(ParameterGuard &Guard, AttributeSet Attributes,
                        uint64_t Offset) {
  bool Any = false;
  for (Attribute A : Attributes) {
    if (A.isStringAttribute())
      continue;
    switch (A.getKindAsEnum()) {
    case Attribute::NoAlias:
      Guard.NoAlias = true;
      break;
    case Attribute::DeadOnReturn:
      Guard.DeadOnReturn = true;
      break;
    case Attribute::DeadOnUnwind:
      Guard.DeadOnUnwind = true;
      break;
    case Attribute::ReadNone:
      Guard.Allowed = ModRefInfo::NoModRef;
      break;
    case Attribute::ReadOnly:
      Guard.Allowed &= ModRefInfo::Ref;
      break;
    case Attribute::WriteOnly:
      Guard.Allowed &= ModRefInfo::Mod;
      break;
    case Attribute::Initializes:
      for (const ConstantRange &Range : A.getInitializes())
        Guard.Initializes.emplace_back(Offset + Range.getLower().getSExtValue(),
                                       Offset +
                                           Range.getUpper().getSExtValue());
      break;
    case Attribute::Captures: {
      // The returned copy cannot be told from a leaked one, so both get the
      // more lenient rule.
      CaptureComponents Kept = A.getCaptureInfo();
      if (!capturesFullProvenance(Kept))
        Guard.AfterReturn &= capturesAnyProvenance(Kept) ? ModRefInfo::Ref
                                                         : ModRefInfo::NoModRef;
      break;
    }
    default:
      continue;
    }
    Any = true;
  }
  return Any;
}

void Guards::enter(size_t Depth, const Function &Callee, const CallBase *Site,
                   MutableArrayRef<Lanes> Arguments, uint64_t FirstOwnSerial,
                   uint64_t FirstCallerSerial) {
  // What an intrinsic declares is LLVM's word, and not the program's.
  AttributeList Declared =
      Callee.isIntrinsic() ? AttributeList() : Callee.getAttributes();
  MemoryEffects Effects = Declared.getMemoryEffects();
  bool NoFree = Declared.hasFnAttr(Attribute::NoFree), Tail = false;
  if (Site) {
    Effects &= Site->getAttributes().getMemoryEffects();
    NoFree |= Site->getAttributes().hasFnAttr(Attribute::NoFree);
    Tail = Site->isTailCall();
  }
  CallGuard *Call = nullptr;
  auto Start = [&] {
    if (Call)
      return;
    Call = &Active.emplace_back(Depth, FirstOwnSerial, std::nullopt, Effects,
                                NoFree);
    if (Tail)
      Call->FirstCallerSerial = FirstCallerSerial;
  };
  bool Restricted = Effects != MemoryEffects::unknown();
  if (Restricted || NoFree || (Tail && FirstCallerSerial < FirstOwnSerial))
    Start();

  for (auto [Index, Row] : enumerate(Arguments)) {
    AttributeSet Own = Declared.getParamAttrs(Index);
    AttributeSet AtSite =
        Site ? Site->getAttributes().getParamAttrs(Index) : AttributeSet();
    for (Lane &L : Row) {
      if (!L.Provenance ||
          (!Restricted && !Own.hasAttributes() && !AtSite.hasAttributes()))
        continue;
      ParameterGuard Guard;
      uint64_t Offset =
          L.Bits.getZExtValue() - Heap.target(L.Provenance).Address;
      bool Promised = addPromises(Guard, Own, Offset);
      Promised |= addPromises(Guard, AtSite, Offset);
      if (!Promised && !Restricted)
        continue;
      if (const Function *Before = Guard.NoAlias && Source
                                       ? Source->getFunction(Callee.getName())
                                       : nullptr)
        Guard.ForgivesLoads =
            Before->hasParamAttribute(Index, Attribute::NoAlias);
      Start();
      ParameterGuard &Kept = Call->Parameters.emplace_back(std::move(Guard));
      L.Provenance = Kept.Node = Heap.derive(L.Provenance, &Kept);
    }
  }
}

bool Guards::arePromised(const Function &Callee, const CallBase &Site) {
  if (!Callee.isIntrinsic())
    return true;
  return Site.mayReadOrWriteMemory() || !Site.getAttributes().isEmpty();
}

void Guards::finishParameter(ParameterGuard &Guard, bool Unwinds) {
  ProvenanceNode &Node = Heap.node(Guard.Node);
  Node.Guard = nullptr;
  Node.Allowed &= Guard.AfterReturn;
  Object &O = *Node.Target;
  if (O.Released || O.ReadOnly)
    return;
  // `initializes` and `dead_on_return` speak only of a call that returns.
  if (Unwinds)
    Guard.Initializes.clear();
  for (auto [Begin, End] : Guard.Initializes)
    for (uint64_t Offset = Begin; Offset < std::min(End, O.Size); ++Offset)
      if (!(Guard.Touched.lookup(Offset) & WrittenThrough)) {
        O.Data.forget(Offset, 1);
        O.Written = true;
      }
  if (Unwinds ? Guard.DeadOnUnwind : Guard.DeadOnReturn)
    for (auto [Offset, How] : Guard.Touched)
      if (How & WrittenThrough)
        O.Data.write(Offset, D.poison(8));
}

void Guards::leave(size_t Depth, bool Unwinds) {
  if (Active.empty() || Active.back().Depth != Depth)
    return;
  for (ParameterGuard &Guard : Active.back().Parameters)
    finishParameter(Guard, Unwinds);
  Active.pop_back();
}

void Guards::checkParameter(ParameterGuard &Guard, Access &A, bool IsThrough) {
  if (IsThrough && !isModSet(Guard.Allowed) &&
      (A.IsWrite || !isRefSet(Guard.Allowed)))
    D.undefined(A.IsWrite ? "a write through a readonly or readnone parameter"
                          : "a read through a readnone parameter");
  bool WriteOnly = Guard.Allowed == ModRefInfo::Mod;
  if (!Guard.NoAlias &&
      (!IsThrough || (!WriteOnly && !Guard.DeadOnReturn &&
                      !Guard.DeadOnUnwind && Guard.Initializes.empty())))
    return;

  for (uint64_t Offset = A.Offset; Offset < A.Offset + A.Size; ++Offset) {
    uint8_t &How = Guard.Touched[Offset];
    if (IsThrough && !(How & WrittenThrough)) {
      bool Listed = any_of(Guard.Initializes, [&](auto Range) {
        return Range.first <= Offset && Offset < Range.second;
      });
      if (Listed && A.IsWrite && A.IsVolatileOrAtomic)
        D.undefined("`initializes` memory is first written by a volatile or "
                    "atomic access");
      if (!A.IsWrite && (Listed || WriteOnly))
        A.Unreadable.push_back(Offset);
    }
    if (Guard.ForgivesLoads && !A.IsWrite) {
      if (How & (IsThrough ? Around : Through))
        A.Unreadable.push_back(Offset);
      continue;
    }
    How |= IsThrough ? Through : Around;
    if (A.IsWrite)
      How |= Modified | (IsThrough ? WrittenThrough : 0);
    if (Guard.NoAlias && (How & Through) && (How & Around) && (How & Modified))
      D.undefined("modified memory is accessed both through a noalias "
                  "parameter and another way");
  }
}

void Guards::checkEffects(CallGuard &Call, Access &A, bool ThroughArgument) {
  ModRefInfo Allowed = Call.Effects.getModRef(
      ThroughArgument ? IRMemLocation::ArgMem : IRMemLocation::Other);
  // LLVM counts an access through an unknown pointer under both kinds, so for
  // the optimized module the more general kind is enough.
  if (ThroughArgument && D.isWitness())
    Allowed |= Call.Effects.getModRef(IRMemLocation::Other);
  if (Allowed == ModRefInfo::ModRef || (!A.IsWrite && A.Target->ReadOnly))
    return;
  if (const auto *Load = dyn_cast_or_null<LoadInst>(D.Current);
      Load && isConstantSpace(Load->getModule()->getTargetTriple(),
                              Load->getPointerAddressSpace()))
    return;
  if (!isModSet(Allowed)) {
    if (A.IsWrite || !isRefSet(Allowed))
      D.undefined(Twine(A.IsWrite ? "a write" : "a read") +
                  " that the memory attribute of a running call forbids");
    return;
  }
  for (uint64_t I = 0; I < A.Size; ++I) {
    uint64_t Address = A.Target->Address + A.Offset + I;
    if (A.IsWrite)
      Call.WrittenAddresses.insert(Address);
    else if (!Call.WrittenAddresses.contains(Address))
      A.Unreadable.push_back(A.Offset + I);
  }
}

void Guards::check(Access &A) {
  ++Accesses;
  for (ProvenanceId Id = A.Via; Id; Id = Heap.node(Id).Parent) {
    const ProvenanceNode &Node = Heap.node(Id);
    if (!(A.IsWrite ? isModSet : isRefSet)(Node.Allowed))
      D.undefined("an access through a pointer that a finished call promised "
                  "not to capture");
    if (Node.Guard)
      Node.Guard->LatestThrough = Accesses;
  }
  uint64_t Checks = 0;
  for (CallGuard &Call : reverse(Active)) {
    if (A.Target->Serial >= Call.FirstOwnSerial)
      break;
    if (++Checks > UsualDepth && ++DeepChecks > MaxDeepChecks)
      return D.unsupported("calls with attributes on memory nest too deeply");
    if (!A.Via) {
      // It may or may not go through a parameter, so count any write as one.
      for (ParameterGuard &Guard : Call.Parameters)
        if (A.IsWrite && &Heap.target(Guard.Node) == A.Target)
          for (uint64_t I = 0; I < A.Size; ++I)
            Guard.Touched[A.Offset + I] |= WrittenThrough;
      continue;
    }
    if (Call.FirstCallerSerial && A.Target->Kind == ObjectKind::Stack &&
        A.Target->Serial >= *Call.FirstCallerSerial &&
        isa_and_nonnull<AllocaInst>(A.Target->Origin))
      D.undefined("a tail call accesses its caller's alloca");
    bool ThroughArgument = false;
    for (ParameterGuard &Guard : Call.Parameters) {
      if (&Heap.target(Guard.Node) != A.Target)
        continue;
      bool IsThrough = Guard.LatestThrough == Accesses;
      ThroughArgument |= IsThrough;
      checkParameter(Guard, A, IsThrough);
    }
    checkEffects(Call, A, ThroughArgument);
  }
}

bool Guards::forbidsSideEffects() const {
  return any_of(Active, [](const CallGuard &Call) {
    return !isModSet(Call.Effects.getModRef(IRMemLocation::InaccessibleMem));
  });
}

void Guards::checkSideEffect() {
  if (forbidsSideEffects())
    D.undefined(
        "a side effect that the memory attribute of a running call forbids");
}

bool Guards::restricts(const Object &O, bool Passed) const {
  return any_of(Active, [&](const CallGuard &Call) {
    if (O.Serial >= Call.FirstOwnSerial)
      return false;
    auto Lacks = [&](IRMemLocation Kind) {
      return !isRefSet(Call.Effects.getModRef(Kind));
    };
    // The guard of the undefined function itself says what its facts do.
    bool IsOwn = ptrdiff_t(Call.Depth) < 0;
    return (!IsOwn &&
            (Lacks(IRMemLocation::Other) || Lacks(IRMemLocation::ArgMem))) ||
           (Call.FirstCallerSerial && O.Kind == ObjectKind::Stack) ||
           any_of(Call.Parameters, [&](const ParameterGuard &Guard) {
             return &Heap.target(Guard.Node) == &O &&
                    ((Guard.NoAlias && !Passed) ||
                     (!(IsOwn && Passed) && (!isRefSet(Guard.Allowed) ||
                                             !Guard.Initializes.empty())));
           });
  });
}

void Guards::checkFree(const Object &O) {
  for (const CallGuard &Call : Active)
    if (Call.NoFree && O.Serial < Call.FirstOwnSerial)
      D.undefined("memory is freed during a nofree call");
}
