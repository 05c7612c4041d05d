//===- Sketch.cpp - IR as LLVM's comments write a fold --------------------===//

#include "languages/ir/Sketch.h"

#include "llvm/ADT/SetOperations.h"

using namespace dissent;

using Promises = std::set<std::string>;

static constexpr unsigned Deepest = 5;

static Promises promisesOf(AttributeSet Attributes) {
  Promises All;
  for (Attribute Each : Attributes)
    if (!Each.isStringAttribute())
      All.insert(Each.getAsString());
  return All;
}

/// A pass adds many at once, and some are seldom the wrong one.
static std::string listTelling(const Promises &Added) {
  Promises Telling = Added;
  std::erase_if(Telling, [](const std::string &Each) {
    return listsName("nofree nosync nounwind willreturn norecurse nocallback "
                     "mustprogress captures* memory* writeonly readonly",
                     Each);
  });
  return asCode(join(Telling.empty() ? Added : Telling, ", "));
}

/// Those that stand after its opcode.
static Flags flagsOf(const Instruction &I) {
  std::string Text = printed(I);
  // A constant address among its operands has flags of its own.
  Text.resize(std::min(Text.size(), Text.find(" ptr ")));
  Flags All;
  for (StringRef Word : split(Text, ' '))
    if (!Word.empty() && isAlpha(Word.front()) &&
        listsName("nuw nsw exact disjoint nneg samesign inbounds nusw nnan "
                  "ninf nsz arcp contract afn reassoc fast volatile atomic "
                  "musttail *cc",
                  Word))
      All.push_back(Word.str());
  return All;
}

static Promises promisesOf(const Instruction &I) {
  Promises All;
  for (const std::string &Flag : flagsOf(I))
    All.insert(Flag);
  if (isa<LoadInst, StoreInst>(I))
    All.insert("align " + utostr(getLoadStoreAlignment(&I).value()));
  if (const auto *Call = dyn_cast<CallBase>(&I))
    for (AttributeSet Each : Call->getAttributes())
      All.merge(promisesOf(Each));
  if (const auto *Call = dyn_cast<CallInst>(&I); Call && Call->isTailCall())
    All.insert("tail");
  SmallVector<StringRef> Kinds;
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  I.getContext().getMDKindNames(Kinds);
  I.getAllMetadataOtherThanDebugLoc(Attached);
  for (unsigned Kind : make_first_range(Attached))
    All.insert("!" + Kinds[Kind].str());
  return All;
}

static std::string headOf(const Instruction &I, bool WithFlags) {
  const auto *Call = dyn_cast<CallBase>(&I);
  Intrinsic::ID Id = Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
  Flags Words = {Id ? Intrinsic::getBaseName(Id).split('.').second.str()
                    : I.getOpcodeName()};
  if (WithFlags)
    append_range(Words, flagsOf(I));
  for (Attribute::AttrKind Kind :
       {Attribute::Range, Attribute::NoFPClass, Attribute::ByVal,
        Attribute::StructRet, Attribute::Dereferenceable})
    if (Call && WithFlags && Call->getAttributes().hasAttrSomewhere(Kind))
      Words.emplace_back(Attribute::getNameFromAttrKind(Kind));
  auto AddIfShort = [&](const Type *Ty) {
    constexpr size_t Longest = 16;
    if (printed(*Ty).size() <= Longest)
      Words.push_back(printed(*Ty));
  };
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    AddIfShort(Slot->getAllocatedType());
  if (const auto *Address = dyn_cast<GetElementPtrInst>(&I))
    AddIfShort(Address->getSourceElementType());
  if (unsigned Space =
          Call ? Call->getCalledOperand()->getType()->getPointerAddressSpace()
               : 0)
    Words.push_back("addrspace(" + utostr(Space) + ")");
  if (Call && !Id && Call->getCalledFunction())
    Words.push_back("@" + Call->getCalledFunction()->getName().str());
  if (const auto *Compare = dyn_cast<CmpInst>(&I))
    Words.emplace_back(CmpInst::getPredicateName(Compare->getPredicate()));
  if (isa<CastInst>(I) && !isa<Instruction>(I.getOperand(0)))
    Words.push_back(printed(*I.getOperand(0)->getType()));
  if (isa<LoadInst>(I))
    Words.push_back(printed(*I.getType()));
  return join(Words, " ");
}

