//===- Errors.cpp - The standard exceptions -------------------------------===//

#include "interpreter/runtime/Prelude.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <functional>
#include <memory>
#include <stdexcept>

#define DEFINE_FIXED(Name, Message)                                            \
  std::Name::~Name() noexcept = default;                                       \
  const char *std::Name::what() const noexcept { return Message; }

DEFINE_FIXED(exception, "std::exception")
DEFINE_FIXED(bad_exception, "std::bad_exception")
DEFINE_FIXED(bad_alloc, "std::bad_alloc")
DEFINE_FIXED(bad_array_new_length, "std::bad_array_new_length")
DEFINE_FIXED(bad_cast, "std::bad_cast")
DEFINE_FIXED(bad_typeid, "std::bad_typeid")
DEFINE_FIXED(bad_function_call, "bad_function_call")
DEFINE_FIXED(bad_weak_ptr, "bad_weak_ptr")

std::nested_exception::~nested_exception() noexcept = default;

// Copies share a message, which is never freed.
std::__cow_string::__cow_string(const char *Text, size_t)
    : _M_p(strdup(Text)) {}
std::__cow_string::__cow_string(const __cow_string &Other) noexcept
    : _M_p(Other._M_p) {}
std::__cow_string::~__cow_string() = default;

#define DEFINE_ROOT(Name)                                                      \
  std::Name::Name(const char *Text) : _M_msg(Text, 0) {}                       \
  std::Name::Name(const string &Text) : _M_msg(Text.c_str(), 0) {}             \
  std::Name::Name(const Name &Other) noexcept : _M_msg(Other._M_msg) {}        \
  std::Name::Name(Name &&Other) noexcept : _M_msg(Other._M_msg) {}             \
  std::Name &std::Name::operator=(const Name &Other) noexcept {                \
    _M_msg._M_p = Other._M_msg._M_p;                                           \
    return *this;                                                              \
  }                                                                            \
  std::Name::~Name() noexcept = default;                                       \
  const char *std::Name::what() const noexcept { return _M_msg._M_p; }

DEFINE_ROOT(logic_error)
DEFINE_ROOT(runtime_error)

#define DEFINE_DERIVED(Name, Base)                                             \
  std::Name::Name(const char *Text) : Base(Text) {}                            \
  std::Name::Name(const string &Text) : Base(Text) {}                          \
  std::Name::~Name() noexcept = default;                                       \
  void std::__throw_##Name(const char *Text) { throw Name(Text); }

DEFINE_DERIVED(domain_error, logic_error)
DEFINE_DERIVED(invalid_argument, logic_error)
DEFINE_DERIVED(length_error, logic_error)
DEFINE_DERIVED(out_of_range, logic_error)
DEFINE_DERIVED(range_error, runtime_error)
DEFINE_DERIVED(overflow_error, runtime_error)
DEFINE_DERIVED(underflow_error, runtime_error)

void std::__throw_logic_error(const char *Text) { throw logic_error(Text); }
void std::__throw_runtime_error(const char *Text) { throw runtime_error(Text); }
void std::__throw_bad_alloc() { throw bad_alloc(); }
void std::__throw_bad_array_new_length() { throw bad_array_new_length(); }
void std::__throw_bad_cast() { throw bad_cast(); }
void std::__throw_bad_function_call() { throw bad_function_call(); }

void std::__throw_out_of_range_fmt(const char *Format, ...) {
  char Text[512];
  va_list Values;
  va_start(Values, Format);
  std::vsnprintf(Text, sizeof(Text), Format, Values);
  va_end(Values);
  throw out_of_range(Text);
}

extern "C" {
void __cxa_bad_cast() { throw std::bad_cast(); }
void __cxa_bad_typeid() { throw std::bad_typeid(); }
void __cxa_throw_bad_array_new_length() { throw std::bad_array_new_length(); }
}
