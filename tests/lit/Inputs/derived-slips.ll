; One function for each pass of dissent-derived.so, which that pass miscompiles.
; The target is one whose address spaces differ in their width and their null.

target triple = "amdgcn-amd-amdhsa"

; Flags.cpp

define i8 @slip-twin-add-nsw(i8 %x, i8 %y) {
  %t = add nsw i8 %x, %y
  %r = add i8 %x, %y
  ret i8 %r
}

define i8 @slip-twin-mul-nuw(i8 %x, i8 %y) {
  %t = mul nuw i8 %x, %y
  %r = mul i8 %x, %y
  ret i8 %r
}

define i8 @slip-twin-trunc-nuw(i16 %x) {
  %t = trunc nuw i16 %x to i8
  %r = trunc i16 %x to i8
  ret i8 %r
}

define i8 @slip-twin-lshr-exact(i8 %x) {
  %t = lshr exact i8 %x, 1
  %r = lshr i8 %x, 1
  ret i8 %r
}

define i8 @slip-twin-or-disjoint(i8 %x, i8 %y) {
  %t = or disjoint i8 %x, %y
  %r = or i8 %x, %y
  ret i8 %r
}

define i16 @slip-twin-zext-nneg(i8 %x) {
  %t = zext nneg i8 %x to i16
  %r = zext i8 %x to i16
  ret i16 %r
}

define i1 @slip-twin-icmp-samesign(i8 %x, i8 %y) {
  %t = icmp samesign ult i8 %x, %y
  %r = icmp ult i8 %x, %y
  ret i1 %r
}

define i1 @slip-twin-gep-inbounds(ptr %p, i64 %i) {
  %t = getelementptr inbounds i8, ptr %p, i64 %i
  %q = getelementptr i8, ptr %p, i64 %i
  %r = icmp eq ptr %q, %p
  ret i1 %r
}

define float @slip-twin-fmul-nsz(float %x) {
  %t = fmul nsz float %x, 2.0
  %r = fmul float %x, 2.0
  ret float %r
}

define float @slip-twin-call-nnan(float %x) {
  %t = call nnan float @llvm.fabs.f32(float %x)
  %r = call float @llvm.fabs.f32(float %x)
  ret float %r
}

define i8 @slip-assume-shl-nsw(i8 %x) {
  %r = shl nuw i8 %x, 1
  ret i8 %r
}

define i8 @slip-assume-trunc-nsw(i9 %x) {
  %r = trunc nuw i9 %x to i8
  ret i8 %r
}

define float @slip-assume-uitofp-nneg(i8 %x, i8 %y) {
  %a = add nuw i8 %x, %y
  %r = uitofp i8 %a to float
  ret float %r
}

define half @slip-assume-fptrunc-ninf(float %x) {
  %a = fneg ninf float %x
  %r = fptrunc float %a to half
  ret half %r
}

define i8 @slip-assume-sdiv-exact(i8 %x) {
  %a = mul i8 %x, 3
  %r = sdiv i8 %a, 3
  ret i8 %r
}

define i8 @slip-assume-gep-nuw(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  %b = getelementptr inbounds i8, ptr %a, i64 -1
  %r = load i8, ptr %b
  ret i8 %r
}

define i1 @slip-assume-fcmp-nnan(float %x, float %y) {
  %r = fcmp olt float %x, %y
  ret i1 %r
}

define i8 @slip-keep-sub-nuw(i8 %x) {
  %r = sub nuw i8 %x, 1
  ret i8 %r
}

define i8 @slip-keep-shl-nsw(i8 %x) {
  %r = shl nsw i8 %x, 7
  ret i8 %r
}

define i8 @slip-keep-udiv-exact(i8 %x) {
  %a = udiv i8 %x, 3
  %r = udiv exact i8 %a, 2
  ret i8 %r
}

define i8 @slip-keep-ashr-exact(i8 %x) {
  %a = ashr i8 %x, 1
  %r = ashr exact i8 %a, 1
  ret i8 %r
}

define i1 @slip-keep-gep-nusw() {
  %a = getelementptr i8, ptr null, i64 -1
  %b = getelementptr nusw i8, ptr %a, i64 -1
  %r = icmp eq ptr %b, null
  ret i1 %r
}

define float @slip-keep-fneg-ninf(float %x, float %y) {
  %a = fdiv float %x, %y
  %r = fneg ninf float %a
  ret float %r
}

define float @slip-keep-fadd-nsz(float %x) {
  %r = fmul float %x, 2.0
  %a = fadd nsz float %r, 1.0
  ret float %r
}

; Identities.cpp

