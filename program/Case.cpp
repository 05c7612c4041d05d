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

bool Input::needsInterpreter() const {
  return IsPinned || World || LastCall || IsAllocated ||
         any_of(Buffers,
                [](const Buffer &B) {
                  return B.holdsPointers() || !B.Global.empty();
                }) ||
         any_of(Arguments, [](const Actual &Given) {
           return isa_and_nonnull<ConstantExpr>(Given.Value);
         });
}

static bool holdsPoison(const Constant *C) {
  return isa<PoisonValue>(C) ||
         (isa<ConstantAggregate>(C) &&
          any_of(C->operand_values(), [](const Value *Part) {
            return holdsPoison(cast<Constant>(Part));
          }));
}

bool Input::hasPoisonArgument() const {
  return any_of(Arguments, [](const Actual &Given) {
    return Given.Value && holdsPoison(Given.Value);
  });
}

void Input::dropUnusedBuffers() {
  // Where each buffer goes, once something is seen to lead to it.
  SmallVector<std::optional<unsigned>> Moved(Buffers.size());
  SmallVector<unsigned> Open;
  auto Reach = [&](unsigned Index) {
    if (!std::exchange(Moved[Index], 0))
      Open.push_back(Index);
  };
  auto ForEachTarget = [](Buffer &Memory, auto Visit) {
    if (Memory.PointsTo)
      Visit(*Memory.PointsTo);
    for (Buffer::Link &Each : Memory.Links)
      Visit(Each.Target);
  };
  for (const Actual &Given : Arguments)
    if (!Given.Value)
      Reach(Given.BufferIndex);
  for (auto [Index, Memory] : enumerate(Buffers))
    if (!Memory.Global.empty())
      Reach(Index);
  while (!Open.empty())
    ForEachTarget(Buffers[Open.pop_back_val()], Reach);

  std::vector<Buffer> Kept;
  for (auto [Place, Memory] : zip(Moved, Buffers))
    if (Place) {
      Place = Kept.size();
      Kept.push_back(std::move(Memory));
    }
  Buffers = std::move(Kept);
  for (Actual &Given : Arguments)
    if (!Given.Value)
      Given.BufferIndex = *Moved[Given.BufferIndex];
  for (Buffer &Memory : Buffers)
    ForEachTarget(Memory, [&](unsigned &Index) { Index = *Moved[Index]; });
}

static void describeBuffer(raw_ostream &OS, const Buffer &Memory) {
  constexpr size_t ShownBytes = 64;
  if (!Memory.Global.empty())
    OS << "@" << Memory.Global << ", ";
  OS << Memory.Bytes.size() << " bytes ";
  if (Memory.PointsTo) {
    OS << "of pointers to buffer" << *Memory.PointsTo;
    return;
  }
  // Of a structure that is mostly zeros, it shows the rest.
  size_t Shown = 0, At = 0;
  for (; At < Memory.Bytes.size() && Shown < ShownBytes; ++At, ++Shown) {
    constexpr size_t LongRun = 16;
    size_t Zeros = ArrayRef(Memory.Bytes)
                       .drop_front(At)
                       .take_while(std::logical_not())
                       .size();
    if (Memory.States.empty() && Zeros > LongRun) {
      OS << "(" << Zeros << " zeros)";
      At += Zeros - 1;
    } else {
      OS << (Memory.States.empty() || Memory.States[At] == Buffer::Defined
                 ? toHex(Memory.Bytes[At], /*LowerCase=*/true)
                 : std::string(2, Memory.States[At]));
    }
  }
  OS << (At < Memory.Bytes.size() ? "..." : "")
     << (Memory.States.empty() ? "" : " (pp is poison, uu undef)");
  for (const Buffer::Link &Each : Memory.Links)
    if (Each.At < Memory.Bytes.size())
      OS << formatv(" [at {0}: buffer{1} + {2}]", Each.At, Each.Target,
                    Each.Offset);
}

SmallVector<uint64_t> dissent::pinnedAddresses(const Input &In) {
  SmallVector<uint64_t> Addresses;
  uint64_t Next = PinnedBase;
  for (const Buffer &Memory : In.Buffers) {
    Addresses.push_back(alignTo(Next, BufferAlignment, Memory.Skew));
    Next = Addresses.back() + Memory.Bytes.size();
  }
  return Addresses;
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
      OS << "ptr buffer" << Given.BufferIndex << " + " << int64_t(Given.Offset);
  }
  OS << ')';
  if (!In.Start.Arguments.empty())
    OS << " with the arguments " << join(In.Start.Arguments, " ");
  if (!In.Start.StandardInput.empty())
    OS << ", reading " << In.Start.StandardInput.size() << " bytes";
  for (auto [Index, Memory, Address] :
       enumerate(In.Buffers, pinnedAddresses(In))) {
    OS << ", buffer" << Index;
    if (In.IsPinned && Memory.Global.empty())
      OS << formatv(" at {0:x}", Address);
    describeBuffer(OS << " = ", Memory);
  }
  if (In.IsAllocated && !In.Buffers.empty())
    OS << "; the buffers come from malloc";
  if (In.World)
    OS << "; external functions may write any memory that they can reach";
  if (In.LastCall)
    OS << "; one of the calls of an external function "
       << (In.Unwinds ? "unwinds" : "never returns");
  return Text;
}

Case &Case::operator=(Case &&Other) noexcept {
  // The old module must go before its context, which the default would free
  // first.
  IR = std::move(Other.IR);
  Context = std::move(Other.Context);
  Source = std::move(Other.Source);
  Format = Other.Format;
  Path = std::move(Other.Path);
  Companions = std::move(Other.Companions);
  Start = std::move(Other.Start);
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
  Result.Start = Start;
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
  Result.Path = Path;
  Result.Companions = Companions;
  Result.Format = Format;
  Result.Tree = Tree;
  Result.ExpectedOutput = ExpectedOutput;
  Result.TestSeeds = TestSeeds;
  return Result;
}

