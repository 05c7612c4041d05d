//===- Main.cpp - The entry points that libFuzzer calls -------------------===//
//
// Built once for each row of allFuzzTargets(), which DISSENT_TARGET names. Our
// own options start with two dashes. libFuzzer starts itself again through a
// shell, without quoting, so they travel in the environment.
//
//===----------------------------------------------------------------------===//

#include "fuzzers/libfuzzer/FuzzTarget.h"
#include "languages/Languages.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/process/Sweeper.h"
#include "triage/Triage.h"
#include "triage/store/Store.h"

#include "llvm/Support/SHA1.h"

using namespace dissent;

/// libFuzzer has 2^21 features: eight for each counter, by its highest bits.
/// Each block of LLVM is given one of them.
static constexpr uint8_t CounterValues[] = {1, 2, 3, 4, 8, 16, 32, 128};
__attribute__((used, section("__libfuzzer_extra_counters"))) static uint8_t
    ExtraCounters[1 << 18];

static constexpr double CompileSeconds = 5, TriageSeconds = 30;
/// Of the time, for guard pages; and with given passes.
static constexpr double GuardedShare = 0.1, GuardedShareForPasses = 0.3;

namespace {
class Harness {
public:
  explicit Harness(Flags Words);

  /// False if the input should stay out of the corpus.
  bool test(StringRef Bytes);
  InputCodec &codec() { return Codec; }

private:
  /// What follows the last `NAME=`, or \p Default.
  std::string option(StringRef Name, StringRef Default = "") const;
  Compiler openTools() const;
  const Finding *findNewBug(const Case &C, const Failure &Found);
  /// Does not return, unless the run keeps going.
  void fail(StringRef Bytes, const Case &C, const Failure &Found,
            const Finding &Bug) const;

  Flags Words;
  std::string Folder =
      sys::path::parent_path(sys::fs::getMainExecutable(nullptr, nullptr))
          .str();
  const FuzzTarget &Target = *find_if(allFuzzTargets(), [](const auto &Row) {
    return Row.Name == DISSENT_TARGET;
  });
  Compiler Tools = openTools();
  InputCodec Codec{Target, Tools, {option("--passes")}};
  std::optional<Triage> Findings;
  std::unique_ptr<Coverage> Probe;
  Costs Spent;
  double Start = cpuSeconds();
  bool KeepsGoing = is_contained(Words, "--keep-going");
  /// It is given files, and not folders: those must fail each time.
  bool Replays = any_of(drop_begin(Words), [](const std::string &Word) {
    return sys::fs::is_regular_file(Word);
  });
};
} // namespace

std::string Harness::option(StringRef Name, StringRef Default) const {
  for (StringRef Word : reverse(Words))
    if (Word.consume_front(Name) && Word.consume_front("="))
      return Word.str();
  return Default.str();
}

Compiler Harness::openTools() const {
  CompilerOptions Options{.Timeout = CompileSeconds};
  if (std::string Plugin = option("--load-pass-plugin"); !Plugin.empty())
    Options.Plugins = {Plugin};
  Compiler Linked = require(Compiler::open(Options));
  // Polly's isl does little but allocate, which ASan makes three times as slow.
  Options.LLVM = Linked.binFolder();
  if (Target.Name == "polly" && !Linked.tool("opt").empty())
    if (std::optional<Compiler> Stock =
            expectedToOptional(Compiler::open(Options));
        Stock && Stock->can(Capability::Patching))
      return *Stock;
  return Linked;
}

Harness::Harness(Flags Given) : Words(std::move(Given)) {
  if (Error E = Tools.validate(
          {option("--passes", Target.Name == "polly" ? "polly" : "")}))
    giveUp(toString(std::move(E)));
  if (std::string Path = option("--known");
      !Path.empty() && !sys::fs::is_directory(Path))
    giveUp("--known: there is no folder " + Path);
  Findings.emplace(Store::at(option("--known", Folder + "/known")).load(),
                   reproducerFor({option("--passes")}));
  if (Target.CoversLLVM && option("--coverage") != "off")
    if (Error E = Coverage::open(Tools).moveInto(Probe))
      errs() << "Running unguided: " << toString(std::move(E)) << ".\n";
}

/// Null if \p Found is known or doubtful, or does not happen again.
const Finding *Harness::findNewBug(const Case &C, const Failure &Found) {
  if (!Found.Doubt.empty())
    return nullptr;
  Admission Result = Findings->admit(languageOf(C), {Tools, C.clone(), Found},
                                     {.Seconds = TriageSeconds});
  if (Result.WhyDropped && isOurFault(Result.WhyDropped->Why))
    giveUp(Result.WhyDropped->Detail);
  return Result.Is == Admission::New && !Result.Bug->isDoubtful() ? Result.Bug
                                                                  : nullptr;
}

