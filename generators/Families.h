//===- Families.h - The families of generated IR ----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_H
#define DISSENT_GENERATORS_FAMILIES_H

#include "generators/Builder.h"
#include "program/Case.h"

namespace dissent {

struct Family {
  StringLiteral Name;
  /// Adds one externally visible function, and any helpers, to the module.
  void (*Draft)(Builder &);
  /// How many functions share a module, and so one start of the compiler.
  unsigned BatchSize;
  /// Its usual share of a campaign's time.
  unsigned Weight;
  /// Pipelines that suit its programs, separated by spaces. Each is one pass
  /// after the passes that it needs.
  StringLiteral Pipelines;
  /// The percentages of its cases that are written for an emulated target, and
  /// for a GPU.
  unsigned EmulatedPercent = 12, GpuPercent = 0;
  /// Of the others, those for a back end whose code nothing here can run.
  unsigned CompiledOnlyPercent = 0;
  /// Its programs are for the vectorizers, whose cost models need a real CPU.
  bool WantsVectorUnit = false;
  /// Most setups get this option, if a cost model would refuse programs so
  /// small.
  StringLiteral Boldly = "";

  bool isForPolly() const { return Pipelines.starts_with("polly"); }
};

/// Each is defined in its own file under families/.
extern const Family PeepholeFamily, FloatFamily, MemoryFamily, AddrSpaceFamily,
    CfgFamily, LoopsFamily, KernelsFamily, ScopFamily, EffectsFamily,
    CallsFamily, UnwindingFamily, ModulesFamily, LibraryFamily, ProfilesFamily,
    PointersFamily, AtomsFamily, VectorsFamily, LanesFamily, SweepsFamily,
    SimdFamily, FramesFamily, ScopesFamily, StrictFamily, ScalableFamily,
    TwinsFamily, RoundsFamily, HalvesFamily;
/// It suits only this machine and its own pipelines, so allFamilies() lacks it.
extern const Family CoroutinesFamily;

ArrayRef<const Family *> allFamilies();
/// Null if no family has that name.
const Family *findFamily(StringRef Name);

/// A case of \p Count functions, without a setup, that has yet to be settled.
Case draftFunctions(const Family &Kind, Choices &Random, unsigned Count,
                    StringRef TripleName = "");
/// A settled case of \p Count functions, without a setup.
Case generateFunctions(const Family &Kind, Choices &Random, unsigned Count,
                       StringRef TripleName = "");

} // namespace dissent

#endif
