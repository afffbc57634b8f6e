// Reads at another scale on ranks.
#include <cmath>

#include "support/programs.hpp"
#include "teams.hpp"

namespace tests::ranks::at_scales {

inline constexpr iso::stencil mixed = [](auto fine, auto coarse) {
    return fine(2 * i - 1, 2 * j) + 3 * fine(2 * i + 1, 2 * j + 1) + 5 * coarse((i + 1) / 2, j / 2);
};

TEST(distributed_scales, exchange_between_coarsened_parts_and_back) {
    for (int const count : {1, 4, 7})
        on_ranks(count, [](MPI_Comm comm) {
            iso::openmp const backend{1};
            auto const fine =
                iso::decompose(comm, domain_of({-3, 15, 0, 10, 0, 2}), iso::split(i), iso::split(j), iso::periodic(i));
            auto const cells = fine.coarsened(2, i, j);
            auto const coarse = cells.coarsened(2, i, j);
            EXPECT_EQ(coarse.whole(), domain_of({-1, 4, 0, 3, 0, 2}));
            // A rank without coarse points may still read some.
            box const part = box_of(cells.part());
            auto const room = [](auto const& parts) { return box_of(parts.whole()).grown(3, 0); };
            auto u = make(backend, room(fine), only_in(box_of(fine.part()), whole_numbers(1)));
            auto e = make(backend, room(coarse), only_in(box_of(coarse.part()), whole_numbers(2)));
            auto out = make(backend, part);
            iso::run<mixed>(backend, cells, iso::into(out), u, e);
            auto const expected = [&](formula const& on_fine, formula const& on_coarse) {
                return [u = repeated(box_of(fine.whole()), on_fine), e = repeated(box_of(coarse.whole()), on_coarse)](
                           int x, int y, int z) {
                    return u(2 * x - 1, 2 * y, z) + 3 * u(2 * x + 1, 2 * y + 1, z) +
                           5 * e(int(std::floor((x + 1) / 2.0)), y / 2, z);
                };
            };
            EXPECT_TRUE(holds(out, part, expected(whole_numbers(1), whole_numbers(2))));

            auto by_u = make(backend, room(fine), whole_numbers(3)),
                 by_e = make(backend, room(coarse), whole_numbers(3));
            iso::copy(backend, iso::into(by_u), 0), iso::copy(backend, iso::into(by_e), 0);
            auto const seed = make(backend, part, whole_numbers(4));
            iso::run<iso::adjoint<mixed, 0, 1>>(backend, cells, iso::into(by_u, by_e), u, e, seed);
            auto const dot = [&](auto const& where, auto const& a, auto const& b) {
                return iso::reduce<product>(backend, where, iso::op::sum, a, b);
            };
            double const through_fine = dot(fine, u, by_u), through_coarse = dot(coarse, e, by_e);
            EXPECT_EQ(dot(cells, out, seed), through_fine + through_coarse);
        });
}

TEST(distributed_scales, need_a_decomposition_at_each_scale) {
    on_ranks(2, [](MPI_Comm comm) {
        iso::openmp const backend{1};
        auto const cells = iso::decompose(comm, domain_of({0, 4, 0, 4, 0, 1}), iso::split(i));
        auto u = make(backend, {-1, 8, 0, 8, 0, 1}, sentinel, "u"), e = make(backend, {0, 3, 0, 2, 0, 1});
        auto out = make(backend, box_of(cells.part()));
        EXPECT_TRUE(is_refused([&] { iso::run<mixed>(backend, cells, iso::into(out), u, e); }, {"\"u\"", "coarsened"}));
    });
}

}  // namespace tests::ranks::at_scales
