//===- Twins.cpp - Short unrolled code for the SLP vectorizer -------------===//
//
// A function is a few copies of a stencil, and the roots that join them. Its
// leaves are mostly parameters, so that inputs reach them with poison and edge
// values.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/vectorizers/Stencil.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

namespace {
class TwinWriter {
public:
  explicit TwinWriter(Builder &B) : B(B) {}
  /// Gives what the function returns.
  Row write();

  // Where the lanes of a leaf come from.
  Row sameValue(Type *Ty);
  Row parameters(Type *Ty);
  Row extracts(Type *Ty);
  Row loads(Type *Ty);
  Row constants(Type *Ty);
  Row earlierRow(Type *Ty);

  // Roots.
  void store(Row Lanes);
  void insert(Row Lanes);
  void reduce(Row Lanes);
  void pairUp(Row Lanes);
  void merge(Row Lanes);

private:
  Row leaf(Type *Ty);
  /// Gives the rows that nothing uses yet.
  SmallVector<Row> unroll();
  void root(Row Lanes);
  /// Mostly the first Count of \p Size places, in order.
  SmallVector<size_t> places(size_t Size);
  Row converted(Row Lanes, Type *To);
  Value *buffer(Type *Element, size_t Length);

  Builder &B;
  Choices &Random = B.Random;
  size_t Count = Random.pick({2, 2, 2, 2, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5, 6, 8});
  unsigned OddPercent = Random.pick({0, 5, 12, 12, 25});
  SmallVector<Row> Rows;
  Row Results;
};
} // namespace

static constexpr std::pair<Row (TwinWriter::*)(Type *), unsigned> Leaves[] = {
    {&TwinWriter::sameValue, 5}, {&TwinWriter::parameters, 5},
    {&TwinWriter::extracts, 5},  {&TwinWriter::loads, 5},
    {&TwinWriter::constants, 2}, {&TwinWriter::earlierRow, 6}};

static constexpr std::pair<void (TwinWriter::*)(Row), unsigned> Roots[] = {
    {&TwinWriter::store, 5},
    {&TwinWriter::insert, 5},
    {&TwinWriter::reduce, 7},
    {&TwinWriter::pairUp, 3},
    {&TwinWriter::merge, 3}};

SmallVector<size_t> TwinWriter::places(size_t Size) {
  size_t First = Random.chance(70) ? 0 : Random.below(Size),
         Stride = Random.chance(75) ? 1 : Random.pick<size_t>({2, Size - 1});
  SmallVector<size_t> Places;
  for (size_t Lane : seq(Count))
    Places.push_back(Random.chance(OddPercent)
                         ? Random.below(Size)
                         : (First + Lane * Stride) % Size);
  if (Random.chance(15))
    for (size_t Lane : seq(Count))
      std::swap(Places[Lane], Places[Random.below(Lane + 1)]);
  return Places;
}

Row TwinWriter::converted(Row Lanes, Type *To) {
  bool Signed = Random.chance(50);
  for (Value *&V : Lanes)
    V = V->getType()->isIntegerTy() && To->isIntegerTy() &&
                !Random.chance(OddPercent)
            ? B.CreateIntCast(V, To, Signed)
            : B.convert(V, To);
  return Lanes;
}

Value *TwinWriter::buffer(Type *Element, size_t Length) {
  unsigned Bytes = Element->getScalarSizeInBits() / 8;
  return B.addBuffer(Length * Bytes, Align(Bytes), Random.chance(85));
}

Row TwinWriter::sameValue(Type *Ty) { return Row(Count, B.variable(Ty)); }

Row TwinWriter::parameters(Type *Ty) {
  Row Few, Lanes;
  while (Few.size() < std::min<size_t>(Count, 4))
    Few.push_back(Random.chance(25) ? B.variable(Ty) : B.addParameter(Ty));
  for (size_t Place : places(Few.size()))
    Lanes.push_back(Few[Place]);
  return Lanes;
}

