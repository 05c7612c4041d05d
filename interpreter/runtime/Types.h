//===- Types.h - Run-time type information ----------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_RUNTIME_TYPES_H
#define DISSENT_INTERPRETER_RUNTIME_TYPES_H

#include "interpreter/runtime/Prelude.h"
#include <typeinfo>

/// Whether a handler for \p Wanted takes the object of type \p Thrown at
/// \p Object. If so, \p Object becomes what the handler gets.
bool handlerTakes(const std::type_info &Wanted, const std::type_info &Thrown,
                  void *&Object);

#endif
