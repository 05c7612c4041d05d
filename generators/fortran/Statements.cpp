//===- Statements.cpp - The effects of statements -------------------------===//

#include "generators/fortran/Machine.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

Outcome fortran::evaluate(const Tree &T, Observation Wanted) {
  return Machine(T, Wanted).run();
}

Outcome Machine::run() {
  if (all_of(T.Variables, [&](const Declaration &D) { return declare(D); }))
    block(T.Body);
  return std::move(Result);
}

Machine::Rejected Machine::reject(StringRef Why) {
  if (Result.Fault.empty())
    Result.Fault = Why;
  return {};
}

int64_t Machine::widthOf(DataType Ty, int64_t Length) const {
  switch (Ty) {
  case DataType::Character:
    return Length;
  case DataType::Record:
    return 1 + T.RecordExtent;
  case DataType::Box:
    return BoxHeader + BoxCapacity;
  default:
    return 1;
  }
}

/// The declaration, if \p N is a whole variable of the test.
const Declaration *Machine::variable(const Node &N) const {
  for (const Declaration &Decl : T.Variables)
    if (N.Is == Op::Name && N.Name == Decl.Name)
      return &Decl;
  return nullptr;
}

/// Types that share storage without making each other undefined.
static DataType storageUnit(DataType Ty) {
  return Ty == DataType::Record ? DataType::Integer : Ty;
}

bool Machine::declare(const Declaration &Decl) {
  bool IsFixed = Decl.Kept == Storage::Fixed;
  int64_t Width = widthOf(Decl.Ty, Decl.Length);
  if (IsFixed && (!Width || Decl.Ty == DataType::Unlimited))
    return reject("must be allocatable or a pointer");
  std::optional<Address> Start;
  if (!Decl.Partner.empty()) {
    Node Element{Op::Section,
                 {named(Decl.Partner), literal(Decl.PartnerElement)}};
    std::optional<View> Shared = designate(Element);
    if (!Shared || !IsFixed || Decl.IsTarget || Shared->IsTarget ||
        Decl.Ty == DataType::Box || !sizeOf(Decl.Extents) ||
        storageUnit(Decl.Ty) != storageUnit(Shared->Ty))
      return reject("bad equivalence");
    Start = Shared->Elements[0];
  }
  if (IsFixed) {
    View &V = Globals[Decl.Name] =
        Store.allocate(Decl.Ty, Width, Decl.Extents, Decl.Lower, Start);
    V.IsTarget = Decl.IsTarget;
  }
  return true;
}

bool Machine::block(const Node &N) {
  for (const Node &Kid : N.Kids) {
    // The first reason is kept, so this one only covers for a missing one.
    if (!statement(Kid))
      return reject("not conforming");
    if (!Store.violation().empty())
      return reject(Store.violation());
  }
  if (&N != Wanted.Block)
    return true;
  Wanted.Block = nullptr;
  for (const auto &[Name, V] :
       concat<const Names::value_type>(Globals, Locals)) {
    const Declaration *Decl = variable(named(Name));
    std::optional<Data> Held = Store.peek(V);
    if (Held && !V.IsIndex && Store.isLive(V))
      Result.Scope.push_back({Name, *Held, Decl ? Decl->Kept : Storage::Fixed,
                              V.IsDefinable, V.IsTarget});
  }
  return true;
}

bool Machine::statement(const Node &N) {
  switch (N.Is) {
  case Op::Assign:
  case Op::Fill:
    return assign(N);
  case Op::Allocate:
    return allocate(N);
  case Op::Point:
    return point(N);
  case Op::Print:
    return print(N);
  case Op::Where:
  case Op::Forall:
    return masked(N, Lane{Locals});
  case Op::Concurrent:
  case Op::Do:
    return loop(N);
  default:
    return associate(N);
  }
}

bool Machine::rehearse(function_ref<bool()> Run) {
  SaveAndRestore Cells(Store);
  SaveAndRestore Variables(Globals);
  SaveAndRestore Output(Result.Output);
  return Run();
}

bool Machine::assign(const Node &N) {
  const Declaration *Decl = variable(N.Kids[0]);
  if (Decl && Decl->Kept == Storage::Allocatable) {
    std::optional<Data> Value = value(N.Kids[1]);
    return Value && reallocate(*Decl, *Value);
  }
  std::optional<View> To = designate(N.Kids[0]);
  if (!To || !To->Box)
    return To && assignLanes(N, Lane{Locals});
  std::optional<Data> Value = value(N.Kids[1]);
  if (!Value || Value->conformsTo(To->Extents))
    return Value && assignLanes(N, Lane{Locals});
  std::optional<Scalar> Box = boxed(*Value);
  if (!Box || !To->IsDefinable || Store.isConcurrent())
    return reject("cannot reallocate here");
  To->Elements = {*To->Box};
  Store.write(*To, 0, *Box);
  return true;
}

