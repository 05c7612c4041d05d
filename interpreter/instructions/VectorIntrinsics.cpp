//===- VectorIntrinsics.cpp - Reductions, masks and predication -----------===//

#include "interpreter/Machine.h"
#include "llvm/ADT/SetVector.h"

using namespace dissent;

namespace {
struct Reduction {
  Intrinsic::ID Id;
  std::optional<IntOp> Integer;
  FloatOp Float;
};

/// One call of a vector intrinsic.
class VectorCall {
public:
  VectorCall(Machine &M, const CallBase &Call, Rows X)
      : M(M), D(M.D), Call(Call), Ty(Call.getType()), X(X) {}

  std::optional<Lanes> shuffle(Intrinsic::ID Id);
  std::optional<Lanes> onMasks(Intrinsic::ID Id);
  std::optional<Lanes> maskedAccess(Intrinsic::ID Id);
  /// Partial reductions and histograms.
  std::optional<Lanes> update(Intrinsic::ID Id);
  std::optional<Lanes> reduce(Intrinsic::ID Id, ArrayRef<Lane> Row);
  std::optional<Lanes> predicated(const VPIntrinsic &VP);
  /// For a result whose lanes were only moved.
  Lanes withMathFlags(Lanes Result) {
    M.applyMathFlags(Result, Call);
    return Result;
  }

private:
  uint64_t number(const Lane &L) {
    return D.resolve(L, "an operand").getLimitedValue();
  }
  SmallVector<bool> enabledLanes(ArrayRef<Lane> Mask, uint64_t Length = ~0ULL);
  Lanes access(unsigned PointerIndex, ArrayRef<bool> Enabled, Lanes Row,
               bool IsStore, std::optional<uint64_t> Stride, bool Compact);
  Lanes predicatedAccess(const VPIntrinsic &VP, unsigned PointerIndex,
                         ArrayRef<bool> Enabled);
  std::optional<Lane> predicatedLane(const VPIntrinsic &VP, ArrayRef<Lane> L);
  FastMathFlags math() const {
    return isa<FPMathOperator>(Call) ? Call.getFastMathFlags()
                                     : FastMathFlags();
  }

  Machine &M;
  Domain &D;
  const CallBase &Call;
  Type *Ty;
  Rows X;
};
} // namespace

static constexpr Reduction Reductions[] = {
    {Intrinsic::vector_reduce_add, IntOp::Add},
    {Intrinsic::vector_reduce_mul, IntOp::Mul},
    {Intrinsic::vector_reduce_and, IntOp::And},
    {Intrinsic::vector_reduce_or, IntOp::Or},
    {Intrinsic::vector_reduce_xor, IntOp::Xor},
    {Intrinsic::vector_reduce_smin, IntOp::SMin},
    {Intrinsic::vector_reduce_smax, IntOp::SMax},
    {Intrinsic::vector_reduce_umin, IntOp::UMin},
    {Intrinsic::vector_reduce_umax, IntOp::UMax},
    {Intrinsic::vector_reduce_fadd, {}, FloatOp::Add},
    {Intrinsic::vector_reduce_fmul, {}, FloatOp::Mul},
    {Intrinsic::vector_reduce_fmin, {}, FloatOp::MinNum},
    {Intrinsic::vector_reduce_fmax, {}, FloatOp::MaxNum},
    {Intrinsic::vector_reduce_fminimum, {}, FloatOp::Minimum},
    {Intrinsic::vector_reduce_fmaximum, {}, FloatOp::Maximum},
};

/// \p Row holds the start value, if there is one, and then the lanes.
std::optional<Lanes> VectorCall::reduce(Intrinsic::ID Id, ArrayRef<Lane> Row) {
  const auto *Kind =
      find_if(Reductions, [&](const Reduction &R) { return R.Id == Id; });
  // The verifier lets fminimum and fmaximum have integers.
  if (Kind == std::end(Reductions) ||
      Kind->Integer.has_value() != Call.getType()->isIntegerTy())
    return std::nullopt;
  FloatOperator Op = FloatOperator::make(Kind->Float, Ty, Ty, math());
  // The lanes of a minimum may be taken in any order, and a signaling NaN
  // turns into a quiet one at a different point in each.
  if ((Op.Op == FloatOp::MinNum || Op.Op == FloatOp::MaxNum) && D.isReference())
    for (const Lane &L : Row)
      if (!L.isPoison() && M.FP.exclude(L, *Op.In, fcSNan).isPoison())
        return Lanes{D.uncertainPoison(Op.Width)};
  Lanes Result = {Row.front()};
  for (const Lane &L : Row.drop_front())
    Result[0] = Kind->Integer ? D.integer(*Kind->Integer, Result[0], L)
                              : M.FP.apply(Op, {Result[0], L});
  if (Row.size() == 1)
    M.applyMathFlags(Result, Call);
  return Result;
}

