//===- Tree.cpp - Constants as trees --------------------------------------===//

#include "generators/fortran/Tree.h"

using namespace dissent;
using namespace dissent::fortran;

static Node scalarConstant(DataType Ty, ArrayRef<int64_t> Cells) {
  switch (Ty) {
  case DataType::Character:
    return typed({Op::Literal, {}, std::string(Cells.begin(), Cells.end())},
                 Ty);
  case DataType::Record:
    return typed(
        {Op::Structure, {literal(Cells[0]), literals(Cells.drop_front())}}, Ty);
  case DataType::Box:
    return typed({Op::Structure, {literals(Cells.slice(BoxHeader, Cells[1]))}},
                 Ty);
  default:
    return literal(Cells[0], Ty);
  }
}

Node fortran::constantOf(const Data &Value) {
  DataType Ty = Value.Ty == DataType::Unlimited ? DataType::Integer : Value.Ty;
  if (!Value.rank())
    return scalarConstant(Ty, Value.at(0));
  Node List = typed({Op::Constructor}, Ty);
  for (const Scalar &Element : Value.Elements)
    List.Kids.push_back(scalarConstant(Ty, Element));
  if (Ty == DataType::Character && List.Kids.empty())
    List.Decl.Length = Value.Width;
  return reshaped(std::move(List), Value.Extents);
}

bool fortran::isConstant(const Node &N) {
  if (N.Is == Op::Builtin)
    return N.Name == "reshape" && N.Kids[0].Is == Op::Constructor &&
           isConstant(N.Kids[0]) && isConstant(N.Kids[1]) &&
           !N.Kids[2].isPresent() && !N.Kids[3].isPresent();
  return is_contained({Op::Literal, Op::Constructor, Op::Structure}, N.Is) &&
         all_of(N.Kids, isConstant);
}
