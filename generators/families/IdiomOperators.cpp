//===- IdiomOperators.cpp - The instructions behind an idiom's names ------===//

#include "generators/families/Idiom.h"

#include "llvm/IR/ConstantFold.h"

using namespace dissent;

namespace {
/// One use of an operator. Each function that takes it gives null if the name
/// is not one of its own.
struct Request {
  Builder &B;
  StringRef Name;
  ArrayRef<Value *> X;
  Type *Ty;
  Choices &Immediates;
};
} // namespace

static Value *binary(const Request &R) {
  for (unsigned Opcode = Instruction::BinaryOpsBegin;
       Opcode != Instruction::BinaryOpsEnd; ++Opcode) {
    if (R.Name != Instruction::getOpcodeName(Opcode))
      continue;
    Value *Left = R.X[0], *Right = R.X[1];
    // This is how a pattern derives one constant from others.
    if (isa<Constant>(Left) && isa<Constant>(Right))
      if (Constant *Derived = ConstantFoldBinaryInstruction(
              Opcode, cast<Constant>(Left), cast<Constant>(Right));
          Derived && R.Ty->isIntOrIntVectorTy())
        return Derived;
    if (Instruction::isCommutative(Opcode) && R.B.Random.chance(25))
      std::swap(Left, Right);
    return R.B.CreateBinOp(Instruction::BinaryOps(Opcode), Left, Right);
  }
  return nullptr;
}

static Value *shorthand(const Request &R) {
  Builder &B = R.B;
  if (R.Name == "neg")
    return binary(
        {B, "sub", {Constant::getNullValue(R.Ty), R.X[0]}, R.Ty, R.Immediates});
  if (R.Name == "not")
    return binary({B,
                   "xor",
                   {R.X[0], Constant::getAllOnesValue(R.Ty)},
                   R.Ty,
                   R.Immediates});
  if (R.Name == "fneg")
    return B.CreateFNeg(R.X[0]);
  if (R.Name == "freeze")
    return B.CreateFreeze(R.X[0]);
  if (R.Name == "wrapped" || R.Name == "overflows")
    return B.CreateExtractValue(R.X[0], R.Name == "overflows" ? 1 : 0);
  if (R.Name != "land" && R.Name != "lor")
    return nullptr;
  Instruction::BinaryOps Opcode =
      R.Name == "land" ? Instruction::And : Instruction::Or;
  return B.Random.chance(60) ? B.CreateLogicalOp(Opcode, R.X[0], R.X[1])
                             : B.CreateBinOp(Opcode, R.X[0], R.X[1]);
}

static Value *comparison(const Request &R) {
  StringRef Name = R.Name;
  for (CmpInst::Predicate Predicate : Name.consume_front("f.")
                                          ? CmpInst::FCmpPredicates()
                                          : CmpInst::ICmpPredicates())
    if (Name == CmpInst::getPredicateName(Predicate))
      return R.B.Random.chance(15)
                 ? R.B.CreateCmp(CmpInst::getSwappedPredicate(Predicate),
                                 R.X[1], R.X[0])
                 : R.B.CreateCmp(Predicate, R.X[0], R.X[1]);
  return nullptr;
}

static Value *reinterpret(Builder &B, Value *V, Type *To) {
  // Most bit patterns of x86_fp80 are no value that LLVM defines.
  if (To->getScalarType()->isX86_FP80Ty())
    return B.variable(To);
  unsigned FromBits = V->getType()->getPrimitiveSizeInBits();
  unsigned ToBits = To->getPrimitiveSizeInBits();
  if (FromBits != ToBits)
    V = B.CreateZExtOrTrunc(B.CreateBitCast(V, B.getIntNTy(FromBits)),
                            B.getIntNTy(ToBits));
  return B.CreateBitCast(V, To);
}

static Value *conversion(const Request &R) {
  if (R.Name == "zext" || R.Name == "sext" || R.Name == "trunc")
    return R.B.CreateIntCast(R.X[0], R.Ty, R.Name == "sext");
  if (R.Name == "fpext" || R.Name == "fptrunc")
    return R.B.CreateFPCast(R.X[0], R.Ty);
  if (R.Name == "bitcast")
    return reinterpret(R.B, R.X[0], R.Ty);
  for (Instruction::CastOps Opcode : {Instruction::SIToFP, Instruction::UIToFP,
                                      Instruction::FPToSI, Instruction::FPToUI})
    if (R.Name == Instruction::getOpcodeName(Opcode))
      return R.B.CreateCast(Opcode, R.X[0], R.Ty);
  return nullptr;
}

static int laneCount(const Value *V) {
  return int(cast<FixedVectorType>(V->getType())->getNumElements());
}

