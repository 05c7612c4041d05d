//===- Trial.h - One case on one compiler -----------------------*- C++ -*-===//

#ifndef DISSENT_ORACLES_TRIAL_H
#define DISSENT_ORACLES_TRIAL_H

#include "oracles/Oracle.h"
#include "oracles/compare/Reference.h"
#include "oracles/search/Search.h"
#include "toolchain/Compiler.h"

namespace dissent {

/// A compiler has hung only if it also passes this many times its limit.
constexpr double HangRetryFactor = 3;

struct JudgeOptions {
  /// Whom judge() asks, besides those that they need.
  Oracles Asks;
  /// A function agrees only if an engine has judged each of these stages.
  std::set<Stage> MustJudge;
  Effort Limits = Effort::thorough();
  /// For inputs beyond the sampled ones.
  SearchLimits Searches;
  /// If set, a function gets the solver only while this is positive, and the
  /// time is taken from it.
  double *SolverAllowance = nullptr;
  /// The optimizer's output is provided, and no compiler may run.
  bool IsPairGiven = false;
  /// Judge the functions of a `main` that the reference cannot run, one by one.
  bool Piecewise = false;
  /// Try a compiler that does not finish again, for longer.
  bool RetryHangs = true;
  /// Try several times what shows a failure only by chance.
  bool RetriesChance = true;
  /// Ask other compilers about a program that does not print what is expected.
  bool OtherOpinions = true;
  /// Compare just one call of a function that the optimizer has left alone.
  bool SkimUnchanged = false;
  /// Leave out the calls on which the source makes a free choice.
  bool WithoutChoices = false;
  /// How often a module may be cut in two, so that a function that an oracle
  /// declines does not cost the others their turn.
  unsigned MaxSplits = 256;
  /// Also if it compiles, and only cannot be linked or run. That is common on
  /// an emulator, and each half has to be compiled again.
  bool SplitsToRun = true;
  /// These two are off only in the trials that they themselves start.
  bool VetsMismatches = true, TestsEngines = true;
  /// Takes back a mismatch if the source does not agree with itself either. A
  /// search may go without, as long as its result is judged with it.
  bool ChecksItself = true;

  /// For the bulk of a campaign: few inputs, and no second tries.
  static JudgeOptions quick(Oracles Asks) {
    return {.Asks = std::move(Asks),
            .Limits = Effort::quick(),
            .Searches = {.HostileInputs = 6, .AddsToRecorded = true},
            .RetryHangs = false,
            .RetriesChance = false,
            .OtherOpinions = false,
            .SkimUnchanged = true,
            .MaxSplits = 1,
            .SplitsToRun = false,
            .ChecksItself = false};
  }
};

/// Makes each product that oracles share once, when it is first needed. The
/// case gets the module and the inputs that it lacks.
class Trial {
public:
  /// Time goes to \p Spent, if given.
  Trial(Compiler Tools, Case &C, JudgeOptions Options = {},
        Costs *Spent = nullptr);
  Trial(const Trial &) = delete;
  Trial &operator=(const Trial &) = delete;
  ~Trial();

  const Compiler &compiler() const { return Tools; }
  Case &testCase() { return C; }
  const JudgeOptions &options() const { return Options; }
  Costs &costs() { return *Spent; }
  /// The case's, with the module's triple.
  Setup setup() const;

  /// Starts again, with the setup that the case now has. What is known of the
  /// source stays, which is dearer than one pass.
  void restart(JudgeOptions NewOptions);

  /// Adds to the oracles that judge() will ask.
  void alsoAsk(ArrayRef<const Oracle *> More) {
    append_range(Options.Asks, More);
  }
  /// What \p Asked makes of the case. A mismatch in it has been vetted.
  const Opinion &ask(const Oracle &Asked);

  // Each makes a product, and says why not if it cannot.
  std::optional<Unknown> needSource();
  std::optional<Unknown> needOptimizerOutput();
  std::optional<Unknown> needOptimizedModule();
  std::optional<Unknown> needObject();

  // Each may be called once what comes before it has been made.
  const Compiled &frontendRun();
  const Module &source() const { return *C.IR; }
  MutableArrayRef<ReferenceFunction> reference();
  /// Why the compiler cannot be given the source at all, if so.
  std::optional<Unknown> needEncoding();
  const Compiled &optimizerRun();
  const Module &optimized() const { return *Optimized; }
  const Compiled &analysisRun();
  const Compiled &codegenRun();

  /// Takes \p Run for what that step gives, in place of running it.
  void provide(CompilerStep Step, Compiled Run) {
    (Step == CompilerStep::Optimize  ? OptimizerRun
     : Step == CompilerStep::Analyze ? AnalysisRun
                                     : CodegenRun) = std::move(Run);
  }

  /// What has been made so far; empty if it has not.
  StringRef optimizerOutput() const;
  StringRef object() const;
  bool isUnchanged(const Function &F) const { return Unchanged.contains(&F); }
  /// Whether \p F is unchanged, or has become what an earlier setup made of it,
  /// and the interpreter then found right.
  bool isNothingNew(const Function &F) const {
    return isUnchanged(F) || Repeated.contains(&F);
  }
  bool hasReference() const { return Reference.has_value(); }

  /// Any other product: a class that is constructed from this trial.
  template <typename Product> Product &shared() {
    static char Key = 0;
    if (!Products.contains(&Key)) {
      auto New = std::make_shared<Product>(*this);
      Products[&Key] = std::move(New);
    }
    return *static_cast<Product *>(Products[&Key].get());
  }

  /// Runs \p Step, and again for longer if it hangs and that is wanted.
  Compiled compile(function_ref<Compiled(const Compiler &)> Step);
  /// Whether \p Run, of the stage \p Where, went right.
  Answer judgeRun(const Compiled &Run, Stage Where) const;

private:
  struct Half;

  bool needsManyCalls(const Function &F);
  bool split(const Unknown &Why);
  Opinion askHalves(const Oracle &Asked);

  Compiler Tools;
  Case &C;
  JudgeOptions Options;
  Costs Ignored, *Spent;

  std::optional<Compiled> FrontendRun, OptimizerRun, AnalysisRun, CodegenRun;
  std::optional<DialectText> Encoded;
  std::optional<Unknown> NotEncoded, NotRead;
  std::unique_ptr<Module> Optimized;
  DenseSet<const Function *> Unchanged, Repeated;
  /// From before restarts: the outputs, and each source's right forms in them.
  std::vector<std::unique_ptr<Module>> EarlierOutputs;
  DenseMap<const Function *, SmallVector<const Function *, 2>> FoundRight;
  std::optional<std::vector<ReferenceFunction>> Reference;
  /// That is from before a restart.
  bool ReferenceIsOld = false;
  std::map<const Oracle *, Opinion> Opinions;
  DenseMap<const void *, std::shared_ptr<void>> Products;

  /// In a half: the entries that it is for. The others are only their callees.
  Flags Focus;
  unsigned *SplitsLeft = &Options.MaxSplits;
  std::vector<std::unique_ptr<Half>> Halves;
};

/// \p Run must have failed.
Failure compilerFailure(const Compiled &Run, Stage Where);

/// Two parts of \p Names. If \p Diagnostic speaks of one, it is the first part.
std::array<Flags, 2> halveFunctions(Flags Names, StringRef Diagnostic);

} // namespace dissent

#endif
