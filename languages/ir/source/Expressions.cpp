//===- Expressions.cpp - One operation of IR in C -------------------------===//

#include "languages/ir/source/Expressions.h"
#include "languages/ir/source/Intrinsics.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace dissent;

using Op = Instruction;

namespace {
class Writer {
public:
  Writer(const Operator &I, ArrayRef<std::string> Operands, Prelude &Names)
      : I(I), Texts(Operands), Names(Names) {}

  std::string write(bool KeepsWrapFlags);

private:
  std::string operand(unsigned Index) const { return grouped(Texts[Index]); }
  Type *typeOf(unsigned Index) const { return I.getOperand(Index)->getType(); }
  std::string signedOperand(unsigned Index) const;
  std::string convert(StringRef Text, StringRef To) const {
    return formatv("__builtin_convertvector({0}, {1})", Text, To);
  }
  unsigned lanes() const { return cast<FixedVectorType>(Ty)->getNumElements(); }

  std::string withoutWrap(StringRef Sign);
  std::string integerArithmetic(StringRef Sign);
  std::string compare();
  std::string select();
  std::string castScalar();
  std::string castVector();
  std::string bitCast();
  std::string address();
  std::string shuffle();

  const Operator &I;
  Type *Ty = I.getType();
  unsigned Opcode = I.getOpcode();
  ArrayRef<std::string> Texts;
  Prelude &Names;
};
} // namespace

std::string Writer::signedOperand(unsigned Index) const {
  const auto *Number = dyn_cast<ConstantInt>(I.getOperand(Index));
  if (Number && !typeOf(Index)->isVectorTy() &&
      Number->getValue().isSignedIntN(16))
    return grouped(itostr(Number->getSExtValue()));
  return Names.asSigned(typeOf(Index), Texts[Index]);
}

static StringRef signOf(unsigned Opcode) {
  static const std::map<unsigned, StringRef> Signs = {
      {Op::Add, "+"},   {Op::Sub, "-"},   {Op::Mul, "*"},  {Op::UDiv, "/"},
      {Op::SDiv, "/"},  {Op::URem, "%"},  {Op::SRem, "%"}, {Op::Shl, "<<"},
      {Op::LShr, ">>"}, {Op::AShr, ">>"}, {Op::And, "&"},  {Op::Or, "|"},
      {Op::Xor, "^"},   {Op::FAdd, "+"},  {Op::FSub, "-"}, {Op::FMul, "*"},
      {Op::FDiv, "/"}};
  auto Own = Signs.find(Opcode);
  return Own == Signs.end() ? "" : Own->second;
}

/// Gives "" if C cannot say so.
std::string Writer::withoutWrap(StringRef Sign) {
  const auto *Flags = dyn_cast<OverflowingBinaryOperator>(&I);
  unsigned Bits = Ty->getScalarSizeInBits();
  if (!Flags || !Flags->getNoWrapKind() || Opcode == Op::Shl ||
      Ty->isVectorTy() || Bits != storedBits(Ty))
    return "";
  bool IsSigned = Flags->hasNoSignedWrap();
  std::string Left = IsSigned ? Names.asSigned(Ty, Texts[0]) : operand(0),
              Right = IsSigned ? signedOperand(1) : operand(1);
  if (IsSigned && Bits >= 32)
    return Names.wrap(Ty, formatv("{0} {1} {2}", Left, Sign, Right).str());
  std::string Own = IsSigned ? Names.signedType(Ty) : Names.type(Ty),
              Name = formatv("{0}_{1}_without_overflow",
                             Op::getOpcodeName(Opcode), Own);
  Names.declare(Name, formatv("static inline {0} {1}({0} a, {0} b) {{\n"
                              "  {0} r;\n"
                              "  if (__builtin_{2}_overflow(a, b, &r))\n"
                              "    __builtin_unreachable();\n"
                              "  return r;\n}",
                              Own, Name, Op::getOpcodeName(Opcode)));
  return Names.cast(Ty, formatv("{0}({1}, {2})", Name, Left, Right).str());
}

