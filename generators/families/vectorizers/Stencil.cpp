//===- Stencil.cpp - A few idioms, to be written again and again ----------===//

#include "generators/families/vectorizers/Stencil.h"
#include "generators/families/IdiomComposer.h"

#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

static bool isNumber(const Value *V) {
  return V->getType()->isIntOrIntVectorTy() || V->getType()->isFPOrFPVectorTy();
}

static bool isConvertible(const Value *V, const Type *To) {
  return isNumber(V) && V->getType()->getWithNewType(To->getScalarType()) == To;
}

Type *dissent::storageFor(Type *Ty) {
  if (Ty->isIntegerTy())
    return Ty->getWithNewBitWidth(
        std::clamp(bit_ceil(Ty->getIntegerBitWidth()), 8U, 64U));
  return Ty->getScalarSizeInBits() > 64 ? Type::getDoubleTy(Ty->getContext())
                                        : Ty;
}

/// One more operation, on values of any width that are there already.
static void addStrand(Composer &C) {
  Builder &B = C.B;
  Choices &Random = B.Random;
  Type *Ty = Random.chance(60) || !C.Main->isIntOrIntVectorTy()
                 ? C.Main
                 : C.Types.get(Random.pick({'n', 'w', 'w', 'b'}));
  auto Test = [&] {
    return Ty->isVectorTy()
               ? C.Writer.write(Ty->isIntOrIntVectorTy() ? "icmp(x, y)"
                                                         : "fcmp(x, y)",
                                C.Types.get('b'))
               : B.condition();
  };
  enum Strand { Arithmetic, Converted, Chosen, Truth, Frozen, Extreme };
  switch (Random.pickWeighted<Strand>({{Arithmetic, 10},
                                       {Converted, 5},
                                       {Chosen, 2},
                                       {Truth, 2},
                                       {Frozen, 1},
                                       {Extreme, 2}})) {
  case Arithmetic:
    B.arithmetic(Ty);
    break;
  case Converted:
    if (Value *Other = B.find([&](Value *V) {
          return isConvertible(V, Ty) && V->getType() != Ty && V->use_empty();
        }))
      B.keep(B.convert(Other, Ty));
    else
      B.arithmetic(Ty);
    break;
  case Chosen: {
    Value *Condition = Test(), *IfTrue = B.operand(Ty);
    B.keep(B.decorate(B.CreateSelect(Condition, IfTrue, B.operand(Ty))));
    break;
  }
  case Truth:
    B.keep(B.convert(Test(), Ty));
    break;
  case Frozen:
    B.keep(B.CreateFreeze(B.variable(Ty)));
    break;
  case Extreme:
    C.Writer.write(Ty->isIntOrIntVectorTy()
                       ? Random.pick({"minmax(x, y)", "minmax(x, C)", "abs(x)",
                                      "select(less(x, y), x, y)"})
                       : Random.pick({"fminmax(x, y)", "fmuladd(x, y, z)",
                                      "select(fcmp(x, y), x, y)", "sign(x)"}),
                   Ty);
  }
}

void Stencil::writeModel(unsigned Size, bool OnVectors) {
  Builder Own(B.M, Random);
  Own.favourRegisters();
  bool IsFloat = Random.chance(20);
  Composer C(Own, IsFloat ? floatTopics() : integerTopics(),
             IsFloat ? 'f' : 'i', OnVectors ? 100 : 0);
  auto Counts = [&](const Value *V) {
    return isNumber(V) && V->getType()->isVectorTy() == OnVectors;
  };
  const Function *Draft = Own.begin({});
  unsigned IdiomPercent = Random.pick({0, 0, 30, 100});
  while (Draft->getInstructionCount() < Size ||
         none_of(Own.unusedValues(2), Counts))
    Random.chance(IdiomPercent) ? addIdiom(C) : addStrand(C);
  copy_if(Own.unusedValues(2), std::back_inserter(Values), Counts);
  ResultCount = Values.size();
  for (Value *V : Own.pool())
    if (isa<Instruction>(V) && Counts(V) && !is_contained(Values, V))
      Values.push_back(V);
  Model = Own.finishHelper({});
}

/// Whether any other constant may stand in \p Operand.
static bool isPlainConstant(const Use &Operand) {
  return isa<ConstantInt, ConstantFP, ConstantDataVector>(Operand.get()) &&
         isa<BinaryOperator, CmpInst, SelectInst, MinMaxIntrinsic>(
             Operand.getUser());
}

Stencil::Stencil(Builder &B, unsigned Size, unsigned OddPercent, bool OnVectors)
    : B(B), OddPercent(OddPercent) {
  writeModel(Size, OnVectors);
  for (const Value *V : Values)
    ValueTypes.push_back(V->getType());
  unsigned VaryingPercent = Random.pick({0, 30, 60});
  for (const Instruction &I : instructions(Model))
    for (const Use &Operand : I.operands())
      if (isPlainConstant(Operand) && Random.chance(VaryingPercent))
        Varying.insert(&Operand);
}

