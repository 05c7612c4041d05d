//===- Corpus.h - A campaign's cases and what they reach --------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_CAMPAIGN_CORPUS_H
#define DISSENT_FUZZERS_CAMPAIGN_CORPUS_H

#include "program/Case.h"
#include "toolchain/Compiler.h"
#include "toolchain/coverage/Coverage.h"
#include "toolchain/coverage/Map.h"

namespace dissent {

/// The programs under \p Folder, or that itself if it is one.
Flags programsIn(const std::string &Folder);

/// Writes \p C to the corpus of \p Campaign, under a name that its contents
/// give, and returns its path.
Expected<std::string> addToCorpus(const std::string &Campaign, const Case &C);

/// What a campaign has reached is kept for each build of LLVM.
Error saveCoverage(const std::string &Campaign, const Coverage &Probe);
void restoreCoverage(const std::string &Campaign, Coverage &Probe);
/// What it has reached of \p Tools. Fails, with the reason, if it does not say.
Expected<std::vector<MapRegion>> mapCampaign(const std::string &Campaign,
                                             const Compiler &Tools);

/// Adds what the campaign \p From has reached to \p To, and gives the new count
/// of blocks.
Expected<size_t> mergeCoverage(const std::string &From, const std::string &To);

/// Compiles the corpus, small cases first, and removes each case that reaches
/// no new block. \p Probe must be fresh. Gives how many it removed, and warns
/// of each that it cannot read.
size_t pruneCorpus(const std::string &Campaign, const Compiler &Tools,
                   Coverage &Probe);

} // namespace dissent

#endif // DISSENT_FUZZERS_CAMPAIGN_CORPUS_H
