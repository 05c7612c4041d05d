//===- Builds.cpp - For what the reference cannot run ---------------------===//
//
// Builds of the program are compared with each other, and sanitizers vouch for
// the source. The program calls the real libraries, and is confined as any
// other.
//
//===----------------------------------------------------------------------===//

#include "oracles/engines/Builds.h"
#include "program/Files.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Emulation.h"
#include "toolchain/Frontend.h"
#include "toolchain/Sanitizers.h"

using namespace llvm;
using namespace dissent;

bool dissent::isBeyondReference(Trial &Run) {
  const Case &C = Run.testCase();
  if (!C.Generator.empty() || Run.needSource() || !C.hasMain())
    return false;
  const ReferenceFunction &Main = Run.reference().front();
  // A run that ends as nondeterministic has met more choices than it can
  // follow. Whether any shows is not known.
  return Main.Calls.empty() &&
         (Main.Standing.Unusable.contains(Verdict::Unsupported) ||
          (!C.Source.empty() &&
           Main.Standing.Unusable.contains(Verdict::Nondeterministic)));
}

Flags dissent::usersBuild(const Compiler &Tools, const Case &C,
                          Libraries With) {
  const Triple &Target = C.IR->getTargetTriple();
  Flags Command = {findClang(Tools)};
  // The linker is a part of the compiler then, so it must be the tested one.
  if (std::string Linker = Tools.tool("ld.lld");
      !Linker.empty() && !valuesAfter(C.Options.DriverFlags, "-flto").empty())
    append_range(Command, Flags{"-fuse-ld=lld"});
  append_range(Command, driverArguments(Tools, C.Options));
  if (!isHost(Target))
    append_range(Command, linkArguments(Target, With));
  return Command;
}

/// Rust's standard library, if \p M is from rustc and that is installed.
static Flags findRustLibrary(const Module &M) {
  const NamedMDNode *Names = M.getNamedMetadata("llvm.ident");
  if (!Names || none_of(Names->operands(), [](const MDNode *Name) {
        return cast<MDString>(Name->getOperand(0))
            ->getString()
            .starts_with("rustc");
      }))
    return {};
  ProcessResult Run = runProgram(
      {findProgram(StringRef("rustc")), "--print", "target-libdir"}, {});
  std::string Folder = StringRef(Run.Output).trim().str();
  for (const std::string &Path : Folder.empty() ? Flags() : listFolder(Folder))
    if (sys::path::filename(Path).starts_with("libstd-") &&
        StringRef(Path).ends_with(".so"))
      return {Path, "-Wl,-rpath," + Folder};
  return {};
}

static bool isSameRun(const ProcessResult &A, const ProcessResult &B) {
  return A.How == B.How && A.Code == B.Code && A.Output == B.Output;
}

namespace {
class Builds {
public:
  Builds(Trial &Run, Flags Runtime)
      : Run(Run), C(Run.testCase()), Tools(Run.compiler()),
        Standing(Run.reference().front().Standing), Runtime(std::move(Runtime)),
        Seconds(Tools.options().Timeout) {}

  Answer judge();

private:
  /// A folder with a program, or else why there is none.
  struct Build {
    ScratchFolder Folder;
    Compiled Made;
  };
  using Built = std::unique_ptr<Build>;

  Built fromSource(Flags Driver, const Flags &More = {});
  Built fromObject(const Compiled &Object);
  Built unoptimized(const Flags &More = {});
  Built withGcc(const Flags &More = {});
  Built withVolatileLocals();
  ProcessResult launch(const Build &Program);
  std::optional<Unknown> vouch();
  Unknown settle(Verdict Result, const Twine &Why);
  bool declares(StringRef Names) const {
    return any_of(*C.IR, [&](const Function &F) {
      return listsName(Names, F.getName());
    });
  }
  Answer accuse(const Build &Wrong, const ProcessResult &Got, bool IsDriver);
  void doubt(Failure &Found, bool IsDriver);

