//===- Scanf.cpp - Standard input, and scanf ------------------------------===//

#include "interpreter/library/Library.h"

using namespace llvm;
using namespace dissent;

using Call = const LibraryCall &;

/// The library's state, if argument \p StreamIndex, where given, is stdin.
static LibraryState &inputOf(Call C, std::optional<unsigned> StreamIndex) {
  const Object *Stream =
      StreamIndex ? C.M.Mem.objectOf(C[*StreamIndex]) : nullptr;
  if (!C.M.HasMain || (StreamIndex && (!Stream || Stream->Name != "@stdin")))
    C.M.D.unsupported("only a whole program's stdin can be read");
  return C.M.Library;
}

/// Takes up to \p Count bytes. Asking for more than there are finds the end.
static StringRef take(Call C, LibraryState &State, uint64_t Count) {
  C.M.Mem.Promises.checkSideEffect();
  C.clobberErrno();
  StringRef Taken = State.Input.substr(State.InputPosition, Count);
  State.InputPosition += Taken.size();
  State.InputEnded |= Taken.size() < Count;
  return Taken;
}

static Lane getCharacter(Call C, std::optional<unsigned> StreamIndex) {
  StringRef Next = take(C, inputOf(C, StreamIndex), 1);
  return C.result(Next.empty() ? EOF : uint8_t(Next[0]));
}

static Lane ungetCharacter(Call C) {
  LibraryState &State = inputOf(C, 1);
  uint64_t Back = C.number(0);
  if (int32_t(Back) == EOF)
    return C.result(EOF);
  if (!State.Input.take_front(State.InputPosition).ends_with(char(Back)))
    C.M.D.unsupported("ungetc is modelled only for the last byte read");
  else
    --State.InputPosition;
  State.InputEnded = false;
  return C.result(uint8_t(Back));
}

static Lane getLine(Call C) {
  LibraryState &State = inputOf(C, 2);
  int32_t Size = int32_t(C.number(1));
  if (Size < 2)
    C.M.D.unsupported("fgets is modelled only with room for a character");
  size_t End = State.Input.substr(State.InputPosition).find('\n');
  std::string Line =
      take(C, State, std::min<uint64_t>(Size - 2, End) + 1).str();
  if (Line.empty())
    return C.result(0);
  C.storeBytes(C[0], Line + '\0');
  return C[0];
}

static Lane readBlock(Call C) {
  uint64_t Size = C.number(1);
  StringRef Bytes =
      take(C, inputOf(C, 3), SaturatingMultiply(Size, C.number(2)));
  C.storeBytes(C[0], Bytes);
  return C.result(Size ? Bytes.size() / Size : 0);
}

namespace {
/// Only the conversions on which C libraries agree.
class Scanner {
public:
  Scanner(Call C, StringRef Text, unsigned FormatIndex)
      : Text(Text), C(C), Next(FormatIndex + 1), Whole(C.string(FormatIndex)),
        Format(Whole) {}

  /// How many values were stored, or EOF.
  int run();

  /// What is left, and whether its end has been looked at.
  StringRef Text;
  bool SawEnd = false;

private:
  bool convert();
  bool scanNumber(char Conversion, StringRef Length, StringRef Field,
                  bool Stores);
  const Lane &target();
  void skip(size_t Count) {
    Text = Text.substr(Count);
    SawEnd |= Text.empty();
  }
  void skipSpace() { skip(Text.take_while(isSpace).size()); }

  Call C;
  unsigned Next;
  std::string Whole;
  StringRef Format;
  int Stored = 0;
};
} // namespace

const Lane &Scanner::target() {
  ++Stored;
  if (Next < C.X.size() && C.Site.getArgOperand(Next)->getType()->isPointerTy())
    return C[Next++];
  C.M.D.undefined("scanf is given too few pointers");
  return C[0];
}

