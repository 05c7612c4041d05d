//===- Program.cpp - A call of a function as a whole C program ------------===//

#include "languages/ir/source/Program.h"
#include "languages/ir/source/Functions.h"

#include "llvm/Analysis/ConstantFolding.h"

using namespace dissent;

/// More would be no program to read.
static constexpr size_t MostBytes = 1 << 14;

Case dissent::caseInC(StringRef Text, Flags Driver) {
  Case C = Case::create();
  C.IR.reset();
  C.Format = &formatNamed("c");
  C.Source = Text;
  C.Options.DriverFlags = std::move(Driver);
  return C;
}

static std::string initializer(ArrayRef<uint8_t> Bytes) {
  constexpr size_t InLine = 20;
  while (Bytes.size() > 1 && !Bytes.back())
    Bytes = Bytes.drop_back();
  std::string Text;
  for (auto [Index, Byte] : enumerate(Bytes))
    Text += (!Index ? "" : Index % InLine ? ", " : ",\n    ") + utostr(Byte);
  return "{" + (Text.empty() ? "0" : Text) + "}";
}

void CProgram::defineArray(const Twine &Name, StringRef Qualifiers,
                           unsigned Alignment, ArrayRef<uint8_t> Bytes) {
  size_t Size = std::max<size_t>(Bytes.size(), 1);
  if (Size > MostBytes)
    Names.refuse("an array of " + Twine(Size) + " bytes");
  Variables += formatv("{0}_Alignas({1}) unsigned char {2}[{3}] = {4};\n",
                       Qualifiers, Alignment, Name, Size, initializer(Bytes));
  if (Qualifiers.empty() && any_of(*F.getParent(), [](const Function &Each) {
        return any_of(instructions(Each),
                      std::mem_fn(&Instruction::mayWriteToMemory));
      }))
    Written.push_back({Name.str(), Size});
}

void CProgram::defineGlobal(const GlobalVariable &G) {
  const DataLayout &Layout = G.getDataLayout();
  uint64_t Size =
      G.getValueType()->isSized()
          ? Layout.getTypeAllocSize(G.getValueType()).getKnownMinValue()
          : 0;
  std::vector<uint8_t> Bytes(std::min<uint64_t>(Size, MostBytes + 1));
  for (auto [Offset, Byte] : enumerate(Bytes)) {
    Constant *Own =
        G.hasInitializer()
            ? ConstantFoldLoadFromConst(
                  const_cast<Constant *>(G.getInitializer()),
                  Type::getInt8Ty(G.getContext()), APInt(64, Offset), Layout)
            : UndefValue::get(Type::getInt8Ty(G.getContext()));
    if (auto *Number = dyn_cast_if_present<ConstantInt>(Own))
      Byte = Number->getZExtValue();
    else if (!isa_and_present<UndefValue>(Own))
      Names.refuse("an address in an initializer");
  }
  for (const Buffer &Each : In.Buffers)
    if (Each.Global == G.getName() && G.hasName() && !G.isConstant())
      Bytes = Each.Bytes;
  defineArray(nameInC(G),
              G.isConstant()        ? "static const "
              : G.hasLocalLinkage() ? "static "
                                    : "",
              Layout.getPreferredAlign(&G).value(), Bytes);
}

CProgram::CProgram(const Function &F, Input Given, bool KeepsWrapFlags)
    : F(F), In(std::move(Given)) {
  const Module &M = *F.getParent();
  if (callsUnknown(M)) {
    Variables = formatv("unsigned long long {0}[1];\n", CallsVariable);
    Written.push_back({CallsVariable.str(), sizeof(uint64_t)});
  }
  for (const GlobalVariable &G : M.globals())
    defineGlobal(G);
  for (auto [Index, Each] : enumerate(In.Buffers)) {
    if (Each.holdsPointers())
      Names.refuse("an input with pointers in memory");
    std::vector<uint8_t> Bytes(Each.Skew);
    append_range(Bytes, Each.Bytes);
    if (!M.getGlobalVariable(Each.Global, /*AllowInternal=*/true))
      defineArray("buffer" + Twine(Index), "", BufferAlignment, Bytes);
  }
  Functions = writeFunctions(M, KeepsWrapFlags, Names);
  call(std::nullopt);
}

