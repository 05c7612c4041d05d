#include <iostream>
#include <map>
#include <sstream>
#include <string>
int main() {
  std::istringstream in(
      "the quick brown fox jumps over the lazy dog and the fox");
  std::map<std::string, int> counts;
  for (std::string word; in >> word;)
    ++counts[word];
  for (const auto &[word, n] : counts)
    std::cout << word << ": " << n << '\n';
}