define i8 @slip-sdiv-negation(i8 %x) {
  %a = sub i8 0, %x
  %r = sdiv i8 %a, 2
  ret i8 %r
}

define i16 @slip-abs-positive(i8 %x) {
  %a = call i8 @llvm.abs.i8(i8 %x, i1 false)
  %r = sext i8 %a to i16
  ret i16 %r
}

define i1 @slip-sle-successor(i8 %x, i8 %y) {
  %r = icmp sle i8 %x, %y
  ret i1 %r
}

define i8 @slip-fshl-by-zero(i8 %x, i8 %y) {
  %r = call i8 @llvm.fshl.i8(i8 %x, i8 %x, i8 %y)
  ret i8 %r
}

define i1 @slip-double-i1(i1 %x) {
  %r = add i1 %x, %x
  ret i1 %r
}

define i1 @slip-select-to-and(i1 %c, i8 %x) {
  %a = trunc nuw i8 %x to i1
  %r = select i1 %c, i1 %a, i1 false
  ret i1 %r
}

define float @slip-fadd-zero(float nofpclass(nan) %x) {
  %r = fadd float %x, 0.0
  ret float %r
}

define half @slip-fsub-self(i32 %x) {
  %a = sitofp i32 %x to half
  %r = fsub half %a, %a
  ret half %r
}

define float @slip-fneg-fsub(float nofpclass(nan) %x) {
  %a = fsub float %x, 1.0
  %r = fneg float %a
  ret float %r
}

define i1 @slip-not-fcmp(float %x, float %y) {
  %a = fcmp olt float %x, %y
  %r = xor i1 %a, true
  ret i1 %r
}

; Extensions.cpp

define i32 @slip-zext-of-sext(i8 %x) {
  %a = sext i8 %x to i16
  %r = zext i16 %a to i32
  ret i32 %r
}

define float @slip-sitofp-of-zext(i8 %x) {
  %a = zext i8 %x to i16
  %r = sitofp i16 %a to float
  ret float %r
}

define i8 @slip-fptoui-signed(i8 %x) {
  %a = uitofp i8 %x to float
  %r = fptoui float %a to i8
  ret i8 %r
}

define i1 @slip-icmp-of-zexts(i8 %x, i8 %y) {
  %a = zext i8 %x to i16
  %b = zext i8 %y to i16
  %r = icmp slt i16 %a, %b
  ret i1 %r
}

define i8 @slip-gep-index-zext(ptr %p) {
  %a = getelementptr i8, ptr %p, i64 2
  %b = getelementptr i8, ptr %a, i8 -1
  %r = load i8, ptr %b
  ret i8 %r
}

define i8 @slip-extract-index-sext(<2 x i8> %v, i1 %i) {
  %r = extractelement <2 x i8> %v, i1 %i
  ret i8 %r
}

define <2 x i8> @slip-insert-index-sext(<2 x i8> %v, i1 %i) {
  %r = insertelement <2 x i8> %v, i8 0, i1 %i
  ret <2 x i8> %r
}

define i64 @slip-inttoptr-sext(i8 %x) {
  %p = inttoptr i8 %x to ptr
  %r = ptrtoint ptr %p to i64
  ret i64 %r
}

define i64 @slip-ptrtoint-width(i64 %x) {
  %p = inttoptr i64 %x to ptr addrspace(3)
  %r = ptrtoint ptr addrspace(3) %p to i64
  ret i64 %r
}

; Freeze.cpp

define i8 @slip-freeze-drop-select(i8 %x) {
  %a = trunc nuw i8 %x to i1
  %c = freeze i1 %a
  %r = select i1 %c, i8 1, i8 2
  ret i8 %r
}

define i8 @slip-freeze-drop-branch(i8 %x) {
entry:
  %a = trunc nuw i8 %x to i1
  %c = freeze i1 %a
  br i1 %c, label %left, label %right
left:
  ret i8 1
right:
  ret i8 2
}

define i8 @slip-freeze-drop-load(ptr %p) {
  %a = load i8, ptr %p, !range !{i8 0, i8 2}
  %r = freeze i8 %a
  ret i8 %r
}

define i8 @slip-freeze-push-disjoint(i8 %x, i8 %y) {
  %a = or disjoint i8 %x, %y
  %r = freeze i8 %a
  ret i8 %r
}

define i1 @slip-freeze-push-samesign(i8 %x, i8 %y) {
  %a = icmp samesign ult i8 %x, %y
  %r = freeze i1 %a
  ret i1 %r
}

define i1 @slip-freeze-push-inbounds(ptr %p, i64 %i) {
  %a = getelementptr inbounds i8, ptr %p, i64 %i
  %b = freeze ptr %a
  %r = icmp eq ptr %b, null
  ret i1 %r
}

