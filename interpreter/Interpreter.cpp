//===- Interpreter.cpp - The reference semantics of LLVM IR ---------------===//

#include "interpreter/Machine.h"

using namespace dissent;

Interpreter::Interpreter(const Module &M, Mode Side, const Module *Source)
    : Engine(std::make_unique<Machine>(M, Side, Source ? *Source : M)) {}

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
    // Each fork that is still open means one more path at least.
    size_t Foreseen =
        Paths.size() + 1 + count_if(Forks, [](const Decision &Fork) {
          return Fork.Taken + 1 < Fork.Count;
        });
    if (Path.How == Ending::OutOfSteps
            ? !Paths.empty()
            : Path.finished() && Foreseen > Options.PathLimit) {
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
