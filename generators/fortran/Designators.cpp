//===- Designators.cpp - Which cells a name or a section stands for -------===//

#include "generators/fortran/Machine.h"

using namespace dissent;
using namespace dissent::fortran;

std::optional<View> Machine::designate(const Node &N) {
  switch (N.Is) {
  case Op::Name:
    return lookUp(N);
  case Op::Section: {
    if (N.Kids[0].Is != Op::Name)
      return reject("subscripts on something other than a name");
    std::optional<View> Array = lookUp(N.Kids[0]);
    return Array ? section(*Array, ArrayRef(N.Kids).drop_front()) : Array;
  }
  case Op::Component:
    return component(N);
  case Op::Substring:
    return substring(N);
  default:
    return reject("not a variable");
  }
}

std::optional<View> Machine::lookUp(const Node &N) {
  for (const Names *Scope : {&Locals, &Globals})
    if (auto Found = Scope->find(N.Name); Found != Scope->end()) {
      if (!Store.isLive(Found->second))
        return reject("dangling pointer");
      return Found->second;
    }
  return reject("not in scope, allocated or associated");
}

/// The values of a Triplet or a Range, given the defaults for its ends.
std::optional<Machine::Steps> Machine::steps(const Node &N, int64_t First,
                                             int64_t Last) {
  int64_t Stride = 1;
  int64_t *Parts[] = {&First, &Last, &Stride};
  for (auto [Kid, Part] : zip(N.Kids, Parts)) {
    if (!Kid.isPresent() && (N.Is == Op::Triplet || Part == &Stride))
      continue;
    std::optional<int64_t> Given = scalar(Kid);
    if (!Given)
      return std::nullopt;
    *Part = *Given;
  }
  if (!Stride)
    return reject("zero stride");
  int64_t Count = (Last - First + Stride) / Stride;
  if (Count > MaxElements)
    return reject("too large");
  Steps Taken{First};
  for (int64_t Index = 0; Index < Count; ++Index)
    Taken.All.push_back(First + Index * Stride);
  return Taken;
}

std::optional<View> Machine::section(const View &Array,
                                     ArrayRef<Node> Subscripts) {
  if (Subscripts.size() != Array.rank())
    return reject("wrong number of subscripts");
  View Part = Array;
  Part.Extents = Part.Lower = {};
  Part.Box.reset();
  std::vector<int64_t> Positions = {0};
  int64_t Stride = 1;
  for (auto [Dim, Subscript] : enumerate(Subscripts)) {
    int64_t Extent = Array.Extents[Dim], Low = Extent ? Array.lower(Dim) : 1;
    std::vector<int64_t> Chosen;
    if (Subscript.Is == Op::Triplet) {
      // An empty dimension has no agreed bounds to stand in for a missing one.
      if (!Extent && any_of(Subscript.Kids, std::mem_fn(&Node::isPresent)))
        return reject("out of bounds");
      std::optional<Steps> Taken = steps(Subscript, Low, Low + Extent - 1);
      if (!Taken)
        return std::nullopt;
      Chosen = Taken->All;
      Part.Extents.push_back(Chosen.size());
    } else {
      std::optional<Data> Given = value(Subscript);
      if (!Given || Given->Ty != DataType::Integer || Given->rank() > 1)
        return reject("bad subscript");
      for (const Scalar &Element : Given->Elements)
        Chosen.push_back(Element[0]);
      Part.Extents.append(Given->Extents);
      Part.HasVectorSubscript |= Given->rank() == 1;
    }
    std::vector<int64_t> Next;
    for (int64_t Index : Chosen) {
      if (Index < Low || Index >= Low + Extent)
        return reject("out of bounds");
      for (int64_t Position : Positions)
        Next.push_back(Position + (Index - Low) * Stride);
    }
    if (Next.size() > MaxElements)
      return reject("too large");
    // Repeats make a section undefinable even if another dimension is empty.
    Part.IsDefinable &=
        DenseSet<int64_t>(from_range, Chosen).size() == Chosen.size();
    Positions = std::move(Next);
    Stride *= Extent;
  }
  Part.Elements.clear();
  for (int64_t Position : Positions)
    Part.Elements.push_back(Array.Elements[Position]);
  return Part;
}

