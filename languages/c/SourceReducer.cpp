//===- SourceReducer.cpp - Reducing C and C++ by their outline ------------===//
//
// Names tie the items together. With an item goes all that names it, which
// would not compile, and all that only it has named, which is not needed.
//
//===----------------------------------------------------------------------===//

#include "languages/c/SourceReducer.h"
#include "languages/c/Outline.h"

using namespace llvm;
using namespace dissent;

/// What the language itself looks up.
static constexpr StringLiteral ImplicitNames =
    "main begin end initializer_list type_info get tuple_size tuple_element "
    "align_val_t "
    "strong_ordering weak_ordering partial_ordering coroutine_traits "
    "coroutine_handle";

namespace {
class Dependencies {
public:
  explicit Dependencies(const Outline &File);

  /// Adds to \p Gone what holds nothing, or cannot compile without it.
  void addUsers(BitVector &Gone, const BitVector &Before) const;
  /// Adds to \p Gone what \p Roots do not lead to.
  void addUnused(BitVector &Gone, const BitVector &Roots) const;
  /// Adds the items within those that are gone, and the functions that cannot
  /// lose their bodies.
  void close(BitVector &Gone) const;
  /// The fewest items, near enough, that lead to all.
  BitVector findRoots() const;

private:
  BitVector namesOf(const BitVector &Gone) const;

  const Outline &File;
  BitVector IsClass;
};
} // namespace

Dependencies::Dependencies(const Outline &File)
    : File(File), IsClass(File.nameCount()) {
  for (const SourceItem &Item : File.Items)
    if (Item.Is == SourceItem::Class && !Item.Declares.empty() &&
        File.Items[Item.Parent].Is == SourceItem::Namespace)
      IsClass.set(Item.Declares.front());
}

void Dependencies::close(BitVector &Gone) const {
  for (auto [Index, Item] : enumerate(File.Items)) {
    if (Gone[Index] && Item.Is == SourceItem::Body &&
        File.Items[Item.Parent].IsOutOfLine)
      Gone.set(Item.Parent);
    if (Gone[Item.Parent])
      Gone.set(Index);
  }
}

BitVector Dependencies::namesOf(const BitVector &Gone) const {
  BitVector Declared(File.nameCount());
  for (auto [Index, Item] : enumerate(File.Items))
    if (!Gone[Index] && !Item.IsOutOfLine)
      for (NameId Name : Item.Declares)
        Declared.set(Name);
  return Declared;
}

void Dependencies::addUsers(BitVector &Gone, const BitVector &Before) const {
  // The name of a member or of a local variable may mean another thing
  // elsewhere.
  BitVector Suspects(File.nameCount());
  for (size_t Count = 0; std::exchange(Count, Gone.count()) != Count;) {
    for (unsigned Index : Gone.set_bits())
      if (!Before[Index] &&
          (Index == File.Items[Index].Parent ||
           !Gone[File.Items[Index].Parent] ||
           File.Items[File.Items[Index].Parent].Is == SourceItem::Namespace))
        for (NameId Name : File.Items[Index].Declares)
          Suspects.set(Name);
    BitVector Lost = Suspects;
    Lost.reset(namesOf(Gone));
    auto IsLost = [&](NameId Name) { return Lost[Name]; };
    for (auto [Index, Item] : enumerate(File.Items))
      if (Item.Is != SourceItem::Namespace &&
          (any_of(Item.Mentions, IsLost) ||
           (Item.IsOutOfLine && any_of(Item.Declares, IsLost))))
        Gone.set(Index);
    close(Gone);
  }
}

void Dependencies::addUnused(BitVector &Gone, const BitVector &Roots) const {
  BitVector Live(File.Items.size()), Named(File.nameCount());
  for (StringRef Name : split(ImplicitNames, ' '))
    Named.set(File.idOf(Name));
  auto IsNamed = [&](NameId Name) { return Named[Name]; };
  auto IsWanted = [&](const SourceItem &Item) {
    return Item.Is == SourceItem::Namespace ||
           ((Item.IsImplicit || any_of(Item.Declares, IsNamed)) &&
            all_of(Item.Concerns,
                   [&](NameId Name) { return !IsClass[Name] || Named[Name]; }));
  };
  Live.set(0);
  for (size_t Count = 0; std::exchange(Count, Live.count()) != Count;)
    for (auto [Index, Item] : enumerate(File.Items))
      if (!Live[Index] && !Gone[Index] && Live[Item.Parent] &&
          (Roots[Index] || IsWanted(Item))) {
        Live.set(Index);
        for (NameId Name : Item.Mentions)
          Named.set(Name);
      }

  BitVector HoldsAny(File.Items.size());
  for (size_t Index = File.Items.size(); --Index;) {
    const SourceItem &Item = File.Items[Index];
    if (Live[Index] &&
        (Item.Is != SourceItem::Namespace || HoldsAny[Index] || Roots[Index]))
      HoldsAny.set(Item.Parent);
    else
      Gone.set(Index);
  }
}

