//===- TargetCalls.cpp - Calls of a target's own intrinsics ---------------===//
//
// The processor says what they compute. Nothing says what they make of poison,
// and LLVM's folds take them to work lane by lane. So the reference gives up
// each lane that an open one can change, and a witness takes open lanes for the
// numbers that a register would hold.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"
#include "interpreter/instructions/processor/LoneIntrinsic.h"
#include "program/Targets.h"

using namespace dissent;

static bool isEnabled(Domain &D, const Lane &Mask) {
  Lane Own = D.isWitness() ? D.freeze(Mask) : D.expose(Mask);
  return D.resolve(D.slice(Own, Own.width() - 1, 1), "a mask lane").isOne();
}

static Lanes accessMasked(Machine &M, const CallBase &Call, IntrinsicKind Kind,
                          Rows X) {
  bool Stores = Kind == IntrinsicKind::MaskedStore;
  // Only maskmovdqu has its pointer last.
  bool PointerIsFirst = Call.getArgOperand(0)->getType()->isPointerTy();
  unsigned Data = PointerIsFirst ? 2 : 0;
  Type *Ty = Stores ? Call.getArgOperand(Data)->getType() : Call.getType();
  Type *Element = Ty->getScalarType();
  unsigned Width = Element->getScalarSizeInBits();
  Lanes Result(Stores ? 0 : laneCount(Ty), Lane(Width, 0));
  for (size_t I = 0; I < X[1].size() && !M.D.stopped(); ++I) {
    if (!isEnabled(M.D, X[1][I]) || M.D.stopped())
      continue;
    Lane At = Memory::advance(X[2 - Data][0], I * Width / 8);
    if (Stores)
      M.Mem.store(At, X[Data][I], Element, 1);
    else
      Result[I] = M.Mem.load(At, Element, 1).front();
  }
  return Result;
}

static Lanes gather(Machine &M, const CallBase &Call, Rows X) {
  enum Operand { Old, Base, Indices, Mask, Scale };
  Type *Element = Call.getType()->getScalarType();
  uint64_t Factor = X[Scale][0].Bits.getZExtValue();
  if (!is_contained({1U, 2U, 4U, 8U}, Factor))
    M.D.unsupported("a gather has a scale that no instruction can have");
  // The lanes for which there is no index are cleared.
  Lanes Result(X[Old].size(), Lane(Element->getScalarSizeInBits(), 0));
  for (auto [Out, Kept, Index, Bit] :
       zip(Result, X[Old], X[Indices], X[Mask])) {
    Out = Kept;
    if (!isEnabled(M.D, Bit))
      continue;
    APInt Number =
        M.D.resolve(M.D.isWitness() ? M.D.freeze(Index) : Index, "an index");
    if (!M.D.stopped())
      Out =
          M.Mem
              .load(Memory::advance(X[Base][0], Number.getSExtValue() * Factor),
                    Element, 1)
              .front();
  }
  return Result;
}

/// Any NaN, if \p L is one.
static Lane loosenNaN(Domain &D, const Lane &L, const fltSemantics &Format) {
  if (!APFloat(Format, L.Bits).isNaN())
    return L;
  D.Run.MadeChoice = true;
  Lane Any =
      Lane::partial(LaneState::Free, APFloat::getQNaN(Format).bitcastToAPInt(),
                    ~APFloat::getInf(Format).bitcastToAPInt());
  Any.Note = SurelyNaN;
  return Any;
}