define float @slip-freeze-push-ninf(float %x) {
  %a = fneg ninf float %x
  %r = freeze float %a
  ret float %r
}

define i8 @slip-freeze-push-shl(i8 %x, i8 %y) {
  %a = shl i8 %x, %y
  %r = freeze i8 %a
  ret i8 %r
}

define i8 @slip-freeze-push-fptosi(float %x) {
  %a = fptosi float %x to i8
  %r = freeze i8 %a
  ret i8 %r
}

define <2 x i8> @slip-freeze-push-shuffle(<2 x i8> %v) {
  %a = shufflevector <2 x i8> %v, <2 x i8> %v, <2 x i32> <i32 0, i32 poison>
  %r = freeze <2 x i8> %a
  ret <2 x i8> %r
}

define i8 @slip-freeze-push-select(i8 %x, i8 %y) {
  %c = trunc nuw i8 %x to i1
  %a = select i1 %c, i8 %x, i8 %y
  %r = freeze i8 %a
  ret i8 %r
}

define <2 x i8> @slip-freeze-push-insert(i8 %x) {
  %a = insertelement <2 x i8> poison, i8 %x, i32 0
  %r = freeze <2 x i8> %a
  ret <2 x i8> %r
}

define float @slip-freeze-push-phi(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %a = phi nnan float [ %x, %left ], [ %y, %right ]
  %r = freeze float %a
  ret float %r
}

define i8 @slip-freeze-hoist-start(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %r = freeze i8 %a
  %b = add nuw i8 %a, %y
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %r
}

define i8 @slip-freeze-sink-phi(i1 %c) {
entry:
  %f = freeze i8 poison
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %a = phi i8 [ %f, %left ], [ 0, %right ]
  %r = sub i8 %a, %f
  ret i8 %r
}

define i8 @slip-freeze-sink-loop() {
entry:
  %f = freeze i8 poison
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ 0, %entry ], [ %r, %loop ]
  %r = xor i8 %a, %f
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %r
}

define i8 @slip-freeze-copy-block() {
entry:
  %f = freeze i8 poison
  %a = add i8 %f, 1
  br label %next
next:
  %r = sub i8 %a, %f
  ret i8 %r
}

