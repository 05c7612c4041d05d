#include "generators/Families.h"

using namespace dissent;

static void draft(Builder &B) {
  Type *Ty = B.maybeVector(B.Random.chance(30) ? B.floatType() : B.integerType(), 30);
  B.begin({Ty, Ty});
  for (int64_t Left = B.Random.between(2, 8); Left; --Left)
    Ty->isIntOrIntVectorTy() && B.Random.chance(10) ? B.frozenPoison(Ty) : B.arithmetic(Ty);
  B.finish(B.unusedValues(2));
}

const Family dissent::ScopFamily = {"scop", draft, 32, 10, "instcombine"};
