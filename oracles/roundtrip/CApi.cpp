//===- CApi.cpp - Does a copy through the C API keep a module? ------------===//
//
// `llvm-c-test --echo` copies only what the C API can reach, and aborts on the
// rest. So its own failures mean nothing, and only operations and flags count.
//
//===----------------------------------------------------------------------===//

#include "oracles/roundtrip/Fingerprint.h"

using namespace dissent;

static Opinion judgeCApi(Trial &Run) {
  const Compiler &Tools = Run.compiler();
  // Before 19, the C API could not reach most flags.
  if (Tools.tool(CApiOracle.Tool).empty() || Tools.release() < 19)
    return Unknown{Drop::MissingTool,
                   "it takes the llvm-c-test of LLVM 19 or later"};
  if (std::optional<Unknown> Why = Run.needEncoding())
    return *Why;
  // What the tool loses of a user's program is of no concern to that user.
  if (Run.testCase().FromFrontend)
    return {};
  ScopedTimer Timer(Run.costs().Compile);
  Compiled Bitcode =
      Tools.reprint(Run.source(), cantFail(Tools.encode(Run.source())).Text,
                    /*AsBitcode=*/true);
  if (!Bitcode.succeeded())
    return Bitcode.whyNoOutput();
  ProcessResult Echo =
      Tools.runTool(CApiOracle.Tool, {"--echo"}, Bitcode.Output);
  if (!Echo.succeeded())
    return Unknown{Drop::NotModelled, "llvm-c-test cannot copy the module"};
  Compiled Before = readFingerprint(Tools, Bitcode.Output, nullptr, true),
           After = readFingerprint(Tools, Echo.Output, nullptr, true);
  if (!Before.succeeded() || !After.succeeded())
    return Unknown{Drop::NotModelled, "the linked LLVM cannot read the copy"};
  Answer Same = compareFingerprints(CApiOracle.Name, Before.Output, After);
  if (Failure *Found = Same.failure())
    Found->Doubt = "the fault may be in llvm-c-test, and not in the C API";
  return Same;
}

const Oracle dissent::CApiOracle{.Name = "c-api",
                                 .Where = Stage::RoundTrip,
                                 .Judge = judgeCApi,
                                 .Percent = 1,
                                 .Tool = "llvm-c-test"};
