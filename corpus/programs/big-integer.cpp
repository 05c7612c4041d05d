#include <algorithm>
#include <cstdint>
#include <iostream>
#include <string>
#include <vector>
struct Big {
  std::vector<uint32_t> d{1};
  Big &operator*=(uint32_t m) {
    uint64_t carry = 0;
    for (auto &x : d) {
      carry += uint64_t(x) * m;
      x = carry % 1000000000;
      carry /= 1000000000;
    }
    if (carry)
      d.push_back(carry);
    return *this;
  }
  std::string str() const {
    std::string s;
    for (auto it = d.rbegin(); it != d.rend(); ++it) {
      std::string part = std::to_string(*it);
      if (!s.empty())
        part.insert(0, 9 - part.size(), '0');
      s += part;
    }
    return s;
  }
};
int main() {
  Big f;
  for (uint32_t i = 2; i <= 100; ++i)
    f *= i;
  std::string s = f.str();
  std::cout << s << '\n'
            << s.size() - s.find_last_not_of('0') - 1 << ' '
            << std::count(s.begin(), s.end(), '9') << '\n';
  s.replace(s.find("93"), 2, "<93>");
  std::cout << s.substr(0, 12) << '\n';
}
