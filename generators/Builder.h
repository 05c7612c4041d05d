//===- Builder.h - What all families build programs with --------*- C++ -*-===//
//
// A family writes a draft freely. It must be valid IR that ends, and must keep
// its accesses in bounds. The settling step (Settle.h) takes care of flags,
// shifts, divisors and assumptions that fail on too many inputs.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_GENERATORS_BUILDER_H
#define DISSENT_GENERATORS_BUILDER_H

#include "program/Choices.h"

#include "llvm/IR/NoFolder.h"

namespace dissent {

/// Builds one function, and keeps a pool of the values that dominate the
/// insertion point. It never folds: LLVM's folder is under test.
class Builder : public IRBuilder<NoFolder> {
public:
  Builder(Module &M, Choices &Random);

  /// Weights for \p Usual alternatives, with a random part of them switched off
  /// or boosted. Draw them once for a program: programs that each use a few
  /// features reach more than programs that all use every feature.
  SmallVector<unsigned> swarm(ArrayRef<unsigned> Usual);

  /// Mostly i8 to i64, sometimes i1, i128 or an odd width.
  IntegerType *integerType();
  /// Mostly float and double.
  Type *floatType();
  /// \p Element, or a vector of it in \p Percent of all calls.
  Type *maybeVector(Type *Element, unsigned Percent);

  /// From now on most such vectors fill a small register.
  void favourRegisters() { FavoursRegisters = true; }

  /// Starts the function. Parameters count as pooled everywhere.
  Function *begin(ArrayRef<Type *> Parameters);
  /// Adds a parameter, at any time before finish().
  Argument *addParameter(Type *Ty);
  /// Adds a pointer parameter to \p Bytes of the caller's memory. What the
  /// function leaves there is compared. Parameters that are not \p NoAlias
  /// share their memory on some inputs.
  Argument *addBuffer(uint64_t Bytes, Align Alignment, bool NoAlias,
                      unsigned AddressSpace = 0);
  /// Returns \p Results, several as a struct, and gives the finished function.
  /// It replaces the one that begin() gave.
  Function *finish(ArrayRef<Value *> Results);
  /// The same for an internal function, which only others call.
  Function *finishHelper(ArrayRef<Value *> Results, bool IsVariadic = false);
  /// The pooled values that nothing uses yet, newest first.
  SmallVector<Value *> unusedValues(unsigned Limit) const;

  /// Pools \p V.
  template <typename T> T *keep(T *V) {
    Pool.push_back(V);
    return V;
  }
  ArrayRef<Value *> pool() const { return Pool; }
  /// Drops the values pooled since pool() had \p Size of them.
  void forget(size_t Size) { Pool.truncate(Size); }
  /// A pooled value that \p Fits, preferring recent ones; or null.
  Value *find(function_ref<bool(Value *)> Fits);
  /// A value that is no constant: from the pool, converted, or a new parameter.
  Value *variable(Type *Ty);
  /// An edge value, or one related to an earlier constant. A vector may be a
  /// splat or not, and have poison lanes if \p PoisonLanes is set.
  Constant *constant(Type *Ty, bool PoisonLanes = false);
  /// \p Whole, or in \p Percent of all calls with one lane poison or undef.
  /// Matchers take such a vector for the splat, and a fold may then reuse it.
  Constant *maybeWithHole(Constant *Whole, unsigned Percent);
  /// A variable or a constant.
  Value *operand(Type *Ty);
  /// \p V as another integer or float type of the same shape.
  Value *convert(Value *V, Type *To);

  /// Gives \p V, if it is an instruction, a random choice of the flags that it
  /// can carry, fast-math flags included.
  Value *decorate(Value *V);
  /// From now on about half of all possible flags are given.
  void favourFlags();
  /// Those that permit rewrites are rare, since they leave few results exact.
  FastMathFlags mathFlags();

  /// One plain operation on integers or floats, decorated and pooled.
  Value *arithmetic(Type *Ty);
  /// A pooled i1 that compares scalars.
  Value *condition();
  /// A pooled freeze of an integer that is poison on some inputs. What it gives
  /// back keeps some bits fixed whatever the frozen value is.
  Value *frozenPoison(Type *Ty);

  /// An alloca in the entry block.
  AllocaInst *local(Type *Ty, Align Alignment);
  BasicBlock *newBlock(const Twine &Name);
  using Arm = function_ref<SmallVector<Value *>()>;
  /// if (Condition) Then() else Else(). Gives the pooled, decorated phis that
  /// merge what the two arms return.
  SmallVector<Value *> diamond(Value *Condition, Arm Then, Arm Else);
  using LoopBody = function_ref<SmallVector<Value *>(
      Value *Index, ArrayRef<Value *> Carried)>;
  /// Runs \p Body for Index = 0 to \p Count - 1, and at least once. It gets the
  /// carried values and gives the next ones; so does this, after the loop.
  SmallVector<Value *> loop(Value *Count, ArrayRef<Value *> Initial,
                            LoopBody Body);
  /// A value of type \p Ty in [1, Limit] that depends on the input.
  Value *tripCount(IntegerType *Ty, unsigned Limit);

  Module &M;
  Choices &Random;

private:
  Constant *scalarConstant(Type *Ty);
  void describeLoads();
  Function *complete(ArrayRef<Value *> Results, StringRef Prefix,
                     bool IsVariadic);

  Function *Draft = nullptr;
  /// Stand-ins, until finish() knows the function's type.
  SmallVector<std::unique_ptr<Argument>> Arguments;
  SmallVector<AttributeSet> ArgumentAttributes;
  SmallVector<Value *, 32> Pool;
  SmallVector<APInt> UsedIntegers;
  SmallVector<APFloat> UsedFloats;
  unsigned FlagPercent, MathPercent;
  bool FavoursRegisters = false;
  /// A front end gives most instructions of a function the same flags.
  std::optional<FastMathFlags> UsualMath;
};

} // namespace dissent

#endif
