//===- Streams.cpp - The standard streams and string streams --------------===//
//
// The library's own templates do most of it. There is only the classic locale,
// so numbers go through the C library, and not through facets.
//
//===----------------------------------------------------------------------===//

#include "interpreter/runtime/Prelude.h"

// This rests on the insides of the headers, which were read for that release.
#if _GLIBCXX_RELEASE == 12

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <sstream>

using std::ios_base;

/// Room for an object that start-up constructs, and nothing destroys.
template <typename T> union Lasting {
  constexpr Lasting() : Bytes{} {}
  ~Lasting() {}
  char Bytes[sizeof(T)];
  T Value;
};

namespace {
/// Without a buffer, as while the streams are in step with the C library.
class StdioBuffer : public std::streambuf {
public:
  explicit StdioBuffer(FILE *File) : File(File) {}

private:
  int overflow(int Next) override {
    return Next == EOF ? 0 : std::putc(Next, File);
  }
  std::streamsize xsputn(const char *Text, std::streamsize Size) override {
    return std::fwrite(Text, 1, Size, File);
  }
  int underflow() override { return std::ungetc(std::getc(File), File); }
  int uflow() override { return Last = std::getc(File); }
  int pbackfail(int Back) override {
    Back = Back == EOF ? Last : Back;
    Last = EOF;
    return std::ungetc(Back, File);
  }

  FILE *File;
  int Last = EOF;
};
} // namespace

/// Only the tables that the headers' inline functions read are filled in.
[[clang::no_destroy]] static Lasting<std::ctype<char>> Classic;

std::locale::locale() noexcept : _M_impl(nullptr) {}
std::locale::locale(const locale &) noexcept : _M_impl(nullptr) {}
std::locale::~locale() noexcept = default;
const std::locale &std::locale::operator=(const locale &) noexcept {
  return *this;
}

template <> const std::ctype<char> &std::use_facet(const locale &) {
  return Classic.Value;
}

ios_base::ios_base() noexcept
    : _M_precision(), _M_width(), _M_flags(), _M_exception(),
      _M_streambuf_state(), _M_callbacks(), _M_word_size(_S_local_word_size),
      _M_word(_M_local_word) {}
ios_base::~ios_base() = default;
ios_base::Init::Init() = default;
ios_base::Init::~Init() = default;

void ios_base::_M_init() noexcept {
  _M_precision = 6;
  _M_width = 0;
  _M_flags = skipws | dec;
}

/// A program that uses both kinds of streams does not get this.
bool ios_base::sync_with_stdio(bool) { return true; }

template <> void std::ios::_M_cache_locale(const locale &) {
  _M_ctype = &Classic.Value;
}

/// Writes \p Text, of which the first \p Prefix characters are a sign or a
/// base.
static std::ostream &insertNumber(std::ostream &Out, const char *Text,
                                  size_t Prefix) {
  if ((Out.flags() & ios_base::adjustfield) != ios_base::internal)
    return Out << Text;
  Out.width(Out.width() - Prefix);
  return Out.write(Text, Prefix) << Text + Prefix;
}

template <typename T>
static std::ostream &insertInteger(std::ostream &Out, T Value) {
  auto Has = [&](ios_base::fmtflags Flag) { return bool(Out.flags() & Flag); };
  ios_base::fmtflags Base = Out.flags() & ios_base::basefield;
  char Format[] = "%0lld", Text[32];
  if (Base == ios_base::hex || Base == ios_base::oct) {
    Format[1] = Has(ios_base::showbase) ? '#' : '0';
    Format[4] = Base == ios_base::oct      ? 'o'
                : Has(ios_base::uppercase) ? 'X'
                                           : 'x';
  } else if (std::is_unsigned_v<T>) {
    Format[4] = 'u';
  } else if (Has(ios_base::showpos)) {
    Format[1] = '+';
  }
  std::snprintf(Text, sizeof(Text), Format, static_cast<long long>(Value));
  return insertNumber(Out, Text,
                      Text[0] < '0'            ? 1
                      : (Text[1] | ' ') == 'x' ? 2
                                               : 0);
}

