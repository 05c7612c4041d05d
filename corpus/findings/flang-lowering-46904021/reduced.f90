! dissent.case {"driver-flags":"-O0","expect":"-1 5 5 4 5 2 2 5\n","format":"1","generator":"fortran","seed":"0"}
program p
  call test0
end program
subroutine test0
  implicit none
  integer :: a2(2, 4)
  a2 = reshape([-1, 2, 4, 4, -1, 2, 2, 0], [2, 4])
  where (f1()) a2 = 5
  print '(*(i0,:,1x))', a2
contains
  pure function f1()
    logical, allocatable :: f1(:, :)
    f1 = reshape([.false., .true., .true., .false., .true., .false., .false., .true.], [2, 4])
  end function
end subroutine
