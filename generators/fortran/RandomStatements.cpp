//===- RandomStatements.cpp - Random statements and constructs ------------===//

#include "generators/fortran/Generator.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;
using namespace dissent::fortran;

/// If the test conforms, learns what is in scope at the end of \p Block.
bool Generator::observe(const Node &Block) {
  Outcome Seen = evaluate(T, {&Block});
  if (!Seen.Fault.empty())
    return false;
  Scope = std::move(Seen.Scope);
  return true;
}

bool Generator::tryAppend(Node &Block, std::optional<Node> Statement) {
  if (!Statement)
    return false;
  Block.Kids.push_back(std::move(*Statement));
  if (observe(Block))
    return true;
  Block.Kids.pop_back();
  return false;
}

/// Appends a construct that lacks only its block, and then fills that.
bool Generator::tryConstruct(Node &Block, std::optional<Node> Header,
                             unsigned Nesting) {
  if (!Header)
    return false;
  Node &Body =
      Block.Kids.emplace_back(std::move(*Header)).Kids.emplace_back(Op::Block);
  if (!observe(Body)) {
    Block.Kids.pop_back();
    return false;
  }
  addStatements(Body, Random.pick({1, 1, 2, 3}), Nesting - 1);
  bool IsFilled = !Body.Kids.empty();
  if (!IsFilled)
    Block.Kids.pop_back();
  observe(Block);
  return IsFilled;
}

void Generator::addStatements(Node &Block, unsigned Count, unsigned Nesting) {
  for (unsigned Tries = 3 + 2 * Count; Tries && Count; --Tries)
    Count -= tryStatement(Block, Nesting);
}

bool Generator::tryStatement(Node &Block, unsigned Nesting) {
  SaveAndRestore Outer(Indices);
  bool IsParallel = any_of(Indices, std::mem_fn(&Index::IsParallel));
  bool MayMove = &Block == &T.Body || (!Indices.empty() && !IsParallel);
  auto Weight = [&](Feature F, bool IsAllowed, unsigned Share) {
    return has(F) && IsAllowed ? Share : 0;
  };
  const std::pair<Op, unsigned> Kinds[] = {
      {Op::Assign, 10},
      {Op::Print, IsParallel ? 0 : 2},
      {Op::Allocate, Weight(Feature::Allocatables, MayMove, 8)},
      {Op::Point, Weight(Feature::Pointers, MayMove, 2)},
      {Op::Where, Weight(Feature::Where, true, 12)},
      {Op::Forall, Weight(Feature::Forall, true, 16)},
      {Op::Concurrent, Weight(Feature::Concurrent, Nesting, 6)},
      {Op::Do, Weight(Feature::Loops, Nesting, 5)},
      {Op::Associate, Weight(Feature::Associate, Nesting, 8)},
      {Op::Call, Weight(Feature::Calls, Nesting && !IsParallel, 10)},
      {Op::SelectType,
       Weight(Feature::Polymorphism, Nesting && !IsParallel, 12)}};
  Op Kind = Random.pickWeighted(Kinds);
  switch (Kind) {
  case Op::Assign:
    return tryAppend(Block, anyAssignment());
  case Op::Print:
    return tryAppend(Block, printing());
  case Op::Allocate:
    return tryAppend(Block, reallocation());
  case Op::Point:
    return T.Variables.back().Kept == Storage::Pointer &&
           tryAppend(Block, pointerAssignment(T.Variables.back()));
  case Op::Where: {
    std::optional<Demand> D = chooseFocus();
    return D && tryAppend(Block, where(*D, 1));
  }
  case Op::Forall:
    return chooseFocus() && tryAppend(Block, forall(1));
  case Op::Concurrent:
    return tryConstruct(Block, parallelHeader(Kind), Nesting);
  case Op::Do:
    return tryConstruct(Block, Node{Kind, {range(false)}}, Nesting);
  default: {
    std::optional<Node> Header = association(Kind);
    if (Kind == Op::Call)
      Indices.clear();
    return tryConstruct(Block, std::move(Header), Nesting);
  }
  }
}

/// Chooses what to assign next, and gives the type and shape of that part.
std::optional<Demand> Generator::chooseFocus() {
  const Entity *E = anyEntity([](const Entity &E) {
    return E.IsDefinable && E.Held.Ty != DataType::Unlimited;
  });
  if (!E)
    return std::nullopt;
  Focus = E->Name;
  Demand D = partOf(*E);
  // Parallel indices need dimensions of their own.
  for (const Index &I : Indices)
    if (I.IsParallel && D.rank() && D.rank() <= E->Held.rank() &&
        (D.rank() == E->Held.rank() || Random.chance(30)))
      D.Extents.erase(D.Extents.begin() + Random.below(D.rank()));
  return D;
}

