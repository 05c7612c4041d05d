//===- Regions.cpp - Parts of a function, as functions --------------------===//

#include "isolate/Regions.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace dissent;

/// A hash that is the same for twins in two modules of one context.
static hash_code shapeOf(const Value &V, unsigned Depth) {
  if (const auto *Parameter = dyn_cast<Argument>(&V))
    return hash_value(Parameter->getArgNo());
  if (const auto *Block = dyn_cast<BasicBlock>(&V))
    return hash_combine(Block->size(), Block->front().getOpcode());
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return isa<ConstantData>(V) ? hash_value(&V) : hash_value(V.getName());
  const auto *Compare = dyn_cast<CmpInst>(I);
  hash_code Shape =
      hash_combine(I->getOpcode(), I->getRawSubclassOptionalData(),
                   Compare ? Compare->getPredicate() : 0);
  if (Depth)
    for (const Value *Used : I->operand_values())
      Shape = hash_combine(Shape, shapeOf(*Used, Depth - 1));
  return Shape;
}

static size_t shapeOf(const BasicBlock &Block) {
  hash_code Shape = 0;
  for (const Instruction &I : Block)
    Shape = hash_combine(Shape, shapeOf(I, 2));
  return Shape;
}

std::vector<const BasicBlock *> dissent::changedBlocks(const Function &F,
                                                       const Function *Other) {
  std::multiset<size_t> Twins;
  if (Other)
    for (const BasicBlock &Block : *Other)
      Twins.insert(shapeOf(Block));
  std::vector<const BasicBlock *> Changed;
  for (const BasicBlock &Block : F)
    if (auto Twin = Twins.find(shapeOf(Block)); Twin != Twins.end())
      Twins.erase(Twin);
    else
      Changed.push_back(&Block);
  return Changed;
}

std::vector<CodeRegion>
dissent::regionsAround(ArrayRef<const BasicBlock *> Centres) {
  if (Centres.empty())
    return {};
  auto &F = const_cast<Function &>(*Centres.front()->getParent());
  DominatorTree Tree(F);
  LoopInfo Loops(Tree);
  std::set<std::vector<const BasicBlock *>> Seen;
  std::vector<CodeRegion> All;
  auto Add = [&](std::vector<const BasicBlock *> Blocks) {
    if (!Blocks.front()->isEHPad() && Seen.insert(Blocks).second)
      for (bool IsAbstract : {true, false})
        All.push_back({Blocks, IsAbstract});
  };
  // Breadth first, so each block's dominator is there, and \p Centre comes
  // early.
  auto Below = [&](const DomTreeNode *Top, const BasicBlock *Centre,
                   size_t Most) {
    std::vector<const BasicBlock *> Blocks = {Top->getBlock()};
    for (size_t Index = 0; Index < Blocks.size(); ++Index)
      for (const DomTreeNode *Child : Tree.getNode(Blocks[Index])->children())
        if (Blocks.size() < Most || Tree.dominates(Child->getBlock(), Centre))
          Blocks.push_back(Child->getBlock());
    return Blocks;
  };

  for (const BasicBlock *Centre : Centres)
    if (Tree.isReachableFromEntry(Centre))
      Add({Centre});
  for (const BasicBlock *Centre : Centres) {
    const DomTreeNode *Node = Tree.getNode(Centre);
    for (size_t Most = 4; Node && Most <= 16; Most *= 2, Node = Node->getIDom())
      Add(Below(Node, Centre, Most));
    for (const Loop *Around = Loops.getLoopFor(Centre); Around;
         Around = Around->getParentLoop())
      Add({Around->block_begin(), Around->block_end()});
  }
  Add(Below(Tree.getRootNode(), nullptr, F.size()));
  return All;
}

