//===- FuzzProject.cpp - The seeds for dissent fuzz -p --------------------===//

#include "cli/Common.h"
#include "cli/Progress.h"
#include "generators/RealCode.h"
#include "languages/c/Project.h"
#include "toolchain/process/Workers.h"
#include "llvm/Support/xxhash.h"

using namespace dissent;

/// Writes the functions of \p Command that can be mutated to \p Folder, and
/// gives a line for each of the user's functions.
static Expected<std::string> writeSeeds(CompileCommand &Command,
                                        const Flags &More,
                                        const Compiler &Tools,
                                        const std::string &Folder) {
  Expected<Case> C = loadFromProject(Command, More, Tools);
  if (!C || !C->IR)
    return C ? failure("Clang gives no IR") : C.takeError();
  Case Source = C->withSource(C->Source);
  erase(Source.Options.DriverFlags, "-gline-tables-only");
  // At -O0, Clang would forbid all optimization.
  Source.Options.DriverFlags.emplace_back("-O2");
  Expected<RealCode::Pieces> Pieces = RealCode(Tools).cut(Source);
  if (!Pieces)
    return Pieces.takeError();
  std::string Lines;
  for (const OwnFunction &F : takeOwnFunctions(*C, Tools)) {
    auto Piece = find_if(
        *Pieces, [&](const auto &Each) { return Each.first == F.Name; });
    if (Piece != Pieces->end())
      require(writeFile(
          formatv("{0}/{1:x-16}.bc", Folder, xxh3_64bits(F.File + F.Name)),
          Piece->second));
    Lines +=
        (Piece == Pieces->end() ? "unused " : "used   ") + F.place() + "\n";
  }
  return Lines;
}

Flags dissent::seedsOfProject(const CommandLine &Given, double Deadline) {
  std::vector<CompileCommand> Commands = commandsOf(Given);
  Compiler Tools = compilerOf(Given).withoutPlugins();
  Flags More = setupOf(Given).DriverFlags;
  std::string Folder = absolutePath(Given.Output + "/project");
  require(makeFolder(Folder));
  for (const std::string &Old : listFolder(Folder))
    if (Old.ends_with(".bc"))
      std::ignore = sys::fs::remove(Old);
  std::set<std::string> Functions;
  size_t Done = 0;
  Progress Line;
  runInWorkers(
      Commands.size(), jobsOf(Given), /*Seconds=*/0, Deadline,
      [&](size_t Index) {
        std::string Lines;
        if (Error E = writeSeeds(Commands[Index], More, Tools, Folder)
                          .moveInto(Lines))
          warn(Commands[Index].File + ": " + toString(std::move(E)));
        return Lines;
      },
      [&](size_t, const ProcessResult &Ended) {
        for (StringRef Each : split(Ended.Output, '\n'))
          if (!Each.empty())
            Functions.emplace(Each);
        Line.show(
            formatv("{0} of {1} files are read", ++Done, Commands.size()));
      });
  Line.clear();
  require(writeFile(Folder + "/functions.txt",
                    join(reverse(Functions), "\n") + "\n"));
  Flags Seeds = programsIn(Folder);
  if (Seeds.empty())
    giveUp("no function of " + Given.Project +
           " is small enough to mutate, and can run alone");
  outs() << formatv(
      "Mutating {0} of the {1} functions in {2} of {3} files; "
      "{4}/functions.txt says which. "
      "The others are too small, too large, or do not run on sampled inputs.\n",
      Seeds.size(), Functions.size(), Done, Commands.size(), Folder);
  return Seeds;
}
