//===- Shadows.cpp - Terms beside the values of a run ---------------------===//

#include "interpreter/symbolic/Shadows.h"

using namespace dissent;

/// Past the first, later values count as constants. The second is for each
/// pointer of an input.
static constexpr size_t MaxExpressions = 20'000, VariableBytes = 64;

bool Shadows::matches(const Lane &L) const {
  if (!L.Shadow || L.Shadow >= All.size() || L.isUndef())
    return false;
  const Shadow &Own = All[L.Shadow];
  const APInt &Value = Table[Own.Value].Value;
  return Value.getBitWidth() == L.width() &&
         Table[Own.IsPoison].Value.isOne() == L.isPoison() &&
         (L.isPoison() || Value == L.Bits);
}

void Shadows::test(ArrayRef<Lane> Row) {
  for (const Lane &L : Row) {
    Tested += L.Shadow != 0;
    Wrong += L.Shadow && !L.isUndef() && !matches(L);
  }
}

Shadow Shadows::of(const Lane &L) {
  return matches(L) ? All[L.Shadow]
                    : Shadow{Table.constant(L.Bits), L.isPoison(), L.isUndef()};
}

bool Shadows::follows(ArrayRef<Lane> X) const {
  return Table.size() < MaxExpressions &&
         any_of(X, [](const Lane &L) { return L.Shadow; });
}

ShadowId Shadows::add(const Shadow &New) {
  All.push_back(New);
  return All.size() - 1;
}

void Shadows::note(Condition::Kind Is, ExpressionId Holds,
                   const Instruction *At) {
  if (Table[Holds].Is == Expression::Constant)
    return;
  if (Is != Condition::Check && Table[Holds].Value.isZero())
    Holds = Table.negate(Holds);
  constexpr size_t Compared = 16;
  if (none_of(ArrayRef(Conditions).take_back(Compared),
              [&](const Condition &Old) {
                return Old.Holds == Holds && Old.Is == Is;
              }))
    Conditions.push_back({Is, Holds, At});
}

ShadowId Shadows::bind(Origin From, const Lane &L, bool MayBePoison) {
  ShadowId &Known = Variables[From];
  if (!Known)
    Known = add({Table.variable(L.Bits),
                 MayBePoison ? Table.variable(APInt(1, L.isPoison()))
                             : ExpressionId(L.isPoison())});
  return Known;
}

void Shadows::bindArgument(const Argument &Parameter,
                           MutableArrayRef<Lane> Row) {
  if (Parameter.getType()->isScalableTy())
    return;
  for (auto [Index, L, Ty] : enumerate(Row, laneTypes(Parameter.getType())))
    if (!Ty->isPointerTy() && !L.isUndef())
      L.Shadow =
          bind({true, Parameter.getArgNo(), Index}, L,
               VariesPoison && !Parameter.hasAttribute(Attribute::NoUndef));
}

void Shadows::bindBuffer(const Input &In, unsigned Index, Contents &Data) {
  SmallVector<uint64_t> Starts = {0};
  for (const Actual &Given : In.Arguments)
    if (!Given.Value && Given.BufferIndex == Index)
      Starts.push_back(Given.Offset);
  for (uint64_t Start : Starts)
    for (uint64_t At = Start; At < Data.size() && At - Start < VariableBytes;
         ++At) {
      Lane Byte(8, Data.Bytes[At]);
      Byte.Shadow = bind({false, Index, At}, Byte, /*MayBePoison=*/false);
      Data.write(At, Byte);
    }
}

Input Shadows::withValues(const Function &F, Input In,
                          const std::map<ExpressionId, APInt> &Values) const {
  auto ValueOf = [&](ExpressionId Id) {
    auto Given = Values.find(Id);
    return Given == Values.end() ? Table[Id].Value : Given->second;
  };
  std::map<unsigned, Lanes> Rows;
  for (auto [From, Id] : Variables) {
    Lane L(ValueOf(All[Id].Value));
    if (ValueOf(All[Id].IsPoison).isOne())
      L.State = LaneState::Poison;
    if (From.IsArgument)
      Rows[From.Index].push_back(std::move(L));
    else
      In.Buffers[From.Index].Bytes[From.Position] = L.Bits.getZExtValue();
  }
  for (const auto &[Index, Row] : Rows)
    if (Type *Ty = F.getArg(Index)->getType(); Row.size() == laneCount(Ty))
      In.Arguments[Index].Value = toConstant(Row, Ty);
  return In;
}

