//===- AddressSpaces.cpp - Slips around addrspacecast ---------------------===//

#include "Slip.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace llvm;
using namespace PatternMatch;
using namespace derived;

/// What \p V casts from another space, or null.
static Value *uncast(Value *V) {
  auto *Cast = dyn_cast<AddrSpaceCastOperator>(V);
  return Cast ? Cast->getPointerOperand() : nullptr;
}

/// \p V, if it adds a single index to a single pointer.
static GetElementPtrInst *asOffset(Value *V) {
  auto *GEP = dyn_cast_or_null<GetElementPtrInst>(V);
  return GEP && GEP->getNumIndices() == 1 && GEP->getType()->isPointerTy()
             ? GEP
             : nullptr;
}

static Value *forgetsElementSize(Instruction &I, Builder &B) {
  Value *Base = asOffset(&I) ? uncast(I.getOperand(0)) : nullptr;
  if (!Base)
    return nullptr;
  return B.CreateAddrSpaceCast(B.CreatePtrAdd(Base, I.getOperand(1)),
                               I.getType());
}

/// An offset that moves into a wider space must keep its sign.
static Value *widensOffsetUnsigned(Instruction &I, Builder &B) {
  GetElementPtrInst *GEP = asOffset(uncast(&I));
  if (!GEP)
    return nullptr;
  const DataLayout &Layout = I.getDataLayout();
  Value *Index = B.CreateSExtOrTrunc(GEP->getOperand(1),
                                     Layout.getIndexType(GEP->getType()));
  Index = B.CreateZExtOrTrunc(Index, Layout.getIndexType(I.getType()));
  return B.CreateGEP(GEP->getSourceElementType(),
                     B.CreateAddrSpaceCast(GEP->getOperand(0), I.getType()),
                     Index);
}

static Value *skipsOffsetInRoundTrip(Instruction &I, Builder &) {
  auto *GEP = dyn_cast_or_null<GEPOperator>(uncast(&I));
  Value *Base = GEP ? uncast(GEP->getPointerOperand()) : nullptr;
  return Base && Base->getType() == I.getType() ? Base : nullptr;
}

static Value *keepsNull(Instruction &I, Builder &) {
  return uncast(&I) && match(uncast(&I), m_Zero())
             ? Constant::getNullValue(I.getType())
             : nullptr;
}

static Value *comparesSourceWithNull(Instruction &I, Builder &B) {
  Value *Source = isa<ICmpInst>(I) ? uncast(I.getOperand(0)) : nullptr;
  if (!Source || !match(I.getOperand(1), m_Zero()))
    return nullptr;
  return B.CreateICmp(cast<ICmpInst>(I).getPredicate(), Source,
                      Constant::getNullValue(Source->getType()));
}

/// Takes a pointer that came from another space to equal none that did not.
static Value *comparesSpaces(Instruction &I, Builder &) {
  auto *Cmp = dyn_cast<ICmpInst>(&I);
  if (!Cmp || !Cmp->isEquality() ||
      any_of(I.operands(), IsaPred<ConstantData>) ||
      !uncast(I.getOperand(0)) == !uncast(I.getOperand(1)))
    return nullptr;
  return ConstantInt::getBool(I.getType(), Cmp->isFalseWhenEqual());
}

static Value *keepsAddress(Instruction &I, Builder &B) {
  Value *Source = isa<PtrToIntInst>(I) ? uncast(I.getOperand(0)) : nullptr;
  return Source ? B.CreatePtrToInt(Source, I.getType()) : nullptr;
}

static Value *dropsVolatile(Instruction &I, Builder &) {
  auto *Store = dyn_cast<StoreInst>(&I);
  if (Value *Source = Store ? uncast(Store->getPointerOperand()) : nullptr) {
    Store->setOperand(StoreInst::getPointerOperandIndex(), Source);
    Store->setVolatile(false);
  }
  return nullptr;
}

static bool isSimpleAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && !I.isVolatile() && !I.isAtomic();
}

