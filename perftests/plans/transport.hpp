// A step of the transport example on the globe, with random winds and tracer: two stages, each a fill and a run.
#pragma once

#include <vector>

#include "harness/array.hpp"
#include "transport/grid.hpp"
#include "transport/model.hpp"

namespace perftests::plans {

inline constexpr auto const& program = examples::transport::heun_stage;

inline examples::plane random_plane(int nx, int ny, int seed, double mean, double amplitude) {
    return examples::tabulate(nx, ny, [=](auto x, auto y) {
        return mean + noise(seed, amplitude, static_cast<int>(x), static_cast<int>(y), 0);
    });
}

inline std::vector<double> evenly(double first, double last, int cells) {
    std::vector<double> corners;
    for (int n = 0; n <= cells; ++n) corners.push_back(first + (last - first) * n / cells);
    return corners;
}

inline examples::transport::grid random_globe(shape size) {
    constexpr double speed = 30;  // m/s
    return examples::transport::make_grid({.longitude = evenly(0, 360, size.ni),
                                           .latitude = evenly(-90, 90, size.nj),
                                           .periodic = true,
                                           .u = random_plane(size.ni + 1, size.nj + 1, 1, 0, speed),
                                           .v = random_plane(size.ni + 1, size.nj + 1, 2, 0, speed)});
}

template <class Backend>
class problem {
public:
    problem(Backend executor, shape size) : problem(executor, size, random_globe(size)) {}

    void step() { air_.step(dt_); }

private:
    problem(Backend executor, shape size, examples::transport::grid const& cells)
        : dt_(stable_step(cells)), air_(executor, cells, random_plane(size.ni, size.nj, 3, 2, 1)) {}

    double dt_;
    examples::transport::model<Backend> air_;
};

}  // namespace perftests::plans
