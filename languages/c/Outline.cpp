//===- Outline.cpp - The rough structure of C and C++ ---------------------===//

#include "languages/c/Outline.h"

using namespace llvm;
using namespace dissent;

static bool isNameCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '$' || C < 0;
}

/// The length of the literal that starts with the quote at \p Rest.
static size_t literalLength(StringRef Rest, bool IsRaw) {
  if (IsRaw) {
    std::string End = (")" + Rest.drop_front().split('(').first + "\"").str();
    return std::min(Rest.find(End), Rest.size()) + End.size();
  }
  size_t Size = 1;
  while (Size < Rest.size() && Rest[Size] != Rest[0] && Rest[Size] != '\n')
    Size += Rest[Size] == '\\' ? 2 : 1;
  return Size + 1;
}

static size_t tokenLength(StringRef Rest, bool StartsLine) {
  size_t Size = 0;
  if (Rest[0] == '#' && StartsLine) {
    do
      Size = std::min(Rest.find('\n', Size + 1), Rest.size());
    while (Size < Rest.size() &&
           Rest.take_front(Size).rtrim('\r').ends_with("\\"));
    return Size;
  }
  if (isDigit(Rest[0]))
    return Rest
        .take_while([](char C) {
          return isAlnum(C) || C == '.' || C == '\'' || C == '_';
        })
        .size();
  Size = Rest.take_while(isNameCharacter).size();
  if (StringRef After = Rest.drop_front(Size);
      (After.starts_with("\"") || After.starts_with("'")) && Size <= 3)
    return Size + literalLength(After, Size && Rest[Size - 1] == 'R' &&
                                           After[0] == '"');
  if (Size)
    return Size;
  for (StringRef Pair : {"::", "->", "==", "!=", "<=", ">=", "&&", "||", "<<"})
    if (Rest.starts_with(Pair))
      return 2;
  return 1;
}

void Outline::tokenize(StringRef Rest) {
  SmallVector<unsigned> Open;
  for (bool Space = false, StartsLine = true; !Rest.empty();) {
    if (isSpace(Rest[0]) || Rest.starts_with("//") || Rest.starts_with("/*")) {
      StartsLine |= Rest[0] == '\n';
      Space = true;
      Rest = isSpace(Rest[0]) ? Rest.drop_front()
             : Rest[1] == '/'
                 ? Rest.drop_until([](char C) { return C == '\n'; })
                 : Rest.drop_front(2).split("*/").second;
      continue;
    }
    SourceToken New{.Text = Rest.take_front(tokenLength(Rest, StartsLine)),
                    .FollowsSpace = Space,
                    .IsDirective = Rest[0] == '#' && StartsLine,
                    .Last = unsigned(Tokens.size())};
    Rest = Rest.drop_front(New.Text.size());
    Space = StartsLine = false;
    if (!isDigit(New.Text[0]) && all_of(New.Text, isNameCharacter))
      New.Name = Names.try_emplace(New.Text, Names.size() + 1).first->second;
    if (StringRef("([{").contains(New.Text[0]))
      Open.push_back(New.Last);
    else if (StringRef(")]}").contains(New.Text[0]) && !Open.empty())
      Tokens[Open.pop_back_val()].Last = New.Last;
    Tokens.push_back(New);
  }
}

namespace dissent {
class OutlineParser {
public:
  explicit OutlineParser(Outline &Result)
      : Tokens(Result.Tokens), Items(Result.Items) {}

  void parseScope(unsigned Begin, unsigned End, unsigned Parent,
                  bool HoldsStatements);

private:
  /// What has been seen of a declaration, outside all brackets.
  struct Head {
    unsigned Name = 0, Owner = 0, Parameters = 0, Initializers = 0,
             ClassKey = 0;
    bool IsOperator = false, HasValue = false, IsEnum = false, IsAlias = false;
  };

  bool is(unsigned At, StringRef Texts) const {
    return At < Tokens.size() &&
           is_contained(split(Texts, ' '), Tokens[At].Text);
  }
  unsigned after(unsigned At) const { return Tokens[At].Last + 1; }
  unsigned afterAngles(unsigned At, unsigned End) const;
  unsigned afterNoise(unsigned At) const;
  unsigned add(unsigned Begin, unsigned Parent,
               SourceItem::Kind Is = SourceItem::Other);
  unsigned parseStatement(unsigned Item, unsigned End);
  unsigned parseDeclaration(unsigned Item, unsigned End);
  void parseBlocksIn(unsigned Bracket, unsigned Item);
  unsigned readHead(unsigned At, unsigned End, unsigned Item, Head &Seen);
  void describe(unsigned Item, const Head &Seen, unsigned HeadEnd);

