#include <iomanip>
#include <iostream>
#include <memory>
#include <vector>
struct Shape {
  virtual ~Shape() = default;
  virtual double area() const = 0;
  virtual std::string name() const = 0;
};
struct Circle : Shape {
  double r;
  explicit Circle(double r) : r(r) {}
  double area() const override { return 3.14159 * r * r; }
  std::string name() const override { return "circle"; }
};
struct Box : Shape {
  double w, h;
  Box(double w, double h) : w(w), h(h) {}
  double area() const override { return w * h; }
  std::string name() const override { return "box"; }
};
int main() {
  std::vector<std::unique_ptr<Shape>> all;
  all.push_back(std::make_unique<Circle>(2));
  all.push_back(std::make_unique<Box>(3, 4.5));
  for (auto &s : all)
    std::cout << std::setw(8) << s->name() << ' ' << std::fixed
              << std::setprecision(2) << s->area()
              << (dynamic_cast<Circle *>(s.get()) ? " round" : "") << std::endl;
}
