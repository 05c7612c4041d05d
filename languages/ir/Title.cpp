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

/// Whether \p I only finds an address, or only decides whether a loop goes on.
static bool isScaffolding(const Instruction &I) {
  return I.getType()->isPointerTy() ||
         (isa<ICmpInst>(I) && all_of(I.users(), IsaPred<BranchInst>)) ||
         isa<InsertValueInst>(I);
}

/// The expression of \p M that has most to it.
static std::string gistOf(const Module &M) {
  std::string Best;
  std::pair<bool, size_t> Most;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F)) {
      std::string Own = I.isTerminator() ? "" : sketch(I);
      std::pair Weight(!isScaffolding(I), Own.size());
      if (Own.empty() || Weight < Most)
        continue;
      Type *Ty =
          isa<StoreInst, CmpInst>(I) ? I.getOperand(0)->getType() : I.getType();
      std::tie(Best, Most) = std::tie(Own, Weight);
      if (Ty->isSingleValueType() && !Ty->isPointerTy())
        Best += " on " + asCode(printed(*Ty));
    }
  for (const Function &F : M)
    if (Best.empty() && !F.isDeclaration())
      Best =
          F.arg_empty()
              ? "a function that returns " + asCode(printed(*F.getReturnType()))
              : "passing " +
                    asCode(printed(*F.getFunctionType()->params().back())) +
                    " as argument " + utostr(F.arg_size() - 1) +
                    ", and returning " + asCode(printed(*F.getReturnType()));
  return Best.empty() ? "a module without code" : Best;
}

std::pair<StringRef, StringRef> dissent::differingValues(const Failure &Found) {
  size_t Lane = 0;
  if (StringRef Place = Found.Place;
      !Place.consume_front("element ") || Place.consumeInteger(10, Lane))
    return {Found.Expected, Found.Actual};
  auto LaneOf = [&](StringRef Whole) {
    SmallVector<StringRef> Lanes;
    Whole.trim("<>{}").split(Lanes, ", ");
    return Lane < Lanes.size() ? Lanes[Lane] : Whole;
  };
  return {LaneOf(Found.Expected), LaneOf(Found.Actual)};
}

/// Such as "7 instead of 8", or "wrong" if that would be long.
static std::string valuesOf(const Failure &Found) {
  constexpr size_t Longest = 22;
  auto [Right, Wrong] = differingValues(Found);
  // The bits follow in parentheses.
  Right = Right.split(" (").first;
  Wrong = Wrong.split(" (").first;
  if (Right == Wrong && Right.contains("NaN"))
    return "a NaN with other bits";
  return Right == Wrong || std::max(Right.size(), Wrong.size()) > Longest
             ? "wrong"
             : (Wrong + " instead of " + Right).str();
}

/// Such as "a volatile store of 1 byte".
static std::string withoutAddress(StringRef Effect) {
  return Effect.split(" at ").first.str();
}

/// The opcodes that \p Rewrite has with \p Sign, if they are few.
static std::string opcodesWith(char Sign, const Operations &Rewrite) {
  constexpr size_t Most = 3;
  Flags Names;
  for (StringRef Each : Rewrite)
    if (Each.front() == Sign &&
        !listsName("br phi ret insertelement extractelement shufflevector",
                   Each.drop_front()))
      Names.push_back(asCode(Each.drop_front().str()));
  return Names.size() <= Most ? join(Names, ", ") : "";
}

/// \p Text may hold a stranger's names.
static std::string withoutMarkup(StringRef Text) {
  std::string Plain;
  copy_if(Text, std::back_inserter(Plain),
          [](char C) { return !StringRef("`[]<>").contains(C); });
  return Plain;
}

