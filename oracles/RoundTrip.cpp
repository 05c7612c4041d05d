//===- RoundTrip.cpp - Writing and reading keep a module the same ---------===//

#include "oracles/RoundTrip.h"
#include "oracles/Judge.h"
#include "program/CaseFile.h"
#include "toolchain/Coverage.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace dissent;

/// One line for each global and instruction. The raw flags stand beside the
/// text, or a flag that the printer forgets would be missing on both sides.
static std::vector<std::string> fingerprint(Module &M, bool OnlyOperations) {
  StripDebugInfo(M);
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!OnlyOperations)
        continue;
      I.dropUnknownNonDebugMetadata();
      if (Call)
        Call->setAttributes({});
      if (isa<TruncInst>(I))
        I.dropPoisonGeneratingFlags();
    }
  // Metadata and attribute groups are numbered afresh by each reader.
  auto Unnumbered = [](StringRef Line) {
    std::string Text;
    for (; !Line.empty(); Line = Line.drop_front()) {
      Text += Line.front();
      if (Line.front() == '!' || Line.front() == '#')
        while (Line.size() > 1 && isDigit(Line[1]))
          Line = Line.drop_front();
    }
    return StringRef(Text).trim().str();
  };
  ModuleSlotTracker Slots(&M);
  auto Print = [&](const Value &V) {
    std::string Line;
    raw_string_ostream OS(Line);
    V.print(OS, Slots);
    return Unnumbered(Line);
  };
  std::vector<std::string> Lines;
  for (const GlobalVariable &G : M.globals())
    if (!OnlyOperations)
      Lines.push_back(Print(G));
  for (const Function &F : M) {
    if (F.isDeclaration())
      continue;
    Lines.push_back("@" + F.getName().str() + ": " +
                    printed(*F.getFunctionType()));
    for (const Argument &Parameter : F.args())
      if (!OnlyOperations)
        Lines.back() +=
            ", " +
            F.getAttributes().getParamAttrs(Parameter.getArgNo()).getAsString();
    for (const Instruction &I : instructions(F))
      Lines.push_back(Print(I) + " ; flags " +
                      utostr(I.getRawSubclassOptionalData()));
  }
  return Lines;
}

/// What a forked reader makes of \p IR; its crash is a finding too.
static Compiled readFingerprint(const Toolchain &Tools, StringRef IR,
                                const Module *Original, bool OnlyOperations) {
  return Tools.runLinked([&](Coverage *Probe) {
    if (Probe)
      Probe->begin();
    LLVMContext Context;
    std::unique_ptr<Module> Read;
    if (Error E = Original ? Error::success()
                           : parseModule(IR, Context).moveInto(Read)) {
      errs() << toString(std::move(E));
      return 1;
    }
    // This is a fork, so the original may be changed.
    outs() << join(
        fingerprint(Original ? const_cast<Module &>(*Original) : *Read,
                    OnlyOperations),
        "\n");
    if (Probe)
      Probe->end();
    outs().flush();
    std::_Exit(0);
    return 0;
  });
}

static std::optional<Failure> compareTrip(StringRef Route, StringRef Before,
                                          const Compiled &After) {
  Failure Found{.What = Symptom::ChangedIR, .Where = Stage::RoundTrip};
  Found.Pass = Route;
  if (After.How == Compiled::Rejected) {
    if (After.Diagnostic.empty())
      return std::nullopt;
    Found.Signature = "what was written cannot be read";
    Found.Diagnostic = After.Diagnostic;
    return Found;
  }
  if (!After) {
    Found = compilerFailure(After, Stage::RoundTrip);
    Found.Pass = Route;
    return Found;
  }
  for (StringRef Got = After.Output; Before != Got;) {
    auto [Wanted, RestBefore] = Before.split('\n');
    auto [Line, RestAfter] = Got.split('\n');
    if (Wanted != Line) {
      Found.Expected = Wanted;
      Found.Actual = Line;
      StringRef Operation =
          Wanted.contains(" = ") ? Wanted.split(" = ").second : Wanted;
      Found.Signature = ("changes " + Operation.split(' ').first).str();
      return Found;
    }
    Before = RestBefore;
    Got = RestAfter;
  }
  return std::nullopt;
}

std::optional<Failure> dissent::checkRoundTrips(const Toolchain &Tools,
                                                const Module &M,
                                                bool ThroughCApi) {
  std::optional<DialectText> Dialect =
      expectedToOptional(writeDialect(M, Tools.release()));
  // A newer release may write what ours cannot read.
  if (!Dialect || Tools.release() > LLVM_VERSION_MAJOR)
    return std::nullopt;
  // The dialect's text is the original of an external LLVM's trip.
  const Module *Original = Tools.isLinked() ? &M : nullptr;
  Compiled Before = readFingerprint(Tools, Dialect->Text, Original, false);
  if (!Before)
    return std::nullopt;

  std::string Bitcode;
  for (StringRef Route : {"text", "bitcode"}) {
    Compiled Written;
    if (Tools.isLinked())
      Written = Tools.runLinked([&](Coverage *Probe) {
        if (Probe)
          Probe->begin();
        outs() << (Route == "text" ? printModule(M) : writeBitcode(M));
        if (Probe)
          Probe->end();
        return 0;
      });
    else
      Written = classifyCompile(
          runProgram({Tools.tool("opt"), Route == "text" ? "-S" : "-f"},
                     Tools.limits(), Dialect->Text));
    if (Written.How == Compiled::Rejected)
      return std::nullopt;
    if (std::optional<Failure> Found = compareTrip(
            Route, Before.Output,
            Written ? readFingerprint(Tools, Written.Output, nullptr, false)
                    : Written))
      return Found;
    Bitcode = std::move(Written.Output);
  }

  // The echo test copies only what the C API can reach, and aborts on the rest.
  // So its failures mean nothing, and only operations and flags are compared.
  if (!ThroughCApi || Tools.tool("llvm-c-test").empty() || Tools.release() < 19)
    return std::nullopt;
  ProcessResult Echo =
      runProgram({Tools.tool("llvm-c-test"), "--echo"}, {}, Bitcode);
  if (!Echo.succeeded())
    return std::nullopt;
  Before = readFingerprint(Tools, Bitcode, nullptr, true);
  Compiled After = readFingerprint(Tools, Echo.Output, nullptr, true);
  if (!Before || !After)
    return std::nullopt;
  std::optional<Failure> Found = compareTrip("c-api", Before.Output, After);
  if (Found)
    Found->Doubt = "the fault may be in llvm-c-test, and not in the C API";
  return Found;
}
