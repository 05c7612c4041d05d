//===- Decode.cpp - Turning a function into steps -------------------------===//

#include "interpreter/Machine.h"
#include "program/Coroutines.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"

using namespace dissent;

static constexpr uint64_t MaxLanesPerValue = 1 << 16;
static constexpr unsigned MaxIntegerWidth = 1 << 16;

namespace {
class Decoder {
public:
  Decoder(Machine &M, Code &Body) : M(M), Body(Body) {}
  void decode(const Function &F);

private:
  bool admit(Type *Ty);
  void assignRegisters(const Value &V);
  Operand operandOf(const Value *V);
  void addEdge(const BasicBlock *From, const BasicBlock *To);
  void addStep(const Instruction &I);
  void chooseFastPath(const Instruction &I, Step &S);
  bool addStrides(const GetElementPtrInst &GEP, Step &S);

  Machine &M;
  Code &Body;
  DenseMap<const Value *, Operand> Places;
  DenseMap<const BasicBlock *, uint32_t> BlockNumbers;
};
} // namespace

static bool isWord(const Type *Ty) {
  return Ty->isIntegerTy() && Ty->getIntegerBitWidth() <= 64;
}

bool Decoder::admit(Type *Ty) {
  if (isWord(Ty) || Ty->isPointerTy())
    return true;
  if (laneCount(Ty) <= MaxLanesPerValue && !Ty->isTokenTy() &&
      all_of(laneTypes(Ty), [](const Type *Scalar) {
        return Scalar->isFloatingPointTy() || Scalar->isPointerTy() ||
               (Scalar->isIntegerTy() &&
                Scalar->getIntegerBitWidth() <= MaxIntegerWidth);
      }))
    return true;
  M.D.unsupported("values of type " + printed(*Ty) + " are not modelled");
  return false;
}

void Decoder::assignRegisters(const Value &V) {
  // Such a token has no value; its users look at the instruction.
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  if ((V.getType()->isTokenTy() && Call &&
       isCoroutineIntrinsic(*Call->getCalledFunction())) ||
      !admit(V.getType()))
    return;
  Places[&V] = {Slot(Body.Registers.size()), uint32_t(laneCount(V.getType()))};
  for (Type *Scalar : laneTypes(V.getType()))
    Body.Registers.emplace_back(M.Mem.widthOf(Scalar), 0);
}

Operand Decoder::operandOf(const Value *V) {
  if (auto Found = Places.find(V); Found != Places.end())
    return Found->second;
  const auto *C = dyn_cast<Constant>(V);
  if (!C || isa<ConstantTokenNone>(C) || !admit(C->getType()))
    return {};
  Lanes Row = M.evaluate(C);
  Operand Place{~Slot(Body.Constants.size()), uint32_t(Row.size())};
  append_range(Body.Constants, Row);
  return Places[V] = Place;
}

void Decoder::addEdge(const BasicBlock *From, const BasicBlock *To) {
  Edge New{0, BlockNumbers.lookup(To), uint32_t(Body.Moves.size())};
  for (const PHINode &Phi : To->phis()) {
    const Value *Incoming = Phi.getIncomingValueForBlock(From);
    const auto *Other = dyn_cast<PHINode>(Incoming);
    Move Copy{Places.lookup(&Phi).First, operandOf(Incoming), &Phi};
    New.Simple &= Copy.From.Count == 1 && !Phi.getType()->isFPOrFPVectorTy() &&
                  !isa<FPMathOperator>(Phi) &&
                  !(Other && Other->getParent() == To);
    Body.Moves.push_back(Copy);
    ++New.MoveCount;
  }
  Body.Edges.push_back(New);
}

bool Decoder::addStrides(const GetElementPtrInst &GEP, Step &S) {
  // With these bounds no product or sum on the fast path can overflow.
  constexpr unsigned SmallBits = 30;
  if (GEP.getType()->isVectorTy() ||
      M.Layout.getIndexTypeSizeInBits(GEP.getType()) !=
          M.Mem.widthOf(GEP.getType()))
    return false;
  S.FirstExtra = Body.Strides.size();
  for (auto It = gep_type_begin(GEP); It != gep_type_end(GEP); ++It) {
    const Value *Index = It.getOperand();
    if (!isWord(Index->getType()))
      return false;
    Stride New;
    if (StructType *Struct = It.getStructTypeOrNull())
      New.Bytes =
          int64_t(fixedSize(M.Layout.getStructLayout(Struct)->getElementOffset(
              cast<ConstantInt>(Index)->getZExtValue())));
    else
      New = {operandOf(Index).First,
             int64_t(fixedSize(It.getSequentialElementStride(M.Layout)))};
    if (!isUIntN(SmallBits, New.Bytes))
      return false;
    const auto *Number = dyn_cast<ConstantInt>(Index);
    if (!Number || !Number->isZero())
      Body.Strides.push_back(New);
  }
  S.ExtraCount = Body.Strides.size() - S.FirstExtra;
  S.Promises = GEP.hasNoUnsignedWrap();
  return true;
}

