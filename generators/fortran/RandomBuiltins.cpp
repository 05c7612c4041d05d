//===- RandomBuiltins.cpp - Random operators and intrinsic calls ----------===//
//
// Each form works back from the shape of the result to those of the arguments.
//
//===----------------------------------------------------------------------===//

#include "generators/fortran/Generator.h"

using namespace dissent;
using namespace dissent::fortran;

static bool hasOneForEachDimension(const Demand &D) {
  return D.rank() == 1 && D.Extents[0] >= 1 && D.Extents[0] <= int64_t(MaxRank);
}

static Shape without(Shape Extents, size_t Dim) {
  Extents.erase(Extents.begin() + Dim);
  return Extents;
}

static bool canGive(const Builtin &Row, const Demand &D) {
  if (Row.Result ? *Row.Result != D.Ty : !is_contained(Row.Accepts, D.Ty))
    return false;
  switch (Row.Shaped) {
  case Form::Elemental:
    return Row.takes(Role::Head) ? D.Length > 1
                                 : !Row.takes(Role::Code) || D.Length == 1;
  case Form::Reduction:
  case Form::Location:
    return D.rank() < MaxRank;
  case Form::Bounds:
    return !D.rank() || hasOneForEachDimension(D);
  case Form::Size:
  case Form::DotProduct:
    return !D.rank();
  case Form::Transpose:
    return D.rank() == 2;
  case Form::Matmul:
    return D.rank() == 1 || D.rank() == 2;
  case Form::Pack:
    return D.rank() == 1;
  default:
    return D.rank();
  }
}

std::optional<Node> Generator::anyBuiltin(const Demand &D, unsigned Depth) {
  SmallVector<unsigned, 64> Weights;
  for (const Builtin *Row : Enabled)
    Weights.push_back(canGive(*Row, D) ? Row->Weight : 0);
  if (!*max_element(Weights))
    return std::nullopt;
  return builtinCall(*Enabled[Random.weighted(Weights)], D, Depth);
}

Node Generator::elementalCall(const Builtin &Row, const Demand &D,
                              unsigned Depth) {
  Demand First =
      Row.Result ? demandFor(Row.Accepts, D.Extents) : D.shaped(D.Extents);
  int64_t HeadLength =
      Row.takes(Role::Head) ? Random.between(1, D.Length - 1) : 0;
  size_t Shaper = Random.chance(70) || Row.takes(Role::Divisor)
                      ? 0
                      : Random.below(Row.Parameters.size());
  Node Call = builtin(Row.Name, {});
  for (auto [Position, Formal] : enumerate(Row.Parameters)) {
    Demand Argument = First;
    Argument.Ty = Formal.type(First.Ty);
    if (Formal.Is == Role::Letter)
      Argument.Length = 1;
    else if (HeadLength)
      Argument.Length = Position ? D.Length - HeadLength : HeadLength;
    else if (Row.Result && Position && Random.chance(25))
      Argument.Length = Random.between(1, 4);

    if (Formal.Is == Role::Code)
      Call.Kids.push_back(within('a', 'z', D.Extents));
    else if (Formal.Is == Role::Divisor)
      Call.Kids.push_back(Random.chance(25)
                              ? leaf(Argument)
                              : known(Random.pick({2, 3, -2, 5})));
    else
      Call.Kids.push_back(Position == Shaper ? expression(Argument, Depth)
                                             : scalarOrArray(Argument, Depth));
  }
  return Call;
}

Node Generator::reductionCall(const Builtin &Row, const Demand &D,
                              unsigned Depth) {
  bool IsLocation = Row.Shaped == Form::Location;
  Shape Extents = D.Extents;
  Node Dim;
  if ((IsLocation ? hasOneForEachDimension(D) : !D.rank()) &&
      Random.chance(70)) {
    Extents = anyShape(IsLocation ? D.Extents[0] : 0);
  } else {
    size_t Along = Random.below(D.rank() + 1);
    Extents.insert(Extents.begin() + Along,
                   D.rank() ? anyExtent() : anyShape(1)[0]);
    Dim = exactly(Along + 1);
  }
  Demand Array =
      Row.Result ? demandFor(Row.Accepts, Extents) : D.shaped(Extents);
  bool HasMask = Row.takes(Role::Mask) && Random.chance(50);
  Array.IsFlexible = !HasMask && Array.rank() == 1;
  Node Call = builtin(Row.Name, {expression(Array, Depth)});
  for (const Parameter &Formal : drop_begin(Row.Parameters)) {
    Node &Argument = Call.Kids.emplace_back();
    if (Formal.Is == Role::Value)
      Argument = leaf(Array.shaped({}));
    else if (Formal.Is == Role::Dim)
      Argument = Dim;
    else if (Formal.Is == Role::Mask && HasMask)
      Argument = scalarOrArray({DataType::Logical, Extents}, Depth);
    else if (Formal.Is == Role::Back && Random.chance(50))
      Argument = expression({DataType::Logical}, 0);
  }
  return Call;
}

