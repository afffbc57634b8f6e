// The problems on the grid as a modeller would write them without tuning: a loop nest or a kernel for each variable.
#include <cstddef>

#include "dynamics/constants.hpp"
#include "dynamics/les_points.hpp"
#include "dynamics/loops.hpp"
#include "dynamics/versions.hpp"

namespace perftests::dynamics {
namespace {

template <class Real>
struct seven_point {
    array_ref<Real> out, u;

    PERFTESTS_POINT void operator()(int x, int y, int z) const {
        Real const around =
            u(x - 1, y, z) + u(x + 1, y, z) + u(x, y - 1, z) + u(x, y + 1, z) + u(x, y, z - 1) + u(x, y, z + 1);
        out(x, y, z) = (static_cast<Real>(0.4) * u(x, y, z)) + (static_cast<Real>(0.1) * around);
    }
};

template <class Real>
struct star {
    array_ref<Real> out, u;

    PERFTESTS_POINT Real ring(int x, int y, int z, int n) const {
        return static_cast<Real>(star_weight(n)) *
               (u(x - n, y, z) + u(x + n, y, z) + u(x, y - n, z) + u(x, y + n, z) + u(x, y, z - n) + u(x, y, z + n));
    }

    PERFTESTS_POINT void operator()(int x, int y, int z) const {
        out(x, y, z) = (static_cast<Real>(star_weight(0)) * u(x, y, z)) + ring(x, y, z, 1) + ring(x, y, z, 2) +
                       ring(x, y, z, 3) + ring(x, y, z, 4);
    }
};

/// Writes the tendency of the field `F`, or the viscosity.
template <class Real, bool Weno, int F>
struct les_point {
    using points = les::points<Real, Weno>;
    grid_arrays<Real> a;

    PERFTESTS_POINT void operator()(int x, int y, int z) const {
        std::ptrdiff_t const row = a.spare.stride_j, plane = a.spare.stride_k, here = x + (y * row) + (z * plane);
        auto const q = [&](int f, les::offset o) {
            return (f == les::viscosity ? a.spare : a.in[f % 4]).zero[here + o.x + (o.y * row) + (o.z * plane)];
        };
        auto const inflow = [&](int d) {
            return points::inverse_spacing(d) * (points::flux(q, F, d, {}) - points::flux(q, F, d, les::along(d)));
        };
        if constexpr (F == les::viscosity)
            a.spare.zero[here] = points::viscosity_at(q, {});
        else
            a.out[F].zero[here] = inflow(0) + inflow(1) + inflow(2) + points::source(q, F);
    }
};

template <class Real, bool Weno>
void tendencies(grid_arrays<Real> const& a) {
    over_grid(a.size, 1, les_point<Real, Weno, les::viscosity>{a});
    over_grid(a.size, 0, les_point<Real, Weno, 0>{a});
    over_grid(a.size, 0, les_point<Real, Weno, 1>{a});
    over_grid(a.size, 0, les_point<Real, Weno, 2>{a});
    over_grid(a.size, 0, les_point<Real, Weno, les::heat>{a});
}

template <class Real>
bool enrol_all() noexcept {
    using arrays = grid_arrays<Real>;
    enrol<arrays>("two_steps", "plain/loops", [](arrays const& a) {
        over_grid(a.size, 1, seven_point<Real>{a.spare, a.in[0]});
        over_grid(a.size, 0, seven_point<Real>{a.out[0], a.spare});
    });
    enrol<arrays>("star", "plain/loops", [](arrays const& a) { over_grid(a.size, 0, star<Real>{a.out[0], a.in[0]}); });
    enrol<arrays>("les_upwind", "plain/loops", tendencies<Real, false>);
    return enrol<arrays>("les_weno", "plain/loops", tendencies<Real, true>);
}

bool const is_enrolled = enrol_all<double>() && enrol_all<float>();

}  // namespace
}  // namespace perftests::dynamics
