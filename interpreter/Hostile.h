//===- Hostile.h - Inputs as hostile as the attributes allow ----*- C++ -*-===//
//
// Each changes an input in one respect. Whether the source is still defined on
// it is for a run to say.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_HOSTILE_H
#define DISSENT_INTERPRETER_HOSTILE_H

#include "interpreter/Outcome.h"
#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

class Interpreter;

/// What a variation may put into arguments and memory.
struct Indefinite {
  bool Poison = true, Undef = true;
};

class HostileInputs {
public:
  /// \p Source runs the module of \p F, for at most \p StepLimit steps.
  HostileInputs(const Function &F, Interpreter &Source, uint64_t StepLimit,
                Choices &Random);

  /// \p In with one to three changes, or nothing if none suits it.
  std::optional<Input> vary(Input In, Indefinite Allowed);
  /// For each call of \p Run that need not return: \p In where it does not.
  static std::vector<Input> stopEarly(const Input &In, const Outcome &Run);

private:
  // Each is false if it does not suit the input.
  bool trim(Input &In);
  bool misalign(Input &In);
  bool overlap(Input &In);
  bool adjoin(Input &In);
  bool pointAtGlobal(Input &In);
  bool pointAtNothing(Input &In);
  bool fillGlobal(Input &In);
  bool spoilArgument(Input &In);
  bool spoilMemory(Input &In);
  bool changeWorld(Input &In);

  /// The index of an argument that points into a buffer, other than \p Taken.
  std::optional<unsigned>
  anyPointer(const Input &In, std::optional<unsigned> Taken = std::nullopt);
  unsigned bufferOf(Input &In, const GlobalVariable &G);
  /// Undef or poison, as far as it is allowed.
  char anyState();

  const Function &F;
  Interpreter &Source;
  uint64_t StepLimit;
  Choices &Random;
  Indefinite Allowed;
  /// The variables that it, or what it calls, uses and that a caller can name.
  SmallVector<const GlobalVariable *> Globals;
  bool MeetsWorld = false;
};

} // namespace dissent

#endif
