//===- Scop.cpp - Loop nests that Polly accepts ---------------------------===//
//
// Bounds and subscripts are affine, and carry the interval of their values,
// which keeps accesses in bounds. Branches on loaded data form non-affine
// regions, and scalar variables flow through those and around the loops.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/CountedLoop.h"

using namespace dissent;

namespace {
/// A value of the index type that lies in [Min, Max].
struct Bounded {
  Value *V;
  int64_t Min, Max;
};

struct Array {
  Value *Base;
  Type *Element;
  bool HasRows;
};

class Nest {
public:
  explicit Nest(Builder &B);
  void draft();

  // Parameters of the nest, each between 0 and Extent.
  Bounded opaque();
  Bounded clamped();
  Bounded remainder();
  Bounded masked();
  Bounded truncated();
  Bounded narrow();
  Bounded unchecked();

  // Statements.
  void storeElement();
  void updateElement();
  void assignScalar();
  void reduceScalar();
  void storeScalar();
  void rotateScalars();
  void affineBranch();
  void dataRegion();
  void assumption();

private:
  Bounded fixed(int64_t Number) const {
    return {ConstantInt::getSigned(IndexTy, Number), Number, Number};
  }
  Bounded sum(Bounded Left, Bounded Right);
  Bounded scaled(Bounded Term, int64_t Factor);
  Bounded term();
  Value *rawParameter(Type *Ty);
  Value *subscript(int64_t Size);
  Value *address(const Array &Of);
  Value *load(const Array &From);
  Value *expression(Type *Ty);
  Value *&scalar() { return Scalars[Random.below(Scalars.size())]; }
  Value *affineCondition();
  Value *dataCondition();
  Value *dataSelector();
  void statement();
  void fill(CountedLoop &Loop, Bounded Counter, unsigned Depth);
  void narrowLoop();
  void loop(unsigned Depth);
  void accumulatingLoop(unsigned Depth);
  void declareData();

  Builder &B;
  Choices &Random;
  IntegerType *IndexTy;
  unsigned MaxDepth;
  /// No counter exceeds it.
  int64_t Extent;
  SmallVector<unsigned> Weights;
  SmallVector<Array> Arrays;
  SmallVector<Bounded> Parameters, Counters;
  SmallVector<Value *> RawParameters;
  Variables Scalars;
  unsigned OpenBranches = 0;
  bool WantsRegion;
  bool HasJustAssumed = false;
};
} // namespace

static constexpr int64_t RowLength = 12;

static constexpr std::pair<Bounded (Nest::*)(), unsigned> ParameterKinds[] = {
    {&Nest::opaque, 20},  {&Nest::clamped, 3},   {&Nest::remainder, 1},
    {&Nest::masked, 2},   {&Nest::truncated, 2}, {&Nest::narrow, 2},
    {&Nest::unchecked, 9}};

static constexpr std::pair<void (Nest::*)(), unsigned> Statements[] = {
    {&Nest::storeElement, 6}, {&Nest::updateElement, 5},
    {&Nest::assignScalar, 4}, {&Nest::reduceScalar, 5},
    {&Nest::storeScalar, 4},  {&Nest::rotateScalars, 1},
    {&Nest::affineBranch, 3}, {&Nest::dataRegion, 1},
    {&Nest::assumption, 2}};

Nest::Nest(Builder &B)
    : B(B), Random(B.Random),
      IndexTy(B.getIntNTy(Random.pick({64, 64, 64, 64, 32, 32, 32, 16}))),
      MaxDepth(Random.pickWeighted<unsigned>({{1, 10}, {2, 9}, {3, 1}})),
      Extent(MaxDepth == 1   ? Random.pick({10, 10, 40, 140, 140})
             : MaxDepth == 2 ? Random.pick({5, 8, 10})
                             : 4),
      Weights(B.swarm(to_vector(make_second_range(Statements)))),
      WantsRegion(Random.chance(85)) {}

Value *Nest::rawParameter(Type *Ty) {
  return RawParameters.emplace_back(B.addParameter(Ty));
}

/// Polly sees a plain parameter here. It models the other kinds piecewise,
/// which costs it several times as much.
Bounded Nest::opaque() {
  return {B.CreateBinaryIntrinsic(Intrinsic::umin, rawParameter(IndexTy),
                                  fixed(Extent).V),
          0, Extent};
}