Row TwinWriter::extracts(Type *Ty) {
  size_t Size = Random.pick({Count, Count, 2 * Count, bit_ceil(Count), 2UL});
  Type *Whole = FixedVectorType::get(Ty, Size);
  Value *Vector = Random.chance(60) ? B.variable(Whole) : B.addParameter(Whole);
  Row Lanes;
  for (size_t Place : places(Size)) {
    if (Random.chance(OddPercent))
      Vector = Random.chance(60) ? B.addParameter(Whole) : B.operand(Whole);
    Lanes.push_back(B.CreateExtractElement(Vector, Place));
  }
  return Lanes;
}

Row TwinWriter::loads(Type *Ty) {
  Type *Element = storageFor(Ty);
  size_t Size = Random.pick({Count, Count, Count + 1, 2 * Count, 4 * Count});
  Value *Base = buffer(Element, Size);
  Row Lanes;
  for (size_t Place : places(Size))
    Lanes.push_back(B.CreateLoad(
        Element, B.CreateConstInBoundsGEP1_64(Element, Base, Place)));
  return converted(Lanes, Ty);
}

Row TwinWriter::constants(Type *Ty) {
  Row Lanes;
  while (Lanes.size() < Count)
    Lanes.push_back(B.constant(Ty));
  return Lanes;
}

Row TwinWriter::earlierRow(Type *Ty) {
  if (Rows.empty())
    return leaf(Ty);
  Row From = Random.pick(ArrayRef(Rows).take_back(Random.pick({1, 2, 9}))),
      Lanes;
  for (size_t Place : places(Count))
    Lanes.push_back(From[Place]);
  return converted(Lanes, Ty);
}

Row TwinWriter::leaf(Type *Ty) {
  if (!Ty->isIntegerTy() && !Ty->isFloatingPointTy())
    return sameValue(Ty);
  // The vectorizer narrows what it sees to have been widened.
  Type *From = Ty->isIntegerTy() && Random.chance(25)
                   ? B.getIntNTy(Random.pick({1, 8, 8, 16, 32}))
                   : Ty;
  Row Lanes = converted((this->*Random.pickWeighted(Leaves))(From), Ty);
  for (Value *&V : Lanes)
    if (Random.chance(OddPercent))
      V = Random.chance(88)   ? B.operand(Ty)
          : Random.chance(50) ? UndefValue::get(Ty)
                              : PoisonValue::get(Ty);
  return Rows.emplace_back(Lanes);
}

SmallVector<Row> TwinWriter::unroll() {
  Stencil Body(B, Random.pick({1, 1, 2, 3, 4, 6}) / (Count > 4 ? 2 : 1),
               OddPercent);
  SmallVector<Row> Given, Made(Body.valueTypes().size());
  // For a leaf that takes a value from the copy before, which one.
  SmallVector<std::optional<size_t>> Carried;
  for (Type *Ty : Body.leafTypes()) {
    Given.push_back(leaf(Ty));
    Carried.push_back(!Ty->isVectorTy() && Random.chance(12)
                          ? std::optional(Body.pickValue(Ty))
                          : std::nullopt);
  }
  for (size_t Lane : seq(Count)) {
    Row Own;
    for (auto [Lanes, From] : zip(Given, Carried))
      Own.push_back(Lane && From
                        ? B.convert(Made[*From].back(), Lanes[0]->getType())
                        : Lanes[Lane]);
    for (auto [Lanes, V] : zip(Made, Body.stamp(Own)))
      Lanes.push_back(V);
  }
  append_range(Rows, reverse(Made));
  Made.truncate(Body.resultCount());
  return Made;
}

void TwinWriter::store(Row Lanes) {
  Type *Element = storageFor(Lanes[0]->getType());
  Value *Base = buffer(Element, Count);
  Lanes = converted(Lanes, Element);
  for (auto [V, Place] : zip(Lanes, places(Count)))
    B.CreateStore(V, B.CreateConstInBoundsGEP1_64(Element, Base, Place));
}

