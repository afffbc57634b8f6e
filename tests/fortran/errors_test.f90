! stat and errmsg.
module errors_test
  use, intrinsic :: iso_c_binding
  use calls_routines
  use checks
  implicit none
  private
  public :: test_errors

contains
  subroutine test_errors()
    call test_refusals()
    call test_unplaced()
    call test_messages()
  end subroutine

  subroutine test_refusals()
    real(dp) :: u(0:9, 0:6, 2), next(8, 5, 2), before(0:9, 0:6, 2)
    real(dp), allocatable :: none(:, :)
    character(400) :: message
    integer :: stat
    u = values(lbound(u), ubound(u))
    before = u
    next = sentinel
    allocate (none(0, 5))
    call smooth(next, u(:, 1:5, :), 2.0_dp, stat=stat, errmsg=message)
    call check_refused(stat, message, '"u" must cover [0, 7) along j, but has [1, 6)')
    call smooth(next, u, 2.0_dp, last=[9, 5, 2], lower=[1, 1, 1], u_lower=[0, 0, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, 'must cover')
    call smooth(next, u, 2.0_dp, first=[2, 2, 1], last=[3, 3, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, 'pass lower or next_lower')
    call smooth(next, u, 2.0_dp, u_lower=lbound(u), stat=stat, errmsg=message)
    call check_refused(stat, message, 'pass lower or next_lower')
    call number(next(:, :, 1), none, stat=stat, errmsg=message)
    call check_refused(stat, message, 'it has 0 points, where the domain has 8')
    call smooth(u(1:8, 1:5, :), u, 2.0_dp, stat=stat, errmsg=message)
    call check_refused(stat, message, '"next"')
    call smooth(next, u, 2.0_dp, first=[1, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, 'first needs as many indices as "next" has subscripts, which is 3; found 2')
    call smooth(next, u, 2.0_dp, last=[1, 1, 1, 1], stat=stat, errmsg=message)
    call check_refused(stat, message, 'last needs as many')
    call smooth(next, u, 2.0_dp, u_lower=[0], stat=stat, errmsg=message)
    call check_refused(stat, message, 'u_lower needs as many indices as "u" has subscripts, which is 3; found 1')
    call smooth(next, u, 2.0_dp, stream=c_null_ptr, stat=stat, errmsg=message)
    call check_refused(stat, message, 'a stream needs GPU code')
    call check(all(next == sentinel) .and. all(u == before), 'a refusal writes nothing')

    message = 'untouched'
    call smooth(next, u, 2.0_dp, stat=stat, errmsg=message)
    call check(stat == 0 .and. message == 'untouched' .and. all(next == smoothed(u, 2.0_dp)), 'the next call works')
  end subroutine

  ! Sizes alone do not say where these lie.
  subroutine test_unplaced()
    real(dp) :: g(12, 9), u(12, 9), wide(-2:11, -2:8, 2), next(8, 5, 2)
    character(400) :: message
    integer :: stat
    u = 1
    wide = 1
    g = sentinel
    next = sentinel
    call number(g(6:10, :), u, stat=stat, errmsg=message)
    call check_refused(stat, message, 'where u lies along i: it has 12 points, where the domain has 5; pass u_lower')
    call number(g(:, 5:), u, stat=stat, errmsg=message)
    call check_refused(stat, message, 'nothing says where u lies along j')
    call smooth(next, wide, 2.0_dp, stat=stat, errmsg=message)
    call check_refused(stat, message, 'it has 14 points, where the domain has 8 and the program reads 10')
    call check(all(g == sentinel) .and. all(next == sentinel), 'an array without a place changes nothing')
  end subroutine

  subroutine test_messages()
    real(dp) :: u(1)
    character(30) :: message
    character(5000) :: long
    character(:), allocatable :: unallocated
    integer :: stat
    u = 0
    message = repeat('#', 30)
    call throw(u, 1, stat=stat, errmsg=message(3:20))
    call check(stat == 1 .and. message == '##throw: short      ##########', 'errmsg is padded')
    call throw(u, 4, stat=stat, errmsg=message(3:12))
    call check(stat == 1 .and. message == '##throw: xxxrt      ##########', 'errmsg is cut')
    call throw(u, 4, stat=stat, errmsg=long)
    call check(stat == 1 .and. len_trim(long) == 4095, 'a very long message')
    call throw(u, 2, stat=stat, errmsg=message)
    call check(stat == 2 .and. message == 'throw: no room', 'out_of_memory')
    call throw(u, 3, stat=stat)
    call check(stat == 2, 'bad_alloc, without errmsg')
    call throw(u, 5, stat=stat, errmsg=long)
    call check_refused(stat, long, 'no std::exception')
    unallocated = 'once'
    deallocate (unallocated)
    call throw(u, 1, stat=stat, errmsg=unallocated)
    call check(stat == 1 .and. .not. allocated(unallocated), 'an unallocated errmsg is absent')
    call pass_on(stat, message)
    call check(stat == 1 .and. message == 'throw: short', 'optional arguments that are passed on')
    call pass_on(stat)
    call check(stat == 1, 'absent arguments that are passed on')
  contains
    subroutine pass_on(stat, errmsg, lower)
      integer, intent(out), optional :: stat
      character(*), intent(inout), optional :: errmsg
      integer, intent(in), optional :: lower(:)
      call throw(u, 1, lower=lower, stat=stat, errmsg=errmsg)
    end subroutine
  end subroutine
end module
