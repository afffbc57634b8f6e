// The hand-tuned OpenMP versions of the problems on the grid. Each marches tiles of rows through the levels.
#include <omp.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <vector>

#include "dynamics/constants.hpp"
#include "dynamics/les_points.hpp"
#include "dynamics/versions.hpp"
#include "openmp/pack.hpp"

namespace perftests::dynamics {
namespace {

struct tile {
    int j0, j1, k0, k1;
};

/// The levels are cut only as far as the threads need more tiles.
void for_each_tile(shape size, int rows, auto const& visit) {
    int const strips = (size.nj + rows - 1) / rows;
    int const cuts = (omp_get_max_threads() + strips - 1) / strips;
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (int n = 0; n < strips * cuts; ++n) {
            int const j0 = n % strips * rows, cut = n / strips;
            visit(tile{j0, std::min(j0 + rows, size.nj), size.nk * cut / cuts, size.nk * (cut + 1) / cuts});
        }
        finish_stores();
    }
}

/// A thread's planes of `rows` rows, with one more row and a cache line on each side. They are numbered round a ring.
template <class Real, int Count>
class planes {
public:
    planes(int length, int rows) : row_(((length / line) + 3) * line), plane_(row_ * (rows + 2)) {
        thread_local std::vector<pack<Real>> memory;
        memory.resize(std::max<std::size_t>(memory.size(), Count * plane_ / lanes<Real>));
        first_ = reinterpret_cast<Real*>(memory.data()) + row_ + line;
    }

    [[nodiscard]] std::ptrdiff_t row() const { return row_; }
    [[nodiscard]] Real* at(int y, int plane) const { return first_ + (y * row_) + ((plane + Count) % Count * plane_); }

private:
    static constexpr std::ptrdiff_t line = line_length<Real>;
    std::ptrdiff_t row_, plane_;
    Real* first_;
};

template <class Real>
pack<Real> seven_point(Real const* below, Real const* u, Real const* above, std::ptrdiff_t row) {
    auto const around = load(u - 1) + load(u + 1) + load(u - row) + load(u + row) + load(below) + load(above);
    return (static_cast<Real>(0.4) * load(u)) + (static_cast<Real>(0.1) * around);
}

template <class Real, int Rows>
[[gnu::flatten]] void two_steps(grid_arrays<Real> const& a, tile part) {
    int const length = a.size.ni;
    std::ptrdiff_t const row = a.in[0].stride_j, plane = a.in[0].stride_k;
    planes<Real, 3> const between(length, Rows);
    for (int k = part.k0 - 2; k < part.k1; ++k)
        for (int y = -1; y <= part.j1 - part.j0; ++y) {
            Real const* const u = &a.in[0](0, part.j0 + y, k + 1);
            Real* const made = between.at(y, k + 1);
            for (int x = -lanes<Real>; x <= length; x += lanes<Real>) {
                __builtin_prefetch(u + x + plane + (2 * row));
                store(made + x, seven_point(u + x - plane, u + x, u + x + plane, row));
            }
            if (k < part.k0 || y < 0 || y == part.j1 - part.j0) continue;
            Real const *const below = between.at(y, k - 1), *const here = between.at(y, k);
            write_row<stores::streaming>(&a.out[0](0, part.j0 + y, k), length, [=](int x) {
                return seven_point(below + x, here + x, made + x, between.row());
            });
        }
}

/// Two rows by two levels share their loads. The sizes are even, and the rows whole packs.
template <class Real, stores Stores>
[[gnu::flatten]] void star(grid_arrays<Real> const& a, tile part) {
    std::ptrdiff_t const row = a.in[0].stride_j, plane = a.in[0].stride_k;
    auto const at = [&](Real const* u) {
        auto sum = static_cast<Real>(star_weight(0)) * load(u);
#pragma GCC unroll 4
        for (int n = 1; n <= 4; ++n)
            sum += static_cast<Real>(star_weight(n)) *
                   (load(u - n) + load(u + n) + load(u - (n * row)) + load(u + (n * row)) + load(u - (n * plane)) +
                    load(u + (n * plane)));
        return sum;
    };
    for (int k = part.k0 / 2 * 2; k < part.k1 / 2 * 2; k += 2)
        for (int j = part.j0; j < part.j1; j += 2) {
            Real const* u = &a.in[0](0, j, k);
            Real* out = &a.out[0](0, j, k);
            for (int x = 0; x < a.size.ni; x += lanes<Real>, u += lanes<Real>, out += lanes<Real>) {
                std::array const places{std::ptrdiff_t{0}, row, plane, row + plane};
                std::array const results{at(u), at(u + row), at(u + plane), at(u + row + plane)};
#pragma GCC unroll 4
                for (std::size_t n = 0; n < 4; ++n) {
                    __builtin_prefetch(u + places[n] + (4 * plane) + (2 * row));
                    store<Stores>(out + places[n], results[n]);
                }
            }
        }
}

/// Each flux is computed once. The viscosity has a ring of three planes, and each field a plane of fluxes along k.
template <class Real, bool Weno, int Rows>
class les_tile {
    using points = les::points<Real, Weno>;

public:
    les_tile(grid_arrays<Real> const& arrays, tile part) : a_(arrays), part_(part), kept_(arrays.size.ni, Rows) {}

