//===- Memory.cpp - Overlapping accesses, intrinsics and calls ------------===//
//
// A few small objects take many accesses near their start, so that passes must
// work out which bytes each one touches.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/Places.h"
#include "generators/families/vectorizers/Rows.h"

#include "llvm/IR/ConstantRangeList.h"

using namespace dissent;

static void read(Places &P) { P.read(P.any()); }
static void write(Places &P) { P.write(P.writable()); }
static void fill(Places &P) { P.fill(P.writable()); }

static void move(Places &P) {
  Place To = P.writable();
  P.copy(To, P.Random.chance(50) ? To : P.any(), /*Disjoint=*/false);
}

static void update(Places &P) {
  Type *Ty = P.accessType();
  Place Where = P.inside(P.writable(), P.sizeOf(Ty));
  Value *Old = P.B.keep(P.load(Where, Ty));
  if (P.Random.chance(25))
    write(P);
  P.store(Where, P.Random.chance(20) ? Old : P.B.arithmetic(Ty));
}

/// A few steps without control flow or calls, for use inside those.
static void plainSteps(Places &P) {
  for (int64_t Left = P.Random.between(1, 2); Left; --Left)
    P.Random.pick({read, read, write, write, update, fill, move})(P);
}

static void overlap(Places &P) {
  Place Where = P.writable();
  for (int64_t Left = P.Random.between(2, 4); Left; --Left) {
    if (P.Random.chance(45))
      P.fill(Where);
    else if (P.Random.chance(50))
      P.copy(Where, Where, /*Disjoint=*/false);
    else
      P.write(Where);
  }
}

/// Copies through a short-lived object, where memcpy cannot overlap.
static void temporary(Places &P) {
  Place Local = P.local();
  bool Marked = P.Random.chance(60);
  if (Marked)
    P.B.CreateLifetimeStart(Local.Pointer);
  P.initialize(Local);
  if (P.Random.chance(30))
    P.copy(Local, P.any(), /*Disjoint=*/true);
  if (P.Random.chance(60))
    P.scoped([&] {
      P.add(Local);
      plainSteps(P);
    });
  P.copy(P.writable(), Local, /*Disjoint=*/true);
  if (Marked)
    P.B.CreateLifetimeEnd(Local.Pointer);
}

/// Stores the pieces of one integer, or joins pieces that it loads.
static void pieces(Places &P) {
  Builder &B = P.B;
  unsigned Width = P.Random.pick({8, 8, 16}), Count = P.Random.pick({2, 4, 4});
  Type *Piece = B.getIntNTy(Width), *Whole = B.getIntNTy(Width * Count);
  Place Start = P.inside(P.writable(), P.sizeOf(Whole));
  bool Reversed = P.Random.chance(30), Stores = P.Random.chance(50);
  uint64_t Odd = P.Random.below(3 * Count);
  Value *V = Stores ? B.variable(Whole) : nullptr;
  for (uint64_t I = 0; I < Count; ++I) {
    uint64_t Position = I == Odd ? P.Random.below(Count) : I;
    Place Where = P.at(Start, (Reversed ? Count - 1 - I : I) * Width / 8);
    if (Stores) {
      P.store(Where, B.CreateTrunc(B.CreateLShr(V, Position * Width), Piece));
    } else {
      Value *Part = B.CreateShl(B.CreateZExt(P.load(Where, Piece), Whole),
                                Position * Width);
      V = V ? B.CreateOr(V, Part) : Part;
    }
    if (P.Random.chance(8))
      write(P);
  }
  B.keep(V);
}

/// Loads a struct, and copies it or takes it apart.
static void aggregate(Places &P) {
  Type *Second = P.accessType();
  if (P.sizeOf(Second) > 8 ||
      P.sizeOf(Second) != P.Layout.getTypeStoreSize(Second))
    Second = P.Element;
  // Packed, because storing padding would leave undef behind.
  Type *Ty = StructType::get(P.B.getContext(),
                             {P.Element, Second, ArrayType::get(P.Element, 2)},
                             /*isPacked=*/true);
  Value *Whole = P.load(P.inside(P.any(), P.sizeOf(Ty)), Ty);
  if (P.Random.chance(40))
    plainSteps(P);
  if (P.Random.chance(40))
    P.B.keep(P.B.CreateExtractValue(Whole, 1));
  if (P.Random.chance(40))
    Whole = P.B.CreateInsertValue(Whole, P.B.operand(P.Element), 0);
  P.store(P.inside(P.writable(), P.sizeOf(Ty)), Whole);
}

