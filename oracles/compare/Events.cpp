//===- Events.cpp - Calls, volatile accesses and their objects ------------===//

#include "oracles/compare/Comparison.h"
#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

bool Comparison::differInEffect(StringRef Mechanism, const Twine &Place,
                                std::string Expected, std::string Actual) {
  Found.What = Symptom::ChangedEffects;
  Found.Part = OutcomePart::Other;
  Found.Mechanism = Mechanism;
  return differ(Place, std::move(Expected), std::move(Actual));
}

/// Null for a pointer to no object.
static const Placement *objectOf(const Outcome &Run, ProvenanceId Id) {
  auto Found = Run.Pointees.find(Id);
  return Found == Run.Pointees.end() ? nullptr : &Found->second;
}

static uint64_t offsetIn(const Placement &Object, const Lane &Pointer) {
  return uint64_t(
      (Pointer.Bits - Object.Address).sextOrTrunc(64).getSExtValue());
}

static std::string nameOf(const Placement &Object) {
  return Object.Name.empty()
             ? formatv("a local object of {0} bytes", Object.Size).str()
             : Object.Name;
}

static std::string describePointer(const Placement &Object, uint64_t Offset) {
  return formatv("a pointer to byte {0} of {1}", int64_t(Offset),
                 nameOf(Object));
}

/// A pointer that came from an integer may reach any object, and so refines
/// all.
bool Comparison::compareObjects(const Lane &Permitted, const Lane &Got,
                                const Twine &Place) {
  const Placement *Old = objectOf(Source, Permitted.Provenance),
                  *New = objectOf(Target, Got.Provenance);
  if (!Old || !New)
    return true;
  uint64_t Shift = offsetIn(*New, Got) - offsetIn(*Old, Permitted);
  auto Differ = [&](const Placement &Wanted, uint64_t Offset) {
    Found.Mechanism = "a pointer belongs to another object";
    return differ(Place, describePointer(Wanted, Offset),
                  describePointer(*New, offsetIn(*New, Got)));
  };
  // An alias or a merged constant gives one object two names, at one address.
  if (!Old->Name.empty())
    return Old->Name == New->Name ||
           (!Old->IsUnique && !New->IsUnique && Old->Size) ||
           (New->Name.empty() && !Old->IsUnique && Old->Size) ||
           Differ(*Old, offsetIn(*Old, Permitted));

  auto [Entry, IsNew] =
      Counterparts.try_emplace(Old->Serial, New, Shift, EventsSoFar);
  Counterpart &Known = Entry->second;
  // Until its address is known, each call may be given another copy of it.
  bool IsSameObject = Known.Object->Serial == New->Serial;
  if (!IsNew && Old->IsUnique &&
      (Revealed.contains(Old->Serial) ||
       (IsSameObject && Known.ShownBy == EventsSoFar)) &&
      (!IsSameObject || Known.Shift != Shift))
    return Differ(*Known.Object, offsetIn(*Old, Permitted) + Known.Shift);
  Known = {New, Shift, EventsSoFar};
  return true;
}

bool Comparison::compareViews(ArrayRef<View> Permitted, ArrayRef<View> Got,
                              const Twine &When) {
  for (const View &Seen : Permitted) {
    const Placement &Old = *objectOf(Source, Seen.Object);
    auto Known = Counterparts.find(Old.Serial);
    bool IsMapped =
        Known != Counterparts.end() &&
        (Known->second.ShownBy == EventsSoFar || Revealed.contains(Old.Serial));
    const auto *Other = find_if(Got, [&](const View &Each) {
      const Placement &New = *objectOf(Target, Each.Object);
      return Old.Name.empty()
                 ? IsMapped && New.Serial == Known->second.Object->Serial
                 : New.Name == Old.Name;
    });
    if (Other == Got.end())
      continue;
    uint64_t Shift = Old.Name.empty() ? Known->second.Shift : 0,
             Room = Other->Data->size();
    if (Shift <= Room && Old.Size <= Room - Shift) {
      if (!compareBytes(*Seen.Data, *Other->Data, Shift,
                        nameOf(Old) + ", " + When))
        return false;
      continue;
    }
    Found.Part = OutcomePart::StoredByte;
    // What nothing has written need not be there.
    for (uint64_t At = 0; At < Old.Size && Old.IsUnique && Old.Name.empty();
         ++At)
      if (At + Shift >= Room &&
          Seen.Data->merged(At, 1, /*HideAddresses=*/true).State <
              LaneState::Undef)
        return differ("byte " + Twine(At) + " of " + nameOf(Old) + ", " + When,
                      "it can be read", "it lies outside the object");
  }
  return true;
}

