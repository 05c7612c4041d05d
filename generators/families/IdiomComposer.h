//===- IdiomComposer.h - Functions made of idioms ---------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_FAMILIES_IDIOMCOMPOSER_H
#define DISSENT_GENERATORS_FAMILIES_IDIOMCOMPOSER_H

#include "generators/families/Idiom.h"
#include <list>

namespace dissent {

/// Idioms that are switched on and off together.
struct Topic {
  ArrayRef<const char *> Patterns;
  /// The letter of their type (see Palette::get).
  char Result;
  unsigned Weight;
  bool NeedsVectors = false;
};

/// The idioms on integers, and those on floats.
ArrayRef<Topic> integerTopics();
ArrayRef<Topic> floatTopics();

/// Builds one function in steps, each of which adds idioms in some setting.
class Composer {
public:
  struct Step {
    void (*Add)(Composer &);
    unsigned Weight;
  };

  /// \p MainLetter names the type that most of \p Topics work on.
  Composer(Builder &B, ArrayRef<Topic> Topics, char MainLetter,
           unsigned VectorPercent);

  /// Takes random steps until there are \p Size instructions, and returns or
  /// stores what they computed.
  void compose(ArrayRef<Step> Steps, unsigned Size);
  /// A random idiom, of whatever type it has.
  Value *anyIdiom();
  /// A random idiom of the main type, on \p First if that is given.
  Value *mainIdiom(Value *First = nullptr);

  Builder &B;
  const Palette Types;
  IdiomWriter Writer;
  Type *const Main;
  /// Those that are in no table. The writer refers to them.
  std::list<std::string> Patterns;

private:
  void finish();

  ArrayRef<Topic> Topics;
  SmallVector<unsigned> TopicWeights;
  char MainLetter;
  unsigned TreePercent;
};

/// A pattern that is grown at random, \p Depth operators deep.
Value *writeTree(Composer &C, unsigned Depth);

void addIdiom(Composer &C);
/// One idiom twice, so that merging the two must reconcile their differences.
void addTwins(Composer &C);
/// A copy of one pooled instruction, with other flags.
void addCopy(Builder &B);
/// Idioms in the arms of a branch, which tells them about their operand.
void addDiamond(Composer &C);
/// An idiom that feeds itself around a short loop.
void addRecurrence(Composer &C);
void addAssumption(Composer &C);
void addArithmetic(Composer &C);
/// A freeze of something that is poison on some inputs, and its uses.
void addFreeze(Composer &C);

} // namespace dissent

#endif
