//===- Languages.cpp - The table of languages -----------------------------===//

#include "languages/Languages.h"
#include "languages/c/CLanguage.h"
#include "languages/fortran/FortranLanguage.h"
#include "oracles/Recheck.h"
#include "program/CaseFile.h"
#include "toolchain/Frontend.h"
#include "toolchain/RecordedOptions.h"

using namespace dissent;

const Language &dissent::languageOf(const Case &C) {
  static const IRLanguage IR;
  static const CLanguage ThroughClang;
  static const FortranLanguage Fortran;
  static const StringMap<const Language *> ByFormat = {{"llvm", &IR},
                                                       {"c", &ThroughClang},
                                                       {"c++", &ThroughClang},
                                                       {"fortran", &Fortran}};
  return *ByFormat.at(C.Format->Name);
}

Expected<Case> dissent::loadCase(const std::string &Path, const Setup &Given,
                                 const Compiler &Tools) {
  return loadProgram({Path}, Given, Tools);
}

Expected<Case> dissent::loadProgram(Flags Paths, const Setup &Given,
                                    const Compiler &Tools) {
  // A source's language links IR too.
  auto Source = find_if(Paths, [](const std::string &Each) {
    return formatOfFile(Each) && formatOfFile(Each) != &irFormat();
  });
  if (Source != Paths.end())
    std::rotate(Paths.begin(), Source, std::next(Source));
  const std::string &Path = Paths.front();
  Expected<Case> C = readCase(Path, Given.Triple);
  if (!C)
    return C;
  if (Error E = combineSetups(Given, C->Options, Tools).moveInto(C->Options))
    return failure(Path + ": " + toString(std::move(E)));
  if (Error E = languageOf(*C).link(*C, ArrayRef(Paths).drop_front()))
    return E;
  if (Error E = languageOf(*C).prepare(*C, Tools))
    return E;
  return C;
}

Answer dissent::recheckFinding(const Finding &Listed, const Setup &Given,
                               const Compiler &Tools, Case &Reduced) {
  Expected<Finding> Stored = readFinding(Listed.Folder, /*WithFiles=*/true);
  if (!Stored)
    return Unknown{Drop::UnreadableFile, toString(Stored.takeError())};
  if (!Stored->Plugins.empty() && Tools.options().Plugins.empty())
    return Unknown{Drop::MissingTool, "it needs --load-pass-plugin, as " +
                                          join(Stored->Plugins, ", ")};
  if (needsSanitizer(Stored->Why.Signature) &&
      Tools.can(Capability::OurSanitizers) && !IsSanitized)
    return Unknown{Drop::MissingTool,
                   "it takes the sanitized build, fuzzers/dissent"};
  if (Error E =
          loadCase(Stored->Folder + "/" + Stored->reducedName(), Given, Tools)
              .moveInto(Reduced))
    return Unknown{Drop::UnreadableFile, toString(std::move(E))};
  if (Error E = checkStaysInFolder(Tools, Reduced, Given))
    return Unknown{Drop::UnreadableFile, toString(std::move(E))};
  Expected<std::vector<Failure>> Likes =
      Stored->failures(languageOf(Reduced).oracles());
  if (!Likes)
    return Unknown{Drop::UnreadableFile, toString(Likes.takeError())};
  std::optional<Answer> Result;
  for (const Failure &Like : *Likes) {
    Answer Given = recheck(Like, Reduced, Tools);
    if (Given.failure())
      return Given;
    if (!Result)
      Result = Given;
  }
  return *Result;
}

Reproducer dissent::reproducerFor(const Setup &Given) {
  return [Given](const Finding &Stored, const Compiler &Tools, Case &Reduced) {
    Answer Now = recheckFinding(Stored, {}, Tools, Reduced);
    return Now.unknown() && Now.unknown()->Why == Drop::UnreadableFile
               ? recheckFinding(Stored, Given, Tools, Reduced)
               : Now;
  };
}

JudgeOptions dissent::fullJudgement(const Case &C, bool OnOtherHeaps) {
  Oracles Asks(languageOf(C).oracles());
  erase_if(Asks, [&](const Oracle *Row) {
    return Row->OnHeap != HeapKind::Usual && !OnOtherHeaps;
  });
  return {.Asks = std::move(Asks),
          .Searches = SearchLimits::thorough(),
          .Piecewise = true};
}