size_t Stencil::pickValue(const Type *Ty) const {
  SmallVector<unsigned> Weights;
  for (auto [Index, Own] : enumerate(ValueTypes))
    Weights.push_back((Own == Ty ? 12 : 1) * (Index < ResultCount ? 6 : 1));
  return Random.weighted(Weights);
}

/// Mostly one that makes \p Operand's instruction do nothing, or little.
static Constant *otherConstant(Builder &B, const Use &Operand) {
  Type *Ty = Operand->getType();
  const auto *I = cast<Instruction>(Operand.getUser());
  if (I->isShift() && Operand.getOperandNo())
    return ConstantInt::get(Ty, B.Random.below(Ty->getScalarSizeInBits()));
  if (B.Random.chance(45))
    return B.constant(Ty);
  int Small = B.Random.pick({0, 0, 1, 1, -1, 2});
  return Ty->isIntOrIntVectorTy()
             ? ConstantInt::get(
                   Ty,
                   APInt(8, Small, true).sextOrTrunc(Ty->getScalarSizeInBits()))
             : ConstantFP::get(Ty, Small);
}

Value *Stencil::vary(Instruction &Copy, const Instruction &Original) {
  for (const Use &Operand : Original.operands())
    if (Varying.contains(&Operand) ||
        (isPlainConstant(Operand) && Random.chance(OddPercent)))
      Copy.setOperand(Operand.getOperandNo(), otherConstant(B, Operand));
  if (!isNumber(&Copy) || isa<PHINode>(Copy) || !Random.chance(OddPercent))
    return &Copy;
  Type *Ty = Copy.getType();
  IRBuilderBase::InsertPointGuard Guard(B);
  B.SetInsertPoint(&Copy);
  using I = Instruction;
  enum Oddity { Skip, Reuse, Fold, Swap, Replace, Flags };
  switch (
      Random.pick({Skip, Skip, Reuse, Fold, Swap, Replace, Replace, Flags})) {
  case Skip:
    for (Value *Operand : Copy.operand_values())
      if (Operand->getType() == Ty && !isa<Constant>(Operand))
        return Operand;
    break;
  case Reuse:
    return Latest.lookup_or(&Original, &Copy);
  case Fold:
    return B.constant(Ty);
  case Swap:
    if (auto *Test = dyn_cast<CmpInst>(&Copy); Test && Random.chance(70))
      Test->swapOperands();
    else if (isa<BinaryOperator, CmpInst>(Copy))
      Copy.getOperandUse(0).swap(Copy.getOperandUse(1));
    else if (auto *Choice = dyn_cast<SelectInst>(&Copy))
      Choice->swapValues();
    break;
  case Replace:
    if (isa<CastInst>(Copy) && isConvertible(Copy.getOperand(0), Ty))
      return B.convert(Copy.getOperand(0), Ty);
    if (auto *Test = dyn_cast<ICmpInst>(&Copy))
      Test->setPredicate(CmpInst::Predicate(
          Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)));
    if (isa<BinaryOperator>(Copy))
      return B.decorate(B.CreateBinOp(
          Ty->isIntOrIntVectorTy()
              ? Random.pick({I::Add, I::Add, I::Sub, I::Sub, I::Mul, I::And,
                             I::Or, I::Xor, I::Shl, I::LShr, I::AShr})
              : Random.pick({I::FAdd, I::FSub, I::FMul, I::FDiv}),
          Copy.getOperand(0), Copy.getOperand(1)));
    break;
  case Flags:
    B.decorate(&Copy);
  }
  return &Copy;
}

Row Stencil::stamp(ArrayRef<Value *> Leaves) {
  // The map follows a copy to whatever replaces it.
  ValueToValueMapTy Copies;
  for (auto [Parameter, Leaf] : zip_equal(Model->args(), Leaves))
    Copies[&Parameter] = Leaf;
  for (const BasicBlock &Block : *Model)
    Copies[&Block] =
        Block.isEntryBlock() ? B.GetInsertBlock() : B.newBlock(Block.getName());
  SmallVector<std::pair<Instruction *, const Instruction *>> Written;
  BasicBlock *Last = nullptr;
  for (const Instruction &I : instructions(Model)) {
    auto *Block = cast<BasicBlock>(Copies[I.getParent()]);
    if (isa<ReturnInst>(I)) {
      Last = Block;
      continue;
    }
    Instruction *Copy = I.clone();
    Copy->insertInto(Block, Block->end());
    Copies[&I] = Written.emplace_back(Copy, &I).first;
  }
  for (Instruction *Copy : make_first_range(Written))
    RemapInstruction(Copy, Copies, RF_NoModuleLevelChanges);
  B.SetInsertPoint(Last);
  for (auto [Copy, Original] : Written)
    if (Value *Varied = vary(*Copy, *Original); Varied != Copy) {
      Copy->replaceAllUsesWith(Varied);
      Copy->eraseFromParent();
    }
  Row Own;
  for (const Value *V : Values)
    Own.push_back(Latest[V] = Copies[V]);
  return Own;
}
