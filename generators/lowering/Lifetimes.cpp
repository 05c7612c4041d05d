//===- Lifetimes.cpp - Each object is destroyed once, on every path -------===//
//
// The count of live objects ends at zero whichever copies are elided, and in
// whatever order operands are evaluated. A run throws only once, so no
// destructor throws while another exception unwinds.
//
//===----------------------------------------------------------------------===//

#include "generators/lowering/Lowering.h"

using namespace dissent;

static constexpr StringLiteral Prelude = R"(#include <initializer_list>
extern "C" int puts(const char *);
static int Live, Fuse, Coins;
static bool due() { return --Fuse == 0; }
static void tick() { if (due()) throw 1; }
static bool coin() { bool Heads = Coins & 1; Coins >>= 1; return Heads; }
struct T {
  T() { tick(); ++Live; }
  T(int) { tick(); ++Live; }
  T(const T &) { tick(); ++Live; }
  ~T() { --Live; }
  T &operator=(const T &) { tick(); return *this; }
  explicit operator bool() const { tick(); return coin(); }
  const T *begin() const { return this; }
  const T *end() const { return this + 1; }
};
)";

static constexpr StringLiteral Driver = R"(int main() {
  for (int Tosses = 0; Tosses < 8; ++Tosses)
    for (int Length = 1; Fuse <= 0 || Length == 1; ++Length) {
      Fuse = Length;
      Coins = Tosses;
      try { test(); } catch (...) {}
      if (Live) {
        puts(Live > 0 ? "an object is not destroyed" : "an object dies twice");
        return 1;
      }
    }
}
)";

/// What a rule may name. Each is declared only if some rule has named it.
static constexpr std::pair<StringLiteral, StringLiteral> Helpers[] = {
    {"Loud", "struct Loud { T A; ~Loud() noexcept(false) { tick(); } };"},
    {"Pair", "struct Pair { T A, B; };"},
    {"Refs", "struct Refs { const T &A; T B; const T &C; };"},
    {"Defaults", "struct Defaults { T A; T B = T(1); T C[2]; };"},
    {"Rows", "struct Rows { T A[2][2]; T B; };"},
    {"Delegates", "struct Delegates { T A; Delegates(T X) : A(X) {} "
                  "Delegates() : Delegates(T()) { tick(); } };"},
    {"Diamond",
     "struct Top { T A; virtual ~Top() {} }; struct Left : virtual Top { T B; "
     "}; struct Right : virtual Top { T C; }; struct Diamond : Left, Right { T "
     "D; Diamond(const T &X) : D(X) { tick(); } };"},
    {"Heir", "struct Sire { T A; Sire(T X) : A(X) {} }; struct Heir : Sire { "
             "using Sire::Sire; T B; };"},
    {"Based", "struct Based : T { T A; };"},
    {"Counted",
     "struct Counted { T A; Counted(const T &X = T()) : A(X) {} static void "
     "*operator new(__SIZE_TYPE__ N) { tick(); ++Live; return ::operator "
     "new(N); } static void operator delete(void *P) { --Live; ::operator "
     "delete(P); } };"},
    {"Lazy", "struct Lazy { T A; Lazy(const T &X = T()) : A(X) {} };"},
    {"byValue", "static T byValue(T X) { tick(); return X; }"},
    {"byReference", "static T byReference(const T &X) { return X; }"},
    {"byList", "static T byList(std::initializer_list<T> X) { return "
               "*X.begin(); }"},
    {"byDefault", "static T byDefault(T X = T(1)) { return T(); }"}};

namespace {
/// In Text, $E stands for a value of T, $B for a condition, $S for a statement,
/// $L for one in a loop, and $V for a name of the rule's own. The first rule of
/// each kind leads to no others.
struct Rule {
  char Kind;
  StringLiteral Text;
};
} // namespace

