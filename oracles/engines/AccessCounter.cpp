//===- AccessCounter.cpp - Volatile accesses of machine code --------------===//

#include "oracles/engines/AccessCounter.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/SourceMgr.h"

using namespace dissent;

/// Each access costs two signals.
static constexpr uint64_t MaxCountedSteps = 2000;
/// The log holds a count, and then 32 bits for each access: the object in the
/// top four, the offset, and whether it wrote.
static constexpr uint32_t MaxLogged = AccessLogSize / 4 - 1;
static constexpr unsigned ObjectShift = 28;

/// The state has a page of its own: the log, at 1024 the number of objects, at
/// 1032 the faults so far, and from 1040 the start and size of each object. In
/// a signal's context, the flags are at 176 and the fault's error code at 192.
static constexpr StringLiteral Runtime = R"(
@dissent.counter = internal global [4096 x i8] zeroinitializer, align 4096
declare i32 @sigaction(i32, ptr, ptr)

define internal void @dissent.protect(i64 %access) nounwind {
entry:
  %count = load i64, ptr getelementptr (i8, ptr @dissent.counter, i64 1024)
  br label %each
each:
  %i = phi i64 [ 0, %entry ], [ %next, %each ]
  %row = getelementptr [2 x i64], ptr getelementptr (i8, ptr @dissent.counter, i64 1040), i64 %i
  %start = load i64, ptr %row
  %size.at = getelementptr i8, ptr %row, i64 8
  %size = load i64, ptr %size.at
  %page = and i64 %start, -4096
  %end = add i64 %start, %size
  %length = sub i64 %end, %page
  call i64 asm sideeffect "syscall", "={rax},0,{rdi},{rsi},{rdx},~{rcx},~{r11},~{memory}"(i64 10, i64 %page, i64 %length, i64 %access)
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %each, label %done
done:
  ret void
}

define internal void @dissent.handle(i32 %signal, ptr %handler) nounwind {
  %action = alloca [152 x i8], align 8
  store [19 x i64] zeroinitializer, ptr %action
  store ptr %handler, ptr %action
  %flags = getelementptr i8, ptr %action, i64 136
  store i32 4, ptr %flags
  call i32 @sigaction(i32 %signal, ptr %action, ptr null)
  ret void
}

define internal void @dissent.fault(i32, ptr %info, ptr %context) nounwind {
entry:
  call void @dissent.protect(i64 3)
  %flags.at = getelementptr i8, ptr %context, i64 176
  %flags = load i64, ptr %flags.at
  %stepping = and i64 %flags, 256
  %again = icmp ne i64 %stepping, 0
  br i1 %again, label %real, label %ours
real:
  call void @dissent.handle(i32 11, ptr null)
  ret void
ours:
  %faults = atomicrmw add ptr getelementptr (i8, ptr @dissent.counter, i64 1032), i64 1 monotonic
  %many = icmp ugt i64 %faults, 2000
  br i1 %many, label %enough, label %step
enough:
  store i32 -1, ptr @dissent.counter
  br label %real
step:
  %traps = or i64 %flags, 256
  store i64 %traps, ptr %flags.at
  %address.at = getelementptr i8, ptr %info, i64 16
  %address = load i64, ptr %address.at
  %count = load i64, ptr getelementptr (i8, ptr @dissent.counter, i64 1024)
  br label %each
each:
  %i = phi i64 [ 0, %step ], [ %next, %outside ]
  %row = getelementptr [2 x i64], ptr getelementptr (i8, ptr @dissent.counter, i64 1040), i64 %i
  %start = load i64, ptr %row
  %size.at = getelementptr i8, ptr %row, i64 8
  %size = load i64, ptr %size.at
  %offset = sub i64 %address, %start
  %inside = icmp ult i64 %offset, %size
  br i1 %inside, label %log, label %outside
outside:
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, %count
  br i1 %more, label %each, label %done
log:
  %error.at = getelementptr i8, ptr %context, i64 192
  %error = load i64, ptr %error.at
  %shifted = lshr i64 %error, 1
  %wrote = and i64 %shifted, 1
  %object = shl i64 %i, 28
  %place = shl i64 %offset, 1
  %both = or i64 %object, %place
  %wide = or i64 %both, %wrote
  %entry32 = trunc i64 %wide to i32
  %logged = load i32, ptr @dissent.counter
  %now = add i32 %logged, 1
  store i32 %now, ptr @dissent.counter
  %slot = call i32 @llvm.umin.i32(i32 %now, i32 255)
  %slot.at = getelementptr i32, ptr @dissent.counter, i32 %slot
  store i32 %entry32, ptr %slot.at
  br label %done
done:
  ret void
}

define internal void @dissent.stepped(i32, ptr, ptr %context) nounwind {
  %flags.at = getelementptr i8, ptr %context, i64 176
  %flags = load i64, ptr %flags.at
  %runs = and i64 %flags, -257
  store i64 %runs, ptr %flags.at
  call void @dissent.protect(i64 0)
  ret void
}

define internal void @dissent.start() nounwind {
  store i32 0, ptr @dissent.counter
  store i64 0, ptr getelementptr (i8, ptr @dissent.counter, i64 1032)
  call void @dissent.handle(i32 11, ptr @dissent.fault)
  call void @dissent.handle(i32 5, ptr @dissent.stepped)
  call void @dissent.protect(i64 0)
  ret void
}

define internal void @dissent.stop() nounwind {
  call void @dissent.protect(i64 3)
  call void @dissent.handle(i32 11, ptr null)
  call void @dissent.handle(i32 5, ptr null)
  ret void
}
)";

