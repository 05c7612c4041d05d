//===- Records.cpp - Structures across calls ------------------------------===//
//
// Clang classifies a structure once for a call, and once more for va_arg, and
// copies it through registers of other types. Scalars before it use up some or
// all of those.
//
//===----------------------------------------------------------------------===//

#include "generators/lowering/Lowering.h"

using namespace dissent;

namespace {
/// A type, and how to reach each number in a value of it.
struct Shape {
  struct Leaf {
    std::string Path;
    /// It holds any number below 1 << Bits.
    unsigned Bits;
  };
  std::string Name;
  std::vector<Leaf> Leaves;
};

class RecordWriter {
public:
  explicit RecordWriter(Choices &Random) : Random(Random) {}
  std::string write();

private:
  Shape scalar();
  Shape record(unsigned Depth);
  void addField(Shape &Whole, std::string &Body, unsigned Depth);
  /// Statements that give \p Name its numbers, and a test of those.
  std::pair<std::string, std::string> fill(const Shape &Of, StringRef Name);

  Choices &Random;
  std::string Types;
  unsigned Names = 0;
  /// Of the arguments from here on.
  bool IsVariadic = false;
};
} // namespace

/// Each is passed through `...` as it is.
static constexpr std::pair<StringLiteral, unsigned> Unpromoted[] = {
    {"int", 30},
    {"long", 60},
    {"double", 50},
    {"long double", 60},
    {"__int128", 60}};
static constexpr std::pair<StringLiteral, unsigned> Narrow[] = {
    {"bool", 1}, {"char", 7}, {"short", 15}, {"float", 20}};

Shape RecordWriter::scalar() {
  auto [Name, Bits] = Random.chance(50)
                          ? Random.pick(Narrow)
                          : Unpromoted[Random.weighted({6, 4, 6, 1, 1})];
  return {Name.str(), {{"", Bits}}};
}

void RecordWriter::addField(Shape &Whole, std::string &Body, unsigned Depth) {
  std::string Name = "f" + utostr(Names++);
  if (Random.chance(20)) {
    auto [Base, Widest] = Random.pick<std::pair<StringRef, unsigned>>(
        {{"char", 8}, {"short", 16}, {"int", 32}, {"long", 64}});
    bool IsNamed = Random.chance(70);
    unsigned Width =
        IsNamed || Random.chance(50) ? Random.between(1, Widest) : 0;
    Body +=
        formatv(" unsigned {0} {1} : {2};", Base, IsNamed ? Name : "", Width);
    if (IsNamed)
      Whole.Leaves.push_back({"." + Name, std::min(Width, 30U)});
    return;
  }
  Shape Part = Depth && Random.chance(35) ? record(Depth - 1) : scalar();
  int Count = Random.chance(80) ? -1 : Random.pick({0, 1, 2, 3});
  Body += formatv(" {0}{1} {2}{3};",
                  Part.Leaves.empty() && Count < 0 && Random.chance(50)
                      ? "[[no_unique_address]] "
                      : "",
                  Part.Name, Name, Count < 0 ? "" : "[" + itostr(Count) + "]");
  for (int Index = 0; Index < std::abs(Count); ++Index)
    for (const Shape::Leaf &Each : Part.Leaves)
      Whole.Leaves.push_back({"." + Name +
                                  (Count < 0 ? "" : "[" + itostr(Index) + "]") +
                                  Each.Path,
                              Each.Bits});
}

Shape RecordWriter::record(unsigned Depth) {
  Shape Whole{"S" + utostr(Names++)};
  bool IsUnion = Random.chance(15);
  std::string Base, Body;
  // Clang takes only a standard layout through `...`.
  if (Depth && !IsUnion && !IsVariadic && Random.chance(15))
    if (Shape Parent = record(Depth - 1); !Parent.Name.starts_with("U")) {
      Base = " : " + Parent.Name;
      Whole.Leaves = Parent.Leaves;
    }
  if (IsUnion)
    Whole.Name[0] = 'U';
  for (int Left = Random.pick({0, 1, 1, 2, 2, 2, 3, 4}); Left; --Left) {
    // Only the first member of a union is used.
    Shape Unused;
    addField(IsUnion && !Body.empty() ? Unused : Whole, Body, Depth);
  }
  // No alignment may be less than that of a member.
  if (Random.chance(12))
    Body += formatv(" alignas({0}) char f{1}[{2}];",
                    Random.pick({8, 16, 32, 64}), Names++, IsUnion ? 1 : 0);
  Types += formatv("{0} {1}{2} {{{3} };\n", IsUnion ? "union" : "struct",
                   Whole.Name, Base, Body);
  return Whole;
}

std::pair<std::string, std::string> RecordWriter::fill(const Shape &Of,
                                                       StringRef Name) {
  std::string Fills = formatv("  {0} {1} = {{};", Of.Name, Name), Test = "true";
  for (const Shape::Leaf &Each : Of.Leaves) {
    uint64_t Number = Random.word() >> (64 - Each.Bits) | 1;
    Fills += formatv(" {0}{1} = {2};", Name, Each.Path, Number);
    Test += formatv(" && {0}{1} == {2}", Name, Each.Path, Number);
  }
  return {Fills + "\n", Test};
}

std::string RecordWriter::write() {
  std::string Fills, Fetches, Tests;
  std::vector<std::string> Parameters = {"int first"}, Arguments = {"0"};
  std::string LastNamed = "first";
  unsigned FloatPercent = Random.pick({0, 50, 100});
  for (int64_t Left = Random.between(1, 10); Left; --Left) {
    IsVariadic |= Random.chance(25);
    Shape Own;
    if (Left == 1 || Random.chance(30)) {
      Own = record(Random.below(3));
    } else {
      auto [Name, Bits] = Unpromoted[Random.chance(FloatPercent)
                                         ? 2
                                         : Random.weighted({6, 6, 0, 1, 1})];
      Own = {Name.str(), {{"", Bits}}};
    }
    std::string Name = "a" + utostr(Arguments.size());
    auto [Fill, Test] = fill(Own, Name);
    Fills += Fill;
    Tests += "  Faults += !(" + Test + ");\n";
    Arguments.push_back(Name);
    if (IsVariadic) {
      Fetches +=
          formatv("  {0} {1} = __builtin_va_arg(List, {0});\n", Own.Name, Name);
    } else {
      Parameters.push_back(Own.Name + " " + Name);
      LastNamed = Name;
    }
  }
  if (IsVariadic) {
    Parameters.emplace_back("...");
    Fetches = "  __builtin_va_list List;\n  __builtin_va_start(List, " +
              LastNamed + ");\n" + Fetches + "  __builtin_va_end(List);\n";
  }
  Shape Result = record(Random.below(3));
  auto [Fill, Test] = fill(Result, "result");
  std::string Head =
      formatv("{0} callee({1})", Result.Name, join(Parameters, ", "));
  return Types + "extern int Faults;\n" + Head + ";\n" +
         inTwoUnits(
             formatv("int Faults;\nint main() {{\n{0}  {1} result = "
                     "callee({2});\n  return Faults || !({3});\n}\n",
                     Fills, Result.Name, join(Arguments, ", "), Test),
             formatv("__attribute__((noinline)) {0} {{\n{1}{2}{3}  return "
                     "result;\n}\n",
                     Head, Fetches, Tests, Fill));
}

std::string dissent::writeRecords(Choices &Random) {
  return RecordWriter(Random).write();
}
