//===- Simplifications.cpp - Reductions of flags and constants ------------===//

#include "triage/reduce/Edits.h"

using namespace dissent;

static void dropFlags(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR)
    for (const Instruction &I : instructions(F)) {
      // inbounds implies nusw, so a GEP's flags cannot go one by one.
      unsigned All = I.getRawSubclassOptionalData();
      if (isa<GetElementPtrInst>(I) && All) {
        Out.emplace_back(
            [&I](CaseEditor &D) { D[&I]->dropPoisonGeneratingFlags(); });
        continue;
      }
      if (isa<FPMathOperator>(I)) {
        for (auto Set :
             {&FastMathFlags::setAllowReassoc, &FastMathFlags::setAllowContract,
              &FastMathFlags::setAllowReciprocal, &FastMathFlags::setApproxFunc,
              &FastMathFlags::setNoSignedZeros, &FastMathFlags::setNoInfs,
              &FastMathFlags::setNoNaNs}) {
          FastMathFlags Without = I.getFastMathFlags();
          (Without.*Set)(false);
          if (Without != I.getFastMathFlags())
            Out.emplace_back([&I, Set](CaseEditor &D) {
              FastMathFlags Math = D[&I]->getFastMathFlags();
              (Math.*Set)(false);
              D[&I]->copyFastMathFlags(Math);
            });
        }
      } else if (popcount(All) > 1) {
        Out.emplace_back(
            [&I](CaseEditor &D) { D[&I]->setHasNoUnsignedWrap(false); });
        Out.emplace_back(
            [&I](CaseEditor &D) { D[&I]->setHasNoSignedWrap(false); });
      } else if (All) {
        Out.emplace_back(
            [&I](CaseEditor &D) { D[&I]->dropPoisonGeneratingFlags(); });
      }
    }
}

/// \p Holder is a function or a call.
template <typename T> static void listAttributes(const T &Holder, Edits &Out) {
  for (unsigned Index : Holder.getAttributes().indexes())
    for (Attribute A : Holder.getAttributes().getAttributes(Index))
      Out.emplace_back([&Holder, Index, A](CaseEditor &D) {
        if (A.isStringAttribute())
          D[&Holder]->removeAttributeAtIndex(Index, A.getKindAsString());
        else
          D[&Holder]->removeAttributeAtIndex(Index, A.getKindAsEnum());
      });
}

static void dropAttributes(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR) {
    if (!F.isIntrinsic())
      listAttributes(F, Out);
    for (const Instruction &I : instructions(F)) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        listAttributes(*Call, Out);
      if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
        Out.emplace_back(
            [Call](CaseEditor &D) { D[Call]->setTailCall(false); });
      SmallVector<std::pair<unsigned, MDNode *>> Attached;
      I.getAllMetadata(Attached);
      for (unsigned Kind : make_first_range(Attached))
        Out.emplace_back(
            [&I, Kind](CaseEditor &D) { D[&I]->setMetadata(Kind, nullptr); });
    }
    if (F.hasPersonalityFn())
      Out.emplace_back(
          [&F](CaseEditor &D) { D[&F]->setPersonalityFn(nullptr); });
  }
  for (const GlobalObject &G : C.IR->global_objects())
    if (G.hasComdat() || G.hasSection() || G.hasAtLeastLocalUnnamedAddr() ||
        G.hasLinkOnceLinkage() || (G.isDSOLocal() && !G.isImplicitDSOLocal()))
      Out.emplace_back([&G](CaseEditor &D) {
        GlobalObject *Copy = D[&G];
        Copy->setComdat(nullptr);
        Copy->setSection("");
        Copy->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        if (Copy->hasLinkOnceLinkage())
          Copy->setLinkage(GlobalValue::ExternalLinkage);
        Copy->setDSOLocal(Copy->isImplicitDSOLocal());
      });
}

/// Zero, then one, then a splat, then anything; an edit must go down this list.
static unsigned complexity(const Constant *C) {
  Type *Ty = C->getType();
  bool IsOne = Ty->isIntOrIntVectorTy() ? C == ConstantInt::get(Ty, 1)
                                        : C == ConstantFP::get(Ty, 1);
  return C->isNullValue()                          ? 0
         : IsOne                                   ? 1
         : !Ty->isVectorTy() || C->getSplatValue() ? 2
                                                   : 3;
}

template <unsigned Level>
static void simplifyConstants(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR)
    for (const Instruction &I : instructions(F))
      for (const Use &U : I.operands()) {
        auto *Old = dyn_cast<Constant>(U);
        Type *Ty = U->getType();
        if (!Old || (!Ty->isIntOrIntVectorTy() && !Ty->isFPOrFPVectorTy()) ||
            isa<SwitchInst, GetElementPtrInst, AllocaInst>(I) ||
            (isa<InsertElementInst>(I) && isa<PoisonValue>(Old)) ||
            (isa<ShuffleVectorInst>(I) && isa<PoisonValue>(Old)) ||
            complexity(Old) <= Level)
          continue;
        Constant *New = Level == 0                 ? Constant::getNullValue(Ty)
                        : Ty->isIntOrIntVectorTy() ? ConstantInt::get(Ty, 1)
                                                   : ConstantFP::get(Ty, 1);
        if (Level == 2) {
          Constant *First = Old->getAggregateElement(0U);
          if (!First)
            continue;
          New = ConstantVector::getSplat(
              cast<VectorType>(Ty)->getElementCount(), First);
        }
        Out.emplace_back([&I, New, Index = U.getOperandNo()](CaseEditor &D) {
          D[&I]->setOperand(Index, New);
        });
      }
}

static constexpr Reduction Table[] = {{"attributes", dropAttributes},
                                      {"flags", dropFlags},
                                      {"constants", simplifyConstants<0>},
                                      {"constants", simplifyConstants<1>},
                                      {"constants", simplifyConstants<2>}};

ArrayRef<Reduction> dissent::simplifications() { return Table; }
