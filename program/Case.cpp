//===- Case.cpp - A test case ---------------------------------------------===//

#include "program/Case.h"

#include "llvm/IR/Verifier.h"
#include "llvm/TargetParser/Host.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace dissent;

Setup Setup::over(const Setup &Other) const {
  auto Either = [&](auto Field) {
    return (this->*Field).empty() ? Other.*Field : this->*Field;
  };
  return {Either(&Setup::Passes),   Either(&Setup::OptFlags),
          Either(&Setup::LlcFlags), Either(&Setup::DriverFlags),
          Either(&Setup::Triple),   Either(&Setup::CPU),
          Either(&Setup::Features), Either(&Setup::FirPasses)};
}

std::string dissent::describeInput(const Function &F, const Input &In) {
  std::string Text;
  raw_string_ostream OS(Text);
  F.printAsOperand(OS, /*PrintType=*/false);
  OS << '(';
  ListSeparator Comma;
  for (const Actual &Given : In.Arguments) {
    OS << Comma;
    if (Given.Value)
      OS << *Given.Value;
    else
      OS << "ptr buffer" << Given.BufferIndex << " + " << Given.Offset;
  }
  OS << ')';
  constexpr size_t ShownBytes = 64;
  for (auto [Index, Memory] : enumerate(In.Buffers)) {
    OS << ", buffer" << Index << " = " << Memory.Bytes.size() << " bytes ";
    if (Memory.PointsTo)
      OS << "of pointers to buffer" << *Memory.PointsTo;
    else
      OS << toHex(ArrayRef(Memory.Bytes).take_front(ShownBytes), true)
         << (Memory.Bytes.size() > ShownBytes ? "..." : "");
  }
  return Text;
}

Case &Case::operator=(Case &&Other) noexcept {
  // The old module must go before its context, which the default would free
  // first.
  IR = std::move(Other.IR);
  Context = std::move(Other.Context);
  Source = std::move(Other.Source);
  Format = Other.Format;
  FromFrontend = Other.FromFrontend;
  Tree = std::move(Other.Tree);
  ExpectedOutput = std::move(Other.ExpectedOutput);
  OptimizerOnly = Other.OptimizerOnly;
  Options = std::move(Other.Options);
  Inputs = std::move(Other.Inputs);
  Generator = std::move(Other.Generator);
  Seed = Other.Seed;
  TestSeeds = std::move(Other.TestSeeds);
  return *this;
}

Case Case::create(StringRef TripleName) {
  Case Result;
  Result.Context = std::make_shared<LLVMContext>();
  Result.IR = std::make_unique<Module>("", *Result.Context);
  completeTarget(*Result.IR, TripleName);
  return Result;
}

Case Case::with(std::unique_ptr<Module> Other) const {
  Case Result;
  Result.Context = Context;
  Result.IR = std::move(Other);
  Result.Options = Options;
  Result.FromFrontend = FromFrontend;
  Result.Generator = Generator;
  Result.Seed = Seed;
  for (const auto &Entry : Inputs)
    if (Result.IR && Result.IR->getFunction(Entry.first))
      Result.Inputs.insert(Entry);
  return Result;
}

size_t Case::size() const {
  return IR ? IR->getInstructionCount() : count(Source, '\n');
}

Case Case::clone() const {
  Case Result = with(IR ? CloneModule(*IR) : nullptr);
  Result.Source = Source;
  Result.Format = Format;
  Result.Tree = Tree;
  Result.ExpectedOutput = ExpectedOutput;
  Result.TestSeeds = TestSeeds;
  return Result;
}

Case Case::only(ArrayRef<std::string> Names) const {
  std::unique_ptr<Module> Copy = CloneModule(*IR);
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (Function &F : make_early_inc_range(*Copy)) {
      F.removeDeadConstantUsers();
      if (F.use_empty() && !is_contained(Names, F.getName())) {
        F.eraseFromParent();
        Changed = true;
      }
    }
  }
  for (GlobalVariable &G : make_early_inc_range(Copy->globals())) {
    G.removeDeadConstantUsers();
    if (G.use_empty() && !G.hasAppendingLinkage())
      G.eraseFromParent();
  }
  return with(std::move(Copy));
}

Case Case::withSource(std::string Text) const {
  Case Result = with(nullptr);
  Result.Source = std::move(Text);
  Result.Format = Format;
  return Result;
}

void Case::dropSource() {
  assert(IR && "nothing would be left");
  Source.clear();
  Format = &irFormat();
}

bool Case::hasMain() const {
  if (!IR)
    return true;
  Function *Main = IR->getFunction("main");
  return Main && !Main->isDeclaration() && !Main->hasLocalLinkage();
}

std::vector<Function *> Case::entries() const {
  if (hasMain())
    return {IR->getFunction("main")};
  std::vector<Function *> Result;
  for (Function &F : *IR)
    if (!F.isDeclaration() && !F.isDiscardableIfUnused() && F.hasName())
      Result.push_back(&F);
  return Result;
}

void dissent::completeTarget(Module &M, StringRef TripleName) {
  if (!TripleName.empty())
    M.setTargetTriple(Triple(Triple::normalize(TripleName)));
  // A layout without a triple describes some other machine. Leave it so.
  if (!M.getDataLayoutStr().empty())
    return;
  if (M.getTargetTriple().empty())
    M.setTargetTriple(Triple(sys::getProcessTriple()));
  if (M.getTargetTriple().getArch() != Triple::UnknownArch)
    M.setDataLayout(M.getTargetTriple().computeDataLayout());
}

void dissent::eraseUnusedGlobals(Module &M) {
  for (bool Changed = true; Changed;) {
    Changed = false;
    for (GlobalValue &G : make_early_inc_range(M.global_values())) {
      G.removeDeadConstantUsers();
      if (G.use_empty() && (G.hasLocalLinkage() || G.isDeclaration())) {
        G.eraseFromParent();
        Changed = true;
      }
    }
  }
}

std::string dissent::verifierComplaint(const Module &M) {
  std::string Text;
  raw_string_ostream OS(Text);
  return verifyModule(M, &OS) ? Text : "";
}
