//===- Strings.cpp - <string.h> and its relatives -------------------------===//

#include "interpreter/library/Library.h"
#include <cmath>

using namespace dissent;

using Call = const LibraryCall &;

static StringRef withTerminator(const std::string &Text) {
  return {Text.c_str(), Text.size() + 1};
}

/// A pointer to \p Position of the first argument, or null for npos.
static Lane found(Call C, size_t Position) {
  return Position == StringRef::npos ? C.result(0)
                                     : Memory::advance(C[0], Position);
}

/// C fixes only the sign of a comparison's result, and bcmp not even that.
static Lane ordering(Call C, int Difference, bool HasSign) {
  Lane Natural = C.result(Difference);
  if (!Difference || !C.M.D.isReference())
    return Natural;
  APInt FreeBits = APInt::getAllOnes(Natural.width());
  if (HasSign)
    FreeBits.clearSignBit();
  Lane Result = C.M.D.choose(Natural.Bits, FreeBits);
  Result.Note = SurelyNonZero;
  return Result;
}

static Lane compareBytes(Call C, uint64_t Limit, bool AreStrings,
                         bool HasSign = true) {
  // memcmp may read all its bytes, even past the first difference.
  if (!AreStrings && Limit)
    for (unsigned Index : {0, 1})
      C.M.Mem.locate(C[Index], Limit, 1, /*IsWrite=*/false);
  for (uint64_t I = 0; I < Limit && !C.M.D.stopped(); ++I) {
    int A = C.byteAt(C[0], I), B = C.byteAt(C[1], I);
    if (A != B || (AreStrings && !A))
      return ordering(C, A - B, HasSign);
  }
  return C.result(0);
}

static Lane findByte(Call C, bool Backwards) {
  uint8_t Wanted = C.number(1);
  uint64_t Size = C.number(2);
  // Only memchr promises to stop at a match.
  if (Backwards && Size)
    C.M.Mem.locate(C[0], Size, 1, /*IsWrite=*/false);
  for (uint64_t I = 0; I < Size && !C.M.D.stopped(); ++I)
    if (uint64_t At = Backwards ? Size - 1 - I : I;
        C.byteAt(C[0], At) == Wanted)
      return found(C, At);
  return C.result(0);
}

static Lane copyMemory(Call C, bool MayOverlap, bool ReturnsEnd) {
  uint64_t Size = C.number(2);
  C.M.Mem.copy(C[0], C[1], Size, MayOverlap);
  return found(C, ReturnsEnd ? Size : 0);
}

static Lane copyString(Call C, bool ReturnsEnd) {
  uint64_t Length = C.string(1).size();
  C.forbidOverlap(C[0], Length + 1, C[1], Length + 1);
  C.M.Mem.copy(C[0], C[1], Length + 1, /*MayOverlap=*/false);
  return found(C, ReturnsEnd ? Length : 0);
}

static Lane copyPadded(Call C, bool ReturnsEnd) {
  uint64_t Size = C.number(2), Length = C.string(1, Size).size();
  C.forbidOverlap(C[0], Size, C[1], std::min(Length + 1, Size));
  C.M.Mem.copy(C[0], C[1], Length, /*MayOverlap=*/false);
  C.M.Mem.fill(found(C, Length), Lane(8, 0), Size - Length);
  return found(C, ReturnsEnd ? Length : 0);
}

static Lane append(Call C, uint64_t Limit) {
  uint64_t Length = C.string(0).size();
  std::string Added = C.string(1, Limit);
  C.forbidOverlap(C[0], Length + Added.size() + 1, C[1],
                  std::min<uint64_t>(Added.size() + 1, Limit));
  C.storeBytes(found(C, Length), withTerminator(Added));
  return C[0];
}

static Lane parseInteger(Call C) {
  std::string Text = C.string(0);
  errno = 0;
  long long Value = std::strtoll(Text.c_str(), nullptr, 10);
  if (errno || !isIntN(C.result(0).width(), Value))
    C.M.D.undefined("the number that is parsed does not fit");
  C.clobberErrno();
  return C.result(Value);
}

/// Applies \p Search to the first two arguments as strings.
template <typename Function> static size_t search(Call C, Function Search) {
  std::string Text = C.string(0);
  return Search(StringRef(Text), C.string(1));
}

