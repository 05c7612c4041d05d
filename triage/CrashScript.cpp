//===- CrashScript.cpp - What Clang leaves after a crash ------------------===//

#include "triage/CrashScript.h"
#include "oracles/Judge.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Frontend.h"

using namespace dissent;

/// Options that write files or load code, and take the next word.
static constexpr StringLiteral DroppedWithValue[] = {
    "-o",
    "-dependency-file",
    "-MT",
    "-load",
    "-plugin",
    "-add-plugin",
    "-opt-record-file",
    "-split-dwarf-output",
    "-serialize-diagnostic-file",
    "-header-include-file",
    "-diagnostic-log-file",
    "-dependency-dot",
    "-stack-usage-file"};

/// The words of the `-cc1` command, from `-cc1` to the source's name.
static Flags findInvocation(StringRef Script) {
  Flags Words;
  for (StringRef Line : split(Script, '\n'))
    if (Flags Own = splitFlags(Line);
        !Line.ltrim().starts_with("#") && Own.size() > 2 && Own[1] == "-cc1")
      Words.assign(Own.begin() + 1, Own.end());
  return Words;
}

/// The same compilation as passes and options of opt and llc.
static Setup asTools(const Flags &Invocation) {
  Setup How{"default<O0>"};
  for (auto [Index, Word] : enumerate(Invocation)) {
    if (is_contained({"-O0", "-O1", "-O2", "-O3", "-Os", "-Oz"}, Word)) {
      How.Passes = "default<" + Word.substr(1) + ">";
      How.LlcFlags = {isDigit(Word[2]) ? Word : "-O2"};
    }
    if (Index && Invocation[Index - 1] == "-mllvm")
      How.OptFlags.push_back(Word);
  }
  if (How.LlcFlags.empty())
    How.LlcFlags = {"-O0"};
  append_range(How.LlcFlags, How.OptFlags);
  return How;
}

static std::optional<Case> moveToTools(const Toolchain &Tools,
                                       const Case &Source) {
  Case Unoptimized = Source.clone();
  Flags &Words = Unoptimized.Options.DriverFlags;
  erase_if(Words, [](StringRef Word) {
    return Word.starts_with("-fpass-plugin=") || Word == "-S" ||
           Word == "-emit-obj" || Word.starts_with("-emit-llvm");
  });
  append_range(Words, Flags{"-emit-llvm-bc", "-disable-llvm-passes"});
  Compiled Run = runFrontend(Tools, Unoptimized);
  std::optional<Case> IR =
      Run ? expectedToOptional(parseCase(Run.Output, "Clang's output"))
          : std::nullopt;
  if (!IR)
    return std::nullopt;
  IR->Options = asTools(Source.Options.DriverFlags);
  if (!judge(Tools, *IR, {}, {.Jit = false, .RoundTrip = false}).failure())
    return std::nullopt;
  return IR;
}

Expected<Case> dissent::loadCrashScript(const std::string &Path,
                                        Toolchain &Tools) {
  Expected<std::string> Script = readFile(Path);
  if (!Script)
    return Script.takeError();
  Flags Words = findInvocation(*Script);
  if (Words.empty())
    return failure(Path +
                   " is not a crash script: it has no `clang -cc1` line");
  Case C;
  SmallString<128> SourcePath(sys::path::parent_path(absolutePath(Path)));
  sys::path::append(SourcePath, sys::path::filename(Words.back()));
  if (Error E = readFile(SourcePath).moveInto(C.Source))
    return failure("the script's source must lie beside it: " +
                   toString(std::move(E)));

  ToolchainOptions Options = Tools.options();
  Flags &Kept = C.Options.DriverFlags;
  for (size_t I = 0; I + 1 < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (is_contained(DroppedWithValue, Word))
      ++I;
    else if (!Word.consume_front("-fpass-plugin="))
      Kept.push_back(Words[I]);
    else if (Options.Plugins.empty() ||
             Options.Plugins != Tools.options().Plugins)
      Options.Plugins.push_back(Word.str());
  }
  if (Error E = Toolchain::open(Options).moveInto(Tools))
    return E;
  for (const std::string &Plugin : Tools.options().Plugins)
    Kept.push_back("-fpass-plugin=" + Plugin);

  if (std::optional<Case> IR = moveToTools(Tools, C))
    return std::move(*IR);
  Case Copy = C.clone();
  if (Compiled Run = runFrontend(Tools, Copy);
      Run || Run.How == Compiled::Rejected)
    return failure(findClang(Tools) + " does not crash on it" +
                   (Run ? "" : " (" + Run.Signature + ")") +
                   "; name the build that did with --llvm");
  return C;
}
