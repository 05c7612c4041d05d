//===- LibraryOpt.cpp - An opt made of LLVM's C API -----------------------===//

#include "toolchain/preload/LibraryOpt.h"
#include "llvm-c/Analysis.h"
#include "llvm-c/BitWriter.h"
#include "llvm-c/Core.h"
#include "llvm-c/ErrorHandling.h"
#include "llvm-c/IRReader.h"
#include "llvm-c/Support.h"
#include "llvm-c/Transforms/PassBuilder.h"
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <initializer_list>
#include <unistd.h>

[[noreturn]] static void refuse(const char *Why) {
  std::fprintf(stderr, "%s\n", Why);
  _exit(1);
}

static void *lookUp(const char *Name) {
  void *Address = dlsym(RTLD_DEFAULT, Name);
  if (!Address)
    refuse(dlerror());
  return Address;
}

// Most tools that this library is loaded into need none of these.
#define API(Name) reinterpret_cast<decltype(&(Name))>(lookUp(#Name))

static void initializeTargets() {
  for (const char *Target :
       {"X86", "AArch64", "ARM", "RISCV", "SystemZ", "PowerPC", "Mips",
        "AMDGPU", "NVPTX", "WebAssembly", "LoongArch", "Hexagon", "Sparc",
        "BPF"})
    for (const char *Part : {"TargetInfo", "Target", "TargetMC"}) {
      char Name[64];
      std::snprintf(Name, sizeof(Name), "LLVMInitialize%s%s", Target, Part);
      if (void *Address = dlsym(RTLD_DEFAULT, Name))
        reinterpret_cast<void (*)()>(Address)();
    }
}

static void dumpStackOnCrash() {
  API(LLVMEnablePrettyStackTrace)();
  // sys::PrintStackTraceOnErrorSignal has no twin in the C API.
  if (void *Address =
          dlsym(RTLD_DEFAULT,
                "_ZN4llvm3sys28PrintStackTraceOnErrorSignalENS_9StringRefEb"))
    reinterpret_cast<void (*)(const char *, size_t, bool)>(Address)("", 0,
                                                                    false);
}

static bool takeValue(const char *Word, const char *Prefix, const char *&Into) {
  bool Matches = !std::strncmp(Word, Prefix, std::strlen(Prefix));
  if (Matches)
    Into = Word + std::strlen(Prefix);
  return Matches;
}

int dissent::libraryOpt(int Count, char **Words) {
  dumpStackOnCrash();
  initializeTargets();
  LLVMPassBuilderOptionsRef Options = API(LLVMCreatePassBuilderOptions)();
  const char *Passes = "", *CPU = "", *Features = "";
  int Left = 1;
  for (int Index = 1; Index < Count; ++Index)
    if (!std::strcmp(Words[Index], "-verify-each"))
      API(LLVMPassBuilderOptionsSetVerifyEach)(Options, true);
    else if (!takeValue(Words[Index], "-passes=", Passes) &&
             !takeValue(Words[Index], "-mcpu=", CPU) &&
             !takeValue(Words[Index], "-mattr=", Features))
      Words[Left++] = Words[Index];
  if (Left > 1)
    API(LLVMParseCommandLineOptions)(Left, Words, "");

  char *Message = nullptr;
  LLVMMemoryBufferRef Input = nullptr;
  LLVMModuleRef M = nullptr;
  if (API(LLVMCreateMemoryBufferWithSTDIN)(&Input, &Message) ||
      API(LLVMParseIRInContext)(API(LLVMContextCreate)(), Input, &M,
                                &Message) ||
      API(LLVMVerifyModule)(M, LLVMReturnStatusAction, &Message))
    refuse(Message);

  // Like opt, it goes on without a target that it does not know.
  const char *TripleName = API(LLVMGetTarget)(M);
  LLVMTargetRef Target = nullptr;
  LLVMTargetMachineRef Machine =
      API(LLVMGetTargetFromTriple)(TripleName, &Target, &Message)
          ? nullptr
          : API(LLVMCreateTargetMachine)(Target, TripleName, CPU, Features,
                                         LLVMCodeGenLevelNone, LLVMRelocDefault,
                                         LLVMCodeModelDefault);
  if (LLVMErrorRef Problem = API(LLVMRunPasses)(M, Passes, Machine, Options))
    refuse(API(LLVMGetErrorMessage)(Problem));
  if (API(LLVMVerifyModule)(M, LLVMReturnStatusAction, &Message)) {
    std::fprintf(stderr, "%sBroken module found\n", Message);
    return 1;
  }
  return API(LLVMWriteBitcodeToFD)(M, STDOUT_FILENO, false, false);
}
