//===- Formula.cpp - An expression of ScalarEvolution ---------------------===//

#include "toolchain/analysis/Formula.h"

using namespace dissent;

/// A formula is evaluated each time that its value is computed.
static constexpr size_t LongestText = 1000;

namespace {
struct Parser {
  StringRef Left;
  const NamedValues &Names;

  bool parse(ScevFormula &Into);
  bool parseCast(ScevFormula &Into);
  bool parseOperation(ScevFormula &Into);
  bool parseRecurrence(ScevFormula &Into);
  bool parseNumber(ScevFormula &Into);
  void parseFlags(ScevFormula &Into);
  const Value *parseName();
};
} // namespace

const Value *Parser::parseName() {
  StringRef Name =
      Left.take_front(Left.starts_with("%\"") ? Left.find('"', 2) + 1
                                              : Left.find_first_of(" ,)}>"));
  Left = Left.drop_front(Name.size());
  return Names.lookup(Name);
}

void Parser::parseFlags(ScevFormula &Into) {
  Into.HasNUW = Left.consume_front("<nuw>");
  Into.HasNSW = Left.consume_front("<nsw>");
  Left.consume_front("<nw>");
}

bool Parser::parseNumber(ScevFormula &Into) {
  bool IsNegative = Left.consume_front("-");
  if (Left.consume_front("true"))
    Into.Bits = APInt(1, 1);
  else if (!Left.consume_front("false") && Left.consumeInteger(10, Into.Bits))
    return false;
  Into.Bits = Into.Bits.zext(Into.Bits.getBitWidth() + 1);
  if (IsNegative)
    Into.Bits.negate();
  return true;
}

bool Parser::parseCast(ScevFormula &Into) {
  ScevFormula &Operand = Into.Operands.emplace_back();
  unsigned From = 0;
  if (Left.consumeInteger(10, From) || !Left.consume_front(" ") ||
      !parse(Operand) || (Operand.Width && Operand.Width != From) ||
      !Left.consume_front(" to i") || Left.consumeInteger(10, Into.Width))
    return false;
  Operand.Width = From;
  return (Into.Is == ScevFormula::Trunc) == (Into.Width < From) &&
         Left.consume_front(")");
}

bool Parser::parseOperation(ScevFormula &Into) {
  using enum ScevFormula::Kind;
  static constexpr std::pair<StringLiteral, ScevFormula::Kind>
      Casts[] = {{"trunc i", Trunc}, {"zext i", ZExt}, {"sext i", SExt}},
      Signs[] = {{" + ", Add},     {" * ", Mul},        {" /u ", UDiv},
                 {" smin ", SMin}, {" smax ", SMax},    {" umin ", UMin},
                 {" umax ", UMax}, {" umin_seq ", UMin}};
  auto TakeOneOf = [&](const auto &Table) {
    for (auto [Word, Is] : Table)
      if (Left.consume_front(Word)) {
        Into.Is = Is;
        return true;
      }
    return false;
  };
  if (TakeOneOf(Casts))
    return parseCast(Into);
  do {
    if (!parse(Into.Operands.emplace_back()))
      return false;
  } while (TakeOneOf(Signs));
  if (Into.Operands.size() < 2 || !Left.consume_front(")"))
    return false;
  parseFlags(Into);
  return true;
}

bool Parser::parseRecurrence(ScevFormula &Into) {
  Into.Is = ScevFormula::Recurrence;
  do {
    if (!parse(Into.Operands.emplace_back()))
      return false;
  } while (Left.consume_front(",+,"));
  if (!Left.consume_front("}"))
    return false;
  parseFlags(Into);
  return Left.consume_front("<") &&
         isa_and_nonnull<BasicBlock>(Into.Named = parseName()) &&
         Left.consume_front(">");
}

bool Parser::parse(ScevFormula &Into) {
  StringRef Start = Left;
  if (Left.starts_with("%")) {
    Into.Is = ScevFormula::Unknown;
    Into.Named = parseName();
    if (!Into.Named || !Into.Named->getType()->isIntegerTy())
      return false;
    Into.Width = Into.Named->getType()->getIntegerBitWidth();
  } else if (!(Left.consume_front("(")   ? parseOperation(Into)
               : Left.consume_front("{") ? parseRecurrence(Into)
                                         : parseNumber(Into))) {
    return false;
  }
  for (const ScevFormula &Operand : Into.Operands)
    Into.Width = Into.Width ? Into.Width : Operand.Width;
  Into.Text = Start.drop_back(Left.size());
  return true;
}

/// Numbers are printed without their types, and so get those of their users.
static bool giveWidth(ScevFormula &Own, unsigned Width) {
  if (!Width || Width > IntegerType::MAX_INT_BITS ||
      (Own.Width && Own.Width != Width))
    return false;
  Own.Width = Width;
  Own.Bits = Own.Bits.sextOrTrunc(Width);
  bool IsCast = Own.Is >= ScevFormula::Trunc && Own.Is <= ScevFormula::SExt;
  return all_of(Own.Operands, [&](ScevFormula &Operand) {
    return giveWidth(Operand, IsCast ? Operand.Width : Width);
  });
}

std::optional<ScevFormula> dissent::parseFormula(StringRef Text, unsigned Width,
                                                 const NamedValues &Names) {
  ScevFormula Whole;
  Parser Reader{Text, Names};
  if (Text.size() > LongestText || !Reader.parse(Whole) ||
      !Reader.Left.empty() || !giveWidth(Whole, Width ? Width : Whole.Width))
    return std::nullopt;
  return Whole;
}
