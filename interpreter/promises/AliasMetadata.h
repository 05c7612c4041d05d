//===- AliasMetadata.h - Accesses declared disjoint -------------*- C++ -*-===//

#ifndef DISSENT_INTERPRETER_PROMISES_ALIASMETADATA_H
#define DISSENT_INTERPRETER_PROMISES_ALIASMETADATA_H

#include "interpreter/promises/Guards.h"

namespace dissent {

/// Checks `!tbaa`, `!alias.scope` and `!noalias` against the accesses that
/// really happen.
class AliasMetadata {
public:
  explicit AliasMetadata(Domain &D) : D(D) {}

  /// A load must be able to alias the last store to its bytes. A store may give
  /// them a new type, as C allows for unions and allocated memory.
  void checkType(const Access &A, const MDNode *Tag);

  /// Keeps later stores from the bytes of a load that has the `!invariant.load`
  /// node \p Marker.
  void markInvariant(const Access &A, const MDNode *Marker);

  /// Scopes hold within one call, which \p Depth names.
  void checkScopes(const Access &A, const Instruction &I, size_t Depth);
  /// Until the call at \p Depth + 1 is left, each access is one by \p Site too.
  void enter(const CallBase &Site, size_t Depth);
  bool anyScopedCall() const { return !ScopedCalls.empty(); }
  void checkScopesOfCalls(const Access &A) {
    for (auto [Site, Depth] : ScopedCalls)
      checkScopes(A, *Site, Depth);
  }
  /// `llvm.experimental.noalias.scope.decl` starts the scope anew.
  void declareScope(const MDNode *Scope, size_t Depth);
  void leave(size_t Depth) {
    if (Calls.size() > Depth)
      Calls.resize(Depth);
    while (anyScopedCall() && ScopedCalls.back().second + 1 >= Depth)
      ScopedCalls.pop_back();
  }

private:
  struct ScopedAccess {
    const MDNode *Scopes, *NoAlias;
    bool IsWrite;
    uint64_t Serial, Time;
  };
  struct CallScopes {
    DenseMap<uint64_t, SmallVector<ScopedAccess, 1>> ByAddress;
    DenseMap<const MDNode *, uint64_t> DeclaredAt;
  };
  CallScopes &scopesAt(size_t Depth);
  bool excludes(const CallScopes &Call, const MDNode *NoAlias,
                const MDNode *Scopes, uint64_t Since) const;
  bool areDisjoint(const MDNode *A, const MDNode *B);
  void visitTags(const Access &A, function_ref<void(ByteTags::Pair &)> Change);
  void report(const Twine &What);

  Domain &D;
  DenseMap<std::pair<const MDNode *, const MDNode *>, bool> TagsMayAlias;
  std::vector<CallScopes> Calls;
  /// The running calls that have scopes, each with its caller's depth.
  std::vector<std::pair<const CallBase *, size_t>> ScopedCalls;
  uint64_t Clock = 0;
};

} // namespace dissent

#endif
