// The cloud scheme in plain C, without Isotach. It is also C++ and CUDA.
// Its includer first defines the type `real`, and in C++ includes <math.h> and <stddef.h>.
#pragma once

#ifndef __cplusplus
#include <stdbool.h>
#include <stddef.h>
#include <tgmath.h>
#endif

#ifdef __CUDACC__
#define PLAIN static __device__ __forceinline__
#else
#define PLAIN static inline
#endif

#define MIN(a, b) fmin((real)(a), (real)(b))
#define MAX(a, b) fmax((real)(a), (real)(b))

enum { QL, QI, QR, QS, QV, NQ };
enum {
    IN_T,
    IN_A,
    IN_Q,
    IN_DT = 7,
    IN_DA,
    IN_DQ,
    IN_P = 14,
    IN_OMEGA,
    IN_SW,
    IN_LW,
    IN_MF,
    IN_UP,
    IN_DETRAIN,
    IN_DETRAIN_SNOW,
    IN_MIXING,
    IN_CCN,
    IN_NUCLEI,
    IN_VARIANCE,
    IN_PH,
    NIN
};
enum { OUT_DT, OUT_DA, OUT_DQ, OUT_COVER = 7, OUT_RE_LIQUID, OUT_RE_ICE, OUT_FLUX, NOUT = 24 };
enum { F_ICE, F_RAIN, F_SNOW, F_SINK_LIQUID, F_SINK_ICE, F_MADE, F_TIDIED = 9, F_HEAT = 13, NFLUX };
enum { NHABIT = 81 };

/// parameters.hpp explains these, and has their values in the same layout.
struct cloud_constants {
    real dt;
    real gravity, r_dry, r_vapour, epsilon, cp, l_vaporisation, l_sublimation, t_melt, water_density;
    real e_melt, liquid_a, liquid_b, ice_a, ice_b, t_all_ice, t_homogeneous, most_vapour, nucleation_a, nucleation_b;
    real least_water, least_cloud, least_cover, tiny;
    real least_updraught, most_subsidence, erosion_rate, erosion_convective, erosion_mixing;
    real most_cooling, most_in_cloud, critical_humidity, critical_sigma, critical_land, nucleated_cover;
    real nuclei_scale, nuclei_a, nuclei_b, crystal_mass, crystal_shape, crystal_power, conductivity, diffusivity,
        top_cover, top_depth, top_nuclei, table_start;
    real ice_speed, ice_reference, ice_speed_power, rain_speed, rain_reference, rain_speed_power, snow_speed,
        snow_reference, snow_speed_power, reference_density, most_speed_gain, least_precipitation_cover, overlap_length;
    real aggregation_rate, aggregation_slope, aggregation_threshold;
    real collision_threshold, droplets_sea, droplets_land, least_droplets, conversion_scale, conversion_water_power,
        conversion_number_power, accretion_scale, accretion_power, simple_rate, simple_threshold, simple_collection,
        most_rate;
    real riming_scale, riming_power, riming_threshold;
    real melting_time, freezing_scale, freezing_slope, freezing_power, most_supercooling;
    real evaporation_humidity, bulb_tolerance, rain_evaporation, rain_evaporation_power, snow_sublimation,
        snow_sublimation_power, precipitation_reference, cover_loss;
    real droplet_spread, radius_power, least_droplet_radius, most_droplet_radius, crystal_radius, crystal_radius_slope,
        least_crystal_radius;
    bool ice_supersaturation, power_law_rain, given_aerosol, riming, variable_speeds;
};

/// Level arrays are (length, levels or levels + 1, blocks), with the first index fastest.
struct cloud_arrays {
    real const* in[NIN];
    real* out[NOUT];
    real const *p_surface, *land;
    real* precipitation;
    real const* habits;
    int length, levels, blocks;
};

/// A column's state between two levels.
struct cloud_carry {
    real flux[NFLUX], cover, sinking_cover, precipitation_cover, depth;
};

struct cloud_saturation {
    real el, ei, alpha, qs, dqs, lcp;
};

PLAIN real square(real x) { return x * x; }

