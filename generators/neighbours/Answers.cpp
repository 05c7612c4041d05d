//===- Answers.cpp - The edits that a comparison asks for -----------------===//
//
// Opcodes, predicates, flags and operands are few enough to try them all, but
// numbers are not. Where the compiler has compared one that the program holds,
// the program gets the other instead, as in Redqueen.
//
//===----------------------------------------------------------------------===//

#include "generators/MutationSite.h"
#include "generators/neighbours/Edits.h"
#include "generators/neighbours/Retype.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/PatternMatch.h"

using namespace dissent;

static constexpr uint64_t WidestType = 256;

/// What \p Old should be instead.
static SmallSetVector<APInt, 8> answersFor(const APInt &Old,
                                           ArrayRef<Comparand> Heard) {
  // Further apart, two numbers that are not in the program may be addresses.
  constexpr uint64_t Small = 1 << 12;
  unsigned Bits = Old.getBitWidth();
  SmallSetVector<APInt, 8> All;
  for (auto [Had, Wanted, IsFixed] : Heard) {
    APInt New = APInt(64, Wanted).zextOrTrunc(Bits),
          Gap = APInt(64, Wanted - Had).sextOrTrunc(Bits);
    if (Old == Had || Old.trySExtValue() == int64_t(Had))
      All.insert_range(ArrayRef{New, New + 1, New - 1});
    if (Had >= Small || Wanted >= Small)
      continue;
    // It may be a term of a sum, or its bits may have been counted. Most small
    // numbers in the code are only kinds of values, though.
    if (!IsFixed)
      All.insert_range(ArrayRef{Old + Gap, Old - Gap});
    if (Wanted < Bits && Old.isMask() && Old.popcount() == Had)
      All.insert(APInt::getLowBitsSet(Bits, Wanted));
    if (Wanted < Bits && !Old.isZero() && Old.countr_zero() == Had)
      All.insert(Old.ashr(Had).shl(Wanted));
  }
  All.remove(Old);
  return All;
}

static bool answerWithConstant(Function &F, Picker &Take,
                               ArrayRef<Comparand> Heard) {
  for (auto &[Old, Uses] : constantsOf(F)) {
    const APInt *Number = nullptr;
    if (!PatternMatch::match(Old, PatternMatch::m_APInt(Number)))
      continue;
    for (const APInt &New : answersFor(*Number, Heard))
      // In one place, or in all.
      if (std::optional<size_t> Place =
              Take.among(Uses.size() + (Uses.size() > 1))) {
        for (auto [Index, Operand] : enumerate(Uses))
          if (Index == *Place || *Place == Uses.size())
            Operand->set(ConstantInt::get(Old->getType(), New));
        return true;
      }
  }
  return false;
}

Function *dissent::answer(Function &F, Picker &Take,
                          ArrayRef<Comparand> Heard) {
  if (answerWithConstant(F, Take, Heard) || !canRetype(F))
    return &F;
  for (Type *Old : numberTypesOf(F)) {
    SmallSetVector<unsigned, 8> Widths;
    for (const Comparand &Each : Heard)
      if (Each.Had > 1 && Old->isIntegerTy() &&
          Old->getIntegerBitWidth() == Each.Had && Each.Wanted &&
          Each.Wanted < WidestType)
        Widths.insert_range(ArrayRef{Each.Wanted, Each.Wanted + 1});
    for (unsigned Bits : Widths)
      if (Take())
        return retype(F, replacing(Old, Type::getIntNTy(F.getContext(), Bits)));
  }
  return &F;
}
