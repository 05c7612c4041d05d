//===- Scopes.cpp - Alias scopes and type tags that hold ------------------===//
//
// A function works on an array of records, at indices that LLVM cannot compare.
// Each field has a type and a scope of its own, so every tag is true however
// the accesses overlap. They say more or less, and passes that merge, move or
// copy accesses must keep only what is true of the result.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "llvm/IR/MDBuilder.h"

using namespace dissent;

namespace {
/// One field of one record.
struct Place {
  Value *Record;
  unsigned Field;
};

class ScopeWriter {
public:
  explicit ScopeWriter(Builder &B);
  void write();

  // Statements.
  void load() { B.keep(loadFrom(place())); }
  void store() { storeTo(place(), B.operand(Word)); }
  void copy();
  void neighbours();
  void callRestricted();
  void twins();
  void loop();

private:
  static constexpr unsigned Fields = 4, Records = 4;

  Place place() { return {Random.pick(Known), unsigned(Random.below(Fields))}; }
  Value *recordAt(Value *Index);
  Value *address(Place At);
  /// Gives \p I, which touches \p Count fields from \p First, some true tags.
  Instruction *tag(Instruction *I, unsigned First, unsigned Count = 1);
  Value *loadFrom(Place At);
  void storeTo(Place At, Value *V);
  void statements();

  Builder &B;
  Choices &Random = B.Random;
  IntegerType *Word = B.getInt32Ty();
  Value *Array = nullptr;
  SmallVector<Value *> Known;
  SmallVector<unsigned> Weights;
  /// For each field: the tags that are true of it, the most exact first.
  std::array<SmallVector<MDNode *, 3>, Fields> TypeTags;
  std::array<Metadata *, Fields> Scopes{};
  unsigned TypePercent = Random.pick({0, 90, 100}),
           ScopePercent = TypePercent ? Random.pick({0, 0, 90}) : 95, Depth = 0;
};
} // namespace

static constexpr std::pair<void (ScopeWriter::*)(), unsigned> Statements[] = {
    {&ScopeWriter::load, 5},
    {&ScopeWriter::store, 5},
    {&ScopeWriter::copy, 2},
    {&ScopeWriter::neighbours, 3},
    {&ScopeWriter::callRestricted, 2},
    {&ScopeWriter::twins, 4},
    {&ScopeWriter::loop, 2}};
/// The others hold statements themselves.
static constexpr size_t SimpleStatements = 5;

ScopeWriter::ScopeWriter(Builder &B) : B(B) {
  MDBuilder Tags(B.getContext());
  MDNode *Any =
      Tags.createTBAAScalarTypeNode("char", Tags.createTBAARoot("root"));
  std::array<MDNode *, 2> Types = {Tags.createTBAAScalarTypeNode("int", Any),
                                   Tags.createTBAAScalarTypeNode("enum", Any)};
  SmallVector<std::pair<MDNode *, uint64_t>> Members;
  for (unsigned Field : seq(Fields))
    Members.emplace_back(Types[Field == Fields - 1], 4 * Field);
  MDNode *Record = Tags.createTBAAStructTypeNode("record", Members);
  std::array<MDNode *, 2> Domains = {Tags.createAnonymousAliasScopeDomain(),
                                     Tags.createAnonymousAliasScopeDomain()};
  for (auto [Field, Member] : enumerate(Members)) {
    auto [Own, Offset] = Member;
    TypeTags[Field] = {Tags.createTBAAStructTagNode(Record, Own, Offset),
                       Tags.createTBAAStructTagNode(Own, Own, 0),
                       Tags.createTBAAStructTagNode(Any, Any, 0)};
    Scopes[Field] = Tags.createAnonymousAliasScope(Domains[Random.chance(20)]);
  }
  Weights = B.swarm(to_vector(make_second_range(Statements)));
  Weights[0] += 1;
}

Value *ScopeWriter::recordAt(Value *Index) {
  return B.CreateInBoundsGEP(ArrayType::get(Word, Fields), Array,
                             B.CreateAnd(Index, Records - 1));
}

Value *ScopeWriter::address(Place At) {
  return At.Field ? B.CreateConstInBoundsGEP1_32(Word, At.Record, At.Field)
                  : At.Record;
}

