//===- Csmith.h - C programs from Csmith ------------------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_CSMITH_H
#define DISSENT_GENERATORS_CSMITH_H

#include "program/Choices.h"
#include "toolchain/Compiler.h"

namespace dissent {

bool haveCsmith(const Compiler &Tools);

/// A program with its source and its module, that is defined and ends within a
/// step count. Nothing if several tries give none.
std::optional<Case> generateCsmith(const Compiler &Tools, const Setup &How,
                                   Choices &Random);

/// Generated source as a case. It has no IR if Clang has crashed on it.
Expected<Case> caseOfSource(const Compiler &Tools, StringRef Format,
                            std::string Text, const Setup &How);

} // namespace dissent

#endif
