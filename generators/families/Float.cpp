//===- Float.cpp - Floating-point functions -------------------------------===//
//
// Idioms from FloatIdioms.cpp, and the diamonds and loops in which phis and
// selects carry fast-math flags of their own.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/IdiomComposer.h"

using namespace dissent;

static constexpr unsigned MaxTrips = 32;

/// Flags that make poison or free a zero's sign, whatever the program's rate.
static void addValueFlags(Builder &B, Value *V) {
  auto *I = cast<Instruction>(V);
  I->setHasNoNaNs(B.Random.chance(50));
  I->setHasNoInfs(B.Random.chance(30));
  I->setHasNoSignedZeros(B.Random.chance(50));
}

/// A phi that simplifycfg or instcombine turns into a select or an operation.
static void addFlaggedPhi(Composer &C) {
  Builder &B = C.B;
  Value *X = B.variable(C.Main);
  Value *Condition =
      C.Writer.write(B.Random.pick({"fcmp(x, 0)", "fcmp(x, y)", "fcmp(x, C)"}),
                     B.getInt1Ty(), X);
  auto Arm = [&] {
    StringRef Pattern = B.Random.pick(
        {"x", "x", "y", "0", "C", "fneg(x)", "funop(x)", "fbinop(x, y)"});
    return SmallVector<Value *>{C.Writer.write(Pattern, C.Main, X)};
  };
  addValueFlags(B, B.diamond(Condition, Arm, Arm)[0]);
}

static Value *loadElement(Builder &B, Type *Ty, Value *Index) {
  const DataLayout &Layout = B.M.getDataLayout();
  Align Alignment = Layout.getABITypeAlign(Ty);
  Value *Buffer = B.addBuffer(MaxTrips * Layout.getTypeAllocSize(Ty), Alignment,
                              /*NoAlias=*/false);
  return B.CreateAlignedLoad(Ty, B.CreateInBoundsGEP(Ty, Buffer, Index),
                             Alignment);
}

/// An extreme or a last match of any floats: these are exact in every order.
static Value *selectStep(Builder &B, Value *Carried, Value *Index) {
  Type *Ty = Carried->getType();
  Value *Element = Ty->isX86_FP80Ty()
                       ? B.convert(loadElement(B, B.getDoubleTy(), Index), Ty)
                       : loadElement(B, Ty, Index);
  if (B.Random.chance(40)) {
    StringRef Name = B.Random.pick(
        {"minnum", "maxnum", "minimum", "maximum", "minimumnum", "maximumnum"});
    return B.decorate(applyOperator(B, Name, {Carried, Element}, Ty, 0));
  }
  auto Predicate = CmpInst::Predicate(
      B.Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  Value *Other = B.Random.chance(75) ? Carried : B.constant(Ty);
  Value *Better = B.CreateFCmp(Predicate, Element, Other);
  Value *Next = B.CreateSelect(Better, Element, Carried);
  addValueFlags(B, Better);
  addValueFlags(B, Next);
  return Next;
}

/// A sum of small integers, which stays exact when it is regrouped.
static Value *sumStep(Builder &B, Value *Carried, Value *Index) {
  Type *Ty = Carried->getType();
  Value *Byte = loadElement(B, B.getInt8Ty(), Index);
  Value *Term = B.CreateSIToFP(B.CreateAShr(Byte, 5), Ty);
  bool Regroups = B.Random.chance(80);
  auto Flagged = [&](Value *V) {
    addValueFlags(B, V);
    cast<Instruction>(V)->setHasAllowReassoc(Regroups);
    return V;
  };
  auto Add = [&] {
    return Flagged(B.Random.chance(75) ? B.CreateFAdd(Carried, Term)
                                       : B.CreateFSub(Carried, Term));
  };
  Flagged(Carried);
  if (B.Random.chance(40))
    return Add();
  Value *Counts = B.CreateICmpSGT(Byte, B.constant(B.getInt8Ty()));
  if (B.Random.chance(50))
    return Flagged(B.CreateSelect(Counts, Add(), Carried));
  return Flagged(B.diamond(
      Counts, [&] { return SmallVector<Value *>{Add()}; },
      [&] { return SmallVector<Value *>{Carried}; })[0]);
}

/// A scalar loop over a buffer, in the forms that the loop vectorizer takes.
static void addReduction(Composer &C) {
  Builder &B = C.B;
  Type *Ty = C.Types.Float;
  bool Sums = B.Random.chance(50);
  Value *Start =
      Sums ? C.Writer.write(B.Random.pick({"0", "K"}), Ty) : B.operand(Ty);
  Value *Count = B.Random.chance(70)
                     ? B.tripCount(B.getInt32Ty(), MaxTrips)
                     : B.getInt32(B.Random.between(2, MaxTrips));
  Value *Last = B.loop(Count, Start, [&](Value *Index, ArrayRef<Value *> Old) {
    return SmallVector<Value *>{
        (Sums ? sumStep : selectStep)(B, Old[0], Index)};
  })[0];
  PHINode *Exit = B.CreatePHI(Ty, 1);
  Exit->addIncoming(Last, B.GetInsertBlock()->getSinglePredecessor());
  B.keep(B.decorate(Exit));
}

static constexpr Composer::Step Steps[] = {
    {addIdiom, 55},     {addTwins, 7},      {addFlaggedPhi, 12},
    {addDiamond, 5},    {addRecurrence, 6}, {addReduction, 6},
    {addAssumption, 2}, {addArithmetic, 4}, {addFreeze, 3}};

static void draft(Builder &B) {
  Composer C(B, floatTopics(), 'f', /*VectorPercent=*/25);
  C.compose(Steps, B.Random.between(2, 8));
}

const Family dissent::FloatFamily = {
    "float",
    draft,
    48,
    18,
    "instcombine instcombine instcombine instcombine instcombine instcombine "
    "simplifycfg,instcombine simplifycfg,instcombine instsimplify simplifycfg "
    "reassociate float2int instcombine,vector-combine sccp gvn early-cse "
    "jump-threading loop-vectorize simplifycfg,loop-vectorize loop-unroll "
    "attributor",
    /*EmulatedPercent=*/12,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
