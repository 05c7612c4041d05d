//===- Generator.cpp - The features and variables of a random test --------===//

#include "generators/fortran/Generator.h"
#include "generators/fortran/Fortran.h"

using namespace dissent;
using namespace dissent::fortran;

Test fortran::generateTest(Choices &Random) {
  return std::make_shared<const Tree>(Generator(Random).run());
}

Generator::Generator(Choices &Random) : Random(Random) {
  unsigned Density = Random.pick({25, 40, 55});
  for (size_t Bit : seq(Features.size()))
    Features[Bit] = Random.chance(Density);
  if (Random.chance(60))
    Features.reset(size_t(Feature::Polymorphism));
  Density = Random.pick({10, 30, 60});
  for (const Builtin &Row : builtins())
    if (Row.IsEssential || Random.chance(Density))
      Enabled.push_back(&Row);
  MainType = anyType();
  MaxDepth = Random.pick({1, 2, 2, 3});
  T.RecordExtent = Random.pick({1, 2, 3, 4, 11, 16});
  T.IsSaved = Random.pick({false, false, true});
}

Tree Generator::run() {
  addVariable(MainType, false);
  for (int64_t Left = Random.between(0, 2); Left; --Left)
    addVariable(has(Feature::MixedTypes) ? anyType() : MainType, true);
  if (MainType != DataType::Integer && Random.chance(50))
    addVariable(DataType::Integer, false);
  if (has(Feature::Polymorphism))
    addVariable(DataType::Unlimited, false);
  if (has(Feature::Equivalence))
    addEquivalence();
  for (const Declaration &Decl : T.Variables)
    fill(Decl);
  observe(T.Body);
  if (has(Feature::Pointers))
    for (int64_t Left = Random.between(1, 2); Left; --Left)
      addPointer();
  addStatements(T.Body, Random.between(1, 3), 2);
  printVariables();
  return std::move(T);
}

std::string Generator::freshName(StringRef Prefix) {
  return Prefix.str() + utostr(++NameCounts[Prefix]);
}

const Declaration *Generator::declarationOf(StringRef Name) const {
  for (const Declaration &Decl : T.Variables)
    if (Decl.Name == Name)
      return &Decl;
  return nullptr;
}

/// Whether \p E stands for storage that another name stands for too.
bool Generator::isSecondName(const Entity &E) const {
  const Declaration *Decl = declarationOf(E.Name);
  return !Decl || Decl->Kept == Storage::Pointer || !Decl->Partner.empty();
}

DataType Generator::anyType() {
  using enum DataType;
  return Random.pickWeighted<DataType>({{Integer, 50},
                                        {Real, 8},
                                        {Logical, 5},
                                        {Character, 16},
                                        {Record, 14},
                                        {Box, 7}});
}

Shape Generator::lowerBounds(size_t Rank) {
  Shape Lower(Rank, 1);
  for (int64_t &Low : Lower)
    if (uses(Feature::LowerBounds, 70))
      Low = Random.between(-3, 4);
  return Lower;
}

Data Generator::randomData(const Demand &D) {
  Data Value{D.Extents, {}, D.Ty, D.Length};
  // A narrow range gives the ties that BACK and FINDLOC need.
  int64_t Limit = Random.pick({4, 9, 30});
  auto Append = [&](Scalar &Element, int64_t Count) {
    while (Count--)
      Element.push_back(Random.between(-Limit / 3, Limit));
  };
  Value.Elements.resize(sizeOf(D.Extents));
  for (Scalar &Element : Value.Elements)
    switch (D.Ty) {
    case DataType::Logical:
      Element = {Random.chance(55)};
      break;
    case DataType::Character:
      while (int64_t(Element.size()) < D.Length)
        Element.push_back(Random.chance(10) ? ' '
                                            : 'a' + Random.below(Limit % 26));
      break;
    case DataType::Record:
      Append(Element, 1 + T.RecordExtent);
      break;
    case DataType::Box:
      Element = {1, Random.between(2, 4)};
      Append(Element, Element[1]);
      break;
    default:
      Append(Element, 1);
    }
  return Value;
}

Declaration &Generator::addVariable(DataType Ty, bool MayBeScalar) {
  Declaration Decl{freshName("a"), Ty};
  bool IsLarge = Ty == DataType::Record || Ty == DataType::Box;
  if (MayBeScalar && Random.chance(IsLarge ? 40 : 15))
    Decl.Extents = {};
  else if (Ty != DataType::Box && uses(Feature::Matrices, IsLarge ? 30 : 70))
    Decl.Extents = !IsLarge && Random.chance(20)
                       ? Shape{Random.between(2, 3), 2, Random.between(2, 3)}
                       : Shape{Random.between(2, 4), Random.between(2, 4)};
  else
    Decl.Extents = {IsLarge ? Random.between(2, 5) : Random.between(4, 9)};
  if (MayBeScalar && !Decl.Extents.empty() && uses(Feature::ZeroSizes, 15))
    Decl.Extents[Random.below(Decl.Extents.size())] = 0;
  Decl.Lower = lowerBounds(Decl.Extents.size());
  if (Ty == DataType::Unlimited || uses(Feature::Allocatables, 60))
    Decl.Kept = Storage::Allocatable;
  if (Ty == DataType::Character &&
      (Decl.Kept == Storage::Fixed || Random.chance(40)))
    Decl.Length = Random.between(1, 5);
  Decl.IsTarget = uses(Feature::Pointers, 85) || uses(Feature::Calls, 30);
  return T.Variables.emplace_back(std::move(Decl));
}

