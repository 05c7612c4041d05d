//===- Promises.cpp - What IR says beyond what it computes ----------------===//

#include "program/Promises.h"

using namespace dissent;

using Promises = std::vector<Promise>;

static void addFlags(const Instruction &I, Promises &All) {
  auto Add = [&](bool IsSet, StringRef Name, auto Drop) {
    if (IsSet)
      All.push_back({Promise::Flag, Name.str(), &I,
                     [Drop](Value &V) { Drop(cast<Instruction>(V)); }});
  };
  auto DropAll = std::mem_fn(&Instruction::dropPoisonGeneratingFlags);
  if (isa<FPMathOperator>(I)) {
    for (auto [Name, Set] :
         {std::pair("reassoc", &FastMathFlags::setAllowReassoc),
          {"nnan", &FastMathFlags::setNoNaNs},
          {"ninf", &FastMathFlags::setNoInfs},
          {"nsz", &FastMathFlags::setNoSignedZeros},
          {"arcp", &FastMathFlags::setAllowReciprocal},
          {"contract", &FastMathFlags::setAllowContract},
          {"afn", &FastMathFlags::setApproxFunc}}) {
      auto Without = [Set](const Instruction &Own) {
        FastMathFlags Math = Own.getFastMathFlags();
        (Math.*Set)(false);
        return Math;
      };
      Add(Without(I) != I.getFastMathFlags(), Name,
          [Without](Instruction &Own) { Own.copyFastMathFlags(Without(Own)); });
    }
  } else if (const auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    // inbounds implies nusw, so these cannot go one by one.
    Add(Address->getNoWrapFlags() != GEPNoWrapFlags::none(),
        std::string(Address->isInBounds()                ? "inbounds"
                    : Address->hasNoUnsignedSignedWrap() ? "nusw"
                                                         : "nuw") +
            (Address->hasNoUnsignedSignedWrap() && Address->hasNoUnsignedWrap()
                 ? " nuw"
                 : ""),
        DropAll);
  } else if (isa<OverflowingBinaryOperator, TruncInst>(I)) {
    Add(I.hasNoUnsignedWrap(), "nuw",
        [](Instruction &Own) { Own.setHasNoUnsignedWrap(false); });
    Add(I.hasNoSignedWrap(), "nsw",
        [](Instruction &Own) { Own.setHasNoSignedWrap(false); });
  } else {
    Add(I.getRawSubclassOptionalData(),
        isa<PossiblyDisjointInst>(I) ? "disjoint"
        : isa<PossiblyNonNegInst>(I) ? "nneg"
        : isa<ICmpInst>(I)           ? "samesign"
                                     : "exact",
        DropAll);
  }
}

static bool isConvention(Attribute A) {
  return A.isStringAttribute() || A.isTypeAttribute() ||
         listsName("signext zeroext inreg nest swift* alignstack",
                   Attribute::getNameFromAttrKind(A.getKindAsEnum()));
}

/// \p Holder is a function or a call.
template <typename T>
static void addAttributes(const T &Holder, Promises &All) {
  for (unsigned Index : Holder.getAttributes().indexes())
    for (Attribute A : Holder.getAttributes().getAttributes(Index))
      All.push_back(
          {isConvention(A) ? Promise::Convention : Promise::Attribute,
           A.getAsString(), &Holder,
           [Index, A](Value &V) {
             if (A.isStringAttribute())
               cast<T>(V).removeAttributeAtIndex(Index, A.getKindAsString());
             else
               cast<T>(V).removeAttributeAtIndex(Index, A.getKindAsEnum());
           },
           Index});
}

Promises dissent::promisesOf(const Instruction &I) {
  Promises All;
  addFlags(I, All);
  if (const auto *Call = dyn_cast<CallBase>(&I))
    addAttributes(*Call, All);
  // LangRef demands it of each call in a function that has it.
  if (I.getParent() && I.getFunction()->hasFnAttribute(Attribute::StrictFP))
    std::erase_if(All,
                  [](const Promise &Each) { return Each.Name == "strictfp"; });
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
    All.push_back(
        {Call->isMustTailCall() ? Promise::Convention : Promise::Attribute,
         Call->isMustTailCall() ? "musttail" : "tail", &I,
         [](Value &V) { cast<CallInst>(V).setTailCall(false); }});
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I.getAllMetadata(Attached);
  SmallVector<StringRef> Kinds;
  if (!Attached.empty())
    I.getContext().getMDKindNames(Kinds);
  for (unsigned Kind : make_first_range(Attached))
    All.push_back(
        {Promise::Metadata, "!" + Kinds[Kind].str(), &I, [Kind](Value &V) {
           cast<Instruction>(V).setMetadata(Kind, nullptr);
         }});
  if (isa<LoadInst, StoreInst>(I) && !I.isAtomic() &&
      getLoadStoreAlignment(&I) > 1)
    All.push_back({Promise::Alignment,
                   "align " + utostr(getLoadStoreAlignment(&I).value()), &I,
                   [](Value &V) { setLoadStoreAlignment(&V, Align()); }});
  return All;
}

Promises dissent::promisesIn(const Module &M) {
  Promises All;
  for (const Function &F : M) {
    if (!F.isIntrinsic())
      addAttributes(F, All);
    for (const Instruction &I : instructions(F))
      append_range(All, promisesOf(I));
  }
  return All;
}
