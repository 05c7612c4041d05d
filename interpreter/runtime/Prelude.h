//===- Prelude.h - What each file of the C++ runtime starts with *- C++ -*-===//
//
// This folder is no part of the program `dissent`. It is compiled to bitcode
// without optimization, and the reference runs it in place of the part of
// libstdc++ that is not in the headers. So it is held to the same checks as the
// program that calls it. What it leaves out is `unsupported`.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_INTERPRETER_RUNTIME_PRELUDE_H
#define DISSENT_INTERPRETER_RUNTIME_PRELUDE_H

#include <bits/c++config.h>

// This is the library that the headers would leave their instances to.
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE 0

#include <cstddef>

struct Flight;

// The interpreter itself does these.
extern "C" {
/// Unwinds to the handler, and returns only if there is none.
void __dissent_raise(Flight *Exception);
/// Ends the run.
[[noreturn]] void __dissent_unsupported(const char *Why);
}

#endif
