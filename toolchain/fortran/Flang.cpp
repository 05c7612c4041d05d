//===- Flang.cpp - From Fortran to a program that runs --------------------===//

#include "toolchain/fortran/Flang.h"
#include "toolchain/Sanitizers.h"
#include "llvm/Support/Regex.h"

using namespace dissent;

static constexpr double RunSeconds = 5;
static constexpr uint64_t MaxOutput = uint64_t(64) << 20;

std::string dissent::findFlang(const Compiler &Tools) {
  std::string Path = Tools.tool("flang");
  return Path.empty() ? Tools.tool("flang-new") : Path;
}

Flags dissent::flangOptions(const Setup &How) {
  return How.DriverFlags.empty() ? Flags{"-O3"} : How.DriverFlags;
}

std::vector<Flags> dissent::flangCommands(const Setup &How, StringRef Input) {
  Flags Driver = {"flang"};
  append_range(Driver, flangOptions(How));
  std::string File = Input.str();
  if (How.FirPasses.empty() && !Input.ends_with(".fir")) {
    append_range(Driver, Flags{File, "-o", "program"});
    return {Driver};
  }
  std::vector<Flags> Commands;
  if (!Input.ends_with(".fir"))
    Commands.push_back({"flang", "-fc1", "-emit-hlfir",
                        std::exchange(File, "lowered.fir"), "-o",
                        "lowered.fir"});
  Commands.push_back(
      {"fir-opt", std::exchange(File, "optimized.fir"), "-o", "optimized.fir"});
  for (StringRef Pass : split(How.FirPasses, ','))
    if (!Pass.empty())
      Commands.back().push_back("--" + Pass.str());
  // Given HLFIR, Flang would start with inline-elementals, which is only right
  // before the passes that turn assignments into loops.
  append_range(Commands.back(),
               Flags{"--lower-hlfir-ordered-assignments",
                     "--lower-hlfir-intrinsics", "--bufferize-hlfir",
                     "--convert-hlfir-to-fir"});
  // The driver does not take FIR, and the front end takes few of its options.
  Commands.push_back({"flang", "-fc1", "-emit-obj", "-mrelocation-model", "pic",
                      "-pic-level", "2", "-pic-is-pie", File, "-o",
                      "program.o"});
  copy_if(Driver, std::back_inserter(Commands.back()),
          [](StringRef Word) { return Word.starts_with("-O"); });
  Commands.push_back({"flang", "program.o", "-o", "program"});
  return Commands;
}

Setup dissent::atFlangLevel(const Setup &How, StringRef Level) {
  Setup Plain{.DriverFlags = How.DriverFlags};
  erase_if(Plain.DriverFlags,
           [](StringRef Word) { return Word.starts_with("-O"); });
  Plain.DriverFlags.push_back(Level.str());
  return Plain;
}

std::string dissent::describeFlangSetup(const Setup &How) {
  return How.FirPasses.empty() ? join(flangOptions(How), " ") : How.FirPasses;
}

std::string FortranBuild::withoutFolder(StringRef Text) const {
  SmallVector<StringRef> Parts;
  Text.split(Parts, Scratch.path() + "/");
  return join(Parts, "");
}

Compiled FortranBuild::runCommands(ArrayRef<Flags> Commands) const {
  ProcessLimits Limits = Tools.limits();
  Limits.Folder = Limits.Environment["TMPDIR"] = Scratch.path();
  std::string Said;
  for (Flags Command : Commands) {
    IsInstrumented = any_of(Command, [](StringRef Word) {
      return Word.starts_with("-fsanitize=");
    });
    std::string Name = Command.front();
    Command.front() = Name == "flang"      ? findFlang(Tools)
                      : Name == "gfortran" ? findProgram(StringRef(Name))
                                           : Tools.tool(Name);
    if (Command.front().empty())
      return {.How = Compiled::Missing,
              .Signature = Name + " is not installed"};
    ProcessResult Ended = runProgram(Command, Limits);
    Ended.Errors = withoutFolder(Ended.Errors);
    Compiled Run = classifyCompile(std::move(Ended));
    if (!Run.succeeded())
      return Run;
    Said += Run.Diagnostic;
  }
  return {.Diagnostic = Said};
}

