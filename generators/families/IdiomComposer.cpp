//===- IdiomComposer.cpp - Functions made of idioms -----------------------===//

#include "generators/families/IdiomComposer.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

Composer::Composer(Builder &B, ArrayRef<Topic> Topics, char MainLetter,
                   unsigned VectorPercent)
    : B(B), Types(B, VectorPercent), Writer(B, Types),
      Main(Types.get(MainLetter)), Topics(Topics), MainLetter(MainLetter),
      TreePercent(B.Random.pick({0, 0, 25, 100})) {
  TopicWeights = B.swarm(map_to_vector(Topics, [&](const Topic &T) {
    return T.NeedsVectors && !Main->isVectorTy() ? 0 : T.Weight;
  }));
}

Value *Composer::anyIdiom() {
  if (B.Random.chance(TreePercent))
    return writeTree(*this, B.Random.pick({2, 3, 3}));
  const Topic &T = Topics[B.Random.weighted(TopicWeights)];
  return Writer.write(B.Random.pick(T.Patterns), Types.get(T.Result));
}

Value *Composer::mainIdiom(Value *First) {
  // The first topic has the main type, and stands in if the others are off.
  SmallVector<unsigned> Weights;
  for (auto [T, Weight] : zip(Topics, TopicWeights))
    Weights.push_back(T.Result == MainLetter ? Weight : 0);
  ++Weights.front();
  const Topic &T = Topics[B.Random.weighted(Weights)];
  return Writer.write(B.Random.pick(T.Patterns), Main, First);
}

void Composer::compose(ArrayRef<Step> Steps, unsigned Size) {
  SmallVector<unsigned> Weights =
      B.swarm(map_to_vector(Steps, [](const Step &S) { return S.Weight; }));
  const Function *Draft = B.begin({});
  while (Draft->getInstructionCount() < Size || B.unusedValues(1).empty())
    Steps[B.Random.weighted(Weights)].Add(*this);
  finish();
}

/// Whether a store of \p Ty specifies every bit that it writes.
static bool fillsItsBytes(const Type *Ty) {
  return !Ty->isAggregateType() && !Ty->isPointerTy() &&
         Ty->getScalarSizeInBits() >= 8 &&
         isPowerOf2_32(Ty->getScalarSizeInBits());
}

void Composer::finish() {
  SmallVector<Value *> Results = B.unusedValues(4);
  // Many rewrites take another path when an inner value has a second use.
  if (B.Random.chance(25))
    if (Value *Inner = B.find(
            [](Value *V) { return isa<Instruction>(V) && !V->use_empty(); }))
      Results.push_back(Inner);
  if (Results.size() > 1 && fillsItsBytes(Results.back()->getType()) &&
      B.Random.chance(60)) {
    Value *Stored = Results.pop_back_val();
    const DataLayout &Layout = B.M.getDataLayout();
    Align Alignment =
        std::min(Layout.getABITypeAlign(Stored->getType()), Align(16));
    Value *Buffer = B.addBuffer(Layout.getTypeAllocSize(Stored->getType()),
                                Alignment, /*NoAlias=*/true);
    B.CreateAlignedStore(Stored, Buffer, Alignment);
  }
  B.finish(Results);
}

void dissent::addIdiom(Composer &C) { C.anyIdiom(); }

void dissent::addTwins(Composer &C) {
  Builder &B = C.B;
  Value *First = C.anyIdiom(), *Second = C.Writer.writeTwin();
  if (B.Random.chance(40))
    return;
  Type *Ty = First->getType();
  if (B.Random.chance(50)) {
    B.keep(B.decorate(B.CreateSelect(B.condition(), First, Second)));
    return;
  }
  StringRef Name = Ty->isFPOrFPVectorTy()
                       ? B.Random.pick<StringRef>({"fadd", "fsub", "fmul"})
                   : Ty->isIntOrIntVectorTy(1)
                       ? B.Random.pick<StringRef>({"land", "lor", "xor"})
                       : B.Random.pick<StringRef>({"add", "sub", "and", "or"});
  B.keep(B.decorate(applyOperator(B, Name, {First, Second}, Ty, 0)));
}

void dissent::addCopy(Builder &B) {
  auto *Original = cast_or_null<Instruction>(B.find(
      [](Value *V) { return isa<Instruction>(V) && !isa<LoadInst>(V); }));
  if (!Original)
    return;
  Instruction *Copy = Original->clone();
  Copy->insertBefore(Original->getIterator());
  // Mostly one of the two has flags that the other lacks.
  B.decorate(Copy);
  if (Instruction *Bare = B.Random.pick({Original, Copy});
      B.Random.chance(60)) {
    Bare->dropPoisonGeneratingFlags();
    if (isa<FPMathOperator>(Bare))
      Bare->copyFastMathFlags(FastMathFlags());
  }
  if (unsigned Last = Copy->getNumOperands() - 1;
      isa<PHINode, SelectInst, BinaryOperator, CmpInst>(Copy) && Last &&
      B.Random.chance(20) &&
      (!isa<PHINode>(Copy) || none_of(Copy->operands(), IsaPred<Instruction>)))
    Copy->getOperandUse(Last).swap(Copy->getOperandUse(Last - 1));
  B.keep(Copy);
}

void dissent::addDiamond(Composer &C) {
  Builder &B = C.B;
  Value *X = B.variable(C.Main);
  Value *Condition =
      C.Writer.write(C.Main->isFPOrFPVectorTy() ? "fcmp(x, C)" : "icmp(x, C)",
                     B.getInt1Ty(), X);
  auto Then = [&] { return SmallVector<Value *>{C.mainIdiom(X)}; };
  auto Else = [&] {
    return SmallVector<Value *>{B.Random.chance(25) ? C.mainIdiom(X)
                                                    : B.operand(C.Main)};
  };
  B.diamond(Condition, Then, Else);
}

void dissent::addRecurrence(Composer &C) {
  Builder &B = C.B;
  Value *Start = B.operand(C.Main);
  Value *Count = B.Random.chance(50) ? B.tripCount(B.getInt8Ty(), 4)
                                     : B.getInt8(B.Random.between(2, 5));
  StringRef Simple =
      C.Main->isFPOrFPVectorTy() ? "fbinop(x, y)" : "binop(x, y)";
  SmallVector<Value *> Last =
      B.loop(Count, Start, [&](Value *, ArrayRef<Value *> Carried) {
        return SmallVector<Value *>{
            B.Random.chance(40) ? C.Writer.write(Simple, C.Main, Carried[0])
                                : C.mainIdiom(Carried[0])};
      });
  PHINode *Exit = B.CreatePHI(C.Main, 1);
  Exit->addIncoming(Last[0], B.GetInsertBlock()->getSinglePredecessor());
  B.keep(B.decorate(Exit));
}

void dissent::addAssumption(Composer &C) {
  if (!C.B.pool().empty())
    C.B.CreateAssumption(C.B.condition());
  C.anyIdiom();
}

void dissent::addArithmetic(Composer &C) { C.B.arithmetic(C.Main); }
