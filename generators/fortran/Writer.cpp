//===- Writer.cpp - Fortran source for tests ------------------------------===//
//
// Each test is an external subroutine, and all that it calls are its internal
// procedures. That holds for a test on its own too: the variables of a main
// program are static, so a failure seen among other tests could vanish there.
//
//===----------------------------------------------------------------------===//

#include "generators/fortran/Builtins.h"
#include "generators/fortran/Evaluator.h"
#include "generators/fortran/Fortran.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

namespace {
using Lines = std::vector<std::string>;

/// A test or one of its procedures.
struct Unit {
  /// The entities of each type and attributes, which share a line.
  MapVector<std::string, Lines, std::map<std::string, unsigned>> Declared;
  Lines Body;

  void declare(const std::string &Attributes, const std::string &Entity) {
    if (!is_contained(Declared[Attributes], Entity))
      Declared[Attributes].push_back(Entity);
  }
  Lines declarations() const {
    Lines All;
    for (const auto &[Attributes, Entities] : Declared)
      All.push_back(Attributes + " :: " + join(Entities, ", "));
    return All;
  }
};

class Writer {
public:
  explicit Writer(const Tree &T) : T(T) {}
  /// All between the first line and the last of the test's program unit.
  Lines write();

private:
  std::string text(const Node &N);
  std::string list(ArrayRef<Node> Nodes);
  std::string range(const Node &N, StringRef Separator);
  std::string operation(const Builtin &Row, const Node &N);
  std::string intrinsic(const Node &N);
  std::string procedure(const Node &N);
  std::string parallelHeader(const Node &N);
  std::string associations(const Node &N);
  std::string printing(const Node &N);
  std::string allocation(const Node &N);
  void emit(const std::string &Line);
  void nested(const Node &Block);
  void construct(const std::string &Head, const Node &Block, StringRef End);
  void compactConstruct(const std::string &Head, const Node &Block,
                        StringRef End);
  void where(const Node &N);
  void statement(const Node &N);
  Lines typeDefinitions() const;

  const Tree &T;
  Unit Current;
  unsigned Indent = 0, ProcedureCount = 0;
  Lines Procedures;
  bool HidesNumbers = false;
};
} // namespace

static void appendIndented(Lines &To, const Lines &From) {
  for (const std::string &Line : From)
    To.push_back("  " + Line);
}

/// \p AnyLength stands for the length of a character that declares none.
static std::string typeName(const Declaration &Decl, StringRef AnyLength) {
  switch (Decl.Ty) {
  case DataType::Integer:
    return "integer";
  case DataType::Real:
    return "real";
  case DataType::Logical:
    return "logical";
  case DataType::Character:
    return "character(" +
           (Decl.Length ? itostr(Decl.Length) : AnyLength.str()) + ")";
  case DataType::Record:
    return "type(rec)";
  case DataType::Box:
    return "type(box)";
  case DataType::Unlimited:
    return "class(*)";
  }
  llvm_unreachable("unknown type");
}

static const char *storageAttribute(Storage Kept) {
  switch (Kept) {
  case Storage::Fixed:
  case Storage::AssumedShape:
    return "";
  case Storage::Allocatable:
    return ", allocatable";
  case Storage::Pointer:
    return ", pointer";
  case Storage::Contiguous:
    return ", contiguous";
  case Storage::ByValue:
    return ", value";
  }
  llvm_unreachable("unknown storage");
}

static std::string attributes(const Declaration &Decl, bool IsDummy) {
  return typeName(Decl, IsDummy ? "*" : ":") + storageAttribute(Decl.Kept) +
         (Decl.IsTarget ? ", target" : "");
}

static std::string withBounds(const Declaration &Decl, Storage Kept) {
  Lines Bounds;
  for (auto [Low, Extent] : zip(Decl.Lower, Decl.Extents)) {
    std::string From = Low == 1 ? "" : itostr(Low) + ":";
    if (Kept == Storage::Fixed)
      Bounds.push_back(From + itostr(Low + Extent - 1));
    else if (Kept == Storage::Allocatable || Kept == Storage::Pointer ||
             Low == 1)
      Bounds.push_back(":");
    else
      Bounds.push_back(From);
  }
  return Decl.Name + (Bounds.empty() ? "" : "(" + join(Bounds, ", ") + ")");
}

static std::string literalText(const Node &N) {
  switch (N.Decl.Ty) {
  case DataType::Character:
    return "'" + N.Name + "'";
  case DataType::Logical:
    return N.Number ? ".true." : ".false.";
  case DataType::Real:
    return itostr(N.Number) + ".0";
  default:
    return itostr(N.Number);
  }
}

