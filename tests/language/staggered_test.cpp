// Pieces, scans and levels on the faces, in one program with those on the cells.
#include <algorithm>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::faces {

/// Nothing passes the floor, and what passes the lid is given.
template <auto d>
inline constexpr auto flux = iso::piecewise(
    iso::staggered(d), iso::first(d), [](auto) { return 0; },  //
    iso::last(d), [](auto q) { return 7 * q(d - 1); },         //
    iso::elsewhere, [](auto q) { return q(d - 1) + 2 * q(); });

template <auto d>
inline constexpr auto change = iso::piecewise(
    iso::last(d), [](auto f) { return 3 * f(d + 1) - f(); }, iso::elsewhere, [](auto f) { return f(d + 1) - f(); });

template <auto d>
inline constexpr auto transport = [](auto q) { return change<d>(flux<d>(q)); };

/// The weight above each face, the height of each face, and the weight above each cell's centre.
inline constexpr auto pressure =
    iso::scan(iso::backward(iso::staggered(k)), [](auto) { return 1; }, [](auto above, auto q) { return above + q(); });
inline constexpr auto height = iso::scan(
    iso::forward(iso::staggered(k)), [](auto) { return 0; }, [](auto below, auto q) { return below + q(k - 1); });
inline constexpr auto from_top = iso::scan(iso::backward(k), identity, [](auto above, auto q) { return above + q(); });

inline constexpr auto hydrostatic = [](auto q) {
    auto const p = pressure(q);
    auto const z = height(q);
    return iso::tuple(p + z * 1000,
                      p * 2 + from_top(q) + iso::last_level(iso::staggered(k), z) - iso::last_level(k, z));
};

BACKEND_SUITE(staggered);

template <auto d>
void expect_transport(auto const& backend, box all, int axis) {
    formula const given = whole_numbers(1);
    int const lo = axis == 0 ? all.x0 : all.z0;
    int const hi = axis == 0 ? all.x1 : all.z1;
    auto out = make(backend, all);
    iso::run<transport<d>>(backend, domain_of(all), iso::into(out), make(backend, all, given));
    auto const want = [&](int x, int y, int z) {
        auto const q = [&](int n) { return axis == 0 ? given(n, y, z) : given(x, y, n); };
        auto const through = [&](int face) {
            return face == lo ? 0 : face == hi ? 7 * q(hi - 1) : q(face - 1) + 2 * q(face);
        };
        int const cell = axis == 0 ? x : z;
        return (cell == hi - 1 ? 3 : 1) * through(cell + 1) - through(cell);
    };
    EXPECT_TRUE(holds(out, all, want)) << all;
}

TYPED_TEST(staggered, pieces_end_on_the_face_above_the_top_cell_and_need_no_halo) {
    std::size_t n = 0;
    for (box const all : awkward_boxes()) {
        expect_transport<k>(varied<TypeParam>(++n), all, 2);
        expect_transport<i>(varied<TypeParam>(n), all, 0);
    }
}

TYPED_TEST(staggered, scans_and_levels_keep_their_own_ends_beside_those_on_cells) {
    formula const q = whole_numbers(2);
    for (int const levels : {1, 2, 15, 16, 17, 33}) {
        auto const backend = varied<TypeParam>(levels);
        box const cells{0, 21, -1, 2, 3, 3 + levels};
        box const faces{0, 21, -1, 2, 3, 4 + levels};
        auto on_faces = make(backend, faces);
        auto on_cells = make(backend, faces);
        iso::run<hydrostatic>(backend, domain_of(cells), iso::into(iso::on(domain_of(faces), on_faces), on_cells),
                              make(backend, cells, q));
        formula const below = [&](int x, int y, int z) { return running_sum_of(q, cells.z0)(x, y, z - 1); };
        formula const above = [&](int x, int y, int z) { return below(x, y, cells.z1) - below(x, y, z); };
        ASSERT_TRUE(holds(on_faces, faces, [&](int x, int y, int z) {
            return 1 + above(x, y, z) + 1000 * below(x, y, z);
        })) << levels;
        ASSERT_TRUE(holds(on_cells, cells, [&](int x, int y, int z) {
            return 2 + 3 * above(x, y, z) + q(x, y, cells.z1 - 1);
        })) << levels;
    }
}

TYPED_TEST(staggered, is_refused_beyond_the_last_face) {
    TypeParam const backend;
    box const cells{0, 5, 0, 4, 0, 3};
    auto const q = make(backend, cells.grown(0, 0, 3), ramp);
    auto out = make(backend, cells.grown(0, 0, 3));
    auto const beyond = domain_of({0, 5, 0, 4, 0, 5});
    EXPECT_TRUE(is_refused([&] { iso::run<flux<k>>(backend, domain_of(cells), iso::into(iso::on(beyond, out)), q); },
                           {"along k", "faces, [0, 4)", "[0, 5)"}));
}

}  // namespace tests::faces
