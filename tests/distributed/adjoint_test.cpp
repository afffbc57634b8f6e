// Adjoints on ranks, against the same calls on one.
#include <isotach/distributed/metis.hpp>
#include <isotach/distributed/steps.hpp>
#include <utility>

#include "mesh/meshes.hpp"
#include "teams.hpp"

namespace tests::ranks::adjoints {

tuned_backend const backend;

inline constexpr box whole{-2, 15, 1, 10, 0, 3};

inline constexpr iso::stencil skewed = [](auto u, auto profile, auto rate) {
    return u(i + 1, j + 1) * u(i + 2) * profile() + rate() * u(j - 1, i + 1);
};

formula repeated_along_i(formula const& value) {
    return [=](int x, int y, int z) { return value(wrapped(x, whole.x0, whole.x1), y, z); };
}

auto profile_on(box bounds, formula const& value) {
    auto made = iso::make_field<double>(backend, iso::domain{j.range(bounds.y0, bounds.y1), k.range(0, 3)}, "profile");
    elements_along(made, j, k).fill(value);
    return made;
}

inline auto cut(MPI_Comm comm) {
    return iso::decompose(comm, domain_of(whole), iso::split(i), iso::split(j), iso::periodic(i));
}

/// Along j, a rank at an edge has the points beyond it.
inline box owned_by(block const& part) {
    box own = box_of(part);
    own.y0 -= own.y0 == whole.y0 ? 2 : 0, own.y1 += own.y1 == whole.y1 ? 2 : 0;
    return own;
}

TEST(distributed_adjoint, gives_each_point_to_its_owner_and_sums_what_ranks_share) {
    box const all = whole.grown(2, 2);
    auto expected = make(backend, all, [](int, int, int) { return 0; });
    auto by_profile = profile_on(whole, sentinel);
    auto by_rate = iso::make_field<double>(backend, iso::domain{});
    iso::run<iso::adjoint<skewed, 0, 1, 2>>(backend, domain_of(whole), iso::into(expected, by_profile, by_rate),
                                            make(backend, all, repeated_along_i(noise(1))), profile_on(whole, noise(2)),
                                            0.5, make(backend, whole, noise(3)));
    iso::adjoint_fill_halo(backend, domain_of(whole.grown(0, 1)), iso::into(expected), iso::periodic(i));
    backend.wait();
    table const wanted = elements_of(expected).read(), of_profile = elements_along(by_profile, j, k).read();
    for (int const count : {1, 2, 6, 9})
        on_ranks(count, [&](MPI_Comm comm) {
            auto const cells = cut(comm);
            box const part = box_of(cells.part()), own = owned_by(cells.part());
            auto u = make(backend, part.grown(2, 2), only_in(own, noise(1)));
            auto gradient = make(backend, part.grown(2, 2));
            auto profile = profile_on(part, noise(4));
            auto rate = iso::make_field<double>(backend, iso::domain{});
            iso::run<iso::adjoint<skewed, 0, 1, 2>>(backend, cells, iso::into(gradient, iso::added_to(profile), rate),
                                                    u, profile_on(part, noise(2)), 0.5, make(backend, part, noise(3)));
            backend.wait();
            table const found = elements_of(gradient).read();
            part.grown(0, 1).for_each([&](int x, int y, int z) {
                number const value = own.contains(x, y, z) ? wanted(x, y, z) : 0;
                bool const is_unwritten = found(x, y, z) == sentinel(x, y, z) && value == 0;
                EXPECT_TRUE(is_unwritten || std::abs(found(x, y, z) - value) < 1e-13) << x << ", " << y;
            });
            EXPECT_TRUE(elements_along(profile, j, k)
                            .holds(
                                {part.y0, part.y1, 0, 3, 0, 1},
                                [&](int y, int z, int) { return noise(4)(y, z, 0) + of_profile(y, z, 0); }, 1e-13));
            EXPECT_NEAR(rate.at(), by_rate.at(), 1e-12);

            // An exchange's adjoint counts each point's copies.
            auto copies = make(backend, part.grown(1, 0), [](int, int, int) { return 1; });
            iso::adjoint_exchange(backend, cells, iso::into(copies));
            backend.wait();
            EXPECT_TRUE(holds(copies, part.grown(1, 0), [&](int x, int y, int z) {
                return part.contains(x, y, z) ? 1 + int(x == part.x0) + int(x == part.x1 - 1) : 0;
            }));
        });
}

ISOTACH_BUNDLE(model_state, now, next, profile);

inline constexpr iso::stencil advanced = [](auto u, auto profile, auto forcing) {
    return u() + 0.2 * (u(i - 1, j + 1) * u(j - 1) * profile() + forcing(i + 1));
};
inline constexpr iso::stencil doubled = [](auto u) { return 2 * u(); };

/// The gradient of a sum of squares after some steps, on `part` of `cells`.
auto reverse(auto const& cells, box part, auto const& start) {
    auto const make_state = [&] {
        return model_state{make(backend, part.grown(1, 1), noise(1)), make(backend, part.grown(1, 1), noise(1)),
                           profile_on(part, noise(2))};
    };
    auto state = make_state();
    auto gradient = make_state();
    auto const forcing = make(backend, part.grown(1, 0), repeated_along_i(noise(3)));
    auto const step = [&](auto const& on, std::int64_t) {
        iso::fill_halo(on, cells, iso::into(state.now), iso::periodic(i), iso::odd_mirror(j));
        iso::run<advanced>(on, cells, iso::into(state.next), state.now, state.profile, iso::fresh(forcing));
        std::swap(state.now, state.next);
    };
    auto const seed = [&](std::int64_t n) {
        if (n == 7) iso::run<doubled>(backend, domain_of(part), iso::into(gradient.now), state.now);
    };
    // The memory holds more checkpoints on some ranks than on others.
    start(iso::time_window{.steps = 7, .memory = 60000}, state, iso::into(gradient), step, seed, forcing);
    return gradient;
}

TEST(distributed_adjoint, reverses_steps) {
    auto const expected = reverse(domain_of(whole), whole, [](auto&&... given) {
        iso::reverse_steps(backend, std::forward<decltype(given)>(given)...);
    });
    table const wanted = elements_of(expected.now).read();
    for (int const count : {2, 6})
        on_ranks(count, [&](MPI_Comm comm) {
            auto const cells = cut(comm);
            box const part = box_of(cells.part());
            auto const found = reverse(cells, part, [&](auto&&... given) {
                iso::reverse_steps(backend, cells, std::forward<decltype(given)>(given)...);
            });
            EXPECT_TRUE(holds(
                found.now, part.grown(1, 1),
                [&](int x, int y, int z) { return part.contains(x, y, z) ? wanted(x, y, z) : 0; }, 1e-13));
            EXPECT_TRUE(
                elements_along(found.profile, j, k)
                    .holds({part.y0, part.y1, 0, 3, 0, 1}, elements_along(expected.profile, j, k).read(), 1e-13));
            EXPECT_TRUE(is_refused(
                [&] {
                    reverse(cells, part, [](auto&&... given) {
                        iso::reverse_steps(backend, std::forward<decltype(given)>(given)...);
                    });
                },
                {"takes only the decomposition"}));
        });
}

TEST(distributed_adjoint, returns_the_halo_of_a_mesh) {
    using meshes::cell, meshes::edge, meshes::slot, meshes::span, meshes::make_on, meshes::mesh_first;
    constexpr int size = 83;
    meshes::mesh<iso::naive> const global(size);
    std::vector<number> expected(std::size_t{size} * 3);
    span(0, size, 2).for_each([&](int c, int y, int) {
        global.edges_of.sum(c, [&](int e, int) {
            if (global.cells_of(e, 0) == meshes::missing || global.cells_of(e, 1) == meshes::missing) return 0;
            expected[y * size + size + global.cells_of(e, 1)] += noise(1)(c, y, 0),
                expected[y * size + global.cells_of(e, 0)] -= noise(1)(c, y, 0);
            return 0;
        });
    });
    on_ranks(4, [&](MPI_Comm comm) {
        std::vector<int> const owners = iso::metis_owners(4, global.c2e, global.e2c);
        auto const parts = iso::partition_mesh(
            comm, 2, iso::through(global.c2e, global.e2c), iso::owned_by(cell.range(0, size), owners),
            iso::owned_by(edge.range(0, global.edges), iso::owners_following(owners, global.e2c)));
        int const held = int(parts.bounds(cell).size());
        auto const global_of = [&](int x) { return int(parts.global_index(cell, x)); };
        auto const zeros = [](int, int, int) { return 0; };
        auto p = make_on<mesh_first>(backend, cell, span(0, held, 3), zeros);
        auto gradient = make_on<mesh_first>(backend, cell, span(0, held, 3), zeros);
        auto const seed = make_on<mesh_first>(backend, cell, span(0, held, 2),
                                              [&](int x, int y, int) { return noise(1)(global_of(x), y, 0); });
        iso::run<iso::adjoint<meshes::spread, 3>>(backend, parts.part(cell, k.range(0, 2)), iso::into(gradient),
                                                  parts.local(backend, global.c2e), parts.local(backend, global.e2c),
                                                  1.0, p, seed);
        backend.wait();
        EXPECT_TRUE(elements_along(gradient, cell, k)
                        .holds(
                            span(0, held, 3),
                            [&](int x, int y, int) {
                                return x < parts.owned(cell).size() ? expected[y * size + global_of(x)] : 0;
                            },
                            1e-13));
    });
}

}  // namespace tests::ranks::adjoints
