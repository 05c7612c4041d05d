//===- Annotations.h - Which promises the reference answers for -*- C++ -*-===//
//
// A program that breaks a promise of its own may be compiled to anything. So a
// mismatch counts only if every annotation that it needs is one that the
// reference enforces, or one that promises nothing.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_PROMISES_ANNOTATIONS_H
#define DISSENT_INTERPRETER_PROMISES_ANNOTATIONS_H

#include "program/LLVM.h"

namespace dissent {

enum class AnnotationKind : uint8_t {
  Attribute,
  /// Attached to an instruction or a global, or named.
  Metadata,
  /// An entry of `!llvm.loop`.
  LoopProperty,
  ModuleFlag,
  Bundle,
  /// The letters that start a part of the data layout.
  LayoutPart,
  TargetFeature
};

enum class Standing : uint8_t {
  /// A run that breaks it is undefined, poison or unsupported.
  Enforced,
  /// No program that the reference runs can break it.
  Harmless,
  /// Neither. What the table does not list is treated alike.
  Unchecked
};

/// Where an annotation stands.
struct AnnotationSite {
  StringRef Name;
  /// A global or an instruction; null for what belongs to the module.
  const Value *On = nullptr;
  /// For an attribute: itself, and its index in the list.
  Attribute Attr;
  unsigned Index = 0;
  const MDNode *Node = nullptr;
};

struct AnnotationRow {
  AnnotationKind Kind;
  /// With spaces between. A last `*` stands for any ending.
  StringLiteral Names;
  Standing Is;
  StringLiteral Reason;
  /// If set, the annotation is unchecked wherever this is false.
  bool (*Provided)(const AnnotationSite &) = nullptr;
};

/// Null if the table does not list \p Name.
const AnnotationRow *findAnnotation(AnnotationKind Kind, StringRef Name);

bool isUnchecked(AnnotationKind Kind, const AnnotationSite &Site);

} // namespace dissent

#endif
