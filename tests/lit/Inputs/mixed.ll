define i32 @mixed(i32 %x, i32 %y) {
entry:
  %sum = add i32 %x, %y
  %product = mul i32 %sum, 3
  %less = icmp slt i32 %x, 5
  br i1 %less, label %small, label %join

small:
  %mixed = xor i32 %product, %y
  %rest = srem i32 %mixed, 7
  br label %join

join:
  %merged = phi i32 [ %rest, %small ], [ %sum, %entry ]
  %result = urem i32 %merged, 1000
  ret i32 %result
}

define i32 @bystander(i32 %x) {
  %result = and i32 %x, 3
  ret i32 %result
}
