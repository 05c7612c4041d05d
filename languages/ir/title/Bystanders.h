//===- Bystanders.h - Code that has no part in a wrong value ----*- C++ -*-===//
//
// A vectorizer needs several lanes before it acts, so a reduced case keeps code
// that is compiled rightly.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_TITLE_BYSTANDERS_H
#define DISSENT_LANGUAGES_IR_TITLE_BYSTANDERS_H

#include "oracles/Verdict.h"
#include "program/Case.h"

namespace dissent {

using Bystanders = SmallPtrSet<const Instruction *, 16>;

/// The instructions of \p Source that can give or store poison, with \p After
/// still wrong at the place of \p Found.
Bystanders findBystanders(const Case &Source, const Module &After,
                          const Failure &Found);

} // namespace dissent

#endif
