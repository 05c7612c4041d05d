; LangRef leaves open whether the sign of a zero from nsz may be undef.
; RUN: exits 1 dissent check %s --passes=instcombine --json | grep '"doubtful":true' | grep 'see one sign'
define float @f(i1 %c, float %x) {
  %either = select i1 %c, float 0.0, float %x
  %zero = fmul nsz float %either, 0.0
  ret float %zero
}

!dissent.case = !{!0}
!dissent.inputs = !{!1}
!0 = !{!"format", !"1"}
!1 = !{!"f", !2, !3}
!2 = !{i1 undef, float 0.0}
!3 = !{}
