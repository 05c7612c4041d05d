//===- Outcome.h - What one run did -----------------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_OUTCOME_H
#define DISSENT_INTERPRETER_OUTCOME_H

#include "interpreter/Effects.h"
#include "interpreter/memory/Contents.h"
#include "interpreter/symbolic/Terms.h"

namespace dissent {

enum class Ending : uint8_t {
  Returned,
  /// Through `exit`; the result is the status.
  Exited,
  /// Through `abort` or a trap.
  Aborted,
  /// An undefined function has thrown an exception, which nothing catches.
  Unwound,
  Undefined,
  /// A free choice mattered in a way that the reference cannot follow.
  Nondeterministic,
  Unsupported,
  OutOfSteps
};

/// Memory that the caller can see, as the run left it.
struct Region {
  std::string Name;
  std::shared_ptr<const Contents> Data;
  bool Written = false;
  /// For a variable that a module need not keep unless it uses it: what it
  /// held at the start.
  std::shared_ptr<const Contents> IfDiscarded;
};

/// A place in the output where a freely chosen integer is printed.
struct Hole {
  size_t Position;
  Lane Printed;
  unsigned Radix;
};

/// An object, and where this run put it.
struct Placement {
  /// Empty unless callers can name it.
  std::string Name;
  uint64_t Address, Size, Serial;
  /// No other object may have its address while it lives.
  bool IsUnique;
  /// When the run ended.
  bool IsAlive;
};

struct Outcome {
  Ending How = Ending::Returned;
  /// Unless it finished: why not, where, and where the poison to blame began.
  std::string Why;
  const Instruction *At = nullptr, *Origin = nullptr;
  bool StoppedByPoison = false;

  Lanes Result;
  std::string Output;
  std::vector<Hole> Holes;
  /// Output ends at a choice that cannot be a hole; anything may follow.
  bool OutputCut = false;
  std::vector<Region> Memory;
  /// The heap objects that the result and that memory lead to.
  std::vector<View> Escaped;
  Effects Trace;

  /// The objects that observed pointers point to.
  std::map<ProvenanceId, Placement> Pointees;
  /// Reference runs: the terms of free lanes, and the choices that lead down
  /// this path.
  Terms Symbols;
  std::vector<Constraint> Path;
  /// Witness runs: the address of each object that callers can name.
  std::function<std::optional<uint64_t>(StringRef)> AddressOf;

  uint64_t Steps = 0, StackBytes = 0;
  bool MadeChoice = false, FrozePoison = false, FailedSpuriously = false;
  /// By longjmp.
  bool Jumped = false;
  /// Set to the rule, if the run relied on one that LangRef leaves open.
  StringRef OpenRule;
  /// Set to the rule, if a stricter reading would make this source undefined.
  StringRef MayBreak;
  /// False after a `main` that returns no integer.
  bool HasStatus = true;
  /// It changed state that a caller cannot put back before the next call.
  bool LeftHiddenState = false;
  bool CalledUnknown = false;
  /// It has asked where errno is.
  bool UsedErrno = false;
  /// Those that a lone function has registered, and that do not run.
  unsigned HandlersForExit = 0;
  /// It freed what a parameter says is dereferenceable, as each `delete this`
  /// does. LLVM may then read that memory later.
  bool FreedDereferenceable = false;
  /// The last declared function whose result or writes we had to make up.
  const Function *Invented = nullptr;
  /// For each poison that it stored, the opcode that made it; 0 for an argument
  /// or a constant.
  std::set<unsigned> StoredPoison;

  bool finished() const { return How <= Ending::Unwound; }
  /// Whether a reference run has fixed some bit of what it computed: its
  /// result, its output, memory that it wrote, or a call that it made.
  bool fixesABit() const;
  /// Why it did not finish, with the instructions involved.
  std::string explanation() const;
};

constexpr StringLiteral AccessToFreed =
    "an access to memory that has been freed";

inline unsigned opcodeOf(const Instruction *I) {
  return I ? I->getOpcode() : 0;
}

/// "`%x = add ...` in @f".
std::string describeInstruction(const Instruction &I);

} // namespace dissent

#endif
