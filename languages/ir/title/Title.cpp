//===- Title.cpp - What goes wrong, in one line ---------------------------===//

#include "languages/ir/title/Title.h"
#include "languages/ir/title/BrokenPromise.h"
#include "languages/ir/title/Gist.h"
#include "languages/ir/title/Rewrite.h"
#include "languages/ir/title/Sketch.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

/// The instruction of \p M that \p Text quotes last, if any.
static const Instruction *quotedIn(StringRef Text, const Module *M) {
  StringRef Quoted = Text.rsplit('`').first.rsplit('`').second;
  if (M && !Quoted.empty())
    for (const Function &F : *M)
      for (const Instruction &I : instructions(F))
        if (StringRef(printed(I)).trim() == Quoted)
          return &I;
  return nullptr;
}

std::pair<StringRef, StringRef> dissent::differingValues(const Failure &Found) {
  if (Found.Part != OutcomePart::Element)
    return {Found.Expected, Found.Actual};
  auto LaneOf = [&](StringRef Whole) {
    SmallVector<StringRef> Lanes;
    Whole.trim("<>{}").split(Lanes, ", ");
    return Found.Element < Lanes.size() ? Lanes[Found.Element] : Whole;
  };
  return {LaneOf(Found.Expected), LaneOf(Found.Actual)};
}

/// \p Text may hold a stranger's names.
static std::string withoutMarkup(StringRef Text) {
  std::string Plain;
  copy_if(Text, std::back_inserter(Plain),
          [](char C) { return !StringRef("`[]<>").contains(C); });
  return Plain;
}

/// Such as "7 instead of 8", or "wrong" if that would be long.
static std::string describeValues(const Failure &Found) {
  constexpr size_t Longest = 22;
  auto [Right, Wrong] = differingValues(Found);
  // The bits of a floating-point number follow in parentheses.
  auto Spell = [](StringRef Value) {
    auto [Number, Bits] = Value.split(" (");
    return Bits.empty() || Number.ltrim('-') != "0" ? Number
           : Number == "0"                          ? "+0.0"
                                                    : "-0.0";
  };
  Right = Spell(Right);
  Wrong = Spell(Wrong);
  if (Right == Wrong && Right.contains("NaN"))
    return "a NaN with other bits";
  return Right == Wrong || std::max(Right.size(), Wrong.size()) > Longest
             ? "wrong"
             : withoutMarkup((Wrong + " instead of " + Right).str());
}

/// What holds the value that differs.
static StringRef describePlace(OutcomePart Part) {
  switch (Part) {
  case OutcomePart::Result:
    return "the result";
  case OutcomePart::Element:
    return "an element of the result";
  case OutcomePart::Output:
    return "the output";
  case OutcomePart::ExitStatus:
    return "the exit status";
  case OutcomePart::StoredValue:
    return "a value in memory";
  case OutcomePart::StoredByte:
    return "a byte in memory";
  case OutcomePart::Argument:
    return "an argument of a call";
  default:
    return "the outcome";
  }
}

/// It names the instructions of \p After where that happens, unless they have
/// been \p Said.
static std::string describeHarm(const Failure &Found, const Module *After,
                                StringRef Said, bool NamesOrigin) {
  auto Unsaid = [&](StringRef Quoting) {
    const Instruction *I = quotedIn(Quoting, After);
    if (isa_and_present<BranchInst>(I) &&
        I->getSuccessor(0)->getName().starts_with("polly.start"))
      return std::string("the run-time check");
    return !I || isa<ReturnInst>(I) ||
                   Said.contains(StringRef(sketch(*I)).trim('`')) ||
                   Said.contains(sketch(*I, ShortSketch))
               ? std::string()
               : sketch(*I, ShortSketch);
  };
  std::string Origin = NamesOrigin ? Unsaid(Found.Origin) : "";
  StringRef Actual = Found.Actual;
  auto Effect = [](StringRef Whole) {
    return withoutMarkup(Whole.split(" at ").first);
  };
  switch (Found.What) {
  case Symptom::NewPoison:
    return describePlace(Found.Part).str() +
           (differingValues(Found).second.contains("undef")
                ? " becomes undef"
                : " becomes poison") +
           (Origin.empty() ? "" : ", from " + Origin);
  case Symptom::NewUB: {
    if (Actual.starts_with("signal "))
      return "the program dies of " + withoutMarkup(Actual);
    std::string At = Unsaid(Actual);
    return "undefined behaviour" + (At.empty() ? "" : " at " + At) + " (" +
           withoutMarkup(Actual.split(", at `").first) +
           (Origin.empty() || Origin == At ? "" : ", from " + Origin) + ")";
  }
  case Symptom::Endless:
    return "the function runs far longer, or for ever";
  case Symptom::ChangedEffects:
    if (Actual == "no such call or access")
      return Effect(Found.Expected) + " is lost";
    if (Found.Expected == "no such call or access")
      return Effect(Actual) + " is added";
    if (Effect(Actual) == Effect(Found.Expected))
      return Effect(Actual) + " goes to another address";
    return (Found.Part == OutcomePart::NextEvent
                ? "it makes "
                : withoutMarkup(Found.Place) + ": ") +
           Effect(Actual) + " instead of " + Effect(Found.Expected);
  default:
    if (Found.Part == OutcomePart::Choices)
      return "the uses of one frozen or unspecified value disagree";
    if (Found.Part == OutcomePart::Ending)
      return "the function " + withoutMarkup(Actual) + ", where the source " +
             withoutMarkup(Found.Expected);
    return describePlace(Found.Part).str() + " is " + describeValues(Found);
  }
}

