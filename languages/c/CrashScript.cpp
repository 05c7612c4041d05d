//===- CrashScript.cpp - What Clang leaves after a crash ------------------===//

#include "languages/c/CrashScript.h"
#include "oracles/Judge.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "toolchain/Frontend.h"
#include "toolchain/RecordedOptions.h"

using namespace dissent;

/// Options that take the next word, and that the source beside a script, which
/// is preprocessed, can do without: where headers are, and where output goes.
static constexpr StringLiteral NeedlessWithValue =
    "-o -dependency-file -MT -dumpdir -resource-dir -internal-* -isystem -I "
    "-iquote -idirafter "
    "-isysroot -opt-record-file -split-dwarf-file -split-dwarf-output "
    "-dwarf-debug-flags "
    "-serialize-diagnostic-file -header-include-file -diagnostic-log-file "
    "-stack-usage-file";

/// The words of the `-cc1` command, from `-cc1` to the source's name.
static Flags findInvocation(StringRef Script) {
  Flags Words;
  for (StringRef Line : split(Script, '\n'))
    if (Flags Own = splitFlags(Line);
        !Line.ltrim().starts_with("#") && Own.size() > 2 && Own[1] == "-cc1")
      Words.assign(Own.begin() + 1, Own.end());
  return Words;
}

static std::optional<Case> moveToTools(const Compiler &Tools,
                                       const Case &Source) {
  Case Unoptimized = Source.clone();
  Flags &Words = Unoptimized.Options.DriverFlags;
  erase_if(Words, [](StringRef Word) {
    return Word == "-S" || Word == "-emit-obj" ||
           Word.starts_with("-emit-llvm");
  });
  append_range(Words, Flags{"-emit-llvm-bc", "-disable-llvm-passes"});
  Compiled Run = runFrontend(Tools, Unoptimized);
  std::optional<Case> IR =
      Run.succeeded()
          ? expectedToOptional(parseCase(Run.Output, "Clang's output"))
          : std::nullopt;
  if (!IR)
    return std::nullopt;
  IR->Options = asTools(Source.Options.DriverFlags);
  IR->FromFrontend = true;
  if (Trial Compiling(Tools, *IR, {.Asks = {&CodegenOracle}});
      !judgeIR(Compiling).failure())
    return std::nullopt;
  return IR;
}

Expected<Case> dissent::loadCrashScript(const std::string &Path,
                                        const Setup &Given,
                                        const Compiler &Tools) {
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

  C.Format = &formatNamed("c");
  Flags &Kept = C.Options.DriverFlags;
  for (size_t I = 0; I + 1 < Words.size(); ++I) {
    StringRef Word = Words[I];
    if (listsName(NeedlessWithValue, Word) ||
        (Word == "-mllvm" &&
         Words[I + 1].starts_with("-crash-diagnostics-dir=")))
      ++I;
    else if (Word == "-x")
      C.Format =
          &formatNamed(StringRef(Words[++I]).contains("++") ? "c++" : "c");
    else if (Word.starts_with("-fsanitize-system-ignorelist="))
      continue;
    else if (!Word.consume_front("-fpass-plugin="))
      Kept.push_back(Words[I]);
    // The user's plugins stand in for the script's.
    else if (Tools.options().Plugins.empty())
      return failure(
          Path + " asks to load " + Word +
          ", which a file may not; if you trust it, give --load-pass-plugin");
  }
  if (Flags Unlisted = findUnlisted(C.Options, Given, Tools); !Unlisted.empty())
    return failure(Path + ": " + toString(refusal(Unlisted)));

  if (StringRef Language = valueOf(Words, "-x");
      !listsName("c c++ c-header c++-header cpp-output c++-cpp-output",
                 Language) &&
      !Language.empty())
    return failure(Path + ": Dissent reduces C and C++, and not " + Language);
  if (std::optional<Case> IR = moveToTools(Tools, C))
    return std::move(*IR);
  Case Copy = C.clone();
  if (Compiled Run = runFrontend(Tools, Copy);
      !Run.failed() && Run.How != Compiled::Aborted)
    return failure(findClang(Tools) + " does not crash on it" +
                   (Run.succeeded() ? "" : " (" + Run.Signature + ")") +
                   "; name the build that did with --llvm");
  return C;
}