/// Whether nothing but the sum of its lanes becomes of \p Partial.
static bool isOnlyAddedUp(const CallBase &Partial) {
  SmallSetVector<const User *, 8> Reached;
  Reached.insert(&Partial);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (const User *Each : Reached[Next]->users()) {
      const auto *Call = dyn_cast<IntrinsicInst>(Each);
      Intrinsic::ID Id = Call ? Call->getIntrinsicID() : 0;
      if (isa<PHINode>(Each) || Id == Intrinsic::vector_partial_reduce_add)
        Reached.insert(Each);
      else if (Id != Intrinsic::vector_reduce_add)
        return false;
    }
  return none_of(Reached, [](const User *Each) {
    return cast<Instruction>(Each)->hasPoisonGeneratingAnnotations();
  });
}

std::optional<Lanes> VectorCall::update(Intrinsic::ID Id) {
  // Which lane gets which term is unspecified, so only a witness can choose. No
  // machine takes this way, so it shows code that relies on the usual one.
  if (Id == Intrinsic::vector_partial_reduce_add &&
      (D.isWitness() || isOnlyAddedUp(Call))) {
    Lanes Result(X[0]);
    for (const Lane &Term : X[1])
      Result.back() = D.integer(IntOp::Add, Result.back(), Term);
    return Result;
  }
  if (Id != Intrinsic::experimental_vector_histogram_add)
    return std::nullopt;
  Type *Element = Call.getArgOperand(1)->getType();
  uint64_t Usual = M.Layout.getABITypeAlign(Element).value();
  for (auto [Pointer, IsEnabled] : zip(X[0], enabledLanes(X[2]))) {
    // LangRef gives it no alignment, and LLVM's expansion assumes that one.
    if (IsEnabled && !D.isWitness() && Pointer.isFixed() &&
        !M.Mem.misaligned(Pointer, Usual).Bits.isZero())
      D.unsupported("a histogram of misaligned elements is not modelled");
    if (IsEnabled && !D.stopped())
      M.Mem.store(Pointer,
                  D.integer(IntOp::Add, M.Mem.load(Pointer, Element, 1).front(),
                            X[1][0]),
                  Element, 1);
  }
  return Lanes();
}

std::optional<Lanes> VectorCall::shuffle(Intrinsic::ID Id) {
  Lanes Result;
  size_t Count = laneCount(Ty);
  switch (Id) {
  case Intrinsic::vector_reverse:
    return Lanes(reverse(X[0]));
  case Intrinsic::stepvector:
    for (size_t I = 0; I < Count; ++I)
      Result.emplace_back(Ty->getScalarSizeInBits(), I);
    return Result;
  case Intrinsic::vector_splice_left:
  case Intrinsic::vector_splice_right: {
    uint64_t Offset = number(X[2][0]);
    if (Offset > Count)
      return M.poisonOf(Ty);
    Result.append(X[0].begin(), X[0].end());
    Result.append(X[1].begin(), X[1].end());
    return Lanes(ArrayRef(Result).slice(
        Id == Intrinsic::vector_splice_left ? Offset : Count - Offset, Count));
  }
  case Intrinsic::vector_extract:
  case Intrinsic::vector_insert: {
    bool Inserts = Id == Intrinsic::vector_insert;
    Type *Part = Inserts ? Call.getArgOperand(1)->getType() : Ty;
    uint64_t First = number(X.back()[0]) * (Part->isScalableTy() ? VScale : 1);
    if (First + laneCount(Part) > X[0].size())
      return M.poisonOf(Ty);
    if (!Inserts)
      return Lanes(X[0].slice(First, Count));
    Result.assign(X[0].begin(), X[0].end());
    copy(X[1], Result.begin() + First);
    return Result;
  }
  case Intrinsic::vector_interleave2:
  case Intrinsic::vector_interleave3:
  case Intrinsic::vector_interleave4:
  case Intrinsic::vector_interleave5:
  case Intrinsic::vector_interleave6:
  case Intrinsic::vector_interleave7:
  case Intrinsic::vector_interleave8:
    for (size_t I = 0; I < Count; ++I)
      Result.push_back(X[I % X.size()][I / X.size()]);
    return Result;
  case Intrinsic::vector_deinterleave2:
  case Intrinsic::vector_deinterleave3:
  case Intrinsic::vector_deinterleave4:
  case Intrinsic::vector_deinterleave5:
  case Intrinsic::vector_deinterleave6:
  case Intrinsic::vector_deinterleave7:
  case Intrinsic::vector_deinterleave8: {
    size_t Parts = Ty->getStructNumElements(), Length = Count / Parts;
    for (size_t I = 0; I < Count; ++I)
      Result.push_back(X[0][I % Length * Parts + I / Length]);
    return Result;
  }
  default:
    return std::nullopt;
  }
}

