//===- Idiom.cpp - Expressions written as patterns ------------------------===//

#include "generators/families/Idiom.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/ConstantRange.h"

using namespace dissent;

static Type *otherShape(Builder &B, Type *Shape) {
  unsigned Bits = Shape->getPrimitiveSizeInBits();
  SmallVector<Type *> Fitting;
  for (unsigned Width : {1, 4, 8, 16, 32, 64})
    if (Bits % Width == 0 && Bits / Width <= 32 &&
        Width != Shape->getScalarSizeInBits())
      Fitting.push_back(FixedVectorType::get(B.getIntNTy(Width), Bits / Width));
  return Fitting.empty() ? Shape : B.Random.pick(Fitting);
}

/// Float types of rising width. No cast joins half and bfloat, so a program
/// has only one of them.
static SmallVector<Type *> floatLadder(Builder &B) {
  SmallVector<Type *> Ladder = {B.Random.chance(10) ? B.getBFloatTy()
                                                    : B.getHalfTy(),
                                B.getFloatTy(), B.getDoubleTy()};
  if (B.Random.chance(8))
    Ladder.push_back(B.M.getTargetTriple().isX86() && B.Random.chance(50)
                         ? Type::getX86_FP80Ty(B.getContext())
                         : Type::getFP128Ty(B.getContext()));
  return Ladder;
}

Palette::Palette(Builder &B, unsigned VectorPercent) {
  Shape = B.maybeVector(B.integerType(), VectorPercent);
  OtherShape = otherShape(B, Shape);
  unsigned Width = Shape->getScalarSizeInBits();
  Narrow = B.getIntNTy(std::max(
      1U, B.Random.pick({Width / 2, Width / 2, Width / 2, Width / 2, Width / 4,
                         std::min(8U, Width / 2), Width - 1, 1U})));
  Wide = B.getIntNTy(B.Random.pick({Width * 2, Width * 2, Width * 2, Width * 2,
                                    std::max(64U, Width * 2), Width + 1}));
  SmallVector<Type *> Ladder = floatLadder(B);
  int Last = int(Ladder.size()) - 1;
  int Rung = B.Random.pick({0, 1, 1, 1, 1, 2, Last});
  int Step = B.Random.pick({1, 1, 1, 2});
  Float = Ladder[Rung];
  NarrowFloat = Ladder[std::max(Rung - Step, 0)];
  WideFloat = Ladder[std::min(Rung + Step, Last)];
}

Type *Palette::get(char Letter, Type *Like) const {
  if (isUpper(Letter))
    return get(toLower(Letter), Shape);
  auto Integer = [&](unsigned Width) -> Type * {
    return IntegerType::get(Shape->getContext(), Width);
  };
  const std::pair<char, Type *> Elements[] = {
      {'i', Shape->getScalarType()},
      {'n', Narrow},
      {'w', Wide},
      {'f', Float},
      {'h', NarrowFloat},
      {'d', WideFloat},
      {'b', Integer(1)},
      {'k', Integer(Float->getScalarSizeInBits())},
      {'x', Integer(32)}};
  for (auto [Known, Element] : Elements)
    if (Known == Letter)
      return Like->getWithNewType(Element);
  unsigned Bits = Shape->getPrimitiveSizeInBits();
  const std::pair<char, Type *> Wholes[] = {
      {'e', Shape->getScalarType()},
      {'g', Float},
      {'c', Integer(1)},
      {'s', Integer(Bits)},
      {'m', Integer(Bits / Shape->getScalarSizeInBits())},
      {'o', OtherShape}};
  for (auto [Known, Whole] : Wholes)
    if (Known == Letter)
      return Whole;
  assert(Letter == '=' && "unknown type letter");
  return Like;
}

