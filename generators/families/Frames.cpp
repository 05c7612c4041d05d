//===- Frames.cpp - Crowded registers and stack frames --------------------===//
//
// A function keeps more values alive than there are registers, across calls,
// clobbers and branches, beside local arrays whose lifetimes nest and follow
// one another. In a whole program, callees also leave by longjmp.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/BlockWeb.h"
#include "generators/families/Digest.h"
#include "generators/families/WholeProgram.h"
#include "llvm/IR/InlineAsm.h"

using namespace dissent;

namespace {
class FrameWriter {
public:
  FrameWriter(Builder &B, bool Jumps);
  Function *write();

  // Statements.
  void update();
  void clobber();
  void callHelper();
  void scope();
  void accessCell();
  void branch();
  void loop();
  void protect();

private:
  void statements();
  Value *word();
  /// Makes one live value depend on \p V, an i32.
  void absorb(Value *V);
  Function *helper();
  FunctionCallee library(StringRef Name, Type *Result, ArrayRef<Type *> Given,
                         Attribute::AttrKind Is);

  static constexpr unsigned BufferWords = 64;

  Builder &B;
  Choices &Random = B.Random;
  IntegerType *Word = B.getInt32Ty();
  bool Jumps;
  SmallVector<unsigned> Weights;
  Variables Live;
  struct Cell {
    Value *Pointer;
    /// So must a local be, if it is to outlast a longjmp.
    bool IsVolatile;
  };
  SmallVector<Cell> Cells;
  /// That of the innermost setjmp, or null.
  Value *Recovery = ConstantPointerNull::get(B.getPtrTy());
  unsigned Depth = 0;
};
} // namespace

static constexpr std::pair<void (FrameWriter::*)(), unsigned> Statements[] = {
    {&FrameWriter::update, 8},     {&FrameWriter::clobber, 4},
    {&FrameWriter::callHelper, 5}, {&FrameWriter::accessCell, 4},
    {&FrameWriter::scope, 3},      {&FrameWriter::branch, 3},
    {&FrameWriter::loop, 2},       {&FrameWriter::protect, 4}};
/// The others hold statements themselves.
static constexpr size_t SimpleStatements = 4;

/// What a function may lose at any point: not its frame or base pointer.
static StringRef registersOf(const Triple &Target) {
  switch (Target.getArch()) {
  case Triple::x86_64:
    return "rax rcx rdx rsi rdi r8 r9 r10 r11 r12 r13 r14 r15 flags xmm0 xmm1 "
           "xmm2 xmm3 xmm6 xmm7 xmm8 xmm9 xmm12 xmm13 xmm14 xmm15";
  case Triple::aarch64:
    return "x0 x1 x2 x8 x9 x10 x12 x16 x17 x20 x21 x22 x23 x24 x25 x26 x27 x28 "
           "cc v0 v1 v2 v8 v9 v10 v11 v12 v13 v14 v15 v16";
  case Triple::riscv64:
    return "x5 x6 x7 x10 x11 x12 x18 x19 x20 x21 x22 x23 x24 x25 x26 x27 x28";
  default:
    return "memory";
  }
}

FrameWriter::FrameWriter(Builder &B, bool Jumps) : B(B), Jumps(Jumps) {
  for (auto [Each, Weight] : Statements)
    Weights.push_back(Each == &FrameWriter::protect && !Jumps
                          ? 0
                          : Weight * Random.pick({1, 1, 3}));
}

FunctionCallee FrameWriter::library(StringRef Name, Type *Result,
                                    ArrayRef<Type *> Given,
                                    Attribute::AttrKind Is) {
  FunctionCallee Callee =
      B.M.getOrInsertFunction(Name, FunctionType::get(Result, Given, false));
  auto *F = cast<Function>(Callee.getCallee());
  F->setDoesNotThrow();
  Is == Attribute::NoAlias ? F->addRetAttr(Is) : F->addFnAttr(Is);
  return Callee;
}

Value *FrameWriter::word() { return digestAs(B, Random.pick(Live), Word); }

void FrameWriter::absorb(Value *V) {
  blendInto(B, Live[Random.below(Live.size())], V);
}

