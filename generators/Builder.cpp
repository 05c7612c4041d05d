//===- Builder.cpp - What all families build programs with ----------------===//

#include "generators/Builder.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/MDBuilder.h"

using namespace dissent;

static constexpr size_t MaxParameters = 6;

Builder::Builder(Module &M, Choices &Random)
    : IRBuilder(M.getContext()), M(M), Random(Random),
      FlagPercent(Random.pick({0, 15, 30, 50, 80})),
      MathPercent(Random.pick({0, 20, 35, 50, 65})) {
  if (Random.chance(40))
    UsualMath = mathFlags();
}

SmallVector<unsigned> Builder::swarm(ArrayRef<unsigned> Usual) {
  SmallVector<unsigned> Weights;
  for (unsigned Weight : Usual)
    Weights.push_back(Weight * Random.pick({0, 0, 1, 1, 1, 4}));
  size_t Certain = Random.weighted(Usual);
  Weights[Certain] += Usual[Certain];
  return Weights;
}

IntegerType *Builder::integerType() {
  return getIntNTy(Random.chance(85)
                       ? Random.pick({8, 8, 16, 32, 32, 32, 64})
                       : Random.pick({1, 1, 2, 3, 4, 5, 7, 13, 24, 33, 128}));
}

Type *Builder::floatType() {
  return Random.pick({getFloatTy(), getFloatTy(), getFloatTy(), getDoubleTy(),
                      getDoubleTy(), getHalfTy()});
}

Type *Builder::maybeVector(Type *Element, unsigned Percent) {
  if (!Random.chance(Percent))
    return Element;
  // A back end has most of its patterns for vectors that fill its registers.
  if (unsigned Width = Element->getScalarSizeInBits();
      isPowerOf2_32(Width) && Width >= 8 && Width <= 64 &&
      Random.chance(FavoursRegisters ? 70 : 25))
    return FixedVectorType::get(
        Element, std::min(32U, Random.pick({128U, 128U, 256U,
                                            FavoursRegisters ? 128U : 512U}) /
                                   Width));
  return FixedVectorType::get(
      Element, Random.pick({2, 2, 2, 4, 4, 4, 4, 8, 8, 16, 1, 3, 5, 7}));
}

Function *Builder::begin(ArrayRef<Type *> Parameters) {
  Draft = Function::Create(FunctionType::get(getVoidTy(), false),
                           GlobalValue::ExternalLinkage, "", M);
  SetInsertPoint(newBlock("entry"));
  for (Type *Ty : Parameters)
    addParameter(Ty);
  return Draft;
}

Argument *Builder::addParameter(Type *Ty) {
  ArgumentAttributes.emplace_back();
  return Arguments.emplace_back(std::make_unique<Argument>(Ty)).get();
}

Argument *Builder::addBuffer(uint64_t Bytes, Align Alignment, bool NoAlias,
                             unsigned AddressSpace) {
  Argument *Pointer = addParameter(getPtrTy(AddressSpace));
  AttrBuilder Attributes(Context);
  Attributes.addDereferenceableAttr(Bytes).addAlignmentAttr(Alignment);
  Attributes.addAttribute(Attribute::NoUndef);
  if (NoAlias)
    Attributes.addAttribute(Attribute::NoAlias);
  ArgumentAttributes.back() = AttributeSet::get(Context, Attributes);
  return Pointer;
}

Function *Builder::finish(ArrayRef<Value *> Results) {
  return complete(Results, "f", /*IsVariadic=*/false);
}

Function *Builder::finishHelper(ArrayRef<Value *> Results, bool IsVariadic) {
  Function *F = complete(Results, "h", IsVariadic);
  F->setLinkage(GlobalValue::InternalLinkage);
  return F;
}

