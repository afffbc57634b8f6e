! The cloud scheme in blocked Fortran: levels outside, and a block's columns inside. It needs no run-time library.
! The build defines REAL_KIND, and the names MODULE_NAME and ENTRY_NAME, for each precision.
module MODULE_NAME
    use, intrinsic :: iso_c_binding
    implicit none
    private
    public :: ENTRY_NAME

    integer, parameter :: rk = REAL_KIND
    integer, parameter :: ql = 1, qi = 2, qr = 3, qs = 4, qv = 5, nq = 5, nhabit = 81
    real(rk), parameter :: zero = 0, one = 1

    type, bind(c) :: constants
        real(rk) :: dt
        real(rk) :: gravity, r_dry, r_vapour, epsilon, cp, l_vaporisation, l_sublimation, t_melt, water_density
        real(rk) :: e_melt, liquid_a, liquid_b, ice_a, ice_b, t_all_ice, t_homogeneous, most_vapour, nucleation_a
        real(rk) :: nucleation_b
        real(rk) :: least_water, least_cloud, least_cover, tiny
        real(rk) :: least_updraught, most_subsidence, erosion_rate, erosion_convective, erosion_mixing
        real(rk) :: most_cooling, most_in_cloud, critical_humidity, critical_sigma, critical_land, nucleated_cover
        real(rk) :: nuclei_scale, nuclei_a, nuclei_b, crystal_mass, crystal_shape, crystal_power, conductivity
        real(rk) :: diffusivity, top_cover, top_depth, top_nuclei, table_start
        real(rk) :: ice_speed, ice_reference, ice_speed_power, rain_speed, rain_reference, rain_speed_power
        real(rk) :: snow_speed, snow_reference, snow_speed_power, reference_density, most_speed_gain
        real(rk) :: least_precipitation_cover, overlap_length
        real(rk) :: aggregation_rate, aggregation_slope, aggregation_threshold
        real(rk) :: collision_threshold, droplets_sea, droplets_land, least_droplets, conversion_scale
        real(rk) :: conversion_water_power, conversion_number_power, accretion_scale, accretion_power, simple_rate
        real(rk) :: simple_threshold, simple_collection, most_rate
        real(rk) :: riming_scale, riming_power, riming_threshold
        real(rk) :: melting_time, freezing_scale, freezing_slope, freezing_power, most_supercooling
        real(rk) :: evaporation_humidity, bulb_tolerance, rain_evaporation, rain_evaporation_power, snow_sublimation
        real(rk) :: snow_sublimation_power, precipitation_reference, cover_loss
        real(rk) :: droplet_spread, radius_power, least_droplet_radius, most_droplet_radius, crystal_radius
        real(rk) :: crystal_radius_slope, least_crystal_radius
        logical(c_bool) :: ice_supersaturation, power_law_rain, given_aerosol, riming, variable_speeds
    end type

    type, bind(c) :: arrays
        type(c_ptr) :: in(27), out(24), p_surface, land, precipitation, habits
        integer(c_int) :: length, levels, blocks
    end type

    type :: array
        real(rk), pointer, contiguous :: x(:)
    end type

