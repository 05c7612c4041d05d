//===- Targets.cpp - What Dissent knows about each target -----------------===//

#include "program/Targets.h"

#include "llvm/TargetParser/Host.h"

using namespace dissent;

static constexpr SpaceRange OneSpace[] = {{0, 0, 0}};
// 256 to 258 are segment registers, and 270 and 271 truncate the address.
static constexpr SpaceRange X86Spaces[] = {{0, 255, 0}, {272, 272, 0}};
// Flat, global, shared by a work group, and private to a thread. PTX leaves
// open what becomes of a pointer to no object.
static constexpr SpaceRange NVPTXSpaces[] = {
    {0, 0, 0}, {1, 1, 1}, {3, 3, 2}, {5, 5, 3}};
// The same, with the null values of AMDGPUUsage, "Address Spaces".
static constexpr SpaceRange AMDGPUSpaces[] = {
    {0, 0, 0, 0}, {1, 1, 1, 0}, {3, 3, 2, -1}, {5, 5, 3, -1}};

// Those with a CPU's name differ in scheduling and tuning too.
static constexpr Processor X86Processors[] = {
    {""},          {""},       {"x86-64-v2"}, {"sandybridge"},   {"x86-64-v3"},
    {"x86-64-v3"}, {"znver3"}, {"x86-64-v4"}, {"icelake-server"}};
static constexpr Processor AArch64Processors[] = {
    {""},
    {"", "+sve2"},
    {"", "+sve"},
    {"neoverse-n1"},
    {"", "+fullfp16,+dotprod,+i8mm,+lse,+complxnum"}};
static constexpr Processor RiscVProcessors[] = {
    {"", "+m,+a,+f,+d,+c"},
    {"", "+m,+a,+f,+d,+c,+zba,+zbb,+zbs"},
    {"", "+m,+a,+f,+d,+zba,+zbb,+zbc,+zbs"},
    {"", "+m,+a,+f,+d,+c,+v"}};
static constexpr Processor ArmProcessors[] = {{"cortex-a15"},
                                              {"cortex-a15", "+thumb-mode"},
                                              {"cortex-a7", "+thumb-mode"},
                                              {"cortex-a53"}};
static constexpr Processor SystemZProcessors[] = {
    {"z10"}, {"zEC12"}, {"z13"}, {"z14"}, {"z15"}};
// With less than SSE2, floats are computed with too many bits.
static constexpr Processor I386Processors[] = {{"pentium4"}, {"nehalem"}};
static constexpr Processor PowerProcessors[] = {{"pwr8"}, {"pwr9"}};
static constexpr Processor MipsProcessors[] = {{"mips32"}, {"mips32r2"}};
static constexpr Processor AmdProcessors[] = {{"gfx900"},
                                              {"gfx942"},
                                              {"gfx1100"},
                                              {"gfx1200"}},
                           NvidiaProcessors[] = {{"sm_70"}, {"sm_90"}};

static constexpr Processor WasmProcessors[] = {
    {"mvp"}, {"generic"}, {"generic", "+simd128"}, {"generic", "+simd128"}};
static constexpr Processor LoongArchProcessors[] = {
    {"", "+d,-lsx"}, {"", "+d,+lsx"}, {"", "+d,+lasx"}};
static constexpr Processor HexagonProcessors[] = {
    {"hexagonv68"}, {"hexagonv73", "+hvxv73,+hvx-length128b"}};

static constexpr Processor HeliumProcessors[] = {{"cortex-m55"},
                                                 {"cortex-m85"}};

static constexpr Processor Thumb1Processors[] = {{"cortex-m0"}};
static constexpr Processor RiscV32Processors[] = {
    {"", "+m,+a,+c"},
    {"", "+m,+a,+c,+zba,+zbb,+zbs,+zbkb,+zcb,+zcmp,+zicond"},
    {"", "+m,+a,+f,+d,+c,+v"}};
static constexpr Processor BigPowerProcessors[] = {{"pwr7"}, {"pwr10"}};
static constexpr Processor Mips64Processors[] = {
    {"mips64r2"}, {"mips64r6"}, {"mips64r5", "+msa,+fp64"}};