PLAIN real specific(real e, real p, struct cloud_constants const* c) {
    real const x = MIN(e / p, c->most_vapour);
    return c->epsilon * x / (1 - (1 - c->epsilon) * x);
}

PLAIN struct cloud_saturation saturate(real t, real p, struct cloud_constants const* c) {
    struct cloud_saturation s;
    s.el = c->e_melt * exp(c->liquid_a * (t - c->t_melt) / (t - c->liquid_b));
    s.ei = c->e_melt * exp(c->ice_a * (t - c->t_melt) / (t - c->ice_b));
    s.alpha = square((MIN(MAX(t, c->t_all_ice), c->t_melt) - c->t_all_ice) / (c->t_melt - c->t_all_ice));
    s.qs = specific(s.alpha * s.el + (1 - s.alpha) * s.ei, p, c);
    s.dqs = s.qs * (s.alpha * (c->liquid_a * (c->t_melt - c->liquid_b) / square(t - c->liquid_b)) +
                    (1 - s.alpha) * (c->ice_a * (c->t_melt - c->ice_b) / square(t - c->ice_b)));
    s.lcp = (s.alpha * c->l_vaporisation + (1 - s.alpha) * c->l_sublimation) / c->cp;
    return s;
}

PLAIN void cloud_top(struct cloud_arrays const* f, int block, int column, struct cloud_carry* up) {
    for (int m = 0; m < NFLUX; ++m)
        f->out[OUT_FLUX + m][(ptrdiff_t)block * (f->levels + 1) * f->length + column] = up->flux[m] = 0;
    up->cover = up->sinking_cover = up->precipitation_cover = up->depth = 0;
}

PLAIN void cloud_bottom(struct cloud_arrays const* f, int block, int column, struct cloud_carry const* up) {
    f->precipitation[(ptrdiff_t)block * f->length + column] =
        up->flux[F_ICE] + up->flux[F_RAIN] + up->flux[F_SNOW] + up->flux[F_SINK_LIQUID] + up->flux[F_SINK_ICE];
}

