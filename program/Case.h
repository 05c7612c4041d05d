//===- Case.h - A test case -------------------------------------*- C++ -*-===//

#ifndef DISSENT_PROGRAM_CASE_H
#define DISSENT_PROGRAM_CASE_H

#include "program/Formats.h"
#include "program/LLVM.h"
#include "llvm/ADT/Any.h"

namespace dissent {

using Flags = std::vector<std::string>;

/// How a case is compiled. An empty field is "not given".
struct Setup {
  std::string Passes;
  Flags OptFlags, LlcFlags, DriverFlags;
  std::string Triple, CPU, Features;
  /// Passes for fir-opt to run on the HLFIR, with commas between.
  std::string FirPasses;

  /// This setup, with \p Other's values wherever it has none.
  Setup over(const Setup &Other) const;
  std::string pipeline() const {
    return Passes.empty() ? "default<O3>" : Passes;
  }
  bool operator==(const Setup &) const = default;
};

/// Memory that the caller owns, aligned to BufferAlignment.
struct Buffer {
  std::vector<uint8_t> Bytes;
  /// If set, every pointer-sized slot holds a pointer to that buffer.
  std::optional<unsigned> PointsTo;
};
constexpr unsigned BufferAlignment = 64;

/// One argument: a constant, or else a pointer into a buffer.
struct Actual {
  Constant *Value = nullptr;
  unsigned BufferIndex = 0;
  uint64_t Offset = 0;
};

/// The arguments and memory for one call of a function.
struct Input {
  SmallVector<Actual, 4> Arguments;
  std::vector<Buffer> Buffers;
};

/// \p In as a call of \p F, followed by its buffers.
std::string describeInput(const Function &F, const Input &In);

/// A program, how to compile it and what to call it with.
struct Case {
  /// Shared with clones, because inputs hold constants.
  std::shared_ptr<LLVMContext> Context;
  /// Null for source that has not been lowered to IR.
  std::unique_ptr<Module> IR;
  /// The text of the program, unless that is IR.
  std::string Source;
  const CaseFormat *Format = &irFormat();
  /// A front end made the IR, so the back end has no right to refuse it.
  bool FromFrontend = false;
  /// What the program must print, if its generator knows.
  std::optional<std::string> ExpectedOutput;
  /// A campaign kept it without generating code for it.
  bool OptimizerOnly = false;
  Setup Options;
  /// By function name. Dissent chooses inputs for functions that have none.
  std::map<std::string, std::vector<Input>> Inputs;
  std::string Generator;
  uint64_t Seed = 0;
  /// For a program that is a batch of tests: the seed of each.
  std::vector<uint64_t> TestSeeds;
  /// The generator's own form of the source, while it is at hand.
  Any Tree;

  Case() = default;
  Case(Case &&) = default;
  Case &operator=(Case &&Other) noexcept;
  ~Case() = default;

  /// An empty module for \p TripleName, or for this machine.
  static Case create(StringRef TripleName = "");
  Case clone() const;
  /// This case's setup and inputs around \p Other, of the same context.
  Case with(std::unique_ptr<Module> Other) const;
  /// This case's setup around another source of its format.
  Case withSource(std::string Text) const;
  /// A copy that keeps the named functions, and whatever they use.
  Case only(ArrayRef<std::string> Names) const;

  /// What gets called: `main` alone if there is one, and otherwise each
  /// externally visible function.
  std::vector<Function *> entries() const;
  bool hasMain() const;
  /// Its instructions or, without a module, its lines.
  size_t size() const;
  /// Leaves only the IR that the source was lowered to.
  void dropSource();
};

/// Gives \p M a triple, \p TripleName or else this machine's, and that
/// target's data layout, where it has none.
void completeTarget(Module &M, StringRef TripleName);

/// Erases local and declared globals that nothing uses.
void eraseUnusedGlobals(Module &M);

/// The verifier's complaint about \p M, or "" if it is valid.
std::string verifierComplaint(const Module &M);

} // namespace dissent

#endif
