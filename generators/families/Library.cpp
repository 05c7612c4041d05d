//===- Library.cpp - Calls of the C library that LLVM folds ---------------===//
//
// A fold needs a constant string, length or character, and often a result that
// is only compared. All texts share a few characters, so that searches succeed
// and comparisons reach their ends.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"

using namespace dissent;

namespace {

/// A pointer to \p Bytes readable bytes, of which the last is a nul.
struct Text {
  Value *Pointer;
  uint64_t Bytes;
};

/// The result comes first in \p Signature, and then each parameter:
///   s  a string             d  room for a copy       a  a string with room
///   c  a character          k  a byte for <ctype.h>  i  an int    l  a long
///   long n  a size that the texts before it have          m  any limit t  a
///   numeral            e  where parsing ends    b  a base %  a format and its
///   arguments                    w  the stream stdout p  null, or a pointer
///   into the first argument    o  an order  z  a size_t f  the function's
///   float x  an exponent           q  a place for a result h  a string on the
///   heap v  an int that is unused y  true or false r  a size that the room has
struct Routine {
  StringLiteral Name, Signature;
  unsigned Weight = 1;
};

class LibraryWriter {
public:
  explicit LibraryWriter(Builder &B);
  void write();

private:
  Text literal(StringRef Contents);
  Text constantText();
  Text variableText();
  Text text();
  Value *room(bool HoldsString);
  Value *character();
  Value *size(uint64_t Most);
  Value *number(Type *Ty);
  std::string numeral();
  void addFormat(SmallVectorImpl<Value *> &Arguments);
  Value *argument(char Letter);
  void observe(char Letter, CallInst &Call);
  void call(const Routine &Row);

  Builder &B;
  Choices &Random;
  IntegerType *Size;
  Type *Float;
  SmallString<4> Alphabet;
  unsigned Longest;
  SmallVector<Text> Texts;
  /// Of the call in hand: the bytes that all its texts have.
  uint64_t Shortest = 0;
  Value *EndPlace = nullptr;
};

} // namespace

static constexpr Routine StringRoutines[] = {
    {"strlen", "zs", 3},   {"strnlen", "zsm", 2},  {"strchr", "psc", 3},
    {"strrchr", "psc", 2}, {"memchr", "pscn", 4},  {"memrchr", "pscn", 3},
    {"strcmp", "oss", 4},  {"strncmp", "ossm", 4}, {"memcmp", "ossn", 5},
    {"bcmp", "yssn", 2},   {"strstr", "pss", 2},   {"strpbrk", "pss"},
    {"strspn", "zss"},     {"strcspn", "zss"},     {"strcpy", "pds"},
    {"stpcpy", "pds"},     {"strncpy", "pdsr", 2}, {"stpncpy", "pdsr", 2},
    {"strcat", "pas"},     {"strncat", "pasm"},    {"memcpy", "pdsn"},
    {"mempcpy", "pdsn"},   {"memmove", "pdsn"},    {"memset", "pdcr"},
    {"strdup", "hs"},      {"strndup", "hsm"}};
static constexpr Routine FormatRoutines[] = {
    {"sprintf", "id%", 3}, {"snprintf", "idr%", 4}, {"printf", "v%", 2},
    {"fprintf", "vw%"},    {"puts", "vs"},          {"fputs", "vsw"}};
static constexpr Routine NumberRoutines[] = {
    {"atoi", "it"},          {"atoll", "lt"},   {"strtoll", "lteb", 3},
    {"strtoull", "lteb", 3}, {"isdigit", "yk"}, {"abs", "ii"},
    {"llabs", "ll"},         {"ffs", "ii"},     {"ffsll", "il"}};
/// Only those whose results C or IEEE 754 fixes.
static constexpr Routine MathRoutines[] = {
    {"fabs", "ff"},          {"floor", "ff"},     {"ceil", "ff"},
    {"trunc", "ff"},         {"round", "ff"},     {"rint", "ff"},
    {"nearbyint", "ff"},     {"sqrt", "ff", 3},   {"copysign", "fff"},
    {"fmin", "fff", 2},      {"fmax", "fff", 2},  {"fmod", "fff", 3},
    {"remainder", "fff", 2}, {"fdim", "fff", 2},  {"nextafter", "fff", 2},
    {"fma", "ffff"},         {"ldexp", "ffx", 3}, {"scalbn", "ffx"},
    {"logb", "ff"},          {"modf", "ffq"},     {"llrint", "lf"},
    {"llround", "lf"}};

