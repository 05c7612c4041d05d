//===- IRLanguage.cpp - LLVM IR -------------------------------------------===//

#include "languages/ir/IRLanguage.h"
#include "interpreter/Inputs.h"
#include "languages/ir/Report.h"
#include "languages/ir/ReproScript.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"
#include "triage/locate/Passes.h"
#include "triage/reduce/ExternalReducers.h"
#include "triage/reduce/Reducer.h"

#include "llvm/ADT/SetVector.h"

using namespace dissent;

/// llvm-reduce is slow, and rarely improves on a case smaller than this.
static constexpr unsigned SmallEnough = 40;

Error IRLanguage::link(Case &C, ArrayRef<std::string> Paths) const {
  for (const std::string &Path : Paths) {
    Expected<Case> Other = readCase(Path, C.Options.Triple);
    if (!Other)
      return Other.takeError();
    if (Error E = linkInto(
            *C.IR, cantFail(parseModule(writeBitcode(*Other->IR), *C.Context))))
      return E;
  }
  return Error::success();
}

Flags IRLanguage::parts(const Case &C) const {
  return C.hasMain() ? Flags() : C.entryNames();
}

Case IRLanguage::narrow(const Case &C, const Failure &Found) const {
  return narrowTo(C, Found);
}

/// A function may fail only beside the others, through what they let a pass
/// infer. So they stay, and only the failing one has an input.
Case IRLanguage::singleOut(const Case &C, const Failure &Found) const {
  if (!Found.isMiscompile() || !C.Source.empty())
    return narrow(C, Found);
  Case Whole = C.clone();
  Whole.Inputs = {
      {Found.Function, {C.Inputs.at(Found.Function)[Found.InputIndex]}}};
  return Whole;
}

Culprit IRLanguage::blame(FailingCase &Subject) const {
  if (Subject.failure().By->IsWeak)
    return Culprit::unknown(
        "no reference can tell the optimizer from the code generator");
  isolateFunction(Subject);
  // Bisecting a pipeline is much quicker once few functions are left.
  if (!Subject.failure().isMiscompile() &&
      Subject.failure().What != Symptom::Hang)
    removeFunctions(Subject);
  return blamePass(Subject);
}

static void reduceInProcess(FailingCase &Subject, Culprit &Blamed) {
  reduceOptions(Subject);
  isolateFunction(Subject);
  // A smaller case may fail in a single pass where the larger did not.
  for (std::optional<std::string> Before;
       Before != Subject.current().Options.Passes && !Subject.outOfTime();) {
    reducePipeline(Subject);
    Before = Subject.current().Options.Passes;
    reduceModule(Subject);
    if (Subject.outOfTime() ||
        (Blamed.isKnown() && parsePipeline(*Before).size() == 1))
      continue;
    if (Culprit Again = blamePass(Subject);
        Again.isKnown() || !Blamed.isKnown())
      Blamed = std::move(Again);
  }
  reduceOptions(Subject);
}

/// Values without poison or undef that \p Parameter could have.
static SmallSetVector<Constant *, 16>
definedValuesOf(const Argument &Parameter) {
  constexpr unsigned Tries = 16;
  SmallSetVector<Constant *, 16> Values;
  Type *Ty = Parameter.getType();
  Values.insert(Constant::getNullValue(Ty));
  if (!Ty->isIntOrIntVectorTy() && !Ty->isFPOrFPVectorTy())
    return Values;
  Values.insert(Constant::getAllOnesValue(Ty));
  Choices Random(0);
  for (const Input &In : chooseInputs(*Parameter.getParent(), Random, Tries))
    for (const Actual &Given : In.Arguments)
      if (Given.Value && Given.Value->getType() == Ty &&
          !isa<UndefValue>(Given.Value) &&
          !Given.Value->containsUndefOrPoisonElement() && Values.size() < Tries)
        Values.insert(Given.Value);
  return Values;
}

