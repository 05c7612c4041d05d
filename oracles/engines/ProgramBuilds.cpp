//===- ProgramBuilds.cpp - A user's program, built in many ways -----------===//

#include "oracles/engines/ProgramBuilds.h"
#include "program/Targets.h"
#include "toolchain/Driver.h"
#include "toolchain/Emulation.h"
#include "toolchain/Frontend.h"

using namespace dissent;

using Built = ProgramBuilds::Built;

/// Those that say which program it is.
static constexpr StringLiteral ForGccToo =
    "-D* -U* -I* -include -isystem -iquote -l* -L* -std=* -m* -pthread "
    "-fopenmp "
    "-fwrapv -fsigned-char -funsigned-char -fshort-enums -fno-exceptions "
    "-fno-rtti -fno-strict-aliasing";
/// Those that leave its meaning alone.
static constexpr StringLiteral OfNoMeaning =
    "-O0 -O1 -O2 -O3 -Os -Oz -Og -g* -W* -w -pedantic* -mllvm -flto* -fPI* "
    "-fpi* "
    "-fuse-ld=* -fvectorize -fno-vectorize -fslp-vectorize -fno-slp-vectorize "
    "-funroll-loops -fno-unroll-loops -fno-inline* -fno-builtin* "
    "-fomit-frame-pointer -fno-omit-frame-pointer -fstack-protector*";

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

std::optional<Failure> dissent::compareRuns(const ProcessResult &Right,
                                            const ProcessResult &Got) {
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
    return std::nullopt;
  bool PrintsAlike = Right.Output == Got.Output,
       EndsAlike = Right.How == Got.How && Right.Code == Got.Code;
  auto Describe = [&](StringRef Rest, const ProcessResult &Ended) {
    std::string Text =
        ("\"" + Rest.split('\n').first.take_front(200) + "\"").str();
    return PrintsAlike ? Ended.describe()
           : EndsAlike ? Text
                       : Text + " and " + Ended.describe();
  };
  return Failure{
      .What = Got.How == ProcessResult::Exited     ? Symptom::WrongValue
              : Got.How == ProcessResult::Signaled ? Symptom::NewUB
                                                   : Symptom::Endless,
      .Where = Stage::Codegen,
      .Function = "main",
      .Call = "@main()",
      .Place = PrintsAlike ? "how it ends"
                           : "line " + utostr(Line) + " of the output",
      .Expected = Describe(Wanted, Right),
      .Actual = Describe(Actual, Got),
      .Part = PrintsAlike ? OutcomePart::Ending : OutcomePart::Output};
}

ProgramBuilds::ProgramBuilds(Trial &Run)
    : C(Run.testCase()), Tools(Run.compiler()),
      Runtime(findRustLibrary(Run.source())), Seconds(Tools.options().Timeout) {
}

bool ProgramBuilds::declares(StringRef Names) const {
  return any_of(
      *C.IR, [&](const Function &F) { return listsName(Names, F.getName()); });
}

Built ProgramBuilds::fromSource(Flags Driver, const Flags &More) const {
  auto New = std::make_unique<Build>();
  append_range(Driver, More);
  New->Made = buildSource(Tools, C, Driver, {}, New->Folder.file("program"));
  return New;
}