void TwinWriter::insert(Row Lanes) {
  size_t Size = Random.pick({Count, Count, bit_ceil(Count), 2 * Count});
  Type *Whole = FixedVectorType::get(Lanes[0]->getType(), Size);
  Value *Vector = Random.chance(45)   ? PoisonValue::get(Whole)
                  : Random.chance(20) ? UndefValue::get(Whole)
                                      : B.operand(Whole);
  for (auto [V, Place] : zip(Lanes, places(Size))) {
    Vector = B.CreateInsertElement(Vector, V, Place);
    if (Random.chance(OddPercent / 2))
      Results.push_back(Vector);
  }
  Results.push_back(B.keep(Vector));
}

void TwinWriter::reduce(Row Lanes) {
  Type *Ty = Lanes[0]->getType();
  // The vectorizer wants four terms, and counts those that come twice.
  while (Lanes.size() < 4 || Random.chance(20))
    if (Random.chance(50))
      Lanes.append(converted(Random.pick(Rows), Ty));
    else
      Lanes.push_back(Random.chance(60) ? Random.pick(Lanes) : B.operand(Ty));
  RowWriter Joiner(B, nullptr);
  Value *Total = Joiner.fold(Joiner.reductionOf(Ty), Lanes);
  Results.push_back(
      B.keep(Random.chance(25) ? B.convert(Total, B.integerType()) : Total));
}

/// The two operands of any instruction are a root too.
void TwinWriter::pairUp(Row Lanes) {
  RowWriter Joiner(B, nullptr);
  for (; Lanes.size() > 1; Lanes.erase(Lanes.begin(), Lanes.begin() + 2))
    Lanes.push_back(B.decorate(Joiner.apply(
        Joiner.reductionOf(Lanes[0]->getType()), Lanes[0], Lanes[1])));
  Results.push_back(B.keep(Lanes.front()));
}

/// The lanes meet others in phis, after a branch or around a loop.
void TwinWriter::merge(Row Lanes) {
  Type *Ty = Lanes[0]->getType();
  auto Others = [&] {
    return converted(Random.chance(40) ? unroll().front() : leaf(Ty), Ty);
  };
  if (Random.chance(50)) {
    Lanes = B.loop(B.tripCount(B.getInt8Ty(), 2), Lanes,
                   [&](Value *, ArrayRef<Value *> Phis) {
                     Rows.emplace_back(Phis);
                     return Others();
                   });
  } else {
    SmallVector<Row> Outer = Rows;
    Lanes = B.diamond(B.condition(), Others, [&] { return Lanes; });
    Rows = Outer;
  }
  root(Rows.emplace_back(Lanes));
}

void TwinWriter::root(Row Lanes) {
  if (Lanes[0]->getType()->isIntegerTy() && Random.chance(25))
    Lanes = converted(Lanes, B.getIntNTy(Random.pick({1, 8, 8, 16, 32, 64})));
  (this->*Random.pickWeighted(Roots))(std::move(Lanes));
}

Row TwinWriter::write() {
  SmallVector<Row> Unused = unroll();
  if (Random.chance(15))
    Unused.append(unroll());
  if (Random.chance(20))
    Unused.push_back(Random.pick(Rows));
  for (Row &Lanes : Unused)
    root(std::move(Lanes));
  // A scalar that is used elsewhere too must be extracted, or computed again.
  while (Random.chance(30))
    Results.push_back(Random.pick(Random.pick(Rows)));
  return Results;
}

static void draft(Builder &B) {
  B.begin({});
  B.finish(TwinWriter(B).write());
}

const Family dissent::TwinsFamily = {
    .Name = "twins",
    .Draft = draft,
    .BatchSize = 16,
    .Weight = 26,
    .Pipelines = "slp-vectorizer slp-vectorizer slp-vectorizer "
                 "instsimplify,early-cse,slp-vectorizer "
                 "instcombine,slp-vectorizer,vector-combine,instcombine",
    .EmulatedPercent = 25,
    .WantsVectorUnit = true,
    .Boldly = "-slp-threshold=-100"};
