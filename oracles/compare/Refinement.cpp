//===- Refinement.cpp - Is one outcome among those permitted? -------------===//

#include "oracles/compare/Refinement.h"
#include "oracles/compare/Comparison.h"

using namespace dissent;

static std::string quoted(StringRef Text) {
  constexpr size_t Shown = 200;
  std::string Result = "\"";
  raw_string_ostream(Result).write_escaped(Text.take_front(Shown));
  return Result + (Text.size() > Shown ? "\"..." : "\"");
}

std::string dissent::describeOutcome(const Function &F, const Outcome &Run) {
  std::string Text =
      Run.How == Ending::Aborted
          ? (Run.CalledUnknown ? "does not return" : "aborts")
      : Run.How == Ending::Unwound ? "unwinds"
      : !Run.HasStatus             ? "exits"
      : Run.How == Ending::Exited
          ? "exits with " + (Run.Result[0].isFixed()
                                 ? utostr(Run.Result[0].Bits.getZExtValue())
                                 : "some status")
      : Run.Result.empty()
          ? "returns"
          : "returns " + describeValue(Run.Result, F.getReturnType());
  return Run.Output.empty() ? Text
                            : "prints " + quoted(Run.Output) + " and " + Text;
}

/// The kind of promise whose breach made \p Origin poison.
static std::string brokenPromise(const Instruction *Origin) {
  if (!Origin)
    return "an argument or a constant";
  const auto *Call = dyn_cast<CallBase>(Origin);
  if (isa<ReturnInst>(Origin))
    return "a return attribute";
  if (Call && Call->getAttributes().hasRetAttrs())
    return "an attribute of a call";
  if (isa<FPMathOperator>(Origin))
    return "a fast-math flag";
  return Origin->hasPoisonGeneratingAnnotations() ? "a flag"
                                                  : Origin->getOpcodeName();
}

void dissent::blamePoison(Failure &Found, const Outcome &Source,
                          const Instruction *Origin) {
  if (Origin)
    Found.Origin = describeInstruction(*Origin);
  Found.OriginOpcode = opcodeOf(Origin);
  Found.Promise = brokenPromise(Origin);
  // LLVM merges neighbouring bytes into wider integers, poison or not.
  if (Source.StoredPoison.count(opcodeOf(Origin))) {
    Found.Doubt = "it may only spread poison that the source keeps in memory, "
                  "which LangRef has no full model of";
    Found.Mechanism = "poison spreads through memory";
  }
}

bool Comparison::differ(const Twine &Place, std::string Expected,
                        std::string Actual) {
  Found.Place = Place.str();
  Found.Expected = std::move(Expected);
  Found.Actual = std::move(Actual);
  return false;
}

static bool isQuieted(const Lane &Before, const Lane &After, const Type *Ty) {
  if (!Ty || !Ty->isFloatingPointTy() || !Before.isFixed())
    return false;
  APFloat Number(Ty->getFltSemantics(), Before.Bits);
  return Number.isSignaling() &&
         Number.makeQuiet().bitcastToAPInt() == After.Bits;
}

/// Each value that the target has shown must be one that the source can give.
void Comparison::wantFromUndef(const Lane &Permitted, const Lane &Got) {
  if (!WithUses)
    WithUses = Source.Symbols;
  for (const APInt &Shown : {Got.Bits, Got.Bits ^ Got.unknown()})
    if (TermId Use = WithUses->useOfUndef(Permitted))
      Wanted.push_back({Use, Shown, Permitted.Unknown});
}

