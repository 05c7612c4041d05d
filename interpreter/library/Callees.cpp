//===- Callees.cpp - What a source promises of its callees ----------------===//

#include "interpreter/library/Callees.h"

using namespace dissent;

void CalleeFacts::add(AttributeList Promised, LLVMContext &Context) {
  Effects &= Promised.getMemoryEffects();
  OfFunction = OfFunction.addAttributes(Context, Promised.getFnAttrs());
  // It does nothing but give its result.
  if (Promised.hasFnAttr(Attribute::Speculatable)) {
    Effects &= MemoryEffects::readOnly();
    for (auto Kind : {Attribute::WillReturn, Attribute::NoUnwind})
      OfFunction = OfFunction.addAttribute(Context, Kind);
  }
  OfResult = OfResult.addAttributes(Context, Promised.getRetAttrs());
  // The function and its result take the first two sets.
  Parameters.resize(std::max<size_t>(
      Parameters.size(), std::max(Promised.getNumAttrSets(), 2U) - 2));
  for (auto [Index, Known] : enumerate(Parameters)) {
    AttributeSet Own = Promised.getParamAttrs(Index);
    if (Own.hasAttribute(Attribute::ReadNone))
      Known.Access = ModRefInfo::NoModRef;
    if (Own.hasAttribute(Attribute::ReadOnly))
      Known.Access &= ModRefInfo::Ref;
    if (Own.hasAttribute(Attribute::WriteOnly) ||
        Own.hasAttribute(Attribute::Initializes))
      Known.Access &= ModRefInfo::Mod;
    // The callee's copy ends with the call.
    Known.Captures &= Own.hasAttribute(Attribute::ByVal)
                          ? CaptureComponents::None
                          : Own.getCaptureInfo().getOtherComponents();
    Known.IsReturned |= Own.hasAttribute(Attribute::Returned);
  }
}

CalleeFacts::CalleeFacts(const Module &Source, const Function &Callee) {
  LLVMContext &Context = Source.getContext();
  bool IsDeclared = Callee.getParent() == &Source;
  add(Callee.getAttributes(), Context);
  for (const User *Site : Callee.users())
    if (const auto *Call = dyn_cast<CallBase>(Site);
        Call && Call->getCalledOperand() == &Callee)
      add(Call->getAttributes(), Context);
  if (IsDeclared && !Callee.hasAddressTaken())
    return;
  for (const Function &F : Source)
    for (const Instruction &I : instructions(F))
      if (const auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->isIndirectCall() &&
          Call->getFunctionType() == Callee.getFunctionType())
        add(Call->getAttributes(), Context);
}