void Decoder::chooseFastPath(const Instruction &I, Step &S) {
  if (const auto *Branch = dyn_cast<BranchInst>(&I)) {
    S.Kind = Branch->isConditional() ? StepKind::Branch : StepKind::Jump;
  } else if (const auto *GEP = dyn_cast<GetElementPtrInst>(&I)) {
    if (addStrides(*GEP, S))
      S.Kind = StepKind::Offset;
  } else if (isa<LoadInst, StoreInst>(I)) {
    Type *Ty = getLoadStoreType(&I);
    if (isWord(Ty) && is_contained({8, 16, 32, 64}, Ty->getIntegerBitWidth()) &&
        M.Layout.isLittleEndian() && !I.hasMetadataOtherThanDebugLoc() &&
        !I.isVolatile() && !I.isAtomic() && !getLoadStoreAddressSpace(&I)) {
      S.Kind = isa<LoadInst>(I) ? StepKind::Load : StepKind::Store;
      S.Width = Ty->getIntegerBitWidth();
      S.Detail = Log2(getLoadStoreAlignment(&I));
    }
  } else if (isa<SelectInst>(I)) {
    if (I.getType()->isIntOrPtrTy())
      S.Kind = StepKind::Select;
  } else if (isWord(I.getType()) && I.getNumOperands() &&
             isWord(I.getOperand(0)->getType())) {
    if (std::optional<IntOperator> Op =
            integerOperator(cast<Operator>(I), /*Width=*/0)) {
      static_assert(uint8_t(StepKind::SExt) == uint8_t(IntOp::SExt));
      S.Kind = StepKind(Op->Op);
      S.Width = I.getOperand(0)->getType()->getIntegerBitWidth();
      S.Promises = Op->Promises;
      S.Detail = Op->Predicate;
    }
  }
}

void Decoder::addStep(const Instruction &I) {
  Step S{.Result = Places.lookup(&I).First,
         .FirstOperand = uint32_t(Body.Operands.size()),
         .Source = &I};
  std::array<Slot *, 3> Leading = {&S.A, &S.B, &S.C};
  for (const Use &U : I.operands()) {
    Body.Operands.push_back(operandOf(U));
    if (U.getOperandNo() < Leading.size())
      *Leading[U.getOperandNo()] = Body.Operands.back().First;
  }
  if (I.isTerminator()) {
    S.FirstExtra = Body.Edges.size();
    for (const BasicBlock *Next : successors(&I))
      addEdge(I.getParent(), Next);
  }
  if (const auto *Marker = dyn_cast<IntrinsicInst>(&I);
      Marker && Marker->getIntrinsicID() == Intrinsic::lifetime_start)
    Body.StartDead.insert(Marker->getArgOperand(0));
  chooseFastPath(I, S);
  Body.Steps.push_back(S);
}

/// An attribute that changes what floating-point instructions mean, if any.
static StringRef floatModeAttribute(const Function &F) {
  for (StringRef Name : {"no-nans-fp-math", "no-infs-fp-math", "unsafe-fp-math",
                         "no-signed-zeros-fp-math", "approx-func-fp-math"})
    if (F.getFnAttribute(Name).getValueAsString() == "true")
      return Name;
  return "";
}

void Decoder::decode(const Function &F) {
  Body.Source = &F;
  bool UsesFloats = false;
  for (const Argument &Parameter : F.args())
    assignRegisters(Parameter);
  for (const BasicBlock &Block : F) {
    BlockNumbers[&Block] = Body.Blocks.size();
    Body.Blocks.push_back(&Block);
    for (const Instruction &I : Block) {
      assignRegisters(I);
      UsesFloats |= isa<FPMathOperator>(I) ||
                    (I.getNumOperands() && !isa<StoreInst, ReturnInst>(I) &&
                     I.getOperand(0)->getType()->isFPOrFPVectorTy());
    }
  }
  Body.Visited.resize(Body.Blocks.size());
  M.FP.MayFlush |=
      F.getDenormalMode(APFloat::IEEEsingle()) != DenormalMode::getIEEE() ||
      F.getDenormalMode(APFloat::IEEEdouble()) != DenormalMode::getIEEE();
  if (StringRef Name = floatModeAttribute(F); UsesFloats && !Name.empty())
    M.D.unsupported("the attribute " + Name + " is not modelled");
  if (F.hasFnAttribute(Attribute::Naked))
    M.D.unsupported("naked functions are not modelled");
  if (StringRef Why =
          F.isPresplitCoroutine() ? whyCoroutineIsUnmodelled(F) : "";
      !Why.empty())
    M.D.unsupported(Why);
  Body.CoroutineId = findCoroutineId(F);
  if (F.hasFnAttribute(Attribute::VScaleRange)) {
    Attribute Range = F.getFnAttribute(Attribute::VScaleRange);
    if ((Range.getVScaleRangeMin() > VScale ||
         Range.getVScaleRangeMax().value_or(VScale) < VScale) &&
        usesVScale(*F.getParent()))
      M.D.unsupported("vscale_range excludes the modelled vscale of " +
                      Twine(VScale));
  }
  if (M.D.stopped())
    return;

  std::vector<uint32_t> FirstSteps;
  for (const BasicBlock &Block : F) {
    FirstSteps.push_back(Body.Steps.size());
    for (const Instruction &I : Block)
      if (!isa<PHINode>(I))
        addStep(I);
  }
  for (Edge &E : Body.Edges)
    E.TargetStep = FirstSteps[E.TargetBlock];
}

Code &Machine::decode(const Function &F) {
  std::unique_ptr<Code> &Body = Decoded[&F];
  if (!Body) {
    Body = std::make_unique<Code>();
    // Poison in a constant is not the fault of the running instruction.
    const Instruction *Running = std::exchange(D.Current, nullptr);
    Decoder(*this, *Body).decode(F);
    D.Current = Running;
    if (D.stopped())
      Body->Unsupported = D.Run.Why;
  }
  if (!Body->Unsupported.empty())
    D.unsupported(Body->Unsupported);
  return *Body;
}
