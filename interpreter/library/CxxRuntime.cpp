//===- CxxRuntime.cpp - Links interpreter/runtime -------------------------===//

#include "interpreter/library/CxxRuntime.h"
#include "interpreter/Interpreter.h"
#include "program/Case.h"
#include "program/Targets.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;
using namespace dissent;

alignas(4) static const unsigned char Bitcode[] = {
#include "CxxRuntime.inc"
};

static MemoryBufferRef bitcode() {
  return {toStringRef(ArrayRef(Bitcode)), "the C++ runtime"};
}

static bool isCxxRuntimeName(StringRef Name) {
  if (!Name.starts_with("_"))
    return false;
  static const StringSet<> Names = [] {
    LLVMContext Context;
    std::unique_ptr<Module> M =
        cantFail(getLazyBitcodeModule(bitcode(), Context));
    StringSet<> Defined;
    for (const GlobalValue &G : M->global_values())
      if (!G.isDeclaration() && !G.hasLocalLinkage())
        Defined.insert(G.getName());
    return Defined;
  }();
  return Names.contains(Name);
}

bool dissent::isCxxLibraryName(StringRef Name) {
  // The real streams call more of namespace std than ours do.
  return isCxxRuntimeName(Name) ||
         listsName("_ZS* _ZNS* _ZNKS* _ZTVS* _ZTVNS* _ZTTS* _ZTTNS*", Name);
}

bool dissent::needsCxxRuntime(const Module &M) {
  return any_of(M.global_values(), [](const GlobalValue &G) {
    return G.isDeclarationForLinker() && isCxxRuntimeName(G.getName());
  });
}

/// The context owns it, since outcomes point into it, and outlive their
/// machine.
static const Module &runtimeIn(LLVMContext &Context) {
  static std::map<const LLVMContext *, WeakVH> Loaded;
  std::erase_if(Loaded, [](const auto &Entry) { return !Entry.second; });
  WeakVH &Anchor = Loaded[&Context];
  if (!Anchor)
    Anchor =
        &*cantFail(parseBitcodeFile(bitcode(), Context)).release()->begin();
  return *cast<Function>(Anchor)->getParent();
}

CxxRuntime::CxxRuntime(const Module &Program) {
  const Function *Main = Program.getFunction("main");
  if (!Main || Main->isDeclaration() || !isHost(Program.getTargetTriple()) ||
      !needsCxxRuntime(Program))
    return;
  Runtime = &runtimeIn(Program.getContext());
  // Once the two kinds of streams are out of step, the order of their output is
  // not modelled.
  bool UsesStdio = any_of(Program.global_values(), [](const GlobalValue &G) {
    return listsName("printf vprintf puts putchar scanf getchar stdin stdout",
                     G.getName());
  });
  for (const GlobalValue &Theirs : Runtime->global_values()) {
    if (UsesStdio && Theirs.getName().contains("sync_with_stdio"))
      continue;
    const GlobalValue *Own = Program.getNamedValue(Theirs.getName());
    if (!Own || Own->hasLocalLinkage() || Theirs.hasLocalLinkage() ||
        Theirs.getName().starts_with("llvm."))
      continue;
    if (Own->isDeclaration() && !Theirs.isDeclaration())
      Imported.insert(Resolved[Own] = Theirs.getAliaseeObject());
    // The runtime keeps its own copy of an inline function, as the real one
    // does.
    else if (Theirs.isDeclaration() || isa<GlobalVariable>(Theirs))
      Resolved[&Theirs] = Own->getAliaseeObject();
  }
}
