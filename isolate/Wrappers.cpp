//===- Wrappers.cpp - What stands in for a build's compilers --------------===//
//
// A build must not notice them. So whatever the way, a compilation succeeds or
// fails as it would have, and prints the same warnings.
//
//===----------------------------------------------------------------------===//

#include "isolate/Wrappers.h"
#include "isolate/Lookahead.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/Sanitizers.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Program.h"
#include <filesystem>

using namespace dissent;

/// Where CMake, Meson, Autoconf and Rust's build scripts try out a compiler.
static constexpr StringLiteral ProbePlaces[] = {
    "/CMakeScratch/",     "/CMakeTmp",      "/CompilerIdC",
    "/CompilerIdFortran", "/_CMakeLTOTest", "/meson-private/",
    "/conftest.",         "/flag_check.",   "/detect_compiler_family."};

static bool isProbe(const Flags &Command) {
  std::string Here = absolutePath(".") + "/";
  return any_of(drop_begin(Command), [&](const std::string &Word) {
    return !Word.starts_with("-") && any_of(ProbePlaces, [&](StringRef Place) {
      return StringRef(Here + Word).contains(Place);
    });
  });
}

/// With our own streams.
static int runAsGiven(const Flags &Command) {
  int Status = sys::ExecuteAndWait(
      Command[0], SmallVector<StringRef>(Command.begin(), Command.end()));
  return Status < 0 ? 1 : Status;
}

static int statusOf(const ProcessResult &Run) {
  return Run.How == ProcessResult::Exited ? Run.Code : 1;
}

static void remember(Unit Own, Flags Products) {
  const char *Step = std::getenv(StepVariable.data());
  if (!Step || !to_integer(Step, Own.Step))
    return;
  for (const std::string &Each : Products)
    Own.Products.push_back(absolutePath(Each));
  Own.store();
}

static const SanitizerSet *findSet(StringRef Way,
                                   StringLiteral SanitizerSet::*Field) {
  const auto *Set = find_if(SanitizerSets, [&](const SanitizerSet &Own) {
    return Own.*Field == Way;
  });
  return Set == std::end(SanitizerSets) ? nullptr : Set;
}

// A link or a crate.

/// Runs \p Own with the options of LLVM that its way calls for. \p Pass puts
/// one into its command. What a trial prints is kept.
static int runWithLimit(const Unit &Own,
                        function_ref<void(Flags &, const std::string &)> Pass,
                        Flags Serial) {
  std::string Way = Own.way();
  if (Way == AsBuilt || findSet(Way, &SanitizerSet::Cure))
    return runAsGiven(Own.Job);
  auto With = [&](const Flags &Options) {
    // A cache would answer for the passes.
    Flags Command = withoutOptions(
        Own.Job, "--thinlto-cache-dir=* -plugin-opt=cache-dir=*");
    for (const std::string &Option : Options)
      Pass(Command, Option);
    return Command;
  };
  if (Way != OnTrial)
    return runAsGiven(
        With({"-opt-bisect-limit=0", "-opt-bisect-verbose=false"}));
  ProcessResult Run =
      runTrial(Own, splitFlags(require(readFile(Own.file("options")))),
               valueOf(Own.Job, "--out-dir").str(),
               [&](const Flags &Options, const std::string &Folder) {
                 Flags Command = With(Options);
                 setValue(Command, "--out-dir", Folder);
                 // The passes of several threads would be counted in any order.
                 append_range(Command, Serial);
                 return Command;
               });
  require(writeFile(Own.file("errors"), Run.Errors));
  require(writeFile(Own.file("output"),
                    StringRef(Run.Output).take_front(MaxFileSize)));
  for (StringRef Line : split(StringRef(Run.Errors).rtrim(), '\n'))
    if (!Line.empty() && !Line.starts_with("BISECT: "))
      errs() << Line << '\n';
  return statusOf(Run);
}

