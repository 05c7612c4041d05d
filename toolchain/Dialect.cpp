//===- Dialect.cpp - IR and pipelines as each release spells them ---------===//

#include "toolchain/Dialect.h"
#include "program/CaseFile.h"
#include "program/Coroutines.h"
#include "program/Operation.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

/// Keeps our LLVM from taking an old intrinsic for its own. Removed from the
/// text.
static constexpr StringLiteral OldPrefix = "dissent.old.";

namespace {
struct NewAttribute {
  Attribute::AttrKind Kind;
  unsigned Since;
  /// Clang and the passes add these everywhere, and older passes ignore them.
  bool Incidental = false;
};

struct NewFlag {
  StringLiteral Name;
  unsigned Since;
  bool (*IsOn)(const Instruction &);
};

struct NewIntrinsic {
  Intrinsic::ID Id;
  unsigned Since;
  /// Its name before that, if it was only renamed.
  StringLiteral OldName = "";
  bool OldIsOverloaded = true;
};
} // namespace

static constexpr NewAttribute NewAttributes[] = {
    {Attribute::NoFPClass, 17},
    {Attribute::Writable, 18},
    {Attribute::DeadOnUnwind, 18},
    {Attribute::Range, 19},
    {Attribute::Initializes, 19},
    {Attribute::DeadOnReturn, 21},
    {Attribute::NoDivergenceSource, 20, true},
    {Attribute::NoExt, 20, true},
    {Attribute::NoCreateUndefOrPoison, 22, true}};

template <typename T> static bool hasFlags(const Instruction &I) {
  return isa<T>(I) && I.getRawSubclassOptionalData();
}

static constexpr NewFlag NewFlags[] = {
    {"disjoint", 18, hasFlags<PossiblyDisjointInst>},
    {"nneg", 18, hasFlags<ZExtInst>},
    {"nneg on uitofp", 19, hasFlags<UIToFPInst>},
    {"nuw or nsw on trunc", 19, hasFlags<TruncInst>},
    {"samesign", 20, hasFlags<ICmpInst>},
    {"fast-math flags on fpext", 20, hasFlags<FPExtInst>},
    {"fast-math flags on fptrunc", 20, hasFlags<FPTruncInst>},
    {"fast-math flags on a struct", 20,
     [](const Instruction &I) {
       return I.getType()->isStructTy() && hasFlags<FPMathOperator>(I);
     }},
    {"nuw or nusw on getelementptr", 19, [](const Instruction &I) {
       const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
       return GEP && (GEP->hasNoUnsignedWrap() ||
                      GEP->hasNoUnsignedSignedWrap() != GEP->isInBounds());
     }}};

/// An older release takes an intrinsic that it lacks for an unknown function,
/// and would seem to get the case right. The oldest rows come first.
static constexpr NewIntrinsic NewIntrinsics[] = {
    {Intrinsic::ldexp, 17},
    {Intrinsic::frexp, 17},
    {Intrinsic::vector_reduce_fminimum, 17},
    {Intrinsic::vector_reduce_fmaximum, 17},
    {Intrinsic::experimental_get_vector_length, 17},
    {Intrinsic::experimental_vp_reverse, 18},
    {Intrinsic::exp10, 18},
    {Intrinsic::experimental_cttz_elts, 18},
    {Intrinsic::stacksave, 18, "llvm.stacksave", false},
    {Intrinsic::stackrestore, 18, "llvm.stackrestore", false},
    {Intrinsic::vastart, 19, "llvm.va_start", false},
    {Intrinsic::vaend, 19, "llvm.va_end", false},
    {Intrinsic::vacopy, 19, "llvm.va_copy", false},
    {Intrinsic::vector_reverse, 19, "llvm.experimental.vector.reverse"},
    {Intrinsic::vector_interleave2, 19},
    {Intrinsic::vector_deinterleave2, 19},
    {Intrinsic::coro_await_suspend_void, 19},
    {Intrinsic::coro_await_suspend_bool, 19},
    {Intrinsic::coro_await_suspend_handle, 19},
    {Intrinsic::experimental_vector_compress, 19},
    {Intrinsic::experimental_vector_histogram_add, 19},
    {Intrinsic::vector_partial_reduce_add, 19},
    {Intrinsic::scmp, 19},
    {Intrinsic::ucmp, 19},
    {Intrinsic::tan, 19},
    {Intrinsic::asin, 19},
    {Intrinsic::acos, 19},
    {Intrinsic::atan, 19},
    {Intrinsic::sinh, 19},
    {Intrinsic::cosh, 19},
    {Intrinsic::tanh, 19},
    {Intrinsic::stepvector, 20, "llvm.experimental.stepvector"},
    {Intrinsic::minimumnum, 20},
    {Intrinsic::maximumnum, 20},
    {Intrinsic::atan2, 20},
    {Intrinsic::sincos, 20},
    {Intrinsic::experimental_memset_pattern, 20},
    {Intrinsic::experimental_vector_extract_last_active, 20},
    {Intrinsic::fake_use, 20},
    {Intrinsic::modf, 21},
    {Intrinsic::vector_interleave3, 21},
    {Intrinsic::vector_deinterleave3, 21},
    {Intrinsic::vector_interleave4, 21},
    {Intrinsic::vector_deinterleave4, 21},
    {Intrinsic::vector_interleave5, 21},
    {Intrinsic::vector_deinterleave5, 21},
    {Intrinsic::vector_interleave6, 21},
    {Intrinsic::vector_deinterleave6, 21},
    {Intrinsic::vector_interleave7, 21},
    {Intrinsic::vector_deinterleave7, 21},
    {Intrinsic::vector_interleave8, 21},
    {Intrinsic::vector_deinterleave8, 21},
    {Intrinsic::vector_partial_reduce_add, 22,
     "llvm.experimental.vector.partial.reduce.add"},
    {Intrinsic::clmul, 22},
    {Intrinsic::vector_splice_left, 22},
    {Intrinsic::vector_splice_right, 22}};