Bounded Nest::clamped() {
  Bounded Low = fixed(Random.below(3));
  Value *Capped = B.CreateBinaryIntrinsic(
      Intrinsic::smin, rawParameter(IndexTy), fixed(Extent).V);
  return {B.CreateBinaryIntrinsic(Intrinsic::smax, Capped, Low.V), Low.Min,
          Extent};
}

Bounded Nest::remainder() {
  int64_t Half = Extent / 2;
  return sum(
      {B.CreateSRem(rawParameter(IndexTy), fixed(Half + 1).V), -Half, Half},
      fixed(Half));
}

Bounded Nest::masked() {
  int64_t Mask = bit_floor(uint64_t(Extent + 1)) - 1;
  return sum({B.CreateAnd(rawParameter(IndexTy), Mask), 0, Mask},
             fixed(Random.below(Extent - Mask + 1)));
}

Bounded Nest::truncated() {
  unsigned Width = Log2_64(Extent + 1);
  Value *Low = B.CreateTrunc(rawParameter(IndexTy), B.getIntNTy(Width));
  if (Random.chance(40))
    Low = B.CreateAdd(Low, B.constant(Low->getType()));
  if (Random.chance(40))
    return {B.CreateZExt(Low, IndexTy), 0, int64_t(maxUIntN(Width))};
  return sum({B.CreateSExt(Low, IndexTy), minIntN(Width), maxIntN(Width)},
             fixed(-minIntN(Width)));
}

Bounded Nest::narrow() {
  Value *Wide = B.CreateZExt(rawParameter(B.getInt8Ty()), IndexTy);
  if (Random.chance(50))
    return {B.CreateBinaryIntrinsic(Intrinsic::smin, Wide, fixed(Extent).V), 0,
            Extent};
  int64_t Divisor = 255 / Extent + 1;
  return {B.CreateUDiv(Wide, fixed(Divisor).V), 0, 255 / Divisor};
}

/// Only the caller keeps it in bounds, as in most real code. So Polly has to
/// deal with values for which a loop would wrap, or never end.
Bounded Nest::unchecked() {
  if (Random.chance(50))
    return {B.CreateIntCast(rawParameter(B.getInt8Ty()), IndexTy,
                            Random.chance(25)),
            1, Extent};
  Value *Byte = B.CreateAnd(rawParameter(IndexTy), 0xff);
  return {
      B.CreateNSWAdd(
          Byte,
          fixed(Random.chance(40) ? 0 : Random.between(1, Extent) - 0xff).V),
      1, Extent};
}

Bounded Nest::sum(Bounded Left, Bounded Right) {
  if (!Right.Min && !Right.Max)
    return Left;
  return {B.CreateAdd(Left.V, Right.V, "", false, Random.chance(96)),
          Left.Min + Right.Min, Left.Max + Right.Max};
}

Bounded Nest::scaled(Bounded Term, int64_t Factor) {
  if (Factor == 1)
    return Term;
  auto [Min, Max] = std::minmax({Term.Min * Factor, Term.Max * Factor});
  return {B.CreateNSWMul(Term.V, fixed(Factor).V), Min, Max};
}

/// A counter, most often the innermost, or a parameter.
Bounded Nest::term() {
  if (Counters.empty() || Random.chance(8))
    return Random.pick(Parameters);
  return Random.chance(40) ? Counters.back() : Random.pick(Counters);
}

/// An affine value in [0, Size).
Value *Nest::subscript(int64_t Size) {
  Bounded Total = fixed(0);
  for (int Left = Random.pick({0, 1, 1, 1, 1, 1, 1, 1, 1, 2}); Left; --Left) {
    Bounded Term = term();
    int64_t Factor =
        Random.chance(75) ? 1 : Random.pick({1, 1, -1, 2, 3, int(RowLength)});
    int64_t Room = Size - (Total.Max - Total.Min), Span = Term.Max - Term.Min;
    if (Span >= Room)
      continue;
    Term = scaled(Term, Span * std::abs(Factor) < Room ? Factor : 1);
    Total = sum(Term, Total);
  }
  if (Total.Min >= 0 && Total.Max - Total.Min > 2 && Random.chance(2))
    Total = Random.chance(50) ? Bounded{B.CreateSRem(Total.V, fixed(3).V), 0, 2}
                              : Bounded{B.CreateSDiv(Total.V, fixed(2).V),
                                        Total.Min / 2, Total.Max / 2};
  int64_t Offset = std::clamp<int64_t>(Random.pick({0, 0, 0, 1, 1, -1, 2}),
                                       -Total.Min, Size - 1 - Total.Max);
  return isa<Constant>(Total.V) ? fixed(Total.Min + Offset).V
                                : sum(Total, fixed(Offset)).V;
}