BitVector Dependencies::findRoots() const {
  BitVector Named(File.nameCount()), Roots(File.Items.size());
  for (const SourceItem &Item : File.Items)
    for (NameId Name : Item.Mentions)
      Named.set(Name);
  for (auto [Index, Item] : enumerate(File.Items))
    Roots[Index] =
        Item.Is != SourceItem::Namespace && !Item.IsImplicit &&
        none_of(Item.Declares, [&](NameId Name) { return Named[Name]; });
  BitVector Missed(File.Items.size());
  addUnused(Missed, Roots);
  return Roots |= Missed;
}

/// Keeps the last few declarations, which are the user's, and what they lead
/// to.
static void slice(TextSearch &Search) {
  std::string Source = Search.text();
  Outline File(Source);
  Dependencies Graph(File);
  std::vector<unsigned> Outermost;
  for (auto [Index, Item] : drop_begin(enumerate(File.Items)))
    if (!Item.Parent && !File.Tokens[Item.Begin].IsDirective)
      Outermost.push_back(Index);

  Flags Candidates;
  for (size_t Count = 1; Count < 8 * Outermost.size() && Count <= 512;
       Count *= 8)
    for (bool KeepsBodies : {false, true}) {
      unsigned First =
          Outermost[Outermost.size() - std::min(Count, Outermost.size())];
      BitVector Roots(File.Items.size()), Gone(File.Items.size());
      Roots.set(First, File.Items.size());
      for (unsigned Index = 0; Index < First && !KeepsBodies; ++Index)
        Gone[Index] = File.Items[Index].Is == SourceItem::Body &&
                      !File.Items[File.Items[Index].Parent].NeedsBody;
      Graph.close(Gone);
      Graph.addUnused(Gone, Roots);
      if (Gone.any())
        Candidates.push_back(File.print(Gone));
    }
  sort(Candidates, [](StringRef A, StringRef B) {
    return std::pair(A.size(), A) < std::pair(B.size(), B);
  });
  Search.adoptFirst(Candidates, "unused declarations");
}

namespace {
class ItemCuts final : public Cuts {
public:
  /// With \p FollowsNames, a cut takes along what depends on it, and what it
  /// needed.
  ItemCuts(std::string Text,
           function_ref<bool(const Outline &, const SourceItem &)> Takes,
           bool FollowsNames)
      : Source(std::move(Text)), File(Source), Graph(File),
        Gone(File.Items.size()), Roots(Graph.findRoots()),
        FollowsNames(FollowsNames) {
    for (auto [Index, Item] : drop_begin(enumerate(File.Items)))
      if (Takes(File, Item))
        Order.push_back(Index);
    // Users come before what they use, and the whole before its parts.
    sort(Order, [&](unsigned A, unsigned B) {
      return std::pair(File.Items[B].End, A) < std::pair(File.Items[A].End, B);
    });
  }

  size_t size() const override { return Order.size(); }
  bool isGone(size_t Index) const override { return Gone[Order[Index]]; }
  std::string without(ArrayRef<size_t> Chosen) const override {
    return File.print(after(Chosen));
  }
  void keepOut(ArrayRef<size_t> Chosen) override { Gone = after(Chosen); }

private:
  BitVector after(ArrayRef<size_t> Chosen) const {
    BitVector Fewer = Gone;
    for (size_t Index : Chosen)
      Fewer.set(Order[Index]);
    Graph.close(Fewer);
    if (FollowsNames) {
      Graph.addUsers(Fewer, Gone);
      Graph.addUnused(Fewer, Roots);
    }
    return Fewer;
  }

