#!/bin/sh
# Exits with 1 while the bug shows, 0 once it is fixed, and 125 if it cannot tell.
# LLVM_BIN names the folder of the LLVM tools to test.
here=$(cd "$(dirname "$0")" && pwd) || exit 125
[ -n "${LLVM_BIN:-}" ] || LLVM_BIN=/usr/lib/llvm-22/bin
bin=$(cd "$LLVM_BIN" && pwd) || exit 125
work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 125
cat >input.ll <<'END-OF-FILE'
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #0

define i1 @f(ptr addrspace(3) %a0) {
entry:
  %v0 = addrspacecast ptr addrspace(3) %a0 to ptr
  %v1 = select i1 false, ptr %v0, ptr null
  %v2 = call ptr @llvm.ptrmask.p0.i64(ptr %v1, i64 -2)
  %v3 = icmp eq ptr %v2, null
  ret i1 %v3
}

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
END-OF-FILE
passes=infer-address-spaces
optimize() { "$@" "$bin/opt"  "-passes=$passes" input.ll -o optimized.bc; }
cat >wrong.ll <<'END-OF-FILE'
; ModuleID = '<stdin>'
source_filename = "<stdin>"
target datalayout = "e-m:e-p:64:64-p1:64:64-p2:32:32-p3:32:32-p4:64:64-p5:32:32-p6:32:32-p7:160:256:256:32-p8:128:128:128:48-p9:192:256:256:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-v2048:2048-n32:64-S32-A5-G1-ni:7:8:9"
target triple = "amdgcn-amd-amdhsa"

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr @llvm.ptrmask.p0.i64(ptr, i64) #0

define i1 @f(ptr addrspace(3) %a0) {
entry:
  %v1 = select i1 false, ptr addrspace(3) %a0, ptr addrspace(3) addrspacecast (ptr null to ptr addrspace(3))
  %0 = call ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3) %v1, i32 -2)
  %v3 = icmp eq ptr addrspace(3) %0, addrspacecast (ptr null to ptr addrspace(3))
  ret i1 %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare ptr addrspace(3) @llvm.ptrmask.p3.i32(ptr addrspace(3), i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
END-OF-FILE
code() { sed -e '/^source_filename/d' -e 's/ *; preds = .*//' -e '/^;/d' -e '/^$/d'; }
optimize || exit 125
if [ "$("$bin/opt" -S optimized.bc | code)" = "$(code <wrong.ll)" ]; then
  echo "opt still writes the output that was shown to be wrong"
  exit 1
fi
# Stock tools cannot show this bug: it takes Dissent's own comparison.
dissent recheck --llvm "$bin"  "$here"
status=$?
[ $status -le 1 ] && exit $status
exit 125
