//===- Modules.cpp - Internal functions and variables ---------------------===//
//
// A pass that sees every use of a function or a variable may change its type,
// its attributes or its contents. So each program has a few of its own, used
// seldom and in few ways, with attributes that differ from call to call.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "llvm/IR/ConstantRange.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

/// Each object is an array of this many elements, or a struct like it.
static constexpr unsigned Fields = 2;

namespace {

/// What the functions of one program share.
struct Program {
  explicit Program(Builder &B);

  Type *Element, *Object;
  Align Alignment;
  /// The few values that are stored and passed, so that lattices stay low.
  SmallVector<Constant *> Favourites;
  SmallVector<GlobalVariable *> Scalars, Objects;
  /// It points to one of the objects.
  GlobalVariable *Pointer = nullptr;
  /// Each with its near twins.
  SmallVector<SmallVector<Function *, 2>> Helpers;
  unsigned AttributePercent;
};

class FunctionWriter {
public:
  FunctionWriter(Builder &B, Program &Shared)
      : B(B), Random(B.Random), Shared(Shared), Element(Shared.Element) {}
  void writeHelper();
  void writeEntry();

private:
  Value *value(Type *Ty);
  Value *object();
  Value *place();
  void addLocal();
  void load();
  void store();
  void compute() { B.arithmetic(Element); }
  void repoint();
  void call();
  void branch();
  void repeat();
  void steps(int64_t Least, int64_t Most);

  Builder &B;
  Choices &Random;
  Program &Shared;
  Type *Element;
  /// Pointers to whole objects that dominate all code.
  SmallVector<Value *> Objects;
  SmallVector<unsigned> Weights;
  unsigned Depth = 0;
};

} // namespace

static GlobalVariable *newVariable(Builder &B, Constant *Contents,
                                   MaybeAlign Alignment) {
  auto *Made = new GlobalVariable(
      B.M, Contents->getType(), /*isConstant=*/false,
      GlobalValue::InternalLinkage, Contents, "g" + Twine(B.M.global_size()),
      nullptr, GlobalValue::NotThreadLocal, 0);
  Made->setAlignment(Alignment);
  if (B.Random.chance(30))
    Made->setUnnamedAddr(GlobalValue::UnnamedAddr::Local);
  return Made;
}

Program::Program(Builder &B)
    : Element(B.Random.chance(20)
                  ? B.floatType()
                  : B.getIntNTy(B.Random.pick({8, 16, 32, 32, 64}))),
      Object(B.Random.chance(50) ? cast<Type>(ArrayType::get(Element, Fields))
                                 : StructType::get(Element, Element)),
      Alignment(B.M.getDataLayout().getABITypeAlign(Element)),
      AttributePercent(B.Random.pick({0, 10, 30})) {
  Choices &Random = B.Random;
  for (unsigned Left = 3; Left; --Left)
    Favourites.push_back(B.constant(Element));
  for (int64_t Left = Random.between(0, 2); Left; --Left)
    Scalars.push_back(newVariable(B, Random.pick(Favourites), Alignment));
  for (int Left = Random.pick({0, 0, 1, 2}); Left; --Left) {
    Constant *Parts[] = {Random.pick(Favourites), Random.pick(Favourites)};
    Objects.push_back(newVariable(
        B,
        Object->isArrayTy() ? ConstantArray::get(cast<ArrayType>(Object), Parts)
                            : ConstantStruct::getAnon(Parts),
        Alignment));
  }
  if (!Objects.empty() && Random.chance(40))
    Pointer = newVariable(B, Objects.front(), std::nullopt);
}

/// One that makes poison of some values of \p Ty, or that forbids poison.
static Attribute choosePromise(Builder &B, Type *Ty) {
  LLVMContext &Context = B.getContext();
  if (Ty->isAggregateType() || B.Random.chance(35))
    return Attribute::get(Context, Attribute::NoUndef);
  if (Ty->isPointerTy())
    return B.Random.chance(50) ? Attribute::get(Context, Attribute::NonNull)
                               : Attribute::getWithAlignment(Context, Align(2));
  if (Ty->isFPOrFPVectorTy())
    return Attribute::getWithNoFPClass(
        Context, B.Random.pick({fcNan, fcInf, fcNan | fcInf, fcNegZero, fcZero,
                                fcNegative}));
  unsigned Width = Ty->getScalarSizeInBits();
  APInt Low = B.Random.chance(60) ? APInt(Width, B.Random.below(2))
                                  : chooseInteger(B.Random, Width),
        High = chooseInteger(B.Random, Width);
  return Attribute::get(Context, Attribute::Range,
                        ConstantRange(Low, High == Low ? High + 1 : High));
}

