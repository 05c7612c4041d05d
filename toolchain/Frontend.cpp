//===- Frontend.cpp - Clang, as a case's user calls it --------------------===//

#include "toolchain/Frontend.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Portability.h"
#include "toolchain/fortran/Flang.h"

using namespace llvm;
using namespace dissent;

std::string dissent::csmithIncludeFolder() {
  static const std::string Found = [] {
    std::string Csmith = findProgram(StringRef("csmith"));
    std::string Root =
        sys::path::parent_path(sys::path::parent_path(Csmith)).str();
    // Debian's, that of `make install` with and without a version, and a build
    // folder.
    Flags Folders = listFolder(Root + "/include");
    erase_if(Folders, [](StringRef Path) {
      return !sys::path::filename(Path).starts_with("csmith");
    });
    append_range(Folders, Flags{Root + "/include", Root + "/runtime"});
    for (const std::string &Folder : Folders)
      if (!Csmith.empty() && sys::fs::exists(Folder + "/csmith.h"))
        return Folder;
    return std::string();
  }();
  return Found;
}

std::string dissent::findClang(const Compiler &Tools) {
  if (std::string Own = Tools.tool("clang"); !Own.empty())
    return Own;
  return sys::fs::can_execute(DISSENT_LLVM_BIN "/clang") ? DISSENT_LLVM_BIN
             "/clang"
                                                         : "";
}

bool dissent::isSystemHeader(StringRef Path) {
  return listsName("/usr/include/* /usr/lib/* /usr/lib64/* /usr/bin/* "
                   "/usr/local/include/*",
                   Path) ||
         Path.contains("/lib/clang/") || Path.contains("/include/c++/") ||
         Path.contains("/sysroot/usr/");
}

bool dissent::hasCxx(const Case &C) {
  return C.Format->Name == "c++" ||
         any_of(C.Companions, [](const Companion &Other) {
           return Other.Format->Name == "c++";
         });
}

