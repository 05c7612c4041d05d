//===- RandomExpressions.cpp - Random expressions of a given shape --------===//

#include "generators/fortran/Generator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

int64_t Generator::anyExtent() {
  return uses(Feature::ZeroSizes, 12) ? 0 : Random.pick({1, 2, 2, 3, 3, 4});
}

/// Of an array, and often one that a variable has. Zero means any \p Rank.
Shape Generator::anyShape(size_t Rank) {
  const Entity *E = anyEntity([&](const Entity &E) {
    return E.Held.rank() && (!Rank || E.Held.rank() == Rank);
  });
  if (E && Random.chance(50))
    return E->Held.Extents;
  Shape Extents(Rank ? Rank : 1 + uses(Feature::Matrices, 50));
  for (int64_t &Extent : Extents)
    Extent = anyExtent();
  return Extents;
}

/// Prefers one of \p Types that a variable has.
Demand Generator::demandFor(ArrayRef<DataType> Types, Shape Extents) {
  const Entity *E = anyEntity([&](const Entity &E) {
    return is_contained(Types, E.Held.Ty) && E.Held.Ty != DataType::Unlimited;
  });
  if (E && Random.chance(85))
    return {E->Held.Ty, std::move(Extents), E->Held.Width};
  return {Types.front(), std::move(Extents), Random.between(1, 3)};
}

Node Generator::expression(const Demand &D, unsigned Depth) {
  // A mask is dull unless it compares something.
  if (!Depth && D.Ty == DataType::Logical && Random.chance(60))
    return elementalCall(builtinNamed(Random.pick({"<", ">="})), D, 0);
  if (!Depth--)
    return leaf(D);
  if (D.Ty != DataType::Unlimited) {
    if (uses(Feature::Functions, 18))
      return function(D, Depth, false);
    if (uses(Feature::Elementals, D.rank() ? 18 : 4))
      return function(D, Depth, true);
    if (D.rank() && uses(Feature::Constructors, 18))
      return constructor(D, Depth);
    if (!D.rank() && D.Ty >= DataType::Record && Random.chance(40))
      return structure(D, Depth);
  }
  if (std::optional<Node> Call = anyBuiltin(D, Depth))
    return std::move(*Call);
  return leaf(D);
}

Node Generator::scalarOrArray(const Demand &D, unsigned Depth) {
  if (Random.chance(35))
    return expression(D.shaped({}), Random.below(Depth + 1));
  return expression(D, Random.below(Depth + 1));
}

Node Generator::leaf(const Demand &D) {
  if (D.Ty == DataType::Integer && !D.rank()) {
    if (!Indices.empty() && Random.chance(40))
      return named(Random.pick(Indices).Name);
    if (Random.chance(25))
      return known(Random.between(-2, 9));
  }
  if (D.Ty == DataType::Unlimited || Random.chance(D.rank() ? 95 : 75))
    if (std::optional<Node> Found = variable(D, Use::Read))
      return std::move(*Found);
  int64_t Size = sizeOf(D.Extents);
  if (!D.rank())
    return constantOf(randomData(D));
  // Rather a variable of another shape than one that the compiler can fold.
  const Entity *E = anyEntity([&](const Entity &E) {
    return E.Held.Ty == D.Ty && E.Held.rank() && sizeOf(E.Held.Extents) &&
           (D.Ty != DataType::Character || E.Held.Width == D.Length);
  });
  if (E && (D.Ty == DataType::Unlimited || Random.chance(70)))
    return builtin("reshape",
                   {named(E->Name),
                    literals(D.Extents),
                    sizeOf(E->Held.Extents) < Size ? named(E->Name) : Node(),
                    {}});
  if (Size <= (D.Ty >= DataType::Record ? 2 : 8))
    return constantOf(randomData(D));
  Node List =
      typed({Op::Constructor, {impliedDo(D.shaped({}), Size, 0)}}, D.Ty);
  return reshaped(std::move(List), D.Extents);
}

Node Generator::impliedDo(const Demand &Item, int64_t Count, unsigned Depth) {
  int64_t First = Random.pick({1, 1, 1, 0, -2, 5});
  int64_t Stride = Random.pick({1, 1, 1, -1, 2});
  int64_t Last = First + (Count - 1) * Stride;
  Node Range{
      Op::Range,
      {exactly(First), exactly(Last), Stride == 1 ? Node() : known(Stride)},
      freshName("i")};
  if (!Count)
    Last = First;
  Indices.push_back(
      {Range.Name, std::min(First, Last), std::max(First, Last), false});
  Node Loop{Op::ImpliedDo, {Range}};
  if (Item.rank() == 1 && Random.chance(40))
    Loop.Kids.push_back(impliedDo(Item.shaped({}), Item.Extents[0], Depth));
  else
    Loop.Kids.push_back(expression(Item, Depth));
  Indices.pop_back();
  return Loop;
}

