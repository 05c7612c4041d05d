//===- Project.cpp - The functions of a code base, each alone -------------===//

#include "languages/c/Project.h"
#include "interpreter/Inputs.h"
#include "languages/Languages.h"
#include "oracles/search/Exploration.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "program/Text.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/IR/DebugInfo.h"

using namespace dissent;

std::string OwnFunction::place() const {
  return oneLine(File + ":" + itostr(Line) + ": " + demangle(Name));
}

json::Value dissent::toJSON(const OwnFunction &F) {
  return json::Object{{"name", json::fixUTF8(F.Name)},
                      {"file", json::fixUTF8(F.File)},
                      {"line", F.Line},
                      {"blocks", F.Blocks},
                      {"difference", F.Difference}};
}

bool dissent::fromJSON(const json::Value &Given, OwnFunction &F,
                       json::Path Where) {
  json::ObjectMapper Fields(Given, Where);
  return Fields && Fields.map("name", F.Name) && Fields.map("file", F.File) &&
         Fields.map("line", F.Line) && Fields.map("blocks", F.Blocks) &&
         Fields.map("difference", F.Difference);
}

Expected<Case> dissent::loadFromProject(CompileCommand &Command,
                                        const Flags &More,
                                        const Compiler &Tools) {
  if (std::error_code Code = sys::fs::set_current_path(Command.Folder))
    return failure(Command.Folder + ": " + Code.message());
  Flags Options = Command.Options;
  // The build may have been set up for GCC.
  Flags Asked = {findClang(Tools), "-c", Command.File};
  append_range(Asked, Options);
  std::string Complaints = toString(askDriver(Asked).takeError());
  for (StringRef Line : split(Complaints, '\n'))
    if (Line.contains("unknown argument"))
      erase(Options, Command.LeftOut.emplace_back(
                         Line.split('\'').second.split('\'').first));
  append_range(Options, More);
  append_range(Options, Flags{"-gline-tables-only", "-Qunused-arguments",
                              "-Wno-ignored-optimization-argument"});
  Expected<Case> C = loadCase(Command.File, {.DriverFlags = Options}, Tools);
  if (C && isLeftToDriver(*C))
    C->Options = asTools(Options);
  return C;
}

/// What \p Tools makes of \p C with \p How; null if that fails.
static std::unique_ptr<Module> optimize(const Compiler &Tools, const Case &C,
                                        const Setup &How) {
  std::optional<DialectText> IR = expectedToOptional(Tools.encode(*C.IR));
  Compiled Run =
      IR ? Tools.optimize(IR->Text, How) : Compiled{Compiled::Rejected};
  return Run.succeeded()
             ? expectedToOptional(parseModule(Run.Output, *C.Context))
                   .value_or(nullptr)
             : nullptr;
}

static void measureDifferences(const Case &C, const Compiler &Tools,
                               MutableArrayRef<OwnFunction> All) {
  Flags Names;
  append_range(Names, map_range(All, std::mem_fn(&OwnFunction::Name)));
  Case Exposed = C.alone(Names);
  std::array<std::unique_ptr<Module>, 2> Sides = {
      optimize(Tools, Exposed, C.setup()),
      optimize(Tools.baseline()->Tools, Exposed, C.setup())};
  for (OwnFunction &Each : All) {
    std::map<unsigned, int64_t> Excess;
    for (auto [Index, M] : enumerate(Sides))
      if (const Function *F = M ? M->getFunction(Each.Name) : nullptr)
        for (const Instruction &I : instructions(F))
          Excess[I.getOpcode()] += Index ? -1 : 1;
    for (int64_t Count : make_second_range(Excess))
      Each.Difference += std::abs(Count);
  }
}

