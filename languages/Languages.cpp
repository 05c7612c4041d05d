//===- Languages.cpp - The table of languages -----------------------------===//

#include "languages/Languages.h"
#include "languages/c/CLanguage.h"
#include "languages/fortran/FortranLanguage.h"
#include "program/CaseFile.h"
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
  Expected<Case> C = readCase(Path, Given.Triple);
  if (!C)
    return C;
  if (Error E = combineSetups(Given, C->Options, Tools).moveInto(C->Options))
    return failure(Path + ": " + toString(std::move(E)));
  if (Error E = languageOf(*C).prepare(*C, Tools, Path))
    return E;
  return C;
}

JudgeOptions dissent::fullJudgement(const Case &C) {
  return {.Asks = Oracles(languageOf(C).oracles())};
}
