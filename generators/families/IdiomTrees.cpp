//===- IdiomTrees.cpp - Idioms that nobody has written down ---------------===//
//
// The tables hold what we know that LLVM rewrites. For the rest, a pattern is
// grown at random. It has few leaves and repeats its own parts, as the left
// side of a rewrite does.
//
//===----------------------------------------------------------------------===//

#include "generators/families/IdiomComposer.h"

using namespace dissent;

namespace {

/// In a rule, $ stands for an integer, # for a float and ? for a condition. ~
/// is the part before it again, with a small change. ^ is any number of primes,
/// so that two uses of a class may or may not agree.
struct Kind {
  char Symbol;
  ArrayRef<const char *> Rules, Leaves;
};

class TreeGrower {
public:
  /// With \p FewRules, a tree takes all its operators from two or three rules.
  TreeGrower(Choices &Random, bool FewRules);
  std::string grow(char Symbol, unsigned Depth);

private:
  std::string vary(StringRef Text);

  struct Stock {
    SmallVector<StringRef> Rules, Leaves;
    SmallVector<std::string> Grown;
  };
  Choices &Random;
  std::map<char, Stock> Stocks;
};

} // namespace

// clang-format off
static constexpr const char *IntegerRules[] = {
    "bitop^($, $)", "bitop^($, $)", "addsub^($, $)", "addsub^($, $)",
    "mul($, $)", "shift^($, $)", "shift^($, S)", "divrem^($, $)", "divrem^($, K)",
    "minmax^($, $)", "sat^($, $)", "not($)", "neg($)", "unop^($)",
    "funnel($, $, $)", "scmp|ucmp($, $)", "wrapped(checked($, $))",
    "ext^($)", "ext^($)", "ext^:b(?)", "trunc($)", "fptoi^(#)",
    "freeze($)", "freeze($)", "freeze($)",
    "select(?, $, $)", "select(?, $, ~)", "if(?, $, $)", "if(?, $, ~)",
    "sub|xor($, ~)", "shuffle^($, $)", "insert^($, $)",
    "splat(extract^($))", "splat(sub|xor(extract($), ~))"};
static constexpr const char *FloatRules[] = {
    "fop^(#, #)", "fop^(#, #)", "fop^(#, #)", "fadd|fsub^(#, #)",
    "fminmax^(#, #)", "copysign(#, #)", "sign^(#)", "fneg(#)", "funop^(#)",
    "fma|fmuladd(#, #, #)", "ldexp(#, K)", "fpext(#)", "fptrunc(#)",
    "itofp^($)", "freeze(#)", "freeze(#)", "select(?, #, #)",
    "select(?, #, #)", "select(?, #, ~)", "if(?, #, #)", "if(?, #, #)",
    "if(?, #, ~)", "shuffle^(#, #)"};
static constexpr const char *ConditionRules[] = {
    "icmp^($, $)", "icmp^($, $)", "equality^($, $)", "icmp^($, ~)",
    "fcmp^(#, #)", "fcmp^(#, #)", "fequality^(#, #)", "is.fpclass(#)",
    "logic^(?, ?)", "logic^(?, ~)", "not(?)", "freeze(?)", "if(t, ?, ~)",
    "trunc($)", "overflows(checked($, $))"};
static constexpr const char *IntegerLeaves[] = {
    "z", "z", "not(z)", "C", "C", "D", "0", "1", "-1", "K", "P", "M", "min",
    "max", "top", "poison", "freeze(poison)", "freeze(addsub+nuw(x, y))"};
static constexpr const char *FloatLeaves[] = {
    "z", "C", "D", "0", "0", "0", "1", "-1", "K", "P", "inf", "max", "nan"};
static constexpr const char *ConditionLeaves[] = {"t"};
// clang-format on

static constexpr Kind Kinds[] = {{'$', IntegerRules, IntegerLeaves},
                                 {'#', FloatRules, FloatLeaves},
                                 {'?', ConditionRules, ConditionLeaves}};

TreeGrower::TreeGrower(Choices &Random, bool FewRules) : Random(Random) {
  for (const Kind &Each : Kinds) {
    Stock &Own = Stocks[Each.Symbol];
    if (!FewRules)
      append_range(Own.Rules, Each.Rules);
    for (int64_t Left = FewRules ? Random.between(2, 3) : 0; Left; --Left)
      Own.Rules.push_back(Random.pick(Each.Rules));
    if (Each.Symbol != '?')
      Own.Leaves = {"x", "x", "y"};
    for (int64_t Left = Random.between(1, 2); Left; --Left)
      Own.Leaves.push_back(Random.pick(Each.Leaves));
  }
}

/// Its outermost operator is written anew, and is at times chosen anew or gets
/// another leaf.
std::string TreeGrower::vary(StringRef Text) {
  std::string Varied = Text.str();
  size_t Open = Text.find('(');
  if (Open == StringRef::npos)
    return Varied;
  if (size_t Leaf = Text.rfind(", ");
      Leaf != StringRef::npos && Text.size() == Leaf + 4 && Random.chance(40))
    return Varied.replace(Leaf + 2, 1, Random.pick({"y", "z", "D", "E"}));
  // To the writer, another spelling is another instruction.
  if (Random.chance(50))
    return Varied.insert(Open + 1, " ");
  return Varied.insert(Text.find_first_of("(:+"), "'''");
}

std::string TreeGrower::grow(char Symbol, unsigned Depth) {
  Stock &Own = Stocks[Symbol];
  if (!Own.Grown.empty() && Random.chance(15))
    return Random.pick(Own.Grown);
  if (!Depth)
    return Random.pick(Own.Leaves).str();
  StringRef Rule = Random.pick(Own.Rules);
  // One operand is as deep as may be, and the others seldom are.
  int64_t ToDeepest = Random.between(
      1, count_if(Rule, [&](char Letter) { return Stocks.contains(Letter); }));
  std::string Text, Part;
  for (auto [At, Letter] : enumerate(Rule))
    if (Letter == '^') {
      Text.append(Random.below(3), '\'');
    } else if (Letter == '~') {
      Text += vary(Part);
    } else if (Stocks.contains(Letter)) {
      bool HasTwin = Rule.substr(At + 1).starts_with(", ~");
      bool IsDeep = !--ToDeepest || Random.chance(Letter == '?' ? 50 : 25);
      Text += Part = grow(Letter, std::max<unsigned>(IsDeep ? Depth - 1 : 0,
                                                     HasTwin && Depth > 1));
    } else {
      Text += Letter;
    }
  return Own.Grown.emplace_back(std::move(Text));
}

Value *dissent::writeTree(Composer &C, unsigned Depth) {
  Choices &Random = C.B.Random;
  bool IsFloat = C.Main->isFPOrFPVectorTy();
  char Letter = Random.chance(20) ? 'b'
                : IsFloat         ? Random.pick({'f', 'f', 'f', 'f', 'd'})
                                  : Random.pick({'i', 'i', 'i', 'w', 'n'});
  TreeGrower Grower(Random, /*FewRules=*/Depth > 2);
  return C.Writer.write(C.Patterns.emplace_back(Grower.grow(Letter == 'b' ? '?'
                                                            : IsFloat     ? '#'
                                                                          : '$',
                                                            Depth)),
                        C.Types.get(Letter));
}
