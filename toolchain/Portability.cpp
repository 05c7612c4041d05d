//===- Portability.cpp - Where two compilers may rightly differ -----------===//

#include "toolchain/Portability.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

/// \p C, and those of its companions that are source.
static std::vector<Case> filesOf(const Case &C) {
  std::vector<Case> All;
  All.push_back(C.withSource(C.Source));
  for (const Companion &Other : C.Companions)
    if (std::optional<Case> File = expectedToOptional(readCase(Other.Path, ""));
        File && !File->Source.empty())
      All.push_back(std::move(*File));
  return All;
}

static Compiled askClang(const Compiler &Tools, const Case &File,
                         const Setup &How, const Flags &Question) {
  Flags Arguments = driverArguments(Tools.withoutPlugins(), How);
  append_range(Arguments, Question);
  return compileSource(Tools, File, Arguments);
}

static std::string ownText(const Compiler &Tools, const Case &C) {
  std::string Text;
  for (const Case &File : filesOf(C)) {
    Text += File.Source;
    for (const std::string &Header : prerequisitesIn(
             askClang(Tools, File, C.Options, {"-E", "-MM"}).Output))
      Text += expectedToOptional(readFile(Header)).value_or("");
  }
  return Text;
}

StringRef dissent::findInSource(const Compiler &Tools, const Case &C,
                                StringRef Words) {
  std::string Text = ownText(Tools, C);
  for (StringRef Word : split(Words, ' '))
    if (StringRef(Text).contains(Word))
      return Word;
  return "";
}

namespace {
/// A line of Clang's dump of its tree.
struct Node {
  size_t Depth;
  StringRef Kind, Text;
  /// Where it starts, as far as the dump says.
  unsigned Line;
  /// Of its operands: how many have effects, and how many others read memory.
  unsigned Acting = 0, Reading = 0;
  bool Increments = false;
  /// It holds a bit-field or an enumerator, whose types are not settled.
  bool HasOpenType = false;

  bool has(StringRef Words) const {
    return any_of(split(Words, ' '),
                  [&](StringRef Word) { return Text.contains(Word); });
  }
  bool isOperator(StringRef Signs) const {
    return Kind.contains("Operator") && has(Signs);
  }
  bool acts() const {
    return Kind.ends_with("CallExpr") || isOperator("'=' '++' '--'") ||
           listsName("CompoundAssignOperator CXXConstructExpr "
                     "CXXTemporaryObjectExpr CXXNewExpr CXXDeleteExpr "
                     "CXXThrowExpr CXXBindTemporaryExpr CXXDefaultArgExpr "
                     "VAArgExpr AtomicExpr "
                     "StmtExpr CoawaitExpr CoyieldExpr",
                     Kind);
  }
  bool hasOpenOrder(bool IsC, bool OrdersShifts) const;
  /// What it is, if its value is up to the compiler for another reason; or "".
  StringRef openConstruct(bool IsC) const;
};

/// Follows the places in a dump, each of which says only what has changed.
struct Cursor {
  void readPlaces(StringRef Text);

  StringRef File;
  unsigned Line = 0;
  /// Of the last text.
  unsigned FirstLine = 0;
  bool TouchesOwnFile = false;
};
} // namespace

bool Node::hasOpenOrder(bool IsC, bool OrdersShifts) const {
  if (isOperator("'&&' '||' ','") || (OrdersShifts && isOperator("'<<' '>>'")))
    return false;
  // An assignment touches its left side without any sign of a read.
  if (Kind == "CompoundAssignOperator" ? Acting
                                       : isOperator("'='") && Increments)
    return true;
  bool IsUnordered =
      Kind.ends_with("CallExpr") ||
      listsName("BinaryOperator ArraySubscriptExpr", Kind) ||
      (listsName("CXXConstructExpr CXXTemporaryObjectExpr", Kind) &&
       !Text.contains("' list")) ||
      (IsC && Kind == "InitListExpr");
  return IsUnordered && Acting && Acting + Reading > 1;
}

