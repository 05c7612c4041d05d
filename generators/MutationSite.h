//===- MutationSite.h - What a mutation may touch and use -------*- C++ -*-===//
//
// Mutants stay valid because only listed kinds of instruction and operand are
// ever changed. Everything else is left alone.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_MUTATIONSITE_H
#define DISSENT_GENERATORS_MUTATIONSITE_H

#include "generators/Builder.h"

#include "llvm/IR/Dominators.h"

namespace dissent {

/// An integer or IEEE float, or a fixed vector of them, of a modest size.
bool isPlainNumber(const Type *Ty);
/// Whether \p I computes a number from numbers, and could stand anywhere.
bool isPureComputation(const Instruction &I);
/// Whether \p I may be a site. Code can be inserted before it, unless it is a
/// phi, and after it, unless it is a terminator.
bool isMutable(const Instruction &I);
/// Whether \p Operand is a number that any other of its type could replace.
bool isReplaceable(const Use &Operand);

/// The other intrinsics that could stand for \p I, if it calls one, or else the
/// other casts.
SmallVector<unsigned, 8> siblingsOf(const Instruction &I);

/// One instruction to mutate.
struct MutationSite {
  Instruction &I;
  /// Inserts before I. Its pool and its parameters are not used.
  Builder &B;
  Choices &Random;
  /// Valid until the mutation changes the control flow.
  const DominatorTree &Dominators;

  /// A replaceable operand that \p Fits, or null.
  Use *operand(function_ref<bool(Value *)> Fits) const;
  /// One that code inserted before I could compute, or null.
  Use *anyOperand() const;
  /// A number that dominates I and \p Fits, or null.
  Value *available(function_ref<bool(Value *)> Fits) const;
  /// A value of type \p Ty: available, converted, or else constant.
  Value *valueOf(Type *Ty) const;
  /// A new scalar comparison of \p V, or of its first lane.
  Value *test(Value *V) const;
  /// An opcode for two operands of type \p Ty.
  Instruction::BinaryOps opcodeFor(const Type *Ty) const;
  /// Puts \p New in the place of I, and erases I.
  void replace(Value *New) const;
};

} // namespace dissent

#endif
