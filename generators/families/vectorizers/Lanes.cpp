//===- Lanes.cpp - Long scalar code for the SLP vectorizer ----------------===//
//
// Each statement computes a row (Rows.h) and ends it in one of the roots from
// which the vectorizer grows a tree. Statements share rows, so trees overlap.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/BlockWeb.h"
#include "generators/families/vectorizers/Rows.h"

using namespace dissent;

namespace {
class LaneWriter {
public:
  explicit LaneWriter(Builder &B);
  void write();

  // Statements.
  void storeRow();
  void reduceRow();
  void reduceTests();
  void buildVector();
  void packWord();
  void useOutside();
  void branch();
  void loop();

private:
  struct Array {
    Value *Base;
    Type *Element;
  };

  void statement();
  size_t laneCount();
  unsigned depth() { return Random.pick({1, 2, 2, 3, 3, 4}) - (Usual > 4); }
  Row row(Type *Ty, size_t Count) { return Rows.promoted(Ty, Count, depth()); }
  Row addresses(const Array &Of, size_t Count, bool IsStore);
  Row read(size_t Count);
  void observe(Value *V);

  static constexpr unsigned Length = 48, ResultBytes = 512;

  Builder &B;
  Choices &Random = B.Random;
  RowWriter Rows{B, [this](size_t Count) { return read(Count); }};
  size_t Usual = Random.pick({2, 2, 4, 4, 4, 4, 4, 8, 8, 8, 3, 6, 16});
  SmallVector<unsigned> Weights;
  SmallVector<Array> Arrays;
  /// What is observed goes here, too far apart to be a root itself.
  Value *Results = nullptr;
  unsigned ResultOffset = 0, Nesting = 0;
  /// That of the innermost loop, below 4.
  Value *Index = nullptr;
};
} // namespace

static constexpr std::pair<void (LaneWriter::*)(), unsigned> Statements[] = {
    {&LaneWriter::storeRow, 10},   {&LaneWriter::reduceRow, 6},
    {&LaneWriter::reduceTests, 2}, {&LaneWriter::buildVector, 2},
    {&LaneWriter::packWord, 1},    {&LaneWriter::useOutside, 3},
    {&LaneWriter::branch, 4},      {&LaneWriter::loop, 3}};

LaneWriter::LaneWriter(Builder &B)
    : B(B), Weights(B.swarm(to_vector(make_second_range(Statements)))) {
  bool NoAlias = Random.chance(80);
  Type *Element = Rows.numberType();
  for (int Left = Random.pick({1, 2, 2, 3, 3}); Left; --Left) {
    unsigned Size = Element->getScalarSizeInBits() / 8;
    Arrays.push_back(
        {B.addBuffer(uint64_t(Length) * Size, Align(Size), NoAlias), Element});
    if (Random.chance(45))
      Element = Rows.numberType();
  }
}

size_t LaneWriter::laneCount() {
  return Random.chance(75) ? Usual
                           : Random.pick<size_t>({2, 3, 4, 4, 5, 7, 8, 12});
}

Row LaneWriter::addresses(const Array &Of, size_t Count, bool IsStore) {
  constexpr size_t Room = Length - 4;
  size_t Stride =
      Random.chance(IsStore ? 94 : 80) ? 1 : Random.pick({2, 2, 3, 4, 5});
  Stride = std::min(Stride, Room / Count);
  SmallVector<size_t> Places;
  for (size_t Lane : seq(Count))
    Places.push_back(Lane * Stride);
  // Two runs with a gap between them.
  if (size_t Spare = Room - 1 - Places.back(); Spare && Random.chance(10))
    for (size_t Gap = 1 + Random.below(std::min<size_t>(Spare, 8));
         size_t &Place :
         drop_begin(Places, Random.pick({Count / 2, Count - 1})))
      Place += Gap;
  size_t First = std::min<size_t>(
      Random.pick<size_t>({0, 0, 0, 1, 2, Count, Count, Random.below(Room)}),
      Room - 1 - Places.back());
  if (Random.chance(10))
    std::ranges::reverse(Places);
  if (Random.chance(12))
    for (size_t Lane : seq(Count))
      std::swap(Places[Lane], Places[Random.below(Lane + 1)]);
  Value *Base = Index && Random.chance(70)
                    ? B.CreateInBoundsGEP(Of.Element, Of.Base, Index)
                    : Of.Base;
  // A stride that is known only at run time.
  Value *Step = 2 * (First + *max_element(Places)) < Room && Random.chance(4)
                    ? B.tripCount(B.getInt64Ty(), 2)
                    : nullptr;
  Row Pointers;
  for (size_t Place : Places) {
    Value *Offset = B.getInt64(First + Place);
    Pointers.push_back(B.CreateInBoundsGEP(
        Of.Element, Base, Step ? B.CreateNSWMul(Step, Offset) : Offset));
  }
  return Pointers;
}

