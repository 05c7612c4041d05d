//===- Expressions.cpp - The values of expressions ------------------------===//

#include "generators/fortran/Builtins.h"
#include "generators/fortran/Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

using Arguments = ArrayRef<std::optional<Data>>;

static constexpr int64_t MaxLength = 20;

std::optional<Data> Machine::value(const Node &N, const Data *Control) {
  if (!Fuel)
    return reject("too slow");
  --Fuel;
  std::optional<Data> Value = compute(N, Control);
  if (!Value)
    return Value;
  if (Value->Elements.size() > MaxElements || Value->rank() > MaxRank ||
      Value->Width > MaxLength)
    return reject("too large");
  for (const Scalar &Element : Value->Elements)
    if (std::abs(Element[0]) > MaxMagnitude)
      return reject("overflow");
  if (Wanted.KeepsValues)
    Result.Values.try_emplace(&N, *Value);
  return Value;
}

std::optional<Data> Machine::compute(const Node &N, const Data *Control) {
  switch (N.Is) {
  case Op::Literal:
    if (N.Decl.Ty != DataType::Character)
      return Data{{}, {{N.Number}}, N.Decl.Ty};
    return Data{{},
                {Scalar(N.Name.begin(), N.Name.end())},
                N.Decl.Ty,
                int64_t(N.Name.size())};
  case Op::Hidden:
    return Data::of(N.Number);
  case Op::Constructor:
    return constructor(N);
  case Op::Structure:
    return structure(N);
  case Op::Builtin:
    return applyBuiltin(N, Control);
  case Op::Elemental:
    return callElemental(N, Control);
  case Op::Function: {
    std::vector<View> Actuals;
    for (const Node &Bind : N.head()) {
      std::optional<View> Actual = selector(Bind.Kids[0]);
      if (!Actual || !load(*Actual))
        return std::nullopt;
      Actuals.push_back(*Actual);
    }
    return callFunction(N, Actuals);
  }
  default: {
    std::optional<View> V = designate(N);
    return V ? load(*V) : std::nullopt;
  }
  }
}

std::optional<int64_t> Machine::scalar(const Node &N, DataType Ty) {
  std::optional<Data> Value = value(N);
  if (!Value || Value->Ty != Ty || Value->rank())
    return reject("not a scalar of the right type");
  return Value->number();
}

/// As by intrinsic assignment.
std::optional<Data> Machine::converted(Data Value, DataType Ty, int64_t Width) {
  if (Value.Ty != Ty && !(isNumeric(Value.Ty) && isNumeric(Ty)) &&
      !(Value.Ty == DataType::Integer && Ty == DataType::Unlimited))
    return reject("type mismatch");
  Value.Ty = Ty;
  Value.Width = Width;
  for (Scalar &Element : Value.Elements)
    Element.resize(Width, ' ');
  return Value;
}

std::optional<Data> Machine::constructor(const Node &N) {
  Data List{{}, {}, N.Decl.Ty, widthOf(N.Decl.Ty, N.Decl.Length)};
  for (const Node &Item : N.Kids)
    if (!appendItems(Item, N, List))
      return std::nullopt;
  if (!List.Width || List.Ty == DataType::Unlimited)
    return reject("constructor without a type");
  List.Extents = {int64_t(List.Elements.size())};
  return List;
}

bool Machine::appendItems(const Node &Item, const Node &Whole, Data &List) {
  if (Item.Is != Op::ImpliedDo) {
    std::optional<Data> Value = value(Item);
    if (!Value || Value->Ty != List.Ty)
      return reject("type mismatch");
    if (!List.Width)
      List.Width = Value->Width;
    if (!Whole.Decl.Length && Value->Width != List.Width)
      return reject("length mismatch");
    Value = converted(*Value, List.Ty, List.Width);
    append_range(List.Elements, Value->Elements);
    return true;
  }
  const Node &Range = Item.Kids[0];
  std::optional<Steps> Taken = steps(Range);
  if (!Taken)
    return false;
  auto Iterate = [&](int64_t Index, Data &Into) {
    SaveAndRestore Scope(Locals);
    return bindIndex(Locals, Range, Index) &&
           appendItems(Item.Kids[1], Whole, Into);
  };
  if (!Taken->All.empty())
    return all_of(Taken->All,
                  [&](int64_t Index) { return Iterate(Index, List); });
  if (List.Ty == DataType::Character && !Whole.Decl.Length)
    return reject("length of an item that is never evaluated");
  Data Unused = List;
  return Iterate(Taken->First, Unused);
}

std::optional<Scalar> Machine::boxed(const Data &Contents) {
  if (Contents.Ty != DataType::Integer || Contents.rank() != 1 ||
      Contents.Extents[0] > BoxCapacity)
    return reject("does not fit the component");
  Scalar Box = {Contents.lower(0), Contents.Extents[0]};
  for (const Scalar &Element : Contents.Elements)
    Box.push_back(Element[0]);
  Box.resize(BoxHeader + BoxCapacity);
  return Box;
}

std::optional<Data> Machine::structure(const Node &N) {
  std::optional<Data> Array = value(N.Kids.back());
  if (!Array)
    return std::nullopt;
  Data Made{{}, {}, N.Decl.Ty, widthOf(N.Decl.Ty, 0)};
  if (Made.Ty == DataType::Box) {
    std::optional<Scalar> Box = boxed(*Array);
    if (!Box)
      return std::nullopt;
    Made.Elements = {*Box};
    return Made;
  }
  std::optional<int64_t> Key = scalar(N.Kids[0]);
  if (!Key || Array->Ty != DataType::Integer ||
      !Array->conformsTo({T.RecordExtent}))
    return reject("does not fit the component");
  Made.Elements = {{*Key}};
  for (int64_t Index : seq(T.RecordExtent))
    Made.Elements[0].push_back(Array->number(Index));
  return Made;
}

