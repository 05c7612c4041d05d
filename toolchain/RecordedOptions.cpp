//===- RecordedOptions.cpp - What a file may ask of the compiler ----------===//

#include "toolchain/RecordedOptions.h"
#include "program/CaseFile.h"
#include "toolchain/Pipeline.h"

using namespace dissent;

namespace {
/// What a name is given to.
enum class Taker : uint8_t {
  Pipeline,
  PollyPhase,
  LLVM,
  Driver,
  DriverWithValue,
  FirOpt
};

struct OptionRow {
  Taker For;
  /// With spaces between, and without a value after `=`. Those of LLVM have no
  /// dash. A last `*` stands for any ending.
  StringLiteral Names;
};
} // namespace

// Each of these only changes how the program is compiled. None names a file to
// write or code to load, and none starts a viewer.
// clang-format off
static constexpr OptionRow Listed[] = {
  // Whole pipelines, and what nests passes.
  {Taker::Pipeline, "default lto lto-pre-link thinlto thinlto-pre-link module cgscc function "
     "loop loop-mssa scop devirt repeat coro-cond require invalidate verify no-op-* "
     "extra-simple-loop-unswitch-passes extra-vector-passes"},
  // The passes of the default pipelines, in any release.
  {Taker::Pipeline, "adce aggressive-instcombine alignment-from-assumptions alloc-token "
     "always-inline annotation-remarks annotation2metadata argpromotion bdce "
     "called-value-propagation callsite-splitting canonicalize-aliases cg-profile chr "
     "constmerge constraint-elimination coro-annotation-elide coro-cleanup coro-early "
     "coro-elide coro-split correlated-propagation cross-dso-cfi deadargelim declare-to-assign div-rem-pairs "
     "drop-unnecessary-assumes dse early-cse ee-instrument elim-avail-extern expand-variadics "
     "float2int forceattrs function-attrs globaldce globalopt globalsplit gvn indvars "
     "infer-alignment inferattrs inject-tli-mappings inline instcombine instsimplify ipsccp "
     "jump-threading lcssa libcalls-shrinkwrap licm loop-deletion loop-distribute loop-idiom "
     "loop-idiom-vectorize loop-instsimplify loop-load-elim loop-rotate loop-simplify "
     "loop-simplifycfg loop-sink loop-unroll loop-unroll-full loop-vectorize "
     "lower-constant-intrinsics lower-expect lowertypetests mem2reg memcpyopt "
     "memprof-remove-attributes mldst-motion move-auto-init name-anon-globals "
     "norecurse-lto-inference openmp-opt openmp-opt-cgscc pgo-icall-prom reassociate "
     "recompute-globalsaa rel-lookup-table-converter rpo-function-attrs sccp "
     "simple-loop-unswitch simplify-type-tests simplifycfg slp-vectorizer "
     "speculative-execution sroa tailcallelim transform-warning vector-combine "
     "wholeprogramdevirt"},
  // What targets add to those.
  {Taker::Pipeline, "amdgpu-always-inline amdgpu-attributor amdgpu-expand-feature-predicates "
     "amdgpu-lower-* amdgpu-printf-runtime-binding amdgpu-promote-* amdgpu-simplifylib "
     "amdgpu-uniform-intrinsic-combine amdgpu-unify-metadata amdgpu-usenative nvvm-intr-range "
     "amdgpu-sw-lower-lds kernel-info nvvm-reflect nvptx-copy-byval-args "
     "hexagon-loop-idiom hexagon-vlcr"},
  // Other transformations.
  {Taker::Pipeline, "attributor attributor-cgscc attributor-light attributor-light-cgscc "
     "break-crit-edges codegenprepare complex-deinterleaving consthoist dce dfa-jump-threading "
     "expand-memcmp expand-reductions fix-irreducible flatten-cfg guard-widening gvn-hoist "
     "gvn-sink hotcoldsplit infer-address-spaces instnamer interleaved-access irce iroutliner "
     "jump-table-to-switch lnicm load-store-vectorizer loop-bound-split loop-flatten "
     "loop-fusion loop-interchange loop-predication loop-reduce loop-term-fold "
     "loop-unroll-and-jam loop-versioning loop-versioning-licm lower-atomic lower-switch "
     "mergefunc mergeicmps mergereturn module-inline nary-reassociate newgvn partial-inliner "
     "partially-inline-libcalls reg2mem scalarize-masked-mem-intrin scalarizer select-optimize "
     "separate-const-offset-from-gep sink slsr strip-dead-prototypes structurizecfg "
     "typepromotion unify-loop-exits assume-builder assume-simplify atomic-expand canon-freeze "
     "expand-large-div-rem expand-large-fp-convert inliner-wrapper* loop-extract "
     "lower-invoke scc-oz-module-inliner"},
  {Taker::Pipeline, "polly polly-custom polly-prepare polly-simplify polly-optree polly-delicm "
     "polly-prune-unprofitable polly-opt-isl polly-codegen polly-dce"},
  {Taker::PollyPhase, "prepare detect scops simplify* optree delicm dce prune opt-isl ast "
     "codegen default-opts end2end no-*"},

  // Levels, selectors, checkers and counters.
  {Taker::LLVM, "O0 O1 O2 O3 fast-isel global-isel global-isel-abort regalloc "
     "relocation-model code-model frame-pointer float-abi target-abi mcpu mattr verify-each "
     "verify-machineinstrs verify-memoryssa verify-scev verify-dom-info verify-loop-info "
     "verify-loop-lcssa verify-analysis-invalidation verify-coalescing verify-regalloc "
     "enable-legalize-types-checking vplan-verify-each "
     "opt-bisect-limit debug-counter"},
  // Thresholds and switches of passes.
  {Taker::LLVM, "aa-pipeline allow-unroll-and-jam assume-default-is-flat-addrspace "
     "attributor-enable enable-dfa-jump-thread enable-epilogue-vectorization enable-gvn-hoist "
     "enable-gvn-sink enable-interleaved-mem-accesses enable-loop-distribute "
     "enable-loop-flatten enable-loopinterchange enable-misched enable-newgvn "
     "enable-unroll-and-jam force-specialization force-vector-interleave force-vector-width "
     "force-tail-folding-style hints-allow-reordering inline-threshold "
     "loop-interchange-profitabilities prefer-predicate-over-epilogue scalable-vectorization "
     "enable-masked-interleaved-mem-accesses enable-early-exit-vectorization "
     "enable-histogram-loop-vectorization "
     "epilogue-vectorization-force-VF force-ordered-reductions prefer-inloop-reductions "
     "vectorizer-maximize-bandwidth unroll-runtime-epilog unroll-allow-partial "
     "unroll-full-max-count slp-min-reg-size slp-max-reg-size slp-min-tree-size "
     "slp-vectorize-hor slp-vectorize-hor-store hoist-common-insts sink-common-insts "
     "switch-to-lookup switch-range-to-icmp keep-loops forward-switch-cond "
     "bonus-inst-threshold phi-node-folding-threshold "
     "slp-threshold slp-revec slp-vectorize-non-power-of-2 unroll-and-jam-count unroll-count "
     "unroll-runtime unroll-threshold vectorize-loops vectorize-slp "
     "treat-scalable-fixed-error-as-warning aarch64-sve-vector-bits-* riscv-v-vector-bits-* disable-fir-alias-tags"},
  // What LLVM's tests use to reach code that the defaults seldom do.
  {Taker::LLVM, "adce-remove-loops attributor-manifest-internal attributor-annotate-decl-cs "
     "cache-line-size consthoist-gep disable-peephole earlycse-debug-hash enable-if-conversion "
     "enable-knowledge-retention enable-load-pre enable-loop-simplifycfg-term-folding "
     "enable-phi-of-ops enable-pre enable-split-backedge-in-load-pre "
     "enable-unswitch-cost-multiplier expand-div-rem-bits force-target-instruction-cost "
     "force-target-max-vector-interleave force-target-supports-scalable-vectors "
     "force-widen-divrem-via-safe-divisor funcspec-* hotcoldsplit-threshold "
     "indvars-predicate-loops ir-outlining-no-cost licm-control-flow-hoisting "
     "loop-interchange-threshold lv-strided-pointer-ivs memcmp-num-loads-per-block replexitval "
     "riscv-v-register-bit-width-lmul riscv-v-slp-max-vf rotation-max-header-size "
     "simplifycfg-require-and-preserve-domtree skip-partial-inlining-cost-analysis slp-max-vf "
     "slp-schedule-budget slp-skip-early-profitability-check sve-tail-folding* "
     "two-entry-phi-node-folding-threshold unroll-allow-remainder unroll-force-peel-count "
     "unroll-max-* unroll-partial-threshold unroll-peel-* unroll-remainder unroll-runtime-* "
     "unswitch-threshold vectorize-num-stores-pred vectorizer-min-trip-count"},
  {Taker::LLVM, "polly polly-2nd-level-* polly-codegen-verify polly-default-tile-size "
     "polly-delicm-max-ops polly-dependences-computeout polly-optree-max-ops "
     "polly-schedule-computeout polly-enable-delicm polly-enable-optree polly-enable-simplify "
     "polly-invariant-load-hoisting polly-loopfusion-greedy polly-optimizer polly-parallel "
     "polly-parallel-force polly-position polly-process-unprofitable polly-register-tiling "
     "polly-stmt-granularity polly-tiling polly-vectorizer"},

  // The language, the target and warnings, for a driver or for `clang -cc1`.
  {Taker::Driver, "-O -O0 -O1 -O2 -O3 -Os -Oz -Og -Ofast -D* -U* -g -g0 -g1 -g2 -g3 -gdwarf* "
     "-gline-tables-only -gkey-instructions -gno-* -gcodeview -w -W* "
     "-pedantic -std -cpp -nocpp -pthread -march -mcpu -mtune -mabi -m32 -m64 -mavx* -msse* "
     "-mssse3 -mfma -mbmi* -mno-* -mprefer-vector-width --target"},
  {Taker::Driver, "-fno-* -fPIC -fpic -fPIE -fpie -fwrapv* -fstrict-* -ffast-math "
     "-ffinite-math-only -ffp-contract -ffp-exception-behavior -fmath-errno -fbuiltin "
     "-funroll-loops -fvectorize -fslp-vectorize -floop-interchange -fsigned-char "
     "-funsigned-char -fshort-enums -fcommon -ffreestanding -fomit-frame-pointer "
     "-fexceptions -fcxx-exceptions -fglobal-isel -fvisibility* -ffunction-sections "
     "-fdata-sections -fdefault-* -ffixed-form -fstack-arrays -fsanitize -fopenmp"},
  // What the driver tells `clang -cc1`.
  {Taker::Driver, "-cc1 -S -emit-obj -emit-llvm -emit-llvm-bc -emit-llvm-uselists -fsyntax-only "
     "-disable-free -clear-ast-before-backend -disable-llvm-verifier -disable-llvm-passes "
     "-discard-value-names -pic-is-pie -mframe-pointer -mconstructor-aliases -mrelax-all "
     "-mreassociate -menable-no-* -funwind-tables -debugger-tuning -debug-info-kind "
     "-dwarf-version -fdebug-compilation-dir -fcoverage-compilation-dir -fdeprecated-macro "
     "-fgnuc-version -fskip-odr-check-in-gmf -fcolor-diagnostics -fmessage-length -faddrsig "
     "-vectorize-loops -vectorize-slp -relaxed-aliasing -fhalf-no-semantic-interposition "
     "-fapprox-func -freciprocal-math -funsafe-math-optimizations -fdenormal-fp-math* "
     "-complex-range -fsized-deallocation -flto -flto-unit -fsanitize-recover "
     "-fsanitize-address-* -fcf-protection -fstack-clash-protection -sys-header-deps "
     "-fdwarf2-cfi-asm -enable-tlsdesc -fcoverage-prefix-map -fdebug-prefix-map "
     "-fmacro-prefix-map -fsanitize-merge -object-file-name -fblocks -fms-* "
     "-faligned-alloc-unavailable -fbuiltin-headers-in-system-modules -fmax-type-align "
     "-fcompatibility-qualified-id-block-type-checking -fdefine-target-os-macros "
     "-fdelayed-template-parsing -fencode-extended-block-signature "
     "-fregister-global-dtors-with-atexit -mincremental-linker-compatible"},
  {Taker::DriverWithValue, "-x -D -U -triple -target -target-cpu -tune-cpu -target-feature "
     "-target-abi -mfloat-abi -main-file-name -mrelocation-model -pic-level -ferror-limit -msmall-data-limit "
     "-stack-protector -stack-protector-buffer-size -ftemplate-depth -fconstexpr-depth "
     "-fdebug-compilation-dir -fcoverage-compilation-dir -object-file-name -fvisibility"},

  {Taker::FirOpt, "canonicalize cse hlfir-expression-simplification inline-elementals "
     "inline-hlfir-assign inline-hlfir-copy-in opt-bufferization simplify-hlfir-intrinsics"}};
