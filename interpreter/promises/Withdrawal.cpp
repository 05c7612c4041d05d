//===- Withdrawal.cpp - Taking back unchecked promises --------------------===//

#include "interpreter/promises/Withdrawal.h"
#include "interpreter/promises/Annotations.h"

using namespace dissent;

namespace {
class Withdrawal {
public:
  explicit Withdrawal(Case &C) : C(C), M(*C.IR), Context(M.getContext()) {
    Context.getMDKindNames(KindNames);
  }

  std::set<std::string> run();

private:
  /// Whether to remove the annotation. If so, it is named, after \p Sigil.
  bool takes(AnnotationKind Kind, const AnnotationSite &Site,
             StringRef Sigil = "");
  template <typename T> void fromAttributes(T &Holder);
  template <typename T> void fromMetadata(T &Holder);
  void fromLoop(Instruction &Latch, MDNode &Loop);
  void fromBundles(CallBase &Call);
  void fromModule();
  void fromLayout();

  Case &C;
  Module &M;
  LLVMContext &Context;
  SmallVector<StringRef> KindNames;
  std::set<std::string> Names;
  /// Loops with several latches must go on sharing their node.
  DenseMap<MDNode *, MDNode *> Loops;
  bool ForbidReordering = false;
};
} // namespace

bool Withdrawal::takes(AnnotationKind Kind, const AnnotationSite &Site,
                       StringRef Sigil) {
  if (!isUnchecked(Kind, Site))
    return false;
  Names.insert((Sigil + Site.Name).str());
  return true;
}

template <typename T> void Withdrawal::fromAttributes(T &Holder) {
  AttributeList List = Holder.getAttributes();
  for (unsigned Index : List.indexes())
    for (Attribute A : List.getAttributes(Index)) {
      StringRef Name = A.isStringAttribute()
                           ? A.getKindAsString()
                           : Attribute::getNameFromAttrKind(A.getKindAsEnum());
      if (!takes(AnnotationKind::Attribute, {Name, &Holder, A, Index}))
        continue;
      if (A.isStringAttribute())
        Holder.removeAttributeAtIndex(Index, Name);
      else
        Holder.removeAttributeAtIndex(Index, A.getKindAsEnum());
    }
}

template <typename T> void Withdrawal::fromMetadata(T &Holder) {
  SmallVector<std::pair<unsigned, MDNode *>> Attached;
  Holder.getAllMetadata(Attached);
  for (auto [Kind, Node] : Attached)
    if (takes(AnnotationKind::Metadata,
              {.Name = KindNames[Kind], .On = &Holder, .Node = Node}, "!"))
      Holder.setMetadata(Kind, nullptr);
}

void Withdrawal::fromLoop(Instruction &Latch, MDNode &Loop) {
  MDNode *&Fewer = Loops[&Loop];
  if (!Fewer) {
    SmallVector<Metadata *> Kept = {nullptr};
    for (Metadata *Entry : Loop.operands()) {
      auto *Property = dyn_cast_or_null<MDTuple>(Entry);
      auto *Name = Property && Property->getNumOperands()
                       ? dyn_cast_or_null<MDString>(Property->getOperand(0))
                       : nullptr;
      if (Entry == &Loop)
        continue;
      bool Taken = Name && takes(AnnotationKind::LoopProperty,
                                 {Name->getString(), &Latch}, "!");
      // Such a hint can stay, and so can a bug that needs it, once the
      // vectorizer is told that it is no promise.
      bool IsHint = Taken && listsName("llvm.loop.vectorize.enable "
                                       "llvm.loop.vectorize.width",
                                       Name->getString());
      ForbidReordering |= IsHint;
      if (!Taken || IsHint)
        Kept.push_back(Entry);
    }
    Fewer = MDNode::getDistinct(Context, Kept);
    Fewer->replaceOperandWith(0, Fewer);
  }
  Latch.setMetadata(LLVMContext::MD_loop, Fewer);
}

