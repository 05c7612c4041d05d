//===- FuzzTarget.h - What each libFuzzer target tests ----------*- C++ -*-===//

#ifndef DISSENT_FUZZERS_LIBFUZZER_FUZZTARGET_H
#define DISSENT_FUZZERS_LIBFUZZER_FUZZTARGET_H

#include "generators/Families.h"
#include "generators/Generator.h"
#include "oracles/Judge.h"

namespace dissent {

struct FuzzTarget {
  StringLiteral Name;
  ArrayRef<const Family *> Families;
  /// What it never varies.
  Setup Fixed;
  JudgeOptions Options;
  /// Whether LLVM's coverage guides it, and not only the interpreter's.
  bool CoversLLVM = true;
  /// It asks this for a share of its time.
  const Oracle *Guarded = nullptr;

  JudgeOptions options(bool OnOtherHeap) const {
    JudgeOptions Own = Options;
    if (OnOtherHeap && Guarded)
      Own.Asks.push_back(Guarded);
    return Own;
  }
};

ArrayRef<FuzzTarget> allFuzzTargets();

/// Between a target's inputs and cases. An input that is valid IR is that
/// program, so a corpus outlives the generators. Any other bytes are the
/// choices that generate one.
class InputCodec {
public:
  /// What \p Given sets is never varied either.
  InputCodec(const FuzzTarget &Target, const Compiler &Tools,
             const Setup &Given);

  Case decode(StringRef Bytes);
  /// A neighbouring program as IR, or "" if none was found that fits.
  std::string mutate(StringRef Bytes, size_t MaxSize, uint64_t Seed);

private:
  Case generate(Choices &Random);

  const FuzzTarget &Target;
  Setup Fixed;
  Generator Source;
};

} // namespace dissent

#endif // DISSENT_FUZZERS_LIBFUZZER_FUZZTARGET_H
