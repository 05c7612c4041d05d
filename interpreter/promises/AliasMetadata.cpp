//===- AliasMetadata.cpp - Accesses declared disjoint ---------------------===//

#include "interpreter/promises/AliasMetadata.h"

using namespace dissent;

namespace {
/// A type descriptor, and an offset into that type.
using TypePlace = std::pair<const MDNode *, uint64_t>;
} // namespace

static uint64_t numberAt(const MDNode *Node, unsigned Index) {
  const auto *Number =
      Index < Node->getNumOperands()
          ? mdconst::dyn_extract_or_null<ConstantInt>(Node->getOperand(Index))
          : nullptr;
  return Number ? Number->getZExtValue() : 0;
}

/// The chain of LangRef's ImmediateParent relation, from a tag to its root.
/// Empty for the newer format with sizes, which LangRef does not describe.
static SmallVector<TypePlace> ancestry(const MDNode *Tag) {
  SmallVector<TypePlace> Chain;
  const auto *Base = dyn_cast<MDNode>(Tag->getOperand(0));
  if (!Base ||
      (Base->getNumOperands() >= 3 && isa<MDNode>(Base->getOperand(0))))
    return Chain;
  for (TypePlace Place(Base, numberAt(Tag, 2)); Place.first;) {
    Chain.push_back(Place);
    auto [Node, Offset] = Place;
    Place.first = nullptr;
    for (unsigned I = 1; I < Node->getNumOperands(); I += 2)
      if (numberAt(Node, I + 1) <= Offset)
        Place = {dyn_cast<MDNode>(Node->getOperand(I)),
                 Offset - numberAt(Node, I + 1)};
  }
  return Chain;
}

static bool mayAlias(const MDNode *A, const MDNode *B) {
  SmallVector<TypePlace> UpA = ancestry(A), UpB = ancestry(B);
  return UpA.empty() || UpB.empty() || UpA.back().first != UpB.back().first ||
         is_contained(UpA, UpB.front()) || is_contained(UpB, UpA.front());
}

void AliasMetadata::report(const Twine &What) {
  if (D.isWitness())
    D.relyOnOpenRule("LangRef has no operational rule for alias metadata");
  D.undefined(What);
}

/// The marker takes the place of the bytes' type. Unlike a tag, it is empty.
static bool isInvariant(const MDNode *Type) {
  return Type && !Type->getNumOperands();
}

void AliasMetadata::visitTags(const Access &A,
                              function_ref<void(ByteTags::Pair &)> Change) {
  if (!A.Target->Tags.visit(A.Target->Size, A.Offset, A.Size, Change))
    D.unsupported("one object has too many different !tbaa tags");
}

void AliasMetadata::markInvariant(const Access &A, const MDNode *Marker) {
  visitTags(A, [&](ByteTags::Pair &Own) { Own.Stored = Marker; });
}

bool AliasMetadata::areDisjoint(const MDNode *A, const MDNode *B) {
  if (!A || !B || A == B || isInvariant(A) || isInvariant(B))
    return false;
  auto [Entry, IsNew] = TagsMayAlias.try_emplace({A, B});
  if (IsNew)
    Entry->second = mayAlias(A, B);
  return !Entry->second;
}

void AliasMetadata::checkType(const Access &A, const MDNode *Tag) {
  bool NotesAccess = Tag && D.isReference() && !A.Target->ReadOnly,
       HasStored = A.Target->Tags.hasStored();
  if (!NotesAccess && (A.IsWrite ? !Tag && !HasStored : !Tag || !HasStored))
    return;
  visitTags(A, [&](ByteTags::Pair &Own) {
    // C lets a store give bytes a new type, while LangRef calls any two
    // accesses with such tags disjoint, and LLVM reorders them.
    if (NotesAccess && (areDisjoint(Tag, Own.Accessed) ||
                        (A.IsWrite && areDisjoint(Tag, Own.Stored))))
      D.Run.MayBreak = "it accesses the same bytes under disjoint !tbaa tags";
    if (NotesAccess && (!Own.Accessed ||
                        (Own.Accessed != Tag &&
                         ancestry(Tag).size() > ancestry(Own.Accessed).size())))
      Own.Accessed = Tag;

    if (A.IsWrite && isInvariant(Own.Stored))
      report("a store to what an !invariant.load has read");
    if (A.IsWrite)
      Own.Stored = Tag;
    else if (areDisjoint(Tag, Own.Stored))
      report("a load reads what a store with a disjoint !tbaa tag wrote");
  });
}

AliasMetadata::CallScopes &AliasMetadata::scopesAt(size_t Depth) {
  if (Calls.size() <= Depth)
    Calls.resize(Depth + 1);
  return Calls[Depth];
}

void AliasMetadata::enter(const CallBase &Site, size_t Depth) {
  if (Site.hasMetadata(LLVMContext::MD_alias_scope) ||
      Site.hasMetadata(LLVMContext::MD_noalias))
    ScopedCalls.emplace_back(&Site, Depth);
}

void AliasMetadata::declareScope(const MDNode *Scope, size_t Depth) {
  scopesAt(Depth).DeclaredAt[Scope] = ++Clock;
}

/// Whether, in some domain, \p NoAlias lists all of \p Scopes, and they have
/// been in force \p Since.
bool AliasMetadata::excludes(const CallScopes &Call, const MDNode *NoAlias,
                             const MDNode *Scopes, uint64_t Since) const {
  if (!NoAlias || !Scopes)
    return false;
  SmallDenseMap<const Metadata *, bool> Covered;
  for (const Metadata *Entry : Scopes->operands()) {
    const auto *Scope = dyn_cast<MDNode>(Entry);
    if (!Scope || Scope->getNumOperands() < 2)
      return false;
    // A versioned loop's scopes have no declaration, and hold only for one run
    // of the loop, whose start we cannot see.
    auto Declared = Call.DeclaredAt.find(Scope);
    bool InForce = Declared == Call.DeclaredAt.end()
                       ? !D.isWitness()
                       : Declared->second <= Since;
    Covered.try_emplace(Scope->getOperand(1), true).first->second &=
        InForce && is_contained(NoAlias->operands(), Entry);
  }
  return is_contained(make_second_range(Covered), true);
}

void AliasMetadata::checkScopes(const Access &A, const Instruction &I,
                                size_t Depth) {
  ScopedAccess Now{I.getMetadata(LLVMContext::MD_alias_scope),
                   I.getMetadata(LLVMContext::MD_noalias), A.IsWrite,
                   A.Target->Serial, Clock};
  if (!Now.Scopes && !Now.NoAlias)
    return;
  CallScopes &Call = scopesAt(Depth);
  if (D.isWitness() && Call.DeclaredAt.empty())
    return;
  for (uint64_t Byte = 0; Byte < A.Size; ++Byte) {
    auto &Earlier = Call.ByAddress[A.Target->Address + A.Offset + Byte];
    erase_if(Earlier, [&](const ScopedAccess &Then) {
      if (Then.Serial != Now.Serial)
        return true;
      if ((Then.IsWrite || Now.IsWrite) &&
          (excludes(Call, Then.NoAlias, Now.Scopes, Then.Time) ||
           excludes(Call, Now.NoAlias, Then.Scopes, Then.Time)))
        report("two accesses that !alias.scope and !noalias declare disjoint "
               "overlap");
      return Then.Scopes == Now.Scopes && Then.NoAlias == Now.NoAlias &&
             Then.IsWrite == Now.IsWrite;
    });
    Earlier.push_back(Now);
  }
}
