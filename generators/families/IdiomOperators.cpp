//===- IdiomOperators.cpp - The instructions behind an idiom's names ------===//

#include "generators/families/Idiom.h"

#include "llvm/IR/ConstantFold.h"

using namespace dissent;

using enum IdiomOperator::Kind;

/// The names that are not LLVM's own, or that need more than LLVM's meaning.
static constexpr std::pair<StringLiteral, IdiomOperator> Keywords[] = {
    {"select", {Select}},
    {"if", {If}},
    {"assume", {Assume}},
    {"loose", {Loose}},
    {"land", {Logical, Instruction::And}},
    {"lor", {Logical, Instruction::Or}},
    {"neg", {Neg}},
    {"not", {Not}},
    {"fneg", {FNeg}},
    {"freeze", {Freeze}},
    {"wrapped", {Wrapped}},
    {"overflows", {Overflows}},
    {"zext", {ZExt}},
    {"sext", {SExt}},
    {"trunc", {Trunc}},
    {"fpext", {FPExt}},
    {"fptrunc", {FPTrunc}},
    {"bitcast", {BitCast}},
    {"splat", {Splat}},
    {"extract", {Extract}},
    {"insert", {Insert}},
    {"resize", {Resize}},
    {"shuffle", {Shuffle}}};

static IdiomOperator parseOperator(StringRef Name) {
  for (auto [Keyword, Meaning] : Keywords)
    if (Name == Keyword)
      return Meaning;
  for (unsigned Opcode :
       seq<unsigned>(Instruction::BinaryOpsBegin, Instruction::BinaryOpsEnd))
    if (Name == Instruction::getOpcodeName(Opcode))
      return {Binary, Opcode};
  for (unsigned Opcode :
       seq<unsigned>(Instruction::CastOpsBegin, Instruction::CastOpsEnd))
    if (Name == Instruction::getOpcodeName(Opcode))
      return {Cast, Opcode};
  StringRef Relation = Name;
  for (CmpInst::Predicate Predicate : Relation.consume_front("f.")
                                          ? CmpInst::FCmpPredicates()
                                          : CmpInst::ICmpPredicates())
    if (Relation == CmpInst::getPredicateName(Predicate))
      return {Compare, Predicate};
  bool Reduces = Name.starts_with("reduce.");
  StringRef Prefix = Reduces                     ? "llvm.vector."
                     : Name.starts_with("llvm.") ? ""
                                                 : "llvm.";
  if (Intrinsic::ID Id = Intrinsic::lookupIntrinsicID((Prefix + Name).str()))
    return {Reduces                       ? Reduction
            : Name.ends_with(".overflow") ? Checked
                                          : Call,
            Id};
  report_fatal_error("an idiom uses the unknown operator " + Name);
}

IdiomOperator IdiomOperator::named(StringRef Name) {
  static StringMap<IdiomOperator> Parsed;
  auto [Entry, IsNew] = Parsed.try_emplace(Name);
  if (IsNew)
    Entry->second = parseOperator(Name);
  return Entry->second;
}

namespace {
/// One use of an operator.
struct Request {
  Builder &B;
  ArrayRef<Value *> X;
  Type *Ty;
  Choices &Immediates;
};
} // namespace

static Value *binary(Builder &B, Instruction::BinaryOps Opcode, Value *Left,
                     Value *Right) {
  // This is how a pattern derives one constant from others.
  if (isa<Constant>(Left) && isa<Constant>(Right))
    if (Constant *Derived = ConstantFoldBinaryInstruction(
            Opcode, cast<Constant>(Left), cast<Constant>(Right));
        Derived && Derived->getType()->isIntOrIntVectorTy())
      return Derived;
  if (Instruction::isCommutative(Opcode) && B.Random.chance(25))
    std::swap(Left, Right);
  return B.CreateBinOp(Opcode, Left, Right);
}

static Value *logical(const Request &R, Instruction::BinaryOps Opcode) {
  // A fold that matches any operator on i1 may take it to commute.
  if (R.B.Random.chance(6))
    return R.B.CreateBinOp(
        R.B.Random.pick({Instruction::Add, Instruction::Sub, Instruction::Mul,
                         Instruction::Shl, Instruction::LShr,
                         Instruction::AShr}),
        R.X[0], R.X[1]);
  return R.B.Random.chance(60) ? R.B.CreateLogicalOp(Opcode, R.X[0], R.X[1])
                               : R.B.CreateBinOp(Opcode, R.X[0], R.X[1]);
}

