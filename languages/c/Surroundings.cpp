//===- Surroundings.cpp - The rest of a project, unoptimized --------------===//

#include "languages/c/Surroundings.h"
#include "program/CaseFile.h"

#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

using namespace dissent;

/// Each run of the optimizer and the code generator has to read them.
static constexpr size_t MostInstructions = 60'000;

Flags dissent::exportsOf(const Module &M) {
  Flags Names;
  for (const GlobalValue &G : M.global_values())
    if (!G.isDeclarationForLinker() && !G.hasLocalLinkage() &&
        !G.hasAppendingLinkage() && G.getName() != "main")
      Names.push_back(json::fixUTF8(G.getName()));
  return Names;
}

static void linkNeeded(Module &M, const std::string &Path) {
  SMDiagnostic Problem;
  std::unique_ptr<Module> Other =
      getLazyIRFileModule(Path, Problem, M.getContext());
  if (!Other || Other->getDataLayout() != M.getDataLayout() ||
      errorToBool(Other->materializeMetadata()))
    return;
  // The linker takes these whether they are needed or not.
  for (GlobalVariable &G : make_early_inc_range(Other->globals()))
    if (G.hasAppendingLinkage())
      G.eraseFromParent();
  for (NamedMDNode &Each : make_early_inc_range(Other->named_metadata()))
    Each.eraseFromParent();
  Other->setModuleInlineAsm("");
  for (GlobalObject &G : Other->global_objects())
    G.setComdat(nullptr);
  consumeError(linkInto(M, std::move(Other), /*OnlyNeeded=*/true));
}

Surroundings::Surroundings(Module &M,
                           function_ref<std::string(StringRef)> BitcodeOf) {
  // The linker replaces only declarations, so these stay the same objects.
  DenseSet<const GlobalObject *> Own;
  for (const GlobalObject &G : M.global_objects())
    if (!G.isDeclarationForLinker())
      Own.insert(&G);
  for (StringSet<> Asked;;) {
    std::set<std::string> Paths;
    for (const GlobalObject &G : M.global_objects())
      if (G.isDeclaration() && Asked.insert(G.getName()).second)
        Paths.insert(BitcodeOf(G.getName()));
    Paths.erase("");
    if (Paths.empty())
      break;
    for (const std::string &Path : Paths)
      if (M.getInstructionCount() < MostInstructions)
        linkNeeded(M, Path);
  }
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  for (GlobalObject &G : M.global_objects()) {
    if (G.isDeclarationForLinker() || Own.contains(&G))
      continue;
    Added.insert(&G);
    if (!G.hasLocalLinkage())
      G.setLinkage(GlobalValue::LinkOnceAnyLinkage);
  }
}

void Surroundings::leaveUnoptimized() const {
  for (GlobalObject *G : Added)
    if (auto *F = dyn_cast<Function>(G)) {
      for (auto Kind : {Attribute::AlwaysInline, Attribute::OptimizeForSize,
                        Attribute::MinSize, Attribute::OptimizeForDebugging})
        F->removeFnAttr(Kind);
      F->addFnAttr(Attribute::NoInline);
      F->addFnAttr(Attribute::OptimizeNone);
    }
}
