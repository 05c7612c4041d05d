//===- Servant.h - A child process that answers requests --------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_SERVANT_H
#define DISSENT_INTERPRETER_INSTRUCTIONS_PROCESSOR_SERVANT_H

#include "program/LLVM.h"
#include <sys/types.h>

namespace dissent {

/// It is started when it is first needed, and again after it has died. It reads
/// and writes its standard input, and must end when that does.
class Servant {
public:
  explicit Servant(std::function<void()> Serve) : Serve(std::move(Serve)) {}

  /// Starts it if need be. The number changes with each new child.
  unsigned generation();
  /// False if it died before it had filled \p Reply.
  bool ask(StringRef Request, MutableArrayRef<char> Reply);

private:
  void dismiss();

  std::function<void()> Serve;
  /// A fork of its master gets a servant of its own.
  pid_t Master = 0, Child = 0;
  int Socket = -1;
  unsigned Generation = 0;
};

} // namespace dissent

#endif
