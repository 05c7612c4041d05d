#include <atomic>
#include <iostream>
#include <mutex>
#include <thread>
#include <vector>
int main() {
  std::mutex m;
  long sum = 0;
  std::atomic<int> done{0};
  std::vector<std::thread> pool;
  for (int t = 0; t < 3; ++t)
    pool.emplace_back([&, t] {
      for (int i = 0; i < 1000; ++i) {
        std::lock_guard<std::mutex> lock(m);
        sum += t * i;
      }
      ++done;
    });
  for (auto &t : pool)
    t.join();
  std::cout << sum << ' ' << done << '\n';
}
