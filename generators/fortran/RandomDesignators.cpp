//===- RandomDesignators.cpp - Random subscripts, sections and components -===//

#include "generators/fortran/Generator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

static bool isIntegerVector(const Entity &E) {
  return E.Held.Ty == DataType::Integer && E.Held.rank() == 1 &&
         !E.Held.Elements.empty();
}

static Node subtractedFrom(int64_t Number, Node Value) {
  return builtin("-", {literal(Number), std::move(Value)});
}

const Entity *Generator::anyEntity(function_ref<bool(const Entity &)> Suits) {
  SmallVector<const Entity *> Found;
  for (const Entity &E : Scope) {
    if (!Suits(E))
      continue;
    if (E.Name == Focus && Random.chance(45))
      return &E;
    // Second names are where aliasing goes wrong.
    Found.append(isSecondName(E) ? 2 : 1, &E);
  }
  return Found.empty() ? nullptr : Random.pick(Found);
}

Node Generator::known(int64_t Number) {
  return uses(Feature::HiddenNumbers, 40) ? Node{Op::Hidden, {}, "", Number}
                                          : literal(Number);
}

/// Has the value \p Number, at least until the variables change.
Node Generator::exactly(int64_t Number) {
  if (!uses(Feature::ComputedNumbers, 25))
    return known(Number);
  if (uses(Feature::Functions, 25))
    return passedThrough(known(Number), {});
  const Entity *E = anyEntity(isIntegerVector);
  if (!E)
    return known(Number);
  size_t Position = Random.below(E->Held.Elements.size());
  Node Element{Op::Section,
               {named(E->Name), literal(E->Held.lower(0) + Position)}};
  return plus(Element, Number - E->Held.number(Position));
}

/// Integers in [Low, High].
Node Generator::within(int64_t Low, int64_t High, const Shape &Extents) {
  auto Wrapped = [&](Node Value) {
    return plus(builtin("modulo", {std::move(Value), literal(High - Low + 1)}),
                Low);
  };
  if (Extents.empty() && !Indices.empty() && Low < High && Random.chance(70)) {
    Index I = Random.pick(Indices);
    int64_t Slack = High - Low - (I.High - I.Low);
    if (Slack < 0)
      return Wrapped(named(I.Name));
    int64_t First = Low + Random.between(0, Slack);
    return Random.chance(70) ? plus(named(I.Name), First - I.Low)
                             : subtractedFrom(First + I.High, named(I.Name));
  }
  if (!SubscriptDepth && uses(Feature::ComputedNumbers, 25)) {
    SaveAndRestore Nested(SubscriptDepth, 1u);
    return Wrapped(expression({DataType::Integer, Extents}, Random.below(2)));
  }
  if (Extents.empty())
    return exactly(Random.between(Low, High));
  Node List{Op::Constructor};
  for (int64_t Left = sizeOf(Extents); Left; --Left)
    List.Kids.push_back(known(Random.between(Low, High)));
  return reshaped(List, Extents);
}

/// Takes \p Count of the \p Extent subscripts from \p Low on.
Node Generator::triplet(int64_t Low, int64_t Extent, int64_t Count) {
  if (!Extent || (Count == Extent && Random.chance(40)))
    return {Op::Triplet, {{}, {}, {}}};
  int64_t Step = Random.pick({1, 1, 1, 2, 2, 3});
  if ((Count - 1) * Step >= Extent)
    Step = 1;
  int64_t Span = Count ? (Count - 1) * Step : 0;
  int64_t Stride = Random.chance(35) ? -Step : Step;
  int64_t Least = Stride > 0 ? Low : Low + Span;
  int64_t Most = Least + Extent - 1 - Span;
  int64_t Distance = (Count - 1) * Stride;
  // The last subscript need not be reached.
  if (Step > 1 && Random.chance(30))
    Distance += Stride / Step;
  Node First, Last;
  if (Random.chance(Indices.empty() ? 15 : 60)) {
    First = within(Least, Most);
    Last = plus(First, Distance);
  } else {
    int64_t Start = Random.between(Least, Most);
    if (Start != Low || Random.chance(60))
      First = exactly(Start);
    if (Start + Distance != Low + Extent - 1 || Random.chance(60))
      Last = exactly(Start + Distance);
  }
  Node By = exactly(Stride);
  if (By.Is == Op::Literal && Stride == 1)
    By = {};
  return {Op::Triplet, {First, Last, By}};
}

