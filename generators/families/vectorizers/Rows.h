//===- Rows.h - Statements that are nearly alike ----------------*- C++ -*-===//
//
// A row is one scalar for each of several statements, which a vectorizer may
// make the lanes of one vector. Its expressions are those of C: narrow data is
// promoted, computed on and truncated again. A row of one is a plain statement.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FAMILIES_VECTORIZERS_ROWS_H
#define DISSENT_GENERATORS_FAMILIES_VECTORIZERS_ROWS_H

#include "generators/Builder.h"

namespace dissent {

using Row = SmallVector<Value *>;

/// An instruction, an intrinsic, or else a comparison that selects one of its
/// operands.
struct RowOperation {
  std::optional<Instruction::BinaryOps> Opcode;
  Intrinsic::ID Id = Intrinsic::not_intrinsic;
  CmpInst::Predicate Predicate = CmpInst::BAD_ICMP_PREDICATE;
};

class RowWriter {
public:
  /// Gives a row of numbers of any one type, mostly from memory.
  using Source = std::function<Row(size_t Count)>;

  RowWriter(Builder &B, Source Read);

  /// A type that C has, mostly of the sort that this function prefers.
  Type *numberType();
  /// A tree of about \p Depth levels, which shares parts with earlier ones.
  Row expression(Type *Ty, size_t Count, unsigned Depth);
  /// The same, computed in the type that C would promote \p Ty to.
  Row promoted(Type *Ty, size_t Count, unsigned Depth);
  Row condition(size_t Count, unsigned Depth);
  Row constants(Type *Ty, size_t Count);
  Row convert(Row Lanes, Type *To);
  /// \p Op on each pair, but for an odd lane or two.
  Row combine(const RowOperation &Op, Row Left, const Row &Right);
  /// \p Op on all of \p Terms, as a chain, a balanced tree or any tree.
  Value *fold(const RowOperation &Op, Row Terms);
  /// One that may be applied in any order, or for floats nearly so.
  RowOperation reductionOf(const Type *Ty);
  /// It is never undefined, and is poison only by its flags.
  Value *apply(const RowOperation &Op, Value *Left, Value *Right);
  /// Gives \p V flags, as seldom as a long function can bear.
  Value *promise(Value *V);

  /// Offers \p Lanes to later expressions.
  Row share(const Row &Lanes) { return Shared.emplace_back(Lanes); }
  ArrayRef<Row> shared() const { return Shared; }
  /// Withdraws those offered since shared() had \p Size of them.
  void forget(size_t Size) { Shared.truncate(Size); }

  /// Of the rows, the percentage in which a lane differs.
  unsigned OddPercent;

private:
  Row leaf(Type *Ty, size_t Count);
  Row reuse(size_t Count);
  Row rearrange(const Row &Lanes, size_t Count);
  /// The lanes that differ from the rest, as bits.
  uint64_t oddLanes(size_t Count);
  RowOperation anyOperation(const Type *Ty);
  Value *applyOddly(const RowOperation &Op, Value *Left, Value *Right);
  Value *cast(Value *V, Type *To, bool Signed);

  // The kinds of inner node.
  Row binary(Type *Ty, size_t Count, unsigned Depth);
  Row unary(Type *Ty, size_t Count, unsigned Depth);
  Row ternary(Type *Ty, size_t Count, unsigned Depth);
  Row choice(Type *Ty, size_t Count, unsigned Depth);
  Row converted(Type *Ty, size_t Count, unsigned Depth);
  Row truth(Type *Ty, size_t Count, unsigned Depth);
  Row clamped(Type *Ty, size_t Count, unsigned Depth);
  Row mixed(Type *Ty, size_t Count, unsigned Depth);

  using Node = Row (RowWriter::*)(Type *, size_t, unsigned);
  static const std::pair<Node, unsigned> Nodes[];

  Builder &B;
  Choices &Random;
  Source Read;
  SmallVector<Row, 16> Shared;
  SmallVector<unsigned> NodeWeights, OperationWeights;
  unsigned FloatPercent, ReusePercent, PromisePercent;
};

} // namespace dissent

#endif
