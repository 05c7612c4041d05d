//===- IdiomFreeze.cpp - Freezing values that really are poison -----------===//
//
// A frozen value is arbitrary, so each use keeps something fixed: some bits,
// some inputs, or the agreement of two uses.
//
//===----------------------------------------------------------------------===//

#include "generators/families/IdiomComposer.h"

using namespace dissent;

/// An integer that is poison on some inputs, or in some lanes.
static Value *risky(Composer &C, Type *Ty) {
  static constexpr const char *Patterns[] = {
      "addsub+nsw(x, y)",   "addsub+nuw(x, C)",
      "mul|shl+nsw(x, K)",  "shift(x, y)",
      "shr+exact(x, 1)",    "or+disjoint(x, C)",
      "trunc+nuw(x)",       "select(icmp(x, C), poison, x)",
      "shuffle(x, poison)", "if(icmp(x, C), x, poison)",
      "abs(add+nsw(x, C))", "ext(addsub+nsw(x, y))"};
  return C.Writer.write(C.B.Random.pick(Patterns), Ty);
}

static Value *poisonSometimes(Builder &B, Value *V) {
  return B.CreateSelect(B.condition(), V, PoisonValue::get(V->getType()));
}

/// Uses the frozen integer \p Frozen once or several times.
static Value *use(Composer &C, Value *Frozen) {
  static constexpr const char *Patterns[] = {
      "and|or(x, C)",       "shift(x, S)",
      "minmax(x, C)",       "urem(x, K)",
      "ext(trunc(x))",      "select(icmp(y, C), x, y)",
      "add(add(x, y), x)",  "sub(add(x, y), x)",
      "xor(xor(x, y), x)",  "or(and(x, C), and(not(x), C))",
      "sub(x, and(x, M))",  "select(icmp(x, C), x, C)",
      "sub(mul(x, 3), x)",  "if(icmp(x, C), x, C)",
      "zext:b(icmp(x, x))", "sub(shuffle(x), shuffle(add(x, C)))"};
  return C.Writer.write(C.B.Random.pick(Patterns), Frozen->getType(), Frozen);
}

static void freezeInteger(Composer &C) {
  use(C, C.B.CreateFreeze(risky(C, C.Types.get('i'))));
}

static void freezeUnderIdiom(Composer &C) {
  Builder &B = C.B;
  C.mainIdiom(B.CreateFreeze(C.Main->isFPOrFPVectorTy()
                                 ? poisonSometimes(B, B.variable(C.Main))
                                 : risky(C, C.Main)));
}

static void freezeOverIdiom(Composer &C) {
  C.B.keep(C.B.CreateFreeze(C.anyIdiom()));
}

static void freezeHuge(Composer &C) {
  Builder &B = C.B;
  Type *Ty = C.Types.get('e');
  Type *Huge = B.getIntNTy(B.Random.pick({129, 256, 666, 666}));
  Value *Frozen = B.CreateFreeze(B.CreateSExt(risky(C, Ty), Huge));
  Value *Mixed = B.CreateAdd(B.CreateOr(Frozen, B.constant(Huge)), Frozen);
  if (B.Random.chance(50))
    Mixed = B.CreateLShr(B.CreateSub(Mixed, Frozen), B.Random.below(129));
  B.keep(B.CreateTrunc(Mixed, Ty));
}

static void freezeFloat(Composer &C) {
  static constexpr const char *Patterns[] = {
      "fabs(freeze(fop+nnan+ninf(x, y)))",
      "copysign(C, freeze(fop+ninf(x, y)))",
      "select(fcmp(x, C), freeze(sign+nnan(x)), y)",
      "select(fnan(freeze(fop+nnan(x, y)), 0), C, freeze(fop+nnan(x, y)))",
      "itofp(and(freeze(fptosi|fptoui(x)), K))"};
  C.Writer.write(C.B.Random.pick(Patterns), C.Types.get('f'));
}

static void freezeAggregate(Composer &C) {
  Builder &B = C.B;
  Type *Ty = C.Types.get('i');
  Type *Whole = B.Random.pick<Type *>(
      {ArrayType::get(Ty, 2), StructType::get(Ty, Ty),
       StructType::get(Ty, Ty, ArrayType::get(B.getPtrTy(), 2))});
  Value *Built = B.CreateInsertValue(PoisonValue::get(Whole), risky(C, Ty), 0);
  if (B.Random.chance(60))
    Built = B.CreateInsertValue(Built, B.variable(Ty), 1);
  Value *Frozen = B.CreateFreeze(Built);
  use(C, B.CreateExtractValue(Frozen, 0));
  if (B.Random.chance(50))
    use(C, B.CreateExtractValue(Frozen, 1));
}

static void freezePointer(Composer &C) {
  Builder &B = C.B;
  Value *Buffer = B.addBuffer(8, Align(8), /*NoAlias=*/true);
  Value *Offset = B.variable(B.getInt8Ty());
  Value *Frozen =
      B.CreateFreeze(B.CreateInBoundsGEP(B.getInt8Ty(), Buffer, Offset));
  if (B.Random.chance(40)) {
    Value *Next = B.CreateGEP(B.getInt8Ty(), Frozen, B.getInt8(1));
    B.keep(B.CreateICmpEQ(B.Random.pick({Frozen, Next}), Frozen));
    return;
  }
  Value *Safe =
      B.CreateSelect(B.CreateICmpULT(Offset, B.getInt8(8)), Frozen, Buffer);
  B.keep(B.CreateLoad(B.getInt8Ty(), Safe));
}

static void freezeBranch(Composer &C) {
  Builder &B = C.B;
  Value *Tested = risky(C, C.Types.get('e'));
  Value *Condition =
      C.Writer.write(B.Random.pick({"freeze(icmp(x, C))", "icmp(freeze(x), C)",
                                    "freeze(logic(icmp(y, D), icmp(x, C)))"}),
                     B.getInt1Ty(), Tested);
  auto Arm = [&] { return SmallVector<Value *>{B.operand(C.Main)}; };
  B.diamond(Condition, Arm, Arm);
}

static void freezeInLoop(Composer &C) {
  Builder &B = C.B;
  Type *Ty = C.Types.get('i');
  Value *Risky = risky(C, Ty);
  bool FreezesPhi = B.Random.chance(50);
  Value *Start = FreezesPhi ? Risky : B.operand(Ty);
  Value *Frozen = nullptr;
  B.loop(B.tripCount(B.getInt8Ty(), 4), Start,
         [&](Value *, ArrayRef<Value *> Carried) {
           Frozen = B.CreateFreeze(FreezesPhi ? Carried[0] : Risky);
           Value *Step = FreezesPhi ? B.constant(Ty) : Frozen;
           return SmallVector<Value *>{
               B.decorate(B.CreateAdd(Carried[0], Step))};
         });
  use(C, Frozen);
}

static void freezeByBuilder(Composer &C) { C.B.frozenPoison(C.Types.get('i')); }

void dissent::addFreeze(Composer &C) {
  static constexpr void (*Shapes[])(Composer &) = {
      freezeInteger,   freezeInteger,   freezeByBuilder, freezeUnderIdiom,
      freezeOverIdiom, freezeOverIdiom, freezeHuge,      freezeFloat,
      freezeAggregate, freezePointer,   freezeBranch,    freezeInLoop};
  if (C.Main->isFPOrFPVectorTy())
    C.B.Random.pick({freezeFloat, freezeUnderIdiom, freezeOverIdiom})(C);
  else
    C.B.Random.pick(Shapes)(C);
}
