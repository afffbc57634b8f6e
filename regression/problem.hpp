// Runs a model problem against its plain loops. A problem has `with_halo(box)`, the formulas of its `inputs()`, a
// `run` that calls the library and waits, and a `reference(box)` that gives the same result from plain loops.
#pragma once

#include <cstddef>
#include <tuple>
#include <vector>

#include "support/fields.hpp"

namespace tests::regression {

/// The awkward sizes, and one that spans many tiles and blocks.
inline std::vector<box> problem_boxes() {
    std::vector<box> boxes = awkward_boxes();
    boxes.push_back({0, 499, 0, 171, 0, 2});
    return boxes;
}

/// With owning fields. The inputs have exactly the halo that the problem needs.
template <class Problem, class T, class Backend>
void expect_on_fields() {
    std::size_t n = 0;
    for (box const inner : problem_boxes()) {
        auto const backend = varied<Backend>(++n);
        auto out = make<T>(backend, inner.grown(1, 1));
        auto const run = [&](auto const&... inputs) {
            Problem::run(backend, domain_of(inner), out, make<T>(backend, Problem::with_halo(inner), inputs)...);
        };
        std::apply(run, Problem::inputs());
        ASSERT_TRUE(holds(out, inner, Problem::reference(inner), rounding<T>));
    }
}

/// With views, through all the foreign layouts in turn. A backend may treat views apart from fields.
template <class Problem, class T, class Backend>
void expect_on_views() {
    std::vector<layout> const layouts = foreign_layouts();
    std::size_t n = 0;
    for (box const inner : problem_boxes()) {
        // Half of the runs take one of the first three layouts, which have contiguous rows.
        layout const& shape = layouts[n / 2 % (n % 2 == 0 ? 3 : layouts.size())];
        auto const backend = varied<Backend>(++n);
        foreign<T> const out(inner, shape);
        auto const run = [&](auto const&... inputs) {
            Problem::run(backend, domain_of(inner), out.view,
                         foreign<T>(Problem::with_halo(inner), shape, inputs).view...);
        };
        std::apply(run, Problem::inputs());
        ASSERT_TRUE(holds(out.view, inner, Problem::reference(inner), rounding<T>)) << shape.name;
        ASSERT_TRUE(out.gaps_are_untouched()) << shape.name;
    }
}

}  // namespace tests::regression
