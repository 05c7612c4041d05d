//===- Evolution.cpp - What ScalarEvolution prints ------------------------===//

#include "toolchain/analysis/Evolution.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/ModuleSlotTracker.h"

using namespace dissent;

namespace {
struct Reader {
  NamedValues Names;
  std::vector<Claim> All;

  Claim &add(Claim::Kind Is, const Instruction &At) {
    return All.emplace_back(Claim{Is, EvolutionName, &At, &At});
  }
  void addFormula(Claim::Kind Is, const Instruction &At, StringRef Text,
                  unsigned Width);
  void addRange(const Instruction &Of, StringRef Text);
  void readValue(const Instruction &Of, StringRef Line);
  void readLoop(StringRef Line);
};
} // namespace

void Reader::addFormula(Claim::Kind Is, const Instruction &At, StringRef Text,
                        unsigned Width) {
  if (std::optional<ScevFormula> Read = parseFormula(Text, Width, Names);
      Read && Read->Named != &At)
    add(Is, At).Says = std::move(*Read);
}

/// "[0,5)", "empty-set" or "full-set".
void Reader::addRange(const Instruction &Of, StringRef Text) {
  unsigned Width = Of.getType()->getIntegerBitWidth();
  auto [First, Second] =
      (Text == "empty-set" ? "0,0" : Text.trim("[)")).split(',');
  std::optional<ScevFormula> Lower = parseFormula(First, Width, Names),
                             Upper = parseFormula(Second, Width, Names);
  if (!Lower || !Upper)
    return;
  Claim &New = add(Claim::Range, Of);
  New.First = Lower->Bits;
  New.Second = Upper->Bits;
}

/// "  -->  FORMULA U: RANGE S: RANGE", perhaps twice, and "\t\tExits: FORMULA".
void Reader::readValue(const Instruction &Of, StringRef Line) {
  unsigned Width = Of.getType()->getIntegerBitWidth();
  auto [Forms, InLoop] = Line.split("\t\t");
  for (StringRef Form : drop_begin(split(Forms, "  -->  "))) {
    auto [Text, Ranges] = Form.rsplit(" U: ");
    addFormula(Claim::Equals, Of, Text, Width);
    for (StringRef Range : split(Ranges, " S: "))
      addRange(Of, Range);
  }
  if (InLoop.consume_front("Exits: "))
    addFormula(Claim::AtExit, Of, InLoop.split("\t\t").first, Width);
}

/// What follows "Loop ".
void Reader::readLoop(StringRef Line) {
  static constexpr std::pair<StringLiteral, Claim::Kind> Counts[] = {
      {"backedge-taken count is ", Claim::BackEdges},
      {"constant max backedge-taken count is ", Claim::MostBackEdges},
      {"symbolic max backedge-taken count is ", Claim::MostBackEdges},
      {"Trip multiple is ", Claim::TripMultiple}};
  auto [Name, Said] = Line.rsplit(": ");
  const auto *Header = dyn_cast_or_null<BasicBlock>(Names.lookup(Name));
  Said.consume_front("<multiple exits> ");
  Said.consume_back(", actual taken count either this or zero.");
  for (auto [Words, Is] : Counts)
    if (Header && Said.consume_front(Words)) {
      // Before LLVM 19 a count had no type, and so -1 could be any number.
      unsigned Width = Is == Claim::TripMultiple ? 32 : 0;
      if (Said.consume_front("i"))
        Said.consumeInteger(10, Width);
      addFormula(Is, Header->front(), Said.ltrim(), Width);
    }
}

/// Whether ScalarEvolution may look through \p I.
static bool mayBeExpression(const Instruction &I) {
  if (!I.getType()->isIntOrPtrTy())
    return false;
  if (I.isBitwiseLogicOp() || I.isShift())
    return isa<Constant>(I.getOperand(1)) || I.getType()->isIntegerTy(1) ||
           I.hasPoisonGeneratingFlags();
  return isa<BinaryOperator, CastInst, GetElementPtrInst, SelectInst,
             IntrinsicInst, PHINode>(I) &&
         I.getOpcode() != Instruction::SDiv &&
         I.getOpcode() != Instruction::SRem;
}

bool dissent::isTooDeepToPrint(const Function &F) {
  constexpr uint64_t MostLeaves = 4096;
  if (F.isDeclaration())
    return false;
  DenseMap<const Value *, uint64_t> Leaves;
  for (const BasicBlock *Block : ReversePostOrderTraversal(&F))
    for (const Instruction &I : make_filter_range(*Block, mayBeExpression)) {
      uint64_t Own = 0;
      for (const Value *Operand : I.operand_values())
        Own = isa<PHINode>(I) ? std::max(Own, Leaves.lookup_or(Operand, 1))
                              : Own + Leaves.lookup_or(Operand, 1);
      // A remainder is written with its quotient.
      Leaves[&I] = Own <<= I.getOpcode() == Instruction::URem;
      if (Own > MostLeaves)
        return true;
    }
  return false;
}

std::vector<Claim> dissent::readEvolution(const Function &F, StringRef Printed,
                                          ModuleSlotTracker &Slots) {
  Reader Own;
  Slots.incorporateFunction(F);
  auto Name = [&](const Value &V) {
    std::string Text;
    raw_string_ostream OS(Text);
    V.printAsOperand(OS, /*PrintType=*/false, Slots);
    Own.Names[Text] = &V;
  };
  for_each(F, Name);
  for (const Value *V : numberValues(F))
    if (V->getType()->isIntegerTy())
      Name(*V);

  const Instruction *Latest = nullptr;
  for (StringRef Line : split(Printed, '\n'))
    if (Line.starts_with("  %"))
      Latest = dyn_cast_or_null<Instruction>(
          Own.Names.lookup(Line.ltrim().split(" = ").first));
    else if (Line.consume_front("Loop "))
      Own.readLoop(Line);
    else if (Line.starts_with("  -->  ") && Latest && !Latest->isTerminator())
      Own.readValue(*std::exchange(Latest, nullptr), Line);
  return std::move(Own.All);
}
