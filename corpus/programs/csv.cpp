#include <iomanip>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>
int main() {
  std::stringstream in;
  in << "apple,3,0.5\nbanana,12,0.25\ncherry,many,2\n";
  double total = 0;
  for (std::string line; std::getline(in, line);) {
    std::vector<std::string> cells;
    std::istringstream row(line);
    for (std::string cell; std::getline(row, cell, ',');)
      cells.push_back(cell);
    try {
      double cost = std::stoi(cells[1]) * std::stod(cells[2]);
      total += cost;
      std::cout << std::left << std::setfill('.') << std::setw(10) << cells[0]
                << std::right << std::setw(6) << cost << ' ' << std::hex
                << std::showbase << std::stoi(cells[1]) << std::dec << '\n';
    } catch (const std::invalid_argument &) {
      std::cerr << "bad row: " << line << '\n';
    }
  }
  std::cout << "total " << total << '\n';
}
