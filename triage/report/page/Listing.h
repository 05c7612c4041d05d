//===- Listing.h - A finding's files as lines to show -----------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REPORT_PAGE_LISTING_H
#define DISSENT_TRIAGE_REPORT_PAGE_LISTING_H

#include "program/LLVM.h"

namespace dissent {

/// The start of a text, short enough for a page.
struct Listing {
  explicit Listing(StringRef Text);

  struct Line {
    StringRef Text;
    bool Changed = false;
  };
  /// These point into the text.
  std::vector<Line> Lines;
  /// A sentence on what was left out; empty if nothing was.
  std::string Omission;
};

/// Marks the lines outside a longest common subsequence.
void markChanges(Listing &Before, Listing &After);

} // namespace dissent

#endif
