//===- InputRecord.cpp - An input as metadata -----------------------------===//

#include "program/InputRecord.h"

using namespace dissent;

MDNode *dissent::encodeInput(LLVMContext &Context, StringRef Name,
                             const Input &In) {
  auto Number = [&](uint64_t N) {
    return ConstantAsMetadata::get(
        ConstantInt::get(Type::getInt64Ty(Context), N));
  };
  SmallVector<Metadata *> Arguments, Buffers;
  for (const Actual &Given : In.Arguments) {
    if (Given.Value)
      Arguments.push_back(ConstantAsMetadata::get(Given.Value));
    else
      Arguments.push_back(MDNode::get(
          Context, {Number(Given.BufferIndex), Number(Given.Offset)}));
  }
  for (const Buffer &Memory : In.Buffers) {
    SmallVector<Metadata *> Fields = {
        MDString::get(Context, toHex(Memory.Bytes, /*LowerCase=*/true))};
    bool HasMore = !Memory.States.empty() || Memory.Skew ||
                   !Memory.Global.empty() || !Memory.Links.empty();
    if (Memory.PointsTo || HasMore)
      Fields.push_back(Memory.PointsTo ? Number(*Memory.PointsTo) : nullptr);
    if (HasMore)
      Fields.append({MDString::get(Context, Memory.States), Number(Memory.Skew),
                     MDString::get(Context, Memory.Global)});
    for (const Buffer::Link &Each : Memory.Links)
      Fields.push_back(
          MDNode::get(Context, {Number(Each.At), Number(Each.Target),
                                Number(Each.Offset)}));
    Buffers.push_back(MDNode::get(Context, Fields));
  }
  SmallVector<Metadata *> Fields = {MDString::get(Context, Name),
                                    MDNode::get(Context, Arguments),
                                    MDNode::get(Context, Buffers)};
  SmallVector<Metadata *> Settings = {Number(In.IsPinned), Number(In.World),
                                      Number(In.LastCall), Number(In.Unwinds)};
  if (In.IsAllocated)
    Settings.push_back(Number(1));
  if (In.IsPinned || In.World || In.LastCall || In.IsAllocated)
    Fields.push_back(MDNode::get(Context, Settings));
  return MDNode::get(Context, Fields);
}

static std::optional<uint64_t> numberField(const Metadata *Node,
                                           unsigned Index) {
  if (auto *Wrapped = field<ConstantAsMetadata>(Node, Index))
    if (auto *Number = dyn_cast<ConstantInt>(Wrapped->getValue()))
      return Number->getLimitedValue();
  return std::nullopt;
}

std::optional<Input> dissent::decodeInput(const MDNode *Node,
                                          const Function &F) {
  auto *Arguments = field<MDNode>(Node, 1), *Buffers = field<MDNode>(Node, 2);
  if (!Arguments || !Buffers || Arguments->getNumOperands() != F.arg_size())
    return std::nullopt;
  auto Setting = [&](unsigned Index) {
    return numberField(field<MDNode>(Node, 3), Index).value_or(0);
  };
  Input In{.IsPinned = Setting(0) != 0,
           .World = Setting(1),
           .LastCall = Setting(2),
           .Unwinds = Setting(3) != 0,
           .IsAllocated = Setting(4) != 0};
  for (const Metadata *Entry : Buffers->operands()) {
    auto *Hex = field<MDString>(Entry, 0);
    std::optional<uint64_t> PointsTo = numberField(Entry, 1);
    std::string Bytes;
    if (!Hex || !tryGetFromHex(Hex->getString(), Bytes) ||
        PointsTo.value_or(0) >= Buffers->getNumOperands())
      return std::nullopt;
    auto Text = [&](unsigned Index) {
      auto *Given = field<MDString>(Entry, Index);
      return Given ? Given->getString().str() : "";
    };
    uint64_t Skew = numberField(Entry, 3).value_or(0);
    if (!is_contained({size_t(0), Bytes.size()}, Text(2).size()) ||
        Skew >= (In.IsPinned ? BufferAlignment : 1))
      return std::nullopt;
    In.Buffers.push_back({{Bytes.begin(), Bytes.end()},
                          PointsTo,
                          Text(2),
                          unsigned(Skew),
                          Text(4)});
    for (unsigned Index = 5; auto *Link = field<MDNode>(Entry, Index);
         ++Index) {
      std::optional<uint64_t> At = numberField(Link, 0),
                              Target = numberField(Link, 1),
                              Offset = numberField(Link, 2);
      if (!At || !Target || !Offset || *Target >= Buffers->getNumOperands())
        return std::nullopt;
      In.Buffers.back().Links.push_back({*At, unsigned(*Target), *Offset});
    }
  }
  for (const Argument &Parameter : F.args()) {
    const Metadata *Entry = Arguments->getOperand(Parameter.getArgNo());
    if (const auto *Wrapped = dyn_cast_or_null<ConstantAsMetadata>(Entry)) {
      if (Wrapped->getType() != Parameter.getType())
        return std::nullopt;
      In.Arguments.push_back({Wrapped->getValue()});
      continue;
    }
    std::optional<uint64_t> Index = numberField(Entry, 0),
                            Offset = numberField(Entry, 1);
    if (!Parameter.getType()->isPointerTy() || !Index || !Offset ||
        *Index >= In.Buffers.size())
      return std::nullopt;
    In.Arguments.push_back({nullptr, unsigned(*Index), *Offset});
  }
  return In;
}