/// Settling takes back what is false on too many inputs.
void Builder::describeLoads() {
  for (Instruction &I : instructions(Draft)) {
    if (!isa<LoadInst>(I))
      continue;
    if (Random.chance(20))
      I.setMetadata(LLVMContext::MD_noundef, MDNode::get(Context, {}));
    if (I.getType()->isPointerTy() && Random.chance(40))
      I.setMetadata(LLVMContext::MD_nonnull, MDNode::get(Context, {}));
    if (!I.getType()->isIntOrIntVectorTy() || Random.chance(55))
      continue;
    unsigned Width = I.getType()->getScalarSizeInBits();
    APInt Low = Random.chance(50) ? APInt(Width, Random.below(2))
                                  : chooseInteger(Random, Width);
    APInt High =
        Random.chance(50)
            ? Random.pick({APInt::getSignMask(Width), APInt::getZero(Width)})
            : chooseInteger(Random, Width);
    if (Low != High)
      I.setMetadata(LLVMContext::MD_range,
                    MDBuilder(Context).createRange(Low, High));
  }
}

Function *Builder::complete(ArrayRef<Value *> Results, StringRef Prefix,
                            bool IsVariadic) {
  auto TypeOf = [](const auto &V) { return V->getType(); };
  Value *Result = Results.empty() ? nullptr : Results.front();
  if (Results.size() > 1) {
    Result = PoisonValue::get(
        StructType::get(Context, map_to_vector(Results, TypeOf)));
    for (auto [Index, Part] : enumerate(Results))
      Result = CreateInsertValue(Result, Part, Index);
  }
  Insert(ReturnInst::Create(Context, Result));
  if (Random.chance(12))
    describeLoads();

  Function *F = Function::Create(
      FunctionType::get(Result ? Result->getType() : getVoidTy(),
                        map_to_vector(Arguments, TypeOf), IsVariadic),
      GlobalValue::ExternalLinkage, Prefix + Twine(M.size() - 1), M);
  F->setAttributes(AttributeList::get(
      Context, Draft->getAttributes().getFnAttrs(), {}, ArgumentAttributes));
  F->splice(F->end(), Draft);
  for (auto [StandIn, Real] : zip(Arguments, F->args()))
    StandIn->replaceAllUsesWith(&Real);
  std::exchange(Draft, nullptr)->eraseFromParent();
  Arguments.clear();
  ArgumentAttributes.clear();
  Pool.clear();
  return F;
}

SmallVector<Value *> Builder::unusedValues(unsigned Limit) const {
  SmallVector<Value *> Unused;
  for (Value *V : reverse(Pool))
    if (Unused.size() < Limit && isa<Instruction>(V) && V->use_empty() &&
        !V->getType()->isPtrOrPtrVectorTy() && !is_contained(Unused, V))
      Unused.push_back(V);
  return Unused;
}

Value *Builder::find(function_ref<bool(Value *)> Fits) {
  SmallVector<Value *, 16> Fitting;
  for (const auto &Parameter : Arguments)
    if (Fits(Parameter.get()))
      Fitting.push_back(Parameter.get());
  copy_if(Pool, std::back_inserter(Fitting), Fits);
  if (Fitting.empty())
    return nullptr;
  return Random.pick(
      ArrayRef(Fitting).take_back(Random.chance(50) ? 2 : Fitting.size()));
}

static bool isNumber(const Type *Ty) {
  return Ty->isIntOrIntVectorTy() || Ty->isFPOrFPVectorTy();
}

Value *Builder::variable(Type *Ty) {
  if (Value *Same = find([&](Value *V) { return V->getType() == Ty; }))
    return Same;
  Value *Other = find([&](Value *V) {
    return isNumber(Ty) && isNumber(V->getType()) &&
           V->getType()->getWithNewType(Ty->getScalarType()) == Ty;
  });
  if (Other && (Arguments.size() >= MaxParameters || Random.chance(50)))
    return keep(convert(Other, Ty));
  return addParameter(Ty);
}