  Trial &Run;
  const Case &C;
  const Compiler &Tools;
  FunctionVerdict &Standing;
  Flags Runtime, Command;
  double Seconds;
  Built Plain;
  ScratchFolder Running;
  ProcessResult Right;
  /// Who has found nothing wrong with the source, and who could not look.
  Flags Vouchers, Absent;
};
} // namespace

Builds::Built Builds::fromSource(Flags Driver, const Flags &More) {
  auto New = std::make_unique<Build>();
  append_range(Driver, More);
  New->Made = buildSource(Tools, C, Driver, {}, New->Folder.file("program"));
  return New;
}

Builds::Built Builds::fromObject(const Compiled &Object) {
  auto New = std::make_unique<Build>();
  if (!(New->Made = Object).succeeded())
    return New;
  // An empty file lets the user's own command do the linking.
  Case Empty = C.withSource("\n");
  Empty.Companions.clear();
  Empty.Format = &formatNamed(hasCxx(C) ? "c++" : "c");
  Flags Driver = usersBuild(Tools.withoutPlugins(), C, Libraries::C),
        Objects = Runtime;
  Driver.emplace_back("-no-pie");
  Objects.insert(Objects.begin(),
                 New->Folder.write("program.o", Object.Output));
  New->Made =
      buildSource(Tools, Empty, Driver, Objects, New->Folder.file("program"));
  return New;
}

Builds::Built Builds::unoptimized(const Flags &More) {
  if (C.Source.empty())
    return fromObject(
        Tools.generateCode(cantFail(Tools.encode(*C.IR)).Text,
                           {.LlcFlags = {"-O0", "-relocation-model=pic"},
                            .Triple = Run.setup().Triple}));
  Case Bare = C.withSource(C.Source);
  Bare.Options.DriverFlags.clear();
  for (const Flags &Option : groupOptions(C.Options.DriverFlags))
    if (!listsName("-mllvm -flto* -fglobal-isel -fprofile-* -fsanitize=*",
                   Option[0]))
      append_range(Bare.Options.DriverFlags, Option);
  Flags Driver = {findClang(Tools)};
  append_range(Driver, driverArguments(Tools.withoutPlugins(), Bare.Options));
  if (const Triple &Target = C.IR->getTargetTriple(); !isHost(Target))
    append_range(Driver, linkArguments(Target, Libraries::C));
  Driver.emplace_back("-O0");
  return fromSource(Driver, More);
}

Builds::Built Builds::withGcc(const Flags &More) {
  // Only what says which program it is.
  Flags Driver = {findProgram(StringRef("gcc")), "-w"};
  for (const Flags &Option : groupOptions(C.Options.DriverFlags))
    if (listsName("-D* -U* -I* -include -isystem -l* -L* -std=* -m* -pthread "
                  "-fopenmp "
                  "-fwrapv -fsigned-char -funsigned-char -fshort-enums "
                  "-fno-exceptions -fno-rtti",
                  Option[0]) &&
        Option[0] != "-mllvm")
      append_range(Driver, Option);
  if (std::string Folder = csmithIncludeFolder(); !Folder.empty())
    append_range(Driver, Flags{"-idirafter", Folder});
  return fromSource(Driver, More);
}

ProcessResult Builds::launch(const Build &Program) {
  ProcessLimits Limits{
      .Seconds = Seconds, .OutputBytes = MaxOutputBytes, .Confined = true};
  admitSanitizers(Limits);
  // Each build runs under one name, and where the user's files are.
  std::string Path = Running.file("program");
  std::ignore = sys::fs::remove(Path);
  std::ignore = sys::fs::create_link(Program.Folder.file("program"), Path);
  Flags Words = Command;
  *find(Words, "program") = Path;
  return runProgram(Words, Limits, C.Start.StandardInput);
}

Unknown Builds::settle(Verdict Result, const Twine &Why) {
  Standing.Result = Result;
  Standing.Why = Why.str();
  return {Drop::NoReference, Standing.Why};
}

