! Indices, types and generic names. With the argument `stop`, it makes a bad call without stat.
program calls_test
  use, intrinsic :: iso_c_binding
  use calls_routines, longest => rrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrrr
  use checks
  use errors_test, only: test_errors
  use sections_test, only: test_sections
  use threads_test, only: test_threads
  implicit none
  integer, parameter :: nx = 19, ny = 6, nz = 3
  real(dp) :: u(-2:nx + 3, -2:ny + 3, nz), next(-2:nx + 3, -2:ny + 3, nz), expected(-2:nx + 3, -2:ny + 3, nz)

  u = values(lbound(u), ubound(u))
  next = sentinel
  if (command_argument_count() > 0) then
    call smooth(next, u, 2.0_dp)
    print *, 'went on'
    stop
  end if
  call test_indices()
  call test_positions()
  call test_types()
  call test_threads()
  call test_sections()
  call test_errors()
  call finish()

contains
  subroutine compare(what)
    character(*), intent(in) :: what
    call check(all(next == expected), what)
    next = sentinel
  end subroutine

  subroutine test_indices()
    integer :: spaced(6)
    expected = sentinel
    expected(1:nx, 1:ny, :) = smoothed(u(0:nx + 1, 0:ny + 1, :), 2.0_dp)
    call smooth(next(1:nx, 1:ny, :), u(0:nx + 1, 0:ny + 1, :), 2.0_dp)
    call compare('exactly what is read')
    call smooth(next(1:nx, 1:ny, :), u(0:nx + 1, 0:ny + 1, :), 2.0_dp, next_lower=[7, -4, 0])
    call compare('exactly what is read, round given indices')
    call smooth_from_halo(next(1:nx, 1:ny, :), u, 2.0_dp)
    call compare('an input with a declared halo')
    call smooth_inside(next, u, 2.0_dp)
    call compare('a declared halo')
    call smooth_inside(next, u, 2.0_dp, lower=lbound(u))
    call compare('a declared halo, and lower bounds')
    call smooth(next, u, 2.0_dp, first=[1, 1, 1], last=[nx, ny, nz], lower=lbound(u))
    call compare('lower bound -2')
    call smooth(next, u, 2.0_dp, first=[4, 4, 1], last=[nx + 3, ny + 3, nz], lower=[1, 1, 1])
    call compare('counted from 1')
    call smooth(next(1:nx, 1:ny, :), u(0:, :, :), 2.0_dp, lower=[1, 1, 1], u_lower=[0, -2, 1])
    call compare('an uneven halo')
    call smooth(next(1:nx, 1:ny, :), u, 2.0_dp, lower=lbound(u), next_lower=[1, 1, 1])
    call compare('next_lower comes before lower')
    spaced = [nz, 0, ny, 0, nx, 0]
    call smooth(nu=2.0_dp, u=u, next=next, lower=lbound(u), last=spaced(5:1:-2), first=[1, 1, 1])
    call compare('keywords, and indices that are a section')

    expected = sentinel
    call smooth(next, u, 2.0_dp, first=[5, 1, 1], last=[4, ny, nz], lower=lbound(u))
    call compare('last before first')
    expected(-1:-1, 2:2, 3:3) = smoothed(u(-2:0, 1:3, 3:3), 2.0_dp)
    call smooth(next, u, 2.0_dp, first=[-1, 2, 3], last=[-1, 2, 3], lower=lbound(u))
    call compare('last is inclusive')
  end subroutine

  subroutine test_positions()
    real(dp) :: a(3, 2), zeros(3, 2), total
    zeros = 0
    call number(a, zeros)
    call check(all(a == reshape([101, 102, 103, 201, 202, 203], [3, 2])), 'positions count from 1')
    call number(a, zeros, lower=[-2, 0])
    call check(all(a == reshape([-2, -1, 0, 98, 99, 100], [3, 2])), 'positions follow lower')
    call number(a, a)
    call check(all(a == reshape([99, 101, 103, 299, 301, 303], [3, 2])), 'in place')
    call mass(u(:, :, 2), total, first=[0, 1], last=[nx, ny], lower=[-2, -2])
    call check(total == sum(u(0:nx, 1:ny, 2)), 'a number comes back')
    call mass(zeros, total, first=[huge(1) - 2, 1], last=[huge(1), 2], lower=[huge(1) - 2, 1])
    call check(total == 0, 'the largest index')
  end subroutine

  subroutine test_types()
    real(c_float) :: single(nx, ny, nz), x
    logical(c_bool) :: flag
    integer(c_int64_t) :: block(2, 3, 4), count
    integer :: k
    call smooth(single, real(u(0:nx + 1, 0:ny + 1, :), c_float), [1.0, 2.0, 3.0])
    do k = 1, nz
      call check(all(single(:, :, k:k) == smoothed(u(0:nx + 1, 0:ny + 1, k:k), real(k, dp))), 'float, with a profile')
    end do
    x = 0.5
    flag = .false.
    call all_types([logical(c_bool) :: .false., .true.], -3_c_int8_t, 1000_c_int16_t, [integer(c_int64_t) :: 1, 20], x, flag)
    call check(x == -2979.5 .and. logical(flag), 'integers and logicals')
    block = 0
    count = 0
    call longest(block, [integer(c_int16_t) :: 1, 2, 3, 4], count)
    call check(count == 5, 'the longest names')
  end subroutine
end program