std::vector<CallForm> CProgram::forms() const {
  constexpr size_t MostVaried = 4;
  std::vector<CallForm> All = {std::nullopt};
  SmallVector<unsigned> Varied;
  for (const Argument &Each : F.args())
    if (!Each.getType()->isPointerTy() && Varied.size() < MostVaried)
      Varied.push_back(Each.getArgNo());
  auto Add = [&](unsigned Subset, Exposure Within, Exposure Without) {
    SmallVector<Exposure, 4> Form(F.arg_size(), Exposure::Nothing);
    for (auto [Bit, Index] : enumerate(Varied)) {
      Type *Ty = F.getArg(Index)->getType();
      Form[Index] = Subset >> Bit & 1 ? Within : Without;
      if (Form[Index] > Exposure::Value &&
          (!Ty->isIntegerTy() || Ty->isIntegerTy(1)))
        Form[Index] = Exposure::Value;
    }
    if (!is_contained(All, Form))
      All.emplace_back(std::move(Form));
  };
  for (unsigned Subset : seq(1U << Varied.size()))
    Add(Subset, Exposure::Value, Exposure::Nothing);
  for (Exposure Near : {Exposure::ValueOrBelow, Exposure::ValueOrAbove})
    for (unsigned Bit : seq(Varied.size()))
      Add(1 << Bit, Near, Exposure::Value);
  return All;
}

std::string CProgram::pointerTo(const Actual &Given) const {
  const Buffer &Own = In.Buffers[Given.BufferIndex];
  const GlobalVariable *G =
      F.getParent()->getGlobalVariable(Own.Global, /*AllowInternal=*/true);
  uint64_t Offset = Given.Offset + (G ? 0 : Own.Skew);
  return (G ? "(ptr)" + nameInC(*G) : "buffer" + utostr(Given.BufferIndex)) +
         (Offset ? " + " + itostr(int64_t(Offset)) : "");
}

/// It leaves the result in r; an address, as its distance from the first one
/// that it was given.
std::string CProgram::call(const CallForm &Form) {
  std::string Text, Callee = nameInC(F), Base;
  if (!Form)
    Text = formatv("  __typeof__({0}) *volatile not_inlined = {0};\n",
                   std::exchange(Callee, "not_inlined"));
  SmallVector<std::string> Arguments;
  for (auto [Index, Given] : enumerate(In.Arguments)) {
    Type *Ty = F.getArg(Index)->getType();
    std::string Own =
                    Given.Value ? Names.number(*Given.Value) : pointerTo(Given),
                Name = "a" + utostr(Index);
    if (!Given.Value && Base.empty())
      Base = " - (unsigned long)" + grouped(Own);
    Exposure Known = Form ? (*Form)[Index] : Exposure::Value;
    if (Known == Exposure::Nothing) {
      Text += formatv("  volatile {0} {1} = {2};\n", Names.type(Ty), Name,
                      std::exchange(Own, Name));
    } else if (Known != Exposure::Value) {
      Text += "  volatile _Bool zero = 0;\n";
      Own = Names.wrap(
          Ty, Own + (Known == Exposure::ValueOrBelow ? " - zero" : " + zero"));
    }
    Arguments.push_back(Own);
  }
  std::string Call = Callee + "(" + join(Arguments, ", ") + ")";
  Type *Result = F.getReturnType();
  return Text + "  " +
         (Result->isVoidTy() ? Call
          : Result->isPointerTy()
              ? "unsigned long r = (unsigned long)" + Call + Base
              : Names.type(Result) + " r = " + Call) +
         ";\n";
}