ShadowId Shadows::integer(const IntOperator &Op, ArrayRef<Lane> X,
                          const Instruction *At) {
  if (!follows(X))
    return 0;
  SmallVector<ExpressionId, 3> Values;
  Shadow Result{};
  for (const Lane &L : X) {
    Shadow Own = of(L);
    Values.push_back(Own.Value);
    Result.IsPoison = Table.either(Result.IsPoison, Own.IsPoison);
    Result.IsFree = Table.either(Result.IsFree, Own.IsFree);
  }
  if (Op.isDivision()) {
    auto Is = [&](unsigned Index, const APInt &Number) {
      return Table.either(of(X[Index]).IsPoison,
                          Table.compare(CmpInst::ICMP_EQ, Values[Index],
                                        Table.constant(Number)));
    };
    ExpressionId Traps = Is(1, APInt::getZero(Op.Width));
    if (Op.Op == IntOp::SDiv || Op.Op == IntOp::SRem)
      Traps = Table.either(Traps,
                           Table.both(Is(0, APInt::getSignedMinValue(Op.Width)),
                                      Is(1, APInt::getAllOnes(Op.Width))));
    note(Condition::Check, Table.negate(Traps), At);
  }
  Result.Value = Table.integer(Op, Values);
  Result.IsPoison = Table.either(Result.IsPoison, Table.breaksFlag(Op, Values));
  return add(Result);
}

ShadowId Shadows::floating(const FloatOperator &Op, ArrayRef<Lane> X) {
  if (!follows(X))
    return 0;
  SmallVector<ExpressionId, 3> Values;
  Shadow Result{};
  auto AddFlags = [&](ExpressionId Value, const fltSemantics &Format) {
    Result.IsPoison = Table.either(
        Result.IsPoison, Table.isOfClass(Value, Format, excludedBy(Op.Math)));
    bool LeavesSign = Op.Math.noSignedZeros() || Op.Op == FloatOp::MinNum ||
                      Op.Op == FloatOp::MaxNum;
    if (LeavesSign && Op.Out)
      Result.IsFree = Table.either(
          Result.IsFree,
          Table.isOfClass(Value, Format,
                          Op.Math.noSignedZeros() ? fcZero : fcZero | fcSNan));
  };
  for (auto [Index, L] : enumerate(X)) {
    Shadow Own = of(L);
    Values.push_back(Own.Value);
    Result.IsPoison = Table.either(Result.IsPoison, Own.IsPoison);
    Result.IsFree = Table.either(Result.IsFree, Own.IsFree);
    if (Op.isFloatOperand(Index))
      AddFlags(Own.Value, *Op.In);
  }

  auto WithSign = [&](IntOp Kind, ExpressionId Value, bool Inverted) {
    APInt Sign = APInt::getSignMask(Op.Width);
    return Table.integer({Kind, Op.Width},
                         {Value, Table.constant(Inverted ? ~Sign : Sign)});
  };
  if (Op.Op == FloatOp::Move) {
    Result.Value = Values[0];
  } else if (Op.Op == FloatOp::Neg) {
    Result.Value = WithSign(IntOp::Xor, Values[0], false);
  } else if (Op.Op <= FloatOp::CopySign) {
    Result.Value = WithSign(IntOp::And, Values[0], true);
    if (Op.Op == FloatOp::CopySign)
      Result.Value =
          Table.integer({IntOp::Or, Op.Width},
                        {Result.Value, WithSign(IntOp::And, Values[1], false)});
  } else if (isSolvable(Op)) {
    Result.Value = Table.floating(Op, Values);
    Result.IsPoison =
        Table.either(Result.IsPoison, Table.outOfRange(Op, Values[0]));
    bool MayBeRewritten = Op.Op >= FloatOp::Add &&
                          (Op.Op == FloatOp::MulAdd || Op.Math.allowReassoc() ||
                           Op.Math.allowContract() ||
                           Op.Math.allowReciprocal() || Op.Math.approxFunc());
    if (Op.Out)
      Result.IsFree = Table.either(
          Result.IsFree, MayBeRewritten
                             ? Expressions::True
                             : Table.isOfClass(Result.Value, *Op.Out, fcNan));
  } else {
    return 0;
  }
  if (Op.Out)
    AddFlags(Result.Value, *Op.Out);
  return add(Result);
}

