#include <functional>
#include <iostream>
#include <memory>
#include <set>
#include <vector>
struct Log {
  Log() { std::cout << "open\n"; }
  ~Log() { std::cout << "close\n"; }
  std::multiset<int> seen;
};
Log &log() {
  static Log one;
  return one;
}
struct Signal {
  std::vector<std::function<void(int)>> slots;
  void emit(int v) {
    for (auto &s : slots)
      s(v);
  }
};
int main() {
  Signal s;
  auto total = std::make_shared<int>(0);
  std::weak_ptr<int> weak = total;
  s.slots.push_back([weak](int v) {
    if (auto t = weak.lock())
      *t += v;
    else
      std::cout << "gone\n";
  });
  s.slots.push_back([](int v) { log().seen.insert(v % 3); });
  s.slots.emplace_back();
  for (int i = 1; i < 6; ++i)
    try {
      if (i == 5) {
        std::cout << *total << '\n';
        total.reset();
      }
      s.emit(i);
    } catch (const std::bad_function_call &e) {
      std::cout << e.what() << '\n';
    }
  std::cout << log().seen.count(1) << '\n';
}
