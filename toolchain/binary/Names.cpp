//===- Names.cpp - What a place in the compiler is called -----------------===//

#include "toolchain/binary/Names.h"
#include "program/Files.h"
#include "llvm/DebugInfo/Symbolize/Symbolize.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Object/Archive.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace dissent;

/// A pass that gives up because one of these has failed it is not cured.
static constexpr StringLiteral PlumbingNames =
    "std::* __gnu_cxx::* operator* isl_* mp_* imp* llvm::PatternMatch::* "
    "llvm::SDPatternMatch::* "
    "llvm::MIPatternMatch::* llvm::VPlanPatternMatch::* "
    "llvm::SCEVPatternMatch::* llvm::Dense* "
    "llvm::Small* llvm::SetVector* llvm::MapVector* llvm::String* llvm::APInt* "
    "llvm::Twine* "
    "llvm::FoldingSet* llvm::BumpPtr* llvm::hash* llvm::detail::* llvm::cl::* "
    "llvm::raw_* "
    "llvm::iplist* llvm::ilist* llvm::IRBuilder* llvm::Use::* llvm::User::* "
    "llvm::Value::* llvm::Instruction::* llvm::CallBase::* llvm::Attribute* "
    "llvm::Constant::* llvm::DominatorTree* "
    "llvm::Type::* llvm::DataLayout::* llvm::PassManager* "
    "llvm::AnalysisManager* llvm::PassInstrumentation* llvm::PassBuilder::* "
    "llvm::MC* llvm::EVT::* llvm::MVT::* llvm::isa* llvm::dyn_cast* "
    "llvm::cast* llvm::CastInfo* "
    "llvm::any_of llvm::all_of llvm::none_of llvm::function_ref* "
    "llvm::TargetTransformInfo* "
    "llvm::BasicTTIImpl* llvm::InstructionCost* llvm::po_iterator* "
    "llvm::df_iterator* llvm::SCEVTraversal* "
    "llvm::DomTreeBuilder::* BitcodeReader* ModuleBitcodeWriter* Verifier::*";
/// A cost model that declines cures every bug of its pass alike.
static constexpr StringLiteral CostModelWords[] = {
    "TTIImpl::", "Profitab", "Cost", "BlockFrequency", "BranchProbability"};
/// Despite its name, this also decides what may stay scalar or unmasked.
static constexpr StringLiteral LegalityClass =
    "llvm::LoopVectorizationCostModel::";
/// What makes, flags, moves or replaces an instruction.
static constexpr StringLiteral RewritingWords[] = {
    "::Create",         "::clone",          "IRFlags",      "::setHas",
    "::setIs",          "::setFast",        "::moveBefore", "::moveAfter",
    "::setOperand",     "::replaceOperand", "::replaceUse", "::replaceAllUses",
    "::replaceInstUses"};
static constexpr StringLiteral PlumbingArchives =
    "libLLVMCore.a libLLVMSupport.a libLLVMMC.a libLLVMBit* libLLVMAsmParser.a "
    "libLLVMObject.a "
    "libLLVMTargetParser.a libLLVMPasses.a libPollyISL.a";
/// These lie among the plumbing, and compute what a fold rests on.
static constexpr StringLiteral FoldingFiles = "ConstantFold.cpp";

namespace {
struct Symbol {
  std::string Mangled, Archive, Member;
  bool IsWeak = false;
};
using Symbols = DenseMap<uint32_t, Symbol>;
} // namespace

/// Whether the linker can have made \p Linked of \p Bytes, by filling in
/// \p Fixups and relaxing the instructions around them.
static bool isLinkedFrom(ArrayRef<uint8_t> Linked, StringRef Bytes,
                         ArrayRef<uint64_t> Fixups, uint64_t Start) {
  for (size_t At = 0; At < Linked.size(); ++At)
    if (Linked[At] != uint8_t(Bytes[At])) {
      const auto *Next =
          lower_bound(Fixups, Start + At - std::min<uint64_t>(Start + At, 4));
      if (Next == Fixups.end() || *Next > Start + At + 4)
        return false;
    }
  return true;
}

