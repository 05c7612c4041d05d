//===- Oracle.cpp - The table of oracles ----------------------------------===//

#include "oracles/Oracle.h"

using namespace dissent;

static Oracles &table() {
  static Oracles Rows = {
      &FrontendOracle,    &OptimizerOracle,   &DefinitionsOracle,
      &InterpreterOracle, &AnalysisOracle,    &CodegenOracle,
      &NativeOracle,      &JitOracle,         &BuildsOracle,
      &GccOracle,         &TextOracle,        &BitcodeOracle,
      &CApiOracle,        &GuardedOptOracle,  &GuardedLlcOracle,
      &ShuffledOptOracle, &ShuffledLlcOracle, &OptAcceptsOracle,
      &LlcAcceptsOracle,  &LinksOracle,       &SameIROracle,
      &SameCodeOracle};
  return Rows;
}

ArrayRef<const Oracle *> dissent::irOracles() { return table(); }

void dissent::addOracle(const Oracle &New) { table().push_back(&New); }

void dissent::removeOracle(const Oracle &Added) { erase(table(), &Added); }

bool Ruling::add(Answer Try) {
  Passed += Try.passes();
  if (const Unknown *Why = Try.unknown(); Why && !Skipped++)
    WhySkipped = *Why;
  Failure *New = Try.failure();
  if (!New)
    return false;
  Stopped += New->What == Symptom::Endless;
  if (Found && (isSettled() || !New->Doubt.empty()))
    return false;
  Found = std::move(*New);
  return true;
}

const Ruling *Opinion::whole() const {
  auto Entry = Rulings.find("");
  return Entry == Rulings.end() ? nullptr : &Entry->second;
}

const Ruling *Opinion::about(StringRef Function) const {
  auto Entry = Rulings.find(std::string_view(Function));
  return Entry == Rulings.end() ? whole() : &Entry->second;
}
