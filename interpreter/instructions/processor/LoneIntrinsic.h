//===- LoneIntrinsic.h - A target intrinsic, run by itself ------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_LONEINTRINSIC_H
#define DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_LONEINTRINSIC_H

#include "interpreter/instructions/processor/Processor.h"

namespace dissent {

/// One intrinsic with its immediates, as a function from lanes to lanes. Lanes
/// are numbered through all operands, and through all fields of the result.
class LoneIntrinsic {
public:
  using Numbers = SmallVector<uint64_t, 32>;
  /// A bit for each lane of the result.
  using LaneSet = uint64_t;

  /// It lasts as long as the process.
  static Expected<LoneIntrinsic *> of(const CallBase &Call,
                                      const IntrinsicRow &Row);

  Expected<Numbers> run(ArrayRef<uint64_t> Operands);
  /// The lanes that the lanes \p Open change, beside these \p Operands.
  Expected<LaneSet> changedBy(ArrayRef<unsigned> Open,
                              ArrayRef<uint64_t> Operands);
  /// The same beside any operands.
  Expected<LaneSet> everChangedBy(ArrayRef<unsigned> Open);

private:
  struct Place {
    uint8_t Row, Offset, Bytes;
    bool IsFloat;
  };

  explicit LoneIntrinsic(BareFunction Code) : Code(std::move(Code)) {}
  static void addPlaces(std::vector<Place> &To, Type *Ty, unsigned Row);

  BareFunction Code;
  std::vector<Place> Inputs, Outputs;
  std::map<SmallVector<unsigned>, LaneSet> Changed;
};

} // namespace dissent

#endif
