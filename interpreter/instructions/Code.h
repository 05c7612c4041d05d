//===- Code.h - A function, decoded for running -----------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INSTRUCTIONS_CODE_H
#define DISSENT_INTERPRETER_INSTRUCTIONS_CODE_H

#include "interpreter/values/IntegerOps.h"
#include "interpreter/values/Lane.h"

namespace dissent {

/// Where a value's first lane is: a register, or else ~Index of a constant.
using Slot = int32_t;

/// All but General have a fast path for fixed scalars of up to 64 bits.
enum class StepKind : uint8_t {
  // clang-format off
  Add, Sub, Mul, UDiv, SDiv, URem, SRem, Shl, LShr, AShr, And, Or, Xor,
  Compare, Trunc, ZExt, SExt, Select,
  Load, Store, Offset, Jump, Branch, General
  // clang-format on
};

struct Operand {
  Slot First = 0;
  uint32_t Count = 0;
};

struct Step {
  StepKind Kind = StepKind::General;
  /// Of the first operand; for a load, of the result.
  uint8_t Width = 0;
  uint8_t Promises = 0;
  /// A comparison's predicate, or the logarithm of an alignment.
  uint8_t Detail = 0;
  Slot Result = 0, A = 0, B = 0, C = 0;
  /// Into Code::Operands; and into Code::Edges or Code::Strides.
  uint32_t FirstOperand = 0, FirstExtra = 0, ExtraCount = 0;
  const Instruction *Source = nullptr;
};

/// One index of a GEP: it adds Bytes, times the index if there is one.
struct Stride {
  std::optional<Slot> Index;
  int64_t Bytes = 0;
};

/// A phi's copy along one edge.
struct Move {
  Slot To;
  Operand From;
  const PHINode *Phi;
};

struct Edge {
  uint32_t TargetStep = 0, TargetBlock = 0, FirstMove = 0, MoveCount = 0;
  /// The moves are of scalars, have no flags, and can go one after another.
  bool Simple = true;
};

struct Code {
  const Function *Source = nullptr;
  std::vector<Step> Steps;
  std::vector<Operand> Operands;
  std::vector<Edge> Edges;
  std::vector<Move> Moves;
  std::vector<Stride> Strides;
  std::vector<Lane> Constants;
  /// A fresh set of registers, each of its final width.
  std::vector<Lane> Registers;
  std::vector<std::vector<Lane>> SpareRegisters;
  std::vector<const BasicBlock *> Blocks;
  std::vector<uint8_t> Visited;
  /// Allocas that have a lifetime.start, and so begin dead.
  SmallPtrSet<const Value *, 4> StartDead;
  /// Its llvm.coro.id, if it is a coroutine that has not been split.
  const IntrinsicInst *CoroutineId = nullptr;
  unsigned RunningCalls = 0;
  /// Why the function cannot run at all, if so.
  std::string Unsupported;
};

} // namespace dissent

#endif
