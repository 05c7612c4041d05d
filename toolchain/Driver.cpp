//===- Driver.cpp - What a driver would run -------------------------------===//

#include "toolchain/Driver.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"
#include "toolchain/RecordedOptions.h"

using namespace llvm;
using namespace dissent;

Expected<std::vector<Flags>> dissent::askDriver(Flags Command,
                                                const ProcessLimits &Limits,
                                                std::string *Warnings) {
  Command.insert(Command.begin() + 1, "-###");
  ProcessResult Run = runProgram(Command, Limits);
  std::vector<Flags> Jobs;
  std::string Errors;
  for (StringRef Line : split(Run.Errors, '\n'))
    if (Line.starts_with(" \""))
      Jobs.push_back(splitFlags(Line));
    else if (Line.contains("error: "))
      Errors += Line.str() + "\n";
    else if (Line.contains("warning: ") && Warnings)
      *Warnings += Line.str() + "\n";
  if (!Run.succeeded() || !Errors.empty())
    return failure(Errors.empty() ? Command[0] + ": " + Run.describe()
                                  : StringRef(Errors).rtrim().str());
  return Jobs;
}

StringRef dissent::valueOf(ArrayRef<std::string> Job, StringRef Option) {
  for (size_t Index = Job.size(); Index-- > 1;)
    if (Job[Index - 1] == Option)
      return Job[Index];
  return "";
}

Flags dissent::valuesAfter(ArrayRef<std::string> Job, StringRef Prefix) {
  Flags Values;
  for (StringRef Word : Job)
    if (Word.consume_front(Prefix))
      Values.push_back(Word.str());
  return Values;
}

Flags dissent::prerequisitesIn(StringRef Rule) {
  Flags Names;
  for (StringRef Word : splitFlags(Rule.split(':').second))
    // With -MP, each header is a target too.
    if (Word = Word.trim(); !Word.empty() && !Word.ends_with(":"))
      Names.push_back(Word.str());
  return Names;
}

std::vector<Flags> dissent::groupOptions(ArrayRef<std::string> Words) {
  std::vector<Flags> Groups;
  for (const std::string &Word : Words) {
    bool IsValue =
        !Groups.empty() &&
        (!StringRef(Word).starts_with("-") ||
         (Groups.back().size() == 1 &&
          listsName("-mllvm -mmlir -X* -target-feature", Groups.back()[0])));
    (IsValue ? Groups.back() : Groups.emplace_back()).push_back(Word);
  }
  return Groups;
}

/// "O2" and so on.
static std::string levelOf(ArrayRef<std::string> Job) {
  std::string Level = "O0";
  for (const std::string &Ending : valuesAfter(Job, "-O"))
    Level = Ending.empty() || Ending == "g" ? "O1"
            : Ending == "fast"              ? "O3"
                                            : "O" + Ending;
  return Level;
}

Setup dissent::asTools(ArrayRef<std::string> Job) {
  std::string Level = levelOf(Job);
  Setup How{.Passes = "default<" + Level + ">",
            .LlcFlags = {isDigit(Level[1]) ? "-" + Level : "-O2"}};
  for (const Flags &Option : groupOptions(Job))
    if (Option[0] == "-mllvm" && Option.size() > 1)
      How.OptFlags.push_back(Option[1] == "-global-isel=1" ? "-global-isel"
                                                           : Option[1]);
  append_range(How.LlcFlags, How.OptFlags);
  if (valueOf(Job, "-mrelocation-model") == "pic")
    How.LlcFlags.emplace_back("-relocation-model=pic");
  return How;
}

