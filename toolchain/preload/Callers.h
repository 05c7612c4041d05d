//===- Callers.h - The call stack at a breakpoint ---------------*- C++ -*-===//

#ifndef DISSENT_TOOLCHAIN_PRELOAD_CALLERS_H
#define DISSENT_TOOLCHAIN_PRELOAD_CALLERS_H

#include "toolchain/preload/Protocol.h"

#include <iterator>
#include <unwind.h>

namespace dissent {

/// In a handler of SIGTRAP, after takeTrap(). \p OffsetOf gives the place of an
/// address in the file of breakpoints, or 0.
inline void noteCallers(Tally &Into, uint32_t (*OffsetOf)(uintptr_t)) {
  if (!Into.KeepsCallers || Into.Count > std::size(Into.Callers))
    return;
  struct Walk {
    uint32_t *Next, *End;
    uint32_t (*OffsetOf)(uintptr_t);
    bool IsPastHandler = false;
  } Own{Into.Callers[Into.Count - 1], std::end(Into.Callers[Into.Count - 1]),
        OffsetOf};
  std::fill(Own.Next, Own.End, 0);
  _Unwind_Backtrace(
      [](_Unwind_Context *Frame, void *Data) {
        Walk &Own = *static_cast<Walk *>(Data);
        int WasInterrupted = 0;
        uintptr_t Return = _Unwind_GetIPInfo(Frame, &WasInterrupted);
        if (uint32_t Call = Own.IsPastHandler ? Own.OffsetOf(Return - 1) : 0)
          *Own.Next++ = Call;
        Own.IsPastHandler |= WasInterrupted;
        return Own.Next == Own.End ? _URC_END_OF_STACK : _URC_NO_REASON;
      },
      &Own);
}

} // namespace dissent

#endif
