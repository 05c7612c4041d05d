//===- Focus.h - The code that a campaign is about --------------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_DIRECTED_FOCUS_H
#define DISSENT_FUZZERS_CAMPAIGN_DIRECTED_FOCUS_H

#include "toolchain/Compiler.h"
#include "toolchain/binary/Lines.h"
#include "toolchain/binary/Names.h"
#include "toolchain/coverage/Coverage.h"

#include "llvm/ADT/MapVector.h"

namespace dissent {

/// All processes forked after find() share one record of what has run.
class Focus {
public:
  /// The functions whose names match \p Pattern, if that is given. Otherwise
  /// what a named baseline lacks: the lines, where they can be told, and else
  /// the functions. Or else those of the plugins.
  static Expected<Focus> find(const Compiler &Tools, Coverage &Probe,
                              StringRef Pattern);

  /// Whatever gets within this distance may be compiled differently.
  static constexpr unsigned Near = 3;

  std::vector<uint32_t> blocks() const;
  /// Whatever an earlier run has reached, this one has to reach again.
  void rearm() const;
  bool contains(uint32_t Block) const { return Members.contains(Block); }
  /// Whether \p Block, which it contains, only shows the way to the others.
  bool isHelper(uint32_t Block) const { return at(Block).Function.empty(); }
  /// Whether it is in a pattern matcher, which any pass may share.
  bool isInMatcher(uint32_t Block) const { return at(Block).IsInMatcher; }
  /// How many branches lie between it and the code that is sought.
  unsigned distance(uint32_t Block) const { return at(Block).Distance; }
  void noteRun(uint32_t Block) const { Ran[at(Block).Number] = true; }
  /// Whether any of the code that is sought has run.
  bool hasBeenReached() const;
  /// Whether a branch leads from \p Block to one that has never run.
  bool isFrontier(uint32_t Block) const;
  /// Those whose branch is near, or is on the way and has gone only one way.
  /// The nearest come first.
  std::vector<uint32_t> decisiveBlocks() const;
  /// The user has named it, and so wants little else.
  bool isNamed() const { return IsNamed; }
  /// By the path of a source file: the patch's lines, if those are known.
  const std::map<std::string, std::set<unsigned>> &lines() const {
    return PatchLines;
  }

  struct Share {
    std::string Function;
    size_t Ran = 0, Blocks = 0;
    /// As far as that is known: the lines that never ran, and those with a
    /// condition that went only one way.
    std::string File;
    std::set<unsigned> Lines, OneWay;
  };
  /// For each function, those that ran least first.
  std::vector<Share> shares() const;

private:
  static constexpr unsigned Far = 100;

  struct Member {
    size_t Number = 0;
    unsigned Distance = Far;
    /// Where its branch leads, and the line of that if it is in focus.
    SmallVector<uint32_t, 2> Choices;
    unsigned LineOfChoice = 0;
    bool IsInMatcher = false, IsInCallee = false;
    /// Empty for a helper.
    std::string Function, File;
    SmallVector<unsigned, 2> Lines;
  };

  const Member &at(uint32_t Block) const { return Members.find(Block)->second; }
  bool hasRun(uint32_t Block) const { return Ran[at(Block).Number]; }
  Member &join(uint32_t Block);
  uint32_t blockAt(CodeSite Site) const;
  void add(CodeSite Function, function_ref<CodeName(CodeSite)> NameOf);
  Error addNamed(const Compiler &Tools, StringRef Pattern);
  Error addPatch(const Compiler &Tools);
  void addFunction(CodeSite Start, ArrayRef<const Image *> Old);
  void addLines(const Image &In, ArrayRef<LineRow> Rows);
  Error addPlugins(const Compiler &Tools);
  void measure(CodeSite Function, unsigned CallersDeep);
  void addCallees(unsigned Distance);
  void addMatchers();

  Coverage *Probe = nullptr;
  bool IsNamed = false;
  std::map<std::string, std::set<unsigned>> PatchLines;
  /// By block.
  MapVector<uint32_t, Member> Members;
  MutableArrayRef<std::atomic<bool>> Ran;
};

} // namespace dissent

#endif