static constexpr Rule Rules[] = {
    {'E', "T()"},
    {'E', "T(1)"},
    {'E', "T(static_cast<const T &>($E))"},
    {'E', "byValue($E)"},
    {'E', "byReference($E)"},
    {'E', "byList({$E, $E})"},
    {'E', "byDefault()"},
    {'E', "($B ? $E : $E)"},
    {'E', "($B ? $E : due() ? throw $E : T())"},
    {'E', "($E ?: $E)"},
    {'E', "((void)$E, $E)"},
    {'E', "((void)Loud{$E}, $E)"},
    {'E', "T(Pair{$E, $E}.B)"},
    {'E', "T(Refs{$E, $E, $E}.B)"},
    {'E', "T(Defaults{$E}.B)"},
    {'E', "T(Heir($E).B)"},
    {'E', "T(Based{{$E}, $E})"},
    {'E', "[$V = $E] { return $V; }()"},
    {'E', "[]() -> T { $S return $E; }()"},
    {'E', "[]() -> T { T $V; $S return $V; }()"},
    {'E', "({ $S $E; })"},

    {'B', "coin()"},
    {'B', "bool($E)"},
    {'B', "($B && $B)"},
    {'B', "($B || $B)"},
    {'B', "!Pair{$E, $E}.A"},

    {'S', "tick();"},
    {'S', "T $V = $E;"},
    {'S', "(void)$E;"},
    {'S', "const T &$V = $E;"},
    {'S', "const T &$V = Pair{$E, $E}.A;"},
    {'S', "const T &$V = $B ? static_cast<const T &>($E) : static_cast<const "
          "T &>($E);"},
    {'S', "Loud $V{$E};"},
    {'S', "Loud $V[2] = {{$E}};"},
    {'S', "Refs $V{$E, $E, $E};"},
    {'S', "Refs $V[] = {{$E, $E, $E}, {$E, $E, $E}};"},
    {'S', "Defaults $V{$E};"},
    {'S', "Rows $V{{{$E}, {$E, $E}}}; Rows $V_ = $V;"},
    {'S', "Delegates $V;"},
    {'S', "Diamond $V($E);"},
    {'S', "Lazy $V[3];"},
    {'S', "Lazy $V[2][2] = {{$E}};"},
    {'S', "T $V[4] = {$E, $E};"},
    {'S', "T $V[2]; auto [$V_, $V__] = $V;"},
    {'S', "T $V[2]; (void)[$V] {};"},
    {'S', "auto [$V, $V_] = Pair{$E, $E};"},
    {'S', "std::initializer_list<T> $V = {$E, $E};"},
    {'S', "std::initializer_list<Pair> $V = {{$E, $E}, {$E}};"},
    {'S', "T $V; $V = $E;"},
    {'S', "delete new Counted(T{});"},
    {'S', "{ Counted *$V = nullptr; try { $V = new Counted($E); } catch (...) "
          "{} delete $V; }"},
    {'S', "{ T *$V = nullptr; try { $V = new T[2 + coin()]{$E, $E}; } catch "
          "(...) {} delete[] $V; }"},
    {'S', "delete[] new Loud[1];"},
    {'S', "delete static_cast<Top *>(new Diamond(*Pair().A.begin()));"},
    {'S', "if ($B) { $S } else { $S }"},
    {'S', "if (T $V = $E) { $S }"},
    {'S', "if ($B) return $E;"},
    {'S', "if (due()) throw $E;"},
    {'S', "try { $S $S } catch (int) { $S }"},
    {'S', "try { $S } catch (T $V) { throw; }"},
    {'S', "for (const T &$V : $E) { $L }"},
    {'S', "while (T $V = $E) { $L }"},
    {'S', "for (T $V; T $V_ = $E; (void)$E) { $L }"},
    {'S', "switch (T $V = $E; int($B)) { case 0: { $S } default: { $S } }"},
    {'S', "{ { $S if ($B) goto $V; $S } $V:; }"},
    {'S', "{ $S $S }"},

    {'L', "tick();"},
    {'L', "$S $L"},
    {'L', "T $V = $E; if ($B) break; $S"},
    {'L', "T $V = $E; if ($B) continue; $S"},
    {'L', "Pair $V{$E, ({ if ($B) break; $E; })};"},
    {'L', "T $V[] = {$E, ({ if ($B) continue; $E; })};"}};

namespace {
class LifetimeWriter {
public:
  explicit LifetimeWriter(Choices &Random) : Random(Random) {
    // Programs that each use a few rules tell the faults apart.
    for (size_t Left = std::size(Rules); Left; --Left)
      Weights.push_back(Random.pick({0, 0, 0, 1, 1, 4}));
  }

  std::string expand(char Kind, unsigned Depth);

private:
  Choices &Random;
  SmallVector<unsigned> Weights;
  unsigned Names = 0;
};
} // namespace

std::string LifetimeWriter::expand(char Kind, unsigned Depth) {
  SmallVector<unsigned> Own;
  bool IsFirst = true;
  for (auto [Row, Weight] : zip(Rules, Weights))
    Own.push_back(Row.Kind != Kind                ? 0
                  : std::exchange(IsFirst, false) ? 2
                  : Depth                         ? Weight
                                                  : 0);
  std::string Text, Name = "v" + utostr(Names++);
  StringRef Rest = Rules[Random.weighted(Own)].Text;
  for (size_t At = 0; (At = Rest.find('$')) != StringRef::npos;
       Rest = Rest.drop_front(At + 2)) {
    Text += Rest.take_front(At);
    Text +=
        Rest[At + 1] == 'V' ? Name : expand(Rest[At + 1], Random.below(Depth));
  }
  return Text + Rest.str();
}

std::string dissent::writeLifetimes(Choices &Random) {
  LifetimeWriter Writer(Random);
  std::string Test = "static T test() {\n";
  for (int64_t Left = Random.between(1, 3); Left; --Left)
    Test += "  " + Writer.expand('S', Random.between(2, 4)) + "\n";
  Test += "  return " + Writer.expand('E', Random.below(3)) + ";\n}\n";
  std::string Text = Prelude.str();
  for (auto [Name, Definition] : Helpers)
    if (StringRef(Test).contains(Name))
      Text += (Definition + "\n").str();
  return Text + Test + Driver.str();
}
