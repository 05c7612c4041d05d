//===- Annotations.cpp - The table of annotations -------------------------===//

#include "interpreter/promises/Annotations.h"
#include "interpreter/Interpreter.h"
#include "interpreter/promises/Evident.h"
#include "llvm/TargetParser/Host.h"

using namespace dissent;

static bool onLoad(const AnnotationSite &Site) {
  return isa<LoadInst>(Site.On);
}

static bool onLoadOrCall(const AnnotationSite &Site) {
  return isa<LoadInst, CallBase>(Site.On);
}

static bool onAccessOrCall(const AnnotationSite &Site) {
  return isa<LoadInst, StoreInst, CallBase>(Site.On);
}

static bool onAssume(const AnnotationSite &Site) {
  return isa<AssumeInst>(Site.On);
}

static bool onFunction(const AnnotationSite &Site) {
  return Site.Index == AttributeList::FunctionIndex;
}

/// The tags that LangRef describes, without the flag for constant memory.
static bool isPlainTypeTag(const AnnotationSite &Site) {
  const auto *Base = dyn_cast<MDNode>(Site.Node->getOperand(0));
  return isa<LoadInst, StoreInst>(Site.On) &&
         Site.Node->getNumOperands() == 3 && Base && Base->getNumOperands() &&
         !isa<MDNode>(Base->getOperand(0));
}

static bool isIeeeMode(const AnnotationSite &Site) {
  return is_contained({"ieee", "ieee,ieee"}, Site.Attr.getValueAsString());
}

static bool isFalse(const AnnotationSite &Site) {
  return Site.Attr.getValueAsString() == "false";
}

static bool asksForInlineProbes(const AnnotationSite &Site) {
  return Site.Attr.getValueAsString() == "inline-asm";
}

static bool isOnParameterOrLibrary(const AnnotationSite &Site) {
  return Site.Index != AttributeList::ReturnIndex ||
         isOnFreeDeclaration(Site) || isPartOfLibrary(Site);
}

static bool callsNothing(const AnnotationSite &Site) {
  return isOnFreeDeclaration(Site) || isPartOfLibrary(Site);
}

static bool isReportedByHost(const AnnotationSite &Site) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  return Host.contains(Site.Name);
}