/// Such as "`nsw` on `mul X, Y`", with \p Link for "on".
static std::string describePromises(ArrayRef<Promise> Broken, StringRef Link,
                                    StringRef Said) {
  const Promise &First = Broken.front();
  SetVector<StringRef> Names;
  for (const Promise &Each : Broken)
    if (Each.Holder == First.Holder && Each.Index == First.Index)
      Names.insert(Each.Name);
  std::string Text = asCode(join(Names, " ")) + " " + Link.str() + " ";
  unsigned Number = First.Index - AttributeList::FirstArgIndex;
  bool IsOfArgument = First.Index != AttributeList::FunctionIndex &&
                      First.Index != AttributeList::ReturnIndex;
  if (const auto *I = dyn_cast<Instruction>(First.Holder))
    return Text + (IsOfArgument ? "argument " + utostr(Number) + " of " : "") +
           (Said.contains(StringRef(sketch(*I)).trim('`'))
                ? "the " + asCode(operationOf(*I).str())
                : sketch(*I, ShortSketch));
  const auto &F = cast<Function>(*First.Holder);
  if (IsOfArgument) {
    const Argument &Own = *F.getArg(Number);
    return Text + "the parameter " + sketch(Own) +
           (Own.use_empty() ? ""
                            : ", which " + sketch(*Own.user_back()) + " uses");
  }
  if (F.isDeclaration())
    return Text + asCode("@" + F.getName().str());
  if (First.Index == AttributeList::ReturnIndex) {
    SetVector<const Value *> Returned;
    for (const BasicBlock &Block : F)
      if (const auto *Return = dyn_cast<ReturnInst>(Block.getTerminator()))
        Returned.insert(Return->getReturnValue());
    return Text + "the return value" +
           (Returned.size() == 1 ? " " + sketch(*Returned[0]) : "");
  }
  return Text + "a function with " + describeGist(*F.getParent());
}

namespace {
/// How a promise has come to where it does not hold.
enum class Provenance : uint8_t {
  Kept,
  /// From another kind of instruction.
  Copied,
  /// From an instruction that computes the same as one without it.
  Merged,
  /// On what the source has without it.
  Added,
  MadeUp
};
} // namespace

static Provenance provenanceOf(const Promise &Broken, const Module &Before) {
  std::vector<Promise> Old = promisesIn(Before);
  std::erase_if(Old,
                [&](const Promise &Each) { return Each.Name != Broken.Name; });
  auto Has = [&](const Value &Holder) {
    return any_of(Old, [&](const Promise &Each) {
      return Each.Holder == &Holder && Each.Index == Broken.Index;
    });
  };
  const auto *Own = dyn_cast<Instruction>(Broken.Holder);
  bool TwinHas = false, TwinLacks = false, LikeHas = false;
  for (const Function &F : Before) {
    if (!Own && F.getName() == Broken.Holder->getName())
      return Has(F) ? Provenance::Kept : Provenance::Added;
    for (const Instruction &I : instructions(F)) {
      LikeHas |= Own && operationOf(I) == operationOf(*Own) && Has(I);
      if (Own && computesTheSame(I, *Own))
        (Has(I) ? TwinHas : TwinLacks) = true;
    }
  }
  if (TwinLacks)
    return TwinHas ? Provenance::Merged : Provenance::Added;
  return Old.empty()       ? Provenance::MadeUp
         : LikeHas || !Own ? Provenance::Kept
                           : Provenance::Copied;
}

