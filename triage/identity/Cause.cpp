//===- Cause.cpp - What a failure looks like ------------------------------===//

#include "triage/identity/Cause.h"

using namespace dissent;

/// One rewrite usually handles all the operations of a row alike.
static std::string familyOf(const Instruction &I) {
  static constexpr std::pair<StringLiteral, StringLiteral> Families[] = {
      {"minmax", "smin smax umin umax"},
      {"fminmax", "minnum maxnum minimum maximum minimumnum maximumnum"},
      {"shift", "shl lshr ashr"},
      {"divrem", "udiv sdiv urem srem"},
      {"logic", "and or xor"},
      {"addsub", "add sub"},
      {"faddsub", "fadd fsub"},
      {"ext", "zext sext"},
      {"itofp", "sitofp uitofp"},
      {"fptoi", "fptosi fptoui"},
      {"fptoi.sat", "fptosi.sat fptoui.sat"},
      {"fpcast", "fpext fptrunc"},
      {"funnel", "fshl fshr"},
      {"countzeros", "ctlz cttz"},
      {"threeway", "scmp ucmp"},
      {"rounding", "floor ceil round roundeven rint nearbyint"},
      {"saturating", "sadd.sat uadd.sat ssub.sat usub.sat"},
      {"overflow", "sadd.with.overflow uadd.with.overflow ssub.with.overflow "
                   "usub.with.overflow smul.with.overflow umul.with.overflow"}};
  for (auto [Family, Members] : Families)
    if (listsName(Members, operationOf(I)))
      return Family.str();
  return operationOf(I).str();
}

Operations dissent::rewriteOf(const Function *Before, const Function *After,
                              bool ByShape) {
  std::map<std::string, int> Surplus;
  for (auto [F, Sign] : {std::pair(Before, 1), {After, -1}})
    if (F)
      for (const Instruction &I : instructions(F))
        Surplus[operationOf(I).str() +
                (ByShape && I.getType()->isVectorTy() ? "<>" : "")] += Sign;
  Operations Names;
  for (const auto &[Name, Count] : Surplus)
    if (Count)
      Names.insert((Count > 0 ? "-" : "+") + Name);
  return Names;
}

/// The name, and then the name with each kind of promise that \p I makes.
static SmallVector<std::string, 2> tokensOf(const Instruction &I) {
  if (isa<ReturnInst>(I))
    return {};
  std::string Name = familyOf(I);
  SmallVector<std::string, 2> Tokens = {Name};
  if (isa<FPMathOperator>(I)) {
    if (I.hasNoNaNs() || I.hasNoInfs())
      Tokens.push_back(Name + "[finite]");
    if (I.hasNoSignedZeros())
      Tokens.push_back(Name + "[nsz]");
    if (I.hasAllowReassoc() || I.hasAllowContract() || I.hasAllowReciprocal())
      Tokens.push_back(Name + "[rewrite]");
  } else if (I.hasPoisonGeneratingAnnotations()) {
    Tokens.push_back(Name + "[flags]");
  }
  return Tokens;
}

static std::map<std::string, unsigned> countTokens(const Module *M) {
  std::map<std::string, unsigned> Counts;
  if (!M)
    return Counts;
  for (const Function &F : *M) {
    for (auto Kind : {Attribute::NoFPClass, Attribute::Range,
                      Attribute::NoUndef, Attribute::NonNull})
      if (!F.isDeclaration() && F.hasRetAttribute(Kind))
        ++Counts["returns " + Attribute::getNameFromAttrKind(Kind).str()];
    for (const Instruction &I : instructions(F))
      for (const std::string &Token : tokensOf(I))
        ++Counts[Token];
  }
  return Counts;
}

Operations dissent::opcodesIn(const Module &M) {
  // A module always has one then, so none means that they are not known.
  Operations Names = {"ret"};
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      // A reduced case has these or not by chance.
      if (!isa<BranchInst, UnreachableInst, AllocaInst, LoadInst, StoreInst>(I))
        Names.insert(operationOf(I).str());
  return Names;
}

static Operations usesIn(const Function &F) {
  Operations Uses;
  for (const Instruction &I : instructions(F))
    for (const std::string &Token : tokensOf(I)) {
      Uses.insert(Token);
      for (const Value *Operand : I.operands())
        if (const auto *Used = dyn_cast<Instruction>(Operand))
          Uses.insert(Token + " < " + familyOf(*Used));
    }
  return Uses;
}

Cause dissent::describeCause(StringRef Blamed, const Failure &Found,
                             const Module *Before, const Module *After) {
  Cause New{Blamed.str(), Found.Signature};
  std::map<std::string, unsigned> Old = countTokens(Before),
                                  Now = countTokens(After);
  New.Source.insert(make_first_range(Old).begin(), make_first_range(Old).end());
  if (!Before)
    return New;
  New.Opcodes = opcodesIn(*Before);
  New.NeedsPromise = New.hasFlag() ||
                     StringRef(Found.Call).contains("poison") ||
                     StringRef(Found.Call).contains("undef");
  for (const Function &F : *Before)
    New.Uses.merge(usesIn(F));
  if (!After)
    return New;
  for (const Function &F : *Before)
    New.Rewrite.merge(rewriteOf(&F, After->getFunction(F.getName())));
  // Which operations surround it says nothing about a freeze that is lost.
  if (!Found.Promise.empty() && Old.count("freeze") && !Old.count("phi")) {
    New.Signature = "a freeze no longer stops poison from " + Found.Promise;
    return New;
  }
  if (StringRef(Found.Mechanism).starts_with("noundef return") &&
      Now.count("returns noundef") > Old.count("returns noundef")) {
    New.Signature = "infers noundef despite " + Found.Promise;
    return New;
  }
  // A pass that rebuilds control flow leaves a different trace each time. What
  // stays the same is how the result goes wrong.
  if (!Found.Mechanism.empty() && (Old.count("br") || Old.count("alloca"))) {
    New.Signature = Found.Mechanism;
    return New;
  }
  if (Old.count("br") && Old.count("phi") && Now.count("br") &&
      Blamed != "instcombine")
    return New;
  for (const auto &[Token, Count] : Old)
    if (Now[Token] < Count)
      New.Removed.insert(Token);
  for (const auto &[Token, Count] : Now)
    if (Old[Token] < Count)
      New.Added.insert(Token);
  return New;
}

