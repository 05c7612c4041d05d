//===- Effects.cpp - Volatile, atomic and undefined functions -------------===//
//
// A few cells take many accesses, so that a pass is tempted to merge, forward,
// hoist and sink them across whatever forbids that.
//
//===----------------------------------------------------------------------===//

#include "generators/Builder.h"
#include "generators/Families.h"

using namespace dissent;

namespace {
class EffectWriter {
public:
  explicit EffectWriter(Builder &B);

  void write();

private:
  struct Cell {
    Value *Pointer;
    Align Alignment;
  };

  void addCells();
  /// A cell, or part of it with the type \p Ty.
  Cell place(Type *&Ty);
  AtomicOrdering ordering(AtomicOrdering Forbidden = AtomicOrdering::NotAtomic);
  SyncScope::ID scope() {
    return Random.chance(8) ? SyncScope::SingleThread : SyncScope::System;
  }
  template <typename Access>
  void qualify(Access &Made, AtomicOrdering Forbidden);
  Function *declareCallee();

  void load();
  void store();
  void update();
  void exchange();
  void fence();
  void call();
  void block();
  void divide();
  void branch();
  void repeat();
  void step();

  Builder &B;
  Choices &Random;
  IntegerType *Element;
  SmallVector<Cell> Cells;
  SmallVector<Function *> Callees;
  SmallVector<unsigned> Weights;
  unsigned VolatilePercent, AtomicPercent, Depth = 0;
  /// Twins that agree in all but one respect are what passes merge.
  AtomicOrdering Usual = AtomicOrdering::Unordered;
};
} // namespace

/// Each cell has this many bytes.
static constexpr uint64_t CellSize = 16;

EffectWriter::EffectWriter(Builder &B)
    : B(B), Random(B.Random),
      Element(B.getIntNTy(Random.pick({8, 16, 32, 32, 32, 64}))),
      VolatilePercent(Random.pick({0, 0, 25, 60})),
      AtomicPercent(Random.pick({0, 0, 35, 90})) {}

void EffectWriter::addCells() {
  Type *Ty = ArrayType::get(B.getInt8Ty(), CellSize);
  if (!B.M.getDataLayout().getAllocaAddrSpace() && Random.chance(35)) {
    AllocaInst *Slot = B.CreateAlloca(
        Random.chance(50)
            ? Ty
            : ArrayType::get(Element, CellSize * 8 / Element->getBitWidth()));
    Slot->setAlignment(Align(CellSize));
    B.CreateMemSet(Slot, B.operand(B.getInt8Ty()), CellSize, Align(CellSize));
    Cells.push_back({Slot, Align(CellSize)});
  }
  for (int64_t Left = Random.between(1, 2); Left; --Left) {
    if (Random.chance(75) || B.M.global_size() >= 8) {
      Cells.push_back(
          {B.addBuffer(CellSize, Align(CellSize), Random.chance(20)),
           Align(CellSize)});
      continue;
    }
    auto *Global = new GlobalVariable(
        B.M, Ty, /*isConstant=*/false, GlobalValue::ExternalLinkage,
        Constant::getNullValue(Ty), "cell" + Twine(B.M.global_size()), nullptr,
        GlobalValue::NotThreadLocal, 0);
    Global->setAlignment(Align(CellSize));
    Cells.push_back({Global, Align(CellSize)});
  }
}

EffectWriter::Cell EffectWriter::place(Type *&Ty) {
  Cell Whole = Random.chance(50) ? Cells.back() : Random.pick(Cells);
  Ty = Random.chance(85) ? Element : B.getIntNTy(Random.pick({8, 16, 32, 64}));
  uint64_t Size = Ty->getIntegerBitWidth() / 8,
           Offset = Random.chance(75) ? 0
                                      : Size * Random.below(std::min<uint64_t>(
                                                   CellSize / Size, 4));
  return {Offset ? B.CreateInBoundsPtrAdd(Whole.Pointer, B.getInt64(Offset))
                 : Whole.Pointer,
          Align(Size)};
}

AtomicOrdering EffectWriter::ordering(AtomicOrdering Forbidden) {
  using enum AtomicOrdering;
  if (Random.chance(40))
    Usual = Random.pick({Unordered, Unordered, Monotonic, Acquire, Release,
                         AcquireRelease, SequentiallyConsistent});
  // A plain load or store takes only its own half.
  if (Forbidden == Acquire || Forbidden == Release)
    return Usual == Forbidden || Usual == AcquireRelease
               ? (Forbidden == Acquire ? Release : Acquire)
               : Usual;
  return isAtLeastOrStrongerThan(Forbidden, Usual)
             ? (Forbidden == Unordered ? Monotonic
                                       : Random.pick({Acquire, Release}))
             : Usual;
}