Node Generator::constructor(const Demand &D, unsigned Depth) {
  Node List = typed({Op::Constructor}, D.Ty);
  int64_t Left = sizeOf(D.Extents);
  if (D.Ty == DataType::Character && (!Left || Random.chance(50)))
    List.Decl.Length = D.Length;
  do {
    int64_t Count =
        List.Kids.size() == 2 || Random.chance(45)
            ? Left
            : Random.between(!has(Feature::ZeroSizes) && Left, Left);
    Left -= Count;
    Demand Item = D.shaped({});
    if (List.Decl.Length && Random.chance(50))
      Item.Length = Random.between(1, 5);
    if (Count == 1)
      List.Kids.push_back(expression(Item, Depth));
    else if (Random.chance(40))
      List.Kids.push_back(expression(Item.shaped({Count}), Depth));
    else if (Count % 2 == 0 && Random.chance(30))
      List.Kids.push_back(impliedDo(Item.shaped({2}), Count / 2, Depth));
    else
      List.Kids.push_back(impliedDo(Item, Count, Depth));
  } while (Left);
  return reshaped(std::move(List), D.Extents);
}

Node Generator::structure(const Demand &D, unsigned Depth) {
  if (D.Ty == DataType::Box)
    return typed(
        {Op::Structure,
         {expression({DataType::Integer, {anyExtent()}, 1, true}, Depth)}},
        D.Ty);
  return typed({Op::Structure,
                {expression({}, Depth),
                 scalarOrArray({DataType::Integer, {T.RecordExtent}}, Depth)}},
               D.Ty);
}

/// A dummy argument that accepts what meets \p D.
Declaration Generator::dummyFor(const Demand &D) {
  Declaration Decl{freshName("d"), D.Ty, D.Extents};
  if (D.rank()) {
    Decl.Kept = Random.pick({Storage::AssumedShape, Storage::AssumedShape,
                             Storage::Contiguous, Storage::Fixed});
    // Sequence association sees the same elements in another shape.
    if (Decl.Kept == Storage::Fixed && Random.chance(30))
      Decl.Extents = {sizeOf(D.Extents)};
  } else if ((D.Ty <= DataType::Logical || D.Ty == DataType::Record) &&
             Random.chance(25)) {
    Decl.Kept = Storage::ByValue;
  }
  Decl.Lower = lowerBounds(Decl.Extents.size());
  return Decl;
}

Node Generator::function(const Demand &D, unsigned Depth, bool IsElemental) {
  Node Call{IsElemental ? Op::Elemental : Op::Function};
  Demand Result = IsElemental ? D.shaped({}) : D;
  Call.Decl = {"", D.Ty, Result.Extents, Shape(Result.rank(), 1)};
  if (!IsElemental && Random.chance(D.rank() ? 45 : 15))
    Call.Decl.Kept = Storage::Allocatable;
  else
    Result.IsFlexible = false;
  if (D.Ty == DataType::Character &&
      (Call.Decl.Kept == Storage::Fixed || Random.chance(30)))
    Call.Decl.Length = D.Length;

  std::vector<Entity> Visible;
  for (int64_t Left = Random.between(IsElemental, 2); Left; --Left) {
    Demand Actual = D.shaped(D.Extents);
    if (Random.chance(40))
      Actual = demandFor({DataType::Integer, MainType}, D.Extents);
    if (!IsElemental && Random.chance(D.rank() ? 20 : 50))
      Actual.Extents = anyShape();
    else if ((!IsElemental || Left > 1) && Random.chance(30))
      Actual.Extents = {};
    Declaration Decl = dummyFor(IsElemental ? Actual.shaped({}) : Actual);
    Visible.push_back({Decl.Name,
                       {Decl.Extents, {}, Decl.Ty, Actual.Length, Decl.Lower},
                       Storage::Fixed});
    Call.Kids.push_back(bound(Decl, expression(Actual, Depth)));
  }
  // The rest of what the body sees comes from the host.
  if (Visible.empty() || Random.chance(50))
    for (const Entity &E : Scope)
      if (declarationOf(E.Name))
        Visible.push_back(E);
  // Swapping keeps the caller's pointers into the scope valid.
  Scope.swap(Visible);
  SaveAndRestore NoIndices(Indices, {});
  Call.Kids.push_back(expression(Result, Random.below(2)));
  Scope.swap(Visible);
  return Call;
}

/// A call that returns the integers \p Value.
Node Generator::passedThrough(Node Value, const Shape &Extents) {
  Declaration Dummy = dummyFor({DataType::Integer, Extents});
  Node Call{Op::Function, {bound(Dummy, std::move(Value)), named(Dummy.Name)}};
  Call.Decl.Extents = Extents;
  Call.Decl.Lower.assign(Extents.size(), 1);
  if (!Extents.empty() && Random.chance(50))
    Call.Decl.Kept = Storage::Allocatable;
  return Call;
}
