//===- Baseline.cpp - Do two compilers make the same of a case? -----------===//

#include "fuzzers/Baseline.h"
#include "program/CaseFile.h"
#include "llvm/IR/StructuralHash.h"

using namespace dissent;

/// Two releases write one module as different bytes.
static bool sameFunctions(StringRef A, StringRef B) {
  LLVMContext Context;
  auto Hash = [&](StringRef Bitcode) {
    std::optional<std::unique_ptr<Module>> M =
        expectedToOptional(parseModule(Bitcode, Context));
    std::string Text;
    if (M)
      for (const Function &F : **M)
        for (const Instruction &I : instructions(F))
          Text += char(I.getRawSubclassOptionalData());
    return std::pair(M ? StructuralHash(**M, /*DetailedHash=*/true) : 0,
                     M ? Text : Bitcode.str());
  };
  return A == B || Hash(A) == Hash(B);
}

bool dissent::compiledDifferently(const Trial &Old, const Trial &New) {
  return !sameFunctions(Old.optimizerOutput(), New.optimizerOutput()) ||
         Old.object() != New.object();
}
