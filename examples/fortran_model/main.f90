! Runs the model with Isotach's routines and with its own loops, and fails unless they agree.
program fortran_model
  use, intrinsic :: iso_fortran_env, only: error_unit, int64
  use model
  implicit none
  integer :: n = 96, levels = 40, steps = 100
  logical :: as_json = .false.
  type(state) :: new, old
  real(dp) :: heat, spread_at_start, seconds_new, seconds_old
  integer :: stat

  call read_options()
  call start(new, n, levels, stat)
  if (stat == 0) call start(old, n, levels, stat)
  if (stat /= 0) call fail('there is not enough memory for this --size and --levels')
  associate (t => new%t(1:n, 1:n, :), reference => old%t(1:n, 1:n, :))
    heat = sum(t)
    spread_at_start = maxval(t) - minval(t)
    seconds_new = seconds_per_step(new, by_loops=.false.)
    seconds_old = seconds_per_step(old, by_loops=.true.)
    call report([character(24) :: 'difference', 'heat_drift', 'range_at_start', 'range', 'seconds_per_step', &
                 'loops_seconds_per_step'], &
                [maxval(abs(t - reference)), sum(t) / heat - 1, spread_at_start, maxval(t) - minval(t), seconds_new, &
                 seconds_old])
    ! A compiler that reorders the loops' arithmetic changes their last bits.
    if (.not. all(abs(t - reference) < 1e-9_dp)) call fail('Isotach and the loops disagree')
  end associate

contains
  real(dp) function seconds_per_step(s, by_loops)
    type(state), intent(inout) :: s
    logical, intent(in) :: by_loops
    integer(int64) :: before, after, rate
    integer :: done
    call system_clock(before, rate)
    do done = 1, steps
      call step(s, by_loops)
    end do
    call system_clock(after)
    seconds_per_step = real(after - before, dp) / real(rate, dp) / max(steps, 1)
  end function

  subroutine report(keys, values)
    character(*), intent(in) :: keys(:)
    real(dp), intent(in) :: values(:)
    integer :: key
    if (as_json) then
      print '(3(a, i0), *(a, :, 2a, es24.16e3))', '{"size": ', n, ', "levels": ', levels, ', "steps": ', steps, &
        (', "', trim(keys(key)), '":', values(key), key = 1, size(keys)), '}'
    else
      print '(a, ": ", i0)', 'size', n, 'levels', levels, 'steps', steps
      print '(a, ": ", g0.6)', (trim(keys(key)), values(key), key = 1, size(keys))
    end if
  end subroutine

  subroutine read_options()
    character(80) :: option
    integer :: place
    place = 0
    do while (place < command_argument_count())
      place = place + 1
      call get_command_argument(place, option)
      select case (option)
      case ('--size')
        n = number_after(place, option, 2, 1024)
      case ('--levels')
        levels = number_after(place, option, 1, 200)
      case ('--steps')
        steps = number_after(place, option, 0, 999999999)
      case ('--json')
        as_json = .true.
      case ('--help', '-h')
        print '(a)', 'A Fortran model whose diffusion and vertical solve are replaced, beside its own loops.', &
          '  --size N     Columns along each side (default: 96)', '  --levels N   Levels in a column (default: 40)', &
          '  --steps N    Time steps (default: 100)', '  --json       Print the report as one line of JSON'
        stop
      case default
        call fail('there is no option "'//trim(option)//'"; see --help')
      end select
    end do
  end subroutine

  integer function number_after(place, option, least, most) result(number)
    integer, intent(inout) :: place
    character(*), intent(in) :: option
    integer, intent(in) :: least, most
    character(80) :: text, limits
    integer :: length
    place = place + 1
    call get_command_argument(place, text, length)
    number = -1
    if (length >= 1 .and. length <= 9 .and. verify(trim(text), '0123456789') == 0) read (text, '(i9)') number
    write (limits, '(i0, " to ", i0)') least, most
    if (number < least .or. number > most) &
      call fail(trim(option)//' needs a whole number from '//trim(limits)//', not "'//trim(text)//'"')
  end function

  subroutine fail(cause)
    character(*), intent(in) :: cause
    write (error_unit, '(2a)') 'fortran_model: ', cause
    stop 1, quiet=.true.
  end subroutine
end program
