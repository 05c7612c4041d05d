//===- Clients.h - The passes that lead to the focus ------------*- C++ -*-===//
//
// A changed helper may be right for one of its callers and wrong for another,
// and a generator's draft or a test of an analysis names no pass that runs it.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_CLIENTS_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_CLIENTS_H

#include "program/Case.h"
#include "program/Choices.h"

namespace dissent {

/// Adds the options with which its passes act wherever they may, and not only
/// where it pays.
void encourage(Setup &How);

class Clients {
public:
  bool empty() const { return All.empty(); }
  /// Whether all are long, so that single passes are still to be found.
  bool areAllPipelines() const;
  /// A program has reached the focus under \p How, which was worth \p Gain.
  void credit(const Setup &How, double Gain);
  /// One of them, as they have paid.
  std::optional<Setup> pick(Choices &Random) const;

private:
  struct Client {
    Setup How;
    double Worth = 0;
  };
  /// By passes.
  std::map<std::string, Client> All;
};

} // namespace dissent

#endif