void Withdrawal::fromBundles(CallBase &Call) {
  SmallVector<OperandBundleDef> Kept;
  Call.getOperandBundlesAsDefs(Kept);
  erase_if(Kept, [&](const OperandBundleDef &Bundle) {
    return takes(AnnotationKind::Bundle, {Bundle.getTag(), &Call},
                 "the bundle ");
  });
  if (Kept.size() == Call.getNumOperandBundles())
    return;
  CallBase *Plain = CallBase::Create(&Call, Kept, Call.getIterator());
  Plain->copyMetadata(Call);
  Call.replaceAllUsesWith(Plain);
  Call.eraseFromParent();
}

void Withdrawal::fromModule() {
  for (NamedMDNode &Named : make_early_inc_range(M.named_metadata()))
    if (takes(AnnotationKind::Metadata, {Named.getName()}, "!"))
      M.eraseNamedMetadata(&Named);
  NamedMDNode *ModuleFlags = M.getModuleFlagsMetadata();
  if (!ModuleFlags)
    return;
  SmallVector<MDNode *> All(ModuleFlags->operands());
  ModuleFlags->clearOperands();
  for (MDNode *Flag : All)
    if (!takes(AnnotationKind::ModuleFlag,
               {cast<MDString>(Flag->getOperand(1))->getString()},
               "the module flag "))
      ModuleFlags->addOperand(Flag);
}

void Withdrawal::fromLayout() {
  std::string Layout = M.getDataLayoutStr();
  SmallVector<std::string> Kept;
  for (StringRef Part : split(Layout, '-')) {
    StringRef Name = Part.take_while(isAlpha);
    // The letter after an F says only how its number is meant.
    if (Part.empty() ||
        !takes(AnnotationKind::LayoutPart, {Name.starts_with("F") ? "F" : Name},
               "the data layout's "))
      Kept.push_back(Part.str());
    else if (Name.starts_with("p"))
      Kept.push_back("p" + Part.substr(Name.size()).str());
  }
  M.setDataLayout(join(Kept, "-"));
}

std::set<std::string> Withdrawal::run() {
  for (GlobalObject &G : M.global_objects())
    fromMetadata(G);
  for (Function &F : M) {
    // LLVM gives an intrinsic its attributes, whatever the program says.
    if (!F.isIntrinsic())
      fromAttributes(F);
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      fromMetadata(I);
      if (MDNode *Loop = I.getMetadata(LLVMContext::MD_loop))
        fromLoop(I, *Loop);
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        fromAttributes(*Call);
        fromBundles(*Call);
      }
    }
  }
  fromModule();
  fromLayout();
  // This option is a hint for every loop.
  for (StringRef Word : C.Options.OptFlags)
    if (Word.ltrim('-').starts_with("force-vector-width")) {
      Names.insert(Word.str());
      ForbidReordering = true;
    }
  if (StringRef Switch = "-hints-allow-reordering=false";
      ForbidReordering && !is_contained(C.Options.OptFlags, Switch))
    C.Options.OptFlags.push_back(Switch.str());
  return std::move(Names);
}

std::set<std::string> dissent::withdrawUnchecked(Case &C) {
  return Withdrawal(C).run();
}

std::set<std::string> dissent::withdrawUncheckedFeatures(Case &C) {
  std::set<std::string> Names;
  auto Checked = [&](StringRef List) {
    SmallVector<StringRef> Kept;
    for (StringRef Feature : split(List, ','))
      if (!Feature.empty() && !Feature.starts_with("-") &&
          isUnchecked(AnnotationKind::TargetFeature, {Feature.ltrim('+')}))
        Names.insert(Feature.str());
      else
        Kept.push_back(Feature);
    return join(Kept, ",");
  };
  C.Options.Features = Checked(C.Options.Features);
  for (Function &F : *C.IR)
    if (Attribute Own = F.getFnAttribute("target-features"); Own.isValid())
      F.addFnAttr("target-features", Checked(Own.getValueAsString()));
  return Names;
}
