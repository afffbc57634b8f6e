// Runs a model problem against its plain loops. A problem has `with_halo(box)`, the formulas of its `inputs()`, a
// `run` that calls the library, and a `reference(box)` that gives the same result from plain loops.
#pragma once

#include <cstddef>
#include <tuple>
#include <vector>

#include "harness/suite.hpp"

namespace tests::regression {

/// The awkward sizes. Several ranks take every eleventh, since cutting makes more sizes of each.
inline std::vector<box> small_boxes() {
    std::vector<box> const all = awkward_boxes();
    std::size_t step = rank_count() == 1 ? 1 : 11;
    if (is_quick()) step = 41;
    std::vector<box> boxes;
    for (std::size_t n = 0; n < all.size(); n += step) boxes.push_back(all[n]);
    return boxes;
}

/// Those, and one that spans many tiles and blocks. It comes in the trial that cuts it along j, where its parts are
/// large enough to compute during the exchange.
inline std::vector<box> problem_boxes() {
    std::vector<box> boxes = small_boxes();
    boxes.insert(boxes.begin(), is_quick() ? box{0, 21, 0, 101, 0, 1} : box{0, 499, 0, 197, 0, 2});
    return boxes;
}

/// Runs on this rank's part, with exactly the halo that the problem needs. `with(bounds, formula)` makes an input, and
/// `sid_of` gives its field or view.
template <class Problem, class T>
testing::AssertionResult solves(backend_type const& backend, auto const& cells, auto& out, auto const& with,
                                auto const& sid_of) {
    box const own = cells.own();
    box const held = own.empty() ? own : Problem::with_halo(own);
    auto const run = [&](auto&&... inputs) {
        cells.use([&](auto const& where) { Problem::run(backend, where, out, sid_of(inputs)...); });
        backend.wait();
    };
    std::apply([&](auto const&... values) { run(with(held, cells.where_owned(values))...); }, Problem::inputs());
    return own.empty() ? is_untouched(out) : holds(out, own, Problem::reference(own), rounding<T>);
}

/// With owning fields.
template <class Problem, class T>
void expect_on_fields() {
    std::size_t n = 0;
    for (box const inner : problem_boxes()) {
        auto const backend = backend_for(++n);
        shared_domain const cells(domain_of(inner), n, i, j, k);
        auto out = make<T>(backend, cells.own().grown(1, 1));
        auto const with = [&](box bounds, formula const& value) { return make<T>(backend, bounds, value); };
        ASSERT_TRUE((solves<Problem, T>(backend, cells, out, with, [](auto& field) -> auto& { return field; })));
    }
}

/// Half of the trials take one of the first three layouts, which have contiguous rows.
inline layout layout_for(std::size_t trial) {
    std::vector<layout> const layouts = foreign_layouts();
    return layouts[trial / 2 % (trial % 2 == 0 ? 3 : layouts.size())];
}

/// With views, through all the foreign layouts in turn. A backend may treat views apart from fields.
template <class Problem, class T>
void expect_on_views() {
    std::size_t n = 0;
    for (box const inner : problem_boxes()) {
        layout const shape = layout_for(n);
        auto const backend = backend_for(++n);
        shared_domain const cells(domain_of(inner), n, i, j, k);
        foreign<T> const out(cells.own(), shape);
        auto const with = [&](box bounds, formula const& value) { return foreign<T>(bounds, shape, value); };
        ASSERT_TRUE((solves<Problem, T>(backend, cells, out.view, with, [](auto& array) -> auto& {
            return array.view;
        }))) << shape.name;
        ASSERT_TRUE(out.gaps_are_untouched()) << shape.name;
    }
}

}  // namespace tests::regression
