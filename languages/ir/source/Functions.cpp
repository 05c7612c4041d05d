//===- Functions.cpp - The functions of a module in C ---------------------===//

#include "languages/ir/source/Functions.h"
#include "languages/ir/source/Expressions.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/TargetLibraryInfo.h"

using namespace dissent;

std::string dissent::nameInC(const GlobalValue &G) {
  const Module &M = *G.getParent();
  size_t Number = 0;
  for (const GlobalValue &Each : M.global_values()) {
    if (&Each == &G)
      break;
    Number +=
        isa<Function>(Each) == isa<Function>(G) &&
        (!isa<Function>(G) || Each.isDeclaration() == G.isDeclaration()) &&
        !Each.getName().starts_with("llvm.");
  }
  return (!isa<Function>(G)   ? "global"
          : G.isDeclaration() ? "unknown"
                              : "f") +
         (Number ? "_" + utostr(Number) : "");
}

static bool isInLibrary(const Function &F) {
  TargetLibraryInfoImpl Known(F.getParent()->getTargetTriple());
  LibFunc Which;
  return F.isDeclaration() && TargetLibraryInfo(Known).getLibFunc(F, Which);
}

static bool isUnknown(const Function &F) {
  return F.isDeclaration() && !F.isIntrinsic() && !isInLibrary(F);
}

bool dissent::callsUnknown(const Module &M) { return any_of(M, isUnknown); }

namespace {
class FunctionWriter {
public:
  FunctionWriter(const Function &F, bool KeepsWrapFlags, Prelude &Names)
      : F(F), KeepsWrapFlags(KeepsWrapFlags), Names(Names) {
    for (const Argument &Each : F.args())
      Variables[&Each] = "a" + utostr(Each.getArgNo());
  }

  std::string signature();
  std::string body();
  /// For a function that the module only declares.
  std::string standIn();

private:
  std::string value(const Value *V);
  std::string compute(const Operator &I);
  const std::string &variable(const Value &V);
  std::string label(const BasicBlock *Block) const {
    return "block" + utostr(std::distance(F.begin(), Block->getIterator()));
  }
  void add(const Twine &Statement) {
    Statements += ("  " + Statement + "\n").str();
  }
  void assign(const Instruction &I, StringRef Text);

  std::string place(const Instruction &Access, const Value *Pointer, Type *Ty,
                    Align Known);
  void writeCall(const CallInst &Call);
  void writeOverflow(const WithOverflowInst &Call);
  std::string jump(const BasicBlock *From, const BasicBlock *To);
  void writeTerminator(const Instruction &I);
  void writeLoopPhi(const Instruction &Phi);
  void write(const Instruction &I);

  const Function &F;
  bool KeepsWrapFlags;
  Prelude &Names;
  std::map<const Value *, std::string> Variables;
  /// The blocks that a back edge leads to.
  SmallPtrSet<const BasicBlock *, 4> Headers;
  /// A label cannot be followed by a declaration, so they come first then.
  std::string Declarations, Statements;
};
} // namespace

static bool isExpression(const Instruction &I) {
  if (isa<CallInst>(I))
    return isa<IntrinsicInst>(I) && !I.mayReadOrWriteMemory() &&
           I.getType()->isSingleValueType();
  return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst,
             GetElementPtrInst, FreezeInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst>(I);
}

/// A comparison of floats may write its operands twice.
static bool fitsIntoItsUser(const Instruction &I) {
  const Instruction *User = I.hasOneUse() ? I.user_back() : nullptr;
  return User && isExpression(I) && User->getParent() == I.getParent() &&
         !isa<PHINode, FCmpInst>(User) && !I.getType()->isVectorTy() &&
         !User->getType()->isVectorTy();
}

/// The arm of a select is then computed only if it is chosen. Speculating that
/// is how C comes to have poison.
static bool goesIntoItsUser(const Value *V) {
  const auto *I = dyn_cast<Instruction>(V);
  if (!I || !fitsIntoItsUser(*I))
    return false;
  // The pragma of what it goes into would hold for it too.
  const Instruction *User = I->user_back();
  while (!needsFastMath(*User) && fitsIntoItsUser(*User))
    User = User->user_back();
  return !needsFastMath(*User) || !isa<FPMathOperator>(I) || needsFastMath(*I);
}