static const NewIntrinsic *findNewer(Intrinsic::ID Id, unsigned Release) {
  for (const NewIntrinsic &Row : NewIntrinsics)
    if (Row.Id == Id && Release < Row.Since)
      return &Row;
  return nullptr;
}

/// Folds the locations that only newer releases name into the older ones.
static MemoryEffects coarsen(MemoryEffects Effects) {
  ModRefInfo Inaccessible = Effects.getModRef(IRMemLocation::InaccessibleMem);
  return MemoryEffects(Effects.getModRef(IRMemLocation::Other) |
                       Effects.getModRef(IRMemLocation::ErrnoMem))
      .getWithModRef(IRMemLocation::ArgMem,
                     Effects.getModRef(IRMemLocation::ArgMem))
      .getWithModRef(IRMemLocation::InaccessibleMem, Inaccessible);
}

static AttributeList dropNewer(AttributeList List, LLVMContext &Context,
                               unsigned Release, std::string &Dropped) {
  for (unsigned Index : List.indexes()) {
    for (const NewAttribute &Row : NewAttributes) {
      if (Release >= Row.Since || !List.hasAttributeAtIndex(Index, Row.Kind))
        continue;
      List = List.removeAttributeAtIndex(Context, Index, Row.Kind);
      if (!Row.Incidental && Dropped.empty())
        Dropped = Attribute::getNameFromAttrKind(Row.Kind);
    }
    Attribute Captures = List.getAttributeAtIndex(Index, Attribute::Captures);
    if (Release < 21 && Captures.isValid() &&
        capturesAnything(Captures.getCaptureInfo()))
      List = List.removeAttributeAtIndex(Context, Index, Attribute::Captures);
  }
  if (List.hasFnAttr(Attribute::Memory))
    List = List.addFnAttribute(Context,
                               Attribute::getWithMemoryEffects(
                                   Context, coarsen(List.getMemoryEffects())));
  return List;
}

std::string dissent::dropNewerPromises(Module &M, unsigned Release) {
  std::string Dropped;
  if (Release >= LLVM_VERSION_MAJOR)
    return Dropped;
  for (Function &F : M) {
    if (F.isIntrinsic())
      continue;
    F.setAttributes(
        dropNewer(F.getAttributes(), M.getContext(), Release, Dropped));
    for (Instruction &I : instructions(F)) {
      if (auto *Call = dyn_cast<CallBase>(&I))
        Call->setAttributes(
            dropNewer(Call->getAttributes(), M.getContext(), Release, Dropped));
      for (const NewFlag &Row : NewFlags) {
        if (Release >= Row.Since || !Row.IsOn(I))
          continue;
        auto *GEP = dyn_cast<GetElementPtrInst>(&I);
        bool InBounds = GEP && GEP->isInBounds();
        I.clearSubclassOptionalData();
        if (InBounds)
          GEP->setIsInBounds();
        if (Dropped.empty())
          Dropped = Row.Name;
      }
    }
  }
  return Dropped;
}

/// Before 18, x86 aligned these to 8 bytes, whatever the module's layout says.
static bool holdsWideInteger(const Type *Ty) {
  return any_of(Ty->subtypes(), [&](const Type *Part) {
    return (Ty->isStructTy() && Part->isIntegerTy() &&
            Part->getIntegerBitWidth() > 64) ||
           holdsWideInteger(Part);
  });
}