template <typename T>
static std::ostream &insertFloat(std::ostream &Out, T Value) {
  auto Has = [&](ios_base::fmtflags Flag) { return bool(Out.flags() & Flag); };
  if (Has(ios_base::fixed) && Has(ios_base::scientific))
    __dissent_unsupported("std::hexfloat is not modelled");
  char Format[8], Text[512];
  std::snprintf(Format, sizeof(Format), "%%%s%s.*%s%c",
                Has(ios_base::showpos) ? "+" : "",
                Has(ios_base::showpoint) ? "#" : "", sizeof(T) > 8 ? "L" : "",
                Has(ios_base::fixed) ? 'f'
                                     : (Has(ios_base::scientific)
                                            ? "eE"
                                            : "gG")[Has(ios_base::uppercase)]);
  int Precision = Out.precision() < 0 ? 6 : Out.precision();
  if (std::snprintf(Text, sizeof(Text), Format, Precision, Value) >=
      int(sizeof(Text)))
    __dissent_unsupported("a stream prints a very long number");
  return insertNumber(Out, Text, Text[0] < '0');
}

#define DEFINE_INSERT(Type, How)                                               \
  template <> template <> std::ostream &std::ostream::_M_insert(Type Value) {  \
    return How(*this, Value);                                                  \
  }

DEFINE_INSERT(long, insertInteger)
DEFINE_INSERT(unsigned long, insertInteger)
DEFINE_INSERT(long long, insertInteger)
DEFINE_INSERT(unsigned long long, insertInteger)
DEFINE_INSERT(double, insertFloat)
DEFINE_INSERT(long double, insertFloat)

template <> template <> std::ostream &std::ostream::_M_insert(bool Value) {
  return flags() & boolalpha ? *this << (Value ? "true" : "false")
                             : _M_insert(long(Value));
}

/// Reads up to \p Limit characters while \p Takes them, and gives the next one.
template <typename Test>
static int readWhile(std::istream &In, std::string &Into, Test Takes,
                     size_t Limit = std::string::npos) {
  int Next = In.rdbuf()->sgetc();
  for (; Next != EOF && Into.size() < Limit && Takes(char(Next));
       Next = In.rdbuf()->snextc())
    Into += char(Next);
  if (Next == EOF)
    In.setstate(ios_base::eofbit);
  return Next;
}

template <typename T>
static std::istream &extractNumber(std::istream &In, T &Value) {
  constexpr bool IsFloat = std::is_floating_point_v<T>;
  if (!std::istream::sentry(In))
    return In;
  if ((In.flags() & ios_base::basefield) != ios_base::dec)
    __dissent_unsupported("a stream reads a number that is not decimal");
  std::string Text;
  readWhile(In, Text, [&](char Next) {
    if (Next == '+' || Next == '-')
      return Text.empty() || (Text.back() | ' ') == 'e';
    return (Next >= '0' && Next <= '9') ||
           (IsFloat && Text.find_first_of("eE") == Text.npos &&
            (Next == '.' ? Text.find('.') == Text.npos
                         : (Next | ' ') == 'e' &&
                               Text.find_first_of("0123456789") != Text.npos));
  });

  char *End = nullptr;
  int Before = errno;
  errno = 0;
  bool Fits = true;
  if constexpr (std::is_same_v<T, float>) {
    Value = std::strtof(Text.c_str(), &End);
  } else if constexpr (IsFloat) {
    Value = std::strtod(Text.c_str(), &End);
  } else {
    long long Wide = std::strtoll(Text.c_str(), &End, 10);
    Value = T(Wide);
    Fits = Value == Wide && (Wide >= 0 || std::is_signed_v<T>);
  }
  if (errno || !Fits)
    __dissent_unsupported("a stream reads a number that does not fit");
  errno = Before;
  if (Text.empty() || *End) {
    Value = 0;
    In.setstate(ios_base::failbit);
  }
  return In;
}

#define DEFINE_EXTRACT(Prefix, Name, Type)                                     \
  Prefix std::istream &std::istream::Name(Type &Value) {                       \
    return extractNumber(*this, Value);                                        \
  }

DEFINE_EXTRACT(template <>, operator>>, short)
DEFINE_EXTRACT(template <>, operator>>, int)
DEFINE_EXTRACT(template <> template <>, _M_extract, unsigned short)
DEFINE_EXTRACT(template <> template <>, _M_extract, unsigned)
DEFINE_EXTRACT(template <> template <>, _M_extract, long)
DEFINE_EXTRACT(template <> template <>, _M_extract, unsigned long)
DEFINE_EXTRACT(template <> template <>, _M_extract, long long)
DEFINE_EXTRACT(template <> template <>, _M_extract, unsigned long long)
DEFINE_EXTRACT(template <> template <>, _M_extract, float)
DEFINE_EXTRACT(template <> template <>, _M_extract, double)

