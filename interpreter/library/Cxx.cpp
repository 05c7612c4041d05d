//===- Cxx.cpp - The C++ library's primitives -----------------------------===//
//
// What LLVM knows by name, and what interpreter/runtime cannot do for itself.
//
//===----------------------------------------------------------------------===//

#include "interpreter/library/Library.h"
#include <unordered_map>

using namespace llvm;
using namespace dissent;

using Call = const LibraryCall &;

static Lane allocatePlain(Call C) { return allocate(C, C.number(0)); }

static Lane allocateAligned(Call C) {
  uint64_t Size = C.number(0);
  return allocate(C, Size, C.number(1));
}

/// The first byte of a guard says that its variable is ready, and the second
/// that it is under way.
static Lane acquireGuard(Call C) {
  if (C.byteAt(C[0], 0))
    return C.result(0);
  if (C.byteAt(C[0], 1))
    C.M.D.undefined("the initialization of a static variable needs itself");
  C.storeBytes(C[0], {"\0\1", 2});
  return C.result(1);
}

template <bool IsReady> static Lane leaveGuard(Call C) {
  C.storeBytes(C[0], {IsReady ? "\1\0" : "\0\0", 2});
  return {};
}

static Lane stopAsUnsupported(Call C) {
  C.M.D.unsupported(C.string(0));
  return {};
}

// Its body orders the addresses of two objects, which would fork each time for
// the same answer.
bool Machine::isPlainlyDisjunct(const Function &Callee, Rows X) {
  if (!D.isReference() ||
      Callee.getName() != "_ZNKSt7__cxx1112basic_stringIcSt11char_"
                          "traitsIcESaIcEE11_M_disjunctEPKc" ||
      Callee.arg_size() != 2)
    return false;
  Lanes Text = Mem.load(X[0][0], Callee.getArg(1)->getType(), 1);
  const Object *Own = Mem.objectOf(Text[0]), *Other = Mem.objectOf(X[1][0]);
  return Own && Other && Own != Other &&
         Other->contains(X[1][0].Bits.getLimitedValue(), 1);
}

#ifdef __GLIBCXX__
// These show in the order of a hash table, so they come from the real library.

static Lane hashBytes(Call C) {
  if (C.result(0).width() != 8 * sizeof(size_t) || C.M.Layout.isBigEndian())
    C.M.D.unsupported("std::hash is modelled only for this machine");
  std::string Bytes;
  for (uint64_t Size = C.number(1); Bytes.size() < Size && !C.M.D.stopped();)
    Bytes += char(C.byteAt(C[0], Bytes.size()));
  return C.result(std::_Hash_bytes(Bytes.data(), Bytes.size(), C.number(2)));
}

using RehashPolicy = std::__detail::_Prime_rehash_policy;

/// Asks a copy of the policy that the first argument points to.
static Lane askPolicy(Call C, function_ref<size_t(RehashPolicy &)> Ask) {
  Type *Word = Type::getInt64Ty(C.Site.getContext());
  Lane State = Memory::advance(C[0], sizeof(size_t));
  auto Load = [&](const Lane &From, Type *Ty) {
    return C.M.D.resolve(C.M.Mem.load(From, Ty, 1)[0], "a hash table's policy");
  };
  RehashPolicy Policy(
      Load(C[0], Type::getFloatTy(C.Site.getContext())).bitsToFloat());
  Policy._M_reset(Load(State, Word).getZExtValue());
  size_t Result = C.M.D.stopped() ? 0 : Ask(Policy);
  C.M.Mem.store(State, Lane(64, Policy._M_state()), Word, 1);
  return C.result(Result);
}

static Lane needRehash(Call C) {
  return askPolicy(C, [&](RehashPolicy &Policy) {
    auto [Needs, Count] =
        Policy._M_need_rehash(C.number(1), C.number(2), C.number(3));
    return Needs ? Count : 0;
  });
}

static Lane nextBuckets(Call C) {
  return askPolicy(
      C, [&](RehashPolicy &Policy) { return Policy._M_next_bkt(C.number(1)); });
}
#endif

// clang-format off
static constexpr LibraryFunction Functions[] = {
    // operator new and new[], where size_t is unsigned long and where it is unsigned.
    {"_Znwm", "pl", allocatePlain},                   {"_Znam", "pl", allocatePlain},
    {"_Znwj", "pl", allocatePlain},                   {"_Znaj", "pl", allocatePlain},
    {"_ZnwmRKSt9nothrow_t", "plp", allocatePlain},    {"_ZnamRKSt9nothrow_t", "plp", allocatePlain},
    {"_ZnwmSt11align_val_t", "pll", allocateAligned}, {"_ZnamSt11align_val_t", "pll", allocateAligned},
    // operator delete and delete[].
    {"_ZdlPv", "vp", freeMemory},                     {"_ZdaPv", "vp", freeMemory},
    {"_ZdlPvm", "vpl", freeMemory},                   {"_ZdaPvm", "vpl", freeMemory},
    {"_ZdlPvj", "vpl", freeMemory},                   {"_ZdaPvj", "vpl", freeMemory},
    {"_ZdlPvRKSt9nothrow_t", "vpp", freeMemory},      {"_ZdaPvRKSt9nothrow_t", "vpp", freeMemory},
    {"_ZdlPvSt11align_val_t", "vpl", freeMemory},     {"_ZdaPvSt11align_val_t", "vpl", freeMemory},
    {"_ZdlPvmSt11align_val_t", "vpll", freeMemory},   {"_ZdaPvmSt11align_val_t", "vpll", freeMemory},

    {"__cxa_guard_acquire", "np", acquireGuard},
    {"__cxa_guard_release", "vp", leaveGuard<true>},
    {"__cxa_guard_abort", "vp", leaveGuard<false>},
    {"__cxa_atexit", "nppp", [](Call C) { return callAtExit(C, C.M.Library.AtExit); }},
    {"__cxa_thread_atexit", "nppp", [](Call C) { return callAtExit(C, C.M.Library.AtThreadExit); }},

    {"__dissent_unsupported", "vp", stopAsUnsupported},
#ifdef __GLIBCXX__
    {"_ZSt11_Hash_bytesPKvmm", "lpll", hashBytes},
    {"__dissent_need_rehash", "qpqqq", needRehash},
    {"__dissent_next_buckets", "qpq", nextBuckets},
#endif
};
// clang-format on

ArrayRef<LibraryFunction> dissent::cxxFunctions() { return Functions; }
