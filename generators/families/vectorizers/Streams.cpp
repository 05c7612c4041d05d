//===- Streams.cpp - The addresses that a loop goes through ---------------===//

#include "generators/families/vectorizers/Streams.h"

using namespace dissent;

AllocaInst *dissent::stackCell(Builder &B, Type *Ty) {
  IRBuilderBase::InsertPointGuard Guard(B);
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  B.SetInsertPoint(&Entry, Entry.begin());
  return B.CreateAlloca(Ty);
}

Value *dissent::hidden(Builder &B, Value *V) {
  Value *Cell = stackCell(B, V->getType());
  B.CreateStore(V, Cell);
  return B.CreateLoad(V->getType(), Cell, /*isVolatile=*/true);
}

SmallVector<Records> dissent::declareRecords(Builder &B, RowWriter &Rows,
                                             unsigned Trips) {
  Choices &Random = B.Random;
  bool NoAlias = Random.chance(65), HasFields = Random.chance(40);
  auto AnyFields = [&] {
    return HasFields ? Random.pick({1U, 2U, 2U, 2U, 3U, 4U, 4U, 5U, 8U}) : 1;
  };
  // With nothing to spare, an access past the last record is seen.
  Records Next{nullptr, Rows.numberType(), AnyFields(),
               Random.pick({0U, 0U, 2U, 9U, 34U})};
  SmallVector<Records> Arrays;
  for (int Left = Random.pick({1, 2, 2, 3, 3, 4}); Left; --Left) {
    unsigned Size = Next.Element->getScalarSizeInBits() / 8;
    Next.Base = B.addBuffer(uint64_t(Trips + Next.Spare) * Next.Fields * Size,
                            Align(Size), NoAlias);
    // What is known to be dereferenceable needs no mask.
    if (Random.chance(NoAlias ? 15 : 50))
      Next.Base = hidden(B, Next.Base);
    Arrays.push_back(Next);
    if (Next.Spare && Random.chance(20)) {
      Value *Distance =
          hidden(B, B.tripCount(B.getInt64Ty(), Next.Spare * Next.Fields));
      Arrays.push_back({B.CreateInBoundsGEP(Next.Element, Next.Base, Distance),
                        Next.Element, Next.Fields, 0});
    }
    // The same bytes in smaller pieces.
    if (Size > 1 && Next.Element->isIntegerTy() && Random.chance(8)) {
      unsigned Pieces = Random.pick({2U, Size});
      Arrays.push_back({Next.Base, B.getIntNTy(8 * Size / Pieces),
                        Next.Fields * Pieces, Next.Spare});
    }
    if (Random.chance(35))
      Next.Element = Rows.numberType();
    if (Random.chance(35))
      Next.Fields = AnyFields();
  }
  return Arrays;
}

static constexpr std::pair<Value *(Streams::*)(const Records &), unsigned>
    Ways[] = {{&Streams::inOrder, 14},   {&Streams::backwards, 4},
              {&Streams::byCursor, 5},   {&Streams::byUnknownStride, 2},
              {&Streams::slowly, 2},     {&Streams::byNarrowIndex, 2},
              {&Streams::fromEither, 2}, {&Streams::fromTable, 1},
              {&Streams::byTurns, 1}};

Streams::Streams(Builder &B, CountedLoop &Loop, Value *Position, Value *Trips,
                 unsigned Limit, ArrayRef<Records> Arrays)
    : B(B), Random(B.Random), Loop(Loop), Position(Position), Trips(Trips),
      Limit(Limit), Arrays(Arrays),
      Weights(B.swarm(to_vector(make_second_range(Ways)))) {
  Weights.front() += Ways[0].second;
}

Value *Streams::beforeLoop(function_ref<Value *()> Write) {
  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(Loop.preheader()->getTerminator());
  return Write();
}

Value *Streams::inHeader(function_ref<Value *()> Write) {
  IRBuilderBase::InsertPointGuard Guard(B);
  BasicBlock *Header = Loop.index()->getParent();
  B.SetInsertPoint(Header, Header->getFirstNonPHIIt());
  return Write();
}

Value *Streams::record(const Records &Of, Value *Base, Value *Index) {
  Index =
      B.CreateIntCast(Index, B.getInt64Ty(),
                      Index->getType()->isIntegerTy(32) && Random.chance(50));
  Type *Whole =
      Of.Fields == 1 ? Of.Element : ArrayType::get(Of.Element, Of.Fields);
  return B.CreateGEP(Whole, Base, Index, "",
                     Random.chance(90) ? GEPNoWrapFlags::inBounds()
                                       : GEPNoWrapFlags::none());
}

Value *Streams::offset(const Records &Of, Value *Index) {
  unsigned Ahead =
      std::min(Of.Spare,
               Random.pick({0U, 0U, 0U, 0U, 1U, 1U, 2U, 3U, 4U, 8U, 17U, 32U}));
  return Ahead ? B.CreateNSWAdd(Index, number(Ahead)) : Index;
}

Value *Streams::twinOf(const Records &Of) {
  Records Other = Random.pick(Arrays);
  return Other.Element == Of.Element && Other.Fields >= Of.Fields ? Other.Base
                                                                  : Of.Base;
}

/// The bits of a computed NaN are free, so floats would fork each run.
Value *Streams::key() {
  Records From = Random.pick(Arrays);
  return From.Element->isIntegerTy() ? B.CreateLoad(From.Element, inOrder(From))
                                     : B.CreateMul(Position, Position);
}

Value *Streams::inOrder(const Records &Of) {
  return record(Of, Of.Base, offset(Of, Position));
}