std::string dissent::findNewerOperation(const Function &F, unsigned Release) {
  for (const Instruction &I : instructions(F)) {
    if (Release < 22 && isCallOf(&I, Intrinsic::coro_is_in_ramp) &&
        !isCallOf(I.getPrevNode(), Intrinsic::coro_end))
      return "llvm.coro.is_in_ramp";
    if (const auto *Call = dyn_cast<CallBase>(&I))
      if (const NewIntrinsic *Row = findNewer(Call->getIntrinsicID(), Release);
          Row && Row->OldName.empty())
        return Intrinsic::getBaseName(Row->Id).str();
    if (Release < 22 && isa<PtrToAddrInst>(I))
      return "ptrtoaddr";
    const auto *GEP = dyn_cast<GetElementPtrInst>(&I);
    if (Release < 18 &&
        ((GEP && holdsWideInteger(GEP->getSourceElementType())) ||
         (isa<LoadInst, StoreInst>(I) &&
          holdsWideInteger(getLoadStoreType(&I)))))
      return "a struct with a 16-byte aligned integer";
  }
  return "";
}

/// Redirects the calls of \p F to an intrinsic that has a further argument.
static void insertArgument(Function &F, unsigned Position,
                           function_ref<Value *(CallInst &)> Make) {
  for (User *U : make_early_inc_range(F.users())) {
    auto *Call = dyn_cast<CallInst>(U);
    if (!Call)
      continue;
    SmallVector<Value *> Arguments(Call->args());
    Arguments.insert(Arguments.begin() + Position, Make(*Call));
    SmallVector<Type *> Types;
    for (const Value *Passed : Arguments)
      Types.push_back(Passed->getType());
    CallInst *Old =
        CallInst::Create(F.getParent()->getOrInsertFunction(
                             (OldPrefix + F.getName()).str(),
                             FunctionType::get(Call->getType(), Types, false)),
                         Arguments, "", Call->getIterator());
    Old->takeName(Call);
    Old->copyMetadata(*Call);
    Call->replaceAllUsesWith(Old);
    Call->eraseFromParent();
  }
  if (F.use_empty())
    F.eraseFromParent();
}

/// The reverse of upgradeCoroutineEnds(). Unnamed values keep their numbers, by
/// which analyses speak of them.
static void downgradeCoroutineEnd(CallInst &Call, unsigned Release) {
  using namespace PatternMatch;
  IRBuilder<> B(&Call);
  SmallVector<Value *> Arguments(drop_end(Call.args(), Release < 18));
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  Value *WasResumed = B.CreateCall(
      Call.getModule()->getOrInsertFunction(
          (OldPrefix + "llvm.coro.end").str(),
          FunctionType::get(
              B.getInt1Ty(),
              Call.getFunctionType()->params().take_front(Arguments.size()),
              /*isVarArg=*/false)),
      Arguments, Bundles, "was.resumed");
  if (Instruction *InRamp = Call.getNextNode();
      isCallOf(InRamp, Intrinsic::coro_is_in_ramp)) {
    for (User *Each : make_early_inc_range(InRamp->users()))
      if (Each->hasName() && match(Each, m_Not(m_Value()))) {
        Each->replaceAllUsesWith(WasResumed);
        cast<Instruction>(Each)->eraseFromParent();
      }
    if (!InRamp->use_empty() || !InRamp->hasName()) {
      Value *Same = B.CreateNot(WasResumed);
      Same->takeName(InRamp);
      InRamp->replaceAllUsesWith(Same);
    }
    InRamp->eraseFromParent();
  }
  Call.eraseFromParent();
}

static void downgradeIntrinsic(Function &F, unsigned Release) {
  // The reader gives an intrinsic the attributes of its own release.
  F.setAttributes({});
  IRBuilder<> B(F.getContext());
  Intrinsic::ID Id = F.getIntrinsicID();
  if (const NewIntrinsic *Row = findNewer(Id, Release)) {
    StringRef Types = F.getName().substr(Intrinsic::getBaseName(Id).size());
    F.setName(
        (OldPrefix + Row->OldName + (Row->OldIsOverloaded ? Types : "")).str());
  } else if (Id == Intrinsic::lifetime_start || Id == Intrinsic::lifetime_end) {
    insertArgument(F, 0, [&](CallInst &Call) {
      std::optional<TypeSize> Size;
      if (const auto *Alloca = dyn_cast<AllocaInst>(Call.getArgOperand(0)))
        Size = Alloca->getAllocationSize(Call.getDataLayout());
      return B.getInt64(Size && Size->isFixed() ? Size->getFixedValue() : -1);
    });
  } else if (is_contained({Intrinsic::masked_load, Intrinsic::masked_gather,
                           Intrinsic::masked_store, Intrinsic::masked_scatter},
                          Id)) {
    unsigned Pointer = F.getReturnType()->isVoidTy();
    insertArgument(F, Pointer + 1, [&](CallInst &Call) {
      return B.getInt32(Call.getParamAlign(Pointer).valueOrOne().value());
    });
  }
}