PLAIN void cloud_point(struct cloud_arrays const* f, struct cloud_constants const* c, int block, int column, int level,
                       struct cloud_carry* up) {
    ptrdiff_t const here = ((ptrdiff_t)block * f->levels + level) * f->length + column;
    ptrdiff_t const top = ((ptrdiff_t)block * (f->levels + 1) + level) * f->length + column;
    ptrdiff_t const surface = (ptrdiff_t)block * f->length + column;
    real const dt = c->dt, lv = c->l_vaporisation / c->cp, ls = c->l_sublimation / c->cp;
    real const lcp[4] = {lv, ls, lv, ls};
    real const p = f->in[IN_P][here], mf = f->in[IN_MF][here], land = f->land[surface];

    // The first guess, without traces of water.
    real t = f->in[IN_T][here] + dt * f->in[IN_DT][here];
    real const a0 = f->in[IN_A][here] + dt * f->in[IN_DA][here];
    real a = MIN(MAX(a0, 0), 1);
    real q0[NQ], q[NQ], tidied[4] = {0, 0, 0, 0};
    for (int m = 0; m < NQ; ++m) q[m] = q0[m] = f->in[IN_Q + m][here] + dt * f->in[IN_DQ + m][here];
    if (q[QL] + q[QI] < c->least_cloud || a < c->least_cover) {
        tidied[QL] = q[QL];
        tidied[QI] = q[QI];
        a = 0;
    }
    for (int m = 0; m < 4; ++m) {
        if (q[m] < c->least_water) tidied[m] = q[m];
        q[m] -= tidied[m];
        q[QV] += tidied[m];
        t -= lcp[m] * tidied[m];
    }

    real const rho = p / (c->r_dry * t);
    real const mass = (f->in[IN_PH][top + f->length] - f->in[IN_PH][top]) / c->gravity;
    real const dtm = dt / mass;
    struct cloud_saturation const s = saturate(t, p, c);
    real const qsl = specific(s.el, p, c), qsi = specific(MIN(s.ei, s.el), p, c);
    real const damp = 1 / (1 + s.lcp * s.dqs);
    real const qe = MIN(MAX((q[QV] - a * s.qs) / MAX(1 - a, c->least_cover), 0), 2 * s.qs);
    real ssat = 1;
    if (c->ice_supersaturation && t < c->t_melt) ssat = MAX(MIN(c->nucleation_a - c->nucleation_b * t, qsl / s.qs), 1);
    real const ra = 1 / MAX(a, c->least_cover);
    real const lcld = MIN(q[QL] * ra, c->most_in_cloud), icld = MIN(q[QI] * ra, c->most_in_cloud);
    real const qc = q[QL] + q[QI];
    real const lfrac = q[QL] / MAX(qc, c->least_water);
    real const deficit = MAX(s.qs - q[QV], 0);
    int const phase = t > c->t_homogeneous ? QL : QI;

    // Explicit and implicit transfers, [from][to].
    real ex[NQ][NQ], im[NQ][NQ], inflow[NQ], fall[NQ], again = 0, aloss = 0, condensed = 0;
    for (int m = 0; m < NQ; ++m) {
        inflow[m] = fall[m] = 0;
        for (int n = 0; n < NQ; ++n) ex[m][n] = im[m][n] = 0;
    }

    // Supersaturation.
    real const excess = (q[QV] - s.qs * (a + (1 - a) * ssat)) * damp;
    if (excess > c->least_water) {
        condensed += excess;
        again += c->nucleated_cover * (1 - a) * MIN(excess / c->least_updraught, 1);
    }

    // Detrainment.
    real const detrained = dt * MAX(f->in[IN_DETRAIN][here], 0);
    ex[QV][QS] += dt * MAX(f->in[IN_DETRAIN_SNOW][here], 0);
    if (detrained > c->least_water) {
        ex[QV][QL] += s.alpha * detrained;
        ex[QV][QI] += (1 - s.alpha) * detrained;
        if (f->in[IN_UP][here] > c->least_updraught) again += (1 - a) * MIN(detrained / f->in[IN_UP][here], 1);
    }

    // Subsidence.
    real const sink = MIN(MAX(mf * dtm, 0), c->most_subsidence);
    aloss += sink;
    inflow[QL] = up->flux[F_SINK_LIQUID] * dtm;
    inflow[QI] = up->flux[F_SINK_ICE] * dtm;
    real const sunk = inflow[QL] + inflow[QI];
    if (sunk > c->least_water) {
        real const da = up->sinking_cover * dtm, lost = MIN(sunk, da * deficit * damp), share = inflow[QL] / sunk;
        ex[QL][QV] += share * lost;
        ex[QI][QV] += (1 - share) * lost;
        again += da * (1 - lost / sunk);
    }

    // Erosion.
    real const calm = c->erosion_rate + c->erosion_mixing * MAX(f->in[IN_MIXING][here], 0);
    real const mixed = 1 - exp(-dt * (mf > 0 ? c->erosion_convective * calm : calm));
    if (qc > c->least_water) {
        real const lost = MIN(qc, a * mixed * deficit * damp);
        ex[QL][QV] += lfrac * lost;
        ex[QI][QV] += (1 - lfrac) * lost;
        aloss += lost / qc;
    }

    // The change of saturation, by two Newton steps.
    real const heating =
        (f->in[IN_OMEGA][here] + c->gravity * MAX(mf, 0)) / (rho * c->cp) + f->in[IN_SW][here] + f->in[IN_LW][here];
    real tn = t + MIN(MAX(dt * heating, -c->most_cooling), c->most_cooling), dqs = 0;
    for (int n = 0; n < 2; ++n) {
        struct cloud_saturation const sn = saturate(tn, p, c);
        real const step = (s.qs + dqs - sn.qs) / (1 + sn.lcp * sn.dqs);
        tn += sn.lcp * step;
        dqs -= step;
    }

    // Evaporation and growth of cloud.
    if (dqs > 0 && qc > c->least_water) {
        real const lost = MIN(MIN(a * dqs, qc), deficit);
        ex[QL][QV] += lfrac * lost;
        ex[QI][QV] += (1 - lfrac) * lost;
    }
    if (dqs < -c->least_water) {
        if (a > c->least_cover) condensed += MIN(-a * dqs, MAX(q[QV] - a * (s.qs + dqs), 0) * damp);
        real const threshold = phase == QL ? s.qs : s.qs * ssat;
        real const sigma = p / f->p_surface[surface];
        real rhc = c->critical_humidity - c->critical_land * land;
        if (sigma > c->critical_sigma) rhc += (1 - rhc) * square((sigma - c->critical_sigma) / (1 - c->critical_sigma));
        if (qe > rhc * threshold) {
            real const da = (1 - a) * -dqs / MAX(2 * (threshold - qe), -dqs), dl = -dqs * da / 2;
            if (dl > c->least_water) {
                again += da;
                if (t > c->t_homogeneous)
                    ex[QV][QL] += dl;
                else
                    ex[QV][QI] += dl + da * (threshold - s.qs) * damp;
            }
        }
    }
    ex[QV][QL] += phase == QL ? condensed : 0;
    ex[QV][QI] += phase == QL ? 0 : condensed;

    // Deposition on ice.
    real depth = 0;
    if (up->cover >= c->top_cover) depth = up->depth + mass / rho;
    real const place = MIN(MAX(t - c->table_start, 0), NHABIT - 2);
    int const entry = (int)place;
    real const habit = f->habits[entry] + (place - (real)entry) * (f->habits[entry + 1] - f->habits[entry]);
    if (t < c->t_melt && q[QL] > c->least_cloud) {
        real const si = MAX(s.el / s.ei - 1, 0);
        real const nuclei = c->nuclei_scale * f->in[IN_NUCLEI][here] * exp(c->nuclei_a * si - c->nuclei_b) / rho;
        real const heat = c->l_sublimation / (c->conductivity * t) * (c->l_sublimation / (c->r_vapour * t) - 1);
        real const diffusion = c->r_vapour * t * p / (c->diffusivity * s.ei);
        real const growth = habit * c->crystal_shape * pow(nuclei, c->crystal_power) * si / (heat + diffusion);
        real const ice0 = MAX(icld, nuclei * c->crystal_mass);
        real const x = c->crystal_power * growth * dt / 10 + pow(ice0, c->crystal_power);
        real const supply = MIN(c->top_nuclei + (1 - c->top_nuclei) * depth / c->top_depth, 1);
        ex[QL][QI] += MIN(MAX(a * supply * (x * sqrt(x) - ice0), 0), q[QL]);
    }

    // Sedimentation, and the cover of precipitation.
    real const thin = MIN(sqrt(c->reference_density / rho), c->most_speed_gain);
    real const v0[3] = {c->ice_speed, c->rain_speed, c->snow_speed};
    real const content0[3] = {c->ice_reference, c->rain_reference, c->snow_reference};
    real const power[3] = {c->ice_speed_power, c->rain_speed_power, c->snow_speed_power};
    for (int m = QI; m <= QS; ++m) {
        inflow[m] += up->flux[m - QI] * dtm;
        real v = v0[m - QI] * thin;
        real const content = MAX(rho * q[m], up->flux[m - QI] / v);
        if (c->variable_speeds && content > content0[m - QI]) v *= pow(content / content0[m - QI], power[m - QI]);
        fall[m] = v * rho * dtm;
    }
    real const drops = (q[QR] + inflow[QR]) / (1 + fall[QR]), flakes = (q[QS] + inflow[QS]) / (1 + fall[QS]);
    real const overlap = exp(-mass / (rho * c->overlap_length));
    real pcover = 0, rcld = 0, scld = 0;
    if (drops + flakes > c->least_water) {
        real const aligned = (1 - MAX(a, up->cover)) / MAX(1 - up->cover, c->least_cover);
        real const open = (1 - up->precipitation_cover) * (overlap * aligned + (1 - overlap) * (1 - a));
        pcover = MIN(MAX(1 - open, c->least_precipitation_cover), 1);
        rcld = drops / pcover;
        scld = flakes / pcover;
    }

    // Aggregation, collisions of droplets, and riming.
    if (t <= c->t_melt && icld > c->least_cloud)
        im[QI][QS] += dt * c->aggregation_rate * exp(c->aggregation_slope * (t - c->t_melt)) *
                      (1 - exp(-MIN(square(icld / c->aggregation_threshold), c->most_rate)));
    real const ccn =
        MAX(c->given_aerosol ? f->in[IN_CCN][here] : c->droplets_sea + land * (c->droplets_land - c->droplets_sea),
            c->least_droplets);
    if (lcld > c->collision_threshold) {
        real rate;
        if (c->power_law_rain) {
            rate = c->conversion_scale * pow(lcld, c->conversion_water_power) * pow(ccn, c->conversion_number_power);
            if (rcld > c->least_cloud) rate += c->accretion_scale * pow(lcld * rcld, c->accretion_power) / lcld;
        } else {
            real const gain = 1 + c->simple_collection * sqrt(MAX(up->flux[F_RAIN] + up->flux[F_SNOW], 0));
            rate = c->simple_rate * gain * (1 - exp(-gain * square(lcld / c->simple_threshold)));
        }
        rate = MIN(dt * f->in[IN_VARIANCE][here] * rate, c->most_rate);
        im[QL][QR] += t > c->t_melt ? rate : 0;
        im[QL][QS] += t > c->t_melt ? 0 : rate;
    }
    if (c->riming && t < c->t_melt && lcld > c->collision_threshold) {
        if (scld > c->riming_threshold)
            im[QL][QS] += MIN(dt * pcover * (c->riming_scale * thin * pow(rho * scld, c->riming_power)), c->most_rate);
    }

    // The ice-bulb depression, melting and freezing.
    real bulb = 0;
    if (scld + q[QI] > c->least_cloud && q[QV] < qsi) {
        bool converged = false;
        for (int n = 0; n < 12 && !converged; ++n) {
            real const tb = t - bulb;
            real const qb = specific(c->e_melt * exp(c->ice_a * (tb - c->t_melt) / (tb - c->ice_b)), p, c);
            real const step = (ls * (qb - q[QV]) - bulb) /
                              (1 + ls * qb * (c->ice_a * (c->t_melt - c->ice_b) / square(tb - c->ice_b)));
            bulb += step;
            converged = (bool)(fabs(step) < c->bulb_tolerance);
        }
        bulb = converged ? bulb : 0;
    }
    real const all_ice = q[QI] + inflow[QI], all_snow = q[QS] + inflow[QS], warmth = t - bulb - c->t_melt;
    if (warmth > 0 && all_ice + all_snow > c->least_water) {
        real const most =
            warmth * c->cp / (c->l_sublimation - c->l_vaporisation) * MIN(dt * (1 + warmth) / c->melting_time, 1);
        real const share = MIN(most / (all_ice + all_snow), 1);
        ex[QI][QR] += share * all_ice;
        ex[QS][QR] += share * all_snow;
    }
    if (rcld > c->least_cloud && t < c->t_melt) {
        real const chance = exp(c->freezing_slope * MIN(c->t_melt - t, c->most_supercooling)) - 1;
        im[QR][QS] +=
            MIN(dt * c->freezing_scale * chance * pow(rho * rcld / c->precipitation_reference, c->freezing_power),
                c->most_rate);
    }
    if (t < c->t_homogeneous && q[QL] > c->least_water) ex[QL][QI] += q[QL];

    // Evaporation of rain and snow.
    real const clear = MAX(pcover - a, 0);
    if (clear > c->least_cover) {
        real const rh = c->evaporation_humidity + (1 - c->evaporation_humidity) * clear / MAX(1 - a, c->least_cover);
        real const wet = rh * qsl - qe, icy = rh * qsi - qe;
        if (rcld > c->least_cloud && wet > 0)
            ex[QR][QV] = clear * wet *
                         MIN(dt * (c->rain_evaporation *
                                   pow(rho * rcld / c->precipitation_reference, c->rain_evaporation_power)),
                             damp);
        if (scld > c->least_cloud && icy > 0)
            ex[QS][QV] = clear * MIN(icy * dt *
                                         (habit * c->snow_sublimation *
                                          pow(rho * scld / c->precipitation_reference, c->snow_sublimation_power)),
                                     bulb / ls);
        pcover -= c->cover_loss * clear * MIN((ex[QR][QV] + ex[QS][QV]) / (q[QR] + inflow[QR] + all_snow), 1);
    }

    // Limit the sinks, and solve for the new water.
    real have[NQ], x[NQ], lu[NQ][NQ];
    for (int m = 0; m < NQ; ++m) x[m] = have[m] = q[m] + inflow[m];
    for (int m = 0; m < NQ; ++m) {
        real net[NQ], sinks = 0;
        for (int n = 0; n < NQ; ++n) sinks += net[n] = MAX(ex[m][n] - ex[n][m], 0);
        real const ratio = MAX(have[m], 0) / MAX(MAX(sinks, have[m]), c->tiny);
        for (int n = 0; n < NQ; ++n) {
            real const moved = ratio * net[n];
            x[m] -= moved;
            x[n] += moved;
        }
    }
    for (int m = 0; m < NQ; ++m) {
        real diagonal = 1 + fall[m];
        for (int n = 0; n < NQ; ++n) {
            lu[n][m] = -im[m][n];
            diagonal += im[m][n];
        }
        lu[m][m] = m <= QI ? diagonal + sink : diagonal;
    }
    for (int m = 0; m < NQ; ++m)
        for (int r = m + 1; r < NQ; ++r) {
            real const factor = lu[r][m] / lu[m][m];
            for (int n = m + 1; n < NQ; ++n) lu[r][n] -= factor * lu[m][n];
            x[r] -= factor * x[m];
        }
    for (int m = NQ - 1; m >= 0; --m) {
        for (int n = m + 1; n < NQ; ++n) x[m] -= lu[m][n] * x[n];
        x[m] /= lu[m][m];
    }

    // Fluxes and tendencies.
    real const mdt = mass / dt;
    for (int m = QI; m <= QS; ++m) up->flux[m - QI] = fall[m] * x[m] * mdt;
    up->flux[F_SINK_LIQUID] = sink * x[QL] * mdt;
    up->flux[F_SINK_ICE] = sink * x[QI] * mdt;
    real warming = 0;
    for (int m = 0; m < 4; ++m) {
        real const outflow = x[m] * (m <= QI ? fall[m] + sink : fall[m]), negative = MIN(x[m], 0);
        x[m] = MAX(x[m], 0);
        x[QV] += negative;
        real const made = x[m] - q0[m] + outflow - inflow[m];
        warming += lcp[m] * made;
        up->flux[F_MADE + m] += made * mdt;
        up->flux[F_TIDIED + m] += (tidied[m] + negative) * mdt;
    }
    up->flux[F_HEAT] += c->cp * warming * mdt;
    real an = MIN(MAX((a + again) / (1 + aloss), 0), 1);
    up->sinking_cover = sink * an * mdt;
    if (an < c->least_cover || x[QL] + x[QI] < c->least_cloud) an = 0;
    up->cover = an;
    up->precipitation_cover = pcover;
    up->depth = depth;

    real radius = c->least_droplet_radius;
    if (lcld > c->collision_threshold)
        radius = MIN(MAX(pow(rho * lcld / (c->water_density * c->droplet_spread * ccn), c->radius_power) * 62 / 10000,
                         c->least_droplet_radius),
                     c->most_droplet_radius);
    f->out[OUT_DT][here] = warming / dt;
    f->out[OUT_DA][here] = (an - a0) / dt;
    for (int m = 0; m < NQ; ++m) f->out[OUT_DQ + m][here] = (x[m] - q0[m]) / dt;
    f->out[OUT_COVER][here] = pcover;
    f->out[OUT_RE_LIQUID][here] = radius;
    f->out[OUT_RE_ICE][here] =
        MIN(MAX(c->crystal_radius * exp(c->crystal_radius_slope * (t - c->t_melt)), c->least_crystal_radius),
            c->crystal_radius);
    for (int m = 0; m < NFLUX; ++m) f->out[OUT_FLUX + m][top + f->length] = up->flux[m];
}

PLAIN void cloud_column(struct cloud_arrays const* f, struct cloud_constants const* c, int block, int column) {
    struct cloud_carry up;
    cloud_top(f, block, column, &up);
    for (int level = 0; level < f->levels; ++level) cloud_point(f, c, block, column, level, &up);
    cloud_bottom(f, block, column, &up);
}

#undef MAX
#undef MIN
#undef PLAIN
