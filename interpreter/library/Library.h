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
};

struct LibraryFunction {
  StringLiteral Name;
  /// The result and then each parameter: i for an integer, or n, l and q for
  /// just int, long and long long, p for a pointer, v for void. A last '.'
  /// allows more arguments.
  StringLiteral Signature;
  Lane (*Model)(const LibraryCall &);
};

ArrayRef<LibraryFunction> stringFunctions();
ArrayRef<LibraryFunction> outputFunctions();

} // namespace dissent

#endif
