//===- Generator.h - The inside of the Fortran generator --------*- C++ -*-===//
//
// The generator only aims at conforming statements. It adds one at a time, and
// takes it back if the evaluator rejects the test.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FORTRAN_GENERATOR_H
#define DISSENT_GENERATORS_FORTRAN_GENERATOR_H

#include "generators/fortran/Builtins.h"
#include "generators/fortran/Evaluator.h"
#include "program/Choices.h"

#include <bitset>

namespace dissent::fortran {

/// Each test draws a subset of these.
enum class Feature {
  HiddenNumbers,
  ComputedNumbers,
  VectorSubscripts,
  ZeroSizes,
  LowerBounds,
  Matrices,
  MixedTypes,
  Constructors,
  Functions,
  Elementals,
  Where,
  Forall,
  Concurrent,
  Loops,
  Pointers,
  Equivalence,
  Associate,
  Calls,
  Allocatables,
  Polymorphism,
  Count
};

/// What an expression has to be.
struct Demand {
  DataType Ty = DataType::Integer;
  Shape Extents;
  /// Of a character.
  int64_t Length = 1;
  /// Other extents of the same rank will do.
  bool IsFlexible = false;

  size_t rank() const { return Extents.size(); }
  Demand shaped(Shape Other) const { return {Ty, std::move(Other), Length}; }
};

class Generator {
public:
  explicit Generator(Choices &Random);
  Tree run();

private:
  /// The index of a loop or of an implied do, which stays in [Low, High].
  struct Index {
    std::string Name;
    int64_t Low, High;
    /// Of FORALL or DO CONCURRENT: each value must assign other elements.
    bool IsParallel;
  };
  enum class Use { Read, Write, Target };

  bool has(Feature F) const { return Features[size_t(F)]; }
  bool uses(Feature F, unsigned Percent) {
    return has(F) && Random.chance(Percent);
  }
  std::string freshName(StringRef Prefix);
  const Declaration *declarationOf(StringRef Name) const;
  bool isSecondName(const Entity &E) const;

  // Generator.cpp
  DataType anyType();
  Shape lowerBounds(size_t Rank);
  Data randomData(const Demand &D);
  Declaration &addVariable(DataType Ty, bool MayBeScalar);
  void addEquivalence();
  void addPointer();
  void fill(const Declaration &Decl);
  void printVariables();

  // RandomDesignators.cpp
  Node known(int64_t Number);
  Node exactly(int64_t Number);
  Node within(int64_t Low, int64_t High, const Shape &Extents = {});
  Node triplet(int64_t Low, int64_t Extent, int64_t Count);
  Node vectorSubscript(int64_t Low, int64_t Extent, int64_t Count, Use For);
  std::optional<Node> distinctSubscript(ArrayRef<Index> Parallel, int64_t Low,
                                        int64_t Extent);
  Node dimension(int64_t Low, int64_t Extent, int64_t Count, Use For);
  std::optional<Node> part(const Entity &E, const Shape &Extents, Use For);
  std::optional<Node> component(const Entity &E, const Shape &Extents, Use For);
  std::optional<Node> designator(const Entity &E, const Demand &D, Use For);
  std::optional<Node> variable(const Demand &D, Use For);
  const Entity *anyEntity(function_ref<bool(const Entity &)> Suits);
  Demand partOf(const Entity &E);

  // RandomExpressions.cpp
  int64_t anyExtent();
  Shape anyShape(size_t Rank = 0);
  Demand demandFor(ArrayRef<DataType> Types, Shape Extents);
  Node expression(const Demand &D, unsigned Depth);
  Node scalarOrArray(const Demand &D, unsigned Depth);
  Node leaf(const Demand &D);
  Node impliedDo(const Demand &Item, int64_t Count, unsigned Depth);
  Node constructor(const Demand &D, unsigned Depth);
  Node structure(const Demand &D, unsigned Depth);
  Declaration dummyFor(const Demand &D);
  Node function(const Demand &D, unsigned Depth, bool IsElemental);
  Node passedThrough(Node Value, const Shape &Extents);

  // RandomBuiltins.cpp
  std::optional<Node> anyBuiltin(const Demand &D, unsigned Depth);
  Node elementalCall(const Builtin &Row, const Demand &D, unsigned Depth);
  Node reductionCall(const Builtin &Row, const Demand &D, unsigned Depth);
  Node inquiryCall(const Builtin &Row, const Demand &D, unsigned Depth);
  Node shiftCall(const Builtin &Row, const Demand &D, unsigned Depth);
  Node reshapeCall(const Demand &D, unsigned Depth);
  Node productCall(const Builtin &Row, const Demand &D, unsigned Depth);
  Node packCall(const Demand &D, unsigned Depth);
  Node builtinCall(const Builtin &Row, const Demand &D, unsigned Depth);

  // RandomStatements.cpp
  bool observe(const Node &Block);
  bool tryAppend(Node &Block, std::optional<Node> Statement);
  bool tryConstruct(Node &Block, std::optional<Node> Header, unsigned Nesting);
  bool tryStatement(Node &Block, unsigned Nesting);
  void addStatements(Node &Block, unsigned Count, unsigned Nesting);
  unsigned anyDepth() { return Random.between(0, MaxDepth); }
  std::optional<Demand> chooseFocus();
  std::optional<Node> assignment(const Demand &D);
  std::optional<Node> anyAssignment();
  std::optional<Node> copy();
  std::optional<Node> reallocation();
  std::optional<Node> pointerAssignment(const Declaration &Pointer);
  std::optional<Node> printing();
  std::optional<Node> where(const Demand &D, unsigned Nesting);
  Node range(bool IsParallel);
  Node parallelHeader(Op Kind);
  std::optional<Node> forall(unsigned Nesting);
  std::optional<Node> association(Op Kind);

  Choices &Random;
  std::bitset<size_t(Feature::Count)> Features;
  std::vector<const Builtin *> Enabled;
  DataType MainType;
  unsigned MaxDepth;
  Tree T;
  StringMap<unsigned> NameCounts;

  std::vector<Entity> Scope;
  std::vector<Index> Indices;
  /// The name that expressions prefer, so that they read what is assigned.
  std::string Focus;
  /// How deep subscripts are nested in subscripts.
  unsigned SubscriptDepth = 0;
};

/// \p Value + \p Offset, as a person would write it.
inline Node plus(Node Value, int64_t Offset) {
  if (Value.Is == Op::Literal || Value.Is == Op::Hidden)
    Value.Number += Offset;
  else if (Offset)
    return builtin(Offset > 0 ? "+" : "-",
                   {std::move(Value), literal(std::abs(Offset))});
  return Value;
}

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_GENERATOR_H
