#include <any>
#include <iostream>
#include <memory>
#include <stack>
#include <string_view>
#include <unordered_set>
struct State {
  virtual ~State() = default;
  virtual std::unique_ptr<State> next(char) = 0;
  virtual std::string_view name() const = 0;
};
struct Idle : State {
  std::unique_ptr<State> next(char c) override;
  std::string_view name() const override { return "idle"; }
};
struct Busy : State {
  std::stack<char> open;
  std::string_view name() const override { return "busy"; }
  std::unique_ptr<State> next(char c) override {
    if (c == '(')
      open.push(c);
    else if (c == ')') {
      if (open.empty())
        return std::make_unique<Idle>();
      open.pop();
    }
    return nullptr;
  }
};
std::unique_ptr<State> Idle::next(char c) {
  if (c == ')')
    throw std::any(c);
  return c == '(' ? std::make_unique<Busy>() : nullptr;
}
int main() {
  std::unique_ptr<State> s = std::make_unique<Idle>();
  std::unordered_set<char> letters;
  try {
    for (char c : std::string_view("a(b(c))d(e))")) {
      letters.insert(c);
      if (auto n = s->next(c)) {
        s = std::move(n);
        std::cout << s->name() << ' ';
      }
    }
  } catch (const std::any &a) {
    std::cout << "stray " << std::any_cast<char>(a);
  }
  std::cout << ' ' << letters.size() << std::endl;
}
