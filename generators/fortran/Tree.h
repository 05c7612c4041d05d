//===- Tree.h - The syntax of a Fortran test --------------------*- C++ -*-===//
//
// Every node has the same form, so that shrinking needs few special cases. A
// tree may be wrong in any way but the number and role of a node's children:
// the evaluator decides whether it is a conforming program.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FORTRAN_TREE_H
#define DISSENT_GENERATORS_FORTRAN_TREE_H

#include "generators/fortran/Data.h"

namespace dissent::fortran {

enum class Storage {
  /// Explicit shape, or a scalar.
  Fixed,
  Allocatable,
  Pointer,
  // Only for dummy arguments.
  AssumedShape,
  Contiguous,
  ByValue
};

/// A variable, a dummy argument or the result of a function.
struct Declaration {
  std::string Name;
  DataType Ty = DataType::Integer;
  /// One number for each dimension, even where the shape is not explicit.
  Shape Extents, Lower;
  Storage Kept = Storage::Fixed;
  /// Of a character. Zero means deferred or assumed.
  int64_t Length = 0;
  bool IsTarget = false;
  /// EQUIVALENCE puts this variable at an element of an earlier vector.
  std::string Partner;
  int64_t PartnerElement = 0;
};

/// The comments list the children. Those marked "?" may be Absent.
enum class Op {
  // Expressions.
  Literal,     ///< Number, or Name for a character, of type Decl.Ty.
  Hidden,      ///< Number, in a form that the compiler cannot fold.
  Name,        ///< A variable, dummy argument, associate name or index.
  Section,     ///< array, subscript or Triplet...
  Component,   ///< parent, subscript or Triplet?
  Substring,   ///< parent, first, last
  Constructor, ///< item or ImpliedDo...; Decl.Length gives a type-spec.
  Structure,   ///< component...
  Builtin,     ///< argument?...
  Function,    ///< Bind..., value. Decl is the result.
  Elemental,   ///< The same, for an elemental function.

  // Parts.
  Absent,
  Triplet,   ///< first?, last?, stride?
  Range,     ///< first, last, stride? of the index Name
  ImpliedDo, ///< Range, item
  Bind,      ///< selector or actual argument of Decl
  Clause,    ///< mask?, Block
  Block,     ///< statement...

  // Statements.
  Assign,     ///< variable, value
  Fill,       ///< An assignment of first values, not itself under test.
  Allocate,   ///< Name, which gets its declared bounds
  Point,      ///< Name or Section with the new bounds, target
  Print,      ///< value of type Decl.Ty; for a box, Number is the rank
  Where,      ///< Clause...
  Forall,     ///< Range..., mask?, Block
  Concurrent, ///< Range..., mask?, Block
  Do,         ///< Range, Block
  Associate,  ///< Bind..., Block
  SelectType, ///< Bind, Block
  Call        ///< Bind..., Block
};

/// The components `k` and `v` of a record, and `c` of a box.
enum class Member { RecordScalar, RecordVector, BoxVector };

/// A procedure is defined where it is called. Its body sees only its dummy
/// arguments and the variables of the test.
struct Node {
  Op Is = Op::Absent;
  std::vector<Node> Kids;
  std::string Name;
  int64_t Number = 0;
  Declaration Decl;
  /// Of a Component.
  Member Selected = Member::RecordScalar;

  bool isPresent() const { return Is != Op::Absent; }
  bool isExpression() const { return Is < Op::Absent; }
  bool isDesignator() const { return Is >= Op::Name && Is <= Op::Substring; }
  /// All children but the last \p Count.
  ArrayRef<Node> head(size_t Count = 1) const {
    return ArrayRef(Kids).drop_back(Count);
  }
};

struct Tree {
  std::vector<Declaration> Variables;
  Node Body{Op::Block};
  /// The extent of the component `v` of a record.
  int64_t RecordExtent = 2;
  /// The variables are static, not on the stack.
  bool IsSaved = false;
};

inline Node typed(Node N, DataType Ty) {
  N.Decl.Ty = Ty;
  return N;
}
inline Node literal(int64_t Number, DataType Ty = DataType::Integer) {
  return typed({Op::Literal, {}, "", Number}, Ty);
}
inline Node named(StringRef Name) { return {Op::Name, {}, Name.str()}; }
inline Node builtin(StringRef Name, std::vector<Node> Arguments) {
  return {Op::Builtin, std::move(Arguments), Name.str()};
}
inline Node bound(Declaration Decl, Node Actual) {
  return {Op::Bind, {std::move(Actual)}, "", 0, std::move(Decl)};
}
inline Node literals(ArrayRef<int64_t> Numbers,
                     DataType Ty = DataType::Integer) {
  Node List = typed({Op::Constructor}, Ty);
  for (int64_t Number : Numbers)
    List.Kids.push_back(literal(Number, Ty));
  return List;
}
/// \p Vector with the given extents.
inline Node reshaped(Node Vector, const Shape &Extents) {
  if (Extents.size() == 1)
    return Vector;
  return builtin("reshape", {std::move(Vector), literals(Extents), {}, {}});
}

/// \p Value written out, without its lower bounds.
Node constantOf(const Data &Value);
/// Whether \p N is of the form that constantOf gives.
bool isConstant(const Node &N);

/// Calls \p Visit on \p Root and all below it, parents first.
template <typename NodeT, typename Fn> void walk(NodeT &Root, Fn Visit) {
  Visit(Root);
  for (NodeT &Kid : Root.Kids)
    walk(Kid, Visit);
}

inline bool contains(const Node &Root, function_ref<bool(const Node &)> Test) {
  return Test(Root) || any_of(Root.Kids, [&](const Node &Kid) {
           return contains(Kid, Test);
         });
}

inline bool mentions(const Node &Root, StringRef Name) {
  return contains(
      Root, [&](const Node &N) { return N.Is == Op::Name && N.Name == Name; });
}

} // namespace dissent::fortran

#endif // DISSENT_GENERATORS_FORTRAN_TREE_H