bool Comparison::compareLane(Lane Permitted, const Lane &Got, const Type *Ty,
                             const Twine &Place) {
  if (Permitted.width() != Got.width())
    Incomparable = (Place + " has another width").str();
  if (Permitted.isPoison() || Permitted.width() != Got.width())
    return true;
  if (Permitted.Provenance) {
    if (!Got.isPoison() && !compareObjects(Permitted, Got, Place))
      return false;
    // Translate the address to the other run's layout, where we can.
    auto Pointee = Source.Pointees.find(Permitted.Provenance);
    std::optional<uint64_t> Base;
    if (Pointee != Source.Pointees.end() && !Pointee->second.Name.empty() &&
        Target.AddressOf)
      Base = Target.AddressOf(Pointee->second.Name);
    Permitted = Base ? Lane(Permitted.Bits + *Base - Pointee->second.Address)
                     : Lane::partial(LaneState::Free, Permitted.Bits,
                                     APInt::getAllOnes(Got.width()));
  }
  if (Got.isPoison() || (Got.isUndef() && !Permitted.isUndef())) {
    Found.What = Symptom::NewPoison;
    if (Got.isPoison())
      blamePoison(Found, Source, Got.poisonOrigin());
    auto IsZeroOfEitherSign = [](const Lane &L) {
      return !L.isPoison() && L.unknown().isSignMask() &&
             L.Bits.isSubsetOf(L.unknown());
    };
    Found.OnlySignIsUndef =
        IsZeroOfEitherSign(Permitted) && IsZeroOfEitherSign(Got);
    if (Permitted.isUndef()) {
      Found.Doubt = "it only turns undef into poison, as LLVM knowingly does";
      Found.Mechanism = "undef becomes poison";
    }
  } else if (Permitted.Note == SurelyNonZero && Got.Bits.isZero()) {
    return differ(Place, "anything but zero", describeLane(Got, Ty));
  } else if (!((Permitted.Bits ^ Got.Bits) | Got.unknown())
                  .intersects(~Permitted.unknown())) {
    if (Permitted.term())
      Wanted.push_back({Permitted.term(), Got.Bits, Permitted.Unknown});
    else if (Permitted.isUndef() && Permitted.Tag)
      wantFromUndef(Permitted, Got);
    return true;
  } else if (isQuieted(Permitted, Got, Ty)) {
    Found.Doubt = "it only quiets a signaling NaN, as LangRef admits that some "
                  "back ends do";
  }
  return differ(Place, describeLane(Permitted, Ty), describeLane(Got, Ty));
}

bool Comparison::compareResult() {
  Found.Part = Source.How == Ending::Exited ? OutcomePart::ExitStatus
                                            : OutcomePart::Result;
  if (Source.How == Ending::Exited)
    return !Source.HasStatus || compareLane(Source.Result[0], Target.Result[0],
                                            nullptr, "the exit status");
  if (Source.Result.size() != Target.Result.size()) {
    Incomparable = "the result has another type";
    return true;
  }
  SmallVector<Type *, 4> Types = laneTypes(F.getReturnType());
  for (auto [Index, Permitted] : enumerate(Source.Result)) {
    auto Old = Source.Pointees.find(Permitted.Provenance),
         New = Target.Pointees.find(Target.Result[Index].Provenance);
    if (Old != Source.Pointees.end() && New != Target.Pointees.end() &&
        Old->second.IsAlive && !New->second.IsAlive)
      return differ("the result", "a pointer to an object that lives on",
                    "a pointer to one that is dead");
    if (compareLane(Permitted, Target.Result[Index], Types[Index],
                    "the result"))
      continue;
    if (Types.size() == 1)
      return false;
    Found.Part = OutcomePart::Element;
    Found.Element = Index;
    return differ("element " + Twine(Index) + " of the result",
                  describeValue(Source.Result, F.getReturnType()),
                  describeValue(Target.Result, F.getReturnType()));
  }
  return true;
}

/// The one type of number that \p M stores, if there is just one.
static Type *storedTypeIn(const Module &M) {
  SmallPtrSet<Type *, 2> Types;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (const auto *Store = dyn_cast<StoreInst>(&I))
        Types.insert(Store->getValueOperand()->getType()->getScalarType());
  return Types.size() == 1 ? *Types.begin() : nullptr;
}

/// Restates a difference in the byte \p At as one in the number around it,
/// where it is clear which that is.
bool Comparison::differInNumber(const Contents &A, const Contents &B,
                                uint64_t At, const Twine &Name) {
  Type *Ty = storedTypeIn(*F.getParent());
  unsigned Bits = Ty ? Ty->getScalarSizeInBits() : 0;
  if (!is_contained({16U, 32U, 64U}, Bits))
    return false;
  uint64_t Size = Bits / 8, Start = alignDown(At, Size);
  if (Start + Size > A.size() || !A.isPlain(Start, Size) ||
      !B.isPlain(Start, Size))
    return false;
  Found.Part = OutcomePart::StoredValue;
  return differ(
      formatv("the {0} at byte {1} of {2}", *Ty, Start, Name.str()),
      describeLane(A.merged(Start, Size, /*HideAddresses=*/false), Ty),
      describeLane(B.merged(Start, Size, /*HideAddresses=*/false), Ty));
}