static StringRef derivedName(DataType Ty) {
  return Ty == DataType::Box ? "box" : "rec";
}

static const char *memberName(Member Selected) {
  switch (Selected) {
  case Member::RecordScalar:
    return "k";
  case Member::RecordVector:
    return "v";
  case Member::BoxVector:
    return "c";
  }
  llvm_unreachable("unknown member");
}

static Precedence precedence(const Node &N) {
  using enum Precedence;
  if (N.Is == Op::Literal || N.Is == Op::Hidden)
    return (N.Is == Op::Hidden ? N.Number : N.Number < 0) ? Sum : Primary;
  return N.Is == Op::Builtin ? builtinNamed(N.Name).Binds : Primary;
}

std::string Writer::list(ArrayRef<Node> Nodes) {
  Lines Items;
  for (const Node &N : Nodes)
    if (N.isPresent())
      Items.push_back(text(N));
  return join(Items, ", ");
}

std::string Writer::range(const Node &N, StringRef Separator) {
  std::string Text;
  if (N.Is == Op::Range) {
    Current.declare("integer", N.Name);
    Text = N.Name + " = ";
  }
  Text += text(N.Kids[0]) + Separator.str();
  Text += text(N.Kids[1]);
  return N.Kids[2].isPresent() ? Text + Separator.str() + text(N.Kids[2])
                               : Text;
}

std::string Writer::operation(const Builtin &Row, const Node &N) {
  auto Operand = [&](const Node &Kid, bool IsEnclosed) {
    return IsEnclosed ? "(" + text(Kid) + ")" : text(Kid);
  };
  const Node &First = N.Kids.front(), &Last = N.Kids.back();
  if (Row.isParentheses())
    return Operand(First, /*IsEnclosed=*/true);
  std::string Left = N.Kids.size() == 1
                         ? ""
                         : Operand(First, precedence(First) < Row.Binds) + " ";
  return Left + N.Name + " " + Operand(Last, precedence(Last) <= Row.Binds);
}

std::string Writer::intrinsic(const Node &N) {
  const Builtin &Row = builtinNamed(N.Name);
  if (Row.isOperator())
    return operation(Row, N);
  Lines Arguments;
  for (auto [Formal, Kid] : zip(Row.Parameters, N.Kids))
    if (Kid.isPresent())
      Arguments.push_back(
          (Formal.IsOptional ? Formal.Keyword.str() + "=" : "") + text(Kid));
  return N.Name + "(" + join(Arguments, ", ") + ")";
}

/// Defines the procedure that \p N calls, and gives the reference to it.
std::string Writer::procedure(const Node &N) {
  bool IsFunction = N.Is != Op::Call;
  std::string Name = (IsFunction ? "f" : "s") + utostr(++ProcedureCount);
  std::string Reference = Name + "(" + list(N.head()) + ")";
  SaveAndRestore Caller(Current, Unit());
  SaveAndRestore Margin(Indent, 0u);
  Lines Dummies;
  for (const Node &Bind : N.head()) {
    Dummies.push_back(Bind.Decl.Name);
    Current.declare(attributes(Bind.Decl, true) +
                        (IsFunction ? ", intent(in)" : ""),
                    withBounds(Bind.Decl, Bind.Decl.Kept));
  }
  std::string Prefix, Kind = IsFunction ? "function" : "subroutine";
  if (IsFunction) {
    Declaration Result = N.Decl;
    Result.Name = Name;
    Prefix = N.Is == Op::Elemental ? "elemental " : "pure ";
    if (Result.Kept == Storage::Fixed && Result.Extents.empty())
      Prefix += typeName(Result, "") + " ";
    else
      Current.declare(attributes(Result, false),
                      withBounds(Result, Result.Kept));
    emit(Name + " = " + text(N.Kids.back()));
  } else {
    statement(N.Kids.back());
  }
  Procedures.push_back(Prefix + Kind + " " + Name + "(" + join(Dummies, ", ") +
                       ")");
  appendIndented(Procedures, Current.declarations());
  appendIndented(Procedures, Current.Body);
  Procedures.push_back("end " + Kind);
  return Reference;
}

