//===- Setups.cpp - Choosing how to compile a case ------------------------===//

#include "generators/Setups.h"
#include "generators/Families.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "toolchain/Emulation.h"

using namespace dissent;

namespace {
/// Options that are added together, and in what percentage of cases.
struct Variation {
  unsigned Percent;
  StringLiteral Options;
};
} // namespace

static constexpr Variation PollyVariations[] = {
    {100, "-polly-process-unprofitable"},
    {55, "-polly-optimizer=none"},
    {25, "-polly-default-tile-size=3"},
    {10, "-polly-2nd-level-tiling -polly-2nd-level-default-tile-size=2"},
    {10, "-polly-register-tiling"},
    {15, "-polly-vectorizer=stripmine"},
    {12, "-polly-parallel -polly-parallel-force"},
    {25, "-polly-invariant-load-hoisting"},
    {15, "-polly-stmt-granularity=bb"},
    {10, "-polly-loopfusion-greedy"},
    {10, "-polly-codegen-verify"}};

/// These setups take about a quarter of Polly's time.
static constexpr unsigned UnlimitedPollyPercent = 6;

static constexpr Variation OptVariations[] = {
    {3, "-verify-each"}, {3, "-verify-memoryssa"}, {2, "-verify-scev"}};

/// These do nothing, or much less, in a build without assertions.
static constexpr Variation OptVariationsWithAssertions[] = {
    {8, "-verify-scev"},
    {8, "-verify-memoryssa"},
    {15, "-verify-dom-info -verify-loop-info -verify-loop-lcssa"},
    {8, "-verify-analysis-invalidation"},
    {15, "-earlycse-debug-hash"}};
static constexpr Variation LlcVariationsWithAssertions[] = {
    {10, "-enable-legalize-types-checking"},
    {6, "-verify-coalescing -verify-regalloc"}};

/// Each stands for what some CPU or some other program would get by default.
static constexpr Variation VectorizerVariations[] = {
    {25, "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue"},
    {10, "-force-tail-folding-style=data-and-control"},
    {20, "-force-target-instruction-cost=1"},
    {15, "-force-vector-interleave=2"},
    {15, "-epilogue-vectorization-force-VF=2"},
    {12, "-vectorizer-maximize-bandwidth"},
    {12, "-prefer-inloop-reductions"},
    {12, "-force-ordered-reductions"},
    {12, "-enable-masked-interleaved-mem-accesses"},
    {10, "-enable-histogram-loop-vectorization"},
    {10, "-slp-revec"},
    {10, "-slp-vectorize-non-power-of-2"},
    {60, "-slp-threshold=-20"}};
/// Most setups keep the vectorizers' defaults, since users do.
static constexpr unsigned VectorizerVariationPercent = 45;
static constexpr unsigned BoldPercent = 70;

namespace {
struct Encouragement {
  StringLiteral Pass, Options;
  /// They take the place of a cost model, on which users rely.
  bool Forces = false;
};
} // namespace

/// Without these, a pass seldom finds our small programs worth its while. They
/// leave its checks for legality alone.
static constexpr Encouragement Encouragements[] = {
    {"indvars", "-replexitval=always"},
    {"loop-interchange", "-loop-interchange-profitabilities=ignore"},
    {"loop-distribute", "-enable-loop-distribute"},
    {"loop-unroll-and-jam", "-allow-unroll-and-jam -unroll-and-jam-count=2"},
    {"ipsccp", "-force-specialization"},
    {"slp-vectorizer", "-slp-threshold=-100", true},
    {"loop-vectorize", "-force-vector-width=4", true}};

Flags dissent::encouragementFor(StringRef Passes, bool MayForce) {
  Flags Options;
  for (const Encouragement &Row : Encouragements)
    if (MayForce ? Passes.contains(Row.Pass)
                 : Passes == Row.Pass && !Row.Forces)
      append_range(Options, splitFlags(Row.Options));
  return Options;
}

StringRef dissent::name(PipelineKind Kind) {
  // clang-format off
  switch (Kind) {
  case PipelineKind::Given: return "given";
  case PipelineKind::Kept: return "kept";
  case PipelineKind::Single: return "single";
  case PipelineKind::Default: return "default";
  case PipelineKind::Codegen: return "codegen";
  case PipelineKind::Lto: return "lto";
  case PipelineKind::Prefix: return "prefix";
  case PipelineKind::Shuffled: return "random";
  case PipelineKind::Flang: return "flang";
  case PipelineKind::FirOpt: return "fir-opt";
  }
  // clang-format on
  llvm_unreachable("covered switch");
}

