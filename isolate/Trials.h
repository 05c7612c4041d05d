//===- Trials.h - One unit with only its first passes -----------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_TRIALS_H
#define DISSENT_ISOLATE_TRIALS_H

#include "isolate/Application.h"
#include "toolchain/Pipeline.h"
#include "triage/locate/Search.h"

namespace dissent {

/// The option of LLVM that stops the passes after \p Count; -1 only lists them.
inline std::string limitPasses(int64_t Count) {
  return "-opt-bisect-limit=" + itostr(Count);
}

/// The functions in what LLVM prints as the subject of a pass.
SmallVector<StringRef> functionsIn(StringRef Subject);

/// One compilation may take as long as the whole build, so each answers all
/// that it can, and is remembered. A limit counts the passes that can be left
/// out.
class Trials {
public:
  Trials(Application &App, const Unit &Suspect) : App(App), Suspect(Suspect) {}

  const Unit &suspect() const { return Suspect; }

  /// Lists the passes, and sees the test fail with all of them.
  Error start();
  ArrayRef<BisectedPass> passes() const { return Passes; }
  /// How long start() took.
  double seconds() const { return Seconds; }

  /// Whether the test fails once only \p Limit passes run.
  Expected<bool> fails(size_t Limit, bool PrintsIR);
  /// The same with the IR, but it is an error unless the test says so several
  /// times.
  Expected<bool> failsSteadily(size_t Limit);

  /// Says that one of the two will be asked about some of \p Limits next.
  void expect(ArrayRef<size_t> Limits, bool PrintsIR) const;

  /// The text of the module that pass \p Limit + 1 is given, and then that of
  /// each later module of a link or a crate. Empty if that cannot be had.
  SmallVector<StringRef> modulesAfter(size_t Limit);

private:
  Flags optionsFor(size_t Limit, bool PrintsIR) const;
  Error compile(size_t Limit, bool PrintsIR);
  /// Tests what was last compiled.
  Expected<bool> test(size_t Limit, bool Steadily);

  Application &App;
  const Unit &Suspect;
  std::vector<BisectedPass> Passes;
  double Seconds = 0;
  /// By a hash of the object, since most passes leave that as it was.
  std::map<uint64_t, bool> Verdicts;
  std::map<size_t, bool> SteadyVerdicts;
  std::map<size_t, std::string> PrintedIR;
};

} // namespace dissent

#endif