static Lane findCharacter(Call C, bool Backwards) {
  std::string Text = C.string(0);
  char Wanted = char(C.number(1));
  return found(C, Backwards ? withTerminator(Text).rfind(Wanted)
                            : withTerminator(Text).find(Wanted));
}

/// <ctype.h> takes only an unsigned char or EOF.
static uint64_t characterOf(Call C) {
  uint64_t Code = C.number(0);
  if (Code > UCHAR_MAX && int32_t(Code) != EOF)
    C.M.D.undefined("a function of <ctype.h> is given what is no character");
  return Code;
}

static Lane changeCase(Call C, char (*Change)(char)) {
  uint64_t Code = characterOf(C);
  return C.result(Code < 128 ? Change(char(Code)) : Code);
}

/// C says only that the result is not zero where the test holds.
template <bool (*Test)(char)> static Lane classify(Call C) {
  uint64_t Code = characterOf(C);
  return ordering(C, Code < 128 && Test(char(Code)), /*HasSign=*/false);
}

static bool isBlank(char X) { return X == ' ' || X == '\t'; }
static bool isControl(char X) { return !isPrint(X); }
static bool isGraphic(char X) { return X != ' ' && isPrint(X); }

void LibraryCall::refuseBinaryPrefix(StringRef Text, int Base) const {
  if ((!Base || Base == 2) &&
      Text.ltrim().ltrim("+-").starts_with_insensitive("0b"))
    M.D.unsupported("C libraries differ on a number that starts with 0b");
}

/// Applies one of the C library's own parsers to the first argument.
template <typename Function> static Lane parseNumber(Call C, Function Parse) {
  std::string Text = C.string(0);
  char *End = Text.data();
  errno = 0;
  Lane Result = C.result(Parse(Text.c_str(), &End));
  int Code = errno;
  // The caller may look, but nothing here would.
  if (Code && !C.M.HasMain && !C.M.Library.Errno)
    C.M.D.unsupported("it sets errno, and only its caller could read that");
  // Whether an underflow is reported is up to the library, and so is whether
  // the lack of a number is.
  if (C.X.size() == 1 || End == Text.data())
    C.clobberErrno();
  else if (Code)
    C.setErrno(Code,
               /*Surely=*/!C.Site.getType()->isFloatingPointTy() ||
                   APFloat(C.Site.getType()->getFltSemantics(), Result.Bits)
                       .isInfinity());
  if (C.X.size() > 1 && (!C[1].isPlain() || !C[1].Bits.isZero()))
    C.M.Mem.store(C[1], found(C, End - Text.data()),
                  C.Site.getArgOperand(0)->getType(),
                  C.M.Layout.getPointerABIAlignment(0).value());
  return Result;
}

template <bool Signed> static Lane parseWithBase(Call C) {
  int Base = int(C.number(2));
  unsigned Width = C.result(0).width();
  if (Base < 0 || Base == 1 || Base > 36)
    C.M.D.undefined("a number is parsed in a base that C does not have");
  return parseNumber(C, [&](const char *Text, char **End) {
    C.refuseBinaryPrefix(Text, Base);
    uint64_t Value =
        Signed ? std::strtoll(Text, End, Base) : std::strtoull(Text, End, Base);
    if (Signed ? !isIntN(Width, int64_t(Value)) : !isUIntN(Width, Value))
      C.M.D.unsupported("a number does not fit a long of 32 bits");
    return Value;
  });
}

template <typename Bits, auto Function> static Lane parseFloat(Call C) {
  return parseNumber(C, [&](const char *Text, char **End) {
    auto Value = Function(Text, End);
    // Unlike strtod, atof has no answer for a number that is out of range.
    if (errno && C.X.size() == 1)
      C.M.D.undefined("the number that is parsed does not fit");
    if (std::isnan(Value))
      C.M.D.unsupported(
          "the bits of a NaN that is parsed are up to the C library");
    return std::bit_cast<Bits>(Value);
  });
}

