// Meshes on ranks, against plain loops on the global mesh.
#include <algorithm>
#include <csignal>
#include <cstdlib>
#include <isotach/distributed/metis.hpp>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "mesh/meshes.hpp"
#include "teams.hpp"

namespace tests::ranks::on_meshes {

using meshes::cell, meshes::edge, meshes::slot, meshes::span, meshes::make_on, meshes::mesh_first, meshes::levels_first;

tuned_backend const backend;

inline number whole_number(int x, int y, int) { return (x * x + 5 * y) % 17; }

TEST(distributed_mesh, runs_reduces_gathers_and_scatters) {
    for (auto const& [count, size] : {std::pair{1, 30}, std::pair{4, 211}, std::pair{9, 5}})
        on_ranks(count, [&, count = count, size = size](MPI_Comm comm) {
            meshes::mesh<iso::naive> const global(size);
            std::vector<int> const owners = iso::metis_owners(count, global.c2e, global.e2c);
            EXPECT_LE(std::ranges::count(owners, 0), size / count + size / 20 + 1);
            auto const partition = [&](int links, auto const& tables) {
                return iso::partition_mesh(
                    comm, links, tables, iso::owned_by(cell.range(0, size), owners),
                    iso::owned_by(edge.range(0, global.edges), iso::owners_following(owners, global.e2c)));
            };
            auto const expected =
                meshes::plain_outflow(global.edges_of, whole_number, meshes::plain_jump(global.cells_of, whole_number));
            auto const run = [&](iso::mesh_decomposition const& parts) {
                auto const c2e = parts.local(backend, global.c2e);
                auto const e2c = parts.local(backend, global.e2c);
                int const held = int(parts.bounds(cell).size());
                auto sign = make_on<mesh_first>(backend, cell, span(0, held, 3), sentinel, "sign", slot);
                iso::scatter(backend, parts, iso::into(sign),
                             make_on<mesh_first>(backend, cell, span(0, size, 3), whole_number, "signs", slot));
                auto p = make_on<mesh_first>(backend, cell, span(0, held, 4), [&](int x, int y, int) {
                    return x < parts.owned(cell).size() ? whole_number(int(parts.global_index(cell, x)), y, 0) : NAN;
                });
                auto out = make_on<mesh_first>(backend, cell, span(0, held, 3));
                iso::run<meshes::spread>(backend, parts.part(cell, k.range(0, 3)), iso::into(out), c2e, e2c, sign, p);
                auto all = make_on<mesh_first>(backend, cell, span(0, size, 3));
                iso::gather(backend, parts, iso::into(all), out);
                EXPECT_TRUE(elements_along(all, cell, k).holds(parts.rank() == 0 ? span(0, size, 3) : box{}, expected));
                return iso::reduce<meshes::spread>(backend, parts.part(cell, k.range(0, 3)), iso::op::argmax, c2e, e2c,
                                                   sign, p);
            };
            auto const at = run(partition(2, iso::through(global.c2e, global.e2c)));
            span(0, size, 3).for_each([&](int x, int y, int) {
                number const most = expected(int(at[cell]), int(at[k]), 0);
                EXPECT_TRUE(expected(x, y, 0) < most ||
                            (expected(x, y, 0) == most && std::pair(y, x) >= std::pair(int(at[k]), int(at[cell]))));
            });
            EXPECT_TRUE(is_refused([&] { run(partition(1, iso::through(global.c2e, global.e2c))); },
                                   {"through 2 links", "partitioned for 1"}));
            if (count > 1) {
                EXPECT_TRUE(
                    is_refused([&] { run(partition(2, iso::through(global.c2e))); }, {"is not in this rank's halo"}));
            }
        });
}

inline constexpr iso::stencil far_less_near = [](auto e2c, auto p) { return p(e2c[1]) - p(e2c[0]); };

/// A ring of cells, whose parts are large enough to be cut into an interior and a rim.
TEST(distributed_mesh, computes_an_interior_while_messages_travel) {
    on_ranks(2, [](MPI_Comm comm) {
        constexpr int size = 4200, levels = 64;
        std::vector<int> ends, owners;
        for (int n = 0; n < size; ++n)
            ends.push_back(n), ends.push_back((n + 1) % size), owners.push_back(2 * n / size);
        auto const ring = iso::make_connectivity<2>(
            iso::naive{}, iso::view(ends.data(), iso::domain{slot.range(0, 2), edge.range(0, size)}, {1, 2}),
            cell.range(0, size));
        auto const parts = iso::partition_mesh(comm, 1, iso::through(ring), iso::owned_by(cell.range(0, size), owners),
                                               iso::owned_by(edge.range(0, size), owners));
        auto const e2c = parts.local(backend, ring);
        for (auto const& where : {parts, parts.without_overlap()}) {
            auto p = make_on<mesh_first>(
                backend, cell, span(0, int(parts.bounds(cell).size()), levels), [&](int x, int y, int) {
                    return x < size / 2 ? whole_number(int(parts.global_index(cell, x)), y, 0) : NAN;
                });
            auto out = make_on<mesh_first>(backend, edge, span(0, size / 2, levels));
            iso::run<far_less_near>(backend, where.part(edge, k.range(0, levels)), iso::into(out), e2c, p);
            EXPECT_TRUE(elements_along(out, edge, k).holds(span(0, size / 2, levels), [&](int x, int y, int) {
                int const own = int(parts.global_index(edge, x));
                return whole_number((own + 1) % size, y, 0) - whole_number(own, y, 0);
            }));
        }
    });
}

/// Each rank owns the cells with its remainder, from the last down, and lists a halo point before them and two after.
TEST(distributed_mesh, takes_the_hosts_owners_and_halos) {
    on_ranks(3, [](MPI_Comm comm) {
        int const rank = iso::rank_in_node(comm);
        std::vector<iso::index> globals{(rank + 1) % 3, rank + 6,           rank + 3,
                                        rank,           (rank + 2) % 3 + 6, (rank + 1) % 3 + 3};
        std::vector<int> owners(6);
        std::ranges::transform(globals, owners.begin(), [](iso::index n) { return int(n % 3); });
        auto const decompose = [&] {
            return iso::decompose_mesh(comm, iso::local_points(cell.range(1, 7), globals, owners));
        };
        auto const parts = decompose();
        EXPECT_EQ(parts.owned(cell), iso::domain{cell.range(2, 5)});
        auto const right = [&](int x, int y, int) { return ramp(int(globals[x - 1]), y, 0); };
        auto u = make_on<levels_first>(backend, cell, span(1, 7, 20), only_in(span(2, 5, 20), right), "u");
        auto mask = make_on<mesh_first, int>(backend, cell, span(1, 7, 2), only_in(span(2, 5, 2), right));
        EXPECT_TRUE(is_refused([&] { iso::check_halos(backend, parts, u); },
                               {"\"u\" is stale", "k = 0, cell = 1", "(on rank 0)"}));
        iso::halo_exchange halos(backend, parts, iso::into(u, mask));
        halos.start();
        halos.finish();
        iso::check_halos(backend, parts, u, mask);
        EXPECT_TRUE(elements_along(u, cell, k).holds(span(1, 7, 20), right));
        EXPECT_TRUE(elements_along(mask, cell, k).holds(span(1, 7, 2), right));

        auto const with = [&](std::size_t n, iso::index global, int owner) {
            auto const before = std::pair(globals, owners);
            if (rank == 1) globals[n] = global, owners[n] = owner;
            auto const result = is_refused(decompose);
            std::tie(globals, owners) = before;
            return std::string(result.message());
        };
        EXPECT_NE(with(0, 4, 2).find("the global cell 4, which it does not own"), std::string::npos);
        EXPECT_NE(with(0, 2, 1).find("the global cell 2 has two owners"), std::string::npos);
        EXPECT_NE(with(5, 9, 1).find("must be adjacent"), std::string::npos);
        EXPECT_NE(with(5, 5, 3).find("needs an owner from 0 to 2"), std::string::npos);
    });
}

inline constexpr auto from_edge = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto flux) {
    for (int const n : levels) out[n] = flux.at(edge, 1)[n];
});

