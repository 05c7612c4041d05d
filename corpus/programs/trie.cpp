#include <algorithm>
#include <array>
#include <iostream>
#include <iterator>
#include <memory>
#include <string>
#include <vector>
template <class T> class Trie {
  struct Node {
    std::array<std::unique_ptr<Node>, 26> next;
    bool end = false;
    T value{};
  } root;
  static void walk(const Node &n, std::string &word,
                   std::vector<std::string> &out) {
    if (n.end)
      out.push_back(word + "=" + std::to_string(n.value));
    for (int c = 0; c < 26; ++c)
      if (n.next[c]) {
        word.push_back(char('a' + c));
        walk(*n.next[c], word, out);
        word.pop_back();
      }
  }

public:
  T &operator[](const std::string &word) {
    Node *n = &root;
    for (char c : word) {
      auto &slot = n->next.at(c - 'a');
      if (!slot)
        slot.reset(new Node);
      n = slot.get();
    }
    n->end = true;
    return n->value;
  }
  std::vector<std::string> all() const {
    std::vector<std::string> out;
    std::string word;
    walk(root, word, out);
    return out;
  }
};
int main() {
  Trie<unsigned> t;
  for (auto w : {"tea", "ten", "to", "inn", "tea", "in", "Oops"})
    try {
      ++t[w];
    } catch (std::out_of_range &) {
      std::cout << "skipped " << w << '\n';
    }
  auto all = t.all();
  std::copy(all.begin(), all.end(),
            std::ostream_iterator<std::string>(std::cout, "\n"));
}
