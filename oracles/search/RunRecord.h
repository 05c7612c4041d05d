//===- RunRecord.h - What a run has read of its input -----------*- C++ -*-===//

#ifndef DISSENT_ORACLES_SEARCH_RUNRECORD_H
#define DISSENT_ORACLES_SEARCH_RUNRECORD_H

#include "interpreter/Interpreter.h"

namespace dissent {

/// The input must be pinned, so that an address says which buffer it is in.
class RunRecord {
public:
  static constexpr uint64_t StepLimit = 6000;

  /// An argument, or what one load has read of a buffer.
  struct Field {
    /// Nothing for an argument, whose number is then the offset.
    std::optional<unsigned> Buffer;
    uint64_t Offset, Size;
    Type *Ty;
    uint64_t Value = 0;
  };
  /// The latest result of an instruction, and the field that it comes from.
  struct Result {
    uint64_t Value = 0;
    std::optional<size_t> From;
  };
  /// A comparison, a switch or a branch.
  struct Decision {
    const Instruction *At;
    std::array<Result, 2> Sides;
    /// How many fields had been read by then.
    size_t Fields;
  };
  /// A block that was entered from another, or a comparison and its result.
  using Feature = std::pair<const Value *, const Value *>;
  struct Place {
    unsigned Buffer;
    uint64_t Offset;
  };

  RunRecord(Interpreter &Runner, const Function &F, const Input &In);

  /// Nothing unless \p Address is in a buffer, or at its end.
  std::optional<Place> placeOf(uint64_t Address) const;
  Result resultOf(const Value *V) const;

  bool Finished = false, CalledUnknown = false;
  /// If it is undefined, where it stopped.
  const Instruction *StoppedAt = nullptr;
  std::vector<Field> Fields;
  std::vector<Decision> Decisions;
  DenseSet<Feature> Features;
  /// A hash of the edges that it took, in order.
  hash_code Path = 0;
  /// Places that a function of the library has compared with a string.
  std::vector<std::pair<Place, StringRef>> Tokens;
  /// The latest two pointers to different buffers that were compared or
  /// subtracted, as if they were into one array.
  std::optional<std::array<Place, 2>> Related;

private:
  void observe(const Value &V, ArrayRef<Lane> Row);
  std::optional<size_t> originOf(const Value &V, uint64_t Number) const;
  void decide(const Instruction &I, const Value *A, const Value *B);
  void noteTokens(const CallBase &Call);

  SmallVector<uint64_t> Addresses, Sizes;
  DenseMap<const Value *, Result> Results;
  DenseMap<const Instruction *, unsigned> Visits;
  const Instruction *Loading = nullptr;
  size_t ArgumentsToSee;
};

} // namespace dissent

#endif
