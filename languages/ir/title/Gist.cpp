//===- Gist.cpp - What a reduced case is about ----------------------------===//

#include "languages/ir/title/Gist.h"
#include "languages/ir/title/Sketch.h"
#include "program/Promises.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

/// Each once, in the order in which they come.
using Words = SetVector<std::string, Flags, std::set<std::string>>;

/// Such as "a loop", or "" if there is none.
static std::string describeLoops(const Module &M) {
  unsigned Depth = 0;
  for (const Function &F : M) {
    if (F.isDeclaration())
      continue;
    LoopInfo Loops{DominatorTree(const_cast<Function &>(F))};
    ReversePostOrderTraversal<const Function *> Order(&F);
    if (containsIrreducibleCFG<const BasicBlock *>(Order, Loops))
      return "an irreducible loop";
    for (const BasicBlock &Block : F)
      Depth = std::max(Depth, Loops.getLoopDepth(&Block));
  }
  return Depth > 1 ? "a loop nest" : Depth ? "a loop" : "";
}

bool dissent::hasLoop(const Module &M) { return !describeLoops(M).empty(); }

static bool countsLoop(const Value *V) {
  const auto *Next = dyn_cast<BinaryOperator>(V);
  return isInduction(*V) || (Next && isInduction(*Next->getOperand(0)) &&
                             is_contained(Next->users(), Next->getOperand(0)));
}

static bool isLoopTest(const Instruction &I) {
  return isa<ICmpInst>(I) && all_of(I.users(), IsaPred<BranchInst>) &&
         any_of(I.operand_values(), countsLoop);
}

/// Whether \p I only finds an address, fills an aggregate, or counts a loop.
static bool isScaffolding(const Instruction &I) {
  return isa<AllocaInst, GetElementPtrInst, InsertValueInst>(I) ||
         countsLoop(&I) || isLoopTest(I);
}

/// Such as " up to `zext i8 X`", unless that has been \p Said. Reduction makes
/// a parameter of each bound whose computation does not matter.
static std::string describeBound(const Function &F, StringRef Said) {
  for (const Instruction &I : make_filter_range(instructions(F), isLoopTest))
    for (const Value *Bound : I.operand_values())
      if (isa<Instruction>(Bound) && !countsLoop(Bound) &&
          !Said.contains(StringRef(sketch(*Bound)).trim('`')))
        return " up to " + sketch(*Bound, ShortSketch);
  return "";
}

static bool isOnVectors(const Instruction &I) {
  auto IsVector = [](const Value *V) { return V->getType()->isVectorTy(); };
  return IsVector(&I) || any_of(I.operand_values(), IsVector);
}

/// With \p IsAsWide, that on vectors is another than that on scalars.
static bool hasOperation(const Module &M, const Instruction &I, bool IsAsWide) {
  return any_of(M, [&](const Function &F) {
    return any_of(instructions(F), [&](const Instruction &Each) {
      return Each.getOpcode() == I.getOpcode() &&
             operationOf(Each) == operationOf(I) &&
             (!IsAsWide || isOnVectors(Each) == isOnVectors(I));
    });
  });
}

static bool onlyMoves(const Instruction &I) {
  return isa<LoadInst, StoreInst, PHINode, InsertElementInst,
             ExtractElementInst, ShuffleVectorInst>(I);
}

static const Instruction *centreOf(const Module &M, const Module *Other,
                                   const Bystanders &Idle = {}) {
  const Instruction *Best = nullptr;
  std::tuple<bool, bool, bool, bool, bool, size_t> Most;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      if (I.isTerminator() && !isa<InvokeInst, SwitchInst>(I))
        continue;
      bool IsUnmatched = Other && !hasOperation(*Other, I, /*IsAsWide=*/true);
      std::tuple Weight(!isScaffolding(I),
                        Other ? !onlyMoves(I) && IsUnmatched
                              : isa<CallBase>(I) && !isa<IntrinsicInst>(I),
                        !Idle.contains(&I),
                        IsUnmatched &&
                            !hasOperation(*Other, I, /*IsAsWide=*/false),
                        IsUnmatched, sketch(I).size());
      if (Weight >= Most)
        std::tie(Best, Most) = std::pair(&I, Weight);
    }
  return Best;
}

/// Such as " on `double` and `i125`", without those that \p Said has.
static std::string describeTypes(const Instruction &I, StringRef Said) {
  constexpr size_t Most = 3, Longest = 32;
  if (isa<CastInst>(I))
    return " to " + asCode(printed(*I.getType()));
  SmallVector<const Value *> Typed = operandsOf(I);
  // An index, a condition or a constant option seldom matters, unless no
  // register holds it.
  if (!isa<StoreInst>(I) && any_of(Typed, std::not_fn(IsaPred<Constant>)))
    erase_if(Typed, [](const Value *V) {
      return isa<Constant>(V) && V->getType()->getScalarSizeInBits() <= 64;
    });
  if (!isa<CmpInst>(I))
    Typed.push_back(&I);
  Words Names;
  for (const Value *Each : Typed) {
    Type *Ty = Each->getType();
    auto SaysMore = [&](const Value *Other) {
      Type *Its = Other->getType();
      return Its != Ty && !Its->isVoidTy() &&
             (Its->getScalarType() == Ty ||
              (Ty->isIntOrIntVectorTy(1) && !Its->isIntOrIntVectorTy(1)));
    };
    if (std::string Name = printed(*Ty);
        !listsName("void ptr", Name) && Name.size() <= Longest &&
        !Said.contains(" " + Name) && none_of(Typed, SaysMore))
      Names.insert(asCode(Name));
  }
  return Names.empty() || Names.size() > Most ? ""
                                              : " on " + join(Names, " and ");
}