void FrameWriter::update() {
  using I = Instruction;
  for (int64_t Left = Random.between(1, 6); Left; --Left) {
    Value *&Own = Live[Random.below(Live.size())];
    Value *&Other = Live[Random.below(Live.size())];
    Type *Ty = Own->getType();
    if (Ty == Other->getType() && Random.chance(30))
      std::swap(Own, Other);
    else if (!Ty->isIntOrIntVectorTy())
      Own = B.CreateFNeg(Own);
    else if (Random.chance(12))
      // The allocator may compute this again instead of keeping it.
      Own = B.constant(Ty);
    else if (auto Opcode = Random.pick({I::Add, I::Sub, I::Xor, I::Mul});
             Ty->isVectorTy() || !Other->getType()->isIntegerTy())
      Own = B.CreateBinOp(Opcode, Own,
                          Other->getType() == Ty ? Other : B.constant(Ty));
    else
      Own = B.CreateBinOp(Opcode, Own,
                          B.CreateIntCast(Other, Ty, Random.chance(50)));
  }
}

void FrameWriter::clobber() {
  if (B.M.getTargetTriple().isGPU())
    return update();
  if (Value *&Own = Live[Random.below(Live.size())];
      Own->getType() == Word && Random.chance(50)) {
    Own = B.CreateCall(InlineAsm::get(FunctionType::get(Word, {Word}, false),
                                      "", "=r,0", Random.chance(50)),
                       Own);
    return;
  }
  SmallVector<std::string> Lost;
  unsigned Percent = Random.pick({20, 60, 100});
  for (StringRef Name : split(registersOf(B.M.getTargetTriple()), ' '))
    if (Random.chance(Percent))
      Lost.push_back(("~{" + Name + "}").str());
  B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "",
                              join(Lost, ","), /*hasSideEffects=*/true));
}

/// It exchanges a number with a cell, and may then jump.
Function *FrameWriter::helper() {
  Builder Inner(B.M, Random);
  Inner.begin({});
  Value *Place = Inner.addParameter(B.getPtrTy()),
        *Given = Inner.addParameter(Word),
        *Buffer = Inner.addParameter(B.getPtrTy());
  Value *Old = Given;
  if (Random.chance(70)) {
    Old = Inner.CreateLoad(Word, Place, Jumps);
    Inner.CreateStore(Given, Place, Jumps);
  }
  if (!isa<Constant>(Recovery)) {
    BasicBlock *Leave = Inner.newBlock("leave"), *Stay = Inner.newBlock("stay");
    Inner.CreateCondBr(
        Inner.CreateIsNull(Inner.CreateAnd(Given, 1 << Random.below(3))), Leave,
        Stay);
    Inner.SetInsertPoint(Leave);
    Inner.CreateCall(library("longjmp", B.getVoidTy(), {B.getPtrTy(), Word},
                             Attribute::NoReturn),
                     {Buffer, Random.chance(50) ? Given : B.getInt32(1)});
    Inner.CreateUnreachable();
    Inner.SetInsertPoint(Stay);
  }
  Function *F = Inner.finishHelper(Old);
  if (Random.chance(85))
    F->addFnAttr(Attribute::NoInline);
  return F;
}

void FrameWriter::callHelper() {
  Function *Callee = helper();
  // The first cell is a global, so the others do not escape by this.
  Value *Place =
      Cells[Random.chance(50) ? 0 : Random.below(Cells.size())].Pointer;
  absorb(B.CreateCall(Callee, {Place, word(), Recovery}));
}

void FrameWriter::accessCell() {
  Cell Own = Random.pick(Cells);
  if (Random.chance(60))
    B.CreateStore(word(), Own.Pointer, Own.IsVolatile);
  else
    absorb(B.CreateLoad(Word, Own.Pointer, Own.IsVolatile));
}

/// Arrays whose lifetimes do not overlap may share their place.
void FrameWriter::scope() {
  unsigned Length = Random.pick({1, 4, 4, 32});
  Align Alignment(Random.pick({4, 16, 16, 64}));
  AllocaInst *Array = B.local(ArrayType::get(Word, Length), Alignment);
  B.CreateLifetimeStart(Array);
  Value *Own = B.CreateConstInBoundsGEP1_32(
      Word, B.CreateAddrSpaceCast(Array, B.getPtrTy()),
      Random.chance(70) ? 0 : Length - 1);
  Cells.push_back({Own, Jumps || Random.chance(50)});
  // Its first use may come on just one side of a setjmp.
  if (Jumps && Random.chance(50)) {
    protect();
  } else {
    B.CreateStore(word(), Own, Cells.back().IsVolatile);
    statements();
    absorb(B.CreateLoad(Word, Own, Cells.back().IsVolatile));
  }
  Cells.pop_back();
  B.CreateLifetimeEnd(Array);
}

void FrameWriter::branch() {
  weave(B, Live,
        {Random.pick({1U, 2U, 2U, 4U}), [&] { statements(); },
         [&] {
           return B.CreateIsNull(B.CreateAnd(word(), 1 << Random.below(4)));
         },
         [&] { return B.CreateAnd(word(), 7); }, /*SwitchPercent=*/25,
         /*BackEdgePercent=*/0});
}

