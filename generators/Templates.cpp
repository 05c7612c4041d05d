//===- Templates.cpp - Instances of the C++ library's templates -----------===//
//
// Each file includes only the headers that it needs, and has one element type,
// so that Clang is done with it in a second or two.
//
//===----------------------------------------------------------------------===//

#include "generators/Templates.h"

using namespace dissent;

namespace {
struct Subject {
  /// These two have spaces between their words.
  StringLiteral Headers, Types;
  StringLiteral Parameters;
  /// The body of one function on each line.
  StringLiteral Bodies;
};
} // namespace

static constexpr StringLiteral
    Arrays = "T (&a)[12], T (&b)[12], T x, unsigned char count",
    Scalars = "T x, T y, T z, unsigned char count";

static constexpr Subject Subjects[] = {
    {"algorithm", "int8_t uint16_t int32_t uint64_t float", Arrays, R"(
return find(a, a + n, x) - a;
return find_if(a, a + n, [=](T v) { return v < x; }) - a;
return count_if(a, a + n, [=](T v) { return v > x; });
return mismatch(a, a + n, b).first - a;
return equal(a, a + n, b);
return lexicographical_compare(a, a + n, b, b + 7);
return min_element(a, a + n) - a;
auto r = minmax_element(a, a + n); return (r.first - a) * 16 + (r.second - a);
return lower_bound(a, a + n, x) - a;
auto r = equal_range(a, a + n, x); return r.second - r.first;
return adjacent_find(a, a + n) - a;
return search(a, a + n, b, b + 2) - a;
return search_n(a, a + n, 2, x) - a;
return is_sorted_until(a, a + n) - a;
return is_heap_until(a, a + n) - a;
return is_permutation(a, a + n % 5, b);
return all_of(a, a + n, [=](T v) { return v != x; });
return includes(a, a + n, b, b + 3);)"},
    {"algorithm", "uint8_t int16_t uint32_t int64_t double", Arrays, R"(
reverse(a, a + n);
rotate(a, a + n / 3, a + n);
return remove(a, a + n, x) - a;
return unique(a, a + n) - a;
return partition(a, a + n, [=](T v) { return v < x; }) - a;
replace_if(a, a + n, [=](T v) { return v < x; }, x);
swap_ranges(a, a + n, b);
fill_n(a, n, x);
copy_backward(a, a + n, a + 12);
return copy_if(a, a + n, b, [=](T v) { return v >= x; }) - b;
transform(a, a + n, b, b, [=](T v, T w) { return clamp(v, min(w, x), max(w, x)); });
merge(a, a + n / 2, a + 6, a + 12, b);
return set_difference(a, a + n / 2, a + 6, a + 12, b) - b;
make_heap(a, a + n);
push_heap(a, a + n + 1);
pop_heap(a, a + n + 1);
return next_permutation(a, a + n);
return shift_right(a, a + n, 2) - a;)"},
    {"numeric", "uint8_t int16_t int32_t uint64_t", Arrays, R"(
return accumulate(a, a + n, x);
return reduce(a, a + n, 0ULL);
return inner_product(a, a + n, b, 0U);
partial_sum(a, a + n, b, [](T v, T w) { return v ^ w; });
exclusive_scan(a, a + n, b, 0U);
adjacent_difference(a, a + n, b);
iota(a, a + n, x);
return gcd(a[0], x);
return lcm(T(a[0] % 100), T(x % 100));
return midpoint(a[0], x);
return midpoint(a + n, a + 3) - a;)"},
    {"bit bitset utility", "uint8_t uint16_t uint32_t uint64_t", Scalars, R"(
return rotl(x, count) ^ rotr(y, n);
return countl_one(x) + countr_zero(y);
return bit_ceil(T(x >> 1)) - bit_floor(y);
return has_single_bit(x) || bit_width(y) > n;
return popcount(T(x & ~y));
return cmp_less(make_signed_t<T>(x), y) + in_range<int8_t>(z);
return ((bitset<100>(x) << count % 100) >> n).count();
return (bitset<40>(x).flip(n) ^ bitset<40>(y)).to_ullong();
return (~bitset<70>(x) & (bitset<70>(y) << 9)).any();)"},
    {"algorithm compare limits optional tuple variant",
     "int8_t uint16_t int32_t uint64_t float", Scalars, R"(
return (tuple(x, y, n) <=> tuple(y, z, 3U)) < 0;
return pair(x, y) >= pair(z, x);
return minmax({x, y, z}).second;
return clamp(x, min(y, z), max(y, z));
optional<T> o; if (x < y) o = z; return o.value_or(y);
optional<T> o, p; if (n & 1) o = x; if (n & 2) p = y; o.swap(p); return o < p;
variant<T, char, double> v = x; if (n & 1) v = char(n); if (y < z) v = 0.5; return visit([](auto e) { return e > 0; }, v);
return is_lt(strong_order(x, y)) + is_eq(weak_order(y, z));)"},
    {"chrono", "int16_t int32_t int64_t", Scalars, R"(
using namespace chrono; year_month_day d{sys_days(days(x % 900000))}; return int(d.year()) * 512 + unsigned(d.month()) * 32 + unsigned(d.day());
using namespace chrono; return sys_days(year(x % 9000) / month(n + 1) / day(count % 28 + 1)).time_since_epoch().count();
using namespace chrono; return (weekday(sys_days(days(x % 900000))) + days(y % 99)).c_encoding();
using namespace chrono; return unsigned((year(x % 9000) / month(n + 1) / last).day());
using namespace chrono; return unsigned((year(x % 9000) / month(n + 1) + months(y % 999)).month());
using namespace chrono; return round<seconds>(duration<T, milli>(x / 4)).count();
using namespace chrono; return ceil<minutes>(duration<T>(x / 4)).count() - floor<hours>(duration<T>(y / 4)).count();)"},
    {"charconv string_view", "int8_t uint16_t int32_t uint64_t",
     "char (&a)[24], T x, unsigned char count", R"(
return to_chars(a, a + 2 * n, x).ptr - a;
return to_chars(a, a + 24, x, 16).ptr - a;
return to_chars(a, a + 24, x, 8).ptr - a;
return to_chars(a, a + 24, x, n + 2).ptr - a;
for (char &c : a) c = '0' + (c & 7); from_chars(a, a + n, x); return x;
for (char &c : a) c = '0' + (c & 1); from_chars(a, a + n, x, 2); return x;
return string_view(a, n).find(char(x));
return string_view(a, n).find_last_not_of("a\t ");
return string_view("while").compare(string_view(a, n)) > 0;
return string_view(a, n).ends_with("ab") || string_view(" \t\n").rfind(char(x)) == 1;)"},
    {"cmath complex", "float double", Scalars, R"(
return lerp(x, y, z);
return norm(complex<T>(x, y) + conj(complex<T>(z, x)));
return (complex<T>(x, y) * z - T(n)).imag();
return fpclassify(x) + 8 * signbit(y) + 16 * isnormal(z);
return islessgreater(x, y) || isunordered(y, z);
return fmin(fmax(x, y), copysign(z, x));
return isfinite(x) ? x - floor(x) : abs(y);)"}};

std::string dissent::chooseTemplateInstances(Choices &Random) {
  const Subject &Chosen = Subjects[Random.below(std::size(Subjects))];
  std::string Text = "#include <cstdint>\n";
  raw_string_ostream OS(Text);
  for (StringRef Header : split(Chosen.Headers, ' '))
    OS << "#include <" << Header << ">\n";
  OS << "using namespace std;\nusing T = "
     << Random.pick(to_vector(split(Chosen.Types, ' '))) << ";\n";
  unsigned Number = 0;
  for (StringRef Body : split(Chosen.Bodies.ltrim(), '\n'))
    OS << "extern \"C\" auto t" << Number++ << '(' << Chosen.Parameters
       << ") { unsigned n = count % 12; " << Body << " }\n";
  return Text;
}
