//===- Frontend.cpp - From C to unoptimized IR ----------------------------===//

#include "toolchain/Frontend.h"
#include "program/CaseFile.h"
#include "program/Files.h"

using namespace dissent;

std::string dissent::csmithIncludeFolder() {
  std::string Csmith = findProgram(StringRef("csmith"));
  std::string Folder = (sys::path::parent_path(sys::path::parent_path(Csmith)) +
                        "/include/csmith")
                           .str();
  return !Csmith.empty() && sys::fs::exists(Folder + "/csmith.h") ? Folder : "";
}

std::string dissent::findClang(const Compiler &Tools) {
  if (std::string Own = Tools.tool("clang"); !Own.empty())
    return Own;
  return sys::fs::can_execute(DISSENT_LLVM_BIN "/clang") ? DISSENT_LLVM_BIN
             "/clang"
                                                         : "";
}

Flags dissent::frontendArguments(const Setup &How) {
  if (isRawInvocation(How))
    return How.DriverFlags;
  Flags Arguments = {
      "-O2", "-Xclang", "-disable-llvm-passes", "-emit-llvm", "-c", "-w",
      "-fno-crash-diagnostics",
      // Call the C library by its public names, not through glibc's macros.
      "-D__NO_INLINE__", "-D__NO_CTYPE", "-U_FORTIFY_SOURCE",
      // Compiler test suites are full of C from before 1999.
      "-Wno-implicit-int", "-Wno-implicit-function-declaration",
      "-Wno-int-conversion", "-Wno-incompatible-pointer-types",
      "-Wno-return-type"};
  if (!How.Triple.empty())
    Arguments.push_back("--target=" + How.Triple);
  // The CPU that Clang writes into each function would override llc's.
  if (!How.CPU.empty())
    append_range(Arguments,
                 Flags{"-Xclang", "-target-cpu", "-Xclang", How.CPU});
  if (std::string Folder = csmithIncludeFolder(); !Folder.empty())
    append_range(Arguments, Flags{"-idirafter", Folder});
  append_range(Arguments, How.DriverFlags);
  return Arguments;
}

Compiled dissent::runFrontend(const Compiler &Tools, Case &C, StringRef Path) {
  Flags Command = {findClang(Tools)};
  if (Command[0].empty())
    return {.How = Compiled::Missing, .Signature = "Clang is not installed"};
  append_range(Command, frontendArguments(C.Options));
  if (isRawInvocation(C.Options)) {
    // Whatever files its options name end up in a folder of their own.
    ScratchFolder Scratch;
    for (const std::string &Plugin : Tools.options().Plugins)
      Command.push_back("-fpass-plugin=" + Plugin);
    append_range(Command, Flags{"-o", "-", "-"});
    return classifyCompile(runProgram(
        Command, {.Seconds = Tools.options().Timeout, .Folder = Scratch.path()},
        C.Source));
  }
  std::string Text;
  if (!Path.empty()) {
    append_range(
        Command,
        Flags{"-iquote", sys::path::parent_path(absolutePath(Path)).str()});
    raw_string_ostream OS(Text);
    OS << "#line 1 \"";
    OS.write_escaped(Path) << "\"\n";
  }
  append_range(Command, Flags{"-o", "-", "-x", C.Format->Name.str(), "-"});
  Compiled Run = classifyCompile(runProgram(
      Command, {.Seconds = Tools.options().Timeout}, Text + C.Source));
  if (!Run.succeeded())
    return Run;
  Expected<Case> Parsed = parseCase(Run.Output, "Clang's output");
  if (!Parsed)
    return {.How = Compiled::Rejected,
            .Signature = toString(Parsed.takeError())};
  C.IR = std::move(Parsed->IR);
  C.Context = Parsed->Context;
  C.FromFrontend = true;
  C.Inputs.clear();
  return Run;
}