Value *Nest::address(const Array &Of) {
  if (!Of.HasRows)
    return B.CreateInBoundsGEP(Of.Element, Of.Base,
                               subscript(RowLength * RowLength));
  Value *Row = subscript(RowLength), *Column = subscript(RowLength);
  return B.CreateInBoundsGEP(ArrayType::get(Of.Element, RowLength), Of.Base,
                             {Row, Column});
}

Value *Nest::load(const Array &From) {
  return B.keep(B.CreateLoad(From.Element, address(From)));
}

Value *Nest::expression(Type *Ty) {
  Value *Source = Random.chance(55)   ? load(Random.pick(Arrays))
                  : Random.chance(60) ? scalar()
                                      : term().V;
  Source = B.keep(B.convert(Source, Ty));
  if (Random.chance(30))
    return Source;
  if (Random.chance(25))
    return B.arithmetic(Ty);
  Instruction::BinaryOps Opcode =
      Ty->isIntegerTy() ? Random.pick({Instruction::Add, Instruction::Sub,
                                       Instruction::Mul, Instruction::Xor})
                        : Random.pick({Instruction::FAdd, Instruction::FMul});
  return B.keep(B.CreateBinOp(Opcode, Source, B.operand(Ty)));
}

static Value *combine(Builder &B, Value *Total, Value *Part) {
  return B.keep(B.CreateBinOp(
      Total->getType()->isIntegerTy()
          ? B.Random.pick({Instruction::Add, Instruction::Add, Instruction::Add,
                           Instruction::Sub, Instruction::Mul, Instruction::Xor,
                           Instruction::Or})
          : Instruction::FAdd,
      Total, Part));
}

void Nest::storeElement() {
  Array To = Random.pick(Arrays);
  Value *Stored = expression(To.Element);
  B.CreateStore(Stored, address(To));
}

void Nest::updateElement() {
  Array To = Random.pick(Arrays);
  Value *Part = expression(To.Element), *At = address(To);
  B.CreateStore(combine(B, B.CreateLoad(To.Element, At), Part), At);
}

void Nest::assignScalar() {
  Value *&Target = scalar();
  Type *Ty = Target->getType();
  Target = Random.chance(30) ? B.operand(Ty) : expression(Ty);
}

void Nest::reduceScalar() {
  Value *&Target = scalar();
  Target = combine(B, Target, expression(Target->getType()));
}

void Nest::storeScalar() {
  Array To = Random.pick(Arrays);
  Value *Stored = B.convert(scalar(), To.Element);
  B.CreateStore(Stored, address(To));
}

/// Makes phis that read each other, so the order of their copies matters.
void Nest::rotateScalars() {
  Value *&First = scalar(), *&Second = scalar();
  if (First->getType() == Second->getType())
    std::swap(First, Second);
}

Value *Nest::affineCondition() {
  Value *Left = term().V, *Right = nullptr;
  if (std::exchange(HasJustAssumed, false) || Random.chance(20)) {
    Left = Random.pick(RawParameters);
    Right = B.constant(Left->getType());
  } else if (Random.chance(20)) {
    Left = B.CreateSRem(Left, fixed(Random.between(2, 3)).V);
    Right = fixed(Random.below(2)).V;
  } else {
    Right = Random.chance(50) ? term().V : fixed(Random.below(Extent)).V;
  }
  return B.CreateICmp(
      Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE, CmpInst::ICMP_SLT,
                   CmpInst::ICMP_SGT, CmpInst::ICMP_SLE, CmpInst::ICMP_ULT}),
      Left, Right);
}

Value *Nest::dataCondition() {
  Value *Datum = load(Random.pick(Arrays));
  Type *Ty = Datum->getType();
  Value *Limit = Random.chance(35)   ? B.variable(Ty)
                 : Ty->isIntegerTy() ? ConstantInt::get(Ty, Random.below(5))
                                     : ConstantFP::get(Ty, Random.below(3));
  return B.CreateCmp(Ty->isIntegerTy()
                         ? Random.pick({CmpInst::ICMP_SGT, CmpInst::ICMP_SLT,
                                        CmpInst::ICMP_UGT, CmpInst::ICMP_NE})
                         : Random.pick({CmpInst::FCMP_OGT, CmpInst::FCMP_ULT}),
                     Datum, Limit);
}

Value *Nest::dataSelector() {
  return B.CreateAnd(B.convert(load(Random.pick(Arrays)), IndexTy), 3);
}

