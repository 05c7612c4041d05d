//===- Title.cpp - What Flang gets wrong, in one line ---------------------===//

#include "languages/fortran/Title.h"
#include "languages/Titles.h"
#include "languages/fortran/Constructs.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

/// On one line, and without the format of a print or long lists of literals.
static std::string shorten(std::string Text) {
  static constexpr std::pair<StringLiteral, StringLiteral> Edits[] = {
      {"&?[ \t\r]*\n[ \t]*&?", ""},
      {"^ *print *('[^']*'|\\*), *", ""},
      {"\\[([-0-9., ]|'[^']*'|\\.true\\.|\\.false\\.){14,}\\]", "[...]"}};
  for (auto [Pattern, Shorter] : Edits)
    for (Regex Long(Pattern, Regex::IgnoreCase); Long.match(Text);)
      Text = Long.sub(Shorter, Text);
  return StringRef(Text).trim().str();
}

static std::string describeGist(const Case &C) {
  constexpr size_t Longest = 110, MostDeclarations = 2;
  Regex Declares("^[a-z][^=]*:: *([a-z][a-z0-9_]*) *\\(", Regex::IgnoreCase),
      Frames("^([^=[]*::|end|equivalence|(pure |elemental )?[a-z]* "
             "*(function|subroutine))",
             Regex::IgnoreCase);
  Flags Statements, Declarations;
  for (std::string &Each : splitStatements(
           C.Source, is_contained(C.Options.DriverFlags, "-ffixed-form")))
    Statements.push_back(shorten(std::move(Each)));
  StringRef Centre;
  auto Weight = [](StringRef Text) {
    return std::pair(Text.count('('), Text.size());
  };
  for (StringRef Each : Statements)
    if (!Each.starts_with("!") && !Frames.match(Each) &&
        Weight(Each) > Weight(Centre))
      Centre = Each;
  for (const std::string &Each : Statements)
    if (SmallVector<StringRef> Parts;
        Declares.match(Each, &Parts) &&
        Declarations.size() < MostDeclarations &&
        Regex("(^|[^a-z0-9_])" + Parts[1].str() + "($|[^a-z0-9_])",
              Regex::IgnoreCase)
            .match(Centre))
      Declarations.push_back(asCode(Each));
  for (StringRef Each : Statements)
    if (Each.starts_with_insensitive("equivalence") ||
        (Each != Centre && Each.contains("=>")))
      Declarations.push_back(asCode(Each.str()));
  return asCode(Centre.take_front(Longest).str() +
                (Centre.size() > Longest ? " ..." : "")) +
         (Declarations.empty()
              ? ""
              : ", with " +
                    join(
                        ArrayRef(Declarations).take_front(MostDeclarations + 1),
                        " and "));
}

std::string dissent::writeFortranTitle(const Finding &F, const Failure &Found,
                                       const Case &Reduced) {
  std::string Tag = titleTag(F.Why.Culprit);
  if (Tag != "[flang] ")
    Tag.insert(0, "[flang]");
  return Tag +
         (!Found.isMiscompile()          ? headlineOf(Found) + ", for "
          : Found.What == Symptom::NewUB ? "The program crashes, for "
                                         : "Wrong result of ") +
         describeGist(Reduced);
}