static FixedVectorType *vectorType(Places &P) {
  return FixedVectorType::get(
      P.Element, std::min<uint64_t>(P.Random.pick({2, 3, 4, 4, 5, 7, 8, 16}),
                                    Places::MinBytes / P.sizeOf(P.Element)));
}

/// A row of them is loaded, computed on and stored, among other accesses.
static void adjacentElements(Places &P) {
  uint64_t Stride = P.sizeOf(P.Element);
  size_t Count = std::min<size_t>(P.Random.pick({2, 3, 4, 4, 4, 8}),
                                  Places::MinBytes / Stride);
  RowWriter Rows(P.B, [&](size_t Wanted) {
    Place Start = P.inside(P.any(), Wanted * Stride);
    Row Loads;
    for (size_t Lane : seq(Wanted))
      Loads.push_back(P.load(P.at(Start, Lane * Stride), P.Element));
    return Loads;
  });
  Row Lanes = Rows.promoted(P.Element, Count, P.Random.between(1, 2));
  Place Start = P.inside(P.writable(), Count * Stride);
  size_t Interrupted = P.Random.below(6 * Count);
  for (auto [Lane, V] : enumerate(Lanes)) {
    P.store(P.at(Start, Lane * Stride), V);
    if (Lane == Interrupted)
      P.read(P.any());
  }
}

/// A lane number is unsigned, unlike the GEP index that it may become.
static Value *laneNumber(Places &P, unsigned Count) {
  if (P.Random.chance(25))
    return P.B.getInt32(P.Random.below(Count));
  unsigned Needed = Log2_32_Ceil(Count);
  return P.index(
      P.B.getIntNTy(P.Random.pick({Needed, Needed, Needed + 1, 8U, 32U, 64U})),
      Count);
}

static void vectorLanes(Places &P) {
  Builder &B = P.B;
  FixedVectorType *Ty = vectorType(P);
  Place Where = P.inside(P.writable(), P.sizeOf(Ty));
  Value *Early = laneNumber(P, Ty->getNumElements());
  Value *Vector = P.load(Where, Ty);
  if (P.Random.chance(25))
    write(P);
  if (P.Random.chance(50)) {
    P.store(Where, B.CreateInsertElement(Vector, B.operand(P.Element), Early));
    return;
  }
  B.keep(B.CreateExtractElement(Vector, Early));
  if (P.Random.chance(30))
    B.keep(B.CreateExtractElement(Vector, laneNumber(P, Ty->getNumElements())));
}

static void masked(Places &P) {
  Builder &B = P.B;
  FixedVectorType *Ty = vectorType(P);
  Place Where = P.inside(P.writable(), P.sizeOf(Ty));
  Value *Mask = nullptr;
  for (int64_t Left = P.Random.between(1, 3); Left; --Left) {
    if (!Mask || P.Random.chance(50))
      Mask = P.Random.chance(60)
                 ? B.constant(Ty->getWithNewType(B.getInt1Ty()))
                 : B.variable(Ty->getWithNewType(B.getInt1Ty()));
    Value *V = B.operand(Ty);
    if (P.Random.chance(50))
      B.CreateMaskedStore(V, Where.Pointer, Where.Alignment, Mask);
    else
      B.keep(B.CreateMaskedLoad(Ty, Where.Pointer, Where.Alignment, Mask, V));
  }
}

/// Chooses between two places with a select or a phi.
static void choosePointer(Places &P) {
  Place First = P.inside(P.any(), Places::MinBytes);
  Place Second = P.inside(P.any(), Places::MinBytes);
  if (First.space() != Second.space())
    Second = First;
  Value *Condition = P.B.condition();
  Value *Chosen =
      P.Random.chance(50)
          ? P.B.CreateSelect(Condition, First.Pointer, Second.Pointer)
          : P.B.diamond(
                Condition, [&] { return SmallVector<Value *>{First.Pointer}; },
                [&] { return SmallVector<Value *>{Second.Pointer}; })[0];
  P.read(P.add(Places::either(Chosen, First, Second)));
}