std::string Writer::integerArithmetic(StringRef Sign) {
  if (Ty->isIntOrIntVectorTy(1) && Ty->isVectorTy() &&
      !Op::isBitwiseLogicOp(Opcode)) {
    if (!is_contained({Op::Add, Op::Sub, Op::Mul}, Opcode))
      return Names.refuse("arithmetic on " + printed(*Ty));
    Sign = Opcode == Op::Mul ? "&" : "^";
  }
  bool IsSigned = is_contained({Op::SDiv, Op::SRem, Op::AShr}, Opcode),
       IsNarrow = !Ty->isVectorTy() && storedBits(Ty) < 32;
  // The int that these are promoted to could overflow.
  std::string Left = IsSigned ? Names.asSigned(Ty, Texts[0])
                     : IsNarrow && (Opcode == Op::Mul || Opcode == Op::Shl)
                         ? "(unsigned)" + operand(0)
                         : operand(0),
              Whole = formatv("{0} {1} {2}", Left, Sign,
                              IsSigned ? signedOperand(1) : operand(1));
  bool Fits = Op::isBitwiseLogicOp(Opcode) ||
              is_contained({Op::UDiv, Op::URem, Op::LShr}, Opcode) ||
              (!IsSigned && !IsNarrow &&
               (Ty->isVectorTy() || Ty->isIntegerTy(storedBits(Ty))));
  return Fits ? Whole : Names.wrap(Ty, Whole);
}

std::string Writer::compare() {
  // By the bits of a predicate of fcmp: equal, greater and less.
  static constexpr StringLiteral Relations[] = {
      "", "==", ">", ">=", "<", "<=", "!=", ""};
  CmpInst::Predicate Predicate = cast<CmpInst>(I).getPredicate();
  std::string Text, Left = operand(0), Right = operand(1);
  StringRef Not = Ty->isVectorTy() ? "~" : "!";
  if (CmpInst::isIntPredicate(Predicate)) {
    if (CmpInst::isSigned(Predicate))
      std::tie(Left, Right) = std::pair(signedOperand(0), signedOperand(1));
    else if (typeOf(0)->isPointerTy() && !CmpInst::isEquality(Predicate))
      std::tie(Left, Right) =
          std::pair("(unsigned long)" + Left, "(unsigned long)" + Right);
    auto Holds = [&](int A, int B) {
      return unsigned(ICmpInst::compare(APInt(2, A), APInt(2, B), Predicate));
    };
    Text = formatv("{0} {1} {2}", Left,
                   Relations[Holds(0, 0) | Holds(1, 0) << 1 | Holds(0, 1) << 2],
                   Right);
  } else if (Predicate == CmpInst::FCMP_UNE) {
    Text = Left + " != " + Right;
  } else {
    bool IsUnordered = Predicate & CmpInst::FCMP_UNO;
    unsigned Ordered =
        IsUnordered ? CmpInst::getInversePredicate(Predicate) : Predicate;
    Text = Ordered == CmpInst::FCMP_FALSE ? formatv("{0} < {0}", Left).str()
           : Ordered == CmpInst::FCMP_ONE
               ? formatv("({0} < {1}) | ({0} > {1})", Left, Right).str()
           : Ordered == CmpInst::FCMP_ORD
               ? formatv("({0} == {0}) & ({1} == {1})", Left, Right).str()
               : formatv("{0} {1} {2}", Left, Relations[Ordered], Right).str();
    if (IsUnordered)
      Text = (Not + "(" + Text + ")").str();
  }
  return Ty->isVectorTy() ? convert(Text, Names.type(Ty)) : Text;
}

std::string Writer::select() {
  if (!typeOf(0)->isVectorTy())
    return formatv("{0} ? {1} : {2}", operand(0), operand(1), operand(2));
  Type *Bits = VectorType::getInteger(cast<VectorType>(Ty));
  std::string Mask =
      Names.cast(Bits, convert(signedOperand(0), Names.signedType(Bits)));
  return Names.bitCast(Bits, Ty,
                       formatv("({0} & {1}) | (~{0} & {2})", Mask,
                               Names.bitCast(Ty, Bits, operand(1)),
                               Names.bitCast(Ty, Bits, operand(2)))
                           .str());
}

