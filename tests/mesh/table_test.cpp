// Tables as models keep them, and the ones that are refused.
#include <cstdint>
#include <vector>

#include "meshes.hpp"

namespace tests::meshes::tables {

BACKEND_SUITE(mesh_tables);

inline constexpr iso::stencil plus_one = [](auto c2e, auto u) {
    return iso::sum_over(c2e, [&](auto e) { return u(e) + 1; });
};

/// For each row, the sum of one more than each neighbour's value. The first target has 10, the second 20, and so on.
template <class Backend>
std::vector<double> sums(Backend const& backend, auto const& c2e) {
    auto u = iso::make_field<double>(backend, c2e.targets());
    elements_along(u, edge).fill([&](int x, int, int) { return 10 * (x - c2e.targets().lo(edge) + 1); });
    auto out = iso::make_field<double>(backend, c2e.rows());
    iso::run<plus_one>(backend, c2e.rows(), iso::into(out), c2e, u);
    std::vector<double> result(std::size_t(c2e.rows().size()));
    iso::copy(backend, iso::into(iso::view(result.data(), c2e.rows(), {1})), out);
    backend.wait();
    return result;
}

template <class T>
auto rows_of(std::vector<T> const& entries, int slots, int first = 0) {
    return iso::view(
        entries.data(),
        iso::domain{slot.range(first, first + slots), cell.range(first, first + int(entries.size()) / slots)},
        {1, slots}, "edgesOnCell");
}

template <class Backend>
void expect_cases(Backend const& backend) {
    std::vector const gap{0, -1, 2};
    EXPECT_EQ(sums(backend, iso::make_connectivity<6, iso::incomplete>(backend, rows_of(gap, 3), edge.range(0, 3),
                                                                       {.missing = {-1}})),
              std::vector{42.0});

    std::vector const polygons{0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 5, 0, 1, 2, 3, 4, 99};
    std::vector<std::uint8_t> const counts{6, 5, 5};
    auto const counted = iso::view(counts.data(), iso::domain{cell.range(0, 3)}, {1});
    EXPECT_EQ(sums(backend, iso::make_connectivity<6, iso::incomplete>(backend, rows_of(polygons, 6), counted,
                                                                       edge.range(0, 6))),
              (std::vector{216.0, 155.0, 155.0}));
}

TYPED_TEST(mesh_tables, a_missing_neighbour_drops_its_term_and_counts_end_a_row) { expect_cases(TypeParam{}); }
TEST(mesh_tables_checked, a_missing_neighbour_drops_its_term_and_counts_end_a_row) {
    expect_cases(iso::checked<tuned_backend>{});
}

TYPED_TEST(mesh_tables, are_taken_as_models_keep_them) {
    TypeParam const backend;
    std::vector const expected{42.0, 21.0};
    // From Fortran, with two markers, more slots than are used, and fields that count from 1 or from below 0.
    std::vector<std::int64_t> const wide{1, 0, 3, 0, 0, 0, 0, -1, -1, 2, 0, 0, 0, 0, 0, 0};
    for (int const first : {1, -7})
        EXPECT_EQ(sums(backend, iso::make_connectivity<6, iso::incomplete>(backend, rows_of(wide, 8, first),
                                                                           edge.range(first, first + 3),
                                                                           {.base = 1, .missing = {0, -1}})),
                  expected);

    // Slots last, in the backend's memory.
    auto given = iso::make_field<std::uint32_t>(backend, iso::domain{cell.range(0, 2), slot.range(0, 2)});
    elements_along(given, cell, slot).fill([](int x, int y, int) { return x == 0 ? 2 * y : y == 0 ? UINT32_MAX : 1; });
    EXPECT_EQ(sums(backend, iso::make_connectivity<6, iso::incomplete>(backend, given, edge.range(0, 3),
                                                                       {.missing = {UINT32_MAX}})),
              expected);
}

TEST(mesh_tables_checked, a_bad_table_is_refused_with_its_row_and_slot) {
    tuned_backend const backend;
    std::vector<std::int64_t> entries{1, 2, 3, 3, 0, 1};
    auto const table = rows_of(entries, 3, 1);
    auto const partial = [&](iso::table_format const& format) {
        iso::make_connectivity<2, iso::incomplete>(backend, table, edge.range(0, 3), format);
    };
    auto const full = [&](iso::table_format const& format) {
        iso::make_connectivity<3>(backend, table, edge.range(0, 3), format);
    };
    EXPECT_TRUE(
        is_refused([&] { full({}); }, {"\"edgesOnCell\" holds 3 at cell 1, slot 3", "3 indices of edge from 0"}));
    EXPECT_TRUE(is_refused([&] { full({.base = 1}); }, {"table_test.cpp:", "holds 0 at cell 2, slot 2"}));
    EXPECT_TRUE(is_refused([&] { full({.base = 1, .missing = {0}}); }, {"cell 2, slot 2", "isotach::incomplete"}));
    EXPECT_TRUE(is_refused([&] { partial({.base = 1, .missing = {0}}); }, {"cell 1, slot 3", "only 2 slots"}));
    entries[4] = (std::int64_t{1} << 32) + 1;
    EXPECT_TRUE(is_refused([&] { full({.base = 1}); }, {"holds 4294967297 at cell 2, slot 2"}));
    EXPECT_TRUE(is_refused([&] { iso::make_connectivity<4>(backend, table, edge.range(0, 3)); },
                           {"must have 4 slots, but has 3"}));
    EXPECT_TRUE(is_refused([&] { iso::make_connectivity<3>(backend, table, edge.range(0, 2'000'000'000)); },
                           {"10^9", "along edge"}));

    std::vector const counts{2, 4};
    auto const count = [&](int rows) {
        iso::make_connectivity<3, iso::incomplete>(
            backend, table, iso::view(counts.data(), iso::domain{cell.range(1, 1 + rows)}, {1}), edge.range(0, 3));
    };
    EXPECT_TRUE(is_refused([&] { count(2); }, {"has 3 slots, but its count for cell 2 is 4"}));
    EXPECT_TRUE(is_refused([&] { count(1); }, {"the counts must cover [1, 3) along cell"}));
}

}  // namespace tests::meshes::tables