// clang-format on

static bool isListed(Taker For, StringRef Name) {
  return any_of(Listed, [&](const OptionRow &Row) {
    return Row.For == For && listsName(Row.Names, Name);
  });
}

bool dissent::isListedForLLVM(StringRef Word) {
  return Word.starts_with("-") &&
         isListed(Taker::LLVM, Word.ltrim('-').split('=').first);
}

bool dissent::isListedPass(StringRef Name) {
  return isListed(Taker::Pipeline, Name);
}

/// A word that starts with @ would name a file of further options.
static bool isPlainValue(StringRef Word) { return !Word.starts_with("@"); }

/// Should the driver pair the words otherwise than we do, a value must not turn
/// into an option.
static bool isValueForDriver(StringRef Option, StringRef Value) {
  if (Option == "-mllvm")
    return isListedForLLVM(Value);
  bool TurnsFeatureOff = Option == "-target-feature" && !Value.contains('=');
  return isPlainValue(Value) && (!Value.starts_with("-") || TurnsFeatureOff);
}

/// Whether only a plugin of \p Tools has the pass \p Name. The user chose
/// those.
static bool isPluginPass(StringRef Name, const Compiler &Tools) {
  return !Tools.options().Plugins.empty() &&
         StringRef(toString(Tools.withoutPlugins()
                                .expandPipeline({Name.str()})
                                .takeError()))
             .contains("unknown pass name");
}

