@"x\0A; RUN: touch ran" = global i8 0
define void @f(i8 %x) {
  %r = xor i8 %x, 3
  store i8 %r, ptr @"x\0A; RUN: touch ran"
  ret void
}
