//===- CallHarness.cpp - The program that calls compiled functions --------===//
//
// The calls are data, so the harness's code does not grow with the inputs. Each
// record holds four 32-bit words (function, argument bytes, buffer bytes,
// result bytes), the arguments and the buffers. Values travel lane by lane,
// each widened to whole bytes, and a pointer as its offset into the buffers.
//
//===----------------------------------------------------------------------===//

#include "oracles/engines/CallHarness.h"
#include "oracles/engines/AccessCounter.h"
#include "program/Targets.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/IR/InlineAsm.h"

using namespace dissent;

static constexpr uint64_t HeaderSize = 16, NullOffset = 0xffffffff;
static constexpr uint64_t MaxNativeStack = uint64_t(16) << 20;

StringRef dissent::whyNotCallable(const Function &F, const DefinedCall &Call,
                                  bool IsMain) {
  for (const Outcome &Path : Call.Paths) {
    if (Path.StackBytes > MaxNativeStack)
      return "it needs a very large stack";
    if (IsMain)
      continue;
    if (Path.CalledUnknown)
      return "it calls a function outside the modelled library";
    if (Path.UsedErrno)
      return "the harness does not set or read errno";
    if (Path.LeftHiddenState || Path.HandlersForExit ||
        Path.How != Ending::Returned || !Path.Output.empty() || Path.OutputCut)
      return "it prints, exits or changes state that no caller can reset";
  }
  if (IsMain)
    return "";
  if (Call.In->needsInterpreter())
    return "its input takes pointers in memory, or addresses of its own";
  if (!is_contained({CallingConv::C, CallingConv::Fast}, F.getCallingConv()) ||
      any_of(F.getFunctionType()->subtypes(), [&](Type *Ty) {
        return Ty->isScalableTy() ||
               (Ty->isPointerTy() &&
                !segmentOf(F.getParent()->getTargetTriple(),
                           Ty->getPointerAddressSpace()));
      }))
    return "the harness cannot call a function of this type";
  return "";
}

static uint64_t laneBytes(const DataLayout &Layout, Type *Scalar) {
  return divideCeil(Layout.getTypeSizeInBits(Scalar), 8);
}

static uint64_t wireSize(const DataLayout &Layout, Type *Ty) {
  uint64_t Size = 0;
  for (Type *Scalar : laneTypes(Ty))
    Size += laneBytes(Layout, Scalar);
  return Size;
}

/// The result, and then the log of a counted call.
static uint64_t resultSize(const PlannedCall &Planned) {
  return wireSize(Planned.Callee->getDataLayout(),
                  Planned.Callee->getReturnType()) +
         (Planned.IsCounted ? AccessLogSize : 0);
}

/// Where each buffer starts, and then where the last one ends.
static SmallVector<uint64_t> bufferOffsets(const Input &In) {
  SmallVector<uint64_t> Offsets = {0};
  for (const Buffer &B : In.Buffers)
    Offsets.push_back(Offsets.back() +
                      alignTo(B.Bytes.size(), BufferAlignment));
  return Offsets;
}

static void appendBits(std::string &Bytes, const APInt &Bits, bool BigEndian) {
  Contents Data;
  Data.reset(divideCeil(Bits.getBitWidth(), 8), ByteKind::Plain, BigEndian);
  Data.write(0, Lane(Bits.zext(Data.size() * 8)));
  Bytes.append(Data.Bytes.begin(), Data.Bytes.end());
}

/// Poison may be refined to any value, so it travels as zero.
static void appendConstant(std::string &Bytes, const Constant *C,
                           const DataLayout &Layout) {
  if (C->getType()->isVectorTy() || C->getType()->isAggregateType())
    for (unsigned I = 0; const Constant *Part = C->getAggregateElement(I); ++I)
      appendConstant(Bytes, Part, Layout);
  else if (const auto *Integer = dyn_cast<ConstantInt>(C))
    appendBits(Bytes, Integer->getValue(), Layout.isBigEndian());
  else if (const auto *Float = dyn_cast<ConstantFP>(C))
    appendBits(Bytes, Float->getValueAPF().bitcastToAPInt(),
               Layout.isBigEndian());
  else
    Bytes.append(laneBytes(Layout, C->getType()), '\0');
}

