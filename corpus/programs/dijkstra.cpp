#include <cstdio>
#include <limits>
#include <queue>
#include <vector>
int main() {
  const int n = 40;
  std::vector<std::vector<std::pair<int, int>>> edges(n);
  for (int i = 0; i < n; ++i)
    for (int k = 1; k < 4; ++k)
      edges[i].emplace_back((i * 7 + k * k) % n, (i + k) % 9 + 1);
  std::vector<long> dist(n, std::numeric_limits<long>::max());
  std::priority_queue<std::pair<long, int>, std::vector<std::pair<long, int>>,
                      std::greater<>>
      todo;
  todo.push({dist[0] = 0, 0});
  while (!todo.empty()) {
    auto [d, u] = todo.top();
    todo.pop();
    if (d > dist[u])
      continue;
    for (auto [v, w] : edges[u])
      if (d + w < dist[v])
        todo.push({dist[v] = d + w, v});
  }
  for (long d : dist)
    std::printf("%ld ", d);
  std::puts("");
}
