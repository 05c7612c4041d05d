//===- Compiled.cpp - How one run of a compiler ended ---------------------===//

#include "toolchain/Compiled.h"
#include "toolchain/Heaps.h"
#include <csignal>
#include <sysexits.h>

#include "llvm/Support/Regex.h"

using namespace dissent;

namespace {
/// A fatal error that LLVM raises by design.
struct DeliberateAbort {
  StringLiteral Message;
  /// Aborted if it is about the IR, and Rejected if about anything else.
  Compiled::Kind Means;
};
} // namespace

static constexpr DeliberateAbort DeliberateAborts[] = {
    // A misused pipeline.
    {"did not reach a fixpoint", Compiled::Rejected},
    {"requires MemorySSA", Compiled::Rejected},
    // A part of the language that Flang says it lacks.
    {"not yet implemented", Compiled::Rejected},
    // A full disk, or a closed pipe.
    {"IO failure", Compiled::Disturbed},
    // GlobalISel, when it may not fall back.
    {"unable to legalize", Compiled::Aborted},
    {"unable to translate", Compiled::Aborted},
    {"unable to lower", Compiled::Aborted},
    {"unable to map", Compiled::Aborted},
    {"cannot select", Compiled::Aborted},
    // An intrinsic of another target or CPU.
    {"Cannot select: intrinsic", Compiled::Aborted},
    // A target without that part of the runtime.
    {"unsupported libcall", Compiled::Aborted},
    {"no libcall available", Compiled::Aborted},
    {"Undefined external symbol", Compiled::Aborted},
    // What a target says that it lacks.
    {"Unsupported calling convention", Compiled::Aborted},
    {"Unsupported dynamic alloca", Compiled::Aborted},
    {"Bad address space in addrspacecast", Compiled::Aborted},
    {"cannot lower memory intrinsic in address space", Compiled::Aborted},
    {"is not supported", Compiled::Aborted},
    {"not supported on", Compiled::Aborted}};

Flags dissent::deliberateAborts() {
  Flags Messages;
  for (const DeliberateAbort &Row : DeliberateAborts)
    Messages.push_back(Row.Message.str());
  return Messages;
}

/// Frames that every crash has.
static constexpr StringLiteral HandlerFrames[] = {"llvm::sys::",
                                                  "gsignal",
                                                  "raise",
                                                  "abort",
                                                  "pthread_",
                                                  "__",
                                                  "dissent",
                                                  "llvm::report_fatal",
                                                  "llvm::llvm_unreachable",
                                                  "llvm::FPPassManager",
                                                  "llvm::PassManager",
                                                  "llvm::legacy::",
                                                  "llvm::ModuleToFunction",
                                                  "llvm::MachineFunctionPass",
                                                  "llvm::detail::",
                                                  "llvm::runPassPipeline",
                                                  "optMain",
                                                  "main",
                                                  "_start"};

static std::string replaceAll(StringRef Text, StringRef Pattern,
                              StringRef With) {
  Regex Search(Pattern);
  std::string Result;
  SmallVector<StringRef, 2> Match;
  StringRef Rest = Text;
  while (Search.match(Rest, &Match)) {
    Result += Rest.take_front(Match[0].data() - Rest.data());
    Result += With;
    Rest = Rest.substr(Match[0].end() - Rest.data());
  }
  return Result + Rest.str();
}

std::string dissent::generalizeMessage(StringRef Message) {
  std::string Text = replaceAll(Message.trim(), "[%@][-A-Za-z0-9_.$]+", "_");
  // A back end's diagnostic gives the function, with its type.
  Text = replaceAll(Text, "^.*in function [^:]*: ", "");
  Text = replaceAll(Text, "(nx)?v?[0-9]*(i|f|bf)[0-9]+", "T");
  return replaceAll(Text, "0x[0-9a-f]+|[0-9]+", "N").substr(0, 160);
}