std::string Writer::castScalar() {
  std::string From =
      Opcode == Op::SExt || Opcode == Op::SIToFP
          ? Names.asSigned(typeOf(0), Texts[0])
      : Opcode == Op::FPToSI ? "(" + Names.signedType(Ty) + ")" + operand(0)
      : Opcode == Op::PtrToInt || Opcode == Op::IntToPtr
          ? "(unsigned long)" + operand(0)
      : Opcode == Op::FPToUI && Ty->isIntegerTy(1) ? "(unsigned)" + operand(0)
      : Opcode == Op::FPToUI                       ? Names.cast(Ty, operand(0))
                                                   : operand(0);
  return Ty->isIntegerTy() && Opcode != Op::ZExt ? Names.wrap(Ty, From)
                                                 : Names.cast(Ty, From);
}

std::string Writer::castVector() {
  std::string From = Opcode == Op::SExt || Opcode == Op::SIToFP
                         ? signedOperand(0)
                     : typeOf(0)->isIntOrIntVectorTy(1) ? operand(0) + " & 1"
                                                        : operand(0),
              Own = Opcode == Op::FPToSI
                        ? Names.cast(Ty, convert(From, Names.signedType(Ty)))
                        : convert(From, Names.type(Ty));
  return Ty->isIntOrIntVectorTy(1) ? "-(" + Own + " & 1)" : Own;
}

std::string Writer::bitCast() {
  Type *From = typeOf(0);
  SmallVector<std::string> Parts;
  if (From->isVectorTy() && From->isIntOrIntVectorTy(1) && Ty->isIntegerTy()) {
    for (unsigned Lane : seq(Ty->getIntegerBitWidth()))
      Parts.push_back(Names.cast(Ty, Names.lane(From, Texts[0], Twine(Lane))) +
                      " << " + utostr(Lane));
    return Names.cast(Ty, join(Parts, " | "));
  }
  if (Ty->isVectorTy() && Ty->isIntOrIntVectorTy(1) && From->isIntegerTy()) {
    for (unsigned Lane : seq(lanes()))
      Parts.push_back(formatv("{0} >> {1} & 1", operand(0), Lane));
    return Names.vectorOf(Ty, Parts);
  }
  return From->isIntOrIntVectorTy(1) || Ty->isIntOrIntVectorTy(1)
             ? Names.refuse("a bitcast of lanes of i1")
             : Names.bitCast(From, Ty, Texts[0]);
}

std::string Writer::address() {
  const auto &GEP = cast<GEPOperator>(I);
  const auto *Placed = dyn_cast<Instruction>(&I);
  DataLayout Layout = Placed ? Placed->getDataLayout() : DataLayout();
  unsigned Bits = Layout.getIndexTypeSizeInBits(Ty);
  SmallMapVector<Value *, APInt, 4> Scaled;
  APInt Fixed(Bits, 0);
  if (Ty->isVectorTy() || !GEP.collectOffset(Layout, Bits, Scaled, Fixed))
    return Names.refuse("such a getelementptr");
  std::string Text = operand(0);
  for (auto &[Index, Scale] : Scaled)
    Text += " + (long)" +
            signedOperand(find(I.operands(), Index) - I.op_begin()) +
            (Scale == 1 ? "" : " * " + itostr(Scale.getSExtValue()));
  return Fixed.isZero() ? Text
                        : Text + " + " + grouped(itostr(Fixed.getSExtValue()));
}

std::string Writer::shuffle() {
  ArrayRef<int> Mask = cast<ShuffleVectorInst>(I).getShuffleMask();
  // C has no poison lane, so such a one repeats another.
  int Any = std::max(*max_element(Mask), 0);
  return formatv("__builtin_shufflevector({0}, {1}, {2:$[, ]})", operand(0),
                 operand(1),
                 iterator_range(map_to_vector(
                     Mask, [&](int Lane) { return Lane < 0 ? Any : Lane; })))
      .str();
}

