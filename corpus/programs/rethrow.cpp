#include <exception>
#include <iostream>
#include <stdexcept>
#include <string>
struct Guard {
  std::string name;
  ~Guard() {
    std::cout << name
              << (std::uncaught_exceptions() ? " unwinds\n" : " ends\n");
  }
};
void inner(int k) {
  Guard g{"inner"};
  if (k == 0)
    throw 42;
  if (k == 1)
    throw "text";
  if (k == 2)
    throw std::string("object");
}
void outer(int k) {
  Guard g{"outer"};
  try {
    inner(k);
  } catch (int &n) {
    ++n;
    throw;
  } catch (const char *s) {
    throw std::runtime_error(s);
  }
}
int main() {
  std::exception_ptr saved;
  for (int k = 0; k < 4; ++k)
    try {
      outer(k);
    } catch (int n) {
      std::cout << n << '\n';
    } catch (const std::exception &e) {
      std::cout << e.what() << '\n';
    } catch (...) {
      saved = std::current_exception();
    }
  try {
    std::rethrow_exception(saved);
  } catch (const std::string &s) {
    std::cout << s << '\n';
  }
}
