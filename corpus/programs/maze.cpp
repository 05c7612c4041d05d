#include <deque>
#include <iostream>
#include <map>
#include <string>
#include <vector>
int main() {
  std::vector<std::string> grid = {"S..#....", ".#.#.##.", ".#...#..",
                                   ".####.#.", "......#E"};
  using P = std::pair<int, int>;
  std::deque<P> todo{{0, 0}};
  std::map<P, P> from{{{0, 0}, {0, 0}}};
  while (!todo.empty()) {
    auto [r, c] = todo.front();
    todo.pop_front();
    for (P n : {P{r + 1, c}, P{r - 1, c}, P{r, c + 1}, P{r, c - 1}})
      if (n.first >= 0 && n.first < 5 && n.second >= 0 && n.second < 8 &&
          grid[n.first][n.second] != '#' && from.emplace(n, P{r, c}).second)
        todo.push_back(n);
  }
  for (P p{4, 7}; p != P{0, 0}; p = from.at(p))
    grid[p.first][p.second] = '*';
  for (auto &row : grid)
    std::cout << row << '\n';
}