/// Names the functions of \p Code that \p Member holds too. \p BySize has those
/// that are still unnamed.
static void matchMember(const Image &Code,
                        const object::ELFObjectFileBase &Member,
                        const Symbol &Origin,
                        DenseMap<uint64_t, std::vector<Image::Range>> &BySize,
                        Symbols &Into) {
  DenseMap<uint64_t, std::vector<uint64_t>> Fixups;
  for (object::SectionRef Section : Member.sections())
    if (auto Target = expectedToOptional(Section.getRelocatedSection());
        Target && *Target != Member.section_end() && (*Target)->isText()) {
      std::vector<uint64_t> &Offsets = Fixups[(*Target)->getIndex()];
      for (const object::RelocationRef &Fixup : Section.relocations())
        Offsets.push_back(Fixup.getOffset());
      sort(Offsets);
    }
  for (object::ELFSymbolRef Each : Member.symbols()) {
    auto Section = expectedToOptional(Each.getSection());
    auto Alike = BySize.find(Each.getSize());
    if (Each.getELFType() != ELF::STT_FUNC || Alike == BySize.end() ||
        !Section || *Section == Member.section_end())
      continue;
    uint64_t Start = expectedToOptional(Each.getValue()).value_or(0);
    StringRef Bytes = expectedToOptional((*Section)->getContents())
                          .value_or("")
                          .substr(Start, Each.getSize());
    auto Found = find_if(Alike->second, [&](Image::Range Function) {
      return Bytes.size() == Function.Size &&
             isLinkedFrom(Code.code(Function), Bytes,
                          Fixups[(*Section)->getIndex()], Start);
    });
    if (Found == Alike->second.end())
      continue;
    Symbol &Own = Into[Found->Address];
    StringRef Name = expectedToOptional(Each.getName()).value_or("");
    // Code that is alike in two functions says less than an exported name.
    if (Own.Mangled.empty() || Own.Mangled == Name) {
      Own = {Name.str(), Origin.Archive, Origin.Member,
             Each.getBinding() == ELF::STB_WEAK};
      Alike->second.erase(Found);
    }
  }
}

/// Distributions strip the library, but it is linked from the very objects that
/// their static archives hold, with all names.
static void matchArchives(const Image &Code, Symbols &Into) {
  // Shorter functions are too much alike, and hardly hold a branch.
  constexpr uint32_t ShortestMatched = 24;
  DenseMap<uint64_t, std::vector<Image::Range>> BySize;
  for (Image::Range Function : Code.functions())
    if (Function.Size >= ShortestMatched)
      BySize[Function.Size].push_back(Function);
  StringRef Folder = sys::path::parent_path(Code.path());
  for (const std::string &Path : listFolder(Folder + "/../lib")) {
    StringRef Name = sys::path::filename(Path);
    if (!Name.ends_with(".a") || !listsName("libLLVM* libPolly*", Name))
      continue;
    auto File = expectedToOptional(object::createBinary(Path));
    auto *Archive =
        File ? dyn_cast<object::Archive>(File->getBinary()) : nullptr;
    if (!Archive)
      continue;
    Error Damage = Error::success();
    for (const object::Archive::Child &Child : Archive->children(Damage))
      if (auto Member = expectedToOptional(Child.getAsBinary()))
        if (auto *Object = dyn_cast<object::ELFObjectFileBase>(Member->get()))
          matchMember(
              Code, *Object,
              {"", Name.str(), sys::path::stem(Object->getFileName()).str()},
              BySize, Into);
    consumeError(std::move(Damage));
  }
}

static Symbols readSymbols(const Image &Code) {
  Symbols All;
  const auto &File = cast<object::ELFObjectFileBase>(Code.file());
  for (auto Table : {File.getDynamicSymbolIterators(), File.symbols()})
    for (object::ELFSymbolRef Each : Table)
      if (Each.getELFType() == ELF::STT_FUNC && Each.getSize())
        All[expectedToOptional(Each.getValue()).value_or(0)].Mangled =
            expectedToOptional(Each.getName()).value_or("");
  if (!File.symbols().empty())
    return All;

  std::string CacheName = "names-2-" + Code.id();
  if (std::optional<std::string> Cached = readCache(CacheName)) {
    for (StringRef Line : split(*Cached, '\n'))
      if (SmallVector<StringRef, 5> Fields(split(Line, ' '));
          Fields.size() == 5)
        All[std::stoul(Fields[0].str())] = {Fields[1].str(), Fields[2].str(),
                                            Fields[3].str(),
                                            Fields[4] == "weak"};
    return All;
  }
  matchArchives(Code, All);
  std::string Text;
  for (const auto &[Address, Own] : All)
    if (!Own.Archive.empty())
      Text += utostr(Address) + " " + Own.Mangled + " " + Own.Archive + " " +
              Own.Member + (Own.IsWeak ? " weak\n" : " strong\n");
  // The archives may yet be installed.
  if (!Text.empty())
    writeCache(CacheName, Text);
  return All;
}

/// Gives back what is not the mangled name of a function.
static std::string demangleFunction(const std::string &Mangled) {
  ItaniumPartialDemangler Parser;
  char *Text = Parser.partialDemangle(Mangled.c_str())
                   ? nullptr
                   : Parser.getFunctionName(nullptr, nullptr);
  std::string Name = Text ? Text : Mangled;
  std::free(Text);
  return Name;
}

std::string dissent::plainName(const std::string &Mangled) {
  std::string Name =
      demangleFunction(StringRef(Mangled).split('.').first.str());
  // LLVM cannot demangle some generic lambdas. The function around one comes
  // first in its name, and ends with an E.
  for (size_t End = 3; Name.starts_with("_ZZ") &&
                       (End = Name.find('E', End + 1)) != std::string::npos;)
    if (std::string Around = demangleFunction("_Z" + Name.substr(3, End - 3));
        !Around.starts_with("_Z"))
      Name = Around;
  std::string Plain;
  unsigned Depth = 0;
  for (StringRef Rest = Name; !Rest.empty() && (Depth || Rest.front() != '(' ||
                                                Rest.starts_with("(anon"));) {
    if (Rest.consume_front("(anonymous namespace)::"))
      continue;
    Depth += Rest.front() == '<';
    if (!Depth)
      Plain += Rest.front();
    Depth -= Depth && Rest.front() == '>';
    Rest = Rest.drop_front();
  }
  // A template's name starts with its result's type.
  return Plain.substr(Plain.rfind(' ') + 1);
}

