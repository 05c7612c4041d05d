//===- Opt.cpp - An opt with one more library of passes -------------------===//
//
// It stands for a developer's build with shared libraries.
//
//===----------------------------------------------------------------------===//

#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

// NOLINTNEXTLINE(readability-identifier-naming): no header declares it.
extern "C" int optMain(int Count, char **Words,
                       ArrayRef<std::function<void(PassBuilder &)>> Callbacks);
void registerRewrites(PassBuilder &Builder);

int main(int Count, char **Words) {
  return optMain(Count, Words, {registerRewrites});
}