std::optional<Lanes> VectorCall::onMasks(Intrinsic::ID Id) {
  unsigned Width = Ty->getScalarSizeInBits();
  Lanes Result;
  switch (Id) {
  case Intrinsic::get_active_lane_mask: {
    unsigned Wide = X[0][0].width() + 32;
    for (size_t I = 0; I < laneCount(Ty); ++I)
      Result.push_back(D.compare(
          CmpInst::ICMP_ULT,
          D.integer(IntOp::Add, D.resize(X[0][0], Wide), Lane(Wide, I)),
          D.resize(X[1][0], Wide)));
    return Result;
  }
  case Intrinsic::experimental_get_vector_length: {
    // A target may give fewer lanes, so only a witness can choose.
    if (D.isReference())
      return std::nullopt;
    uint64_t Most = number(X[1][0]) * (number(X[2][0]) ? VScale : 1);
    return Lanes{D.resize(
        D.integer(IntOp::UMin, X[0][0], Lane(X[0][0].width(), Most)), Width)};
  }
  case Intrinsic::experimental_cttz_elts: {
    Lane First = number(X[1][0]) ? D.poison(Width) : Lane(Width, X[0].size());
    for (size_t I = X[0].size(); I--;)
      First = D.select(
          D.compare(CmpInst::ICMP_NE, X[0][I], Lane(X[0][I].width(), 0)),
          Lane(Width, I), First);
    return Lanes{First};
  }
  case Intrinsic::experimental_vector_compress: {
    if (any_of(X[1], std::mem_fn(&Lane::isPoison)))
      return M.poisonOf(Ty);
    if (!all_of(X[1], std::mem_fn(&Lane::isFixed)))
      return std::nullopt;
    for (auto [L, IsKept] : zip(X[0], enabledLanes(X[1])))
      if (IsKept)
        Result.push_back(L);
    append_range(Result, X[2].drop_front(Result.size()));
    return Result;
  }
  case Intrinsic::experimental_vector_extract_last_active:
    Result = {X[2][0]};
    for (auto [L, Active] : zip(X[0], X[1]))
      Result[0] = D.select(Active, L, Result[0]);
    return Result;
  default:
    return std::nullopt;
  }
}

SmallVector<bool> VectorCall::enabledLanes(ArrayRef<Lane> Mask,
                                           uint64_t Length) {
  SmallVector<bool> Enabled;
  for (auto [Index, L] : enumerate(Mask)) {
    if (Index < Length && D.isWitness() && !L.isFixed())
      D.relyOnOpenRule("a poison lane in a mask is undefined behaviour");
    Enabled.push_back(Index < Length && D.resolve(L, "a mask lane").isOne());
  }
  return Enabled;
}