static std::string encodeCall(const PlannedCall &Planned, size_t Thunk) {
  const DataLayout &Layout = Planned.Callee->getDataLayout();
  const Input &In = *Planned.Call->In;
  SmallVector<uint64_t> Offsets = bufferOffsets(In);
  std::string Arguments, Record;
  for (auto [Given, Parameter] : zip(In.Arguments, Planned.Callee->args()))
    if (Parameter.getType()->isPointerTy())
      appendBits(Arguments,
                 APInt(32, Given.Value
                               ? NullOffset
                               : Offsets[Given.BufferIndex] + Given.Offset),
                 Layout.isBigEndian());
    else
      appendConstant(Arguments, Given.Value, Layout);
  for (uint64_t Word : {uint64_t(Thunk), uint64_t(Arguments.size()),
                        Offsets.back(), resultSize(Planned)})
    appendBits(Record, APInt(32, Word), Layout.isBigEndian());
  Record += Arguments;
  for (const Buffer &B : In.Buffers) {
    Record.append(B.Bytes.begin(), B.Bytes.end());
    Record.append(offsetToAlignment(B.Bytes.size(), Align(BufferAlignment)),
                  '\0');
  }
  return Record;
}

namespace {
class HarnessBuilder : public IRBuilder<> {
public:
  explicit HarnessBuilder(Module &M)
      : IRBuilder(M.getContext()), M(M), Layout(M.getDataLayout()),
        Word(Layout.getIntPtrType(M.getContext())) {}

  void addStubs(const Module &Source);
  void addMain(ArrayRef<PlannedCall> Calls,
               ArrayRef<const GlobalVariable *> Watched);
  void addRuntime();

private:
  Function *define(const Twine &Name, Type *Result, ArrayRef<Type *> Parameters,
                   GlobalValue::LinkageTypes Linkage);
  GlobalVariable *reserve(const Twine &Name, uint64_t Size);
  Value *systemCall(unsigned Number, ArrayRef<Value *> Arguments);
  Value *extractLane(Value *Vector, unsigned Index);
  Value *transfer(Type *Ty, Value *Stored, Value *&Cursor);
  Function *addThunk(const Function &Callee, Value *Buffers, Value *Result,
                     ArrayRef<CountedObject> Counted);

  Module &M;
  const DataLayout &Layout;
  IntegerType *Word;
};
} // namespace

Function *HarnessBuilder::define(const Twine &Name, Type *Result,
                                 ArrayRef<Type *> Parameters,
                                 GlobalValue::LinkageTypes Linkage) {
  Function *F = Function::Create(FunctionType::get(Result, Parameters, false),
                                 Linkage, Name, M);
  F->addFnAttr(Attribute::NoUnwind);
  SetInsertPoint(BasicBlock::Create(Context, "", F));
  return F;
}

GlobalVariable *HarnessBuilder::reserve(const Twine &Name, uint64_t Size) {
  Type *Ty = ArrayType::get(getInt8Ty(), std::max<uint64_t>(Size, 1));
  auto *G = new GlobalVariable(M, Ty, false, GlobalValue::InternalLinkage,
                               Constant::getNullValue(Ty), Name);
  G->setAlignment(Align(BufferAlignment));
  return G;
}

Value *HarnessBuilder::systemCall(unsigned Number,
                                  ArrayRef<Value *> Arguments) {
  const TargetRow &Row = *findTarget(M.getTargetTriple());
  SmallVector<Value *> Words;
  for (Value *Given : Arguments)
    Words.push_back(Given->getType()->isPointerTy()
                        ? CreatePtrToInt(Given, Word)
                        : CreateZExtOrTrunc(Given, Word));
  Words.resize(3, ConstantInt::get(Word, 0));
  Words.push_back(ConstantInt::get(Word, Number));
  return CreateCall(
      InlineAsm::get(FunctionType::get(Word, {Word, Word, Word, Word}, false),
                     Row.SystemCall,
                     (Row.SystemCallOperands + ",~{memory},~{cc}").str(),
                     /*hasSideEffects=*/true),
      Words);
}