/// Adds promises to the result and the parameters of a function or a call.
template <typename Holder>
static void addPromises(Builder &B, Holder &On, unsigned Percent) {
  FunctionType *Ty = On.getFunctionType();
  for (auto [Index, Parameter] : enumerate(Ty->params()))
    if (B.Random.chance(Percent))
      On.addParamAttr(Index, choosePromise(B, Parameter));
  if (!Ty->getReturnType()->isVoidTy() && B.Random.chance(Percent))
    On.addRetAttr(choosePromise(B, Ty->getReturnType()));
}

Value *FunctionWriter::value(Type *Ty) {
  return Ty == Element && Random.chance(35) ? Random.pick(Shared.Favourites)
                                            : B.operand(Ty);
}

void FunctionWriter::addLocal() {
  IRBuilderBase::InsertPointGuard Restore(B);
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  B.SetInsertPoint(&Entry, Entry.begin());
  Value *Slot =
      B.CreateAddrSpaceCast(B.CreateAlloca(Shared.Object), B.getPtrTy());
  for (unsigned Field : seq(Fields)) {
    Value *Given = B.find(
        [&](Value *V) { return isa<Argument>(V) && V->getType() == Element; });
    B.CreateStore(Given && Random.chance(50) ? Given
                                             : Random.pick(Shared.Favourites),
                  B.CreateConstInBoundsGEP2_32(Shared.Object, Slot, 0, Field));
  }
  Objects.push_back(Slot);
}

Value *FunctionWriter::object() {
  if (Shared.Pointer && Random.chance(25))
    return B.CreateLoad(B.getPtrTy(), Shared.Pointer);
  if (!Shared.Objects.empty() && Random.chance(35))
    return Random.pick(Shared.Objects);
  if (Value *Returned = B.find([](Value *V) {
        return isa<CallInst>(V) && V->getType()->isPointerTy();
      });
      Returned && Random.chance(60))
    return Returned;
  if (Objects.empty() || Random.chance(10)) {
    if (Random.chance(40))
      addLocal();
    else
      Objects.push_back(
          B.addBuffer(B.M.getDataLayout().getTypeAllocSize(Shared.Object),
                      Shared.Alignment, Random.chance(15)));
  }
  return Random.pick(Objects);
}

Value *FunctionWriter::place() {
  if (!Shared.Scalars.empty() && Random.chance(45))
    return Random.pick(Shared.Scalars);
  Value *Whole = object();
  if (Random.chance(50))
    return Whole;
  Value *Index = Random.chance(75)
                     ? B.getInt32(1)
                     : B.CreateZExt(B.condition(), B.getInt32Ty());
  return B.decorate(B.CreateGEP(Element, Whole, Index));
}

void FunctionWriter::load() {
  // Another type than the stored one tells a field's bits from its value.
  Type *Ty =
      Random.chance(90)
          ? Element
          : B.getIntNTy(Random.pick({8U, Element->getScalarSizeInBits()}));
  LoadInst *Load = B.keep(B.CreateAlignedLoad(Ty, place(), Shared.Alignment));
  if (Random.chance(Shared.AttributePercent))
    Load->setMetadata(LLVMContext::MD_noundef, MDNode::get(B.getContext(), {}));
}

void FunctionWriter::store() {
  Value *Stored = value(Random.chance(93) ? Element : B.getInt8Ty());
  B.CreateAlignedStore(Stored, place(), Shared.Alignment);
}

void FunctionWriter::repoint() {
  if (Shared.Pointer)
    B.CreateStore(Random.pick(Shared.Objects), Shared.Pointer);
  else
    store();
}

