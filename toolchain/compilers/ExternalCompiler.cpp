//===- ExternalCompiler.cpp - An LLVM through its tools -------------------===//

#include "toolchain/analysis/Claims.h"
#include "toolchain/compilers/ToolCompiler.h"

using namespace dissent;

namespace {
class ExternalCompiler final : public ToolCompiler {
  Command commandFor(const Compiler &Tools, CompilerStep Step,
                     const Setup &How) const override {
    if (Step == CompilerStep::Analyze) {
      Flags Arguments = Tools.optArguments({EvolutionPrinter.str()});
      Arguments.emplace_back("-disable-output");
      return {.Tool = "opt", .Arguments = Arguments, .OnlyPrints = true};
    }
    bool IsOpt = Step == CompilerStep::Optimize;
    Flags Arguments =
        IsOpt ? Tools.optArguments(How) : Compiler::llcArguments(How);
    if (IsOpt)
      Arguments.emplace_back("-f");
    // NVPTX has no object files.
    else if (!Triple(How.Triple).isNVPTX())
      Arguments.emplace_back("-filetype=obj");
    return {IsOpt ? "opt" : "llc", Arguments};
  }
  std::string whyNot(const Compiler &Tools, Capability Wanted) const override {
    auto Needs = [&](StringRef Name) {
      return Tools.tool(Name).empty()
                 ? Tools.binFolder() + " has no " + Name.str()
                 : "";
    };
    switch (Wanted) {
    case Capability::AnyPipeline:
    case Capability::Reprint:
    case Capability::Analyses:
      return "";
    case Capability::GenerateCode:
      return Needs("llc");
    case Capability::Jit:
      return Needs("lli");
    case Capability::Patching:
      return toString(codeFiles(Tools).takeError());
    case Capability::SameIR:
    case Capability::OurSanitizers:
    case Capability::InProcess:
      return "it is not the linked LLVM";
    }
    llvm_unreachable("covered switch");
  }

  Compiled optimize(const Compiler &Tools, StringRef IR,
                    const Setup &How) const override {
    return run(Tools, commandFor(Tools, CompilerStep::Optimize, How), IR);
  }

  Compiled analyze(const Compiler &Tools, StringRef IR,
                   const Setup &How) const override {
    return run(Tools, commandFor(Tools, CompilerStep::Analyze, How), IR);
  }

  Compiled generateCode(const Compiler &Tools, StringRef IR,
                        const Setup &How) const override {
    return run(Tools, commandFor(Tools, CompilerStep::GenerateCode, How), IR);
  }

  ProcessResult runJit(const Compiler &Tools, StringRef IR,
                       const Flags &Libraries, const Setup &How,
                       const ProcessLimits &Limits) const override {
    Flags Command = {Tools.binFolder() + "/lli", "-relocation-model=pic",
                     "-fake-argv0=program"};
    append_range(Command, Compiler::llcArguments(How));
    for (StringRef Library : Libraries)
      Command.push_back(
          (Library.ends_with(".a") ? "-extra-archive=" : "-extra-object=") +
          Library.str());
    return runProgram(Command, Limits, IR);
  }

  Compiled reprint(const Compiler &Tools, const Module &, StringRef Text,
                   bool AsBitcode) const override {
    return classifyCompile(
        Tools.runTool("opt", {AsBitcode ? "-f" : "-S"}, Text));
  }
};
} // namespace

const CompilerImpl &dissent::externalCompiler() {
  static const ExternalCompiler Instance;
  return Instance;
}
