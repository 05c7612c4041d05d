//===- Related.cpp - Edits that keep how constants relate -----------------===//
//
// A fold may ask that its constants be evenly spaced, or that one be twice
// another, and forget that they can overflow. An edit of one would only lose
// the fold.
//
//===----------------------------------------------------------------------===//

#include "generators/neighbours/Edits.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/PatternMatch.h"

using namespace dissent;

static const APInt *numberOf(const Value *V) {
  const APInt *Number = nullptr;
  PatternMatch::match(V, PatternMatch::m_APInt(Number));
  return Number;
}

/// Puts all of \p Group through one linear function, which takes them to an
/// edge of their type or spreads them over it.
static bool moveTogether(ArrayRef<Use *> Group, Picker &Take) {
  SmallVector<APInt> Old =
      map_to_vector(Group, [](Use *Each) { return *numberOf(*Each); });
  sort(Old, [](const APInt &A, const APInt &B) { return A.slt(B); });
  const APInt &Least = Old.front(), Span = Old.back() - Least;
  unsigned Bits = Least.getBitWidth();
  if (Span.isZero() || Bits < 3)
    return false;
  APInt Zero(Bits, 0), One(Bits, 1),
      Sign = APInt::getSignMask(Bits), Wide = One.shl(Span.countl_zero()),
      High = One.shl((Least | Old.back()).countl_zero());
  const std::pair<APInt, APInt> FactorAndTerm[] = {
      {-One, Zero},
      {-One, -One},
      {One + 1, Zero},
      {High, Zero},
      {One, One},
      {One, Sign},
      {One, Sign - Least},
      {One, Sign - Old.back()},
      {One, Sign - 1 - Old.back()},
      {One, -Old.back()},
      {Wide, -Least * Wide},
      {Wide, Sign - Least * Wide},
      {-Wide, Sign - 1 + Least * Wide}};
  std::optional<size_t> Index = Take.among(std::size(FactorAndTerm));
  if (!Index)
    return false;
  const auto &[Factor, Term] = FactorAndTerm[*Index];
  for (Use *Each : Group)
    Each->set(ConstantInt::get(Each->get()->getType(),
                               *numberOf(*Each) * Factor + Term));
  return true;
}

bool dissent::changeRelated(Function &F, Picker &Take) {
  // Those of one type, and those of one phi.
  MapVector<const void *, SmallVector<Use *>> Groups;
  for (auto &[Number, Uses] : constantsOf(F))
    for (Use *Each : numberOf(Number) ? ArrayRef(Uses) : ArrayRef<Use *>()) {
      Groups[Number->getType()].push_back(Each);
      if (isa<PHINode>(Each->getUser()))
        Groups[Each->getUser()].push_back(Each);
    }
  return any_of(make_second_range(Groups), [&](ArrayRef<Use *> Group) {
    return moveTogether(Group, Take);
  });
}