template <typename Access>
void EffectWriter::qualify(Access &Made, AtomicOrdering Forbidden) {
  Made.setVolatile(Random.chance(VolatilePercent));
  if (!Random.chance(AtomicPercent))
    return;
  AtomicOrdering Chosen = ordering(Forbidden);
  Made.setAtomic(Chosen, scope());
}

void EffectWriter::load() {
  Type *Ty = nullptr;
  Cell From = place(Ty);
  LoadInst *Load = B.CreateAlignedLoad(Ty, From.Pointer, From.Alignment);
  qualify(*Load, AtomicOrdering::Release);
  // Unused, narrowed or used on one side only, it is easiest to lose.
  switch (Random.below(8)) {
  case 0:
    break;
  case 1:
    B.keep(B.CreateAnd(
        B.CreateLShr(Load, Random.below(Ty->getIntegerBitWidth() / 8) * 8),
        0xff));
    break;
  case 2: {
    Value *Condition = B.condition();
    B.keep(B.CreateSelect(Condition, Load, B.operand(Ty)));
    break;
  }
  default:
    B.keep(Load);
  }
}

void EffectWriter::store() {
  Type *Ty = nullptr;
  Cell To = place(Ty);
  qualify(*B.CreateAlignedStore(Random.chance(20) ? B.arithmetic(Ty)
                                                  : B.operand(Ty),
                                To.Pointer, To.Alignment),
          AtomicOrdering::Acquire);
}

void EffectWriter::update() {
  using Op = AtomicRMWInst;
  Type *Ty = nullptr;
  Cell At = place(Ty);
  Op::BinOp Kind =
      Random.pick({Op::Xchg, Op::Add, Op::Sub, Op::And, Op::Or, Op::Xor,
                   Op::Nand, Op::Max, Op::Min, Op::UMax, Op::UMin});
  Value *Given = B.operand(Ty);
  AtomicOrdering Chosen = ordering(AtomicOrdering::Unordered);
  AtomicRMWInst *Made =
      B.CreateAtomicRMW(Kind, At.Pointer, Given, At.Alignment, Chosen, scope());
  Made->setVolatile(Random.chance(VolatilePercent / 2));
  if (Random.chance(60))
    B.keep(Made);
}

void EffectWriter::exchange() {
  Type *Ty = nullptr;
  Cell At = place(Ty);
  Value *Old = Random.chance(50)
                   ? B.CreateAlignedLoad(Ty, At.Pointer, At.Alignment)
                   : B.operand(Ty),
        *New = B.operand(Ty);
  AtomicOrdering OnSuccess = ordering(AtomicOrdering::Unordered);
  AtomicCmpXchgInst *Made = B.CreateAtomicCmpXchg(
      At.Pointer, Old, New, At.Alignment, OnSuccess,
      AtomicCmpXchgInst::getStrongestFailureOrdering(OnSuccess));
  Made->setVolatile(Random.chance(VolatilePercent / 2));
  B.keep(B.CreateExtractValue(Made, Random.below(2)));
}

void EffectWriter::fence() {
  for (int64_t Left = Random.between(1, 2); Left; --Left) {
    AtomicOrdering Chosen = ordering(AtomicOrdering::Monotonic);
    B.CreateFence(Chosen, scope());
  }
}

Function *EffectWriter::declareCallee() {
  SmallVector<Type *> Parameters;
  for (int64_t Left = Random.between(0, 2); Left; --Left)
    Parameters.push_back(Random.chance(60) ? cast<Type>(B.getPtrTy())
                                           : Element);
  Function *F = Function::Create(
      FunctionType::get(Random.chance(60) ? Element : B.getVoidTy(), Parameters,
                        false),
      GlobalValue::ExternalLinkage, "outside" + Twine(B.M.size()), B.M);
  ModRefInfo Access =
      Random.pick({ModRefInfo::Ref, ModRefInfo::Mod, ModRefInfo::ModRef});
  if (Random.chance(55))
    F->setMemoryEffects(
        Random.pick({MemoryEffects::none(), MemoryEffects(Access),
                     MemoryEffects::argMemOnly(Access),
                     MemoryEffects::inaccessibleMemOnly(Access),
                     MemoryEffects::inaccessibleOrArgMemOnly(Access)}));
  for (Attribute::AttrKind Kind : {Attribute::NoUnwind, Attribute::WillReturn,
                                   Attribute::NoSync, Attribute::NoFree})
    if (Random.chance(50))
      F->addFnAttr(Kind);
  for (Argument &Parameter : F->args()) {
    if (Parameter.getType()->isPointerTy() && Random.chance(50))
      Parameter.addAttr(
          Attribute::getWithCaptureInfo(F->getContext(), CaptureInfo::none()));
    if (Parameter.getType()->isPointerTy() && Random.chance(30))
      Parameter.addAttr(
          Random.pick({Attribute::ReadOnly, Attribute::WriteOnly}));
  }
  return F;
}

