//===- LineCount.h - How much of a project has run --------------*- C++ -*-===//

#ifndef DISSENT_LANGUAGES_C_LINECOUNT_H
#define DISSENT_LANGUAGES_C_LINECOUNT_H

#include "languages/c/Project.h"

namespace dissent {

/// The lines of some functions, each once however many files include it.
class LineCount {
public:
  void add(const OwnFunction &F);
  /// A run that was compared has been through that block of \p F.
  void markRun(const OwnFunction &F, size_t Block);
  /// Its lines that have not run, and all.
  std::pair<size_t, size_t> missedIn(const OwnFunction &F) const;

  size_t all() const { return HasRun.size(); }
  size_t run() const { return count(make_second_range(HasRun), true); }

private:
  /// By file and line.
  std::map<std::pair<std::string, int64_t>, bool> HasRun;
};

} // namespace dissent

#endif