// No facet is there for the templates of these to use.
#define DEFINE_MISSING(Stream, Name, Type)                                     \
  template <> template <> std::Stream &std::Stream::Name(Type) {               \
    __dissent_unsupported("a stream's use of " #Type " is not modelled");      \
  }

DEFINE_MISSING(ostream, _M_insert, const void *)
DEFINE_MISSING(istream, _M_extract, bool &)
DEFINE_MISSING(istream, _M_extract, long double &)
DEFINE_MISSING(istream, _M_extract, void *&)

template <> std::istream &std::operator>>(istream &In, string &Word) {
  if (istream::sentry(In, false)) {
    Word.clear();
    readWhile(
        In, Word,
        [](char Next) { return !Classic.Value.is(ctype_base::space, Next); },
        In.width() > 0 ? In.width() : string::npos);
    In.width(0);
    if (!Word.empty())
      return In;
  }
  In.setstate(ios_base::failbit);
  return In;
}

template <> std::istream &std::getline(istream &In, string &Line, char End) {
  if (istream::sentry(In, true)) {
    Line.clear();
    if (readWhile(In, Line, [&](char Next) { return Next != End; }) != EOF) {
      In.rdbuf()->sbumpc();
      return In;
    }
    if (!Line.empty())
      return In;
  }
  In.setstate(ios_base::failbit);
  return In;
}

template <>
std::streamsize std::__copy_streambufs_eof(streambuf *From, streambuf *To,
                                           bool &AtEnd) {
  streamsize Count = 0;
  int Next = From->sgetc();
  for (; Next != EOF && To->sputc(char(Next)) != EOF; Next = From->snextc())
    ++Count;
  AtEnd = Next == EOF;
  return Count;
}

template class std::basic_streambuf<char>;
template class std::basic_ios<char>;
template class std::basic_ostream<char>;
template class std::basic_istream<char>;
template class std::basic_iostream<char>;
template class std::basic_stringbuf<char>;
template class std::basic_ostringstream<char>;
template class std::basic_istringstream<char>;
template class std::basic_stringstream<char>;
template std::ostream &std::__ostream_insert(ostream &, const char *,
                                             streamsize);
template std::ostream &std::endl(ostream &);
template std::ostream &std::flush(ostream &);
template std::ostream &std::operator<<(ostream &, char);
template std::ostream &std::operator<<(ostream &, const char *);
template std::ostream &std::operator<<(ostream &, const string &);
template std::istream &std::ws(istream &);
template std::istream &std::operator>>(istream &, char &);
template std::istream &std::getline(istream &, string &);

// By their symbols, since <iostream> gives them the streams' own types.
[[clang::no_destroy]] Lasting<std::istream> In asm("_ZSt3cin");
[[clang::no_destroy]] Lasting<std::ostream> Out asm("_ZSt4cout");
[[clang::no_destroy]] Lasting<std::ostream> Errors asm("_ZSt4cerr");
[[clang::no_destroy]] Lasting<std::ostream> Log asm("_ZSt4clog");

[[gnu::constructor]] static void startStreams() {
  static std::ctype_base::mask Classes[256];
  for (char Space : {' ', '\t', '\n', '\v', '\f', '\r'})
    Classes[int(Space)] = std::ctype_base::space;
  Classic.Value._M_table = Classes;
  for (int Code = 0; Code < 256; ++Code)
    Classic.Value._M_widen[Code] = Classic.Value._M_narrow[Code] = char(Code);
  Classic.Value._M_widen_ok = Classic.Value._M_narrow_ok = 1;

  new (&In.Value) std::istream(new StdioBuffer(stdin));
  new (&Out.Value) std::ostream(new StdioBuffer(stdout));
  new (&Errors.Value) std::ostream(new StdioBuffer(stderr));
  new (&Log.Value) std::ostream(Errors.Value.rdbuf());
  In.Value.tie(&Out.Value);
  Errors.Value.tie(&Out.Value);
  Errors.Value.setf(ios_base::unitbuf);
}

#endif