void EffectWriter::call() {
  if (Callees.empty() || Random.chance(25))
    Callees.push_back(declareCallee());
  Function *F = Random.pick(Callees);
  SmallVector<Value *> Arguments;
  for (Type *Ty : F->getFunctionType()->params())
    Arguments.push_back(Ty->isPointerTy() ? Random.pick(Cells).Pointer
                                          : B.operand(Ty));
  if (CallInst *Made = B.CreateCall(F, Arguments);
      !Made->getType()->isVoidTy() && Random.chance(85))
    B.keep(Made);
}

void EffectWriter::block() {
  Cell To = Random.pick(Cells), From = Random.pick(Cells);
  uint64_t Size = Random.pick({1, 4, 8, 16});
  bool IsVolatile = Random.chance(VolatilePercent / 2);
  if (Random.chance(50))
    B.CreateMemSet(To.Pointer, B.operand(B.getInt8Ty()), Size, To.Alignment,
                   IsVolatile);
  else
    B.CreateMemMove(To.Pointer, To.Alignment, From.Pointer, From.Alignment,
                    Size, IsVolatile);
}

/// What must not come before a call that may not return.
void EffectWriter::divide() {
  Value *Dividend = B.operand(Element);
  B.keep(B.CreateBinOp(Random.pick({Instruction::UDiv, Instruction::SRem}),
                       Dividend, B.variable(Element)));
}

void EffectWriter::branch() {
  // Arms that are twins invite hoisting and sinking.
  Choices Before = Random;
  bool AreTwins = Random.chance(40), IsFirst = true;
  auto Arm = [&]() -> SmallVector<Value *> {
    if (AreTwins && std::exchange(IsFirst, false))
      Before = Random;
    else if (AreTwins)
      Random = Before;
    for (int64_t Left = Random.between(AreTwins, 2); Left; --Left)
      step();
    return {B.operand(Element)};
  };
  B.diamond(B.condition(), Arm, Arm);
}

void EffectWriter::repeat() {
  Value *Count = B.tripCount(B.getInt32Ty(), 4);
  B.loop(Count, B.operand(Element),
         [&](Value *, ArrayRef<Value *> Carried) -> SmallVector<Value *> {
           for (int64_t Left = Random.between(1, 3); Left; --Left)
             step();
           return {B.CreateAdd(Carried[0], B.operand(Element))};
         });
}

void EffectWriter::step() {
  static constexpr std::pair<void (EffectWriter::*)(), unsigned> Steps[] = {
      {&EffectWriter::load, 10},  {&EffectWriter::store, 12},
      {&EffectWriter::update, 2}, {&EffectWriter::exchange, 1},
      {&EffectWriter::fence, 2},  {&EffectWriter::call, 7},
      {&EffectWriter::block, 1},  {&EffectWriter::divide, 1},
      {&EffectWriter::branch, 5}, {&EffectWriter::repeat, 3}};
  if (Weights.empty())
    Weights = B.swarm(to_vector(make_second_range(Steps)));
  auto *Chosen = &Steps[Random.weighted(Weights)];
  if (Depth == 2 && (Chosen->first == &EffectWriter::branch ||
                     Chosen->first == &EffectWriter::repeat))
    Chosen = &Steps[Random.below(2)];
  ++Depth;
  (this->*Chosen->first)();
  --Depth;
}

void EffectWriter::write() {
  B.begin({Element});
  addCells();
  for (int64_t Left = Random.between(2, 6); Left; --Left)
    step();
  B.finish(B.unusedValues(3));
}

const Family dissent::EffectsFamily = {
    "effects", [](Builder &B) { EffectWriter(B).write(); }, 32, 8,
    "dse gvn gvn newgvn early-cse<memssa> instcombine instcombine sroa "
    "memcpyopt simplifycfg "
    "simplifycfg<hoist-common-insts;sink-common-insts> loop-mssa(licm) "
    "loop-mssa(licm) mldst-motion gvn-hoist gvn-sink sink "
    "jump-threading loop(loop-idiom) loop(loop-deletion) "
    "loop-mssa(simple-loop-unswitch<nontrivial>) slp-vectorizer "
    "load-store-vectorizer aggressive-instcombine cgscc(function-attrs) "
    "attributor"};