/// Arms that may access one place, which invites hoisting, sinking and PRE.
static void branch(Places &P) {
  Place Shared = P.inside(P.writable(), P.sizeOf(P.Element));
  auto Arm = [&]() -> SmallVector<Value *> {
    if (P.Random.chance(30))
      P.B.keep(P.load(Shared, P.Element));
    if (P.Random.chance(40))
      plainSteps(P);
    if (P.Random.chance(50))
      P.store(Shared, P.B.operand(P.Element));
    return {P.B.operand(P.Element)};
  };
  P.B.diamond(P.B.condition(), Arm, Arm);
  if (P.Random.chance(60))
    P.B.keep(P.load(Shared, P.Element));
}

/// Fills or copies element by element, among accesses that may be invariant.
static void sweep(Places &P) {
  Builder &B = P.B;
  unsigned Limit =
      std::min<uint64_t>(Places::MinBytes / P.sizeOf(P.Element), 8);
  uint64_t Bytes = Limit * P.sizeOf(P.Element);
  Place To = P.inside(P.writable(), Bytes), From = P.inside(P.any(), Bytes);
  Value *Invariant = B.operand(P.Element);
  Value *Count = P.Random.chance(30) ? B.getInt64(Limit)
                                     : B.tripCount(B.getInt64Ty(), Limit);
  B.loop(Count, {}, [&](Value *Index, ArrayRef<Value *>) {
    if (P.Random.chance(20))
      Index = B.CreateSub(B.getInt64(Limit - 1), Index);
    Value *V =
        P.Random.chance(50)
            ? Invariant
            : P.load(P.element(From, P.Element, Index, Limit), P.Element);
    P.store(P.element(To, P.Element, Index, Limit), V);
    if (P.Random.chance(50))
      P.Random.pick({read, update, update, write, branch})(P);
    return SmallVector<Value *>();
  });
}

/// Does \p Effect to the parameter, and says what then holds for it.
static AttrBuilder buildCallee(Places &P, const Place &Parameter,
                               ModRefInfo Effect) {
  AttrBuilder Holds(P.B.getContext());
  P.add(Parameter);
  if (Effect == ModRefInfo::Ref) {
    P.B.keep(P.load(P.inside(Parameter, P.sizeOf(P.Element)), P.Element));
    P.B.arithmetic(P.Element);
    Holds.addAttribute(Attribute::ReadOnly);
  } else if (Effect == ModRefInfo::Mod) {
    uint64_t Size = P.sizeOf(P.Element), Offset = Size * P.Random.below(3);
    Place Where = P.at(Parameter, Offset);
    P.store(Where, P.B.operand(P.Element));
    Holds.addAttribute(Attribute::WriteOnly);
    Holds.addInitializesAttr(
        ArrayRef(ConstantRange(APInt(64, Offset), APInt(64, Offset + Size))));
  } else {
    plainSteps(P);
    P.Random.pick({read, branch, temporary})(P);
  }
  // It is the callee's only way to the caller's memory.
  Holds.addAttribute(Attribute::NoAlias).addCapturesAttr(CaptureInfo::none());
  Holds.addDereferenceableAttr(Parameter.Bytes);
  Holds.addAlignmentAttr(Parameter.Alignment);
  return Holds;
}

static void describeCallee(Function &F, const AttrBuilder &Holds,
                           ModRefInfo Effect, Choices &Random) {
  F.setLinkage(GlobalValue::InternalLinkage);
  for (Attribute Held : Holds.attrs())
    if (Random.chance(50))
      F.addParamAttr(0, Held);
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::NoUnwind, Attribute::NoFree})
    if (Random.chance(50))
      F.addFnAttr(Kind);
  // A volatile access is an effect of its own, and need not return.
  if (any_of(instructions(F), [](Instruction &I) { return I.isVolatile(); }))
    return;
  if (Random.chance(50))
    F.setMemoryEffects(MemoryEffects::argMemOnly(Effect));
  if (Random.chance(50))
    F.setWillReturn();
}