namespace {
/// How often a kind of pipeline comes up: for programs that no pass suits, for
/// Polly's, and for all others.
struct PipelineShare {
  PipelineKind Kind;
  unsigned Unsuited, Polly, Usual;
};
} // namespace

/// Whole pipelines hide many bugs of single passes, and cost far more.
static constexpr PipelineShare Shares[] = {
    {PipelineKind::Single, 0, 90, 55},  {PipelineKind::Default, 70, 10, 20},
    {PipelineKind::Codegen, 10, 0, 14}, {PipelineKind::Lto, 10, 0, 3},
    {PipelineKind::Prefix, 10, 0, 4},   {PipelineKind::Shuffled, 0, 0, 4}};

static void vary(Flags &Options, ArrayRef<Variation> Table, Choices &Random) {
  for (const Variation &Row : Table)
    if (Random.chance(Row.Percent))
      append_range(Options, splitFlags(Row.Options));
}

const std::vector<PipelineStep> &SetupChooser::defaultSteps() {
  if (!DefaultSteps)
    DefaultSteps = parsePipeline(
        expectedToOptional(Tools.expandPipeline({})).value_or(""));
  return *DefaultSteps;
}

bool SetupChooser::accepts(const Setup &How) {
  if (Tools.can(Capability::SameIR))
    return true;
  auto [Entry, IsNew] =
      Accepted.try_emplace(How.Passes + " " + joinFlags(How.OptFlags), true);
  if (Error E =
          IsNew ? Tools.expandPipeline(How).takeError() : Error::success()) {
    Entry->second = false;
    OnDrop({Drop::Refused, toString(std::move(E))});
  }
  return Entry->second;
}

std::string SetupChooser::chooseSuited(Choices &Random, StringRef Suited) {
  std::string Pipeline = Random.pick(to_vector(split(Suited, ' '))).str();
  if (Pipeline.starts_with("polly") && OldestRelease < 22)
    Pipeline = "polly";
  return accepts({Pipeline}) ? Pipeline : "default<O2>";
}

std::string SetupChooser::choosePipeline(Choices &Random, StringRef Suited,
                                         PipelineKind &Kind) {
  auto Column = Suited.empty()                ? &PipelineShare::Unsuited
                : Suited.starts_with("polly") ? &PipelineShare::Polly
                                              : &PipelineShare::Usual;
  Kind =
      Shares[Random.weighted(to_vector(map_range(Shares, std::mem_fn(Column))))]
          .Kind;
  if (PrefersSingle && !Suited.empty())
    Kind = PipelineKind::Single;
  // A prefix names the passes of one release.
  if ((Kind == PipelineKind::Prefix &&
       (OldestRelease != Tools.release() || defaultSteps().empty())) ||
      (Kind != PipelineKind::Codegen && !Tools.can(Capability::AnyPipeline)))
    Kind = PipelineKind::Default;
  switch (Kind) {
  case PipelineKind::Single:
    return chooseSuited(Random, Suited);
  case PipelineKind::Default:
    return formatv("default<{0}>",
                   Random.pick({"O1", "O2", "O2", "O3", "O3", "Os", "Oz"}));
  case PipelineKind::Lto:
    return Random.pick(
        {"lto-pre-link<O2>,lto<O2>", "thinlto-pre-link<O3>,thinlto<O3>"});
  case PipelineKind::Prefix:
    return printPipeline(
        ArrayRef(defaultSteps())
            .take_front(1 + Random.below(defaultSteps().size())));
  case PipelineKind::Codegen:
    return "verify";
  default:
    break;
  }
  // Wrapped so, pipelines of any level can follow one another.
  SmallVector<std::string> Parts;
  for (int64_t Left = Random.between(2, 5); Left; --Left) {
    std::string Part = chooseSuited(Random, Suited);
    std::optional<std::string> Nested =
        expectedToOptional(Tools.expandPipeline({Part}));
    Parts.push_back(Nested && OldestRelease == Tools.release() ? *Nested
                                                               : "verify");
  }
  return join(Parts, ",");
}

/// A tenth of the nests take most of isl's time, in the lifetimes of elements
/// and in dependences. Those are computed even where nothing reads them.
static void limitPolly(Setup &How) {
  StringRef Passes = How.Passes;
  auto Has = [&](StringRef Word) { return is_contained(How.OptFlags, Word); };
  bool Schedules = (!Passes.contains("custom") || Passes.contains("opt-isl")) &&
                   !Has("-polly-optimizer=none");
  bool ReadsDependences =
      Schedules || Passes.contains("dce") || Has("-polly-parallel");
  append_range(How.OptFlags,
               Flags{"-polly-delicm-max-ops=60000",
                     "-polly-optree-max-ops=60000",
                     "-polly-schedule-computeout=50000",
                     ReadsDependences ? "-polly-dependences-computeout=100000"
                                      : "-polly-dependences-computeout=1"});
}