/// Assigns to a whole allocatable variable.
bool Machine::reallocate(const Declaration &Decl, const Data &Given) {
  int64_t Width = widthOf(Decl.Ty, Decl.Length);
  std::optional<Data> Value =
      converted(Given, Decl.Ty, Width ? Width : Given.Width);
  if (!Value)
    return false;
  if (Decl.Ty == DataType::Unlimited && Store.isConcurrent())
    return reject("may free a polymorphic variable");
  auto Old = Globals.find(Decl.Name);
  bool IsAllocated = Old != Globals.end();
  if (Value->rank() != Decl.Extents.size() && (Value->rank() || !IsAllocated))
    return reject("shape mismatch");
  if (!IsAllocated || !Value->conformsTo(Old->second.Extents) ||
      Value->Width != Old->second.Width) {
    if (OpenAssociations || Store.isConcurrent())
      return reject("cannot reallocate here");
    // A scalar of another length leaves the bounds as they were.
    bool KeepsBounds = IsAllocated && !Value->rank();
    View New =
        Store.allocate(Decl.Ty, Value->Width,
                       KeepsBounds ? Old->second.Extents : Value->Extents,
                       KeepsBounds ? Old->second.Lower : Value->lowerBounds());
    New.IsTarget = Decl.IsTarget;
    if (IsAllocated)
      Store.release(Old->second);
    Globals[Decl.Name] = New;
  }
  const View &To = Globals[Decl.Name];
  for (size_t Index : seq(To.Elements.size()))
    Store.write(To, Index, Value->at(Index));
  return true;
}

bool Machine::allocate(const Node &N) {
  const Declaration *Decl = variable(N.Kids[0]);
  if (!Decl || Decl->Kept != Storage::Allocatable ||
      Globals.count(Decl->Name) || Decl->Ty == DataType::Unlimited ||
      !widthOf(Decl->Ty, Decl->Length))
    return reject("cannot allocate");
  View &V = Globals[Decl->Name] = Store.allocate(
      Decl->Ty, widthOf(Decl->Ty, Decl->Length), Decl->Extents, Decl->Lower);
  V.IsTarget = Decl->IsTarget;
  return true;
}

bool Machine::point(const Node &N) {
  const Node &Left = N.Kids[0];
  bool HasBounds = Left.Is == Op::Section;
  const Declaration *Decl = variable(HasBounds ? Left.Kids[0] : Left);
  if (!Decl || Decl->Kept != Storage::Pointer || OpenAssociations ||
      Store.isConcurrent())
    return reject("cannot associate here");
  std::optional<View> To = selector(N.Kids[1]);
  if (!To || !To->IsTarget || To->IsInBox)
    return reject("not a target");
  if (Decl->Ty == DataType::Unlimited && To->Ty == DataType::Integer)
    To->Ty = Decl->Ty;
  Shape Lower, Extents;
  for (const Node &Bounds : ArrayRef(Left.Kids).drop_front(HasBounds)) {
    if (Bounds.Is != Op::Triplet || Bounds.Kids[2].isPresent())
      return reject("bad bounds");
    std::optional<int64_t> First = scalar(Bounds.Kids[0]);
    if (!First)
      return false;
    Lower.push_back(*First);
    if (!Bounds.Kids[1].isPresent())
      continue;
    std::optional<Steps> Taken = steps(Bounds);
    if (!Taken)
      return false;
    Extents.push_back(Taken->All.size());
  }
  if (!Extents.empty()) {
    if (To->rank() != 1 || sizeOf(Extents) > To->Extents[0])
      return reject("bad bounds");
    To->Extents = Extents;
    To->Elements.resize(sizeOf(Extents));
  }
  if (HasBounds)
    To->Lower = Lower;
  if (To->Ty != Decl->Ty || To->rank() != Decl->Extents.size() ||
      (HasBounds && Lower.size() != To->rank()))
    return reject("pointer mismatch");
  Globals[Decl->Name] = *To;
  return true;
}

