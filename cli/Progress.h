//===- Progress.h - A line that says how far a command has got --*- C++ -*-===//

#ifndef DISSENT_CLI_PROGRESS_H
#define DISSENT_CLI_PROGRESS_H

#include "toolchain/process/Process.h"

namespace dissent {

/// A terminal shows the latest, and a log gets one now and then. A command that
/// is soon over shows none.
class Progress {
public:
  void show(const Twine &Text) {
    constexpr double Quiet = 3, LogInterval = 10;
    double Now = wallSeconds();
    if (Now - Start < Quiet || (!IsLive && Now - LastLogged < LogInterval))
      return;
    LastLogged = Now;
    clear();
    errs() << formatv("{0,5:f0}s  {1}{2}", Now - Start, Text,
                      IsLive ? "" : "\n");
    IsShown = IsLive;
  }
  /// Before anything else is printed.
  void clear() { errs() << (std::exchange(IsShown, false) ? "\r\033[K" : ""); }

private:
  double Start = wallSeconds(), LastLogged = 0;
  bool IsLive = errs().is_displayed(), IsShown = false;
};

} // namespace dissent

#endif
