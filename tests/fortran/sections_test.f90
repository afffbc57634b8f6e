! Sections, transposes and components: only the section changes, and a plain one arrives without a copy.
module sections_test
  use, intrinsic :: iso_c_binding
  use calls_routines
  use checks
  implicit none
  private
  public :: test_sections

  type cell
    integer :: kind
    real(dp) :: a, b, c
  end type

contains
  subroutine test_sections()
    call test_strides()
    call test_components()
    call test_empty()
  end subroutine

  ! What `number` makes of u.
  pure function numbered(u)
    real(dp), intent(in) :: u(:, :)
    real(dp) :: numbered(size(u, 1), size(u, 2))
    integer :: i, j
    do concurrent (i = 1:size(u, 1), j = 1:size(u, 2))
      numbered(i, j) = u(i, j) + i + 100 * j
    end do
  end function

  subroutine check_address(address, wanted, what)
    integer(c_int64_t), intent(in) :: address
    type(c_ptr), intent(in) :: wanted
    character(*), intent(in) :: what
    call check(address == transfer(wanted, address), what//' arrives without a copy')
  end subroutine

  subroutine test_strides()
    real(dp), target :: u(-2:27, 0:9, 4), a(-2:27, 0:9, 4)
    real(dp) :: expected(-2:27, 0:9, 4)
    integer(c_int64_t) :: address
    u = values(lbound(u), ubound(u))
    a = sentinel
    expected = sentinel

    call smooth(a(24:1:-2, 7:2:-1, 4:1:-3), u(1:27:2, 8:1:-1, 2:3), 2.0_dp)
    expected(24:1:-2, 7:2:-1, 4:1:-3) = smoothed(u(1:27:2, 8:1:-1, 2:3), 2.0_dp)
    call check(all(a == expected), 'reversed and stepped sections')
    call number(a(0:9, 3:6, 2), transpose(u(4:7, :, 3)))
    expected(0:9, 3:6, 2) = numbered(transpose(u(4:7, :, 3)))
    call check(all(a == expected), 'a transposed input')
    call number(a(-2, :, :), u(5, :, :))
    expected(-2, :, :) = numbered(u(5, :, :))
    call check(all(a == expected), 'a plane across the first subscript')
    call number(a(-1::2, :, 3), a(::2, :, 3))
    expected(-1::2, :, 3) = numbered(expected(::2, :, 3))
    call check(all(a == expected), 'odd points from even ones')

    call locate(u(:, :, 2), address)
    call check_address(address, c_loc(u(-2, 0, 2)), 'a plane')
    call locate(u(24:1:-2, 7:2:-1, 3), address)
    call check_address(address, c_loc(u(24, 7, 3)), 'a reversed section')
    call locate(u(5, :, :), address)
    call check_address(address, c_loc(u(5, 0, 1)), 'a strided plane')
  end subroutine

  subroutine test_components()
    type(cell), allocatable, target :: cells(:, :, :), flat(:, :)
    real(dp), pointer :: part(:, :)
    real(dp) :: u(0:12, 0:5, 2), expected(0:12, 0:5, 2)
    complex(dp) :: z(13, 6)
    u = values(lbound(u), ubound(u))
    expected = sentinel
    expected(1:11, 1:4, :) = smoothed(u, 2.0_dp)
    allocate (cells(0:12, 0:5, 2), flat(13, 6), source=cell(3, sentinel, sentinel, sentinel))
    cells%b = u

    call smooth(cells(1:11, 1:4, :)%c, cells%b, 2.0_dp)
    call check(all(cells%c == expected) .and. all(cells%a == sentinel), 'a component')
    call smooth(cells(1:11, 1:4, :)%a, cells(:, :, :)%b, 2.0_dp)
    call check(all(cells%a == expected), 'a component with subscripts')
    call check(all(cells%kind == 3 .and. cells%b == u .and. cells%c == expected), 'the other components')
    call number(flat%b, u(:, :, 1))
    call check(all(flat%b == numbered(u(:, :, 1)) .and. flat%a == sentinel .and. flat%kind == 3), 'a whole component')
    z = cmplx(u(:, :, 1), 0, dp)
    call number(z(:, :)%im, z(:, :)%re)
    call check(all(aimag(z) == numbered(u(:, :, 1)) .and. real(z) == u(:, :, 1)), 'the parts of complex numbers')
    part => flat%c
    call number(part(2:, :), u(1:, :, 2))
    call check(all(flat(2:, :)%c == numbered(u(1:, :, 2))) .and. all(flat%a == sentinel), 'a pointer to a component')
  end subroutine

  subroutine test_empty()
    real(dp) :: a(8, 8), u(8, 8), total
    real(dp), allocatable :: none(:, :)
    integer :: n
    a = sentinel
    u = 1
    allocate (none(0, 3))
    call number(none, none)
    ! gfortran gives these extents of 0, -1 and -2, and two negative ones have a positive product.
    do n = 4, 2, -1
      call number(a(5:n, :), u(5:n, :))
      call number(a(5:n, 6:n), u)
      total = sentinel
      call mass(u(5:n, 6:n), total)
      call check(all(a == sentinel) .and. total == 0, 'an empty section')
    end do
  end subroutine
end module