/// Operators in one class take the same operands, so a slip may swap them.
static constexpr std::pair<StringLiteral, StringLiteral> Classes[] = {
    {"bitop", "and|or|xor"},
    {"addsub", "add|sub"},
    {"shift", "shl|lshr|ashr"},
    {"shr", "lshr|ashr"},
    {"divrem", "udiv|sdiv|urem|srem"},
    {"div", "udiv|sdiv"},
    {"rem", "urem|srem"},
    {"minmax", "smin|smax|umin|umax"},
    {"sat", "uadd.sat|usub.sat|sadd.sat|ssub.sat"},
    {"binop",
     "add|add|sub|sub|mul|mul|bitop|bitop|bitop|shift|minmax|sat|divrem"},
    {"checked", "sadd.with.overflow|uadd.with.overflow|ssub.with.overflow|"
                "usub.with.overflow|smul.with.overflow|umul.with.overflow"},
    {"funnel", "fshl|fshr"},
    {"count", "ctpop|ctlz|cttz"},
    {"unop", "neg|not|abs|count|bswap|bitreverse"},
    {"ext", "zext|sext"},
    {"equality", "eq|ne"},
    {"signed", "slt|sle|sgt|sge"},
    {"unsigned", "ult|ule|ugt|uge"},
    {"less", "slt|sle|ult|ule"},
    {"icmp", "equality|signed|unsigned"},
    {"logic", "land|lor"},
    {"reduce", "reduce.add|reduce.mul|reduce.and|reduce.or|reduce.xor|"
               "reduce.smin|reduce.smax|reduce.umin|reduce.umax"},
    {"fop", "fadd|fsub|fmul|fdiv"},
    {"fminmax", "minnum|maxnum|minimum|maximum|minimumnum|maximumnum"},
    {"fbinop", "fop|fop|fop|fminmax|copysign"},
    {"sign", "fneg|fabs"},
    {"rounding", "floor|ceil|llvm.trunc|round|roundeven|rint|nearbyint"},
    {"funop", "sign|sign|sign|rounding|rounding|sqrt|canonicalize"},
    {"itofp", "sitofp|uitofp"},
    {"fptoi", "fptosi|fptoui|fptosi.sat|fptoui.sat"},
    {"fequality", "f.oeq|f.ueq|f.one|f.une"},
    {"fless", "f.olt|f.ole|f.ult|f.ule"},
    {"fgreater", "f.ogt|f.oge|f.ugt|f.uge"},
    {"forder", "fless|fgreater"},
    {"fnan", "f.ord|f.uno"},
    {"fcmp", "fequality|fequality|forder|forder|forder|forder|fnan"},
    {"freduce", "reduce.fmin|reduce.fmax|reduce.fminimum|reduce.fmaximum"}};

/// The types of operands, for operators where they differ from the result's.
static constexpr std::pair<StringLiteral, StringLiteral> Signatures[] = {
    {"icmp", "ii"},           {"scmp|ucmp", "ii"},       {"fcmp", "ff"},
    {"overflows|itofp", "i"}, {"fptoi|is.fpclass", "f"}, {"ldexp", "=x"},
    {"bitcast", "o"}};

static ArrayRef<StringRef> alternatives(StringRef Spelling) {
  // Spellings come from constant tables, and are asked for again and again.
  static StringMap<std::vector<StringRef>> Parsed;
  auto [Entry, IsNew] = Parsed.try_emplace(Spelling);
  if (!IsNew)
    return Entry->second;
  Spelling = Entry->first();
  for (auto [Name, Members] : Classes)
    if (Name == Spelling)
      Spelling = Members;
  append_range(Entry->second, split(Spelling, '|'));
  return Entry->second;
}

static bool covers(StringRef Spelling, StringRef Name) {
  ArrayRef<StringRef> Members = alternatives(Spelling);
  return Members.size() == 1 ? Spelling == Name
                             : any_of(Members, [&](StringRef Member) {
                                 return covers(Member, Name);
                               });
}

/// The first class that holds the operator \p Name, or "".
static StringRef classOf(StringRef Name) {
  // The search is recursive, and generation would spend most of its time in it.
  static StringMap<StringRef> Found;
  auto [Entry, IsNew] = Found.try_emplace(Name);
  for (auto [Class, Members] : Classes)
    if (IsNew && Entry->second.empty() && covers(Class, Name))
      Entry->second = Class;
  return Entry->second;
}

IdiomWriter::Node::Node(StringRef Text) {
  auto [Front, Rest] = Text.split('(');
  Head = Front;
  auto [Flagged, Letter] = Head.split(':');
  OperandType = Letter.empty() ? '\0' : Letter.front();
  auto [Spelling, FlagNames] = Flagged.split('+');
  Operator = Spelling;
  if (!FlagNames.empty())
    for (StringRef Name : split(FlagNames, '+'))
      Flags.push_back(StringSwitch<Flag>(Name)
                          .Case("nnan", Flag::NNaN)
                          .Case("ninf", Flag::NInf)
                          .Case("nsz", Flag::NSZ)
                          .Case("nsw", Flag::NSW)
                          .Case("nuw", Flag::NUW)
                          .Case("exact", Flag::Exact)
                          .Case("disjoint", Flag::Disjoint));
  int Depth = 0;
  for (size_t Start = 0, At = 0; At < Rest.size(); ++At) {
    if (Depth == 0 && (Rest[At] == ',' || Rest[At] == ')'))
      Operands.push_back(Rest.slice(std::exchange(Start, At + 1), At).trim());
    Depth += int(Rest[At] == '(') - int(Rest[At] == ')');
  }
  assert(Depth == (Rest.empty() ? 0 : -1) && "unbalanced pattern");
}

