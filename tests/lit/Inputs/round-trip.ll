define { i666, ptr } @freezes(i666 %wide, { i8, [2 x float] } %aggregate) {
  %a = freeze i666 %wide
  %b = freeze { i8, [2 x float] } %aggregate
  %c = freeze ptr null
  %d = freeze <2 x half> undef
  %first = insertvalue { i666, ptr } poison, i666 %a, 0
  %both = insertvalue { i666, ptr } %first, ptr %c, 1
  ret { i666, ptr } %both
}

define <2 x half> @phis(i1 %c, half %x, <2 x half> %v) {
entry:
  br i1 %c, label %then, label %join

then:
  br label %join

join:
  %scalar = phi nnan half [ %x, %entry ], [ 1.0, %then ]
  %vector = phi ninf nsz <2 x half> [ %v, %entry ], [ zeroinitializer, %then ]
  %result = insertelement <2 x half> %vector, half %scalar, i32 0
  ret <2 x half> %result
}
