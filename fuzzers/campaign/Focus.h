//===- Focus.h - The code that a campaign is about --------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_FOCUS_H
#define DISSENT_FUZZERS_CAMPAIGN_FOCUS_H

#include "toolchain/Compiler.h"
#include "toolchain/binary/Names.h"
#include "toolchain/coverage/Coverage.h"

namespace dissent {

/// All processes forked after find() share one record of what has run.
class Focus {
public:
  /// The functions whose names match \p Pattern, if that is given. Otherwise
  /// those that the \p Baseline lacks in this form, or else those of the
  /// plugins.
  static Expected<Focus> find(const Compiler &Tools, const Compiler *Baseline,
                              Coverage &Probe, StringRef Pattern);

  /// Whatever an earlier run has reached, this one has to reach again.
  void rearm() const;
  bool contains(uint32_t Block) const { return Numbers.contains(Block); }
  /// Whether \p Block, which it contains, only shows the way to the others.
  bool isHelper(uint32_t Block) const {
    return Members[Numbers.at(Block)].IsHelper;
  }
  void noteRun(uint32_t Block) const { Ran[Numbers.at(Block)] = true; }
  /// Whether a branch leads from \p Block to one that has never run.
  bool isFrontier(uint32_t Block) const;
  /// The user has named it, and so wants little else.
  bool isNamed() const { return IsNamed; }

  struct Share {
    std::string Function;
    size_t Ran = 0, Blocks = 0;
    /// Where the blocks that never ran are, as far as that is known.
    std::string File;
    std::set<unsigned> Lines;
  };
  /// For each function, those that ran least first.
  std::vector<Share> shares() const;

private:
  struct Member {
    uint32_t Block;
    CodeName Place;
    /// It only shows the way, and is left out of the account.
    bool IsHelper = false;
  };

  void add(const Image &In, Image::Range Function,
           function_ref<bool(const CodeName &)> IsWanted);

  void addMatchers();

  Coverage *Probe = nullptr;
  bool IsNamed = false;
  std::vector<Member> Members;
  /// By block: its index among those.
  DenseMap<uint32_t, size_t> Numbers;
  MutableArrayRef<std::atomic<bool>> Ran;
};

} // namespace dissent

#endif