IdiomWriter::IdiomWriter(Builder &B, const Palette &Types)
    : B(B), Types(Types), SlipPercent(B.Random.pick({0, 3, 6, 12})),
      FreezePercent(B.Random.pick({0, 0, 0, 0, 0, 10})),
      BranchPercent(B.Random.pick({0, 0, 15, 60})),
      AttributePercent(B.Random.pick({0, 0, 30})) {}

Value *IdiomWriter::write(StringRef Pattern, Type *Ty, Value *First) {
  Bindings.clear();
  Chosen.clear();
  if (First)
    Bindings.push_back({"x", First->getType(), First});
  Latest = Pattern;
  LatestType = Ty;
  return expand(Pattern, Ty);
}

Value *IdiomWriter::writeTwin() {
  erase_if(Bindings, [&](const Binding &Old) {
    return Old.Text == Latest ||
           (Old.Text.contains('(') && B.Random.chance(70));
  });
  return expand(Latest, LatestType);
}

Value *IdiomWriter::lookUp(StringRef Text, Type *Ty) const {
  for (const Binding &Old : Bindings)
    if (Old.Text == Text && Old.Ty == Ty)
      return Old.Bound;
  return nullptr;
}

Value *IdiomWriter::expand(StringRef Text, Type *Ty) {
  if (Value *Known = lookUp(Text, Ty); Known && !slips())
    return Known;
  Node N(Text);
  Value *V = N.Operands.empty() ? leaf(Text, Ty) : operation(N, Ty);
  if (!isa<Constant>(V) && B.Random.chance(FreezePercent))
    V = B.CreateFreeze(V);
  if (isa<Instruction>(V) && !is_contained(B.pool(), V))
    B.keep(V);
  Bindings.push_back({Text, Ty, V});
  return V;
}

uint64_t IdiomWriter::choiceFor(StringRef Spelling) {
  auto [Entry, IsNew] = Chosen.try_emplace(Spelling);
  if (IsNew)
    Entry->second = B.Random.below(0x10000);
  return Entry->second;
}

static StringRef resolve(StringRef Spelling, Choices &Random) {
  ArrayRef<StringRef> Members = alternatives(Spelling);
  return Members.size() == 1 ? Spelling : resolve(Random.pick(Members), Random);
}

StringRef IdiomWriter::chooseOperator(StringRef Spelling) {
  Choices Shared(choiceFor(Spelling));
  StringRef Name = resolve(Spelling.rtrim('\''), Shared);
  if (slips() && !classOf(Name).empty())
    return resolve(classOf(Name), B.Random);
  return Name;
}

Type *IdiomWriter::operandType(const Node &N, StringRef Name, unsigned Index,
                               Type *Ty) const {
  if (N.OperandType)
    return Types.get(N.OperandType, Ty);
  // A cast leads back to the program's main type, or else away from it.
  auto CastFrom = [&](char Main, char Other) {
    return Types.get(Ty == Types.get(Main, Ty) ? Other : Main, Ty);
  };
  bool IsLast = Index + 1 == N.Operands.size();
  switch (IdiomOperator::named(Name).Is) {
  case IdiomOperator::ZExt:
  case IdiomOperator::SExt:
    return CastFrom('i', 'n');
  case IdiomOperator::Trunc:
    return CastFrom('i', 'w');
  case IdiomOperator::FPExt:
    return CastFrom('f', 'h');
  case IdiomOperator::FPTrunc:
    return CastFrom('f', 'd');
  case IdiomOperator::Splat:
    return Ty->getScalarType();
  case IdiomOperator::Insert:
    return IsLast ? Ty->getScalarType() : Ty;
  case IdiomOperator::Extract:
  case IdiomOperator::Reduction:
    return IsLast ? Types.Shape->getWithNewType(Ty) : Ty;
  default:
    break;
  }
  for (auto [Operators, Letters] : Signatures)
    if (covers(Operators, Name))
      return Types.get(Letters[Index], Ty);
  return Ty;
}

Value *IdiomWriter::operation(const Node &N, Type *Ty) {
  StringRef Name = chooseOperator(N.Operator);
  switch (IdiomOperator::named(Name).Is) {
  case IdiomOperator::Select:
    return selection(N, /*Branches=*/false, Ty);
  case IdiomOperator::If:
    return selection(N, /*Branches=*/true, Ty);
  case IdiomOperator::Assume:
    return assumption(N, Ty);
  case IdiomOperator::Loose:
    return loosely(N, Ty);
  default:
    break;
  }
  SmallVector<Value *, 3> Operands;
  for (auto [Index, Text] : enumerate(N.Operands))
    Operands.push_back(expand(Text, operandType(N, Name, Index, Ty)));
  if (Operands.size() > 1 && Operands[0]->getType() == Operands[1]->getType() &&
      slips())
    std::swap(Operands[0], Operands[1]);
  uint64_t Seed = slips() ? B.Random.word() : choiceFor(N.Operator);
  Value *V = applyOperator(B, Name, Operands, Ty, Seed);
  return is_contained(Operands, V) ? V : annotate(V, N);
}