/// Each rank has one cell, one edge and a copy of the other's edge. The cells' global indices lie far apart.
TEST(distributed_mesh, serves_column_kernels_and_sparse_indices) {
    on_ranks(2, [](MPI_Comm comm) {
        int const rank = iso::rank_in_node(comm);
        auto const parts =
            iso::decompose_mesh(comm, iso::local_points(cell.range(0, 1), {iso::index{rank} << 59}, {rank}),
                                iso::local_points(edge.range(0, 2), {rank, 1 - rank}, {rank, 1 - rank}));
        auto const columns = parts.part(cell, k.range(0, 32));
        auto flux = make_on<mesh_first>(backend, edge, span(0, 2, 32),
                                        only_in(span(0, 1, 32), [&](int, int, int) { return 1 + rank; }));
        auto out = make_on<mesh_first>(backend, cell, span(0, 1, 32));
        iso::run<from_edge>(backend, columns, iso::into(out), flux);
        EXPECT_EQ(iso::reduce<iso::detail::identity>(backend, columns, iso::op::exact_sum, out), 96);
        EXPECT_TRUE(is_refused([&] { iso::reduce<iso::detail::identity>(backend, columns, iso::op::argmax, out); },
                               {"span at most 2^62"}));
    });
}

/// All of a ring of four is within two steps, but a table that was not named takes them at once.
TEST(distributed_mesh, refuses_a_table_that_outruns_the_halo) {
    on_ranks(4, [](MPI_Comm comm) {
        auto const table = [](std::vector<int> const& entries) {
            auto const given = iso::view(entries.data(), iso::domain{slot.range(0, 2), cell.range(0, 4)}, {1, 2});
            return iso::make_connectivity<2>(iso::naive{}, given, cell.range(0, 4));
        };
        auto const ring = table({3, 1, 0, 2, 1, 3, 2, 0});
        auto const parts =
            iso::partition_mesh(comm, 2, iso::through(ring), iso::owned_by(cell.range(0, 4), {0, 1, 2, 3}));
        EXPECT_TRUE(is_refused([&] { parts.local(backend, table({2, 2, 3, 3, 0, 0, 1, 1})); }, {"at one link"}));
    });
}