static constexpr Processor SparcProcessors[] = {{"v9"}, {"niagara4"}};
static constexpr Processor AppleProcessors[] = {{"apple-m1"}, {"apple-m4"}};

static constexpr StringLiteral MipsOperands =
    "={$2},{$4},{$5},{$6},0,~{$1},~{$3},~{$7},~{$8},~{$9},~{$10},~{$11},~{$12},"
    "~{$13},~{$14},~{$15},~{$24},~{$25},~{hi},~{lo}";

static const TargetRow Rows[] = {
    {Triple::x86_64, "x86_64-unknown-linux-gnu", "", "", X86Processors,
     "syscall", "={rax},{rdi},{rsi},{rdx},0,~{rcx},~{r11}", 1, 60, X86Spaces},
    {Triple::aarch64, "aarch64-unknown-linux-gnu", "qemu-aarch64", "max",
     AArch64Processors, "svc #0", "={x0},0,{x1},{x2},{x8}", 64, 93, OneSpace,
     "sve-default-vector-length"},
    {Triple::riscv64, "riscv64-unknown-linux-gnu", "qemu-riscv64",
     "rv64,v=true,vext_spec=v1.0", RiscVProcessors, "ecall",
     "={x10},0,{x11},{x12},{x17}", 64, 93, OneSpace, "vlen",
     /*TrustsVectors=*/false,
     // ctzw counts the high half too.
     0xfff0707f, 0x6010101b},
    {Triple::arm, "armv7-unknown-linux-gnueabihf", "qemu-arm", "max",
     ArmProcessors, // Thumb code keeps its frame pointer where the number goes.
     "mov r12, r7; mov r7, r3; svc #0; mov r7, r12",
     "={r0},0,{r1},{r2},{r3},~{r12}", 4, 1, OneSpace},
    {Triple::systemz, "s390x-unknown-linux-gnu", "qemu-s390x", "max",
     SystemZProcessors, "svc 0", "={r2},0,{r3},{r4},{r1}", 4, 1, OneSpace, "",
     /*TrustsVectors=*/true,
     // mdebr reads its first operand as a double.
     0x00ffffff, 0x00000cb3},
    {Triple::x86, "i686-unknown-linux-gnu", "qemu-i386", "max", I386Processors,
     "int $$0x80", "={eax},{ebx},{ecx},{edx},0", 4, 1, OneSpace},
    {Triple::ppc64le, "powerpc64le-unknown-linux-gnu", "qemu-ppc64le",
     "power10", PowerProcessors, "sc",
     "={r3},0,{r4},{r5},{r0},~{r6},~{r7},~{r8},~{r9},~{r10},~{r11},~{r12},~{"
     "cr0},~{ctr},~{xer}",
     4, 1, OneSpace, "", true,
     // xststdcsp takes a float's denormal for a NaN.
     0xfc0007fc, 60U << 26 | 298U << 2},
    {Triple::mips, "mips-unknown-linux-gnu", "qemu-mips", "24Kf",
     MipsProcessors, "syscall", MipsOperands, 4004, 4001, OneSpace},
    {Triple::mipsel, "mipsel-unknown-linux-gnu", "qemu-mipsel", "24Kf",
     MipsProcessors, "syscall", MipsOperands, 4004, 4001, OneSpace},
    {Triple::aarch64_be, "aarch64_be-unknown-linux-gnu", "qemu-aarch64_be",
     "max", AArch64Processors, "svc #0", "={x0},0,{x1},{x2},{x8}", 64, 93,
     OneSpace, "sve-default-vector-length", true, 0, 0, /*IsUsual=*/false},
    {Triple::amdgcn, "amdgcn-amd-amdhsa", "", "", AmdProcessors, "", "", 0, 0,
     AMDGPUSpaces},
    {Triple::nvptx64, "nvptx64-nvidia-cuda", "", "", NvidiaProcessors, "", "",
     0, 0, NVPTXSpaces},
    {Triple::wasm32, "wasm32-unknown-unknown", "", "", WasmProcessors, "", "",
     0, 0, OneSpace},
    {Triple::loongarch64, "loongarch64-unknown-linux-gnu", "", "",
     LoongArchProcessors, "", "", 0, 0, OneSpace},
    {Triple::hexagon, "hexagon-unknown-linux-musl", "", "", HexagonProcessors,
     "", "", 0, 0, OneSpace},
    {Triple::thumb, "thumbv8.1m.main-unknown-none-eabihf", "", "",
     HeliumProcessors, "", "", 0, 0, OneSpace},
    {Triple::thumb, "thumbv6m-unknown-none-eabi", "", "", Thumb1Processors, "",
     "", 0, 0, OneSpace},
    {Triple::riscv32, "riscv32-unknown-unknown-elf", "", "", RiscV32Processors,
     "", "", 0, 0, OneSpace},
    {Triple::ppc64, "powerpc64-unknown-linux-gnu", "", "", BigPowerProcessors,
     "", "", 0, 0, OneSpace},
    {Triple::mips64el, "mips64el-unknown-linux-gnuabi64", "", "",
     Mips64Processors, "", "", 0, 0, OneSpace},
    {Triple::sparcv9, "sparcv9-unknown-linux-gnu", "", "", SparcProcessors, "",
     "", 0, 0, OneSpace},
    {Triple::x86_64, "x86_64-pc-windows-msvc", "", "", X86Processors, "", "", 0,
     0, X86Spaces},
    {Triple::aarch64, "arm64-apple-macosx14.0.0", "", "", AppleProcessors, "",
     "", 0, 0, OneSpace},
};