/// LLVM loads a lane that is no whole bytes from the wrong place, and the
/// function that has rightly returned it through memory would get the blame.
Value *HarnessBuilder::extractLane(Value *Vector, unsigned Index) {
  Type *Ty = Vector->getType();
  uint64_t Bits = Ty->getScalarSizeInBits();
  if (Bits == 1 || Bits % 8 == 0)
    return CreateExtractElement(Vector, Index);
  uint64_t Count = vectorLength(Ty),
           Below = Layout.isBigEndian() ? Count - 1 - Index : Index;
  Value *Packed = CreateBitCast(Vector, getIntNTy(Bits * Count));
  return CreateTrunc(CreateLShr(Packed, Bits * Below), Ty->getScalarType());
}

/// Stores \p Stored at \p Cursor or, if it is null, loads a value from there.
Value *HarnessBuilder::transfer(Type *Ty, Value *Stored, Value *&Cursor) {
  bool Irregular = Ty->isVectorTy() && !is_contained({8U, 16U, 32U, 64U},
                                                     Ty->getScalarSizeInBits());
  if (Ty->isAggregateType() || Irregular) {
    Value *Whole = PoisonValue::get(Ty);
    uint64_t Count = Irregular         ? vectorLength(Ty)
                     : Ty->isArrayTy() ? Ty->getArrayNumElements()
                                       : Ty->getStructNumElements();
    for (unsigned I = 0; I < Count; ++I) {
      Type *Part = Ty->getContainedType(Ty->isStructTy() ? I : 0);
      if (Stored)
        transfer(Part,
                 Irregular ? extractLane(Stored, I)
                           : CreateExtractValue(Stored, I),
                 Cursor);
      else if (Value *Loaded = transfer(Part, nullptr, Cursor); Irregular)
        Whole = CreateInsertElement(Whole, Loaded, I);
      else
        Whole = CreateInsertValue(Whole, Loaded, I);
    }
    return Whole;
  }
  uint64_t Size = wireSize(Layout, Ty);
  Value *At =
      std::exchange(Cursor, CreateConstGEP1_64(getInt8Ty(), Cursor, Size));
  Type *Wire = Ty->isIntegerTy() ? getIntNTy(8 * Size) : Ty;
  if (Stored)
    return CreateAlignedStore(Wire == Ty ? Stored : CreateZExt(Stored, Wire),
                              At, Align(1));
  Value *Loaded = CreateAlignedLoad(Wire, At, Align(1));
  return Wire == Ty ? Loaded : CreateTrunc(Loaded, Ty);
}

/// The attributes that decide how a value is passed.
static AttributeSet passing(LLVMContext &Context, AttributeSet All) {
  AttrBuilder Kept(Context);
  for (auto Kind : {Attribute::ZExt, Attribute::SExt, Attribute::InReg,
                    Attribute::ByVal, Attribute::StructRet, Attribute::Nest})
    if (All.hasAttribute(Kind))
      Kept.addAttribute(All.getAttribute(Kind));
  if (All.hasAttribute(Attribute::ByVal))
    Kept.addAlignmentAttr(All.getAlignment());
  return AttributeSet::get(Context, Kept);
}