std::string CProgram::resultDiffers(StringRef Bytes) {
  Type *Whole = F.getReturnType(), *Ty = Whole->getScalarType();
  if (Ty->isPointerTy())
    Ty = F.getDataLayout().getIntPtrType(Ty);
  size_t Size = storedBits(Ty) / 8;
  SmallVector<std::string> Tests;
  for (size_t Lane : seq(Bytes.size() / Size)) {
    APInt Bits(8 * Size, 0);
    LoadIntFromMemory(Bits, Bytes.bytes_begin() + Lane * Size, Size);
    if (Size > 1 && F.getDataLayout().isBigEndian())
      Bits = Bits.byteSwap();
    Constant *Pattern =
        ConstantInt::get(F.getContext(), Bits.trunc(Ty->getScalarSizeInBits()));
    Constant *Right = ConstantExpr::getBitCast(Pattern, Ty);
    std::string Got =
        Whole->isVectorTy() ? Names.lane(Whole, "r", Twine(Lane)) : "r";
    // C leaves the bits of a NaN open, and does not tell two zeros apart.
    if (Right->isNaN())
      Tests.push_back(Got + " == " + Got);
    else
      Tests.push_back(Got + " != " + Names.number(*Right));
    if (Ty->isFloatingPointTy() && Right->isZeroValue())
      Tests.push_back(formatv("{0}__builtin_signbit((double){1})",
                              Right->isNullValue() ? "" : "!", Got));
  }
  return join(Tests, " ||\n         ");
}

std::string CProgram::whole(StringRef Callers, StringRef CPU) const {
  std::string Text = Names.text() + (Variables.empty() ? "" : "\n") +
                     Variables + Functions + Callers.str();
  return CPU.empty() ? Text
                     : formatv("#pragma clang attribute push(__attribute__(("
                               "target(\"arch={0}\"))), apply_to = function)\n"
                               "{1}#pragma clang attribute pop\n",
                               CPU, Text)
                           .str();
}

std::string CProgram::printing() {
  std::string Body = call(std::nullopt);
  for (const Array &Each : Written)
    Body += formatv("  print({0}, {1});\n", Each.Name, Each.Size);
  if (!F.getReturnType()->isVoidTy())
    Body += "  print((unsigned char *)&r, sizeof r);\n";
  return whole("int putchar(int);\n"
               "static void print(const unsigned char *p, int n) {\n"
               "  while (n--)\n    putchar(*p++);\n}\n"
               "int main(void) {\n" +
                   Body + "}\n",
               "");
}

std::string CProgram::checking(StringRef Printed, ArrayRef<CallForm> Forms,
                               StringRef CPU) {
  std::string Callers = "\n";
  SmallVector<std::string> Tests;
  for (const Array &Each : Written) {
    Callers += formatv(
        "static const unsigned char right_{0}[{1}] = {2};\n", Each.Name,
        Each.Size,
        initializer(arrayRefFromStringRef(Printed.take_front(Each.Size))));
    Tests.push_back(
        formatv("__builtin_memcmp({0}, right_{0}, {1})", Each.Name, Each.Size));
    Printed = Printed.substr(Each.Size);
  }
  if (!F.getReturnType()->isVoidTy())
    Tests.push_back(resultDiffers(Printed));
  std::string End =
      "  return " +
      (Tests.empty() ? "0" : join(Tests, " ||\n         ") + " ? 1 : 0") +
      ";\n}\n";
  if (Forms.size() == 1)
    return whole(Callers + "int main(void) {\n" + call(Forms[0]) + End, CPU);
  std::string Table;
  for (auto [Index, Form] : enumerate(Forms)) {
    Callers += formatv("int form{0}(void) {{\n{1}{2}", Index, call(Form), End);
    Table += "form" + utostr(Index) + ", ";
  }
  return whole(Callers + "int (*volatile forms[])(void) = {" + Table +
                   "};\nint main(int count, char **words) {\n"
                   "  return forms[count - 1]();\n}\n",
               CPU);
}
