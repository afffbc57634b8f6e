// Distributed runs against plain loops on the whole. Their values are whole numbers, so every order gives the same.
#include <algorithm>
#include <cmath>
#include <utility>

#include "support/allocations.hpp"
#include "teams.hpp"

namespace tests::ranks::running {

tuned_backend const backend;

inline constexpr iso::stencil skew = [](auto u, auto weight) {
    return u(i + 1, j + 1) - u(i - 1) + weight(j - 1) * u(j - 1);
};
inline constexpr auto four_steps = [](auto u, auto weight) {
    return iso::repeat<4>([&](auto now) { return skew(now, weight); }, u);
};

inline number small(int x, int y, int z) { return (7 * x + 3 * y * y + z + 500) % 11; }
inline number weight(int x, int y, int) { return (x + 2 * y + 300) % 3; }

inline formula plain_skew(box where, formula const& u, formula const& factor) {
    return table(where, [&](int x, int y, int z) {
        return u(x + 1, y + 1, z) - u(x - 1, y, z) + factor(x, y - 1, z) * u(x, y - 1, z);
    });
}

TEST(distributed_run, one_wide_exchange_serves_four_steps) {
    for (auto const& [count, whole] : {std::pair{1, box{0, 10, 0, 10, 0, 2}}, std::pair{9, box{0, 10, 0, 10, 0, 2}},
                                       std::pair{7, box{0, 3, 0, 2, 0, 1}}, std::pair{2, box{-5, 30, 0, 99, 0, 2}},
                                       std::pair{6, box{0, 1201, 2, 99, 0, 1}}})
        on_ranks(count, [&, count = count, whole = whole](MPI_Comm comm) {
            auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i, {.ranks = count % 3 == 0 ? 3 : 0}),
                                              iso::split(j), iso::periodic(i), iso::periodic(j));
            box const part = box_of(cells.part());
            box const bounds = box_of(cells.grown(4, i, j));
            auto const factor = make(backend, bounds, repeated(whole, weight));
            auto u = make(backend, bounds, only_in(part, small));
            auto next = make(backend, bounds);
            formula expected = small;
            for (int round = 0; round < 3; ++round) {
                auto const before = long{allocation_count};
                iso::run<four_steps>(backend, round == 1 ? cells.without_overlap() : cells, iso::into(next), u,
                                     iso::fresh(factor));
                EXPECT_TRUE(round < 2 || allocation_count == before);
                std::swap(u, next);
                for (int step = 0; step < 4; ++step)
                    expected = plain_skew(whole, repeated(whole, expected), repeated(whole, weight));
            }
            backend.wait();
            EXPECT_TRUE(holds(iso::view(u, cells.part()), part, expected));
        });
}

/// The piece lies at the true edge, the output on the faces along j, and the walls' corners are read.
inline constexpr auto walled =
    iso::named(iso::writes<"out">, iso::reads<"u", "from">,
               iso::piecewise(
                   iso::from(i, iso::input<1>), [](auto u, auto) { return -u(); }, iso::elsewhere,
                   [](auto u, auto) { return u(i + 1, j - 2) + 2 * u(i - 2, j + 1); }));

TEST(distributed_run, pieces_and_conditions_apply_at_the_true_edges) {
    box const whole{0, 11, 0, 7, 0, 2};
    formula const mirrored = [](int x, int y, int z) {
        return (x < 0 ? -1 : 1) * small(x < 0 ? -1 - x : x, std::clamp(y, 0, 6), z);
    };
    for (int const count : {1, 6, 9})
        on_ranks(count, [&](MPI_Comm comm) {
            auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i, {.least = 2}), iso::split(j));
            box const part = box_of(cells.part());
            box faces = part;
            faces.y1 += part.y1 == 7 ? 1 : 0;
            auto u = make(backend, box_of(cells.grown(2, i, j)), only_in(part, small));
            auto out = make(backend, box_of(u.bounds()));
            iso::fill_halo(backend, cells, iso::into(u), iso::odd_mirror(iso::lower(i)), iso::zero_gradient(j));
            for (int const from : {4, 10}) {
                iso::run<walled>(backend, cells, iso::into(iso::arg<"out"> = iso::on(iso::domain{j.range(0, 8)}, out)),
                                 iso::arg<"from"> = from, iso::arg<"u"> = u);
                backend.wait();
                EXPECT_TRUE(holds(out, faces, [&](int x, int y, int z) {
                    return x >= from ? -mirrored(x, y, z) : mirrored(x + 1, y - 2, z) + 2 * mirrored(x - 2, y + 1, z);
                }));
            }
        });
}

inline constexpr auto one_sided = iso::piecewise(
    iso::first(j), [](auto u) { return u(j + 1) - u(); }, iso::last(j), [](auto u) { return u() - u(j - 1); },
    iso::elsewhere, [](auto u) { return u(j + 1) - u(j - 1); });

