! The caller's communicator, on teams of 1 to 4 ranks. The domain is periodic along i.
program ranks_test
  use mpi_f08
  use ranks_routines
  use checks
  implicit none
  integer, parameter :: nx = 13, ny = 9, nz = 2
  real(dp) :: whole(0:nx + 1, 0:ny + 1, nz), expected(nx, ny, nz), total
  real(dp), allocatable :: u(:, :, :), next(:, :, :)
  integer :: first(3), last(3), world_rank, team, rank, ranks, round, stat
  character(500) :: message
  type(MPI_Comm) :: comm

  whole = values(lbound(whole), ubound(whole))
  whole(0, :, :) = whole(nx, :, :)
  whole(nx + 1, :, :) = whole(1, :, :)
  expected = smoothed(whole, 2.0_dp)
  call own([1, 1], [nx, ny])
  call step(next, u, total, MPI_COMM_WORLD%mpi_val, next_lower=first, u_lower=lbound(u), stat=stat, errmsg=message)
  call check_refused(stat, message, 'MPI must be running')

  call MPI_Init_thread(MPI_THREAD_FUNNELED, stat)
  call MPI_Comm_rank(MPI_COMM_WORLD, world_rank)
  ! The ranks that are left over form a second team. A freed communicator's handle comes back for the next.
  do team = 1, 4
    call MPI_Comm_split(MPI_COMM_WORLD, merge(0, 1, world_rank < team), -world_rank, comm)
    call MPI_Comm_rank(comm, rank)
    call MPI_Comm_size(comm, ranks)
    do round = 1, 2
      call test_parts()
    end do
    call test_refusals()
    call MPI_Comm_free(comm)
  end do
  call step(next, u, total, comm%mpi_val, next_lower=first, u_lower=lbound(u), stat=stat, errmsg=message)
  call check_refused(stat, message, 'MPI_COMM_NULL')

  ! More decompositions than are kept, on a communicator that is never freed.
  comm = MPI_COMM_WORLD
  rank = world_rank
  do round = 0, 40
    call own_columns([0, 1 + mod(round, 6), 7 + mod(round / 6, 6), nx - 1, nx])
    call run_and_compare('many decompositions')
  end do
  call MPI_Finalize()
  call finish()

contains
  ! Gives this rank a box, with a halo that is right only beyond the edges along j.
  subroutine own(lo, hi)
    integer, intent(in) :: lo(2), hi(2)
    integer :: bottom, top
    first = [lo, 1]
    last = [hi, nz]
    if (allocated(u)) deallocate (u, next)
    allocate (next(lo(1):hi(1), lo(2):hi(2), nz), source=sentinel)
    if (size(next) == 0) then
      allocate (u(0, 0, nz))
      return
    end if
    allocate (u(lo(1) - 1:hi(1) + 1, lo(2) - 1:hi(2) + 1, nz), source=sentinel)
    bottom = merge(0, lo(2), lo(2) == 1)
    top = merge(ny + 1, hi(2), hi(2) == ny)
    u(lo(1):hi(1), bottom:top, :) = whole(lo(1):hi(1), bottom:top, :)
  end subroutine

  subroutine own_columns(cuts)
    integer, intent(in) :: cuts(0:)
    call own([cuts(rank) + 1, 1], [cuts(rank + 1), ny])
  end subroutine

  subroutine own_uneven_columns()
    integer :: n
    call own_columns([(n * n, n = 0, ranks - 1), nx])
  end subroutine

  subroutine run_and_compare(what)
    character(*), intent(in) :: what
    message = ''
    call step(next, u, total, comm%mpi_val, next_lower=first, u_lower=lbound(u), stat=stat, errmsg=message)
    call check(stat == 0 .and. total == sum(expected), what//': the sum. '//trim(message))
    call check(all(next == expected(first(1):last(1), first(2):last(2), :)), what)
  end subroutine

  subroutine test_parts()
    call own_uneven_columns()
    call run_and_compare('uneven columns')
    call own([1, rank * ny / ranks + 1], [nx, (rank + 1) * ny / ranks])
    call run_and_compare('rows')
    ! Rank 0 keeps its part from the uneven columns, while the others change theirs.
    if (ranks > 2) then
      call own_columns([0, 1, 1, merge(5, nx, ranks == 4), nx])
      call run_and_compare('an empty part')
    end if
    call own([1, 1], [merge(nx, -1, rank == ranks - 1), ny])
    call run_and_compare('one rank has all')
    if (ranks == 4) then
      call own([1 + 4 * mod(rank, 2), 1 + 6 * (rank / 2)], [merge(4, nx, mod(rank, 2) == 0), merge(6, ny, rank < 2)])
      call run_and_compare('blocks')
    end if
  end subroutine

  ! Only the last rank errs, in a call that has worked before.
  subroutine test_refusals()
    integer :: wrong
    wrong = merge(1, 0, rank == ranks - 1)
    call own_uneven_columns()
    call step(next, u, total, comm%mpi_val, next_lower=first(:3 - wrong), u_lower=lbound(u), stat=stat, errmsg=message)
    call check_refused(stat, message, 'next_lower needs as many indices')
    call step(next, u(:last(1) + 1 - wrong, :, :), total, comm%mpi_val, next_lower=first, u_lower=lbound(u), &
              stat=stat, errmsg=message)
    call check_refused(stat, message, '"u" must cover')
    if (ranks > 1) then
      call step(next, u, total, comm%mpi_val, next_lower=first - [wrong, 0, 0], u_lower=lbound(u), stat=stat, errmsg=message)
      call check_refused(stat, message, 'parts')
    end if
    call check(all(next == sentinel), 'a refusal writes no output on any rank')
    call run_and_compare('the call after a refusal')
  end subroutine
end program
