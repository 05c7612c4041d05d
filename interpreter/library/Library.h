//===- Library.h - The modelled C library -----------------------*- C++ -*-===//
//
// Private to the interpreter. A library function is one row of a table.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_LIBRARY_LIBRARY_H
#define DISSENT_INTERPRETER_LIBRARY_LIBRARY_H

#include "interpreter/Machine.h"

namespace dissent {

/// One call into the library, with what its model needs.
struct LibraryCall {
  Machine &M;
  const CallBase &Site;
  Rows X;

  const Lane &operator[](unsigned Index) const { return X[Index][0]; }
  uint64_t number(unsigned Index) const {
    return M.D.resolve(X[Index][0], "a library function's argument")
        .getLimitedValue();
  }
  uint8_t byteAt(const Lane &Pointer, uint64_t Offset) const;
  /// The string at \p Pointer, up to \p Limit bytes of it.
  std::string stringAt(const Lane &Pointer, uint64_t Limit = ~0ULL) const;
  std::string string(unsigned Index, uint64_t Limit = ~0ULL) const {
    return stringAt(X[Index][0], Limit);
  }
  void storeBytes(const Lane &Pointer, StringRef Bytes) const;
  void forbidOverlap(const Lane &To, uint64_t Written, const Lane &From,
                     uint64_t Read) const;
  /// \p Value as the call's result.
  Lane result(uint64_t Value) const;
  /// Gives errno \p Code. Unless \p Surely, it may keep its value instead.
  void setErrno(int Code, bool Surely = true) const;
  /// C lets a function that it describes without errno leave anything there.
  void clobberErrno() const;
  /// Stops the run where \p Text is a number that only C23 reads in \p Base.
  void refuseBinaryPrefix(StringRef Text, int Base) const;
};

struct LibraryFunction {
  StringLiteral Name;
  /// The result and then each parameter: i for an integer, or n, l and q for
  /// just int, long and long long, p for a pointer, a for a va_list, s for
  /// float, d for double, f for the floating-point type that the name's ending
  /// says, v for void. A last '.' allows more arguments.
  StringLiteral Signature;
  Lane (*Model)(const LibraryCall &);
};

ArrayRef<LibraryFunction> stringFunctions();
ArrayRef<LibraryFunction> outputFunctions();
ArrayRef<LibraryFunction> inputFunctions();
ArrayRef<LibraryFunction> cxxFunctions();
ArrayRef<LibraryFunction> jumpFunctions();
/// By their names for double. Each has a twin for float and for long double.
ArrayRef<LibraryFunction> mathFunctions();

// For the models of other tables.
Lane allocate(const LibraryCall &C, uint64_t Size, uint64_t Alignment);
Lane allocate(const LibraryCall &C, uint64_t Size);
Lane freeMemory(const LibraryCall &C);
/// The function that \p Pointer points to, if it has a body.
const Function *functionAt(const LibraryCall &C, const Lane &Pointer);
/// Has the first argument called at the program's exit, with the second.
Lane callAtExit(const LibraryCall &C,
                std::vector<LibraryState::ExitHandler> &Handlers);

} // namespace dissent

#endif
