; RUN: opt -passes=instsimplify
define i64 @f(ptr %p, ptr %q, i64 %x) {
  %i = ptrtoint ptr %q to i64
  %d = sub i64 %x, %i
  %g = getelementptr i8, ptr %p, i64 %d
  %r = ptrtoint ptr %g to i64
  ret i64 %r
}
