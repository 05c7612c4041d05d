//===- Inputs.h - Choosing what to call a function with ---------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INPUTS_H
#define DISSENT_INTERPRETER_INPUTS_H

#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

/// Null, or what stands for that in the address space of the pointer type \p
/// Ty.
Constant *chooseNull(Type *Ty, const Module &M, Choices &Random);

/// Up to \p Count inputs for \p F that respect its parameters' attributes: edge
/// values, its own constants and their neighbours, equal arguments, poison, and
/// buffers that alias and that do not. None if a parameter's type has no
/// constants. `main` gets the one empty input. Each buffer has \p Room
/// more bytes, some of them before its pointer.
std::vector<Input> chooseInputs(const Function &F, Choices &Random,
                                unsigned Count, uint64_t Room = 0);

} // namespace dissent

#endif
