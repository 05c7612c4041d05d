//===- DriverCompiler.cpp - An LLVM through Clang alone -------------------===//

#include "toolchain/compilers/CompilerImpl.h"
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

namespace {
class DriverCompiler final : public CompilerImpl {
  std::string whyNot(const Compiler &Tools, Capability Wanted) const override {
    return Wanted == Capability::GenerateCode
               ? ""
               : Tools.binFolder() + " has only clang";
  }

  Compiled optimize(const Compiler &Tools, StringRef IR,
                    const Setup &How) const override {
    Flags Arguments = clangArguments(How, "-emit-llvm-bc");
    std::string Pipeline = How.pipeline();
    if (StringRef Level = Pipeline; Level.consume_front("default<") &&
                                    Level.consume_back(">") &&
                                    Level.size() == 2)
      append_range(Arguments, Flags{"-" + Level.str(), "-vectorize-loops",
                                    "-vectorize-slp"});
    else if (Pipeline == "verify")
      Arguments.emplace_back("-disable-llvm-passes");
    else
      return {.How = Compiled::Rejected,
              .Signature =
                  "without opt, only the default pipelines can run, and not " +
                  Pipeline};
    for (const std::string &Plugin : Tools.options().Plugins)
      Arguments.push_back("-fpass-plugin=" + Plugin);
    for (const std::string &Word : How.OptFlags)
      append_range(Arguments, Word == "-verify-each"
                                  ? Flags{"-llvm-verify-each"}
                                  : Flags{"-mllvm", Word});
    return classifyCompile(Tools.runTool("clang", Arguments, IR));
  }

  Compiled generateCode(const Compiler &Tools, StringRef IR,
                        const Setup &How) const override {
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
    return classifyCompile(Tools.runTool("clang", Arguments, IR));
  }
};
} // namespace

const CompilerImpl &dissent::driverCompiler() {
  static const DriverCompiler Instance;
  return Instance;
}