Row LaneWriter::read(size_t Count) {
  Array From = Random.pick(Arrays);
  if (Random.chance(Count == 1 ? 40 : 8))
    return Row(Count, B.variable(From.Element));
  Row Lanes;
  if (Random.chance(8)) {
    unsigned Size = Random.pick({2, 4, 4, 8}), First = Random.below(Size);
    Value *Vector = nullptr;
    for (size_t Lane : seq(Count)) {
      if (Lane % Size == 0 || Random.chance(10))
        Vector = B.CreateAlignedLoad(
            FixedVectorType::get(From.Element, Size),
            B.CreateConstInBoundsGEP1_64(From.Element, From.Base,
                                         Size * Random.below(4)),
            Align(From.Element->getScalarSizeInBits() / 8));
      Lanes.push_back(B.CreateExtractElement(Vector, (First + Lane) % Size));
    }
    return Lanes;
  }
  for (Value *Pointer : addresses(From, Count, /*IsStore=*/false))
    Lanes.push_back(B.CreateLoad(From.Element, Pointer));
  return Lanes;
}

void LaneWriter::observe(Value *V) {
  if (!Results) {
    Results = B.addBuffer(ResultBytes, Align(8), /*NoAlias=*/true);
  }
  if (V->getType()->isIntegerTy(1))
    V = B.CreateZExt(V, B.getInt8Ty());
  unsigned Bytes = V->getType()->getPrimitiveSizeInBits() / 8;
  if (ResultOffset + Bytes > ResultBytes)
    ResultOffset = 0;
  B.CreateAlignedStore(
      V, B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Results, ResultOffset),
      Align(8));
  ResultOffset += alignTo(Bytes, 8) + 8 * (1 + Random.below(3));
}

void LaneWriter::storeRow() {
  Array To = Random.pick(Arrays);
  Row Lanes = row(To.Element, laneCount());
  for (auto [V, Pointer] :
       zip(Lanes, addresses(To, Lanes.size(), /*IsStore=*/true))) {
    B.CreateStore(V, Pointer);
    if (Random.chance(1))
      observe(read(1).front());
  }
}

void LaneWriter::reduceRow() {
  Type *Ty =
      Random.chance(50) ? Random.pick(Arrays).Element : Rows.numberType();
  Row Terms = row(Ty, std::max<size_t>(laneCount(), 4));
  if (Random.chance(35))
    Terms.append(Rows.expression(Ty, laneCount(), 1));
  // The vectorizer counts a term that comes several times.
  if (Random.chance(30))
    for (size_t Left = Random.between(1, 8), Own = Terms.size(); Left; --Left)
      Terms.push_back(
          Terms[Random.chance(50) ? Left % Own : Random.below(Own)]);
  if (Random.chance(30))
    Terms.append(Rows.constants(Ty, Random.between(1, 2)));
  Value *Total = Rows.fold(Rows.reductionOf(Ty), Terms);
  Rows.share({Total});
  observe(Random.chance(30) ? Rows.convert({Total}, Rows.numberType())[0]
                            : Total);
}

void LaneWriter::reduceTests() {
  Row Tests = Rows.condition(std::max<size_t>(laneCount(), 4), depth() / 2);
  if (Random.chance(30))
    Tests.append(Rows.condition(laneCount(), 0));
  if (Random.chance(25))
    Tests.push_back(Random.pick(Tests));
  if (Random.chance(30))
    return observe(
        Rows.fold({Instruction::Add},
                  Rows.convert(Tests, B.getIntNTy(Random.pick({8, 32, 64})))));
  observe(Rows.fold(
      {Random.pick({Instruction::And, Instruction::And, Instruction::Or,
                    Instruction::Or, Instruction::Xor})},
      Tests));
}

void LaneWriter::buildVector() {
  Array Like = Random.pick(Arrays);
  Row Lanes = row(Like.Element, std::min<size_t>(laneCount(), 8));
  size_t Size = bit_ceil(Lanes.size()) * Random.pick({1, 1, 1, 2});
  auto *Ty = FixedVectorType::get(Like.Element, Size);
  Value *Vector =
      Size == Lanes.size() && Random.chance(70) ? PoisonValue::get(Ty)
      : Random.chance(50)
          ? cast<Value>(B.constant(Ty))
          : B.CreateAlignedLoad(Ty, Like.Base,
                                Align(Ty->getScalarSizeInBits() / 8));
  size_t First = Random.chance(70) ? 0 : Random.below(Size);
  for (auto [Lane, V] : enumerate(Lanes)) {
    Vector = B.CreateInsertElement(Vector, V, (First + Lane) % Size);
    if (Random.chance(4))
      observe(Vector);
  }
  observe(Vector);
}

/// Narrow lanes are shifted side by side into one number.
void LaneWriter::packWord() {
  unsigned Width = Random.pick({8, 8, 16}),
           Count = Width == 8 ? Random.pick({4, 8}) : Random.pick({2, 4});
  Type *Word = B.getIntNTy(Width * Count);
  Row Lanes = row(B.getIntNTy(Width), Count), Shifts;
  for (auto [Lane, V] : enumerate(Lanes)) {
    V = B.CreateZExt(V, Word);
    Shifts.push_back(ConstantInt::get(Word, Lane * Width));
  }
  if (Random.chance(40))
    std::ranges::reverse(Shifts);
  observe(Rows.fold(
      {Random.pick({Instruction::Or, Instruction::Or, Instruction::Add})},
      Rows.combine({Instruction::Shl}, Lanes, Shifts)));
}