std::string Writer::text(const Node &N) {
  switch (N.Is) {
  case Op::Literal:
    return literalText(N);
  case Op::Hidden:
    HidesNumbers = true;
    return !N.Number ? "zero"
                     : (N.Number < 0 ? "zero - " : "zero + ") +
                           itostr(std::abs(N.Number));
  case Op::Name:
    return N.Name;
  case Op::Section:
    return N.Kids[0].Name + "(" + list(ArrayRef(N.Kids).drop_front()) + ")";
  case Op::Component: {
    std::string Whole = text(N.Kids[0]) + "%" + memberName(N.Selected);
    return N.Kids[1].isPresent() ? Whole + "(" + text(N.Kids[1]) + ")" : Whole;
  }
  case Op::Substring: {
    Lines Parts = {text(N.Kids[0]), text(N.Kids[1]), text(N.Kids[2])};
    return Parts[0] + "(" + Parts[1] + ":" + Parts[2] + ")";
  }
  case Op::Constructor: {
    std::string Type = N.Decl.Ty >= DataType::Record
                           ? derivedName(N.Decl.Ty).str()
                           : typeName(N.Decl, "");
    if (N.Kids.empty())
      return "[" + Type + " ::]";
    return "[" + (N.Decl.Length ? Type + " :: " : "") + list(N.Kids) + "]";
  }
  case Op::Structure:
    return derivedName(N.Decl.Ty).str() + "(" + list(N.Kids) + ")";
  case Op::Builtin:
    return intrinsic(N);
  case Op::Function:
  case Op::Elemental:
    return procedure(N);
  case Op::Triplet:
  case Op::Range:
    return range(N, ":");
  case Op::ImpliedDo: {
    std::string Item = text(N.Kids[1]);
    return "(" + Item + ", " + range(N.Kids[0], ", ") + ")";
  }
  case Op::Bind:
    return text(N.Kids[0]);
  default:
    return "";
  }
}

std::string Writer::parallelHeader(const Node &N) {
  return "(" + list(N.head()) + ")";
}

std::string Writer::associations(const Node &N) {
  Lines Items;
  for (const Node &Bind : N.head())
    Items.push_back(Bind.Decl.Name + " => " + text(Bind));
  return "(" + join(Items, ", ") + ")";
}

std::string Writer::printing(const Node &N) {
  std::string Items = text(N.Kids[0]), Edit = "i0";
  if (N.Decl.Ty == DataType::Logical) {
    Edit = "l1";
  } else if (N.Decl.Ty == DataType::Character) {
    Edit = "a,\"|\"";
  } else if (N.Decl.Ty == DataType::Real) {
    // The sign of a zero is up to the processor.
    Items = "int(" + Items + ")";
  } else if (N.Decl.Ty == DataType::Box && !N.Number) {
    Items = formatv("size({0}%c), {0}%c", Items);
  } else if (N.Decl.Ty == DataType::Box) {
    Current.declare("integer", "j");
    Items = formatv("(size({0}(j)%c), {0}(j)%c, j = lbound({0}, 1), "
                    "ubound({0}, 1))",
                    Items);
  }
  return "print '(*(" + Edit + ",:,1x))', " + Items;
}

std::string Writer::allocation(const Node &N) {
  auto Decl = find_if(T.Variables, [&](const Declaration &D) {
    return D.Name == N.Kids[0].Name;
  });
  return "allocate (" + withBounds(*Decl, Storage::Fixed) + ")";
}

void Writer::emit(const std::string &Line) {
  Current.Body.push_back(std::string(2 * Indent, ' ') + Line);
}

void Writer::nested(const Node &Block) {
  SaveAndRestore Deeper(Indent, Indent + 1);
  statement(Block);
}

void Writer::construct(const std::string &Head, const Node &Block,
                       StringRef End) {
  emit(Head);
  nested(Block);
  emit("end " + End.str());
}

/// WHERE and FORALL take one line if they hold one assignment.
void Writer::compactConstruct(const std::string &Head, const Node &Block,
                              StringRef End) {
  if (Block.Kids.size() != 1 || Block.Kids[0].Is != Op::Assign)
    return construct(Head, Block, End);
  statement(Block);
  Current.Body.back().insert(2 * Indent, Head + " ");
}

void Writer::where(const Node &N) {
  if (N.Kids.size() == 1)
    return compactConstruct("where (" + text(N.Kids[0].Kids[0]) + ")",
                            N.Kids[0].Kids[1], "where");
  for (auto [Index, Clause] : enumerate(N.Kids)) {
    const Node &Mask = Clause.Kids[0];
    emit((Index ? "elsewhere" : "where") +
         (Mask.isPresent() ? " (" + text(Mask) + ")" : ""));
    nested(Clause.Kids[1]);
  }
  emit("end where");
}

