//===- Jumps.cpp - setjmp and longjmp -------------------------------------===//
//
// A jmp_buf holds a pointer to a mark, which dies with the frame that called
// setjmp. So it can be copied, and shows no number.
//
// Memory keeps its contents across a jump. C does not promise that of changed
// locals; a row of oracles/excuses/SourceExcuses.cpp answers for those.
//
//===----------------------------------------------------------------------===//

#include "interpreter/library/Library.h"

using namespace dissent;

using Call = const LibraryCall &;

/// That of glibc's jmp_buf; 0 if it is not known.
static uint64_t bufferSize(const Triple &Target) {
  switch (Target.isOSLinux() && !Target.isX32() ? Target.getArch()
                                                : Triple::UnknownArch) {
  case Triple::x86_64:
    return 200;
  case Triple::aarch64:
    return 312;
  case Triple::riscv64:
    return 344;
  default:
    return 0;
  }
}

static constexpr uint64_t BufferAlign = 8;

static Lane setJump(Call C) {
  Machine &M = C.M;
  uint64_t Size = bufferSize(M.Program.getTargetTriple());
  // Otherwise what the buffer holds would be compared.
  if (!M.HasMain || !Size)
    M.D.unsupported("setjmp is modelled only in a program for 64-bit Linux");
  else if (!C.Site.hasFnAttr(Attribute::ReturnsTwice) ||
           !C.Site.getType()->isIntegerTy(32))
    M.D.unsupported("a call of setjmp lacks returns_twice, or its result");
  Memory::Located Buffer =
      M.D.stopped() ? Memory::Located()
                    : M.Mem.locate(C[0], Size, BufferAlign, /*IsWrite=*/true);
  if (!Buffer)
    return C.result(0);
  Frame &Top = M.Frames.back();
  uint64_t Address = Buffer.Target->Address + Buffer.Offset;
  // Or a loop would pile them up. Only a copy of the buffer still leads there.
  erase_if(Top.Jumps, [&](const JumpTarget &Old) {
    if (Old.At != Top.At || Old.Buffer != Address)
      return false;
    Old.Mark->Opaque = true;
    M.Heap.release(*Old.Mark);
    return true;
  });
  Object *Mark = M.Mem.allocate(ObjectKind::Heap, 1, 1, nullptr);
  if (!Mark)
    return C.result(0);
  Top.Jumps.push_back(
      {Mark, Address, Top.At, M.Heap.stackHeight(),
       M.D.isReference() ? Top.Registers : std::vector<Lane>()});
  Buffer.Target->Data.forget(Buffer.Offset, Size);
  M.Mem.store(C[0], M.Mem.pointerTo(Mark), C.Site.getArgOperand(0)->getType(),
              1);
  return C.result(0);
}

static Lane longJump(Call C) {
  Machine &M = C.M;
  Lane Mark =
      M.Mem.load(C[0], C.Site.getArgOperand(0)->getType(), BufferAlign).front();
  uint64_t Given = C.number(1);
  const Object *Named = Mark.isFixed() ? M.Mem.objectOf(Mark) : nullptr;
  if (Named && Named->Opaque)
    M.D.unsupported("longjmp has a copy of a buffer that was filled again");
  for (auto [Depth, Each] : enumerate(M.Frames))
    for (auto [Index, Target] : enumerate(Each.Jumps))
      if (Target.Mark == Named)
        M.Library.Jump = {Depth, Index, Given ? Given : 1};
  if (!M.Library.Jump)
    M.D.undefined("longjmp has no setjmp whose function still runs");
  return {};
}

void Machine::takeJump() {
  LibraryState::PendingJump Jump = *std::exchange(Library.Jump, std::nullopt);
  if (Jump.Depth < BaseDepth)
    D.unsupported("longjmp leaves a function that the library has called");
  while (Frames.size() > Jump.Depth + 1 && !D.stopped()) {
    // LangRef does not say whether that is a way to return.
    if (Frames.back().Body->Source->willReturn() && !D.isWitness())
      D.unsupported("longjmp leaves a willreturn function");
    popFrame(/*Unwinds=*/true);
  }
  if (D.stopped())
    return;
  Frame &Top = Frames.back();
  const JumpTarget &Target = Top.Jumps[Jump.Index];
  // A machine has the old value of these or the new one, by where it kept them.
  for (auto [Now, Before] : zip(Top.Registers, Target.Registers))
    if (Now.Bits != Before.Bits || Now.State != Before.State)
      Now = Domain::undef(Now.width());
  Heap.popStack(Target.StackHeight);
  D.Run.Jumped = true;
  Top.At = Target.At;
  D.Current = Top.At->Source;
  complete({Lane(32, Jump.Result)});
}

ArrayRef<LibraryFunction> dissent::jumpFunctions() {
  static constexpr LibraryFunction Functions[] = {
      {"setjmp", "np", setJump},         {"_setjmp", "np", setJump},
      {"__sigsetjmp", "npn", setJump},   {"longjmp", "vpn", longJump},
      {"_longjmp", "vpn", longJump},     {"siglongjmp", "vpn", longJump},
      {"__longjmp_chk", "vpn", longJump}};
  return Functions;
}
