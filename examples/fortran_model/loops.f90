! The model's own routines, as they were before dynamics.cpp replaced them.
module loops
  use, intrinsic :: iso_fortran_env, only: dp => real64
  implicit none
  private
  public :: diffuse_by_loops, solve_by_loops

contains
  ! Fourth-order horizontal diffusion. u has a halo of two points.
  subroutine diffuse_by_loops(next, u, nu)
    real(dp), intent(out) :: next(:, :, :)
    real(dp), intent(in) :: u(-1:, -1:, :), nu
    real(dp) :: lap(0:size(next, 1) + 1, 0:size(next, 2) + 1)
    integer :: i, j, k
    do k = 1, size(next, 3)
      do j = 0, size(next, 2) + 1
        do i = 0, size(next, 1) + 1
          lap(i, j) = u(i + 1, j, k) + u(i - 1, j, k) + u(i, j + 1, k) + u(i, j - 1, k) - 4 * u(i, j, k)
        end do
      end do
      do j = 1, size(next, 2)
        do i = 1, size(next, 1)
          next(i, j, k) = u(i, j, k) - nu * (lap(i + 1, j) + lap(i - 1, j) + lap(i, j + 1) + lap(i, j - 1) - 4 * lap(i, j))
        end do
      end do
    end do
  end subroutine

  ! A tridiagonal system in each column.
  subroutine solve_by_loops(x, below, diagonal, above, rhs)
    real(dp), intent(out) :: x(:, :, :)
    real(dp), intent(in), dimension(:, :, :) :: below, diagonal, above, rhs
    real(dp) :: factor(size(x, 1), size(x, 3)), pivot
    integer :: i, j, k
    do j = 1, size(x, 2)
      factor(:, 1) = above(:, j, 1) / diagonal(:, j, 1)
      x(:, j, 1) = rhs(:, j, 1) / diagonal(:, j, 1)
      do k = 2, size(x, 3)
        do i = 1, size(x, 1)
          pivot = 1 / (diagonal(i, j, k) - below(i, j, k) * factor(i, k - 1))
          factor(i, k) = above(i, j, k) * pivot
          x(i, j, k) = (rhs(i, j, k) - below(i, j, k) * x(i, j, k - 1)) * pivot
        end do
      end do
      do k = size(x, 3) - 1, 1, -1
        x(:, j, k) = x(:, j, k) - factor(:, k) * x(:, j, k + 1)
      end do
    end do
  end subroutine
end module