Compiled FortranBuild::checkSyntax(StringRef Source, const Setup &How) const {
  Scratch.write("input.f90", Source);
  Flags Command = {"flang", "-fsyntax-only", "input.f90"};
  append_range(Command, How.DriverFlags);
  return runCommands(Command);
}

Compiled FortranBuild::withFlang(StringRef Source, const Setup &How) const {
  ScopedTimer Timer(compilerSeconds());
  Scratch.write("input.f90", Source);
  return runCommands(flangCommands(How, "input.f90"));
}

Compiled FortranBuild::fromFir(StringRef Fir) const {
  Scratch.write("input.fir", Fir);
  return runCommands(flangCommands({.DriverFlags = {"-O0"}}, "input.fir"));
}

Compiled FortranBuild::withGfortran(StringRef Source,
                                    const Flags &Options) const {
  Scratch.write("input.f90", Source);
  // The two compilers cannot read each other's module files.
  for (const std::string &Path : listFolder(Scratch.path()))
    if (StringRef(Path).ends_with(".mod"))
      std::ignore = sys::fs::remove(Path);
  Flags Command = {"gfortran", "-ffree-line-length-none", "input.f90", "-o",
                   "program"};
  append_range(Command, Options);
  Compiled Run = runCommands(Command);
  if (!Run.succeeded())
    Run.How = Compiled::Rejected;
  return Run;
}

Compiled FortranBuild::fromLlvmIR(StringRef IR, const Setup &How) const {
  Scratch.write("input.ll", IR);
  return runCommands(flangCommands(How, "input.ll"));
}

std::string FortranBuild::emit(StringRef Source, Flags Command) const {
  Scratch.write("input.f90", Source);
  append_range(Command, Flags{"input.f90", "-o", "emitted"});
  if (!runCommands(Command).succeeded())
    return "";
  return expectedToOptional(readFile(Scratch.file("emitted"))).value_or("");
}

Error FortranBuild::checkStandsAlone(StringRef Source) const {
  std::string Flang = findFlang(Tools);
  if (Flang.empty())
    return Error::success();
  std::string Text = emit(Source, {"flang", "-E"});
  if (Text.empty())
    return failure("Flang cannot preprocess it");
  auto Outside = [](StringRef Name) {
    return failure("it reads " + Name + ", which is outside its folder");
  };
  // The preprocessor leaves INCLUDE lines, and drops those that need -fopenmp.
  Regex Include("include[ \t0-9_]*['\"]([^'\"]*/[^'\"]*)",
                Regex::IgnoreCase | Regex::Newline);
  if (SmallVector<StringRef, 2> Match;
      Include.match(Source, &Match) || Include.match(Text, &Match))
    return Outside(Match[1]);
  std::string Own =
      realPath(sys::path::parent_path(realPath(Flang)) + "/../include");
  for (StringRef Line : split(Text, '\n'))
    if (Line.consume_front("#line \""))
      if (StringRef Name = Line.rsplit('"').first;
          Name != "./input.f90" &&
          (Own.empty() || !realPath(Name).starts_with(Own + "/")))
        return Outside(Name);
  return Error::success();
}

std::string FortranBuild::hlfir(StringRef Source) const {
  // The functions come first. The tables of a derived type fill megabytes.
  std::string Text = emit(Source, {"flang", "-fc1", "-emit-hlfir"});
  return Text.substr(0, Text.find("\n  fir.global"));
}

std::string FortranBuild::llvmIR(StringRef Source, const Setup &How) const {
  Flags Command = {"flang",      "-O3",    "-S",
                   "-emit-llvm", "-mllvm", "-opt-bisect-limit=0"};
  append_range(Command, How.DriverFlags);
  return emit(Source, Command);
}

ProcessResult FortranBuild::run(const Launch &Start) const {
  Flags Command = {"./program"};
  append_range(Command, Start.Arguments);
  ProcessLimits Limits{.Seconds = RunSeconds,
                       .OutputBytes = MaxOutput,
                       .Confined = true,
                       .Folder = Scratch.path(),
                       .Environment = {{PerturbName.str(), PerturbByte.str()},
                                       {"FORT_FMT_RECL", "1000000"}}};
  if (IsInstrumented)
    admitSanitizers(Limits);
  return runProgram(Command, Limits, Start.StandardInput);
}