bool Scanner::scanNumber(char Conversion, StringRef Length, StringRef Field,
                         bool Stores) {
  LLVMContext &Context = C.Site.getContext();
  std::string Copy = Field.take_until(isSpace).str();
  char *End = nullptr;
  Type *Ty = nullptr;
  APInt Bits;
  errno = 0;
  if (StringRef("fFeEgG").contains(Conversion)) {
    Ty =
        Length.empty() ? Type::getFloatTy(Context) : Type::getDoubleTy(Context);
    Bits = Length.empty()
               ? APInt::floatToBits(std::strtof(Copy.c_str(), &End))
               : APInt::doubleToBits(std::strtod(Copy.c_str(), &End));
  } else {
    unsigned Width = Length == "hh"   ? 8
                     : Length == "h"  ? 16
                     : Length.empty() ? 32
                     : Length == "ll" || Length == "j"
                         ? 64
                         : C.M.Layout.getPointerSizeInBits();
    int Base = Conversion == 'i'            ? 0
               : Conversion == 'o'          ? 8
               : toLower(Conversion) == 'x' ? 16
                                            : 10;
    bool Signed = Conversion == 'd' || Conversion == 'i';
    C.refuseBinaryPrefix(Copy, Base);
    uint64_t Value = Signed ? std::strtoll(Copy.c_str(), &End, Base)
                            : std::strtoull(Copy.c_str(), &End, Base);
    if (Signed ? !isIntN(Width, int64_t(Value)) : !isUIntN(Width, Value))
      errno = ERANGE;
    Ty = IntegerType::get(Context, Width);
    Bits = APInt(64, Value).trunc(Width);
  }
  // scanf takes the start of a number, such as "-" or "1e", that strtod leaves.
  size_t Size = End - Copy.c_str();
  if (errno || (Size ? StringRef("eExXpP").contains(*End)
                     : StringRef("+-.iInN").contains(*End)))
    C.M.D.unsupported(
        "scanf meets a number that is cut short, or does not fit");
  skip(Size);
  if (Size && Stores)
    C.M.Mem.store(target(), Lane(Bits), Ty, 1);
  return Size;
}

bool Scanner::convert() {
  bool Stores = !Format.consume_front("*");
  size_t Width = 0;
  bool HasWidth = !Format.consumeInteger(10, Width);
  StringRef Length =
      Format.take_while([](char X) { return StringRef("hljzt").contains(X); });
  char Conversion =
      Format.size() > Length.size() ? Format[Length.size()] : '\0';
  Format = Format.substr(Length.size() + 1);
  bool IsText = Length.empty() && (Conversion == 'c' || Conversion == 's');
  if (!IsText && !StringRef("diuxXofFeEgG").contains(Conversion)) {
    C.M.D.unsupported("a conversion in the scanf format \"" + Whole +
                      "\" is not modelled");
    return false;
  }

  if ((HasWidth && !Width) ||
      (!Length.empty() &&
       !listsName(StringRef("diuxXo").contains(Conversion) ? "hh h l ll j z t"
                                                           : "l",
                  Length)))
    C.M.D.undefined("the scanf format \"" + Whole + "\" is not valid");
  if (Conversion != 'c')
    skipSpace();
  StringRef Field = Text.take_front(HasWidth            ? Width
                                    : Conversion == 'c' ? 1
                                                        : Text.size());
  if (Field.empty()) {
    SawEnd = true;
    Stored = Stored ? Stored : EOF;
    return false;
  }
  if (!IsText)
    return scanNumber(Conversion, Length, Field, Stores);
  if (Conversion == 's')
    skip((Field = Field.take_until(isSpace)).size());
  else
    Text = Text.substr(Field.size());
  if (Stores)
    C.storeBytes(target(),
                 Conversion == 's' ? Field.str() + '\0' : Field.str());
  return true;
}

int Scanner::run() {
  while (!Format.empty() && !C.M.D.stopped()) {
    char Wanted = Format.front();
    Format = Format.drop_front();
    if (isSpace(Wanted)) {
      skipSpace();
    } else if (Wanted == '%') {
      if (!convert())
        break;
    } else if (!Text.consume_front(StringRef(&Wanted, 1))) {
      SawEnd |= Text.empty();
      return Text.empty() && !Stored ? EOF : Stored;
    }
  }
  return Stored;
}

static Lane scanStream(Call C, bool HasStream) {
  LibraryState &State =
      inputOf(C, HasStream ? std::optional(0U) : std::nullopt);
  StringRef Before = State.Input.substr(State.InputPosition);
  Scanner Scan(C, Before, HasStream);
  int Count = Scan.run();
  take(C, State, Before.size() - Scan.Text.size() + Scan.SawEnd);
  return C.result(Count);
}

static Lane scanString(Call C) {
  std::string Text = C.string(0);
  C.clobberErrno();
  return C.result(Scanner(C, Text, 1).run());
}

static Lane scanStdin(Call C) { return scanStream(C, /*HasStream=*/false); }
static Lane scanFile(Call C) { return scanStream(C, /*HasStream=*/true); }

static constexpr LibraryFunction Functions[] = {
    {"getchar", "i", [](Call C) { return getCharacter(C, std::nullopt); }},
    {"getc", "ip", [](Call C) { return getCharacter(C, 0); }},
    {"fgetc", "ip", [](Call C) { return getCharacter(C, 0); }},
    {"ungetc", "iip", ungetCharacter},
    {"fgets", "ppip", getLine},
    {"fread", "ipiip", readBlock},
    {"feof", "ip", [](Call C) { return C.result(inputOf(C, 0).InputEnded); }},
    {"scanf", "ip.", scanStdin},
    {"fscanf", "ipp.", scanFile},
    {"sscanf", "ipp.", scanString},
};

ArrayRef<LibraryFunction> dissent::inputFunctions() { return Functions; }
