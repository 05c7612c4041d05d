//===- TestOrder.h - Which of LLVM's tests to try next ----------*- C++ -*-===//
//
// To compile them all takes minutes, and few reach a given function. So each
// folder is sampled, and gets time as its tests turn out to reach new blocks.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_TESTORDER_H
#define DISSENT_FUZZERS_CAMPAIGN_TESTORDER_H

#include "program/Case.h"

namespace dissent {

class TestOrder {
public:
  /// Folders and files come sooner if their names occur in \p Hints, the names
  /// of the code that is sought.
  TestOrder(ArrayRef<std::string> Paths, StringRef Hints);

  bool empty() const { return Left == 0; }
  std::string next();
  /// The latest has reached so many new blocks, and had so many bytes.
  void record(size_t Blocks, size_t Bytes);

private:
  struct Folder {
    /// The likeliest last.
    Flags Paths;
    bool IsHinted = false;
    double Tried = 0, Blocks = 0, Cost = 0;

    double promise() const;
  };

  std::vector<Folder> Folders;
  size_t Left, Latest = 0;
};

} // namespace dissent

#endif
