//===- Compiled.cpp - How one run of a compiler ended ---------------------===//

#include "toolchain/Compiled.h"

#include "llvm/Support/Regex.h"

using namespace dissent;

/// LLVM aborts on these by design.
static constexpr StringLiteral DeliberateAborts[] = {
    "did not reach a fixpoint",
    "LLVM ERROR: unable to legalize",
    "LLVM ERROR: unable to translate",
    "LLVM ERROR: unable to lower",
    "LLVM ERROR: unable to map",
    "LLVM ERROR: cannot select",
    "LLVM ERROR: Cannot select: intrinsic",
    "LLVM ERROR: IO failure",
    "requires MemorySSA",
    "unsupported libcall",
    "no libcall available",
    "Undefined external symbol",
    "Unsupported calling convention",
    "Unsupported dynamic alloca",
    "Bad address space in addrspacecast",
    "cannot lower memory intrinsic in address space",
    "not yet implemented",
    "is not supported",
    "not supported on",
};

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

/// Drops the names, types and numbers that differ between two hits of one bug.
static std::string generalize(StringRef Message) {
  std::string Text = replaceAll(Message.trim(), "[%@][-A-Za-z0-9_.$]+", "_");
  Text = replaceAll(Text, "(nx)?v?[0-9]*(i|f|bf)[0-9]+", "T");
  return replaceAll(Text, "0x[0-9a-f]+|[0-9]+", "N").substr(0, 160);
}

static std::string firstMatch(StringRef Text, StringRef Pattern) {
  SmallVector<StringRef, 2> Match;
  return Regex(Pattern, Regex::Newline).match(Text, &Match) ? Match[1].str()
                                                            : "";
}

static std::string innermostFrames(StringRef Errors) {
  // "3  libLLVM.so 0x00007f01 llvm::Value::getName() const + 4"
  Regex Frame("^ *#?[0-9]+ +([^ ]+ +)?0x[0-9a-f]+ +([A-Za-z_][^(+]*)");
  SmallVector<std::string> Names;
  for (StringRef Line : split(Errors, '\n')) {
    SmallVector<StringRef, 3> Match;
    if (Names.size() == 2 || !Frame.match(Line, &Match))
      continue;
    StringRef Name = Match[2].split('<').first.trim();
    Name = Name.substr(Name.rfind(' ') + 1);
    if (none_of(HandlerFrames,
                [&](StringRef Prefix) { return Name.starts_with(Prefix); }))
      Names.push_back(Name.str());
  }
  return join(Names, " < ");
}

static std::string runningPass(StringRef Errors) {
  size_t Last = Errors.rfind("Running pass ");
  if (Last == StringRef::npos)
    return "";
  return firstMatch(Errors.substr(Last), "Running pass [\"']([^\"'<]*)");
}

static std::string crashSignature(const ProcessResult &Run) {
  StringRef Errors = Run.Errors;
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
      return generalize(Message);
  }
  if (size_t At = Errors.find("\nUNREACHABLE executed"); At != StringRef::npos)
    return "unreachable: " +
           generalize(Errors.take_front(At).substr(Errors.rfind('\n', At) + 1));
  // Whether stray memory ends in SIGSEGV, SIGBUS or an abort is chance.
  std::string Frames = innermostFrames(Errors);
  return "crash" + (Frames.empty() ? "" : " in " + Frames);
}

Compiled dissent::classifyCompile(ProcessResult Run) {
  StringRef Errors = Run.Errors;
  auto Says = [&](StringRef Text) { return Errors.contains(Text); };
  Compiled Result;
  if (Run.succeeded())
    return {.Output = std::move(Run.Output),
            .Diagnostic = std::move(Run.Errors)};
  if (Run.How == ProcessResult::TimedOut || Says("CPU time limit exceeded")) {
    Result = {.How = Compiled::Hung, .Signature = "does not finish"};
  } else if (Says("out of memory") || Says("std::bad_alloc")) {
    Result = {.How = Compiled::OutOfMemory, .Signature = "runs out of memory"};
  } else if (Run.How != ProcessResult::Disturbed &&
             (Says("Broken module found") || Says("Broken function found"))) {
    Result = {.How = Compiled::InvalidOutput,
              .Signature =
                  "invalid IR: " + generalize(Errors.split('\n').first)};
  } else if ((Says("Lowering to LLVM IR failed") ||
              Says("verification of lowering to FIR failed") || Says("' op ") ||
              Says("failed to legalize operation")) &&
             Run.How == ProcessResult::Exited && !Says("Stack dump:") &&
             !Says("not yet implemented")) {
    std::string Message = firstMatch(Errors, "error: (.*)");
    Result = {.How = Compiled::InvalidOutput,
              .Signature =
                  "invalid IR: " +
                  generalize(replaceAll(
                      Message, "loc\\([^)]*\\): |'?!(hl)?fir\\..*", ""))};
  } else if ((Run.How == ProcessResult::Signaled || Says("Stack dump:") ||
              Says("Bad machine code") || Says("Sanitizer: ")) &&
             Run.How != ProcessResult::Disturbed &&
             Run.How != ProcessResult::TooMuchOutput &&
             (Says("Assertion") || none_of(DeliberateAborts, Says))) {
    Result = {.How = Compiled::Crashed, .Signature = crashSignature(Run)};
  } else {
    Result = {.How = Compiled::Rejected,
              .Signature = Errors.empty() ? Run.describe()
                                          : Errors.split('\n').first.str()};
  }
  Result.Output = std::move(Run.Output);
  Result.Pass = runningPass(Errors);
  Result.Diagnostic = std::move(Run.Errors);
  return Result;
}
