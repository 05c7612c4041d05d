//===- Sanitizers.cpp - Checks of a user's own program --------------------===//

#include "toolchain/Sanitizers.h"
#include "toolchain/Frontend.h"
#include "llvm/Support/Regex.h"
#include <dlfcn.h>
#include <gnu/lib-names.h>

using namespace llvm;
using namespace dissent;

/// MSan has its own account of what the C library writes.
static bool isOfCLibrary(const std::string &Name) {
  static void *const Libraries = dlopen(LIBM_SO, RTLD_LAZY);
  return Name != "syscall" &&
         (Name.empty() || dlsym(Libraries, Name.c_str()) ||
          listsName("atexit at_quick_exit _GLOBAL_OFFSET_TABLE_ __dso_handle",
                    Name));
}

bool SanitizerSet::isSureOf(ArrayRef<std::string> Called) const {
  return Is == Sure || (Is == BlindToLibraries && all_of(Called, isOfCLibrary));
}

void dissent::admitSanitizers(ProcessLimits &Limits, StringRef Symbolizer,
                              StringRef Log) {
  // They reserve terabytes.
  Limits.MemoryBytes = ProcessLimits::Unlimited;
  std::string Common = Symbolizer.empty() ? "symbolize=0"
                                          : "external_symbolizer_path=\"" +
                                                Symbolizer.str() + "\"";
  if (!Log.empty())
    Common += ":log_path=\"" + Log.str() + "\"";
  // A confined program can change no limit.
  Common += ":allocator_may_return_null=1:disable_coredump=0";
  // A leak is no undefined behaviour, and our library goes before the runtime.
  // A library without the sanitizer keeps no account of its containers.
  Limits.Environment["ASAN_OPTIONS"] =
      Common +
      ":detect_leaks=0:detect_container_overflow=0:max_malloc_fill_size=1048576"
      ":verify_asan_link_order=0";
  Limits.Environment["MSAN_OPTIONS"] = Common;
  Limits.Environment["TYSAN_OPTIONS"] = Common;
  Limits.Environment["UBSAN_OPTIONS"] = Common + ":print_stacktrace=1";
}

std::vector<SanitizerReport> dissent::parseSanitizerReports(StringRef Text) {
  Regex Undefined("^((.+:[0-9]+):[0-9]+|.*): runtime error: (.*)"),
      Memory("^==[0-9]+==(ERROR|WARNING): (Address|Memory|Type)Sanitizer: "
             "((attempting )?[-a-zA-Z]+)"),
      Frame("^ *#[0-9]+ 0x[0-9a-f]+ in .* ([^ ]+:[0-9]+):[0-9]+$");
  std::vector<SanitizerReport> Reports;
  for (StringRef Line : split(Text, '\n')) {
    SmallVector<StringRef, 5> Match;
    if (Undefined.match(Line, &Match))
      Reports.push_back({Match[3].str(), Match[2].str()});
    else if (Memory.match(Line, &Match) && Match[3] != "failed")
      Reports.push_back({Match[3].str()});
    if (Reports.empty())
      continue;
    SanitizerReport &Last = Reports.back();
    Last.Text += Line.str() + "\n";
    auto IsOwn = [](StringRef Place) {
      return !Place.empty() && !isSystemHeader(Place) &&
             !Place.contains("compiler-rt");
    };
    if (!IsOwn(Last.Place) && Frame.match(Line, &Match) && IsOwn(Match[1]))
      Last.Place = Match[1].str();
  }
  return Reports;
}