/// Of a place that is written to: more than any two texts.
static constexpr uint64_t RoomBytes = 128;

LibraryWriter::LibraryWriter(Builder &B)
    : B(B), Random(B.Random), Size(B.getIntPtrTy(B.M.getDataLayout())),
      Float(Random.chance(65) ? B.getDoubleTy() : B.getFloatTy()),
      Longest(Random.pick({1, 2, 4, 4, 9, 33})) {
  for (int64_t Left = Random.between(2, 4); Left; --Left)
    Alphabet.push_back(Random.pick({'a', 'b', 'c', '0', '\n', '\t', '?', '@',
                                    '\x01', '\x7f', '\x80', '\xff'}));
}

Text LibraryWriter::literal(StringRef Contents) {
  return {B.CreateGlobalString(Contents, "s", 0, &B.M), Contents.size() + 1};
}

Text LibraryWriter::constantText() {
  std::string Contents(Random.between(0, Longest), '\0');
  unsigned NulPercent = Random.pick({0, 0, 20});
  for (char &Each : Contents)
    Each = Random.chance(NulPercent) ? '\0' : Random.pick(Alphabet);
  Text Whole = literal(Contents);
  if (Random.chance(70))
    return Whole;
  uint64_t Offset = Random.below(Whole.Bytes);
  return {B.decorate(B.CreatePtrAdd(
              Whole.Pointer, Random.chance(50) ? ConstantInt::get(Size, Offset)
                                               : size(Offset))),
          Whole.Bytes - Offset};
}

/// A few of its characters depend on the input.
Text LibraryWriter::variableText() {
  uint64_t Bytes = Random.between(1, Longest) + 1;
  Value *Place =
      B.addBuffer(Bytes, Align(Random.pick({1, 8})), /*NoAlias=*/true);
  B.CreateMemSet(Place, B.getInt8(Random.pick(Alphabet)), Bytes - 1, Align(1));
  for (int64_t Left = Random.between(1, 2); Left; --Left) {
    Value *Condition = B.condition();
    Value *Either[] = {
        B.getInt8(Random.pick(Alphabet)),
        B.getInt8(Random.chance(30) ? '\0' : Random.pick(Alphabet))};
    B.CreateStore(B.CreateSelect(Condition, Either[0], Either[1]),
                  B.CreatePtrAdd(Place, size(Bytes - 2)));
  }
  B.CreateStore(B.getInt8(0),
                B.CreateConstInBoundsGEP1_64(B.getInt8Ty(), Place, Bytes - 1));
  return {Place, Bytes};
}

Text LibraryWriter::text() {
  if (!Texts.empty() && Random.chance(15))
    return Random.pick(Texts);
  if (Random.chance(35))
    return Texts.emplace_back(variableText());
  Text First = constantText();
  if (Random.chance(85))
    return Texts.emplace_back(First);
  Text Second = constantText();
  return Texts.emplace_back(
      Text{B.CreateSelect(B.condition(), First.Pointer, Second.Pointer),
           std::min(First.Bytes, Second.Bytes)});
}

Value *LibraryWriter::room(bool HoldsString) {
  Value *Place = B.addBuffer(RoomBytes, Align(1), /*NoAlias=*/true);
  if (HoldsString) {
    Text Start = text();
    B.CreateMemCpy(Place, Align(1), Start.Pointer, Align(1), Start.Bytes);
    B.CreateStore(B.getInt8(0), B.CreateConstInBoundsGEP1_64(
                                    B.getInt8Ty(), Place, Start.Bytes));
  }
  return Place;
}

/// C converts it to a char first, so the high bits must not matter.
Value *LibraryWriter::character() {
  auto Some = [&] {
    uint32_t High = Random.pick({0, 0, 0, 0x100, -0x100});
    return B.getInt32(
        High | uint8_t(Random.chance(20) ? '\0' : Random.pick(Alphabet)));
  };
  if (Random.chance(45))
    return Some();
  Value *Given = B.variable(B.getInt32Ty());
  return Random.chance(50) ? Given
                           : B.CreateXor(B.CreateAnd(Given, 0x101), Some());
}

Value *LibraryWriter::size(uint64_t Most) {
  if (Random.chance(75))
    return ConstantInt::get(Size,
                            Random.chance(30) ? Most : Random.below(Most + 1));
  return B.CreateURem(B.variable(Size), ConstantInt::get(Size, Most + 1));
}

