//===- Prelude.cpp - IR's types and constants in C ------------------------===//

#include "languages/ir/source/Prelude.h"

using namespace dissent;

std::string dissent::grouped(StringRef Text) {
  int Depth = 0;
  for (char C : Text) {
    Depth += int(StringRef("([{").contains(C)) - StringRef(")]}").contains(C);
    if (C == ' ' && !Depth)
      return ("(" + Text + ")").str();
  }
  return Text.starts_with("-") ? ("(" + Text + ")").str() : Text.str();
}

unsigned dissent::storedBits(const Type *Ty) {
  return std::max<unsigned>(PowerOf2Ceil(Ty->getScalarSizeInBits()), 8);
}

std::string Prelude::declare(StringRef Name, const Twine &Text) {
  if (Declared.insert(Name).second)
    Declarations += Text.str() + "\n";
  return Name.str();
}

std::string Prelude::refuse(const Twine &What) {
  if (Obstacle.empty())
    Obstacle = What.str();
  return "0";
}

std::string Prelude::scalar(Type *Ty, bool IsSigned) {
  static const std::map<unsigned, StringRef> Integers = {{8, "char"},
                                                         {16, "short"},
                                                         {32, "int"},
                                                         {64, "long long"},
                                                         {128, "__int128"}};
  static const std::map<Type::TypeID, StringRef> Floats = {
      {Type::HalfTyID, "_Float16"},
      {Type::FloatTyID, "float"},
      {Type::DoubleTyID, "double"},
      {Type::X86_FP80TyID, "long double"},
      {Type::FP128TyID, "__float128"}};
  if (auto Own = Floats.find(Ty->getTypeID()); Own != Floats.end()) {
    std::string Name = "f" + utostr(Ty->getScalarSizeInBits());
    return declare(Name, "typedef " + Own->second + " " + Name + ";");
  }
  if (auto Own = Integers.find(storedBits(Ty));
      Ty->isIntegerTy() && Own != Integers.end()) {
    std::string Name = (IsSigned ? "s" : "u") + utostr(Own->first);
    return declare(Name, Twine("typedef ") + (IsSigned ? "" : "un") +
                             "signed " + Own->second + " " + Name + ";");
  }
  return refuse("the type " + printed(*Ty));
}

std::string Prelude::number(Type *Ty, bool IsSigned) {
  if (Ty->isVoidTy())
    return "void";
  if (Ty->isPointerTy() && !Ty->getPointerAddressSpace())
    return declare("ptr", "typedef unsigned char *ptr;");
  if (Ty->isIntegerTy(1) && !IsSigned)
    return "_Bool";
  auto *Vector = dyn_cast<FixedVectorType>(Ty);
  if (!Vector)
    return scalar(Ty, IsSigned);
  unsigned Lanes = Vector->getNumElements(), Bits = storedBits(Ty);
  if (!isPowerOf2_32(Lanes) || (Bits > 64 && !Ty->isIntOrIntVectorTy()) ||
      (Bits != Ty->getScalarSizeInBits() && !Ty->isIntOrIntVectorTy(1)))
    return refuse("the type " + printed(*Ty));
  std::string Lane = scalar(Ty->getScalarType(), IsSigned),
              Name = Lane + "x" + utostr(Lanes);
  return declare(Name,
                 formatv("typedef {0} {1} __attribute__((vector_size({2})));",
                         Lane, Name, Lanes * Bits / 8));
}

std::string Prelude::typeInMemory(Type *Ty, Align Known) {
  unsigned Bits = Ty->getScalarSizeInBits();
  if (Ty->isIntOrIntVectorTy() && Bits != storedBits(Ty) &&
      (Bits > 8 || Ty->isVectorTy()))
    return refuse("an access of " + printed(*Ty));
  std::string Plain = type(Ty);
  uint64_t Bytes = Ty->isPointerTy() ? 8 : Ty->getPrimitiveSizeInBits() / 8;
  bool IsLess = Known.value() < Bytes;
  std::string Alignment = IsLess ? utostr(Known.value()) : "",
              Name = "any_" + Plain + (IsLess ? "_align" + Alignment : "");
  return declare(Name, formatv("typedef {0} {1} __attribute__((may_alias{2}));",
                               Plain, Name,
                               IsLess ? ", aligned(" + Alignment + ")" : ""));
}

