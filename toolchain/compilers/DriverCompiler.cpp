//===- DriverCompiler.cpp - An LLVM through Clang alone -------------------===//

#include "toolchain/compilers/ToolCompiler.h"
#include "toolchain/preload/LibraryOpt.h"
#include "llvm/TargetParser/Host.h"

using namespace dissent;

/// The arguments that make Clang take IR from its input, and write \p What.
static Flags clangArguments(const Setup &How, const char *What) {
  Flags Arguments = {"-cc1",
                     "-triple",
                     How.Triple.empty() ? sys::getProcessTriple() : How.Triple,
                     What,
                     "-x",
                     "ir",
                     "-o",
                     "-"};
  if (!How.CPU.empty())
    append_range(Arguments, Flags{"-target-cpu", How.CPU});
  for (StringRef Feature : split(How.Features, ','))
    if (!Feature.empty())
      append_range(Arguments, Flags{"-target-feature",
                                    (isAlnum(Feature.front()) ? "+" : "") +
                                        Feature.str()});
  return Arguments;
}

static bool isDefaultPipeline(StringRef Pipeline) {
  return Pipeline.consume_front("default<") && Pipeline.consume_back(">") &&
         Pipeline.size() == 2;
}

/// For a default pipeline, or none.
static Flags optimizingArguments(const Compiler &Tools, const Setup &How) {
  Flags Arguments = clangArguments(How, "-emit-llvm-bc");
  if (std::string Pipeline = How.pipeline(); isDefaultPipeline(Pipeline))
    append_range(Arguments, Flags{"-" + Pipeline.substr(Pipeline.size() - 3, 2),
                                  "-vectorize-loops", "-vectorize-slp"});
  else
    Arguments.emplace_back("-disable-llvm-passes");
  for (const std::string &Plugin : Tools.options().Plugins)
    Arguments.push_back("-fpass-plugin=" + Plugin);
  for (const std::string &Word : How.OptFlags)
    append_range(Arguments,
                 Word == "-verify-each"
                     ? Flags{"-llvm-verify-each"}
                     : Flags{"-mllvm", spellOption(Word, Tools.release())});
  return Arguments;
}

static Flags generatingArguments(const Setup &How) {
  Flags Arguments =
      clangArguments(How, Triple(How.Triple).isNVPTX() ? "-S" : "-emit-obj");
  append_range(Arguments, Flags{"-disable-llvm-passes", "-O2",
                                "-mrelocation-model", "static"});
  for (StringRef Word : How.LlcFlags) {
    if (Word.consume_front("-relocation-model="))
      Arguments.emplace_back("-mrelocation-model");
    else if (!Word.starts_with("-O"))
      Arguments.emplace_back("-mllvm");
    Arguments.push_back(Word.str());
  }
  return Arguments;
}

/// The C API ignores an option that it does not know, so Clang is asked about
/// each. Gives its complaint, or "".
static std::string whyRefused(const Compiler &Tools, const Flags &Options) {
  static StringMap<std::string> Complaints;
  for (const std::string &Word : Options) {
    // These differ each time.
    if (listsName("-opt-bisect-limit=* -debug-counter=*", Word))
      continue;
    auto [Entry, IsNew] =
        Complaints.try_emplace(Tools.binFolder() + " " + Word);
    if (IsNew)
      if (Compiled Run = classifyCompile(Tools.runTool(
              "clang", optimizingArguments(Tools, {"verify", {Word}}), ""));
          Run.How == Compiled::Rejected)
        Entry->second = Run.Signature;
    if (!Entry->second.empty())
      return Entry->second;
  }
  return "";
}

namespace {
class DriverCompiler final : public ToolCompiler {
  std::string whyNot(const Compiler &Tools, Capability Wanted) const override {
    if (Wanted == Capability::Patching)
      return toString(codeFiles(Tools).takeError());
    if (Wanted == Capability::GenerateCode ||
        (Wanted == Capability::AnyPipeline && usesLibrary(Tools)))
      return "";
    return Tools.binFolder() + " has only clang";
  }

  /// Whether the C API of a shared LLVM stands in for opt. It can load no
  /// plugin.
  bool usesLibrary(const Compiler &Tools) const {
    std::optional<Flags> Files = expectedToOptional(codeFiles(Tools));
    return Files && Files->front() != Tools.tool("clang") &&
           Tools.options().Plugins.empty();
  }

  Command commandFor(const Compiler &Tools, CompilerStep Step,
                     const Setup &How) const override {
    if (Step == CompilerStep::GenerateCode)
      return {"clang", generatingArguments(How)};
    if (!usesLibrary(Tools))
      return {"clang", optimizingArguments(Tools, How)};
    Flags Arguments = Tools.optArguments(How);
    Arguments.insert(Arguments.begin(), LibraryOptFlag);
    return {"clang", Arguments, /*NeedsServer=*/true};
  }

  Compiled optimize(const Compiler &Tools, StringRef IR,
                    const Setup &How) const override {
    std::string Pipeline = How.pipeline();
    if (!usesLibrary(Tools))
      return isDefaultPipeline(Pipeline) || Pipeline == "verify"
                 ? run(Tools, commandFor(Tools, CompilerStep::Optimize, How),
                       IR)
                 : Compiled{.How = Compiled::Rejected,
                            .Signature =
                                "without opt, only the default pipelines can "
                                "run with a plugin or a static LLVM, and not " +
                                Pipeline};

    Setup Running = How;
    erase(Running.OptFlags, "-print-pipeline-passes");
    if (std::string Why = whyRefused(Tools, Running.OptFlags); !Why.empty())
      return {.How = Compiled::Rejected, .Signature = Why};
    Compiled Run =
        run(Tools, commandFor(Tools, CompilerStep::Optimize, Running), IR);
    if (!Run.succeeded() || Running == How)
      return Run;
    // Only Clang can write a pipeline out, and only one of its own.
    return isDefaultPipeline(Pipeline)
               ? run(Tools, {"clang", optimizingArguments(Tools, How)}, IR)
               : Compiled{.Output = spellPipeline(Pipeline, Tools.release())};
  }

  Compiled generateCode(const Compiler &Tools, StringRef IR,
                        const Setup &How) const override {
    return run(Tools, commandFor(Tools, CompilerStep::GenerateCode, How), IR);
  }
};
} // namespace

const CompilerImpl &dissent::driverCompiler() {
  static const DriverCompiler Instance;
  return Instance;
}
