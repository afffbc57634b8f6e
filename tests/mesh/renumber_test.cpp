// Renumbering keeps a mesh's links, and brings a shuffled mesh's neighbours together.
#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <random>
#include <vector>

#include "meshes.hpp"

namespace tests::meshes::renumbering {

int entry(auto const& table, iso::index row, int place) { return table.origin()[row + place * table.stride(slot)]; }

TEST(renumber, keeps_every_link_in_its_slot) {
    iso::naive const backend;
    for (int const cells : {0, 1, 57}) {
        mesh<iso::naive> const grid(cells, 0.5, cells);
        auto const rows = iso::order_for_locality(grid.c2e, grid.e2c);
        iso::permutation<decltype(edge)> const targets = iso::order_following(rows, grid.c2e);
        auto const c2e = iso::renumbered(backend, grid.c2e, rows, targets);
        for (int n = 0; n < cells; ++n) {
            EXPECT_EQ(rows.old_index(rows.new_index(n)), n);
            EXPECT_EQ(targets.old_index(targets.new_index(n)), n);
            for (int place = 0; place < 3; ++place) {
                int const old = grid.edges_of(n, place);
                EXPECT_EQ(entry(c2e, rows.new_index(n), place),
                          old == missing ? iso::no_neighbour : targets.new_index(old));
            }
        }
        EXPECT_TRUE(is_refused([&] { static_cast<void>(rows.old_index(cells)); }, {"the permutation has the indices"}));
        EXPECT_TRUE(is_refused([&] { iso::order_following(rows, mesh<iso::naive>(5).c2e); }, {"must be [0, 5)"}));
    }
}

TEST(renumber, brings_the_neighbours_of_a_shuffled_grid_within_a_front) {
    constexpr int side = 40;
    constexpr int count = side * side;
    std::vector<int> shuffled(count);
    std::iota(shuffled.begin(), shuffled.end(), 0);
    std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937(std::seed_seq::result_type{count}));
    plain_table around(count, 4, count, 1, 0);
    for (int n = 0; n < count; ++n) {
        int const beside[] = {n % side > 0 ? n - 1 : -1, n % side < side - 1 ? n + 1 : -1, n - side, n + side};
        for (int place = 0; place < 4; ++place)
            if (beside[place] >= 0 && beside[place] < count)
                around.entries[shuffled[n] * 4 + place] = shuffled[beside[place]];
    }
    auto const farthest = [](auto const& table) {
        int most = 0;
        for (int n = 0; n < 4 * count; ++n)
            if (int const next = entry(table, n / 4, n % 4); next != iso::no_neighbour)
                most = std::max(most, std::abs(next - n / 4));
        return most;
    };
    auto const c2c = around.bound<4, iso::incomplete>(iso::naive{}, cell, cell);
    auto const order = iso::order_for_locality(c2c);
    EXPECT_GT(farthest(c2c), count / 2);
    EXPECT_LE(farthest(iso::renumbered(iso::naive{}, c2c, order, order)), side + 1);
}

}  // namespace tests::meshes::renumbering