/// \p Apply gets scalars and their position. If there are no elements, it is
/// rehearsed on made-up ones, without a position.
std::optional<Data> Machine::mapElements(
    Arguments Given,
    function_ref<std::optional<Data>(Arguments, std::optional<size_t>)> Apply) {
  Data Mapped;
  for (const std::optional<Data> &Argument : Given) {
    if (!Mapped.rank())
      Mapped.Extents = Argument->Extents;
    if (!Argument->conformsTo(Mapped.Extents))
      return reject("shape mismatch");
  }
  size_t Size = sizeOf(Mapped.Extents);
  for (size_t Position : seq(std::max<size_t>(Size, 1))) {
    std::vector<std::optional<Data>> Scalars;
    for (const std::optional<Data> &A : Given)
      Scalars.push_back(A->Elements.empty()
                            ? Data{{}, {Scalar(A->Width, 1)}, A->Ty, A->Width}
                            : A->element(Position));
    std::optional<Data> One =
        Apply(Scalars, Size ? std::optional(Position) : std::nullopt);
    if (!One)
      return reject("bad argument");
    Mapped.Ty = One->Ty;
    Mapped.Width = One->at(0).size();
    if (Size)
      Mapped.Elements.push_back(One->at(0));
  }
  return Mapped;
}

/// Whether the compiler can tell that \p N is a vector of this size.
static bool hasConstantSize(const Node &N, const Data &Value) {
  return N.Is == Op::Constructor && N.Kids.size() == Value.Elements.size() &&
         all_of(N.Kids, [](const Node &Kid) {
           return Kid.Is == Op::Literal || Kid.Is == Op::Hidden;
         });
}

std::optional<Data> Machine::applyBuiltin(const Node &N, const Data *Control) {
  const Builtin &Row = builtinNamed(N.Name);
  bool IsElemental = Row.Shaped == Form::Elemental;
  Operands A{Row};
  for (auto [Index, Kid] : enumerate(N.Kids)) {
    std::optional<Data> &Argument = A.Given.emplace_back();
    const Parameter &Formal = Row.Parameters[Index];
    if (!Kid.isPresent() && Formal.IsOptional)
      continue;
    Argument = value(Kid, IsElemental ? Control : nullptr);
    if (!Argument || !is_contained(Row.Accepts, A[0].Ty) ||
        Argument->Ty != Formal.type(A[0].Ty))
      return reject("type mismatch");
    if (!Row.Result && Argument->Ty == A[0].Ty && Argument->Width != A[0].Width)
      return reject("length mismatch");
    if (is_contained({Role::Extents, Role::Order}, Formal.Is) &&
        !hasConstantSize(Kid, *Argument))
      return reject("rank is not constant");
  }
  std::optional<Data> Value;
  if (IsElemental) {
    // A compiler may diagnose a constant that is wrong, whatever the mask.
    bool MayBeMasked = Control && N.Kids.back().isDesignator() &&
                       A.Given.back()->Extents == Control->Extents;
    Value = mapElements(
        A.Given, [&](Arguments Scalars, std::optional<size_t> Position) {
          std::optional<Data> One = Row.Compute({Row, Scalars});
          if (!One && MayBeMasked && Position && !Control->number(*Position))
            One = Data::of(1);
          return One;
        });
  } else if ((Value = Row.Compute(A))) {
    Value->Width = Row.Result ? 1 : A[0].Width;
  }
  if (!Value)
    return reject("bad argument");
  Value->Ty = Row.Result.value_or(A[0].Ty);
  Value->Lower.clear();
  return Value;
}

std::optional<Data> Machine::callFunction(const Node &N,
                                          ArrayRef<View> Actuals) {
  size_t Guards = Store.guardCount();
  Names Dummies;
  for (auto [Bind, Actual] : zip(N.head(), Actuals)) {
    std::optional<View> Dummy = dummy(Bind.Decl, Actual);
    if (!Dummy)
      return std::nullopt;
    Dummies[Bind.Decl.Name] = *Dummy;
  }
  // A pure function changes nothing, so any aliasing is allowed.
  Store.dropGuards(Guards);
  for (View &Dummy : make_second_range(Dummies))
    erase_if(Dummy.Route, [&](size_t Guard) { return Guard >= Guards; });
  SaveAndRestore Scope(Locals, Dummies);
  const Declaration &Decl = N.Decl;
  if (Decl.Ty == DataType::Unlimited ||
      (Decl.Kept == Storage::Fixed && !widthOf(Decl.Ty, Decl.Length)))
    return reject("not a result of a pure function");
  std::optional<Data> Value = value(N.Kids.back());
  if (!Value)
    return std::nullopt;
  int64_t Width = widthOf(Decl.Ty, Decl.Length);
  Value = converted(*Value, Decl.Ty, Width ? Width : Value->Width);
  if (!Value ||
      (Decl.Kept == Storage::Allocatable ? Value->rank() != Decl.Extents.size()
                                         : Value->Extents != Decl.Extents))
    return reject("shape mismatch");
  Value->Lower.clear();
  return Value;
}

std::optional<Data> Machine::callElemental(const Node &N, const Data *Control) {
  std::vector<std::optional<Data>> Given;
  for (const Node &Bind : N.head())
    if (!Given.emplace_back(value(Bind.Kids[0], Control)))
      return std::nullopt;
  return mapElements(Given, [&](Arguments Scalars, std::optional<size_t>) {
    std::vector<View> Actuals;
    for (const std::optional<Data> &Argument : Scalars)
      Actuals.push_back(temporary(*Argument));
    return callFunction(N, Actuals);
  });
}