bool Cause::isTelling() const {
  return !Signature.empty() &&
         !StringRef(Signature).starts_with("does not finish") &&
         StringRef(Signature).split(" (").first != "crash";
}

bool Cause::isSpecific() const {
  // A verifier, or the default of a switch over opcodes, says the same whatever
  // led to it. So do the checks of a cast or a container.
  static constexpr StringLiteral Generic[] = {"Bad machine code",
                                              "Do not know how to",
                                              "unsupported library call",
                                              "runs out of memory",
                                              "the output ",
                                              "what was written",
                                              "isa<",
                                              "cast<",
                                              "size()",
                                              "!empty()",
                                              "has_value",
                                              "out of range",
                                              "lacks a symbol",
                                              "refuses a program"};
  StringRef Text = Signature;
  // MLIR's verifiers name the operation. Frames name only exported functions,
  // but a front end's crash has nothing better.
  if (Text.starts_with("invalid IR") || Text.starts_with("crash"))
    return isTelling() && Opcodes.empty() && Source.empty() &&
           (Text.contains('\'') || Text.starts_with("crash"));
  return isTelling() &&
         none_of(Generic, [&](StringRef Part) { return Text.contains(Part); });
}

/// \p Tokens without those that any loop or function needs, if any are left.
static Operations distinctive(const Operations &Tokens) {
  Operations Fewer = Tokens;
  for (const char *Common :
       {"br", "phi", "icmp", "addsub", "getelementptr", "load", "store",
        "alloca", "addrspacecast", "insertvalue", "freeze"})
    Fewer.erase(Common);
  return Fewer.empty() ? Tokens : Fewer;
}

std::string Cause::key() const {
  if (isTelling())
    return Culprit + ": " + Signature;
  if (!Constructs.empty())
    return Culprit + ": " + Signature + " " + join(Constructs, " ");
  if (Removed.empty() && Added.empty())
    return Culprit + ": " + Signature + " " + join(distinctive(Source), " ");
  return Culprit + ": " +
         join(distinctive(Removed.empty() ? Source : Removed), " ") + " -> " +
         join(distinctive(Added), " ");
}

bool Cause::resembles(const Cause &Other) const {
  if (Culprit != Other.Culprit)
    return false;
  // The reducer cannot always remove a construct that merely feeds the bug.
  // One construct alone is in too many bugs to stand for them.
  if (!isTelling() && Constructs.size() > 1 && Other.Constructs.size() > 1)
    return Signature == Other.Signature &&
           (includes(Other.Constructs, Constructs) ||
            includes(Constructs, Other.Constructs));
  // Two releases may rewrite one source differently, or lack a debug counter.
  return key() == Other.key() ||
         (Uses == Other.Uses && !Uses.empty() && Signature == Other.Signature);
}

bool Cause::isPartOf(const Cause &Unreduced) const {
  if (Culprit != Unreduced.Culprit)
    return false;
  if (isTelling())
    return Signature == Unreduced.Signature;
  return (Signature.empty() || Signature == Unreduced.Signature) &&
         includes(Unreduced.Source, distinctive(Source)) &&
         includes(Unreduced.Constructs, Constructs);
}

json::Value dissent::toJSON(const Cause &C) {
  return json::Object{{"culprit", C.Culprit},
                      {"signature", json::fixUTF8(C.Signature)},
                      {"source", json::Array(C.Source)},
                      {"removed", json::Array(C.Removed)},
                      {"added", json::Array(C.Added)},
                      {"uses", json::Array(C.Uses)},
                      {"constructs", json::Array(C.Constructs)},
                      {"opcodes", json::Array(C.Opcodes)},
                      {"rewrite", json::Array(C.Rewrite)},
                      {"needs_promise", C.NeedsPromise}};
}

bool dissent::fromJSON(const json::Value &Json, Cause &C, json::Path Path) {
  json::ObjectMapper Fields(Json, Path);
  auto Set = [&](StringLiteral Name, Operations &Into) {
    std::vector<std::string> List;
    bool Read = Fields.mapOptional(Name, List);
    Into = {List.begin(), List.end()};
    return Read;
  };
  return Fields && Fields.map("culprit", C.Culprit) &&
         Fields.map("signature", C.Signature) && Set("source", C.Source) &&
         Set("removed", C.Removed) && Set("added", C.Added) &&
         Set("uses", C.Uses) && Set("constructs", C.Constructs) &&
         Set("opcodes", C.Opcodes) && Set("rewrite", C.Rewrite) &&
         Fields.mapOptional("needs_promise", C.NeedsPromise);
}
