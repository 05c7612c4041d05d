//===- Shrinker.cpp - Smaller versions of a test --------------------------===//
//
// An edit may be wrong, or no gain. Only those are kept that the evaluator
// accepts and that lower the cost, which is why shrinking ends.
//
//===----------------------------------------------------------------------===//

#include "generators/fortran/Evaluator.h"
#include "generators/fortran/Fortran.h"

using namespace dissent;
using namespace dissent::fortran;

namespace {
/// First what could hide a bug, then the mere length.
using Cost = std::pair<unsigned, unsigned>;

class Shrinker {
public:
  explicit Shrinker(const Tree &T);
  std::vector<Test> run();

private:
  void offer(Tree Edited);
  /// A copy of the test with another node in place of the current one.
  Tree with(Node Replacement) const;
  void replaceBy(Node Replacement) { offer(with(std::move(Replacement))); }
  void editVariable(size_t Index);
  void editList(const Node &N);
  void editBlock(const Node &N);
  void editExpression(const Node &N);
  void editDeclaration(const Node &N);
  void visit(const Node &N);

  const Tree &T;
  Cost Limit;
  DenseMap<const Node *, Data> Values;
  /// The child to take at each level, to reach the current node.
  SmallVector<size_t> Path;
  std::multimap<Cost, Test> Found;
};
} // namespace

static unsigned complexityOf(const Declaration &Decl) {
  // Of dummy arguments, assumed shape is the plainest.
  bool IsPlain = Decl.Kept == Storage::AssumedShape ||
                 (Decl.Kept == Storage::Fixed && Decl.Extents.empty());
  return (IsPlain ? 0 : 1 + (Decl.Kept != Storage::Fixed)) + Decl.IsTarget +
         !Decl.Partner.empty() +
         count_if(Decl.Lower, [](int64_t Low) { return Low != 1; });
}

static unsigned complexityOf(const Node &N) {
  if (isConstant(N) || !N.isPresent())
    return 0;
  unsigned Total = complexityOf(N.Decl);
  if (N.Is == Op::Function || N.Is == Op::Elemental || N.Is == Op::Call)
    Total += 12;
  else if (N.Is == Op::Builtin || N.Is > Op::Print)
    Total += 6;
  else
    Total += N.Is == Op::Fill ? 1 : 2;
  for (const Node &Kid : N.Kids)
    Total += complexityOf(Kid);
  return Total;
}

static Cost costOf(const Tree &T) {
  Cost Total = {complexityOf(T.Body) + unsigned(T.Lives), 0};
  for (const Declaration &Decl : T.Variables)
    Total.first += 2 + complexityOf(Decl);
  walk(T.Body, [&](const Node &N) { Total.second += N.isPresent(); });
  return Total;
}

static void substitute(Node &Root, StringRef Name, const Node &Value) {
  if (Root.Is == Op::Name && Root.Name == Name) {
    Root = Value;
    return;
  }
  for (Node &Kid : Root.Kids)
    substitute(Kid, Name, Value);
}

static void eraseStatements(Node &Root, function_ref<bool(const Node &)> Test) {
  walk(Root, [&](Node &N) {
    if (N.Is == Op::Block)
      erase_if(N.Kids, Test);
  });
}

/// Whether \p N sets or prints the whole of the variable \p Name.
static bool isAbout(const Node &N, StringRef Name) {
  return N.Is >= Op::Assign && N.Is <= Op::Print && mentions(N.Kids[0], Name);
}

/// Drops the variables that are only given their first values.
static void dropUnused(Tree &T) {
  for (size_t Index : reverse(seq(T.Variables.size()))) {
    std::string Name = T.Variables[Index].Name;
    auto IsSetUp = [&](const Node &N) {
      return (N.Is == Op::Fill || N.Is == Op::Allocate) && isAbout(N, Name);
    };
    if (any_of(
            T.Body.Kids,
            [&](const Node &N) { return !IsSetUp(N) && mentions(N, Name); }) ||
        any_of(T.Variables, [&](const Declaration &D) {
          return D.Partner == Name || (D.Name == Name && !D.Partner.empty());
        }))
      continue;
    erase_if(T.Body.Kids, IsSetUp);
    T.Variables.erase(T.Variables.begin() + Index);
  }
}

Shrinker::Shrinker(const Tree &T)
    : T(T), Limit(costOf(T)), Values(evaluate(T, {nullptr, true}).Values) {}

void Shrinker::offer(Tree Edited) {
  dropUnused(Edited);
  Cost Price = costOf(Edited);
  if (Price < Limit && evaluate(Edited).Fault.empty())
    Found.emplace(Price, std::make_shared<const Tree>(std::move(Edited)));
}