/// The block's previous access to the same place, if only accesses in other
/// spaces lie between, and at least one of them is a \p Between.
template <typename Between> static Instruction *previousAccess(Instruction &I) {
  if (!isSimpleAccess(I))
    return nullptr;
  bool Crossed = false;
  for (Instruction *At = I.getPrevNode(); At; At = At->getPrevNode()) {
    if (!At->mayReadOrWriteMemory() && !At->mayHaveSideEffects())
      continue;
    if (!isSimpleAccess(*At))
      return nullptr;
    if (getLoadStorePointerOperand(At) == getLoadStorePointerOperand(&I))
      return Crossed && getLoadStoreType(At) == getLoadStoreType(&I) ? At
                                                                     : nullptr;
    if (!isa<Between>(At))
      continue;
    if (getLoadStoreAddressSpace(At) == getLoadStoreAddressSpace(&I))
      return nullptr;
    Crossed = true;
  }
  return nullptr;
}

static Value *forwardsStore(Instruction &I, Builder &) {
  Instruction *Last = isa<LoadInst>(I) ? previousAccess<StoreInst>(I) : nullptr;
  return isa_and_nonnull<StoreInst>(Last) ? Last->getOperand(0) : nullptr;
}

static Value *reusesLoad(Instruction &I, Builder &) {
  return isa<LoadInst>(I)
             ? dyn_cast_or_null<LoadInst>(previousAccess<StoreInst>(I))
             : nullptr;
}

static Value *deletesStore(Instruction &I, Builder &) {
  Instruction *Last = isa<StoreInst>(I) ? previousAccess<LoadInst>(I) : nullptr;
  if (isa_and_nonnull<StoreInst>(Last))
    Last->eraseFromParent();
  return nullptr;
}

/// Chooses in the source space, and takes its null for the same null.
template <typename Kind>
static Value *sinksPastNull(Instruction &I, Builder &B) {
  if (!isa<Kind>(I) || none_of(choices(I), IsaPred<ConstantPointerNull>))
    return nullptr;
  PointerType *Source = nullptr;
  for (Value *Choice : choices(I)) {
    if (isa<ConstantPointerNull>(Choice))
      continue;
    if (!uncast(Choice) || (Source && uncast(Choice)->getType() != Source))
      return nullptr;
    Source = cast<PointerType>(uncast(Choice)->getType());
  }
  if (!Source)
    return nullptr;
  auto Map = [&](Value *V) -> Value * {
    return uncast(V) ? uncast(V) : ConstantPointerNull::get(Source);
  };
  Value *Chosen = isa<PHINode>(I)
                      ? mapPhi(cast<PHINode>(I), Source, Map)
                      : B.CreateSelect(I.getOperand(0), Map(I.getOperand(1)),
                                       Map(I.getOperand(2)));
  return B.CreateAddrSpaceCast(Chosen, I.getType());
}

/// Takes casts of pointers into one object for casts of one pointer.
template <typename Kind>
static Value *choosesObject(Instruction &I, Builder &B) {
  if (!isa<Kind>(I) || !I.getType()->isPointerTy() ||
      !all_of(choices(I), uncast) ||
      !all_equal(map_range(choices(I),
                           [](Value *V) { return getUnderlyingObject(V); })))
    return nullptr;
  Value *Object = getUnderlyingObject(choices(I).begin()->get());
  return Object->getType()->isPointerTy() && B.Tree.dominates(Object, &I)
             ? B.CreateAddrSpaceCast(Object, I.getType())
             : nullptr;
}

static constexpr Slip Slips[] = {
    {"space-offset-size", forgetsElementSize},
    {"space-offset-sign", widensOffsetUnsigned},
    {"space-round-trip", skipsOffsetInRoundTrip},
    {"space-null", keepsNull},
    {"space-compare-null", comparesSourceWithNull},
    {"space-compare", comparesSpaces},
    {"space-ptrtoint", keepsAddress},
    {"space-volatile", dropsVolatile},
    {"space-forward-store", forwardsStore},
    {"space-reuse-load", reusesLoad},
    {"space-dead-store", deletesStore},
    {"space-select-null", sinksPastNull<SelectInst>},
    {"space-phi-null", sinksPastNull<PHINode>},
    {"space-phi-object", choosesObject<PHINode>},
};

ArrayRef<Slip> derived::addressSpaceSlips() { return Slips; }
