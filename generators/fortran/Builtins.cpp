//===- Builtins.cpp - Operators and intrinsic functions -------------------===//

#include "generators/fortran/Builtins.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace dissent;
using namespace dissent::fortran;

using Answer = std::optional<Data>;

Parameter::Parameter(const char *Spelling)
    : Keyword(Spelling), IsOptional(Keyword.consume_back("?")),
      Is(StringSwitch<Role>(Keyword)
             .Case("divisor", Role::Divisor)
             .Case("code", Role::Code)
             .Case("letter", Role::Letter)
             .Case("head", Role::Head)
             .Case("value", Role::Value)
             .Case("dim", Role::Dim)
             .Case("mask", Role::Mask)
             .Case("back", Role::Back)
             .Case("boundary", Role::Boundary)
             .Case("pad", Role::Pad)
             .Case("vector", Role::Vector)
             .Case("shape", Role::Extents)
             .Case("order", Role::Order)
             .Cases({"shift", "ncopies"}, Role::Count)
             .Default(Role::Plain)) {}

DataType Parameter::type(DataType First) const {
  using enum Role;
  if (Is == Mask || Is == Back)
    return DataType::Logical;
  return is_contained({Dim, Count, Extents, Order}, Is) ? DataType::Integer
                                                        : First;
}

const Data *Operands::find(Role Wanted) const {
  for (auto [Formal, Argument] : zip(Of.Parameters, Given))
    if (Argument && Formal.Is == Wanted)
      return &*Argument;
  return nullptr;
}

/// The shorter of two characters is padded with blanks.
static int compareScalars(Scalar Left, Scalar Right) {
  size_t Width = std::max(Left.size(), Right.size());
  Left.resize(Width, ' ');
  Right.resize(Width, ' ');
  return Left < Right ? -1 : Left != Right;
}

template <typename Fn> static Answer unary(const Operands &A) {
  return Data::of(Fn()(A[0].number()));
}

template <typename Fn> static Answer binary(const Operands &A) {
  return Data::of(Fn()(A[0].number(), A[1].number()));
}

template <typename Fn> static Answer division(const Operands &A) {
  return A[1].number() ? binary<Fn>(A) : std::nullopt;
}

template <typename Fn> static Answer relation(const Operands &A) {
  return Data::of(Fn()(compareScalars(A[0].at(0), A[1].at(0)), 0));
}

template <int Sign> static Answer extreme(const Operands &A) {
  return A[compareScalars(A[1].at(0), A[0].at(0)) == Sign];
}

/// The bits of a negative number are up to the processor.
template <auto Compute> static Answer bitwise(const Operands &A) {
  for (const std::optional<Data> &Argument : A.Given)
    if (Argument &&
        any_of(Argument->Elements, [](const Scalar &S) { return S[0] < 0; }))
      return std::nullopt;
  return Compute(A);
}

static Answer same(const Operands &A) { return A[0]; }
static Answer choose(const Operands &A) { return A[!A[2].number()]; }

static Answer magnitude(const Operands &A) {
  return Data::of(std::abs(A[0].number()));
}

static Answer modulo(const Operands &A) {
  int64_t P = A[1].number();
  return P ? Answer(Data::of((A[0].number() % P + P) % P)) : std::nullopt;
}

static Answer concatenate(const Operands &A) {
  Data Joined = A[0];
  Joined.Elements[0].append(A[1].at(0));
  return Joined;
}

static Answer letter(const Operands &A) {
  int64_t Code = A[0].number();
  return Code >= 'a' && Code <= 'z' ? Answer(A[0]) : std::nullopt;
}

static Answer code(const Operands &A) {
  return A[0].Width == 1 ? Answer(A[0]) : std::nullopt;
}

static Answer trimmedLength(const Operands &A) {
  ArrayRef<int64_t> Text = A[0].at(0);
  while (!Text.empty() && Text.back() == ' ')
    Text = Text.drop_back();
  return Data::of(Text.size());
}

static Answer adjustRight(const Operands &A) {
  Data Moved = A[0];
  Scalar &Text = Moved.Elements[0];
  std::rotate(Text.begin(), Text.begin() + trimmedLength(A)->number(),
              Text.end());
  return Moved;
}

/// DIM, counting from 0, if it is one of the first \p Rank.
static std::optional<size_t> dimension(const Operands &A, size_t Rank) {
  const Data *Dim = A.find(Role::Dim);
  int64_t Number = !Dim ? 1 : Dim->rank() ? 0 : Dim->number();
  if (Number < 1 || Number > int64_t(Rank))
    return std::nullopt;
  return Number - 1;
}

