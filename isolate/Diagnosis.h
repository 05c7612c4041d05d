//===- Diagnosis.h - Showing the application wrong --------------*- C++ -*-===//

#ifndef DISSENT_ISOLATE_DIAGNOSIS_H
#define DISSENT_ISOLATE_DIAGNOSIS_H

#include "isolate/Application.h"

namespace dissent {

/// Whether the test fails once UBSan's checks trap in \p Suspects. That takes
/// far less than diagnose(), and sees less.
bool trapsIn(Application &App, ArrayRef<Unit> Suspects);

/// Whether a sanitizer shows undefined behaviour; it tells \p Say what it
/// learns. The test fails once \p Suspects are optimized, which must be as
/// bisection has left them, and the pass that does it changes \p Functions.
Expected<bool> diagnose(Application &App, const Workspace &Space,
                        ArrayRef<Unit> Suspects, const Flags &Functions,
                        function_ref<void(const Twine &)> Say);

} // namespace dissent

#endif
