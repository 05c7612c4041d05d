//===- Claims.cpp - What LLVM's analyses say of a module ------------------===//

#include "toolchain/analysis/Claims.h"

using namespace dissent;

std::vector<const Value *> dissent::numberValues(const Function &F) {
  std::vector<const Value *> All;
  append_range(All, make_pointer_range(F.args()));
  append_range(All, make_pointer_range(instructions(F)));
  return All;
}

std::string dissent::printClaims(const Claims &All) {
  std::string Text;
  raw_string_ostream OS(Text);
  auto Print = [&](const APInt &Number) {
    OS << ' ' << Number.getBitWidth() << ' '
       << toString(Number, 10, /*Signed=*/false);
  };
  for (const auto &[Name, Own] : All) {
    OS << toHex(Name);
    for (const Claim &Each : Own) {
      OS << ' ' << Each.Analysis << ' ' << unsigned(Each.Is) << ' ' << Each.At
         << ' ' << Each.Of;
      Print(Each.First);
      Print(Each.Second);
      OS << ' ' << Each.Details.size() << ' ' << Each.Formula.size();
      for (unsigned Detail : Each.Details)
        OS << ' ' << Detail;
      for (const Claim::Step &Step : Each.Formula) {
        OS << ' ' << unsigned(Step.Is);
        Print(Step.Operand);
      }
    }
    OS << '\n';
  }
  return Text;
}

std::optional<Claims> dissent::parseClaims(StringRef Text) {
  Claims All;
  bool IsSound = true;
  for (StringRef Line : split(Text.rtrim(), '\n')) {
    auto Word = [&] {
      StringRef First;
      std::tie(First, Line) = Line.split(' ');
      return First;
    };
    auto Count = [&](unsigned Most = ~0U) {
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
    std::string Name;
    IsSound &= tryGetFromHex(Word(), Name);
    while (!Line.empty() && IsSound) {
      Claim &New = All[Name].emplace_back();
      New.Analysis = Word();
      New.Is = Claim::Kind(Count(Claim::MustAlias));
      New.At = Count();
      New.Of = Count();
      New.First = Number();
      New.Second = Number();
      New.Details.resize(Count(Line.size()));
      New.Formula.resize(Count(Line.size()));
      for (unsigned &Detail : New.Details)
        Detail = Count();
      for (Claim::Step &Step : New.Formula)
        Step = {Claim::Step::Kind(Count(Claim::Step::UMax)), Number()};
    }
  }
  return IsSound ? std::optional(std::move(All)) : std::nullopt;
}
