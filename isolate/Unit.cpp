//===- Unit.cpp - One command of a build that runs LLVM -------------------===//

#include "isolate/Unit.h"
#include "program/Files.h"
#include "toolchain/Driver.h"

using namespace dissent;

void dissent::addOptions(Flags &Job, const Flags &More) {
  // A multicall binary takes the tool's name first.
  auto Mode =
      find_if(Job, [](StringRef Word) { return listsName("-cc1 -fc1", Word); });
  Job.insert(std::next(Mode), More.begin(), More.end());
}

void dissent::setValue(Flags &Job, StringRef Option, const std::string &Value) {
  for (size_t Index = 1; Index < Job.size(); ++Index)
    if (Job[Index - 1] == Option)
      Job[Index] = Value;
}

Flags dissent::withoutOptions(const Flags &Job, StringRef Names) {
  Flags Kept;
  for (size_t Index = 0; Index < Job.size(); ++Index)
    if (!listsName(Names, Job[Index]))
      Kept.push_back(Job[Index]);
    else
      Index += Job[Index] == "-mllvm";
  return Kept;
}

ProcessResult dissent::runJob(const Flags &Job, const std::string &Folder,
                              std::map<std::string, std::string> Environment) {
  return runProgram(Job, {.Seconds = 1e6,
                          .MemoryBytes = ProcessLimits::Unlimited,
                          .OutputBytes = ProcessLimits::Unlimited,
                          .Folder = Folder,
                          .Environment = std::move(Environment)});
}

std::optional<Unit> Unit::load(const std::string &Path) {
  std::optional<std::string> Text =
      expectedToOptional(readFile(Path + "/command"));
  if (!Text)
    return std::nullopt;
  auto Lists = cantFail(json::parse<std::vector<Flags>>(*Text));
  return Unit{
      Kind(std::stoi(Lists[0][0])), Path, Lists[0][1], Lists[1], Lists[2],
      std::stoi(Lists[0][2])};
}

void Unit::store() const {
  require(writeFile(file("command"),
                    printed(json::Value(std::vector<Flags>{
                        {utostr(Is), Folder, itostr(Step)}, Job, Products}))));
}

std::string Unit::name() const {
  return Is == Link    ? "the link of " + valueOf(Job, "-o").str()
         : Is == Crate ? "the crate " + valueOf(Job, "--crate-name").str()
                       : source();
}

bool Unit::leavesPassesToLinker() const {
  return Is == Source && !valuesAfter(Job, "-flto").empty();
}

std::string dissent::readWay(const Twine &Path, StringRef Default) {
  return StringRef(expectedToOptional(readFile(Path)).value_or(Default.str()))
      .trim()
      .str();
}

std::string Unit::way() const {
  return readWay(file("way"),
                 Is == Link ? AsBuilt.str() : readWay(workspaceFile("way")));
}

void Unit::setWay(StringRef Way) const {
  require(writeFile(file("way"), Way.str() + "\n"));
}

ProcessResult Unit::compile(const Flags &More, const std::string &Output,
                            bool WithPlugins) const {
  return runJob(command(More, Output, WithPlugins), Folder);
}

Flags Unit::command(const Flags &More, const std::string &Output,
                    bool WithPlugins) const {
  Flags Command = withoutOptions(
      Job, WithPlugins ? "-Werror -fmodule-output=*"
                       : "-Werror -fmodule-output=* -fpass-plugin=*");
  if (is_contained(More, "-emit-llvm-bc"))
    Command = withoutOptions(Command, "-emit-obj -emit-llvm-bc");
  setValue(Command, "-o", Output);
  setValue(Command, "-dependency-file", "/dev/null");
  addOptions(Command, More);
  // What a precompiled header was made of may have been generated anew.
  if (!isFortran())
    addOptions(Command, {"-fno-validate-pch"});
  return Command;
}
