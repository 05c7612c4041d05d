//===- CaseFile.cpp - A case as a file ------------------------------------===//

#include "program/CaseFile.h"
#include "program/Coroutines.h"
#include "program/Files.h"
#include "program/InputRecord.h"
#include "program/MetadataChains.h"
#include "program/Text.h"

#include "llvm/AsmParser/LLParser.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/Base64.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/xxhash.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

static constexpr StringLiteral RecordName = "dissent.case";
static constexpr StringLiteral InputsName = "dissent.inputs";

static constexpr StringLiteral FormatVersion = "1";

using Record = std::map<std::string, std::string>;

Flags dissent::splitFlags(StringRef Text) {
  BumpPtrAllocator Allocator;
  StringSaver Saver(Allocator);
  SmallVector<const char *> Words;
  cl::TokenizeGNUCommandLine(Text, Saver, Words);
  return {Words.begin(), Words.end()};
}

std::string dissent::shellQuote(StringRef Word) {
  if (!Word.empty() && all_of(Word, [](char C) {
        return isAlnum(C) || StringRef("_-+=/.,:@%").contains(C);
      }))
    return Word.str();
  std::string Quoted = "'";
  for (char C : Word)
    Quoted += C == '\''   ? std::string("'\\''")
              : C == '\\' ? std::string("'\\\\'")
                          : std::string(1, C);
  return Quoted + "'";
}

std::string dissent::joinFlags(ArrayRef<std::string> Words) {
  return join(map_range(Words, shellQuote), " ");
}

static Record makeRecord(const Case &C) {
  Record Fields = {
      {"format", FormatVersion.str()},
      {"generator", C.Generator},
      {"seed", C.Generator.empty() ? "" : utostr(C.Seed)},
      {"tests",
       join(map_range(C.TestSeeds, [](uint64_t Seed) { return utostr(Seed); }),
            " ")},
      {"passes", C.Options.Passes},
      {"opt-flags", joinFlags(C.Options.OptFlags)},
      {"llc-flags", joinFlags(C.Options.LlcFlags)},
      {"driver-flags", joinFlags(C.Options.DriverFlags)},
      {"fir-passes", C.Options.FirPasses},
      {"args", joinFlags(C.Start.Arguments)},
      {"stdin", encodeBase64(C.Start.StandardInput)},
      {"mtriple", C.Source.empty() ? "" : C.Options.Triple},
      {"mcpu", C.Options.CPU},
      {"mattr", C.Options.Features},
      {"stages", C.OptimizerOnly ? "opt" : ""},
      {"origin", C.FromFrontend && C.Source.empty() ? "frontend" : ""}};
  std::erase_if(Fields, [](const auto &Field) { return Field.second.empty(); });
  if (C.ExpectedOutput)
    Fields["expect"] = *C.ExpectedOutput;
  return Fields;
}

static Error applyRecord(Record Fields, Case &C) {
  if (Fields["format"] != FormatVersion)
    return failure("its record has format '" + Fields["format"] +
                   "', and this Dissent reads format " + FormatVersion);
  C.Generator = Fields["generator"];
  if (Fields.count("seed") && !to_integer(Fields["seed"], C.Seed))
    return failure("its recorded seed is not a number");
  for (const std::string &Seed : splitFlags(Fields["tests"]))
    if (!to_integer(Seed, C.TestSeeds.emplace_back()))
      return failure("the recorded seed of a test is not a number");
  C.Options.Passes = Fields["passes"];
  C.Options.OptFlags = splitFlags(Fields["opt-flags"]);
  C.Options.LlcFlags = splitFlags(Fields["llc-flags"]);
  C.Options.DriverFlags = splitFlags(Fields["driver-flags"]);
  C.Options.FirPasses = Fields["fir-passes"];
  C.Start.Arguments = splitFlags(Fields["args"]);
  std::vector<char> Bytes;
  if (errorToBool(decodeBase64(Fields["stdin"], Bytes)))
    return failure("its recorded standard input is not base64");
  C.Start.StandardInput.assign(Bytes.begin(), Bytes.end());
  C.Options.Triple = Fields["mtriple"];
  C.Options.CPU = Fields["mcpu"];
  C.Options.Features = Fields["mattr"];
  C.OptimizerOnly = Fields["stages"] == "opt";
  C.FromFrontend = Fields["origin"] == "frontend";
  if (Fields.count("expect"))
    C.ExpectedOutput = Fields["expect"];
  return Error::success();
}