/// Loads into, or stores, the enabled lanes of \p Row. Without a stride, each
/// lane has a pointer of its own. \p Compact leaves no gap for a disabled lane.
Lanes VectorCall::access(unsigned PointerIndex, ArrayRef<bool> Enabled,
                         Lanes Row, bool IsStore,
                         std::optional<uint64_t> Stride, bool Compact) {
  Type *Element =
      (IsStore ? Call.getArgOperand(0)->getType() : Ty)->getScalarType();
  if (M.Mem.widthOf(Element) % 8)
    D.unsupported("masked accesses to lanes that share bytes are not modelled");
  // LangRef does not say, so neither side may rely on an answer.
  if (Stride && !D.isWitness() && X[PointerIndex][0].isPoison() &&
      !is_contained(Enabled, true))
    D.unsupported("a masked access of no lanes through a poison or misaligned "
                  "pointer is not modelled");
  uint64_t Offset = 0;
  for (size_t I = 0; I < Row.size() && !D.stopped(); ++I) {
    if (Enabled[I]) {
      // The align attribute has made a misaligned pointer poison already.
      Lane Pointer = Stride ? Memory::advance(X[PointerIndex][0], Offset)
                            : X[PointerIndex][I];
      if (IsStore)
        M.Mem.store(Pointer, Row[I], Element, 1);
      else
        Row[I] = M.Mem.load(Pointer, Element, 1).front();
    }
    if (Enabled[I] || !Compact)
      Offset += Stride.value_or(0);
  }
  return IsStore ? Lanes() : Row;
}

std::optional<Lanes> VectorCall::maskedAccess(Intrinsic::ID Id) {
  bool Compact = Id == Intrinsic::masked_expandload ||
                 Id == Intrinsic::masked_compressstore;
  bool Scattered =
      Id == Intrinsic::masked_gather || Id == Intrinsic::masked_scatter;
  if (!Compact && !Scattered && Id != Intrinsic::masked_load &&
      Id != Intrinsic::masked_store)
    return std::nullopt;
  bool IsStore = Ty->isVoidTy();
  ArrayRef<Lane> Row = X[IsStore ? 0 : 2];
  return access(IsStore, enabledLanes(X[1 + IsStore]), Lanes(Row), IsStore,
                Scattered ? std::nullopt
                          : std::optional<uint64_t>(Row[0].width() / 8),
                Compact);
}

Lanes VectorCall::predicatedAccess(const VPIntrinsic &VP, unsigned PointerIndex,
                                   ArrayRef<bool> Enabled) {
  bool IsStore = Ty->isVoidTy();
  Lanes Row = IsStore ? Lanes(X[0]) : M.poisonOf(Ty);
  std::optional<uint64_t> Stride = Row[0].width() / 8;
  if (Call.getArgOperand(PointerIndex)->getType()->isVectorTy())
    Stride.reset();
  else if (VPIntrinsic::getMaskParamPos(VP.getIntrinsicID()) !=
           PointerIndex + 1)
    Stride = D.resolve(X[PointerIndex + 1][0], "the stride").getSExtValue();
  // Unlike a masked access, one without an align attribute has the ABI
  // alignment: of the vector if it is contiguous, and else of an element.
  Type *Vector = IsStore ? Call.getArgOperand(0)->getType() : Ty;
  bool Contiguous = Stride && VPIntrinsic::getMaskParamPos(
                                  VP.getIntrinsicID()) == PointerIndex + 1;
  if (!Call.getParamAlign(PointerIndex) && !D.isWitness())
    for (auto [Index, IsEnabled] : enumerate(Enabled)) {
      Lane Pointer = !Stride
                         ? X[PointerIndex][Index]
                         : Memory::advance(X[PointerIndex][0],
                                           Contiguous ? 0 : Index * *Stride);
      Align Needed = M.Layout.getABITypeAlign(
          Contiguous ? Vector : Vector->getScalarType());
      if (IsEnabled && Pointer.isFixed() &&
          M.Mem.misaligned(Pointer, Needed.value()).Bits.isOne())
        D.undefined("the pointer is not aligned to " + Twine(Needed.value()));
    }
  return access(PointerIndex, Enabled, Row, IsStore, Stride, false);
}

