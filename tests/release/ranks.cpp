// Decompositions of grids and meshes, on two ranks. Never edit this to follow a break; see README.md.
#include <algorithm>
#include <cstdlib>
#include <isotach/distributed/distributed.hpp>
#include <isotach/distributed/mesh.hpp>
#include <isotach/distributed/metis.hpp>
#include <type_traits>
#include <vector>

#include "release/chain.hpp"

namespace release::ranks {

struct release_ranks : testing::Test {
    static void SetUpTestSuite() {
        setenv("ISOTACH_GPU_AWARE_MPI", "0", 1);
        MPI_Init(nullptr, nullptr);
    }
    static void TearDownTestSuite() { MPI_Finalize(); }
};

TEST_F(release_ranks, grids) {
    iso::decomposition<decltype(four)> const parts = iso::decompose(
        MPI_COMM_WORLD, four, iso::split(i, iso::split_options{.ranks = 2, .least = 1}), iso::periodic(i));
    iso::index const rank = parts.rank();
    ASSERT_EQ(parts.ranks(), 2);
    EXPECT_EQ(iso::rank_in_node(MPI_COMM_WORLD), rank);
    EXPECT_TRUE(parts.whole() == four && parts.part().lo(i) == 2 * rank && parts.grown(1, i).size() == 4);
    auto const coarse = parts.coarsened(2, i);
    EXPECT_TRUE(coarse.whole().size() == 2 && coarse.part().lo(i) == rank);

    numbers global{1, 2, 4, 8}, local(4), result(4);
    auto const u = line(local, 2 * rank - 1), out = line(result, 2 * rank - 1);
    iso::scatter(serial, parts, iso::into(u), line(global));
    iso::fill_halo(serial, parts, iso::into(u), iso::periodic(i));
    iso::halo_exchange halos(serial, parts, iso::into(u));
    halos.start();
    halos.progress();
    halos.finish();
    EXPECT_EQ(local, rank == 0 ? (numbers{8, 1, 2, 4}) : (numbers{2, 4, 8, 1}));
    iso::check_halos(serial, parts, u);
    numbers gradient = rank == 0 ? numbers{0, 1, 2, 4} : numbers{8, 1, 2, 0};
    iso::adjoint_exchange(serial, parts, iso::into(line(gradient, 2 * rank - 1)));
    EXPECT_EQ(gradient, rank == 0 ? (numbers{0, 1, 10, 0}) : (numbers{0, 5, 2, 0}));

    iso::run<difference>(serial, parts.without_overlap(), iso::into(out), iso::fresh(u));
    iso::gather(serial, parts, iso::into(line(global)), out, 1);
    EXPECT_EQ(global, rank == 1 ? (numbers{-6, 3, 6, -3}) : (numbers{1, 2, 4, 8}));
    EXPECT_EQ(iso::reduce<same>(serial, parts, iso::op::sum, u), 15);
    EXPECT_THROW(iso::together(MPI_COMM_WORLD, [&] { rank == 1 ? throw iso::error("mine") : void(); }), iso::error);
}

TEST_F(release_ranks, meshes) {
    links const c2c = chain();
    std::vector<int> const by_metis = iso::metis_owners(2, c2c), owners{0, 1, 0, 1};
    EXPECT_EQ(std::ssize(by_metis), 4);
    EXPECT_TRUE(std::ranges::all_of(by_metis, [](int owner) { return owner == 0 || owner == 1; }));
    EXPECT_EQ(iso::owners_following(owners, c2c), (std::vector{0, 0, 0, 1}));

    iso::mesh_decomposition const parts =
        iso::partition_mesh(MPI_COMM_WORLD, 1, iso::through(c2c), iso::owned_by(cell.range(0, 4), owners));
    int const rank = parts.rank();
    ASSERT_EQ(parts.ranks(), 2);
    EXPECT_TRUE(parts.bounds(cell).size() == 3 && parts.owned(cell).size() == 2);
    EXPECT_EQ(parts.global_index(cell, 2), rank == 0 ? 1 : 2);
    EXPECT_TRUE(parts.local(serial, c2c).rows() == parts.bounds(cell));

    auto const given =
        iso::decompose_mesh(MPI_COMM_WORLD, iso::local_points(cell.range(0, 2), {rank, 1 - rank}, {rank, 1 - rank}));
    numbers values{rank + 1.0, 50};
    EXPECT_EQ(iso::reduce<same>(serial, given.part(cell), iso::op::sum, on_cells(values)), 3);
    EXPECT_EQ(iso::reduce<same>(serial, given.without_overlap().part(cell), iso::op::sum, on_cells(values)), 3);
}

}  // namespace release::ranks
