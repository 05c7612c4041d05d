//===- BlockWeb.cpp - Unstructured control flow ---------------------------===//

#include "generators/families/BlockWeb.h"

using namespace dissent;

void dissent::addIncomingShuffled(
    Choices &Random, PHINode &Phi,
    SmallVector<std::pair<Value *, BasicBlock *>> Edges) {
  while (!Edges.empty()) {
    auto *Edge = Edges.begin() + Random.below(Edges.size());
    Phi.addIncoming(Edge->first, Edge->second);
    Edges.erase(Edge);
  }
}

namespace {
struct Node {
  /// One element for each edge. Only the last successor can lie behind.
  SmallVector<unsigned> Successors, Predecessors;
  /// One bit for each node.
  uint64_t Dominators = ~uint64_t(0);
  BasicBlock *First = nullptr, *Last = nullptr;
  /// For each variable, or null where it needs none.
  SmallVector<PHINode *> Phis;
  Variables Out;
  SmallVector<Value *> Pooled;
};

class Weaver {
public:
  Weaver(Builder &B, Variables &State, const WebPlan &Plan)
      : B(B), Random(B.Random), State(State), Plan(Plan),
        Nodes(Plan.InnerBlocks + 2), Exit(Plan.InnerBlocks + 1),
        OuterPool(B.pool().size()) {
    assert(Nodes.size() <= 64 && "too many nodes for a mask of dominators");
  }
  void run();

private:
  void chooseEdges(unsigned Index);
  void findDominators();
  void enter(unsigned Index);
  void leave(unsigned Index);
  void branchBack(BasicBlock *Onward, BasicBlock *Back);
  void switchTo(ArrayRef<unsigned> Targets);
  void completePhis(const Node &Here);

  Builder &B;
  Choices &Random;
  Variables &State;
  const WebPlan &Plan;
  std::vector<Node> Nodes;
  unsigned Exit;
  size_t OuterPool;
  /// If so, the last variable counts the back edges that may still be taken.
  bool HasFuel = false;
};
} // namespace

void Weaver::chooseEdges(unsigned Index) {
  auto Later = [&] { return unsigned(Random.between(Index + 1, Exit)); };
  auto &Targets = Nodes[Index].Successors;
  // Every node needs an edge from an earlier one.
  Targets.push_back(Nodes[Index + 1].Predecessors.empty() ? Index + 1
                                                          : Later());
  if (Index && Random.chance(Plan.BackEdgePercent)) {
    Targets.push_back(Random.between(1, Index));
    HasFuel = true;
  } else if (Index + 1 < Exit && (!Index || Random.chance(55))) {
    Targets.push_back(Targets[0] == Index + 1 ? Random.between(Index + 2, Exit)
                                              : Index + 1);
    if (Random.chance(Plan.SwitchPercent))
      for (int64_t Left = Random.between(1, 4); Left; --Left)
        Targets.push_back(Later());
    std::swap(Targets[0], Targets[Random.below(Targets.size())]);
  }
  for (unsigned Target : Targets)
    Nodes[Target].Predecessors.push_back(Index);
}

void Weaver::findDominators() {
  Nodes[0].Dominators = 1;
  for (bool Changed = true; std::exchange(Changed, false);)
    for (unsigned Index = 1; Index <= Exit; ++Index) {
      uint64_t Common = ~uint64_t(0);
      for (unsigned From : Nodes[Index].Predecessors)
        Common &= Nodes[From].Dominators;
      Common |= uint64_t(1) << Index;
      Changed |= std::exchange(Nodes[Index].Dominators, Common) != Common;
    }
}

/// Sets up the pool and the variables for the start of a node.
void Weaver::enter(unsigned Index) {
  Node &Here = Nodes[Index];
  B.SetInsertPoint(Here.First);
  State = Nodes[Here.Predecessors.front()].Out;
  for (auto [Slot, Current] : enumerate(State)) {
    bool Differs = false;
    for (unsigned From : Here.Predecessors)
      Differs |= From >= Index || Nodes[From].Out[Slot] != Current;
    PHINode *&Phi = Here.Phis.emplace_back();
    if (!Differs && !Random.chance(4))
      continue;
    Current = Phi = B.CreatePHI(Current->getType(), Here.Predecessors.size());
    B.keep(B.decorate(Phi));
  }
}

