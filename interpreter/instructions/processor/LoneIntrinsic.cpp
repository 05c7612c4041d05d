//===- LoneIntrinsic.cpp - A target intrinsic, run by itself --------------===//

#include "interpreter/instructions/processor/LoneIntrinsic.h"
#include "interpreter/values/Lane.h"
#include "program/Choices.h"

#include <variant>

using namespace dissent;

static bool fitsARegister(Type *Ty) {
  Type *Scalar = Ty->getScalarType();
  return !Ty->isScalableTy() &&
         (Scalar->isIntegerTy() || Scalar->isFloatTy() ||
          Scalar->isDoubleTy()) &&
         is_contained({8U, 16U, 32U, 64U}, Scalar->getScalarSizeInBits()) &&
         Ty->getPrimitiveSizeInBits() <= 8 * Registers::Width;
}

static ArrayRef<Type *> fieldsOf(Type *const &Ty) {
  return Ty->isStructTy() ? Ty->subtypes() : ArrayRef(Ty);
}

/// A function that makes \p Call on the Registers that it is given.
static std::string wrapperOf(const CallBase &Call, const IntrinsicRow &Row) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "define void @f(ptr %state) nounwind \"target-features\"=\""
     << (Row.Feature.empty() ? "" : "+") << Row.Feature << "\" {\n";
  for (size_t Index : seq(Registers::Operands + Registers::Results))
    OS << "%p" << Index << " = getelementptr i8, ptr %state, i64 "
       << Index * Registers::Width << '\n';
  SmallVector<std::string> Arguments;
  for (auto [Index, Given] : enumerate(Call.args())) {
    if (Row.isImmediate(*Call.getCalledFunction()->getArg(Index))) {
      Arguments.push_back(printed(*Given));
      continue;
    }
    OS << "%a" << Index << " = load " << *Given->getType() << ", ptr %p"
       << Index << '\n';
    Arguments.push_back(printed(*Given->getType()) + " %a" + utostr(Index));
  }
  Type *Result = Call.getType();
  // The name that the case has given it could be any text.
  SmallVector<Type *> Overloads;
  Intrinsic::getIntrinsicSignature(Call.getCalledFunction(), Overloads);
  OS << "%r = call " << *Result << " @"
     << Intrinsic::getNameNoUnnamedTypes(Call.getIntrinsicID(), Overloads)
     << '(' << join(Arguments, ", ") << ")\n";
  for (auto [Index, Field] : enumerate(fieldsOf(Result))) {
    std::string Name = Result->isStructTy() ? "%r" + utostr(Index) : "%r";
    if (Result->isStructTy())
      OS << Name << " = extractvalue " << *Result << " %r, " << Index << '\n';
    OS << "store " << *Field << ' ' << Name << ", ptr %p"
       << Registers::Operands + Index << '\n';
  }
  OS << "ret void\n}\n";
  return Text;
}

void LoneIntrinsic::addPlaces(std::vector<Place> &To, Type *Ty, unsigned Row) {
  unsigned Bytes = Ty->getScalarSizeInBits() / 8;
  for (unsigned Index : seq(unsigned(laneCount(Ty))))
    To.push_back({uint8_t(Row), uint8_t(Index * Bytes), uint8_t(Bytes),
                  Ty->isFPOrFPVectorTy()});
}

