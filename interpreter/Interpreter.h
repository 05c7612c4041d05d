//===- Interpreter.h - The reference semantics of LLVM IR -------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INTERPRETER_H
#define DISSENT_INTERPRETER_INTERPRETER_H

#include "interpreter/Outcome.h"
#include "program/Case.h"

namespace dissent {

enum class Mode : uint8_t {
  /// For the source: covers every choice, with unknown bits, terms and forks.
  Reference,
  /// For the optimized module: makes each choice, so that whatever it shows is
  /// something that the module may really do.
  Witness,
  /// For `dissent run`: makes each choice, but is as strict about undef as the
  /// reference.
  Plain
};

/// How a run that makes choices makes them.
enum class Policy : uint8_t {
  /// As hardware would: the wrapped sum, the zero that IEEE 754 gives.
  Natural,
  Zeros,
  Ones,
  Scrambled
};

constexpr uint64_t MaxSteps = 1'000'000'000;
/// The few runs that fork more than QuickPaths would take a campaign a fifth of
/// its time.
constexpr size_t MaxPaths = 64, QuickPaths = 4;
constexpr unsigned MaxCallDepth = 100'000;
constexpr uint64_t MaxOutputBytes = uint64_t(64) << 20;

/// Sees each argument and each result of an instruction as a run computes it.
using Observer = function_ref<void(const Value &, ArrayRef<Lane>)>;

class Shadows;

struct RunOptions {
  uint64_t StepLimit = MaxSteps;
  Policy Chooser = Policy::Natural;
  SolverBudget *Budget = nullptr;
  Observer Observe = nullptr;
  /// Where the program's standard error goes. It is never compared.
  raw_ostream *Errors = nullptr;
  /// A reference run that forks into more paths is nondeterministic.
  size_t PathLimit = MaxPaths;
  /// Sees each edge that is taken, before its phis.
  function_ref<void(const BasicBlock &From, const BasicBlock &To)> OnEdge =
      nullptr;
  /// Sees each range of bytes that must exist. \p By is a load or store, or
  /// null.
  function_ref<void(const Instruction *By, const Placement &In, uint64_t Offset,
                    uint64_t Size)>
      OnAccess = nullptr;
  /// For a witness run: where to build each value as a term over the input.
  Shadows *Terms = nullptr;

  bool isWatched() const { return Observe || OnEdge || OnAccess || Terms; }
};

class Machine;

/// Runs functions of one module, each from the module's initial state. The
/// module must not change meanwhile.
class Interpreter {
public:
  /// If \p M was made from \p Source, that says what lies outside both.
  Interpreter(const Module &M, Mode Side, const Module *Source = nullptr);
  ~Interpreter();

  /// One run; in the reference, the first path. Some fields of the result
  /// refer to this interpreter.
  Outcome run(const Function &F, const Input &In, const RunOptions &Options);

  /// Every path of a reference run. If any does not finish, only that one.
  std::vector<Outcome> explore(const Function &F, const Input &In,
                               const RunOptions &Options);

  /// The blocks that runs have entered since the last call.
  std::vector<const BasicBlock *> takeVisitedBlocks();

private:
  std::unique_ptr<Machine> Engine;
};

/// Whether the interpreter models the C library function or variable \p Name.
bool isModelledLibraryName(StringRef Name);
/// The same for what a `main` for this machine gets from libstdc++.
bool isCxxLibraryName(StringRef Name);
bool needsCxxRuntime(const Module &M);

} // namespace dissent

#endif
