//===- Hierarchies.cpp - Virtual calls over two files ---------------------===//
//
// Under LTO, a call is bound to its one target, or replaced by a constant that
// lies beside the vtable, and functions that no call can reach are dropped. So
// most methods here return constants, and only some classes have objects.
//
//===----------------------------------------------------------------------===//

#include "generators/lowering/Lowering.h"

using namespace dissent;

static constexpr unsigned Methods = 4;
static constexpr StringLiteral ResultTypes[] = {"bool", "char", "int", "long"};

namespace {
/// What a method gives: Number, plus its argument if it Adds.
struct Answer {
  int Number = 0;
  bool Adds = false, IsPure = false;

  int on(int Argument) const { return Number + (Adds ? Argument : 0); }
};

struct Class {
  /// Whether others derive from it virtually.
  bool IsShared;
  /// For itself and each ancestor: the way there, from the nearest virtual
  /// base. With just one way to each, no conversion is ambiguous.
  std::map<size_t, std::string> Ways;
  std::array<std::optional<Answer>, Methods> Answers;

  bool isAbstract() const {
    return any_of(Answers, [](auto &Own) { return Own && Own->IsPure; });
  }
};

class HierarchyWriter {
public:
  explicit HierarchyWriter(Choices &Random) : Random(Random) {}
  std::string write();

private:
  bool derive(Class &New, size_t Base);
  void addClass();
  std::string define(Class &New, unsigned Method);
  /// A test that a call on \p Object, as a \p Base, goes where \p Real has it.
  std::string testCall(StringRef Object, size_t Base, const Class &Real);
  /// Declares a function, and defines it in either file.
  void addFunction(const Twine &Head, const Twine &Body);
  std::string &anyUnit() { return Units[Random.below(2)]; }

  Choices &Random;
  std::vector<Class> Classes;
  std::array<StringRef, Methods> Types;
  std::string Header;
  std::array<std::string, 2> Units;
  unsigned Names = 0;
};
} // namespace

bool HierarchyWriter::derive(Class &New, size_t Base) {
  std::map<size_t, std::string> Ways = New.Ways;
  if (Ways.contains(Base))
    return false;
  for (auto [Ancestor, Way] : Classes[Base].Ways) {
    if (!Way.starts_with('v'))
      Way = (Classes[Base].IsShared ? "v" : "n") + utostr(Base) + Way;
    if (Ways.try_emplace(Ancestor, Way).first->second != Way)
      return false;
  }
  New.Ways = std::move(Ways);
  return true;
}

void HierarchyWriter::addFunction(const Twine &Head, const Twine &Body) {
  Header += (Head + ";\n").str();
  anyUnit() += ((Random.chance(70) ? "__attribute__((noinline)) " : "") + Head +
                " { " + Body + " }\n")
                   .str();
}

std::string HierarchyWriter::define(Class &New, unsigned Method) {
  std::string Head = formatv(" virtual {0} m{1}(int x)", Types[Method], Method);
  Answer &Own = New.Answers[Method].emplace();
  if ((Own.IsPure = Random.chance(10)))
    return Head + " = 0;";
  bool IsTruth = Types[Method] == "bool";
  Own.Number =
      IsTruth ? Random.pick({0, 0, 1}) : Random.pick({1, 1, 7, 42, 99});
  std::string Result = itostr(Own.Number), Name = utostr(Classes.size());
  if ((Own.Adds = !IsTruth && Random.chance(25)))
    Result += " + x";
  // The field is right only if `this` has been adjusted.
  if (Random.chance(25))
    Result += " + f" + Name + " - " + Name;
  if (Random.chance(50))
    return Head + " { return " + Result + "; }";
  anyUnit() += formatv("{0} C{1}::m{2}(int x) {{ return {3}; }\n",
                       Types[Method], Name, Method, Result);
  return Head + ";";
}

