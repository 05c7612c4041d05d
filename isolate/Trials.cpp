//===- Trials.cpp - One unit with only its first passes -------------------===//

#include "isolate/Trials.h"
#include "isolate/Lookahead.h"
#include "program/Files.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace dissent;

SmallVector<StringRef> dissent::functionsIn(StringRef Subject) {
  SmallVector<StringRef> Names;
  if (Subject.starts_with("loop "))
    Subject = Subject.split(" in function ").second;
  Subject.consume_front("function ");
  if (Subject != "[module]")
    SplitString(Subject, Names, " (),");
  return Names;
}

Error Trials::start() {
  double Start = wallSeconds();
  Expected<ProcessResult> Run = App.compileOnTrial(Suspect, {limitPasses(-1)});
  if (!Run)
    return Run.takeError();
  Passes = listBisectedPasses(Run->Errors);
  Expected<bool> Fails = test(Passes.size(), /*Steadily=*/false);
  Seconds = wallSeconds() - Start;
  if (Fails && !*Fails)
    return failure("the test is flaky, or " + Suspect.name() +
                   " is not compiled the same way twice");
  return Fails.takeError();
}

Flags Trials::optionsFor(size_t Limit, bool PrintsIR) const {
  Flags Options = {limitPasses(int64_t(Limit))};
  // Listing a whole crate takes a third of its time. An old Clang lacks this.
  if (Suspect.Is != Unit::Source)
    Options.emplace_back("-opt-bisect-verbose=false");
  if (PrintsIR)
    Options.emplace_back("-opt-bisect-print-ir-path=-");
  return Options;
}

Error Trials::compile(size_t Limit, bool PrintsIR) {
  Expected<ProcessResult> Run =
      App.compileOnTrial(Suspect, optionsFor(Limit, PrintsIR));
  if (Run && PrintsIR)
    PrintedIR[Limit] = std::move(Run->Output);
  return Run.takeError();
}

Expected<bool> Trials::test(size_t Limit, bool Steadily) {
  bool IsBuilt = Suspect.Is != Unit::Source;
  uint64_t Hash =
      IsBuilt ? Limit
              : xxh3_64bits(require(readFile(Suspect.file(OnTrial + ".o"))));
  auto Known = Verdicts.find(Hash);
  if (Known != Verdicts.end() && !Steadily)
    return Known->second;
  if (Error E = IsBuilt ? Error::success() : App.build("with fewer passes"))
    return E;
  Expected<bool> Result =
      Steadily ? App.testSteadily("with fewer passes") : App.test();
  if (Result && Known != Verdicts.end() && *Result != Known->second)
    return failure(
        "the test is flaky: with one build it both passes and fails");
  if (Result)
    Verdicts[Hash] = *Result;
  return Result;
}

Expected<bool> Trials::fails(size_t Limit, bool PrintsIR) {
  if (Error E = compile(Limit, PrintsIR))
    return E;
  return test(Limit, /*Steadily=*/false);
}

Expected<bool> Trials::failsSteadily(size_t Limit) {
  if (SteadyVerdicts.contains(Limit))
    return SteadyVerdicts[Limit];
  if (Error E = compile(Limit, /*PrintsIR=*/true))
    return E;
  Expected<bool> Result = test(Limit, /*Steadily=*/true);
  if (Result)
    SteadyVerdicts[Limit] = *Result;
  return Result;
}

void Trials::expect(ArrayRef<size_t> Limits, bool PrintsIR) const {
  std::vector<Flags> Coming;
  for (size_t Limit : Limits)
    if (!SteadyVerdicts.contains(Limit))
      Coming.push_back(optionsFor(Limit, PrintsIR));
  expectTrials(Suspect, Coming);
}

SmallVector<StringRef> Trials::modulesAfter(size_t Limit) {
  if (!PrintedIR.contains(Limit))
    consumeError(compile(Limit, /*PrintsIR=*/true));
  SmallVector<StringRef> Modules;
  for (StringRef Rest = PrintedIR[Limit]; !Rest.empty();) {
    Modules.push_back(Rest.take_front(Rest.find("\n; ModuleID = ", 1)));
    Rest = Rest.drop_front(Modules.back().size());
  }
  return Modules;
}
