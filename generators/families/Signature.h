//===- Signature.h - How a generated function is called ---------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_SIGNATURE_H
#define DISSENT_GENERATORS_FAMILIES_SIGNATURE_H

#include "generators/Builder.h"

namespace dissent {

/// The parts of the language of calls that a back end implements.
struct AbiRow {
  Triple::ArchType Arch;
  /// Besides ccc and fastcc.
  ArrayRef<CallingConv::ID> Conventions;
  bool HasByVal = false;
  /// The instruction, which Clang does not use where this is false.
  bool HasVaArg = false;
  /// Others refuse a musttail call that they find too hard.
  bool AlwaysMakesTailCalls = false;
  bool ProbesInline = false;
};
const AbiRow &abiOf(const Triple &Target);

/// A type that mostly fits one register of some class.
Type *chooseRegisterType(Builder &B);

struct Parameter {
  enum Passing { Direct, Pointer, ByVal, Result };

  Type *passedType() const {
    return How == Direct ? Ty : PointerType::get(Ty->getContext(), 0);
  }

  /// Of the value, wherever that lies.
  Type *Ty;
  Passing How = Direct;
  Align Alignment = Align(1);
  Attribute::AttrKind Extension = Attribute::None;
};

struct Signature {
  /// A random one.
  explicit Signature(Builder &B);
  /// Keeps the result, and its parameter if it has one.
  void chooseParameters(Builder &B, bool ForTailCall);
  void chooseConvention(Builder &B);

  bool guaranteesTailCalls() const {
    return Convention == CallingConv::Tail ||
           Convention == CallingConv::SwiftTail;
  }
  /// Whether the callee of a tail call could have this signature too.
  bool mayMakeTailCall() const;
  AttributeList attributes() const;

  CallingConv::ID Convention = CallingConv::C;
  /// Void if the first parameter takes the result.
  Type *Result;
  Attribute::AttrKind ResultExtension = Attribute::None;
  SmallVector<Parameter> Parameters;
  size_t FixedCount = 0;
  bool IsVariadic = false;
};

} // namespace dissent

#endif