std::string HierarchyWriter::testCall(StringRef Object, size_t Base,
                                      const Class &Real) {
  unsigned Method = Random.below(Methods), Argument = Random.below(3);
  if (!Classes[Base].Answers[Method] || Real.Answers[Method]->IsPure)
    return "";
  std::string Name = "call" + utostr(Names++),
              Given = Random.chance(70) ? utostr(Argument) : "x";
  addFunction(
      formatv("{0} {1}(C{2} *p, int x)", Types[Method], Name, Base),
      Random.chance(15)
          ? formatv("auto volatile m = &C{0}::m{1}; return (p->*m)({2});", Base,
                    Method, Given)
                .str()
          : formatv("return p->m{0}({1});", Method, Given).str());
  return formatv(" Faults += {0}({1}, {2}) != {3};", Name, Object, Argument,
                 Real.Answers[Method]->on(int(Argument)));
}

void HierarchyWriter::addClass() {
  size_t Own = Classes.size();
  Class New{.IsShared = Random.chance(25), .Ways = {{Own, ""}}};
  std::vector<std::string> Bases;
  std::array<unsigned, Methods> Inherited{};
  for (int Left = Own ? Random.pick({0, 1, 1, 1, 2, 2, 3}) : 0; Left; --Left) {
    size_t Base = Random.below(Own);
    if (!derive(New, Base))
      continue;
    Bases.push_back((Classes[Base].IsShared ? "virtual C" : "C") +
                    utostr(Base));
    for (auto [Method, Its] : enumerate(Classes[Base].Answers))
      if (Its && !Inherited[Method]++)
        New.Answers[Method] = Its;
  }
  std::string Body = formatv(" long f{0} = {0}; C{0}(); virtual ~C{0}() {{ "
                             "--Live; }",
                             Own);
  // What two bases have needs a final overrider.
  for (unsigned Method : seq(Methods))
    if (Inherited[Method] > 1 || Random.chance(40))
      Body += define(New, Method);
  Header += formatv("struct C{0}{1}{2} {{{3} };\n", Own,
                    Bases.empty() ? "" : " : ", join(Bases, ", "), Body);
  Classes.push_back(New);
  // While it is being made, an object has this class and no later one.
  std::string Test =
      Random.chance(25)
          ? testCall("this", Random.pick(to_vector(make_first_range(New.Ways))),
                     New)
          : "";
  anyUnit() += formatv("C{0}::C{0}() {{ ++Live;{1} }\n", Own, Test);
}

std::string HierarchyWriter::write() {
  for (StringRef &Type : Types)
    Type = Random.pick(ResultTypes);
  for (int64_t Left = Random.between(2, 7); Left; --Left)
    addClass();
  std::string Main;
  for (int64_t Left = Random.between(2, 6); Left; --Left) {
    size_t Own = Random.below(Classes.size());
    const Class &Real = Classes[Own];
    if (Real.isAbstract())
      continue;
    size_t Base = Random.pick(to_vector(make_first_range(Real.Ways))),
           Other = Random.below(Classes.size());
    std::string Name = "make" + utostr(Names++);
    addFunction(formatv("C{0} *{1}()", Base, Name),
                formatv("return new C{0};", Own));
    Main += formatv("  {{ C{0} *volatile p = {1}();", Base, Name);
    for (int Calls = 4; Calls; --Calls)
      Main += testCall("p", Base, Real);
    if (Random.chance(40))
      Main += formatv(Real.Ways.contains(Other)
                          ? " Faults += dynamic_cast<C{0} *>(p)->f{0} != {0};"
                          : " Faults += !!dynamic_cast<C{0} *>(p);",
                      Other);
    Main += " delete p; }\n";
  }
  return "extern int Faults, Live;\n" + Header +
         inTwoUnits("int Faults, Live;\n" + Units[0] + "int main() {\n" + Main +
                        "  return Faults || Live;\n}\n",
                    Units[1]);
}

std::string dissent::writeHierarchies(Choices &Random) {
  return HierarchyWriter(Random).write();
}
