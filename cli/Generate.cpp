//===- Generate.cpp - dissent generate ------------------------------------===//

#include "cli/Common.h"
#include "generators/Families.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"

using namespace dissent;

int dissent::generateCommand(const CommandLine &Given) {
  if (Given.Generators.size() > 1)
    giveUp("generate takes one --generator");
  Toolchain Tools = toolchainOf(Given);
  Setup Fixed = setupOf(Given);
  require(Tools.validate(Fixed, Fixed.Triple));
  uint64_t Seed = Given.Seed.value_or(0);
  StringRef Name = Given.Generators.empty()
                       ? StringRef(Choices(~Seed).pick(allFamilies())->Name)
                       : Given.Generators.front();
  Generator Source(Tools, Fixed, Tools.release(),
                   Given.Corpus.empty() ? Flags() : programsIn(Given.Corpus));
  require(Source.check(Name));
  std::optional<Case> C = Source.generate(Name, Seed);
  if (!C)
    giveUp(Name + " made no usable program from this seed");
  StringRef Extension = sys::path::extension(Given.Output);
  if (C->IsFortran != Extension.equals_insensitive(".f90") &&
      Given.Output != "-")
    giveUp(C->IsFortran ? "fortran makes Fortran; name the file .f90"
                        : Name + " makes no Fortran; name the file .ll");
  if (Extension == ".c" && C->Source.empty())
    giveUp(Name + " makes IR; name the file .ll or .bc");
  if (C->IR && (Extension == ".ll" || Extension == ".bc"))
    C->Source.clear();
  std::string Text =
      Extension == ".bc" && C->IR ? writeBitcode(*moduleWithRecord(*C))
      : C->Source.empty()
          ? require(writeDialect(*moduleWithRecord(*C), Tools.release())).Text
          : printCase(*C);
  require(writeFile(Given.Output, Text));
  return 0;
}
