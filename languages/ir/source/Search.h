//===- Search.h - C that shows a miscompile of IR ---------------*- C++ -*-===//
//
// The reduced case is written back as C in several forms, until Clang gets one
// wrong. What the program should give is what the interpreter gives, so nothing
// rests on the translation being faithful: the reference, the sanitizers and
// GCC vouch for the C itself, and the cure says that the bug is the same.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_LANGUAGES_IR_SOURCE_SEARCH_H
#define DISSENT_LANGUAGES_IR_SOURCE_SEARCH_H

#include "triage/report/Report.h"

namespace dissent {

struct WrongSource {
  /// A whole program, which exits with 0 if it is compiled rightly.
  std::string Text;
  /// Such as "-O2", after what chooses another machine than this one.
  Flags Options;
  /// How the program then ends.
  std::string Ending;
  /// What to add to the options.
  std::string Workaround;
  /// Who else has run it and found nothing wrong.
  Flags Vouchers;
  /// It is written from another program than the case, and no key shows that
  /// the two have one bug.
  bool MayBeOtherBug = false;
};

/// Fails with what stands in the way.
Expected<WrongSource> findWrongSource(const ReportInput &Shown,
                                      StringRef Culprit);

} // namespace dissent

#endif
