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

// The emulated vector length matches the interpreter's vscale of 2.
static const TargetRow Rows[] = {
    {Triple::x86_64, "x86_64-unknown-linux-gnu", "", "", "", "", "syscall",
     "={rax},{rdi},{rsi},{rdx},0,~{rcx},~{r11}", 1, 60, X86Spaces},
    {Triple::aarch64, "aarch64-unknown-linux-gnu", "qemu-aarch64",
     "max,sve256=on", "", "+sve2", "svc #0", "={x0},0,{x1},{x2},{x8}", 64, 93,
     OneSpace},
    {Triple::riscv64, "riscv64-unknown-linux-gnu", "qemu-riscv64",
     "rv64,v=true,vext_spec=v1.0", "", "+m,+a,+f,+d,+c,+v", "ecall",
     "={x10},0,{x11},{x12},{x17}", 64, 93, OneSpace, "vlen",
     /*TrustsVectors=*/false},
    {Triple::arm, "armv7-unknown-linux-gnueabihf", "qemu-arm", "max",
     "cortex-a15", "", "svc #0", "={r0},0,{r1},{r2},{r7}", 4, 1, OneSpace},
    {Triple::systemz, "s390x-unknown-linux-gnu", "qemu-s390x", "max", "z13", "",
     "svc 0", "={r2},0,{r3},{r4},{r1}", 4, 1, OneSpace},
    {Triple::amdgcn, "amdgcn-amd-amdhsa", "", "", "gfx900", "", "", "", 0, 0,
     AMDGPUSpaces},
    {Triple::nvptx64, "nvptx64-nvidia-cuda", "", "", "sm_70", "", "", "", 0, 0,
     NVPTXSpaces},
};

ArrayRef<TargetRow> dissent::allTargets() { return Rows; }

const TargetRow *dissent::findTarget(const Triple &Machine) {
  const auto *Row = find_if(
      Rows, [&](const TargetRow &R) { return R.Arch == Machine.getArch(); });
  return Row == std::end(Rows) ? nullptr : Row;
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