  std::vector<SourceToken> &Tokens;
  std::vector<SourceItem> &Items;
};
} // namespace dissent

unsigned OutlineParser::afterAngles(unsigned At, unsigned End) const {
  int Depth = 0;
  for (unsigned Next = At; Next < End && !is(Next, ";"); Next = after(Next))
    if ((Depth += is(Next, "<") - is(Next, ">")) == 0)
      return Next + 1;
  return At + 1;
}

/// Skips what takes brackets and yet declares nothing.
unsigned OutlineParser::afterNoise(unsigned At) const {
  if (is(At, "[") && is(At + 1, "["))
    return after(At);
  return is(At + 1, "(") &&
                 is(At, "__attribute__ __attribute alignas _Alignas decltype "
                        "__decltype "
                        "typeof __typeof __typeof__ noexcept throw explicit "
                        "asm __asm "
                        "__asm__ __declspec requires __underlying_type")
             ? after(At + 1)
             : At;
}

unsigned OutlineParser::add(unsigned Begin, unsigned Parent,
                            SourceItem::Kind Is) {
  Items.push_back({.Is = Is, .Begin = Begin, .Parent = Parent});
  return Items.size() - 1;
}

/// Finds the statements of any lambda or block within a pair of brackets.
void OutlineParser::parseBlocksIn(unsigned Bracket, unsigned Item) {
  unsigned End = Tokens[Bracket].Last;
  for (unsigned At = Bracket + 1; At < End && is(Bracket, "{"); At = after(At))
    if (is(At, "; if for while switch try"))
      return parseScope(Bracket + 1, End, Item, /*HoldsStatements=*/true);
  for (unsigned At = Bracket + 1; At < End; At = after(At))
    parseBlocksIn(At, Item);
}

unsigned OutlineParser::parseStatement(unsigned Item, unsigned End) {
  unsigned At = Items[Item].Begin;
  Items[Item].IsImplicit = true;
  if (is(At, "case default"))
    while (At < End)
      if (is(At++, ":"))
        return At;
  bool IsCompound = is(At, "{ if for while switch try");
  for (; At < End; At = after(At)) {
    parseBlocksIn(At, Item);
    if (!IsCompound && Items[Item].Declares.empty() && At > Items[Item].Begin &&
        Tokens[At].Name && is(At + 1, "= ; [ {") &&
        (is(At - 1, "* & >") ||
         (Tokens[At - 1].Name && !is(At - 1, "return throw delete goto else"))))
      Items[Item].Declares = {Tokens[At].Name};
    if ((is(At, ";") || (IsCompound && is(At, "{"))) &&
        !is(after(At), "else catch"))
      return after(At);
  }
  return End;
}

/// Gives the `;` that ends a declaration, or the `{` of its body.
unsigned OutlineParser::readHead(unsigned At, unsigned End, unsigned Item,
                                 Head &Seen) {
  while (At < End && !is(At, ";")) {
    bool MayName = !Seen.Parameters && !Seen.HasValue && !Seen.Initializers;
    if (unsigned Next = afterNoise(At); Next != At) {
      At = Next;
    } else if (is(At, "operator") && MayName) {
      Seen.IsOperator = true;
      for (At += is(At + 1, "(") ? 3 : 2; At < End && !is(At, "( ;");)
        At = after(At);
    } else if (is(At, "<") && !Seen.HasValue && Tokens[At - 1].Name) {
      At = afterAngles(At, End);
    } else if (is(At, "{") && !Seen.HasValue && !Seen.IsEnum &&
               !is(At - 1, "requires") &&
               (Seen.Parameters ? !Seen.Initializers || is(At - 1, ") } .")
                                : Seen.ClassKey)) {
      return At;
    } else {
      if (is(At, "(") && MayName && is(At + 1, "* &") && Tokens[At + 2].Name) {
        Seen.Name = At + 2;
        Seen.HasValue = !is(At + 3, "(");
      } else if (is(At, "(") && MayName) {
        Seen.Parameters = At;
      } else if (is(At, "class struct union") && MayName) {
        Seen.ClassKey = At;
      } else if (is(At, "::") && MayName && Seen.Name &&
                 (Seen.Name == At - 1 || is(At - 1, ">")) && !is(At + 1, "*")) {
        Seen.Owner = Seen.Name;
      } else if (Tokens[At].Name && MayName && !is(At, "final")) {
        if (!is(At - 1, ":: ~"))
          Seen.Owner = 0;
        Seen.Name = At;
      }
      Seen.IsEnum |= is(At, "enum") && MayName;
      Seen.IsAlias |= is(At, "typedef using");
      Seen.HasValue |= is(At, "=");
      if (is(At, ":") && !Seen.Initializers && !Seen.HasValue)
        Seen.Initializers = At;
      if (Seen.IsEnum && is(At, "{"))
        for (unsigned Inner = At + 1; Inner < Tokens[At].Last;
             Inner = after(Inner))
          if (is(Inner - 1, "{ ,") && Tokens[Inner].Name)
            Items[Item].Declares.push_back(Tokens[Inner].Name);
      parseBlocksIn(At, Item);
      At = after(At);
    }
  }
  return std::min(At, End);
}