std::optional<Node> Generator::assignment(const Demand &D) {
  std::optional<Node> To = variable(D, Use::Write);
  if (!To)
    return std::nullopt;
  Demand From = Random.chance(10) ? D.shaped({}) : D;
  if (isNumeric(D.Ty) && uses(Feature::MixedTypes, 15))
    From.Ty = Random.pick({DataType::Integer, DataType::Real});
  if (Random.chance(35))
    From.Length = Random.between(1, 6);
  // The whole of an allocatable component takes any size.
  if (To->Is == Op::Component && To->Selected == Member::BoxVector &&
      !To->Kids[1].isPresent() && Random.chance(50))
    From.Extents = {anyExtent()};
  return Node{Op::Assign, {std::move(*To), expression(From, anyDepth())}};
}

/// A bare copy between a second name and another name. The compiler is most
/// tempted to do without a temporary here.
std::optional<Node> Generator::copy() {
  const Entity *To =
      anyEntity([&](const Entity &E) { return isSecondName(E); });
  if (!To)
    return std::nullopt;
  const Entity *From = anyEntity(
      [&](const Entity &E) { return &E != To && E.Held.Ty == To->Held.Ty; });
  if (!From)
    return std::nullopt;
  Demand D = partOf(
      *(To->Held.Elements.size() < From->Held.Elements.size() ? To : From));
  D.Length = std::min({D.Length, To->Held.Width, From->Held.Width});
  if (Random.chance(50))
    std::swap(To, From);
  std::optional<Node> Left = designator(*To, D, Use::Write),
                      Right = designator(*From, D, Use::Read);
  if (!Left || !Right)
    return std::nullopt;
  return Node{Op::Assign, {std::move(*Left), std::move(*Right)}};
}

std::optional<Node> Generator::anyAssignment() {
  if (Random.chance(35))
    if (std::optional<Node> Copy = copy())
      return Copy;
  std::optional<Demand> D = chooseFocus();
  return D ? assignment(*D) : std::nullopt;
}

std::optional<Node> Generator::reallocation() {
  const Entity *E =
      anyEntity([](const Entity &E) { return E.Kept == Storage::Allocatable; });
  if (!E)
    return std::nullopt;
  Focus = E->Name;
  Demand D{E->Held.Ty, {}, E->Held.Width, true};
  if (E->Held.rank() && Random.chance(90))
    D.Extents = anyShape(E->Held.rank());
  if (Random.chance(50))
    D.Length = Random.between(1, 6);
  if (D.Ty == DataType::Unlimited && Random.chance(30))
    D.Ty = DataType::Integer;
  return Node{Op::Assign, {named(Focus), expression(D, anyDepth())}};
}

std::optional<Node> Generator::pointerAssignment(const Declaration &Pointer) {
  const Entity *E = anyEntity([](const Entity &E) { return E.IsTarget; });
  if (!E)
    return std::nullopt;
  size_t Rank = Pointer.Extents.size();
  Demand D = partOf(*E);
  for (unsigned Tries = 4; Tries && D.rank() != Rank; --Tries)
    D = partOf(*E);
  if (Pointer.Ty != DataType::Unlimited)
    D.Ty = Pointer.Ty;
  std::optional<Node> Target = variable(D, Use::Target);
  if (!Target)
    return std::nullopt;
  bool Remaps = D.rank() == 1 && (Rank > 1 || Random.chance(15));
  Node Left = named(Pointer.Name);
  if (Rank && (Remaps || uses(Feature::LowerBounds, 60))) {
    Left = {Op::Section, {Left}};
    int64_t Room = sizeOf(D.Extents);
    for (auto [Dim, Low] : enumerate(lowerBounds(Rank))) {
      int64_t Extent = Dim + 1 < Rank ? 2 : Room;
      Room /= 2;
      Left.Kids.push_back(
          {Op::Triplet,
           {known(Low), Remaps ? known(Low + Extent - 1) : Node(), {}}});
    }
  }
  return Node{Op::Point, {Left, std::move(*Target)}};
}

std::optional<Node> Generator::printing() {
  const Entity *E =
      anyEntity([](const Entity &E) { return E.Held.Ty < DataType::Box; });
  if (!E)
    return std::nullopt;
  Focus = E->Name;
  Demand D = partOf(*E);
  if (Random.chance(40))
    D = {Random.pick({DataType::Integer, DataType::Integer, DataType::Logical}),
         Random.chance(50) ? Shape() : anyShape()};
  D.IsFlexible = true;
  return typed({Op::Print, {expression(D, MaxDepth)}}, D.Ty);
}