StringRef Node::openConstruct(bool IsC) const {
  if (IsC && has("long __int128") && Text.contains(" bitfield"))
    return "the type of the wide bit-field";
  if (Kind == "UnaryExprOrTypeTraitExpr" && HasOpenType)
    return "the size";
  if (has("<PointerToIntegral>") && has("__int128 _BitInt"))
    return "the widening of the pointer";
  // The bounds of an array show only in its type.
  static const Regex ActingBound(R"(\[[^]]*(\(|\+\+|--|=)[^]]*\])");
  return Text.contains('[') && ActingBound.match(Text)
             ? "the order of the array's bounds"
             : "";
}

void Cursor::readPlaces(StringRef Text) {
  FirstLine = 0;
  TouchesOwnFile = false;
  for (StringRef Word : split(Text.split('\'').first, ' ')) {
    auto [Before, Column] = Word.trim("<>,").rsplit(':');
    auto [Name, Number] = Before.rsplit(':');
    if (Column.empty() || !all_of(Column, isDigit))
      continue;
    if (to_integer(Number, Line) && Name != "line")
      File = Name;
    FirstLine = FirstLine ? FirstLine : Line;
    TouchesOwnFile |= !isSystemHeader(File);
  }
}

static std::string findOpenExpression(StringRef Dump, bool IsC,
                                      bool OrdersShifts) {
  std::vector<Node> Open;
  Cursor At;
  bool IsOwn = false;
  // The empty line at the end closes all.
  for (StringRef Text : split(Dump, '\n')) {
    size_t Depth = std::min(Text.find_first_not_of(" |`-"), Text.size());
    for (; !Open.empty() && Open.back().Depth >= Depth; Open.pop_back()) {
      const Node &Done = Open.back();
      if (Done.hasOpenOrder(IsC, OrdersShifts))
        return "the order of evaluation on line " + utostr(Done.Line) +
               " is left open";
      if (StringRef What = Done.openConstruct(IsC); !What.empty())
        return What.str() + " on line " + utostr(Done.Line) +
               " is left to the compiler";
      if (Open.size() < 2)
        continue;
      Node &Parent = Open.end()[-2];
      bool Acts = Done.Acting || Done.acts();
      Parent.Acting += Acts;
      Parent.HasOpenType |=
          Done.HasOpenType || Done.has("bitfield EnumConstant");
      Parent.Reading += !Acts && (Done.Reading || Done.has("<LValueToRValue>"));
      Parent.Increments |= Done.Increments || Done.isOperator("'++' '--'");
    }
    At.readPlaces(Text);
    constexpr size_t TopLevel = 2;
    if (Depth <= TopLevel)
      IsOwn = At.TouchesOwnFile;
    if (IsOwn && Text.substr(Depth).starts_with("CoroutineBodyStmt "))
      return "a coroutine's frame, and when its result is converted, are left "
             "to the compiler";
    if (IsOwn)
      Open.push_back(
          {Depth, Text.substr(Depth).split(' ').first, Text, At.FirstLine});
  }
  return "";
}

std::string dissent::findOpenExpression(const Compiler &Tools, const Case &C) {
  if (Regex("#[ \t]*define([^\n]|\\\\\n)*[^#\n]#[^#]").match(ownText(Tools, C)))
    return "a macro may make a string of what the compiler's headers spell";
  for (const Case &File : filesOf(C)) {
    Compiled Dump = askClang(
        Tools, File, C.Options,
        {"-fsyntax-only", "-fno-color-diagnostics", "-Xclang", "-ast-dump"});
    if (!Dump.succeeded())
      return "Clang does not show its tree, so an order of evaluation may be "
             "open";
    bool IsC = File.Format->Name == "c";
    bool IsBefore17 =
        any_of(valuesAfter(C.Options.DriverFlags, "-std="), [](StringRef Name) {
          return listsName("98 03 0x 11 1y 14", Name.take_back(2));
        });
    if (std::string Found =
            ::findOpenExpression(Dump.Output, IsC, !IsC && !IsBefore17);
        !Found.empty())
      return Found;
  }
  return "";
}