Value *IdiomWriter::selection(const Node &N, bool Branches, Type *Ty) {
  Branches |= B.Random.chance(BranchPercent / (Ty->isVectorTy() ? 3 : 1));
  bool OneCondition = Branches || B.Random.chance(8);
  Value *Condition =
      expand(N.Operands[0], Types.get(OneCondition ? 'c' : 'b', Ty));
  StringRef IfTrue = N.Operands[1], IfFalse = N.Operands[2];
  if (slips())
    std::swap(IfTrue, IfFalse);
  if (!Branches) {
    Value *Then = expand(IfTrue, Ty), *Else = expand(IfFalse, Ty);
    return annotate(B.CreateSelect(Condition, Then, Else), N);
  }
  auto Arm = [&](StringRef Text) -> SmallVector<Value *> {
    size_t Outer = B.pool().size();
    Value *Result = expand(Text, Ty);
    erase_if(Bindings, [&](const Binding &Inner) {
      return is_contained(B.pool().drop_front(Outer), Inner.Bound);
    });
    return {Result};
  };
  return B.diamond(
      Condition, [&] { return Arm(IfTrue); }, [&] { return Arm(IfFalse); })[0];
}

Value *IdiomWriter::assumption(const Node &N, Type *Ty) {
  if (!Ty->isVectorTy())
    B.CreateAssumption(expand(N.Operands[0], B.getInt1Ty()));
  return expand(N.Operands[1], Ty);
}

Value *IdiomWriter::loosely(const Node &N, Type *Ty) {
  Loose = true;
  Value *V = expand(N.Operands[0], Ty);
  Loose = false;
  return V;
}

void IdiomWriter::setFlag(Instruction &I, Flag Wanted) {
  if (isa<FPMathOperator>(I)) {
    I.setHasNoNaNs(I.hasNoNaNs() || Wanted == Flag::NNaN);
    I.setHasNoInfs(I.hasNoInfs() || Wanted == Flag::NInf);
    I.setHasNoSignedZeros(I.hasNoSignedZeros() || Wanted == Flag::NSZ);
  } else if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    I.setHasNoSignedWrap(I.hasNoSignedWrap() || Wanted == Flag::NSW);
    I.setHasNoUnsignedWrap(I.hasNoUnsignedWrap() || Wanted == Flag::NUW);
  } else if (isa<PossiblyExactOperator>(I)) {
    I.setIsExact(I.isExact() || Wanted == Flag::Exact);
  } else if (auto *Or = dyn_cast<PossiblyDisjointInst>(&I)) {
    Or->setIsDisjoint(Or->isDisjoint() || Wanted == Flag::Disjoint);
  }
}

/// Promises something about what \p Call returns, which is poison otherwise.
static void restrictResult(CallInst &Call, Choices &Random) {
  Type *Ty = Call.getType();
  if (Ty->isIntOrIntVectorTy()) {
    APInt Low = chooseInteger(Random, Ty->getScalarSizeInBits());
    APInt High = chooseInteger(Random, Ty->getScalarSizeInBits());
    if (Low != High)
      Call.addRangeRetAttr(ConstantRange(Low, High));
  } else if (Ty->isFPOrFPVectorTy()) {
    Call.addRetAttr(Attribute::getWithNoFPClass(
        Call.getContext(), Random.pick({fcNan, fcInf, fcZero, fcNegZero,
                                        fcNegative, fcSubnormal})));
  }
}

Value *IdiomWriter::annotate(Value *V, const Node &N) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !I->use_empty())
    return V;
  B.decorate(I);
  for (Flag Wanted : N.Flags)
    if (B.Random.chance(80))
      setFlag(*I, Wanted);
  if (Loose && isa<FPMathOperator>(I) && B.Random.chance(95)) {
    I->setHasAllowReassoc(true);
    I->setHasNoSignedZeros(B.Random.chance(90));
    I->setHasAllowContract(B.Random.chance(50));
    I->setHasAllowReciprocal(B.Random.chance(50));
  }
  if (isa<CallInst>(I) && B.Random.chance(AttributePercent))
    restrictResult(cast<CallInst>(*I), B.Random);
  return V;
}