static int wrapLink(const Unit &Own) {
  require(makeFolder(Own.Path));
  if (std::string Way = Own.way(); Way == KeptFailing || Way == KeptPassing) {
    std::error_code Failed;
    std::filesystem::copy_file(
        Own.file(Way), valueOf(Own.Job, "-o").str(),
        std::filesystem::copy_options::overwrite_existing, Failed);
    return Failed ? runAsGiven(Own.Job) : 0;
  }
  int Status = runWithLimit(Own,
                            [](Flags &Command, const std::string &Option) {
                              Command.push_back("-plugin-opt=" + Option);
                            },
                            {"-plugin-opt=jobs=1"});
  if (!Status)
    remember(Own, {valueOf(Own.Job, "-o").str()});
  return Status;
}

static int wrapRustc(Unit Own) {
  const Flags &Command = Own.Job;
  auto Source =
      find_if(Command, [](StringRef Word) { return Word.ends_with(".rs"); });
  std::string Name = valueOf(Command, "--crate-name").str();
  if (Source == Command.end() || Name.starts_with("build_script_") ||
      valueOf(Command, "--crate-type") == "proc-macro" ||
      !valuesAfter(Command, "--print").empty() ||
      any_of(valuesAfter(Command, "--emit="), [](StringRef Kinds) {
        return !Kinds.contains("link") && !Kinds.contains("obj");
      }))
    return runAsGiven(Command);
  if (Name.empty()) {
    Name = sys::path::stem(*Source);
    std::ranges::replace(Name, '-', '_');
  }
  require(makeFolder(Own.Path));
  int Status = runWithLimit(Own,
                            [](Flags &Words, const std::string &Option) {
                              Words.push_back("-Cllvm-args=" + Option);
                            },
                            {"-Zno-parallel-backend"});
  Flags Products = {valueOf(Command, "-o").str()};
  for (const std::string &Suffix : valuesAfter(Command, "extra-filename="))
    for (const std::string &Path : listFolder(valueOf(Command, "--out-dir")))
      if (sys::path::filename(Path).contains(Name + Suffix))
        Products.push_back(Path);
  if (!is_contained(Command, "--crate-name"))
    append_range(Own.Job, Flags{"--crate-name", Name});
  if (!Status)
    remember(Own, Products);
  return Status;
}

// A source file.

static bool makesObject(const Flags &Job) {
  return (is_contained(Job, "-cc1") || is_contained(Job, "-fc1")) &&
         Job.back() != "-" &&
         (is_contained(Job, "-emit-obj") ||
          (is_contained(Job, "-emit-llvm-bc") &&
           !valuesAfter(Job, "-flto").empty())) &&
         valueOf(Job, "-o") != "-" && sys::fs::is_regular_file(Job.back());
}

namespace {
class SourceCompilation {
public:
  SourceCompilation(Unit Given, const Flags &Command)
      : Own(std::move(Given)), Command(Command) {}

  int run();
  /// Commands for the wrapper that end it, if they find the object that is
  /// wanted. Empty if there is more to make than the object.
  std::string writeReplay() const;

private:
  Flags inputs() const;
  /// For its objects, while its inputs are as they are now.
  std::string cacheFolder() const;
  /// It also writes a module, which other files read.
  bool writesModule() const {
    return Own.isFortran() || !valuesAfter(Own.Job, "-fmodule-output=").empty();
  }
  int compileAsBuilt();
  bool compileBy(Flags Driver, const Flags &More) const;
  int compileUnoptimized() const;

  Unit Own;
  const Flags &Command;
  std::string Way = Own.way(), Output = valueOf(Own.Job, "-o").str(),
              Dependencies = valueOf(Own.Job, "-dependency-file").str();
};
} // namespace

Flags SourceCompilation::inputs() const {
  Flags Paths = {Own.source()};
  copy_if(
      prerequisitesIn(
          expectedToOptional(readFile(Own.file("dependencies"))).value_or("")),
      std::back_inserter(Paths), [](StringRef Path) {
        return !isSystemHeader(Path) && !Path.ends_with("pch") &&
               !Path.ends_with(".pcm");
      });
  return Paths;
}

