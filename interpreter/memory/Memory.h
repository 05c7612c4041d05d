//===- Memory.h - Pointers, loads and stores --------------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_MEMORY_MEMORY_H
#define DISSENT_INTERPRETER_MEMORY_MEMORY_H

#include "interpreter/promises/AliasMetadata.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"

namespace dissent {

class Memory {
public:
  Memory(const Module &M, Domain &D, Objects &Heap)
      : Promises(D, Heap), Aliasing(D), D(D), Heap(Heap),
        Layout(M.getDataLayout()), Machine(M.getTargetTriple()) {}

  unsigned widthOf(Type *Scalar) const {
    return fixedSize(Layout.getTypeSizeInBits(Scalar));
  }
  uint64_t sizeOf(Type *Ty) const {
    return fixedSize(Layout.getTypeAllocSize(Ty));
  }
  uint64_t storeSizeOf(Type *Ty) const {
    return divideCeil(fixedSize(Layout.getTypeSizeInBits(Ty)), 8);
  }

  /// Stops the run, and gives null, past the memory limit.
  Object *allocate(ObjectKind Kind, uint64_t Size, uint64_t Alignment,
                   const Value *Origin, unsigned AddressSpace = 0);
  Lane pointerTo(const Object *O, unsigned AddressSpace = 0,
                 uint64_t Offset = 0) const;
  /// The object of \p Pointer, if it has one.
  Object *objectOf(const Lane &Pointer) const;
  static Lane advance(Lane Pointer, uint64_t Bytes) {
    if (Pointer.isFixed())
      Pointer.Bits += Bytes;
    return Pointer;
  }

  Lane offset(const GEPOperator &GEP, Lane Base, ArrayRef<Lane> Indices);
  Lane fromInteger(const Lane &Address, unsigned Width);
  Lane castAddressSpace(const Lane &Pointer, Type *From, Type *To);
  /// An i1 that is true if \p Pointer is not a multiple of \p Alignment.
  Lane misaligned(const Lane &Pointer, uint64_t Alignment);
  void requireDereferenceable(const Lane &Pointer, uint64_t Size,
                              const Twine &What);

  struct Located : Access {
    explicit operator bool() const { return Target; }
  };
  /// Checks an access. If that stops the run, the result is false. \p By is the
  /// load or store, for its metadata.
  Located locate(const Lane &Pointer, uint64_t Size, uint64_t Alignment,
                 bool IsWrite, const Instruction *By = nullptr);

  Lanes load(const Lane &Pointer, Type *Ty, uint64_t Alignment,
             const Instruction *By = nullptr);
  void store(const Lane &Pointer, ArrayRef<Lane> Row, Type *Ty,
             uint64_t Alignment, const Instruction *By = nullptr);
  /// Writes without any check, as an initializer does.
  void write(Object &O, uint64_t Offset, ArrayRef<Lane> Row, Type *Ty);
  void copy(const Lane &To, const Lane &From, uint64_t Size, bool MayOverlap);
  void fill(const Lane &To, const Lane &Byte, uint64_t Size);
  Lanes bitcast(ArrayRef<Lane> Row, Type *To);

  /// Adds the access or fence \p I, which has just been made, to the trace.
  void trace(const Instruction &I, const Lane &Pointer, uint64_t Size,
             bool Wrote);

  /// Those of the run.
  const RunOptions *Options = nullptr;
  Guards Promises;
  AliasMetadata Aliasing;
  /// Of the running call.
  size_t Depth = 0;
  /// The bytes behind each loaded part of an address or of a free value, by its
  /// term, so that a copy made piece by piece is whole again.
  std::map<TermId, Contents> Fragments;

private:
  void copyOut(const Access &From, Contents &To, uint64_t Offset);
  void read(const Object &O, uint64_t Offset, Type *Ty, Lanes &Into);
  Lane readScalar(const Object &O, uint64_t Offset, unsigned Width,
                  bool IsPointer);
  void writeScalar(Object &O, uint64_t Offset, const Lane &L);
  Lane castNoObject(const Lane &Pointer, Type *From, Type *To);
  Lane offsetConcretely(const GEPOperator &GEP, Lane Base,
                        ArrayRef<Lane> Indices);
  /// The same for the solver.
  ShadowId shadowOfOffset(const GEPOperator &GEP, const Lane &Base,
                          ArrayRef<Lane> Indices);
  /// How many bytes one index of a GEP adds.
  Lane bytesOfIndex(gep_type_iterator Step, const Lane &Index, unsigned Width,
                    uint8_t Promises);
  Lane addOffset(const Lane &Pointer, const Lane &Bytes, GEPNoWrapFlags Wrap);
  Lane scaleIndex(const Lane &Index, uint64_t Stride, unsigned Width,
                  uint8_t Promises);
  void forEachElement(Type *Ty, function_ref<void(uint64_t, Type *)> Visit);

  Domain &D;
  Objects &Heap;
  const DataLayout &Layout;
  Triple Machine;
};

} // namespace dissent

#endif