define i8 @slip-freeze-copy-lane() {
  %f = freeze <2 x i8> poison
  %a = extractelement <2 x i8> %f, i32 0
  %b = extractelement <2 x i8> %f, i32 0
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @slip-freeze-pull-mask(i8 %x) {
  %a = shl i8 1, %x
  %f = freeze i8 %a
  %r = and i8 %f, 3
  ret i8 %r
}

define i8 @slip-freeze-constants() {
  %f = freeze i8 poison
  %a = or i8 %f, 1
  %r = sub i8 %a, %f
  ret i8 %r
}

define i1 @slip-freeze-not-nan(float %x) {
  %a = fneg nnan float %x
  %f = freeze float %a
  %r = fcmp olt float %f, 0.0
  ret i1 %r
}

; FastMath.cpp

define float @slip-twin-select-nnan(i1 %c, float %x, float %y) {
  %t = select nnan i1 %c, float %x, float %y
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @slip-twin-select-ninf(i1 %c, float %x, float %y) {
  %t = select ninf i1 %c, float %x, float %y
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @slip-twin-phi-nnan(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %t = phi nnan float [ %x, %left ], [ %y, %right ]
  %r = phi float [ %x, %left ], [ %y, %right ]
  ret float %r
}

define float @slip-twin-phi-ninf(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %t = phi ninf float [ %x, %left ], [ %y, %right ]
  %r = phi float [ %x, %left ], [ %y, %right ]
  ret float %r
}

define float @slip-assume-select-nnan(i1 %c, float %x, float %y) {
  %a = fneg nnan float %x
  %r = select i1 %c, float %a, float %y
  ret float %r
}

define float @slip-assume-select-ninf(float %x, float %y) {
  %c = fcmp ninf olt float %x, 0.0
  %r = select i1 %c, float %x, float %y
  ret float %r
}

define float @slip-assume-select-nsz(float %x) {
  %c = fcmp oeq float %x, 0.0
  %r = select i1 %c, float 0.0, float %x
  ret float %r
}

define float @slip-assume-phi-nnan(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %r = phi float [ %x, %left ], [ %y, %right ]
  %a = fneg nnan float %r
  ret float %r
}

define float @slip-assume-phi-ninf(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = fneg ninf float %x
  br label %join
right:
  br label %join
join:
  %r = phi float [ %a, %left ], [ %y, %right ]
  ret float %r
}

define float @slip-assume-phi-nsz(i1 %c, float %x) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %r = phi float [ -0.0, %left ], [ %x, %right ]
  ret float %r
}

define float @slip-keep-select-nnan(float %x) {
  %c = fcmp olt float %x, 0.0
  %r = select nnan i1 %c, float %x, float 0.0
  ret float %r
}

define float @slip-keep-select-nnan-nested(i1 %c, float %x, float %y) {
  %a = select nnan i1 %c, float %x, float 0.0
  %r = select i1 %c, float %a, float %y
  ret float %r
}

define float @slip-keep-select-ninf(i1 %c, float %x, float %y) {
  %a = fdiv float 1.0, %x
  %b = fdiv float 1.0, %y
  %r = select ninf i1 %c, float %a, float %b
  ret float %r
}

define float @slip-keep-select-nsz(i1 %c, float %x) {
  %r = fmul float %x, 2.0
  %a = select nsz i1 %c, float %r, float 1.0
  ret float %r
}

define float @slip-keep-phi-nnan(i1 %c, float %x) {
entry:
  %r = fmul float %x, 2.0
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %a = phi nnan float [ %r, %left ], [ 1.0, %right ]
  ret float %r
}

define float @slip-keep-phi-ninf(i1 %c, float %x, float %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = fdiv float 1.0, %x
  br label %join
right:
  %b = fdiv float 1.0, %y
  br label %join
join:
  %r = phi ninf float [ %a, %left ], [ %b, %right ]
  ret float %r
}

define float @slip-keep-phi-nsz(i1 %c, float nofpclass(nan) %x) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %a = phi nsz float [ %x, %left ], [ 1.0, %right ]
  %r = fadd float %a, 0.0
  ret float %r
}

; AddressSpaces.cpp

define i8 @slip-space-offset-size(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  %a = getelementptr i16, ptr %q, i64 1
  %r = load i8, ptr %a
  ret i8 %r
}

define i8 @slip-space-offset-sign(ptr addrspace(3) %p) {
  %a = getelementptr i8, ptr addrspace(3) %p, i32 2
  %b = getelementptr i8, ptr addrspace(3) %a, i32 -1
  %q = addrspacecast ptr addrspace(3) %b to ptr
  %r = load i8, ptr %q
  ret i8 %r
}

define i8 @slip-space-round-trip(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  %a = getelementptr i8, ptr %q, i64 1
  %b = addrspacecast ptr %a to ptr addrspace(1)
  %r = load i8, ptr addrspace(1) %b
  ret i8 %r
}

define i32 @slip-space-null() {
  %n = addrspacecast ptr null to ptr addrspace(3)
  %r = ptrtoint ptr addrspace(3) %n to i32
  ret i32 %r
}

define i1 @slip-space-compare-null() {
  %n = addrspacecast ptr null to ptr addrspace(3)
  %r = icmp eq ptr addrspace(3) %n, null
  ret i1 %r
}

define i1 @slip-space-compare(ptr addrspace(1) dereferenceable(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  %a = getelementptr i8, ptr %q, i64 0
  %r = icmp eq ptr %q, %a
  ret i1 %r
}

define i32 @slip-space-ptrtoint() {
  %n = addrspacecast ptr null to ptr addrspace(3)
  %r = ptrtoint ptr addrspace(3) %n to i32
  ret i32 %r
}

define void @slip-space-volatile(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  store volatile i8 1, ptr %q
  ret void
}

define i8 @slip-space-forward-store(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  store i8 1, ptr addrspace(1) %p
  store i8 2, ptr %q
  %r = load i8, ptr addrspace(1) %p
  ret i8 %r
}

define i8 @slip-space-reuse-load(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  %a = load i8, ptr addrspace(1) %p
  store i8 2, ptr %q
  %r = load i8, ptr addrspace(1) %p
  ret i8 %r
}

define i8 @slip-space-dead-store(ptr addrspace(1) %p) {
  %q = addrspacecast ptr addrspace(1) %p to ptr
  store i8 1, ptr addrspace(1) %p
  %r = load i8, ptr %q
  store i8 2, ptr addrspace(1) %p
  ret i8 %r
}

define i1 @slip-space-select-null(i1 %c) {
  %q = addrspacecast ptr null to ptr addrspace(3)
  %a = select i1 %c, ptr addrspace(3) %q, ptr addrspace(3) null
  %r = icmp eq ptr addrspace(3) %a, null
  ret i1 %r
}

define i1 @slip-space-phi-null(i1 %c) {
entry:
  br i1 %c, label %left, label %right
left:
  %q = addrspacecast ptr null to ptr addrspace(3)
  br label %join
right:
  br label %join
join:
  %a = phi ptr addrspace(3) [ %q, %left ], [ null, %right ]
  %r = icmp eq ptr addrspace(3) %a, null
  ret i1 %r
}

define i8 @slip-space-phi-object(i1 %c, ptr addrspace(1) %p) {
entry:
  br i1 %c, label %left, label %right
left:
  %q = addrspacecast ptr addrspace(1) %p to ptr
  br label %join
right:
  %a = getelementptr i8, ptr addrspace(1) %p, i64 1
  %b = addrspacecast ptr addrspace(1) %a to ptr
  br label %join
join:
  %s = phi ptr [ %q, %left ], [ %b, %right ]
  %r = load i8, ptr %s
  ret i8 %r
}

; Phis.cpp

define i8 @slip-phi-lost-copy() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i
}

define i8 @slip-phi-exit-early() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %i.next
}