std::optional<Lane> VectorCall::predicatedLane(const VPIntrinsic &VP,
                                               ArrayRef<Lane> L) {
  Type *From = Call.getArgOperand(0)->getType();
  if (const auto *Compare = dyn_cast<VPCmpIntrinsic>(&VP)) {
    if (!From->isFPOrFPVectorTy())
      return D.compare(Compare->getPredicate(), L[0], L[1]);
    FloatOperator Op = FloatOperator::make(FloatOp::Compare, From, Ty, math());
    Op.Immediate = Compare->getPredicate();
    return M.FP.apply(Op, L);
  }
  if (std::optional<unsigned> Opcode = VP.getFunctionalOpcode())
    return M.operateOnLane(*Opcode, From, Ty, math(), L);
  SmallVector<ArrayRef<Lane>> Operands(L.begin(), L.end());
  if (std::optional<Intrinsic::ID> Id = VP.getFunctionalIntrinsicID())
    if (std::optional<Lanes> Result = M.callElementwise(Call, *Id, Operands))
      return Result->front();
  return std::nullopt;
}

std::optional<Lanes> VectorCall::predicated(const VPIntrinsic &VP) {
  Intrinsic::ID Id = VP.getIntrinsicID();
  unsigned LengthIndex = VPIntrinsic::getVectorLengthParamPos(Id).value_or(0);
  std::optional<unsigned> MaskIndex = VPIntrinsic::getMaskParamPos(Id);
  ArrayRef<Lane> Mask = X[MaskIndex.value_or(0)];
  uint64_t Length = number(X[LengthIndex][0]);
  if (Length > Mask.size())
    D.undefined("the explicit vector length exceeds the vector");
  if (D.stopped())
    return Lanes();

  Lanes Result = M.poisonOf(Ty);
  if (Id == Intrinsic::vp_select || Id == Intrinsic::vp_merge) {
    for (size_t I = 0; I < Result.size(); ++I)
      if (I < Length || Id == Intrinsic::vp_merge)
        Result[I] = I < Length ? D.select(X[0][I], X[1][I], X[2][I]) : X[2][I];
    return withMathFlags(Result);
  }
  if (!MaskIndex)
    return std::nullopt;
  SmallVector<bool> Enabled = enabledLanes(Mask, Length);
  if (std::optional<unsigned> Pointer =
          VPIntrinsic::getMemoryPointerParamPos(Id))
    return withMathFlags(predicatedAccess(VP, *Pointer, Enabled));
  if (isa<VPReductionIntrinsic>(VP)) {
    Lanes Row(X[0]);
    for (auto [L, On] : zip(X[1], Enabled))
      if (On)
        Row.push_back(L);
    return reduce(VP.getFunctionalIntrinsicID().value_or(0), Row);
  }
  if (!Ty->isVectorTy())
    return std::nullopt;
  for (size_t I = 0; I < Length; ++I) {
    if (!Enabled[I])
      continue;
    if (Id == Intrinsic::experimental_vp_reverse) {
      Result[I] = X[0][Length - 1 - I];
    } else if (Id == Intrinsic::experimental_vp_splice) {
      int64_t Offset = X[2][0].Bits.getSExtValue();
      uint64_t FirstLength = number(X[4][0]);
      uint64_t At = I + Offset + (Offset < 0 ? FirstLength : 0);
      if (At < FirstLength + Length && FirstLength <= X[0].size())
        Result[I] = At < FirstLength ? X[0][At] : X[1][At - FirstLength];
    } else {
      Lanes Column;
      for (auto [Index, Row] : enumerate(X))
        if (Index != LengthIndex && Index != *MaskIndex && !Row.empty())
          Column.push_back(Row[Row.size() == 1 ? 0 : I]);
      std::optional<Lane> L = predicatedLane(VP, Column);
      if (!L)
        return std::nullopt;
      Result[I] = *L;
    }
  }
  return Id == Intrinsic::experimental_vp_reverse ||
                 Id == Intrinsic::experimental_vp_splice
             ? withMathFlags(Result)
             : Result;
}

std::optional<Lanes> Machine::callVectorIntrinsic(const CallBase &Call,
                                                  Intrinsic::ID Id, Rows X) {
  VectorCall Vector(*this, Call, X);
  if (const auto *VP = dyn_cast<VPIntrinsic>(&Call))
    return Vector.predicated(*VP);
  for (auto Family : {&VectorCall::maskedAccess, &VectorCall::shuffle,
                      &VectorCall::onMasks, &VectorCall::update})
    if (std::optional<Lanes> Result = (Vector.*Family)(Id))
      return Vector.withMathFlags(std::move(*Result));
  Lanes All;
  for (ArrayRef<Lane> Row : X)
    append_range(All, Row);
  return Vector.reduce(Id, All);
}
