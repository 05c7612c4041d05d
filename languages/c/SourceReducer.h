//===- SourceReducer.h - Reducing C and C++ by their outline ----*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_SOURCEREDUCER_H
#define DISSENT_LANGUAGES_C_SOURCEREDUCER_H

#include "triage/reduce/TextSearch.h"

namespace dissent {

/// Takes out declarations, function bodies, statements and specifiers.
void reduceByOutline(TextSearch &Search);

} // namespace dissent

#endif