namespace {
/// The positions of the elements of an array, grouped along one dimension.
struct Lines {
  Lines(const Shape &Extents, size_t Dim) : Rest(Extents) {
    Rest.erase(Rest.begin() + Dim);
    int64_t Stride = sizeOf(ArrayRef(Extents).take_front(Dim));
    Positions.resize(sizeOf(Rest));
    for (auto [Index, Line] : enumerate(Positions))
      for (int64_t Step = 0; Step < Extents[Dim]; ++Step)
        Line.push_back(Index % Stride +
                       (Index / Stride * Extents[Dim] + Step) * Stride);
  }

  /// The other dimensions.
  Shape Rest;
  std::vector<std::vector<size_t>> Positions;
};
} // namespace

/// The lines along DIM, or else the whole array as one line.
static std::optional<Lines> reducedLines(const Operands &A) {
  std::optional<size_t> Dim = dimension(A, A[0].rank());
  const Data *Mask = A.find(Role::Mask);
  if (!Dim || (Mask && !Mask->conformsTo(A[0].Extents)))
    return std::nullopt;
  return Lines(A.find(Role::Dim) ? A[0].Extents : Shape{sizeOf(A[0].Extents)},
               *Dim);
}

static bool isSelected(const Operands &A, size_t Position) {
  const Data *Mask = A.find(Role::Mask);
  return !Mask || Mask->number(Position);
}

template <typename Fn, int Identity> static Answer fold(const Operands &A) {
  std::optional<Lines> Along = reducedLines(A);
  if (!Along)
    return std::nullopt;
  Data Result{Along->Rest};
  for (const auto &Line : Along->Positions) {
    // The order is up to the processor, so no order may overflow.
    int64_t Total = Identity, Worst = 1;
    for (size_t Position : Line) {
      if (!isSelected(A, Position))
        continue;
      int64_t Number = A[0].number(Position);
      Total = Fn()(Total, Number);
      Worst = Fn()(Worst, std::max<int64_t>(std::abs(Number), 1));
      if (Worst > MaxMagnitude)
        return std::nullopt;
    }
    Result.Elements.push_back({Total});
  }
  return Result;
}

/// The place in \p Line, counting from 1, of the largest element, the smallest
/// or VALUE, for a \p Sign of 1, -1 or 0. Zero if there is none.
static size_t placeIn(const Operands &A, ArrayRef<size_t> Line, int Sign) {
  const Data *Back = A.find(Role::Back);
  size_t Found = 0;
  for (auto [Index, Position] : enumerate(Line)) {
    if (!isSelected(A, Position))
      continue;
    const Scalar &Here = A[0].at(Position);
    if (!Sign && compareScalars(Here, A[1].at(0)))
      continue;
    int Order = Found ? compareScalars(Here, A[0].at(Line[Found - 1])) : 0;
    if (!Found || Order * Sign > 0 || (!Order && Back && Back->number()))
      Found = Index + 1;
  }
  return Found;
}

template <int Sign> static Answer extremum(const Operands &A) {
  std::optional<Lines> Along = reducedLines(A);
  if (!Along)
    return std::nullopt;
  Data Result{Along->Rest};
  for (const auto &Line : Along->Positions) {
    size_t Found = placeIn(A, Line, Sign);
    // The extremum of nothing depends on the processor's range.
    if (!Found)
      return std::nullopt;
    Result.Elements.push_back(A[0].at(Line[Found - 1]));
  }
  return Result;
}

template <int Sign> static Answer location(const Operands &A) {
  std::optional<Lines> Along = reducedLines(A);
  const Data *Back = A.find(Role::Back);
  if (!Along || (Back && Back->rank()) || (!Sign && A[1].rank()))
    return std::nullopt;
  if (A.find(Role::Dim)) {
    Data Result{Along->Rest};
    for (const auto &Line : Along->Positions)
      Result.Elements.push_back({int64_t(placeIn(A, Line, Sign))});
    return Result;
  }
  Data Result{{int64_t(A[0].rank())}};
  int64_t Found = placeIn(A, Along->Positions[0], Sign), Stride = 1;
  for (int64_t Extent : A[0].Extents) {
    Result.Elements.push_back({Found ? (Found - 1) / Stride % Extent + 1 : 0});
    Stride *= Extent;
  }
  return Result;
}