Node Generator::inquiryCall(const Builtin &Row, const Demand &D,
                            unsigned Depth) {
  Demand Array = demandFor(Row.Accepts, anyShape(D.rank() ? D.Extents[0] : 0));
  Array.IsFlexible = true;
  bool HasDim = !D.rank() && (Row.Shaped == Form::Bounds || Random.chance(50));
  return builtin(Row.Name,
                 {expression(Array, Random.below(Depth + 1)),
                  HasDim ? exactly(Random.between(1, Array.rank())) : Node()});
}

Node Generator::shiftCall(const Builtin &Row, const Demand &D, unsigned Depth) {
  size_t Along = Random.below(D.rank());
  Shape Rest = without(D.Extents, Along);
  int64_t Reach = D.Extents[Along] + 1;
  Node Call = builtin(Row.Name, {expression(D.shaped(D.Extents), Depth)});
  Call.Kids.push_back(
      Random.chance(25)
          ? scalarOrArray({DataType::Integer, Rest}, Depth)
          : within(-Reach, Reach, Random.chance(50) ? Rest : Shape()));
  if (Row.takes(Role::Boundary))
    Call.Kids.push_back(D.Ty > DataType::Character || Random.chance(60)
                            ? scalarOrArray(D.shaped(Rest), Depth)
                            : Node());
  Call.Kids.push_back(Along || Random.chance(30) ? exactly(Along + 1) : Node());
  return Call;
}

Node Generator::reshapeCall(const Demand &D, unsigned Depth) {
  int64_t Size = sizeOf(D.Extents);
  Shape From = anyShape();
  if (sizeOf(From) < Size && Random.chance(50))
    From = Random.chance(50) ? Shape{Size} : Shape(reverse(D.Extents));
  Node Source = expression(D.shaped(From), Depth);
  Node Extents{Op::Constructor}, Pad, Order;
  for (int64_t Extent : D.Extents)
    Extents.Kids.push_back(known(Extent));
  if (sizeOf(From) < Size || Random.chance(15)) {
    Demand Padding = D.shaped(anyShape());
    Pad = expression(Padding, Random.below(Depth + 1));
  }
  if (D.rank() > 1 && Random.chance(40)) {
    Order = {Op::Constructor};
    for (size_t Dim : seq(D.rank())) {
      size_t Place = Random.below(Dim + 1);
      Order.Kids.insert(Order.Kids.begin() + Place, known(Dim + 1));
    }
  }
  return builtin("reshape", {Source, Extents, Pad, Order});
}

/// MATMUL or DOT_PRODUCT.
Node Generator::productCall(const Builtin &Row, const Demand &D,
                            unsigned Depth) {
  int64_t Shared = anyExtent();
  Shape Left = {Shared}, Right = {Shared};
  bool HasRows = D.rank() == 2 || (D.rank() && Random.chance(50));
  if (HasRows)
    Left.insert(Left.begin(), D.Extents.front());
  if (D.rank() > size_t(HasRows))
    Right.push_back(D.Extents.back());
  return builtin(Row.Name, {expression(D.shaped(Left), Depth),
                            expression(D.shaped(Right), Depth)});
}

Node Generator::packCall(const Demand &D, unsigned Depth) {
  Shape From = anyShape();
  bool HasVector = !D.IsFlexible || Random.chance(15);
  if (HasVector && sizeOf(From) > D.Extents[0])
    From = D.Extents;
  return builtin("pack",
                 {expression(D.shaped(From), Depth),
                  scalarOrArray({DataType::Logical, From}, Depth),
                  HasVector ? expression(D.shaped(D.Extents), 0) : Node()});
}

Node Generator::builtinCall(const Builtin &Row, const Demand &D,
                            unsigned Depth) {
  switch (Row.Shaped) {
  case Form::Elemental:
    return elementalCall(Row, D, Depth);
  case Form::Reduction:
  case Form::Location:
    return reductionCall(Row, D, Depth);
  case Form::Bounds:
  case Form::Size:
    return inquiryCall(Row, D, Depth);
  case Form::Shift:
    return shiftCall(Row, D, Depth);
  case Form::Reshape:
    return reshapeCall(D, Depth);
  case Form::Transpose:
    return builtin(Row.Name,
                   {expression(D.shaped(Shape(reverse(D.Extents))), Depth)});
  case Form::Matmul:
  case Form::DotProduct:
    return productCall(Row, D, Depth);
  case Form::Pack:
    return packCall(D, Depth);
  case Form::Unpack:
    return builtin(Row.Name, {expression(D.shaped({sizeOf(D.Extents)}), Depth),
                              expression({DataType::Logical, D.Extents}, Depth),
                              scalarOrArray(D.shaped(D.Extents), Depth)});
  case Form::Spread: {
    size_t Along = Random.below(D.rank());
    return builtin(Row.Name,
                   {expression(D.shaped(without(D.Extents, Along)), Depth),
                    exactly(Along + 1), exactly(D.Extents[Along])});
  }
  }
  llvm_unreachable("unknown form");
}
