//===- Report.cpp - A finding, written for LLVM's tracker -----------------===//

#include "triage/report/Report.h"

using namespace dissent;

/// GitHub takes 65,536 characters, and a report has at most four long blocks.
static constexpr size_t LongestBlock = 14'000, LongestReport = 65'000;

std::string dissent::fencedFile(StringRef Language, StringRef Text,
                                StringRef Name) {
  if (Text.size() <= LongestBlock)
    return fenced(Language, Text);
  return formatv("The program has {0} lines, so it is attached as `{1}`.\n\n",
                 Text.count('\n'), Name);
}

std::string dissent::fenced(StringRef Language, StringRef Text) {
  if (Text.size() > LongestBlock)
    return fenced(Language,
                  Text.take_front(LongestBlock - 100).rsplit('\n').first.str() +
                      "\n[and so on, for " + utostr(Text.count('\n')) +
                      " lines in all]");
  // The fence must be longer than any run of backquotes in the text.
  std::string Fence = "```";
  while (Text.contains(Fence))
    Fence += '`';
  return (Fence + Language + "\n" + Text.rtrim() + "\n" + Fence + "\n\n").str();
}

std::string dissent::writeReport(const Finding &F, StringRef Body,
                                 const Flags &Remarks) {
  std::string Text;
  raw_string_ostream OS(Text);
  OS << "# " << F.Title << "\n\nLLVM " << F.Version;
  if (F.Why.Culprit == "polly" && !F.Part.empty())
    OS << (F.Part == "modelling or codegen"
               ? ". It also fails without simplify, optree, delicm and "
                 "opt-isl, which points to "
               : ". Of Polly's optimizing phases, it needs only ")
       << F.Part;
  else if (!F.Part.empty())
    OS << (StringRef(F.Why.Signature).ends_with("(" + F.Part + ")")
               ? "; it stops in the pass: "
               : "; the part to blame is ")
       << F.Part;
  OS << ".\n\n";
  if (F.isDoubtful())
    OS << "This finding is doubtful: " << F.Doubt << ".\n\n";
  if (!F.KnownAs.empty())
    OS << F.recognition() << ".\n\n";
  OS << Body.take_front(LongestReport - 4000);
  if (!F.Suspects.empty())
    OS << "Where to look, likeliest first. Dissent, which wrote this report, "
          "patched LLVM's binary so "
          "that one conditional branch at a time went the other way, to see "
          "whether that hides the failure"
       << (F.Cure.empty() ? ". The evidence is weak, since those branches may "
                            "only lead to the code that is wrong"
                          : "")
       << ":\n\n";
  for (const Suspect &Each : F.Suspects)
    OS << "1. `" << Each.Function << "`"
       << (Each.Location.empty() ? "" : " (" + Each.Location + ")") << ": "
       << Each.Evidence << ".\n"
       << (&Each == &F.Suspects.back() ? "\n" : "");
  if (F.Suspects.empty() && !F.Function.empty())
    OS << "The failure goes away if one branch is forced the other way at `"
       << F.Function
       << (F.Callers.empty()
               ? ""
               : "`, which runs under `" + join(F.Callers, "`, `"))
       << "`.\n\n";
  for (auto [Result, Words] : {std::pair("fails", "It reproduces on"),
                               {"passes", "It does not reproduce on"}}) {
    Flags Versions;
    for (const auto &[Version, Own] : F.Releases)
      if (Own == Result)
        Versions.push_back(Version);
    if (!Versions.empty())
      OS << "- " << Words << " LLVM " << join(Versions, ", ")
         << (Versions == Flags{F.Version}
                 ? ""
                 : ", with the IR in each release's own syntax")
         << ".\n";
  }
  if (!F.WhyNoCulprit.empty())
    OS << "- The pass to blame is not known: " << F.WhyNoCulprit << ".\n";
  if (!F.WhyNoCure.empty() && F.WhyNoCulprit.empty())
    OS << "- The function to blame is not known: " << F.WhyNoCure << ".\n";
  for (const std::string &Remark : Remarks)
    OS << "- " << Remark << "\n";
  OS << (F.Generator.empty()
             ? "\nReduced automatically, with Dissent.\n"
             : "\nFound by a fuzzer (Dissent), and reduced automatically.\n");
  return Text;
}