static constexpr LibraryFunction Functions[] = {
    {"memcpy", "pppi", [](Call C) { return copyMemory(C, false, false); }},
    {"mempcpy", "pppi", [](Call C) { return copyMemory(C, false, true); }},
    {"memmove", "pppi", [](Call C) { return copyMemory(C, true, false); }},
    {"memset", "ppii",
     [](Call C) {
       C.M.Mem.fill(C[0], C.M.D.resize(C[1], 8), C.number(2));
       return C[0];
     }},
    {"bzero", "vpi",
     [](Call C) {
       C.M.Mem.fill(C[0], Lane(8, 0), C.number(1));
       return Lane();
     }},
    {"memcmp", "ippi",
     [](Call C) { return compareBytes(C, C.number(2), false); }},
    {"bcmp", "ippi",
     [](Call C) { return compareBytes(C, C.number(2), false, false); }},
    {"strcmp", "ipp", [](Call C) { return compareBytes(C, ~0ULL, true); }},
    {"strncmp", "ippi",
     [](Call C) { return compareBytes(C, C.number(2), true); }},
    {"memchr", "ppii", [](Call C) { return findByte(C, false); }},
    {"memrchr", "ppii", [](Call C) { return findByte(C, true); }},
    {"strlen", "ip", [](Call C) { return C.result(C.string(0).size()); }},
    {"strnlen", "ipi",
     [](Call C) { return C.result(C.string(0, C.number(1)).size()); }},
    {"strcpy", "ppp", [](Call C) { return copyString(C, false); }},
    {"stpcpy", "ppp", [](Call C) { return copyString(C, true); }},
    {"strncpy", "pppi", [](Call C) { return copyPadded(C, false); }},
    {"stpncpy", "pppi", [](Call C) { return copyPadded(C, true); }},
    {"strcat", "ppp", [](Call C) { return append(C, ~0ULL); }},
    {"strncat", "pppi", [](Call C) { return append(C, C.number(2)); }},
    {"strchr", "ppi", [](Call C) { return findCharacter(C, false); }},
    {"strrchr", "ppi", [](Call C) { return findCharacter(C, true); }},
    {"strstr", "ppp",
     [](Call C) {
       return found(C, search(C, [](StringRef Text, StringRef Part) {
                      return Text.find(Part);
                    }));
     }},
    {"strpbrk", "ppp",
     [](Call C) {
       return found(C, search(C, [](StringRef Text, StringRef Set) {
                      return Text.find_first_of(Set);
                    }));
     }},
    {"strspn", "ipp",
     [](Call C) {
       return C.result(search(C, [](StringRef Text, StringRef Set) {
         return std::min(Text.size(), Text.find_first_not_of(Set));
       }));
     }},
    {"strcspn", "ipp",
     [](Call C) {
       return C.result(search(C, [](StringRef Text, StringRef Set) {
         return std::min(Text.size(), Text.find_first_of(Set));
       }));
     }},
    {"atoi", "ip", parseInteger},
    {"atol", "ip", parseInteger},
    {"atoll", "ip", parseInteger},
    {"atof", "dp", parseFloat<uint64_t, std::strtod>},
    {"strtod", "dpp", parseFloat<uint64_t, std::strtod>},
    {"strtof", "spp", parseFloat<uint32_t, std::strtof>},
    {"strtol", "ippi", parseWithBase<true>},
    {"strtoll", "ippi", parseWithBase<true>},
    {"strtoul", "ippi", parseWithBase<false>},
    {"strtoull", "ippi", parseWithBase<false>},
    {"strtoimax", "ippi", parseWithBase<true>},
    {"strtoumax", "ippi", parseWithBase<false>},
    {"isalnum", "ii", classify<isAlnum>},
    {"isalpha", "ii", classify<isAlpha>},
    {"isascii", "ii", [](Call C) { return C.result(C.number(0) < 128); }},
    {"isblank", "ii", classify<isBlank>},
    {"iscntrl", "ii", classify<isControl>},
    {"isgraph", "ii", classify<isGraphic>},
    {"isdigit", "ii", classify<isDigit>},
    {"islower", "ii", classify<isLower>},
    {"isprint", "ii", classify<isPrint>},
    {"ispunct", "ii", classify<isPunct>},
    {"isspace", "ii", classify<isSpace>},
    {"isupper", "ii", classify<isUpper>},
    {"isxdigit", "ii", classify<isHexDigit>},
    {"toupper", "ii", [](Call C) { return changeCase(C, toUpper); }},
    {"tolower", "ii", [](Call C) { return changeCase(C, toLower); }},
};

ArrayRef<LibraryFunction> dissent::stringFunctions() { return Functions; }
