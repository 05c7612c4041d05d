//===- Constants.h - What a constant may become -----------------*- C++ -*-===//

#ifndef DISSENT_GENERATORS_NEIGHBOURS_CONSTANTS_H
#define DISSENT_GENERATORS_NEIGHBOURS_CONSTANTS_H

#include "generators/neighbours/Edits.h"

namespace dissent {

/// The edges of the scalar type \p Ty. The first four are the likeliest to
/// matter.
SmallVector<Constant *, 16> edgeValuesOf(Type *Ty);
/// The edges, and what lies next to the scalar \p Old.
SmallVector<Constant *, 16> scalarsFor(Constant *Old);
Constant *splatAs(Type *Ty, Constant *Scalar);
/// Another value for all of \p Old, or for its first or last lane; or null.
Constant *pickConstant(Constant *Old, Module &M, Picker &Take);

} // namespace dissent

#endif
