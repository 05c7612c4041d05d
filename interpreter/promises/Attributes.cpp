//===- Attributes.cpp - Promises about values -----------------------------===//

#include "interpreter/Machine.h"

#include "llvm/IR/ConstantRange.h"

using namespace dissent;

/// An i1 that is true if \p L is outside [Low, High), which may wrap.
static Lane outside(Domain &D, const Lane &L, const APInt &Low,
                    const APInt &High) {
  return D.compare(CmpInst::ICMP_UGE, D.integer(IntOp::Sub, L, Lane(Low)),
                   Lane(High - Low));
}

static Lane isNull(Domain &D, const Lane &L) {
  return D.compare(CmpInst::ICMP_EQ, L, Lane(L.width(), 0));
}

static void requireAllDefined(Domain &D, ArrayRef<Lane> Row,
                              const Twine &What) {
  for (const Lane &L : Row)
    D.requireDefined(L, What);
}

static void requireDereferenceable(Machine &M, ArrayRef<Lane> Row,
                                   uint64_t Size, bool OrNull,
                                   const Twine &What) {
  for (const Lane &L : Row)
    if (!OrNull || !L.isPlain() || !L.Bits.isZero())
      M.Mem.requireDereferenceable(L, Size, What);
}

void Machine::applyAttributes(MutableArrayRef<Lane> Row, Type *Ty,
                              AttributeSet Attributes, const Twine &What) {
  if (!Attributes.hasAttributes())
    return;
  // First the attributes that make poison, since the others reject it.
  for (Attribute A : Attributes) {
    if (A.isStringAttribute())
      continue;
    switch (A.getKindAsEnum()) {
    case Attribute::Range:
      for (Lane &L : Row)
        L = D.poisonIf(
            outside(D, L, A.getRange().getLower(), A.getRange().getUpper()), L);
      break;
    case Attribute::NonNull:
      for (Lane &L : Row)
        L = D.poisonIf(isNull(D, L), L);
      break;
    case Attribute::Alignment:
      // On byval it holds for the copy, and LangRef says for the original too.
      // Passes disagree on that, so only the source is held to it.
      if (!Attributes.hasAttribute(Attribute::ByVal) || D.isReference())
        for (Lane &L : Row)
          L = D.poisonIf(Mem.misaligned(L, A.getValueAsInt()), L);
      break;
    case Attribute::NoFPClass:
      for (auto [L, Scalar] : zip(Row, laneTypes(Ty)))
        L = FP.exclude(L, Scalar->getFltSemantics(), A.getNoFPClass());
      break;
    default:
      break;
    }
  }
  if (Attributes.hasAttribute(Attribute::NoUndef))
    requireAllDefined(D, Row, "noundef " + What);
  if (!Ty->isPointerTy())
    return;
  // Such memory counts as written, whenever a pass likes.
  if (Object *O = Mem.objectOf(Row[0]);
      O && !D.isWitness() && !O->Released &&
      any_of(ArrayRef{Attribute::Writable, Attribute::StructRet,
                      Attribute::Initializes},
             [&](auto Kind) { return Attributes.hasAttribute(Kind); }))
    O->leaveFootprints(0, O->Size, PlainRead | PlainWrite | NotJustVolatile,
                       LastEpoch);
  if (!D.isWitness()) {
    for (Type *Pointee :
         {Attributes.getStructRetType(), Attributes.getByRefType()})
      if (Pointee)
        requireDereferenceable(*this, Row, Mem.sizeOf(Pointee), false, What);
    if (Type *Result = Attributes.getStructRetType();
        Result && !Attributes.getAlignment() && !D.stopped() &&
        D.resolve(
             Mem.misaligned(Row[0], Layout.getABITypeAlign(Result).value()),
             "an sret pointer")
            .isOne())
      D.undefined("sret " + What + " is not aligned for its type");
    if (const Object *O = Mem.objectOf(Row[0]);
        O && O->ReadOnly && Attributes.hasAttribute(Attribute::Writable))
      D.undefined("writable " + What + " points to a constant");
  }
  requireDereferenceable(*this, Row, Attributes.getDereferenceableBytes(),
                         /*OrNull=*/false, What);
  requireDereferenceable(*this, Row, Attributes.getDereferenceableOrNullBytes(),
                         /*OrNull=*/true, What);
}