/// For a module in which only arguments and results are moved.
static std::string describeSignature(const Module &M) {
  for (const Function &F : M)
    if (!F.isDeclaration())
      return F.arg_size() > 4 ? formatv("a function with {0} parameters that "
                                        "returns `{1}`",
                                        F.arg_size(), *F.getReturnType())
                              : "a function of type " +
                                    asCode(printed(*F.getFunctionType()));
  return "a module without code";
}

/// Another operation beside \p Centre, if that alone would say little. A fault
/// often lies in how two are merged.
static std::string describeRival(const Instruction &Centre, StringRef Said) {
  constexpr size_t Short = 28;
  if (Said.size() <= Short && isa<BinaryOperator>(Centre))
    for (const Instruction &I : *Centre.getParent())
      if (isa<BinaryOperator>(I) && I.getType() == Centre.getType() &&
          !Said.contains(I.getOpcodeName()) && !isScaffolding(I) &&
          !is_contained(Centre.users(), &I) && sketch(I).size() <= Short)
        return " beside " + sketch(I);
  return "";
}

std::string dissent::describeGist(const Module &M, const Module *Other,
                                  const Bystanders &Idle) {
  const Instruction *Centre = centreOf(M, Other, Idle);
  if (!Centre)
    return describeSignature(M);
  std::string Text = sketch(*Centre), Loops = describeLoops(M);
  if (!Loops.empty())
    Loops += describeBound(*Centre->getFunction(), Text);
  bool IsInLoop =
      any_of(successors(Centre->getParent()), [&](const BasicBlock *Next) {
        SmallVector<BasicBlock *> From = {const_cast<BasicBlock *>(Next)};
        return isPotentiallyReachableFromMany(From, Centre->getParent(),
                                              nullptr);
      });
  return (Loops.empty() ? "" : Loops + (IsInLoop ? " with " : " and ")) + Text +
         describeRival(*Centre, Text) + describeTypes(*Centre, Text);
}

std::string dissent::describeNovelty(const Module &Before,
                                     const Module &After) {
  const Instruction *New = centreOf(After, &Before);
  return New && !hasOperation(Before, *New, /*IsAsWide=*/false)
             ? ", and introduces " + sketch(*New, ShortSketch)
             : "";
}

std::string dissent::describeConventions(const Module &M, StringRef Said) {
  constexpr size_t Most = 4;
  Words Unusual;
  auto AddConvention = [&](CallingConv::ID Id) {
    if (Id == CallingConv::C)
      return;
    // Only the printer of functions knows the names.
    std::unique_ptr<Function> Sample(Function::Create(
        FunctionType::get(Type::getVoidTy(M.getContext()), /*isVarArg=*/false),
        GlobalValue::ExternalLinkage, "f"));
    Sample->setCallingConv(Id);
    Unusual.insert(asCode(StringRef(printed(*Sample))
                              .split("declare ")
                              .second.split(" void")
                              .first.str()));
  };
  const DataLayout &Layout = M.getDataLayout();
  for (const Function &F : M) {
    AddConvention(F.getCallingConv());
    if (F.isVarArg())
      Unusual.insert("varargs");
    for (const Instruction &I : instructions(F)) {
      if (const auto *Call = dyn_cast<CallBase>(&I))
        AddConvention(Call->getCallingConv());
      const auto *Slot = dyn_cast<AllocaInst>(&I);
      if (Slot && !Slot->isStaticAlloca())
        Unusual.insert("a dynamic `alloca`");
      else if (Slot && Slot->getAlign() >
                           Layout.getStackAlignment().value_or(Align(16)))
        Unusual.insert(
            formatv("an `alloca` aligned to {0}", Slot->getAlign().value()));
    }
  }
  for (const Promise &Each : promisesIn(M)) {
    if (Each.Name == "!dbg")
      Unusual.insert("debug info");
    else if ((Each.Is == Promise::Convention &&
              !Each.Name.starts_with("\"target-")) ||
             (Each.Is == Promise::Attribute &&
              listsName("align* tail optsize minsize optnone strictfp "
                        "nofpclass* range*",
                        Each.Name)))
      Unusual.insert(asCode(Regex("\\(.*").sub("", Each.Name)));
  }
  Unusual.remove_if(
      [&](StringRef Name) { return Said.contains(Name.trim('`')); });
  return Unusual.empty()
             ? ""
             : ", with " + join(Unusual.getArrayRef().take_front(Most), ", ");
}
