//===- CProgramTest.cpp - IR written back as C ----------------------------===//

#include "generators/Families.h"
#include "interpreter/Inputs.h"
#include "languages/ir/source/Program.h"
#include "oracles/compare/Reference.h"
#include "program/Choices.h"
#include "program/Files.h"
#include "tests/unit/Testing.h"
#include "toolchain/process/Process.h"

using namespace dissent;

/// The result of the first call that is all numbers, whatever is chosen.
static const DefinedCall *findPlainCall(const ReferenceFunction &Entry) {
  for (const DefinedCall &Call : Entry.Calls)
    if (const Outcome &Run = Call.Paths.front();
        !Run.MadeChoice && !Run.FrozePoison && !Call.In->hasPoisonArgument() &&
        Run.Result.size() == 1 && Run.Result[0].isPlain())
      return &Call;
  return nullptr;
}

TEST(CProgram, ComputesWhatTheReferenceDoes) {
  Choices Random(1);
  ScratchFolder Scratch;
  unsigned Compared = 0;
  for (StringRef Name : {"peephole", "cfg"}) {
    Case Batch = generateFunctions(*findFamily(Name), Random, 40, "");
    for (const std::string &Function : Batch.entryNames()) {
      Case C = Batch.only(Function);
      std::vector<ReferenceFunction> Entries = runReference(C, Effort::quick());
      const DefinedCall *Call = findPlainCall(Entries[0]);
      Type *Result = Entries[0].Source->getReturnType();
      if (!Call || !Result->isIntegerTy())
        continue;
      CProgram Program(*Entries[0].Source, *Call->In, /*KeepsWrapFlags=*/false);
      if (!Program.obstacle().empty())
        continue;
      std::string Text = Program.printing();
      ProcessResult Built = runProgram({DISSENT_LLVM_BIN "/clang", "-w",
                                        Scratch.write("a.c", Text), "-lm", "-o",
                                        Scratch.file("a")},
                                       {});
      ASSERT_TRUE(Built.succeeded()) << Built.Errors << Text;
      ProcessResult Run = runProgram({Scratch.file("a")}, {});
      ASSERT_TRUE(Run.succeeded()) << Text;
      APInt Got(storedBits(Result), 0);
      StringRef Bytes = StringRef(Run.Output).take_back(storedBits(Result) / 8);
      LoadIntFromMemory(Got, Bytes.bytes_begin(), Bytes.size());
      EXPECT_EQ(Got, Call->Paths[0].Result[0].Bits.zext(Got.getBitWidth()))
          << printed(*Entries[0].Source) << Text;
      ++Compared;
    }
  }
  EXPECT_GE(Compared, 15U);
}

TEST(CProgram, WritesALongChainAsOneExpression) {
  std::string Body;
  for (unsigned Index : seq(70))
    Body += formatv("%v{0} = xor i32 %v{1}, {0}\n", Index + 1, Index);
  Case C = parse("define i32 @f(i32 %v0) {\n" + Body + "ret i32 %v70\n}");
  Input In{.Arguments = {{ConstantInt::get(*C.Context, APInt(32, 1))}}};
  EXPECT_THAT(CProgram(*C.IR->getFunction("f"), In, true).printing(),
              testing::HasSubstr("^ 69u) ^ 70u;"));
}
