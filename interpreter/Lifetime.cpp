//===- Lifetime.cpp - Before and after main -------------------------------===//

#include "interpreter/Machine.h"

using namespace llvm;
using namespace dissent;

void Machine::runStructors(const Module &M, StringRef ListName, bool Reversed) {
  const GlobalVariable *List = M.getNamedGlobal(ListName);
  if (!List || !List->hasInitializer())
    return;
  std::multimap<uint64_t, const Function *> ByPriority;
  for (const Value *Entry : List->getInitializer()->operands())
    if (const auto *Fields = dyn_cast<ConstantStruct>(Entry))
      if (const auto *F = dyn_cast<Function>(Fields->getOperand(1)))
        ByPriority.emplace(
            cast<ConstantInt>(Fields->getOperand(0))->getZExtValue(), F);
  for (auto [Priority, F] : reverse_conditionally(ByPriority, Reversed)) {
    D.Run.LeftHiddenState = true;
    if (F->isDeclaration() || F->arg_size() || (Reversed && !HasMain))
      D.unsupported("only defined constructors, and the destructors of a whole "
                    "program, are modelled");
    // Linkers keep the order of the list, and C++ programs rely on that.
    if (ByPriority.count(Priority) > 1 && !HasMain)
      D.unsupported("constructors of one priority may run in any order");
    else if (ByPriority.count(Priority) > 1)
      D.Run.MayBreak = "constructors of one priority may run in any order";
    if (!D.stopped())
      callToCompletion(*F, {});
  }
}

void Machine::runConstructors() {
  if (!HasMain)
    runStructors(Program, "llvm.global_dtors", /*Reversed=*/true);
  for (const Module *Each : {Cxx.module(), &Program})
    if (Each)
      runStructors(*Each, "llvm.global_ctors", /*Reversed=*/false);
}

void Machine::exit(const Lane &Status) {
  // It may lie in a register, which the handlers' frames move.
  const Lane Kept = Lanes{Status}.front();
  if (std::exchange(Library.IsExiting, true))
    D.undefined("exit is called while the program exits");
  if (D.Run.HandlersForExit)
    D.unsupported("handlers run at exit only in a whole program");
  for (auto *Handlers : {&Library.AtThreadExit, &Library.AtExit})
    while (!Handlers->empty() && !D.stopped()) {
      LibraryState::ExitHandler Next = std::move(Handlers->back());
      Handlers->pop_back();
      callToCompletion(*Next.Callee, MutableArrayRef<Lanes>(Next.Argument)
                                         .take_front(Next.Callee->arg_size()));
    }
  runStructors(Program, "llvm.global_dtors", /*Reversed=*/true);
  if (!Library.AtExit.empty())
    D.unsupported("a destructor registers a handler for the program's exit");
  terminate(Ending::Exited, Kept);
}