inline constexpr iso::stencil ahead = [](auto next, auto u) { return u(next[1]); };
inline constexpr auto ahead_from = iso::piecewise(
    iso::from(k, iso::input<2>), [](auto next, auto u, auto) { return u(next[1]); }, iso::elsewhere,
    [](auto, auto u, auto) { return u(); });
inline constexpr auto twice_ahead = [](auto next, auto u) { return ahead(next, ahead(next, u)); };

/// A ring of eight, of which each rank has four and a copy on each side.
TEST(distributed_mesh, follows_each_ranks_limit_and_stops_at_the_hosts_halo) {
    on_ranks(2, [](MPI_Comm comm) {
        int const rank = iso::rank_in_node(comm);
        std::vector<int> entries;
        for (int n = 0; n < 8; ++n) entries.insert(entries.end(), {(n + 7) % 8, (n + 1) % 8});
        auto const ring = iso::make_connectivity<2>(
            iso::naive{}, iso::view(entries.data(), iso::domain{slot.range(0, 2), cell.range(0, 8)}, {1, 2}),
            cell.range(0, 8));
        std::vector<iso::index> globals;
        for (int const n : {0, 1, 2, 3, 4, 7}) globals.push_back((4 * rank + n) % 8);
        auto const parts = iso::decompose_mesh(
            comm, iso::local_points(cell.range(0, 6), globals, {rank, rank, rank, rank, 1 - rank, 1 - rank}));
        auto const next = parts.local(backend, ring);
        auto const columns = parts.part(cell, k.range(0, 3));
        auto out = make_on<mesh_first>(backend, cell, span(0, 6, 3));
        auto u = make_on<mesh_first>(backend, cell, span(0, 6, 3));
        for (int step = 0; step < 4; ++step) {
            int const top = rank == 0 ? 3 : 3 - step;
            elements_along(u, cell, k).fill(only_in(span(0, 4, 3), [&](int x, int, int) { return globals[x] + step; }));
            iso::run<ahead_from>(backend, columns, iso::into(out), next, u, top);
            backend.wait();
            EXPECT_TRUE(elements_along(out, cell, k).holds(span(0, 4, 3), [&](int x, int y, int) {
                return globals[y >= top ? x + 1 : x] + step;
            }));
        }
        EXPECT_TRUE(is_refused([&] { iso::run<twice_ahead>(backend, columns, iso::into(out), next, u); },
                               {"a neighbour that is not on this rank", "row 4 of input 1"}));
    });
}

// NOLINTBEGIN(misc-predictable-rand, bugprone-random-generator-seed)
TEST(distributed_mesh, metis_leaves_the_callers_random_numbers_and_signals) {
    meshes::mesh<iso::naive> const global(211);
    std::srand(7);
    std::vector const expected{std::rand(), std::rand(), std::rand()};
    std::vector<int> const owners = iso::metis_owners(4, global.c2e, global.e2c);

    struct sigaction wanted{}, before{}, after{};
    wanted.sa_sigaction = [](int, siginfo_t*, void*) {};
    wanted.sa_flags = SA_SIGINFO;
    sigaction(SIGTERM, &wanted, &before);
    std::srand(7);
    EXPECT_EQ(std::rand(), expected[0]);
    EXPECT_EQ(iso::metis_owners(4, global.c2e, global.e2c), owners);
    EXPECT_EQ(std::rand(), expected[1]);
    EXPECT_EQ(std::rand(), expected[2]);
    sigaction(SIGTERM, &before, &after);
    EXPECT_TRUE(after.sa_sigaction == wanted.sa_sigaction && (after.sa_flags & SA_SIGINFO) != 0);
}
// NOLINTEND(misc-predictable-rand, bugprone-random-generator-seed)

}  // namespace tests::ranks::on_meshes