void Harness::fail(StringRef Bytes, const Case &C, const Failure &Found,
                   const Finding &Bug) const {
  // This is the name that libFuzzer is about to give the input.
  std::string Path = option("-artifact_prefix", "./") + "crash-" +
                     toHex(SHA1::hash(arrayRefFromStringRef(Bytes)), true);
  Path = (KeepsGoing ? Path : option("-exact_artifact_path", Path)) + ".ll";
  errs() << "\n==Dissent== " << name(Found.verdict()) << " in "
         << Bug.Why.Culprit
         << (Bug.Function.empty() ? "" : ", at " + Bug.Function) << '\n'
         << Found.describe() << Found.Diagnostic << "DEDUP_TOKEN: " << Bug.Id
         << '\n';
  if (Error E = writeFile(Path, printCase(C)))
    errs() << toString(std::move(E)) << '\n';
  Flags Command = {Folder + "/dissent", "reduce", Path, "--out", "bugs"};
  for (const std::string &Plugin : Tools.options().Plugins)
    Command.push_back("--load-pass-plugin=" + Plugin);
  errs() << "For a report, run: " << joinFlags(Command) << "\n\n";
  if (!KeepsGoing)
    std::abort();
  // libFuzzer exits with 0 when its time is up.
  std::atexit([] { std::_Exit(1); });
}

bool Harness::test(StringRef Bytes) {
  Case C = Codec.decode(Bytes);
  double Share =
      option("--passes").empty() ? GuardedShare : GuardedShareForPasses;
  JudgeOptions Options = Target.options(
      Replays || Spent.OnOtherHeaps < Share * (cpuSeconds() - Start));
  Options.RetriesChance = Replays;
  Trial Run(Tools.withForkServer().withCoverage(Probe.get()), C, Options,
            &Spent);
  Judgement Result = languageOf(C).judge(Run);
  if (std::optional<Unknown> Fault = Result.ourFault())
    giveUp(Fault->Detail);
  Discovery Reached = Probe ? Probe->takeDiscovery() : Discovery();
  for (const Failure &Found : Result.Failures)
    if (const Finding *New = findNewBug(C, Found))
      fail(Bytes, C, Found, *New);
  if (Result.failure()) {
    if (Probe)
      Probe->forget(Reached.Blocks);
    return false;
  }
  for (uint32_t Block : Reached.Blocks)
    ExtraCounters[Block % std::size(ExtraCounters)] =
        CounterValues[Block / std::size(ExtraCounters) %
                      std::size(CounterValues)];
  return true;
}

/// Never destroyed, since libFuzzer exits from wherever it is.
static Harness *TheHarness = nullptr;

// NOLINTBEGIN(readability-identifier-naming): libFuzzer gives these names.
extern "C" int LLVMFuzzerInitialize(int *Count, char ***Words) {
  constexpr const char *Variable = "DISSENT_FUZZER_OPTIONS";
  Flags Own = splitFlags(std::getenv(Variable) ? std::getenv(Variable) : ""),
        All;
  static std::vector<char *> Theirs;
  // The usual 4096 bytes hold few of our programs, and libFuzzer cuts a longer
  // file in silence.
  uint64_t Longest = 32768;
  for (char *Word : ArrayRef(*Words, *Count)) {
    if (StringRef(Word).starts_with("--")) {
      Own.emplace_back(Word);
      continue;
    }
    Theirs.push_back(Word);
    Flags Paths = listFolder(Word, /*Recursive=*/true);
    Paths.emplace_back(Word);
    for (const std::string &Path : Paths)
      if (uint64_t Size = 0;
          Theirs.size() > 1 && !sys::fs::file_size(Path, Size))
        Longest = std::max(Longest, Size);
  }
  setenv(Variable, joinFlags(Own).c_str(), /*replace=*/1);
  startSweeper();
  append_range(All, Theirs);
  append_range(All, Own);
  TheHarness = new Harness(std::move(All));

  // A later flag overrides this.
  static std::string MaxLength = "-max_len=" + utostr(Longest);
  Theirs.insert(Theirs.begin() + 1, MaxLength.data());
  *Count = int(Theirs.size());
  Theirs.push_back(nullptr);
  *Words = Theirs.data();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  return TheHarness->test(toStringRef(ArrayRef(Data, Size))) ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned Seed) {
  std::string Text = TheHarness->codec().mutate(
      toStringRef(ArrayRef(Data, Size)), MaxSize, Seed);
  copy(Text, Data);
  return Text.size();
}
// NOLINTEND(readability-identifier-naming)
