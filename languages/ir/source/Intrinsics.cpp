//===- Intrinsics.cpp - Intrinsics without effects in C -------------------===//
//
// GCC gets plain C, a lane at a time. Clang gets its own builtin where it has
// one, since that gives the very intrinsic.
//
//===----------------------------------------------------------------------===//

#include "languages/ir/source/Intrinsics.h"

using namespace dissent;

namespace {
struct Row {
  StringLiteral Name;
  /// Of the scalars a, b and c. $S is their signed type, $U the unsigned one,
  /// $N their width, $F the suffix that libm has for them, and $M the greatest
  /// signed value.
  StringLiteral Plain;
  /// What follows __builtin_elementwise_, or __builtin_reduce_.
  StringLiteral OfClang = "";
  bool IsSigned = false;
};
} // namespace

// clang-format off
static constexpr Row Rows[] = {
    {"smin", "($S)a < ($S)b ? a : b", "min", true},
    {"smax", "($S)a > ($S)b ? a : b", "max", true},
    {"umin", "a < b ? a : b", "min"},
    {"umax", "a > b ? a : b", "max"},
    {"abs", "($S)a < 0 ? -a : a"},
    {"scmp", "(($S)a > ($S)b) - (($S)a < ($S)b)"},
    {"ucmp", "(a > b) - (a < b)"},
    {"ctpop", "__builtin_popcountll(a)", "popcount"},
    {"ctlz", "a ? __builtin_clzll(a) - (64 - $N) : $N"},
    {"cttz", "a ? __builtin_ctzll(a) : $N"},
    {"bswap", "__builtin_bswap$N(a)"},
    {"bitreverse", "({ $U r = 0; for (int i = 0; i < $N; ++i) r = r << 1 | (a >> i & 1); r; })", "bitreverse"},
    {"fshl", "c % $N ? (a + 0ull) << c % $N | b >> ($N - c % $N) : a"},
    {"fshr", "c % $N ? (a + 0ull) << ($N - c % $N) | b >> c % $N : b"},
    {"uadd.sat", "($U)(a + b) < a ? ($U)-1 : a + b", "add_sat"},
    {"usub.sat", "a > b ? a - b : 0", "sub_sat"},
    {"sadd.sat", "({ $S r; __builtin_add_overflow(($S)a, ($S)b, &r) ? $M + (($S)a < 0) : ($U)r; })", "add_sat", true},
    {"ssub.sat", "({ $S r; __builtin_sub_overflow(($S)a, ($S)b, &r) ? $M + (($S)a < 0) : ($U)r; })", "sub_sat", true},
    {"fabs", "__builtin_fabs$F(a)", "abs"},
    {"copysign", "__builtin_copysign$F(a, b)", "copysign"},
    {"sqrt", "__builtin_sqrt$F(a)", "sqrt"},
    {"floor", "__builtin_floor$F(a)", "floor"},
    {"ceil", "__builtin_ceil$F(a)", "ceil"},
    {"trunc", "__builtin_trunc$F(a)", "trunc"},
    {"round", "__builtin_round$F(a)", "round"},
    {"rint", "__builtin_rint$F(a)", "rint"},
    {"nearbyint", "__builtin_nearbyint$F(a)", "nearbyint"},
    {"roundeven", "__builtin_rint$F(a)", "roundeven"},
    {"minnum", "__builtin_fmin$F(a, b)", "minnum"},
    {"maxnum", "__builtin_fmax$F(a, b)", "maxnum"},
    {"minimum", "a != a || b != b ? a + b : a < b || (a == b && __builtin_signbit(a)) ? a : b", "minimum"},
    {"maximum", "a != a || b != b ? a + b : a > b || (a == b && __builtin_signbit(b)) ? a : b", "maximum"},
    {"fma", "__builtin_fma$F(a, b, c)", "fma"},
    {"fmuladd", "a * b + c"},
    {"frem", "__builtin_fmod$F(a, b)", "fmod"},
    {"ldexp", "__builtin_ldexp$F(a, b)", "ldexp"},
    {"pow", "__builtin_pow$F(a, b)", "pow"},
    {"powi", "__builtin_powi$F(a, b)"},
    {"exp2", "__builtin_exp2$F(a)", "exp2"},
    {"canonicalize", "a * 1", "canonicalize"},
    {"vector.reduce.add", "a + b", "add"},
    {"vector.reduce.mul", "(a + 0ull) * b", "mul"},
    {"vector.reduce.and", "a & b", "and"},
    {"vector.reduce.or", "a | b", "or"},
    {"vector.reduce.xor", "a ^ b", "xor"},
    {"vector.reduce.umin", "a < b ? a : b", "min"},
    {"vector.reduce.umax", "a > b ? a : b", "max"},
    {"vector.reduce.smin", "($S)a < ($S)b ? a : b", "min", true},
    {"vector.reduce.smax", "($S)a > ($S)b ? a : b", "max", true}};
// clang-format on

static std::string spell(StringRef Plain, Type *Ty, Prelude &Names) {
  auto Meaning = [&](char Letter) -> std::string {
    switch (Letter) {
    case 'S':
      return Names.signedType(Ty);
    case 'U':
      return Names.type(Ty);
    case 'N':
      return utostr(Ty->getScalarSizeInBits());
    case 'M':
      return Names.number(*ConstantInt::get(
          Ty, APInt::getSignedMaxValue(Ty->getScalarSizeInBits())));
    default:
      return Ty->isDoubleTy() ? "" : Ty->isX86_FP80Ty() ? "l" : "f";
    }
  };
  std::string Text;
  for (; !Plain.empty(); Plain = Plain.drop_front())
    Text += Plain.consume_front("$") ? Meaning(Plain.front())
                                     : Plain.take_front().str();
  return Text;
}

