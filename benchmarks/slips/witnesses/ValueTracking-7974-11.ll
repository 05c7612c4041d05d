; RUN: opt -passes=instsimplify
define i8 @f(i8 %x, ptr %g) {
  %fr = freeze i8 %x
  call void %g(i8 noundef %fr)
  call void %g(i8 noundef %x)
  ret i8 %fr
}
