//===- StrictFloats.cpp - Constrained arithmetic, and its rounding mode ---===//
//
// No run looks at the exception flags.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace dissent;

/// The instruction or the intrinsic that \p Id constrains; the other is 0.
static std::pair<unsigned, Intrinsic::ID> unconstrained(Intrinsic::ID Id) {
  switch (Id) {
#define INSTRUCTION(NAME, OPERANDS, ROUNDS, ID)                                \
  case Intrinsic::ID:                                                          \
    return {Instruction::NAME, 0};
#define FUNCTION(NAME, OPERANDS, ROUNDS, ID)                                   \
  case Intrinsic::ID:                                                          \
    return {0, Intrinsic::NAME};
#include "llvm/IR/ConstrainedOps.def"
  default:
    return {};
  }
}

static std::optional<Lanes>
callConstrained(Machine &M, const ConstrainedFPIntrinsic &Call, Rows X) {
  // It is only a promise of the mode that is in effect.
  std::optional<RoundingMode> Promised = Call.getRoundingMode();
  if (Promised && *Promised != RoundingMode::Dynamic &&
      *Promised != M.Rounding) {
    if (M.D.isWitness() && M.Rounding != RoundingMode::NearestTiesToEven)
      M.D.undefined("a constrained operation names another rounding mode "
                    "than the one in effect");
    return std::nullopt;
  }
  SaveAndRestore During(
      M.FP.Rounding, Promised ? M.Rounding : RoundingMode::NearestTiesToEven);
  auto [Opcode, Plain] = unconstrained(Call.getIntrinsicID());
  X = X.take_front(Call.getNonMetadataArgCount());
  std::optional<FloatOp> Kind = floatOpcode(Opcode);
  if (!Kind)
    return Plain ? M.callElementwise(Call, Plain, X) : std::nullopt;
  FloatOperator Op = FloatOperator::make(
      *Kind, Call.getArgOperand(0)->getType(), Call.getType(),
      isa<FPMathOperator>(Call) ? Call.getFastMathFlags() : FastMathFlags());
  if (const auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call))
    Op.Immediate = Compare->getPredicate();
  return mapLanes(X, [&](ArrayRef<Lane> L) { return M.FP.apply(Op, L); });
}

/// Any other code may take the default mode for granted.
static bool heedsRounding(const Function &F) {
  auto IsFloat = [](const Value *V) {
    return V->getType()->isFPOrFPVectorTy();
  };
  // The helpers of compiler-rt always round to nearest.
  auto IsInHardware = [&](const Value *V) {
    Type *Ty = V->getType()->getScalarType();
    return Ty->isFloatingPointTy()
               ? Ty->isFloatTy() || Ty->isDoubleTy()
               : Ty->getScalarSizeInBits() <=
                     F.getDataLayout().getPointerSizeInBits();
  };
  return F.hasFnAttribute(Attribute::StrictFP) &&
         all_of(instructions(F), [&](const Instruction &I) {
           const auto *Call = dyn_cast<CallBase>(&I);
           if (!Call)
             return !floatOpcode(I.getOpcode()) || isa<UnaryOperator>(I);
           Intrinsic::ID Id = Call->getIntrinsicID();
           return Id && !Intrinsic::isTargetIntrinsic(Id) &&
                  ((isa<ConstrainedFPIntrinsic>(Call) && IsInHardware(Call) &&
                    all_of(Call->args(), IsInHardware)) ||
                   is_contained({Intrinsic::fabs, Intrinsic::copysign,
                                 Intrinsic::is_fpclass},
                                Id) ||
                   (!IsFloat(Call) && none_of(Call->args(), IsFloat)));
         });
}

std::optional<Lanes> Machine::callStrict(const CallBase &Call, Intrinsic::ID Id,
                                         Rows X) {
  if (Intrinsic::isConstrainedFPIntrinsic(Id))
    return callConstrained(*this, cast<ConstrainedFPIntrinsic>(Call), X);
  if (Id != Intrinsic::get_rounding && Id != Intrinsic::set_rounding)
    return std::nullopt;
  if (D.isReference())
    Mem.Promises.checkSideEffect();
  // The enumerators have the numbers of these intrinsics.
  if (Id == Intrinsic::get_rounding)
    return Lanes{Lane(32, unsigned(Rounding))};
  uint64_t Mode = D.resolve(X[0][0], "a rounding mode").getLimitedValue();
  if (Mode > unsigned(RoundingMode::TowardNegative) ||
      (!D.isWitness() && !all_of(Frames, [](const Frame &Running) {
        return heedsRounding(*Running.Body->Source);
      })))
    return std::nullopt;
  Rounding = RoundingMode(Mode);
  return Lanes();
}
