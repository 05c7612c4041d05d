//===- Interpreter.cpp - The reference semantics of LLVM IR ---------------===//

#include "interpreter/Machine.h"

using namespace dissent;

static constexpr size_t MaxPaths = 64;

Interpreter::Interpreter(const Module &M, Mode Side)
    : Engine(std::make_unique<Machine>(M, Side)) {}

Interpreter::~Interpreter() = default;

Outcome Interpreter::run(const Function &F, const Input &In,
                         const RunOptions &Options) {
  std::vector<Decision> Forks;
  return Engine->run(F, In, Options, Forks);
}

std::vector<Outcome> Interpreter::explore(const Function &F, const Input &In,
                                          const RunOptions &Options) {
  std::vector<Outcome> Paths;
  std::vector<Decision> Forks;
  RunOptions Left = Options;
  do {
    Outcome Path = Engine->run(F, In, Left, Forks);
    Left.StepLimit -= std::min(Left.StepLimit, Path.Steps);
    if (!Paths.empty() &&
        (Paths.size() == MaxPaths || Path.How == Ending::OutOfSteps)) {
      Path.How = Ending::Nondeterministic;
      Path.Why = "free choices lead down too many paths";
    }
    bool Finished = Path.finished();
    if (!Finished)
      Paths.clear();
    Paths.push_back(std::move(Path));
    if (!Finished)
      break;
    while (!Forks.empty() && ++Forks.back().Taken == Forks.back().Count)
      Forks.pop_back();
  } while (!Forks.empty());
  return Paths;
}

std::vector<const BasicBlock *> Interpreter::takeVisitedBlocks() {
  return Engine->takeVisitedBlocks();
}
