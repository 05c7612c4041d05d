#include <iostream>
#include <list>
#include <optional>
#include <string>
#include <unordered_map>
class Cache {
  std::size_t size;
  std::list<std::pair<std::string, int>> items;
  std::unordered_map<std::string, decltype(items)::iterator> index;

public:
  explicit Cache(std::size_t size) : size(size) {}
  std::optional<int> get(const std::string &k) {
    auto it = index.find(k);
    if (it == index.end())
      return {};
    items.splice(items.begin(), items, it->second);
    return it->second->second;
  }
  void put(const std::string &k, int v) {
    items.emplace_front(k, v);
    index[k] = items.begin();
    if (items.size() > size) {
      index.erase(items.back().first);
      items.pop_back();
    }
  }
};
int main() {
  Cache c(20);
  int hits = 0;
  for (int i = 0; i < 200; ++i) {
    std::string k = "key" + std::to_string(i * i % 37);
    if (c.get(k))
      ++hits;
    else
      c.put(k, i);
  }
  std::cout << hits << ' ' << c.get("key1").value_or(-1) << '\n';
}
