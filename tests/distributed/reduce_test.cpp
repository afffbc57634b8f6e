// Reductions across ranks, against the same on one rank and against known answers.
#include <cmath>

#include "teams.hpp"

namespace tests::ranks::reducing {

inline constexpr iso::stencil step = [](auto u) { return u(i + 1) - u(); };
inline constexpr iso::stencil parts = [](auto wild, auto ties) {
    return iso::tuple(wild(), ties(), ties(), ties(), ties() > 100);
};
inline constexpr auto mixed = [](auto wild, auto ties) { return parts(wild, step(ties)); };

TEST(distributed_reduce, is_the_same_for_any_decomposition) {
    tuned_backend const backend;
    box const whole{-3, 20, 0, 7, 1, 4};
    // Terms over 600 binades, which cancel in pairs of rows but for one.
    formula const wild = [](int x, int y, int z) {
        return y == 6 ? 0.25 * x
                      : (y % 2 == 0 ? 1 : -1) *
                            std::ldexp(1 + noise(1)(x, y / 2, z), int(600 * noise(2)(x, y / 2, z)) - 300);
    };
    formula const ties = [](int x, int y, int z) {
        return x == 20 ? 0 : (z == 2 && y >= 3 && (x == 5 || x == 17)) ? 9 : 0;
    };
    auto const ops =
        iso::tuple(iso::op::exact_sum.from(1.0), iso::op::min, iso::op::argmax, iso::op::argmin, iso::op::any);
    for (int const count : {1, 2, 4, 7, 9})
        on_ranks(count, [&](MPI_Comm comm) {
            for (auto const& cells :
                 {iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i)),
                  iso::decompose(comm, domain_of(whole), iso::split(k), iso::periodic(i))}) {
                box const part = box_of(cells.part());
                auto u = make(backend, box_of(cells.grown(1, i)), only_in(part, ties));
                auto const [sum, least, up, down, any] =
                    iso::reduce<mixed>(backend, cells, ops, make(backend, part, wild), u);
                EXPECT_EQ(sum, 1 + 0.25 * 3 * (190 - 6));
                EXPECT_EQ(least, -9);
                EXPECT_TRUE(up && up[i] == 4 && up[j] == 3 && up[k] == 2);
                EXPECT_TRUE(down && down[i] == 5 && down[j] == 3 && down[k] == 2);
                EXPECT_FALSE(any);
            }
            auto nothing = make(backend, {});
            auto const [sum, least, up, down, any] =
                iso::reduce<mixed>(backend, iso::decompose(comm, domain_of({}), iso::split(i)), ops, nothing, nothing);
            EXPECT_TRUE(sum == 1 && least == INFINITY && !up && !down && !any);
        });
}

}  // namespace tests::ranks::reducing