static void call(Places &P) {
  Place Passed = P.inside(P.writable(), Places::MinBytes);
  Passed.Bytes = Places::MinBytes;
  ModRefInfo Effect =
      P.Random.pick({ModRefInfo::Ref, ModRefInfo::Mod, ModRefInfo::ModRef});
  Builder Callee(P.B.M, P.Random);
  Places Inner(Callee);
  Callee.begin({});
  AttrBuilder Holds = buildCallee(
      Inner, Passed.through(Callee.addParameter(Passed.Pointer->getType())),
      Effect);
  Function *F = Callee.finish(Callee.unusedValues(2));
  describeCallee(*F, Holds, Effect, P.Random);
  if (Passed.space() == P.Layout.getAllocaAddrSpace() && P.Random.chance(20))
    F->addParamAttrs(
        0, AttrBuilder(F->getContext())
               .addByValAttr(ArrayType::get(P.B.getInt8Ty(), Passed.Bytes))
               .addAlignmentAttr(Passed.Alignment));
  for (int64_t Left = P.Random.between(1, 2); Left; --Left) {
    if (P.Random.chance(40))
      P.write(Passed);
    SmallVector<Value *> Arguments = {Passed.Pointer};
    for (const Argument &Parameter : drop_begin(F->args()))
      Arguments.push_back(P.B.operand(Parameter.getType()));
    CallInst *Call = P.B.CreateCall(F, Arguments);
    Call->setAttributes(F->getAttributes().removeFnAttributes(F->getContext()));
    if (!Call->getType()->isVoidTy())
      P.B.keep(Call);
  }
}

namespace {
struct Feature {
  void (*Add)(Places &);
  unsigned Weight;
};
} // namespace

static constexpr Feature Features[] = {
    {read, 6},      {write, 6},       {update, 3},           {fill, 2},
    {move, 2},      {overlap, 6},     {temporary, 4},        {pieces, 2},
    {aggregate, 2}, {vectorLanes, 5}, {masked, 2},           {choosePointer, 2},
    {branch, 4},    {sweep, 3},       {adjacentElements, 7}, {call, 4}};

static void addObjects(Places &P) {
  for (int64_t Left = P.Random.between(1, 2); Left; --Left)
    P.add(P.buffer());
  if (P.Random.chance(15))
    P.add(P.global(P.Layout.getDefaultGlobalsAddressSpace(),
                   P.Random.chance(60)));
}

static void draft(Builder &B) {
  Places P(B);
  B.begin({P.Element});
  addObjects(P);
  std::optional<Place> Local;
  if (B.Random.chance(40)) {
    Local = P.local();
    P.initialize(*Local);
    P.add(*Local);
  }
  SmallVector<unsigned> Weights;
  for (const Feature &Row : Features)
    Weights.push_back(Row.Weight);
  Weights = B.swarm(Weights);
  for (int64_t Left = B.Random.between(1, 4); Left; --Left)
    Features[B.Random.weighted(Weights)].Add(P);
  // What happened to the local object shows only once it is copied out.
  if (Local) {
    Place Out = P.buffer();
    B.CreateMemCpy(Out.Pointer, Out.Alignment, Local->Pointer, Local->Alignment,
                   std::min(Out.Bytes, Local->Bytes));
  }
  B.finish(B.unusedValues(4));
}

const Family dissent::MemoryFamily = {
    "memory",
    draft,
    20,
    10,
    "slp-vectorizer instcombine,slp-vectorizer sroa sroa dse "
    "dse "
    "memcpyopt memcpyopt instcombine,memcpyopt gvn newgvn early-cse<memssa> "
    "instcombine vector-combine vector-combine aggressive-instcombine "
    "scalarize-masked-mem-intrin scalarizer<load-store> "
    "load-store-vectorizer loop-mssa(licm) loop(loop-idiom) "
    "simplifycfg<hoist-common-insts;sink-common-insts> "
    "cgscc(function-attrs),function(dse) cgscc(argpromotion) cgscc(inline) "
    "attributor",
    /*EmulatedPercent=*/12,
    /*GpuPercent=*/0,
    /*CompiledOnlyPercent=*/6};
