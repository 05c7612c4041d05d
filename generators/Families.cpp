//===- Families.cpp - The families of generated IR ------------------------===//

#include "generators/Families.h"
#include "generators/Settle.h"

using namespace dissent;

static constexpr const Family *Table[] = {
    &AtomsFamily,     &PeepholeFamily, &FloatFamily,    &MemoryFamily,
    &AddrSpaceFamily, &CfgFamily,      &LoopsFamily,    &KernelsFamily,
    &ScopFamily,      &EffectsFamily,  &CallsFamily,    &UnwindingFamily,
    &ModulesFamily,   &LibraryFamily,  &ProfilesFamily, &PointersFamily,
    &VectorsFamily,   &LanesFamily,    &SweepsFamily,   &SimdFamily,
    &FramesFamily,    &ScopesFamily,   &StrictFamily,   &ScalableFamily,
    &TwinsFamily,     &RoundsFamily,   &HalvesFamily};

ArrayRef<const Family *> dissent::allFamilies() { return Table; }

const Family *dissent::findFamily(StringRef Name) {
  for (const Family *Kind : Table)
    if (Kind->Name == Name)
      return Kind;
  return nullptr;
}

Case dissent::draftFunctions(const Family &Kind, Choices &Random,
                             unsigned Count, StringRef TripleName) {
  Case New = Case::create(TripleName);
  New.Generator = Kind.Name;
  for (unsigned I = 0; I < Count; ++I) {
    Builder B(*New.IR, Random);
    Kind.Draft(B);
  }
  return New;
}

Case dissent::generateFunctions(const Family &Kind, Choices &Random,
                                unsigned Count, StringRef TripleName) {
  Case New = draftFunctions(Kind, Random, Count, TripleName);
  settle(New, Random);
  return New;
}
