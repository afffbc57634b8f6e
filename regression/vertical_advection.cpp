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
void expect_solution(auto const& backend, box all, auto const& with, auto const& sid_of) {
    box faces = all;
    ++faces.x1;
    auto stage = with(all, stage_for(all));
    auto const u = with(all, noise(2)), w = with(faces, wind), pos = with(all, noise(3)), tend = with(all, noise(4));
    iso::run<advection>(backend, domain_of(all), iso::into(sid_of(stage)), sid_of(stage), sid_of(u), sid_of(w),
                        sid_of(pos), sid_of(tend));
    auto const want = [solution = noise(5), start = noise(3)](int x, int y, int z) {
        return rate * (solution(x, y, z) - start(x, y, z));
    };
    ASSERT_TRUE(holds(sid_of(stage), all, want, rounding<T>)) << all;
}

/// From one level to more than any on-chip memory holds, through every count up to two blocks of levels.
inline std::vector<box> column_boxes() {
    std::vector<box> boxes{{0, 300, 0, 37, 0, 11}, {0, 3, 0, 1, 0, 100000}};
    for (int levels = 1; levels <= 35; ++levels)
        boxes.push_back({-levels, 7 + levels % 5, 0, 1 + levels % 3, 1, 1 + levels});
    for (int const levels : {96, 97, 137, 149, 150, 151, 400}) boxes.push_back({0, 35, 0, 2, 0, levels});
    return boxes;
}

BACKEND_SUITE(vertical_advection);

TYPED_TEST(vertical_advection, double_fields) {
    std::size_t n = 0;
    for (box const all : column_boxes()) {
        auto const backend = varied<TypeParam>(n++);
        expect_solution<double>(
            backend, all, [&](box bounds, formula const& f) { return make(backend, bounds, f); },
            [](auto& field) -> auto& { return field; });
    }
}

TYPED_TEST(vertical_advection, float_views) {
    std::vector<layout> const layouts = foreign_layouts();
    std::size_t n = 0;
    for (box const all : column_boxes()) {
        layout const& shape = layouts[n / 2 % (n % 2 == 0 ? 3 : layouts.size())];
        expect_solution<float>(
            varied<TypeParam>(n++), all, [&](box bounds, formula const& f) { return foreign<float>(bounds, shape, f); },
            [](auto& array) -> auto& { return array.view; });
    }
}

}  // namespace tests::regression::implicit_advection