static SmallVector<const Value *> operandsOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  SmallVector<const Value *> All;
  for (const Use &Each : Call ? Call->args() : I.operands())
    if (!isa<BasicBlock, MetadataAsValue>(Each) && !isa<AllocaInst>(I))
      All.push_back(Each);
  return All;
}

static std::string leafOf(const Value &V, bool IsExact) {
  constexpr size_t Longest = 12, LongestVector = 24;
  if (const auto *Parameter = dyn_cast<Argument>(&V))
    return {"XYZWVUTS"[Parameter->getArgNo() % 8]};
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
  const auto *Number = IsExact ? nullptr : dyn_cast<ConstantInt>(Own);
  if (Number && Number->getBitWidth() >= 32 && Number->isMinValue(true))
    return "INT_MIN";
  SmallString<32> Text;
  raw_svector_ostream OS(Text);
  // Nobody would guess what such a number is when it is read as unsigned.
  if (Number && Number->isNegative() && !Number->isMinusOne() &&
      Number->getBitWidth() % 8)
    OS << *Own->getType()->getScalarType() << ' ';
  if (const auto *Float = dyn_cast<ConstantFP>(Own))
    Float->getValue().toString(Text, /*FormatPrecision=*/4);
  else
    Own->printAsOperand(OS, /*PrintType=*/false);
  return IsExact || Text.size() <= Longest ? Text.str().str() : "C";
}

namespace {
enum class Detail : uint8_t {
  /// For comparing, and not for reading.
  Exact,
  Whole,
  /// What is loaded or stored says more than where.
  WithoutAddresses
};
} // namespace

/// A phi leads back to itself, so only the first \p Phis on a way are opened.
static std::string write(const Value &V, unsigned Depth, Detail How,
                         unsigned Phis = 1) {
  bool IsExact = How == Detail::Exact;
  const auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return leafOf(V, IsExact);
  std::string Text = headOf(*I, /*WithFlags=*/true);
  if (IsExact)
    Text += join(promisesOf(*I), " ") + printed(*I->getType());
  if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(I); Shuffle && IsExact)
    Text += printed(*Shuffle->getShuffleMaskForBitcode());
  if (!Depth || (isa<PHINode>(I) && !Phis--))
    return Text;
  StringRef Gap = " ";
  for (const Value *Operand : operandsOf(*I)) {
    if (How == Detail::WithoutAddresses &&
        Operand == getLoadStorePointerOperand(I))
      continue;
    std::string Own = write(*Operand, Depth - 1, How, Phis);
    Text += std::exchange(Gap, ", ").str() +
            (StringRef(Own).contains(' ') ? "(" + Own + ")" : Own);
  }
  return Text;
}

std::string dissent::asCode(std::string Text) {
  std::ranges::replace(Text, '`', '\'');
  return "`" + Text + "`";
}

std::string dissent::sketch(const Value &V) {
  constexpr size_t Longest = 76;
  std::string Text;
  for (unsigned Depth = Deepest; Depth; --Depth)
    for (auto [How, Phis] : {std::pair(Detail::Whole, 1U),
                             {Detail::WithoutAddresses, 1},
                             {Detail::WithoutAddresses, 0}})
      if ((Text =
               write(V, Depth, How, std::max<unsigned>(Phis, isa<PHINode>(V))))
              .size() <= Longest)
        return asCode(Text);
  return asCode(Text);
}

static std::string keyOf(const Value *V) {
  return write(*V, Deepest, Detail::Exact);
}

/// What \p M does that a caller may see, and \p Other does not.
static SmallVector<const Instruction *> onlyIn(const Module &M,
                                               const Module &Other) {
  auto RootsOf = [](const Module &Own) {
    SmallVector<const Instruction *> All;
    for (const Function &F : Own)
      for (const Instruction &I : instructions(F))
        if (I.mayHaveSideEffects() || isa<UnreachableInst>(I) ||
            (I.isTerminator() && !operandsOf(I).empty()))
          All.push_back(&I);
    return All;
  };
  StringMap<int> Shared;
  for (const Instruction *Each : RootsOf(Other))
    ++Shared[keyOf(Each)];
  SmallVector<const Instruction *> Own = RootsOf(M);
  erase_if(Own, [&](const Instruction *I) { return Shared[keyOf(I)]-- > 0; });
  return Own;
}