namespace {
/// Works on a copy of the function, which ends up holding just the region.
class Extractor {
public:
  Extractor(Function &F, ArrayRef<BasicBlock *> Blocks)
      : F(F), Inside(Blocks.begin(), Blocks.end()), B(F.getContext()),
        Entry(BasicBlock::Create(F.getContext(), "entry", &F, &F.front())) {
    B.SetInsertPoint(Entry);
    B.CreateBr(Inside.front());
    Sink = newParameter(B.getPtrTy());
  }

  void abstractMemory();
  void cutOut();
  void finish();

private:
  /// It stands for a parameter until their number is known.
  Value *newParameter(Type *Ty) {
    return Parameters.emplace_back(
        new FreezeInst(PoisonValue::get(Ty), "", Entry->begin()));
  }
  void observe(Value *V, Instruction *Before);
  Value *bringIn(Value *V, unsigned Depth);

  Function &F;
  SetVector<BasicBlock *> Inside;
  IRBuilder<> B;
  BasicBlock *Entry;
  std::vector<Instruction *> Parameters;
  DenseMap<Value *, Value *> BroughtIn;
  Value *Sink;
};
} // namespace

void Extractor::observe(Value *V, Instruction *Before) {
  B.SetInsertPoint(Before);
  if (V->getType()->isSized() && !isa<GlobalValue>(V))
    B.CreateAlignedStore(V, Sink, Align(1), /*isVolatile=*/true);
}

static bool isPure(const Instruction &I) {
  return !I.mayReadOrWriteMemory() && !I.isTerminator() && !I.isEHPad() &&
         !isa<PHINode, AllocaInst>(I) &&
         (!isa<CallBase>(I) || isa<IntrinsicInst>(I));
}

void Extractor::abstractMemory() {
  for (BasicBlock *Block : Inside)
    for (Instruction &I : make_early_inc_range(*Block)) {
      if (isPure(I) || I.isTerminator() || isa<PHINode>(I))
        continue;
      for (Value *Used : I.operand_values())
        observe(Used, &I);
      if (!I.getType()->isVoidTy())
        I.replaceAllUsesWith(newParameter(I.getType()));
      I.eraseFromParent();
    }
}

/// A pattern may start in an earlier block, so the last steps towards \p V come
/// along.
Value *Extractor::bringIn(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (I ? I->getParent() == Entry || Inside.contains(I->getParent())
        : !isa<Argument>(V))
    return V;
  if (Value *Earlier = BroughtIn.lookup(V))
    return Earlier;
  // Two fields of one object must stay as far apart as they are.
  const auto *Address = dyn_cast<GetElementPtrInst>(V);
  if (Address ? !Address->hasAllConstantIndices() : !I || !Depth || !isPure(*I))
    return BroughtIn[V] = newParameter(V->getType());
  Instruction *Copy = I->clone();
  for (Use &Operand : Copy->operands())
    Operand = bringIn(Operand, Depth - !Address);
  Copy->insertBefore(Entry->getTerminator()->getIterator());
  return BroughtIn[V] = Copy;
}

