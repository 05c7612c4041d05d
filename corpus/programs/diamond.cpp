#include <iostream>
#include <typeinfo>
struct Device {
  int id;
  Device(int id = 0) : id(id) {}
  virtual ~Device() { std::cout << "~Device" << id << '\n'; }
  virtual void show() { std::cout << "device\n"; }
};
struct Scanner : virtual Device {
  int dpi = 300;
  void show() override { std::cout << "scan " << dpi << '\n'; }
};
struct Printer : virtual Device {
  int ppm = 20;
};
struct Copier : Scanner, Printer {
  Copier() : Device(7) {}
  void show() override {
    Scanner::show();
    std::cout << "print " << ppm << '\n';
  }
};
int main() {
  Printer *p = new Copier;
  p->show();
  if (auto *s = dynamic_cast<Scanner *>(p))
    std::cout << s->dpi << ' ' << typeid(*s).name() << '\n';
  Printer plain;
  try {
    dynamic_cast<Scanner &>(static_cast<Device &>(plain)).show();
  } catch (const std::bad_cast &e) {
    std::cout << e.what() << '\n';
  }
  void (Device::*method)() = &Device::show;
  (plain.*method)();
  delete p;
}
