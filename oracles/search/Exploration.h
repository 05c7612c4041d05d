//===- Exploration.h - Inputs that get deep into real code ------*- C++ -*-===//
//
// A function of a real program follows pointers through structures that nothing
// describes. So its input starts as zeros, and grows where a run trips: a null
// that it follows becomes a new buffer, and a buffer that it leaves gets
// longer. This is Khurshid, Pasareanu and Visser's lazy initialization. Then
// the fields that a comparison has read are given the values that it asks for,
// as in Redqueen, and an input is kept if it goes somewhere new.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_ORACLES_SEARCH_EXPLORATION_H
#define DISSENT_ORACLES_SEARCH_EXPLORATION_H

#include "interpreter/Interpreter.h"

namespace dissent {

/// Inputs on which \p F ends, a few for each way through it that has been
/// found. They only propose. It stops at \p Deadline, or once it gets no
/// further. Each further \p Attempt takes other choices, and is more patient.
std::vector<Input> exploreInputs(Interpreter &Runner, const Function &F,
                                 double Deadline, unsigned Attempt);

} // namespace dissent

#endif
