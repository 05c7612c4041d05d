#include <array>
#include <cmath>
#include <iostream>
#include <stdexcept>
#include <vector>
class Matrix {
  size_t n;
  std::vector<double> a;

public:
  Matrix(size_t n) : n(n), a(n * n) {}
  double &operator()(size_t i, size_t j) { return a.at(i * n + j); }
  double determinant() {
    double d = 1;
    for (size_t c = 0; c < n; ++c) {
      size_t p = c;
      for (size_t r = c; r < n; ++r)
        if (std::fabs((*this)(r, c)) > std::fabs((*this)(p, c)))
          p = r;
      if ((*this)(p, c) == 0)
        throw std::runtime_error("singular");
      if (p != c) {
        d = -d;
        for (size_t j = 0; j < n; ++j)
          std::swap((*this)(p, j), (*this)(c, j));
      }
      d *= (*this)(c, c);
      for (size_t r = c + 1; r < n; ++r) {
        double f = (*this)(r, c) / (*this)(c, c);
        for (size_t j = c; j < n; ++j) {
          double t = f * (*this)(c, j);
          (*this)(r, j) -= t;
        }
      }
    }
    return d;
  }
};
int main() {
  Matrix m(5);
  for (size_t i = 0; i < 5; ++i)
    for (size_t j = 0; j < 5; ++j)
      m(i, j) = std::sqrt(double(i * i + 3 * j + (i == j)));
  std::cout << m.determinant() << '\n';
  try {
    Matrix(2).determinant();
  } catch (std::exception &e) {
    std::cout << e.what() << '\n';
  }
  try {
    m(5, 0) = 1;
  } catch (std::out_of_range &e) {
    std::cout << e.what() << '\n';
  }
}
