//===- Simplifications.cpp - Reductions of flags and constants ------------===//

#include "program/Promises.h"
#include "triage/reduce/Edits.h"

using namespace dissent;

/// An alignment stays, since `align 1` is no simpler to read. So does
/// `strictfp`, which LangRef demands around constrained intrinsics.
template <bool OfFlags>
static void dropPromises(const Case &C, const Observations &, Edits &Out) {
  bool IsStrict =
      any_of(*C.IR, std::mem_fn(&Function::isConstrainedFPIntrinsic));
  for (const Promise &Each : promisesIn(*C.IR))
    if ((Each.Is == Promise::Flag) == OfFlags &&
        Each.Is != Promise::Alignment && !(IsStrict && Each.Name == "strictfp"))
      Out.emplace_back(
          [Each](CaseEditor &D) { Each.DropFrom(*D[Each.Holder]); });
}

static void dropProperties(const Case &C, const Observations &, Edits &Out) {
  for (const Function &F : *C.IR)
    if (F.hasPersonalityFn())
      Out.emplace_back(
          [&F](CaseEditor &D) { D[&F]->setPersonalityFn(nullptr); });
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

static constexpr Reduction Table[] = {
    {"attributes", dropPromises<false>}, {"attributes", dropProperties},
    {"flags", dropPromises<true>},       {"constants", simplifyConstants<0>},
    {"constants", simplifyConstants<1>}, {"constants", simplifyConstants<2>}};

ArrayRef<Reduction> dissent::simplifications() { return Table; }