void Weaver::branchBack(BasicBlock *Onward, BasicBlock *Back) {
  Value *Wanted = Random.chance(70) ? Plan.Condition() : nullptr;
  Value *Fuel = State.back() = B.CreateSub(State.back(), B.getInt32(1));
  Value *Again = B.CreateICmpSGT(Fuel, B.getInt32(0));
  if (Wanted)
    Again = Random.chance(50) ? B.CreateAnd(Again, Wanted)
                              : B.CreateLogicalAnd(Again, Wanted);
  B.CreateCondBr(Again, Back, Onward);
}

void Weaver::switchTo(ArrayRef<unsigned> Targets) {
  Value *Selector = Plan.Selector();
  Type *Ty = Selector->getType();
  SwitchInst *Switch = B.CreateSwitch(Selector, Nodes[Targets[0]].First);
  APInt Label = Random.chance(60) ? APInt(Ty->getIntegerBitWidth(), 0)
                                  : B.constant(Ty)->getUniqueInteger();
  unsigned Gap = Random.pick({1, 1, 1, 2, 4, 16});
  for (unsigned Target : Targets.drop_front()) {
    Switch->addCase(B.getInt(Label), Nodes[Target].First);
    Label += Gap * Random.pick({1, 1, 1, 2});
  }
}

void Weaver::leave(unsigned Index) {
  Node &Here = Nodes[Index];
  ArrayRef<unsigned> Targets = Here.Successors;
  BasicBlock *Front = Nodes[Targets.front()].First,
             *Back = Nodes[Targets.back()].First;
  if (Targets.size() == 1)
    B.CreateBr(Front);
  else if (Targets.size() > 2)
    switchTo(Targets);
  else if (Targets.back() <= Index)
    branchBack(Front, Back);
  else
    B.CreateCondBr(Plan.Condition(), Front, Back);
  Here.Last = B.GetInsertBlock();
  Here.Out = State;
}

void Weaver::completePhis(const Node &Here) {
  for (auto [Slot, Phi] : enumerate(Here.Phis)) {
    if (!Phi)
      continue;
    SmallVector<std::pair<Value *, BasicBlock *>> Edges;
    for (unsigned From : Here.Predecessors)
      Edges.emplace_back(Nodes[From].Out[Slot], Nodes[From].Last);
    addIncomingShuffled(Random, *Phi, std::move(Edges));
  }
}

void Weaver::run() {
  for (unsigned Index = 0; Index < Exit; ++Index) {
    chooseEdges(Index);
    Nodes[Index + 1].First = B.newBlock(Index + 1 == Exit ? "merge" : "web");
  }
  findDominators();
  if (HasFuel)
    State.push_back(B.getInt32(Random.between(2, 9)));
  for (unsigned Index = 0; Index <= Exit; ++Index) {
    B.forget(OuterPool);
    for (unsigned Earlier = 0; Earlier < Index; ++Earlier)
      if (Nodes[Index].Dominators >> Earlier & 1)
        for (Value *V : Nodes[Earlier].Pooled)
          B.keep(V);
    size_t Inherited = B.pool().size();
    if (Index)
      enter(Index);
    if (Index == Exit)
      break;
    if (Index) {
      // The plan must not see the fuel, or it could make a loop endless.
      Value *Fuel = HasFuel ? State.pop_back_val() : nullptr;
      Plan.Fill();
      if (Fuel)
        State.push_back(Fuel);
    }
    leave(Index);
    append_range(Nodes[Index].Pooled, B.pool().drop_front(Inherited));
  }
  for (const Node &Here : Nodes)
    completePhis(Here);
  if (HasFuel)
    State.pop_back();
}

void dissent::weave(Builder &B, Variables &State, const WebPlan &Plan) {
  Weaver(B, State, Plan).run();
}