void dissent::startCounting(IRBuilderBase &B, ArrayRef<CountedObject> Objects) {
  constexpr uint64_t CountAt = 1024, FirstAt = 1040;
  Module &M = *B.GetInsertBlock()->getModule();
  if (SMDiagnostic Problem;
      !M.getFunction("dissent.start") &&
      parseAssemblyInto({Runtime, "counter"}, &M, nullptr, Problem))
    report_fatal_error(Problem.getMessage());
  auto Store = [&](Value *Stored, uint64_t Offset) {
    B.CreateStore(Stored, B.CreatePtrAdd(M.getNamedGlobal("dissent.counter"),
                                         B.getInt64(Offset)));
  };
  Store(B.getInt64(Objects.size()), CountAt);
  for (auto [Index, Each] : enumerate(Objects)) {
    Store(Each.Start, FirstAt + 16 * Index);
    Store(B.getInt64(Each.Size), FirstAt + 16 * Index + 8);
  }
  B.CreateCall(M.getFunction("dissent.start"));
}

void dissent::stopCounting(IRBuilderBase &B, Value *Log) {
  Module &M = *B.GetInsertBlock()->getModule();
  B.CreateCall(M.getFunction("dissent.stop"));
  B.CreateMemCpy(Log, {}, M.getNamedGlobal("dissent.counter"), {},
                 AccessLogSize);
}

namespace {
struct Tally {
  uint64_t Size = 0;
  unsigned Reads = 0, Writes = 0;
  /// Each access to these bytes is a volatile load or store of just them, and
  /// one that the machine can make at once.
  bool IsExact = true;
};

using Tallies = std::map<std::pair<std::string, uint64_t>, Tally>;
} // namespace

static Tallies tallyVolatileAccesses(const Outcome &Run) {
  Tallies All;
  for (const Event &Each : Run.Trace.Events) {
    auto Object = Each.Is == Event::Call
                      ? Run.Pointees.end()
                      : Run.Pointees.find(Each.Arguments[0].Provenance);
    if (Object == Run.Pointees.end() ||
        !Run.Trace.Footprints.contains(Object->second.Name))
      continue;
    uint64_t Offset =
        Each.Arguments[0].Bits.getZExtValue() - Object->second.Address;
    Tally &Own = All[{Object->second.Name, Offset}];
    Own.IsExact &=
        Each.IsScalar && is_contained({uint64_t(0), Each.Size}, Own.Size) &&
        none_of(ArrayRef(Run.Trace.Footprints.at(Object->second.Name))
                    .slice(Offset, Each.Size),
                [](uint8_t Byte) { return Byte & NotJustVolatile; });
    Own.Size = std::max(Own.Size, Each.Size);
    ++(Each.Is == Event::Load ? Own.Reads : Own.Writes);
  }
  for (auto &[Here, Own] : All)
    for (auto &[There, Other] :
         make_range(All.upper_bound(Here),
                    All.lower_bound({Here.first, Here.second + Own.Size})))
      Own.IsExact = Other.IsExact = false;
  std::erase_if(All, [](const auto &Entry) { return !Entry.second.IsExact; });
  return All;
}

bool dissent::isWorthCounting(const DefinedCall &Call) {
  const Outcome &Run = Call.Paths.front();
  return Call.Paths.size() == 1 && Run.Trace.VolatileAccesses &&
         Run.Trace.VolatileAccesses < MaxLogged &&
         Run.Steps < MaxCountedSteps && !Run.Trace.IsDenied &&
         !tallyVolatileAccesses(Run).empty();
}

/// A load that is not volatile may be made early, and so where the source has
/// none.
static bool maySpeculateLoads(const Function &F) {
  return any_of(instructions(F), [](const Instruction &I) {
    return I.mayReadFromMemory() && !isa<StoreInst>(I) &&
           !I.isLifetimeStartOrEnd() &&
           !(isa<LoadInst>(I) &&
             (I.isVolatile() || isa<AllocaInst>(I.getOperand(0))));
  });
}

Answer dissent::compareAccessCounts(const Function &F, const DefinedCall &Call,
                                    StringRef Log, Locator Locate) {
  auto WordAt = [&](size_t Index) {
    return support::endian::read32le(Log.data() + 4 * Index);
  };
  // It has compared all else, so a log that is full takes nothing away.
  if (WordAt(0) >= MaxLogged)
    return Passes();
  Tallies Wanted = tallyVolatileAccesses(Call.Paths.front()), Got;
  for (size_t Index = 1; Index <= WordAt(0); ++Index) {
    uint32_t Entry = WordAt(Index);
    auto [Name, Offset] =
        Locate(Entry >> ObjectShift, Entry % (1U << ObjectShift) / 2);
    auto After = Wanted.upper_bound({Name, Offset});
    if (After == Wanted.begin())
      continue;
    if (const auto &[Start, Own] = *std::prev(After);
        Start.first == Name && Offset - Start.second < Own.Size)
      ++(Entry % 2 ? Got[Start].Writes : Got[Start].Reads);
  }
  for (const auto &[Where, Own] : Wanted) {
    const Tally &Made = Got[Where];
    // One instruction may read and write, and then shows only as a write.
    if (Made.Writes == Own.Writes && Made.Reads + Made.Writes >= Own.Reads &&
        (Made.Reads <= Own.Reads || maySpeculateLoads(F)))
      continue;
    auto Describe = [](const Tally &Each) {
      return formatv("{0} read(s) and {1} write(s)", Each.Reads, Each.Writes)
          .str();
    };
    return Failure{.What = Symptom::ChangedEffects,
                   .Place = formatv("the volatile accesses to byte {0} of {1}",
                                    Where.second, Where.first),
                   .Expected = Describe(Own),
                   .Actual = Describe(Made),
                   .Mechanism = "a volatile access is lost, added or moved"};
  }
  return Passes();
}
