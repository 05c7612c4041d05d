//===- Printf.cpp - The printf family and other output --------------------===//

#include "interpreter/library/Library.h"

#include "llvm/Support/Format.h"

#include <cmath>

using namespace dissent;

using Call = const LibraryCall &;

namespace {
/// Text with the places where a free choice reached it.
struct Formatted {
  std::string Text;
  std::vector<Hole> Holes;
  bool Cut = false;
  /// Its length, or even just the sign of a NaN, depends on a choice.
  bool Varies = false;
  /// Where each string that it was made from starts, and its length.
  SmallVector<std::pair<Lane, uint64_t>, 2> Sources;
};

class Formatter {
public:
  /// The values follow the format, or are in the va_list that does.
  Formatter(Call C, unsigned FormatIndex, bool FromList)
      : C(C), D(C.M.D), Context(C.Site.getContext()), Next(FormatIndex + 1),
        Format(C.string(FormatIndex)), Rest(Format) {
    if (FromList)
      List = C.M.receiveVariadic(C[Next]);
  }

  Formatted run();

private:
  Lane take(Type *Ty);
  std::optional<int> takeCount();
  void convert();
  void printInteger(char Conversion, StringRef Length);
  void printFloat(char Conversion, StringRef Length);
  template <typename T> void print(const Twine &Conversion, T Value);
  void cut() { Result.Cut = Result.Varies = true; }

  Call C;
  Domain &D;
  LLVMContext &Context;
  unsigned Next;
  std::optional<Lane> List;
  std::string Format;
  StringRef Rest;
  /// The conversion so far: %, flags, width and precision.
  std::string Specifier;
  Formatted Result;
};
} // namespace

Lane Formatter::take(Type *Ty) {
  Lane L(C.M.Mem.widthOf(Ty), 0);
  if (List)
    L = C.M.nextVariadic(*List, Ty).front();
  else if (Next >= C.X.size())
    D.undefined("printf is given too few arguments");
  else if (Type *Given = C.Site.getArgOperand(Next)->getType();
           Given == Ty || (Given->isIntegerTy() && Ty->isIntegerTy() &&
                           Given->getIntegerBitWidth() > L.width() &&
                           Given->getIntegerBitWidth() <= 64))
    // Csmith prints longs with %d. C forbids it, but every ABI gives the low
    // bits.
    L = D.resize(C[Next++], L.width());
  else
    D.undefined("an argument of printf does not have its format's type");
  D.requireDefined(L, "a printed value");
  return L;
}

std::optional<int> Formatter::takeCount() {
  int64_t Count = 0;
  if (Rest.consume_front("*"))
    Count = D.resolve(take(Type::getInt32Ty(Context)), "a field width")
                .getSExtValue();
  else if (Rest.empty() || !isDigit(Rest[0]) || Rest.consumeInteger(10, Count))
    return std::nullopt;
  if (uint64_t(std::abs(Count)) > MaxOutputBytes)
    D.unsupported("a printf field passes the limit on output");
  return int(Count);
}

template <typename T> void Formatter::print(const Twine &Conversion, T Value) {
  if (!Result.Cut && !D.stopped())
    raw_string_ostream(Result.Text)
        << format((Specifier + Conversion).str().c_str(), Value);
}

void Formatter::printInteger(char Conversion, StringRef Length) {
  unsigned Width = Length.empty() || Length[0] == 'h' ? 32
                   : Length == "ll" || Length == "j"
                       ? 64
                       : C.M.Layout.getPointerSizeInBits();
  Lane L = D.expose(take(IntegerType::get(Context, Width)));
  if (Length.starts_with("h") || Conversion == 'c')
    L = D.resize(L, Length == "h" ? 16 : 8);
  L = D.narrow(L);
  bool Signed = Conversion == 'd' || Conversion == 'i';
  if (L.isFixed() && Conversion == 'c') {
    print("c", int(L.Bits.getZExtValue()));
  } else if (L.isFixed()) {
    print(Twine("ll") + Twine(Conversion),
          Signed ? L.Bits.getSExtValue() : (long long)L.Bits.getZExtValue());
  } else if (Conversion == 'c' || Rest.empty() || isAlnum(Rest[0]) ||
             Rest[0] == '%' ||
             StringRef(Specifier).find_first_of("#-+.") != StringRef::npos) {
    cut(); // The number could not be found again in the output.
  } else if (!Result.Cut) {
    Result.Varies = true;
    Result.Holes.push_back({Result.Text.size(), L,
                            toLower(Conversion) == 'x' ? 16U
                            : Conversion == 'o'        ? 8U
                                                       : 10U});
  }
}