static unsigned globalISelPercent(const Triple &Target) {
  // It is furthest along on these, and hardly begun on those that are not here.
  if (Target.isAArch64() || Target.isRISCV() || Target.isAMDGPU())
    return 20;
  return Target.isX86() || Target.isARM() || Target.isThumb() ||
                 Target.isPPC64() || Target.isMIPS32()
             ? 3
             : 0;
}

static void chooseCodegen(Setup &How, Choices &Random, const Triple &Target,
                          bool WantsVectorUnit) {
  How.LlcFlags = {Random.pick({"-O0", "-O1", "-O2", "-O2", "-O2", "-O3"})};
  if (Random.chance(6))
    How.LlcFlags.emplace_back("-fast-isel");
  else if (Random.chance(globalISelPercent(Target)))
    append_range(How.LlcFlags, splitFlags("-global-isel -global-isel-abort=0"));
  if (Random.chance(6))
    How.LlcFlags.emplace_back("-verify-machineinstrs");
  const TargetRow *Row = findTarget(Target);
  if (!Row)
    return;
  WantsVectorUnit &= !vectorUnitsOf(Target).empty();
  auto [CPU, Features] =
      Random.pick(WantsVectorUnit ? vectorUnitsOf(Target) : Row->Processors);
  if (!isHost(Target) || findMissingFeature(CPU, Features).empty() ||
      (WantsVectorUnit && How.Passes != "verify"))
    std::tie(How.CPU, How.Features) = std::pair(CPU, Features);
}

Setup SetupChooser::choose(Choices &Random, StringRef Suited,
                           const Triple &Target, PipelineKind &Kind,
                           const Family *Of) {
  Setup How;
  Kind = PipelineKind::Given;
  How.Passes = Fixed.Passes.empty() ? choosePipeline(Random, Suited, Kind)
                                    : Fixed.Passes;
  // Draw a second, and choose between the two by their favour.
  if (Favour && Fixed.Passes.empty()) {
    PipelineKind OtherKind{};
    std::string Other = choosePipeline(Random, Suited, OtherKind);
    if (Random.chance(unsigned(100 * Favour(Other) /
                               (Favour(Other) + Favour(How.Passes)))))
      std::tie(How.Passes, Kind) = std::tie(Other, OtherKind);
  }
  if ((Kind == PipelineKind::Default || Kind == PipelineKind::Lto) &&
      !accepts({How.Passes}))
    How.Passes = "default<O2>";
  StringRef Passes = How.Passes;
  bool AddsPolly = Kind == PipelineKind::Default && Suited.starts_with("polly");
  if (AddsPolly)
    How.OptFlags = {"-polly"};
  if (AddsPolly || Passes.contains("polly")) {
    vary(How.OptFlags, PollyVariations, Random);
    if (!Random.chance(UnlimitedPollyPercent))
      limitPolly(How);
  }
  if ((Passes.contains("vectoriz") || Passes.contains("default")) &&
      Random.chance(VectorizerVariationPercent))
    vary(How.OptFlags, VectorizerVariations, Random);
  if (Of && !Of->Boldly.empty() && Passes.contains("vectoriz") &&
      Random.chance(BoldPercent))
    How.OptFlags.insert(How.OptFlags.begin(), Of->Boldly.str());
  if (Passes.contains("infer-address-spaces") && !Target.isGPU())
    How.OptFlags.emplace_back("-assume-default-is-flat-addrspace");
  if (Kind == PipelineKind::Single && OldestRelease >= 22)
    append_range(How.OptFlags, encouragementFor(Passes, /*MayForce=*/false));
  vary(How.OptFlags, OptVariations, Random);
  if (Tools.hasAssertions())
    vary(How.OptFlags, OptVariationsWithAssertions, Random);
  if (OldestRelease >= 22 && Random.chance(Tools.hasAssertions() ? 15 : 5))
    How.OptFlags.emplace_back("-vplan-verify-each");
  StringSet<> Seen;
  erase_if(How.OptFlags, [&](const std::string &Word) {
    return !Seen.insert(StringRef(Word).split('=').first).second ||
           !accepts({"verify", {Word}});
  });
  chooseCodegen(How, Random, Target, Of && Of->WantsVectorUnit);
  if (Tools.hasAssertions())
    vary(How.LlcFlags, LlcVariationsWithAssertions, Random);
  return Fixed.over(How);
}
