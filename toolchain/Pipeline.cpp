//===- Pipeline.cpp - A pass pipeline as a list ---------------------------===//

#include "toolchain/Pipeline.h"

using namespace dissent;

std::vector<PipelineStep> dissent::parsePipeline(StringRef Text) {
  std::vector<PipelineStep> Steps;
  PipelineStep Next;
  for (unsigned Count = 0; !Text.empty();) {
    StringRef Word = Text.take_front(Text.find_first_of(",()"));
    Text = Text.drop_front(Word.size());
    if (Text.starts_with("(")) {
      Next.Adaptors.emplace_back(Word, Count++);
    } else if (!Word.empty()) {
      Next.Pass = Word;
      Steps.push_back(Next);
    }
    if (Text.starts_with(")") && !Next.Adaptors.empty())
      Next.Adaptors.pop_back();
    Text = Text.substr(1);
  }
  return Steps;
}

std::string dissent::printPipeline(ArrayRef<PipelineStep> Steps) {
  std::string Text;
  ArrayRef<std::pair<std::string, unsigned>> Open;
  for (const PipelineStep &Step : Steps) {
    size_t Shared = std::mismatch(Open.begin(), Open.end(),
                                  Step.Adaptors.begin(), Step.Adaptors.end())
                        .first -
                    Open.begin();
    Text.append(Open.size() - Shared, ')');
    if (!Text.empty())
      Text += ',';
    Open = Step.Adaptors;
    for (const auto &Adaptor : Open.drop_front(Shared))
      Text += Adaptor.first + "(";
    Text += Step.Pass;
  }
  return Steps.empty() ? "verify" : Text.append(Open.size(), ')');
}

std::vector<BisectedPass> dissent::listBisectedPasses(StringRef Diagnostic) {
  std::vector<BisectedPass> Passes;
  for (StringRef Line : split(Diagnostic, '\n'))
    if (Line.consume_front("BISECT: running pass (")) {
      auto [Name, Subject] = Line.split(") ").second.split(" on ");
      Passes.push_back({Name.str(), Subject.str()});
    }
  return Passes;
}

bool dissent::isRunByCodeGenerators(StringRef Pass, const Triple &Target) {
  return listsName("loop-reduce codegenprepare mergeicmps expand-memcmp "
                   "consthoist scalarize-masked-mem-intrin expand-reductions "
                   "partially-inline-libcalls atomic-expand interleaved-access "
                   "unreachableblockelim",
                   Pass) ||
         (Target.isGPU() && Pass == "infer-address-spaces");
}

std::string dissent::limitOnRewrites(StringRef Pass, size_t Count) {
  static constexpr std::pair<StringLiteral, StringLiteral> Counters[] = {
      {"instcombine", "instcombine-visit"},
      {"early-cse", "early-cse"},
      {"slp-vectorizer", "slp-vectorized"}};
  // An interval cannot be empty, so "none" is one that never comes.
  std::string Interval = Count > 1 ? "0-" + utostr(Count - 1)
                         : Count   ? "0"
                                   : "99999999";
  for (auto [Own, Counter] : Counters)
    if (Own == Pass)
      return ("-debug-counter=" + Counter + "=" + Interval).str();
  return "";
}
