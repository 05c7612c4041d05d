//===- CaseFile.h - A case as a file ----------------------------*- C++ -*-===//
//
// The seed, setup and inputs travel as named metadata, which stock tools keep
// and ignore. docs/formats.md gives the layout.
//
//===----------------------------------------------------------------------===//

#ifndef DISSENT_PROGRAM_CASEFILE_H
#define DISSENT_PROGRAM_CASEFILE_H

#include "program/Case.h"

namespace dissent {

/// Reads a file of any format; "-" is IR on standard input. A non-empty \p
/// TripleName replaces the module's own. The options that it records are not to
/// be trusted: see toolchain/RecordedOptions.h.
Expected<Case> readCase(StringRef Path, StringRef TripleName = "");
/// Whether that file is meant as a program: by its extension, or as IR under
/// any other name.
bool holdsProgram(StringRef Path);

/// Parses and verifies IR, as text or bitcode. \p Name is for diagnostics.
Expected<Case> parseCase(StringRef Contents, StringRef Name,
                         StringRef TripleName = "");

/// Parses IR, as text or bitcode, without verifying it.
Expected<std::unique_ptr<Module>> parseModule(StringRef Contents,
                                              LLVMContext &Context,
                                              StringRef Name = "<ir>",
                                              StringRef TripleName = "");

/// The same, but fails unless it is valid. As opt does, it drops debug
/// information that is broken or of another version.
Expected<std::unique_ptr<Module>>
parseVerifiedModule(StringRef Contents, LLVMContext &Context, StringRef Name,
                    StringRef TripleName = "");
/// Adds \p Part, of the same context, to \p Whole as a linker would.
Error linkInto(Module &Whole, std::unique_ptr<Module> Part,
               bool OnlyNeeded = false);

/// A copy of the case's module that holds its record.
std::unique_ptr<Module> moduleWithRecord(const Case &C);

/// The file form of \p C: its source if it has any, and otherwise its IR.
std::string printCase(const Case &C);
/// What tells a case from any other: its text, its setup, and no inputs.
std::string fingerprint(const Case &C);

/// \p M as text, without the header lines that name a file.
std::string printModule(const Module &M);
std::string writeBitcode(const Module &M);

/// Splits \p Text into words as a POSIX shell would, expanding nothing.
Flags splitFlags(StringRef Text);
/// \p Word, quoted if a shell would treat any of it specially.
std::string shellQuote(StringRef Word);
/// The inverse of splitFlags.
std::string joinFlags(ArrayRef<std::string> Words);

/// Text as editors save it, without its byte-order mark.
Expected<StringRef> plainText(StringRef Contents, StringRef Name);

} // namespace dissent

#endif
