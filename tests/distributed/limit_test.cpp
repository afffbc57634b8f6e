// Limits that are each rank's own, and change on one rank alone.
#include "teams.hpp"

namespace tests::ranks::limited {

tuned_backend const backend;

inline constexpr auto drift_aloft = iso::piecewise(
    iso::from(k, iso::input<2>), [](auto u, auto rate, auto) { return rate() * u(i - 1); }, iso::elsewhere,
    [](auto u, auto, auto) { return u(); });
inline constexpr iso::stencil leftward = [](auto u) { return u(i - 1); };
inline constexpr auto left_on_level = [](auto u, auto n) { return leftward(iso::at_level(k, n, u)); };
inline constexpr iso::stencil doubled = [](auto u) { return 2 * u(); };

TEST(distributed_limits, change_on_one_rank_without_a_meeting) {
    on_ranks(3, [](MPI_Comm comm) {
        box const whole{0, 7, 0, 2, 0, 4};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i));
        box const part = box_of(cells.part());
        box faces = box_of(cells.grown(1, i));
        ++faces.z1;
        for (int step = 0; step < 5; ++step) {
            // At first, no rank reads a halo.
            int const top = cells.rank() == 1 ? 4 - step : 4;
            formula const value = [=](int x, int y, int z) { return x + 7 * y + 20 * z + step; };
            formula const anywhere = repeated(whole, value);
            box const aloft{part.x0, part.x1, 0, 2, top, 4};
            auto u = make(backend, faces, only_in({part.x0, part.x1, 0, 2, 0, 5}, value));
            auto const rate = make(backend, aloft, [](int, int, int) { return 3; });
            auto drifted = make(backend, part);
            auto level = make(backend, part);
            auto twice = make(backend, part);

            long const before = reductions;
            iso::run<drift_aloft>(backend, cells, iso::into(drifted), u, rate, top);
            iso::run<left_on_level>(backend, cells, iso::into(level), u, top);
            iso::run<doubled>(backend, cells, iso::into(iso::on(iso::domain{k.range(top, 4)}, twice)), u);
            EXPECT_TRUE(step == 0 || reductions == before);
            backend.wait();
            EXPECT_TRUE(holds(drifted, part, [&](int x, int y, int z) {
                return z >= top ? 3 * anywhere(x - 1, y, z) : value(x, y, z);
            }));
            EXPECT_TRUE(holds(level, part, [&](int x, int y, int) { return anywhere(x - 1, y, top); }));
            EXPECT_TRUE(holds(twice, aloft, [&](int x, int y, int z) { return 2 * value(x, y, z); }));

            elements_of(u).fill(only_in(part, value));
            double expected = 0;
            part.for_each(
                [&](int x, int y, int z) { expected += z >= top ? 3 * anywhere(x - 1, y, z) : value(x, y, z); });
            MPI_Allreduce(MPI_IN_PLACE, &expected, 1, MPI_DOUBLE, MPI_SUM, comm);
            EXPECT_EQ(iso::reduce<drift_aloft>(backend, cells, iso::op::sum, u, rate, top), expected);
        }
    });
}

inline constexpr iso::stencil outflow = [](auto f) { return f(i + 1) - f(); };

/// On the faces along i, with a corner whose height the program computes.
inline constexpr auto through_walls = [](auto u, auto top) {
    auto const flux = iso::piecewise(
        iso::staggered(i), iso::first(i), [](auto) { return 0; },                    //
        iso::last(i) && iso::from(k, top - 1), [](auto q) { return 5 * q(i - 1); },  //
        iso::last(i), [](auto) { return 0; },                                        //
        iso::elsewhere, [](auto q) { return q(i - 1) + 2 * q(); });
    return u - outflow(flux(u));
};

TEST(distributed_limits, put_faces_and_corners_at_the_ends_of_the_whole) {
    on_ranks(3, [](MPI_Comm comm) {
        box const whole{0, 7, 0, 2, 0, 4};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i));
        box const part = box_of(cells.part());
        formula const value = [](int x, int y, int z) { return x * x + 7 * y + 20 * z; };
        for (int const top : {1, 3}) {
            auto u = make(backend, box_of(cells.grown(1, i)), only_in(part, value));
            auto out = make(backend, part);
            iso::run<through_walls>(backend, cells, iso::into(out), u, top);
            backend.wait();
            formula const flux = [&](int x, int y, int z) -> number {
                if (x == whole.x1) return z >= top - 1 ? 5 * value(x - 1, y, z) : 0;
                return x == 0 ? 0 : value(x - 1, y, z) + 2 * value(x, y, z);
            };
            EXPECT_TRUE(holds(out, part,
                              [&](int x, int y, int z) { return value(x, y, z) - flux(x + 1, y, z) + flux(x, y, z); }));
            EXPECT_EQ(iso::reduce(backend, cells, iso::op::max, u), value(6, 1, 3));
        }
    });
}

}  // namespace tests::ranks::limited