std::string Writer::write(bool KeepsWrapFlags) {
  if (isa<ScalableVectorType>(Ty) || any_of(I.operands(), [](const Use &Each) {
        return isa<ScalableVectorType>(Each->getType());
      }))
    return Names.refuse("scalable vectors");
  if (StringRef Sign = signOf(Opcode); !Sign.empty()) {
    if (Ty->isFPOrFPVectorTy()) {
      std::string Text = formatv("{0} {1} {2}", operand(0), Sign, operand(1));
      // Otherwise it is rounded only at the end.
      return Ty->isHalfTy() ? Names.cast(Ty, Text) : Text;
    }
    std::string Text = KeepsWrapFlags ? withoutWrap(Sign) : "";
    return Text.empty() ? integerArithmetic(Sign) : Text;
  }
  if (Opcode == Op::BitCast)
    return bitCast();
  if (Op::isCast(Opcode))
    return Ty->isVectorTy() ? castVector() : castScalar();
  switch (Opcode) {
  case Op::FNeg:
    return "-" + operand(0);
  case Op::Freeze:
    return Texts[0];
  case Op::ICmp:
  case Op::FCmp:
    return compare();
  case Op::Select:
    return select();
  case Op::GetElementPtr:
    return address();
  case Op::ExtractElement:
    return Names.lane(typeOf(0), Texts[0], Texts[1]);
  case Op::InsertElement:
    return formatv("({{ {0} all = {1}; all[{2}] = {3}{4}; all; })",
                   Names.type(Ty), Texts[0], Texts[2],
                   Ty->isIntOrIntVectorTy(1) ? "255 * " : "", operand(1));
  case Op::ShuffleVector:
    return shuffle();
  case Op::FRem:
  case Op::Call:
    return writeIntrinsic(cast<Instruction>(I), Texts, Names);
  default:
    return Names.refuse(Twine("`") + Op::getOpcodeName(Opcode) + "`");
  }
}

std::string dissent::writeExpression(const Operator &I,
                                     ArrayRef<std::string> Operands,
                                     bool KeepsWrapFlags, Prelude &Names) {
  return Writer(I, Operands, Names).write(KeepsWrapFlags);
}

bool dissent::needsFastMath(const Value &V) {
  const auto *Own = dyn_cast<FPMathOperator>(&V);
  // Clang's pragma reaches no others. In C they would yet promise something.
  return Own && Own->getFastMathFlags().any() &&
         isa<BinaryOperator, FCmpInst, CastInst>(V) &&
         Own->getOpcode() != Instruction::FRem;
}

std::string dissent::withFastMath(const Operator &I, StringRef Text,
                                  Prelude &Names) {
  if (!needsFastMath(I))
    return Text.str();
  if (FastMathFlags Math = cast<FPMathOperator>(I).getFastMathFlags();
      Math.allowReassoc() && !Math.noNaNs() && !Math.noInfs()) {
    Names.declare("REGROUPED", "#define REGROUPED(...) ({ _Pragma(\"clang fp "
                               "reassociate(on)\") __VA_ARGS__; })");
    return ("REGROUPED(" + Text + ")").str();
  }
  // No pragma gives nnan, ninf or nsz apart from one another.
  bool Reassociates = cast<FPMathOperator>(I).hasAllowReassoc();
  StringRef Name = Reassociates ? "FAST_MATH" : "FINITE_MATH";
  Names.declare(Name,
                "#define " + Name +
                    "(...) ({ _Pragma(\"float_control(precise, off)\") " +
                    (Reassociates ? ""
                                  : "\\\n  _Pragma(\"clang fp reassociate(off) "
                                    "reciprocal(off) contract(off)\") ") +
                    "__VA_ARGS__; })");
  return (Name + "(" + Text + ")").str();
}