bool Machine::print(const Node &N) {
  std::optional<Data> Value = value(N.Kids[0]);
  if (!Value || Value->Ty != N.Decl.Ty || Value->Ty == DataType::Unlimited ||
      Store.isConcurrent())
    return reject("cannot print");
  // The writer loops over the elements of an array of boxes.
  if (Value->Ty == DataType::Box &&
      (N.Kids[0].Is != Op::Name || Value->rank() > 1 ||
       int64_t(Value->rank()) != N.Number))
    return reject("cannot print");
  SmallVector<std::string> Items;
  for (ArrayRef<int64_t> Cells : Value->Elements) {
    if (Value->Ty == DataType::Box)
      Cells = Cells.slice(1, 1 + Cells[1]);
    if (Value->Ty == DataType::Character)
      Items.push_back(std::string(Cells.begin(), Cells.end()) + "|");
    else if (Value->Ty == DataType::Logical)
      Items.push_back(Cells[0] ? "T" : "F");
    else
      append_range(Items, map_range(Cells, itostr));
  }
  Result.Output += join(Items, " ") + "\n";
  return true;
}

/// Runs a statement in all lanes at once, as WHERE and FORALL do.
bool Machine::masked(const Node &N, ArrayRef<Lane> Lanes) {
  SaveAndRestore Scope(Locals);
  switch (N.Is) {
  case Op::Block:
    return all_of(N.Kids, [&](const Node &Kid) { return masked(Kid, Lanes); });
  case Op::Assign:
    return assignLanes(N, Lanes);
  case Op::Where:
    return where(N, Lanes);
  case Op::Forall:
    return forall(N, Lanes);
  default:
    return reject("not allowed under a mask");
  }
}

bool Machine::assignLanes(const Node &N, ArrayRef<Lane> Lanes) {
  std::vector<std::pair<View, Data>> Pending;
  for (const Lane &L : Lanes) {
    Locals = L.Locals;
    std::optional<View> To = designate(N.Kids[0]);
    if (!To || !To->IsDefinable || To->Ty == DataType::Unlimited)
      return reject("not definable");
    std::optional<Data> Value =
        value(N.Kids[1], L.Control ? &*L.Control : nullptr);
    if (!Value || !Value->conformsTo(To->Extents) ||
        (L.Control && L.Control->Extents != To->Extents))
      return reject("shape mismatch");
    const Declaration *Decl = variable(N.Kids[0]);
    if (Decl && Decl->Kept == Storage::Allocatable && !Decl->Length &&
        Value->Width != To->Width)
      return reject("cannot reallocate here");
    if (!(Value = converted(*Value, To->Ty, To->Width)))
      return false;
    Pending.emplace_back(*To, *Value);
  }
  DenseSet<Address> Written;
  for (const auto &[L, Assignment] : zip(Lanes, Pending)) {
    const auto &[To, Value] = Assignment;
    for (auto [Index, First] : enumerate(To.Elements)) {
      for (Address Cell : seq(First, First + To.Width))
        if (!Written.insert(Cell).second)
          return reject("many-to-one assignment");
      if (!L.Control || L.Control->number(Index))
        Store.write(To, Index, Value.at(Index));
    }
  }
  return true;
}

bool Machine::where(const Node &N, ArrayRef<Lane> Lanes) {
  // Each lane's mask here holds the elements that no clause has taken yet.
  std::vector<Lane> Pending = Lanes;
  for (const Node &Clause : N.Kids) {
    std::vector<Lane> Chosen = Pending;
    const Node &Test = Clause.Kids[0];
    if (!Test.isPresent()) {
      if (&Clause == &N.Kids.front() || &Clause != &N.Kids.back())
        return reject("clause without a mask");
      return masked(Clause.Kids[1], Chosen);
    }
    for (auto [Left, Taken] : zip(Pending, Chosen)) {
      Locals = Left.Locals;
      std::optional<Data> Mask =
          value(Test, Left.Control ? &*Left.Control : nullptr);
      if (!Mask || Mask->Ty != DataType::Logical || !Mask->rank() ||
          (Left.Control && Left.Control->Extents != Mask->Extents))
        return reject("bad mask");
      Data Rest = *Mask;
      for (size_t Index : seq(Rest.Elements.size())) {
        bool IsOpen = !Left.Control || Left.Control->number(Index);
        Rest.Elements[Index] = {IsOpen && !Mask->number(Index)};
        Mask->Elements[Index] = {IsOpen && Mask->number(Index)};
      }
      Left.Control = Rest;
      Taken.Control = Mask;
    }
    if (!masked(Clause.Kids[1], Chosen))
      return false;
  }
  return true;
}

