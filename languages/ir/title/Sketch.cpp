//===- Sketch.cpp - IR as LLVM's comments write a fold --------------------===//

#include "languages/ir/title/Sketch.h"
#include "program/Case.h"
#include "program/Promises.h"

#include "llvm/Analysis/ValueTracking.h"

using namespace dissent;

static constexpr unsigned Deepest = 5;

bool dissent::isInduction(const Value &V) {
  const auto *Phi = dyn_cast<PHINode>(&V);
  BinaryOperator *Next = nullptr;
  Value *Start = nullptr, *Step = nullptr;
  return Phi && matchSimpleRecurrence(Phi, Next, Start, Step) &&
         isa<ConstantInt>(Step) && Next->getOperand(0) == Phi &&
         is_contained({Instruction::Add, Instruction::Sub}, Next->getOpcode());
}

/// All that stands before the operands.
static std::string headOf(const Instruction &I) {
  StringRef Name = operationOf(I);
  Name.consume_front("experimental.");
  Flags Words = {Name.str()};
  for (const Promise &Each : promisesOf(I))
    if (Each.Is == Promise::Flag || Each.Name == "musttail")
      Words.push_back(Each.Name);
  if (isa<FPMathOperator>(I) && I.isFast())
    Words = {Words[0], "fast"};
  if (I.isAtomic() && isa<LoadInst, StoreInst>(I))
    Words.emplace_back("atomic");
  if (I.isVolatile())
    Words.emplace_back("volatile");
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    Words.emplace_back(AtomicRMWInst::getOperationName(Update->getOperation()));
  auto AddIfShort = [&](const Type *Ty) {
    constexpr size_t Longest = 20;
    if (printed(*Ty).size() <= Longest)
      Words.push_back(printed(*Ty));
  };
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    AddIfShort(Slot->getAllocatedType());
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    AddIfShort(Address->getSourceElementType());
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && !isa<IntrinsicInst>(I)) {
    const Value &Callee = *Call->getCalledOperand();
    if (unsigned Space = Callee.getType()->getPointerAddressSpace())
      Words.push_back("addrspace(" + utostr(Space) + ")");
    Words.push_back(isa<Function>(Callee) ? "@" + Callee.getName().str()
                    : Call->isInlineAsm() ? "asm"
                                          : "%fptr");
  }
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Words.emplace_back(CmpInst::getPredicateName(Compare->getPredicate()));
  if (isa<CastInst>(I) && !isa<Instruction>(I.getOperand(0)))
    AddIfShort(I.getOperand(0)->getType());
  // A shift by too much looks harmless without its width.
  const auto *Amount =
      I.isShift() ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
  if (isa<LoadInst>(I) || (Amount && Amount->uge(Amount->getBitWidth())))
    AddIfShort(I.getType());
  return join(Words, " ");
}

SmallVector<const Value *> dissent::operandsOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  SmallVector<const Value *> All;
  for (const Use &Each : Call ? Call->args() : I.operands())
    if (!isa<BasicBlock, MetadataAsValue>(Each) && !isa<AllocaInst>(I))
      All.push_back(Each);
  return All;
}

