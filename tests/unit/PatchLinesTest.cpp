//===- PatchLinesTest.cpp - From two builds to the lines between ----------===//

#include "toolchain/PatchLines.h"
#include "program/Files.h"
#include "tests/unit/Testing.h"
#include "toolchain/binary/Names.h"

using namespace dissent;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Pair;

namespace {
/// One source tree under git, built before and after an edit.
class PatchLines : public testing::Test {
protected:
  void run(const Twine &Command) const {
    ProcessResult Run =
        runProgram({"/bin/sh", "-c", Command.str()}, {.Folder = Tree.path()});
    ASSERT_TRUE(Run.succeeded()) << Run.Errors;
  }
  void commit() const {
    run("git init -q && git add fold.c && git -c user.name=a -c user.email=a@b "
        "commit -qm edit");
  }
  Compiler build(StringRef Name, StringRef Middle) const {
    Tree.write("fold.c", ("int check(int), other(int);\n"
                          "int fold(int x) {\n"
                          "  if (check(x))\n"
                          "    return 1;\n" +
                          Middle + "  return other(x) + 1;\n}\n")
                             .str());
    run(DISSENT_LLVM_BIN
        "/clang -O1 -gline-tables-only -shared -fPIC fold.c -o " +
        Name);
    return cantFail(
        Compiler::open({utostr(LLVM_VERSION_MAJOR), {Tree.file(Name)}}));
  }
  static auto linesBetween(const Compiler &Old, const Compiler &New) {
    CodeSite Fold = *findFunction(*cantFail(New.images()).back(), "fold");
    return findPatchLines(New.against({Old}), {unitAt(Fold)}, linesOf(Fold));
  }

  static constexpr StringLiteral Check =
      "  if (x == 77)\n    return other(0);\n";
  ScratchFolder Tree;
};
} // namespace

TEST_F(PatchLines, AreLookedUpInGit) {
  Compiler Old = build("old.so", "");
  commit();
  Compiler New = build("new.so", Check);
  commit();
  EXPECT_THAT(linesBetween(Old, New),
              ElementsAre(Pair(Tree.file("fold.c"), ElementsAre(5, 6))));
}

TEST_F(PatchLines, LieAroundWhatHasGone) {
  Compiler Old = build("old.so", Check);
  commit();
  EXPECT_THAT(linesBetween(Old, build("new.so", "")),
              ElementsAre(Pair(Tree.file("fold.c"), testing::Contains(5))));
}

TEST_F(PatchLines, AreNotGuessed) {
  build("older.so", "  other(5);\n");
  commit();
  Compiler Old = build("old.so", "");
  EXPECT_THAT(linesBetween(Old, build("new.so", Check)), IsEmpty());
}
