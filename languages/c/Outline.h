//===- Outline.h - The rough structure of C and C++ -------------*- C++ -*-===//
//
// It is found from brackets and keywords, with no compiler, so it works on the
// programs that crash one. A mistake in it only costs a reduction some tries.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_C_OUTLINE_H
#define DISSENT_LANGUAGES_C_OUTLINE_H

#include "program/LLVM.h"
#include "llvm/ADT/BitVector.h"

namespace dissent {

/// Each identifier has one, from 1.
using NameId = unsigned;

struct SourceToken {
  StringRef Text;
  NameId Name = 0;
  bool FollowsSpace = false, IsDirective = false;
  /// For an opening bracket: its partner. For any other token: itself.
  unsigned Last = 0;
  /// The innermost item that holds it.
  unsigned Item = 0;
};

/// A declaration, a function's body or a statement.
struct SourceItem {
  enum Kind : uint8_t { Namespace, Class, Function, Body, Other } Is = Other;
  unsigned Begin = 0, End = 0, Parent = 0;
  SmallVector<NameId, 1> Declares;
  /// In its own tokens, and not in those of the items in it.
  SmallVector<NameId, 4> Mentions;
  /// For an operator, a specialization or a member outside its class: what its
  /// head names. It is of no use without each of those that is a class.
  SmallVector<NameId, 2> Concerns;
  /// A program may need it without naming it.
  bool IsImplicit = false;
  /// For a function: it is not valid without a body, or cannot be used so.
  bool IsOutOfLine = false, NeedsBody = false;
};

class Outline {
public:
  /// \p Source must outlive it.
  explicit Outline(StringRef Source);

  /// The source without the items in \p Gone, with a line for each of the
  /// others.
  std::string print(const BitVector &Gone) const;
  /// The same without the tokens in \p Skipped.
  std::string printTokens(const BitVector &Skipped) const;

  /// 0 if the source does not have it.
  NameId idOf(StringRef Name) const { return Names.lookup(Name); }
  size_t nameCount() const { return Names.size() + 1; }

  std::vector<SourceToken> Tokens;
  /// An item follows its parent. The first is the whole file.
  std::vector<SourceItem> Items;

private:
  friend class OutlineParser;
  void tokenize(StringRef Source);
  std::string print(const BitVector &Skipped,
                    const BitVector &BecomesSemicolon) const;

  StringMap<NameId> Names;
};

} // namespace dissent

#endif