template <bool Upper> static Answer bounds(const Operands &A) {
  std::optional<size_t> Dim = dimension(A, A[0].rank());
  if (!Dim)
    return std::nullopt;
  Data All{{int64_t(A[0].rank())}};
  for (auto [Index, Extent] : enumerate(A[0].Extents))
    All.Elements.push_back({A[0].lower(Index) + (Upper ? Extent - 1 : 0)});
  return A.find(Role::Dim) ? All.element(*Dim) : All;
}

static Answer countElements(const Operands &A) {
  std::optional<size_t> Dim = dimension(A, A[0].rank());
  if (!Dim)
    return std::nullopt;
  return Data::of(A.find(Role::Dim) ? A[0].Extents[*Dim]
                                    : sizeOf(A[0].Extents));
}

template <bool Circular> static Answer shift(const Operands &A) {
  std::optional<size_t> Dim = dimension(A, A[0].rank());
  if (!Dim)
    return std::nullopt;
  Lines Along(A[0].Extents, *Dim);
  const Data *Boundary = A.find(Role::Boundary);
  if (!A[1].conformsTo(Along.Rest) ||
      (Boundary ? !Boundary->conformsTo(Along.Rest)
                : !Circular && A[0].Ty > DataType::Character))
    return std::nullopt;
  Scalar Blank(A[0].Width, A[0].Ty == DataType::Character ? ' ' : 0);
  Data Result = A[0];
  for (auto [Index, Line] : enumerate(Along.Positions)) {
    int64_t Extent = Line.size();
    for (int64_t To = 0; To < Extent; ++To) {
      int64_t From = To + A[1].number(Index);
      if (Circular)
        From = mod(From, Extent);
      Result.Elements[Line[To]] = From >= 0 && From < Extent
                                      ? A[0].at(Line[From])
                                  : Boundary ? Boundary->at(Index)
                                             : Blank;
    }
  }
  return Result;
}

static Shape numbersOf(const Data &Vector) {
  return map_to_vector<MaxRank>(Vector.Elements,
                                [](const Scalar &S) { return S[0]; });
}

static Answer reshape(const Operands &A) {
  const Data *Pad = A.find(Role::Pad), *Given = A.find(Role::Order);
  Data Result{numbersOf(A[1])};
  Shape Natural = to_vector(seq<int64_t>(1, Result.rank() + 1));
  Shape Order = Given ? numbersOf(*Given) : Natural;
  if (!A[0].rank() || !Result.rank() || Result.rank() > MaxRank ||
      (Pad && !Pad->rank()) ||
      !std::is_permutation(Order.begin(), Order.end(), Natural.begin(),
                           Natural.end()) ||
      *min_element(Result.Extents) < 0 || sizeOf(Result.Extents) > MaxElements)
    return std::nullopt;
  Result.Elements.resize(sizeOf(Result.Extents));
  std::vector<Scalar> Source = A[0].Elements;
  while (Source.size() < Result.Elements.size()) {
    if (!Pad || Pad->Elements.empty())
      return std::nullopt;
    append_range(Source, Pad->Elements);
  }
  for (size_t From = 0; From < Result.Elements.size(); ++From) {
    int64_t Left = From, To = 0;
    for (int64_t Dim : Order) {
      int64_t Extent = Result.Extents[Dim - 1];
      To += Left % Extent * sizeOf(ArrayRef(Result.Extents).slice(0, Dim - 1));
      Left /= Extent;
    }
    Result.Elements[To] = Source[From];
  }
  return Result;
}

static Answer transpose(const Operands &A) {
  if (A[0].rank() != 2)
    return std::nullopt;
  Data Result{{A[0].Extents[1], A[0].Extents[0]}};
  for (const auto &Row : Lines(A[0].Extents, 1).Positions)
    for (size_t Position : Row)
      Result.Elements.push_back(A[0].at(Position));
  return Result;
}

/// MATMUL, or DOT_PRODUCT for two vectors.
template <bool OfVectors> static Answer multiply(const Operands &A) {
  size_t Left = A[0].rank(), Right = A[1].rank();
  if (!Left || !Right || Left > 2 || Right > 2 ||
      (Left + Right == 2) != OfVectors ||
      A[0].Extents.back() != A[1].Extents.front())
    return std::nullopt;
  Lines Rows(A[0].Extents, Left - 1), Columns(A[1].Extents, 0);
  Data Result{Rows.Rest};
  Result.Extents.append(Columns.Rest);
  for (const auto &Column : Columns.Positions)
    for (const auto &Row : Rows.Positions) {
      int64_t Total = 0, Worst = 0;
      for (auto [I, J] : zip(Row, Column)) {
        Total += A[0].number(I) * A[1].number(J);
        Worst += std::abs(A[0].number(I) * A[1].number(J));
      }
      if (Worst > MaxMagnitude)
        return std::nullopt;
      Result.Elements.push_back(
          {A[0].Ty == DataType::Logical ? Total != 0 : Total});
    }
  return Result;
}