/// Moves the record out of the module, where the optimizer would only carry it.
static Error extractRecord(Case &C) {
  if (NamedMDNode *Named = C.IR->getNamedMetadata(RecordName)) {
    Record Fields;
    for (const MDNode *Pair : Named->operands()) {
      auto *Key = field<MDString>(Pair, 0), *Text = field<MDString>(Pair, 1);
      if (!Key || !Text)
        return failure("each entry of !" + RecordName + " must be two strings");
      Fields[Key->getString().str()] = Text->getString();
    }
    if (Error E = applyRecord(std::move(Fields), C))
      return E;
    Named->eraseFromParent();
  }
  if (NamedMDNode *Named = C.IR->getNamedMetadata(InputsName)) {
    for (const MDNode *Node : Named->operands()) {
      auto *Name = field<MDString>(Node, 0);
      Function *F = Name ? C.IR->getFunction(Name->getString()) : nullptr;
      if (!F)
        continue; // The user has deleted that function.
      std::optional<Input> In = decodeInput(Node, *F);
      if (!In)
        return failure("a recorded input does not fit @" + F->getName() +
                       "; delete !" + InputsName + " to have inputs chosen");
      C.Inputs[F->getName().str()].push_back(std::move(*In));
    }
    Named->eraseFromParent();
  }
  return Error::success();
}

std::unique_ptr<Module> dissent::moduleWithRecord(const Case &C) {
  std::unique_ptr<Module> M = CloneModule(*C.IR);
  LLVMContext &Context = M->getContext();
  for (const auto &[Key, Text] : makeRecord(C))
    M->getOrInsertNamedMetadata(RecordName)
        ->addOperand(MDNode::get(Context, {MDString::get(Context, Key),
                                           MDString::get(Context, Text)}));
  for (const auto &[Name, Inputs] : C.Inputs)
    for (const Input &In : Inputs)
      M->getOrInsertNamedMetadata(InputsName)
          ->addOperand(encodeInput(Context, Name, In));
  return M;
}

std::string dissent::printModule(const Module &M) {
  std::string Text = printed(M);
  StringRef Rest = Text;
  while (Rest.starts_with("; ModuleID") || Rest.starts_with("source_filename"))
    Rest = Rest.split('\n').second;
  return Rest.ltrim('\n').str();
}

std::string dissent::writeBitcode(const Module &M) {
  SmallVector<char, 0> Bytes;
  // Unlike WriteBitcodeToFile, this leaves out the linker's symbol table.
  BitcodeWriter Writer(Bytes);
  // Passes walk use lists, so their order can decide whether a bug shows.
  Writer.writeModule(M, /*ShouldPreserveUseListOrder=*/true);
  Writer.writeStrtab();
  return {Bytes.begin(), Bytes.end()};
}

/// In source, the record is a comment on the first line.
static std::string recordPrefix(const Case &C) {
  return (C.Format->Comment + " " + RecordName + " ").str();
}

std::string dissent::printCase(const Case &C) {
  if (C.Source.empty())
    return printModule(*moduleWithRecord(C));
  json::Object Fields;
  for (const auto &[Key, Text] : makeRecord(C))
    Fields[Key] = Text;
  return recordPrefix(C) + printed(json::Value(std::move(Fields))) + "\n" +
         C.Source;
}

static bool isBitcodeText(StringRef Contents) {
  return isBitcode(Contents.bytes_begin(), Contents.bytes_end());
}

