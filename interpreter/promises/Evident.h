//===- Evident.h - Promises that hold on their face -------------*- C++ -*-===//
//
// No run can check these promises, but often the code plainly keeps them. The
// tests are our own, because LLVM's analyses are under test.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_PROMISES_EVIDENT_H
#define DISSENT_INTERPRETER_PROMISES_EVIDENT_H

#include "interpreter/promises/Annotations.h"

namespace dissent {

/// On a function, or a call of one, whose definition the reference picks.
bool isOnFreeDeclaration(const AnnotationSite &Site);

/// On a function of the C library, or a call of one, and just what LLVM holds
/// to be true of that function anyway.
bool isPartOfLibrary(const AnnotationSite &Site);

bool isEvidentlyNotCaptured(const AnnotationSite &Site);
bool isEvidentlySpeculatable(const AnnotationSite &Site);

/// In a function whose floating-point operations may all be reordered anyway.
bool hasNoOrderedFloats(const AnnotationSite &Site);

} // namespace dissent

#endif
