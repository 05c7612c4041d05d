//===- Processor.cpp - Runs a few instructions on given bytes -------------===//
//
// The code comes from the linked LLVM, in a child, since a back end aborts on
// what it cannot select. Only its instruction selector has a say: there is
// nothing to fold, as no operand is known.
//
//===----------------------------------------------------------------------===//

#include "interpreter/instructions/processor/Processor.h"
#include "interpreter/instructions/processor/Servant.h"
#include "program/Targets.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/IR/LegacyPassManager.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <sys/mman.h>
#include <unistd.h>

using namespace dissent;

static constexpr size_t MaxIRBytes = 4096, MaxCodeBytes = 256;

static const TargetRow &targetOf(Triple::ArchType Arch) {
  return *findTarget(Triple(Triple::getArchTypeName(Arch)));
}

static const std::string &emulatorPath() {
  static const std::string Path =
      sys::findProgramByName(targetOf(Triple::aarch64).Emulator)
          ? *sys::findProgramByName(targetOf(Triple::aarch64).Emulator)
          : "";
  return Path;
}

std::string dissent::whyNoProcessorFor(const IntrinsicRow &Row) {
  static const StringMap<bool> Host = sys::getHostCPUFeatures();
  if (Row.Arch == Triple::aarch64)
    return emulatorPath().empty() ? "qemu-aarch64 is not installed" : "";
  if (!isHost(Triple(targetOf(Row.Arch).TripleName)))
    return "this machine is no x86-64";
  for (StringRef Feature : split(Row.Feature, ",+"))
    if (!Feature.empty() && !Host.lookup(Feature))
      return ("this machine lacks the CPU feature " + Feature).str();
  return "";
}

/// Empty if it would need a linker.
static std::string generateCode(StringRef IR) {
  static std::map<std::string, std::unique_ptr<TargetMachine>> Machines;
  LLVMContext Context;
  SMDiagnostic Problem;
  std::unique_ptr<Module> M = parseAssemblyString(IR, Problem, Context);
  if (!M)
    return "";
  std::unique_ptr<TargetMachine> &Machine =
      Machines[M->getTargetTriple().str()];
  std::string Unknown;
  if (const Target *Backend =
          Machine ? nullptr
                  : TargetRegistry::lookupTarget(M->getTargetTriple(), Unknown))
    Machine.reset(Backend->createTargetMachine(M->getTargetTriple(), "", "", {},
                                               Reloc::Static));
  SmallString<0> Bytes;
  raw_svector_ostream Out(Bytes);
  legacy::PassManager Passes;
  if (!Machine || Machine->addPassesToEmitFile(Passes, Out, nullptr,
                                               CodeGenFileType::ObjectFile))
    return "";
  M->setDataLayout(Machine->createDataLayout());
  Passes.run(*M);
  auto Object = cantFail(object::ObjectFile::createObjectFile({Bytes, ""}));
  std::string Code;
  for (const object::SectionRef &Section : Object->sections()) {
    if (!Section.relocations().empty())
      return "";
    if (Section.isText())
      Code += cantFail(Section.getContents());
  }
  return Code;
}

/// Each reply is the size of the code in one byte, and then the code.
static void serveCode() {
  remove_fatal_error_handler();
  install_fatal_error_handler([](void *, const char *, bool) { _exit(1); });
  InitializeAllTargetInfos();
  InitializeAllTargets();
  InitializeAllTargetMCs();
  InitializeAllAsmPrinters();
  InitializeAllAsmParsers();
  std::array<char, MaxIRBytes + 1> IR{};
  while (read(STDIN_FILENO, IR.data(), MaxIRBytes) == MaxIRBytes) {
    std::string Reply = generateCode(IR.data());
    Reply.insert(0, 1, char(Reply.size() < MaxCodeBytes ? Reply.size() : 0));
    Reply.resize(MaxCodeBytes);
    if (write(STDIN_FILENO, Reply.data(), MaxCodeBytes) != MaxCodeBytes)
      return;
  }
}

static Expected<std::string> codeFor(Triple::ArchType Arch, StringRef IR) {
  static Servant Compiler(serveCode);
  std::string Request =
      ("target triple = \"" + targetOf(Arch).TripleName + "\"\n" + IR).str();
  Request.resize(MaxIRBytes);
  std::array<char, MaxCodeBytes> Reply{};
  if (!Compiler.ask(Request, Reply) || !Reply[0])
    return failure("the back end gives no plain instructions for it");
  return std::string(&Reply[1], uint8_t(Reply[0]));
}