void Generator::addEquivalence() {
  Declaration &Pool = T.Variables.front();
  if (Pool.Ty == DataType::Box)
    return;
  auto MakePlain = [&](Declaration &Decl) {
    Decl.Kept = Storage::Fixed;
    Decl.IsTarget = false;
    if (Decl.Ty == DataType::Character && !Decl.Length)
      Decl.Length = Random.between(1, 5);
    replace(Decl.Extents, 0, 1);
  };
  MakePlain(Pool);
  Pool.Extents = {sizeOf(Pool.Extents)};
  Pool.Lower.resize(1);
  // Over a vector of integers, records can overlap in part.
  if (Pool.Ty == DataType::Record && Random.chance(70))
    Pool.Ty = DataType::Integer;
  for (int Left = Random.pick({1, 2, 2}); Left; --Left) {
    DataType Ty = MainType;
    if ((Ty == DataType::Integer || Ty == DataType::Record) &&
        Random.chance(30))
      Ty = Random.pick({DataType::Integer, DataType::Record});
    Declaration &Decl = addVariable(Ty, true);
    MakePlain(Decl);
    const Declaration &Partner = T.Variables.front();
    Decl.Partner = Partner.Name;
    Decl.PartnerElement = Partner.Lower[0] + Random.below(Partner.Extents[0]);
  }
}

void Generator::addPointer() {
  const Entity *Target = anyEntity([](const Entity &E) { return E.IsTarget; });
  if (!Target)
    return;
  Focus = Target->Name;
  Demand D = partOf(*Target);
  if (D.rank() == 1 && uses(Feature::Matrices, 25))
    D.Extents = {1, 1};
  if (D.Ty == DataType::Integer && uses(Feature::Polymorphism, 50))
    D.Ty = DataType::Unlimited;
  T.Variables.push_back(
      {freshName("p"), D.Ty, D.Extents, Shape(D.rank(), 1), Storage::Pointer});
  if (!tryAppend(T.Body, pointerAssignment(T.Variables.back())))
    T.Variables.pop_back();
}

void Generator::fill(const Declaration &Decl) {
  int64_t Length = Decl.Length ? Decl.Length : Random.between(1, 5);
  Data Value = randomData({Decl.Ty, Decl.Extents, Length});
  // A permutation of its own subscripts can be a subscript on the left.
  if (Decl.Ty == DataType::Integer && Value.rank() == 1 && Random.chance(35))
    for (size_t Position : seq(Value.Elements.size())) {
      Value.Elements[Position] = {Decl.Lower[0] + int64_t(Position)};
      std::swap(Value.Elements[Position],
                Value.Elements[Random.below(Position + 1)]);
    }
  if (Decl.Kept == Storage::Allocatable && has(Feature::LowerBounds) &&
      Decl.Ty != DataType::Unlimited &&
      (Decl.Ty != DataType::Character || Decl.Length))
    T.Body.Kids.push_back({Op::Allocate, {named(Decl.Name)}});
  Node First = constantOf(Value);
  if (isNumeric(Decl.Ty) && uses(Feature::HiddenNumbers, 60))
    First = builtin("+", {First, Decl.Ty == DataType::Real
                                     ? builtin("real", {{Op::Hidden}})
                                     : Node{Op::Hidden}});
  T.Body.Kids.push_back({Op::Fill, {named(Decl.Name), std::move(First)}});
}

void Generator::printVariables() {
  auto Print = [](Node Value, DataType Ty, size_t Rank) {
    return typed({Op::Print, {std::move(Value)}, "", int64_t(Rank)}, Ty);
  };
  for (const Entity &E : Scope) {
    size_t Rank = E.Held.rank();
    if (E.Kept != Storage::Fixed && Rank && Random.chance(60))
      T.Body.Kids.push_back(
          Print(builtin(Random.pick({"lbound", "ubound"}), {named(E.Name), {}}),
                DataType::Integer, 1));
    if (E.Kept == Storage::Pointer)
      continue;
    if (E.Held.Ty != DataType::Unlimited) {
      T.Body.Kids.push_back(Print(named(E.Name), E.Held.Ty, Rank));
      continue;
    }
    std::string Name = freshName("x");
    Node Body{Op::Block, {Print(named(Name), DataType::Integer, Rank)}};
    T.Body.Kids.push_back(
        {Op::SelectType, {bound({Name}, named(E.Name)), std::move(Body)}});
  }
}
