//===- Pair.cpp - A rewrite that is given as two modules ------------------===//

#include "oracles/Pair.h"
#include "oracles/Recheck.h"
#include "oracles/compare/Refinement.h"
#include "program/CaseFile.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Leaves \p Names as the only entries of \p M.
static void keepEntries(Module &M, const StringSet<> &Names) {
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (Names.contains(F.getName())) {
      F.setLinkage(GlobalValue::ExternalLinkage);
    } else if (F.getName() == "main") {
      F.setName("main.unused");
      F.setLinkage(GlobalValue::InternalLinkage);
    } else if (!F.isDiscardableIfUnused()) {
      // It keeps its name, by which pointers to it are compared.
      F.setLinkage(GlobalValue::LinkOnceODRLinkage);
    }
  }
}

/// What nothing calls must have no say in what a declared function may do.
static void dropUnused(Module &M) {
  for (Function &F : make_early_inc_range(M))
    if (!F.isDeclaration() && F.isDiscardableIfUnused() && F.use_empty())
      F.eraseFromParent();
}

static Error checkTypes(const Function &Source, const Function &Target) {
  if (sameShape(Source.getFunctionType(), Target.getFunctionType()))
    return Error::success();
  return failure(formatv("@{0} has the type `{1}`, but its target has `{2}`",
                         Source.getName(), *Source.getFunctionType(),
                         *Target.getFunctionType())
                     .str());
}

Expected<Pair> Pair::ofFunctions(Case Both, StringRef SourceName,
                                 StringRef TargetName,
                                 ArrayRef<std::string> Only) {
  SourceName.consume_front("@");
  TargetName.consume_front("@");
  if (SourceName == TargetName)
    return failure("@" + SourceName + " cannot be both source and target");
  std::unique_ptr<Module> Target = CloneModule(*Both.IR);
  StringSet<> Names;
  for (const Function &F : *Both.IR) {
    StringRef Suffix = F.getName();
    if (F.isDeclaration() || !Suffix.consume_front(SourceName) ||
        (!Only.empty() && !is_contained(Only, F.getName())))
      continue;
    std::string Wanted = (TargetName + Suffix).str();
    Function *Rewritten = Target->getFunction(Wanted),
             *Old = Target->getFunction(F.getName());
    if (!Rewritten || Rewritten->isDeclaration()) {
      // It may be a helper, or a target whose name starts like the sources'.
      if (!F.use_empty() || F.getName().starts_with(TargetName))
        continue;
      return failure("it defines @" + F.getName() + ", but not @" + Wanted);
    }
    if (Error Problem = checkTypes(F, *Rewritten))
      return Problem;
    Rewritten->takeName(Old);
    // Whatever refers to the source means the function under test.
    if (Old->getType() == Rewritten->getType() &&
        Old->getFunctionType() == Rewritten->getFunctionType())
      Old->replaceUsesWithIf(Rewritten, [](Use &U) {
        return !isa<CallBase>(U.getUser()) ||
               !cast<CallBase>(U.getUser())->isCallee(&U);
      });
    Names.insert(F.getName());
  }
  for (const std::string &Name : Only)
    if (!Names.contains(Name))
      return failure("it has no source @" + Name);
  if (Names.empty())
    return failure("it does not define @" + SourceName + " and @" + TargetName +
                   "; to judge a compiler, use `check`");
  keepEntries(*Both.IR, Names);
  keepEntries(*Target, Names);
  dropUnused(*Both.IR);
  return Pair{std::move(Both), writeBitcode(*Target)};
}

Expected<Pair> Pair::ofModules(Case Source, Case Target,
                               ArrayRef<std::string> Only) {
  if (Source.IR->getDataLayout() != Target.IR->getDataLayout())
    return failure("the two have different data layouts");
  StringSet<> Names(from_range, Only);
  for (const std::string &Name : Only)
    if (const Function *F = Source.IR->getFunction(Name);
        !F || F->isDeclaration())
      return failure("the source does not define @" + Name);
  for (const Function *F : Source.entries())
    if (const Function *Other = Target.IR->getFunction(F->getName());
        Other && (Only.empty() || Names.contains(F->getName())))
      if (Error Problem = checkTypes(*F, *Other))
        return Problem;
  if (!Only.empty()) {
    keepEntries(*Source.IR, Names);
    keepEntries(*Target.IR, Names);
  }
  return Pair{std::move(Source), writeBitcode(*Target.IR)};
}

JudgeOptions Pair::options(const SearchLimits &Searches) {
  return {.Asks = {&InterpreterOracle},
          .Searches = Searches,
          .IsPairGiven = true,
          .MaxSplits = 0};
}

Answer Pair::judge(StringRef Function) {
  Compiler Unused = cantFail(Compiler::open({}));
  Trial Run(Unused, Source, options({}));
  provideTo(Run);
  return recheck({.By = &InterpreterOracle, .Function = Function.str()}, Run);
}