Value *Builder::convert(Value *V, Type *To) {
  Type *From = V->getType();
  if (From == To)
    return V;
  bool Signed = Random.chance(50);
  if (From->isIntOrIntVectorTy())
    return decorate(To->isIntOrIntVectorTy() ? CreateIntCast(V, To, Signed)
                    : Signed                 ? CreateSIToFP(V, To)
                                             : CreateUIToFP(V, To));
  if (To->isIntOrIntVectorTy())
    return CreateIntrinsic(
        Signed ? Intrinsic::fptosi_sat : Intrinsic::fptoui_sat, {To, From}, V);
  // No cast leads from half to bfloat.
  if (From->getScalarSizeInBits() == To->getScalarSizeInBits())
    V = CreateFPCast(V, From->getWithNewType(getDoubleTy()));
  return decorate(CreateFPCast(V, To));
}

Constant *Builder::scalarConstant(Type *Ty) {
  if (Ty->isFloatingPointTy()) {
    APFloat Number = chooseFloat(Random, Ty->getFltSemantics());
    if (!UsedFloats.empty() && Random.chance(35)) {
      bool LosesInfo = false;
      Number = Random.pick(UsedFloats);
      Number.convert(Ty->getFltSemantics(), APFloat::rmNearestTiesToEven,
                     &LosesInfo);
      if (Random.chance(30))
        Number.changeSign();
    }
    return ConstantFP::get(Ty, UsedFloats.emplace_back(Number));
  }
  if (!Ty->isIntegerTy())
    return Constant::getNullValue(Ty);
  APInt Number = chooseInteger(Random, Ty->getIntegerBitWidth());
  if (!UsedIntegers.empty() && Random.chance(35)) {
    APInt Old = Random.pick(UsedIntegers).sextOrTrunc(Number.getBitWidth());
    Number = Random.pick(
        {Old, Old, Old, Old + 1, Old - 1, -Old, ~Old, Old.shl(1), Old.lshr(1)});
  }
  return ConstantInt::get(Ty, UsedIntegers.emplace_back(Number));
}

Constant *Builder::constant(Type *Ty, bool PoisonLanes) {
  Constant *First = scalarConstant(Ty->getScalarType());
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return First;
  SmallVector<Constant *> Elements(Vector->getNumElements(), First);
  if (Random.chance(40))
    for (Constant *&Element : drop_begin(Elements))
      Element = scalarConstant(First->getType());
  Constant *Whole = ConstantVector::get(Elements);
  return PoisonLanes ? maybeWithHole(Whole, 18) : Whole;
}

Constant *Builder::maybeWithHole(Constant *Whole, unsigned Percent) {
  auto *Ty = dyn_cast<FixedVectorType>(Whole->getType());
  if (!Ty || Ty->getNumElements() < 2 || !Random.chance(Percent))
    return Whole;
  SmallVector<Constant *> Elements;
  for (unsigned Lane : seq(Ty->getNumElements()))
    Elements.push_back(Whole->getAggregateElement(Lane));
  Type *Element = Ty->getElementType();
  Constant *Hole =
      Random.chance(75) ? PoisonValue::get(Element) : UndefValue::get(Element);
  Elements[Random.below(Elements.size())] = Hole;
  return ConstantVector::get(Elements);
}

Value *Builder::operand(Type *Ty) {
  return Random.chance(35) ? constant(Ty) : variable(Ty);
}

void Builder::favourFlags() {
  FlagPercent = 50;
  MathPercent = 35;
  UsualMath.reset();
}

FastMathFlags Builder::mathFlags() {
  if (UsualMath && Random.chance(75))
    return Random.chance(70) ? *UsualMath : FastMathFlags();
  FastMathFlags Math;
  Math.setNoNaNs(Random.chance(MathPercent));
  Math.setNoInfs(Random.chance(MathPercent));
  Math.setNoSignedZeros(Random.chance(MathPercent));
  if (Random.chance(MathPercent / 5)) {
    Math.setAllowReassoc(Random.chance(70));
    Math.setAllowContract(Random.chance(40));
    Math.setAllowReciprocal(Random.chance(30));
  }
  return Math;
}

