// Bundles, lists, look-up tables, switches and runs that reduce, on ranks.
#include <vector>

#include "teams.hpp"

namespace tests::ranks::bundled {

tuned_backend const backend;

ISOTACH_BUNDLE(pair, a, b);

inline constexpr iso::stencil shifted = [](auto s, auto table, auto c) {
    return pair{s.a(i - 1) * c.a, s.b(j + 1) + table.at(k, c.b)(i + 1)};
};
inline constexpr auto step = [](auto s, auto table, auto c, auto forcing, auto is_forced) {
    auto const next = shifted(s, table, c);
    return iso::tuple(pair{next.a, iso::choose(is_forced, next.b + forcing, next.b)}, next.a);
};

TEST(distributed_bundles, are_exchanged_written_and_reduced) {
    on_ranks(4, [](MPI_Comm comm) {
        box const whole{0, 7, 0, 6, 0, 2};
        auto const cells =
            iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i), iso::periodic(j));
        box const part = box_of(cells.part());
        box const wide = part.grown(1, 1);
        pair now{make(backend, wide, only_in(part, ramp)), make(backend, wide, only_in(part, noise(1)))};
        auto table = make(backend, wide.grown(0, 0, 1), only_in(part.grown(0, 0, 1), ramp));
        pair next{make(backend, part), make(backend, part)};
        decltype(table) const none;
        double const sum = iso::run<step>(backend, cells, iso::into(next, iso::op::sum), now, iso::lookup(table, k),
                                          pair{2.0, 2}, none, false);
        number expected = 0;
        whole.for_each([&](int x, int y, int z) { expected += 2 * ramp(x, y, z); });
        EXPECT_EQ(sum, expected);
        EXPECT_TRUE(holds(next.a, part, [&](int x, int y, int z) { return 2 * repeated(whole, ramp)(x - 1, y, z); }));
        EXPECT_TRUE(holds(next.b, part, [&](int x, int y, int z) {
            return repeated(whole, noise(1))(x, y + 1, z) + repeated(whole, ramp)(x + 1, y, 2);
        }));
    });
}

inline constexpr iso::stencil swapped = [](auto s) { return pair{s.b(i + 1), s.a()}; };
inline constexpr iso::stencil first_column = [](auto table) { return table[0]; };

TEST(distributed_bundles, and_lists_are_filled_exchanged_and_gathered) {
    on_ranks(3, [](MPI_Comm comm) {
        box const whole{0, 8, 0, 3, 0, 2};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i));
        box const part = box_of(cells.part());
        box const wide = part.grown(2, 0);
        auto const own = [&](unsigned seed) { return make(backend, wide, only_in(part, noise(seed))); };
        std::vector<decltype(own(0))> filled;
        std::vector<decltype(own(0))> exchanged;
        for (unsigned n = 0; n < 30; ++n) filled.push_back(own(n)), exchanged.push_back(own(n));
        iso::fill_halo(backend, cells, iso::into(filled), iso::periodic(i));
        iso::halo_exchange exchange(backend, cells, iso::into(exchanged));
        exchange.start();
        exchange.finish();
        iso::check_halos(backend, cells, filled, exchanged);
        for (unsigned n = 0; n < 30; ++n) EXPECT_TRUE(holds(filled[n], wide, repeated(whole, noise(n))));
        exchanged.pop_back();
        EXPECT_TRUE(is_refused([&] { exchange.start(); }, {"made for 30 fields", "29"}));

        pair now{own(1), own(2)};
        EXPECT_TRUE(is_refused([&] { iso::check_halos(backend, cells, now); }, {"member a of field 1", "is stale"}));
        pair next{own(0), own(0)};
        iso::run<swapped>(backend, cells, iso::into(next), now);
        pair all{make(backend, whole), make(backend, whole)};
        iso::gather(backend, cells, iso::into(all), next);
        if (cells.rank() == 0) {
            EXPECT_TRUE(holds(all.a, whole, [&](int x, int y, int z) { return noise(2)((x + 1) % 8, y, z); }));
            EXPECT_TRUE(holds(all.b, whole, noise(1)));
        }
        EXPECT_TRUE(
            is_refused([&] { iso::run<first_column>(backend, cells, iso::into(next.a), iso::lookup(now.a, i)); },
                       {"a look-up along i needs all of it on one rank"}));
    });
}

}  // namespace tests::ranks::bundled
