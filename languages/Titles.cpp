//===- Titles.cpp - What the titles of all languages share ----------------===//

#include "languages/Titles.h"

using namespace dissent;

std::string dissent::titleTag(StringRef Blamed) {
  static constexpr std::pair<StringLiteral, StringLiteral> Labels[] = {
      {"instcombine", "InstCombine"},
      {"instsimplify", "InstSimplify"},
      {"simplifycfg", "SimplifyCFG"},
      {"slp-vectorizer", "SLP"},
      {"loop-vectorize", "LV"},
      {"vector-combine", "VectorCombine"},
      {"jump-threading", "JumpThreading"},
      {"indvars", "IndVarSimplify"},
      {"correlated-propagation", "CVP"},
      {"memcpyopt", "MemCpyOpt"},
      {"polly", "Polly"},
      {"unknown", "Unknown pass"},
      {"clang", "Clang"},
      {"flang-lowering", "flang"},
      {"flang-poison-flags", "flang"}};
  for (auto [Pass, Spelled] : Labels)
    if (Blamed == Pass)
      Blamed = Spelled;
  return ("[" + Blamed + "] ").str();
}

std::string dissent::headlineOf(const Failure &Found) {
  // The callers of a crash help to tell it from others, but are no headline.
  StringRef Text = Found.Signature;
  return (Text.starts_with("crash in") ? Text.split(" < ").first : Text)
      .rtrim("!.")
      .str();
}

std::string dissent::asCode(std::string Text) {
  std::ranges::replace(Text, '`', '\'');
  return "`" + Text + "`";
}