std::string SourceCompilation::cacheFolder() const {
  MD5 Sum;
  for (const std::string &Path : inputs())
    Sum.update(expectedToOptional(readFile(Path)).value_or(""));
  return Own.file(Sum.final().digest());
}

int SourceCompilation::compileAsBuilt() {
  Flags Job = Own.Job;
  if (Dependencies.empty() && !Own.isFortran())
    addOptions(Job, {"-dependency-file", Own.file("dependencies"), "-MT",
                     "object", "-sys-header-deps"});
  ProcessResult Run = runJob(Job);
  outs() << Run.Output;
  errs() << Run.Errors;
  if (!Run.succeeded())
    return statusOf(Run);
  std::ignore = sys::fs::copy_file(Dependencies, Own.file("dependencies"));
  std::string Cache = cacheFolder();
  require(makeFolder(Cache));
  require(writeFile(Cache + "/messages", Run.Errors));
  std::ignore = sys::fs::copy_file(Output, Cache + "/" + AsBuilt + ".o");
  return 0;
}

/// With the command that \p Driver makes of the user's options and \p More.
bool SourceCompilation::compileBy(Flags Driver, const Flags &More) const {
  append_range(Driver, drop_begin(Command));
  append_range(Driver, More);
  for (Flags &Job :
       expectedToOptional(askDriver(Driver)).value_or(std::vector<Flags>()))
    if (makesObject(Job) && Job.back() == Own.source()) {
      setValue(Job, "-o", Output);
      return runJob(Job).succeeded();
    }
  return false;
}

int SourceCompilation::compileUnoptimized() const {
  Flags Job = withoutOptions(
      Own.Job, "-O* -mllvm -fpass-plugin=* -vectorize-* -Werror*");
  // Devirtualization is right only if the linker sees every class.
  if (!is_contained(Job, "-fwhole-program-vtables")) {
    Job =
        withoutOptions(Job, "-flto* -ffat-lto-objects -emit-llvm-bc -emit-obj");
    addOptions(Job, {"-emit-obj"});
  }
  addOptions(Job, {"-O0", "-w"});
  // A precompiled header is still built at the user's level.
  if (!Own.isFortran())
    addOptions(Job, {"-fno-validate-pch"});
  return runAsGiven(Job);
}

int SourceCompilation::run() {
  require(makeFolder(Own.Path));
  // With sanitizers, the command at hand is not the user's.
  bool IsNew = !findSet(Way, &SanitizerSet::Name) &&
               (!sys::fs::exists(cacheFolder() + "/messages") ||
                (writesModule() && (Way == AsBuilt || Way == OnTrial)));
  if (int Status = IsNew ? compileAsBuilt() : 0)
    return Status;
  std::string Cache = cacheFolder(),
              Object = (Way == OnTrial ? Own.Path : Cache) + "/" + Way + ".o";
  if (!IsNew)
    errs() << expectedToOptional(readFile(Cache + "/messages")).value_or("");
  if (Way == AsBuilt || Way == OnTrial ||
      (sys::fs::exists(Object) && !writesModule())) {
    if (!Dependencies.empty())
      std::ignore = sys::fs::copy_file(Own.file("dependencies"), Dependencies);
    return sys::fs::copy_file(Object, Output) ? 1 : 0;
  }
  // A baseline cannot read a precompiled header or a module of another release.
  bool IsMade =
      Way == ByBaseline
          ? !Own.isFortran() && !writesModule() &&
                compileBy({readWay(Own.workspaceFile("baseline"))},
                          {"-w", "-fno-lto"})
      : Way == Trapping
          ? !Own.isFortran() && !writesModule() &&
                compileBy({Command[0]}, {"-w", "-O0", "-fsanitize=undefined",
                                         "-fsanitize-trap=undefined", "-Xclang",
                                         "-fno-validate-pch"})
      : findSet(Way, &SanitizerSet::Cure)
          ? compileBy({Command[0]},
                      Own.isFortran()
                          ? Flags()
                          : Flags{"-w", Way, "-Xclang", "-fno-validate-pch"})
          : false;
  if (findSet(Way, &SanitizerSet::Cure) && !IsMade)
    return 1;
  if (int Status = IsMade ? 0 : compileUnoptimized())
    return Status;
  require(makeFolder(Cache));
  std::ignore = sys::fs::copy_file(Output, Object);
  return 0;
}

