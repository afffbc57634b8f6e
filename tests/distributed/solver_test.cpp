// A solver on ranks, some of which have no cell on the coarser levels.
#include "teams.hpp"
// After the decompositions, which its templates take.
#include "solver/problems.hpp"

namespace tests::ranks::solvers {

TEST(distributed_solver, takes_the_iterations_of_one_rank) {
    solving::problem const given{{-3, 18, 0, 13, 0, 5}, 1e4};
    int alone = 0;  // Only the first rank of the world knows it.
    for (int const count : {1, 4, 7})
        on_ranks(count, [&](MPI_Comm comm) {
            auto const cells =
                iso::decompose(comm, domain_of(given.whole), iso::split(i), iso::split(j), iso::periodic(i));
            int const found = solving::solved(iso::openmp{1}, cells, box_of(cells.part()), given, solving::conditioned)
                                  .first.iterations;
            if (count == 1) alone = found;
            EXPECT_TRUE(alone == 0 || found == alone) << found << " iterations, against " << alone;
        });
}

TEST(distributed_solver, refuses_lines_that_are_split) {
    on_ranks(2, [](MPI_Comm comm) {
        solving::problem const given{{0, 4, 0, 4, 0, 6}};
        auto const cells = iso::decompose(comm, domain_of(given.whole), iso::split(k));
        EXPECT_TRUE(is_refused(
            [&] { solving::solved(iso::openmp{1}, cells, box_of(cells.part()), given, solving::conditioned); },
            {"problems.hpp:", "whole lines"}));
    });
}

}  // namespace tests::ranks::solvers
