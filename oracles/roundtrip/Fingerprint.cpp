//===- Fingerprint.cpp - What a round trip must keep ----------------------===//

#include "oracles/roundtrip/Fingerprint.h"
#include "program/CaseFile.h"
#include "toolchain/coverage/Coverage.h"

#include "llvm/IR/AssemblyAnnotationWriter.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/Support/FormattedStream.h"

using namespace dissent;

namespace {
struct RawFlags final : AssemblyAnnotationWriter {
  void printInfoComment(const Value &V, formatted_raw_ostream &OS) override {
    if (isa<Instruction>(V))
      OS << " ; flags " << V.getRawSubclassOptionalData();
  }
};
} // namespace

/// One line for each global and instruction. The raw flags stand beside the
/// text, or a flag that the printer forgets would be missing on both sides.
static std::vector<std::string> factsOf(Module &M, bool OnlyOperations) {
  StripDebugInfo(M);
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!OnlyOperations)
        continue;
      I.dropUnknownNonDebugMetadata();
      // The tool itself copies neither.
      if (Call) {
        Call->setAttributes({});
        Call->setCallingConv(CallingConv::C);
      }
      if (isa<TruncInst>(I))
        I.dropPoisonGeneratingFlags();
      // The C API has no `inrange`.

      for (Use &Operand : I.operands())
        if (auto *GEP = dyn_cast<GEPOperator>(Operand);
            isa_and_nonnull<Constant>(GEP) &&
            GEP->getType() == GEP->getPointerOperandType())
          Operand.set(GEP->getPointerOperand());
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
  // Printing one value takes time in proportion to the module.
  std::string Whole;
  raw_string_ostream OS(Whole);
  RawFlags Annotator;
  M.print(OS, &Annotator);
  std::vector<std::string> Lines;
  for (StringRef Line : split(Whole, '\n'))
    if (Line.starts_with("  ") || (Line.starts_with("@") && !OnlyOperations))
      Lines.push_back(Unnumbered(Line));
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
  }
  return Lines;
}

Compiled dissent::readFingerprint(const Compiler &Tools, StringRef IR,
                                  const Module *Original, bool OnlyOperations) {
  return runLinked(Tools, [&](Coverage *Probe) {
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
    outs() << join(factsOf(Original ? const_cast<Module &>(*Original) : *Read,
                           OnlyOperations),
                   "\n");
    if (Probe)
      Probe->end();
    outs().flush();
    std::_Exit(0);
    return 0;
  });
}

Answer dissent::compareFingerprints(StringRef Route, StringRef Before,
                                    const Compiled &After) {
  if (!After.succeeded() && !After.failed())
    return After.whyNoOutput();
  Failure Found = After.failed() ? compilerFailure(After, Stage::RoundTrip)
                                 : Failure{.What = Symptom::ChangedIR,
                                           .Where = Stage::RoundTrip};
  Found.Pass = Route;
  if (After.failed())
    return Found;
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
  return Passes();
}

namespace {
/// A product of a trial: where its round trips start.
struct Departure {
  explicit Departure(Trial &Run) {
    const Compiler &Tools = Run.compiler();
    Expected<DialectText> Dialect = writeDialect(Run.source(), Tools.release());
    if (!Dialect) {
      Why = {Drop::Inexpressible, toString(Dialect.takeError())};
      return;
    }
    Text = std::move(Dialect->Text);
    // Any other LLVM starts from the text.
    Compiled Read = readFingerprint(
        Tools, Text, Tools.can(Capability::SameIR) ? &Run.source() : nullptr,
        false);
    if (!Read.succeeded())
      Why = Read.whyNoOutput();
    Fingerprint = std::move(Read.Output);
  }

  std::string Text, Fingerprint;
  std::optional<Unknown> Why;
};
} // namespace

Answer dissent::judgeReprint(Trial &Run, StringRef Route, bool AsBitcode) {
  const Compiler &Tools = Run.compiler();
  if (std::optional<Unknown> Why = Run.needSource())
    return *Why;
  if (Tools.release() > LLVM_VERSION_MAJOR)
    return Unknown{Drop::UnreadableOutput,
                   "a newer release may mean by its output what ours does not"};
  ScopedTimer Timer(Run.costs().Compile);
  const auto &Start = Run.shared<Departure>();
  if (Start.Why)
    return *Start.Why;
  Compiled Written = Tools.reprint(Run.source(), Start.Text, AsBitcode);
  Compiled Read = Written.succeeded()
                      ? readFingerprint(Tools, Written.Output, nullptr, false)
                      : Written;
  if (!Written.succeeded() || Read.How != Compiled::Rejected)
    return compareFingerprints(Route, Start.Fingerprint, Read);

  // The writer is at fault only if its own reader refuses the output too.
  if (!Tools.can(Capability::SameIR) &&
      Tools.reprint(Run.source(), Written.Output, AsBitcode).How !=
          Compiled::Rejected)
    return Unknown{Drop::UnreadableOutput,
                   "the linked LLVM cannot read what LLVM " + Tools.version() +
                       " wrote: " + Read.Signature};
  return Failure{.What = Symptom::ChangedIR,
                 .Where = Stage::RoundTrip,
                 .Signature = "what was written cannot be read",
                 .Pass = Route.str(),
                 .Diagnostic = Read.Diagnostic};
}