/// A scalar that is used elsewhere too must be extracted, or computed again.
void LaneWriter::useOutside() {
  storeRow();
  for (int64_t Left = Random.between(1, 3); Left; --Left)
    observe(Random.pick(Random.pick(Rows.shared())));
}

void LaneWriter::branch() {
  Type *Ty = Random.pick(Arrays).Element;
  size_t Count = laneCount();
  Variables State = Random.chance(40) ? Rows.constants(Ty, Count)
                                      : Rows.expression(Ty, Count, 1);
  Value *Test = Rows.condition(1, 0).front();
  size_t Outer = Rows.shared().size();
  auto Fill = [&] {
    Rows.share(State);
    if (Random.chance(25))
      statement();
    Row Next = Rows.expression(Ty, Count, Random.between(0, 2));
    State = Random.chance(50) ? Rows.combine(Rows.reductionOf(Ty), State, Next)
                              : Next;
    Rows.forget(Outer);
  };
  weave(B, State,
        {Random.pick({1U, 1U, 2U, 2U, 3U}), Fill,
         [&] { return Random.chance(50) ? Test : B.condition(); },
         [&] { return B.variable(B.getInt32Ty()); }, /*SwitchPercent=*/20});
  Row Merged = Rows.share(State);
  Array To = Random.pick(Arrays);
  if (Random.chance(25))
    return observe(Rows.fold(Rows.reductionOf(Ty), Merged));
  if (Random.chance(50))
    Merged = Rows.combine(Rows.reductionOf(Ty), Merged, row(Ty, Count));
  Merged = Rows.convert(Merged, To.Element);
  for (auto [V, Pointer] : zip(Merged, addresses(To, Count, /*IsStore=*/true)))
    B.CreateStore(V, Pointer);
}

/// Its phis are a row, whose next values may come from other lanes.
void LaneWriter::loop() {
  Array To = Random.pick(Arrays);
  Type *Ty = Random.chance(70) ? To.Element : Rows.numberType();
  size_t Count = laneCount();
  Row Start = Random.chance(50) ? Rows.constants(Ty, Count)
                                : Rows.expression(Ty, Count, 1);
  Value *Trips = B.tripCount(B.getInt64Ty(), 4), *Around = Index;
  Row Last = B.loop(Trips, Start, [&](Value *Own, ArrayRef<Value *> Phis) {
    Index = Own;
    Rows.share(Row(Phis));
    if (Random.chance(30))
      statement();
    Row Next = row(Ty, Count);
    return Rows.share(Random.chance(70)
                          ? Rows.combine(Rows.reductionOf(Ty), Row(Phis), Next)
                          : Next);
  });
  Index = Around;
  Last = Rows.convert(Last, To.Element);
  if (Random.chance(30))
    return observe(Rows.fold(Rows.reductionOf(To.Element), Last));
  for (auto [V, Pointer] : zip(Last, addresses(To, Count, /*IsStore=*/true)))
    B.CreateStore(V, Pointer);
}

void LaneWriter::statement() {
  if (++Nesting > 2)
    storeRow();
  else
    (this->*Statements[Random.weighted(Weights)].first)();
  --Nesting;
}

/// Rows come out one after the other. People write a statement at a time.
static void sinkToUsers(BasicBlock &Block, Choices &Random) {
  unsigned Percent = Random.pick({0, 30, 100, 100});
  for (Instruction &I : make_early_inc_range(reverse(Block))) {
    if (isa<PHINode>(I) || I.use_empty() || !Random.chance(Percent))
      continue;
    auto Stop = find_if(make_range(I.getIterator(), Block.end()),
                        [&](const Instruction &Later) {
                          return is_contained(Later.operand_values(), &I) ||
                                 Later.isTerminator();
                        });
    if (Stop != Block.end())
      I.moveBefore(Stop);
  }
}

void LaneWriter::write() {
  Function &F = *B.GetInsertBlock()->getParent();
  unsigned Enough = Random.pick({1, 20, 40, 40, 80, 140});
  do
    statement();
  while (F.getInstructionCount() < Enough);
  for (BasicBlock &Block : F)
    sinkToUsers(Block, Random);
}

static void draft(Builder &B) {
  B.begin({});
  LaneWriter(B).write();
  B.finish({});
}

const Family dissent::LanesFamily = {
    .Name = "lanes",
    .Draft = draft,
    .BatchSize = 8,
    .Weight = 14,
    .Pipelines = "slp-vectorizer slp-vectorizer slp-vectorizer "
                 "early-cse,instcombine,slp-vectorizer "
                 "instcombine,slp-vectorizer,vector-combine,instcombine",
    .EmulatedPercent = 35,
    .WantsVectorUnit = true};