  std::string Source;
  Outline File;
  Dependencies Graph;
  BitVector Gone, Roots;
  std::vector<unsigned> Order;
  bool FollowsNames;
};

/// Runs of tokens that a declaration may do without.
class SpecifierCuts final : public Cuts {
public:
  explicit SpecifierCuts(std::string Text);

  size_t size() const override { return Ranges.size(); }
  bool isGone(size_t Index) const override {
    return Skipped[Ranges[Index].first];
  }
  std::string without(ArrayRef<size_t> Chosen) const override {
    return File.printTokens(after(Chosen));
  }
  void keepOut(ArrayRef<size_t> Chosen) override { Skipped = after(Chosen); }

private:
  BitVector after(ArrayRef<size_t> Chosen) const {
    BitVector Fewer = Skipped;
    for (size_t Index : Chosen)
      Fewer.set(Ranges[Index].first, Ranges[Index].second);
    return Fewer;
  }
  StringRef textAt(size_t At) const {
    return At < File.Tokens.size() ? File.Tokens[At].Text : "";
  }
  unsigned endOfElement(unsigned At) const;

  std::string Source;
  Outline File;
  BitVector Skipped;
  std::vector<std::pair<unsigned, unsigned>> Ranges;
};
} // namespace

/// The comma or the bracket that ends an element of a list.
unsigned SpecifierCuts::endOfElement(unsigned At) const {
  for (int Angles = 0; At < File.Tokens.size(); At = File.Tokens[At].Last + 1) {
    StringRef Text = textAt(At);
    Angles += (Text == "<") - (Text == ">");
    if (Angles < 0 || listsName(") ] } ; {", Text) || (Text == "," && !Angles))
      break;
  }
  return At;
}

SpecifierCuts::SpecifierCuts(std::string Text)
    : Source(std::move(Text)), File(Source), Skipped(File.Tokens.size()) {
  // The safest kinds come first, so that long runs of them succeed.
  std::array<std::vector<std::pair<unsigned, unsigned>>, 3> ByKind;
  for (auto [At, Each] : enumerate(File.Tokens)) {
    if (listsName("__attribute__ noexcept throw __asm__", Each.Text) &&
        textAt(At + 1) == "(")
      ByKind[0].emplace_back(At, File.Tokens[At + 1].Last + 1);
    else if (Each.Text == "[" && textAt(At + 1) == "[")
      ByKind[0].emplace_back(At, Each.Last + 1);
    else if (listsName("noexcept explicit __extension__ __restrict inline",
                       Each.Text))
      ByKind[0].emplace_back(At, At + 1);
    else if (Each.Text == "=" || Each.Text == ":")
      ByKind[2].emplace_back(At, endOfElement(At + 1));
  }
  // A namespace that ends and starts again.
  std::map<unsigned, const SourceItem *> Latest;
  auto Opening = [&](const SourceItem &Item) {
    unsigned At = Item.Begin;
    while (textAt(At) != "{")
      ++At;
    return At;
  };
  for (const SourceItem &Item : drop_begin(File.Items)) {
    const SourceItem *Before = std::exchange(Latest[Item.Parent], &Item);
    if (Item.Is == SourceItem::Namespace && Before && Before->Is == Item.Is &&
        textAt(Before->Begin + 1) == textAt(Item.Begin + 1))
      ByKind[1].emplace_back(Before->End - 1, Opening(Item) + 1);
  }
  for (const auto &Kind : ByKind)
    append_range(Ranges, Kind);
}

void dissent::reduceByOutline(TextSearch &Search) {
  auto IsBody = [](const Outline &File, const SourceItem &Item) {
    return Item.Is == SourceItem::Body && !File.Items[Item.Parent].NeedsBody;
  };
  auto IsAny = [](const Outline &, const SourceItem &) { return true; };
  auto Apply = [&](Cuts &&All, StringRef Step) {
    return Search.apply(All, std::max<size_t>(All.size() / 8, 1), Step);
  };

  slice(Search);
  Apply(ItemCuts(Search.text(), IsBody, /*FollowsNames=*/true),
        "function bodies");
  slice(Search);
  for (bool Changed = true; Changed && !Search.outOfTime();) {
    Changed = Apply(ItemCuts(Search.text(), IsAny, /*FollowsNames=*/true),
                    "declarations");
    Changed |= Apply(SpecifierCuts(Search.text()), "specifiers");
    Changed |= Apply(ItemCuts(Search.text(), IsAny, /*FollowsNames=*/false),
                     "declarations");
  }
}