static Value *comparison(const Request &R, CmpInst::Predicate Predicate) {
  return R.B.Random.chance(15)
             ? R.B.CreateCmp(CmpInst::getSwappedPredicate(Predicate), R.X[1],
                             R.X[0])
             : R.B.CreateCmp(Predicate, R.X[0], R.X[1]);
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
  // One that is out of range gives only poison, but a fold may make more of it.
  if (R.Immediates.chance(80))
    return R.B.getInt64(R.Immediates.chance(95)
                            ? R.Immediates.below(Length)
                            : Length + R.Immediates.below(2));
  Value *Index =
      R.B.variable(R.B.getIntNTy(R.Immediates.pick({2, 8, 8, 32, 64})));
  return R.B.CreateAnd(Index,
                       (bit_floor(unsigned(Length)) - 1) &
                           cast<IntegerType>(Index->getType())->getBitMask());
}

static Value *splat(const Request &R) {
  auto *Vector = dyn_cast<VectorType>(R.Ty);
  return Vector ? R.B.CreateVectorSplat(Vector->getElementCount(), R.X[0])
                : R.X[0];
}

static Value *shuffle(const Request &R) {
  int Length = laneCount(R.X[0]);
  return R.B.CreateShuffleVector(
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

static Value *intrinsic(const Request &R, Intrinsic::ID Id) {
  Builder &B = R.B;
  unsigned Width = R.Ty->getScalarSizeInBits();
  if (Id == Intrinsic::bswap && Width % 16)
    Id = Intrinsic::bitreverse;
  if ((Id == Intrinsic::scmp || Id == Intrinsic::ucmp) && Width == 1)
    return B.CreateICmpNE(R.X[0], R.X[1]);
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
  Request R = {B, Operands, Ty, Immediates};
  Value *X = Operands[0];
  // A pattern on lanes may lie under a scalar condition.
  bool HasLanes = X->getType()->isVectorTy();
  auto [Kind, Code] = IdiomOperator::named(Name);
  switch (Kind) {
  case Binary:
    return binary(B, Instruction::BinaryOps(Code), X, Operands[1]);
  case Logical:
    return logical(R, Instruction::BinaryOps(Code));
  case Compare:
    return comparison(R, CmpInst::Predicate(Code));
  case Cast:
    return B.CreateCast(Instruction::CastOps(Code), X, Ty);
  case Call:
  case Reduction:
    return intrinsic(R, Code);
  case Checked:
    return B.CreateBinaryIntrinsic(Code, X, Operands[1]);
  case Neg:
    return binary(B, Instruction::Sub,
                  B.maybeWithHole(Constant::getNullValue(Ty), 15), X);
  case Not:
    return binary(B, Instruction::Xor, X,
                  B.maybeWithHole(Constant::getAllOnesValue(Ty), 15));
  case FNeg:
    return B.CreateFNeg(X);
  case Freeze:
    return B.CreateFreeze(X);
  case Wrapped:
    return B.CreateExtractValue(X, 0);
  case Overflows:
    return B.CreateExtractValue(X, 1);
  case ZExt:
  case SExt:
  case Trunc:
    return B.CreateIntCast(X, Ty, Kind == SExt);
  case FPExt:
  case FPTrunc:
    return B.CreateFPCast(X, Ty);
  case BitCast:
    return reinterpret(B, X, Ty);
  case Splat:
    return splat(R);
  case Extract:
    return HasLanes ? B.CreateExtractElement(X, laneIndex(R)) : X;
  case Insert:
    return HasLanes ? B.CreateInsertElement(X, Operands[1], laneIndex(R)) : X;
  case Resize:
    return HasLanes ? resize(R) : X;
  case Shuffle:
    return HasLanes ? shuffle(R) : X;
  case Select:
  case If:
  case Assume:
  case Loose:
    break;
  }
  report_fatal_error("only a pattern can use the operator " + Name);
}