Built ProgramBuilds::fromObject(const Compiled &Object) const {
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

Built ProgramBuilds::unoptimized(const Flags &More) const {
  if (C.Source.empty())
    return fromObject(
        Tools.generateCode(cantFail(Tools.encode(*C.IR)).Text,
                           {.LlcFlags = {"-O0", "-relocation-model=pic"},
                            .Triple = C.setup().Triple}));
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

Built ProgramBuilds::withGcc(const Flags &More) const {
  Flags Driver = {findProgram(StringRef("gcc")), "-w"};
  for (const Flags &Option : groupOptions(C.Options.DriverFlags))
    if (listsName(ForGccToo, Option[0]) && Option[0] != "-mllvm")
      append_range(Driver, Option);
  if (std::string Folder = csmithIncludeFolder(); !Folder.empty())
    append_range(Driver, Flags{"-idirafter", Folder});
  return fromSource(Driver, More);
}

std::string ProgramBuilds::optionWithoutGcc() const {
  for (const Flags &Option : groupOptions(C.Options.DriverFlags))
    if (!listsName(ForGccToo, Option[0]) && !listsName(OfNoMeaning, Option[0]))
      return Option[0];
  return !C.Options.CPU.empty()        ? "--mcpu"
         : !C.Options.Features.empty() ? "--mattr"
                                       : "";
}

const std::optional<ProcessResult> &ProgramBuilds::gccRun() {
  if (!OfGcc)
    OfGcc = run(withGcc());
  return *OfGcc;
}

ProcessResult ProgramBuilds::launch(const Build &Program) {
  ProcessLimits Limits{.Seconds = Seconds, .OutputBytes = MaxOutputBytes};
  admitSanitizers(Limits);
  // Each build runs under one name.
  std::string Path = Running.file("program");
  std::ignore = sys::fs::remove(Path);
  std::ignore = sys::fs::create_link(Program.Folder.file("program"), Path);
  Flags Words = Command;
  *find(Words, "program") = Path;
  return Box.run(Words, Limits, C.Start.StandardInput);
}

std::optional<Unknown> ProgramBuilds::runPlain() {
  if (std::string Why = whyNotRunnable(C.IR->getTargetTriple()); !Why.empty())
    return Unknown{Drop::CannotRunHere, Why};
  if (Error E = launchCommand(*C.IR, C.Options).moveInto(Command))
    return Unknown{Drop::CannotRunHere, toString(std::move(E))};
  append_range(Command, C.Start.Arguments);
  PlainBuild = unoptimized();
  if (!PlainBuild->Made.succeeded())
    return Unknown{Drop::LinkError,
                   "it does not build at -O0: " + PlainBuild->Made.Signature};
  double Start = cpuSeconds();
  Plain = launch(*PlainBuild);
  Refused = Box.refused();
  Seconds = 2 + 50 * (cpuSeconds() - Start);
  if (Plain.How == ProcessResult::Disturbed)
    return Unknown{interrupted() ? Drop::OutOfTime : Drop::CannotRunHere,
                   "the program was " + Plain.describe() + ". " +
                       StringRef(Plain.Errors).trim().str()};
  return blameMachine(Plain, *C.IR, C.Options);
}

std::optional<Unknown> ProgramBuilds::needPlainRun() {
  if (!NoPlainRun)
    NoPlainRun = runPlain();
  return *NoPlainRun;
}

std::optional<ProgramBuilds::Objection>
ProgramBuilds::askSanitizer(const SanitizerSet &Set) {
  // Unlike the plain build's, its variables and new blocks start with a
  // pattern.
  std::optional<ProcessResult> Got =
      run(unoptimized({Set.Option.str(), Set.Is == SanitizerSet::Sure
                                             ? "-ftrivial-auto-var-init=pattern"
                                             : "-w"}));
  if (std::vector<SanitizerReport> Reports =
          parseSanitizerReports(Got ? Got->Errors : "");
      !Reports.empty())
    return Objection{
        Verdict::Undefined,
        "a sanitizer reports " + Reports[0].What +
            (Reports[0].Place.empty() ? "" : " at " + Reports[0].Place)};
  bool Ran = Got && Got->How == ProcessResult::Exited &&
             !StringRef(Got->Errors).contains("Sanitizer");
  if (Ran && !isSameRun(*Got, Plain))
    return Objection{Verdict::Nondeterministic,
                     "its result changes under a sanitizer, so it depends on "
                     "fresh memory, on addresses or on how the library works"};
  if (Set.Is != SanitizerSet::Hint)
    (Ran ? Vouchers : Absent).push_back(Set.Option.str());
  return std::nullopt;
}

const std::optional<ProgramBuilds::Objection> &ProgramBuilds::askSanitizers() {
  if (OfSanitizers)
    return *OfSanitizers;
  OfSanitizers.emplace();
  if (C.Source.empty() || !isHost(C.IR->getTargetTriple())) {
    Absent.emplace_back("sanitizers");
    return *OfSanitizers;
  }
  Flags Called;
  for (const Function &F : *C.IR)
    if (F.isDeclarationForLinker() && !F.isIntrinsic())
      Called.push_back(F.getName().str());
  for (const SanitizerSet &Set : SanitizerSets)
    if (Set.isSureOf(Called) && (*OfSanitizers = askSanitizer(Set)))
      break;
  return *OfSanitizers;
}
