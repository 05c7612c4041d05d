//===- Memory.cpp - The evaluator's cells and who may touch them ----------===//

#include "generators/fortran/Machine.h"

using namespace dissent;
using namespace dissent::fortran;

View Memory::allocate(DataType Ty, int64_t Width, const Shape &Extents,
                      const Shape &Lower, std::optional<Address> Start) {
  Address First = Start ? *Start : ++Regions * RegionSize;
  View V{Ty, Width, Extents, Lower, {}, First / RegionSize};
  for (int64_t Index : seq(sizeOf(Extents)))
    V.Elements.push_back(First + Index * Width);
  return V;
}

View Memory::constant(int64_t Number) {
  View V = allocate(DataType::Integer, 1, {}, {});
  Cells[V.Elements[0]] = Number;
  V.IsDefinable = false;
  return V;
}

std::optional<Data> Memory::peek(const View &V) const {
  Data Value{V.Extents, {}, V.Ty, V.Width, V.Lower};
  for (Address First : V.Elements) {
    Scalar &Element = Value.Elements.emplace_back();
    for (Address Cell : seq(First, First + V.Width)) {
      auto Found = Cells.find(Cell);
      if (Found == Cells.end())
        return std::nullopt;
      Element.push_back(Found->second);
    }
  }
  return Value;
}

std::optional<Data> Memory::read(const View &V) {
  for (Address First : V.Elements)
    for (Address Cell : seq(First, First + V.Width))
      touch(V, Cell, false);
  return peek(V);
}

void Memory::write(const View &V, size_t Index, const Scalar &Element) {
  for (auto [Offset, Number] : enumerate(Element)) {
    touch(V, V.Elements[Index] + Offset, true);
    Cells[V.Elements[Index] + Offset] = Number;
  }
}

size_t Memory::guard(const View &Actual) {
  Guard &G = Guards.emplace_back();
  for (Address First : Actual.Elements)
    G.Cells.insert_range(seq(First, First + Actual.Width));
  return Guards.size() - 1;
}

void Memory::touch(const View &Through, Address Cell, bool Writes) {
  for (auto [Index, G] : enumerate(Guards)) {
    if (!G.Cells.contains(Cell))
      continue;
    bool IsInside = is_contained(Through.Route, Index);
    G.IsWrittenInside |= Writes && IsInside;
    G.IsReadOutside |= !IsInside;
    if ((Writes && !IsInside) || (G.IsWrittenInside && G.IsReadOutside))
      Violation = "forbidden aliasing";
  }
  for (Loop &L : Loops) {
    Touches &Past = L.Cells.insert({Cell, {L.Iteration}}).first->second;
    Past.IsShared |= Past.First != L.Iteration;
    Past.IsWritten |= Writes;
    if (Past.IsShared && Past.IsWritten)
      Violation = "iterations depend on each other";
  }
}