/// Whether objects whose addresses are known still have addresses of their own.
bool Comparison::keepsObjectsApart(const Event &Permitted, const Twine &Place) {
  SmallVector<std::pair<const Placement *, Counterpart>> Earlier;
  for (ProvenanceId Id : Permitted.Revealed) {
    const Placement &Old = *objectOf(Source, Id);
    auto Known = Counterparts.find(Old.Serial);
    if (!Old.IsUnique || Known == Counterparts.end() ||
        (Known->second.ShownBy != EventsSoFar &&
         !Revealed.contains(Old.Serial)))
      continue;
    Revealed.insert(Old.Serial);
    const Counterpart &New = Known->second;
    auto Overlaps = [&](const auto &Other) {
      return Other.second.Object->Serial == New.Object->Serial &&
             (New.Shift - Other.second.Shift < Other.first->Size ||
              Other.second.Shift - New.Shift < Old.Size);
    };
    if (!New.Object->Name.empty() || any_of(Earlier, Overlaps)) {
      Found.Mechanism = "two live objects share an address";
      return differ(Place, nameOf(Old) + " has an address of its own",
                    "it shares that with another live object");
    }
    Earlier.emplace_back(&Old, New);
  }
  return true;
}

bool Comparison::compareCall(const Event &Permitted, const Event &Got,
                             const Twine &Place) {
  if (Permitted.Arguments.size() != Got.Arguments.size())
    Incomparable = Permitted.describe() + " has other arguments";
  Found.Part = OutcomePart::Argument;
  for (auto [Index, Wanted, Given] :
       zip(seq<size_t>(1, ~0U), Permitted.Arguments, Got.Arguments))
    if (!compareLane(Wanted, Given, nullptr,
                     "argument value " + Twine(Index) + " of " + Place))
      return false;
  return keepsObjectsApart(Permitted, Place) &&
         compareViews(Permitted.Seen, Got.Seen,
                      "as it can be read by " + Place);
}

/// "byte 4 of @g", or "" for memory that a pass may move.
static std::string locationOf(const Outcome &Run, const Event &Access) {
  const Placement *Object = Access.Is == Event::Call
                                ? nullptr
                                : objectOf(Run, Access.Arguments[0].Provenance);
  return !Object || Object->Name.empty()
             ? ""
             : formatv("byte {0} of {1}",
                       int64_t(offsetIn(*Object, Access.Arguments[0])),
                       Object->Name)
                   .str();
}

static std::string describeEvent(const Outcome &Run, const Event *Each) {
  if (!Each)
    return "no such call or access";
  std::string Where = locationOf(Run, *Each);
  return Each->describe() + (Where.empty() ? "" : " at " + Where);
}

bool Comparison::compareAccess(const Event &Permitted, const Event &Got,
                               const Twine &Place) {
  return Permitted.Seen.empty() || Got.Seen.empty() ||
         compareBytes(*Permitted.Seen[0].Data, *Got.Seen[0].Data, 0,
                      "what is written by " + Place);
}