/// Says why the source gives no result to hold a compiler to, if so.
std::optional<Unknown> Builds::vouch() {
  if (C.Source.empty() || !isHost(C.IR->getTargetTriple())) {
    Absent.emplace_back("sanitizers");
    return std::nullopt;
  }
  for (const SanitizerSet &Set : SanitizerSets) {
    if (Set.OnlyForC && hasCxx(C))
      continue;
    // Unlike the plain build's, its variables and new blocks start with a
    // pattern.
    Built Checked =
        unoptimized({Set.Option.str(),
                     Set.OnlyForC ? "-w" : "-ftrivial-auto-var-init=pattern"});
    ProcessResult Got = Checked->Made.succeeded()
                            ? launch(*Checked)
                            : ProcessResult{ProcessResult::Disturbed};
    if (std::vector<SanitizerReport> Reports =
            parseSanitizerReports(Got.Errors);
        !Reports.empty())
      return settle(
          Verdict::Undefined,
          "a sanitizer reports " + Reports[0].What +
              (Reports[0].Place.empty() ? "" : " at " + Reports[0].Place));
    bool Ran = Got.How == ProcessResult::Exited &&
               !StringRef(Got.Errors).contains("Sanitizer");
    if (Ran && !isSameRun(Got, Right))
      return settle(Verdict::Nondeterministic,
                    "its result changes under a sanitizer, so it depends on "
                    "fresh memory, on addresses or on how the library works");
    (Ran ? Vouchers : Absent).push_back(Set.Option.str());
  }

  Built Other = withGcc();
  if (Other->Made.succeeded() && !isSameRun(launch(*Other), Right))
    return settle(
        Verdict::Unsupported,
        Standing.Why +
            "; and GCC's build differs from Clang's at -O0, so "
            "either is wrong, or the language leaves the result open");
  (Other->Made.succeeded() ? Vouchers : Absent).emplace_back("GCC");
  return std::nullopt;
}

static bool mayRoundDifferently(const Module &M, bool InLibrary) {
  return any_of(M, [&](const Function &F) {
    return any_of(instructions(F), [&](const Instruction &I) {
      if (!isa<FPMathOperator>(I))
        return false;
      const auto *Call = dyn_cast<CallBase>(&I);
      const Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      return InLibrary ? Callee && Callee->isDeclaration()
                       : I.getFastMathFlags().any();
    });
  });
}

Answer Builds::accuse(const Build &Wrong, const ProcessResult &Got,
                      bool IsDriver) {
  if (Standing.Unusable.contains(Verdict::Nondeterministic))
    return settle(Verdict::Nondeterministic,
                  "its builds differ, and " + Standing.Why);
  // The clock, chance and addresses show in a second run of either.
  if (!isSameRun(launch(*Plain), Right))
    return settle(Verdict::Nondeterministic,
                  "its result differs from run to run");
  if (isSameRun(launch(Wrong), Right))
    return settle(Verdict::Nondeterministic,
                  "its optimized build differs from run to run");
  if (mayRoundDifferently(*C.IR, /*InLibrary=*/false))
    return settle(Verdict::Nondeterministic,
                  "its builds differ, as its floating-point options allow");
  if (std::optional<Unknown> Why = vouch())
    return *Why;

  // No sanitizer sees a false attribute, or a test of __OPTIMIZE__.
  if (Built Optimized = IsDriver && is_contained(Vouchers, "GCC")
                            ? withGcc({"-O2"})
                            : nullptr;
      Optimized && Optimized->Made.succeeded() &&
      !isSameRun(launch(*Optimized), Right))
    return settle(Verdict::Unsupported,
                  "GCC's optimizer changes its result too, so the fault is "
                  "most likely its own");

  auto [Wanted, Actual] =
      std::pair<StringRef, StringRef>(Right.Output, Got.Output);
  size_t Line = 1;
  for (;
       !Wanted.empty() && Wanted.split('\n').first == Actual.split('\n').first;
       ++Line) {
    Wanted = Wanted.split('\n').second;
    Actual = Actual.split('\n').second;
  }
  if (Wanted.split('\n').first.contains_insensitive("nan") &&
      Actual.split('\n').first.contains_insensitive("nan"))
    return settle(Verdict::Nondeterministic,
                  "it prints a NaN, whose sign is open");
  auto Describe = [](StringRef Rest, const ProcessResult &Ended) {
    return ("\"" + Rest.split('\n').first.take_front(200) + "\", and " +
            Ended.describe())
        .str();
  };
  Failure Found{
      .What = Got.How == ProcessResult::Exited     ? Symptom::WrongValue
              : Got.How == ProcessResult::Signaled ? Symptom::NewUB
                                                   : Symptom::Endless,
      .Where = Stage::Codegen,
      .Function = "main",
      .Call = "@main()",
      .Place = formatv("line {0} of the output, or how it ends", Line),
      .Expected = Describe(Wanted, Right),
      .Actual = Describe(Actual, Got),
      .Opinions = "the expected result is that of -O0" +
                  (Vouchers.empty() ? "" : ", and of " + join(Vouchers, ", "))};
  doubt(Found, IsDriver);
  return Found;
}