Tree Shrinker::with(Node Replacement) const {
  Tree Edited = T;
  Node *Place = &Edited.Body;
  for (size_t Index : Path)
    Place = &Place->Kids[Index];
  *Place = std::move(Replacement);
  return Edited;
}

void Shrinker::editVariable(size_t Index) {
  const Declaration &Decl = T.Variables[Index];
  auto Try = [&](function_ref<void(Tree &, Declaration &)> Edit) {
    Tree Edited = T;
    Edit(Edited, Edited.Variables[Index]);
    offer(std::move(Edited));
  };
  auto Remove = [&](Tree &From, function_ref<bool(const Node &)> Goes) {
    eraseStatements(From.Body, Goes);
    From.Variables.erase(From.Variables.begin() + Index);
  };
  Try([&](Tree &Edited, Declaration &) {
    Remove(Edited, [&](const Node &N) { return isAbout(N, Decl.Name); });
  });
  for (const Declaration &Other : T.Variables)
    if (&Other != &Decl && Other.Extents.size() == Decl.Extents.size())
      Try([&](Tree &Edited, Declaration &) {
        Remove(Edited, [&](const Node &N) {
          return N.Is != Op::Assign && N.Is != Op::Print &&
                 isAbout(N, Decl.Name);
        });
        substitute(Edited.Body, Decl.Name, named(Other.Name));
      });
  Try([](Tree &, Declaration &D) { D.IsTarget = false; });
  Try([](Tree &, Declaration &D) { D.Partner.clear(); });
  Try([](Tree &, Declaration &D) { D.Lower.assign(D.Lower.size(), 1); });
  // A plain variable with the first value and bounds that this one has.
  const Data *First = nullptr;
  for (const Node &N : T.Body.Kids)
    if (!First && (N.Is == Op::Fill || N.Is == Op::Point) &&
        isAbout(N, Decl.Name) && Values.contains(&N.Kids[1]))
      First = &Values.find(&N.Kids[1])->second;
  if (Decl.Kept == Storage::Fixed || !First ||
      First->rank() != Decl.Extents.size())
    return;
  for (const Shape &Lower : {Decl.Lower, First->lowerBounds()})
    Try([&](Tree &Edited, Declaration &D) {
      D.Kept = Storage::Fixed;
      D.Ty = D.Ty == DataType::Unlimited ? DataType::Integer : D.Ty;
      D.Extents = First->Extents;
      D.Lower = Lower;
      if (D.Ty == DataType::Character && !D.Length)
        D.Length = First->Width;
      eraseStatements(Edited.Body, [&](const Node &N) {
        return N.Is == Op::Allocate && isAbout(N, D.Name);
      });
      for (Node &N : Edited.Body.Kids)
        if (N.Is == Op::Point && isAbout(N, D.Name))
          N = {Op::Fill, {named(D.Name), constantOf(*First)}};
    });
}

/// \p N without the Range or Bind at \p Index, whose name is replaced by its
/// first value or its selector.
static std::optional<Node> substituted(const Node &N, size_t Index) {
  const Node &Kid = N.Kids[Index];
  if (Kid.Is != Op::Range && Kid.Is != Op::Bind)
    return std::nullopt;
  Node Rest = N;
  Rest.Kids.erase(Rest.Kids.begin() + Index);
  substitute(Rest, Kid.Is == Op::Range ? Kid.Name : Kid.Decl.Name, Kid.Kids[0]);
  return Rest;
}

/// The bodies of \p N, free of the names that \p N introduces.
static std::vector<Node> contentsOf(const Node &N) {
  if (N.Is == Op::Where) {
    std::vector<Node> Blocks;
    for (const Node &Clause : N.Kids)
      Blocks.push_back(Clause.Kids[1]);
    return Blocks;
  }
  Node Rest = N;
  while (std::optional<Node> Fewer = substituted(Rest, 0))
    Rest = std::move(*Fewer);
  return {Rest.Kids.back()};
}

/// Drops one of the children that \p N may have any number of.
void Shrinker::editList(const Node &N) {
  for (auto [Index, Kid] : enumerate(N.Kids)) {
    bool IsListed = N.Is == Op::Block || N.Is == Op::Constructor ||
                    (N.Is == Op::Where && N.Kids.size() > 1);
    if (IsListed) {
      Node Rest = N;
      Rest.Kids.erase(Rest.Kids.begin() + Index);
      replaceBy(std::move(Rest));
    }
    // Only a procedure can do without any Bind or Range.
    if (N.Is == Op::Call || N.Is == Op::Function ||
        count_if(N.Kids, [&, Is = Kid.Is](const Node &Other) {
          return Other.Is == Is;
        }) > 1)
      if (std::optional<Node> Rest = substituted(N, Index))
        replaceBy(std::move(*Rest));
  }
}

