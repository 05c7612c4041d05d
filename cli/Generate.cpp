//===- Generate.cpp - dissent generate ------------------------------------===//

#include "cli/Common.h"
#include "generators/Families.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"

using namespace dissent;

int dissent::generateCommand(const CommandLine &Given) {
  if (Given.Generators.size() > 1)
    giveUp("generate takes one --generator");
  Compiler Tools = compilerOf(Given);
  Setup Fixed = setupOf(Given);
  require(Tools.validate(Fixed, Fixed.Triple));
  uint64_t Seed = Given.Seed.value_or(0);
  StringRef Name = Given.Generators.empty()
                       ? StringRef(Choices(~Seed).pick(allFamilies())->Name)
                       : Given.Generators.front();
  Generator Source(Tools, Fixed, Tools.release(), corpusOf(Given));
  const GeneratorRow &Row = *require(findGenerator(Name));
  require(Row.Check(Source));
  Source.reportDropsTo([](const Unknown &Why) {
    if (Why.Why == Drop::UnreadableFile)
      errs() << "dissent: warning: " << Why.Detail << '\n';
  });
  std::optional<Case> C = Source.generate(Row, Seed);
  if (!C)
    giveUp(Name + " made no usable program from this seed");
  StringRef Extension = sys::path::extension(Given.Output);
  const CaseFormat *Wanted = formatOfFile(Given.Output);
  if (Wanted == &irFormat() && C->IR)
    C->dropSource();
  // A file of any other name would be read back as IR.
  if (Wanted ? Wanted != C->Format : !C->IR && Given.Output != "-")
    giveUp(Name + " makes " + C->Format->Name + "; name the file " +
           C->Format->extension());
  std::string Text =
      Extension == ".bc" && C->IR ? writeBitcode(*moduleWithRecord(*C))
      : C->Source.empty()
          ? require(writeDialect(*moduleWithRecord(*C), Tools.release())).Text
          : printCase(*C);
  require(writeFile(Given.Output, Text));
  return 0;
}

std::string dissent::describeGenerators() {
  return "One of " + generatorNames();
}