void Extractor::cutOut() {
  SmallVector<BasicBlock *> Outside;
  for (BasicBlock &Block : F)
    if (&Block != Entry && !Inside.contains(&Block))
      Outside.push_back(&Block);

  unsigned Exits = 0;
  auto Leave = [&](BasicBlock *From) {
    B.SetInsertPoint(From);
    return B.CreateRet(B.getInt32(Exits++));
  };
  for (BasicBlock *Block : Inside) {
    for (PHINode &Phi : Block->phis()) {
      Phi.removeIncomingValueIf(
          [&](unsigned Index) {
            return !Inside.contains(Phi.getIncomingBlock(Index));
          },
          /*DeletePHIIfEmpty=*/false);
      if (Block == Inside.front())
        Phi.addIncoming(newParameter(Phi.getType()), Entry);
    }
    for (Instruction &I : make_early_inc_range(*Block))
      if (I.isLifetimeStartOrEnd())
        I.eraseFromParent();
      else if (!I.isTerminator() && any_of(I.users(), [&](User *By) {
                 return !Inside.contains(cast<Instruction>(By)->getParent());
               }))
        observe(&I, &**I.getInsertionPointAfterDef());

    Instruction *Last = Block->getTerminator();
    for (unsigned Index : seq(Last->getNumSuccessors()))
      if (!Inside.contains(Last->getSuccessor(Index))) {
        Last->setSuccessor(Index,
                           BasicBlock::Create(F.getContext(), "exit", &F));
        Leave(Last->getSuccessor(Index));
      }
    if (auto *Return = dyn_cast<ReturnInst>(Last)) {
      if (Return->getReturnValue())
        observe(Return->getReturnValue(), Return);
      Return->eraseFromParent();
      Leave(Block);
    }
  }

  for (BasicBlock *Block : Inside)
    for (Instruction &I : *Block)
      for (Use &Operand : I.operands())
        Operand = bringIn(Operand, 2);
  for (BasicBlock *Block : Outside)
    Block->dropAllReferences();
  for (BasicBlock *Block : Outside)
    Block->eraseFromParent();
}

void Extractor::finish() {
  SmallVector<Type *> Types(
      map_range(Parameters, std::mem_fn(&Value::getType)));
  Function *New = Function::Create(
      FunctionType::get(B.getInt32Ty(), Types, /*isVarArg=*/false),
      GlobalValue::ExternalLinkage, "", F.getParent());
  for (StringRef Name :
       {"target-cpu", "target-features", "tune-cpu", "min-legal-vector-width"})
    if (F.hasFnAttribute(Name))
      New->addFnAttr(F.getFnAttribute(Name));
  New->splice(New->begin(), &F);
  for (auto [Standin, Real] : zip(Parameters, New->args())) {
    Real.addAttr(Attribute::NoUndef);
    Standin->replaceAllUsesWith(&Real);
    Standin->eraseFromParent();
  }
  // A pass may go by the name.
  New->takeName(&F);
  F.deleteBody();
  F.setComdat(nullptr);
  F.setName("whole");
}

std::unique_ptr<Module> dissent::extractRegion(const CodeRegion &Part) {
  const Function &Whole = *Part.Blocks.front()->getParent();
  ValueToValueMapTy Copies;
  std::unique_ptr<Module> M =
      CloneModule(*Whole.getParent(), Copies, [&](const GlobalValue *G) {
        const auto *Table = dyn_cast<GlobalVariable>(G);
        return G == &Whole ||
               (Table && Table->isConstant() && Table->hasInitializer() &&
                isa<ConstantData>(Table->getInitializer()));
      });
  StripDebugInfo(*M);
  Function &F = *cast<Function>(Copies[&Whole]);
  SmallVector<BasicBlock *> Blocks;
  for (const BasicBlock *Block : Part.Blocks)
    Blocks.push_back(cast<BasicBlock>(Copies[Block]));
  for (BasicBlock &Block : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(Block.getTerminator()))
      changeToCall(Invoke);
  df_iterator_default_set<BasicBlock *> Reached;
  for ([[maybe_unused]] BasicBlock *Each :
       depth_first_ext(Blocks.front(), Reached))
    continue;
  erase_if(Blocks, [&](BasicBlock *Block) { return !Reached.contains(Block); });

  Extractor Cutter(F, Blocks);
  if (Part.IsAbstract)
    Cutter.abstractMemory();
  Cutter.cutOut();
  Cutter.finish();
  for (GlobalVariable &G : make_early_inc_range(M->globals()))
    if (G.getName().starts_with("llvm."))
      G.eraseFromParent();
    else if (!G.isDeclaration()) {
      G.setLinkage(GlobalValue::InternalLinkage);
      G.setComdat(nullptr);
    }
  eraseUnusedGlobals(*M);
  return verifierComplaint(*M).empty() ? std::move(M) : nullptr;
}