void Machine::applyLoadMetadata(MutableArrayRef<Lane> Row,
                                const Instruction &I) {
  auto Number = [](const MDNode *Node, unsigned Index) -> const APInt & {
    return mdconst::extract<ConstantInt>(Node->getOperand(Index))->getValue();
  };
  for (Lane &L : Row) {
    if (const MDNode *Ranges = I.getMetadata(LLVMContext::MD_range)) {
      Lane Outside(1, 1);
      for (unsigned Index = 0; Index < Ranges->getNumOperands(); Index += 2)
        Outside = D.integer(
            IntOp::And, Outside,
            outside(D, L, Number(Ranges, Index), Number(Ranges, Index + 1)));
      L = D.poisonIf(Outside, L);
    }
    if (I.hasMetadata(LLVMContext::MD_nonnull))
      L = D.poisonIf(isNull(D, L), L);
    if (const MDNode *Node = I.getMetadata(LLVMContext::MD_align))
      L = D.poisonIf(Mem.misaligned(L, Number(Node, 0).getZExtValue()), L);
  }
  if (I.hasMetadata(LLVMContext::MD_noundef))
    requireAllDefined(D, Row, "a !noundef value");
  for (auto Kind : {LLVMContext::MD_dereferenceable,
                    LLVMContext::MD_dereferenceable_or_null})
    if (const MDNode *Node = I.getMetadata(Kind))
      requireDereferenceable(*this, Row, Number(Node, 0).getZExtValue(),
                             Kind != LLVMContext::MD_dereferenceable,
                             "the loaded pointer");
  if (!D.isWitness() && (I.hasMetadata(LLVMContext::MD_invariant_group) ||
                         (I.hasMetadata(LLVMContext::MD_invariant_load))))
    D.unsupported("!invariant.load and !invariant.group are not modelled");
}

void Machine::checkAssumption(const CallBase &Call, Rows X) {
  auto Forbid = [&](const Lane &Broken, const Twine &What) {
    if (D.resolve(Broken, "an assumed condition").isOne())
      D.undefined(What);
  };
  Forbid(D.integer(IntOp::Xor, X[0][0], Lane(1, 1)), "an assumption is false");
  for (const CallBase::BundleOpInfo &Bundle : Call.bundle_op_infos()) {
    StringRef Tag = Bundle.Tag->getKey();
    Rows Given = X.slice(Bundle.Begin, Bundle.End - Bundle.Begin);
    auto Number = [&](unsigned Index) {
      return D.resolve(Given[Index][0], "a bundle's operand").getLimitedValue();
    };
    if (Tag == "ignore" || Tag == "cold")
      continue;
    if (Tag == "noundef") {
      requireAllDefined(D, Given[0], "a value assumed noundef");
    } else if (Tag == "nonnull") {
      Forbid(isNull(D, Given[0][0]), "a pointer assumed nonnull is null");
    } else if (Tag == "dereferenceable") {
      Mem.requireDereferenceable(Given[0][0], Number(1), "an assumed pointer");
    } else if (Tag == "align" && isPowerOf2_64(Number(1))) {
      Lane Start =
          Memory::advance(Given[0][0], Given.size() > 2 ? -Number(2) : 0);
      Forbid(Mem.misaligned(Start, Number(1)),
             "a pointer is not aligned as assumed");
    } else if (Tag == "separate_storage") {
      const Object *First = Mem.objectOf(Given[0][0]);
      if (First && First == Mem.objectOf(Given[1][0]))
        D.undefined("pointers assumed separate share an object");
    } else {
      D.unsupported("the assume bundle \"" + Tag + "\" is not modelled");
    }
  }
}