/// Null if the optimizer or the code generator fails.
Builds::Built Builds::withVolatileLocals() {
  Case Copy = C.clone();
  for (Function &F : *Copy.IR) {
    if (!F.callsFunctionThatReturnsTwice())
      continue;
    for (Instruction &I : instructions(F))
      if (const Value *Place = getLoadStorePointerOperand(&I);
          Place && isa<AllocaInst>(Place->stripInBoundsOffsets())) {
        if (auto *Load = dyn_cast<LoadInst>(&I))
          Load->setVolatile(true);
        else
          cast<StoreInst>(I).setVolatile(true);
      }
  }
  Trial Again(Tools, Copy);
  return Again.needObject() ? nullptr : fromObject(Again.codegenRun());
}

/// As for the rows under oracles/excuses/, a doubt holds only if the program is
/// right without the suspect, or cannot be built without it.
void Builds::doubt(Failure &Found, bool IsDriver) {
  auto With = [&](const Flags &More) -> std::function<Built()> {
    if (!IsDriver)
      return nullptr;
    return [=, this] {
      return fromSource(usersBuild(Tools, C, Libraries::C), More);
    };
  };
  const struct {
    StringLiteral Key;
    bool Applies;
    std::string Why;
    std::function<Built()> Without;
  } Rows[] = {
      {"unvouched_source", !Absent.empty(),
       "the source could not be tried with " + join(Absent, ", ")},
      {"math_library", mayRoundDifferently(*C.IR, /*InLibrary=*/true),
       "a math function or a contracted product may round in another way",
       With({"-fno-builtin", "-ffp-contract=off"})},
      {"clock",
       declares("clock time clock_gettime gettimeofday _ZNSt6chrono* "
                "fesetenv fesetround fetestexcept"),
       "it reads the clock, or the floating-point environment"},
      {"threads", declares("pthread_create thrd_create _ZNSt6thread* __kmpc_*"),
       "nothing vouches that its threads do not race"},
      {"longjmp", declares("_setjmp __sigsetjmp"),
       "a variable that is not volatile may be lost by a longjmp",
       [&] { return withVolatileLocals(); }},
      {"aliasing", true,
       IsDriver
           ? "it is right once Clang may not rely on the rules of aliasing, "
             "initialization and progress, which the source may break"
           : "no sanitizer sees whether the source breaks the rules of "
             "aliasing",
       With({"-fno-strict-aliasing", "-fno-strict-vtable-pointers",
             "-ftrivial-auto-var-init=zero", "-fno-builtin-malloc",
             "-fno-finite-loops", "-U__OPTIMIZE__",
             "-Drestrict=", "-D__restrict=", "-D__restrict__="})}};
  for (const auto &Row : Rows) {
    if (!Row.Applies)
      continue;
    if (Built Other = Row.Without ? Row.Without() : nullptr;
        Other && Other->Made.succeeded() && !isSameRun(launch(*Other), Right))
      continue;
    Found.Doubt = Row.Why;
    Found.DoubtKey = Row.Key;
    return;
  }
}