    void run() const {
        fill_viscosity(part_.k0 - 1);
        fill_viscosity(part_.k0);
        for (int k = part_.k0; k < part_.k1; ++k) {
            fill_viscosity(k + 1);
            take_plane<0>(k), take_plane<1>(k), take_plane<2>(k), take_plane<les::heat>(k);
        }
    }

private:
    /// Calls `visit(q, x)` from `first` to `beyond` points after the row.
    [[gnu::flatten]] void along_row(int y, int k, int first, int beyond, auto const visit) const {
        std::ptrdiff_t const row = a_.spare.stride_j, plane = a_.spare.stride_k, nu_row = kept_.row();
        auto const start = [&](int f) -> Real const* { return &a_.in[f](0, part_.j0 + y, k); };
        std::array const fields{start(0), start(1), start(2), start(3)};
        std::array const nu{kept_.at(y, (k + 2) % 3), kept_.at(y, (k + 3) % 3), kept_.at(y, (k + 4) % 3)};
        int const end = a_.size.ni + beyond;
        PERFTESTS_INDEPENDENT
        for (int x = first; x < end; ++x)
            visit(
                [=](int f, les::offset o) {
                    return f == les::viscosity ? nu[o.z + 1][x + o.x + (o.y * nu_row)]
                                               : fields[f % 4][x + o.x + (o.y * row) + (o.z * plane)];
                },
                x);
    }

    void fill_viscosity(int k) const {
        for (int y = -1; y <= part_.j1 - part_.j0; ++y)
            along_row(y, k, -1, 1,
                      [to = kept_.at(y, (k + 3) % 3)](auto const& q, int x) { to[x] = points::viscosity_at(q, {}); });
    }

    template <int F>
    void take_plane(int k) const {
        Real *const west = kept_.at(0, 7), *const south = kept_.at(1, 7);
        along_row(0, k, 0, 0, [=](auto const& q, int x) { south[x] = points::flux(q, F, 1, {}); });
        for (int y = 0; y < part_.j1 - part_.j0; ++y) {
            Real *const below = kept_.at(y, 3 + F), *const out = &a_.out[F](0, part_.j0 + y, k);
            if (k == part_.k0)
                along_row(y, k, 0, 0, [=](auto const& q, int x) { below[x] = points::flux(q, F, 2, {}); });
            along_row(y, k, 0, 1, [=](auto const& q, int x) { west[x] = points::flux(q, F, 0, {}); });
            along_row(y, k, 0, 0, [=](auto const& q, int x) {
                Real const north = points::flux(q, F, 1, les::along(1)), above = points::flux(q, F, 2, les::along(2));
                out[x] = (points::inverse_spacing(0) * (west[x] - west[x + 1])) +
                         (points::inverse_spacing(1) * (south[x] - north)) +
                         (points::inverse_spacing(2) * (below[x] - above)) + points::source(q, F);
                south[x] = north, below[x] = above;
            });
        }
    }

    grid_arrays<Real> const& a_;
    tile part_;
    planes<Real, 8> kept_;
};

template <class Real, int Rows>
bool enrol_all(char const* name, char const* streaming_name) noexcept {
    using arrays = grid_arrays<Real>;
    auto const by_tiles = [](char const* problem, char const* called, auto take) {
        return enrol<arrays>(problem, called,
                             [=](arrays const& a) { for_each_tile(a.size, Rows, [&](tile part) { take(a, part); }); });
    };
    by_tiles("two_steps", name, two_steps<Real, Rows>);
    by_tiles("star", name, star<Real, stores::plain>);
    by_tiles("star", streaming_name, star<Real, stores::streaming>);
    by_tiles("les_upwind", name, [](arrays const& a, tile part) { les_tile<Real, false, Rows>(a, part).run(); });
    return by_tiles("les_weno", name, [](arrays const& a, tile part) { les_tile<Real, true, Rows>(a, part).run(); });
}

bool const is_enrolled = enrol_all<double, 16>("twin/rows16", "twin/rows16_streaming") &&
                         enrol_all<float, 16>("twin/rows16", "twin/rows16_streaming");

}  // namespace
}  // namespace perftests::dynamics
