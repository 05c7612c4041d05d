//===- Calls.cpp - Calling conventions and stack frames -------------------===//
//
// A function spreads its input over the arguments of a chain of calls, and each
// callee folds all that it gets into its result. So one register or stack slot
// that a caller and its callee disagree on changes the answer.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/families/Digest.h"
#include "generators/families/Signature.h"

using namespace dissent;

namespace {

/// Writes one function of a chain.
class FrameWriter {
public:
  explicit FrameWriter(Builder &B) : B(B), Random(B.Random), Sum(B) {}

  void writeEntry();
  /// \p Depth calls may follow one another below it.
  Function *writeCallee(const Signature &Own, unsigned Depth);

private:
  void receive(const Signature &Own);
  void receiveVariadic(const Signature &Own);
  Value *slot(Type *Ty, Align Alignment);
  Value *argument(const Parameter &Wanted);
  CallInst *call(const Signature &Other, unsigned Depth,
                 SmallVectorImpl<Value *> &Arguments);
  CallInst *tailCall(const Signature &Own, unsigned Depth);
  void plainCall(unsigned Depth);
  void callAmidLiveValues(unsigned Depth);
  void callAmidFrame(unsigned Depth);
  void work(unsigned Depth);

  Builder &B;
  Choices &Random;
  Digest Sum;
  /// The function's own parameters, which a tail call may hand on.
  SmallVector<std::pair<Parameter, Value *>> Received;
  Value *ResultPlace = nullptr;
};

} // namespace

static void shapeFrame(Function &F, Choices &Random) {
  for (auto [Kind, Percent] : {std::pair(Attribute::NoInline, 70),
                               {Attribute::NoUnwind, 60},
                               {Attribute::OptimizeForSize, 12},
                               {Attribute::MinSize, 12},
                               {Attribute::NoRedZone, 5}})
    if (Random.chance(Percent))
      F.addFnAttr(Kind);
  if (Random.chance(20))
    F.addFnAttr("frame-pointer", Random.pick({"all", "non-leaf"}));
  if (Random.chance(5))
    F.addFnAttr("stackrealign");
  if (abiOf(F.getParent()->getTargetTriple()).ProbesInline && Random.chance(10))
    F.addFnAttr("probe-stack", "inline-asm");
}

Value *FrameWriter::slot(Type *Ty, Align Alignment) {
  IRBuilderBase::InsertPointGuard Restore(B);
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  B.SetInsertPoint(&Entry, Entry.begin());
  AllocaInst *Slot = B.CreateAlloca(Ty);
  Slot->setAlignment(Alignment);
  return B.CreateAddrSpaceCast(Slot, B.getPtrTy());
}

void FrameWriter::receive(const Signature &Own) {
  for (const Parameter &Each :
       ArrayRef(Own.Parameters).take_front(Own.FixedCount))
    Received.emplace_back(Each, B.addParameter(Each.passedType()));
  for (auto &[Each, Given] : Received) {
    if (Each.How == Parameter::Result) {
      ResultPlace = Given;
      continue;
    }
    // One that is unused must still take up its place.
    if (Random.chance(10))
      continue;
    if (Each.How == Parameter::Direct) {
      Sum.add(Given);
      continue;
    }
    Sum.add(B.CreateAlignedLoad(Each.Ty, Given, Each.Alignment));
    if (Each.How == Parameter::Pointer && Random.chance(30))
      Sum.add(B.CreateAnd(B.CreatePtrToInt(Given, B.getInt32Ty()),
                          Each.Alignment.value() - 1));
    // The caller sees this through a pointer, and must not through byval.
    if (Random.chance(40))
      B.CreateAlignedStore(Sum.draw(Each.Ty), Given, Each.Alignment);
  }
  if (Own.IsVariadic)
    receiveVariadic(Own);
}