std::string SourceCompilation::writeReplay() const {
  if (writesModule())
    return "";
  return formatv(R"sh(unit={0}
if [ -f "$unit/way" ]; then read -r way <"$unit/way"; else read -r way <"$root/way"; fi
sum=$(cat -- {1} | md5sum)
cache=$unit/${{sum%% *}
[ "$way" = {4} ] && object=$unit/$way.o || object=$cache/$way.o
[ -f "$cache/messages" ] && cp -- "$object" {2} {3}&& replayed=$cache
)sh",
                 shellQuote(Own.Path), joinFlags(inputs()), shellQuote(Output),
                 Dependencies.empty() ? ""
                                      : "&& cp -- \"$unit/dependencies\" " +
                                            shellQuote(Dependencies) + " ",
                 OnTrial);
}

static bool isLink(const Flags &Job) {
  StringRef Name = sys::path::filename(Job[0]);
  return (Name.contains("ld") || Name == "mold") && is_contained(Job, "-o") &&
         !is_contained(Job, "--version") && !is_contained(Job, "-v");
}

int dissent::runWrapped(const std::string &Root, const std::string &Key,
                        const Flags &Command) {
  auto UnitOf = [&](Unit::Kind Is, size_t Index, const Flags &Job) {
    return Unit{Is, formatv("{0}/units/{1}-{2}", Root, Key, Index),
                absolutePath("."), Job};
  };
  if (isProbe(Command)) {
    require(writeFile(Root + "/probed", ""));
    return runAsGiven(Command);
  }
  StringRef Tool = sys::path::filename(Command[0]);
  if (Tool.contains("rustc"))
    return wrapRustc(UnitOf(Unit::Crate, 0, Command));

  Flags Full = Command;
  if (const SanitizerSet *Set =
          findSet(readWay(Root + "/way"), &SanitizerSet::Name);
      Set && !Tool.starts_with("flang")) {
    append_range(Full, Flags{Set->Option.str(), "-gline-tables-only",
                             "-fno-omit-frame-pointer", "-Qunused-arguments"});
    // A shared library leaves the sanitizer's runtime to the program.
    if (is_contained(Full, "-shared"))
      Full.emplace_back("-Wl,-z,undefs");
  }
  // The driver names its intermediate files in there.
  ScratchFolder Scratch;
  std::string Warnings;
  std::optional<std::vector<Flags>> Jobs = expectedToOptional(askDriver(
      Full, {.Environment = {{"TMPDIR", Scratch.path()}}}, &Warnings));
  if (!Jobs || (none_of(*Jobs, makesObject) && none_of(*Jobs, isLink)) ||
      is_contained(Command, "-v") || is_contained(Command, "-###"))
    return runAsGiven(Full);

  errs() << Warnings;
  for (auto [Index, Job] : enumerate(*Jobs)) {
    if (!makesObject(Job)) {
      if (int Status = isLink(Job) ? wrapLink(UnitOf(Unit::Link, Index, Job))
                                   : runAsGiven(Job))
        return Status;
      continue;
    }
    Unit Own = UnitOf(Unit::Source, Index, Job);
    SourceCompilation Work(Own, Command);
    if (int Status = Work.run())
      return Status;
    remember(Own, {valueOf(Jobs->back(), "-o").str()});
    if (Jobs->size() == 1 && Warnings.empty() && Full == Command)
      require(writeFile(Root + "/replay/" + Key, Work.writeReplay()));
  }
  return 0;
}