Function *HarnessBuilder::addThunk(const Function &Callee, Value *Buffers,
                                   Value *Result,
                                   ArrayRef<CountedObject> Counted) {
  Function *Thunk = define("dissent.call", getVoidTy(), getPtrTy(),
                           GlobalValue::InternalLinkage);
  // The features of both sides decide which registers carry a vector.
  for (StringRef Name : {"target-cpu", "target-features", "prefer-vector-width",
                         "min-legal-vector-width", "use-soft-float"})
    if (Callee.hasFnAttribute(Name))
      Thunk->addFnAttr(Callee.getFnAttribute(Name));
  Value *Cursor = Thunk->getArg(0);
  SmallVector<Value *> Arguments;
  SmallVector<AttributeSet> Attributes;
  for (const Argument &Parameter : Callee.args()) {
    Type *Ty = Parameter.getType();
    Attributes.push_back(passing(
        Context, Callee.getAttributes().getParamAttrs(Parameter.getArgNo())));
    if (!Ty->isPointerTy()) {
      Arguments.push_back(transfer(Ty, nullptr, Cursor));
      continue;
    }
    Value *Offset = transfer(getInt32Ty(), nullptr, Cursor);
    Value *Inside = CreateAddrSpaceCast(CreatePtrAdd(Buffers, Offset), Ty);
    Arguments.push_back(CreateSelect(CreateICmpEQ(Offset, getInt32(NullOffset)),
                                     Constant::getNullValue(Ty), Inside));
  }
  AttributeList Passing = AttributeList::get(
      Context, {}, passing(Context, Callee.getAttributes().getRetAttrs()),
      Attributes);
  if (!Counted.empty())
    startCounting(*this, Counted);
  CallInst *Call =
      CreateCall(M.getOrInsertFunction(Callee.getName(),
                                       Callee.getFunctionType(), Passing),
                 Arguments);
  Call->setAttributes(Passing);
  Call->setCallingConv(Callee.getCallingConv());
  Call->addFnAttr(Attribute::NoBuiltin);
  if (!Counted.empty())
    stopCounting(
        *this,
        CreatePtrAdd(Result, getInt64(wireSize(Layout, Call->getType()))));
  if (!Call->getType()->isVoidTy())
    transfer(Call->getType(), Call, Result);
  CreateRetVoid();
  return Thunk;
}

/// Whether the reference has a model of \p G, so that the real one may run.
static bool isLinkedFromLibrary(const GlobalObject &G) {
  const Module &M = *G.getParent();
  const Function *Main = M.getFunction("main");
  return isModelledLibraryName(G.getName()) ||
         (Main && !Main->isDeclaration() && isHost(M.getTargetTriple()) &&
          isCxxLibraryName(G.getName()));
}

void HarnessBuilder::addStubs(const Module &Source) {
  for (const GlobalObject &G : Source.global_objects()) {
    if (!G.isDeclarationForLinker() || G.getName().starts_with("llvm.") ||
        G.use_empty() || isLinkedFromLibrary(G))
      continue;
    // A library that calls one of these must still get the real one.
    scope_exit Hide([&] {
      M.getNamedValue(G.getName())
          ->setVisibility(GlobalValue::HiddenVisibility);
    });
    // Compiled code may call this one where the source does not.
    if (const auto *F = dyn_cast<Function>(&G); F && F->isSpeculatable()) {
      Type *Result = F->getReturnType();
      define(G.getName(), Result, F->getFunctionType()->params(),
             GlobalValue::ExternalLinkage)
          ->setCallingConv(F->getCallingConv());
      if (Result->isVoidTy())
        CreateRetVoid();
      else
        CreateRet(Constant::getNullValue(Result));
      continue;
    }
    if (isa<Function>(G)) {
      define(G.getName(), getVoidTy(), {}, GlobalValue::ExternalLinkage);
      CreateIntrinsic(Intrinsic::trap, {});
      CreateUnreachable();
      continue;
    }
    Type *Ty = G.getValueType();
    GlobalVariable *Zeros =
        reserve(G.getName(), Ty->isSized() ? Layout.getTypeAllocSize(Ty) : 1);
    Zeros->setLinkage(GlobalValue::ExternalLinkage);
    Zeros->setThreadLocalMode(G.getThreadLocalMode());
  }
}

