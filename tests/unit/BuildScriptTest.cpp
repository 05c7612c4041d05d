//===- BuildScriptTest.cpp - Leaving out the first steps of a build -------===//

#include "isolate/BuildScript.h"
#include "tests/unit/Testing.h"

using namespace dissent;

TEST(BuildScript, LeavesOutCleaningAndConfiguring) {
  EXPECT_EQ(BuildScript(
                "rm -rf b && mkdir b && cd b && A=2 ../configure >log 2>&1 && "
                "make -j$(nproc) 'x;y' && make install")
                .from(4),
            "cd b && make -j$(nproc) 'x;y' && make install");
}

TEST(BuildScript, RunsNoStepWithoutThoseThatItMayRestOn) {
  for (StringRef Text :
       {"D=$(mktemp -d x.XXX) && make O=$D && rm -f ./$D/*",
        "D=x && make -C $D", "mkdir o && cd o && make && rm -f ./*",
        "mkdir o; cd o; make clean all", "rm -rf b && make || make -j1",
        ". ./env && make"})
    EXPECT_EQ(BuildScript(Text).from(1), Text);
}