static std::string describeChange(const Value &Old, const Value &New,
                                  unsigned Depth = 2 * Deepest) {
  const auto *From = dyn_cast<Instruction>(&Old),
             *To = dyn_cast<Instruction>(&New);
  if (From && To && Depth && Old.getType() == New.getType() &&
      headOf(*From, false) == headOf(*To, false) &&
      operandsOf(*From).size() == operandsOf(*To).size()) {
    SmallVector<std::pair<const Value *, const Value *>> Differing;
    for (auto [Before, After] : zip(operandsOf(*From), operandsOf(*To)))
      if (keyOf(Before) != keyOf(After))
        Differing.emplace_back(Before, After);
    Promises Added = set_difference(promisesOf(*To), promisesOf(*From));
    if (Differing.empty() && !Added.empty())
      return "Adds " + listTelling(Added) + " to " + sketch(Old);
    // Other flags may be what makes the new operand wrong.
    if (Differing.size() == 1 && isa<Instruction>(Differing[0].first) &&
        (From->getType()->isVoidTy() ||
         (flagsOf(*From).empty() && Added.empty() &&
          isa<Instruction>(Differing[0].second))))
      return describeChange(*Differing[0].first, *Differing[0].second,
                            Depth - 1);
  }
  if (sketch(Old) == sketch(New))
    return "Rewrites " + sketch(Old);
  return sketch(Old) +
         (Old.getType()->isVoidTy() ? " becomes " : " is folded to ") +
         sketch(New);
}

static std::string inferredFor(const Function &Old, const Function &New) {
  for (unsigned Index : New.getAttributes().indexes()) {
    Promises Added =
        set_difference(promisesOf(New.getAttributes().getAttributes(Index)),
                       promisesOf(Old.getAttributes().getAttributes(Index)));
    if (Added.empty() || Index == AttributeList::FunctionIndex)
      continue;
    const auto *Return = dyn_cast<ReturnInst>(&Old.back().back());
    if (Index == AttributeList::ReturnIndex)
      return "Infers " + listTelling(Added) + " for a return" +
             (Return ? " of " + sketch(*Return->getOperand(0)) : "");
  }
  for (const Argument &Each : New.args())
    if (Promises Added = set_difference(
            promisesOf(New.getAttributes().getParamAttrs(Each.getArgNo())),
            promisesOf(Old.getAttributes().getParamAttrs(Each.getArgNo())));
        !Added.empty() && !Each.use_empty())
      return "Infers " + listTelling(Added) + " for " + sketch(Each) + " of " +
             sketch(*Each.user_back());
  return "";
}

std::string dissent::describeRewrite(const Module &Before, const Module &After,
                                     bool IsAboutResult) {
  SmallVector<const Instruction *> Gone = onlyIn(Before, After),
                                   New = onlyIn(After, Before);
  if (IsAboutResult && any_of(Gone, IsaPred<ReturnInst>) &&
      any_of(New, IsaPred<ReturnInst>))
    for (auto *Side : {&Gone, &New})
      erase_if(*Side, std::not_fn(IsaPred<ReturnInst>));
  // Of several changes, most are right.
  if (Gone.size() > 1 || New.size() > 1)
    return "";
  if (!Gone.empty())
    return New.empty() ? "Removes " + sketch(*Gone[0])
                       : describeChange(*Gone[0], *New[0]);
  if (!New.empty())
    return "Introduces " + sketch(*New[0]);
  return describeInference(Before, After);
}

std::string dissent::describeInference(const Module &Before,
                                       const Module &After) {
  for (const Function &F : Before)
    if (const Function *Other = After.getFunction(F.getName());
        Other && !F.isDeclaration() &&
        Other->getFunctionType() == F.getFunctionType())
      if (std::string Text = inferredFor(F, *Other); !Text.empty())
        return Text;
  return "";
}
