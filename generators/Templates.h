//===- Templates.h - Instances of the C++ library's templates ---*- C++ -*-===//

#ifndef DISSENT_GENERATORS_TEMPLATES_H
#define DISSENT_GENERATORS_TEMPLATES_H

#include "program/Choices.h"

namespace dissent {

/// One of a few dozen C++20 files. Each of its functions calls something from
/// the standard headers, on parameters that Dissent can give inputs for.
std::string chooseTemplateInstances(Choices &Random);

} // namespace dissent

#endif