static std::string firstMatch(StringRef Text, StringRef Pattern) {
  SmallVector<StringRef, 2> Match;
  return Regex(Pattern, Regex::Newline).match(Text, &Match) ? Match[1].str()
                                                            : "";
}

/// The innermost functions that a stack dump in \p Errors names.
static Flags namedFrames(StringRef Errors, size_t Count) {
  // "3  libLLVM.so 0x00007f01 llvm::Value::getName() const + 4"
  Regex Frame("^ *#?[0-9]+ +([^ ]+ +)?0x[0-9a-f]+ +([A-Za-z_][^(+]*)");
  Flags Names;
  for (StringRef Line : split(Errors, '\n')) {
    SmallVector<StringRef, 3> Match;
    if (Names.size() == Count || !Frame.match(Line, &Match))
      continue;
    StringRef Name = Match[2].split('<').first.trim();
    Name = Name.substr(Name.rfind(' ') + 1);
    if (none_of(HandlerFrames,
                [&](StringRef Prefix) { return Name.starts_with(Prefix); }))
      Names.push_back(Name.str());
  }
  return Names;
}

static std::string runningPass(StringRef Errors) {
  size_t Last = Errors.rfind("Running pass ");
  if (Last == StringRef::npos)
    return "";
  return firstMatch(Errors.substr(Last), "Running pass [\"']([^\"'<]*)");
}

static std::string crashSignature(const ProcessResult &Run) {
  StringRef Errors = Run.Errors;
  if (std::string Kind = findHeapError(Errors); !Kind.empty())
    return Kind +
           join(map_range(namedFrames(Errors, 1),
                          [](StringRef Name) { return " in " + Name.str(); }),
                "");
  for (StringRef Pattern :
       {"(Assertion .* failed)", "\\*\\*\\* (Bad machine code: .*) \\*\\*\\*",
        "(Cannot select: )", "fatal internal error: (.*) at ",
        "error: loc\\([^)]*\\): (.*)", "LLVM ERROR: (.*)",
        "error in backend: (.*)", "(ERROR: [A-Za-z]*Sanitizer: [-a-z]*)"}) {
    std::string Message = firstMatch(Errors, Pattern);
    if (Message == "Cannot select: ")
      return Message +
             firstMatch(Errors, "Cannot select: [^=]*= ([A-Za-z0-9_:]*)");
    if (!Message.empty())
      return generalizeMessage(Message);
  }
  if (size_t At = Errors.find("\nUNREACHABLE executed"); At != StringRef::npos)
    return "unreachable: " + generalizeMessage(Errors.take_front(At).substr(
                                 Errors.rfind('\n', At) + 1));
  // Where in an endless recursion the stack runs out is chance.
  constexpr size_t Window = 200, Turns = 12;
  Flags Deep = namedFrames(Errors, Window);
  sort(Deep);
  for (size_t Index = 0; Index + Turns <= Deep.size(); ++Index)
    if (Deep[Index] == Deep[Index + Turns - 1] && Errors.contains("\n255 ") &&
        count(Deep, namedFrames(Errors, 8).back()) >= ptrdiff_t(Turns))
      return "crash in a recursion through " + Deep[Index];
  // Whether stray memory ends in SIGSEGV, SIGBUS or an abort is chance.
  std::string Frames = join(namedFrames(Errors, 2), " < ");
  return "crash" + (Frames.empty() ? "" : " in " + Frames);
}

/// The message with which \p Run ended itself, or "". Earlier lines may say
/// anything, and a fault that follows even this one is a crash.
static StringRef fatalMessage(const ProcessResult &Run) {
  StringRef Errors = Run.Errors, Last;
  if ((Run.How == ProcessResult::Signaled && Run.Code != SIGABRT) ||
      Errors.contains("Assertion") || Errors.contains("UNREACHABLE executed") ||
      Errors.contains("Sanitizer: "))
    return "";
  for (StringRef Line : split(Errors, '\n'))
    // Flang names its reason on the line before.
    if (Line != "LLVM ERROR: aborting" &&
        (Line.contains("LLVM ERROR: ") || Line.contains("error in backend: ") ||
         Line.contains(": not yet implemented") ||
         Line.contains("std::bad_alloc")))
      Last = Line;
  return Last;
}

