// Arrays and tables in blocks of (nproma, levels, blocks), as ICON keeps them.
#include <vector>

#include "meshes.hpp"

namespace tests::meshes::blocks {

BACKEND_SUITE(mesh_blocks);

inline constexpr iso::dimension<"block"> block;

/// `count` points in blocks of `size`, with `second` between. The rest of the last block holds `sentinel`.
template <class Backend, class Location, class Second = iso::dimension<"k">>
struct in_blocks {
    in_blocks(Backend const& backend, Location, int points, int size, int layers, formula const& value = sentinel,
              Second = {})
        : count(points),
          nproma(size),
          field(iso::make_field<double>(backend, iso::domain{Location{}.range(1, size + 1), Second{}.range(0, layers),
                                                             block.range(1, (points + size - 1) / size + 1)})) {
        stored().fill(on(span(0, count, layers), value));
    }

    auto all() { return iso::unblocked(field, Location{}.range(0, count), block); }

    testing::AssertionResult holds(box written, formula const& expected, formula const& elsewhere = sentinel) const {
        auto const bounds = field.bounds();
        return stored().holds({1, nproma + 1, 0, int(bounds.hi(Second{})), 1, int(bounds.hi(block))},
                              on(written, expected, elsewhere), rounding<double>);
    }

    int count, nproma;
    decltype(iso::make_field<double>(
        Backend{}, iso::domain{Location{}.range(0, 0), Second{}.range(0, 0), block.range(0, 0)})) field;

private:
    elements stored() const { return elements_along(field, Location{}, Second{}, block); }