const std::string &FunctionWriter::variable(const Value &V) {
  return Variables
      .try_emplace(&V, "v" + utostr(Variables.size() - F.arg_size()))
      .first->second;
}

std::string FunctionWriter::compute(const Operator &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return withFastMath(
      I,
      writeExpression(
          I,
          map_to_vector(Call ? Call->args() : I.operands(),
                        [&](const Use &Each) { return value(Each); }),
          KeepsWrapFlags, Names),
      Names);
}

std::string FunctionWriter::value(const Value *V) {
  if (const auto *Global = dyn_cast<GlobalObject>(V))
    return isa<Function>(V) || Global->isThreadLocal()
               ? Names.refuse("the address of a function or of a thread's own")
               : Names.cast(V->getType(), nameInC(*Global));
  if (isa<ConstantExpr>(V) || goesIntoItsUser(V))
    return compute(*cast<Operator>(V));
  if (const auto *Number = dyn_cast<Constant>(V))
    return Names.number(*Number);
  return isa<Argument, Instruction>(V) ? variable(*V)
                                       : Names.refuse("metadata or assembly");
}

void FunctionWriter::assign(const Instruction &I, StringRef Text) {
  if (I.getType()->isVoidTy() || I.use_empty())
    return add(
        (I.getType()->isVoidTy() ? Text.str() : "(void)" + grouped(Text)) +
        ";");
  std::string Declared = Names.type(I.getType()) + " " + variable(I);
  if (F.size() == 1)
    return add(Declared + " = " + Text + ";");
  Declarations += "  " + Declared + ";\n";
  add(variable(I) + " = " + Text + ";");
}

std::string FunctionWriter::place(const Instruction &Access,
                                  const Value *Pointer, Type *Ty, Align Known) {
  return formatv("({0}{1} *){2}", Access.isVolatile() ? "volatile " : "",
                 Names.typeInMemory(Ty, Known), grouped(value(Pointer)));
}

/// Its variable holds the result, and a second one whether that overflows.
void FunctionWriter::writeOverflow(const WithOverflowInst &Call) {
  Type *Ty = Call.getLHS()->getType();
  if (!Ty->isIntegerTy(storedBits(Ty)))
    Names.refuse("a test for overflow of " + printed(*Ty));
  auto Given = [&](const Value *V) {
    return Call.isSigned() ? Names.asSigned(Ty, value(V))
                           : Names.cast(Ty, value(V));
  };
  Declarations += formatv(
      "  {0} {1};\n  _Bool {1}_overflows;\n",
      Call.isSigned() ? Names.signedType(Ty) : Names.type(Ty), variable(Call));
  add(formatv("{0}_overflows = __builtin_{1}_overflow({2}, {3}, &{0});",
              variable(Call), Instruction::getOpcodeName(Call.getBinaryOp()),
              Given(Call.getLHS()), Given(Call.getRHS())));
}

void FunctionWriter::writeCall(const CallInst &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (Call.isLifetimeStartOrEnd() || isa<NoAliasScopeDeclInst>(Call))
    return;
  if (const auto *Overflow = dyn_cast<WithOverflowInst>(&Call))
    return writeOverflow(*Overflow);
  if (isa<AssumeInst>(Call))
    return add("if (!" + grouped(value(Call.getArgOperand(0))) +
               ") __builtin_unreachable();");
  bool Copies = isa<MemSetInst, MemTransferInst>(Call);
  if (!Callee || (Callee->isIntrinsic() && !Copies)) {
    Names.refuse(Callee
                     ? "`" + Intrinsic::getBaseName(Call.getIntrinsicID()) + "`"
                     : Twine("an indirect call"));
    return;
  }
  // The last argument of those says whether they are volatile.
  SmallVector<std::string> Arguments =
      map_to_vector(drop_end(Call.args(), Copies),
                    [&](const Use &Each) { return value(Each); });
  std::string Name =
      Copies                 ? "__builtin_" +
                                   Callee->getName().split('.').second.split('.').first.str()
      : isInLibrary(*Callee) ? "__builtin_" + Callee->getName().str()
                             : nameInC(*Callee);
  std::string Text = Name + "(" + join(Arguments, ", ") + ")";
  if (Call.isMustTailCall())
    return add("__attribute__((musttail)) return " + Text + ";");
  assign(Call,
         withFastMath(cast<Operator>(Call),
                      isInLibrary(*Callee) && Call.getType()->isPointerTy()
                          ? Names.cast(Call.getType(), Text)
                          : Text,
                      Names));
}