/// What MLIR's verifiers say of what a front end or a pass has made.
static bool saysInvalidMlir(StringRef Errors) {
  return any_of(ArrayRef<StringRef>{"Lowering to LLVM IR failed",
                                    "verification of lowering to FIR failed",
                                    "' op ", "failed to legalize operation"},
                [&](StringRef Text) { return Errors.contains(Text); });
}

static std::pair<Compiled::Kind, std::string>
classify(const ProcessResult &Run) {
  StringRef Errors = Run.Errors, Fatal = fatalMessage(Run);
  if (Run.How == ProcessResult::Disturbed ||
      Run.How == ProcessResult::TooMuchOutput)
    return {Compiled::Disturbed, Run.describe()};
  bool Signaled = Run.How == ProcessResult::Signaled;
  if (Run.How == ProcessResult::TimedOut ||
      (!Signaled && Errors.contains("CPU time limit exceeded")))
    return {Compiled::Hung, "does not finish"};
  if (Fatal.contains("out of memory") || Fatal.contains("std::bad_alloc"))
    return {Compiled::OutOfMemory, "runs out of memory"};
  if (Errors.contains("Broken module found") ||
      Errors.contains("Broken function found"))
    return {Compiled::InvalidOutput,
            "invalid IR: " + generalizeMessage(Errors.split('\n').first)};
  for (const DeliberateAbort &Row : DeliberateAborts)
    if (Fatal.contains(Row.Message))
      return {Row.Means, Row.Means == Compiled::Aborted ? crashSignature(Run)
                                                        : Fatal.str()};
  // Where llc dumps its stack, `clang -cc1` exits with EX_SOFTWARE.
  if (Signaled || (Run.Code == EX_SOFTWARE && !Fatal.empty()) ||
      Errors.contains("Stack dump:") || Errors.contains("Bad machine code") ||
      Errors.contains("Sanitizer: "))
    return {Compiled::Crashed, crashSignature(Run)};
  if (saysInvalidMlir(Errors))
    return {Compiled::InvalidOutput,
            "invalid IR: " + generalizeMessage(replaceAll(
                                 firstMatch(Errors, "error: (.*)"),
                                 "loc\\([^)]*\\): |'?!(hl)?fir\\..*", ""))};
  // By leaving out the stack dump, LLVM calls it the input's fault.
  if (!Fatal.empty())
    return {Compiled::Aborted, crashSignature(Run)};
  return {Compiled::Rejected,
          Errors.empty() ? Run.describe() : Errors.split('\n').first.str()};
}

Compiled dissent::classifyCompile(ProcessResult Run) {
  Compiled Result;
  if (!Run.succeeded()) {
    std::tie(Result.How, Result.Signature) = classify(Run);
    Result.Pass = runningPass(Run.Errors);
  }
  Result.Output = std::move(Run.Output);
  Result.Diagnostic = Run.succeeded() || findHeapError(Run.Errors).empty()
                          ? std::move(Run.Errors)
                          : tidyHeapReport(Run.Errors);
  return Result;
}

Unknown Compiled::whyNoOutput() const {
  switch (How) {
  case Aborted:
    return {Drop::DeliberateAbort, "LLVM gave up on purpose: " + Signature};
  case Rejected:
    return {Drop::Refused, "the compiler refused: " + Signature};
  case Unreadable:
    return {Drop::UnreadableOutput, Signature};
  case Missing:
    return {Drop::MissingTool, Signature};
  case Disturbed:
    return {interrupted() ? Drop::OutOfTime : Drop::MachineFault,
            "the compiler's run says nothing: " + Signature};
  default:
    return {Drop::EarlierFailure, "the compiler failed first: " + Signature};
  }
}
