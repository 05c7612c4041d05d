! dissent.case {"driver-flags":"-O0","expect":"4\n","format":"1","generator":"fortran","seed":"0"}
program p
  call test0
end program
subroutine test0
  implicit none
  integer, target :: a1(4:8)
  class(*), pointer :: p1(:)
  a1 = [30, -2, 25, 16, -1]
  p1 => a1
  print '(*(i0,:,1x))', lbound(p1)
end subroutine