Flags dissent::driverArguments(const Compiler &Tools, const Setup &How) {
  Flags Arguments;
  if (!isRawInvocation(How)) {
    Arguments = {"-O3", "-w", "-fno-crash-diagnostics",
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
    for (StringRef Feature : split(How.Features, ','))
      if (!Feature.empty())
        append_range(Arguments, Flags{"-Xclang", "-target-feature", "-Xclang",
                                      (isAlnum(Feature.front()) ? "+" : "") +
                                          Feature.str()});
    if (std::string Folder = csmithIncludeFolder(); !Folder.empty())
      append_range(Arguments, Flags{"-idirafter", Folder});
  }
  // The command line's plugins are among those of Tools, and no others may
  // load.
  copy_if(How.DriverFlags, std::back_inserter(Arguments),
          [](StringRef Word) { return !Word.starts_with("-fpass-plugin="); });
  for (const std::string &Plugin : Tools.options().Plugins)
    Arguments.push_back("-fpass-plugin=" + Plugin);
  return Arguments;
}

Flags dissent::frontendArguments(const Compiler &Tools, const Setup &How,
                                 bool Optimized) {
  if (isRawInvocation(How))
    return driverArguments(Tools, How);
  // A plugin is built for the tested LLVM, which may have no Clang.
  Flags Arguments =
      driverArguments(Optimized ? Tools : Tools.withoutPlugins(), How);
  // Call the C library by its public names, not through glibc's macros.
  append_range(Arguments, Flags{"-D__NO_INLINE__", "-D__NO_CTYPE",
                                "-U_FORTIFY_SOURCE", "-emit-llvm", "-c"});
  if (!Optimized)
    append_range(Arguments, Flags{"-Xclang", "-disable-llvm-passes"});
  return Arguments;
}

/// Adds the source of \p C to \p Command, and runs that. \p Others follow it.
static Compiled runOnSource(const Compiler &Tools, const Case &C, Flags Command,
                            const Flags &Others = {}) {
  if (Command[0].empty())
    return {.How = Compiled::Missing,
            .Signature = "the compiler is not installed"};
  // Two builds must not differ in __TIME__.
  ProcessLimits Limits{.Seconds = Tools.options().Timeout,
                       .Environment = {{"SOURCE_DATE_EPOCH", "0"}}};
  // Whatever files a script's options name end up in a folder of their own.
  std::optional<ScratchFolder> Scratch;
  std::string Text;
  if (isRawInvocation(C.Options)) {
    Limits.Folder = Scratch.emplace().path();
  } else if (!C.Path.empty()) {
    append_range(
        Command,
        Flags{"-iquote", sys::path::parent_path(absolutePath(C.Path)).str()});
    raw_string_ostream OS(Text);
    OS << "#line 1 \"";
    OS.write_escaped(C.Path) << "\"\n";
  }
  append_range(Command, Flags{"-x", C.Format->Name.str(), "-"});
  append_range(Command, Others);
  return classifyCompile(runProgram(Command, Limits, Text + C.Source));
}

Compiled dissent::compileSource(const Compiler &Tools, const Case &C,
                                Flags Arguments) {
  Arguments.insert(Arguments.begin(), findClang(Tools));
  append_range(Arguments, Flags{"-o", "-"});
  return runOnSource(Tools, C, std::move(Arguments));
}

Error dissent::checkStaysInFolder(const Compiler &Tools, const Case &C,
                                  const Setup &Given) {
  if (C.Source.empty() || C.Path.empty())
    return Error::success();
  if (!C.Format->ThroughClang) {
    Error E = FortranBuild(Tools).checkStandsAlone(C.Source);
    return E ? failure(C.Path + ": " + toString(std::move(E))) : std::move(E);
  }
  auto Preprocess = [&](const Case &File, const Setup &How, const char *Mode) {
    Flags Arguments = driverArguments(Tools.withoutPlugins(), How);
    append_range(Arguments, Flags{"-E", Mode});
    return compileSource(Tools, File, Arguments);
  };
  Case Empty = C.withSource("\n");
  Empty.Path.clear();
  Empty.Options = {.DriverFlags = Given.DriverFlags,
                   .Triple = C.Options.Triple};
  std::string Said = Preprocess(Empty, Empty.Options, "-v").Diagnostic;
  Flags Folders = {realPath(sys::path::parent_path(absolutePath(C.Path)))};
  for (StringRef Line : split(StringRef(Said)
                                  .split("search starts here:")
                                  .second.split("End of search list")
                                  .first,
                              '\n'))
    if (std::string Folder = Line.starts_with(" ") ? realPath(Line.trim()) : "";
        !Folder.empty())
      Folders.push_back(Folder);

  // A rule for make. A name that it garbles is no file, and so is refused.
  Compiled Rule = Preprocess(C, C.Options, "-M");
  if (!Rule.succeeded())
    return failure(C.Path + ": " + Rule.Signature);
  for (const std::string &Name : prerequisitesIn(Rule.Output))
    if (std::string Real = realPath(Name);
        none_of(Folders, [&](const std::string &Folder) {
          return Real.starts_with(Folder + "/");
        }))
      return failure(C.Path + " reads " + Name +
                     ", which is outside its folder; to allow that, give -I "
                     "in --driver-flags");
  return Error::success();
}

Compiled dissent::buildSource(const Compiler &Tools, const Case &C,
                              Flags Driver, const Flags &Objects,
                              const std::string &Output) {
  Flags Others;
  for (const Companion &Other : C.Companions)
    append_range(
        Others,
        Flags{"-x",
              Other.Format == &irFormat() ? "ir" : Other.Format->Name.str(),
              absolutePath(Other.Path)});
  append_range(Others, Flags{"-x", "none", "-o", Output});
  append_range(Others, Objects);
  // A library must follow its users.
  copy_if(Driver, std::back_inserter(Others), [](StringRef Word) {
    return Word.starts_with("-l") && Word.size() > 2;
  });
  if (hasCxx(C) && !is_contained(Driver, "-stdlib=libc++"))
    Others.emplace_back("-lstdc++");
  else if (hasCxx(C))
    Others.emplace_back("-lc++");
  if (!is_contained(Driver, "-nostdlib"))
    Others.emplace_back("-lm");
  return runOnSource(Tools, C, std::move(Driver), Others);
}

static Compiled rejected(Error Why) {
  return {.How = Compiled::Rejected, .Signature = toString(std::move(Why))};
}

Compiled dissent::lowerSource(const Compiler &Tools, const Case &C,
                              bool Optimized, LLVMContext &Context,
                              std::unique_ptr<Module> &Result) {
  auto Lower = [&](const Case &File, std::unique_ptr<Module> &Into) {
    Compiled Run =
        File.IR && File.Source.empty()
            ? Compiled{.Output = writeBitcode(*File.IR)}
            : compileSource(Tools, File,
                            frontendArguments(Tools, C.Options, Optimized));
    if (!Run.succeeded())
      return Run;
    if (Error E = parseVerifiedModule(Run.Output, Context, "Clang's output")
                      .moveInto(Into))
      return Tools.can(Capability::SameIR)
                 ? rejected(std::move(E))
                 : Compiled{.How = Compiled::Unreadable,
                            .Signature =
                                formatv("the linked LLVM cannot read what "
                                        "Clang {0} wrote: {1}",
                                        Tools.version(),
                                        StringRef(toString(std::move(E)))
                                            .split('\n')
                                            .first)};
    return Run;
  };
  Compiled Run = Lower(C, Result);
  for (const Companion &Other : C.Companions) {
    if (!Run.succeeded())
      break;
    Expected<Case> File = readCase(Other.Path, C.Options.Triple);
    if (!File)
      return rejected(File.takeError());
    std::unique_ptr<Module> Part;
    if ((Run = Lower(*File, Part)).succeeded())
      if (Error E = linkInto(*Result, std::move(Part)))
        return rejected(std::move(E));
  }
  return Run;
}

Compiled dissent::runFrontend(const Compiler &Tools, Case &C) {
  if (isRawInvocation(C.Options))
    return compileSource(Tools, C, frontendArguments(Tools, C.Options));
  auto Context = std::make_shared<LLVMContext>();
  std::unique_ptr<Module> Lowered;
  Compiled Run = lowerSource(Tools, C, /*Optimized=*/false, *Context, Lowered);
  // Our own Clang can still say what the source means.
  if (Run.How == Compiled::Unreadable &&
      findInSource(Tools, C, CompilerQuestions).empty())
    if (Compiled Own = lowerSource(require(Compiler::open({})), C,
                                   /*Optimized=*/false, *Context, Lowered);
        Own.succeeded())
      Run = std::move(Own);
  if (!Run.succeeded())
    return Run;
  C.Inputs.clear();
  C.IR = std::move(Lowered);
  C.Context = Context;
  C.FromFrontend = true;
  return Run;
}
