#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <variant>
#include <vector>
struct Value;
using Array = std::vector<Value>;
struct Value {
  std::variant<std::nullptr_t, bool, double, std::string, Array> v;
};
struct Printer {
  std::ostream &os;
  void operator()(std::nullptr_t) { os << "null"; }
  void operator()(bool b) { os << std::boolalpha << b; }
  void operator()(double d) { os << d; }
  void operator()(const std::string &s) { os << '"' << s << '"'; }
  void operator()(const Array &a) {
    os << '[';
    const char *sep = "";
    for (auto &e : a) {
      os << sep;
      std::visit(*this, e.v);
      sep = ", ";
    }
    os << ']';
  }
};
int main() {
  Value doc{Array{{nullptr},
                  {true},
                  {2.5},
                  {std::string("a rather long piece of text")},
                  {Array{{1e10}, {-0.125}}}}};
  std::ostringstream out;
  std::visit(Printer{out}, doc.v);
  std::cout << out.str() << '\n';
  try {
    std::cout << std::get<double>(doc.v);
  } catch (const std::bad_variant_access &) {
    std::cout << "not a number\n";
  }
}