namespace {
/// A function of the parameters a, b and c.
struct Helper {
  const Row &Of;
  Type *Result;
  SmallVector<Type *> Parameters;

  Helper ofLanes() const;
  /// Gives its name.
  std::string declare(Prelude &Names) const;
  std::string laneByLane(Prelude &Names) const;
  std::string byBuiltin(Prelude &Names) const;
  bool reduces() const { return Of.Name.starts_with("vector.reduce."); }
};
} // namespace

static std::string parameterName(size_t Index) { return {char('a' + Index)}; }

Helper Helper::ofLanes() const {
  Helper Own{Of, Result->getScalarType(), {}};
  for (Type *Each : Parameters)
    Own.Parameters.append(reduces() ? 2 : 1, Each->getScalarType());
  return Own;
}

std::string Helper::laneByLane(Prelude &Names) const {
  std::string OfLane = ofLanes().declare(Names);
  SmallVector<std::string> Lanes;
  for (unsigned Lane :
       seq(cast<FixedVectorType>(Parameters[0])->getNumElements())) {
    SmallVector<std::string> Own;
    for (auto [Index, Ty] : enumerate(Parameters))
      Own.push_back(Names.lane(Ty, parameterName(Index), Twine(Lane)));
    if (reduces() && Lane)
      Own.insert(Own.begin(), Lanes.back());
    Lanes.push_back(reduces() && !Lane ? Own[0]
                                       : OfLane + "(" + join(Own, ", ") + ")");
  }
  return reduces() ? Lanes.back() : Names.vectorOf(Result, Lanes);
}

std::string Helper::byBuiltin(Prelude &Names) const {
  SmallVector<std::string> Given;
  for (auto [Index, Ty] : enumerate(Parameters))
    Given.push_back(Of.IsSigned ? Names.asSigned(Ty, parameterName(Index))
                                : parameterName(Index));
  return Names.cast(Result, formatv("__builtin_{0}_{1}({2})",
                                    reduces() ? "reduce" : "elementwise",
                                    Of.OfClang, join(Given, ", "))
                                .str());
}

std::string Helper::declare(Prelude &Names) const {
  Type *Ty = Parameters[0];
  std::string Name = (Of.Name + "_" + Names.type(Ty)).str();
  if (Result != Ty && !reduces())
    Name += "_" + Names.type(Result);
  std::ranges::replace(Name, '.', '_');
  SmallVector<std::string> Declared;
  for (auto [Index, Each] : enumerate(Parameters))
    Declared.push_back(Names.type(Each) + " " + parameterName(Index));
  std::string Body =
      "  return " +
      (Ty->isVectorTy() ? laneByLane(Names) : spell(Of.Plain, Ty, Names)) +
      ";\n";
  // Clang promotes narrow scalars, and the first passes know the plain forms.
  if (!Of.OfClang.empty() && !Ty->isIntOrIntVectorTy(1) &&
      (Ty->isVectorTy() || Ty->isFloatingPointTy() ||
       (storedBits(Ty) >= 32 && !reduces())))
    Body = "#ifdef __clang__\n  return " + byBuiltin(Names) + ";\n#else\n" +
           Body + "#endif\n";
  return Names.declare(Name, formatv("static inline {0} {1}({2}) {{\n{3}}",
                                     Names.type(Result), Name,
                                     join(Declared, ", "), Body));
}

std::string dissent::writeIntrinsic(const Instruction &I,
                                    ArrayRef<std::string> Arguments,
                                    Prelude &Names) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  StringRef Name =
      Call ? Intrinsic::getBaseName(Call->getIntrinsicID()).split('.').second
           : "frem";
  const Row *Own =
      find_if(Rows, [&](const Row &Each) { return Each.Name == Name; });
  if (Own == std::end(Rows))
    return Names.refuse("`llvm." + Name + "`");
  Type *Ty = I.getOperand(0)->getType();
  // The masks that stand for i1 take only logic, and libm has no wider floats.
  if (Ty->isIntOrIntVectorTy(1)
          ? Own->IsSigned || !listsName("and or xor min max", Own->OfClang)
          : Ty->isFP128Ty() || (Ty->isIntOrIntVectorTy() &&
                                (storedBits(Ty) != Ty->getScalarSizeInBits() ||
                                 storedBits(Ty) > 64)))
    return Names.refuse("`" + Name + "` of " + printed(*Ty));
  Helper Made{*Own, I.getType(), {}};
  for (unsigned Index : seq(Arguments.size()))
    if (!Call || !Call->paramHasAttr(Index, Attribute::ImmArg))
      Made.Parameters.push_back(I.getOperand(Index)->getType());
  std::string Text =
      formatv("{0}({1})", Made.declare(Names),
              join(Arguments.take_front(Made.Parameters.size()), ", "));
  return isa_and_present<CmpIntrinsic>(Call) && !Ty->isVectorTy()
             ? Names.wrap(I.getType(), Text)
             : Text;
}
