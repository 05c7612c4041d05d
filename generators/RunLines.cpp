//===- RunLines.cpp - Reading the RUN lines of LLVM's tests ---------------===//

#include "generators/Mutate.h"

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

std::string dissent::pipelineOfRunLine(StringRef FileText) {
  while (!FileText.empty()) {
    BumpPtrAllocator Storage;
    StringSaver Saver(Storage);
    SmallVector<const char *> Words;
    cl::TokenizeGNUCommandLine(takeRunLine(FileText), Saver, Words);
    if (Words.empty() || StringRef(Words[0]) != "opt")
      continue;
    for (size_t I = 1; I < Words.size() && StringRef(Words[I]) != "|"; ++I) {
      auto [Name, Passes] = StringRef(Words[I]).split('=');
      if (Name != "-passes" && Name != "--passes" && Name != "-p")
        continue;
      return Name == Words[I] && I + 1 < Words.size() ? Words[I + 1]
                                                      : Passes.str();
    }
    break;
  }
  return "";
}
