#include <iostream>
#include <regex>
#include <string>
int main() {
  std::regex date(R"((\d{4})-(\d\d)-(\d\d))");
  std::string text = "from 2024-02-29 to 2025-12-31";
  for (std::sregex_iterator it(text.begin(), text.end(), date), end; it != end;
       ++it)
    std::cout << (*it)[3] << '/' << (*it)[2] << '\n';
  try {
    std::regex bad("(a");
  } catch (const std::regex_error &) {
    std::cout << "bad pattern\n";
  }
}
