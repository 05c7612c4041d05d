//===- ObjectCode.cpp - The functions of an object file -------------------===//

#include "toolchain/ObjectCode.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace dissent;

FunctionBytes dissent::functionsIn(StringRef Object) {
  FunctionBytes Bodies;
  auto File =
      expectedToOptional(object::ObjectFile::createObjectFile({Object, ""}));
  const auto *Elf =
      File ? dyn_cast<object::ELFObjectFileBase>(File->get()) : nullptr;
  if (!Elf)
    return {{"", Object}};
  for (object::ELFSymbolRef Each : Elf->symbols())
    if (auto Section = expectedToOptional(Each.getSection());
        Section && *Section != Elf->section_end() &&
        Each.getELFType() == ELF::STT_FUNC)
      Bodies[expectedToOptional(Each.getName()).value_or("").str()] =
          expectedToOptional((*Section)->getContents())
              .value_or("")
              .substr(expectedToOptional(Each.getValue()).value_or(0),
                      Each.getSize());
  return Bodies;
}

Flags dissent::differingFunctions(const FunctionBytes &Before,
                                  FunctionBytes After) {
  Flags Names;
  for (const auto &[Name, Bytes] : Before)
    if (After[Name] != Bytes)
      Names.push_back(Name);
  return Names;
}

Flags dissent::symbolsIn(StringRef Object, bool Defined) {
  Flags Names;
  if (auto File = expectedToOptional(
          object::ObjectFile::createObjectFile({Object, ""})))
    for (object::SymbolRef Each : (*File)->symbols())
      if (Defined == !(expectedToOptional(Each.getFlags()).value_or(0) &
                       object::SymbolRef::SF_Undefined))
        Names.push_back(expectedToOptional(Each.getName()).value_or("").str());
  return Names;
}

std::string dissent::dataAndTargetsIn(StringRef Object) {
  auto File =
      expectedToOptional(object::ObjectFile::createObjectFile({Object, ""}));
  std::string All;
  if (!File)
    return All;
  for (object::SymbolRef Each : (*File)->symbols())
    if (uint32_t Kind = expectedToOptional(Each.getFlags()).value_or(0);
        Kind & object::SymbolRef::SF_Global)
      All += formatv("{0} {1} {2}\n",
                     expectedToOptional(Each.getName()).value_or(""), Kind,
                     expectedToOptional(Each.getValue()).value_or(0));
  for (object::SectionRef Section : (*File)->sections()) {
    if (Section.isText() || Section.isData())
      All += utostr(Section.getAlignment().value());
    if (Section.isData())
      All += expectedToOptional(Section.getContents()).value_or("");
    for (object::RelocationRef Each : Section.relocations())
      if (Each.getSymbol() != (*File)->symbol_end())
        All += expectedToOptional(Each.getSymbol()->getName()).value_or("");
  }
  return All;
}
