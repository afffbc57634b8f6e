// Runs the very object file whose compilation was timed, and compares its result with plain loops.
// Exits with 1 if they differ, and with 77 if there is no GPU.
#include <cstddef>
#include <cstdio>
#include <vector>

#include "harness/array.hpp"
#include "stages/stages.hpp"

namespace perftests::stages {
namespace {

/// Values on the interior and its halo.
struct grid {
    shape size;
    int row = size.ni + 2 * size.halo;
    int plane = row * (size.nj + 2 * size.halo);
    std::vector<double> values = std::vector<double>(static_cast<std::size_t>(plane) * size.nk);

    [[nodiscard]] std::size_t place(int x, int y, int z) const {
        return x + size.halo + (y + size.halo) * row + z * plane;
    }
    double operator()(int x, int y, int z) const { return values[place(x, y, z)]; }
};

/// Leaves out the outermost `rim` points. That spoils one point more than the program reaches, so the halo has a spare.
grid tabulate(shape size, int rim, auto const& value) {
    grid made{size};
    int const margin = size.halo - rim;
    for (int z = 0; z < size.nk; ++z) {
        for (int y = -margin; y < size.nj + margin; ++y) {
            for (int x = -margin; x < size.ni + margin; ++x) made.values[made.place(x, y, z)] = value(x, y, z);
        }
    }
    return made;
}

double neighbours_less_centre(grid const& u, int x, int y, int z) {
    return u(x + 1, y, z) + u(x - 1, y, z) + u(x, y + 1, z) + u(x, y - 1, z) - 4 * u(x, y, z);
}

grid diamond(grid const& u, grid const& c, int group) {
    return tabulate(u.size, 2, [&](int x, int y, int z) {
        double outflow = 0;
        for (int side = 0; side < 4; ++side) {
            int const step = side % 2 == 0 ? 1 : -1;
            int const x_next = side < 2 ? x + step : x;
            int const y_next = side < 2 ? y : y + step;
            double const flux = neighbours_less_centre(u, x, y, z) - neighbours_less_centre(u, x_next, y_next, z);
            if (flux * (u(x_next, y_next, z) - u(x, y, z)) <= 0) outflow += flux;
        }
        return u(x, y, z) - c(x, y, z) * outflow / (40 + group);
    });
}

grid chain(grid u, grid const& c, int group) {
    for (int const dx : {1, 0}) {
        u = tabulate(u.size, 1, [&](int x, int y, int z) {
            int const upwind = c(x, y, z) > 0 ? -1 : 1;
            double const slope = upwind * (u(x + upwind * dx, y + upwind * (1 - dx), z) - u(x, y, z));
            return u(x, y, z) - c(x, y, z) * slope / (10 + group);
        });
    }
    return tabulate(u.size, 1, [&](int x, int y, int z) {
        double const smooth = u(x, y, z) + neighbours_less_centre(u, x, y, z) / (20 + group);
        return smooth + (smooth - smooth * smooth * smooth) / (5 + group);
    });
}

int wrong_points() {
    description const program = describe();
    shape const size{301, 157, 3, 2 * program.groups + 1};
    box const cells{i.range(0, size.ni), j.range(0, size.nj), k.range(0, size.nk)};
    box const bounds = cells.grown(size.halo, i, j);
    auto const random = [&](int seed) {
        return tabulate(size, 0, [=](int x, int y, int z) { return noise(seed, 1.0, x, y, z); });
    };
    auto const view_of = [&](grid& host) { return iso::view(host.values.data(), bounds, {1, host.row, host.plane}); };
    auto const uploaded = [&](grid& host) {
        field made = iso::make_field<double>(backend{}, bounds);
        iso::copy(backend{}, iso::into(made), view_of(host));
        backend{}.wait();
        return made;
    };

    grid u = random(1);
    grid c = random(2);
    grid found = random(3);
    field out = uploaded(found);
    run(cells, out, uploaded(u), uploaded(c));
    iso::copy(backend{}, iso::into(view_of(found)), out);
    backend{}.wait();

    for (int group = 0; group < program.groups; ++group) {
        u = program.has_diamonds ? diamond(u, c, group) : chain(u, c, group);
    }
    int wrong = 0;
    iso::naive{}.for_each(cells, [&](auto x, auto y, auto z) {
        if (!is_close(found(x, y, z), u(x, y, z), 1e-11)) ++wrong;
    });
    return wrong;
}

}  // namespace
}  // namespace perftests::stages

int main() {
#ifdef __CUDACC__
    constexpr int no_device = 77;
    if (int devices = 0; cudaGetDeviceCount(&devices) != cudaSuccess) return no_device;
#endif
    int const wrong = perftests::stages::wrong_points();
    if (wrong != 0) std::fprintf(stderr, "%d points differ from plain loops\n", wrong);
    return wrong == 0 ? 0 : 1;
}