std::string FunctionWriter::jump(const BasicBlock *From, const BasicBlock *To) {
  std::string Copies, Goto = "goto " + label(To) + ";";
  for (const PHINode &Phi : To->phis())
    if (!Headers.contains(To))
      Copies += variable(Phi) + " = " +
                value(Phi.getIncomingValueForBlock(From)) + "; ";
  return Copies.empty() ? Goto : "{ " + Copies + Goto + " }";
}

void FunctionWriter::writeTerminator(const Instruction &I) {
  const BasicBlock *Block = I.getParent();
  if (isa<UnreachableInst>(I))
    return add("__builtin_unreachable();");
  if (Block->getTerminatingMustTailCall())
    return;
  if (isa<ReturnInst>(I))
    return add(I.getNumOperands() ? "return " + value(I.getOperand(0)) + ";"
                                  : "return;");
  // Copies on a back edge would be a block, for which the loop is rotated
  // again.
  for (const BasicBlock *Next : successors(Block))
    for (const PHINode &Phi : Next->phis())
      if (Headers.contains(Next))
        add("next_" + variable(Phi) + " = " +
            value(Phi.getIncomingValueForBlock(Block)) + ";");
  if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    add("switch (" + value(Switch->getCondition()) + ") {");
    for (const auto &Case : Switch->cases())
      add("case " + value(Case.getCaseValue()) + ": " +
          jump(Block, Case.getCaseSuccessor()));
    add("default: " + jump(Block, Switch->getDefaultDest()));
    return add("}");
  }
  if (!isa<BranchInst>(I)) {
    Names.refuse(Twine("`") + I.getOpcodeName() + "`");
    return;
  }
  if (I.getNumSuccessors() == 2)
    add("if (" + value(I.getOperand(0)) + ") " +
        jump(Block, I.getSuccessor(0)));
  add(jump(Block, I.getSuccessor(I.getNumSuccessors() - 1)));
}

static StringRef orderInC(AtomicOrdering Order) {
  static constexpr StringLiteral Orders[] = {
      "__ATOMIC_RELAXED", "__ATOMIC_CONSUME", "__ATOMIC_ACQUIRE",
      "__ATOMIC_RELEASE", "__ATOMIC_ACQ_REL", "__ATOMIC_SEQ_CST"};
  return Orders[size_t(toCABI(Order))];
}

void FunctionWriter::write(const Instruction &I) {
  if (goesIntoItsUser(&I))
    return;
  if (isExpression(I))
    return assign(I, compute(cast<Operator>(I)));
  if (I.isTerminator())
    return writeTerminator(I);
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return writeCall(*Call);
  if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    std::string At =
        place(I, Load->getPointerOperand(), I.getType(), Load->getAlign());
    return assign(I, I.isAtomic() ? formatv("__atomic_load_n({0}, {1})", At,
                                            orderInC(Load->getOrdering()))
                                  : "*" + At);
  }
  if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    std::string Stored = value(Store->getValueOperand()),
                At = place(I, Store->getPointerOperand(), I.getAccessType(),
                           Store->getAlign());
    return add(I.isAtomic() ? formatv("__atomic_store_n({0}, {1}, {2});", At,
                                      Stored, orderInC(Store->getOrdering()))
                            : "*" + At + " = " + Stored + ";");
  }
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
    StringRef Name = AtomicRMWInst::getOperationName(Update->getOperation());
    if (!listsName("xchg add sub and nand or xor", Name))
      Names.refuse("`atomicrmw " + Name + "`");
    return assign(I,
                  formatv("__atomic_{0}({1}, {2}, {3})",
                          Name == "xchg" ? "exchange_n" : "fetch_" + Name.str(),
                          place(I, Update->getPointerOperand(), I.getType(),
                                Update->getAlign()),
                          value(Update->getValOperand()),
                          orderInC(Update->getOrdering()))
                      .str());
  }
  if (const auto *Part = dyn_cast<ExtractValueInst>(&I);
      Part && isa<WithOverflowInst>(Part->getAggregateOperand()))
    return assign(I, variable(*Part->getAggregateOperand()) +
                         (*Part->idx_begin() ? "_overflows" : ""));
  const auto *Slot = dyn_cast<AllocaInst>(&I);
  if (std::optional<TypeSize> Size =
          Slot ? Slot->getAllocationSize(I.getDataLayout()) : std::nullopt;
      Size && Size->isFixed())
    Declarations += formatv("  _Alignas({0}) unsigned char {1}[{2}];\n",
                            Slot->getAlign().value(), variable(I),
                            std::max<uint64_t>(*Size, 1));
  else if (!isa<PHINode>(I))
    Names.refuse(Twine("`") + I.getOpcodeName() + "`");
  else if (!Headers.contains(I.getParent()))
    Declarations += "  " + Names.type(I.getType()) + " " + variable(I) + ";\n";
  else
    writeLoopPhi(I);
}