bool Comparison::compareBytes(const Contents &A, const Contents &B,
                              uint64_t Shift, const Twine &Name) {
  if (A.Bytes == B.Bytes && A.isPlain(0, A.size()) && B.isPlain(0, B.size()))
    return true;
  for (uint64_t At = 0, Size = 0; At < A.size(); At += Size) {
    Size = 1;
    if (A.isPlain(At, 1) && B.isPlain(At + Shift, 1) &&
        A.Bytes[At] == B.Bytes[At + Shift])
      continue;
    // Compare a stored lane as one, for the sake of its term or its object.
    std::optional<Lane> Whole;
    if (A.Kinds[At] == ByteKind::Annotated && At + A.info(At).Count <= A.size())
      Whole = A.whole(At, A.info(At).Count);
    if (Whole)
      Size = A.info(At).Count;
    std::optional<Lane> Pointer =
        Whole && Whole->Provenance ? B.whole(At + Shift, Size) : std::nullopt;
    Found.Part = Size == 1 ? OutcomePart::StoredByte : OutcomePart::StoredValue;
    if (!compareLane(Whole ? *Whole : A.merged(At, 1, /*HideAddresses=*/true),
                     Pointer
                         ? *Pointer
                         : B.merged(At + Shift, Size, /*HideAddresses=*/false),
                     nullptr,
                     Twine(Size == 1 ? "byte " : "the value at byte ") +
                         Twine(At) + " of " + Name))
      return Size == 1 && Found.What == Symptom::WrongValue && !Shift
                 ? differInNumber(A, B, At, Name)
                 : false;
  }
  return true;
}

bool Comparison::compareRegion(const Region &Permitted, const Region &Got) {
  // Even what neither run wrote may have been given another initializer.
  if (Permitted.Data->size() == Got.Data->size())
    return compareBytes(*Permitted.Data, *Got.Data, 0, Permitted.Name);
  Incomparable = Permitted.Name + " has another size";
  return true;
}

bool Comparison::compareMemory() {
  for (auto [Index, Permitted] : enumerate(Source.Memory)) {
    auto SameName = [&](const Region &R) { return R.Name == Permitted.Name; };
    auto Got = Index < Target.Memory.size() && SameName(Target.Memory[Index])
                   ? Target.Memory.begin() + ptrdiff_t(Index)
                   : find_if(Target.Memory, SameName);
    if (Got == Target.Memory.end() && !Permitted.IfDiscarded)
      Incomparable = Permitted.Name + " is gone";
    else if (Got == Target.Memory.end()
                 ? Permitted.Written &&
                       !compareRegion(Permitted,
                                      {Permitted.Name, Permitted.IfDiscarded})
                 : !compareRegion(Permitted, *Got))
      return false;
  }
  return compareViews(Source.Escaped, Target.Escaped, "at the end");
}

/// Consumes \p Literal from \p Text. The sign of a NaN is free, so both may
/// have one that the other lacks. On a difference, both are left at it.
static bool consumeLiteral(StringRef &Literal, StringRef &Text) {
  while (!Literal.empty()) {
    for (StringRef *Side : {&Literal, &Text})
      if (Side->starts_with("-nan"))
        *Side = Side->drop_front();
    if (!Text.consume_front(Literal.take_front()))
      return false;
    Literal = Literal.drop_front();
  }
  return true;
}