Expected<std::unique_ptr<Module>> dissent::parseModule(StringRef Contents,
                                                       LLVMContext &Context,
                                                       StringRef Name,
                                                       StringRef TripleName) {
  // The parser derives default alignments from the layout, so it must know the
  // layout before it reads any instruction.
  auto InferLayout = [&](StringRef Own,
                         StringRef Layout) -> std::optional<std::string> {
    Triple Machine(Triple::normalize(!TripleName.empty() ? TripleName.str()
                                     : !Own.empty() ? Own.str()
                                                    : sys::getProcessTriple()));
    bool Retargeted =
        !TripleName.empty() && Machine.getArch() != Triple(Own).getArch();
    if (Machine.getArch() == Triple::UnknownArch)
      return std::nullopt;
    // The bitcode reader upgrades old layouts, so text must mean the same.
    return Layout.empty() || Retargeted ? Machine.computeDataLayout()
                                        : UpgradeDataLayoutString(Layout, Own);
  };
  std::unique_ptr<MemoryBuffer> Copy =
      MemoryBuffer::getMemBufferCopy(Contents, Name);
  if (Contents.size() >= 4 && isBitcodeText(Contents)) {
    Expected<std::unique_ptr<Module>> M =
        parseBitcodeFile(*Copy, Context, ParserCallbacks(InferLayout));
    if (M)
      upgradeCoroutineEnds(**M);
    return M;
  }

  if (Error E = checkNesting(Contents, Name))
    return E;
  if (Error E = checkMetadataChains(Contents, Name))
    return E;
  // Upgrading debug info aborts on an invalid module, so that is left out.
  SourceMgr Sources;
  StringRef Terminated = Copy->getBuffer();
  Sources.AddNewSourceBuffer(std::move(Copy), SMLoc());
  SMDiagnostic Diagnostic;
  auto M = std::make_unique<Module>(Name, Context);
  if (!LLParser(Terminated, Sources, Diagnostic, M.get(), nullptr, Context)
           .Run(/*UpgradeDebugInfo=*/false, InferLayout)) {
    upgradeCoroutineEnds(*M);
    return M;
  }
  std::string Text;
  raw_string_ostream OS(Text);
  Diagnostic.print(nullptr, OS, /*ShowColors=*/false);
  return failure(StringRef(Text).rtrim());
}

Expected<StringRef> dissent::plainText(StringRef Contents, StringRef Name) {
  if (hasUTF16ByteOrderMark({Contents.data(), Contents.size()}))
    return failure(Name + ": the file is UTF-16; save it as UTF-8");
  Contents.consume_front("\xEF\xBB\xBF");
  return Contents;
}

/// Named types nest without brackets, and most of LLVM recurses over them.
static bool nestsTooDeeply(const Module &M) {
  DenseMap<const Type *, unsigned> Heights;
  auto Measure = [&](auto &Self, const Type *Ty, unsigned Depth) -> unsigned {
    if (unsigned Known = Depth > MaxNesting ? Depth : Heights.lookup(Ty))
      return Known;
    unsigned Height = 1;
    for (const Type *Part : Ty->subtypes())
      if ((Height = std::max(Height, 1 + Self(Self, Part, Depth + 1))) >
          MaxNesting)
        break;
    return Heights[Ty] = Height;
  };
  return any_of(M.getIdentifiedStructTypes(),
                [&](const Type *Ty) {
                  return Measure(Measure, Ty, 0) > MaxNesting;
                }) ||
         any_of(M.global_values(), [&](const GlobalValue &G) {
           return Measure(Measure, G.getValueType(), 0) > MaxNesting;
         });
}

Expected<std::unique_ptr<Module>>
dissent::parseVerifiedModule(StringRef Contents, LLVMContext &Context,
                             StringRef Name, StringRef TripleName) {
  Expected<std::unique_ptr<Module>> M =
      parseModule(Contents, Context, Name, TripleName);
  if (!M)
    return Contents.size() >= 4 && isBitcodeText(Contents)
               ? failure(Name + ": " + toString(M.takeError()))
               : M.takeError();
  if (Error E = checkMetadataChains(**M, Name))
    return E;
  if (nestsTooDeeply(**M))
    return failure(Name + ": types nest deeper than the limit of " +
                   Twine(MaxNesting));
  std::string Complaint;
  raw_string_ostream OS(Complaint);
  bool BrokenDebugInfo = false;
  if (verifyModule(**M, &OS, &BrokenDebugInfo))
    return failure(Name + ": invalid IR: " + StringRef(Complaint).rtrim());
  if (BrokenDebugInfo ||
      getDebugMetadataVersionFromModule(**M) != DEBUG_METADATA_VERSION)
    StripDebugInfo(**M);
  return M;
}

