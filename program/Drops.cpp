//===- Drops.cpp - Why Dissent leaves something unjudged ------------------===//

#include "program/Drops.h"

using namespace dissent;

static constexpr bool Local = true;

// clang-format off
static constexpr DropRow Rows[] = {
  {Drop::DeliberateAbort, "deliberate_abort", "LLVM gave up on purpose", Local},
  {Drop::NotCompilable, "not_compilable", "the code generator need not take the function", Local},
  {Drop::Refused, "refused", "the compiler refused the pipeline, an option or the program"},
  {Drop::Inexpressible, "inexpressible", "the tested release cannot express the case"},
  {Drop::UnreadableOutput, "unreadable_output", "the linked LLVM cannot read the compiler's output"},
  {Drop::MissingTool, "missing_tool", "a tool is missing or unusable"},
  {Drop::CannotRunHere, "cannot_run_here", "this machine cannot run code for the target"},
  {Drop::NotRunnable, "not_runnable", "the function, or what it uses, cannot run as machine code", Local},
  {Drop::NotCallable, "not_callable", "compiled code cannot repeat the reference's calls"},
  {Drop::LinkError, "link_error", "the compiled code needs what the runtime lacks", Local},
  {Drop::NoReference, "no_reference", "no run of the source is defined and modelled"},
  {Drop::NotModelled, "not_modelled", "it holds something that an oracle does not model"},
  {Drop::TooDeep, "too_deep", "an expression is too deep for ScalarEvolution to print", Local},
  {Drop::Undecided, "undecided", "two results could not be compared"},
  {Drop::Excused, "excused", "the source may have brought the difference on itself"},
  {Drop::EarlierFailure, "earlier_failure", "something else went wrong first"},
  {Drop::InvalidCase, "invalid_case", "the case is not valid"},
  {Drop::MachineFault, "machine_fault", "a fault of this machine or of Dissent"},
  {Drop::DiffersFromItself, "differs_from_itself", "the source did not agree with itself, which is a fault of Dissent"},
  {Drop::OutOfTime, "out_of_time", "time ran out"},
  {Drop::Steered, "steered", "steered away, for resembling a known bug"},
  {Drop::Sifted, "sifted", "a draft was put aside, since the passes left it alone"},
  {Drop::UnreadableFile, "unreadable_file", "a corpus file could not be used"},
  {Drop::NotGenerated, "not_generated", "a generator made no usable program"},
  {Drop::SpoiledBatch, "spoiled_batch", "the rest of a batch that kept crashing or was slow"},
  {Drop::Unconfirmed, "unconfirmed", "a failure did not happen a second time"},
  {Drop::NotOfChange, "pre_existing", "a failure was not reduced, since the baseline has it too"},
  {Drop::Unexamined, "unexamined", "a failure was not examined, since others of its bucket were"},
  {Drop::Lookalike, "lookalike", "a failure could not be told from a finding that is reported anyway"}};
// clang-format on

static constexpr bool isInOrder() {
  for (size_t Index = 0; Index < std::size(Rows); ++Index)
    if (size_t(Rows[Index].Why) != Index)
      return false;
  return Rows[std::size(Rows) - 1].Why == Drop::Lookalike;
}
static_assert(isInOrder(), "one row for each Drop, in its order");

ArrayRef<DropRow> dissent::allDrops() { return Rows; }
