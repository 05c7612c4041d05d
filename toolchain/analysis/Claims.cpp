//===- Claims.cpp - What LLVM's analyses say of a module ------------------===//

#include "toolchain/analysis/Claims.h"
#include "toolchain/analysis/Evolution.h"

#include "llvm/IR/ModuleSlotTracker.h"

using namespace dissent;

static constexpr StringLiteral
    BeforeName = "Printing analysis 'Scalar Evolution Analysis' for function '",
    AfterName = "':\n", BeforeClaim = "claim ";

std::vector<const Value *> dissent::numberValues(const Function &F) {
  std::vector<const Value *> All;
  append_range(All, make_pointer_range(F.args()));
  append_range(All, make_pointer_range(instructions(F)));
  return All;
}

std::string dissent::printClaims(const Function &F, ArrayRef<Claim> All) {
  DenseMap<const Value *, unsigned> Numbers;
  for (auto [Number, V] : enumerate(numberValues(F)))
    Numbers[V] = Number;
  std::string Text;
  raw_string_ostream OS(Text);
  OS << BeforeName << F.getName() << AfterName;
  for (const Claim &Each : All) {
    OS << BeforeClaim << Each.Analysis << ' ' << unsigned(Each.Is) << ' '
       << Numbers[Each.At] << ' ' << Numbers[Each.Of];
    for (const APInt &Number : {Each.First, Each.Second})
      OS << ' ' << Number.getBitWidth() << ' '
         << toString(Number, 10, /*Signed=*/false);
    OS << '\n';
  }
  return Text;
}

std::map<std::string, StringRef> dissent::claimsByFunction(StringRef Text) {
  std::map<std::string, StringRef> Parts;
  for (StringRef Part : drop_begin(split(Text, BeforeName)))
    Parts.emplace(Part.split(AfterName));
  return Parts;
}

static std::optional<Claim> parseClaim(StringRef Line,
                                       ArrayRef<const Value *> Values) {
  bool IsSound = true;
  auto Word = [&] {
    StringRef First;
    std::tie(First, Line) = Line.split(' ');
    return First;
  };
  auto Count = [&](size_t Most) {
    unsigned Given = 0;
    IsSound &= to_integer(Word(), Given, 10) && Given <= Most;
    return IsSound ? Given : 0;
  };
  auto Number = [&] {
    unsigned Width = Count(IntegerType::MAX_INT_BITS);
    APInt Given;
    IsSound &= !Word().getAsInteger(10, Given);
    return Given.zextOrTrunc(Width);
  };
  StringRef Analysis = Word();
  Claim New{Claim::Kind(Count(Claim::MustAlias)),
            Analysis,
            dyn_cast<Instruction>(Values[Count(Values.size() - 1)]),
            Values[Count(Values.size() - 1)],
            Number(),
            Number()};
  return IsSound && New.At && (New.Is < Claim::Equals || New.isOfAccesses())
             ? std::optional(std::move(New))
             : std::nullopt;
}

std::optional<Claims> dissent::parseClaims(StringRef Text, const Module &M) {
  Claims All;
  ModuleSlotTracker Slots(&M, /*ShouldInitializeAllMetadata=*/false);
  for (auto [Name, Left] : claimsByFunction(Text)) {
    const Function *F = M.getFunction(Name);
    if (!F || F->isDeclaration())
      continue;
    std::vector<const Value *> Values = numberValues(*F);
    for (; Left.consume_front(BeforeClaim); Left = Left.split('\n').second) {
      std::optional<Claim> Next = parseClaim(Left.split('\n').first, Values);
      if (!Next)
        return std::nullopt;
      All[F].push_back(std::move(*Next));
    }
    append_range(All[F], readEvolution(*F, Left, Slots));
  }
  return All.empty() ? std::nullopt : std::optional(std::move(All));
}