void HarnessBuilder::addMain(ArrayRef<PlannedCall> Calls,
                             ArrayRef<const GlobalVariable *> Watched) {
  uint64_t MostBuffers = 0, MostResult = 0;
  for (const PlannedCall &Planned : Calls) {
    MostBuffers =
        std::max(MostBuffers, bufferOffsets(*Planned.Call->In).back());
    MostResult = std::max(MostResult, resultSize(Planned));
  }
  Value *Buffers = reserve("dissent.buffers", MostBuffers);
  Value *Result = reserve("dissent.result", MostResult);
  SmallVector<Constant *> Thunks;
  std::string Records;
  SmallVector<CountedObject> Counted = {{Buffers, MostBuffers}};
  for (const GlobalVariable *G : Watched)
    Counted.push_back({M.getOrInsertGlobal(G->getName(), G->getValueType()),
                       Layout.getTypeAllocSize(G->getValueType())});
  std::map<std::pair<const Function *, bool>, size_t> Numbers;
  for (const PlannedCall &Planned : Calls) {
    auto [Number, IsNew] =
        Numbers.try_emplace({Planned.Callee, Planned.IsCounted}, Thunks.size());
    if (IsNew)
      Thunks.push_back(addThunk(*Planned.Callee, Buffers, Result,
                                ArrayRef(Counted).take_front(
                                    Planned.IsCounted ? Counted.size() : 0)));
    Records += encodeCall(Planned, Number->second);
  }
  auto Table = [&](Constant *Data, const Twine &Name) {
    return new GlobalVariable(M, Data->getType(), true,
                              GlobalValue::InternalLinkage, Data, Name);
  };
  Value *ThunkTable = Table(
      ConstantArray::get(ArrayType::get(getPtrTy(), Thunks.size()), Thunks),
      "dissent.thunks");
  Value *First = Table(ConstantDataArray::getString(Context, Records, false),
                       "dissent.calls");

  Function *Main =
      define("main", getInt32Ty(), {}, GlobalValue::ExternalLinkage);
  SmallVector<std::tuple<Value *, Value *, Value *>> Globals;
  for (const GlobalVariable *G : Watched) {
    uint64_t Size = Layout.getTypeAllocSize(G->getValueType());
    Value *Live = M.getOrInsertGlobal(G->getName(), G->getValueType());
    Value *Saved = reserve("dissent.saved", Size);
    CreateMemCpy(Saved, {}, Live, {}, Size);
    Globals.emplace_back(Live, Saved, getInt32(Size));
  }
  BasicBlock *Entry = GetInsertBlock(),
             *Loop = BasicBlock::Create(Context, "", Main),
             *Done = BasicBlock::Create(Context, "", Main);
  CreateBr(Loop);
  SetInsertPoint(Loop);
  PHINode *Record = CreatePHI(getPtrTy(), 2);
  Value *Cursor = Record;
  std::array<Value *, HeaderSize / 4> Header{};
  for (Value *&Field : Header)
    Field = transfer(getInt32Ty(), nullptr, Cursor);
  auto [Thunk, ArgumentBytes, BufferBytes, ResultBytes] = Header;
  Value *Image = CreatePtrAdd(Cursor, ArgumentBytes);
  CreateMemCpy(Buffers, {}, Image, {}, BufferBytes);
  CreateCall(FunctionType::get(getVoidTy(), getPtrTy(), false),
             CreateLoad(getPtrTy(), CreateGEP(getPtrTy(), ThunkTable, Thunk)),
             Cursor);
  auto Write = [&](Value *Bytes, Value *Size) {
    systemCall(findTarget(M.getTargetTriple())->WriteNumber,
               {getInt32(1), Bytes, Size});
  };
  Write(Result, ResultBytes);
  if (MostBuffers)
    Write(Buffers, BufferBytes);
  for (auto [Live, Saved, Size] : Globals) {
    Write(Live, Size);
    CreateMemCpy(Live, {}, Saved, {}, Size);
  }
  Value *Next = CreatePtrAdd(Image, BufferBytes);
  Record->addIncoming(First, Entry);
  Record->addIncoming(Next, Loop);
  CreateCondBr(CreateICmpEQ(Next, CreateConstGEP1_64(getInt8Ty(), First,
                                                     Records.size())),
               Done, Loop);
  SetInsertPoint(Done);
  CreateRet(getInt32(0));
}