Value *Streams::backwards(const Records &Of) {
  Value *Last = Random.chance(50) ? number(Limit - 1) : beforeLoop([&] {
    return B.CreateNSWSub(Trips, number(1));
  });
  return record(Of, Of.Base, offset(Of, B.CreateNSWSub(Last, Position)));
}

Value *Streams::byCursor(const Records &Of) {
  bool Descends = Random.chance(30);
  PHINode *Cursor = Loop.carry(beforeLoop([&] {
    return record(Of, Of.Base, offset(Of, Descends ? Trips : number(0)));
  }));
  Value *Next = inHeader([&] {
    return B.CreateInBoundsGEP(
        Of.Element, Cursor,
        B.getInt64(Descends ? -uint64_t(Of.Fields) : Of.Fields));
  });
  Loop.setNext(Cursor, Next);
  return Descends ? Next : Cursor;
}

/// The vectorizer makes a version of the loop for a stride of one.
Value *Streams::byUnknownStride(const Records &Of) {
  Value *Stride = beforeLoop([&] {
    Value *Few = B.tripCount(B.getIntNTy(Random.pick({8, 32, 64})), 4);
    return B.CreateZExtOrTrunc(
        hidden(B, B.CreateZExt(
                      B.CreateICmpNE(Few, ConstantInt::get(Few->getType(), 3)),
                      Few->getType())),
        Position->getType());
  });
  return record(Of, Of.Base, B.CreateNSWMul(Position, Stride));
}

/// Several iterations in a row, or every few, meet the same record.
Value *Streams::slowly(const Records &Of) {
  Value *By = number(Random.pick({1, 2, 2, 3, 4, 8}));
  Value *Index =
      B.CreateBinOp(Random.pick({Instruction::UDiv, Instruction::LShr,
                                 Instruction::URem, Instruction::And}),
                    offset(Of, Position), By);
  return record(Of, Of.Base, Index);
}

/// It may wrap, which the vectorizer has to test for.
Value *Streams::byNarrowIndex(const Records &Of) {
  unsigned Bits = Log2_32(Limit + Of.Spare);
  if (!Bits)
    return inOrder(Of);
  Value *First = beforeLoop([&] {
    return hidden(B, B.tripCount(cast<IntegerType>(Position->getType()), 4));
  });
  Value *Sum = B.CreateAdd(Position, First);
  return record(Of, Of.Base, B.CreateAnd(Sum, (uint64_t(1) << Bits) - 1));
}

Value *Streams::fromEither(const Records &Of) {
  Value *Test = Random.chance(50) ? B.CreateTrunc(Position, B.getInt1Ty())
                                  : B.CreateIsNeg(key());
  auto First = [&] { return Row{inOrder(Of)}; };
  auto Second = [&] { return Row{record(Of, twinOf(Of), Position)}; };
  if (Random.chance(30))
    return B.diamond(Test, First, Second).front();
  if (Random.chance(50))
    return record(Of, B.CreateSelect(Test, Of.Base, twinOf(Of)), Position);
  Value *IfTrue = First().front();
  return B.CreateSelect(Test, IfTrue, Second().front());
}

Value *Streams::fromTable(const Records &Of) {
  constexpr unsigned Entries = 4;
  Type *Pointer = B.getPtrTy();
  Value *Table = stackCell(B, ArrayType::get(Pointer, Entries));
  for (unsigned Entry : seq(Entries))
    beforeLoop([&] {
      Value *Base = twinOf(Of);
      return B.CreateStore(Base,
                           B.CreateConstInBoundsGEP1_32(Pointer, Table, Entry));
    });
  Value *Entry = B.CreateAnd(Random.chance(70) ? Position : Trips, Entries - 1);
  Value *Base =
      B.CreateLoad(Pointer, B.CreateInBoundsGEP(Pointer, Table, Entry));
  return record(Of, Base, Random.chance(70) ? Position : number(0));
}

/// Two arrays swap their roles, or a pointer lags by one iteration.
Value *Streams::byTurns(const Records &Of) {
  PHINode *Now = Loop.carry(Of.Base);
  if (Random.chance(50)) {
    PHINode *Then = Loop.carry(twinOf(Of));
    Loop.setNext(Now, Then);
    Loop.setNext(Then, Now);
    return record(Of, Now, Position);
  }
  Loop.setNext(Now, inHeader([&] { return record(Of, twinOf(Of), Position); }));
  return Now;
}

Row Streams::fields(const Records &Of, size_t Count) {
  size_t Any = Random.weighted(Weights);
  size_t Usual = UsualWay.try_emplace(Of.Base, Any).first->second;
  Value *Record = (this->*Ways[Random.chance(85) ? Usual : Any].first)(Of);
  size_t First =
      Count < Of.Fields || Random.chance(15) ? Random.below(Of.Fields) : 0;
  bool IsReversed = Random.chance(12);
  Row Pointers;
  for (size_t Lane : seq(Count)) {
    size_t Field = (First + (IsReversed ? Count - 1 - Lane : Lane)) % Of.Fields;
    Pointers.push_back(
        Field ? B.CreateConstInBoundsGEP1_64(Of.Element, Record, Field)
              : Record);
  }
  return Pointers;
}

Value *Streams::fixedElement(const Records &Of) {
  return beforeLoop([&] {
    return B.CreateConstInBoundsGEP1_64(
        Of.Element, Of.Base,
        Random.chance(50) ? 0 : Random.below(uint64_t(Limit) * Of.Fields));
  });
}

Value *Streams::chosenElement(const Records &Of) {
  Value *Key = key();
  return B.CreateInBoundsGEP(
      Of.Element, Of.Base,
      B.CreateZExt(B.CreateAnd(Key, std::min(bit_floor(Limit), 64U) - 1),
                   B.getInt64Ty()));
}
