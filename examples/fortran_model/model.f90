! Heat in a doubly periodic box: explicit horizontal diffusion, then implicit vertical mixing between closed ends.
module model
  use, intrinsic :: iso_fortran_env, only: dp => real64
  use dynamics, only: diffuse, solve
  use loops, only: diffuse_by_loops, solve_by_loops
  implicit none
  private
  public :: dp, state, start, step

  real(dp), parameter :: nu = 0.02_dp  ! Stable below 1/32.
  real(dp), parameter :: pi = acos(-1.0_dp)

  type state
    integer :: n
    real(dp), allocatable :: t(:, :, :)  ! In K, on (-1:n + 2, -1:n + 2, levels).
    real(dp), allocatable, dimension(:, :, :) :: diffused, below, diagonal, above
  end type

contains
  ! A warm block near the ground, in air that mixes most at low levels and in the east.
  subroutine start(s, n, levels, stat)
    type(state), intent(out) :: s
    integer, intent(in) :: n, levels
    integer, intent(out) :: stat
    integer :: i, j, k
    s%n = n
    allocate (s%t(-1:n + 2, -1:n + 2, levels), s%diffused(n, n, levels), s%below(n, n, levels), &
              s%diagonal(n, n, levels), s%above(n, n, levels), source=0.0_dp, stat=stat)
    if (stat /= 0) return
    do concurrent (k = 1:levels, j = 1:n, i = 1:n)
      s%t(i, j, k) = 290 - 40.0_dp * k / levels + merge(8, 0, 3 * i <= n .and. 2 * j <= n .and. 4 * k <= levels + 3)
      if (k < levels) s%above(i, j, k) = -(1 + real(i, dp) / n) * (2 + sin(2 * pi * j / n)) * exp(-4.0_dp * k / levels)
    end do
    s%below(:, :, 2:) = s%above(:, :, :levels - 1)
    s%diagonal(:, :, :) = 1 - s%below - s%above
  end subroutine

  subroutine step(s, by_loops)
    type(state), intent(inout) :: s
    logical, intent(in) :: by_loops
    call wrap_halo(s%t, s%n)
    if (by_loops) then
      call diffuse_by_loops(s%diffused, s%t, nu)
      call solve_by_loops(s%t(1:s%n, 1:s%n, :), s%below, s%diagonal, s%above, s%diffused)
    else
      call diffuse(s%diffused, s%t, nu)
      call solve(s%t(1:s%n, 1:s%n, :), s%below, s%diagonal, s%above, s%diffused)
    end if
  end subroutine

  subroutine wrap_halo(t, n)
    real(dp), intent(inout) :: t(-1:, -1:, :)
    integer, intent(in) :: n
    t(-1:0, 1:n, :) = t(n - 1:n, 1:n, :)
    t(n + 1:, 1:n, :) = t(1:2, 1:n, :)
    t(:, -1:0, :) = t(:, n - 1:n, :)
    t(:, n + 1:, :) = t(:, 1:2, :)
  end subroutine
end module