Node Generator::vectorSubscript(int64_t Low, int64_t Extent, int64_t Count,
                                Use For) {
  const Entity *E = anyEntity(isIntegerVector);
  if (E && Count && Count <= E->Held.Extents[0]) {
    int64_t Start = Random.between(0, E->Held.Extents[0] - Count);
    auto Run = ArrayRef(E->Held.Elements).slice(Start, Count);
    int64_t Least = (*min_element(Run))[0], Most = (*max_element(Run))[0];
    if (Most - Least < Extent) {
      Node Values = named(E->Name);
      Start += E->Held.lower(0);
      if (Count < E->Held.Extents[0])
        Values = {
            Op::Section,
            {Values,
             {Op::Triplet, {known(Start), known(Start + Count - 1), {}}}}};
      return plus(Values,
                  Least >= Low && Most < Low + Extent ? 0 : Low - Least);
    }
  }
  if (Count > Extent || (For == Use::Read && Random.chance(60)))
    return within(Low, Low + Extent - 1, {Count});
  SmallVector<int64_t> Unused = to_vector(seq(Low, Low + Extent));
  Node List{Op::Constructor};
  while (int64_t(List.Kids.size()) < Count) {
    int64_t *Taken = Unused.begin() + Random.below(Unused.size());
    List.Kids.push_back(known(*Taken));
    Unused.erase(Taken);
  }
  return uses(Feature::Functions, 30) ? passedThrough(List, {Count}) : List;
}

/// A subscript that differs for each combination of the indices.
std::optional<Node> Generator::distinctSubscript(ArrayRef<Index> Parallel,
                                                 int64_t Low, int64_t Extent) {
  Node Sum;
  int64_t Least = 0, Span = 1;
  for (const Index &I : Parallel) {
    Node Term = named(I.Name);
    Sum = Sum.isPresent()
              ? builtin("+", {Sum, builtin("*", {literal(Span), Term})})
              : Term;
    Least += Span * I.Low;
    Span *= I.High - I.Low + 1;
  }
  if (Span > Extent)
    return std::nullopt;
  // Through a table, which may be the very array that is assigned.
  if (const Entity *E = anyEntity(isIntegerVector);
      E && Span <= E->Held.Extents[0] &&
      all_of(E->Held.Elements,
             [&](const Scalar &S) {
               return S[0] >= Low && S[0] < Low + Extent;
             }) &&
      Random.chance(60))
    return Node{Op::Section,
                {named(E->Name), plus(Sum, E->Held.lower(0) - Least)}};
  int64_t First = Low + Random.between(0, Extent - Span);
  Sum = Random.chance(70) ? plus(Sum, First - Least)
                          : subtractedFrom(First + Span - 1 + Least, Sum);
  return uses(Feature::Functions, 15) ? passedThrough(Sum, {}) : Sum;
}

/// A triplet or a vector subscript.
Node Generator::dimension(int64_t Low, int64_t Extent, int64_t Count, Use For) {
  if (Count > Extent ||
      (Extent && For != Use::Target && uses(Feature::VectorSubscripts, 35)))
    return vectorSubscript(Low, Extent, Count, For);
  return triplet(Low, Extent, Count);
}

/// All of \p E, a section or an element.
std::optional<Node> Generator::part(const Entity &E, const Shape &Extents,
                                    Use For) {
  const Data &Whole = E.Held;
  if (Extents.size() > Whole.rank())
    return std::nullopt;
  SmallVector<size_t> Fixed = to_vector(seq(Whole.rank()));
  while (Fixed.size() > Whole.rank() - Extents.size())
    Fixed.erase(Fixed.begin() + Random.below(Fixed.size()));
  std::vector<Index> Parallel[MaxRank];
  size_t Turn = Random.below(MaxRank);
  for (const Index &I : Indices) {
    if (For != Use::Write || !I.IsParallel)
      continue;
    if (Fixed.empty())
      return std::nullopt;
    Parallel[Fixed[Turn++ % Fixed.size()]].push_back(I);
  }
  if (Extents == Whole.Extents && (Extents.empty() || Random.chance(60)))
    return named(E.Name);

  Node Section{Op::Section, {named(E.Name)}};
  const int64_t *Count = Extents.begin();
  for (auto [Dim, Extent] : enumerate(Whole.Extents)) {
    int64_t Low = Whole.lower(Dim);
    std::optional<Node> Subscript;
    if (!is_contained(Fixed, Dim)) {
      if (*Count <= Extent ||
          (Extent && For == Use::Read && has(Feature::VectorSubscripts)))
        Subscript = dimension(Low, Extent, *Count++, For);
    } else if (!Parallel[Dim].empty()) {
      Subscript = distinctSubscript(Parallel[Dim], Low, Extent);
    } else if (Extent) {
      Subscript = within(Low, Low + Extent - 1);
    }
    if (!Subscript)
      return std::nullopt;
    Section.Kids.push_back(std::move(*Subscript));
  }
  return Section;
}

