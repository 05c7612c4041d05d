! dissent.case {"driver-flags":"-O3","expect":"25 -2 -2 30 25\n1\n4 0 1 1 2 4 3 -1 3\n8\n","format":"1","generator":"fortran","seed":"173387664501170","tests":"173387664501170"}
program p
  call test0
end program
subroutine test0
  implicit none
  integer, target :: a1(4:8)
  class(*), allocatable :: a2(:)
  class(*), pointer :: p1(:)
  a1 = [30, -2, 25, 16, -1]
  a2 = [4, 0, 1, 1, 2, 4, 3, -1, 3]
  p1 => a1
  a1 = a1
  a1(5) = a1(5)
  select type (x1 => cshift(p1(4:6:2), -1))
  type is (integer)
    a1(:7:3) = x1
    a1(4:9:2) = a1(4:6)
  end select
  print '(*(i0,:,1x))', a1
  print '(*(i0,:,1x))', lbound(a2)
  select type (x2 => a2)
  type is (integer)
    print '(*(i0,:,1x))', x2
  end select
  print '(*(i0,:,1x))', ubound(p1)
end subroutine
