! What the Fortran tests share: assertions, inputs, and the plain loop of the exported stencil.
module checks
  use, intrinsic :: iso_fortran_env, only: error_unit, dp => real64
  implicit none
  private
  public :: dp, sentinel, check, check_refused, finish, value_at, values, smoothed

  real(dp), parameter :: sentinel = -7
  integer :: failures = 0

contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (holds) return
    failures = failures + 1
    write (error_unit, '(2a)') 'FAILED: ', what
  end subroutine

  subroutine check_refused(stat, message, expected)
    integer, intent(in) :: stat
    character(*), intent(in) :: message, expected
    call check(stat == 1 .and. index(message, expected) > 0, 'wanted "'//expected//'", got "'//trim(message)//'"')
  end subroutine

  subroutine finish()
    if (failures > 0) error stop 'some checks failed'
  end subroutine

  elemental real(dp) function value_at(i, j, k)
    integer, intent(in) :: i, j, k
    value_at = i * i + 100 * j + 10000 * k + 7 * i * j
  end function

  pure function values(first, last)
    integer, intent(in) :: first(3), last(3)
    real(dp) :: values(first(1):last(1), first(2):last(2), first(3):last(3))
    integer :: i, j, k
    do concurrent (i = first(1):last(1), j = first(2):last(2), k = first(3):last(3))
      values(i, j, k) = value_at(i, j, k)
    end do
  end function

  ! On all of u but a halo of one point along i and j.
  pure function smoothed(u, nu)
    real(dp), intent(in) :: u(0:, 0:, :), nu
    real(dp) :: smoothed(size(u, 1) - 2, size(u, 2) - 2, size(u, 3))
    integer :: i, j, k
    do concurrent (i = 1:size(u, 1) - 2, j = 1:size(u, 2) - 2, k = 1:size(u, 3))
      smoothed(i, j, k) = u(i, j, k) + nu * (u(i + 1, j, k) + 2 * u(i - 1, j, k) + 3 * u(i, j + 1, k) + 5 * u(i, j - 1, k))
    end do
  end function
end module
