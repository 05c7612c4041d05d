//===- BuildScriptTest.cpp - Leaving out the first steps of a build -------===//

#include "isolate/BuildScript.h"
#include "tests/unit/Testing.h"

using namespace dissent;

TEST(BuildScript, KeepsWhatSetsUpTheShell) {
  EXPECT_EQ(BuildScript("rm -rf b; mkdir b && cd b && A=1 && A=2 cmake .. && "
                        "make -j$(a && b) 'x;y' && make install")
                .from(5),
            " cd b && A=1 && make -j$(a && b) 'x;y' && make install");
}

TEST(BuildScript, DoesNotSplitWhatIsNoPlainList) {
  for (StringRef Text : {"a || b && c", "if a; then b; fi; c", "a # b; c"})
    EXPECT_EQ(BuildScript(Text).numbered("N"),
              ("export N=0 ; " + Text + " ").str());
}