void Nest::affineBranch() {
  auto Condition = [&] {
    Value *First = affineCondition();
    if (Random.chance(80))
      return First;
    Value *Second = affineCondition();
    return Random.chance(50) ? B.CreateAnd(First, Second)
                             : B.CreateOr(First, Second);
  };
  ++OpenBranches;
  weave(B, Scalars,
        {unsigned(Random.between(1, 2)), [&] { statement(); }, Condition,
         [&] { return term().V; }, /*SwitchPercent=*/10});
  --OpenBranches;
}

void Nest::dataRegion() {
  auto Fill = [&] {
    if (Random.chance(30))
      statement();
    Random.chance(50) ? assignScalar() : reduceScalar();
  };
  ++OpenBranches;
  weave(B, Scalars,
        {Random.pick({1U, 1U, 2U, 2U, 2U, 3U, 3U, 4U}), Fill,
         [&] { return dataCondition(); }, [&] { return dataSelector(); },
         /*SwitchPercent=*/12});
  --OpenBranches;
}

/// Polly takes assumptions into its context, and simplifies with them.
void Nest::assumption() {
  Bounded Known = term();
  if (Random.chance(50)) {
    Value *Raw = Random.pick(RawParameters);
    Known = {B.CreateIntCast(Raw, IndexTy, Random.chance(50)), 1, 200};
  }
  B.CreateAssumption(Random.chance(50)
                         ? B.CreateICmpSGE(Known.V, fixed(Known.Min).V)
                         : B.CreateICmp(Known.Min >= 0 && Random.chance(50)
                                            ? CmpInst::ICMP_ULE
                                            : CmpInst::ICMP_SLE,
                                        Known.V, fixed(Known.Max).V));
  // The assumption then decides a branch, or seems to.
  HasJustAssumed = !OpenBranches && Random.chance(60);
  if (HasJustAssumed)
    affineBranch();
}

void Nest::statement() {
  auto Write = Statements[Random.weighted(Weights)].first;
  bool Branches = Write == &Nest::affineBranch || Write == &Nest::dataRegion;
  (this->*(Branches && OpenBranches ? &Nest::storeElement : Write))();
}

void Nest::loop(unsigned Depth) {
  Bounded Low = fixed(Random.pick({0, 0, 0, 1}));
  Bounded High = Random.chance(45)
                     ? Random.pick(Parameters)
                     : fixed(Random.between(Extent / 2 + 1, Extent));
  if (Random.chance(Counters.empty() ? 10 : 30))
    (Random.chance(50) ? Low : High) = term();
  int64_t Step = Random.chance(80) ? 1 : Random.pick({-1, -1, -1, 2, 3});
  bool AlwaysEntered = Low.Max < High.Min;

  LoopCounter Counter = {Low.V, fixed(Step).V, High.V, CmpInst::ICMP_SLT};
  if (Step < 0) {
    std::swap(Counter.Start, Counter.End);
    Counter.Continues = CmpInst::ICMP_SGT;
  } else if (Random.chance(20)) {
    Counter.Continues = Random.pick({CmpInst::ICMP_SLE, CmpInst::ICMP_ULT});
  }
  if (Low.Max <= High.Min && std::abs(Step) == 1 && Random.chance(40))
    Counter.Continues = CmpInst::ICMP_NE;
  Counter.NoSignedWrap = Random.chance(95);

  CountedLoop Loop(B, Counter,
                   AlwaysEntered && Random.chance(85) ? LoopForm::DoWhile
                   : Random.chance(85)                ? LoopForm::Guarded
                                                      : LoopForm::While);
  fill(Loop, {Loop.index(), Low.Min, std::max(Low.Min, High.Max)}, Depth);
}

/// Its counter is a byte that runs up to zero, so that signed and unsigned
/// tests of it differ.
void Nest::narrowLoop() {
  IntegerType *Byte = B.getInt8Ty();
  Value *Start = B.CreateTrunc(rawParameter(IndexTy), Byte);
  if (Random.chance(60))
    Start = B.CreateAdd(Start, B.getInt8(Random.between(1, 5)));
  Variables Before = Scalars;
  auto Run = [&] {
    LoopCounter Counter = {Start, B.getInt8(1), B.getInt8(0),
                           Random.pick({CmpInst::ICMP_NE, CmpInst::ICMP_SLT})};
    if (Random.chance(50))
      Counter = {Start, B.getInt8(1), B.getInt8(Random.between(120, 127)),
                 CmpInst::ICMP_UGT};
    Counter.NoSignedWrap = Random.chance(80);
    CountedLoop Loop(B, Counter, LoopForm::DoWhileLagging);
    fill(Loop, {B.CreateSExt(Loop.index(), IndexTy), INT8_MIN, 0}, MaxDepth);
    return SmallVector<Value *>(Scalars);
  };
  Scalars = B.diamond(B.CreateICmpSLT(Start, B.getInt8(Random.below(2))), Run,
                      [&] { return SmallVector<Value *>(Before); });
}