define i8 @slip-phi-swap(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %b, %loop ]
  %b = phi i8 [ %y, %entry ], [ %a, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %a
}

define i8 @slip-phi-late-read() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ 7, %entry ], [ %i, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %a
}

define i8 @slip-phi-first-iteration(i8 %x, i8 %y) {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ %x, %entry ], [ %y, %loop ]
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 1
  br i1 %more, label %loop, label %exit
exit:
  ret i8 %a
}

define i8 @slip-phi-counters() {
entry:
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %i.next, %loop ]
  %a = phi i8 [ 1, %entry ], [ %b, %loop ]
  %b = add i8 %a, 1
  %i.next = add i8 %i, 1
  %more = icmp ult i8 %i.next, 2
  br i1 %more, label %loop, label %exit
exit:
  %r = sub i8 %a, %i
  ret i8 %r
}

define i8 @slip-phi-second-latch(i1 %c) {
entry:
  br label %loop
loop:
  %r = phi i8 [ 0, %entry ], [ %r, %keep ], [ 1, %change ]
  %first = phi i1 [ true, %entry ], [ false, %keep ], [ false, %change ]
  br i1 %first, label %body, label %exit
body:
  br i1 %c, label %keep, label %change
keep:
  br label %loop
change:
  br label %loop
exit:
  ret i8 %r
}

define i8 @slip-phi-permuted-twin(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  br label %join
right:
  br label %join
join:
  %a = phi i8 [ %x, %left ], [ %y, %right ]
  %b = phi i8 [ %y, %left ], [ %x, %right ]
  %r = sub i8 %a, %b
  ret i8 %r
}

define i8 @slip-phi-third-edge(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %join
left:
  br i1 %d, label %right, label %join
right:
  br label %join
join:
  %r = phi i8 [ 1, %entry ], [ 1, %left ], [ 2, %right ]
  ret i8 %r
}

define i8 @slip-phi-edge-order(i1 %c, i1 %d) {
entry:
  br i1 %c, label %left, label %join
left:
  br i1 %d, label %right, label %join
right:
  br label %join
join:
  %a = phi i8 [ 1, %entry ], [ 2, %left ], [ 3, %right ]
  %r = phi i8 [ 1, %entry ], [ 3, %right ], [ 2, %left ]
  ret i8 %r
}

define i2 @slip-phi-shared-case(i2 %x) {
entry:
  switch i2 %x, label %other [ i2 0, label %join i2 1, label %join ]
other:
  br label %join
join:
  %r = phi i2 [ %x, %entry ], [ %x, %entry ], [ 0, %other ]
  ret i2 %r
}

define i1 @slip-phi-of-compares(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = icmp slt i8 %x, %y
  br label %join
right:
  %b = icmp ult i8 %x, %y
  br label %join
join:
  %r = phi i1 [ %a, %left ], [ %b, %right ]
  ret i1 %r
}

define i16 @slip-phi-of-extensions(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = zext i8 %x to i16
  br label %join
right:
  %b = sext i8 %x to i16
  br label %join
join:
  %r = phi i16 [ %a, %left ], [ %b, %right ]
  ret i16 %r
}

define i8 @slip-phi-of-flags(i1 %c, i8 %x, i8 %y) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add nsw i8 %x, %y
  br label %join
right:
  %b = add i8 %x, %y
  br label %join
join:
  %r = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %r
}

define i8 @slip-phi-of-constants(i1 %c, i8 %x) {
entry:
  br i1 %c, label %left, label %right
left:
  %a = add i8 %x, 1
  br label %join
right:
  %b = add i8 %x, 2
  br label %join
join:
  %r = phi i8 [ %a, %left ], [ %b, %right ]
  ret i8 %r
}