bool Comparison::compareOutput() {
  Found.Part = OutcomePart::Output;
  StringRef All = Source.Output, Text = Target.Output, Literal;
  auto Differ = [&] {
    auto LineAt = [](StringRef Whole, StringRef Rest) {
      size_t At = Rest.empty() ? Whole.size() : Rest.data() - Whole.data();
      return quoted(Whole.substr(Whole.rfind('\n', At) + 1).split('\n').first);
    };
    size_t Line = StringRef(Target.Output).drop_back(Text.size()).count('\n');
    return differ("line " + Twine(Line + 1) + " of the output",
                  LineAt(All, Literal), LineAt(Target.Output, Text));
  };
  size_t Position = 0;
  for (const Hole &Gap : Source.Holes) {
    Literal = All.slice(Position, Gap.Position);
    Position = Gap.Position;
    if (!consumeLiteral(Literal, Text))
      return Differ();
    Text = Text.ltrim(' ');
    bool Negative = Text.consume_front("-");
    uint64_t Number = 0;
    if (Text.consumeInteger(Gap.Radix, Number))
      return Differ();
    if (!compareLane(Gap.Printed,
                     Lane(Gap.Printed.width(), Negative ? -Number : Number),
                     nullptr, "a printed number"))
      return false;
  }
  Literal = All.substr(Position);
  return (consumeLiteral(Literal, Text) &&
          (Text.empty() || Source.OutputCut)) ||
         Differ();
}

Answer Comparison::run(SolverBudget &Budget) {
  if (Source.How != Target.How) {
    Found.Part = OutcomePart::Ending;
    differ("how the run ends", describeOutcome(F, Source),
           describeOutcome(F, Target));
    return Found;
  }
  // What is buffered when a program aborts may never be written.
  bool Aborted = Source.How == Ending::Aborted;
  if (!compareEvents() ||
      (!Aborted && (!compareOutput() || !compareResult())) ||
      (!Aborted && Source.How != Ending::Exited && !compareMemory()) ||
      (!Aborted && !compareForThreads()) || !compareQuietCalls())
    return Found;
  // A pass may drop one that does nothing.
  if (Source.HandlersForExit != Target.HandlersForExit)
    Incomparable = "it registers other handlers for the program's exit";
  if (!Incomparable.empty())
    return Unknown{Drop::Undecided, Incomparable};
  Satisfiable Explained =
      Wanted.size() == Source.Path.size()
          ? Satisfiable::Yes
          : (WithUses ? *WithUses : Source.Symbols).satisfiable(Wanted, Budget);
  if (Explained == Satisfiable::Yes)
    return Passes();
  if (Explained == Satisfiable::Unknown)
    return Unknown{
        Drop::Undecided,
        "the solver could not tell whether some choice gives the result"};
  Found.Part = OutcomePart::Choices;
  differ("the outcome as a whole",
         "one in which all uses of a frozen or unspecified value agree",
         describeOutcome(F, Target));
  return Found;
}

Answer dissent::compareOutcomes(const Function &F, ArrayRef<Outcome> Paths,
                                const Outcome &Actual, SolverBudget &Budget) {
  std::optional<Failure> First;
  std::optional<Unknown> Undecided;
  for (const Outcome &Path : Paths) {
    Answer Own = Comparison(F, Path, Actual).run(Budget);
    if (Own.passes())
      return Own;
    if (Own.unknown())
      Undecided = *Own.unknown();
    // One doubtful explanation makes the whole mismatch doubtful.
    // Otherwise the path with the same effects says best what is wrong.
    else if (!First || !Own.failure()->Doubt.empty() ||
             (First->Doubt.empty() && First->What == Symptom::ChangedEffects &&
              Own.failure()->What != Symptom::ChangedEffects))
      First = std::move(*Own.failure());
  }
  if (Undecided)
    return *Undecided;
  First->Printed = Actual.Output;
  if (Paths.size() > 1)
    First->Opinions = formatv(
        "the source has {0} paths, by its free choices, and none gives that",
        Paths.size());
  return *First;
}

bool dissent::sameShape(const Type *A, const Type *B) {
  if (A == B)
    return true;
  if (A->getTypeID() != B->getTypeID())
    return false;
  bool Alike = true;
  if (A->isFunctionTy())
    Alike = A->isFunctionVarArg() == B->isFunctionVarArg();
  else if (const auto *Struct = dyn_cast<StructType>(A))
    Alike = Struct->isPacked() == cast<StructType>(B)->isPacked();
  else if (A->isArrayTy() || A->isVectorTy())
    Alike = laneCount(A) == laneCount(B);
  else if (!A->isFloatingPointTy())
    Alike = printed(*A) == printed(*B);
  return Alike && equal(A->subtypes(), B->subtypes(), sameShape);
}