Value *Builder::decorate(Value *V) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I)
    return V;
  auto Flag = [&] { return Random.chance(FlagPercent); };
  if (isa<FPMathOperator>(I)) {
    I->copyFastMathFlags(mathFlags());
  } else if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I->setHasNoSignedWrap(Flag());
    I->setHasNoUnsignedWrap(Flag());
  } else if (isa<PossiblyExactOperator>(I)) {
    I->setIsExact(Flag());
  } else if (isa<PossiblyNonNegInst>(I)) {
    I->setNonNeg(Flag());
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(I)) {
    Or->setIsDisjoint(Flag());
  } else if (auto *Compare = dyn_cast<ICmpInst>(I)) {
    Compare->setSameSign(Flag() && Random.chance(50));
  } else if (auto *GEP = dyn_cast<GetElementPtrInst>(I)) {
    GEPNoWrapFlags Wrap = Random.pick(
        {GEPNoWrapFlags::none(), GEPNoWrapFlags::inBounds(),
         GEPNoWrapFlags::inBounds(), GEPNoWrapFlags::noUnsignedSignedWrap()});
    GEP->setNoWrapFlags(Flag() ? Wrap | GEPNoWrapFlags::noUnsignedWrap()
                               : Wrap);
  }
  return V;
}

Value *Builder::arithmetic(Type *Ty) {
  Value *Left = variable(Ty), *Right = operand(Ty);
  if (Random.chance(10))
    return keep(decorate(CreateSelect(condition(), Left, Right)));
  Instruction::BinaryOps Opcode =
      Ty->isFPOrFPVectorTy()
          ? Random.pick({Instruction::FAdd, Instruction::FAdd,
                         Instruction::FSub, Instruction::FMul})
          : Random.pick({Instruction::Add, Instruction::Add, Instruction::Add,
                         Instruction::Sub, Instruction::Sub, Instruction::Mul,
                         Instruction::And, Instruction::Or, Instruction::Xor,
                         Instruction::Xor, Instruction::Shl, Instruction::LShr,
                         Instruction::AShr, Instruction::UDiv,
                         Instruction::SRem});
  if (Instruction::isShift(Opcode) && Random.chance(80))
    Right = ConstantInt::get(Ty, Random.below(Ty->getScalarSizeInBits()));
  else if (Random.chance(15))
    std::swap(Left, Right);
  return keep(decorate(CreateBinOp(Opcode, Left, Right)));
}

Value *Builder::condition() {
  Value *Left = find([](Value *V) {
    return V->getType()->isIntegerTy() || V->getType()->isFloatingPointTy();
  });
  if (!Left)
    Left = addParameter(getInt32Ty());
  if (Left->getType()->isIntegerTy(1) && Random.chance(70))
    return Left;
  Value *Right =
      Random.chance(60) ? constant(Left->getType()) : variable(Left->getType());
  auto Predicate = CmpInst::Predicate(
      Left->getType()->isIntegerTy()
          ? Random.between(CmpInst::ICMP_EQ, CmpInst::ICMP_SLE)
          : Random.between(CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE));
  return keep(decorate(CreateCmp(Predicate, Left, Right)));
}

Value *Builder::frozenPoison(Type *Ty) {
  Value *X = variable(Ty), *Y = operand(Ty);
  Value *Risky = nullptr;
  enum Source { Sum, Difference, Shift, ProductOrPoison };
  switch (Random.pick({Sum, Difference, Shift, ProductOrPoison})) {
  case Sum:
    Risky = CreateNSWAdd(X, Y);
    break;
  case Difference:
    Risky = CreateNUWSub(X, Y);
    break;
  case Shift:
    Risky = CreateShl(X, Y);
    break;
  case ProductOrPoison:
    Risky = Random.chance(70) ? CreateNSWMul(X, Y) : PoisonValue::get(Ty);
  }
  Value *Frozen = CreateFreeze(Risky);
  enum Usage { ClearBits, SetBits, AddTwice, Cancel, Choose };
  switch (Random.pick({ClearBits, SetBits, AddTwice, Cancel, Choose})) {
  case ClearBits:
    return keep(CreateAnd(Frozen, constant(Ty)));
  case SetBits:
    return keep(CreateOr(Frozen, constant(Ty)));
  case AddTwice: // The low bit is right only if both uses see one value.
    return keep(CreateAdd(CreateAdd(X, Frozen), Frozen));
  case Cancel:
    return keep(CreateSub(CreateAdd(Frozen, Y), Frozen));
  case Choose:
    return keep(CreateSelect(condition(), Frozen, X));
  }
  llvm_unreachable("unknown usage");
}