/// With \p NamesInstruction, also where in \p After that is, unless that has
/// been \p Said.
static std::string describeHarm(const Failure &Found, const Module *After,
                                bool NamesInstruction,
                                const std::string &Said = "") {
  const Instruction *Origin = quotedIn(Found.Origin, After),
                    *At = quotedIn(Found.Actual, After);
  StringRef Place = Found.Place;
  switch (Found.What) {
  case Symptom::NewPoison:
    if (Origin && NamesInstruction && !Origin->isTerminator() &&
        StringRef(Found.Actual).contains("poison"))
      return sketch(*Origin) + " makes " +
             (Place.contains("the result") ? "the result"
              : Place.contains("byte")     ? "a stored value"
                                           : "what a call or a global gets") +
             " poison";
    if (!Place.contains("the result"))
      return Place.contains("byte")
                 ? "memory holds " + withoutMarkup(Found.Actual) +
                       " where it held a value"
                 : "a call or a global gets poison or undef in place of a "
                   "value";
    return StringRef(Found.Actual).contains("poison")
               ? "the result can be poison where it was not"
               : "the result can be undef where it was not";
  case Symptom::NewUB: {
    std::string Text = "new undefined behaviour";
    auto Name = [&](StringRef Word, const Instruction *I) {
      if (I && NamesInstruction &&
          !StringRef(Said + Text).contains(StringRef(sketch(*I)).trim('`')))
        Text += Word.str() + sketch(*I);
    };
    Name(" at ", At);
    Text += " (" + withoutMarkup(StringRef(Found.Actual).split(", at `").first);
    Name(", from ", Origin && !Origin->isTerminator() ? Origin : nullptr);
    return Text + ")";
  }
  case Symptom::Endless:
    return "the function no longer ends";
  case Symptom::ChangedEffects:
    if (Found.Actual == "no further effect")
      return withoutMarkup(withoutAddress(Found.Expected)) + " is lost";
    if (Found.Expected == "no further effect")
      return withoutMarkup(withoutAddress(Found.Actual)) + " is added";
    return "calls or volatile or atomic accesses change";
  default:
    if (Place.contains("bits together"))
      return "the uses of one frozen or undef value disagree";
    if (Place.contains("ends"))
      return "the function " + withoutMarkup(Found.Actual) +
             ", where the source " + withoutMarkup(Found.Expected);
    return (Place.contains("a call")       ? "an argument of a call is "
            : Place.contains("byte")       ? "a byte in memory is "
            : Place.starts_with("element") ? "an element of the result is "
                                           : "the result is ") +
           withoutMarkup(valuesOf(Found));
  }
}

/// Those that the failure needs, if they are few.
static std::string withOptions(const Setup &How) {
  constexpr size_t Most = 2;
  Flags Words = How.OptFlags;
  append_range(Words, How.LlcFlags);
  erase_if(Words, [](StringRef Word) {
    return Word.starts_with("-verify-") || Word == "-O2" || Word == "-O3";
  });
  return Words.empty() || Words.size() > Most
             ? ""
             : " (with " + asCode(join(Words, " ")) + ")";
}

static std::string describeFailure(const Finding &F, const Failure &Found,
                                   const Module &Before, const Module *After) {
  std::string Tag = titleTag(
      Found.Where != Stage::Codegen || !F.WhyNoCulprit.empty() ? F.Why.Culprit
      : F.Part.empty()                                         ? "CodeGen"
                                                               : F.Part);
  if (!Found.isMiscompile())
    return Tag + Found.Signature + ", for " +
           (hasLoop(Before) ? "a loop with " : "") + gistOf(Before) +
           (Found.Where == Stage::Codegen
                ? " (" + Before.getTargetTriple().getArchName().str() + ")"
                : "");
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
  if (!StringRef(Rewrite).contains("for a return"))
    Rewrite.clear();
  if (Rewrite.empty() && !Rebuilds)
    Rewrite = describeRewrite(Before, *After,
                              /*IsAboutResult=*/IsAtReturn ||
                                  Found.Place == "the result");
  bool IsVague = Rewrite.empty() || StringRef(Rewrite).starts_with("Rewrites");
  if (Rewrite.empty())
    Rewrite = (Vectorizes ? "Vectorizes " : "Rewrites ") +
              std::string(hasLoop(Before) ? "a loop with " : "") +
              gistOf(Before);
  if (std::string Added = opcodesWith('+', F.Why.Rewrite),
      Dropped = opcodesWith('-', F.Why.Rewrite);
      IsVague && Found.What != Symptom::NewUB && !quotedIn(Found.Origin, After))
    Rewrite += (Added.empty() ? "" : ", adding " + Added) +
               (Dropped.empty() ? "" : ", dropping " + Dropped);
  return Tag + Rewrite + ": " +
         describeHarm(Found, After, IsVague || Found.What == Symptom::NewUB,
                      Rewrite);
}

/// Such as ", if Y is poison". That is more often the point than any flag.
static std::string withIndefinite(const Case &C, const Failure &Found) {
  auto Own = C.Inputs.find(Found.Function);
  const Function *F = C.IR->getFunction(Found.Function);
  if (!Found.isMiscompile() || !F || Own == C.Inputs.end() ||
      Found.InputIndex >= Own->second.size())
    return "";
  for (auto [Given, Parameter] :
       zip(Own->second[Found.InputIndex].Arguments, F->args()))
    if (isa_and_present<UndefValue>(Given.Value) && !Parameter.use_empty())
      return ", if " + sketch(Parameter) +
             (isa<PoisonValue>(Given.Value) ? " is poison" : " is undef");
  return "";
}

std::string dissent::writeTitle(const Finding &F, const Failure &Found,
                                const Case &Reduced, const Module *After) {
  return describeFailure(F, Found, *Reduced.IR, After) +
         withIndefinite(Reduced, Found) + withOptions(Reduced.Options);
}
