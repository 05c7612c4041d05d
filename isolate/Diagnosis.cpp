//===- Diagnosis.cpp - Showing the application wrong ----------------------===//

#include "isolate/Diagnosis.h"
#include "program/Files.h"
#include "toolchain/ObjectCode.h"
#include "llvm/Demangle/Demangle.h"

using namespace dissent;

/// What the units' objects leave to libraries. Bitcode has no object of its own
/// until it has been compiled at -O0 or by the baseline.
static Flags findLibraryCalls(const Workspace &Space) {
  std::set<std::string> Wanted, Defined;
  for (const Unit &Each : Space.units())
    for (const std::string &Path : listFolder(Each.Path, /*Recursive=*/true))
      if (is_contained({Unoptimized, ByBaseline}, sys::path::stem(Path))) {
        std::string Object = require(readFile(Path));
        for (const std::string &Name : symbolsIn(Object, /*Defined=*/true))
          Defined.insert(Name);
        for (const std::string &Name : symbolsIn(Object, /*Defined=*/false))
          Wanted.insert(Name);
      }
  Flags Called;
  std::ranges::set_difference(Wanted, Defined, std::back_inserter(Called));
  return Called;
}

bool dissent::trapsIn(Application &App, ArrayRef<Unit> Suspects) {
  if (Suspects.front().Is != Unit::Source)
    return false;
  for (const Unit &Each : Suspects)
    Each.setWay(Trapping);
  return expectedToOptional(App.fails("with traps")).value_or(false);
}

Expected<bool> dissent::diagnose(Application &App, const Workspace &Space,
                                 ArrayRef<Unit> Suspects,
                                 const Flags &Functions,
                                 function_ref<void(const Twine &)> Say) {
  if (is_contained(map_range(Space.units(), std::mem_fn(&Unit::Is)),
                   Unit::Crate)) {
    Say("No sanitizer is tried on Rust. If it has unsafe code, try Miri.");
    return false;
  }
  // A search that was cut off may have left no failure to cure.
  for (const Unit &Each : Suspects)
    Each.setWay(AsBuilt);
  if (!Suspects.empty() &&
      !expectedToOptional(App.fails("again")).value_or(false))
    Suspects = {};
  // A build with sanitizers undoes the bisection, so the cures come first.
  Flags Called = findLibraryCalls(Space);
  SmallVector<const SanitizerSet *> Sets;
  for (const SanitizerSet &Set : SanitizerSets) {
    bool Counts = Set.isSureOf(Called);
    if (!Counts && !Suspects.empty()) {
      for (const Unit &Each : Suspects)
        Each.setWay(Set.Cure);
      Counts = !expectedToOptional(App.failsSteadily("with " + Set.Cure))
                    .value_or(true);
      Say((Counts ? "It passes with " : "It still fails with ") + Set.Cure +
          ".");
    }
    if (Counts)
      Sets.push_back(&Set);
  }

  // A large program may have harmless reports too.
  auto Distance = [&](const SanitizerReport &Each) {
    StringRef Text = Each.Text;
    if (any_of(Functions, [&](StringRef Name) {
          return Text.contains(" in " + demangle(Name) + " ");
        }))
      return 0;
    return any_of(Suspects,
                  [&](const Unit &Own) {
                    return Text.contains(
                        sys::path::filename(Own.source()).str() + ":");
                  })
               ? 1
               : 2;
  };
  for (const SanitizerSet *Set : Sets) {
    std::vector<SanitizerReport> Reports;
    if (Error E = App.sanitize(*Set).moveInto(Reports)) {
      if (App.secondsLeft() <= 0 || interrupted())
        return E;
      Say("No sanitizer has looked: " + toString(std::move(E)) + ".");
      continue;
    }
    bool IsSure = Set->isSureOf(Called);
    erase_if(Reports,
             [&](auto &Each) { return !IsSure && Distance(Each) == 2; });
    if (Reports.empty()) {
      Say("With " + Set->Option + ", nothing is reported" +
          (IsSure ? "." : " there."));
      continue;
    }
    sort(Reports, [&](auto &A, auto &B) {
      return std::pair(Distance(A), A.Place) < std::pair(Distance(B), B.Place);
    });
    Say("The application has undefined behaviour" +
        Twine(!Suspects.empty() && Distance(Reports.front()) == 2
                  ? ", though not in that file"
                  : "") +
        ":");
    StringSet<> Shown;
    for (const SanitizerReport &Each : Reports)
      if (Shown.size() < 5 && Shown.insert(Each.Place).second)
        Say("  " + (Each.Place.empty() ? "(no line is known)" : Each.Place) +
            ": " + Each.What);
    Say("Mend that first" +
        (IsSure ? "" : ", or build with " + Set->Cure.str()) +
        ". The sanitizer's own words are in " + Space.file("reports") + ".");
    return true;
  }
  return false;
}
