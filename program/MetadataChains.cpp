//===- MetadataChains.cpp - Refusing metadata that is too deep ------------===//

#include "program/MetadataChains.h"
#include "llvm/AsmParser/LLLexer.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/SourceMgr.h"

using namespace dissent;

/// By node: those that it names.
using Graph = std::map<uintptr_t, SmallVector<uintptr_t, 4>>;

static Error checkChains(const Graph &Nodes, StringRef Name) {
  // 0 while a node is on the stack, so that a cycle counts once.
  std::map<uintptr_t, unsigned> Heights;
  std::vector<std::pair<Graph::const_iterator, size_t>> Stack;
  auto Enter = [&](uintptr_t Node) {
    if (auto Found = Nodes.find(Node);
        Found != Nodes.end() && Heights.try_emplace(Node).second)
      Stack.emplace_back(Found, 0);
  };
  for (uintptr_t Root : make_first_range(Nodes))
    for (Enter(Root); !Stack.empty();) {
      const auto &[Node, Operands] = *Stack.back().first;
      if (size_t Next = Stack.back().second++; Next < Operands.size()) {
        Enter(Operands[Next]);
        continue;
      }
      unsigned Below = 0;
      for (uintptr_t Operand : Operands)
        Below = std::max(Below, Heights[Operand]);
      if ((Heights[Node] = Below + 1) > MaxMetadataChain)
        return failure(Name + ": a chain of metadata is longer than the " +
                       "limit of " + Twine(MaxMetadataChain));
      Stack.pop_back();
    }
  return Error::success();
}

Error dissent::checkMetadataChains(StringRef Text, StringRef Name) {
  if (Text.count('!') <= MaxMetadataChain)
    return Error::success();
  // Definitions are all that stands between two `!N =`, or more, which can only
  // add edges to the last one.
  Graph Nodes;
  SmallVector<uintptr_t, 4> *Current = nullptr;
  std::unique_ptr<MemoryBuffer> Copy = MemoryBuffer::getMemBufferCopy(Text);
  StringRef Terminated = Copy->getBuffer();
  SourceMgr Sources;
  Sources.AddNewSourceBuffer(std::move(Copy), {});
  SMDiagnostic Ignored;
  LLVMContext Context;
  LLLexer Lexer(Terminated, Sources, Ignored, Context);
  // The parser stops at a bad token too.
  for (lltok::Kind Token = Lexer.Lex();
       Token != lltok::Eof && Token != lltok::Error;) {
    bool IsNumbered = Token == lltok::exclaim;
    if ((Token = Lexer.Lex()) != lltok::APSInt || !IsNumbered)
      continue;
    uintptr_t Number = Lexer.getAPSIntVal().getLimitedValue();
    if ((Token = Lexer.Lex()) == lltok::equal)
      Current = &Nodes[Number];
    else if (Current)
      Current->push_back(Number);
  }
  return checkChains(Nodes, Name);
}

/// The metadata that the instructions and globals of \p M name themselves.
static SmallVector<const Metadata *> rootsOf(const Module &M) {
  SmallVector<const Metadata *> Roots;
  auto AddAttached = [&](const auto &Holder) {
    SmallVector<std::pair<unsigned, MDNode *>> Attached;
    Holder.getAllMetadata(Attached);
    append_range(Roots, make_second_range(Attached));
  };
  for (const NamedMDNode &Named : M.named_metadata())
    append_range(Roots, Named.operands());
  for (const GlobalObject &G : M.global_objects())
    AddAttached(G);
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      AddAttached(I);
      for (const Value *Operand : I.operand_values())
        if (const auto *Wrapped = dyn_cast<MetadataAsValue>(Operand))
          Roots.push_back(Wrapped->getMetadata());
      for (const DbgVariableRecord &Record :
           filterDbgVars(I.getDbgRecordRange()))
        Roots.append(
            {Record.getRawVariable(), Record.getDebugLoc().getAsMDNode()});
    }
  return Roots;
}

Error dissent::checkMetadataChains(const Module &M, StringRef Name) {
  Graph Nodes;
  for (SmallVector<const Metadata *> Work = rootsOf(M); !Work.empty();)
    if (const auto *Node = dyn_cast_or_null<MDNode>(Work.pop_back_val()))
      if (auto [Entry, IsNew] = Nodes.try_emplace(uintptr_t(Node)); IsNew)
        for (const Metadata *Operand : Node->operands()) {
          Entry->second.push_back(uintptr_t(Operand));
          Work.push_back(Operand);
        }
  return checkChains(Nodes, Name);
}
