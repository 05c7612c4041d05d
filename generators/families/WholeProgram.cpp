//===- WholeProgram.cpp - A batch that a main runs ------------------------===//

#include "generators/families/WholeProgram.h"
#include "program/Targets.h"

using namespace dissent;

static void addMain(Builder &B) {
  Function *Main = Function::Create(FunctionType::get(B.getInt32Ty(), false),
                                    GlobalValue::ExternalLinkage, "main", B.M);
  B.SetInsertPoint(BasicBlock::Create(B.getContext(), "entry", Main));
  B.CreateRet(B.getInt32(0));
}

bool dissent::isWholeProgram(Builder &B, unsigned Percent) {
  if (B.M.empty() && isHost(B.M.getTargetTriple()) && B.Random.chance(Percent))
    addMain(B);
  return B.M.getFunction("main");
}

void dissent::callFromMain(Builder &B, Function &Test) {
  B.SetInsertPoint(B.M.getFunction("main")->back().getTerminator());
  FunctionCallee Print = B.M.getOrInsertFunction(
      "printf", FunctionType::get(B.getInt32Ty(), B.getPtrTy(), true));
  Value *Format = B.CreateGlobalString("%x\n");
  Value *Zero = B.CreateLoad(
      B.getInt32Ty(),
      new GlobalVariable(B.M, B.getInt32Ty(), /*isConstant=*/false,
                         GlobalValue::ExternalLinkage, B.getInt32(0), "zero"));
  for (unsigned Round = 0; Round < 3; ++Round) {
    SmallVector<Value *> Arguments;
    for (Type *Ty : Test.getFunctionType()->params())
      Arguments.push_back(B.CreateAdd(Zero, B.constant(Ty)));
    B.CreateCall(Print, {Format, B.CreateCall(&Test, Arguments)});
  }
}
