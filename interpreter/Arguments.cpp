//===- Arguments.cpp - From an input to the start of a run ----------------===//

#include "interpreter/Machine.h"
#include "interpreter/symbolic/Shadows.h"

using namespace dissent;

/// Its name is "program", and its environment is empty.
SmallVector<Lanes> Machine::argumentsOfMain(const Function &F,
                                            const Flags &Words) {
  auto Create = [&](uint64_t Size, uint64_t Alignment) {
    Object *O = Mem.allocate(ObjectKind::Buffer, Size, Alignment, nullptr);
    if (O)
      O->Data.reset(O->Size, ByteKind::Plain, Layout.isBigEndian());
    return O;
  };
  uint64_t Word = Layout.getPointerSize(), Count = Words.size() + 1;
  Object *List = Create((Count + 1) * Word, Word);
  for (uint64_t Index = 0; Index < Count; ++Index) {
    StringRef Text = Index ? StringRef(Words[Index - 1]) : "program";
    Object *Copy = Create(Text.size() + 1, 1);
    if (D.stopped())
      return {};
    copy(Text, Copy->Data.Bytes.data());
    List->Data.write(Index * Word, Mem.pointerTo(Copy));
  }

  SmallVector<Lanes> Arguments;
  for (const Argument &Parameter : F.args()) {
    unsigned Index = Parameter.getArgNo();
    if (Index ? !Parameter.getType()->isPointerTy()
              : !Parameter.getType()->isIntegerTy())
      D.unsupported("the parameters of @" + F.getName() +
                    " do not fit its input");
    else
      Arguments.push_back(
          {Index ? Mem.pointerTo(List, 0, Index > 1 ? Count * Word : 0)
                 : Lane(Mem.widthOf(Parameter.getType()), Count)});
  }
  return Arguments;
}

/// Whether \p Parameter says that nothing else has a claim on its memory.
static bool isPrivate(const Argument &Parameter) {
  return any_of(ArrayRef{Attribute::NoAlias, Attribute::StructRet,
                         Attribute::Writable, Attribute::Initializes,
                         Attribute::DeadOnReturn, Attribute::DeadOnUnwind,
                         Attribute::ByVal},
                [&](auto Kind) { return Parameter.hasAttribute(Kind); });
}

Object *Machine::createBuffer(const Function &F, const Input &In,
                              unsigned Index) {
  const Buffer &Given = In.Buffers[Index];
  const Function *Declared = Source.getFunction(F.getName());
  unsigned AddressSpace = 0;
  bool Private = false;
  for (auto [Passed, Parameter] :
       zip(In.Arguments, (Declared ? *Declared : F).args()))
    if (!Passed.Value && Passed.BufferIndex == Index) {
      AddressSpace =
          std::max(AddressSpace, Parameter.getType()->getPointerAddressSpace());
      Private |= isPrivate(Parameter);
    }

  // Both modules must take the buffer for the same thing.
  const GlobalVariable *Named = Source.getNamedGlobal(Given.Global);
  if (Named && !Named->isDiscardableIfUnused()) {
    const GlobalValue *Own = Program.getNamedValue(Given.Global);
    Object *O = Statics.lookup(Own ? Own : Named);
    if (!O || O->Opaque || (Private && !O->ReadOnly))
      D.unsupported("@" + Given.Global + " cannot be part of this input");
    return D.stopped() ? nullptr : O;
  }

  Object *O = Mem.allocate(ObjectKind::Buffer, Given.Bytes.size(),
                           BufferAlignment, nullptr, AddressSpace);
  if (!O)
    return nullptr;
  if (In.IsPinned)
    Heap.pin(*O, pinnedAddresses(In)[Index]);
  O->Name = "buffer" + utostr(Index);
  O->Shared = true;
  O->Private = Private;
  return O;
}

void Machine::fillBuffer(const Input &In, unsigned Index) {
  const Buffer &Given = In.Buffers[Index];
  Object &O = *Buffers[Index];
  // The linker may take another definition of a weak constant.
  const GlobalVariable *Named = Source.getNamedGlobal(Given.Global);
  if ((O.ReadOnly && !(Named && Named->isInterposable())) ||
      O.Size != Given.Bytes.size())
    return;
  O.Data.reset(O.Size, ByteKind::Plain, Layout.isBigEndian());
  O.Data.Bytes = Given.Bytes;
  // So that the next run restores a variable.
  O.Written = O.Kind == ObjectKind::Global;

  uint64_t Word = Layout.getPointerSize();
  for (uint64_t Offset = 0; Given.PointsTo && Offset + Word <= O.Size;
       Offset += Word)
    O.Data.write(Offset, Mem.pointerTo(Buffers[*Given.PointsTo]));
  if (Options.Terms && !Given.PointsTo)
    Options.Terms->bindBuffer(In, Index, O.Data);
  for (const Buffer::Link &Each : Given.Links)
    if (O.contains(O.Address + Each.At, Word))
      O.Data.write(Each.At,
                   Mem.pointerTo(Buffers[Each.Target], 0, Each.Offset));
  for (auto [Offset, State] : enumerate(Given.States))
    if (State == Buffer::Undef) {
      O.Data.forget(Offset, 1);
    } else if (State == Buffer::Poison) {
      O.Data.write(Offset, D.poison(8));
      D.Run.StoredPoison.insert(0);
    }
}

SmallVector<Lanes> Machine::prepareArguments(const Function &F,
                                             const Input &In) {
  if (In.Arguments.size() != F.arg_size())
    return argumentsOfMain(F, In.Start.Arguments);
  for (unsigned Index = 0; Index < In.Buffers.size(); ++Index)
    if (!Buffers.emplace_back(createBuffer(F, In, Index)))
      return {};
  for (unsigned Index = 0; Index < In.Buffers.size(); ++Index)
    fillBuffer(In, Index);

  SmallVector<Lanes> Arguments;
  for (auto [Passed, Parameter] : zip(In.Arguments, F.args())) {
    Lanes &Row = Arguments.emplace_back(
        Passed.Value
            ? evaluate(Passed.Value)
            : Lanes{Mem.pointerTo(Buffers[Passed.BufferIndex],
                                  Parameter.getType()->getPointerAddressSpace(),
                                  Passed.Offset)});

    if (Options.Terms && Passed.Value)
      Options.Terms->bindArgument(Parameter, Row);
  }
  return Arguments;
}

SmallVector<Object *> Machine::sharedObjects() const {
  SmallVector<Object *> All(External.begin(), External.end());
  copy_if(Buffers, std::back_inserter(All),
          [](const Object *O) { return O->Kind == ObjectKind::Buffer; });
  return All;
}