bool Comparison::compareEvents() {
  const Effects &Old = Source.Trace, &New = Target.Trace;
  if (!New.IsRecorded)
    return true;
  bool HasBlocks = any_of(
      Old.Events, [](const Event &Each) { return Each.Is == Event::Block; });
  bool OnlyCalls =
      Old.IsDenied ||
      (HasBlocks && std::max(Old.VolatileAccesses, New.VolatileAccesses) >
                        MaxTracedAccesses);
  auto Listed = [&](const Effects &Trace) {
    return filter_to_vector(make_pointer_range(Trace.Events),
                            [&](const Event *Each) {
                              return !OnlyCalls || Each->Is == Event::Call;
                            });
  };
  auto IsSame = [&](const Event &A, const Event &B) {
    if (A.Is != B.Is || A.Callee != B.Callee || A.Size != B.Size)
      return false;
    std::string Here = locationOf(Source, A), There = locationOf(Target, B);
    return Here == There || Here.empty() || !B.Arguments[0].Provenance;
  };

  auto Permitted = Listed(Old), Made = Listed(New);
  ArrayRef<const Event *> Left = Made;
  auto Differ = [&](const Event *Wanted) {
    const Event *Got = Left.empty() ? nullptr : Left.front();
    bool IsOfCall = (!Wanted || Wanted->Is == Event::Call) &&
                    (!Got || Got->Is == Event::Call);
    differInEffect(IsOfCall ? "a call is lost, added or moved"
                            : "a volatile access is lost, added or moved",
                   "call or volatile access number " + Twine(EventsSoFar) +
                       " of the run",
                   describeEvent(Source, Wanted), describeEvent(Target, Got));
    Found.Part = OutcomePart::NextEvent;
    return false;
  };
  // A volatile memcpy stands for any accesses, and nothing tells which they
  // are.
  bool FollowsBlock = false;
  auto SkipAccesses = [&](const Event *Wanted) {
    if (FollowsBlock)
      Left = Left.drop_while([&](const Event *Got) {
        return Got->Is != Event::Call && !(Wanted && IsSame(*Wanted, *Got));
      });
  };
  for (const Event *Wanted : Permitted) {
    ++EventsSoFar;
    if (Wanted->Is == Event::Block) {
      if (!FollowsBlock && (Left.empty() || Left.front()->Is == Event::Call))
        return Differ(Wanted);
      FollowsBlock = true;
      continue;
    }
    SkipAccesses(Wanted);
    if (Left.empty() || !IsSame(*Wanted, *Left.front()))
      return Differ(Wanted);
    std::string Place = formatv("call or volatile access number {0} ({1})",
                                EventsSoFar, Wanted->describe());
    if (Wanted->Is == Event::Call
            ? !compareCall(*Wanted, *Left.front(), Place)
            : !FollowsBlock && !compareAccess(*Wanted, *Left.front(), Place))
      return false;
    Left = Left.drop_front();
    FollowsBlock &= Wanted->Is != Event::Call;
  }
  ++EventsSoFar;
  SkipAccesses(nullptr);
  if (!Left.empty())
    return Differ(nullptr);
  return OnlyCalls || HasBlocks ||
         Old.VolatileAccesses == New.VolatileAccesses ||
         differInEffect("a volatile access is lost, added or moved",
                        "the number of volatile accesses",
                        utostr(Old.VolatileAccesses),
                        utostr(New.VolatileAccesses));
}

/// Such a callee may be undefined wherever the source does not call it.
bool Comparison::compareQuietCalls() {
  const auto &Permitted = Source.Trace.QuietCalls;
  // Before a call that never returns, a pass may have moved up any that follows
  // it.
  if (Permitted.contains(0) || Source.How > Ending::Exited)
    return true;
  for (const auto &[Key, Callee] : Target.Trace.QuietCalls)
    if (!Permitted.contains(Key))
      return differInEffect("a call is lost, added or moved",
                            "the calls of @" + Callee +
                                ", which is not speculatable",
                            "none with these arguments", "one");
  return true;
}