static Answer pack(const Operands &A) {
  if (!A[0].rank() || !A[1].conformsTo(A[0].Extents))
    return std::nullopt;
  Data Result;
  for (auto [Position, Element] : enumerate(A[0].Elements))
    if (A[1].number(Position))
      Result.Elements.push_back(Element);
  if (const Data *Vector = A.find(Role::Vector)) {
    size_t Taken = Result.Elements.size();
    if (Vector->rank() != 1 || Vector->Elements.size() < Taken)
      return std::nullopt;
    append_range(Result.Elements, drop_begin(Vector->Elements, Taken));
  }
  Result.Extents = {int64_t(Result.Elements.size())};
  return Result;
}

static Answer unpack(const Operands &A) {
  if (A[0].rank() != 1 || !A[1].rank() || !A[2].conformsTo(A[1].Extents))
    return std::nullopt;
  Data Result{A[1].Extents};
  size_t Next = 0;
  for (auto [Position, Flag] : enumerate(A[1].Elements)) {
    if (Flag[0] && Next == A[0].Elements.size())
      return std::nullopt;
    Result.Elements.push_back(Flag[0] ? A[0].at(Next++) : A[2].at(Position));
  }
  return Result;
}

static Answer spread(const Operands &A) {
  std::optional<size_t> Dim = dimension(A, A[0].rank() + 1);
  if (!Dim || A[2].rank() || A[2].number() > MaxElements)
    return std::nullopt;
  Data Result{A[0].Extents};
  Result.Extents.insert(Result.Extents.begin() + *Dim,
                        std::max<int64_t>(A[2].number(), 0));
  Result.Elements.resize(sizeOf(Result.Extents));
  Lines Copies(Result.Extents, *Dim);
  for (auto [Index, Line] : enumerate(Copies.Positions))
    for (size_t Position : Line)
      Result.Elements[Position] = A[0].at(Index);
  return Result;
}

