#include <iostream>
#include <stdexcept>
#include <string>
class Overdrawn : public std::runtime_error {
public:
  int by;
  Overdrawn(int by)
      : std::runtime_error("overdrawn by " + std::to_string(by)), by(by) {}
};
class Account {
  int balance = 0;

public:
  void deposit(int n) {
    if (n <= 0)
      throw std::invalid_argument("not positive");
    balance += n;
  }
  void withdraw(int n) {
    if (n > balance)
      throw Overdrawn(n - balance);
    balance -= n;
  }
  ~Account() { std::cout << "closing with " << balance << "\n"; }
};
int main() {
  for (int n : {50, -1, 500})
    try {
      Account a;
      a.deposit(100);
      a.deposit(n < 0 ? n : 1);
      a.withdraw(n);
    } catch (const Overdrawn &e) {
      std::cout << e.what() << '\n';
    } catch (const std::exception &e) {
      std::cout << "error: " << e.what() << '\n';
    }
}