void FrameWriter::receiveVariadic(const Signature &Own) {
  auto NewList = [&] {
    return slot(ArrayType::get(B.getInt64Ty(), 4), Align(8));
  };
  SmallVector<Value *> Lists = {NewList()};
  B.CreateIntrinsic(Intrinsic::vastart, B.getPtrTy(), Lists[0]);
  for (const Parameter &Each : drop_begin(Own.Parameters, Own.FixedCount)) {
    if (Random.chance(8)) {
      Lists.push_back(NewList());
      B.CreateIntrinsic(Intrinsic::vacopy, B.getPtrTy(),
                        {Lists.back(), Lists.end()[-2]});
    }
    Sum.add(B.CreateVAArg(Lists.back(), Each.Ty));
  }
  for (Value *List : Lists)
    B.CreateIntrinsic(Intrinsic::vaend, B.getPtrTy(), List);
}

Value *FrameWriter::argument(const Parameter &Wanted) {
  // Parameters that change places are what a tail call gets wrong.
  SmallVector<Value *> Alike;
  for (auto &[Each, Given] : Received)
    if (Each.Ty == Wanted.Ty && Each.How == Wanted.How &&
        Each.How != Parameter::Result && Each.Alignment >= Wanted.Alignment)
      Alike.push_back(Given);
  if (!Alike.empty() && Random.chance(70))
    return Random.pick(Alike);
  if (Wanted.How == Parameter::Direct)
    return Sum.draw(Wanted.Ty);
  Value *Place = slot(Wanted.Ty, Wanted.Alignment);
  if (Wanted.How != Parameter::Result)
    B.CreateAlignedStore(Sum.draw(Wanted.Ty), Place, Wanted.Alignment);
  return Place;
}

/// Completes \p Arguments, and calls a new function with them.
CallInst *FrameWriter::call(const Signature &Other, unsigned Depth,
                            SmallVectorImpl<Value *> &Arguments) {
  auto NewCallee = [&](unsigned Below) {
    Builder Inner(B.M, Random);
    return FrameWriter(Inner).writeCallee(Other, Below);
  };
  Function *Callee = NewCallee(Depth - 1);
  Value *Called = Callee;
  if (Random.chance(12))
    Called = B.CreateSelect(Sum.draw(B.getInt1Ty()), Callee, NewCallee(0));
  for (const Parameter &Each : drop_begin(Other.Parameters, Arguments.size()))
    Arguments.push_back(argument(Each));
  CallInst *Call = B.CreateCall(Callee->getFunctionType(), Called, Arguments);
  Call->setCallingConv(Other.Convention);
  Call->setAttributes(Other.attributes());
  return Call;
}

CallInst *FrameWriter::tailCall(const Signature &Own, unsigned Depth) {
  bool IsMust =
      abiOf(B.M.getTargetTriple()).AlwaysMakesTailCalls && Random.chance(50);
  Signature Other = Own;
  if ((!IsMust || Own.guaranteesTailCalls()) && Random.chance(75))
    Other.chooseParameters(B, /*ForTailCall=*/true);
  if (!IsMust && Random.chance(20))
    Other.chooseConvention(B);
  SmallVector<Value *> Arguments;
  if (ResultPlace)
    Arguments.push_back(ResultPlace);
  CallInst *Call = call(Other, Depth, Arguments);
  Call->setTailCallKind(IsMust ? CallInst::TCK_MustTail : CallInst::TCK_Tail);
  return Call;
}

void FrameWriter::plainCall(unsigned Depth) {
  Signature Other(B);
  SmallVector<Value *> Arguments;
  Sum.add(call(Other, Depth, Arguments));
  for (auto [Each, Given] : zip(Other.Parameters, Arguments))
    if (Each.How != Parameter::Direct)
      Sum.add(B.CreateAlignedLoad(Each.Ty, Given, Each.Alignment));
}

/// They take the registers that the callee has to save, and then stack slots.
void FrameWriter::callAmidLiveValues(unsigned Depth) {
  Type *Usual = chooseRegisterType(B);
  SmallVector<Value *> Live;
  for (int Left = Random.pick({0, 0, 1, 3, 7, 14}); Left; --Left)
    Live.push_back(Sum.draw(Random.chance(70) ? Usual : chooseRegisterType(B)));
  plainCall(Depth);
  for (Value *Each : Live)
    Sum.add(Each);
}

