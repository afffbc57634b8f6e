! Calls from several OpenMP threads at once. C++ starts them, so that no second OpenMP runtime need be installed.
module threads_test
  use, intrinsic :: iso_c_binding
  use calls_routines
  use checks
  implicit none
  private
  public :: test_threads

  integer, parameter :: nx = 19, ny = 6, nz = 3
  real(dp) :: u(-2:nx + 3, -2:ny + 3, nz)

  interface
    logical(c_bool) function holds_on_threads(test, count) bind(c)
      import
      type(c_funptr), value :: test
      integer(c_int), value :: count
    end function
  end interface

contains
  subroutine test_threads()
    u = values(lbound(u), ubound(u))
    call check(logical(holds_on_threads(c_funloc(is_right), 400)), 'threads')
  end subroutine

  ! Each turn has its own factor, and fails one call with its own message.
  recursive logical(c_bool) function is_right(n) bind(c)
    integer(c_int), value :: n
    integer :: stat
    real(dp) :: own(nx, ny, nz), total
    character(300) :: message, wanted
    call smooth_from_halo(own, u, real(n, dp), stat=stat)
    is_right = stat == 0 .and. all(own == smoothed(u(0:nx + 1, 0:ny + 1, :), real(n, dp)))
    call mass(own(:, :, 2), total)
    if (total /= sum(own(:, :, 2))) is_right = .false.
    call smooth(own, u, 1.0_dp, lower=spread(1, 1, n + 3), stat=stat, errmsg=message)
    write (wanted, '(a, i0)') 'found ', n + 3
    if (stat /= 1 .or. index(message, trim(wanted)//' ') == 0) is_right = .false.
  end function
end module