ArrayRef<Builtin> fortran::builtins() {
  using enum DataType;
  using enum Form;
  using enum Precedence;
  constexpr bool Essential = true;
  static constexpr DataType Integers[] = {Integer}, Reals[] = {Real};
  static constexpr DataType Flags[] = {Logical}, Texts[] = {Character};
  static constexpr DataType Numbers[] = {Integer, Real};
  static constexpr DataType Ordered[] = {Integer, Real, Character};
  static constexpr DataType Rings[] = {Integer, Real, Logical};
  static constexpr DataType Plain[] = {Integer, Real, Logical, Character};
  static constexpr DataType All[] = {Integer, Real, Logical,  Character,
                                     Record,  Box,  Unlimited};
  // Flang does not implement MAX and MIN of characters.
  // clang-format off
  static const Builtin Table[] = {
    {"()", Elemental, {"a"}, All, same, 4},
    {"+", Elemental, {"a", "b"}, Numbers, binary<std::plus<>>, 14, {}, Sum, Essential},
    {"-", Elemental, {"a", "b"}, Numbers, binary<std::minus<>>, 8, {}, Sum},
    {"*", Elemental, {"a", "b"}, Numbers, binary<std::multiplies<>>, 5, {}, Product},
    {"/", Elemental, {"a", "divisor"}, Integers, division<std::divides<>>, 1, {}, Product},
    {"<", Elemental, {"a", "b"}, Ordered, relation<std::less<>>, 14, Logical, Comparison, Essential},
    {">=", Elemental, {"a", "b"}, Ordered, relation<std::greater_equal<>>, 14, Logical, Comparison},
    {"==", Elemental, {"a", "b"}, Ordered, relation<std::equal_to<>>, 2, Logical, Comparison},
    {"/=", Elemental, {"a", "b"}, Ordered, relation<std::not_equal_to<>>, 3, Logical, Comparison},
    {".not.", Elemental, {"a"}, Flags, unary<std::logical_not<>>, 4, {}, Not},
    {".and.", Elemental, {"a", "b"}, Flags, binary<std::logical_and<>>, 2, {}, And},
    {".or.", Elemental, {"a", "b"}, Flags, binary<std::logical_or<>>, 2, {}, Or},
    {".neqv.", Elemental, {"a", "b"}, Flags, binary<std::not_equal_to<>>, 3, {}, Equivalence},
    {"//", Elemental, {"head", "tail"}, Texts, concatenate, 10, Character, Concatenation},
    {"abs", Elemental, {"a"}, Numbers, magnitude, 1},
    {"max", Elemental, {"a", "b"}, Numbers, extreme<1>, 1},
    {"min", Elemental, {"a", "b"}, Numbers, extreme<-1>, 1},
    {"mod", Elemental, {"a", "divisor"}, Integers, division<std::modulus<>>, 1},
    {"modulo", Elemental, {"a", "divisor"}, Integers, modulo, 1},
    {"ieor", Elemental, {"a", "b"}, Integers, bitwise<binary<std::bit_xor<>>>, 1},
    {"int", Elemental, {"a"}, Reals, same, 2, Integer},
    {"real", Elemental, {"a"}, Integers, same, 2, Real},
    {"merge", Elemental, {"a", "b", "mask"}, All, choose, 4},
    {"achar", Elemental, {"code"}, Integers, letter, 2, Character},
    {"iachar", Elemental, {"letter"}, Texts, code, 2, Integer},
    {"len_trim", Elemental, {"a"}, Texts, trimmedLength, 2, Integer},
    {"adjustr", Elemental, {"a"}, Texts, adjustRight, 2},
    {"sum", Reduction, {"array", "dim?", "mask?"}, Numbers, fold<std::plus<>, 0>, 6},
    {"product", Reduction, {"array", "dim?", "mask?"}, Numbers, fold<std::multiplies<>, 1>, 2},
    {"iparity", Reduction, {"array", "dim?", "mask?"}, Integers, bitwise<fold<std::bit_xor<>, 0>>, 2},
    {"count", Reduction, {"array", "dim?"}, Flags, fold<std::plus<>, 0>, 3, Integer},
    {"any", Reduction, {"array", "dim?"}, Flags, fold<std::logical_or<>, 0>, 3},
    {"all", Reduction, {"array", "dim?"}, Flags, fold<std::logical_and<>, 1>, 3},
    {"parity", Reduction, {"array", "dim?"}, Flags, fold<std::not_equal_to<>, 0>, 1},
    {"maxval", Reduction, {"array", "dim?", "mask?"}, Ordered, extremum<1>, 3},
    {"minval", Reduction, {"array", "dim?", "mask?"}, Ordered, extremum<-1>, 3},
    {"maxloc", Location, {"array", "dim?", "mask?", "back?"}, Ordered, location<1>, 3, Integer},
    {"minloc", Location, {"array", "dim?", "mask?", "back?"}, Ordered, location<-1>, 3, Integer},
    {"findloc", Location, {"array", "value", "dim?", "mask?", "back?"}, Plain, location<0>, 3, Integer},
    {"lbound", Bounds, {"array", "dim?"}, All, bounds<false>, 1, Integer},
    {"ubound", Bounds, {"array", "dim?"}, All, bounds<true>, 1, Integer},
    {"size", Size, {"array", "dim?"}, All, countElements, 1, Integer},
    {"cshift", Shift, {"array", "shift", "dim?"}, All, shift<true>, 6},
    {"eoshift", Shift, {"array", "shift", "boundary?", "dim?"}, All, shift<false>, 6},
    {"reshape", Reshape, {"source", "shape", "pad?", "order?"}, All, reshape, 5},
    {"transpose", Transpose, {"matrix"}, All, transpose, 10},
    {"matmul", Matmul, {"a", "b"}, Rings, multiply<false>, 5},
    {"dot_product", DotProduct, {"a", "b"}, Rings, multiply<true>, 4},
    {"pack", Pack, {"array", "mask", "vector?"}, All, pack, 4},
    {"unpack", Unpack, {"vector", "mask", "field"}, All, unpack, 2},
    {"spread", Spread, {"source", "dim", "ncopies"}, All, spread, 3}};
  // clang-format on
  return Table;
}

const Builtin &fortran::builtinNamed(StringRef Name) {
  const Builtin *Row =
      find_if(builtins(), [&](const Builtin &B) { return B.Name == Name; });
  assert(Row != builtins().end() && "not in the table");
  return *Row;
}
