// Outputs on domains of their own, as on a staggered grid.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::own_domains {

inline constexpr iso::stencil push_i = [](auto u, auto p) { return u() - (p() - p(i - 1)); };
inline constexpr iso::stencil push_j = [](auto v, auto p) { return v() - (p() - p(j - 1)); };
inline constexpr auto c_grid = [](auto u, auto v, auto h) {
    auto const p = product(h, h);
    return iso::tuple(push_i(u, p), push_j(v, p), p);
};

inline number pressure(int x, int y, int z) { return whole_numbers(1)(x, y, z) * whole_numbers(1)(x, y, z); }
inline number pushed_i(int x, int y, int z) { return ramp(x, y, z) - pressure(x, y, z) + pressure(x - 1, y, z); }
inline number pushed_j(int x, int y, int z) { return ramp(x, y, z) - pressure(x, y, z) + pressure(x, y - 1, z); }

BACKEND_SUITE(own_domain);

TYPED_TEST(own_domain, writes_the_faces_in_place) {
    std::size_t n = 0;
    for (box const cells : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        box i_faces = cells;
        box j_faces = cells;
        ++i_faces.x1;
        ++j_faces.y1;
        auto u = make(backend, i_faces, ramp);
        auto v = make(backend, j_faces, ramp);
        auto p = make(backend, cells.grown(1, 1));
        iso::run<c_grid>(backend, domain_of(cells),
                         iso::into(iso::on(u.bounds(), u), iso::on(iso::domain{j.range(cells.y0, cells.y1 + 1)}, v), p),
                         u, v, make(backend, cells.grown(1, 1), whole_numbers(1)));
        ASSERT_TRUE(holds(u, i_faces, pushed_i));
        ASSERT_TRUE(holds(v, j_faces, pushed_j));
        ASSERT_TRUE(holds(p, cells, pressure));
    }
}

TYPED_TEST(own_domain, may_lie_apart_or_be_empty_and_then_needs_no_input) {
    for (layout const& shape : foreign_layouts()) {
        box const left{0, 9, 0, 7, 0, 2};
        box const right{21, 40, 3, 5, 1, 3};
        foreign<> const u(left, shape, ramp);
        foreign<> const v(right, shape, ramp);
        foreign<> const h({-1, 40, 0, 7, 0, 3}, shape, whole_numbers(1));
        auto const nothing = view_of<double>(nullptr, {}, {});
        auto const run = [&](box first, auto const& in) {
            iso::run<c_grid>(TypeParam{}, domain_of({}),
                             iso::into(iso::on(domain_of(first), u.view), iso::on(domain_of(right), v.view), nothing),
                             in, v.view, h.view);
        };
        ASSERT_TRUE(is_refused([&] { run(left.grown(0, 1), u.view); }, {"output 1", "along j"}));
        run({}, nothing);
        ASSERT_TRUE(holds(v.view, right, pushed_j) && holds(u.view, left, ramp)) << shape.name;
        run(left, u.view);
        ASSERT_TRUE(holds(u.view, left, pushed_i) && u.gaps_are_untouched() && v.gaps_are_untouched()) << shape.name;
    }
}

template <auto Direction>
inline constexpr auto sum_and_copy = [](auto u) {
    return iso::tuple(iso::scan(Direction, identity, [](auto before, auto v) { return before + v(); })(u), u);
};
inline constexpr auto upwards = [](auto u) { return sum_and_copy<iso::forward(k)>(u); };
inline constexpr auto downwards = [](auto u) { return sum_and_copy<iso::backward(k)>(u); };

TYPED_TEST(own_domain, may_reach_past_the_start_of_a_scan_beside_it) {
    box const cells{0, 37, 0, 3, 0, 40};
    for (int const beyond : {1, 16, 19}) {
        box const tall = cells.grown(0, 0, beyond);
        auto const u = make(TypeParam{}, tall, ramp);
        auto sums = make(TypeParam{}, tall);
        auto copy = make(TypeParam{}, tall);
        iso::run<upwards>(TypeParam{}, domain_of(cells), iso::into(sums, iso::on(domain_of(tall), copy)), u);
        EXPECT_TRUE(holds(sums, cells, running_sum_of(ramp, 0)) && holds(copy, tall, ramp)) << beyond;
        elements_of(copy).fill(sentinel);
        iso::run<downwards>(TypeParam{}, domain_of(cells), iso::into(sums, iso::on(domain_of(tall), copy)), u);
        auto const from_above = [](int x, int y, int z) { return running_sum_of(ramp, z)(x, y, 39); };
        EXPECT_TRUE(holds(sums, cells, from_above) && holds(copy, tall, ramp)) << beyond;
    }
}

}  // namespace tests::own_domains