static ArrayRef<AnnotationRow> allAnnotations() {
  using enum AnnotationKind;
  using enum Standing;
  // clang-format off
  static constexpr AnnotationRow Rows[] = {
    {Attribute, "align dereferenceable dereferenceable_or_null nofpclass nonnull "
                "noundef range returned writable",
     Enforced, "checked on each value that is passed or returned"},
    {Attribute, "dead_on_return initializes memory readnone readonly writeonly",
     Enforced, "checked on each access while the call runs"},
    {Attribute, "noalias", Enforced,
     "on a parameter, checked on each access; nothing shows that a result is fresh",
     isOnParameterOrLibrary},
    {Attribute, "captures", Enforced,
     "no run shows that an address has leaked, so the code must show that it cannot",
     isEvidentlyNotCaptured},
    {Attribute, "nofree", Enforced, "checked on each free while the call runs", onFunction},
    {Attribute, "norecurse noreturn willreturn", Enforced,
     "checked on calls, returns and exits; an endless source proves nothing"},
    {Attribute, "byref byval inreg nest signext sret swiftasync swiftself zeroext",
     Enforced, "a call and its callee must agree"},
    {Attribute, "inalloca naked preallocated swifterror vscale_range",
     Enforced, "the reference refuses to run what they would change"},
    {Attribute, "presplitcoroutine", Enforced, "the reference runs it as a coroutine"},
    {Attribute, "returns_twice", Enforced, "only setjmp does, and the reference runs no other"},
    {Attribute, "denormal-fp-math denormal-fp-math-f32", Harmless,
     "the default mode", isIeeeMode},
    {Attribute, "approx-func-fp-math less-precise-fpmad no-infs-fp-math no-nans-fp-math "
                "no-signed-zeros-fp-math unsafe-fp-math use-soft-float",
     Harmless, "turned off", isFalse},
    {Attribute, "allocalign allockind allocptr allocsize alloc-family", Harmless,
     "true of the C library's allocators, and checked of no other", isPartOfLibrary},
    {Attribute, "nocallback", Harmless, "true of a callee that has no code here", callsNothing},
    {Attribute, "speculatable", Harmless,
     "it speaks of inputs that never came, so the code must show it", isEvidentlySpeculatable},
    {Attribute, "nounwind", Enforced, "checked on each frame that an exception leaves"},
    {Attribute, "dead_on_unwind", Enforced, "what the call has written is poison once it unwinds"},
    {Attribute, "convergent nodivergencesource nosync", Harmless, "no run has a second thread"},
    {Attribute, "mustprogress", Harmless, "an endless source proves nothing"},
    {Attribute, "builtin elementtype immarg nobuiltin no-builtin* noduplicate noext nomerge "
                "no-trapping-math null_pointer_is_valid strictfp",
     Harmless, "they only forbid rewrites, or restate the default"},
    {Attribute, "alwaysinline cold hot inlinehint minsize noinline optdebug optforfuzzing "
                "optnone optsize noprofile skipprofile no-jump-tables "
                "no-inline-line-tables profile-sample-accurate use-sample-profile",
     Harmless, "hints"},
    {Attribute, "target-cpu target-features tune-cpu min-legal-vector-width "
                "prefer-vector-width",
     Harmless, "they choose the code under test; see the features below"},
    {Attribute, "alignstack fn_ret_thunk_extern frame-pointer hybrid_patchable jumptable "
                "loader-replaceable nocf_check noimplicitfloat nonlazybind noredzone "
                "speculative_load_hardening ssp "
                "sspreq sspstrong stack-protector-buffer-size stackrealign uwtable",
     Harmless, "they shape frames and code, and not results"},
    {Attribute, "probe-stack", Harmless, "the probes are inline", asksForInlineProbes},
    {Attribute, "safestack shadowcallstack", Unchecked, "they need a runtime"},
    {Attribute, "disable_sanitizer_instrumentation nosanitize_* sanitize_*", Harmless,
     "they ask for checks"},
    {Attribute, "coro_elide_safe coro_only_destroy_when_complete nocreateundeforpoison",
     Unchecked, "no run is held to them"},

    {Metadata, "align dereferenceable dereferenceable_or_null nonnull noundef range",
     Enforced, "checked on the result", onLoadOrCall},
    {Metadata, "tbaa", Enforced, "checked on each access", isPlainTypeTag},
    {Metadata, "alias.scope noalias", Enforced, "checked on each access", onAccessOrCall},
    {Metadata, "invariant.group invariant.load", Enforced,
     "the reference refuses to run such a load", onLoad},
    {Metadata, "coro.outside.frame", Enforced, "each resumption gets a fresh alloca"},
    {Metadata, "llvm.loop llvm.module.flags", Harmless, "see their entries below"},
    {Metadata, "llvm.access.group", Harmless, "a name; llvm.loop.parallel_accesses is the promise"},
    {Metadata, "llvm.errno.tbaa", Harmless, "errno is an int"},
    {Metadata, "callsite irr_loop memprof nontemporal prof section_prefix unpredictable",
     Harmless, "hints"},
    {Metadata, "DIAssignID annotation dbg llvm.dbg.* llvm.ident llvm.commandline srcloc",
     Harmless, "for people and debuggers"},
    {Metadata, "alloc_token associated exclude func_sanitize implicit.ref nosanitize pcsections",
     Harmless, "for sanitizers and linkers"},
    {Metadata, "absolute_symbol callback callee_type callees captures "
               "fpmath kcfi_type llvm.mem.parallel_loop_access llvm.preserve.access.index "
               "make.implicit mmra noalias.addrspace nofree tbaa.struct type vcall_visibility",
     Unchecked, "no run is held to them"},

    {LoopProperty, "llvm.loop.mustprogress", Harmless, "an endless source proves nothing"},
    {LoopProperty, "llvm.loop.disable_nonforced llvm.loop.distribute.enable "
                   "llvm.loop.estimated_trip_count llvm.loop.interleave.count "
                   "llvm.loop.isvectorized llvm.licm.disable llvm.loop.licm_versioning.disable "
                   "llvm.loop.peeled.count llvm.loop.unroll.* llvm.loop.unroll_and_jam.* "
                   "llvm.loop.unswitch.* llvm.loop.vectorize.predicate.enable "
                   "llvm.loop.vectorize.scalable.enable",
     Harmless, "hints"},
    {LoopProperty, "llvm.loop.vectorize.enable llvm.loop.vectorize.width", Harmless,
     "hints, but the vectorizer takes them as leave to reorder floats", hasNoOrderedFloats},
    {LoopProperty, "llvm.loop.parallel_accesses", Unchecked, "no run is held to it"},

    {ModuleFlag, "Debug* Dwarf* PIC* PIE* frame-pointer uwtable target-abi riscv-isa "
                 "SmallDataLimit min_enum_size ProfileSummary CG* RtLibUseGOT",
     Harmless, "they shape the object file"},
    {ModuleFlag, "wchar_size", Harmless, "the reference refuses wide-character functions"},

    {Bundle, "align dereferenceable nonnull noundef separate_storage", Enforced,
     "checked where they are assumed", onAssume},
    {Bundle, "cold ignore", Harmless, "hints", onAssume},

    {LayoutPart, "e E p i f v a F", Enforced, "the reference lays out memory by them"},
    {LayoutPart, "m n S A G P", Harmless, "names, preferences and default address spaces"},
    {LayoutPart, "ni pu pe", Unchecked, "the reference's pointers are stable integers"},

    {TargetFeature, "zvl*", Enforced, "the emulator gets vectors of that length"},
    {TargetFeature, "64bit x87 slow-* fast-* prefer-* false-deps-* idiv* macrofusion nopl "
                    "vzeroupper relax",
     Harmless, "tuning, or part of every such machine"},
    {TargetFeature, "aes bf16 crc crypto dotprod fp-armv8 fp16fml fullfp16 i8mm lse neon rcpc "
                    "rdm sha2 sha3 sve sve2 v8a v8.1a v8.2a v8.3a v8.4a v8.5a "
                    "a c d f i m v zaamo zalrsc zba zbb zbc zbs zca zcd zicsr zifencei zmmul "
                    "zve32* zve64* "
                    "d32 dsp fp16 fp64 hwdiv hwdiv-arm thumb-mode vfp2* vfp3* vfp4* armv7-a "
                    "vector vector-enhancements-1 vector-enhancements-2",
     Harmless, "QEMU 7.2 emulates them"},
        {TargetFeature, "altivec bpermd extdiv htm isa-v206-instructions isa-v207-instructions "
     "direct-move power8-vector quadword-atomics vsx hard-float "
     "mips32 mips32r2 fpxx nooddspreg noabicalls outline-atomics fmv",
     Harmless, "QEMU 7.2 emulates them"},
{TargetFeature, "*", Enforced, "code runs only if this machine has them", isReportedByHost}};
  // clang-format on
  return Rows;
}

const AnnotationRow *dissent::findAnnotation(AnnotationKind Kind,
                                             StringRef Name) {
  for (const AnnotationRow &Row : allAnnotations())
    if (Row.Kind == Kind && listsName(Row.Names, Name))
      return &Row;
  return nullptr;
}

bool dissent::isUnchecked(AnnotationKind Kind, const AnnotationSite &Site) {
  const AnnotationRow *Row = findAnnotation(Kind, Site.Name);
  return !Row || Row->Is == Standing::Unchecked ||
         (Row->Provided && !Row->Provided(Site));
}
