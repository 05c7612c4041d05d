//===- Idiom.h - Expressions written as patterns ----------------*- C++ -*-===//
//
// An idiom is a pattern such as "select(less(x, C), x, C)". It is written with
// random flags and occasional slips, because a wrong rewrite usually sits one
// flag, constant or operand away from a right one.
//
//   add, slt, f.olt, umin   an instruction, a predicate or an intrinsic
//   add|sub, shift          alternatives, or a named class of them
//   shift'                  chosen apart from shift: in one idiom, equal
//                           spellings mean equal choices and equal values
//   add+nsw                 usually carries that flag
//   eq:w                    has operands of type w (see Palette::get)
//   x, y, z, t              variables
//   C, 1, top               constants (see IdiomLeaves.cpp)
//
// Types flow from the root to the leaves, so every pattern fits every width.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_FAMILIES_IDIOM_H
#define DISSENT_GENERATORS_FAMILIES_IDIOM_H

#include "generators/Builder.h"

namespace dissent {

/// The few types that one program's idioms share, so that they can compose.
struct Palette {
  Palette(Builder &B, unsigned VectorPercent);

  /// The type that \p Letter names. These have as many lanes as \p Like:
  ///   i, n, w   the integer, a narrower one and a wider one
  ///   f, h, d   the float, a narrower one and a wider one
  ///   b, k, x   i1, the integer as wide as f, and i32
  ///   =         \p Like itself
  /// In upper case they have the program's lanes. These have their own shape:
  ///   e, g, c   scalar i, f and b
  ///   s, m      an integer with all the bits of I, or one for each lane
  ///   o         a vector with the bits of I in other lanes
  Type *get(char Letter, Type *Like) const;
  /// The same, with the program's lanes.
  Type *get(char Letter) const { return get(Letter, Shape); }

  Type *Shape, *OtherShape, *Narrow, *Wide, *Float, *NarrowFloat, *WideFloat;
};

/// What the name of an operator means.
struct IdiomOperator {
  enum Kind {
    // These decide how their operands are written.
    Select,
    If,
    Assume,
    Loose,
    // These stand for the opcode or predicate in Code.
    Binary,
    Logical,
    Compare,
    Cast,
    // These stand for the intrinsic in Code.
    Call,
    Checked,
    Reduction,
    // These have no Code.
    Neg,
    Not,
    FNeg,
    Freeze,
    Wrapped,
    Overflows,
    ZExt,
    SExt,
    Trunc,
    FPExt,
    FPTrunc,
    BitCast,
    Splat,
    Extract,
    Insert,
    Resize,
    Shuffle
  };
  static IdiomOperator named(StringRef Name);

  Kind Is;
  unsigned Code = 0;
};

/// Writes idioms into the function that a Builder is building.
class IdiomWriter {
public:
  IdiomWriter(Builder &B, const Palette &Types);

  /// The pooled value of \p Pattern. \p First, if given, stands for x.
  Value *write(StringRef Pattern, Type *Ty, Value *First = nullptr);
  /// The latest idiom again, on the same leaves, with new flags and slips.
  Value *writeTwin();

private:
  enum class Flag { NNaN, NInf, NSZ, NSW, NUW, Exact, Disjoint };
  struct Leaf;
  struct Node {
    explicit Node(StringRef Text);
    /// The head is the operator with its flags and operand type.
    StringRef Head, Operator;
    SmallVector<StringRef, 3> Operands;
    SmallVector<Flag, 3> Flags;
    char OperandType = 0;
  };
  struct Binding {
    StringRef Text;
    Type *Ty;
    Value *Bound;
  };

  Value *expand(StringRef Text, Type *Ty);
  Value *lookUp(StringRef Text, Type *Ty) const;
  /// A random word that is the same for one spelling throughout an idiom.
  uint64_t choiceFor(StringRef Spelling);
  bool slips() { return B.Random.chance(SlipPercent); }
  StringRef chooseOperator(StringRef Spelling);
  Type *operandType(const Node &N, StringRef Name, unsigned Index,
                    Type *Ty) const;
  Value *operation(const Node &N, Type *Ty);
  Value *selection(const Node &N, bool Branches, Type *Ty);
  Value *assumption(const Node &N, Type *Ty);
  Value *loosely(const Node &N, Type *Ty);
  static void setFlag(Instruction &I, Flag Wanted);
  Value *annotate(Value *V, const Node &N);

  Value *leaf(StringRef Name, Type *Ty);
  Value *variable(Type *Ty);
  Constant *constant(const Leaf &L, Type *Ty);
  APInt integer(const Leaf &L, unsigned Width);
  APFloat real(const Leaf &L, const fltSemantics &Format);

  Builder &B;
  const Palette &Types;
  unsigned SlipPercent, FreezePercent, BranchPercent, AttributePercent;
  unsigned SpareParameters = 3;
  /// Whether float operations permit regrouping, within loose(...).
  bool Loose = false;
  StringRef Latest;
  Type *LatestType = nullptr;
  SmallVector<Binding, 16> Bindings;
  StringMap<uint64_t> Chosen;
};

/// Operator \p Name on \p Operands, giving \p Ty. Calls with equal \p Seed
/// agree on immediates such as masks and lane numbers.
Value *applyOperator(Builder &B, StringRef Name, ArrayRef<Value *> Operands,
                     Type *Ty, uint64_t Seed);

/// A float that holds a small integer, so that every regrouping is exact.
Value *smallWholeFloat(Builder &B, Type *Ty);

} // namespace dissent

#endif
