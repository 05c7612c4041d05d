//===- Flang.cpp - From Fortran to a program that runs --------------------===//

#include "toolchain/Flang.h"

using namespace dissent;

static constexpr double RunSeconds = 5;
static constexpr uint64_t MaxOutput = uint64_t(64) << 20;

std::string dissent::findFlang(const Toolchain &Tools) {
  std::string Path = Tools.tool("flang");
  return Path.empty() ? Tools.tool("flang-new") : Path;
}

std::vector<Flags> dissent::flangCommands(const Setup &How, StringRef Input) {
  Flags Driver = {"flang"};
  append_range(Driver,
               How.DriverFlags.empty() ? Flags{"-O3"} : How.DriverFlags);
  std::string File = Input.str();
  if (How.FirPasses.empty() && !Input.ends_with(".fir")) {
    append_range(Driver, Flags{File, "-o", "program"});
    return {Driver};
  }
  std::vector<Flags> Commands;
  if (!How.FirPasses.empty()) {
    Commands = {{"flang", "-fc1", "-emit-hlfir", File, "-o", "lowered.fir"},
                {"fir-opt", "lowered.fir", "-o", "optimized.fir"}};
    for (StringRef Pass : split(How.FirPasses, ','))
      Commands.back().push_back("--" + Pass.str());
    File = "optimized.fir";
  }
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
  return !How.FirPasses.empty()    ? How.FirPasses
         : How.DriverFlags.empty() ? "-O3"
                                   : join(How.DriverFlags, " ");
}

Compiled FortranBuild::runCommands(ArrayRef<Flags> Commands) const {
  ProcessLimits Limits = Tools.limits();
  Limits.Folder = Limits.Environment["TMPDIR"] = Scratch.path();
  std::string Said;
  for (Flags Command : Commands) {
    std::string Name = Command.front();
    Command.front() = Name == "flang"      ? findFlang(Tools)
                      : Name == "gfortran" ? findProgram(StringRef(Name))
                                           : Tools.tool(Name);
    if (Command.front().empty())
      return {.How = Compiled::Rejected,
              .Signature = Name + " is not installed"};
    Compiled Run = classifyCompile(runProgram(Command, Limits));
    if (!Run) {
      if (Name == "fir-opt")
        Run.Pass = Name;
      return Run;
    }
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
  Flags Command = {"gfortran",  "-w", "-ffree-line-length-none",
                   "input.f90", "-o", "program"};
  append_range(Command, Options);
  Compiled Run = runCommands(Command);
  if (!Run)
    Run.How = Compiled::Rejected;
  return Run;
}

std::string FortranBuild::hlfir(StringRef Source) const {
  Scratch.write("input.f90", Source);
  if (!runCommands(Flags{"flang", "-fc1", "-emit-hlfir", "input.f90", "-o",
                         "lowered.fir"}))
    return "";
  return expectedToOptional(readFile(Scratch.file("lowered.fir"))).value_or("");
}

ProcessResult FortranBuild::run() const {
  return runProgram({"./program"},
                    {.Seconds = RunSeconds,
                     .OutputBytes = MaxOutput,
                     .Confined = true,
                     .Folder = Scratch.path(),
                     .Environment = {{PerturbName.str(), PerturbByte.str()},
                                     {"FORT_FMT_RECL", "1000000"}}});
}
