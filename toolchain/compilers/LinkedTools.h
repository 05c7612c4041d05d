//===- LinkedTools.h - opt, llc and lli on the linked LLVM ------*- C++ -*-===//
//
// These save starting a tool, which costs more than most compilations. Each
// runs in a fork, takes its tool's arguments, writes to the standard streams
// and gives an exit status. The calls that change from one LLVM release to the
// next are in Linked.cpp and LinkedJit.cpp.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_TOOLCHAIN_COMPILERS_LINKEDTOOLS_H
#define DISSENT_TOOLCHAIN_COMPILERS_LINKEDTOOLS_H

#include "program/Case.h"

#include "llvm/Support/CodeGen.h"

namespace dissent {

class Instrument;

/// Does once, before any fork, what each fork would otherwise repeat.
Error prepareLinked(const Flags &Plugins);

/// False if an option belongs to a tool and not to the library.
bool linkedKnowsOptions(const Flags &Arguments);

/// Whether a run with these options leaves none of them behind.
bool linkedCanReset(const Flags &Arguments);

/// As a pipeline spells the pass that some tools call by its class, \p Name.
std::string passNameOf(StringRef Name);

/// \p Probe may be null.
int linkedOpt(StringRef IR, const Flags &Arguments, Instrument *Probe);
/// No stock tool does this. It writes the module's claims; see Claims.h.
int linkedAnalyses(StringRef IR, const Flags &Arguments, Instrument *Probe);
int linkedLlc(StringRef IR, const Flags &Arguments, Instrument *Probe);
int linkedJit(StringRef IR, const Flags &Libraries, const Flags &Arguments);

/// What the three have in common.
struct LinkedRun {
  /// Sets LLVM's options and reads \p IR. Exits with 1 if it cannot.
  LinkedRun(StringRef IR, const Flags &Arguments);
  /// Puts the options back.
  ~LinkedRun();

  std::unique_ptr<LLVMContext> Context = std::make_unique<LLVMContext>();
  std::unique_ptr<Module> M;
  std::string Pipeline;
  Flags Plugins;
  /// Those that LLVM has been given.
  Flags Options;
  CodeGenOptLevel Level = CodeGenOptLevel::Default;
  bool VerifyEach = false;
};

/// Prints \p E as a tool would, and exits with 1.
void rejectIf(Error E);

} // namespace dissent

#endif