Error dissent::linkInto(Module &Whole, std::unique_ptr<Module> Part,
                        bool OnlyNeeded) {
  // The default handler would exit.
  std::string Complaint;
  LLVMContext &Context = Whole.getContext();
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Said, void *Into) {
        raw_string_ostream OS(*static_cast<std::string *>(Into));
        DiagnosticPrinterRawOStream Printer(OS);
        Said->print(Printer);
      },
      &Complaint);
  bool Failed =
      Linker::linkModules(Whole, std::move(Part),
                          OnlyNeeded ? Linker::LinkOnlyNeeded : Linker::None);
  Context.setDiagnosticHandlerCallBack(nullptr);
  return Failed ? failure("the files do not link: " + Complaint)
                : Error::success();
}

Expected<Case> dissent::parseCase(StringRef Contents, StringRef Name,
                                  StringRef TripleName) {
  Expected<StringRef> Text = plainText(Contents, Name);
  if (!Text)
    return Text.takeError();
  Case C;
  C.Context = std::make_shared<LLVMContext>();
  if (Error E = parseVerifiedModule(*Text, *C.Context, Name, TripleName)
                    .moveInto(C.IR))
    return E;

  if (C.IR->getTargetTriple().empty() && TripleName.empty() &&
      C.IR->getDataLayoutStr() ==
          Triple(sys::getProcessTriple()).computeDataLayout())
    C.IR->setTargetTriple(Triple(sys::getProcessTriple()));
  completeTarget(*C.IR, TripleName);
  if (Error E = extractRecord(C))
    return failure(Name + ": " + toString(std::move(E)));
  return C;
}

static Expected<Case> parseSource(StringRef Contents, StringRef Name,
                                  const CaseFormat &Format) {
  Expected<StringRef> Text = plainText(Contents, Name);
  if (!Text)
    return Text.takeError();
  Case C;
  C.Format = &Format;
  if (Text->consume_front(recordPrefix(C))) {
    auto [Line, Rest] = Text->split('\n');
    if (Error E = checkNesting(Line, Name))
      return E;
    Expected<Record> Fields = json::parse<Record>(Line);
    if (Error E = Fields ? applyRecord(*Fields, C) : Fields.takeError())
      return failure(Name + ": " + toString(std::move(E)));
    *Text = Rest;
  }
  C.Source = Text->empty() ? "\n" : Text->str();
  C.Path = Name;
  return C;
}

bool dissent::holdsProgram(StringRef Path) {
  if (formatOfFile(Path))
    return true;
  std::string Contents = expectedToOptional(readFile(Path)).value_or("");
  return (Contents.size() >= 4 && isBitcodeText(Contents)) ||
         (StringRef(Contents).contains("define ") &&
          !errorToBool(parseCase(Contents, Path).takeError()));
}

Expected<Case> dissent::readCase(StringRef Path, StringRef TripleName) {
  Expected<std::string> Contents = readFile(Path);
  if (!Contents)
    return Contents.takeError();
  if (const CaseFormat *Format = formatOfFile(Path);
      Format && Format != &irFormat())
    return parseSource(*Contents, Path, *Format);
  Expected<Case> C =
      parseCase(*Contents, Path == "-" ? "<stdin>" : Path, TripleName);
  // A file of any name may be IR, so the name matters only if it is not.
  if (C || formatOfFile(Path) || !sys::path::has_extension(Path) ||
      Contents->find("\ndefine ") != std::string::npos ||
      StringRef(*Contents).starts_with("define "))
    return C;
  consumeError(C.takeError());
  return failure(
      Path + ": Dissent does not read " + sys::path::extension(Path) +
      " files, only " +
      join(map_range(allFormats(), std::mem_fn(&CaseFormat::Extensions)), " "));
}

std::string dissent::fingerprint(const Case &C) {
  Case Bare = C.IR ? C.with(CloneModule(*C.IR)) : C.withSource(C.Source);
  Bare.Inputs.clear();
  Bare.Generator.clear();
  Bare.Options.Triple.clear();
  return utohexstr(xxh3_64bits(printCase(Bare)), /*LowerCase=*/true, 16);
}
