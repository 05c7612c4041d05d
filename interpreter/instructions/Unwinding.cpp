//===- Unwinding.cpp - Exceptions -----------------------------------------===//
//
// The C++ runtime knows the exceptions and their types. This walks the frames.
//
//===----------------------------------------------------------------------===//

#include "interpreter/Machine.h"

using namespace llvm;
using namespace dissent;

Lane Machine::typeIdOf(const Lane &TypeInfo) {
  const Object *Described = Mem.objectOf(TypeInfo);
  if (!is_contained(CaughtTypes, Described))
    CaughtTypes.push_back(Described);
  return {32, uint64_t(find(CaughtTypes, Described) - CaughtTypes.begin()) + 1};
}

/// The selector of the first clause of \p Pad that takes \p Exception, if any.
std::optional<Lane> Machine::findClause(const LandingPadInst &Pad,
                                        const Lane &Exception) {
  if (!listsName("__gxx_personality_v0 __gcc_personality_v0",
                 Pad.getFunction()->getPersonalityFn()->getName()))
    D.unsupported("only the personalities of C and C++ are modelled");
  for (unsigned Index = 0; Index < Pad.getNumClauses(); ++Index) {
    if (Pad.isFilter(Index))
      D.unsupported("dynamic exception specifications are not modelled");
    if (D.stopped())
      break;
    Lanes Arguments[] = {{Exception}, evaluate(Pad.getClause(Index))};
    Lane Wanted = Arguments[1][0];
    Lanes Takes = callToCompletion(
        *Cxx.module()->getFunction("__dissent_catches"), Arguments);
    if (!D.stopped() && D.resolve(Takes[0], "a handler's match").isOne())
      return typeIdOf(Wanted);
  }
  return std::nullopt;
}

static const LandingPadInst *padOf(const Frame &Waiting) {
  const auto *Invoke = dyn_cast<InvokeInst>(Waiting.At->Source);
  return Invoke ? Invoke->getLandingPadInst() : nullptr;
}

void Machine::raise(Lane Exception) {
  // Without a handler no cleanup runs, and the runtime ends the program.
  for (size_t Depth = Frames.size(); Depth > BaseDepth && !D.stopped(); --Depth)
    if (const LandingPadInst *Pad = padOf(Frames[Depth - 1]);
        Pad && findClause(*Pad, Exception)) {
      unwind(Exception);
      return;
    }
  if (BaseDepth)
    D.unsupported("an exception leaves a function that the library has called");
  complete({});
}

void Machine::unwind(Lane Exception) {
  if (!Cxx.module())
    D.unsupported("only the exceptions of a C++ program are modelled");
  while (!D.stopped()) {
    const Instruction &Waiting = *Frames.back().At->Source;
    D.Current = &Waiting;
    if (const auto *Call = dyn_cast<CallBase>(&Waiting);
        Call && Call->doesNotThrow())
      D.undefined("a nounwind call unwinds");
    if (const LandingPadInst *Pad = padOf(Frames.back()))
      if (std::optional<Lane> Selector = findClause(*Pad, Exception);
          !D.stopped() && (Selector || Pad->isCleanup())) {
        Landing = {Exception, Selector.value_or(Lane(32, 0))};
        Frame &Top = Frames.back();
        takeEdge(Top, Top.Body->Edges[Top.At->FirstExtra + 1]);
        return;
      }
    if (Waiting.getFunction()->doesNotThrow())
      D.undefined("a nounwind function unwinds");
    if (Frames.size() == BaseDepth + 1)
      D.unsupported("an exception is resumed that nothing catches");
    if (!D.stopped())
      popFrame(/*Unwinds=*/true);
  }
}