static size_t blocksIn(const Module &M) {
  return sum_of(map_range(M, [](const Function &F) { return F.size(); }));
}

/// Such as ", given `nofpclass(nan)`". Reduction has taken away each attribute
/// that the failure does without.
static std::string describePremises(const Module &Before, StringRef Said) {
  constexpr size_t Most = 2;
  SetVector<std::string, Flags, std::set<std::string>> Names;
  for (const Promise &Each : promisesIn(Before))
    if (is_contained({Promise::Attribute, Promise::Metadata}, Each.Is) &&
        !listsName("!dbg !llvm.loop dereferenceable* align* \"*", Each.Name) &&
        !Said.contains(StringRef(Each.Name).split('(').first))
      Names.insert(asCode(Each.Name));
  return Names.empty() || Names.size() > Most
             ? ""
             : ", given " + join(Names, " and ");
}

/// What \p Broken has to do with the rewrite that has been \p Said.
static std::string describeShare(ArrayRef<Promise> Broken, Provenance From,
                                 bool Rebuilds, const Case &Reduced,
                                 const Failure &Found, StringRef Said) {
  if (From >= Provenance::Added)
    return ", with an unjustified " + describePromises(Broken, "on", Said);
  // The fault may be the new use, and not the flag.
  if (From == Provenance::Kept && (Rebuilds || Found.What == Symptom::NewUB) &&
      isBrokenInSource(Broken.front(), Reduced, Found))
    return ", and depends on poison from " + asCode(Broken.front().Name) +
           " that the source ignores";
  const auto *Holder = dyn_cast<Instruction>(Broken.front().Holder);
  if (Rebuilds ||
      (Holder && Holder->getFunction()->getName() != Found.Function))
    return ", with " + describePromises(Broken, "on", Said);
  return From == Provenance::Copied
             ? ", and copies " + describePromises(Broken, "to", Said)
             : ", but keeps " + describePromises(Broken, "on", Said);
}

static std::string describeMiscompile(const Finding &F, const Failure &Found,
                                      const Case &Reduced,
                                      const Module &After) {
  const Module &Before = *Reduced.IR;
  // A pass that rebuilds a loop or a tree changes every expression in it.
  bool Vectorizes = StringRef(F.Why.Culprit).contains("vectorize"),
       Rebuilds = Vectorizes ||
                  (hasLoop(Before) && blocksIn(Before) != blocksIn(After));
  const Instruction *At = quotedIn(Found.Actual, &After);
  std::string Text =
      Rebuilds ? ""
               : describeRewrite(Before, After,
                                 isa_and_present<ReturnInst>(At) ||
                                     is_contained({OutcomePart::Result,
                                                   OutcomePart::Element},
                                                  Found.Part));
  bool IsExact = !Text.empty();
  std::vector<Promise> Broken = findBrokenPromises(Reduced, After, Found);
  Provenance From =
      Broken.empty() ? Provenance::Kept : provenanceOf(Broken.front(), Before);
  if (From >= Provenance::Added && isa<Function>(Broken.front().Holder)) {
    Text = "Wrongly infers " + describePromises(Broken, "for", "");
  } else if (From == Provenance::Added && !IsExact && !Rebuilds) {
    Text = "Wrongly adds " + describePromises(Broken, "to", "");
  } else if (From == Provenance::Merged && !IsExact && !Rebuilds) {
    Text = "Merges two instructions that differ only in their flags or "
           "attributes, and keeps " +
           describePromises(Broken, "on", "");
  } else {
    if (!IsExact)
      Text =
          (Vectorizes ? "Vectorizes " : "Rewrites ") +
          describeGist(Before, &After, findBystanders(Reduced, After, Found));
    // What is new in Polly's output is its run-time check, right or wrong.
    if (!IsExact && Broken.empty() && !At && Found.Origin.empty() &&
        F.Why.Culprit != "polly")
      Text += describeNovelty(Before, After);
    if (!Broken.empty())
      Text += describeShare(Broken, From, Rebuilds, Reduced, Found, Text);
  }
  return Text + describePremises(Before, Text) + ": " +
         describeHarm(Found, &After, Text, Broken.empty() && !IsExact);
}