void Writer::statement(const Node &N) {
  switch (N.Is) {
  case Op::Block:
    for (const Node &Kid : N.Kids)
      statement(Kid);
    return;
  case Op::Allocate:
    return emit(allocation(N));
  case Op::Print:
    return emit(printing(N));
  case Op::Where:
    return where(N);
  case Op::Forall:
    return compactConstruct("forall " + parallelHeader(N), N.Kids.back(),
                            "forall");
  case Op::Concurrent:
    return construct("do concurrent " + parallelHeader(N), N.Kids.back(), "do");
  case Op::Do:
    return construct("do " + range(N.Kids[0], ", "), N.Kids.back(), "do");
  case Op::Associate:
    return construct("associate " + associations(N), N.Kids.back(),
                     "associate");
  case Op::SelectType:
    emit("select type " + associations(N));
    return construct("type is (integer)", N.Kids.back(), "select");
  case Op::Call:
    return emit("call " + procedure(N));
  default: {
    std::string Left = text(N.Kids[0]);
    emit(Left + (N.Is == Op::Point ? " => " : " = ") + text(N.Kids[1]));
  }
  }
}

Lines Writer::typeDefinitions() const {
  auto Uses = [&](DataType Ty) {
    return any_of(T.Variables,
                  [&](const Declaration &D) { return D.Ty == Ty; }) ||
           contains(T.Body, [&](const Node &N) { return N.Decl.Ty == Ty; });
  };
  Lines Text;
  if (Uses(DataType::Record)) {
    Text = {"type rec", "  integer :: k, v(" + itostr(T.RecordExtent) + ")",
            "end type"};
    if (any_of(T.Variables,
               [](const Declaration &D) { return !D.Partner.empty(); }))
      Text.insert(Text.begin() + 1, "  sequence");
  }
  if (Uses(DataType::Box))
    append_range(
        Text, Lines{"type box", "  integer, allocatable :: c(:)", "end type"});
  return Text;
}

Lines Writer::write() {
  Lines Shared;
  for (const Declaration &Decl : T.Variables) {
    Current.declare(attributes(Decl, false), withBounds(Decl, Decl.Kept));
    if (!Decl.Partner.empty())
      Shared.push_back(formatv("({0}({1}), {2})", Decl.Partner,
                               Decl.PartnerElement, Decl.Name));
  }
  statement(T.Body);
  // Pure procedures may not read a volatile variable, so this is none.
  if (HidesNumbers) {
    Current.declare("integer", "zero");
    Current.Body.insert(Current.Body.begin(),
                        "zero = command_argument_count()");
  }
  Lines Text = {"  implicit none"};
  appendIndented(Text, typeDefinitions());
  appendIndented(Text, Current.declarations());
  if (!Shared.empty())
    Text.push_back("  equivalence " + join(Shared, ", "));
  if (T.IsSaved)
    Text.push_back("  save");
  appendIndented(Text, Current.Body);
  if (!Procedures.empty())
    Text.push_back("contains");
  appendIndented(Text, Procedures);
  return Text;
}

/// Continues lines that are longer than the standard allows. The second "&"
/// makes that safe even inside a character literal.
static std::string continued(const Lines &Text) {
  constexpr size_t MaxColumns = 132;
  std::string Source;
  for (std::string Line : Text) {
    while (Line.size() > MaxColumns) {
      size_t Cut = Line.rfind(' ', MaxColumns - 2) + 1;
      Source += Line.substr(0, Cut) + "&\n";
      Line.replace(0, Cut, "      &");
    }
    Source += Line + "\n";
  }
  return Source;
}

Program fortran::writeProgram(ArrayRef<Test> Tests) {
  Program Written;
  Lines Main = {"program p"}, Subroutines;
  for (auto [Index, T] : enumerate(Tests)) {
    std::string Number = utostr(Index);
    if (Tests.size() > 1) {
      Main.push_back("  print '(a)', '# " + Number + "'");
      Main.push_back("  flush (6)");
      Written.Expected += "# " + Number + "\n";
    }
    Written.Expected += evaluate(*T).Output;
    Main.push_back("  call test" + Number);
    Subroutines.push_back("subroutine test" + Number);
    append_range(Subroutines, Writer(*T).write());
    Subroutines.push_back("end subroutine");
  }
  Main.push_back("end program");
  Written.Source = continued(Main) + continued(Subroutines);
  return Written;
}
