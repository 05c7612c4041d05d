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

/// Memory that the caller owns.
struct Buffer {
  static constexpr char Defined = '.', Undef = 'u', Poison = 'p';

  std::vector<uint8_t> Bytes;
  /// If set, every pointer-sized slot holds a pointer to that buffer.
  std::optional<unsigned> PointsTo;
  /// One of the three for each byte, or empty if all are defined.
  std::string States;
  /// Its address, modulo BufferAlignment. Only a pinned input has any but 0.
  unsigned Skew = 0;
  /// If the module has this variable, the buffer is that, and not an object of
  /// its own. A constant keeps its contents, unless it is weak.
  std::string Global;

  /// A pointer among the bytes, to an offset in a buffer.
  struct Link {
    uint64_t At;
    unsigned Target;
    uint64_t Offset = 0;
  };
  /// One that the bytes have no room for counts for nothing.
  std::vector<Link> Links;

  bool holdsPointers() const { return PointsTo || !Links.empty(); }
};

constexpr unsigned BufferAlignment = 64;

/// One argument: a constant, or else a pointer into a buffer.
struct Actual {
  Constant *Value = nullptr;
  unsigned BufferIndex = 0;
  uint64_t Offset = 0;
};

/// What a `main` is started with.
struct Launch {
  Flags Arguments;
  std::string StandardInput;

  bool empty() const { return Arguments.empty() && StandardInput.empty(); }
};

/// The arguments and memory for one call of a function.
struct Input {
  SmallVector<Actual, 4> Arguments;
  std::vector<Buffer> Buffers;
  /// The buffers lie as close together as their skews allow, and their
  /// addresses are part of the input and no choice.
  bool IsPinned = false;
  /// Unless it is 0, it seeds what lies outside the module: undefined functions
  /// read and write what they can reach, and volatile loads give any value.
  uint64_t World = 0;
  /// Unless it is 0, the call of an undefined function that has this key never
  /// returns, or else unwinds.
  uint64_t LastCall = 0;
  bool Unwinds = false;
  /// The buffers come from malloc, so the function may free them.
  bool IsAllocated = false;
  /// For `main`: that of its case.
  Launch Start;

  /// Whether only an interpreter can set it up.
  bool needsInterpreter() const;
  bool hasPoisonArgument() const;
  /// Drops the buffers that nothing leads to.
  void dropUnusedBuffers();
};

/// Where each buffer lies if \p In is pinned.
SmallVector<uint64_t> pinnedAddresses(const Input &In);
constexpr uint64_t PinnedBase = 0x4800'0000;

/// \p In as a call of \p F, followed by its buffers.
std::string describeInput(const Function &F, const Input &In);

/// A further file of a program.
struct Companion {
  std::string Path;
  const CaseFormat *Format;
};

/// A program, how to compile it and what to call it with.
struct Case {
  /// Shared with clones, because inputs hold constants.
  std::shared_ptr<LLVMContext> Context;
  /// Null for source that has not been lowered to IR.
  std::unique_ptr<Module> IR;
  /// The text of the program, unless that is IR.
  std::string Source;
  const CaseFormat *Format = &irFormat();
  /// Where the source was read from, which finds its headers, and the files
  /// that are linked with it. Both come from the user, and neither is recorded.
  std::string Path;
  std::vector<Companion> Companions;
  /// A front end made the IR, so the back end has no right to refuse it.
  bool FromFrontend = false;
  /// What the program must print, if its generator knows.
  std::optional<std::string> ExpectedOutput;
  /// A campaign kept it without generating code for it.
  bool OptimizerOnly = false;
  Setup Options;
  Launch Start;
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
  /// A copy that keeps the named functions, and whatever they or their inputs
  /// use.
  Case only(ArrayRef<std::string> Names) const;

  /// A copy in which just the named functions are entries, whatever their
  /// linkage, and nothing runs before them.
  Case alone(ArrayRef<std::string> Names) const;
  /// A copy without `main` and what runs before it, in which each function that
  /// is not inline is an entry.
  Case withoutMain() const;

  /// What gets called: `main` alone if there is one, and otherwise each
  /// externally visible function.
  std::vector<Function *> entries() const;
  Flags entryNames() const;
  bool hasMain() const;
  /// Its options, with the target that its module names.
  Setup setup() const;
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

/// Whether \p V, which may be null, is undef and not poison, in whole or in
/// part.
bool holdsUndef(const Value *V);
/// In its code, or in an input.
bool usesUndef(const Case &C);

/// The verifier's complaint about \p M, or "" if it is valid.
std::string verifierComplaint(const Module &M);

} // namespace dissent

#endif
