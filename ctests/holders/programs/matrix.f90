! Holds 32 MiB by allocate, 16 in a module and 24 in a COMMON block.
module fields
  real(8) :: pressure(2 * 1024 * 1024)
  real(8), allocatable :: matrix(:)
contains
  subroutine assemble_matrix(n)
    allocate(matrix(n)) ! line of assemble_matrix
    matrix = 1
  end subroutine
end module

program solver
  use fields
  real(8) :: work(3 * 1024 * 1024)
  common /scratch/ work
  pressure = 2
  work = 3
  call assemble_matrix(4 * 1024 * 1024)
  call execute_command_line('sleep 0.3')
  print *, sum(matrix) + sum(pressure) + sum(work)
end program
