//===- Plots.cpp - A campaign's timeline as plots -------------------------===//

#include "triage/report/page/Plots.h"

#include "llvm/Support/Format.h"

#include <cmath>

using namespace dissent;

/// The edges of the plotted area, within the viewBox in Page.mustache.
static constexpr double Left = 60, Right = 344, Top = 12, Bottom = 176;

namespace {
struct Point {
  double Seconds, Value;
};

/// Runs from zero to a round number, and maps that to pixels.
class Axis {
public:
  Axis(double Most, double LeastStep, double From, double To)
      : From(From), To(To) {
    double Wanted = std::max(Most / 5, LeastStep);
    double Power = std::pow(10, std::floor(std::log10(Wanted)));
    for (double Factor : {10, 5, 2, 1})
      if (Factor == 10 || Factor * Power >= Wanted)
        Step = Factor * Power;
    Steps = std::max(1, int(std::ceil(Most / Step)));
  }

  std::string position(double Value) const {
    return formatv("{0:F1}", From + (To - From) * Value / (Step * Steps));
  }

  json::Array ticks() const {
    json::Array Ticks;
    for (int I = 0; I <= Steps; ++I)
      Ticks.push_back(
          json::Object{{"at", position(I * Step)}, {"label", label(I * Step)}});
    return Ticks;
  }

private:
  static std::string label(double Value) {
    for (auto [Suffix, Size] : {std::pair{"G", 1e9}, {"M", 1e6}, {"k", 1e3}})
      if (Value >= Size)
        return printed(format("%g%s", Value / Size, Suffix));
    return printed(format("%g", Value));
  }

  double From, To, Step = 1;
  int Steps = 1;
};
} // namespace

std::pair<StringRef, double> dissent::timeUnit(double Seconds) {
  if (Seconds >= 2 * 3600)
    return {"hours", 3600};
  if (Seconds >= 5 * 60)
    return {"minutes", 60};
  return {"seconds", 1};
}

static json::Object noPlot(StringRef Title, StringRef Why) {
  return json::Object{{"title", Title}, {"drawn", false}, {"why", Why}};
}

static json::Object plot(StringRef Title, StringRef Quantity, double LeastStep,
                         std::vector<Point> Points) {
  // stats.json may hold any number; these bounds also keep out NaN.
  auto Plausible = [](double Number) { return Number >= 0 && Number < 1e18; };
  erase_if(Points, [&](Point P) {
    return !Plausible(P.Seconds) || !Plausible(P.Value);
  });
  Point Most = {0, 0};
  for (Point P : Points)
    Most = {std::max(Most.Seconds, P.Seconds), std::max(Most.Value, P.Value)};
  if (Most.Seconds == 0)
    return noPlot(Title, "No samples yet");

  auto [Unit, UnitSeconds] = timeUnit(Most.Seconds);
  Axis X(Most.Seconds / UnitSeconds, 0.01, Left, Right);
  Axis Y(Most.Value, LeastStep, Bottom, Top);
  std::string Line;
  for (Point P : Points)
    Line +=
        X.position(P.Seconds / UnitSeconds) + "," + Y.position(P.Value) + " ";
  return json::Object{{"title", Title},       {"drawn", true},
                      {"unit", Unit},         {"quantity", Quantity},
                      {"x_ticks", X.ticks()}, {"y_ticks", Y.ticks()},
                      {"points", Line}};
}

json::Array dissent::describePlots(ArrayRef<Sample> Timeline) {
  std::vector<Point> Findings = {{0, 0}}, Blocks = {{0, 0}}, Rates;
  Sample Last;
  for (const Sample &S : Timeline) {
    Findings.push_back({S.CpuSeconds, Findings.back().Value});
    Findings.push_back({S.CpuSeconds, S.Findings});
    Blocks.push_back({S.CpuSeconds, S.Blocks});
    if (S.CpuSeconds <= Last.CpuSeconds)
      continue;
    // A rate holds for the whole span between two samples.
    double Rate =
        (S.Functions - Last.Functions) / (S.CpuSeconds - Last.CpuSeconds);
    Rates.push_back({Last.CpuSeconds, Rate});
    Rates.push_back({S.CpuSeconds, Rate});
    Last = S;
  }
  bool Measured = any_of(Blocks, [](Point P) { return P.Value != 0; });
  return json::Array{
      plot("Findings", "Findings", 1, Findings),
      plot("Throughput", "Functions per CPU second", 0.01, Rates),
      Measured ? plot("Coverage", "Blocks covered", 1, Blocks)
               : noPlot("Coverage", "Coverage was not measured")};
}