void Shrinker::editBlock(const Node &N) {
  auto Splice = [&](size_t Index, ArrayRef<Node> Statements) {
    Node Edited = N;
    Edited.Kids.insert(Edited.Kids.erase(Edited.Kids.begin() + Index),
                       Statements.begin(), Statements.end());
    replaceBy(std::move(Edited));
  };
  for (auto [Index, Kid] : enumerate(N.Kids)) {
    if (Kid.Is > Op::Print)
      for (const Node &Body : contentsOf(Kid))
        Splice(Index, Body.Kids);
    if (Kid.Is != Op::Assign)
      continue;
    if (auto Value = Values.find(&Kid.Kids[1]); Value != Values.end())
      Splice(Index, typed({Op::Print, {Kid.Kids[1]}}, Value->second.Ty));
  }
}

void Shrinker::editExpression(const Node &N) {
  for (const Node &Kid : N.Kids) {
    if (Kid.isExpression())
      replaceBy(Kid);
    else if (Kid.Is == Op::Bind)
      replaceBy(Kid.Kids[0]);
  }
  if (N.Is == Op::Function || N.Is == Op::Elemental)
    replaceBy(contentsOf(N)[0]);
  auto Known = Values.find(&N);
  if (Known == Values.end())
    return;
  const Data &Value = Known->second;
  replaceBy(constantOf(Value));
  if (N.Kids.empty())
    return;
  for (const Declaration &Decl : T.Variables)
    if (Decl.Ty == Value.Ty && Decl.Extents == Value.Extents)
      replaceBy(named(Decl.Name));
  // A new variable, since a constant may let the compiler fold the bug away.
  Declaration Fresh{"t", Value.Ty, Value.Extents, Shape(Value.rank(), 1)};
  while (any_of(T.Variables,
                [&](const Declaration &D) { return D.Name == Fresh.Name; }))
    Fresh.Name += "t";
  Fresh.Length = Value.Ty == DataType::Character ? Value.Width : 0;
  Tree Edited = with(named(Fresh.Name));
  Edited.Body.Kids.insert(Edited.Body.Kids.begin(),
                          {Op::Fill, {named(Fresh.Name), constantOf(Value)}});
  Edited.Variables.push_back(Fresh);
  offer(std::move(Edited));
}

/// Makes a dummy argument or a result plainer.
void Shrinker::editDeclaration(const Node &N) {
  auto Try = [&](function_ref<void(Declaration &)> Edit) {
    Node Edited = N;
    Edit(Edited.Decl);
    replaceBy(std::move(Edited));
  };
  Try([](Declaration &D) { D.IsTarget = false; });
  Try([](Declaration &D) { D.Lower.assign(D.Lower.size(), 1); });
  Try([&](Declaration &D) {
    D.Kept = N.Is == Op::Bind && !D.Extents.empty() ? Storage::AssumedShape
                                                    : Storage::Fixed;
  });
}

void Shrinker::visit(const Node &N) {
  if (isConstant(N) || !N.isPresent())
    return;
  editList(N);
  if (N.Is == Op::Block)
    editBlock(N);
  if (N.Is == Op::Bind || N.Is == Op::Function)
    editDeclaration(N);
  if (N.isExpression())
    editExpression(N);
  for (auto [Index, Kid] : enumerate(N.Kids)) {
    Path.push_back(Index);
    // The evaluator knows where one may be absent. It needs the name of a
    // section and the selector of a Bind, though.
    if (Kid.isExpression() && N.Is != Op::Section && N.Is != Op::Bind)
      replaceBy({});
    visit(Kid);
    Path.pop_back();
  }
}

std::vector<Test> Shrinker::run() {
  for (Home Lives : {Home::MainProgram, Home::Stack}) {
    Tree Edited = T;
    Edited.Lives = Lives;
    offer(std::move(Edited));
  }
  for (size_t Index : seq(T.Variables.size()))
    editVariable(Index);
  visit(T.Body);

  // Each one costs a compilation, so none should come twice.
  StringSet<> Sources;
  std::vector<Test> Distinct;
  for (const Test &Smaller : make_second_range(Found))
    if (Sources.insert(writeProgram(Smaller).Source).second)
      Distinct.push_back(Smaller);
  return Distinct;
}

std::vector<Test> fortran::smallerTests(const Test &T) {
  return Shrinker(*T).run();
}