void OutlineParser::describe(unsigned Item, const Head &Seen,
                             unsigned HeadEnd) {
  SourceItem &Own = Items[Item];
  const SourceItem &Parent = Items[Own.Parent];
  bool IsMember = Parent.Is == SourceItem::Class, IsStatic = false;
  for (unsigned At = Own.Begin; At < HeadEnd; At = after(At)) {
    Own.NeedsBody |= is(At, "constexpr consteval auto");
    IsStatic |= is(At, "static friend");
    Own.IsImplicit |= is(At, "virtual override");
  }
  if (is(Own.Begin, "static_assert _Static_assert") ||
      (is(Own.Begin + is(Own.Begin, "extern"), "template") &&
       !is(Own.Begin + is(Own.Begin, "extern") + 1, "<")))
    return;
  if (Seen.Name && !Seen.IsOperator)
    Own.Declares.push_back(Tokens[Seen.Name].Name);
  Own.IsOutOfLine = Seen.Owner && Seen.Parameters && !IsMember;
  // Constructors go by the name of their class.
  Own.IsImplicit |= Seen.IsOperator || Own.Declares.empty() ||
                    is(Own.Begin + 1, "namespace") ||
                    (IsMember && !IsStatic && !Seen.Parameters &&
                     !Seen.IsAlias && !Seen.ClassKey && !Seen.IsEnum);
  if (IsMember && !Own.Declares.empty() &&
      is_contained(Parent.Declares, Own.Declares.back())) {
    Own.Declares.pop_back();
    Own.IsImplicit = true;
  }

  if (Seen.Owner && !Seen.IsAlias)
    Own.Concerns.push_back(Tokens[Seen.Owner].Name);
  auto Concern = [&](unsigned Begin, unsigned End) {
    for (unsigned At = Begin; At < End; ++At)
      if (Tokens[At].Name)
        Own.Concerns.push_back(Tokens[At].Name);
  };
  if (Seen.Parameters && !IsMember)
    Concern(Seen.Parameters, Tokens[Seen.Parameters].Last);
  else if (Seen.Name && is(Seen.Name + 1, "<"))
    Concern(Seen.Name + 1, afterAngles(Seen.Name + 1, HeadEnd));
}

unsigned OutlineParser::parseDeclaration(unsigned Item, unsigned End) {
  unsigned Begin = Items[Item].Begin, Start = Begin + is(Begin, "inline");
  if (is(Begin, "public private protected") && is(Begin + 1, ":")) {
    Items[Item].IsImplicit = true;
    return Begin + 2;
  }
  if (is(Start, "namespace") || (is(Begin, "extern") && is(Begin + 2, "{"))) {
    unsigned At = Start;
    while (At < End && !is(At, "{ ;"))
      At = after(At);
    if (is(At, "{")) {
      Items[Item].Is = SourceItem::Namespace;
      parseScope(At + 1, Tokens[At].Last, Item, /*HoldsStatements=*/false);
      return after(At);
    }
  }

  Head Seen;
  unsigned At = readHead(Begin, End, Item, Seen);
  describe(Item, Seen, At);
  if (At == End || !is(At, "{"))
    return At + 1;
  if (Seen.Parameters) {
    Items[Item].Is = SourceItem::Function;
    unsigned Body =
        add(Seen.Initializers ? Seen.Initializers : At, Item, SourceItem::Body);
    Items[Body].IsImplicit = true;
    parseScope(At + 1, Tokens[At].Last, Body, /*HoldsStatements=*/true);
    return Items[Body].End = after(At);
  }
  Items[Item].Is = SourceItem::Class;
  Items[Item].IsImplicit |= Seen.Name < Seen.ClassKey && !Seen.IsAlias;
  if (Seen.Name < Seen.ClassKey)
    Items[Item].Declares.clear();
  parseScope(At + 1, Tokens[At].Last, Item, /*HoldsStatements=*/false);
  for (At = after(At); At < End && !is(At, ";"); At = after(At))
    if (Tokens[At].Name && afterNoise(At) == At) {
      Items[Item].Declares.push_back(Tokens[At].Name);
      Items[Item].IsImplicit |=
          Items[Items[Item].Parent].Is == SourceItem::Class && !Seen.IsAlias;
    }
  return At + 1;
}