TEST(distributed_run, the_interior_and_the_rim_have_no_edges_of_their_own) {
    on_ranks(3, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 5, 0, 151, 0, 2}), iso::split(j));
        box const part = box_of(cells.part());
        auto u = make(backend, box_of(cells.grown(1, j)), only_in(part, small));
        auto out = make(backend, box_of(u.bounds()));
        iso::run<one_sided>(backend, cells, iso::into(out), u);
        backend.wait();
        EXPECT_TRUE(holds(out, part, [](int x, int y, int z) {
            return small(x, std::min(y + 1, 150), z) - small(x, std::max(y - 1, 0), z);
        }));
    });
}

TEST(distributed_run, slabs_of_the_interior_have_no_edges_of_their_own) {
    on_ranks(2, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 300, 0, 601, 0, 1}), iso::split(j));
        box const part = box_of(cells.part());
        auto u = make(backend, box_of(cells.grown(1, j)), only_in(part, small));
        auto out = make(backend, part);
        iso::run<one_sided>(backend, cells, iso::into(out), u);
        backend.wait();
        EXPECT_TRUE(holds(out, part, [](int x, int y, int z) {
            return small(x, std::min(y + 1, 600), z) - small(x, std::max(y - 1, 0), z);
        }));
    });
}

#ifdef __CUDACC__
TEST(distributed_run, a_call_may_change_its_stream) {
    on_ranks(2, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 900, 0, 4, 0, 20}), iso::split(j));
        box const part = box_of(cells.part());
        auto u = make(backend, box_of(cells.grown(1, j)), only_in(part, small));
        auto v = make(backend, box_of(u.bounds()), only_in(part, weight));
        auto of_u = make(backend, part);
        auto of_v = make(backend, part);
        cudaStream_t streams[2];
        for (cudaStream_t& each : streams) cudaStreamCreateWithFlags(&each, cudaStreamNonBlocking);
        cudaDeviceSynchronize();
        for (int n = 0; n < 2; ++n)
            iso::run<one_sided>(iso::cuda(streams[n]), cells, iso::into(n == 0 ? of_u : of_v), n == 0 ? u : v);
        cudaDeviceSynchronize();
        for (cudaStream_t const each : streams) cudaStreamDestroy(each);
        auto const slope = [](formula const& value) -> formula {
            return
                [=](int x, int y, int z) { return value(x, std::min(y + 1, 3), z) - value(x, std::max(y - 1, 0), z); };
        };
        EXPECT_TRUE(holds(of_u, part, slope(small)));
        EXPECT_TRUE(holds(of_v, part, slope(weight)));
    });
}
#endif

inline constexpr auto running_sum =
    iso::scan(iso::forward(k), [](auto u) { return u(i + 1); }, [](auto below, auto u) { return below + u(i + 1); });

TEST(distributed_run, scans_run_along_what_is_not_split) {
    on_ranks(2, [](MPI_Comm comm) {
        box const whole{0, 800, 0, 2, 0, 4};
        auto const run = [&](auto const& cells, auto& out) {
            auto u = make(backend, box_of(cells.grown(1, i)), only_in(box_of(cells.part()), small));
            iso::run<running_sum>(backend, cells, iso::into(out), u);
            backend.wait();
        };
        auto out = make(backend, whole);
        EXPECT_TRUE(
            is_refused([&] { run(iso::decompose(comm, domain_of(whole), iso::split(k), iso::periodic(i)), out); },
                       {"a scan along k", "splits it"}));
        EXPECT_TRUE(is_untouched(out));
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i));
        run(cells, out);
        EXPECT_TRUE(holds(out, box_of(cells.part()), [](int x, int y, int z) {
            number total = 0;
            for (int n = 0; n <= z; ++n) total += small((x + 1) % 800, y, n);
            return total;
        }));
    });
}

