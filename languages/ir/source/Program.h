//===- Program.h - A call of a function as a whole C program ----*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_PROGRAM_H
#define DISSENT_LANGUAGES_IR_SOURCE_PROGRAM_H

#include "languages/ir/source/Prelude.h"
#include "program/Case.h"

namespace dissent {

/// How much the optimizer may know of an argument, once it has inlined the
/// function. Poison changes a result only if something is folded on its word.
enum class Exposure : uint8_t { Nothing, Value, ValueOrBelow, ValueOrAbove };

/// One for each argument. Nothing if the function is kept from being inlined.
using CallForm = std::optional<SmallVector<Exposure, 4>>;

/// \p Text as a case that has not been lowered, with the \p Driver's options.
Case caseInC(StringRef Text, Flags Driver);

class CProgram {
public:
  /// For \p KeepsWrapFlags, see writeExpression().
  CProgram(const Function &F, Input Given, bool KeepsWrapFlags);

  /// What C has nothing for, or "".
  const std::string &obstacle() const { return Names.obstacle(); }
  /// The plainest come first.
  std::vector<CallForm> forms() const;

  /// All the module's functions and variables, without a `main`.
  std::string definitions(StringRef CPU) const { return whole("", CPU); }
  /// One that prints all that the call leaves, as bytes.
  std::string printing();
  /// One that exits with 0 if the call leaves what that has \p Printed. Of
  /// several \p Forms, the number of its arguments picks one. It is for that
  /// \p CPU, if one is given.
  std::string checking(StringRef Printed, ArrayRef<CallForm> Forms,
                       StringRef CPU);

private:
  struct Array {
    std::string Name;
    size_t Size;
  };

  void defineArray(const Twine &Name, StringRef Qualifiers, unsigned Alignment,
                   ArrayRef<uint8_t> Bytes);
  void defineGlobal(const GlobalVariable &G);
  std::string pointerTo(const Actual &Given) const;
  std::string call(const CallForm &Form);
  std::string resultDiffers(StringRef Bytes);
  std::string whole(StringRef Callers, StringRef CPU) const;

  const Function &F;
  Input In;
  Prelude Names;
  std::string Variables, Functions;
  /// Those that the call may write.
  std::vector<Array> Written;
};

} // namespace dissent

#endif