void Formatter::printFloat(char Conversion, StringRef Length) {
  if (Length == "L" && !C.M.Program.getTargetTriple().isX86()) {
    D.unsupported("printing a long double is modelled only on x86");
    return;
  }
  Lane L = take(Length == "L" ? Type::getX86_FP80Ty(Context)
                              : Type::getDoubleTy(Context));
  // Comparisons ignore the sign of "nan", unless padding makes it matter.
  if (L.Note == SurelyNaN && isLower(Conversion) &&
      (Specifier == "%" || StringRef(Specifier).starts_with("%."))) {
    Result.Varies = true;
    print(Twine(Conversion), NAN);
  } else if (!L.isPlain()) {
    cut();
  } else if (Length == "L") {
    long double Value = 0;
    std::memcpy(&Value, L.Bits.getRawData(), L.width() / 8);
    print(Twine("L") + Twine(Conversion), Value);
  } else {
    print(Twine(Conversion), L.Bits.bitsToDouble());
  }
}

/// Whether C gives a meaning to these parts of a conversion together.
static bool isValidConversion(char Conversion, StringRef FlagLetters,
                              bool HasPrecision, StringRef Length) {
  static constexpr struct {
    StringLiteral Conversions, BadFlags, Lengths;
    bool TakesPrecision;
  } Rows[] = {{"diu", "#", "hh h l ll j z t", true},
              {"oxX", "", "hh h l ll j z t", true},
              {"fFeEgGaA", "", "l L", true},
              {"s", "#0", "l", true},
              {"c", "#0", "l", false},
              {"p", "#0", "", false}};
  for (const auto &Row : Rows)
    if (Row.Conversions.contains(Conversion))
      return FlagLetters.find_first_of(Row.BadFlags) == StringRef::npos &&
             (!HasPrecision || Row.TakesPrecision) &&
             (Length.empty() || listsName(Row.Lengths, Length));
  return true;
}

void Formatter::convert() {
  auto TakeAnyOf = [&](StringRef Set) {
    StringRef Taken = Rest.take_while([&](char X) { return Set.contains(X); });
    Rest = Rest.drop_front(Taken.size());
    return Taken;
  };
  StringRef FlagLetters = TakeAnyOf("-+ #0");
  Specifier = "%" + FlagLetters.str();
  if (std::optional<int> Width = takeCount(); Width.value_or(0))
    Specifier += itostr(Width.value_or(0));
  int Precision = Rest.consume_front(".") ? takeCount().value_or(0) : -1;
  if (Precision >= 0)
    Specifier += "." + itostr(Precision);
  StringRef Length = TakeAnyOf("hlLjzt");
  char Conversion = Rest.empty() ? '\0' : Rest.front();
  Rest = Rest.substr(1);

  Type *Pointer = PointerType::get(Context, 0);
  if (Conversion == '%' ? Specifier != "%" || !Length.empty()
                        : !isValidConversion(Conversion, FlagLetters,
                                             Precision >= 0, Length)) {
    D.undefined("the printf format \"" + Format + "\" is not valid");
  } else if (Conversion == '%') {
    print("c", '%');
  } else if (StringRef("diuxXo").contains(Conversion) ||
             (Conversion == 'c' && Length.empty())) {
    printInteger(Conversion, Length);
  } else if (StringRef("fFeEgGaA").contains(Conversion)) {
    printFloat(Conversion, Length);
  } else if (Conversion == 's' && Length.empty()) {
    Lane Start = take(Pointer);
    std::string Text = C.stringAt(Start, int64_t(Precision));
    Result.Sources.emplace_back(Start, Text.size());
    print("s", Text.c_str());
  } else if (Conversion == 'p') {
    Lane Address = take(Pointer);
    if (D.isReference() && !Address.isPlain())
      cut();
    print("p", std::bit_cast<void *>(Address.Bits.getZExtValue()));
  } else {
    D.unsupported("a conversion in the printf format \"" + Format +
                  "\" is not modelled");
  }
}

Formatted Formatter::run() {
  while (!Rest.empty() && !D.stopped()) {
    StringRef Literal = Rest.take_until([](char X) { return X == '%'; });
    if (!Result.Cut)
      Result.Text += Literal;
    Rest = Rest.drop_front(Literal.size());
    if (Rest.consume_front("%"))
      convert();
  }
  return std::move(Result);
}

static Lane anyResult(Call C, uint64_t Natural) {
  Lane Result = C.result(Natural);
  if (!C.M.D.isReference() || C.Site.use_empty())
    return Result;
  return C.M.D.choose(Result.Bits, APInt::getSignedMaxValue(Result.width()));
}

