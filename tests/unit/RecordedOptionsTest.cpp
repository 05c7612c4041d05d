//===- RecordedOptionsTest.cpp - What a file may ask of the compiler ------===//

#include "toolchain/RecordedOptions.h"
#include "generators/Generator.h"
#include "program/CaseFile.h"
#include "program/Targets.h"
#include "tests/unit/Testing.h"
#include <gmock/gmock.h>

using namespace dissent;

using testing::ElementsAre;
using testing::IsEmpty;

static Flags unlisted(const dissent::Setup &Recorded,
                      const dissent::Setup &Given = {}) {
  return findUnlisted(Recorded, Given, cantFail(Compiler::open({})));
}

TEST(RecordedOptions, WhatLoadsOrWritesIsRefusedByName) {
  EXPECT_THAT(unlisted({"function(sroa,dot-cfg)"}),
              ElementsAre("--passes=dot-cfg"));
  EXPECT_THAT(unlisted({"polly-custom<export-jscop>"}),
              ElementsAre("--passes=polly-custom<export-jscop>"));
  EXPECT_THAT(unlisted({.OptFlags = {"-polly", "-polly-export", "@more"},
                        .LlcFlags = {"-O2", "--load=x.so"}}),
              ElementsAre("--opt-flags=-polly-export", "--opt-flags=@more",
                          "--llc-flags=--load=x.so"));
  for (StringRef Words :
       {"-Xclang -load", "-mllvm -load=x.so", "-fpass-plugin=x.so", "-o x",
        "-Wp,-MD,x", "-Wl,-plugin=x", "-D @file", "-B.", "-fplugin=x.so",
        "-ftime-trace=x", "-mllvm", "-gsplit-dwarf", "--config=x",
        "-module-dir=x"})
    EXPECT_FALSE(unlisted({.DriverFlags = splitFlags(Words)}).empty())
        << Words.str();
  EXPECT_THAT(unlisted({.FirPasses = "cse,load-pass-plugin=x"}),
              ElementsAre("--fir-passes=load-pass-plugin=x"));
}

TEST(RecordedOptions, TheUserMayGiveAnything) {
  dissent::Setup How{"dot-cfg", {"-load=x.so"}};
  EXPECT_THAT(unlisted(How, How), IsEmpty());
}

TEST(RecordedOptions, AllThatACampaignRecordsIsListed) {
  Compiler Tools = cantFail(Compiler::open({})).withForkServer();
  Generator Source(Tools, {}, Tools.release());
  Choices Random(testSeed());
  Case C = Case::create();
  for (unsigned Round = 0; Round < 3000; ++Round) {
    C.Options.Passes = Round % 10 ? "" : "polly";
    Source.chooseSetup(C, Random);
    ASSERT_THAT(unlisted(C.Options), IsEmpty());
  }
  for (const TargetRow &Row : allTargets())
    EXPECT_THAT(unlisted({cantFail(Tools.expandPipeline(
                    {"default<O3>,lto<O3>,thinlto<O3>"}, Row.TripleName))}),
                IsEmpty());
}