std::optional<Node> Generator::where(const Demand &D, unsigned Nesting) {
  if (!D.rank())
    return std::nullopt;
  Node Construct{Op::Where};
  for (int Left = Random.pick({1, 1, 2, 2, 3}); Left; --Left) {
    Node Mask, Body{Op::Block};
    if (Construct.Kids.empty() || Left > 1 || Random.chance(40))
      Mask = expression({DataType::Logical, D.Extents}, anyDepth());
    for (int Count = Random.pick({1, 1, 1, 2}); Count; --Count)
      if (std::optional<Node> Inner = Nesting && Random.chance(18)
                                          ? where(D, Nesting - 1)
                                          : assignment(D))
        Body.Kids.push_back(std::move(*Inner));
    if (Body.Kids.empty())
      return std::nullopt;
    Construct.Kids.push_back({Op::Clause, {std::move(Mask), std::move(Body)}});
  }
  return Construct;
}

/// Also brings its index into scope.
Node Generator::range(bool IsParallel) {
  int64_t Low = uses(Feature::LowerBounds, 40) ? Random.between(-2, 3) : 1;
  int64_t High = Low + (Indices.empty() ? Random.pick({1, 1, 2, 2, 3, 4}) : 1);
  int64_t Stride = Random.pick({1, 1, 1, 1, -1, -1, 2});
  Node First = exactly(Low);
  // The end may follow an outer index, which makes a triangle.
  Node Last = uses(Feature::ZeroSizes, 8) ? exactly(Low - 1)
              : Random.chance(20)         ? within(Low, High)
                                          : exactly(High);
  if (Stride < 0)
    std::swap(First, Last);
  Node Range{Op::Range,
             {First, Last, Stride == 1 ? Node() : exactly(Stride)},
             freshName("i")};
  Indices.push_back({Range.Name, Low, High, IsParallel});
  return Range;
}

/// The ranges and the mask of FORALL or DO CONCURRENT.
Node Generator::parallelHeader(Op Kind) {
  Node Header{Kind, {range(true)}};
  if (Indices.size() == 1 && Random.chance(20)) {
    // One range may not use the index of the other.
    Index Sibling = Indices.back();
    Indices.pop_back();
    Header.Kids.push_back(range(true));
    Indices.push_back(Sibling);
  }
  Header.Kids.push_back(
      Random.chance(45) ? expression({DataType::Logical}, anyDepth()) : Node());
  return Header;
}

std::optional<Node> Generator::forall(unsigned Nesting) {
  SaveAndRestore Outer(Indices);
  Node Construct = parallelHeader(Op::Forall), Body{Op::Block};
  for (int Left = Random.pick({1, 1, 2, 3}); Left; --Left) {
    std::optional<Demand> D = chooseFocus();
    std::optional<Node> Inner;
    if (Nesting && Random.chance(25))
      Inner = forall(Nesting - 1);
    else if (D && D->rank() && uses(Feature::Where, 60))
      Inner = where(*D, Nesting);
    else if (D)
      Inner = assignment(*D);
    if (Inner)
      Body.Kids.push_back(std::move(*Inner));
  }
  if (Body.Kids.empty())
    return std::nullopt;
  Construct.Kids.push_back(std::move(Body));
  return Construct;
}

/// ASSOCIATE, SELECT TYPE or CALL, without its block.
std::optional<Node> Generator::association(Op Kind) {
  Node Header{Kind};
  bool Selects = Kind == Op::SelectType;
  for (int64_t Left = Selects ? 1 : Random.between(1, 2); Left; --Left) {
    const Entity *E = anyEntity([&](const Entity &E) {
      return !Selects || E.Held.Ty == DataType::Unlimited;
    });
    if (!E)
      return std::nullopt;
    Focus = E->Name;
    Demand D = partOf(*E);
    std::optional<Node> Selector =
        Random.chance(Selects ? 60 : 25)
            ? expression(D, Random.between(1, MaxDepth))
            : designator(*E, D, Random.chance(70) ? Use::Target : Use::Read);
    if (!Selector)
      return std::nullopt;
    if (D.Ty == DataType::Integer && uses(Feature::Polymorphism, 40))
      D.Ty = DataType::Unlimited;
    Declaration Decl =
        Kind == Op::Call ? dummyFor(D) : Declaration{freshName("x")};
    Decl.IsTarget = Kind == Op::Call && Random.chance(E->IsTarget ? 70 : 10);
    Header.Kids.push_back(bound(Decl, std::move(*Selector)));
  }
  Focus = Header.Kids[0].Decl.Name;
  return Header;
}
