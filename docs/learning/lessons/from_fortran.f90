! The loops that from_fortran.cpp translates, and checks itself against.
subroutine transport(nx, nz, u, dt, q, path) bind(c)
    use iso_c_binding, only: c_double, c_int
    implicit none
    integer(c_int), value :: nx, nz
    real(c_double), value :: dt
    real(c_double), intent(in) :: u(nx + 1, nz)
    real(c_double), intent(inout) :: q(0:nx + 1, nz)
    real(c_double), intent(out) :: path(nx, nz)
    real(c_double) :: flux(nx + 1, nz)
    integer :: i, k

    do k = 1, nz
        do i = 1, nx + 1
            if (u(i, k) > 0) then
                flux(i, k) = u(i, k) * q(i - 1, k)
            else
                flux(i, k) = u(i, k) * q(i, k)
            end if
        end do
        do i = 1, nx
            q(i, k) = q(i, k) - dt * (flux(i + 1, k) - flux(i, k))
        end do
    end do

    path(:, nz) = q(1:nx, nz)
    do k = nz - 1, 1, -1
        path(:, k) = path(:, k + 1) + q(1:nx, k)
    end do
end subroutine

! Melts ice in steps, until the air has cooled to the melting point or no ice is left. In colder air, water freezes.
subroutine change_phase(n, c, t, water, ice) bind(c)
    use iso_c_binding, only: c_double, c_int
    implicit none
    type, bind(c) :: constants
        real(c_double) :: melting_point, warming, step
    end type
    integer(c_int), value :: n
    type(constants), intent(in) :: c
    real(c_double), intent(inout) :: t(n), water(n), ice(n)
    real(c_double) :: melted
    integer :: i

    do i = 1, n
        if (t(i) <= c%melting_point) then
            t(i) = t(i) + c%warming * water(i)
            ice(i) = ice(i) + water(i)
            water(i) = 0
        else
            do while (t(i) > c%melting_point .and. ice(i) > 0)
                melted = min(ice(i), c%step)
                t(i) = t(i) - c%warming * melted
                ice(i) = ice(i) - melted
                water(i) = water(i) + melted
            end do
        end if
    end do
end subroutine