Instruction *ScopeWriter::tag(Instruction *I, unsigned First, unsigned Count) {
  if (Count == 1 && isa<LoadInst, StoreInst>(I) && Random.chance(TypePercent))
    I->setMetadata(LLVMContext::MD_tbaa,
                   TypeTags[First][Random.pick({0, 0, 0, 0, 1, 2})]);
  SmallVector<Metadata *> Others;
  for (unsigned Field : seq(Fields))
    if (Field - First >= Count && Random.chance(85))
      Others.push_back(Scopes[Field]);
  // Each domain is asked alone, so an access across two is given no scope.
  ArrayRef<Metadata *> Own = ArrayRef(Scopes).slice(First, Count);
  if (Random.chance(ScopePercent) &&
      all_equal(map_range(Own, [](Metadata *Each) {
        return cast<MDNode>(Each)->getOperand(1).get();
      })))
    I->setMetadata(LLVMContext::MD_alias_scope,
                   MDNode::get(B.getContext(), Own));
  if (Random.chance(ScopePercent) && !Others.empty())
    I->setMetadata(LLVMContext::MD_noalias,
                   MDNode::get(B.getContext(), Others));
  return I;
}

Value *ScopeWriter::loadFrom(Place At) {
  return tag(B.CreateLoad(Word, address(At)), At.Field);
}

void ScopeWriter::storeTo(Place At, Value *V) {
  tag(B.CreateStore(V, address(At)), At.Field);
}

/// Some fields go from one record to another, at once or by way of a local.
void ScopeWriter::copy() {
  Place From = place(), To = {Random.pick(Known), From.Field};
  unsigned Count = Random.between(1, Fields - From.Field);
  uint64_t Size = uint64_t(4) * Count;
  if (Random.chance(40)) {
    Value *Local = B.local(ArrayType::get(Word, Count), Align(4));
    tag(B.CreateMemCpy(Local, Align(4), address(From), Align(4), Size),
        From.Field, Count);
    store();
    tag(B.CreateMemCpy(address(To), Align(4), Local, Align(4), Size), To.Field,
        Count);
  } else if (Random.chance(50)) {
    tag(B.CreateMemMove(address(To), Align(4), address(From), Align(4), Size),
        To.Field, Count);
  } else {
    Value *Whole = tag(B.CreateAlignedLoad(FixedVectorType::get(Word, Count),
                                           address(From), Align(4)),
                       From.Field, Count);
    if (Random.chance(50))
      tag(B.CreateAlignedStore(Whole, address(To), Align(4)), To.Field, Count);
    else
      B.keep(B.CreateExtractElement(Whole, Random.below(Count)));
  }
}

/// Accesses side by side, which may become one.
void ScopeWriter::neighbours() {
  unsigned Count = Random.pick({2U, 2U, Fields}),
           First = Random.below(Fields - Count + 1);
  Value *From = Random.pick(Known), *To = Random.pick(Known);
  enum Shape { Fill, Map, Join, Split };
  Shape Own = Random.pick({Fill, Map, Map, Join, Split});
  Type *Wide = B.getIntNTy(32 * Count);
  Value *Whole = Own == Split ? B.variable(Wide) : ConstantInt::get(Wide, 0);
  SmallVector<Value *> Parts;
  for (unsigned Index : seq(Count))
    if (Own == Fill)
      Parts.push_back(B.getInt32(0));
    else if (Own == Split)
      Parts.push_back(B.CreateTrunc(
          Index ? B.CreateLShr(Whole, uint64_t(32) * Index) : Whole, Word));
    else if (Value *Part = loadFrom({From, First + Index}); Own == Map)
      Parts.push_back(B.CreateAdd(Part, B.constant(Word)));
    else if (Part = B.CreateZExt(Part, Wide); Index)
      Whole = B.CreateOr(Whole, B.CreateShl(Part, uint64_t(32) * Index));
    else
      Whole = Part;
  if (Own == Join)
    B.keep(Whole);
  for (auto [Index, Part] : enumerate(Parts))
    storeTo({To, unsigned(First + Index)}, Part);
}