/// Respells what only the printer decides, leaving quoted text alone.
static std::string respell(StringRef Text, unsigned Release) {
  std::string Result;
  unsigned Lanes = 0;
  while (!Text.empty()) {
    if (Text.consume_front(OldPrefix))
      continue;
    if (Release < 21 && Text.consume_front("captures(none)")) {
      Result += "nocapture";
    } else if (Release < 19 && Text.consume_front(" inbounds nuw (")) {
      Result += " inbounds (";
    } else if (Release < 18 && Text.consume_front("splat (")) {
      // The vector's type is the last one that was spelled out.
      auto [Element, Rest] = Text.split(')');
      Result += "<" + join(SmallVector<StringRef>(Lanes, Element), ", ") + ">";
      Text = Rest;
    } else {
      if (StringRef After = Text; After.consume_front("<"))
        After.consumeInteger(10, Lanes);
      size_t Length = Text[0] == '"' ? Text.find('"', 1) + 1 : 1;
      Result += Text.take_front(std::max<size_t>(Length, 1));
      Text = Text.substr(std::max<size_t>(Length, 1));
    }
  }
  return Result;
}

Expected<DialectText> dissent::writeDialect(const Module &M, unsigned Release) {
  if (Release >= LLVM_VERSION_MAJOR)
    return DialectText{printModule(M)};
  for (const Function &F : M)
    if (std::string Newer = findNewerOperation(F, Release); !Newer.empty())
      return failure("LLVM " + Twine(Release) + " cannot express " + Newer);
  std::unique_ptr<Module> Copy = CloneModule(M);
  std::string Dropped = dropNewerPromises(*Copy, Release);
  if (Release < 19 && StripDebugInfo(*Copy) && Dropped.empty())
    Dropped = "debug records";
  if (Function *End =
          Intrinsic::getDeclarationIfExists(Copy.get(), Intrinsic::coro_end))
    for (User *Each : make_early_inc_range(End->users()))
      downgradeCoroutineEnd(*cast<CallInst>(Each), Release);
  for (Function &F : make_early_inc_range(*Copy))
    if (F.isIntrinsic() && F.use_empty())
      F.eraseFromParent();
    else if (F.isIntrinsic())
      downgradeIntrinsic(F, Release);
  return DialectText{respell(printModule(*Copy), Release), Dropped};
}

static StringRef spellPass(StringRef Name, unsigned Release) {
  if (Name == "instcombine<no-verify-fixpoint>" && Release < 18)
    return "instcombine";
  if (Name == "instcombine" && Release >= 18)
    return "instcombine<no-verify-fixpoint>";
  if (Name == "scalarizer<load-store>" && Release < 20)
    return "scalarizer";
  // From then on only a function's attributes ask for small code.
  if (Release >= 23 && (Name == "default<Os>" || Name == "default<Oz>"))
    return "default<O2>";
  if (Name == "polly" && Release < 22)
    return "function(polly-prepare,scop(polly-simplify,polly-optree,"
           "polly-delicm,polly-simplify,polly-prune-unprofitable,"
           "polly-opt-isl,polly-codegen))";
  return Name;
}

std::string dissent::spellOption(StringRef Word, unsigned Release) {
  if (Release >= 23 &&
      Word == "-prefer-predicate-over-epilogue=predicate-else-scalar-epilogue")
    return "-tail-folding-policy=prefer-fold-tail";
  return Word.str();
}

std::string dissent::spellPipeline(StringRef Pipeline, unsigned Release) {
  std::string Result;
  while (!Pipeline.empty()) {
    StringRef Name = Pipeline.take_front(Pipeline.find_first_of(",()"));
    Result += spellPass(Name, Release);
    Result += Pipeline.substr(Name.size(), 1);
    Pipeline = Pipeline.substr(Name.size() + 1);
  }
  return Result;
}

Setup dissent::withoutPollyPhase(Setup How, StringRef Phase, unsigned Release) {
  std::string Spelled = spellPipeline(How.pipeline(), Release);
  How.Passes = Spelled;
  Regex Named(("(polly-)?" + Phase + "[,;]").str());
  while (Named.match(How.Passes))
    How.Passes = Named.sub("", How.Passes);
  // Where the pipeline names its phases, the switches have no say.
  if (How.Passes == Spelled)
    How.OptFlags.push_back(Phase == "opt-isl"
                               ? "-polly-optimizer=none"
                               : ("-polly-enable-" + Phase + "=false").str());
  return How;
}
