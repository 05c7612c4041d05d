; verdict: nondeterministic
; why: the second address lies so far below the object that it may be negative, and the result is then poison (icmp)

define i1 @f() {
  %p = alloca [8 x i8]
  %far = getelementptr i8, ptr %p, i64 -1688849860263936
  %differ = icmp samesign ne ptr %p, %far
  ret i1 %differ
}