/// The promise holds for each call alone, so inlining must declare its scopes,
/// and whatever copies the declaration must make new ones.
void ScopeWriter::callRestricted() {
  Builder Inner(B.M, Random);
  Inner.begin({});
  Value *To = Inner.addBuffer(4, Align(4), /*NoAlias=*/true),
        *From = Inner.addBuffer(4, Align(4), /*NoAlias=*/Random.chance(60)),
        *Given = Inner.addParameter(Word);
  Value *Old = Inner.CreateLoad(Word, From);
  Inner.CreateStore(Inner.CreateAdd(Old, Given), To);
  Function *Callee = Inner.finishHelper(
      Random.chance(50) ? Inner.CreateLoad(Word, From) : Old);
  // The next record is never the same one, but is in the next iteration.
  Value *Index = B.variable(Word);
  unsigned Field = Random.below(Fields);
  std::array Pair = {
      address({recordAt(Index), Field}),
      address({recordAt(B.CreateAdd(Index, B.getInt32(1))), Field})};
  for (int Left = Random.pick({1, 1, 2}); Left; --Left) {
    bool Back = Random.chance(50);
    B.keep(B.CreateCall(Callee, {Pair[Back], Pair[!Back], B.operand(Word)}));
  }
}

/// Two arms do the same, with other tags or to other fields.
void ScopeWriter::twins() {
  Place One = place(), Other = Random.chance(40) ? One : place();
  bool Stores = Random.chance(50);
  auto Arm = [&](Place At) -> SmallVector<Value *> {
    if (Random.chance(25))
      statements();
    if (!Stores)
      return {loadFrom(At)};
    storeTo(At, B.operand(Word));
    return {};
  };
  B.diamond(
      B.condition(), [&] { return Arm(One); }, [&] { return Arm(Other); });
}

void ScopeWriter::loop() {
  Value *Trips = Random.chance(50) ? B.getInt32(Random.between(2, 4))
                                   : B.tripCount(Word, 4);
  size_t Outer = B.pool().size();
  Value *Sum = B.loop(
      Trips, B.variable(Word), [&](Value *Index, ArrayRef<Value *> Carried) {
        Known.push_back(recordAt(Index));
        statements();
        Known.pop_back();
        return SmallVector<Value *>{B.CreateAdd(Carried[0], B.variable(Word))};
      })[0];
  B.forget(Outer);
  B.keep(Sum);
}

void ScopeWriter::statements() {
  ++Depth;
  for (int64_t Left = Depth == 1 ? Random.between(3, 6) : Random.between(1, 3);
       Left; --Left)
    (this->*Statements[Random.weighted(ArrayRef(Weights).take_front(
                           Depth > 2 ? SimpleStatements : Weights.size()))]
                .first)();
  --Depth;
}

void ScopeWriter::write() {
  B.begin({Word});
  Array = B.addBuffer(uint64_t(4) * Fields * Records, Align(16),
                      /*NoAlias=*/false);
  for (int Left = 2; Left; --Left)
    Known.push_back(recordAt(B.addParameter(Word)));
  statements();
  load();
  B.finish(B.unusedValues(4));
}

/// What relies on the tags follows what may spoil them.
#define THEN_RELY(Passes) "function(" Passes ",gvn,dse) "

const Family dissent::ScopesFamily = {
    .Name = "scopes",
    .Draft = [](Builder &B) { ScopeWriter(B).write(); },
    .BatchSize = 16,
    .Weight = 2,
    // clang-format off
    .Pipelines =
        THEN_RELY("simplifycfg<hoist-common-insts;sink-common-insts>")
        THEN_RELY("instcombine") THEN_RELY("aggressive-instcombine")
        THEN_RELY("memcpyopt") THEN_RELY("sroa") THEN_RELY("mldst-motion")
        THEN_RELY("slp-vectorizer") THEN_RELY("vector-combine")
        THEN_RELY("load-store-vectorizer") THEN_RELY("early-cse<memssa>")
        THEN_RELY("loop-mssa(licm)") THEN_RELY("gvn-hoist") THEN_RELY("gvn-sink")
        "cgscc(inline,function(loop-unroll,gvn)) "
        "cgscc(inline,function(loop-mssa(licm),gvn)) "
        "cgscc(inline,function(jump-threading,gvn)) newgvn",
    // clang-format on
    .EmulatedPercent = 20};
