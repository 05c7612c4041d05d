#include <algorithm>
#include <iostream>
#include <numeric>
#include <string>
#include <vector>
struct Person {
  std::string name;
  int age;
};
std::ostream &operator<<(std::ostream &os, const Person &p) {
  return os << p.name << " (" << p.age << ")";
}
int main() {
  std::vector<Person> v;
  for (int i = 0; i < 40; ++i)
    v.push_back(
        {std::string(1 + i % 20, char('a' + i * 11 % 26)), i * 37 % 61});
  std::sort(v.begin(), v.end(),
            [](auto &a, auto &b) { return a.name < b.name; });
  std::stable_sort(v.begin(), v.end(),
                   [](auto &a, auto &b) { return a.age / 10 > b.age / 10; });
  v.erase(std::remove_if(v.begin(), v.end(),
                         [](auto &p) { return p.age % 3 == 0; }),
          v.end());
  for (auto &p : v)
    std::cout << p << "\n";
  std::cout << std::accumulate(v.begin(), v.end(), 0.0,
                               [](double s, auto &p) { return s + p.age; }) /
                   v.size()
            << "\n";
}