Value *LibraryWriter::number(Type *Ty) {
  // What came from a narrower type may be computed in it.
  if (Ty->isFloatingPointTy() && Random.chance(30))
    return B.convert(
        B.variable(Random.pick<Type *>(
            {B.getFloatTy(), B.getFloatTy(), B.getInt8Ty(), B.getInt32Ty()})),
        Ty);
  return Random.chance(45) ? B.constant(Ty) : B.variable(Ty);
}

std::string LibraryWriter::numeral() {
  std::string Digits = Random.pick({"", "", "", " ", "\t\n"});
  Digits += Random.pick({"", "", "-", "+"});
  Digits += Random.pick({"", "", "", "0", "0x", "0X"});
  APInt Number = chooseInteger(Random, Random.pick({8, 31, 64}));
  if (Random.chance(90))
    Digits +=
        toString(Number, Random.pick({8, 10, 10, 16, 36}), /*Signed=*/false);
  return Digits + Random.pick({"", "", "", " ", "z", "\x80"});
}

void LibraryWriter::addFormat(SmallVectorImpl<Value *> &Arguments) {
  size_t Place = Arguments.size();
  Arguments.emplace_back();
  std::string Format;
  for (int Left = Random.pick({0, 1, 1, 1, 1, 2}); Left; --Left) {
    StringRef Piece = Random.pick<StringRef>(
        {"%s", "%s", "%s", "%c", "%c", "%d", "%%", "a", "ab\n", "\xff"});
    Format += Piece;
    if (Piece == "%s")
      Arguments.push_back(text().Pointer);
    else if (Piece == "%c" || Piece == "%d")
      Arguments.push_back(character());
  }
  Arguments[Place] = literal(Format + Random.pick({"", "", "", "\n"})).Pointer;
}

Value *LibraryWriter::argument(char Letter) {
  switch (Letter) {
  case 's': {
    Text Given = text();
    Shortest = std::min(Shortest, Given.Bytes);
    return Given.Pointer;
  }
  case 'd':
  case 'a':
    return room(/*HoldsString=*/Letter == 'a');
  case 'c':
    return character();
  case 'k':
    return B.CreateAnd(B.variable(B.getInt32Ty()), 0xff);
  case 'i':
    return number(B.getInt32Ty());
  case 'l':
    return number(B.getInt64Ty());
  case 'n':
    return size(Shortest);
  case 'm':
    if (Random.chance(15))
      return B.getInt(
          APInt::getOneBitSet(Size->getBitWidth(), Size->getBitWidth() / 2) *
              Random.pick({1, -1}) +
          Random.below(2));
    [[fallthrough]];
  case 'r':
    return size(Longest + 3);
  case 't':
    return literal(numeral()).Pointer;
  case 'e':
    if (Random.chance(50))
      return Constant::getNullValue(B.getPtrTy());
    return EndPlace = B.CreateAddrSpaceCast(B.CreateAlloca(B.getPtrTy()),
                                            B.getPtrTy());
  case 'b':
    return B.getInt32(Random.pick({0, 0, 2, 8, 10, 10, 16, 16, 36}));
  case 'w':
    return B.CreateLoad(B.getPtrTy(),
                        B.M.getOrInsertGlobal("stdout", B.getPtrTy()));
  case 'f':
    return number(Float);
  case 'x':
    return Random.chance(50) ? B.getInt32(Random.pick(
                                   {0, 1, -1, 127, -149, -150, 1023, -1074}))
                             : B.operand(B.getInt32Ty());
  case 'q':
    return B.addBuffer(8, Align(8), /*NoAlias=*/true);
  default:
    llvm_unreachable("unknown letter");
  }
}