contains

    !> Takes each block of the arrays in pieces of `chunk` columns.
    subroutine ENTRY_NAME(f, c, chunk) bind(c)
        type(arrays), intent(in) :: f
        type(constants), intent(in) :: c
        integer(c_int), value :: chunk
        type(array) :: a(27), b(24), ps, land, rain, habits
        integer(c_int64_t) :: ld, o, h, s
        integer :: n, block, first

        ld = f%length
        do n = 1, 27
            call c_f_pointer(f%in(n), a(n)%x, [ld*(f%levels + merge(1, 0, n == 27))*f%blocks])
        end do
        do n = 1, 24
            call c_f_pointer(f%out(n), b(n)%x, [ld*(f%levels + merge(1, 0, n > 10))*f%blocks])
        end do
        call c_f_pointer(f%p_surface, ps%x, [ld*f%blocks])
        call c_f_pointer(f%land, land%x, [ld*f%blocks])
        call c_f_pointer(f%precipitation, rain%x, [ld*f%blocks])
        call c_f_pointer(f%habits, habits%x, [nhabit])

        !$omp parallel do collapse(2) schedule(static) private(o, h, s)
        do block = 0, f%blocks - 1
            do first = 1, f%length, chunk
                o = block*ld*f%levels + first
                h = block*ld*(f%levels + 1) + first
                s = block*ld + first
                call cloud(min(chunk, f%length - first + 1), f%length, f%levels, c, habits%x, ps%x(s:), land%x(s:), &
                    a(1)%x(o:), a(2)%x(o:), a(3)%x(o:), a(4)%x(o:), a(5)%x(o:), a(6)%x(o:), a(7)%x(o:), &
                    a(8)%x(o:), a(9)%x(o:), a(10)%x(o:), a(11)%x(o:), a(12)%x(o:), a(13)%x(o:), a(14)%x(o:), &
                    a(15)%x(o:), a(16)%x(o:), a(17)%x(o:), a(18)%x(o:), a(19)%x(o:), a(20)%x(o:), a(21)%x(o:), &
                    a(22)%x(o:), a(23)%x(o:), a(24)%x(o:), a(25)%x(o:), a(26)%x(o:), a(27)%x(h:), &
                    b(1)%x(o:), b(2)%x(o:), b(3)%x(o:), b(4)%x(o:), b(5)%x(o:), b(6)%x(o:), b(7)%x(o:), &
                    b(8)%x(o:), b(9)%x(o:), b(10)%x(o:), b(11)%x(h:), b(12)%x(h:), b(13)%x(h:), b(14)%x(h:), &
                    b(15)%x(h:), b(16)%x(h:), b(17)%x(h:), b(18)%x(h:), b(19)%x(h:), b(20)%x(h:), b(21)%x(h:), &
                    b(22)%x(h:), b(23)%x(h:), b(24)%x(h:), rain%x(s:))
            end do
        end do
    end subroutine

    subroutine cloud(nc, ld, nlev, c, habits, ps, land, pt, pa, pl, pi, pr, psn, pq, ft, fa, fl, fi, fr, fs, fq, &
                     pp, omega, sw, lw, mf, lup, detr, detrs, mixing, pccn, pnuc, variance, ph, &
                     tt, ta, tl, ti, tr, ts, tq, ocover, rel, rei, xice, xrain, xsnow, xsinkl, xsinki, &
                     xmadel, xmadei, xmader, xmades, xtidyl, xtidyi, xtidyr, xtidys, xheat, precipitation)
        integer, intent(in) :: nc, ld, nlev
        type(constants), intent(in) :: c
        real(rk), intent(in) :: habits(0:nhabit - 1), ps(nc), land(nc)
        real(rk), dimension(ld, *), intent(in) :: pt, pa, pl, pi, pr, psn, pq, ft, fa, fl, fi, fr, fs, fq, &
            pp, omega, sw, lw, mf, lup, detr, detrs, mixing, pccn, pnuc, variance, ph
        real(rk), dimension(ld, *), intent(inout) :: tt, ta, tl, ti, tr, ts, tq, ocover, rel, rei, xice, xrain, xsnow, &
            xsinkl, xsinki, xmadel, xmadei, xmader, xmades, xtidyl, xtidyi, xtidyr, xtidys, xheat
        real(rk), intent(out) :: precipitation(nc)

        real(rk), dimension(nc) :: t, a, a0, rho, mass, dtm, el, ei, alpha, qsat, slope, lmix, qsl, qsi, damp, qe, &
            ssat, lcld, icld, qc, lfrac, deficit, again, aloss, cond, sink, tn, dqs, habit, thin, overlap, rcld, scld, &
            ccn, bulb, aup, asink, pcover, depth, e1, e2, alphan, qsn, slopen, lmixn, work, mdt
        real(rk), dimension(nc, nq) :: q0, q, tidied, inflow, fall, have, x, net, made
        real(rk), dimension(nc, nq, nq) :: ex, im, lu
        real(rk) :: above(nc, qi:qs), lcp(4), v0(qi:qs), content0(qi:qs), power(qi:qs), dt, z1, z2, z3, z4, z5
        integer :: j, k, m, n, r

        dt = c%dt
        lcp(ql) = c%l_vaporisation/c%cp; lcp(qi) = c%l_sublimation/c%cp; lcp(qr) = lcp(ql); lcp(qs) = lcp(qi)
        v0 = [c%ice_speed, c%rain_speed, c%snow_speed]
        content0 = [c%ice_reference, c%rain_reference, c%snow_reference]
        power = [c%ice_speed_power, c%rain_speed_power, c%snow_speed_power]
        aup = 0; asink = 0; pcover = 0; depth = 0
        xice(:nc, 1) = 0; xrain(:nc, 1) = 0; xsnow(:nc, 1) = 0; xsinkl(:nc, 1) = 0; xsinki(:nc, 1) = 0
        xmadel(:nc, 1) = 0; xmadei(:nc, 1) = 0; xmader(:nc, 1) = 0; xmades(:nc, 1) = 0; xheat(:nc, 1) = 0
        xtidyl(:nc, 1) = 0; xtidyi(:nc, 1) = 0; xtidyr(:nc, 1) = 0; xtidys(:nc, 1) = 0

        do k = 1, nlev
            ! The first guess, without traces of water.
            tidied = 0; inflow = 0; fall = 0; ex = 0; im = 0
            do j = 1, nc
                t(j) = pt(j, k) + dt*ft(j, k)
                a0(j) = pa(j, k) + dt*fa(j, k)
                a(j) = min(max(a0(j), zero), one)
                q0(j, ql) = pl(j, k) + dt*fl(j, k)
                q0(j, qi) = pi(j, k) + dt*fi(j, k)
                q0(j, qr) = pr(j, k) + dt*fr(j, k)
                q0(j, qs) = psn(j, k) + dt*fs(j, k)
                q0(j, qv) = pq(j, k) + dt*fq(j, k)
            end do
            q = q0
            do j = 1, nc
                if (q(j, ql) + q(j, qi) < c%least_cloud .or. a(j) < c%least_cover) then
                    tidied(j, ql) = q(j, ql)
                    tidied(j, qi) = q(j, qi)
                    a(j) = 0
                end if
            end do
            do m = 1, 4
                do j = 1, nc
                    if (q(j, m) < c%least_water) tidied(j, m) = q(j, m)
                    q(j, m) = q(j, m) - tidied(j, m)
                    q(j, qv) = q(j, qv) + tidied(j, m)
                    t(j) = t(j) - lcp(m)*tidied(j, m)
                end do
            end do

            call saturate(nc, c, t, pp(:nc, k), el, ei, alpha, qsat, slope, lmix)
            do j = 1, nc
                rho(j) = pp(j, k)/(c%r_dry*t(j))
                mass(j) = (ph(j, k + 1) - ph(j, k))/c%gravity
                dtm(j) = dt/mass(j)
                qsl(j) = specific(el(j), pp(j, k), c)
                qsi(j) = specific(min(ei(j), el(j)), pp(j, k), c)
                damp(j) = 1/(1 + lmix(j)*slope(j))
                qe(j) = min(max((q(j, qv) - a(j)*qsat(j))/max(1 - a(j), c%least_cover), zero), 2*qsat(j))
                z1 = 1/max(a(j), c%least_cover)
                lcld(j) = min(q(j, ql)*z1, c%most_in_cloud)
                icld(j) = min(q(j, qi)*z1, c%most_in_cloud)
                qc(j) = q(j, ql) + q(j, qi)
                lfrac(j) = q(j, ql)/max(qc(j), c%least_water)
                deficit(j) = max(qsat(j) - q(j, qv), zero)
            end do
            ssat = 1
            if (c%ice_supersaturation) then
                where (t < c%t_melt) ssat = max(min(c%nucleation_a - c%nucleation_b*t, qsl/qsat), one)
            end if

            ! Supersaturation and detrainment.
            again = 0; cond = 0
            do j = 1, nc
                z1 = (q(j, qv) - qsat(j)*(a(j) + (1 - a(j))*ssat(j)))*damp(j)
                if (z1 > c%least_water) then
                    cond(j) = z1
                    again(j) = c%nucleated_cover*(1 - a(j))*min(z1/c%least_updraught, one)
                end if
            end do
            do j = 1, nc
                z1 = dt*max(detr(j, k), zero)
                ex(j, qv, qs) = dt*max(detrs(j, k), zero)
                if (z1 > c%least_water) then
                    ex(j, qv, ql) = alpha(j)*z1
                    ex(j, qv, qi) = (1 - alpha(j))*z1
                    if (lup(j, k) > c%least_updraught) again(j) = again(j) + (1 - a(j))*min(z1/lup(j, k), one)
                end if
            end do

            ! Subsidence and erosion.
            do j = 1, nc
                sink(j) = min(max(mf(j, k)*dtm(j), zero), c%most_subsidence)
                aloss(j) = sink(j)
                inflow(j, ql) = xsinkl(j, k)*dtm(j)
                inflow(j, qi) = xsinki(j, k)*dtm(j)
                z1 = c%erosion_rate + c%erosion_mixing*max(mixing(j, k), zero)
                work(j) = 1 - exp(-dt*z1*merge(c%erosion_convective, one, mf(j, k) > 0))
            end do
            do j = 1, nc
                z1 = inflow(j, ql) + inflow(j, qi)
                if (z1 > c%least_water) then
                    z2 = asink(j)*dtm(j)
                    z3 = min(z1, z2*deficit(j)*damp(j))
                    ex(j, ql, qv) = inflow(j, ql)/z1*z3
                    ex(j, qi, qv) = (1 - inflow(j, ql)/z1)*z3
                    again(j) = again(j) + z2*(1 - z3/z1)
                end if
                if (qc(j) > c%least_water) then
                    z3 = min(qc(j), a(j)*work(j)*deficit(j)*damp(j))
                    ex(j, ql, qv) = ex(j, ql, qv) + lfrac(j)*z3
                    ex(j, qi, qv) = ex(j, qi, qv) + (1 - lfrac(j))*z3
                    aloss(j) = aloss(j) + z3/qc(j)
                end if
            end do

            ! The change of saturation, by two Newton steps.
            do j = 1, nc
                z1 = (omega(j, k) + c%gravity*max(mf(j, k), zero))/(rho(j)*c%cp) + sw(j, k) + lw(j, k)
                tn(j) = t(j) + min(max(dt*z1, -c%most_cooling), c%most_cooling)
            end do
            dqs = 0
            do n = 1, 2
                call saturate(nc, c, tn, pp(:nc, k), e1, e2, alphan, qsn, slopen, lmixn)
                work = (qsat + dqs - qsn)/(1 + lmixn*slopen)
                tn = tn + lmixn*work
                dqs = dqs - work
            end do

            ! Evaporation and growth of cloud.
            do j = 1, nc
                if (dqs(j) > 0 .and. qc(j) > c%least_water) then
                    z1 = min(a(j)*dqs(j), qc(j), deficit(j))
                    ex(j, ql, qv) = ex(j, ql, qv) + lfrac(j)*z1
                    ex(j, qi, qv) = ex(j, qi, qv) + (1 - lfrac(j))*z1
                end if
            end do
            do j = 1, nc
                if (dqs(j) < -c%least_water) then
                    if (a(j) > c%least_cover) &
                        cond(j) = cond(j) + min(-a(j)*dqs(j), max(q(j, qv) - a(j)*(qsat(j) + dqs(j)), zero)*damp(j))
                    z1 = qsat(j)*merge(one, ssat(j), t(j) > c%t_homogeneous)
                    z2 = c%critical_humidity - c%critical_land*land(j)
                    z3 = pp(j, k)/ps(j)
                    if (z3 > c%critical_sigma) z2 = z2 + (1 - z2)*((z3 - c%critical_sigma)/(1 - c%critical_sigma))**2
                    if (qe(j) > z2*z1) then
                        z4 = -(1 - a(j))*dqs(j)/max(2*(z1 - qe(j)), -dqs(j))
                        z5 = -dqs(j)*z4/2
                        if (z5 > c%least_water) then
                            again(j) = again(j) + z4
                            if (t(j) > c%t_homogeneous) then
                                ex(j, qv, ql) = ex(j, qv, ql) + z5
                            else
                                ex(j, qv, qi) = ex(j, qv, qi) + z5 + z4*(z1 - qsat(j))*damp(j)
                            end if
                        end if
                    end if
                end if
            end do
            ex(:, qv, ql) = ex(:, qv, ql) + merge(cond, zero, t > c%t_homogeneous)
            ex(:, qv, qi) = ex(:, qv, qi) + merge(zero, cond, t > c%t_homogeneous)

            ! Deposition on ice.
            depth = merge(depth + mass/rho, zero, aup >= c%top_cover)
            do j = 1, nc
                z1 = min(max(t(j) - c%table_start, zero), real(nhabit - 2, rk))
                n = int(z1)
                habit(j) = habits(n) + (z1 - n)*(habits(n + 1) - habits(n))
            end do
            do j = 1, nc
                if (t(j) < c%t_melt .and. q(j, ql) > c%least_cloud) then
                    z1 = max(el(j)/ei(j) - 1, zero)
                    z2 = c%nuclei_scale*pnuc(j, k)*exp(c%nuclei_a*z1 - c%nuclei_b)/rho(j)
                    z3 = c%l_sublimation/(c%conductivity*t(j))*(c%l_sublimation/(c%r_vapour*t(j)) - 1) &
                         + c%r_vapour*t(j)*pp(j, k)/(c%diffusivity*ei(j))
                    z3 = habit(j)*c%crystal_shape*z2**c%crystal_power*z1/z3
                    z4 = max(icld(j), z2*c%crystal_mass)
                    z5 = (c%crystal_power*z3*dt/10 + z4**c%crystal_power)**1.5_rk
                    z1 = min(c%top_nuclei + (1 - c%top_nuclei)*depth(j)/c%top_depth, one)
                    ex(j, ql, qi) = min(max(a(j)*z1*(z5 - z4), zero), q(j, ql))
                end if
            end do

            ! Sedimentation, and the cover of precipitation.
            thin = min(sqrt(c%reference_density/rho), c%most_speed_gain)
            overlap = exp(-mass/(rho*c%overlap_length))
            above(:, qi) = xice(:nc, k); above(:, qr) = xrain(:nc, k); above(:, qs) = xsnow(:nc, k)
            do m = qi, qs
                do j = 1, nc
                    inflow(j, m) = inflow(j, m) + above(j, m)*dtm(j)
                    z1 = v0(m)*thin(j)
                    z2 = max(rho(j)*q(j, m), above(j, m)/z1)
                    if (c%variable_speeds .and. z2 > content0(m)) z1 = z1*(z2/content0(m))**power(m)
                    fall(j, m) = z1*rho(j)*dtm(j)
                end do
            end do
            do j = 1, nc
                z1 = (q(j, qr) + inflow(j, qr))/(1 + fall(j, qr))
                z2 = (q(j, qs) + inflow(j, qs))/(1 + fall(j, qs))
                if (z1 + z2 > c%least_water) then
                    z3 = (1 - max(a(j), aup(j)))/max(1 - aup(j), c%least_cover)
                    z3 = (1 - pcover(j))*(overlap(j)*z3 + (1 - overlap(j))*(1 - a(j)))
                    pcover(j) = min(max(1 - z3, c%least_precipitation_cover), one)
                    rcld(j) = z1/pcover(j)
                    scld(j) = z2/pcover(j)
                else
                    pcover(j) = 0; rcld(j) = 0; scld(j) = 0
                end if
            end do

            ! Aggregation, collisions of droplets, and riming.
            do j = 1, nc
                if (t(j) <= c%t_melt .and. icld(j) > c%least_cloud) &
                    im(j, qi, qs) = dt*c%aggregation_rate*exp(c%aggregation_slope*(t(j) - c%t_melt)) &
                                    *(1 - exp(-min((icld(j)/c%aggregation_threshold)**2, c%most_rate)))
            end do
            if (c%given_aerosol) then
                ccn = max(pccn(:nc, k), c%least_droplets)
            else
                ccn = max(c%droplets_sea + land*(c%droplets_land - c%droplets_sea), c%least_droplets)
            end if
            do j = 1, nc
                rel(j, k) = c%least_droplet_radius
                if (lcld(j) > c%collision_threshold) then
                    if (c%power_law_rain) then
                        z1 = c%conversion_scale*lcld(j)**c%conversion_water_power*ccn(j)**c%conversion_number_power
                        if (rcld(j) > c%least_cloud) &
                            z1 = z1 + c%accretion_scale*(lcld(j)*rcld(j))**c%accretion_power/lcld(j)
                    else
                        z2 = 1 + c%simple_collection*sqrt(max(xrain(j, k) + xsnow(j, k), zero))
                        z1 = c%simple_rate*z2*(1 - exp(-z2*(lcld(j)/c%simple_threshold)**2))
                    end if
                    im(j, ql, merge(qr, qs, t(j) > c%t_melt)) = min(dt*variance(j, k)*z1, c%most_rate)
                    if (c%riming .and. t(j) < c%t_melt .and. scld(j) > c%riming_threshold) then
                        z1 = c%riming_scale*thin(j)*(rho(j)*scld(j))**c%riming_power
                        im(j, ql, qs) = im(j, ql, qs) + min(dt*pcover(j)*z1, c%most_rate)
                    end if
                    z1 = (rho(j)*lcld(j)/(c%water_density*c%droplet_spread*ccn(j)))**c%radius_power
                    rel(j, k) = min(max(0.0062_rk*z1, c%least_droplet_radius), c%most_droplet_radius)
                end if
            end do

            ! The ice-bulb depression, melting and freezing.
            bulb = 0
            do j = 1, nc
                if (scld(j) + q(j, qi) > c%least_cloud .and. q(j, qv) < qsi(j)) then
                    z1 = 0
                    do n = 1, 12
                        z2 = t(j) - z1
                        z3 = specific(c%e_melt*exp(c%ice_a*(z2 - c%t_melt)/(z2 - c%ice_b)), pp(j, k), c)
                        z4 = (lcp(qi)*(z3 - q(j, qv)) - z1) &
                             /(1 + lcp(qi)*z3*c%ice_a*(c%t_melt - c%ice_b)/(z2 - c%ice_b)**2)
                        z1 = z1 + z4
                        if (abs(z4) < c%bulb_tolerance) then
                            bulb(j) = z1
                            exit
                        end if
                    end do
                end if
            end do
            have = q + inflow
            do j = 1, nc
                z1 = t(j) - bulb(j) - c%t_melt
                z2 = have(j, qi) + have(j, qs)
                if (z1 > 0 .and. z2 > c%least_water) then
                    z3 = z1*c%cp/(c%l_sublimation - c%l_vaporisation)*min(dt*(1 + z1)/c%melting_time, one)
                    ex(j, qi, qr) = min(z3/z2, one)*have(j, qi)
                    ex(j, qs, qr) = min(z3/z2, one)*have(j, qs)
                end if
                if (rcld(j) > c%least_cloud .and. t(j) < c%t_melt) then
                    z1 = exp(c%freezing_slope*min(c%t_melt - t(j), c%most_supercooling)) - 1
                    z2 = (rho(j)*rcld(j)/c%precipitation_reference)**c%freezing_power
                    im(j, qr, qs) = min(dt*c%freezing_scale*z1*z2, c%most_rate)
                end if
                if (t(j) < c%t_homogeneous .and. q(j, ql) > c%least_water) ex(j, ql, qi) = ex(j, ql, qi) + q(j, ql)
            end do

            ! Evaporation of rain and snow.
            do j = 1, nc
                z1 = pcover(j) - a(j)
                if (z1 > c%least_cover) then
                    z2 = c%evaporation_humidity + (1 - c%evaporation_humidity)*z1/max(1 - a(j), c%least_cover)
                    z3 = z2*qsl(j) - qe(j)
                    if (rcld(j) > c%least_cloud .and. z3 > 0) then
                        z4 = c%rain_evaporation*(rho(j)*rcld(j)/c%precipitation_reference)**c%rain_evaporation_power
                        ex(j, qr, qv) = z1*z3*min(dt*z4, damp(j))
                    end if
                    z3 = z2*qsi(j) - qe(j)
                    if (scld(j) > c%least_cloud .and. z3 > 0) then
                        z4 = c%snow_sublimation*(rho(j)*scld(j)/c%precipitation_reference)**c%snow_sublimation_power
                        ex(j, qs, qv) = z1*min(z3*dt*habit(j)*z4, bulb(j)/lcp(qs))
                    end if
                    z5 = (ex(j, qr, qv) + ex(j, qs, qv))/(have(j, qr) + have(j, qs))
                    pcover(j) = pcover(j) - c%cover_loss*z1*min(z5, one)
                end if
            end do

            ! Limit the sinks, and solve for the new water.
            x = have
            do m = 1, nq
                work = 0
                do n = 1, nq
                    net(:, n) = max(ex(:, m, n) - ex(:, n, m), zero)
                    work = work + net(:, n)
                end do
                work = max(have(:, m), zero)/max(work, have(:, m), c%tiny)
                do n = 1, nq
                    x(:, m) = x(:, m) - work*net(:, n)
                    x(:, n) = x(:, n) + work*net(:, n)
                end do
            end do
            do m = 1, nq
                work = 1 + fall(:, m)
                do n = 1, nq
                    lu(:, n, m) = -im(:, m, n)
                    work = work + im(:, m, n)
                end do
                if (m <= qi) work = work + sink
                lu(:, m, m) = work
            end do
            do m = 1, nq - 1
                do r = m + 1, nq
                    work = lu(:, r, m)/lu(:, m, m)
                    do n = m + 1, nq
                        lu(:, r, n) = lu(:, r, n) - work*lu(:, m, n)
                    end do
                    x(:, r) = x(:, r) - work*x(:, m)
                end do
            end do
            do m = nq, 1, -1
                do n = m + 1, nq
                    x(:, m) = x(:, m) - lu(:, m, n)*x(:, n)
                end do
                x(:, m) = x(:, m)/lu(:, m, m)
            end do

            ! Fluxes and tendencies.
            mdt = mass/dt
            xice(:nc, k + 1) = fall(:, qi)*x(:, qi)*mdt
            xrain(:nc, k + 1) = fall(:, qr)*x(:, qr)*mdt
            xsnow(:nc, k + 1) = fall(:, qs)*x(:, qs)*mdt
            xsinkl(:nc, k + 1) = sink*x(:, ql)*mdt
            xsinki(:nc, k + 1) = sink*x(:, qi)*mdt
            fall(:, ql) = sink
            fall(:, qi) = fall(:, qi) + sink
            work = 0
            do m = 1, 4
                do j = 1, nc
                    z1 = min(x(j, m), zero)
                    made(j, m) = max(x(j, m), zero) - q0(j, m) + x(j, m)*fall(j, m) - inflow(j, m)
                    x(j, m) = max(x(j, m), zero)
                    x(j, qv) = x(j, qv) + z1
                    tidied(j, m) = tidied(j, m) + z1
                    work(j) = work(j) + lcp(m)*made(j, m)
                end do
            end do
            xmadel(:nc, k + 1) = xmadel(:nc, k) + made(:, ql)*mdt
            xmadei(:nc, k + 1) = xmadei(:nc, k) + made(:, qi)*mdt
            xmader(:nc, k + 1) = xmader(:nc, k) + made(:, qr)*mdt
            xmades(:nc, k + 1) = xmades(:nc, k) + made(:, qs)*mdt
            xtidyl(:nc, k + 1) = xtidyl(:nc, k) + tidied(:, ql)*mdt
            xtidyi(:nc, k + 1) = xtidyi(:nc, k) + tidied(:, qi)*mdt
            xtidyr(:nc, k + 1) = xtidyr(:nc, k) + tidied(:, qr)*mdt
            xtidys(:nc, k + 1) = xtidys(:nc, k) + tidied(:, qs)*mdt
            xheat(:nc, k + 1) = xheat(:nc, k) + c%cp*work*mdt
            do j = 1, nc
                z1 = min(max((a(j) + again(j))/(1 + aloss(j)), zero), one)
                asink(j) = sink(j)*z1*mdt(j)
                if (z1 < c%least_cover .or. x(j, ql) + x(j, qi) < c%least_cloud) z1 = 0
                aup(j) = z1
                tt(j, k) = work(j)/dt
                ta(j, k) = (z1 - a0(j))/dt
                tl(j, k) = (x(j, ql) - q0(j, ql))/dt
                ti(j, k) = (x(j, qi) - q0(j, qi))/dt
                tr(j, k) = (x(j, qr) - q0(j, qr))/dt
                ts(j, k) = (x(j, qs) - q0(j, qs))/dt
                tq(j, k) = (x(j, qv) - q0(j, qv))/dt
                ocover(j, k) = pcover(j)
                z2 = c%crystal_radius*exp(c%crystal_radius_slope*(t(j) - c%t_melt))
                rei(j, k) = min(max(z2, c%least_crystal_radius), c%crystal_radius)
            end do
        end do
        k = nlev + 1
        precipitation = xice(:nc, k) + xrain(:nc, k) + xsnow(:nc, k) + xsinkl(:nc, k) + xsinki(:nc, k)
    end subroutine

    pure real(rk) function specific(e, p, c)
        real(rk), intent(in) :: e, p
        type(constants), intent(in) :: c
        real(rk) :: share
        share = min(e/p, c%most_vapour)
        specific = c%epsilon*share/(1 - (1 - c%epsilon)*share)
    end function

    pure subroutine saturate(nc, c, t, p, el, ei, alpha, qsat, slope, lmix)
        integer, intent(in) :: nc
        type(constants), intent(in) :: c
        real(rk), intent(in) :: t(nc), p(nc)
        real(rk), dimension(nc), intent(out) :: el, ei, alpha, qsat, slope, lmix
        integer :: j
        do j = 1, nc
            el(j) = c%e_melt*exp(c%liquid_a*(t(j) - c%t_melt)/(t(j) - c%liquid_b))
            ei(j) = c%e_melt*exp(c%ice_a*(t(j) - c%t_melt)/(t(j) - c%ice_b))
            alpha(j) = ((min(max(t(j), c%t_all_ice), c%t_melt) - c%t_all_ice)/(c%t_melt - c%t_all_ice))**2
            qsat(j) = specific(alpha(j)*el(j) + (1 - alpha(j))*ei(j), p(j), c)
            slope(j) = qsat(j)*(alpha(j)*c%liquid_a*(c%t_melt - c%liquid_b)/(t(j) - c%liquid_b)**2 &
                                + (1 - alpha(j))*c%ice_a*(c%t_melt - c%ice_b)/(t(j) - c%ice_b)**2)
            lmix(j) = (alpha(j)*c%l_vaporisation + (1 - alpha(j))*c%l_sublimation)/c%cp
        end do
    end subroutine
end module