/// The passes that Clang would run, without those of plugins; or "".
static std::string askPipeline(const Compiler &Tools, const Case &C,
                               Flags Options) {
  Case Empty = C.withSource("\n");
  Empty.Options.DriverFlags = std::move(Options);
  Flags Arguments = driverArguments(Tools.withoutPlugins(), Empty.Options);
  append_range(Arguments, Flags{"-mllvm", "-print-pipeline-passes", "-c"});
  Compiled Run = compileSource(Tools, Empty, Arguments);
  return Run.succeeded() && isASCII(Run.Output) &&
                 !StringRef(Run.Output).contains('\0')
             ? StringRef(Run.Output).trim().str()
             : "";
}

/// The pipeline of opt that does what \p Job does, given its \p Usual one; or
/// "".
static std::string choosePipeline(const Compiler &Tools, const Case &C,
                                  const Flags &Job, const Setup &Usual) {
  std::string Level = levelOf(Job);
  // Only a linker knows what no other object needs.
  if (!valuesAfter(Job, "-flto").empty())
    return "";
  // These options of LLVM go to opt too, and have the same effect there.
  Flags Plain = {"-" + Level};
  for (const std::string &Word : Usual.OptFlags)
    append_range(Plain, Flags{"-mllvm", Word});
  if (Plain == C.Options.DriverFlags)
    return Usual.Passes;
  std::string Own = askPipeline(Tools, C, C.Options.DriverFlags);
  if (Own == askPipeline(Tools, C, Plain))
    return Usual.Passes;

  // A plugin adds itself only to a pipeline that has a name, and the passes
  // that are not listed read profiles or need a runtime.
  Setup Spelled = Usual;
  Spelled.Passes = Own;
  return Tools.options().Plugins.empty() &&
                 findUnlisted({Spelled.Passes}, {}, Tools).empty() &&
                 !errorToBool(Tools.validate(Spelled, valueOf(Job, "-triple")))
             ? Spelled.Passes
             : "";
}

Error dissent::followDriver(const Compiler &Tools, Case &C) {
  Flags Command = {findClang(Tools)};
  append_range(Command, driverArguments(Tools, C.Options));
  // It would hide that a flag goes unused.
  erase(Command, "-w");
  append_range(Command, Flags{"-x", C.Format->Name.str(), "-"});
  std::string Warnings;
  Expected<std::vector<Flags>> Jobs = askDriver(Command, {}, &Warnings);
  if (!Jobs)
    return Jobs.takeError();
  for (StringRef Line : split(Warnings, '\n'))
    if (Line.contains("unused") || Line.contains("ignor") ||
        Line.contains("not supported"))
      return failure("--driver-flags: " + Line.split("warning: ").second);
  auto IsCompilation = [](const Flags &Job) {
    return is_contained(Job, "-cc1");
  };
  if (count_if(*Jobs, IsCompilation) != 1 || Jobs->size() < 2 ||
      !IsCompilation(Jobs->front()) || valueOf(Jobs->back(), "-o") != "a.out" ||
      is_contained(Jobs->back(), "-shared") || is_contained(Jobs->back(), "-r"))
    if (!Triple(valueOf(Jobs->empty() ? Flags() : Jobs->front(), "-triple"))
             .isGPU())
      return failure(
          "--driver-flags: they must make one program of this file, and "
          "leave its name to Dissent");

  Setup Own = asTools(Jobs->front());
  if (C.Options.Passes.empty()) {
    Own.Passes = choosePipeline(Tools, C, Jobs->front(), Own);
    if (Own.Passes.empty())
      Own = {.Passes = "verify", .LlcFlags = {"-O0"}};
    C.Options.Passes = Own.Passes;
  }
  // What is given for opt and llc themselves counts first.
  for (Flags Setup::*List : {&Setup::OptFlags, &Setup::LlcFlags}) {
    auto KeyOf = [](StringRef Word) {
      return Word.starts_with("-O") ? "O" : Word.ltrim('-').split('=').first;
    };
    Flags Given = C.Options.*List;
    for (const std::string &Word : Own.*List)
      if (!is_contained(map_range(Given, KeyOf), KeyOf(Word)))
        (C.Options.*List).push_back(Word);
  }
  return Error::success();
}
