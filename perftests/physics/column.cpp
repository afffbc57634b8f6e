// The cloud scheme as an untraced column kernel, in one precision and layout. It shares the scan's processes.
#include "physics/views.hpp"

#include <cstddef>

namespace perftests::physics {

template <class Real>
ISOTACH_HOST_DEVICE void store(auto const& out, int n, cloud::outputs<Real> const& level) {
    out.tendency.t[n] = level.tendency.t;
    out.tendency.cover[n] = level.tendency.cover;
    for (std::size_t s = 0; s < cloud::species_count; ++s) out.tendency.water[s][n] = level.tendency.water[s];
    out.precipitation_cover[n] = level.precipitation_cover;
    out.droplet_radius[n] = level.droplet_radius;
    out.crystal_radius[n] = level.crystal_radius;
}

template <class Real>
ISOTACH_HOST_DEVICE void store(auto const& flux, int n, cloud::fluxes<Real> const& level) {
    flux.ice[n] = level.ice;
    flux.rain[n] = level.rain;
    flux.snow[n] = level.snow;
    flux.sinking_liquid[n] = level.sinking_liquid;
    flux.sinking_ice[n] = level.sinking_ice;
    for (std::size_t s = 0; s < cloud::condensate_count; ++s) {
        flux.made[s][n] = level.made[s];
        flux.tidied[s][n] = level.tidied[s];
    }
    flux.heat[n] = level.heat;
}

constexpr auto cloud_kernel =
    iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto flux, auto precipitation, auto in, auto p_half,
                                          auto g, auto habits, auto c) {
        cloud::handed_down<REAL> above{};
        store(flux, levels.lo(), above.flux);
        for (int n : levels) {
            auto const level =
                cloud::cloud_level<REAL>(above, cloud::values_of<REAL>(in, [n](auto const& f) { return f[n]; }),
                                         p_half[n + 1] - p_half[n], {g.p(), g.land()}, habits, c);
            above = level.below;
            store(out, n, level.out);
            store(flux, n + 1, above.flux);
        }
        precipitation() = cloud::total_flux(above.flux);
    });

namespace {

bool const is_enrolled = enrol_calls<layout::LAYOUT, REAL>("column", [](backend const& where, auto const& a) {
    iso::run<cloud_kernel>(where, a.in.now.t.bounds(), iso::into(a.out, a.flux, a.precipitation), a.in, a.p_half,
                           a.surface, a.habits, cloud::parameters<REAL>{});
});

}  // namespace
}  // namespace perftests::physics