ShadowId Shadows::select(const Lane &Chooser, const Lane &A, const Lane &B,
                         const Instruction *At) {
  if (!follows(Chooser))
    return Chooser.isFixed() ? (Chooser.Bits.isOne() ? A : B).Shadow : 0;
  Shadow If = of(Chooser), Then = of(A), Else = of(B);
  // A term is an address, and cannot stand for another object.
  if (A.Provenance != B.Provenance)
    note(Condition::Branch, If.Value, At);
  return add({Table.select(If.Value, Then.Value, Else.Value),
              Table.either(If.IsPoison, Table.select(If.Value, Then.IsPoison,
                                                     Else.IsPoison)),
              Table.either(If.IsFree,
                           Table.select(If.Value, Then.IsFree, Else.IsFree))});
}

ShadowId Shadows::freeze(const Lane &L, const Instruction *At) {
  if (!follows(L))
    return 0;
  Shadow Own = of(L);
  note(Condition::Hint, Own.IsPoison, At);
  // What poison would have been is one more choice, unless this run chose
  // otherwise.
  ExpressionId Value =
      L.isPoison() && Table[Own.Value].Value != L.Bits
          ? Table.select(Own.IsPoison, Table.constant(L.Bits), Own.Value)
          : Own.Value;
  return add(
      {Value, Expressions::False, Table.either(Own.IsPoison, Own.IsFree)});
}

ShadowId Shadows::poisonIf(const Lane &Broken, const Lane &L) {
  if (!follows({Broken, L}))
    return 0;
  Shadow Own = of(L), If = of(Broken);
  Own.IsPoison =
      Table.either(Own.IsPoison, Table.either(If.Value, If.IsPoison));
  return add(Own);
}

ShadowId Shadows::exclude(const Lane &L, const fltSemantics &Format,
                          FPClassTest Excluded) {
  if (!follows(L))
    return 0;
  Shadow Own = of(L);
  Own.IsPoison =
      Table.either(Own.IsPoison, Table.isOfClass(Own.Value, Format, Excluded));
  return add(Own);
}

Shadow Shadows::ofByte(const Contents &Data, uint64_t Offset) {
  Lane Byte = Data.merged(Offset, 1, /*HideAddresses=*/false);
  if (Data.Kinds[Offset] != ByteKind::Annotated || !Data.info(Offset).Shadow)
    return of(Byte);
  const ByteInfo &Info = Data.info(Offset);
  Shadow Own = All[Info.Shadow];
  unsigned Width = Table.widthOf(Own.Value);
  if (Width != 8U * Info.Count)
    return of(Byte);
  if (Info.Index)
    Own.Value = Table.integer(
        {IntOp::LShr, Width},
        {Own.Value, Table.constant(APInt(Width, 8ULL * Info.Index))});
  if (Width > 8)
    Own.Value = Table.integer({IntOp::Trunc, 8}, Own.Value);
  return Own;
}

