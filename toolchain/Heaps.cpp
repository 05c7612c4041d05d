//===- Heaps.cpp - Other allocators for the compiler ----------------------===//

#include "toolchain/Heaps.h"
#include "toolchain/Native.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Regex.h"

using namespace llvm;
using namespace dissent;

static constexpr StringLiteral ReportStart =
    "*** GWP-ASan detected a memory error ***\n";

const std::string &dissent::scudoLibrary() {
  static const std::string Path =
      findRuntimeLibrary("libclang_rt.scudo_standalone", ".so");
  return Path;
}

std::map<std::string, std::string> dissent::heapEnvironment(HeapKind Kind) {
  if (Kind == HeapKind::Usual)
    return {};
  // A block takes two mappings, of the 65,530 that Linux gives a process.
  return {
      {"LD_PRELOAD", scudoLibrary()},
      {"SCUDO_OPTIONS",
       Kind == HeapKind::Guarded
           ? "GWP_ASAN_SampleRate=1:GWP_ASAN_MaxSimultaneousAllocations=30000"
           : "GWP_ASAN_Enabled=0:pattern_fill_contents=1"}};
}

Flags dissent::heapCommand(HeapKind Kind) {
  Flags Words;
  for (const auto &[Name, Text] : heapEnvironment(Kind))
    Words.push_back(Name + "=" + Text);
  if (!Words.empty())
    Words.insert(Words.begin(), "env");
  return Words;
}

std::string dissent::findHeapError(StringRef Errors) {
  // "Use After Free at 0x..." or "Buffer Overflow (warning: ...". It calls any
  // other fault unknown.
  StringRef Line = Errors.split(ReportStart).second.split('\n').first;
  return Line.starts_with("Unknown") || Line.contains("cannot provide")
             ? ""
             : Line.split(" at 0x").first.split(" (warning").first.lower();
}

std::string dissent::tidyHeapReport(StringRef Errors) {
  constexpr unsigned FramesShown = 8;
  constexpr size_t LongestName = 150;
  auto [Dump, Report] = Errors.split(ReportStart);
  std::string Text;
  for (StringRef Line : split(Dump, '\n'))
    if (Line.contains("Running pass "))
      Text += Line.str() + "\n";
  // LLVM's own handler saw the fault first, and has raised it again.
  bool InHandlers = Report.contains("(syscall+") ||
                    Report.contains("(gsignal+") || Report.contains("(raise+");
  unsigned Frames = 0, Handlers = 0;
  for (StringRef Line : split(Report, '\n')) {
    if (!Line.starts_with("  #")) {
      // It adds this warning to each access past the first byte.
      Text += Regex(" \\(warning: .*bogus\\)").sub("", Line) + "\n";
      InHandlers &= !Handlers;
      Frames = 0;
      continue;
    }
    // "  #6 /lib/libLLVM.so(_ZN4llvm3fooEv+0xa5) [0x7f6edd936885]"
    auto [Path, Place] = Line.trim().split(' ').second.rsplit('(');
    StringRef File = sys::path::filename(Path), Symbol = Place.split('+').first;
    bool ReturnsFromSignal = File.starts_with("libc.so") && Symbol.empty();
    if (InHandlers && Handlers < 2)
      Handlers += ReturnsFromSignal;
    else if (!File.contains("scudo") && !ReturnsFromSignal &&
             Frames < FramesShown)
      Text += formatv("  #{0} {1}\n", Frames++,
                      Symbol.empty() ? (File + Place.split(')').first).str()
                                     : demangle(Symbol).substr(0, LongestName));
  }
  return Text;
}