/// Adds to \p All the scope of each combination of indices. \p First gets that
/// of their first values, whether or not there is such a combination.
bool Machine::combinations(ArrayRef<Node> Ranges, std::vector<Names> &All,
                           Names &First) {
  std::vector<Names> Partial = {Locals};
  First = Locals;
  for (const Node &Range : Ranges) {
    std::optional<Steps> Taken = steps(Range);
    if (!Taken || !bindIndex(First, Range, Taken->First))
      return false;
    if (Partial.size() * Taken->All.size() > MaxElements)
      return reject("too large");
    for (const Names &Outer : std::exchange(Partial, {}))
      for (int64_t Index : Taken->All)
        bindIndex(Partial.emplace_back(Outer), Range, Index);
  }
  append_range(All, Partial);
  return true;
}

std::optional<int64_t> Machine::isActive(const Node &Mask) {
  return Mask.isPresent() ? scalar(Mask, DataType::Logical) : 1;
}

bool Machine::forall(const Node &N, ArrayRef<Lane> Lanes) {
  const Node &Mask = N.head().back(), &Body = N.Kids.back();
  std::vector<Names> All;
  Names First;
  for (const Lane &L : Lanes) {
    Locals = L.Locals;
    if (L.Control || !combinations(N.head(2), All, First))
      return reject("not allowed under a mask");
  }
  std::vector<Lane> Active;
  for (const Names &Scope : All) {
    Locals = Scope;
    std::optional<int64_t> Flag = isActive(Mask);
    if (!Flag)
      return false;
    if (*Flag)
      Active.push_back({Scope});
  }
  if (!Active.empty())
    return masked(Body, Active);
  Locals = First;
  return rehearse([&] { return isActive(Mask) && masked(Body, Lane{First}); });
}

bool Machine::loop(const Node &N) {
  bool IsConcurrent = N.Is == Op::Concurrent;
  Node NoMask;
  const Node &Mask = IsConcurrent ? N.head().back() : NoMask;
  std::vector<Names> All;
  Names First;
  if (!combinations(N.head(1 + IsConcurrent), All, First))
    return false;
  SaveAndRestore Outer(Locals);
  if (IsConcurrent)
    Store.enterConcurrent();
  bool HasRun = false;
  for (const Names &Scope : All) {
    Locals = Scope;
    // The mask counts as part of its iteration, since compilers put it there.
    if (IsConcurrent)
      Store.nextIteration();
    std::optional<int64_t> Flag = isActive(Mask);
    if (!Flag || (*Flag && !block(N.Kids.back())))
      return false;
    HasRun |= *Flag;
  }
  Locals = First;
  if (!HasRun &&
      !rehearse([&] { return isActive(Mask) && block(N.Kids.back()); }))
    return false;
  if (IsConcurrent)
    Store.leaveConcurrent();
  return true;
}

/// ASSOCIATE, SELECT TYPE or CALL.
bool Machine::associate(const Node &N) {
  bool IsCall = N.Is == Op::Call;
  if (N.Is != Op::Associate && Store.isConcurrent())
    return reject("may be impure");
  std::vector<View> Selectors;
  for (const Node &Bind : N.head()) {
    std::optional<View> V = selector(Bind.Kids[0]);
    if (!V || V->IsInBox)
      return reject("association with what may be freed");
    // A call may copy its argument, which counts as reading it.
    if (IsCall && !load(*V))
      return false;
    Selectors.push_back(*V);
  }
  size_t Guards = Store.guardCount();
  Names Inner = IsCall ? Names() : Locals;
  for (auto [Bind, Selector] : zip(N.head(), Selectors)) {
    std::optional<View> V = IsCall ? dummy(Bind.Decl, Selector) : Selector;
    if (!V)
      return false;
    // It is unclear whether such a name follows changes to the array.
    if (V->HasVectorSubscript)
      V->Route.push_back(Store.guard(*V));
    if (N.Is == Op::SelectType &&
        std::exchange(V->Ty, DataType::Integer) != DataType::Unlimited)
      return reject("not polymorphic");
    Inner[Bind.Decl.Name] = *V;
  }
  SaveAndRestore Scope(Locals, Inner);
  SaveAndRestore Open(OpenAssociations, OpenAssociations + 1);
  bool Ran = block(N.Kids.back());
  Store.dropGuards(Guards);
  return Ran;
}
