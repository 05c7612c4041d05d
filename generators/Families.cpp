//===- Families.cpp - The families of generated IR ------------------------===//

#include "generators/Families.h"
#include "generators/Settle.h"

using namespace dissent;

static constexpr const Family *Table[] = {
    &PeepholeFamily, &FloatFamily,    &MemoryFamily,    &AddrSpaceFamily,
    &CfgFamily,      &LoopsFamily,    &KernelsFamily,   &ScopFamily,
    &EffectsFamily,  &CallsFamily,    &UnwindingFamily, &ModulesFamily,
    &LibraryFamily,  &ProfilesFamily, &PointersFamily};

ArrayRef<const Family *> dissent::allFamilies() { return Table; }

const Family *dissent::findFamily(StringRef Name) {
  for (const Family *Kind : Table)
    if (Kind->Name == Name)
      return Kind;
  return nullptr;
}

Case dissent::generateFunctions(const Family &Kind, Choices &Random,
                                unsigned Count, StringRef TripleName) {
  Case New = Case::create(TripleName);
  New.Generator = Kind.Name;
  for (unsigned I = 0; I < Count; ++I) {
    Builder B(*New.IR, Random);
    Kind.Draft(B);
  }
  settle(New, Random);
  return New;
}