std::optional<View> Machine::component(const Node &N) {
  std::optional<View> Parent = designate(N.Kids[0]);
  if (!Parent ||
      Parent->Ty !=
          (N.Selected == Member::BoxVector ? DataType::Box : DataType::Record))
    return reject("no such component");
  // First the component of one parent, as offsets from that parent.
  View Inner = *Parent;
  Inner.Ty = DataType::Integer;
  Inner.Width = 1;
  Inner.Extents = Inner.Lower = {};
  int64_t Offset = 0;
  if (N.Selected == Member::RecordVector) {
    Inner.Extents = {T.RecordExtent};
    Offset = 1;
  } else if (N.Selected == Member::BoxVector) {
    if (Parent->rank())
      return reject("allocatable component of an array");
    View Header = *Parent;
    Header.Width = BoxHeader;
    std::optional<Data> Bounds = load(Header);
    if (!Bounds)
      return std::nullopt;
    Inner.Lower = {Bounds->at(0)[0]};
    Inner.Extents = {Bounds->at(0)[1]};
    Inner.IsInBox = true;
    Inner.Box = Parent->Elements[0];
    Offset = BoxHeader;
  }
  Inner.Elements.resize(sizeOf(Inner.Extents));
  std::iota(Inner.Elements.begin(), Inner.Elements.end(), Offset);
  std::optional<View> Part =
      N.Kids[1].isPresent() ? section(Inner, N.Kids[1]) : Inner;
  if (!Part || (Part->rank() && Parent->rank()))
    return reject("two parts with a rank");
  Part->Extents.append(Parent->Extents);
  std::vector<Address> Offsets = std::exchange(Part->Elements, {});
  for (Address First : Parent->Elements)
    for (Address Within : Offsets)
      Part->Elements.push_back(First + Within);
  return Part;
}

std::optional<View> Machine::substring(const Node &N) {
  const Node &Parent = N.Kids[0];
  std::optional<View> Part = designate(Parent);
  std::optional<int64_t> First = scalar(N.Kids[1]), Last = scalar(N.Kids[2]);
  if (!Part || !First || !Last || Part->Ty != DataType::Character ||
      (Parent.Is != Op::Section && (Parent.Is != Op::Name || Part->rank())))
    return reject("bad substring");
  if (*First < 1 || *Last < *First || *Last > Part->Width)
    return reject("out of bounds");
  Part->Width = *Last - *First + 1;
  for (Address &Element : Part->Elements)
    Element += *First - 1;
  return Part;
}

std::optional<Data> Machine::load(const View &V) {
  std::optional<Data> Value = Store.read(V);
  if (!Value)
    return reject("undefined value");
  return Value;
}

View Machine::temporary(const Data &Value) {
  View V = Store.allocate(Value.Ty, Value.Width, Value.Extents, {});
  for (auto [Index, Element] : enumerate(Value.Elements))
    Store.write(V, Index, Element);
  V.IsDefinable = false;
  return V;
}

bool Machine::bindIndex(Names &Scope, const Node &Range, int64_t Number) {
  View Index = Store.constant(Number);
  Index.IsIndex = true;
  if (!Scope.emplace(Range.Name, Index).second)
    return reject("index is in use");
  return true;
}

/// What an associate name or a dummy argument is associated with.
std::optional<View> Machine::selector(const Node &N) {
  if (!N.isDesignator()) {
    std::optional<Data> Value = value(N);
    return Value ? std::optional(temporary(*Value)) : std::nullopt;
  }
  std::optional<View> V = designate(N);
  // The compiler may copy it, so it must be defined.
  if (!V || !Store.peek(*V))
    return reject("undefined value");
  if (Wanted.KeepsValues)
    Result.Values.try_emplace(&N, *Store.peek(*V));
  V->IsIndex = false;
  V->Box.reset();
  if (V->HasVectorSubscript)
    V->IsDefinable = V->IsTarget = false;
  for (auto [Extent, Low] : zip(V->Extents, V->Lower))
    if (!Extent)
      Low = 1;
  return V;
}

std::optional<View> Machine::dummy(const Declaration &Decl, View Actual) {
  bool IsSequence = Decl.Kept == Storage::Fixed && !Decl.Extents.empty();
  if (Decl.Ty == DataType::Unlimited && Actual.Ty == DataType::Integer)
    Actual.Ty = Decl.Ty;
  if (Decl.Ty != Actual.Ty ||
      (IsSequence
           ? !Actual.rank() || sizeOf(Decl.Extents) > sizeOf(Actual.Extents)
           : Actual.rank() != Decl.Extents.size()))
    return reject("argument mismatch");
  if (Decl.Kept == Storage::ByValue) {
    std::optional<Data> Value = load(Actual);
    if (!Value)
      return std::nullopt;
    Actual = temporary(*Value);
    Actual.IsDefinable = true;
  }
  // Only here does the standard promise that no copy is made.
  bool MayAlias = Decl.IsTarget && Actual.IsTarget &&
                  (Decl.Kept == Storage::AssumedShape || !Actual.rank());
  if (!MayAlias) {
    size_t Guard = Store.guard(Actual);
    Actual.Route.push_back(Guard);
  }
  if (IsSequence) {
    Actual.Extents = Decl.Extents;
    Actual.Elements.resize(sizeOf(Decl.Extents));
  }
  Actual.Lower = Decl.Lower;
  Actual.IsTarget = MayAlias;
  Actual.HasVectorSubscript = false;
  return Actual;
}
