//===- Strict.cpp - Floating point under a changing rounding mode ---------===//
//
// What Clang writes for `#pragma STDC FENV_ACCESS ON`. The same operations come
// again after the mode has changed, so that merging, hoisting or folding one
// shows.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"

using namespace dissent;

namespace {
class StrictWriter {
public:
  explicit StrictWriter(Builder &B);
  SmallVector<Value *> write();

private:
  /// It gives the same instructions each time.
  using Recipe = std::function<Value *()>;

  Value *operand();
  Recipe arithmetic();
  Recipe function();
  Recipe conversion();
  Recipe choice();
  Value *operation();
  void setMode();
  Type *like(Type *Element) const { return Ty->getWithNewType(Element); }

  Builder &B;
  Choices &Random = B.Random;
  Type *Ty;
  SmallVector<Value *> Values;
  SmallVector<Recipe> Earlier;
};
} // namespace

StrictWriter::StrictWriter(Builder &B)
    : B(B), Ty(B.Random.chance(50) ? B.getFloatTy() : B.getDoubleTy()) {
  if (Random.chance(30))
    Ty = FixedVectorType::get(Ty, Random.pick({2, 3, 4, 8}));
  B.setIsFPConstrained(true);
  B.setDefaultConstrainedExcept(
      Random.pick({fp::ebIgnore, fp::ebIgnore, fp::ebMayTrap, fp::ebStrict}));
  B.setConstrainedFPFunctionAttr();
  for (int64_t Left = Random.between(1, 3); Left; --Left)
    Values.push_back(B.addParameter(Ty));
}

Value *StrictWriter::operand() {
  if (Random.chance(35))
    return B.constant(Ty);
  Value *Own = Random.pick(Values);
  return Random.chance(12)  ? B.CreateFNeg(Own)
         : Random.chance(6) ? B.CreateUnaryIntrinsic(Intrinsic::fabs, Own)
                            : Own;
}

StrictWriter::Recipe StrictWriter::arithmetic() {
  using namespace Intrinsic;
  ID Id = Random.pick(
      {experimental_constrained_fadd, experimental_constrained_fsub,
       experimental_constrained_fmul, experimental_constrained_fdiv});
  Value *Left = operand(), *Right = Random.chance(10) ? Left : operand();
  return [=, this] { return B.CreateConstrainedFPBinOp(Id, Left, Right); };
}

StrictWriter::Recipe StrictWriter::function() {
  using namespace Intrinsic;
  ID Id = Random.pick(
      {experimental_constrained_fma, experimental_constrained_fma,
       experimental_constrained_fmuladd, experimental_constrained_sqrt,
       experimental_constrained_rint, experimental_constrained_nearbyint,
       experimental_constrained_floor, experimental_constrained_ceil,
       experimental_constrained_trunc, experimental_constrained_round});
  Function *Callee = getOrInsertDeclaration(&B.M, Id, {Ty});
  SmallVector<Value *> Arguments;
  for (const Argument &Each : Callee->args())
    if (Each.getType() == Ty)
      Arguments.push_back(operand());
  return [=, this] { return B.CreateConstrainedFPCall(Callee, Arguments); };
}

StrictWriter::Recipe StrictWriter::conversion() {
  if (Random.chance(30)) {
    bool IsFloat = Ty->getScalarType()->isFloatTy();
    Value *From = IsFloat ? B.addParameter(like(B.getDoubleTy())) : operand();
    return [=, this] {
      Value *Narrow = B.CreateFPTrunc(From, like(B.getFloatTy()));
      return IsFloat ? Narrow : B.CreateFPExt(Narrow, Ty);
    };
  }
  Type *Integer = like(B.getIntNTy(Random.pick({8, 32, 32, 64, 64, 64})));
  Value *From = Random.chance(25) ? cast<Value>(B.constant(Integer))
                                  : B.addParameter(Integer);
  return [=, this, IsSigned = Random.chance(40)] {
    return IsSigned ? B.CreateSIToFP(From, Ty) : B.CreateUIToFP(From, Ty);
  };
}

StrictWriter::Recipe StrictWriter::choice() {
  auto Predicate =
      CmpInst::Predicate(Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  Value *Left = operand(), *Right = operand();
  return [=, this, Signals = Random.chance(50)] {
    return B.CreateSelect(Signals ? B.CreateFCmpS(Predicate, Left, Right)
                                  : B.CreateFCmp(Predicate, Left, Right),
                          Left, Right);
  };
}

Value *StrictWriter::operation() {
  if (!Earlier.empty() && Random.chance(40))
    return Random.pick(Earlier)();
  return Earlier.emplace_back(
      (this->*Random.pickWeighted<Recipe (StrictWriter::*)()>(
                  {{&StrictWriter::arithmetic, 5},
                   {&StrictWriter::function, 3},
                   {&StrictWriter::conversion, 3},
                   {&StrictWriter::choice, 1}}))())();
}

void StrictWriter::setMode() {
  Value *Mode = B.getInt32(Random.below(4));
  bool IsKnown = Random.chance(70);
  B.setDefaultConstrainedRounding(
      IsKnown && Random.chance(40)
          ? RoundingMode(cast<ConstantInt>(Mode)->getZExtValue())
          : RoundingMode::Dynamic);
  B.CreateIntrinsic(Intrinsic::set_rounding,
                    IsKnown ? Mode
                            : B.CreateAnd(B.addParameter(B.getInt32Ty()), 3));
}

SmallVector<Value *> StrictWriter::write() {
  SmallVector<Value *> Results;
  for (int64_t Left = Random.between(1, 3); Left; --Left) {
    setMode();
    for (int64_t Count = Random.between(1, 3); Count; --Count)
      Values.push_back(operation());
    Results.push_back(Values.back());
  }
  // What is made in an arm or a loop is not there afterwards, so these are
  // last.
  auto InOtherMode = [&] {
    setMode();
    return SmallVector<Value *>{Random.pick(Earlier)()};
  };
  if (Random.chance(25)) {
    Value *Test = B.addParameter(B.getInt1Ty());
    Results.append(B.diamond(Test, InOtherMode, InOtherMode));
  } else if (Random.chance(25)) {
    Results.append(B.loop(B.tripCount(B.getInt32Ty(), 3), Values.back(),
                          [&](Value *, ArrayRef<Value *> Sum) {
                            return SmallVector<Value *>{
                                B.CreateFAdd(Sum[0], InOtherMode()[0])};
                          }));
  }
  B.CreateIntrinsic(Intrinsic::set_rounding,
                    B.getInt32(unsigned(RoundingMode::NearestTiesToEven)));
  return Results;
}

static void draft(Builder &B) {
  B.begin({});
  B.finish(StrictWriter(B).write());
}

const Family dissent::StrictFamily = {
    .Name = "strict",
    .Draft = draft,
    .BatchSize = 24,
    .Weight = 3,
    .Pipelines = "early-cse early-cse<memssa> instcombine instsimplify gvn "
                 "newgvn sccp simplifycfg loop-mssa(licm) gvn-hoist sink",
    .EmulatedPercent = 30,
    .WantsVectorUnit = true};
