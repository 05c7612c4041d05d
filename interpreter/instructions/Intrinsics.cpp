//===- Intrinsics.cpp - Intrinsics on memory, the stack and control -------===//

#include "interpreter/Machine.h"

using namespace dissent;

static void markLifetime(Machine &M, const Lane &Pointer, bool Starts) {
  Object *O = M.Mem.objectOf(Pointer);
  if (const Coroutine *Own = M.Frames.back().Suspends.get();
      O && Own && Own->Promise && O == M.Mem.objectOf(Own->Handle))
    return M.markPromise(Starts);
  if (!O || !isa_and_present<AllocaInst>(O->Origin) || O->Released)
    return; // The verifier allows only an alloca or poison.
  O->Alive = Starts;
  O->Data.forget(0, O->Size);
  O->Tags.clear();
}

/// Any answer is right that errs in the direction asked for, so the optimizer
/// decides what the program sees.
static Lane objectSize(Machine &M, const Lane &Pointer, unsigned Width,
                       bool WantsMinimum) {
  APInt Safe = WantsMinimum ? APInt::getZero(Width) : APInt::getAllOnes(Width);
  if (!M.D.isReference())
    return Lane(Safe);
  if (Pointer.isPoison() || Pointer.isUndef())
    return Pointer.isPoison() ? M.D.poison(Width) : Domain::undef(Width);
  Lane Any = M.D.choose(Safe, APInt::getAllOnes(Width));
  const Object *O = M.Mem.objectOf(Pointer);
  uint64_t Address = Pointer.Bits.getLimitedValue();
  if (O && O->Alive && !O->Opaque && O->Kind != ObjectKind::Code &&
      O->contains(Address, 0) && isUIntN(Width - 1, O->Size))
    M.D.assume(M.D.compare(WantsMinimum ? CmpInst::ICMP_ULE : CmpInst::ICMP_UGE,
                           Any, Lane(Width, O->Address + O->Size - Address)));
  return Any;
}

/// Clang says this of a constant once it has been constructed.
static void freezeObject(Machine &M, const CallBase &Call,
                         const Lane &Pointer) {
  Object *O = M.Mem.objectOf(Pointer);
  if (!O || O->Kind != ObjectKind::Global || !Call.use_empty() ||
      Pointer.Bits != O->Address ||
      !cast<ConstantInt>(Call.getArgOperand(0))->equalsInt(O->Size))
    M.D.unsupported("llvm.invariant.start is modelled only for a whole "
                    "variable, and for good");
  else if (!std::exchange(O->ReadOnly, true))
    M.Frozen.push_back(O);
}

static Lane maskPointer(Domain &D, const Lane &Pointer, const Lane &Mask) {
  if (Mask.width() != Pointer.width()) {
    D.unsupported("pointers that are wider than their index are not modelled");
    return Pointer;
  }
  Lane Result = D.integer(IntOp::And, Pointer, Mask);
  if (Result.isFixed() && !D.isReference())
    Result.Provenance = Pointer.Provenance;
  return Result;
}

Lanes Machine::callIntrinsic(const CallBase &Call, Intrinsic::ID Id, Rows X) {
  auto Length = [&] {
    uint64_t Size = D.resolve(X[2][0], "the length").getLimitedValue();
    D.Run.Steps += std::min(Size, MaxProgramMemory) / 64;
    return Size;
  };
  unsigned Width = Call.getType()->getScalarSizeInBits();
  switch (Id) {
  case Intrinsic::lifetime_start:
  case Intrinsic::lifetime_end:
    markLifetime(*this, X[0][0], Id == Intrinsic::lifetime_start);
    return {};
  case Intrinsic::assume:
    checkAssumption(Call, X);
    return {};
  case Intrinsic::memcpy:
  case Intrinsic::memcpy_inline:
  case Intrinsic::memmove:
  case Intrinsic::memset:
  case Intrinsic::memset_inline: {
    uint64_t Size = Length();
    if (isa<MemSetInst>(Call))
      Mem.fill(X[0][0], X[1][0], Size);
    else
      Mem.copy(X[0][0], X[1][0], Size, Id == Intrinsic::memmove);
    if (Call.isVolatile())
      Mem.trace(Call, X[0][0], Size, /*Wrote=*/true);
    return {};
  }
  case Intrinsic::experimental_memset_pattern: {
    Type *Ty = Call.getArgOperand(1)->getType();
    for (uint64_t I = 0, Count = Length(); I < Count && !D.stopped(); ++I)
      Mem.store(Memory::advance(X[0][0], I * Mem.sizeOf(Ty)), X[1], Ty, 1);
    return {};
  }
  case Intrinsic::experimental_noalias_scope_decl:
    for (const Metadata *Scope :
         cast<NoAliasScopeDeclInst>(Call).getScopeList()->operands())
      Mem.Aliasing.declareScope(cast<MDNode>(Scope), Mem.Depth);
    return {};
  case Intrinsic::ptrmask:
    return mapLanes(
        X, [&](ArrayRef<Lane> L) { return maskPointer(D, L[0], L[1]); });
  case Intrinsic::stacksave:
    return {Lane(Mem.widthOf(Call.getType()), Heap.stackHeight())};
  case Intrinsic::stackrestore:
    Heap.popStack(std::max<uint64_t>(
        Frames.back().StackHeight,
        D.resolve(X[0][0], "the saved stack").getLimitedValue()));
    return {};
  case Intrinsic::vastart:
    startVariadic(X[0][0]);
    return {};
  case Intrinsic::vacopy:
    copyVariadic(X[0][0], X[1][0]);
    return {};
  case Intrinsic::eh_typeid_for:
    return {typeIdOf(X[0][0])};
  case Intrinsic::invariant_start:
    freezeObject(*this, Call, X[1][0]);
    return {Lane(Mem.widthOf(Call.getType()), 0)};
  case Intrinsic::trap:
  case Intrinsic::ubsantrap:
    terminate(Ending::Aborted, Lane(8, 0));
    return {};
  case Intrinsic::vscale:
    return {Lane(Width, VScale)};
  case Intrinsic::objectsize:
    return {objectSize(*this, X[0][0], Width, X[1][0].Bits.isOne())};
  case Intrinsic::is_constant:
    return {D.isReference() ? D.choose(APInt(1, 0), APInt(1, 1)) : Lane(1, 0)};
  case Intrinsic::expect:
  case Intrinsic::expect_with_probability:
  case Intrinsic::annotation:
  case Intrinsic::ptr_annotation:
  case Intrinsic::threadlocal_address:
  case Intrinsic::launder_invariant_group:
  case Intrinsic::strip_invariant_group:
    return Lanes(X[0]);
  case Intrinsic::vaend:
  case Intrinsic::donothing:
  case Intrinsic::sideeffect:
  case Intrinsic::prefetch:
  case Intrinsic::var_annotation:
  case Intrinsic::pseudoprobe:
  case Intrinsic::fake_use:
    return {};
  default:
    break;
  }
  if (std::optional<Lanes> Result = callElementwise(Call, Id, X))
    return *Result;
  if (std::optional<Lanes> Result = callStrict(Call, Id, X))
    return *Result;
  if (std::optional<Lanes> Result = callVectorIntrinsic(Call, Id, X))
    return *Result;
  if (std::optional<Lanes> Result = callTargetIntrinsic(Call, Id, X))
    return *Result;
  D.unsupported("@" + Call.getCalledOperand()->getName() + " is not modelled");
  return {};
}
