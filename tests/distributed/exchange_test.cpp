// Exchanges by hand, the check of halos, gather and scatter.
#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <utility>
#include <vector>

#include "teams.hpp"

namespace tests::ranks::exchanging {

tuned_backend const backend;

TEST(exchange, each_halo_point_holds_its_owners_value) {
    box const whole{-2, 9, 1, 8, 0, 3};
    for (auto const& [nx, ny] :
         {std::pair{1, 1}, std::pair{2, 1}, std::pair{1, 2}, std::pair{2, 2}, std::pair{3, 2}, std::pair{9, 1}})
        on_ranks(nx * ny, [&, nx = nx, ny = ny](MPI_Comm comm) {
            auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i, {.ranks = nx}),
                                              iso::split(j, {.ranks = ny}), iso::periodic(i), iso::periodic(j));
            box const part = box_of(cells.part());
            box const uneven{part.x0 - 3, part.x1 + cells.rank() % 2, part.y0, part.y1 + 9, 0, 3};
            auto const small = [](int x, int y, int z) { return x + 11 * y + z; };
            auto u = make(backend, part.grown(2, 2), only_in(part, ramp));
            auto other = make(backend, part.grown(2, 2), only_in(part, noise(1)));
            auto bytes = make<std::int8_t>(backend, uneven, only_in(part, small));
            foreign<float> const reversed(part.grown(1, 1), {.order = {2, 1, 0}, .steps = {-1, 2, 1}},
                                          only_in(part, ramp));
            auto line = iso::make_field<std::int16_t>(backend, iso::domain{j.range(part.y0 - 1, part.y1 + 2)});
            elements_along(line, j).fill([&](int y, int, int) { return y >= part.y0 && y < part.y1 ? y : -1; });

            iso::halo_exchange halos(backend, cells, iso::into(u, bytes, reversed.view, line));
            halos.start();
            halos.finish();
            std::swap(u, other);
            halos.start();
            EXPECT_TRUE(is_refused([&] { halos.start(); }, {"finished"}));
            halos.finish();
            backend.wait();
            EXPECT_TRUE(holds(other, part.grown(2, 2), repeated(whole, ramp)));
            EXPECT_TRUE(holds(u, part.grown(2, 2), repeated(whole, noise(1))));
            EXPECT_TRUE(holds(bytes, uneven, repeated(whole, small)));
            EXPECT_TRUE(holds(reversed.view, part.grown(1, 1), repeated(whole, ramp)));
            EXPECT_TRUE(reversed.gaps_are_untouched());
            EXPECT_TRUE(elements_along(line, j).holds({part.y0 - 1, part.y1 + 2, 0, 1, 0, 1},
                                                      [](int y, int, int) { return wrapped(y, 1, 8); }));
        });
}

/// One rank has an L's foot, two its upright, and one nothing. The field lies on the faces along j.
TEST(exchange, takes_the_hosts_parts_and_carries_the_last_face) {
    on_ranks(4, [](MPI_Comm comm) {
        box const parts[] = {{0, 8, 0, 2, 0, 2}, {}, {0, 3, 2, 6, 0, 2}, {3, 8, 2, 6, 0, 2}};
        box const part = parts[iso::rank_in_node(comm)];
        auto const cells = iso::decompose(comm, domain_of(part).within(domain_of({0, 8, 0, 6, 0, 2})));
        box faces = part;
        faces.y1 += part.y1 == 6 ? 1 : 0;
        box const bounds =
            part.empty()
                ? part
                : box{std::max(part.x0 - 1, 0), std::min(part.x1 + 1, 8), std::max(part.y0 - 1, 0), part.y1 + 1, 0, 2};
        auto v = make(backend, bounds, only_in(faces, ramp));
        iso::halo_exchange halos(backend, cells, iso::into(v));
        halos.start();
        halos.finish();
        backend.wait();
        EXPECT_TRUE(holds(v, bounds, ramp));

        auto small = make(backend, cells.rank() == 3 ? box{4, 8, 2, 6, 0, 2} : bounds, sentinel, "small");
        EXPECT_TRUE(is_refused([&] { iso::halo_exchange(backend, cells, iso::into(small)); },
                               {"field 1 \"small\"", "must cover its part"}));
        std::swap(v, small);
        if (cells.rank() == 3) {
            EXPECT_TRUE(is_refused([&] { halos.start(); }, {"other bounds"}));
        }
    });
}

