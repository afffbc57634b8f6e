! The Fortran callers of callers.hpp.
module callers
  use, intrinsic :: iso_c_binding, only: c_double, c_int
  use timed_routines, only: diffuse
  implicit none

contains
  subroutine from_fortran(calls, n, next, u, nu) bind(c)
    integer(c_int), value :: calls, n
    real(c_double) :: next(n, n, 1), u(-1:n + 2, -1:n + 2, 1), nu(n, n, 1)
    integer :: done
    do done = 1, calls
      call diffuse(next, u, nu)
    end do
  end subroutine

  subroutine from_fortran_with_indices(calls, n, next, u, nu) bind(c)
    integer(c_int), value :: calls, n
    real(c_double) :: next(n, n, 1), u(-1:n + 2, -1:n + 2, 1), nu(n, n, 1)
    integer :: done, stat
    character(200) :: message
    do done = 1, calls
      call diffuse(next, u, nu, first=[1, 1, 1], last=[n, n, 1], lower=[1, 1, 1], u_lower=lbound(u), &
                   stat=stat, errmsg=message)
      if (stat /= 0) error stop message
    end do
  end subroutine
end module