static void findUnlistedPasses(StringRef Pipeline, const Compiler &Tools,
                               Flags &Into) {
  auto Check = [&](StringRef Pass) {
    auto [Name, Parameters] = Pass.split('<');
    // Some of Polly's phases import and export files.
    bool HasPhases = Name.starts_with("polly") && !Parameters.empty();
    if (isListed(Taker::Pipeline, Name)
            ? HasPhases && !all_of(split(Parameters.rtrim('>'), ';'),
                                   [](StringRef Phase) {
                                     return isListed(Taker::PollyPhase, Phase);
                                   })
            : !isPluginPass(Pass, Tools))
      Into.push_back("--passes=" + Pass.str());
  };
  for (const PipelineStep &Step : parsePipeline(Pipeline)) {
    for (const std::string &Adaptor : make_first_range(Step.Adaptors))
      Check(Adaptor);
    Check(Step.Pass);
  }
}

static void findUnlistedForDriver(ArrayRef<std::string> Words,
                                  const Flags &Given, Flags &Into) {
  for (; !Words.empty(); Words = Words.drop_front()) {
    StringRef Word = Words.front(), Name = Word.split('=').first;
    bool TakesValue =
        Word == "-mllvm" || isListed(Taker::DriverWithValue, Word);
    if (TakesValue && Words.size() > 1) {
      Words = Words.drop_front();
      if (!is_contained(Given, Words.front()) &&
          !isValueForDriver(Word, Words.front()))
        Into.push_back(("--driver-flags=" + Word + " " + Words.front()).str());
    } else if (!is_contained(Given, Word) &&
               // -Wl, -Wa and -Wp hand what follows a comma to another tool.
               (Name.contains(',') || TakesValue ||
                !isListed(Taker::Driver, Name))) {
      Into.push_back(("--driver-flags=" + Word).str());
    }
  }
}

