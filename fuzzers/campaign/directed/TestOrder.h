//===- TestOrder.h - Which of LLVM's tests to try next ----------*- C++ -*-===//
//
// To compile them all takes minutes, and few reach a given function. So each
// folder is sampled, and gets time as its tests turn out to reach new blocks.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_TESTORDER_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_TESTORDER_H

#include "program/Case.h"

namespace dissent {

class TestOrder {
public:
  /// Of the code that is sought: its functions and files, and its text.
  struct Hints {
    std::string Names, Source;
  };
  /// Folders and files come sooner if their names occur in \p Given.
  TestOrder(ArrayRef<std::string> Paths, const Hints &Given);

  bool empty() const { return Left == 0; }
  std::string next();
  /// The latest has been worth so much, and had so many bytes.
  void record(double Worth, size_t Bytes);

private:
  struct Folder {
    /// The likeliest last.
    Flags Paths;
    bool IsHinted = false;
    double Tried = 0, Worth = 0, Cost = 0;

    double promise() const;
  };

  std::vector<Folder> Folders;
  size_t Left, Latest = 0;
};

} // namespace dissent

#endif
