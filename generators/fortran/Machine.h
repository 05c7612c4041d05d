//===- Machine.h - The inside of the evaluator ------------------*- C++ -*-===//
//
// There is no separate type checker. Code that does not run, such as the body
// of an empty loop, is rehearsed once and its effects undone, so every node
// passes the same checks.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FORTRAN_MACHINE_H
#define DISSENT_GENERATORS_FORTRAN_MACHINE_H

#include "generators/fortran/Evaluator.h"

namespace dissent::fortran {

/// The place of one cell. Each allocation has a region of its own.
using Address = int64_t;
constexpr Address RegionSize = 1 << 16;

/// What a designator stands for.
struct View {
  DataType Ty = DataType::Integer;
  int64_t Width = 1;
  /// Lower is empty unless this is a whole array.
  Shape Extents, Lower;
  /// The first cell of each element.
  std::vector<Address> Elements;
  Address Region = 0;
  bool IsDefinable = true, IsTarget = false, IsIndex = false;
  bool HasVectorSubscript = false;
  /// Part of an allocatable component, which any assignment to the box frees.
  bool IsInBox = false;
  /// The box, if this is the whole of its component.
  std::optional<Address> Box;
  /// The guards of the dummy arguments through which it is reached.
  SmallVector<size_t, 2> Route;

  size_t rank() const { return Extents.size(); }
  int64_t lower(size_t Dim) const { return Lower.empty() ? 1 : Lower[Dim]; }
};

using Names = std::map<std::string, View>;

/// The cells, and the rules on who may touch them.
class Memory {
public:
  /// Undefined cells in a new region, or from \p Start on.
  View allocate(DataType Ty, int64_t Width, const Shape &Extents,
                const Shape &Lower, std::optional<Address> Start = {});
  /// An integer that no rule sees being written.
  View constant(int64_t Number);
  void release(const View &V) { Freed.insert(V.Region); }
  bool isLive(const View &V) const { return !Freed.contains(V.Region); }

  /// Nothing if a cell is undefined.
  std::optional<Data> peek(const View &V) const;
  std::optional<Data> read(const View &V);
  void write(const View &V, size_t Index, const Scalar &Element);

  /// Until it is dropped, the cells of \p Actual may change only through the
  /// returned guard, and if they do, be read only through it.
  size_t guard(const View &Actual);
  size_t guardCount() const { return Guards.size(); }
  void dropGuards(size_t Count) { Guards.resize(Count); }

  /// Between these, no iteration may touch a cell that another one writes.
  void enterConcurrent() { Loops.emplace_back(); }
  void nextIteration() { ++Loops.back().Iteration; }
  void leaveConcurrent() { Loops.pop_back(); }
  bool isConcurrent() const { return !Loops.empty(); }

  /// The first rule that was broken, if any.
  StringRef violation() const { return Violation; }

private:
  struct Guard {
    DenseSet<Address> Cells;
    bool IsWrittenInside = false, IsReadOutside = false;
  };
  struct Touches {
    unsigned First;
    bool IsShared = false, IsWritten = false;
  };
  struct Loop {
    unsigned Iteration = 0;
    DenseMap<Address, Touches> Cells;
  };

  void touch(const View &Through, Address Cell, bool Writes);

  DenseMap<Address, int64_t> Cells;
  DenseSet<Address> Freed;
  Address Regions = 0;
  std::vector<Guard> Guards;
  std::vector<Loop> Loops;
  StringRef Violation;
};

class Machine {
public:
  Machine(const Tree &T, Observation Wanted) : T(T), Wanted(Wanted) {}
  Outcome run();

private:
  /// One combination of FORALL indices, with its WHERE mask.
  struct Lane {
    Names Locals;
    std::optional<Data> Control;
  };
  /// What a false result or an empty optional is made from.
  struct Rejected {
    operator bool() const { return false; }
    template <typename V> operator std::optional<V>() const { return {}; }
  };
  struct Steps {
    int64_t First;
    std::vector<int64_t> All;
  };

  Rejected reject(StringRef Why);
  int64_t widthOf(DataType Ty, int64_t Length) const;
  const Declaration *variable(const Node &N) const;

  // Designators.cpp
  std::optional<View> designate(const Node &N);
  std::optional<View> lookUp(const Node &N);
  std::optional<View> section(const View &Array, ArrayRef<Node> Subscripts);
  std::optional<View> component(const Node &N);
  std::optional<View> substring(const Node &N);
  std::optional<Steps> steps(const Node &N, int64_t First = 0,
                             int64_t Last = 0);
  std::optional<Data> load(const View &V);
  View temporary(const Data &Value);
  bool bindIndex(Names &Scope, const Node &Range, int64_t Number);
  std::optional<View> selector(const Node &N);
  std::optional<View> dummy(const Declaration &Decl, View Actual);

  // Expressions.cpp. Elemental operations run under the mask Control.
  std::optional<Data> value(const Node &N, const Data *Control = nullptr);
  std::optional<Data> compute(const Node &N, const Data *Control);
  std::optional<int64_t> scalar(const Node &N, DataType Ty = DataType::Integer);
  std::optional<Data> constructor(const Node &N);
  bool appendItems(const Node &Item, const Node &Whole, Data &List);
  std::optional<Data> structure(const Node &N);
  std::optional<Scalar> boxed(const Data &Contents);
  std::optional<Data> applyBuiltin(const Node &N, const Data *Control);
  std::optional<Data>
  mapElements(ArrayRef<std::optional<Data>> Arguments,
              function_ref<std::optional<Data>(ArrayRef<std::optional<Data>>,
                                               std::optional<size_t>)>
                  Apply);
  std::optional<Data> callFunction(const Node &N, ArrayRef<View> Actuals);
  std::optional<Data> callElemental(const Node &N, const Data *Control);
  std::optional<Data> converted(Data Value, DataType Ty, int64_t Width);

  // Statements.cpp
  bool declare(const Declaration &Decl);
  bool block(const Node &N);
  bool statement(const Node &N);
  bool rehearse(function_ref<bool()> Run);
  bool assign(const Node &N);
  bool reallocate(const Declaration &Decl, const Data &Value);
  bool allocate(const Node &N);
  bool point(const Node &N);
  bool print(const Node &N);
  bool masked(const Node &N, ArrayRef<Lane> Lanes);
  bool assignLanes(const Node &N, ArrayRef<Lane> Lanes);
  bool where(const Node &N, ArrayRef<Lane> Lanes);
  bool forall(const Node &N, ArrayRef<Lane> Lanes);
  bool combinations(ArrayRef<Node> Ranges, std::vector<Names> &All,
                    Names &First);
  std::optional<int64_t> isActive(const Node &Mask);
  bool loop(const Node &N);
  bool associate(const Node &N);

  const Tree &T;
  Observation Wanted;
  Outcome Result;
  Memory Store;
  /// A variable is missing from Globals until it is allocated or associated.
  Names Globals, Locals;
  /// While an association is open, nothing may move.
  unsigned OpenAssociations = 0;
  unsigned Fuel = 30000;
};

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_MACHINE_H
