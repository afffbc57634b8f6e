! Device pointers, managed memory and the caller's stream. Without a GPU, it tests host arrays and exits with 77.
module cuda_runtime
  use, intrinsic :: iso_c_binding
  implicit none
  integer(c_int), parameter :: any_direction = 4, attach_global = 1, non_blocking = 1, global_capture = 0

  interface
    integer(c_int) function device_count(count) bind(c, name='cudaGetDeviceCount')
      import
      integer(c_int) :: count
    end function
    integer(c_int) function malloc_device(address, bytes) bind(c, name='cudaMalloc')
      import
      type(c_ptr) :: address
      integer(c_size_t), value :: bytes
    end function
    integer(c_int) function malloc_managed(address, bytes, flags) bind(c, name='cudaMallocManaged')
      import
      type(c_ptr) :: address
      integer(c_size_t), value :: bytes
      integer(c_int), value :: flags
    end function
    integer(c_int) function copy_bytes(to, from, bytes, direction) bind(c, name='cudaMemcpy')
      import
      type(c_ptr), value :: to, from
      integer(c_size_t), value :: bytes
      integer(c_int), value :: direction
    end function
    integer(c_int) function wait_for_device() bind(c, name='cudaDeviceSynchronize')
      import
    end function
    integer(c_int) function create_stream(stream, flags) bind(c, name='cudaStreamCreateWithFlags')
      import
      type(c_ptr) :: stream
      integer(c_int), value :: flags
    end function
    integer(c_int) function wait_for_stream(stream) bind(c, name='cudaStreamSynchronize')
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int) function query_stream(stream) bind(c, name='cudaStreamQuery')
      import
      type(c_ptr), value :: stream
    end function
    integer(c_int) function begin_capture(stream, mode) bind(c, name='cudaStreamBeginCapture')
      import
      type(c_ptr), value :: stream
      integer(c_int), value :: mode
    end function
    integer(c_int) function end_capture(stream, graph) bind(c, name='cudaStreamEndCapture')
      import
      type(c_ptr), value :: stream
      type(c_ptr) :: graph
    end function
    integer(c_int) function instantiate(executable, graph, flags) bind(c, name='cudaGraphInstantiate')
      import
      type(c_ptr) :: executable
      type(c_ptr), value :: graph
      integer(c_long_long), value :: flags
    end function
    integer(c_int) function launch_graph(executable, stream) bind(c, name='cudaGraphLaunch')
      import
      type(c_ptr), value :: executable, stream
    end function
  end interface
end module

program device_test
  use cuda_runtime
  use device_routines
  use checks
  implicit none
  integer, parameter :: nx = 70, ny = 11, nz = 3
  real(dp), target :: u(0:nx + 1, 0:ny + 1, nz), next(0:nx + 1, 0:ny + 1, nz)
  real(dp) :: expected(0:nx + 1, 0:ny + 1, nz), total
  integer(c_size_t), parameter :: bytes = 8 * size(u)
  real(dp), pointer :: device_u(:, :, :), device_next(:, :, :), managed(:, :, :)
  type(c_ptr) :: u_address, next_address, managed_address, stream, graph, executable
  integer :: gpus, on_gpu, stat
  character(400) :: message

  u = values(lbound(u), ubound(u))
  expected = sentinel
  expected(1:nx, 1:ny, :) = smoothed(u, 2.0_dp)
  next = sentinel
  call smooth(next(1:nx, 1:ny, :), u, 2.0_dp)
  call mass(u, total, on_gpu)
  call check(all(next == expected) .and. total == sum(u) .and. on_gpu == 0, 'host arrays')
  call mass(u, total, on_gpu, stream=c_null_ptr, stat=stat, errmsg=message)
  call check_refused(stat, message, '"u" is on the host')
  if (device_count(gpus) /= 0) then
    call finish()
    print '(a)', 'Host arrays pass. The rest is skipped: there is no GPU'
    stop 77, quiet=.true.
  end if

  call succeed(malloc_device(u_address, bytes))
  call succeed(malloc_device(next_address, bytes))
  call succeed(malloc_managed(managed_address, bytes, attach_global))
  call succeed(create_stream(stream, non_blocking))
  call c_f_pointer(u_address, device_u, shape(u))
  call c_f_pointer(next_address, device_next, shape(u))
  call c_f_pointer(managed_address, managed, shape(u))
  call succeed(copy_bytes(u_address, c_loc(u), bytes, any_direction))
  call clear_next()
  managed = u

  call smooth(device_next(2:nx + 1, 2:ny + 1, :), device_u, 2.0_dp)
  call check(query_stream(c_null_ptr) == 0, 'a call without a stream waits')
  call compare('device arrays')
  call smooth(device_next, device_u, 2.0_dp, first=[1, 1, 1], last=[nx, ny, nz], lower=lbound(u), stream=stream)
  call succeed(wait_for_stream(stream))
  call compare('the own stream')
  call smooth(device_next(2:nx + 1, 2:ny + 1, nz:1:-1), managed(:, :, nz:1:-1), 2.0_dp)
  call compare('managed beside device memory, reversed')

  ! Only work on that very stream is captured, and waiting would spoil the capture.
  call succeed(begin_capture(stream, global_capture))
  call smooth(device_next(2:nx + 1, 2:ny + 1, :), device_u, 2.0_dp, stream=stream)
  call succeed(end_capture(stream, graph))
  call mass(device_next, total, on_gpu)
  call check(total == sentinel * size(u) .and. on_gpu == 1, 'a captured call has yet to run')
  call succeed(instantiate(executable, graph, 0_c_long_long))
  call succeed(launch_graph(executable, stream))
  call succeed(wait_for_stream(stream))
  call compare('a replay')

  call mass(managed, total, on_gpu)
  call check(total == sum(u) .and. on_gpu == 0, 'managed memory without a stream')
  call mass(managed, total, on_gpu, stream=stream)
  call check(total == sum(u) .and. on_gpu == 1, 'managed memory with a stream')
  call mass(device_u(5:2, :, :), total, on_gpu, stream=stream)
  call check(total == 0 .and. on_gpu == 1, 'an empty array with a stream')
  call smooth(next(1:nx, 1:ny, :), device_u, 2.0_dp, stat=stat, errmsg=message)
  call check_refused(stat, message, '"next" is on the host and "u" on GPU')
  call finish()
  print '(a)', 'All pass on the GPU'

contains
  subroutine succeed(status)
    integer(c_int), intent(in) :: status
    if (status == 0) return
    print '(a, i0)', 'CUDA failed with ', status
    error stop
  end subroutine

  subroutine clear_next()
    next = sentinel
    call succeed(copy_bytes(next_address, c_loc(next), bytes, any_direction))
    call succeed(wait_for_device())
  end subroutine

  subroutine compare(what)
    character(*), intent(in) :: what
    call succeed(copy_bytes(c_loc(next), next_address, bytes, any_direction))
    call check(all(next == expected), what)
    call clear_next()
  end subroutine
end program
