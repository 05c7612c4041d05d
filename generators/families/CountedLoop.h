//===- CountedLoop.h - Loops of every form ----------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_COUNTEDLOOP_H
#define DISSENT_GENERATORS_FAMILIES_COUNTEDLOOP_H

#include "generators/families/BlockWeb.h"

namespace dissent {

/// for (I = Start; I Continues End; I = I Advance Step). Whoever makes one sees
/// to it that it ends. A pointer advances by Step bytes.
struct LoopCounter {
  Value *Start, *Step, *End;
  CmpInst::Predicate Continues;
  Instruction::BinaryOps Advance = Instruction::Add;
  bool NoSignedWrap = false, NoUnsignedWrap = false;
};

enum class LoopForm {
  /// Tests in the header.
  While,
  /// Tests before the loop and in the latch.
  Guarded,
  /// Tests in the latch only.
  DoWhile,
  /// The same, but tests the counter as it was before the step.
  DoWhileLagging
};

/// Construct it, write the body, and close it.
class CountedLoop {
public:
  CountedLoop(Builder &B, const LoopCounter &Counter, LoopForm Form);

  PHINode *index() const { return Index; }
  BasicBlock *preheader() const { return Preheader; }
  /// A constant, a parameter or a value from before the loop.
  Value *invariant(Type *Ty);
  /// Adds a variable to Carried and gives its phi, which is not pooled.
  PHINode *carry(Value *Initial);
  /// Assigns to the variable for which carry() gave \p Phi.
  void setNext(PHINode *Phi, Value *Next) {
    Carried[llvm::find(Phis, Phi) - Phis.begin()] = Next;
  }
  void leaveIf(Value *Condition);
  /// Continues after the loop, where Carried has the final values. Gives the
  /// branch of the latch.
  Instruction *close();

  Variables Carried;

private:
  Value *advance();
  void testOrLeave(Value *Tested, BasicBlock *Onward);
  void mergeExits();

  Builder &B;
  LoopCounter Counter;
  LoopForm Form;
  BasicBlock *Preheader, *Header, *After;
  PHINode *Index;
  SmallVector<PHINode *> Phis;
  SmallVector<Value *> OuterPool;
  /// The blocks that branch to After, with the variables known by then.
  SmallVector<std::pair<BasicBlock *, Variables>, 2> Exits;
};

/// Adds `llvm.loop.Name` to the loop of \p Latch. \p Setting may be null.
void addLoopHint(Instruction &Latch, StringRef Name, Constant *Setting);

} // namespace dissent

#endif