/// As LLVM's tracker has it: the back end, and the pass if it is not the usual.
static std::string tagOfBackEnd(const Finding &F, const Triple &Machine) {
  std::string Problem;
  const Target *BackEnd = TargetRegistry::lookupTarget(Machine, Problem);
  std::string Tag = titleTag(BackEnd ? BackEnd->getBackendName() : "CodeGen");
  StringRef Part = F.Part;
  if (Part.empty() || Part.ends_with("-isel") || Part.starts_with("Verify ") ||
      Part.ends_with_insensitive("instruction selection"))
    return Tag;
  Tag.pop_back();
  return Tag + titleTag(Part);
}

static std::string describeFailure(const Finding &F, const Failure &Found,
                                   const Case &Reduced, const Module *After) {
  const Module &Before = *Reduced.IR;
  const Triple &Machine = Before.getTargetTriple();
  bool IsOfBackEnd = Found.Where == Stage::Codegen && F.WhyNoCulprit.empty();
  std::string Tag =
      IsOfBackEnd ? tagOfBackEnd(F, Machine) : titleTag(F.Why.Culprit);
  if (Found.Where == Stage::Analysis && Found.isMiscompile()) {
    const Instruction *About = quotedIn(Found.Place, &Before);
    return Tag + "False claim about " +
           (About ? sketch(*About) : describeGist(Before)) + ": " +
           asCode(Found.Expected);
  }
  if (After && Found.isMiscompile())
    return Tag + describeMiscompile(F, Found, Reduced, *After);
  std::string Gist = describeGist(Before);
  Gist += describeConventions(Before, Gist);
  if (Found.isMiscompile())
    return Tag + "Wrong " + Machine.getArchName().str() + " code for " + Gist +
           ": " + describeHarm(Found, nullptr, "", /*NamesOrigin=*/false);
  return Tag + headlineOf(Found) + ", for " + Gist +
         (IsOfBackEnd ? " (" + Machine.getArchName().str() + ")" : "");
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
      return ", if the argument " + sketch(Parameter) +
             (isa<PoisonValue>(Given.Value) ? " is poison" : " is undef");
  return "";
}

/// Those that the failure needs, if they are few.
static std::string withOptions(const Setup &How) {
  constexpr size_t Most = 3;
  Flags Words = How.OptFlags;
  append_range(Words, How.LlcFlags);
  if (!How.CPU.empty())
    Words.push_back("-mcpu=" + How.CPU);
  erase_if(Words, [](StringRef Word) {
    return Word.starts_with("-verify-") || Word == "-O2" || Word == "-O3";
  });
  return Words.empty() || Words.size() > Most
             ? ""
             : " (with " + asCode(join(Words, " ")) + ")";
}

std::string dissent::writeTitle(const Finding &F, const Failure &Found,
                                const Case &Reduced, const Module *After) {
  return describeFailure(F, Found, Reduced, After) +
         (Found.isMiscompile() && Intrinsic::getDeclarationIfExists(
                                      Reduced.IR.get(), Intrinsic::set_rounding)
              ? ", after `llvm.set.rounding`"
              : "") +
         withIndefinite(Reduced, Found) + withOptions(Reduced.Options);
}

std::string dissent::explainLetters(StringRef Title, const Module &M) {
  auto Has = [&](StringRef Word) {
    return Regex(("[ (`]" + Word.trim('`') + "[ ,)`]").str()).match(Title);
  };
  auto Defined = make_filter_range(M, std::not_fn(&Function::isDeclaration));
  Flags Pairs;
  StringSet<> Explained;
  for (const Function &F : Defined)
    for (const Argument &Each : F.args()) {
      std::string Letter = sketch(Each), Name;
      raw_string_ostream OS(Name);
      Each.printAsOperand(OS, /*PrintType=*/false);
      if (Has(Letter) && Explained.insert(Letter).second)
        Pairs.push_back(Letter + " is " +
                        (hasSingleElement(Defined)
                             ? asCode(Name)
                             : "parameter " + utostr(Each.getArgNo()) +
                                   " of its function"));
    }
  for (auto [Word, Meaning] :
       {std::pair("C",
                  "a constant that has too many digits or elements to quote"),
        {"iv", "a loop's counter"},
        {"prev", "what the `phi` around it held in the iteration before"}})
    if (Has(Word))
      Pairs.push_back(asCode(Word) + " is " + Meaning);
  return Pairs.empty() ? "" : "In the title, " + join(Pairs, ", ") + ".";
}
