//===- TextSearch.h - Trying smaller sources --------------------*- C++ -*-===//

#ifndef DISSENT_TRIAGE_REDUCE_TEXTSEARCH_H
#define DISSENT_TRIAGE_REDUCE_TEXTSEARCH_H

#include "triage/FailingCase.h"
#include "triage/Language.h"

namespace dissent {

/// Things that can be taken out of a source, numbered in the order to try them.
class Cuts {
public:
  virtual ~Cuts() = default;
  virtual size_t size() const = 0;
  /// Whether an earlier cut has taken it along.
  virtual bool isGone(size_t Index) const = 0;
  virtual std::string without(ArrayRef<size_t> Chosen) const = 0;
  /// From now on, those stay out.
  virtual void keepOut(ArrayRef<size_t> Chosen) = 0;
};

/// Tries several sources at once, each in a fork. The failing case gets the
/// best one every few seconds, and when this ends.
class TextSearch {
public:
  TextSearch(FailingCase &S, const Language &Lang, unsigned Jobs)
      : S(S), Lang(Lang), Jobs(std::max(Jobs, 1U)),
        Original(S.current().withSource(S.current().Source)),
        Text(S.current().Source) {}
  TextSearch(const TextSearch &) = delete;
  TextSearch &operator=(const TextSearch &) = delete;
  ~TextSearch() { save(); }

  const std::string &text() const { return Text; }
  /// A little early, so that there is time to save.
  bool outOfTime() const {
    return S.outOfTime() || S.secondsLeft() < 2 * Slowest;
  }

  /// Makes the first of \p Candidates that still fails the text, and says
  /// which.
  std::optional<size_t> adoptFirst(ArrayRef<std::string> Candidates,
                                   StringRef Step);
  /// Whether any of \p All could be taken out. It starts with \p Run at once.
  bool apply(Cuts &All, size_t Run, StringRef Step);

private:
  bool stillFails(const std::string &Candidate);
  void save();

  FailingCase &S;
  const Language &Lang;
  unsigned Jobs;
  Case Original;
  std::string Text;
  StringRef LastStep;
  DenseSet<uint64_t> Refused;
  double Saved = wallSeconds(), Slowest = 0;
};

} // namespace dissent

#endif