TEST(exchange, moves_600000_points_a_neighbour_in_many_fields_and_long_messages) {
    on_ranks(2, [](MPI_Comm comm) {
        box const whole{0, 6, 0, 3000, 0, 100};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i));
        box const part = box_of(cells.part());
        auto u = make<float>(backend, part.grown(1, 0), only_in(part, noise(1)));
        auto const level = [&](int z) {
            return iso::view(u, domain_of({part.x0 - 1, part.x1 + 1, 0, 3000, z, z == 17 ? 100 : z + 1}));
        };
        auto halos = [&]<int... Z>(std::integer_sequence<int, Z...>) {
            return iso::halo_exchange(backend, cells, iso::into(level(Z)...));
        }(std::make_integer_sequence<int, 18>{});
        auto const usual = std::exchange(iso::detail::max_message_bytes, 1000000);
        halos.start();
        halos.finish();
        iso::detail::max_message_bytes = usual;
        backend.wait();
        EXPECT_TRUE(holds(u, part.grown(1, 0), repeated(whole, noise(1))));
    });
}

TEST(exchange, mpi_gets_device_memory_only_on_the_users_word) {
    auto const takes = [](char const* word) {
        setenv("ISOTACH_GPU_AWARE_MPI", word, 1);
        return iso::detail::takes_device_memory(iso::detail::call_site::here());
    };
    std::string const given(iso::detail::environment("ISOTACH_GPU_AWARE_MPI"));
    EXPECT_TRUE(takes("1"));
    EXPECT_FALSE(takes("0"));
    EXPECT_TRUE(!takes("") || iso::detail::environment("MPICH_GPU_SUPPORT_ENABLED") == "1");
    EXPECT_TRUE(is_refused([&] { takes("yes"); }, {"ISOTACH_GPU_AWARE_MPI must be 0 or 1"}));
    takes(given.c_str());
}

TEST(exchange, a_stale_halo_is_named_on_all_ranks) {
    on_ranks(4, [](MPI_Comm comm) {
        box const whole{0, 8, 0, 6, 0, 2};
        auto const cells =
            iso::decompose(comm, domain_of(whole), iso::split(i, {.ranks = 2}), iso::split(j), iso::periodic(i));
        box const bounds = box_of(cells.grown(1, i, j));
        auto const right = [&](int x, int y, int z) {
            return y < 0 || y > 5 ? cells.rank() : ramp(wrapped(x, 0, 8), y, z);
        };
        auto const p = make(backend, bounds, right, "p");
        auto const q = make(
            backend, bounds,
            [&](int x, int y, int z) { return right(x, y, z) + (cells.rank() == 3 && x == 8 && y == 2 && z == 1); },
            "q");
        iso::check_halos(backend, cells, p);
        EXPECT_TRUE(is_refused([&] { iso::check_halos(backend, cells, p, q); },
                               {"exchange_test.cpp:", "field 2 \"q\" is stale", "i = 8, j = 2, k = 1", "(on rank 3)"}));
    });
}

TEST(exchange, scatter_and_gather_are_inverses) {
    for (int const count : {1, 5, 9})
        on_ranks(count, [&](MPI_Comm comm) {
            box const whole{0, 3, -1, 1, 0, 4};
            auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i));
            int const root = count - 1;
            box const faces = cells.rank() == root ? box{0, 4, -1, 2, 0, 4} : box{};
            std::vector<double> values(48, -1);
            auto const global = iso::view(values.data(), domain_of(faces), {12, 4, 1});
            auto const expected = [](int x, int y, int z) {
                return y < -1 ? sentinel(x, y, z) : ramp(wrapped(x, 0, 3), y, z);
            };
            auto const on_backend = make(backend, faces, ramp);
            auto u = make(backend, box_of(cells.grown(1, i, j)));
            iso::scatter(backend, cells, iso::into(u), on_backend, root);
            EXPECT_TRUE(holds(u, box_of(u.bounds()), expected));
            iso::gather(backend, cells, iso::into(global), u, root);
            faces.for_each(
                [&](int x, int y, int z) { EXPECT_EQ(values[12 * x + 4 * (y + 1) + z], expected(x, y, z)); });
            elements_of(u).fill(sentinel);
            iso::scatter(backend, cells, iso::into(u), global, root);
            EXPECT_TRUE(holds(u, box_of(u.bounds()), expected));
            EXPECT_TRUE(
                is_refused([&] { iso::scatter(backend, cells, iso::into(u), global, count); }, {"the root must be"}));
            EXPECT_TRUE(is_refused([&] { iso::scatter(backend, cells, iso::into(u), decltype(u){}, root); },
                                   {"the field \"field\" needs"}));
        });
}

}  // namespace tests::ranks::exchanging