void FunctionWriter::call() {
  if (Shared.Helpers.empty()) {
    load();
    return;
  }
  SmallVector<Function *, 2> Twins =
      Random.chance(50) ? Shared.Helpers.back() : Random.pick(Shared.Helpers);
  Function *Callee = Random.pick(Twins);
  SmallVector<Value *> Arguments;
  for (Type *Ty : Callee->getFunctionType()->params())
    Arguments.push_back(Ty->isPointerTy() ? object() : value(Ty));
  Value *Called = Callee;
  if (Twins.size() > 1 && Random.chance(25))
    Called = B.CreateSelect(B.condition(), Twins[0], Twins[1]);
  CallInst *Call = B.CreateCall(Callee->getFunctionType(), Called, Arguments);
  for (const Argument &Parameter : Callee->args())
    if (Parameter.hasByValAttr())
      Call->addParamAttrs(Parameter.getArgNo(),
                          AttrBuilder(B.getContext())
                              .addByValAttr(Shared.Object)
                              .addAlignmentAttr(Parameter.getParamAlign()));
  if (!Call->hasByValArgument())
    addPromises(B, *Call, Shared.AttributePercent);
  if (Call->getType()->isVoidTy() || Random.chance(12))
    return;
  if (!Call->getType()->isStructTy()) {
    B.keep(B.decorate(Call));
    return;
  }
  for (unsigned Index : seq(Call->getType()->getStructNumElements()))
    if (Random.chance(70))
      B.keep(B.CreateExtractValue(Call, Index));
}

void FunctionWriter::branch() {
  auto Arm = [&]() -> SmallVector<Value *> {
    steps(0, 2);
    return {value(Element)};
  };
  B.diamond(B.condition(), Arm, Arm);
}

void FunctionWriter::repeat() {
  Value *Count = B.tripCount(B.getInt8Ty(), 4);
  B.loop(Count, value(Element),
         [&](Value *, ArrayRef<Value *>) -> SmallVector<Value *> {
           steps(1, 2);
           return {B.variable(Element)};
         });
}

void FunctionWriter::steps(int64_t Least, int64_t Most) {
  using Self = FunctionWriter;
  // The last two nest.
  static constexpr std::pair<void (Self::*)(), unsigned> Steps[] = {
      {&Self::load, 8},    {&Self::store, 6}, {&Self::compute, 8},
      {&Self::repoint, 1}, {&Self::call, 6},  {&Self::branch, 4},
      {&Self::repeat, 1}};
  if (Weights.empty()) {
    Weights = B.swarm(to_vector(make_second_range(Steps)));
    ++Weights.front();
  }
  ++Depth;
  for (int64_t Left = Random.between(Least, Most); Left; --Left)
    (this->*Steps[Random.weighted(
                      ArrayRef(Weights).drop_back(Depth > 2 ? 2 : 0))]
                .first)();
  --Depth;
}

/// Lets \p F call itself before it returns, as often as \p Count says.
static void addRecursion(Builder &B, Function &F, Argument &Count) {
  Choices &Random = B.Random;
  auto *Return =
      cast<ReturnInst>(find_if(F, [](BasicBlock &Block) {
                         return isa<ReturnInst>(Block.getTerminator());
                       })->getTerminator());
  BasicBlock *Test = Return->getParent(),
             *Base = Test->splitBasicBlock(Return, "base"),
             *Again = BasicBlock::Create(F.getContext(), "again", &F);
  Test->getTerminator()->eraseFromParent();
  B.SetInsertPoint(Test);
  B.CreateCondBr(B.CreateIsNull(B.CreateAnd(&Count, 3)), Base, Again);

  B.SetInsertPoint(Again);
  SmallVector<Value *> Arguments(make_pointer_range(F.args()));
  Value *Own = Return->getReturnValue();
  for (Value *&Each : Arguments)
    if (Each == &Count)
      Each = B.CreateSub(Each, ConstantInt::get(Each->getType(), 1));
    else if (Value *Other =
                 Random.chance(50) ? Own : F.getArg(Random.below(F.arg_size()));
             Other && Other->getType() == Each->getType())
      Each = Other;
  CallInst *Call = B.CreateCall(&F, Arguments);
  Call->setAttributes(F.getAttributes());
  Type *Ty = F.getReturnType();
  Value *Result = Own ? Call : nullptr;
  if ((Ty->isIntegerTy() || Ty->isFloatingPointTy()) && Random.chance(60)) {
    using enum Instruction::BinaryOps;
    Result = B.decorate(B.CreateBinOp(
        Ty->isIntegerTy() ? Random.pick({Add, Add, Mul, Sub, And, Or, Xor})
                          : Random.pick({FAdd, FMul}),
        Result, Own));
  } else if (Own && Random.chance(25)) {
    Result = Own;
  }
  B.Insert(ReturnInst::Create(F.getContext(), Result));
}