/// What a program without a C library needs: an entry point, and the three
/// functions that any code generator may call.
void HarnessBuilder::addRuntime() {
  // No call has aligned the stack for it.
  define("_start", getVoidTy(), {}, GlobalValue::ExternalLinkage)
      ->addFnAttr("stackrealign");
  systemCall(findTarget(M.getTargetTriple())->ExitNumber,
             CreateCall(M.getOrInsertFunction("main", getInt32Ty())));
  CreateUnreachable();

  for (StringRef Name : {"memset", "memcpy", "memmove"}) {
    bool Fills = Name == "memset";
    Function *F = define(
        Name, getPtrTy(),
        {getPtrTy(), Fills ? cast<Type>(getInt32Ty()) : getPtrTy(), Word},
        GlobalValue::WeakAnyLinkage);
    Value *To = F->getArg(0), *From = F->getArg(1), *Size = F->getArg(2);
    BasicBlock *Entry = GetInsertBlock(),
               *Loop = BasicBlock::Create(Context, "", F),
               *Done = BasicBlock::Create(Context, "", F);
    CreateCondBr(CreateIsNull(Size), Done, Loop);
    SetInsertPoint(Loop);
    PHINode *Count = CreatePHI(Word, 2);
    Value *Next = CreateAdd(Count, ConstantInt::get(Word, 1));
    Value *At = Fills ? Count
                      : CreateSelect(CreateICmpULT(To, From), Count,
                                     CreateSub(Size, Next));
    CreateStore(Fills ? CreateTrunc(From, getInt8Ty())
                      : CreateLoad(getInt8Ty(), CreatePtrAdd(From, At)),
                CreatePtrAdd(To, At), /*isVolatile=*/true);
    Count->addIncoming(ConstantInt::get(Word, 0), Entry);
    Count->addIncoming(Next, Loop);
    CreateCondBr(CreateICmpEQ(Next, Size), Done, Loop);
    SetInsertPoint(Done);
    CreateRet(To);
  }
}

CallHarness::CallHarness(const Module &Source, std::vector<PlannedCall> Calls)
    : Source(Source), Calls(std::move(Calls)) {
  for (const GlobalVariable &G : Source.globals())
    if (!G.isConstant() && !G.hasLocalLinkage() && G.hasName() &&
        !G.getName().starts_with("llvm.") && G.getValueType()->isSized() &&
        !isModelledLibraryName(G.getName()) &&
        (!G.isDeclaration() || !G.use_empty()))
      Watched.push_back(&G);
  // The counter takes a name from the C library.
  if (Watched.size() >= MaxCountedObjects ||
      Source.getNamedValue("sigaction") ||
      Source.getTargetTriple().getArch() != Triple::x86_64)
    for (PlannedCall &Planned : this->Calls)
      Planned.IsCounted = false;
}

std::unique_ptr<Module> CallHarness::build(bool Freestanding) const {
  auto M = std::make_unique<Module>("", Source.getContext());
  M->setTargetTriple(Source.getTargetTriple());
  M->setDataLayout(Source.getDataLayout());
  HarnessBuilder Builder(*M);
  Builder.addStubs(Source);
  if (!Calls.empty())
    Builder.addMain(Calls, Watched);
  if (Freestanding)
    Builder.addRuntime();
  return M->empty() && M->global_empty() ? nullptr : std::move(M);
}

uint64_t CallHarness::outputSize(const PlannedCall &Planned) const {
  const DataLayout &Layout = Source.getDataLayout();
  uint64_t Size = resultSize(Planned) + bufferOffsets(*Planned.Call->In).back();
  for (const GlobalVariable *G : Watched)
    Size += Layout.getTypeAllocSize(G->getValueType());
  return Size;
}