/// The sizes lie around the reach of each target's offsets, and of a probe.
void FrameWriter::callAmidFrame(unsigned Depth) {
  Type *Word = B.getInt32Ty();
  uint64_t Count =
      Random.pick({2, 8, 32, 64, 512, 512, 1024, 1024, 8192}) + Random.below(3);
  Align Alignment(Random.pick({4, 4, 16, 32, 64, 256}));
  Value *Saved = nullptr, *Array = nullptr, *Last = B.getInt32(Count - 1);
  if (Random.chance(40) && !B.M.getTargetTriple().isGPU()) {
    if (Random.chance(60))
      Saved = B.CreateStackSave();
    Last = B.CreateAnd(Sum.draw(Word), Count - 1);
    AllocaInst *Dynamic =
        B.CreateAlloca(Word, B.CreateAdd(Last, B.getInt32(1)));
    Dynamic->setAlignment(Alignment);
    Array = Dynamic;
  } else {
    Array = slot(ArrayType::get(Word, Count), Alignment);
  }
  Value *Ends[] = {Array, B.CreateInBoundsGEP(Word, Array, Last)};
  for (Value *End : Ends)
    B.CreateStore(Sum.draw(Word), End);
  if (Depth)
    callAmidLiveValues(Depth);
  for (Value *End : Ends)
    Sum.add(B.CreateLoad(Word, End));
  if (Saved)
    B.CreateStackRestore(Saved);
}

void FrameWriter::work(unsigned Depth) {
  auto Body = [&](Value *Start) -> SmallVector<Value *> {
    Sum.restart(Start);
    if (!Depth || Random.chance(35))
      callAmidFrame(Depth);
    else
      callAmidLiveValues(Depth);
    return {Sum.value()};
  };
  Value *Before = Sum.value();
  switch (Random.below(5)) {
  case 0:
    // The frame is then set up on one side only.
    Sum.restart(B.diamond(
        Sum.draw(B.getInt1Ty()), [&] { return Body(Before); },
        [&] { return SmallVector<Value *>{Before}; })[0]);
    break;
  case 1:
    // A stack pointer that is off by a little shows in the second round.
    B.loop(
        B.CreateAnd(Sum.draw(B.getInt32Ty()), 3), Before,
        [&](Value *, ArrayRef<Value *> Carried) { return Body(Carried[0]); });
    break;
  default:
    Body(Before);
  }
}

Function *FrameWriter::writeCallee(const Signature &Own, unsigned Depth) {
  B.begin({});
  receive(Own);
  bool EndsInCall = Depth && Own.mayMakeTailCall() && Random.chance(65);
  if (EndsInCall ? Random.chance(25) : Depth || Random.chance(25))
    work(EndsInCall ? Random.below(2) : Depth);
  Value *Result = nullptr;
  if (EndsInCall)
    Result = tailCall(Own, Depth);
  else if (ResultPlace)
    B.CreateAlignedStore(Sum.draw(Own.Parameters[0].Ty), ResultPlace,
                         Own.Parameters[0].Alignment);
  else
    Result = Sum.draw(Own.Result);
  Function *F = B.finishHelper(ResultPlace ? ArrayRef<Value *>() : Result,
                               Own.IsVariadic);
  F->setCallingConv(Own.Convention);
  F->setAttributes(Own.attributes());
  shapeFrame(*F, Random);
  return F;
}

void FrameWriter::writeEntry() {
  B.begin({});
  Sum.restart(B.addParameter(Sum.value()->getType()));
  work(Random.pick({1, 2, 2, 2, 3}));
  shapeFrame(*B.finish(Sum.value()), Random);
}

const Family dissent::CallsFamily = {
    .Name = "calls",
    .Draft = [](Builder &B) { FrameWriter(B).writeEntry(); },
    .BatchSize = 6,
    .Weight = 7,
    .Pipelines =
        "verify verify verify verify verify verify verify verify tailcallelim "
        "cgscc(argpromotion) deadargelim cgscc(inline) globalopt memcpyopt",
    .EmulatedPercent = 55};