/// A copy of \p Code that the host can run; or null.
static void *makeExecutable(StringRef Code) {
  constexpr size_t Chunk = 1 << 16;
  static MutableArrayRef<char> Free;
  if (Free.size() < Code.size()) {
    void *Fresh = mmap(nullptr, Chunk, PROT_READ | PROT_WRITE | PROT_EXEC,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (Fresh == MAP_FAILED)
      return nullptr;
    Free = {static_cast<char *>(Fresh), Chunk};
  }
  copy(Code, Free.begin());
  return std::exchange(Free, Free.drop_front(Code.size())).data();
}

Expected<BareFunction> BareFunction::compile(const IntrinsicRow &For,
                                             StringRef IR) {
  if (std::string Why = whyNoProcessorFor(For); !Why.empty())
    return failure(Why);
  Expected<std::string> Code = codeFor(For.Arch, IR);
  if (!Code)
    return Code.takeError();
  if (For.Arch == Triple::aarch64)
    return BareFunction(std::move(*Code), nullptr);
  if (void *Entry = makeExecutable(*Code))
    return BareFunction("", reinterpret_cast<void (*)(Registers *)>(Entry));
  return failure("this machine grants no executable memory");
}

namespace {
/// The emulated program is a loop: it reads a Request, then as many bytes as
/// that says to where it says, and replies with the Registers.
struct Request {
  uint64_t To, Size;
  /// If not zero, it is called first.
  uint64_t Callee;
};
} // namespace

// Code and data have pages of their own, or each call would be translated anew.
static constexpr uint64_t ProgramAddress = 0x400000, StateAddress = 0x410000,
                          CodeAddress = 0x420000, ProgramBytes = 64 << 20;

static std::string serverIR(const TargetRow &Target) {
  auto Call = [&](unsigned Number, StringRef Buffer, const Twine &Size) {
    return formatv(R"(call i64 asm sideeffect "{0}", "{1},~{{memory}"()"
                   "i64 0, i64 {2}, i64 {3}, i64 {4})",
                   Target.SystemCall, Target.SystemCallOperands, Buffer,
                   Size.str(), Number)
        .str();
  };
  unsigned Read = Target.WriteNumber - 1;
  std::string State = utostr(StateAddress);
  return formatv(
      R"(define void @serve() nounwind {{
           %request = alloca [3 x i64]
           %place = ptrtoint ptr %request to i64
           br label %next
         next:
           %got = {0}
           %ended = icmp ne i64 %got, {1}
           br i1 %ended, label %end, label %copy
         copy:
           %fields = load [3 x i64], ptr %request
           %to = extractvalue [3 x i64] %fields, 0
           %size = extractvalue [3 x i64] %fields, 1
           %number = extractvalue [3 x i64] %fields, 2
           {2}
           %calls = icmp ne i64 %number, 0
           br i1 %calls, label %call, label %reply
         call:
           %callee = inttoptr i64 %number to ptr
           call void %callee(i64 %to)
           br label %reply
         reply:
           {3}
           br label %next
         end:
           {4}
           unreachable
         })",
      Call(Read, "%place", Twine(sizeof(Request))), sizeof(Request),
      Call(Read, "%to", "%size"),
      Call(Target.WriteNumber, State, Twine(sizeof(Registers))),
      Call(Target.ExitNumber, "0", "0"));
}

/// Becomes QEMU, on an executable of one segment that holds \p Code.
static void emulate(StringRef Code) {
  struct {
    ELF::Elf64_Ehdr File;
    ELF::Elf64_Phdr Segment;
  } Headers = {{.e_ident = {0x7f, 'E', 'L', 'F', ELF::ELFCLASS64,
                            ELF::ELFDATA2LSB, ELF::EV_CURRENT},
                .e_type = ELF::ET_EXEC,
                .e_machine = ELF::EM_AARCH64,
                .e_version = ELF::EV_CURRENT,
                .e_entry = ProgramAddress + sizeof(Headers),
                .e_phoff = sizeof(Headers.File),
                .e_ehsize = sizeof(Headers.File),
                .e_phentsize = sizeof(Headers.Segment),
                .e_phnum = 1},
               {.p_type = ELF::PT_LOAD,
                .p_flags = ELF::PF_R | ELF::PF_W | ELF::PF_X,
                .p_vaddr = ProgramAddress,
                .p_filesz = sizeof(Headers) + Code.size(),
                .p_memsz = ProgramBytes}};
  int File = memfd_create("server", 0);
  raw_fd_ostream(File, /*shouldClose=*/false)
      << StringRef(reinterpret_cast<char *>(&Headers), sizeof(Headers)) << Code;
  execl(emulatorPath().c_str(), emulatorPath().c_str(), "-cpu",
        targetOf(Triple::aarch64).EmulatorCPU.data(),
        ("/proc/self/fd/" + itostr(File)).c_str(), nullptr);
}

// UBSan would look for a signature just before the page that holds the code.
[[clang::no_sanitize("function")]] Error BareFunction::run(Registers &State) {
  if (Entry) {
    Entry(&State);
    return Error::success();
  }
  static const std::string Server =
      expectedToOptional(
          codeFor(Triple::aarch64, serverIR(targetOf(Triple::aarch64))))
          .value_or("");
  static Servant Emulator([] { emulate(Server); });
  static uint64_t NextAddress = CodeAddress;
  Registers Reply;
  auto Send = [&](uint64_t To, StringRef Bytes, uint64_t Callee) {
    Request Head{To, Bytes.size(), Callee};
    return Emulator.ask(
        (StringRef(reinterpret_cast<char *>(&Head), sizeof(Head)) + Bytes)
            .str(),
        {Reply.Rows.front().data(), sizeof(Reply)});
  };
  if (!Address)
    Address = std::exchange(NextAddress, NextAddress + Code.size());
  bool IsLoaded =
      std::exchange(Generation, Emulator.generation()) == Emulator.generation();
  if ((!IsLoaded && !Send(Address, Code, 0)) ||
      !Send(StateAddress, {State.Rows.front().data(), sizeof(State)}, Address))
    return failure("QEMU does not run it");
  State = Reply;
  return Error::success();
}
