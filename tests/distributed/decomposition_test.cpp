// Decomposing, and refusals that reach every rank.
#include <stdexcept>

#include "support/counting.hpp"
#include "teams.hpp"

namespace tests::ranks::decomposing {

TEST(decomposition, parts_are_even_and_leftover_ranks_are_empty) {
    on_ranks(6, [](MPI_Comm comm) {
        auto const cells =
            iso::decompose(comm, domain_of({-3, 8, 0, 5, 0, 2}), iso::split(i, {.ranks = 3}), iso::split(j));
        int const starts[] = {-3, 1, 5, 8};
        int const x = cells.rank() % 3;
        EXPECT_EQ(cells.part(),
                  domain_of({starts[x], starts[x + 1], cells.rank() < 3 ? 0 : 3, cells.rank() < 3 ? 3 : 5, 0, 2}));
        EXPECT_EQ(cells.part().whole(), cells.whole());
        EXPECT_EQ(cells.ranks(), 6);

        auto const thick = iso::decompose(comm, domain_of({0, 7, 0, 5, 0, 2}), iso::split(i, {.least = 3}));
        EXPECT_EQ(thick.part().size(i), thick.rank() == 0 ? 4 : thick.rank() == 1 ? 3 : 0);
        EXPECT_EQ(thick.grown(2, i).empty(), thick.rank() > 1);
        EXPECT_EQ(iso::rank_in_node(comm), cells.rank());
    });
}

TEST(decomposition, bad_input_on_one_rank_is_an_error_on_all) {
    on_ranks(3, [](MPI_Comm comm) {
        int const rank = iso::rank_in_node(comm);
        auto const whole = domain_of({0, 9, 0, 4, 0, 1});
        auto const given = [&](int more) {
            iso::decompose(comm,
                           domain_of({3 * rank, 3 * rank + 3 + (rank == 1 ? more : 0), 0, 4, 0, 1}).within(whole));
        };
        EXPECT_TRUE(is_refused([&] { given(1); }, {"decomposition_test.cpp:", "must not overlap", "rank 1", "rank 2"}));
        EXPECT_TRUE(is_refused([&] { given(-1); }, {"cover the whole's 36 points, but have 32"}));
        given(0);
        EXPECT_TRUE(is_refused([&] { iso::decompose(comm, domain_of({0, 9 + rank / 2, 0, 4, 0, 1}), iso::split(i)); },
                               {"the same whole domain"}));
        EXPECT_TRUE(is_refused([&] { iso::decompose(comm, whole, iso::split(i, {.ranks = rank == 2 ? 4 : 3})); },
                               {"ask for 4 ranks", "(on rank 2)"}));
        EXPECT_TRUE(is_refused(
            [&] { iso::together(comm, [&] { return rank == 1 ? throw std::logic_error("no such file") : 0; }); },
            {"no such file (on rank 1)"}));
        EXPECT_EQ(iso::together(comm, [&] { return rank; }), rank);
    });
    EXPECT_TRUE(is_refused([] { iso::decompose(MPI_COMM_NULL, domain_of({}), iso::split(i)); }, {"MPI_COMM_NULL"}));
}

TEST(decomposition, an_empty_halo_launches_nothing) {
    on_ranks(3, [](MPI_Comm comm) {
        int launches = 0;
        counting_backend const backend{&launches};
        for (box const whole : {box{0, 2, 0, 4, 0, 2}, box{0, 6, 0, 0, 0, 2}}) {
            auto const cells =
                iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i), iso::periodic(j));
            auto u = iso::make_field<double>(iso::naive{}, cells.grown(whole.empty() ? 2 : 0, i, j));
            iso::halo_exchange halos(backend, cells, iso::into(u));
            halos.start();
            halos.finish();
        }
        EXPECT_EQ(launches, 0);
    });
}

}  // namespace tests::ranks::decomposing