Flags dissent::findUnlisted(const Setup &Recorded, const Setup &Given,
                            const Compiler &Tools) {
  Flags Unlisted;
  if (Recorded.Passes != Given.Passes)
    findUnlistedPasses(Recorded.Passes, Tools, Unlisted);
  for (auto [Flag, List] : {std::pair("--opt-flags=", &Setup::OptFlags),
                            {"--llc-flags=", &Setup::LlcFlags}})
    for (const std::string &Word : Recorded.*List)
      if (!isListedForLLVM(Word) && !is_contained(Given.*List, Word))
        Unlisted.push_back(Flag + Word);
  findUnlistedForDriver(Recorded.DriverFlags, Given.DriverFlags, Unlisted);
  for (StringRef Pass : split(Recorded.FirPasses, ','))
    if (!Pass.empty() && !isListed(Taker::FirOpt, Pass) &&
        Recorded.FirPasses != Given.FirPasses)
      Unlisted.push_back("--fir-passes=" + Pass.str());
  if (!isPlainValue(Recorded.CPU))
    Unlisted.push_back("--mcpu=" + Recorded.CPU);
  Unlisted.erase(unique(Unlisted), Unlisted.end());
  return Unlisted;
}

Error dissent::refusal(const Flags &Unlisted) {
  return failure(
      "it asks for " + joinFlags(Unlisted) +
      ", which a file may not; if you trust that, give it on the command line");
}

Expected<Setup> dissent::combineSetups(const Setup &Given,
                                       const Setup &Recorded,
                                       const Compiler &Tools) {
  Setup Combined = Given.over(Recorded);
  Flags Unlisted = findUnlisted(Combined, Given, Tools);
  if (Unlisted.empty())
    return Combined;
  return refusal(Unlisted);
}