Outcome CallHarness::decode(const PlannedCall &Planned,
                            StringRef Output) const {
  const DataLayout &Layout = Source.getDataLayout();
  auto Take = [&](uint64_t Size, uint64_t Padding = 0) {
    auto Data = std::make_shared<Contents>();
    Data->reset(Size, ByteKind::Plain, Layout.isBigEndian());
    copy(Output.take_front(Size), Data->Bytes.begin());
    Output = Output.drop_front(Size + Padding);
    return Data;
  };
  Outcome Run;
  for (Type *Scalar : laneTypes(Planned.Callee->getReturnType())) {
    uint64_t Size = laneBytes(Layout, Scalar);
    Run.Result.emplace_back(Take(Size)
                                ->merged(0, Size, false)
                                .Bits.trunc(Layout.getTypeSizeInBits(Scalar)));
  }
  Output = Output.drop_front(Planned.IsCounted ? AccessLogSize : 0);
  for (auto [Index, B] : enumerate(Planned.Call->In->Buffers))
    Run.Memory.push_back(
        {"buffer" + utostr(Index),
         Take(B.Bytes.size(),
              offsetToAlignment(B.Bytes.size(), Align(BufferAlignment))),
         true});
  for (const GlobalVariable *G : Watched)
    Run.Memory.push_back({"@" + G->getName().str(),
                          Take(Layout.getTypeAllocSize(G->getValueType())),
                          true});
  return Run;
}

Answer CallHarness::compareAccesses(const PlannedCall &Planned,
                                    StringRef Output) const {
  SmallVector<uint64_t> Starts = bufferOffsets(*Planned.Call->In);
  return compareAccessCounts(
      *Planned.Callee, *Planned.Call,
      Output.substr(resultSize(Planned) - AccessLogSize),
      [&](unsigned Object,
          uint64_t Offset) -> std::pair<std::string, uint64_t> {
        if (Object)
          return {Object <= Watched.size()
                      ? "@" + Watched[Object - 1]->getName().str()
                      : "",
                  Offset};
        size_t Index = upper_bound(Starts, Offset) - Starts.begin() - 1;
        return {"buffer" + utostr(Index), Offset - Starts[Index]};
      });
}

std::string CallHarness::expectedPattern(const PlannedCall &Planned) const {
  const Outcome &Permitted = Planned.Call->Paths.front();
  std::string Pattern;
  auto Append = [&](const Contents &Data) {
    for (uint64_t At = 0; At < Data.size(); ++At) {
      Lane Byte = Data.merged(At, 1, /*HideAddresses=*/true);
      for (unsigned Low : {4, 0})
        Pattern +=
            Byte.unknown().extractBitsAsZExtValue(4, Low)
                ? '?'
                : hexdigit(Byte.Bits.extractBitsAsZExtValue(4, Low), true);
    }
  };
  for (Lane L : Permitted.Result) {
    Contents Data;
    Data.reset(divideCeil(L.width(), 8), ByteKind::Plain,
               Source.getDataLayout().isBigEndian());
    L.Unknown = L.unknown().zext(8 * Data.size());
    L.Bits = L.Bits.zext(8 * Data.size());
    Data.write(0, L);
    Append(Data);
  }
  auto AppendRegion = [&](const std::string &Name) {
    Append(*find_if(Permitted.Memory, [&](const Region &R) {
              return R.Name == Name;
            })->Data);
  };
  for (auto [Index, B] : enumerate(Planned.Call->In->Buffers)) {
    AppendRegion("buffer" + utostr(Index));
    Pattern.append(
        2 * offsetToAlignment(B.Bytes.size(), Align(BufferAlignment)), '?');
  }
  for (const GlobalVariable *G : Watched)
    AppendRegion("@" + G->getName().str());
  return Pattern;
}