static std::string leafOf(const Value &V, bool IsExact) {
  constexpr size_t Longest = 12, LongestVector = 24;
  constexpr StringLiteral Letters = "XYZWVU";
  if (const auto *Parameter = dyn_cast<Argument>(&V))
    return Parameter->getArgNo() < Letters.size()
               ? Letters.substr(Parameter->getArgNo(), 1).str()
               : "X" + utostr(Parameter->getArgNo());
  const auto *Whole = dyn_cast<Constant>(&V);
  const Value *Own =
      Whole && V.getType()->isVectorTy() && Whole->getSplatValue()
          ? Whole->getSplatValue()
          : &V;
  // One lane is often the point.
  if (!IsExact && isa<ConstantDataVector, ConstantVector>(Own)) {
    Flags Lanes;
    while (const Constant *Lane = Whole->getAggregateElement(Lanes.size()))
      Lanes.push_back(leafOf(*Lane, IsExact));
    std::string Text = "<" + join(Lanes, ",") + ">";
    return Text.size() <= LongestVector ? Text : "C";
  }
  if (const auto *Folded = IsExact ? nullptr : dyn_cast<ConstantExpr>(Own))
    return Folded->getOpcodeName() +
           (" " +
            leafOf(
                *Folded->getOperand(0)->stripPointerCastsSameRepresentation(),
                IsExact));
  const auto *Number = IsExact ? nullptr : dyn_cast<ConstantInt>(Own);
  if (Number && Number->getBitWidth() >= 32 && Number->isMinValue(true))
    return "INT_MIN";
  SmallString<32> Text;
  raw_svector_ostream OS(Text);
  // Nobody would guess what such a number is when it is read as unsigned.
  if (Number && Number->isNegative() && !Number->isMinusOne() &&
      Number->getBitWidth() % 8)
    OS << *Own->getType()->getScalarType() << ' ';
  const auto *Float = dyn_cast<ConstantFP>(Own);
  if (Float && Float->getValue().isSignaling())
    Text = "sNaN";
  else if (Float && Float->isZero())
    Text = Float->isNegative() ? "-0.0" : "0.0";
  else if (Float)
    Float->getValue().toString(Text, /*FormatPrecision=*/IsExact ? 0 : 4);
  else
    Own->printAsOperand(OS, /*PrintType=*/false);
  return IsExact || Text.size() <= Longest || isa<GlobalValue>(Own)
             ? Text.str().str()
             : "C";
}

namespace {
enum class Detail : uint8_t {
  Exact,
  Whole,
  /// What is loaded or stored says more than where.
  WithoutAddresses
};
} // namespace

/// A phi leads back to itself, so only the first \p Phis on a way are opened.
/// \p Opened is the latest of those.
static std::string write(const Value &V, unsigned Depth, Detail How,
                         unsigned Phis, const Value *Opened = nullptr) {
  bool IsExact = How == Detail::Exact;
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return leafOf(V, IsExact);
  if (!IsExact && isInduction(V))
    return "iv";
  if (!IsExact && I == Opened)
    return "prev";
  // One that only takes a value out of a loop says nothing.
  if (!IsExact && isa<PHINode>(I) && I->getNumOperands() == 1 &&
      promisesOf(*I).empty() && Depth)
    return write(*I->getOperand(0), Depth - 1, How, Phis, Opened);
  std::string Text = headOf(*I);
  if (IsExact) {
    for (const Promise &Each : promisesOf(*I))
      if (Each.Name != "!dbg")
        Text += Each.Name;
    Text += printed(*I->getType());
    if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(I))
      Text += printed(*Shuffle->getShuffleMaskForBitcode());
  }
  if (isa<PHINode>(I) && (!Depth || !Phis--))
    return Text + " ...";
  if (isa<PHINode>(I))
    Opened = I;
  if (!Depth)
    return operandsOf(*I).empty() ? Text : Text + " ...";
  StringRef Gap = isa<LoadInst, GetElementPtrInst>(I) ? ", " : " ";
  for (const Value *Operand : operandsOf(*I)) {
    std::string Own = How == Detail::WithoutAddresses &&
                              Operand == getLoadStorePointerOperand(I)
                          ? "..."
                          : write(*Operand, Depth - 1, How, Phis, Opened);
    Text += std::exchange(Gap, ", ").str() +
            (StringRef(Own).contains(' ') ? "(" + Own + ")" : Own);
  }
  return Text;
}

std::string dissent::sketch(const Value &V, size_t Room) {
  for (unsigned Depth = Deepest; Depth; --Depth)
    for (auto [How, Phis] : {std::pair(Detail::Whole, 1U),
                             {Detail::WithoutAddresses, 1},
                             {Detail::WithoutAddresses, 0}})
      if (std::string Text =
              write(V, Depth, How, std::max<unsigned>(Phis, isa<PHINode>(V)));
          Text.size() <= (Depth > 1 ? Room : LongSketch))
        return asCode(Text);
  return asCode(write(V, 0, Detail::Whole, 0));
}

std::string dissent::exactSketch(const Value &V) {
  return write(V, Deepest, Detail::Exact, /*Phis=*/1);
}