/// A copy that differs in the flags of one instruction, or in an attribute.
static Function *nearTwin(Builder &B, Function &F) {
  ValueToValueMapTy Copies;
  Function *Twin = CloneFunction(&F, Copies);
  B.decorate(B.Random.pick(to_vector(make_pointer_range(instructions(*Twin)))));
  if (!F.getAttributes().hasAttrSomewhere(Attribute::ByVal))
    addPromises(B, *Twin, 10);
  return Twin;
}

void FunctionWriter::writeHelper() {
  B.begin({});
  bool Recurses = Random.chance(25);
  if (Recurses)
    B.addParameter(B.getInt8Ty());
  for (int64_t Left = Random.between(0, 2); Left; --Left)
    B.addParameter(Element);
  steps(1, 3);
  SmallVector<Value *> Results = B.unusedValues(Random.pick({1, 1, 1, 2}));
  if (Results.empty() && Random.chance(60))
    Results = {value(Element)};
  if (Value *Returned = Random.chance(10) ? object() : nullptr;
      Returned && !isa<AllocaInst>(Returned->stripPointerCasts()))
    Results = {Returned};
  Function *F = B.finishHelper(Results);
  for (Argument &Parameter : F->args()) {
    if (!Parameter.getType()->isPointerTy())
      continue;
    // What the function does not say, a pass has to infer.
    for (auto Kind : {Attribute::Dereferenceable, Attribute::NoUndef})
      if (Random.chance(70))
        Parameter.removeAttr(Kind);
    if (!F->getReturnType()->isPointerTy() && Random.chance(12))
      Parameter.addAttr(
          Attribute::getWithByValType(B.getContext(), Shared.Object));
  }
  if (!F->getAttributes().hasAttrSomewhere(Attribute::ByVal))
    addPromises(B, *F, Shared.AttributePercent);
  if (Recurses)
    addRecursion(B, *F, *F->getArg(0));
  if (Random.chance(40))
    F->addFnAttr(Random.pick(
        {Attribute::NoInline, Attribute::NoInline, Attribute::AlwaysInline}));
  SmallVector<Function *, 2> &Twins = Shared.Helpers.emplace_back(1, F);
  if (Random.chance(25))
    Twins.push_back(nearTwin(B, *F));
}

void FunctionWriter::writeEntry() {
  B.begin({Element});
  for (int64_t Left = Random.between(1, 3); Left; --Left) {
    steps(0, 1);
    call();
  }
  steps(0, 2);
  // No caller can see an internal variable.
  for (int64_t Left = Random.between(0, 2); Left; --Left)
    load();
  B.finish(B.unusedValues(4));
}

static void draft(Builder &B) {
  Program Shared(B);
  for (int64_t Left = B.Random.between(1, 3); Left; --Left) {
    Builder Inner(B.M, B.Random);
    FunctionWriter(Inner, Shared).writeHelper();
  }
  FunctionWriter(B, Shared).writeEntry();
}

const Family dissent::ModulesFamily = {
    .Name = "modules",
    .Draft = draft,
    .BatchSize = 16,
    .Weight = 8,
    .Pipelines =
        "cgscc(inline) cgscc(inline) always-inline ipsccp ipsccp globalopt "
        "globalopt cgscc(argpromotion) cgscc(argpromotion) deadargelim "
        "cgscc(function-attrs) "
        "cgscc(function-attrs),rpo-function-attrs,function(dse,gvn) "
        "require<globals-aa>,function(gvn,dse) "
        "tailcallelim tailcallelim mergefunc attributor attributor-light "
        "partial-inliner iroutliner constmerge "
        "default<O2> default<O3> lto<O2>",
    .EmulatedPercent = 4};