void Nest::fill(CountedLoop &Loop, Bounded Counter, unsigned Depth) {
  Counters.push_back(Counter);
  for (Value *&Scalar : Scalars)
    Scalar = B.keep(Loop.carry(Scalar));
  bool Innermost = Depth == MaxDepth;
  if (Random.chance(Innermost ? 30 : 15))
    statement();
  if (!Innermost)
    Random.chance(30) ? accumulatingLoop(Depth + 1) : loop(Depth + 1);
  else if (std::exchange(WantsRegion, false))
    dataRegion();
  else
    statement();
  if (Random.chance(Innermost ? 60 : 25))
    Random.chance(50) ? storeScalar() : statement();
  Loop.Carried = Scalars;
  Loop.close();
  Scalars = Loop.Carried;
  Counters.pop_back();
}

/// Keeps an array element in a scalar during a loop, which DeLICM undoes.
void Nest::accumulatingLoop(unsigned Depth) {
  const Array &Home = Arrays.front();
  Value *At = address(Home);
  Scalars.front() = Random.chance(50) ? B.CreateLoad(Home.Element, At)
                                      : B.operand(Home.Element);
  loop(Depth);
  B.CreateStore(Scalars.front(), At);
}

void Nest::declareData() {
  auto ElementType = [&] {
    return Random.pick<Type *>({B.getInt8Ty(), B.getInt16Ty(), B.getInt32Ty(),
                                B.getInt32Ty(), B.getInt32Ty(), B.getInt64Ty(),
                                B.getInt64Ty(), B.getFloatTy(),
                                B.getDoubleTy()});
  };
  const DataLayout &Layout = B.M.getDataLayout();
  Type *Usual = ElementType();
  bool NoAlias = Random.chance(90);
  for (int Left = Random.pick({1, 2, 2, 2, 3, 3}); Left; --Left) {
    Type *Ty = Arrays.empty() || Random.chance(80) ? Usual : ElementType();
    Value *Base =
        B.addBuffer(RowLength * RowLength * Layout.getTypeAllocSize(Ty),
                    Layout.getABITypeAlign(Ty), NoAlias);
    Arrays.push_back({Base, Ty, Extent < RowLength && Random.chance(40)});
  }
  for (int Left = Random.pick({1, 1, 1, 1, 2, 2}); Left; --Left)
    Scalars.push_back(B.operand(
        Scalars.empty() || Random.chance(80) ? Usual : ElementType()));
}

void Nest::draft() {
  B.begin({});
  declareData();
  for (int Left = Random.chance(15) ? 2 : 1; Left; --Left)
    Parameters.push_back((this->*Random.pickWeighted(ParameterKinds))());
  // Polly's regions cannot hold the entry block, where the first guard would
  // be.
  BasicBlock *Start = B.newBlock("nest");
  B.CreateBr(Start);
  B.SetInsertPoint(Start);
  if (Extent > INT8_MAX && Random.chance(35))
    narrowLoop();
  else
    loop(1);
  if (Random.chance(12)) {
    MaxDepth = 1;
    loop(1);
  }
  if (Random.chance(15))
    storeScalar();
  // A scalar that does not escape leaves DeLICM more freedom.
  B.finish(ArrayRef(Scalars).drop_front(Random.chance(25)));
}

static void draft(Builder &B) { Nest(B).draft(); }

const Family dissent::ScopFamily = {
    "scop", draft, 4, 16,
    // Most of Polly's bugs are in its model of the nest and in its code.
    "polly polly polly "
    "polly-custom<prepare;codegen> polly-custom<prepare;codegen> "
    "polly-custom<prepare;codegen> polly-custom<prepare;codegen> "
    "polly-custom<prepare;codegen> polly-custom<prepare;codegen> "
    "polly-custom<prepare;simplify;codegen> "
    "polly-custom<prepare;optree;codegen> "
    "polly-custom<prepare;delicm;codegen> "
    "polly-custom<prepare;simplify;optree;delicm;codegen> "
    "polly-custom<prepare;opt-isl;codegen> "
    "polly-custom<prepare;dce;codegen>"};