Expected<LoneIntrinsic *> LoneIntrinsic::of(const CallBase &Call,
                                            const IntrinsicRow &Row) {
  static StringMap<std::variant<std::string, LoneIntrinsic>> Known;
  Type *Result = Call.getType();
  if (!all_of(Call.getFunctionType()->params(), fitsARegister) ||
      !all_of(fieldsOf(Result), fitsARegister))
    return failure("its types fit no register");
  assert(Call.arg_size() <= Registers::Operands &&
         fieldsOf(Result).size() <= Registers::Results &&
         "the table lists an intrinsic that is too large");
  auto [Least, Greatest] = Row.immediatesOf(*Call.getCalledFunction());
  for (auto [Parameter, Given] :
       zip(Call.getCalledFunction()->args(), Call.args()))
    if (const auto *Number = dyn_cast<ConstantInt>(Given);
        Row.isImmediate(Parameter) &&
        (!Number || Number->getZExtValue() < Least ||
         Number->getZExtValue() > Greatest))
      return failure("its immediate is out of range");
  auto [Entry, IsNew] = Known.try_emplace(wrapperOf(Call, Row));
  if (IsNew) {
    if (Expected<BareFunction> Code =
            BareFunction::compile(Row, Entry->first())) {
      LoneIntrinsic New(std::move(*Code));
      for (auto [Index, Ty] : enumerate(Call.getFunctionType()->params()))
        addPlaces(New.Inputs, Ty, Index);
      for (auto [Index, Ty] : enumerate(fieldsOf(Result)))
        addPlaces(New.Outputs, Ty, Registers::Operands + Index);
      Entry->second = std::move(New);
    } else {
      Entry->second = toString(Code.takeError());
    }
  }
  if (const auto *Why = std::get_if<std::string>(&Entry->second))
    return failure(*Why);
  return &std::get<LoneIntrinsic>(Entry->second);
}

Expected<LoneIntrinsic::Numbers>
LoneIntrinsic::run(ArrayRef<uint64_t> Operands) {
  static_assert(endianness::native == endianness::little);
  Registers State;
  for (auto [At, Number] : zip_equal(Inputs, Operands))
    std::memcpy(&State.Rows[At.Row][At.Offset], &Number, At.Bytes);
  if (Error E = Code.run(State))
    return E;
  Numbers Results(Outputs.size());
  for (auto [At, Number] : zip(Outputs, Results))
    std::memcpy(&Number, &State.Rows[At.Row][At.Offset], At.Bytes);
  return Results;
}

Expected<LoneIntrinsic::LaneSet>
LoneIntrinsic::changedBy(ArrayRef<unsigned> Open, ArrayRef<uint64_t> Operands) {
  Expected<Numbers> Before = run(Operands);
  if (!Before)
    return Before.takeError();
  LaneSet Lanes = 0;
  enum Change { Inverted, Zero, Ones, Near };
  for (Change How : {Inverted, Zero, Ones, Near}) {
    Numbers Other(Operands);
    for (unsigned Lane : Open) {
      // For a float, all ones are a NaN, and these make another of its size.
      uint64_t Sign = uint64_t(1) << (8 * Inputs[Lane].Bytes - 1),
               Flipped =
                   Inputs[Lane].IsFloat ? Sign | Sign >> 11 : 1 + Lane % 3;
      uint64_t All[] = {~Other[Lane], 0, ~uint64_t(0), Other[Lane] ^ Flipped};
      Other[Lane] = All[How];
    }
    Expected<Numbers> After = run(Other);
    if (!After)
      return After.takeError();
    for (auto [Lane, Old, New] : enumerate(*Before, *After))
      Lanes |= LaneSet(Old != New) << Lane;
  }
  return Lanes;
}

Expected<LoneIntrinsic::LaneSet>
LoneIntrinsic::everChangedBy(ArrayRef<unsigned> Open) {
  constexpr unsigned Samples = 40, MostKept = 64;
  if (auto Known = Changed.find(to_vector(Open)); Known != Changed.end())
    return Known->second;
  Choices Random(0);
  LaneSet Lanes = 0;
  for (unsigned Sample = 0;
       Sample < Samples && size_t(popcount(Lanes)) < Outputs.size(); ++Sample) {
    // Most large numbers saturate a result, or shift everything out of it.
    enum Size { Any, Small, FirstSmall };
    Size Own = Any;
    Numbers Operands;
    for (Place At : Inputs) {
      if (!At.Offset)
        Own = Random.pick({Any, Small, FirstSmall});
      uint64_t Number = Own == Any                   ? Random.word()
                        : Own == Small || !At.Offset ? Random.below(8)
                                                     : 0;
      if (At.IsFloat && Own != Any)
        Number = At.Bytes == 4 ? bit_cast<uint32_t>(float(Number))
                               : bit_cast<uint64_t>(double(Number));
      Operands.push_back(Number);
    }
    Expected<LaneSet> More = changedBy(Open, Operands);
    if (!More)
      return More;
    Lanes |= *More;
  }
  if (Changed.size() == MostKept)
    Changed.clear();
  return Changed[to_vector(Open)] = Lanes;
}
