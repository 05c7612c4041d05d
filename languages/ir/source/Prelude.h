//===- Prelude.h - IR's types and constants in C ----------------*- C++ -*-===//
//
// The C is that of GCC and Clang. An integer is unsigned, and one of an odd
// width lies zero-extended in the next wider type. A lane of i1 is a byte of
// all zeros or all ones.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_PRELUDE_H
#define DISSENT_LANGUAGES_IR_SOURCE_PRELUDE_H

#include "program/LLVM.h"

namespace dissent {

/// \p Text, in parentheses unless it binds as tightly as a cast.
std::string grouped(StringRef Text);

/// Gives names, and collects the declarations that they need.
class Prelude {
public:
  std::string type(Type *Ty) { return number(Ty, /*IsSigned=*/false); }
  std::string signedType(Type *Ty) { return number(Ty, /*IsSigned=*/true); }
  /// That of an lvalue which may alias anything.
  std::string typeInMemory(Type *Ty, Align Known);
  /// Poison and undef become zero.
  std::string number(const Constant &C);

  std::string cast(Type *To, StringRef Text) {
    return "(" + type(To) + ")" + grouped(Text);
  }
  /// Cuts \p Text, which may be wider, to \p Ty.
  std::string wrap(Type *Ty, StringRef Text);
  std::string asSigned(Type *Ty, StringRef Text);
  std::string bitCast(Type *From, Type *To, StringRef Text);
  std::string lane(Type *Vector, StringRef Text, const Twine &Index);
  std::string vectorOf(Type *Vector, ArrayRef<std::string> Lanes);

  /// Adds \p Text, unless it is there. Gives \p Name.
  std::string declare(StringRef Name, const Twine &Text);
  const std::string &text() const { return Declarations; }

  /// Notes that C has nothing for \p What, and gives a stand-in.
  std::string refuse(const Twine &What);
  /// The first of those, or "".
  const std::string &obstacle() const { return Obstacle; }

private:
  std::string number(Type *Ty, bool IsSigned);
  std::string scalar(Type *Ty, bool IsSigned);
  std::string floatLiteral(const ConstantFP &C);

  StringSet<> Declared;
  std::string Declarations, Obstacle;
  /// What wrap() has been given that was signed already, by what it gave.
  StringMap<std::string> SignedForms;
};

/// The width of the C type that holds a lane of \p Ty.
unsigned storedBits(const Type *Ty);

} // namespace dissent

#endif
