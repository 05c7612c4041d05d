//===- Throwing.cpp - Throwing and catching -------------------------------===//

#include "interpreter/runtime/Types.h"

#include <cstdlib>
#include <exception>

/// Stands before each thrown object.
struct alignas(std::max_align_t) Header {
  const std::type_info *Type;
  void (*Destroy)(void *);
  int References;
};

/// One throw of an object, which std::exception_ptr may throw again meanwhile.
struct Flight {
  void *Object, *ForHandler;
  Flight *Outer;
};

static Flight *Caught;
static int Uncaught;

static Header &headerOf(void *Object) {
  return static_cast<Header *>(Object)[-1];
}

static void release(void *Object) {
  Header &Own = headerOf(Object);
  if (--Own.References)
    return;
  if (Own.Destroy)
    Own.Destroy(Object);
  std::free(&Own);
}

[[noreturn]] static void raise(Flight *Exception) {
  ++Uncaught;
  __dissent_raise(Exception);
  std::terminate();
}

static Flight *newFlight(void *Object) {
  ++headerOf(Object).References;
  auto *New = static_cast<Flight *>(std::calloc(1, sizeof(Flight)));
  New->Object = Object;
  return New;
}

extern "C" {
/// The interpreter asks this of each clause. A null \p Wanted takes anything.
bool __dissent_catches(Flight *Exception, const std::type_info *Wanted) {
  Exception->ForHandler = Exception->Object;
  return !Wanted || handlerTakes(*Wanted, *headerOf(Exception->Object).Type,
                                 Exception->ForHandler);
}

/// Only its name matters, and that it is the library's.
void __gxx_personality_v0() {}

void *__cxa_allocate_exception(std::size_t Size) noexcept {
  auto *New = static_cast<Header *>(std::malloc(sizeof(Header) + Size));
  New->References = 0;
  return New + 1;
}

void __cxa_free_exception(void *Object) noexcept {
  std::free(&headerOf(Object));
}

__cxxabiv1::__cxa_refcounted_exception *
__cxa_init_primary_exception(void *Object, std::type_info *Type,
                             void (*Destroy)(void *)) noexcept {
  headerOf(Object) = {Type, Destroy, 0};
  return nullptr;
}

void __cxa_throw(void *Object, std::type_info *Type, void (*Destroy)(void *)) {
  headerOf(Object) = {Type, Destroy, 0};
  raise(newFlight(Object));
}

void __cxa_rethrow() {
  if (!Caught)
    std::terminate();
  // The handler that is left ends its own flight.
  raise(newFlight(Caught->Object));
}

void *__cxa_get_exception_ptr(Flight *Exception) noexcept {
  return Exception->ForHandler;
}

void *__cxa_begin_catch(Flight *Exception) noexcept {
  --Uncaught;
  Exception->Outer = Caught;
  Caught = Exception;
  return Exception->ForHandler;
}

void __cxa_end_catch() {
  Flight *Ended = Caught;
  void *Object = Ended->Object;
  Caught = Ended->Outer;
  std::free(Ended);
  release(Object);
}

void __cxa_pure_virtual() { std::abort(); }
}

void std::terminate() noexcept { std::abort(); }
int std::uncaught_exceptions() noexcept { return Uncaught; }
bool std::uncaught_exception() noexcept { return Uncaught; }

std::exception_ptr::exception_ptr(void *Object) noexcept
    : _M_exception_object(Object) {
  if (Object)
    _M_addref();
}

void std::exception_ptr::_M_addref() noexcept {
  ++headerOf(_M_exception_object).References;
}

void std::exception_ptr::_M_release() noexcept {
  release(_M_exception_object);
  _M_exception_object = nullptr;
}

std::exception_ptr std::current_exception() noexcept {
  return exception_ptr(Caught ? Caught->Object : nullptr);
}

void std::rethrow_exception(exception_ptr Stored) {
  raise(newFlight(Stored._M_exception_object));
}