TEST(distributed_run, a_refusal_on_one_rank_reaches_all) {
    on_ranks(3, [](MPI_Comm comm) {
        box const whole{0, 5, 0, 5, 0, 1};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(i), iso::periodic(i), iso::periodic(j));
        box const bounds = box_of(cells.grown(4, i, j));
        auto u = make(backend, bounds, small, "u");
        auto narrow = make(backend, cells.rank() == 2 ? bounds.grown(-1, 0) : bounds, small, "narrow");
        auto const factor = make(
            backend, bounds,
            [&](int x, int y, int z) {
                return repeated(whole, weight)(x, y, z) + (cells.rank() == 1 && x == 5 && y == 2);
            },
            "factor");
        auto out = make(backend, bounds);
        auto const run = [&](auto const& chosen, auto& from, auto const& given) {
            iso::run<four_steps>(chosen, cells, iso::into(out), from, given);
        };
        EXPECT_TRUE(is_refused([&] { run(backend, narrow, iso::fresh(factor)); },
                               {"run_test.cpp:", "\"narrow\" must cover", "(on rank 2)"}));
        EXPECT_TRUE(is_refused([&] { run(backend, out, iso::fresh(factor)); }, {"overlaps"}));
        EXPECT_TRUE(is_refused([&] { run(backend, u, factor); }, {"input 2 \"factor\" is const", "isotach::fresh"}));
        EXPECT_TRUE(is_refused([&] { run(iso::checked(backend), u, iso::fresh(factor)); },
                               {"input 2 \"factor\" is stale", "i = 5, j = 2", "(on rank 1)"}));
        EXPECT_TRUE(is_refused([&] { iso::fill_halo(backend, cells, iso::into(u), iso::even_mirror(j)); },
                               {"is periodic along j"}));
        auto const thin = iso::decompose(comm, domain_of(whole), iso::split(i));
        EXPECT_TRUE(is_refused([&] { iso::fill_halo(backend, thin, iso::into(u), iso::even_mirror(iso::upper(i))); },
                               {"give a wider part", "(on rank 2)"}));
        EXPECT_TRUE(is_untouched(out));
        run(backend, u, iso::fresh(factor));
    });
}

TEST(distributed_run, a_fault_reaches_all_and_leaves_its_outputs) {
    on_ranks(2, [](MPI_Comm comm) {
        box const whole{0, 9, 0, 120, 0, 1};
        auto const cells = iso::decompose(comm, domain_of(whole), iso::split(j), iso::periodic(i), iso::periodic(j));
        box const bounds = box_of(cells.grown(4, i, j));
        auto const factor = make(backend, bounds, repeated(whole, weight));
        // In the second rank's rim, where the first reads it too, and in its interior.
        for (int const row : {62, 90}) {
            auto u = make(backend, bounds, [&](int x, int y, int z) { return y == row ? NAN : small(x, y, z); });
            auto out = make(backend, bounds);
            auto const checked = iso::checked(backend).stopping_at_nan();
            EXPECT_TRUE(is_refused([&] { iso::run<four_steps>(checked, cells, iso::into(out), u, iso::fresh(factor)); },
                                   {row == 62 ? "(on rank 0)" : "(on rank 1)"}));
            EXPECT_EQ(bool(is_untouched(out)), row == 62 || cells.rank() == 1);
        }
    });
}

inline constexpr iso::stencil along_wall = [](auto u, auto profile) { return u(i + 3) + profile(j + 1); };

TEST(distributed_run, conditions_read_no_stale_points) {
    on_ranks(2, [](MPI_Comm comm) {
        auto const whole = domain_of({0, 4, 0, 4, 0, 1});
        auto const columns = iso::decompose(comm, whole, iso::split(i));
        auto const rows = iso::decompose(comm, whole, iso::split(j));
        auto u = make(backend, {-2, 7, 0, 4, 0, 1}, small, "u");
        auto const profile = make(backend, {-2, 0, 0, 5, 0, 1}, weight, "profile");
        auto const fill = [&](auto const& cells, auto const& condition) {
            iso::fill_halo(backend, cells, iso::into(u), iso::staggered(i), condition);
        };
        auto const wall = iso::computed<along_wall>(iso::lower(i), iso::fresh(profile));
        // The third face is the second rank's.
        EXPECT_TRUE(is_refused([&] { fill(columns, iso::odd_mirror(i)); }, {"reads 3 points of", "owns only 2"}));
        EXPECT_TRUE(is_refused([&] { fill(columns, wall); }, {"reads 3 points of", "owns only 2"}));
        EXPECT_TRUE(is_refused([&] { fill(rows, iso::computed<along_wall>(iso::lower(i), profile)); },
                               {"\"profile\" is read at offsets along j", "isotach::fresh"}));
        fill(rows, wall);
        backend.wait();
    });
}

inline constexpr auto rolled = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto out, auto u) {
    for (int const n : levels) out[n] = out[n + 1] + u[n - 1];
});

TEST(distributed_run, a_column_kernel_finds_its_periodic_halos) {
    on_ranks(3, [](MPI_Comm comm) {
        auto const cells = iso::decompose(comm, domain_of({0, 2, 0, 2, 0, 3}), iso::split(i), iso::periodic(k));
        box const part = box_of(cells.part());
        auto u = make(backend, box_of(cells.grown(1, k)), only_in(part, small));
        auto out = make(backend, box_of(u.bounds()), only_in(part, ramp));
        iso::run<rolled>(backend, cells, iso::into(out), u);
        backend.wait();
        EXPECT_TRUE(holds(iso::view(out, cells.part()), part,
                          [](int x, int y, int z) { return ramp(x, y, (z + 1) % 3) + small(x, y, (z + 2) % 3); }));
    });
}

}  // namespace tests::ranks::running