ArrayRef<TargetRow> dissent::allTargets() { return Rows; }

/// The row of that very triple, or else the first of its architecture.
const TargetRow *dissent::findTarget(const Triple &Machine) {
  const TargetRow *Found = nullptr;
  for (const TargetRow &Row : Rows)
    if (Row.Arch == Machine.getArch() &&
        (!Found || Row.TripleName == Machine.str()))
      Found = &Row;
  return Found;
}

ArrayRef<Processor> dissent::vectorUnitsOf(const Triple &Machine) {
  static constexpr Processor X86[] = {
      {"x86-64"},    {"x86-64"},  {"x86-64-v2"}, {"x86-64-v3"}, {"x86-64-v3"},
      {"x86-64-v3"}, {"skylake"}, {"znver3"},    {"x86-64-v4"}, {"znver4"}};
  static constexpr Processor AArch64[] = {{""},
                                          {"neoverse-n1"},
                                          {"apple-m1"},
                                          {"neoverse-v1"},
                                          {"neoverse-n2"},
                                          {"neoverse-v2"},
                                          {"", "+sve2,+dotprod,+i8mm"}};
  static constexpr Processor RiscV[] = {{"", "+m,+a,+f,+d,+c,+v"},
                                        {"", "+m,+a,+f,+d,+c,+v,+zba,+zbb"}};
  switch (Machine.getArch()) {
  case Triple::x86_64:
    return X86;
  case Triple::aarch64:
    return AArch64;
  case Triple::riscv64:
    return RiscV;
  default:
    return {};
  }
}

static const SpaceRange *findSpace(const Triple &Machine,
                                   unsigned AddressSpace) {
  const TargetRow *Row = findTarget(Machine);
  for (const SpaceRange &Range : Row ? Row->Spaces : ArrayRef(OneSpace))
    if (Range.First <= AddressSpace && AddressSpace <= Range.Last)
      return &Range;
  return nullptr;
}

std::optional<unsigned> dissent::segmentOf(const Triple &Machine,
                                           unsigned AddressSpace) {
  const SpaceRange *Range = findSpace(Machine, AddressSpace);
  return Range ? std::optional(Range->Segment) : std::nullopt;
}

std::optional<int64_t> dissent::nullOf(const Triple &Machine,
                                       unsigned AddressSpace) {
  const SpaceRange *Range = findSpace(Machine, AddressSpace);
  return Range ? Range->Null : std::nullopt;
}

bool dissent::isHost(const Triple &Machine) {
  static const Triple Host(sys::getProcessTriple());
  return Machine.getArch() == Host.getArch() && !Machine.isX32() &&
         (Machine.isOSLinux() || Machine.getOS() == Triple::UnknownOS) &&
         Machine.isOSBinFormatELF();
}
