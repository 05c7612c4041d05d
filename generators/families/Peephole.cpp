//===- Peephole.cpp - Short integer and vector functions ------------------===//
//
// A few idioms from PeepholeIdioms.cpp, each working on the others' values.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/IdiomComposer.h"

using namespace dissent;

/// Reads or replaces one lane of a vector in memory, which VectorCombine and
/// the code generator turn into a scalar access.
static void addLaneAccess(Composer &C) {
  Builder &B = C.B;
  Type *Element = B.getIntNTy(B.Random.pick({8, 16, 32, 64}));
  unsigned Length = B.Random.pick({2, 4, 8});
  Type *Ty = FixedVectorType::get(Element, Length);
  Align Alignment(B.Random.pick({1, 8, 16}));
  Value *Buffer = B.addBuffer(B.M.getDataLayout().getTypeAllocSize(Ty),
                              Alignment, /*NoAlias=*/false);
  Value *Loaded = B.CreateAlignedLoad(Ty, Buffer, Alignment);
  B.keep(applyOperator(B, "extract", Loaded, Element, B.Random.word()));
  if (B.Random.chance(50))
    return;
  Value *Lane = B.operand(Element);
  Value *Changed =
      applyOperator(B, "insert", {Loaded, Lane}, Ty, B.Random.word());
  B.CreateAlignedStore(Changed, Buffer, Alignment);
}

static constexpr Composer::Step Steps[] = {
    {addIdiom, 60},     {addTwins, 9},      {addFreeze, 12},
    {addDiamond, 5},    {addRecurrence, 2}, {addAssumption, 3},
    {addArithmetic, 6}, {addLaneAccess, 2}};

static void draft(Builder &B) {
  Composer C(B, integerTopics(), 'i', /*VectorPercent=*/35);
  C.compose(Steps, B.Random.between(2, 9));
}

const Family dissent::PeepholeFamily = {
    "peephole",
    draft,
    64,
    22,
    "instcombine instcombine instcombine instcombine instcombine instcombine "
    "instsimplify aggressive-instcombine instcombine,aggressive-instcombine "
    "vector-combine instcombine,vector-combine reassociate "
    "correlated-propagation sccp ipsccp gvn newgvn early-cse "
    "constraint-elimination bdce simplifycfg jump-threading scalarizer",
    /*EmulatedPercent=*/12,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
