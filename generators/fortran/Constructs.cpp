//===- Constructs.cpp - Names for what a test uses ------------------------===//

#include "generators/fortran/Builtins.h"
#include "generators/fortran/Evaluator.h"
#include "generators/fortran/Fortran.h"

using namespace dissent;
using namespace dissent::fortran;

using Constructs = std::set<std::string>;

static const char *constructOf(DataType Ty) {
  switch (Ty) {
  case DataType::Real:
    return "real";
  case DataType::Character:
    return "character";
  case DataType::Record:
    return "derived-type";
  case DataType::Box:
    return "allocatable-component";
  case DataType::Unlimited:
    return "polymorphic";
  default:
    return "";
  }
}

static const char *constructOf(Storage Kept) {
  switch (Kept) {
  case Storage::Allocatable:
    return "allocatable";
  case Storage::Pointer:
    return "pointer";
  case Storage::Contiguous:
    return "contiguous";
  case Storage::ByValue:
    return "value";
  default:
    return "";
  }
}

static void addDeclaration(const Declaration &Decl, Constructs &Found) {
  Found.insert(constructOf(Decl.Ty));
  Found.insert(constructOf(Decl.Kept));
  if (any_of(Decl.Lower, [](int64_t Bound) { return Bound != 1; }))
    Found.insert("lower-bound");
  if (!Decl.Partner.empty())
    Found.insert("equivalence");
}

static std::string builtinConstruct(const Node &N) {
  const Builtin &Row = builtinNamed(N.Name);
  if (Row.isParentheses())
    return "parentheses";
  // Which arithmetic it is hardly ever matters to a bug.
  if (Row.Shaped == Form::Elemental &&
      Row.Accepts.front() <= DataType::Logical && !Row.takes(Role::Mask))
    return "";
  SmallVector<StringRef> Options;
  for (auto [Formal, Kid] : zip(Row.Parameters, N.Kids))
    if (Kid.isPresent() && Formal.IsOptional)
      Options.push_back(Formal.Keyword);
  if (Row.Binds == Precedence::Concatenation)
    return "concatenation";
  return Options.empty() ? N.Name : N.Name + "[" + join(Options, ",") + "]";
}

/// Empty for what is too common to tell bugs apart.
static std::string constructOf(const Node &N) {
  switch (N.Is) {
  case Op::Builtin:
    return builtinConstruct(N);
  case Op::Substring:
    return "substring";
  case Op::Component:
    return "component";
  case Op::Constructor:
    return "constructor";
  case Op::Structure:
    return "structure-constructor";
  case Op::ImpliedDo:
    return "implied-do";
  case Op::Function:
    return "function";
  case Op::Elemental:
    return "elemental";
  case Op::Where:
    return N.Kids.size() > 1 ? "elsewhere" : "where";
  case Op::Forall:
    return N.head().back().isPresent() ? "forall[mask]" : "forall";
  case Op::Concurrent:
    return "do-concurrent";
  case Op::Do:
    return "do";
  case Op::Associate:
    return "associate";
  case Op::SelectType:
    return "select-type";
  case Op::Call:
    return "call";
  default:
    return "";
  }
}

Constructs fortran::constructsOf(const Test &T) {
  Outcome Seen = evaluate(*T, {nullptr, true});
  Constructs Found;
  for (const Declaration &Decl : T->Variables)
    addDeclaration(Decl, Found);
  auto IsVector = [&](const Node &Subscript) {
    return Seen.Values.lookup(&Subscript).rank() == 1;
  };
  auto Visit = [&](auto &Self, const Node &N) -> void {
    if (auto Value = Seen.Values.find(&N);
        Value != Seen.Values.end() && Value->second.Elements.empty())
      Found.insert("zero-size");
    if (N.Is == Op::Fill || isConstant(N))
      return;
    Found.insert(constructOf(N));
    addDeclaration(N.Decl, Found);
    if ((N.Is == Op::Section || N.Is == Op::Component) &&
        any_of(drop_begin(N.Kids), IsVector))
      Found.insert("vector-subscript");
    if (N.Is == Op::Triplet &&
        contains(N, [](const Node &Part) { return Part.Is == Op::Section; }))
      Found.insert("indirect-triplet");
    for (const Node &Kid : N.Kids)
      Self(Self, Kid);
  };
  Visit(Visit, T->Body);
  Found.erase("");
  if (Found.empty())
    Found.insert("assignment");
  return Found;
}