std::vector<OwnFunction> dissent::takeOwnFunctions(Case &C,
                                                   const Compiler &Tools) {
  std::vector<OwnFunction> All;
  for (const Function &F : *C.IR) {
    const DISubprogram *Own = F.getSubprogram();
    if (F.isDeclarationForLinker() || !Own || !Own->getLine() ||
        Own->isArtificial())
      continue;
    OwnFunction New{F.getName().str(), realPath(Own->getFilename()),
                    Own->getLine()};
    if (New.File.empty())
      New.File = realPath(Own->getDirectory() + "/" + Own->getFilename());
    if (New.File.empty() || isSystemHeader(New.File))
      continue;
    for (const BasicBlock &Block : F) {
      std::set<int64_t> Lines;
      for (const Instruction &I : Block)
        if (const DILocation *At = I.getDebugLoc();
            At && At->getLine() && At->getFile() == Own->getFile())
          Lines.insert(At->getLine());
      New.Blocks.emplace_back(Lines.begin(), Lines.end());
    }
    All.push_back(std::move(New));
  }
  StripDebugInfo(*C.IR);
  C.dropSource();
  C.Options.DriverFlags.clear();
  if (Tools.baseline() && Tools.baseline()->IsNamed)
    measureDifferences(C, Tools, All);
  return All;
}

/// Machine code can be given only the plainest, and a report is shorter for it.
static Input simplify(Input In, function_ref<bool(const Input &)> Ends) {
  Input Plain = In;
  Plain.IsPinned = Plain.IsAllocated = false;
  if (Ends(Plain))
    return Plain;
  Plain.IsAllocated = true;
  if (Ends(Plain))
    return Plain;
  Ends(In);
  return In;
}

std::map<std::string, BlockNumbers> dissent::findInputs(Case &C,
                                                        const Compiler &Tools,
                                                        double Deadline,
                                                        unsigned Attempt) {
  constexpr unsigned Sampled = 24;
  constexpr uint64_t Steps = 50'000;
  // Values are easier to follow in registers, and quicker to run.
  std::unique_ptr<Module> Tidy =
      optimize(Tools.withoutPlugins(), C, {"sroa<preserve-cfg>"});
  const Module &Explored = Tidy ? *Tidy : *C.IR;
  Interpreter Runner(Explored, Mode::Plain), Reference(*C.IR, Mode::Reference);
  std::map<std::string, BlockNumbers> Ran;
  std::vector<Function *> Entries = C.entries();
  double Left = sum_of(map_range(Entries, std::mem_fn(&Function::size)));
  for (const Function *F : Entries) {
    std::string Name = F->getName().str();
    double Share =
        double(F->size()) / std::exchange(Left, Left - double(F->size()));
    DenseSet<const BasicBlock *> Blocks;
    auto Ends = [&](const Input &In) {
      bool Finished =
          Reference
              .explore(*F, In, {.StepLimit = Steps, .PathLimit = QuickPaths})
              .front()
              .finished();
      std::vector<const BasicBlock *> Own = Reference.takeVisitedBlocks();
      if (Finished)
        Blocks.insert_range(Own);
      return Finished;
    };
    std::vector<Input> &Inputs = C.Inputs[Name];
    for (Input &In : exploreInputs(
             Runner, *Explored.getFunction(Name),
             wallSeconds() + Share * (Deadline - wallSeconds()), Attempt))
      // A named structure is another type in the other module.
      if (all_of(F->args(), [&](const Argument &Each) {
            const Constant *Given = In.Arguments[Each.getArgNo()].Value;
            return !Given || Given->getType() == Each.getType();
          }))
        Inputs.push_back(simplify(std::move(In), Ends));
    // Those follow its branches, and these try its arithmetic.
    Choices Random(0);
    for (Input &In : chooseInputs(*F, Random, Sampled))
      if (!In.hasPoisonArgument() && (Ends(In) || Inputs.empty()))
        Inputs.push_back(std::move(In));
    for (const Function &Each : *C.IR)
      for (auto [Index, Block] : enumerate(Each))
        if (Blocks.contains(&Block))
          Ran[Name][Each.getName().str()].push_back(int64_t(Index));
  }
  return Ran;
}