ShadowId Shadows::ofBytes(const Contents &Data, uint64_t Offset,
                          uint64_t Size) {
  auto InfoAt = [&](uint64_t Index) {
    uint64_t At = Data.position(Offset, Size, Index);
    return Data.Kinds[At] == ByteKind::Annotated ? Data.info(At) : ByteInfo();
  };
  auto Indices = seq(Size);
  if (Table.size() >= MaxExpressions ||
      none_of(Indices, [&](uint64_t Index) { return InfoAt(Index).Shadow; }))
    return 0;
  if (all_of(Indices, [&](uint64_t Index) {
        return InfoAt(Index).Shadow == InfoAt(0).Shadow &&
               InfoAt(Index).Index == Index && InfoAt(Index).Count == Size;
      }))
    return InfoAt(0).Shadow;

  unsigned Width = 8 * Size;
  Shadow Whole{};
  for (uint64_t Index : Indices) {
    Shadow Byte = ofByte(Data, Data.position(Offset, Size, Index));
    ExpressionId Wide = Size == 1
                            ? Byte.Value
                            : Table.integer({IntOp::ZExt, Width}, Byte.Value);
    if (Index)
      Wide = Table.integer(
          {IntOp::Or, Width},
          {Whole.Value,
           Table.integer({IntOp::Shl, Width},
                         {Wide, Table.constant(APInt(Width, 8 * Index))})});
    Whole = {Wide, Table.either(Whole.IsPoison, Byte.IsPoison),
             Table.either(Whole.IsFree, Byte.IsFree)};
  }
  return add(Whole);
}

void Shadows::noteUse(const Lane &L, const Instruction *At) {
  if (follows(L))
    note(Condition::Check, Table.negate(of(L).IsPoison), At);
}

void Shadows::noteBranch(const Lane &L, const Instruction *At) {
  if (follows(L))
    note(Condition::Branch,
         L.width() == 1 ? of(L).Value
                        : Table.compare(CmpInst::ICMP_EQ, of(L).Value,
                                        Table.constant(L.Bits)),
         At);
}

void Shadows::noteIndex(const Lane &Index, uint64_t Count,
                        const Instruction *At) {
  if (!follows(Index))
    return;
  note(Condition::Branch, of(Index).IsPoison, At);
  if (!Index.isPoison() && isUIntN(Index.width(), Count))
    note(Condition::Branch,
         Table.compare(CmpInst::ICMP_ULT, of(Index).Value,
                       Table.constant(APInt(Index.width(), Count))),
         At);
}

void Shadows::noteAccess(const Lane &Pointer, uint64_t Start, uint64_t Room,
                         uint64_t Size, uint64_t Alignment,
                         const Instruction *At) {
  if (!follows(Pointer) || Size > Room)
    return;
  unsigned Width = Pointer.width();
  auto Number = [&](uint64_t Value) {
    return Table.constant(Lane(Width, Value).Bits);
  };
  ExpressionId Address = of(Pointer).Value;
  ExpressionId Fits =
      Table.both(Table.compare(CmpInst::ICMP_ULE,
                               Table.integer({IntOp::Sub, Width},
                                             {Address, Number(Start)}),
                               Number(Room - Size)),
                 Table.compare(CmpInst::ICMP_EQ,
                               Table.integer({IntOp::And, Width},
                                             {Address, Number(Alignment - 1)}),
                               Number(0)));
  note(Condition::Check, Fits, At);
  if (Table[Fits].Value.isOne())
    noteBranch(Pointer, At);
}

ExpressionId Shadows::differ(const Shadow &Source, const Shadow &Target) {
  if (Table.widthOf(Source.Value) != Table.widthOf(Target.Value))
    return Expressions::False;
  // What differs on this very input has been found right: an address, say.
  ExpressionId Unequal =
      Table.compare(CmpInst::ICMP_NE, Source.Value, Target.Value);
  ExpressionId IsExcused = Table.either(Source.IsPoison, Source.IsFree);
  if (Table[Unequal].Value.isOne() && Table[IsExcused].Value.isZero())
    Unequal = Expressions::False;
  return Table.either(
      Source.IsPoison == Target.IsPoison
          ? Expressions::False
          : Table.both(Table.negate(Source.IsPoison), Target.IsPoison),
      Table.both(Table.negate(IsExcused), Unequal));
}