Answer Builds::judge() {
  if (std::string Why = whyNotRunnable(C.IR->getTargetTriple()); !Why.empty())
    return Unknown{Drop::CannotRunHere, Why};
  if (Error E = launchCommand(*C.IR, C.Options).moveInto(Command))
    return Unknown{Drop::CannotRunHere, toString(std::move(E))};
  for (const Function &F : *C.IR)
    if (std::string Missing = findMissingFeature(
            "", F.getFnAttribute("target-features").getValueAsString());
        isHost(C.IR->getTargetTriple()) && !Missing.empty())
      return Unknown{Drop::CannotRunHere,
                     "this machine lacks the CPU feature " + Missing};
  append_range(Command, C.Start.Arguments);
  if (std::optional<Unknown> Why = Run.needObject())
    return *Why;

  ScopedTimer Timer(Run.costs().Execute);
  Plain = unoptimized();
  if (!Plain->Made.succeeded())
    return Unknown{Drop::LinkError,
                   "it does not build at -O0: " + Plain->Made.Signature};
  double Start = cpuSeconds();
  Right = launch(*Plain);
  if (Right.How != ProcessResult::Exited) {
    std::optional<Unknown> Why =
        Right.How == ProcessResult::Signaled ? vouch() : std::nullopt;
    return Why.value_or(
        Unknown{Drop::NoReference, "at -O0 it ends with " + Right.describe()});
  }
  if (Right.Code && declares("fopen* open* creat* mkstemp* tmpfile* socket "
                             "fork system popen _ZNSt13basic_filebuf* "
                             "_ZNSt14basic_ofstream* _ZNSt14basic_ifstream*"))
    return settle(Verdict::Unsupported,
                  "at -O0 it ends with " + Right.describe() +
                      ", perhaps for want of a file: it may write none, and "
                      "start no program");
  Seconds = 2 + 50 * (cpuSeconds() - Start);

  for (bool IsDriver : {true, false}) {
    if (IsDriver ? C.Source.empty() : isLeftToDriver(C))
      continue;
    Built Tested = IsDriver ? fromSource(usersBuild(Tools, C, Libraries::C))
                            : fromObject(Run.codegenRun());
    if (!Tested->Made.succeeded())
      return Run.judgeRun(Tested->Made, Stage::Codegen);
    ProcessResult Got = launch(*Tested);
    if (Got.How == ProcessResult::Disturbed)
      return Unknown{interrupted() ? Drop::OutOfTime : Drop::MachineFault,
                     Got.describe()};
    if (!isSameRun(Got, Right))
      return accuse(*Tested, Got, IsDriver);
  }
  if (!Run.options().OtherOpinions)
    return Passes();
  if (std::optional<Unknown> Why = vouch())
    return *Why;
  Standing.Result = Verdict::Agree;
  Vouchers.insert(Vouchers.begin(), "-O0");
  Standing.WeakEvidence = "only builds were compared (with " +
                          join(Vouchers, ", ") + "), since " +
                          std::exchange(Standing.Why, "");
  return Passes();
}

static Opinion judgeByBuilds(Trial &Run) {
  if (!isBeyondReference(Run))
    return {};
  // Other IR may be a stranger's, with nothing to say what it needs.
  Flags Runtime = findRustLibrary(Run.source());
  if (Run.testCase().Source.empty() && Runtime.empty())
    return {};
  Opinion Given;
  Given.Rulings["main"].add(Builds(Run, std::move(Runtime)).judge());
  return Given;
}

const Oracle dissent::BuildsOracle{.Name = "builds",
                                   .Where = Stage::Codegen,
                                   .Judge = judgeByBuilds,
                                   .Evidence = "running the compiled program",
                                   .Needs = &CodegenOracle,
                                   .Percent = 0,
                                   .Tool = "clang",
                                   .NeedsSource = true,
                                   .IsWeak = true};