/// Writes to the stream that is argument \p StreamIndex, or to stdout.
static void emit(Call C, std::optional<unsigned> StreamIndex,
                 const Formatted &Piece) {
  Domain &D = C.M.D;
  StringRef Stream = "@stdout";
  if (StreamIndex) {
    const Object *O = C.M.Mem.objectOf(C[*StreamIndex]);
    Stream = O ? StringRef(O->Name) : "";
  }
  C.M.Mem.Promises.checkSideEffect();
  C.clobberErrno();
  if (Stream != "@stdout" && Stream != "@stderr")
    D.unsupported("only stdout and stderr are modelled");
  Outcome &Run = D.Run;
  if (Run.Output.size() + Piece.Text.size() > MaxOutputBytes)
    D.unsupported("the output passes the limit of " +
                  Twine(MaxOutputBytes >> 20) + " MiB");
  if (D.stopped())
    return;
  Run.Steps += Piece.Text.size() / 8;
  if (Stream == "@stderr" && C.M.Options.Errors)
    *C.M.Options.Errors << Piece.Text;
  if (Stream == "@stderr" || Run.OutputCut)
    return;
  for (Hole Gap : Piece.Holes) {
    Gap.Position += Run.Output.size();
    Run.Holes.push_back(Gap);
  }
  Run.Output += Piece.Text;
  Run.OutputCut = Piece.Cut;
}

static Lane printToStream(Call C, bool HasStream, bool FromList) {
  Formatted Piece = Formatter(C, HasStream, FromList).run();
  emit(C, HasStream ? std::optional(0U) : std::nullopt, Piece);
  return Piece.Varies ? anyResult(C, 0) : C.result(Piece.Text.size());
}

static Lane printToString(Call C, bool HasSize, bool FromList) {
  Formatted Piece = Formatter(C, 1 + HasSize, FromList).run();
  C.clobberErrno();
  if (Piece.Varies)
    C.M.D.stop(Ending::Nondeterministic,
               "a free choice is printed into a string");
  Piece.Sources.emplace_back(C[1 + HasSize], C.string(1 + HasSize).size());
  if (uint64_t Size = HasSize ? C.number(1) : ~0ULL) {
    std::string Text = Piece.Text.substr(0, Size - 1) + '\0';
    for (const auto &[Start, Length] : Piece.Sources)
      C.forbidOverlap(C[0], Text.size(), Start, Length + 1);
    C.storeBytes(C[0], Text);
  }
  return C.result(Piece.Text.size());
}

static Lane putCharacter(Call C, std::optional<unsigned> StreamIndex) {
  Domain &D = C.M.D;
  D.requireDefined(C[0], "a printed value");
  Lane Byte = D.narrow(D.resize(D.expose(C[0]), 8));
  emit(C, StreamIndex,
       Byte.isFixed() ? Formatted{{char(Byte.Bits.getZExtValue())}}
                      : Formatted{.Cut = true});
  return D.resize(Byte, C.result(0).width());
}

static Lane writeBlock(Call C) {
  uint64_t Count = C.number(2), Size = SaturatingMultiply(C.number(1), Count);
  Formatted Piece;
  for (uint64_t I = 0; I < Size && !C.M.D.stopped(); ++I)
    Piece.Text += char(C.byteAt(C[0], I));
  emit(C, 3, Piece);
  return C.result(Size ? Count : 0);
}

static Lane flush(Call C) {
  if (const Object *Stream = C.M.Mem.objectOf(C[0]);
      Stream && Stream->Name == "@stdin")
    C.M.D.undefined("an input stream is flushed");
  C.clobberErrno();
  return C.result(0);
}

static constexpr LibraryFunction Functions[] = {
    {"printf", "ip.", [](Call C) { return printToStream(C, false, false); }},
    {"vprintf", "ipa", [](Call C) { return printToStream(C, false, true); }},
    {"fprintf", "ipp.", [](Call C) { return printToStream(C, true, false); }},
    {"vfprintf", "ippa", [](Call C) { return printToStream(C, true, true); }},
    {"sprintf", "ipp.", [](Call C) { return printToString(C, false, false); }},
    {"vsprintf", "ippa", [](Call C) { return printToString(C, false, true); }},
    {"snprintf", "ipip.", [](Call C) { return printToString(C, true, false); }},
    {"vsnprintf", "ipipa", [](Call C) { return printToString(C, true, true); }},
    {"putchar", "ii", [](Call C) { return putCharacter(C, std::nullopt); }},
    {"putc", "iip", [](Call C) { return putCharacter(C, 1); }},
    {"fputc", "iip", [](Call C) { return putCharacter(C, 1); }},
    {"puts", "ip",
     [](Call C) {
       std::string Line = C.string(0) + "\n";
       emit(C, std::nullopt, {Line});
       return anyResult(C, Line.size());
     }},
    {"fputs", "ipp",
     [](Call C) {
       emit(C, 1, {C.string(0)});
       return anyResult(C, 1);
     }},
    {"fwrite", "ipiip", writeBlock},
    {"fflush", "ip", flush},
};

ArrayRef<LibraryFunction> dissent::outputFunctions() { return Functions; }
