//===- RealCode.cpp - Functions that Clang makes of real source -----------===//

#include "generators/RealCode.h"
#include "generators/Settle.h"
#include "generators/Templates.h"
#include "interpreter/Inputs.h"
#include "interpreter/Interpreter.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Frontend.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// With its callees. Larger ones take long to compile, and longer to reduce.
static constexpr unsigned MaxInstructions = 400;

/// Leaves values in registers and small callees in their callers, so that a
/// mutation changes a computation, and not one of a thousand copies.
static constexpr StringLiteral Tidying =
    "function(sroa,simplifycfg),cgscc(inline,function(sroa,early-cse,"
    "simplifycfg)),globaldce";

Expected<std::string> RealCode::lower(Case &Program, bool WithInlineFunctions) {
  if (Compiled Run = runFrontend(Tools, Program);
      !Run.succeeded() || !Program.IR)
    return failure(Run.succeeded() ? "it gives no IR" : Run.Signature);
  Case Parts = Program.hasMain() ? Program.withoutMain() : std::move(Program);
  for (Function &F : *Parts.IR) {
    // The setup chooses the CPU.
    for (StringRef Key : {"target-cpu", "target-features", "tune-cpu",
                          "min-legal-vector-width"})
      F.removeFnAttr(Key);
    F.setComdat(nullptr);
    if (F.isDiscardableIfUnused() && !F.isDeclarationForLinker())
      F.setLinkage(WithInlineFunctions ? GlobalValue::ExternalLinkage
                                       : GlobalValue::InternalLinkage);
  }
  for (GlobalVariable &G : Parts.IR->globals())
    if (G.hasLinkOnceLinkage()) {
      G.setComdat(nullptr);
      G.setLinkage(GlobalValue::InternalLinkage);
    }
  Expected<DialectText> IR = Tools.encode(*Parts.IR);
  if (!IR)
    return IR.takeError();
  Compiled Run = Tools.optimize(IR->Text, {Tidying.str()});
  return Run.succeeded() ? Run.Output : writeBitcode(*Parts.IR);
}

static bool isWorthMutating(const Case &Piece, StringRef Name) {
  if (Piece.size() < 4 || Piece.size() > MaxInstructions)
    return false;
  const Function &F = *Piece.IR->getFunction(Name);
  Interpreter Reference(*Piece.IR, Mode::Reference);
  Choices Random(0);
  return any_of(chooseInputs(F, Random, 8), [&](const Input &In) {
    return Reference.run(F, In, {GeneratedStepLimit}).fixesABit();
  });
}

static Expected<RealCode::Pieces> cutModule(Expected<std::string> Bitcode) {
  Expected<Case> Whole =
      Bitcode ? parseCase(*Bitcode, "real code") : Bitcode.takeError();
  if (!Whole)
    return Whole.takeError();
  // Each piece would hold every alias, as of one constructor for another.
  for (GlobalAlias &Alias : make_early_inc_range(Whole->IR->aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  RealCode::Pieces All;
  for (const Function *F : Whole->entries()) {
    Case Piece = Whole->only(F->getName().str());
    // Two pieces may hold the same callee or variable.
    for (GlobalObject &G : Piece.IR->global_objects())
      if (!G.isDeclaration() && !G.hasAppendingLinkage() &&
          G.getName() != F->getName())
        G.setLinkage(GlobalValue::InternalLinkage);
    if (isWorthMutating(Piece, F->getName()))
      All.emplace_back(F->getName(), writeBitcode(*Piece.IR));
  }
  return All;
}

Expected<RealCode::Pieces> RealCode::cut(Case &Program) {
  return cutModule(lower(Program, /*WithInlineFunctions=*/true));
}

Expected<Case> RealCode::draw(const std::string &Key, Choices &Random,
                              function_ref<Expected<std::string>()> Lower) {
  auto [Entry, IsNew] = BySource.try_emplace(Key);
  Pieces &All = Entry->second;
  if (IsNew)
    if (Error E = cutModule(Lower()).moveInto(All))
      return E;
  if (All.empty())
    return failure("it has no function that the reference can run alone");
  size_t First = Random.below(All.size());
  Case Batch = cantFail(parseCase(All[First].second, "real code"));
  for (size_t Next = 1; Next < std::min<size_t>(All.size(), 4) &&
                        Batch.size() < MaxInstructions / 2;
       ++Next)
    if (Error E = linkInto(
            *Batch.IR,
            cantFail(parseModule(All[(First + Next) % All.size()].second,
                                 *Batch.Context))))
      return E;
  return Batch;
}

Expected<Case> RealCode::fromHeaders(Choices &Random) {
  Case Program;
  Program.Format = &formatNamed("c++");
  Program.Source = chooseTemplateInstances(Random);
  Program.Options.DriverFlags = {"-std=c++20", "-fno-math-errno"};
  std::string Key = formatv("templates-1/{0}-{1:x-16}", Tools.version(),
                            xxh3_64bits(Program.Source));
  return draw(Key, Random, [&]() -> Expected<std::string> {
    if (std::optional<std::string> Cached = readCache(Key))
      return std::move(*Cached);
    Expected<std::string> Bitcode =
        lower(Program, /*WithInlineFunctions=*/false);
    if (Bitcode)
      writeCache(Key, *Bitcode);
    return Bitcode;
  });
}

Expected<Case> RealCode::fromProgram(Case Program, Choices &Random) {
  Setup Recorded = Program.Options;
  Expected<Case> Batch = draw(Program.Path, Random, [&] {
    return lower(Program, /*WithInlineFunctions=*/true);
  });
  if (Batch)
    Batch->Options = std::move(Recorded);
  return Batch;
}
