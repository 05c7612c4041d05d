//===- Shrinker.cpp - Smaller versions of a test --------------------------===//
//
// An edit may be wrong, or no gain. Only those are kept that the evaluator
// accepts and that lower the cost, which is why shrinking ends. A round of
// shrinking costs a compilation, so a few candidates make many edits at once.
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
  /// The result of every edit that is a gain.
  std::vector<Test> all() const;
  /// One of those, drawn at random. Null if there is none.
  Test any(Choices &Random);

private:
  using Edit = std::function<Tree()>;

  Test attempt(const Edit &Make) const;
  void offer(Tree Edited) {
    Edits.emplace_back([Edited = std::move(Edited)] { return Edited; });
  }
  /// Puts another node in place of the current one.
  Edit with(Node Replacement) const;
  void replaceBy(Node N) { Edits.push_back(with(std::move(N))); }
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
  std::vector<Edit> Edits;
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
  Cost Total = {complexityOf(T.Body) + T.IsSaved, 0};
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
    : T(T), Limit(costOf(T)), Values(evaluate(T, {nullptr, true}).Values) {
  offer({T.Variables, T.Body, T.RecordExtent, /*IsSaved=*/false});
  for (size_t Index : seq(T.Variables.size()))
    editVariable(Index);
  visit(T.Body);
}

Test Shrinker::attempt(const Edit &Make) const {
  Tree Edited = Make();
  dropUnused(Edited);
  if (costOf(Edited) >= Limit || !evaluate(Edited).Fault.empty())
    return nullptr;
  return std::make_shared<const Tree>(std::move(Edited));
}

Shrinker::Edit Shrinker::with(Node Replacement) const {
  return [this, Path = Path, Replacement = std::move(Replacement)] {
    Tree Edited = T;
    Node *Place = &Edited.Body;
    for (size_t Index : Path)
      Place = &Place->Kids[Index];
    *Place = Replacement;
    return Edited;
  };
}

void Shrinker::editVariable(size_t Index) {
  const Declaration &Decl = T.Variables[Index];
  auto Try = [&](function_ref<void(Tree &, Declaration &)> Change) {
    Tree Edited = T;
    Change(Edited, Edited.Variables[Index]);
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
  Edits.emplace_back([Fresh, &Value, Replace = with(named(Fresh.Name))] {
    Tree Edited = Replace();
    Edited.Body.Kids.insert(Edited.Body.Kids.begin(),
                            {Op::Fill, {named(Fresh.Name), constantOf(Value)}});
    Edited.Variables.push_back(Fresh);
    return Edited;
  });
}

/// Makes a dummy argument or a result plainer.
void Shrinker::editDeclaration(const Node &N) {
  auto Try = [&](function_ref<void(Declaration &)> Change) {
    Node Edited = N;
    Change(Edited.Decl);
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

std::vector<Test> Shrinker::all() const {
  std::vector<Test> Found;
  for (const Edit &Make : Edits)
    if (Test Smaller = attempt(Make))
      Found.push_back(Smaller);
  return Found;
}

Test Shrinker::any(Choices &Random) {
  for (size_t Left = Edits.size(); Left; --Left) {
    std::swap(Edits[Random.below(Left)], Edits[Left - 1]);
    if (Test Smaller = attempt(Edits[Left - 1]))
      return Smaller;
  }
  return nullptr;
}

/// \p T after up to \p Steps random edits.
static Test afterEdits(Test T, Choices &Random, unsigned Steps) {
  while (Steps--)
    if (Test Smaller = Shrinker(*T).any(Random))
      T = Smaller;
  return T;
}

std::vector<Test> fortran::smallerTests(const Test &T) {
  std::multimap<Cost, Test> Found;
  for (const Test &Smaller : Shrinker(*T).all())
    Found.emplace(costOf(*Smaller), Smaller);
  if (Found.empty())
    return {};
  Choices Random(costOf(*T).first);
  for (unsigned Steps : {2, 2, 3, 3, 4, 4, 4, 6, 6, 8, 8, 12}) {
    Test Smaller = afterEdits(T, Random, Steps);
    Found.emplace(costOf(*Smaller), Smaller);
  }
  // None should be compiled twice.
  StringSet<> Sources;
  std::vector<Test> Distinct;
  for (const Test &Smaller : make_second_range(Found))
    if (Sources.insert(writeProgram(Smaller).Source).second)
      Distinct.push_back(Smaller);
  return Distinct;
}