    formula on(box points, formula const& value, formula const& elsewhere = sentinel) const {
        return [=, size = nproma, end = count](int x, int y, int z) {
            int const n = (z - 1) * size + x - 1;
            if (n >= end) return sentinel(n, y, 0);
            return points.x0 <= n && n < points.x1 && points.y0 <= y && y < points.y1 ? value(n, y, 0)
                                                                                      : elsewhere(n, y, 0);
        };
    }
};

template <class Backend>
void expect_spread(Backend const& backend, int size, int other_size, box inner) {
    using base = std::conditional_t<std::is_same_v<Backend, iso::naive>, iso::naive, tuned_backend>;
    mesh<base> const grid(203);
    in_blocks sign(base{}, cell, grid.cells, size, 3, noise(2), slot);
    in_blocks p(base{}, cell, grid.cells, other_size, 10, noise(1));
    in_blocks out(base{}, cell, grid.cells, size, 9);
    iso::run<spread>(backend, mesh_first::on(cell, inner, k), iso::into(out.all()), grid.c2e, grid.e2c, sign.all(),
                     p.all());
    backend.wait();
    EXPECT_TRUE(out.holds(inner, plain_outflow(grid.edges_of, noise(2), plain_jump(grid.cells_of, noise(1)))))
        << size << " and " << other_size;
}

TYPED_TEST(mesh_blocks, neighbours_lie_in_any_block_of_any_size) {
    std::size_t n = 0;
    for (int const size : {1, 3, 8, 16, 21, 49, 203, 256}) {
        int const lo = int(n * 23 % 60);
        expect_spread(varied<TypeParam>(n), size, size, span(0, 203, 9));
        expect_spread(varied<TypeParam>(n + 1), size, 7 + size / 2, span(lo, 200 - 2 * lo, 8, int(n % 3)));
        ++n;
    }
}

TEST(mesh_blocks_checked, neighbours_lie_in_any_block) {
    expect_spread(iso::checked<tuned_backend>{}, 16, 5, span(3, 190, 9));
}

TYPED_TEST(mesh_blocks, need_no_memory_where_no_neighbour_is_present) {
    TypeParam const backend;
    mesh<TypeParam> const grid(21, 1, 30);
    in_blocks sign(backend, cell, 21, 8, 3, noise(2), slot);
    in_blocks none(backend, cell, 0, 8, 10);
    in_blocks out(backend, cell, 21, 8, 9);
    iso::run<spread>(backend, mesh_first::on(cell, span(0, 21, 9), k), iso::into(out.all()), grid.c2e, grid.e2c,
                     sign.all(), none.all());
    backend.wait();
    EXPECT_TRUE(out.holds(span(0, 21, 9), [](int, int, int) { return 0; }));
}

inline constexpr auto sum_downward =
    iso::scan(iso::forward(k), [](auto u) { return u(); }, [](auto above, auto u) { return above + u(); });

TYPED_TEST(mesh_blocks, are_scanned_in_place_reduced_and_copied) {
    auto const backend = varied<TypeParam>(0);
    formula const summed = [](int x, int y, int) {
        number total = 0;
        for (int level = 0; level <= y; ++level) total += noise(1)(x, level, 0);
        return total;
    };
    box const inner = span(5, 97, 6);
    auto const points = mesh_first::on(cell, inner, k);
    in_blocks u(backend, cell, 100, 12, 6, noise(1));
    iso::run<sum_downward>(backend, points, iso::into(u.all()), u.all());
    backend.wait();
    ASSERT_TRUE(u.holds(inner, summed, noise(1)));

    number total = 0;
    for (int n = 0; n < 92 * 6; ++n) total += summed(5 + n / 6, n % 6, 0);
    EXPECT_NEAR(double(iso::reduce(backend, points, iso::op::sum, u.all())), double(total), 1e-11);

    auto flat = make_on<levels_first>(backend, cell, inner);
    in_blocks v(backend, cell, 100, 7, 6);
    iso::copy(backend, iso::into(flat), u.all());
    iso::copy(backend, points, iso::into(v.all()), flat);
    backend.wait();
    EXPECT_TRUE(v.holds(inner, summed));
}

TYPED_TEST(mesh_blocks, are_refused_if_they_overlap_or_do_not_fit) {
    TypeParam const backend;
    mesh<TypeParam> const grid(40);
    in_blocks sign(backend, cell, 40, 8, 3, noise(2), slot);
    in_blocks p(backend, cell, 40, 8, 5, noise(1));
    auto const run = [&](auto const& to, auto const& from, int levels) {
        iso::run<spread>(backend, mesh_first::on(cell, span(0, 40, levels), k), iso::into(to), grid.c2e, grid.e2c,
                         sign.all(), from);
    };
    in_blocks out(backend, cell, 40, 8, 5);
    EXPECT_TRUE(is_refused([&] { run(p.all(), p.all(), 4); }, {"overlaps", "input 4"}));
    EXPECT_TRUE(is_refused([&] { run(out.all(), p.all(), 5); }, {"input 4", "must cover [0, 6) along k"}));
    EXPECT_TRUE(is_refused([&] { run(iso::unblocked(out.field, cell.range(0, 39), block), p.all(), 4); },
                           {"must cover [0, 40) along cell, but has [0, 39)"}));
    EXPECT_TRUE(out.holds({}, sentinel));

    EXPECT_TRUE(is_refused([&] { iso::unblocked(p.field, cell.range(0, 41), block); },
                           {"5 blocks of 8 points do not hold the 41 points along cell"}));
    EXPECT_TRUE(is_refused([&] { iso::unblocked(p.field, k.range(0, 25), block); }, {"must be contiguous", "along k"}));
    EXPECT_TRUE(
        is_refused([&] { iso::unblocked(p.field, cell.range(1'000'000'000, 1'000'000'001), block); }, {"10^9 points"}));
    auto const far =
        iso::view<tested_memory>(p.field.origin(), iso::domain{cell.range(0, 8), block.range(0, 3)}, {1, 1 << 30});
    EXPECT_TRUE(is_refused([&] { iso::unblocked(far, cell.range(0, 24), block); }, {"the limit is 2^31"}));
}

/// ICON's tables: (nproma, blocks, slots), counted from 1, with 0 for a missing neighbour.
TYPED_TEST(mesh_blocks, tables_give_an_index_and_a_block) {
    TypeParam const backend;
    int const cells = 29;
    int const nproma = 8;
    mesh<TypeParam> const grid(cells);
    std::vector<int> indices(std::size_t{nproma} * 4 * 3, -7);
    std::vector<int> blocks = indices;
    for (int n = 0; n < cells * 3; ++n) {
        int const next = grid.edges_of(n / 3, n % 3);
        std::size_t const at = std::size_t(n % 3) * 4 * nproma + std::size_t(n / 3);
        indices[at] = next == missing ? 0 : next % nproma + 1;
        blocks[at] = next == missing ? 1 : next / nproma + 1;
    }
    auto const bind = [&](int size) {
        auto const table = [&](std::vector<int> const& entries) {
            return iso::view(entries.data(), iso::domain{cell.range(0, cells), slot.range(0, 3)}, {1, 4 * nproma});
        };
        return iso::make_connectivity<3, iso::incomplete>(backend,
                                                          iso::index_and_block(table(indices), table(blocks), size),
                                                          edge.range(0, grid.edges), {.base = 1, .missing = {0}});
    };
    in_blocks sign(backend, cell, cells, nproma, 3, noise(2), slot);
    in_blocks p(backend, cell, cells, nproma, 4, noise(1));
    in_blocks out(backend, cell, cells, nproma, 3);
    iso::run<spread>(backend, mesh_first::on(cell, span(0, cells, 3), k), iso::into(out.all()), bind(nproma), grid.e2c,
                     sign.all(), p.all());
    backend.wait();
    EXPECT_TRUE(
        out.holds(span(0, cells, 3), plain_outflow(grid.edges_of, noise(2), plain_jump(grid.cells_of, noise(1)))));

    EXPECT_TRUE(is_refused([&] { bind(0); }, {"a block has 1 to 10^9 points"}));
    indices[2] = nproma + 1;
    blocks[2] = 1;
    EXPECT_TRUE(is_refused([&] { bind(nproma); }, {"holds 9 in block 1 of 8 points at cell 2, slot 0"}));
    indices[2] = 5;  // The last block has 4 edges.
    blocks[2] = 6;
    EXPECT_TRUE(is_refused([&] { bind(nproma); }, {"holds 5 in block 6 of 8 points at cell 2, slot 0"}));
}

}  // namespace tests::meshes::blocks
