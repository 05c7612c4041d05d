//===- Constants.cpp - Constants as lanes ---------------------------------===//

#include "interpreter/Machine.h"

using namespace dissent;

Lanes Machine::poisonOf(Type *Ty) {
  Lanes Row;
  for (Type *Scalar : laneTypes(Ty))
    Row.push_back(D.poison(Scalar->isSized() ? Mem.widthOf(Scalar) : 1));
  return Row;
}

Lanes Machine::evaluate(const Constant *C) {
  Type *Ty = C->getType();
  if (const auto *Integer = dyn_cast<ConstantInt>(C))
    return Lanes(laneCount(Ty), Lane(Integer->getValue()));
  if (const auto *Float = dyn_cast<ConstantFP>(C))
    return Lanes(laneCount(Ty), Lane(Float->getValueAPF().bitcastToAPInt()));
  if (isa<UndefValue, ConstantAggregateZero, ConstantPointerNull>(C)) {
    Lanes Row = poisonOf(Ty);
    for (Lane &L : Row) {
      L.Tag = 0;
      if (!isa<PoisonValue>(C))
        L = isa<UndefValue>(C) ? Domain::undef(L.width()) : Lane(L.Bits);
    }
    return Row;
  }
  if (isa<ConstantAggregate, ConstantDataSequential>(C)) {
    Lanes Row;
    for (unsigned I = 0; const Constant *Part = C->getAggregateElement(I); ++I)
      Row.append(evaluate(Part));
    return Row;
  }
  if (const auto *Alias = dyn_cast<GlobalAlias>(C))
    return evaluate(Alias->getAliasee());
  if (isa<ConstantExpr>(C)) {
    SmallVector<Lanes> Operands;
    for (const Value *Operand : C->operands())
      Operands.push_back(evaluate(cast<Constant>(Operand)));
    Lanes Row =
        operate(*cast<Operator>(C),
                SmallVector<ArrayRef<Lane>>(Operands.begin(), Operands.end()));
    // The verifier lets such a cast through, and a bug of the constant folder
    // makes one.
    if (Row.size() != laneCount(Ty)) {
      D.unsupported("the constant `" + printed(*C) + "` is ill-typed");
      return poisonOf(Ty);
    }
    // Constants outlive the run, and its terms do not.
    for (Lane &L : Row)
      if (!L.isPoison())
        L.Tag = 0;
    return Row;
  }
  const auto *Label = dyn_cast<BlockAddress>(C);
  const auto *Global = dyn_cast<GlobalValue>(C);
  if (Global)
    C = Global = Cxx.resolve(Global);
  if (Global && Global->hasExternalWeakLinkage())
    D.unsupported("whether the weak symbol @" + Global->getName() +
                  " exists is up to the linker");
  if (const Object *O =
          Statics.lookup(Label ? cast<Value>(Label->getBasicBlock()) : C))
    return {Mem.pointerTo(O, Ty->getPointerAddressSpace())};
  if (!Global || !isa<Function>(Global))
    D.unsupported("the constant `" + printed(*C) + "` is not modelled");
  return poisonOf(Ty);
}