static const Symbols &symbolsOf(const Image &Code) {
  static std::map<const Image *, Symbols> Tables;
  auto [Table, IsNew] = Tables.try_emplace(&Code);
  if (IsNew)
    Table->second = readSymbols(Code);
  return Table->second;
}

std::optional<CodeSite> dissent::findFunction(const Image &Code,
                                              StringRef Mangled) {
  for (const auto &[Address, Own] : symbolsOf(Code))
    if (Own.Mangled == Mangled && Code.functionAt(Address))
      return CodeSite{&Code, Address};
  return std::nullopt;
}

static const Symbol *findSymbol(CodeSite Site) {
  const Symbols &Table = symbolsOf(*Site.In);
  const Image::Range *Function = Site.function();
  auto Found = Function ? Table.find(Function->Address) : Table.end();
  return Found == Table.end() ? nullptr : &Found->second;
}

StringRef dissent::symbolOf(CodeSite Site) {
  const Symbol *Own = findSymbol(Site);
  return Own ? StringRef(Own->Mangled) : "";
}

static bool isPlumbingName(StringRef Function) {
  Function.consume_front(LegalityClass);
  return listsName(PlumbingNames, Function) ||
         any_of(CostModelWords,
                [&](StringRef Word) { return Function.contains(Word); });
}

bool dissent::rewritesIR(CodeSite Function) {
  std::string Name = plainName(symbolOf(Function).str());
  auto [Class, Member] = StringRef(Name).rsplit("::");
  return (Member.ends_with("Inst") && Class.ends_with(Member)) ||
         any_of(RewritingWords,
                [&](StringRef Word) { return StringRef(Name).contains(Word); });
}

CodeName dissent::nameFunctionAt(CodeSite Site) {
  const Symbol *Own = findSymbol(Site);
  if (!Own)
    return {};
  CodeName Name{.Function = plainName(Own->Mangled),
                .File = Own->Member,
                .Archive = Own->Archive,
                .Mangled = Own->Mangled,
                .IsInline = Own->IsWeak};
  Name.IsPlumbing = isPlumbingName(Name.Function) ||
                    (listsName(PlumbingArchives, Own->Archive) &&
                     !listsName(FoldingFiles, Own->Member));
  return Name;
}

std::vector<CodeName> dissent::nameFrames(CodeSite Site) {
  CodeName Whole = nameFunctionAt(Site);
  if (!Site.In->section(".debug_line") && !Site.In->section(".gnu_debuglink"))
    return {Whole};
  static symbolize::LLVMSymbolizer Symbolizer([] {
    symbolize::LLVMSymbolizer::Options Options;
    Options.Demangle = Options.UseSymbolTable = false;
    return Options;
  }());
  // A block may start with instructions that belong to no line.
  constexpr uint32_t BytesTried = 32;
  DIInliningInfo Frames;
  for (uint32_t At = Site.Address;
       At < Site.Address + BytesTried &&
       (!Frames.getNumberOfFrames() || !Frames.getFrame(0).Line);
       ++At)
    Frames = expectedToOptional(
                 Symbolizer.symbolizeInlinedCode(Site.In->file(), {At}))
                 .value_or(DIInliningInfo());
  std::vector<CodeName> All;
  for (unsigned Index = 0; Index < Frames.getNumberOfFrames(); ++Index) {
    const DILineInfo &Frame = Frames.getFrame(Index);
    if (!Frame.Line || Frame.FunctionName == DILineInfo::BadString)
      continue;
    bool IsWhole =
        Index + 1 == Frames.getNumberOfFrames() && !Whole.Function.empty();
    CodeName &Own = All.emplace_back(
        IsWhole ? Whole : CodeName{plainName(Frame.FunctionName)});
    Own.File = sys::path::filename(Frame.FileName);
    Own.Line = Frame.Line;
    // What a header inlines is an accessor or a container, not a fold.
    StringRef Path = Frame.FileName;
    Own.IsPlumbing |=
        isPlumbingName(Own.Function) ||
        Path.contains(IsWhole ? "/include/llvm/" : "/include/") ||
        Path.contains("llvm/lib/Support/") ||
        (Path.contains("llvm/lib/IR/") && !listsName(FoldingFiles, Own.File));
  }
  return All.empty() ? std::vector{Whole} : All;
}

CodeName dissent::namePlace(CodeSite Site) {
  std::vector<CodeName> Frames = nameFrames(Site);
  auto Own = find_if_not(Frames, std::mem_fn(&CodeName::IsPlumbing));
  return Own == Frames.end() ? Frames.back() : *Own;
}
