//===- CompileCommands.cpp - A build's compile_commands.json --------------===//

#include "toolchain/CompileCommands.h"
#include "program/CaseFile.h"
#include "program/Files.h"
#include "toolchain/Driver.h"
#include "llvm/Support/CommandLine.h"

using namespace dissent;

/// They only name outputs, or ask for warnings and debug information.
static constexpr StringLiteral OfNoConcern =
    "-c -M -MM -MD -MMD -MP -MG -W* -w -pedantic* -g* -pipe -save-temps* "
    "-fdiagnostics-* -fcolor-diagnostics -fmodule-output* -ftime-trace* "
    "-fsave-optimization-record* -foptimization-record-* -fstack-usage "
    "-save-stats* -fproc-stat-report* --";
/// The same, with a value after them or joined to them.
static constexpr StringLiteral NamingOutputs =
    "-o -MF -MT -MQ -MJ --serialize-diagnostics";
/// They need a linker, a runtime or a profile.
static constexpr StringLiteral NotAlone =
    "-flto* -fwhole-program-vtables -ffat-lto-objects -fsanitize* -fprofile-* "
    "-fcoverage-* --coverage -ftest-coverage -pg -fpass-plugin=*";

static std::string resolve(StringRef Folder, StringRef Path) {
  SmallString<128> Whole(Path);
  sys::path::make_absolute(Folder, Whole);
  // The file itself may be a link, and finds its headers beside that.
  std::string Real = realPath(sys::path::parent_path(Whole));
  return Real.empty() ? Whole.str().str()
                      : Real + "/" + sys::path::filename(Whole).str();
}

static void takeOptions(CompileCommand &Into, const Flags &Words) {
  BumpPtrAllocator Memory;
  SmallVector<const char *> All(
      map_range(Words, std::mem_fn(&std::string::c_str)));
  consumeError(cl::ExpansionContext(Memory, cl::TokenizeGNUCommandLine)
                   .setCurrentDir(Into.Folder)
                   .expandResponseFiles(All));
  ArrayRef<const char *> Rest = ArrayRef(All).drop_while([](StringRef Word) {
    return listsName("ccache sccache distcc icecc", sys::path::filename(Word));
  });
  StringRef Driver =
      Rest.empty() ? "" : sys::path::filename(Rest.consume_front());
  // Without a level, a compiler does not optimize.
  Into.Options = {"-O0"};
  // Its name may say more, as in aarch64-linux-gnu-g++-12.
  if (StringRef Target = Driver.rtrim("0123456789.-").rsplit('-').first;
      Triple(Target).getArch() != Triple::UnknownArch && Target.contains('-'))
    Into.Options.push_back("--target=" + Target.str());
  if (Driver.contains("++"))
    Into.Options.emplace_back("-xc++");
  while (!Rest.empty()) {
    StringRef Word = Rest.consume_front(),
              Next = Rest.empty() ? "" : Rest.front();
    // The header itself is included too.
    if (Word == "-Xclang" && Next == "-include-pch")
      Rest = Rest.drop_front(std::min<size_t>(3, Rest.size()));
    else if (listsName(NamingOutputs, Word) || Word == "-include-pch")
      Rest = Rest.drop_front(!Rest.empty());
    else if (listsName("-Xclang -mllvm -include -imacros", Word) &&
             !Rest.empty())
      append_range(Into.Options, Flags{Word.str(), Rest.consume_front()});
    else if (listsName(NotAlone, Word))
      Into.LeftOut.push_back(Word.split('=').first.str());
    else if (Word.starts_with("-Wp,") ? !Word.starts_with("-Wp,-M")
             : Word.starts_with("-")
                 ? !listsName(OfNoConcern, Word) &&
                       !listsName("-o* -MF* -MT* -MQ*", Word)
                 : !formatOfFile(Word) &&
                       !listsName(".o .a .so", sys::path::extension(Word)))
      Into.Options.push_back(Word.str());
  }
}

Expected<std::vector<CompileCommand>>
dissent::readCompileCommands(const std::string &Build) {
  std::string Path = sys::fs::is_regular_file(Build)
                         ? Build
                         : Build + "/compile_commands.json";
  if (!sys::fs::exists(Path))
    return failure("there is no " + Path +
                   "; CMake writes it with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON, "
                   "and Bear does for other builds");
  Expected<std::string> Text = readFile(Path);
  Expected<StringRef> Plain = Text ? plainText(*Text, Path) : Text.takeError();
  if (!Plain)
    return Plain.takeError();
  Expected<json::Value> Root = json::parse(*Plain);
  if (!Root)
    return failure(Path + ": " + toString(Root.takeError()));
  if (!Root->getAsArray())
    return failure(Path + " is no list of commands");
  std::vector<CompileCommand> All;
  std::set<std::pair<std::string, Flags>> Seen;
  for (auto [Index, Entry] : enumerate(*Root->getAsArray())) {
    CompileCommand New;
    std::string Line;
    Flags Words;
    json::Path::Root Problem;
    json::ObjectMapper Fields(Entry, Problem);
    if (!Fields || !Fields.map("directory", New.Folder) ||
        !Fields.map("file", New.File) || !Fields.mapOptional("command", Line) ||
        !Fields.mapOptional("arguments", Words) ||
        (Line.empty() && Words.empty()))
      return failure(
          formatv("{0}: entry {1} lacks its directory, file or command", Path,
                  Index + 1)
              .str());
    New.Folder =
        resolve(sys::path::parent_path(absolutePath(Path)), New.Folder);
    New.File = resolve(New.Folder, New.File);
    takeOptions(New, Words.empty() ? splitFlags(Line) : Words);
    if (Seen.emplace(New.File, New.Options).second)
      All.push_back(std::move(New));
  }
  return All;
}