void LibraryWriter::observe(char Letter, CallInst &Call) {
  Value *First = Call.getArgOperand(0),
        *Zero = Constant::getNullValue(Call.getType());
  auto OffsetOf = [&](Value *Pointer) {
    Value *End = B.CreatePtrToInt(Pointer, Size);
    return B.CreateSub(End, B.CreatePtrToInt(First, Size));
  };
  if (EndPlace)
    B.keep(
        OffsetOf(B.CreateLoad(B.getPtrTy(), std::exchange(EndPlace, nullptr))));
  auto Equality = Random.pick({CmpInst::ICMP_EQ, CmpInst::ICMP_NE});
  switch (Letter) {
  case 'v':
    return;
  case 'y':
    B.keep(B.CreateICmp(Equality, &Call, Zero));
    return;
  case 'o':
    B.keep(B.CreateICmp(Random.chance(50)
                            ? Equality
                            : CmpInst::Predicate(Random.between(
                                  CmpInst::ICMP_SGT, CmpInst::ICMP_SLE)),
                        &Call, Zero));
    return;
  case 'p':
    if (Random.chance(50)) {
      B.keep(B.CreateICmp(Equality, &Call, Random.pick({Zero, Zero, First})));
    } else if (Random.chance(85)) {
      Value *IsNull = B.CreateIsNull(&Call);
      B.keep(B.CreateSelect(IsNull, Constant::getAllOnesValue(Size),
                            OffsetOf(&Call)));
    }
    return;
  case 'h':

    B.keep(B.CreateCall(B.M.getOrInsertFunction("strlen", Size, B.getPtrTy()),
                        &Call));
    B.CreateCall(B.M.getOrInsertFunction("free", B.getVoidTy(), B.getPtrTy()),
                 &Call);

    return;
  case 'f':
    B.keep(Float->isDoubleTy() && Random.chance(30)
               ? B.CreateFPTrunc(&Call, B.getFloatTy())
               : &Call);
    return;
  default:
    if (Random.chance(25))
      B.keep(B.CreateICmp(Equality, &Call, Zero));
    else if (Random.chance(85))
      B.keep(&Call);
  }
}

void LibraryWriter::call(const Routine &Row) {
  Shortest = RoomBytes;
  SmallVector<Value *> Arguments;
  SmallVector<Type *> Parameters;
  for (char Letter : Row.Signature.drop_front()) {
    if (Letter == '%')
      addFormat(Arguments);
    else
      Arguments.push_back(argument(Letter));
    Parameters.push_back(Arguments[Parameters.size()]->getType());
  }
  char Letter = Row.Signature.front();
  Type *Result = Letter == 'p' || Letter == 'h' ? cast<Type>(B.getPtrTy())
                 : Letter == 'z'                ? Size
                 : Letter == 'l'                ? B.getInt64Ty()
                 : Letter == 'f'                ? Float
                                                : B.getInt32Ty();
  bool IsMath = Row.Signature.contains('f');
  std::string Name =
      (Row.Name + (IsMath && Float->isFloatTy() ? "f" : "")).str();
  CallInst *Call =
      B.CreateCall(B.M.getOrInsertFunction(
                       Name, FunctionType::get(Result, Parameters,
                                               Row.Signature.contains('%'))),
                   Arguments);
  // As with -fno-math-errno.
  if (IsMath && !Row.Signature.contains('q') && Random.chance(50))
    Call->setDoesNotAccessMemory();
  // Some targets expect an int to fill its register.
  for (auto [Index, Given] : enumerate(Arguments))
    if (Given->getType()->isIntegerTy(32) && Size->getBitWidth() > 32)
      Call->addParamAttr(Index, Attribute::SExt);
  // The reference models flags only where LangRef has the same operation.
  if (Letter == 'f' && !listsName("remainder fdim nextafter logb", Row.Name) &&
      Random.chance(30))
    B.decorate(Call);
  observe(Letter, *Call);
}

void LibraryWriter::write() {
  static constexpr std::pair<ArrayRef<Routine>, unsigned> Groups[] = {
      {StringRoutines, 12},
      {FormatRoutines, 2},
      {NumberRoutines, 2},
      {MathRoutines, 4}};
  ArrayRef<Routine> Group = Random.pickWeighted(Groups);
  SmallVector<unsigned> Weights(
      map_range(Group, std::mem_fn(&Routine::Weight)));
  B.begin({});
  for (int Left = Random.pick({1, 1, 2, 3}); Left; --Left)
    call(Group[Random.weighted(Weights)]);
  Function *F = B.finish(B.unusedValues(4));
  if (Random.chance(10))
    F->addFnAttr(Attribute::OptimizeForSize);
}

const Family dissent::LibraryFamily = {
    .Name = "library",
    .Draft = [](Builder &B) { LibraryWriter(B).write(); },
    .BatchSize = 32,
    .Weight = 4,
    .Pipelines =
        "instcombine instcombine instcombine instcombine "
        "inferattrs,function(instcombine) "
        "inferattrs,function(instcombine,dse,gvn) "
        "aggressive-instcombine aggressive-instcombine instsimplify "
        "expand-memcmp libcalls-shrinkwrap partially-inline-libcalls verify",
    .EmulatedPercent = 10};