/// A reader takes a poison or undef argument for the point, so it stays only if
/// the failure goes with it. Gives whether any has been replaced.
static bool defineArguments(FailingCase &S) {
  const std::string Name = S.failure().Function;
  if (!S.failure().isMiscompile() || !S.current().Inputs.contains(Name) ||
      S.current().Inputs.at(Name).size() != 1)
    return false;
  bool Changed = false;
  for (size_t Index : seq(S.current().Inputs.at(Name)[0].Arguments.size())) {
    if (!isa_and_present<UndefValue>(
            S.current().Inputs.at(Name)[0].Arguments[Index].Value))
      continue;
    for (Constant *Given :
         definedValuesOf(*S.current().IR->getFunction(Name)->getArg(Index))) {
      Case Defined = S.current().clone();
      Defined.Inputs[Name][0].Arguments[Index].Value = Given;
      if (S.adopt(std::move(Defined))) {
        Changed = true;
        break;
      }
    }
  }
  return Changed;
}

void IRLanguage::reduce(FailingCase &Subject, Culprit &Blamed,
                        unsigned ToolJobs) const {
  // Nothing could vouch for a smaller module.
  if (Subject.failure().By->IsWeak)
    return;
  reduceInProcess(Subject, Blamed);
  if (ToolJobs && Subject.current().size() > SmallEnough &&
      reduceWithLlvmReduce(Subject, ToolJobs))
    reduceInProcess(Subject, Blamed);
  if (defineArguments(Subject))
    reduceModule(Subject);
  // The rewrites that only lead up to the wrong one would be cures of it too.
  if (auto Rewrite = findRewrite(Subject, Blamed.Name);
      Rewrite &&
      printModule(*Rewrite->first.IR) != printModule(*Subject.current().IR) &&
      Rewrite->first.size() <= Subject.current().size() + 2) {
    Rewrite->first.Options = Subject.current().Options;
    if (Subject.adopt(std::move(Rewrite->first)))
      reduceModule(Subject);
  }
  if (Blamed.Name == "polly")
    Blamed.Part = blamePollyPhases(Subject);
  else if (Blamed.Name == "codegen")
    Blamed.Part = blameMachinePass(Subject);
}

Cause IRLanguage::describe(FailingCase &Subject, const Culprit &Blamed,
                           bool Reduced) const {
  const Failure &Found = Subject.failure();
  const Case &C = Subject.current();
  std::string Name = Blamed.Name;
  // Builds that differ say only that the machine code is wrong.
  if (Found.Where == Stage::Codegen && Blamed.isKnown() &&
      (!Found.By->IsWeak || Name == "codegen"))
    Name = C.IR->getTargetTriple().getArchName().str() + "-" + Name;
  std::unique_ptr<Module> After;
  if (Found.isMiscompile() && Found.Where == Stage::Opt &&
      !Subject.optimized().empty())
    consumeError(parseModule(Subject.optimized(), *C.Context).moveInto(After));
  Cause Whole = describeCause(Name, Found, C.IR.get(), After.get());
  if (Found.Where == Stage::Codegen && !Found.Pass.empty())
    Whole.Signature += " (" + Found.Pass + ")";
  if (!Reduced || !After || !Whole.Signature.empty())
    return Whole;
  if (auto Rewrite = findRewrite(Subject, Name)) {
    Cause Step = describeCause(Name, Found, Rewrite->first.IR.get(),
                               Rewrite->second.IR.get());
    if (Step.Removed.size() + Step.Added.size()) {
      Whole.Removed = Step.Removed;
      Whole.Added = Step.Added;
      Whole.Rewrite = Step.Rewrite;
    }
  }
  return Whole;
}

void IRLanguage::write(Finding &F, const ReportInput &Shown) const {
  F.Pipeline = Shown.Reduced.Options.pipeline();
  writeIRReport(F, Shown);
  F.Files["repro.sh"] = writeReproScript(Shown);
}
