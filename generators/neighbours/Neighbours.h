//===- Neighbours.h - The programs that are one edit away -------*- C++ -*-===//
//
// A check that a fold lacks is usually one or two edits from a program that it
// folds rightly. Drawing edits at random would try most of them many times
// before the last, so here they are numbered.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_NEIGHBOURS_H
#define DISSENT_GENERATORS_NEIGHBOURS_NEIGHBOURS_H

#include "program/Choices.h"

namespace dissent {

enum class EditKind : uint8_t {
  /// A part of a function. The smaller have the lower numbers.
  Slice,
  /// A flag, a constant, an operand, an opcode or a type.
  Change,
  /// All flags at once.
  Reflag,
  /// A number or a width that the compiler has asked for.
  Answer,
  /// One more instruction.
  Growth,
  /// Several edits at once. These are too many to number.
  Mix
};
constexpr size_t EditKindCount = size_t(EditKind::Mix) + 1;

/// On a program, the compiler has compared a number with another.
struct Comparand {
  uint64_t Had, Wanted;
  /// The other is written in its code.
  bool IsFixed;
};

/// In instructions: what one neighbour of the program \p M takes.
size_t sizeOfNeighbour(const Module &M);

/// Fills a module with edited copies of the program that it holds. They stand
/// in the order in which they were made, and the program itself last.
class Neighbours {
public:
  explicit Neighbours(Module &M, ArrayRef<Comparand> Heard = {});

  size_t count(EditKind Kind) const;
  /// Their numbers, in an order in which each sort of edit comes early.
  std::vector<size_t> shuffle(EditKind Kind, Choices &Random) const;
  /// Gives the edited function, or null if that would not be valid.
  Function *add(EditKind Kind, size_t Number);
  /// The same for several edits at once.
  Function *addMix(Choices &Random);

private:
  size_t countEdits(Function &F, EditKind Kind) const;
  std::vector<unsigned> weigh(ArrayRef<Function *> In, EditKind Kind) const;
  Function *edit(Function &F, EditKind Kind, size_t Number) const;
  SmallVector<Function *> copy();
  Function *keepIfValid(ArrayRef<Function *> Copies, Function *Edited);

  ArrayRef<Comparand> Heard;
  SmallVector<Function *> Functions;
  /// Those of which each copy needs its own.
  SmallVector<GlobalVariable *> Variables;
};

} // namespace dissent

#endif