std::string Prelude::floatLiteral(const ConstantFP &C) {
  Type *Ty = C.getType();
  const APFloat &Value = C.getValue();
  std::string Sign = Value.isNegative() ? "-" : "";
  if (Value.isInfinity())
    return Sign + cast(Ty, "__builtin_inf()");
  if (Value.isNaN())
    return abs(Value).bitwiseIsEqual(APFloat::getQNaN(Value.getSemantics()))
               ? Sign + cast(Ty, "__builtin_nan(\"\")")
               : bitCast(Type::getIntNTy(Ty->getContext(), storedBits(Ty)), Ty,
                         number(*ConstantInt::get(
                             Ty->getContext(),
                             Value.bitcastToAPInt().zext(storedBits(Ty)))));
  SmallString<32> Digits;
  Value.toString(Digits);
  return (Digits + (Digits.find_first_of(".E") == StringRef::npos ? ".0" : "") +
          (Ty->isHalfTy()       ? "f16"
           : Ty->isFloatTy()    ? "f"
           : Ty->isX86_FP80Ty() ? "L"
           : Ty->isFP128Ty()    ? "Q"
                                : ""))
      .str();
}

static std::string integerLiteral(uint64_t Value, unsigned Bits) {
  constexpr uint64_t MostInDecimal = 9999;
  return (Value <= MostInDecimal
              ? utostr(Value)
              : "0x" + utohexstr(Value, /*LowerCase=*/true)) +
         (Bits > 32   ? "ull"
          : Bits > 16 ? "u"
                      : "");
}

std::string Prelude::number(const Constant &C) {
  Type *Ty = C.getType();
  if (isa<UndefValue>(C) && Ty->isSingleValueType())
    return number(*Constant::getNullValue(Ty));
  if (isa<ConstantPointerNull>(C))
    return cast(Ty, "0");
  if (auto *Vector = dyn_cast<FixedVectorType>(Ty);
      Vector && C.getAggregateElement(0U)) {
    SmallVector<std::string> Lanes;
    for (unsigned Index : seq(Vector->getNumElements()))
      Lanes.push_back(number(*C.getAggregateElement(Index)));
    return vectorOf(Ty, Lanes);
  }
  if (const auto *Float = dyn_cast<ConstantFP>(&C); Float && !Ty->isVectorTy())
    return floatLiteral(*Float);
  const auto *Integer = dyn_cast<ConstantInt>(&C);
  if (!Integer || Ty->isVectorTy() || Integer->getBitWidth() > 128)
    return refuse("the constant " + printed(C));
  if (Integer->getBitWidth() <= 64)
    return integerLiteral(Integer->getZExtValue(), storedBits(Ty));
  APInt Wide = Integer->getValue().zext(128);
  std::string Low = integerLiteral(Wide.extractBitsAsZExtValue(64, 0), 64),
              High = integerLiteral(Wide.extractBitsAsZExtValue(64, 64), 64);
  return Wide.isIntN(64) ? cast(Ty, Low)
                         : "(" + cast(Ty, High) + " << 64 | " + Low + ")";
}

std::string Prelude::wrap(Type *Ty, StringRef Text) {
  unsigned Bits = Ty->getScalarSizeInBits();
  if (Ty->isVectorTy() || Bits == storedBits(Ty)) {
    std::string Cut = cast(Ty, Text);
    // Arithmetic on narrower types is that of int.
    if (Text.starts_with("(s" + utostr(Bits) + ")") && Bits >= 32 &&
        !Text.contains('?'))
      SignedForms[Cut] = Text;
    return Cut;
  }
  return cast(Ty,
              grouped(Text) + " & " + number(*Constant::getAllOnesValue(Ty)));
}

std::string Prelude::asSigned(Type *Ty, StringRef Text) {
  if (auto Known = SignedForms.find(Text); Known != SignedForms.end())
    return grouped(Known->second);
  if (Ty->isPointerTy())
    return "(long)" + grouped(Text);
  std::string Cast = "(" + signedType(Ty) + ")";
  unsigned Spare = storedBits(Ty) - Ty->getScalarSizeInBits();
  if (Ty->isVectorTy() || !Spare)
    return Cast + grouped(Text);
  if (Ty->isIntegerTy(1))
    return "(-" + Cast + grouped(Text) + ")";
  return formatv("({0}({1} << {2}) >> {2})", Cast, grouped(Text), Spare);
}

std::string Prelude::bitCast(Type *From, Type *To, StringRef Text) {
  if (From == To)
    return Text.str();
  if (From->isVectorTy() && To->isVectorTy())
    return cast(To, Text);
  return formatv("(union {{ {0} from; {1} to; }){{{2}}.to", type(From),
                 type(To), Text);
}

std::string Prelude::lane(Type *Vector, StringRef Text, const Twine &Index) {
  std::string Whole =
      Text.starts_with("(") ? ("(" + Text + ")").str() : grouped(Text);
  std::string Own = (Whole + "[" + Index + "]").str();
  return Vector->isIntOrIntVectorTy(1) ? "(" + Own + " & 1)" : Own;
}

std::string Prelude::vectorOf(Type *Vector, ArrayRef<std::string> Lanes) {
  auto Stored = [&](StringRef Lane) {
    return Vector->isIntOrIntVectorTy(1) ? "255 * " + grouped(Lane)
                                         : Lane.str();
  };
  return "(" + type(Vector) + "){" + join(map_range(Lanes, Stored), ", ") + "}";
}
