// The solver is checked by its residual: the inputs are made from a known solution.
#include "vertical_advection.hpp"

#include <cstddef>
#include <vector>

#include "problem.hpp"

namespace tests::regression::implicit_advection {

inline number wind(int x, int y, int z) { return (noise(1)(x, y, z) - 0.5) / 8; }

/// The `stage` for which the solution is `noise(5)`, with `u`, `pos` and `tend` as `noise(2)` to `noise(4)`.
inline formula stage_for(box all) {
    return [all, u = noise(2), pos = noise(3), tend = noise(4), solution = noise(5)](int x, int y, int z) {
        auto const face = [&](int level) { return (wind(x, y, level) + wind(x + 1, y, level)) / 8; };
        number const a = z > all.z0 ? -face(z) : 0;
        number const c = z + 1 < all.z1 ? face(z + 1) : 0;
        auto const coupled = [&](formula const& f) {
            return a * (f(x, y, z - 1) - f(x, y, z)) + c * (f(x, y, z + 1) - f(x, y, z));
        };
        return rate * (solution(x, y, z) - pos(x, y, z)) + coupled(solution) + coupled(u) - tend(x, y, z);
    };
}

/// `with(bounds, formula)` makes an argument, and `sid_of` gives its field or view.
template <class T>
void expect_solution(backend_type const& backend, box all, std::size_t trial, auto const& with, auto const& sid_of) {
    shared_domain const cells(domain_of(all), trial, i, j);
    box const own = cells.own();
    box faces = own;
    ++faces.x1;
    auto stage = with(own, stage_for(all));
    auto u = with(own, noise(2)), pos = with(own, noise(3)), tend = with(own, noise(4));
    auto w = with(faces, cells.where_owned(wind));
    cells.use([&](auto const& where) {
        iso::run<advection>(backend, where, iso::into(sid_of(stage)), sid_of(stage), sid_of(u), sid_of(w), sid_of(pos),
                            sid_of(tend));
    });
    backend.wait();
    auto const want = [solution = noise(5), start = noise(3)](int x, int y, int z) {
        return rate * (solution(x, y, z) - start(x, y, z));
    };
    EXPECT_TRUE(holds(sid_of(stage), own, want, rounding<T>)) << all;
}

/// From one level to more than any on-chip memory holds, through every count up to two blocks of levels.
inline std::vector<box> column_boxes() {
    std::vector<box> boxes;
    if (!is_quick()) boxes = {{0, 300, 0, 37, 0, 11}, {0, 3, 0, 1, 0, 100000}};
    for (int levels = 1; levels <= 35; levels += is_quick() ? 7 : 1)
        boxes.push_back({-levels, 7 + levels % 5, 0, 1 + levels % 3, 1, 1 + levels});
    for (int const levels : {96, 97, 137, 149, 150, 151, 400})
        boxes.push_back({0, is_quick() ? 5 : 35, 0, 2, 0, levels});
    return boxes;
}

PROBLEM(vertical_advection);

TYPED_TEST(vertical_advection, fields) {
    std::size_t n = 0;
    for (box const all : column_boxes()) {
        auto const backend = backend_for(n);
        expect_solution<TypeParam>(
            backend, all, n++, [&](box bounds, formula const& f) { return make<TypeParam>(backend, bounds, f); },
            [](auto& field) -> auto& { return field; });
    }
}

TYPED_TEST(vertical_advection, views) {
    std::size_t n = 0;
    for (box const all : column_boxes()) {
        layout const shape = layout_for(n);
        auto const backend = backend_for(n);
        expect_solution<TypeParam>(
            backend, all, n++, [&](box bounds, formula const& f) { return foreign<TypeParam>(bounds, shape, f); },
            [](auto& array) -> auto& { return array.view; });
    }
}

}  // namespace tests::regression::implicit_advection
