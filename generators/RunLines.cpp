//===- RunLines.cpp - Reading the RUN lines of LLVM's tests ---------------===//

#include "generators/RunLines.h"
#include "toolchain/RecordedOptions.h"

#include "llvm/Support/CommandLine.h"
#include "llvm/Support/StringSaver.h"

using namespace dissent;

/// Takes the next command off \p Text, joining lines that end in a backslash.
static std::string takeRunLine(StringRef &Text) {
  std::string Command;
  while (!Text.empty()) {
    StringRef Line;
    std::tie(Line, Text) = Text.split("RUN:").second.split('\n');
    Line = Line.trim();
    bool Continues = Line.consume_back("\\");
    Command += Line;
    if (!Continues)
      break;
    Command += ' ';
  }
  return Command;
}

static Setup setupOfOpt(ArrayRef<const char *> Words) {
  Setup How;
  for (; !Words.empty() && StringRef(Words.front()) != "|";
       Words = Words.drop_front()) {
    StringRef Word = Words.front();
    if (!Word.starts_with("-"))
      continue;
    auto [Name, Given] = Word.ltrim('-').split('=');
    std::string *Field = Name == "passes" || Name == "p" ? &How.Passes
                         : Name == "mtriple"             ? &How.Triple
                         : Name == "mcpu"                ? &How.CPU
                         : Name == "mattr"               ? &How.Features
                                                         : nullptr;
    if (Field && !Word.contains('=') && Words.size() > 1) {
      Words = Words.drop_front();
      *Field = Words.front();
    } else if (Field) {
      *Field = Given;
    } else if (listsName("O0 O1 O2 O3 Os Oz", Name)) {
      How.Passes = ("default<" + Name + ">").str();
    } else if (isListedForLLVM(Word)) {
      // A file starts with %, so a plain word that follows is its value.
      bool HasValue =
          !Word.contains('=') && Words.size() > 1 && isAlnum(*Words[1]);
      How.OptFlags.push_back(HasValue ? (Word + "=" + Words[1]).str()
                                      : Word.str());
    }
  }
  return How;
}

std::vector<Setup> dissent::setupsOfRunLines(StringRef FileText) {
  std::vector<Setup> All;
  while (!FileText.empty()) {
    BumpPtrAllocator Storage;
    StringSaver Saver(Storage);
    SmallVector<const char *> Words;
    cl::TokenizeGNUCommandLine(takeRunLine(FileText), Saver, Words);
    if (Words.empty() || StringRef(Words[0]) != "opt")
      continue;
    if (Setup How = setupOfOpt(Words); !How.Passes.empty())
      All.push_back(std::move(How));
  }
  return All;
}