void FunctionWriter::writeLoopPhi(const Instruction &Phi) {
  std::string Next = "next_" + variable(Phi);
  Declarations += "  " + Names.type(Phi.getType()) + " " + Next + ";\n";
  assign(Phi, Next);
}

std::string FunctionWriter::signature() {
  SmallVector<std::string> Parameters;
  for (const Argument &Each : F.args()) {
    if (Each.hasPassPointeeByValueCopyAttr())
      Names.refuse("`byval`");
    Parameters.push_back(Names.type(Each.getType()) +
                         (Each.hasNoAliasAttr() ? " restrict " : " ") +
                         variable(Each));
  }
  if (F.isVarArg())
    Names.refuse("variable arguments");
  static const std::map<CallingConv::ID, StringRef> Conventions = {
      {CallingConv::PreserveMost, "preserve_most"},
      {CallingConv::PreserveAll, "preserve_all"},
      {CallingConv::PreserveNone, "preserve_none"},
      {CallingConv::Win64, "ms_abi"},
      {CallingConv::X86_RegCall, "regcall"},
      {CallingConv::X86_VectorCall, "vectorcall"}};
  // The optimizer must leave such a call to the code generator.
  if (auto Own = Conventions.find(F.getCallingConv()); Own != Conventions.end())
    return formatv("__attribute__((weak, {0})) {1} {2}({3})", Own->second,
                   Names.type(F.getReturnType()), nameInC(F),
                   Parameters.empty() ? "void" : join(Parameters, ", "));
  // It must know no more of a stand-in than of a declaration.
  return formatv(
      "{0}{1}{2} {3}({4})",
      F.isDeclaration()                       ? "__attribute__((weak)) "
      : F.hasFnAttribute(Attribute::NoInline) ? "__attribute__((noinline)) "
                                              : "",
      F.hasLocalLinkage() ? "static " : "", Names.type(F.getReturnType()),
      nameInC(F), Parameters.empty() ? "void" : join(Parameters, ", "));
}

std::string FunctionWriter::body() {
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  Headers.insert_range(make_second_range(BackEdges));
  SmallPtrSet<const BasicBlock *, 16> Reached(from_range, post_order(&F));
  for (const BasicBlock &Block : F) {
    if (!Reached.contains(&Block))
      continue;
    if (!Block.isEntryBlock())
      Statements += label(&Block) + ":\n";
    for (const Instruction &I : Block)
      write(I);
  }
  return Declarations + Statements;
}

std::string FunctionWriter::standIn() {
  add(formatv("*{0} = 31 * *{0} + 1;", CallsVariable));
  for (const Argument &Each : F.args())
    if (Each.getType()->isIntegerTy())
      add(formatv("*{0} = 31 * *{0} + {1};", CallsVariable, variable(Each)));
  if (!F.getReturnType()->isVoidTy())
    add("return " + Names.number(*Constant::getNullValue(F.getReturnType())) +
        ";");
  return Statements;
}

std::string dissent::writeFunctions(const Module &M, bool KeepsWrapFlags,
                                    Prelude &Names) {
  std::string Prototypes, Definitions;
  for (const Function &F : M) {
    if (F.isDeclaration() && !isUnknown(F))
      continue;
    FunctionWriter Own(F, KeepsWrapFlags, Names);
    if (!F.use_empty() && !F.isDeclaration())
      Prototypes += Own.signature() + ";\n";
    std::string Text = "\n" + Own.signature() + " {\n" +
                       (F.isDeclaration() ? Own.standIn() : Own.body()) + "}\n";
    (F.isDeclaration() ? Prototypes : Definitions) += Text;
  }
  return Prototypes + Definitions;
}