void FrameWriter::loop() {
  Value *Trips = B.CreateAdd(B.CreateAnd(word(), 3), B.getInt32(1));
  Live = B.loop(Trips, Live, [&](Value *, ArrayRef<Value *> Carried) {
    Live.assign(Carried.begin(), Carried.end());
    statements();
    return Live;
  });
}

/// if (!setjmp(Buffer)) { ... } else { ... }
void FrameWriter::protect() {
  Type *Ty = ArrayType::get(B.getInt64Ty(), BufferWords);
  Value *Buffer = Random.chance(50)
                      ? cast<Value>(B.local(Ty, Align(16)))
                      : new GlobalVariable(B.M, Ty, /*isConstant=*/false,
                                           GlobalValue::ExternalLinkage,
                                           Constant::getNullValue(Ty), "place");
  CallInst *Returned = B.CreateCall(
      library("_setjmp", Word, B.getPtrTy(), Attribute::ReturnsTwice), Buffer);
  Returned->setCanReturnTwice();
  Variables Before = Live;
  Cell Newest = Cells.back();
  Live = B.diamond(
      B.CreateIsNull(Returned),
      [&] {
        Value *Outer = std::exchange(Recovery, Buffer);
        B.CreateStore(word(), Newest.Pointer, Newest.IsVolatile);
        statements();
        callHelper();
        accessCell();
        Recovery = Outer;
        return std::exchange(Live, Before);
      },
      [&] {
        absorb(Returned);
        statements();
        absorb(B.CreateLoad(Word, Newest.Pointer, Newest.IsVolatile));
        return Live;
      });
}

void FrameWriter::statements() {
  ++Depth;
  for (int64_t Left = Depth == 1 ? Random.between(3, 6) : Random.between(1, 2);
       Left; --Left)
    (this->*Statements[Random.weighted(ArrayRef(Weights).take_front(
                           Depth > 2 ? SimpleStatements : Weights.size()))]
                .first)();
  --Depth;
}

Function *FrameWriter::write() {
  B.begin({});
  Digest Seed(B);
  Seed.add(B.addParameter(Word));
  Seed.add(B.addParameter(Word));
  Type *Usual = Random.pick<Type *>({Word, B.getInt64Ty()});
  for (int Left = Random.pick({3, 8, 14, 20, 34}) / (Jumps ? 2 : 1); Left;
       --Left)
    Live.push_back(Seed.draw(
        Random.chance(55) ? Usual
                          : Random.pick<Type *>(
                                {B.getInt8Ty(), B.getInt16Ty(), Word,
                                 B.getInt128Ty(), B.getFloatTy(),
                                 B.getDoubleTy(), FixedVectorType::get(Word, 4),
                                 FixedVectorType::get(B.getInt64Ty(), 4)})));
  Cells.push_back({B.M.getOrInsertGlobal("cell", Word, [&] {
    return new GlobalVariable(B.M, Word, /*isConstant=*/false,
                              GlobalValue::ExternalLinkage, B.getInt32(0),
                              "cell", nullptr, GlobalValue::NotThreadLocal, 0);
  })});
  if (Jumps && Random.chance(50)) {
    Cells.push_back({B.CreateCall(
        library("malloc", B.getPtrTy(), B.getInt64Ty(), Attribute::NoAlias),
        B.getInt64(4))});
    B.CreateStore(word(), Cells.back().Pointer);
  }
  statements();
  Digest All(B);
  for (Value *Each : Live)
    All.add(Each);
  Value *Sum = All.value();
  unsigned Half = Sum->getType()->getIntegerBitWidth() / 2;
  Function *F = B.finish(
      B.CreateZExtOrTrunc(B.CreateXor(Sum, B.CreateLShr(Sum, Half)), Word));
  if (Random.chance(25))
    F->addFnAttr("frame-pointer", "all");
  if (Random.chance(15))
    F->addFnAttr(Attribute::OptimizeForSize);
  return F;
}

static void draft(Builder &B) {
  bool Jumps = isWholeProgram(B, /*Percent=*/35);
  Function *Test = FrameWriter(B, Jumps).write();
  if (Jumps)
    callFromMain(B, *Test);
}

const Family dissent::FramesFamily = {
    .Name = "frames",
    .Draft = draft,
    .BatchSize = 4,
    .Weight = 3,
    .Pipelines = "verify verify verify verify verify dse gvn loop-mssa(licm)",
    .EmulatedPercent = 45};