/// Mostly one of the regular masks that have rewrites and instructions of their
/// own. Its entries are below \p Inputs.
static SmallVector<int> shuffleMask(Choices &Random, int Length, int Inputs) {
  enum Pattern {
    Scattered,
    Splat,
    Slide,
    SwapPairs,
    Blend,
    Interleave,
    Reverse,
    Deinterleave
  };
  Pattern Kind = Random.pick({Scattered, Scattered, Splat, Slide, SwapPairs,
                              Blend, Interleave, Reverse, Deinterleave});
  int Offset = int(Random.below(Inputs)), Half = Inputs / 2;
  auto SourceOf = [&](int Lane, int Any) {
    switch (Kind) {
    case Scattered:
      return Any;
    case Splat:
      return Offset;
    case Slide:
      return Lane + Offset;
    case SwapPairs:
      return Lane ^ 1;
    case Blend:
      return Lane + Any % 2 * Half;
    case Interleave:
      return Lane / 2 + Lane % 2 * Half;
    case Reverse:
      return Length - 1 - Lane;
    case Deinterleave:
      return 2 * Lane + Offset % 2;
    }
    llvm_unreachable("unknown pattern");
  };
  bool HasPoison = Random.chance(20);
  SmallVector<int> Mask;
  for (int Lane = 0; Lane < Length; ++Lane) {
    int Source = SourceOf(Lane, int(Random.below(Inputs))) % Inputs;
    Mask.push_back(HasPoison && Random.chance(25) ? PoisonMaskElem : Source);
  }
  return Mask;
}

/// Shuffles to another number of lanes, and back.
static Value *resize(const Request &R) {
  int Length = laneCount(R.X[0]);
  int Other = R.Immediates.pick({2 * Length, (Length + 1) / 2, Length + 1});
  Value *Resized = R.B.CreateShuffleVector(
      R.X[0], R.X[1], shuffleMask(R.Immediates, Other, 2 * Length));
  return R.B.CreateShuffleVector(Resized,
                                 shuffleMask(R.Immediates, Length, Other));
}

static Value *laneIndex(const Request &R) {
  int Length = laneCount(R.X[0]);
  if (R.Immediates.chance(80))
    return R.B.getInt64(R.Immediates.below(Length));
  Value *Index =
      R.B.variable(R.B.getIntNTy(R.Immediates.pick({2, 8, 8, 32, 64})));
  return R.B.CreateAnd(Index,
                       (bit_floor(unsigned(Length)) - 1) &
                           cast<IntegerType>(Index->getType())->getBitMask());
}

static Value *laneMove(const Request &R) {
  Builder &B = R.B;
  if (R.Name == "splat") {
    auto *Vector = dyn_cast<VectorType>(R.Ty);
    return Vector ? B.CreateVectorSplat(Vector->getElementCount(), R.X[0])
                  : R.X[0];
  }
  if (!is_contained({"extract", "insert", "resize", "shuffle"}, R.Name))
    return nullptr;
  // A pattern may lie under a scalar condition.
  if (!R.X[0]->getType()->isVectorTy())
    return R.X[0];
  if (R.Name == "extract")
    return B.CreateExtractElement(R.X[0], laneIndex(R));
  if (R.Name == "insert")
    return B.CreateInsertElement(R.X[0], R.X[1], laneIndex(R));
  if (R.Name == "resize")
    return resize(R);
  int Length = laneCount(R.X[0]);
  return B.CreateShuffleVector(
      R.X[0], R.X.size() > 1 ? R.X[1] : PoisonValue::get(R.Ty),
      shuffleMask(R.Immediates, Length, Length * int(R.X.size())));
}

static FPClassTest classMask(Choices &Random) {
  if (Random.chance(25))
    return FPClassTest(Random.below(fcAllFlags + 1));
  FPClassTest Mask = fcNone;
  for (int64_t Left = Random.between(1, 2); Left; --Left)
    Mask |=
        Random.pick({fcNan, fcInf, fcPosInf, fcNegInf, fcZero, fcPosZero,
                     fcNegZero, fcSubnormal, fcNormal, fcPositive, fcNegative});
  return Random.chance(30) ? ~Mask : Mask;
}

static Value *intrinsic(const Request &R) {
  Builder &B = R.B;
  StringRef Name = R.Name;
  unsigned Width = R.Ty->getScalarSizeInBits();
  if (Name == "bswap" && Width % 16)
    Name = "bitreverse";
  if ((Name == "scmp" || Name == "ucmp") && Width == 1)
    return B.CreateICmpNE(R.X[0], R.X[1]);
  StringRef Prefix = Name.starts_with("llvm.")     ? ""
                     : Name.starts_with("reduce.") ? "llvm.vector."
                                                   : "llvm.";
  Intrinsic::ID Id = Intrinsic::lookupIntrinsicID((Prefix + Name).str());
  if (!Id)
    return nullptr;
  if (Name.ends_with(".overflow"))
    return B.CreateBinaryIntrinsic(Id, R.X[0], R.X[1]);
  SmallVector<Value *, 3> Arguments(R.X);
  if (Id == Intrinsic::abs || Id == Intrinsic::ctlz || Id == Intrinsic::cttz)
    Arguments.push_back(B.getInt1(B.Random.chance(40)));
  if (Id == Intrinsic::is_fpclass)
    Arguments.push_back(B.getInt32(classMask(B.Random)));
  return B.CreateIntrinsic(R.Ty, Id, Arguments);
}

Value *dissent::applyOperator(Builder &B, StringRef Name,
                              ArrayRef<Value *> Operands, Type *Ty,
                              uint64_t Seed) {
  Choices Immediates(Seed);
  for (auto *Try :
       {binary, shorthand, comparison, conversion, laneMove, intrinsic})
    if (Value *V = Try({B, Name, Operands, Ty, Immediates}))
      return V;
  report_fatal_error("an idiom uses the unknown operator " + Name);
}
