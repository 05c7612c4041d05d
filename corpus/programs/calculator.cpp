#include <cctype>
#include <iostream>
#include <memory>
#include <stdexcept>
#include <string>
struct Node {
  virtual ~Node() {}
  virtual long eval() const = 0;
};
using Ptr = std::shared_ptr<Node>;
struct Num : Node {
  long v;
  Num(long v) : v(v) {}
  long eval() const override { return v; }
};
struct Bin : Node {
  char op;
  Ptr a, b;
  Bin(char op, Ptr a, Ptr b) : op(op), a(a), b(b) {}
  long eval() const override {
    long x = a->eval(), y = b->eval();
    if (op == '/' && !y)
      throw std::domain_error("division by zero");
    return op == '+' ? x + y : op == '-' ? x - y : op == '*' ? x * y : x / y;
  }
};
struct Parser {
  std::string s;
  size_t p = 0;
  Ptr atom() {
    if (s.at(p) == '(') {
      ++p;
      Ptr e = sum();
      ++p;
      return e;
    }
    size_t n;
    long v = std::stol(s.substr(p), &n);
    p += n;
    return std::make_shared<Num>(v);
  }
  Ptr product() {
    Ptr a = atom();
    while (p < s.size() && (s[p] == '*' || s[p] == '/')) {
      char op = s[p++];
      a = std::make_shared<Bin>(op, a, atom());
    }
    return a;
  }
  Ptr sum() {
    Ptr a = product();
    while (p < s.size() && (s[p] == '+' || s[p] == '-')) {
      char op = s[p++];
      a = std::make_shared<Bin>(op, a, product());
    }
    return a;
  }
};
int main() {
  for (const char *text : {"1+2*3", "(4+5)*(6-2)/3", "7/(3-3)", "2*", "x"})
    try {
      std::cout << text << " = " << Parser{text}.sum()->eval() << '\n';
    } catch (const std::logic_error &e) {
      std::cout << e.what() << '\n';
    }
}
