//===- Title.cpp - What goes wrong, in one line ---------------------------===//

#include "languages/ir/Title.h"
#include "languages/ir/Sketch.h"
#include "triage/report/Report.h"

#include "llvm/Analysis/CFG.h"

using namespace dissent;

static bool hasLoop(const Module &M) {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  for (const Function &F : M)
    if (!F.isDeclaration())
      FindFunctionBackedges(F, BackEdges);
  return !BackEdges.empty();
}

static size_t blocksIn(const Module &M) {
  return sum_of(map_range(M, [](const Function &F) { return F.size(); }));
}

/// The instruction of \p M that \p Text quotes first, if any.
static const Instruction *quotedIn(StringRef Text, const Module *M) {
  StringRef Quoted = Text.split('`').second.split('`').first;
  if (M && !Quoted.empty())
    for (const Function &F : *M)
      for (const Instruction &I : instructions(F))
        if (StringRef(printed(I)).trim() == Quoted)
          return &I;
  return nullptr;
}

/// The expression of \p M that has most to it.
static std::string gistOf(const Module &M) {
  std::string Best;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      if (std::string Own =
              I.isTerminator() || isa<PHINode>(I) ? "" : sketch(I);
          Own.size() >= Best.size() && !Own.empty()) {
        Type *Ty = isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType()
                                              : I.getType();
        Best = std::move(Own);
        if (Ty->isSingleValueType() && !Ty->isPointerTy())
          Best += " on " + asCode(printed(*Ty));
      }
  return Best.empty() ? "a function that only returns" : Best;
}

/// "", unless both values are short.
static std::string valuesOf(const Failure &Found) {
  constexpr size_t Longest = 14;
  // The bits follow in parentheses.
  StringRef Right = StringRef(Found.Expected).split(" (").first,
            Wrong = StringRef(Found.Actual).split(" (").first;
  return Right == Wrong || std::max(Right.size(), Wrong.size()) > Longest ||
                 !StringRef(Found.Place).contains("the result")
             ? ""
             : (Wrong + " instead of " + Right).str();
}

/// \p Text may hold a stranger's names.
static std::string withoutMarkup(StringRef Text) {
  std::string Plain;
  copy_if(Text, std::back_inserter(Plain),
          [](char C) { return !StringRef("`[]<>").contains(C); });
  return Plain;
}

/// With \p NamesInstruction, also where in \p After that is.
static std::string describeHarm(const Failure &Found, const Module *After,
                                bool NamesInstruction) {
  const Instruction *Origin = quotedIn(Found.Origin, After),
                    *At = quotedIn(Found.Actual, After);
  StringRef Place = Found.Place;
  switch (Found.What) {
  case Symptom::NewPoison:
    if (!Place.contains("the result"))
      return Place.starts_with("byte")
                 ? "memory is less defined than it was"
                 : "a value that others see is less defined than it was";
    if (!StringRef(Found.Actual).contains("poison"))
      return "the result can be undef where it was not";
    return Origin && NamesInstruction && !Origin->isTerminator()
               ? sketch(*Origin) + " makes the result poison"
               : "the result can be poison where it was not";
  case Symptom::NewUB:
    return "new undefined behaviour" +
           (At && NamesInstruction ? " at " + sketch(*At) : "") + " (" +
           withoutMarkup(StringRef(Found.Actual).split(", at `").first) + ")";
  case Symptom::Endless:
    return "the function no longer ends";
  case Symptom::ChangedEffects:
    return "calls or volatile or atomic accesses change";
  default:
    if (std::string Values = valuesOf(Found); !Values.empty())
      return "the result is " + Values;
    return Place.starts_with("byte")  ? "memory ends up wrong"
           : Place.contains("a call") ? "a call gets a wrong argument"
           : Place.contains("ends")   ? "the function ends in another way"
                                      : "the result is wrong";
  }
}

std::string dissent::writeTitle(const Finding &F, const Failure &Found,
                                const Module &Before, const Module *After) {
  std::string Tag = titleTag(
      Found.Where != Stage::Codegen || !F.WhyNoCulprit.empty() ? F.Why.Culprit
      : F.Part.empty()                                         ? "CodeGen"
                                                               : F.Part);
  if (!Found.isMiscompile())
    return Tag + Found.Signature;
  if (Found.Where == Stage::Analysis) {
    const Instruction *About = quotedIn(Found.Place, &Before);
    return Tag + "False claim about " +
           (About ? sketch(*About) : gistOf(Before)) + ": " +
           asCode(Found.Expected);
  }
  if (!After)
    return Tag + "Wrong " + Before.getTargetTriple().getArchName().str() +
           " code for " + gistOf(Before) + ": " +
           describeHarm(Found, nullptr, /*NamesInstruction=*/false);
  // A pass that rebuilds a loop or a tree changes every expression in it.
  bool Vectorizes = StringRef(F.Why.Culprit).contains("vectorize"),
       Rebuilds = Vectorizes ||
                  (hasLoop(Before) && blocksIn(Before) != blocksIn(*After));
  // A return goes wrong by what has been inferred of it.
  bool IsAtReturn =
      isa_and_present<ReturnInst>(quotedIn(Found.Actual, After)) ||
      isa_and_present<ReturnInst>(quotedIn(Found.Origin, After));
  std::string Rewrite = IsAtReturn ? describeInference(Before, *After) : "";
  if (Rewrite.empty() && !Rebuilds)
    Rewrite = describeRewrite(Before, *After);
  bool IsVague = Rewrite.empty() || StringRef(Rewrite).starts_with("Rewrites");
  if (Rewrite.empty())
    Rewrite = (Vectorizes ? "Vectorizes " : "Rewrites ") +
              std::string(hasLoop(Before) ? "a loop with " : "") +
              gistOf(Before);
  return Tag + Rewrite + ": " +
         describeHarm(Found, After, IsVague || Found.What == Symptom::NewUB);
}
