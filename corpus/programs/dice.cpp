#include <bitset>
#include <iostream>
#include <map>
#include <random>
#include <tuple>
int main() {
  std::mt19937 rng(42);
  std::uniform_int_distribution<int> die(1, 6);
  std::map<int, int> seen;
  std::bitset<13> any;
  for (int i = 0; i < 500; ++i) {
    int a = die(rng), b = die(rng);
    ++seen[a + b];
    any.set(a + b);
  }
  for (auto [sum, n] : seen)
    std::cout << sum << '\t' << std::string(n / 5, '#') << '\n';
  std::cout << any << ' ' << any.count() << '\n';
  try {
    any.test(13);
  } catch (const std::out_of_range &) {
    std::cout << "no such sum\n";
  }
}
