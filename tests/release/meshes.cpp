// Connectivities and renumbering. Never edit this to follow a break; see README.md.
#include <cstdlib>
#include <type_traits>

#include "release/chain.hpp"

namespace release::meshes {

using iso::dims::edge, iso::dims::vertex;

static_assert(std::is_same_v<iso::connectivity<iso::host_memory, decltype(edge), decltype(vertex), 2>,
                             iso::connectivity<iso::host_memory, decltype(iso::dims::edge), decltype(iso::dims::vertex),
                                               2, iso::complete>>);

inline constexpr iso::stencil around = [](auto c2c, auto u) {
    auto const most = iso::fold_over(c2c, u(), [&](auto total, auto n) { return iso::max(total, u(n)); });
    auto const weighted = iso::sum_over(c2c, iso::tuple(1, 2), [&](auto n) { return u(n) + n.slot; });
    return iso::tuple(100 * iso::sum_over(c2c, u) + weighted,
                      10 * most + iso::if_present(c2c[0], u, 9) +
                          iso::if_present(c2c[0], c2c[1], [&](auto a, auto b) { return 100 * (u(b) - u(a)); }));
};

TEST(release, neighbours) {
    links const c2c = chain();
    EXPECT_TRUE(c2c.rows() == cells && c2c.targets() == cells);
    EXPECT_EQ(*c2c.origin(), iso::no_neighbour);
    numbers u{1, 3, 2, 5}, sums(4), others(4);
    iso::run<around>(serial, cells, iso::into(on_cells(sums), on_cells(others)), c2c, on_cells(u));
    EXPECT_EQ(sums, (numbers{206, 714, 409, 303}));
    EXPECT_EQ(others, (numbers{29, 352, 231, 53}));
}

inline constexpr iso::stencil in_each_slot = [](auto c2c, auto u) { return iso::for_slots(c2c, u); };

TEST(release, slots) {
    numbers u{1, 3, 2, 5}, first(4), second(4);
    iso::run<in_each_slot>(serial, cells, iso::into(on_cells(first), on_cells(second)), chain(), on_cells(u));
    EXPECT_EQ(first, (numbers{0, 2, 1, 3}));
    EXPECT_EQ(second, (numbers{2, 5, 3, 0}));
}

TEST(release, counts) {
    int const entries[] = {1, 1}, counts[] = {1};
    auto const e2v = iso::make_connectivity<2, iso::incomplete>(
        serial, iso::view(entries, iso::domain{slot.range(0, 2), edge.range(0, 1)}, {1, 2}),
        iso::view(counts, iso::domain{edge.range(0, 1)}, {1}), vertex.range(0, 2));
    EXPECT_EQ(e2v.origin()[0], 1);
    EXPECT_EQ(e2v.origin()[e2v.stride(slot)], iso::no_neighbour);
}

TEST(release, blocks) {
    int const indices[] = {2, 1}, blocks[] = {1, 2};
    iso::domain const ends{slot.range(0, 2), edge.range(0, 1)};
    auto const both = iso::index_and_block(iso::view(indices, ends, {1, 2}), iso::view(blocks, ends, {1, 2}), 2);
    auto const e2v = iso::make_connectivity<2>(serial, both, vertex.range(0, 3), {.base = 1});
    EXPECT_EQ(e2v.origin()[0], 1);
    EXPECT_EQ(e2v.origin()[e2v.stride(slot)], 2);

    numbers in{1, 2, 0, 3, 0}, out(3);
    auto const stored = iso::view(in.data(), iso::domain{i.range(0, 2), edge.range(0, 2)}, {1, 3});
    iso::copy(serial, iso::into(line(out)), iso::unblocked(stored, i.range(0, 3), edge));
    EXPECT_EQ(out, (numbers{1, 2, 3}));
}

TEST(release, renumbering) {
    links const c2c = chain();
    iso::permutation<decltype(cell)> const order = iso::order_for_locality(c2c);
    EXPECT_TRUE(order.bounds() == cells);
    EXPECT_EQ(order.old_index(order.new_index(2)), 2);
    EXPECT_EQ(std::abs(order.new_index(0) - order.new_index(3)), 3);
    EXPECT_EQ(iso::order_following(order, c2c).old_index(0), order.old_index(1));
    EXPECT_TRUE(iso::order_for_locality(c2c, c2c).bounds() == cells);
    links const close = iso::renumbered(serial, c2c, order, order);
    EXPECT_EQ(std::abs(close.origin()[1] - 1), 1);
}

}  // namespace release::meshes