void OutlineParser::parseScope(unsigned Begin, unsigned End, unsigned Parent,
                               bool HoldsStatements) {
  while (Begin < End) {
    unsigned Item = add(Begin, Parent), Next = Begin + 1;
    if (Tokens[Begin].IsDirective)
      Items[Item].IsImplicit = true;
    else if (HoldsStatements && !is(Begin, "struct class"))
      Next = parseStatement(Item, End);
    else
      Next = parseDeclaration(Item, End);
    Begin = Items[Item].End = std::min(Next, End);
  }
}

Outline::Outline(StringRef Source) {
  tokenize(Source);
  Items.push_back(
      {.Is = SourceItem::Namespace, .End = unsigned(Tokens.size())});
  OutlineParser(*this).parseScope(0, Tokens.size(), 0,
                                  /*HoldsStatements=*/false);
  for (auto [Index, Item] : enumerate(Items))
    for (unsigned At = Item.Begin; At < Item.End; ++At)
      Tokens[At].Item = Index;
  for (const SourceToken &Each : Tokens)
    if (SourceItem &Item = Items[Each.Item];
        Each.Name && !is_contained(Item.Declares, Each.Name) &&
        !is_contained(Item.Mentions, Each.Name))
      Item.Mentions.push_back(Each.Name);
}

std::string Outline::print(const BitVector &Skipped,
                           const BitVector &BecomesSemicolon) const {
  std::string Text;
  size_t Depth = 0;
  bool EndsLine = false, WasSkipped = false;
  SmallVector<bool> IsScope;
  for (auto [At, Each] : enumerate(Tokens)) {
    if (BecomesSemicolon[At]) {
      Text += ';';
      EndsLine = true;
    }
    if (Skipped[At]) {
      WasSkipped = true;
      continue;
    }
    bool StartsItem =
        Items[Each.Item].Begin == At && Items[Each.Item].Is != SourceItem::Body;
    bool ClosesScope =
        Each.Text == "}" && !IsScope.empty() && IsScope.pop_back_val();
    Depth -= ClosesScope;
    if (!Text.empty() &&
        (EndsLine || StartsItem || Each.IsDirective ||
         (ClosesScope && Text.back() != '{')) &&
        !(ClosesScope && Text.back() == '{'))
      Text.append("\n").append(Each.IsDirective ? 0 : 2 * Depth, ' ');
    else if (!Text.empty() && (Each.FollowsSpace || WasSkipped) && !ClosesScope)
      Text += ' ';
    Text += Each.Text;
    EndsLine = Each.IsDirective;
    WasSkipped = false;
    if (Each.Text == "{") {
      IsScope.push_back(At + 1 < Tokens.size() &&
                        Tokens[At + 1].Item != Each.Item);
      Depth += IsScope.back();
    }
  }
  return Text + "\n";
}

std::string Outline::printTokens(const BitVector &Skipped) const {
  return print(Skipped, BitVector(Tokens.size()));
}

std::string Outline::print(const BitVector &Gone) const {
  BitVector Skipped(Tokens.size()), BecomesSemicolon(Tokens.size());
  for (unsigned Index : Gone.set_bits()) {
    const SourceItem &Item = Items[Index];
    if (Item.Begin == Item.End || Skipped[Item.Begin])
      continue;
    Skipped.set(Item.Begin, Item.End);
    BecomesSemicolon[Item.Begin] = Item.Is == SourceItem::Body;
  }
  return print(Skipped, BecomesSemicolon);
}