/// Integers inside a record or a box.
std::optional<Node> Generator::component(const Entity &E, const Shape &Extents,
                                         Use For) {
  bool IsBox = E.Held.Ty == DataType::Box;
  int64_t Low = 1, Extent = T.RecordExtent;
  if (IsBox) {
    // The parent may turn out to be another element, so this is a guess.
    if (E.Held.Elements.empty() || For == Use::Target)
      return std::nullopt;
    Scalar Box = Random.pick(E.Held.Elements);
    Low = Box[0];
    Extent = Box[1];
  }
  bool IsInside = Extents.size() == 1 && Extents[0] <= Extent &&
                  (IsBox || !E.Held.rank() || Random.chance(50));
  if (IsBox && !IsInside && (!Extents.empty() || !Extent))
    return std::nullopt;
  std::optional<Node> Parent = part(E, IsInside ? Shape() : Extents, For);
  if (!Parent)
    return std::nullopt;
  Node Chosen{Op::Component, {*Parent, {}}};
  Chosen.Selected = IsBox ? Member::BoxVector : Member::RecordVector;
  if (IsInside) {
    if (Extents[0] < Extent || Random.chance(40))
      Chosen.Kids[1] = dimension(Low, Extent, Extents[0], For);
  } else if (!IsBox && Random.chance(50)) {
    Chosen.Selected = Member::RecordScalar;
  } else {
    Chosen.Kids[1] = within(Low, Low + Extent - 1);
  }
  return Chosen;
}

std::optional<Node> Generator::designator(const Entity &E, const Demand &D,
                                          Use For) {
  if (E.Held.Ty != D.Ty)
    return component(E, D.Extents, For);
  std::optional<Node> Part = part(E, D.Extents, For);
  if (!Part || D.Ty != DataType::Character || D.Length == E.Held.Width)
    return Part;
  if (Part->Is == Op::Name && D.rank()) {
    Part = {Op::Section, {*Part}};
    Part->Kids.resize(1 + D.rank(), {Op::Triplet, {{}, {}, {}}});
  }
  Node First = within(1, E.Held.Width - D.Length + 1);
  return Node{Op::Substring, {*Part, First, plus(First, D.Length - 1)}};
}

std::optional<Node> Generator::variable(const Demand &D, Use For) {
  auto Suits = [&](const Entity &E) {
    DataType Ty = E.Held.Ty;
    if ((For == Use::Write && !E.IsDefinable) ||
        (For == Use::Target && !E.IsTarget))
      return false;
    if (Ty == DataType::Record || Ty == DataType::Box)
      return D.Ty == Ty || D.Ty == DataType::Integer;
    return D.Ty == Ty && E.Held.rank() >= D.rank() &&
           (Ty != DataType::Character || E.Held.Width >= D.Length);
  };
  for (unsigned Tries = 3; Tries; --Tries)
    if (const Entity *E = anyEntity(Suits))
      if (std::optional<Node> Found = designator(*E, D, For))
        return Found;
  return std::nullopt;
}

/// The type and shape of some part of \p E.
Demand Generator::partOf(const Entity &E) {
  const Data &Whole = E.Held;
  Demand D{Whole.Ty, {}, Whole.Width};
  bool IsWhole = Random.chance(30);
  for (int64_t Extent : Whole.Extents)
    if (IsWhole || !Extent)
      D.Extents.push_back(Extent);
    else if (uses(Feature::ZeroSizes, 15))
      D.Extents.push_back(0);
    else if (Random.chance(Whole.rank() > 1 ? 75 : 90))
      D.Extents.push_back(Random.between((Extent + 2) / 3, Extent));
  if (D.Ty == DataType::Character && Random.chance(35))
    D.Length = Random.between(1, D.Length);
  if (D.Ty == DataType::Record && Random.chance(45)) {
    D.Ty = DataType::Integer;
    if (Random.chance(40))
      D.Extents = {Random.between(1, T.RecordExtent)};
  } else if (D.Ty == DataType::Box && Random.chance(45)) {
    D = {DataType::Integer, {Random.between(1, 3)}};
  }
  return D;
}