static Expected<Lanes> runAlone(Domain &D, LoneIntrinsic &Lone, Type *Ty,
                                IntrinsicKind Kind, Rows X, bool Freezes) {
  LoneIntrinsic::Numbers Operands;
  SmallVector<unsigned> Free, Undefined;
  bool ChoiceIsFixed = Kind == IntrinsicKind::Selects;
  for (const ArrayRef<Lane> &Row : X)
    for (const Lane &Given : Row) {
      Lane L = Freezes ? D.freeze(Given) : D.expose(Given);
      if (!L.isFixed()) {
        (L.isFree() ? Free : Undefined).push_back(Operands.size());
        ChoiceIsFixed &= &Row != &X.back();
      }
      Operands.push_back(L.Bits.getZExtValue());
    }
  if (!Undefined.empty())
    D.Run.MayBreak = "a poison or undef lane may spoil the whole result of a "
                     "target's intrinsic";
  // A free choice may be of a lane that is poison.
  if (size_t Data = Operands.size() - X.back().size();
      Kind == IntrinsicKind::Selects && !Undefined.empty() &&
      Undefined[0] < Data)
    append_range(Undefined, make_filter_range(Free, [&](unsigned Index) {
                   return Index >= Data;
                 }));
  Expected<LoneIntrinsic::Numbers> Numbers = Lone.run(Operands);
  if (!Numbers)
    return Numbers.takeError();
  SmallVector<Type *, 4> Types = laneTypes(Ty);
  Lanes Result;
  for (auto [Number, Scalar] : zip(*Numbers, Types)) {
    Lane &L = Result.emplace_back(Scalar->getScalarSizeInBits(), Number);
    if ((Kind == IntrinsicKind::Floats || Kind == IntrinsicKind::Estimates) &&
        D.isReference())
      L = loosenNaN(D, L, Scalar->getFltSemantics());
  }
  for (SmallVector<unsigned> *Open : {&Free, &Undefined}) {
    if (Open->empty())
      continue;
    LoneIntrinsic::LaneSet Now = 0,
                           Ever = Kind == IntrinsicKind::Sums ? ~0ULL : 0;
    if (Error E = Lone.changedBy(*Open, Operands).moveInto(Now))
      return E;
    if (!Ever && !ChoiceIsFixed)
      if (Error E = Lone.everChangedBy(*Open).moveInto(Ever))
        return E;
    D.Run.MadeChoice = true;
    for (auto [Index, L] : enumerate(Result))
      if ((Now | Ever) >> Index & 1)
        L = Open == &Undefined ? D.uncertainPoison(L.width())
                               : Lane::partial(LaneState::Free, L.Bits,
                                               APInt::getAllOnes(L.width()));
  }
  return Result;
}

std::optional<Lanes> Machine::callTargetIntrinsic(const CallBase &Call,
                                                  Intrinsic::ID Id, Rows X) {
  const IntrinsicRow *Row = findIntrinsicRow(Id);
  // LLVM's tests often name no target. Lanes are numbered from the low end.
  if (!Row || Layout.isBigEndian())
    return std::nullopt;
  auto Refuse = [&](const Twine &Why) {
    D.unsupported("@" + Call.getCalledOperand()->getName() +
                  " is not modelled: " + Why);
    return Lanes();
  };
  if (Row->Kind == IntrinsicKind::Sums && !Row->Overloads.empty() &&
      !listsName(Row->Overloads, Call.getCalledOperand()->getName().substr(
                                     Intrinsic::getBaseName(Id).size() + 1)))
    return Refuse("at these types, a part of its result is undefined");
  if (isa<FPMathOperator>(Call) && Call.getFastMathFlags().any())
    return Refuse("it has fast-math flags");
  if (FP.MayFlush && any_of(Call.args(), [](const Use &Each) {
        return Each->getType()->isFPOrFPVectorTy();
      }))
    return Refuse("denormal-fp-math may flush its operands");
  if (const Triple &Target = Program.getTargetTriple();
      Row->Kind == IntrinsicKind::Estimates && !Target.empty() &&
      !isHost(Target))
    return Refuse("the code would run on another processor than this one");
  if (Row->Kind == IntrinsicKind::Load)
    return Mem.load(X[0][0], Call.getType(), 1);
  if (Row->Kind == IntrinsicKind::Gather)
    return gather(*this, Call, X);
  if (Row->Kind > IntrinsicKind::Load)
    return accessMasked(*this, Call, Row->Kind, X);
  LoneIntrinsic *&Lone = LoneIntrinsics[&Call];
  if (!Lone)
    if (Error E = LoneIntrinsic::of(Call, *Row).moveInto(Lone))
      return Refuse(toString(std::move(E)));
  // An analysis may claim anything of poison, so who watches must see that.
  Expected<Lanes> Result =
      runAlone(D, *Lone, Call.getType(), Row->Kind, X,
               /*Freezes=*/D.isWitness() && !Options.Observe);
  return Result ? std::move(*Result) : Refuse(toString(Result.takeError()));
}
