//===- FamilyBenchmark.cpp - How much of a family's work is wasted --------===//
//
// Usage: dissent-family-benchmark FAMILY BATCHES [FOLDER [TRIPLE]]
//
// Prints the share of functions and inputs that leave nothing to compare, and
// why. Writes each batch into FOLDER, if given.
//
//===----------------------------------------------------------------------===//

#include "generators/Families.h"
#include "generators/Settle.h"
#include "interpreter/Interpreter.h"
#include "program/CaseFile.h"
#include "program/Files.h"

using namespace dissent;

int main(int Count, char **Words) {
  const Family *Kind = Count > 2 ? findFamily(Words[1]) : nullptr;
  unsigned Batches = 0;
  if (!Kind || !to_integer(Words[2], Batches) || !Batches)
    giveUp("usage: dissent-family-benchmark FAMILY BATCHES [FOLDER [TRIPLE]]");
  double Functions = 0, Wasted = 0, Inputs = 0, Steps = 0, Size = 0;
  std::map<std::string, unsigned> Reasons;
  for (unsigned Seed = 0; Seed < Batches; ++Seed) {
    Choices Random(Seed);
    Case C = generateFunctions(*Kind, Random, Kind->BatchSize,
                               Count > 4 ? Words[4] : "");
    if (std::string Complaint = verifierComplaint(*C.IR); !Complaint.empty())
      giveUp("seed " + Twine(Seed) + ": " + Complaint);
    if (Count > 3)
      if (Error E = writeFile(Twine(Words[3]) + "/" + Twine(Seed) + ".ll",
                              printCase(C)))
        giveUp(toString(std::move(E)));
    Interpreter Reference(*C.IR, Mode::Reference);
    for (const Function *F : C.entries()) {
      bool Useful = false;
      for (const Input &In : C.Inputs[F->getName().str()]) {
        Outcome Run =
            std::move(Reference.explore(*F, In, {GeneratedStepLimit}).front());
        Useful |= Run.fixesABit();
        if (!Run.fixesABit())
          ++Reasons[Run.finished() ? "the result is poison or free" : Run.Why];
        ++Inputs;
        Steps += double(Run.Steps);
      }
      ++Functions;
      Wasted += !Useful;
      Size += F->getInstructionCount();
    }
  }
  outs() << formatv("{0:f0} functions of {1:f1} instructions, {2:f0} steps a "
                    "run; {3:p} wasted. Inputs skipped:\n",
                    Functions, Size / Functions, Steps / Inputs,
                    Wasted / Functions);
  for (const auto &[Why, Times] : Reasons)
    outs() << formatv("{0,8:p} {1}\n", Times / Inputs, Why);
}
