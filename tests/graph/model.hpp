// A time step with a fill, temporaries, a reduction into a field, a large argument and a swap, and the same in plain
// loops.
#pragma once

#include <utility>

#include "graph/capturing.hpp"

namespace tests::graphs {

constexpr double after_many_roundings = 1e-11;

inline double heating_at(int x) { return (x * 7 % 11) / 8.0; }

inline constexpr iso::stencil relax = [](auto u, auto smooth, auto column, auto total, auto dt) {
    return u() + dt() * (smooth() - u() - column() / 256 - total() / 65536);
};

/// The level is a temporary under any plan.
inline constexpr auto relaxed = [](auto u, auto smooth, auto total, auto dt) {
    return relax(u, smooth, iso::last_level(k, running_sum<k>(u)), total, dt);
};

/// A visitor with a table of 36 KB, which is more than a kernel's parameters hold. The points read it from end to end.
struct heat {
    static constexpr int spacing = 108;
    double* u;
    iso::index row, level;
    double values[spacing * cells.x1]{};

    heat(double* corner, iso::index row_stride, iso::index level_stride, double gain)
        : u(corner), row(row_stride), level(level_stride) {
        for (int x = 0; x < cells.x1; ++x) values[spacing * x] = gain * heating_at(x);
    }

    __device__ void operator()(iso::index x, iso::index y, iso::index z) const {
        u[x + y * row + z * level] += values[spacing * x];
    }
};

/// It differs between the two steps of a pair, so that each needs its own large argument.
inline double gain_of(int step) { return step % 2 == 0 ? 1 : -0.5; }

inline number initial(int x, int y, int z) { return (x * x + 5 * y + x * y * z) % 17 / 16.0; }

class model {
public:
    explicit model(iso::cuda const& backend) : backend_(backend) { set_time_step(0.125); }

    void set_time_step(double dt) { iso::copy(backend_, iso::into(dt_), dt); }

    void step() {
        auto const where = domain_of(cells);
        iso::fill_halo(backend_, where, iso::into(now_), iso::periodic(i), iso::periodic(j));
        iso::run<deep_average>(backend_, where, iso::into(smooth_), now_);
        iso::reduce<identity>(backend_, where, iso::into(total_), iso::op::exact_sum, smooth_);
        iso::run<relaxed>(backend_, where, iso::into(next_), now_, smooth_, total_, dt_);
        backend_.for_each(where,
                          heat(iso::view(next_, where).origin(), next_.stride(j), next_.stride(k), gain_of(steps_++)));
        swap(now_, next_);
    }

    void steps(int count) {
        for (int n = 0; n < count; ++n) step();
    }

    elements state() const {
        backend_.wait();
        return elements_of(iso::view(now_, domain_of(cells)));
    }

private:
    using field = decltype(make(iso::cuda{}, cells));
    using single = iso::field<double, iso::device_memory, iso::domain<>>;

    iso::cuda backend_;
    int steps_ = 0;
    field now_ = make(backend_, cells.grown(depth, depth), initial);
    field next_ = make(backend_, cells.grown(depth, depth));
    field smooth_ = make(backend_, cells);
    single total_ = iso::make_field<double>(backend_, iso::domain{});
    single dt_ = iso::make_field<double>(backend_, iso::domain{});
};

inline table plain_steps(formula const& start, int count, double dt) {
    table u(cells, start);
    for (int n = 0; n < count; ++n) {
        table smooth = u;
        auto const at = [&](int x, int y, int z) {
            return smooth((x + cells.x1) % cells.x1, (y + cells.y1) % cells.y1, z);
        };
        for (int pass = 0; pass < depth; ++pass)
            smooth = table(cells, [&](int x, int y, int z) {
                return (at(x - 1, y, z) + at(x + 1, y, z) + at(x, y - 1, z) + at(x, y + 1, z)) / 4;
            });
        number total = 0;
        cells.for_each([&](int x, int y, int z) { total += smooth(x, y, z); });
        u = table(cells, [&](int x, int y, int z) {
            number const column = u(x, y, 0) + u(x, y, 1) + u(x, y, 2);
            return u(x, y, z) + dt * (smooth(x, y, z) - u(x, y, z) - column / 256 - total / 65536) +
                   gain_of(n) * heating_at(x);
        });
    }
    return u;
}

}  // namespace tests::graphs