/// Adds \p Root, and each constant that it leads to, to \p Reached.
static void reach(const Constant *Root,
                  SmallPtrSetImpl<const Constant *> &Reached) {
  SmallVector<const Constant *> Open;
  auto Add = [&](const Value *V) {
    if (const auto *Next = dyn_cast_or_null<Constant>(V);
        Next && !isa<ConstantData>(Next) && Reached.insert(Next).second)
      Open.push_back(Next);
  };
  Add(Root);
  while (!Open.empty()) {
    const Constant *Next = Open.pop_back_val();
    for_each(Next->operand_values(), Add);
    if (const auto *Address = dyn_cast<BlockAddress>(Next))
      Add(Address->getFunction());
    if (const auto *F = dyn_cast<Function>(Next))
      for (const Instruction &I : instructions(F))
        for_each(I.operand_values(), Add);
  }
}

Case Case::only(ArrayRef<std::string> Names) const {
  SmallPtrSet<const Constant *, 32> Reached;
  for (const std::string &Name : Names) {
    reach(IR->getFunction(Name), Reached);
    if (auto Own = Inputs.find(Name); Own != Inputs.end())
      for (const Input &In : Own->second)
        for (const Buffer &Memory : In.Buffers)
          if (!Memory.Global.empty())
            reach(IR->getNamedGlobal(Memory.Global), Reached);
  }
  for (const GlobalValue &G : IR->global_values())
    if (G.hasAppendingLinkage() || isa<GlobalAlias, GlobalIFunc>(G))
      reach(&G, Reached);

  ValueToValueMapTy Copies;
  std::unique_ptr<Module> Copy = CloneModule(
      *IR, Copies, [&](const GlobalValue *G) { return Reached.contains(G); });
  for (const GlobalValue &G : IR->global_values())
    if (!Reached.contains(&G)) {
      auto *Unused = cast<GlobalValue>(Copies[&G]);
      Unused->removeDeadConstantUsers();
      if (Unused->use_empty())
        Unused->eraseFromParent();
    }
  return with(std::move(Copy));
}

Case Case::withSource(std::string Text) const {
  Case Result = with(nullptr);
  Result.Source = std::move(Text);
  Result.Path = Path;
  Result.Companions = Companions;
  Result.Format = Format;
  return Result;
}

static void eraseStructors(Module &M) {
  for (StringRef List : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *Structors = M.getNamedGlobal(List))
      Structors->eraseFromParent();
}

Case Case::alone(ArrayRef<std::string> Names) const {
  Case Part = only(Names);
  Part.Start = {};
  eraseStructors(*Part.IR);
  for (GlobalAlias &Alias : make_early_inc_range(Part.IR->aliases())) {
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
  for (GlobalObject &G : Part.IR->global_objects()) {
    bool IsEntry = is_contained(Names, G.getName());
    if (G.isDeclaration() || G.hasAppendingLinkage() ||
        (isa<GlobalVariable>(G) && !G.isDiscardableIfUnused()))
      continue;
    G.setComdat(nullptr);
    G.setLinkage(IsEntry ? GlobalValue::ExternalLinkage
                         : GlobalValue::InternalLinkage);
  }
  // It would make a whole program of the module.
  if (Function *Main = Part.IR->getFunction("main"))
    Main->setName("main.alone");
  return Part.only(Part.entryNames());
}

Case Case::withoutMain() const {
  Case Parts = with(CloneModule(*IR));
  Parts.Start = {};
  Parts.Inputs.erase("main");
  eraseStructors(*Parts.IR);
  for (Function &F : *Parts.IR)
    if (F.hasLocalLinkage() && !F.hasComdat())
      F.setLinkage(GlobalValue::ExternalLinkage);
  Parts.IR->getFunction("main")->deleteBody();
  eraseUnusedGlobals(*Parts.IR);
  return Parts;
}

void Case::dropSource() {
  assert(IR && "nothing would be left");
  Source.clear();
  Companions.clear();
  Format = &irFormat();
}

Setup Case::setup() const {
  Setup How = Options;
  if (IR)
    How.Triple = IR->getTargetTriple().str();
  return How;
}

Flags Case::entryNames() const {
  Flags Names;
  for (const Function *F : entries())
    Names.push_back(F->getName().str());
  return Names;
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

bool dissent::holdsUndef(const Value *V) {
  const auto *Whole = dyn_cast_or_null<ConstantAggregate>(V);
  return Whole ? any_of(Whole->operand_values(), holdsUndef)
               : isa_and_nonnull<UndefValue>(V) && !isa<PoisonValue>(V);
}

std::string dissent::verifierComplaint(const Module &M) {
  std::string Text;
  raw_string_ostream OS(Text);
  return verifyModule(M, &OS) ? Text : "";
}

bool dissent::usesUndef(const Case &C) {
  for (const std::vector<Input> &Inputs : make_second_range(C.Inputs))
    for (const Input &In : Inputs)
      if (any_of(In.Arguments,
                 [](const Actual &Given) { return holdsUndef(Given.Value); }) ||
          any_of(In.Buffers, [](const Buffer &Each) {
            return is_contained(Each.States, Buffer::Undef);
          }))
        return true;
  return any_of(*C.IR, [](const Function &F) {
    return any_of(instructions(F), [](const Instruction &I) {
      return any_of(I.operand_values(), holdsUndef);
    });
  });
}