BasicBlock *Builder::newBlock(const Twine &Name) {
  return BasicBlock::Create(Context, Name, Draft);
}

AllocaInst *Builder::local(Type *Ty, Align Alignment) {
  return new AllocaInst(Ty, M.getDataLayout().getAllocaAddrSpace(), nullptr,
                        Alignment, "", Draft->getEntryBlock().begin());
}

SmallVector<Value *> Builder::diamond(Value *Condition, Arm Then, Arm Else) {
  std::array<BasicBlock *, 2> Blocks = {newBlock("then"), newBlock("else")};
  std::array<SmallVector<Value *>, 2> Results;
  CreateCondBr(Condition, Blocks[0], Blocks[1]);
  size_t Outer = Pool.size();
  for (auto [Block, Values, Fill] :
       zip(Blocks, Results, std::array{Then, Else})) {
    SetInsertPoint(Block);
    Values = Fill();
    Block = GetInsertBlock();
    forget(Outer);
  }
  SetInsertPoint(newBlock("join"));
  for (BasicBlock *Block : Blocks)
    BranchInst::Create(GetInsertBlock(), Block);
  SmallVector<Value *> Merged;
  for (auto [IfTrue, IfFalse] : zip_equal(Results[0], Results[1])) {
    PHINode *Phi = CreatePHI(IfTrue->getType(), 2);
    Phi->addIncoming(IfTrue, Blocks[0]);
    Phi->addIncoming(IfFalse, Blocks[1]);
    Merged.push_back(keep(decorate(Phi)));
  }
  return Merged;
}

SmallVector<Value *> Builder::loop(Value *Count, ArrayRef<Value *> Initial,
                                   LoopBody Body) {
  BasicBlock *Before = GetInsertBlock(), *Header = newBlock("loop");
  CreateBr(Header);
  SetInsertPoint(Header);
  PHINode *Index = keep(CreatePHI(Count->getType(), 2));
  Index->addIncoming(ConstantInt::get(Count->getType(), 0), Before);
  SmallVector<Value *> Carried;
  for (Value *Start : Initial) {
    PHINode *Phi = CreatePHI(Start->getType(), 2);
    Phi->addIncoming(Start, Before);
    Carried.push_back(keep(decorate(Phi)));
  }
  SmallVector<Value *> Next = Body(Index, Carried);
  Value *Step =
      decorate(CreateAdd(Index, ConstantInt::get(Count->getType(), 1)));
  Index->addIncoming(Step, GetInsertBlock());
  for (auto [Phi, Again] : zip_equal(Carried, Next))
    cast<PHINode>(Phi)->addIncoming(Again, GetInsertBlock());
  BasicBlock *After = newBlock("after");
  CreateCondBr(CreateICmpULT(Step, Count), Header, After);
  SetInsertPoint(After);
  return Next;
}

Value *Builder::tripCount(IntegerType *Ty, unsigned Limit) {
  Value *Raw = addParameter(Ty);
  ArgumentAttributes.back() = AttributeSet::get(
      Context, AttrBuilder(Context).addAttribute(Attribute::NoUndef));
  Value *Bounded = isPowerOf2_32(Limit)
                       ? CreateAnd(Raw, Limit - 1)
                       : CreateURem(Raw, ConstantInt::get(Ty, Limit));
  return CreateAdd(Bounded, ConstantInt::get(Ty, 1));
}
