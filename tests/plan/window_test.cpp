// Kernels with sliding windows, against plain loops. All values are exact, so no tolerance is needed.
#include <array>
#include <cstddef>
#include <isotach/explain/explain.hpp>

#include "../../perftests/weno.hpp"
#include "support/programs.hpp"

namespace tests::windows {

namespace detail = iso::detail;

/// The backend with a window for every stage that can have one, at a tile size that changes with `n`.
auto sliding(std::size_t n) {
    constexpr std::array<iso::tile_size, 5> tiles{{{}, {32, 1}, {}, {7, 5}, {2000, 64}}};
    return iso::hinted(varied<tuned_backend>(n), iso::windowed<>, tiles[n % tiles.size()]);
}

/// Lopsided, so that a wrong row or column shows.
inline constexpr iso::stencil drift = [](auto u) {
    return (u(i - 1) + 2 * u(i + 1) - u(j - 1) + 3 * u(j + 1) - u()) / 4;
};
inline constexpr auto four_drifts = [](auto u) { return iso::repeat<4>(drift, u); };

formula drifted(box inner, formula u, int steps) {
    for (int left = steps - 1; left >= 0; --left)
        u = table(inner.grown(left, left), [&](int x, int y, int z) {
            return (u(x - 1, y, z) + 2 * u(x + 1, y, z) - u(x, y - 1, z) + 3 * u(x, y + 1, z) - u(x, y, z)) / 4;
        });
    return u;
}

TEST(window, takes_several_steps_in_one_pass_by_default) {
    box const inner{0, 8, 0, 8, 0, 1};
    auto const in = make(tuned_backend{}, inner.grown(4, 4));
    auto out = make(tuned_backend{}, inner);
    auto const plan = iso::explain<four_drifts>(tuned_backend{}, domain_of(inner), iso::into(out), in);
    EXPECT_EQ(detail::placements(plan), "wwwi");
    EXPECT_NE(plan.text().find("temporary memory: 0 bytes"), std::string::npos) << plan;
}

template <class T>
void expect_four_drifts() {
    std::size_t n = 0;
    auto boxes = awkward_boxes();
    boxes.push_back({-5, 1400, 3, 90, 0, 2});
    for (box const inner : boxes) {
        auto const in = make<T>(tuned_backend{}, inner.grown(4, 4), whole_numbers(1));
        auto out = make<T>(tuned_backend{}, inner.grown(1, 1));
        iso::run<four_drifts>(sliding(++n), domain_of(inner), iso::into(out), in);
        ASSERT_TRUE(holds(out, inner, drifted(inner, whole_numbers(1), 4))) << inner;
    }
}

TEST(window, is_right_at_every_size_in_double) { expect_four_drifts<double>(); }
TEST(window, is_right_at_every_size_in_float) { expect_four_drifts<float>(); }

inline constexpr auto two_drifts = [](auto u) { return drift(drift(u)); };

TEST(window, stays_inside_foreign_arrays) {
    std::size_t n = 0;
    for (box const inner : {box{0, 1, 0, 1, 0, 1}, box{-3, 70, 2, 23, -1, 1}})
        for (layout const& in_shape : foreign_layouts()) {
            foreign<> const in(inner.grown(2, 2), in_shape, whole_numbers(1));
            for (layout const& out_shape : foreign_layouts()) {
                foreign<> const out(inner, out_shape);
                iso::run<two_drifts>(sliding(++n), domain_of(inner), iso::into(out.view), in.view);
                EXPECT_TRUE(holds(out.view, inner, drifted(inner, whole_numbers(1), 2)))
                    << in_shape.name << " to " << out_shape.name;
                EXPECT_TRUE(out.gaps_are_untouched()) << in_shape.name << " to " << out_shape.name;
            }
        }
}

/// A wave on a staggered grid. The depth is read along k too, so the windows are several levels thick.
inline constexpr iso::stencil wave_step = [](auto h, auto u) {
    return iso::tuple(h() - (u(i + 1) - u()) + u(j - 1), u() - (h() - h(i - 1)) + h(j + 1) - h(k - 1));
};
inline constexpr auto three_waves = [](auto h, auto u) { return iso::repeat<3>(wave_step, h, u); };

TEST(window, takes_several_steps_of_a_tuple) {
    box const inner{-2, 75, 1, 30, 0, 3};
    formula h = whole_numbers(1);
    formula u = whole_numbers(2);
    auto const h_in = make(tuned_backend{}, inner.grown(3, 3, 3), h);
    auto const u_in = make(tuned_backend{}, inner.grown(3, 3, 3), u);
    for (int left = 2; left >= 0; --left) {
        box const points = inner.grown(left, left, left);
        table const next(
            points, [&](int x, int y, int z) { return h(x, y, z) - (u(x + 1, y, z) - u(x, y, z)) + u(x, y - 1, z); });
        u = table(points, [&](int x, int y, int z) {
            return u(x, y, z) - (h(x, y, z) - h(x - 1, y, z)) + h(x, y + 1, z) - h(x, y, z - 1);
        });
        h = next;
    }
    for (std::size_t n = 0; n < 5; ++n) {
        auto h_out = make(tuned_backend{}, inner.grown(1, 1, 1));
        auto u_out = make(tuned_backend{}, inner.grown(1, 1, 1));
        auto const where = domain_of(inner);
        iso::run<three_waves>(sliding(n), where, iso::into(h_out, u_out), h_in, u_in);
        EXPECT_TRUE(holds(h_out, inner, h));
        EXPECT_TRUE(holds(u_out, inner, u));
        auto const plan = iso::explain<three_waves>(sliding(n), where, iso::into(h_out, u_out), h_in, u_in);
        EXPECT_TRUE(detail::placements(plan).ends_with("wi")) << plan;
    }
}

TEST(window, of_planes_serves_a_gpu_where_rows_would_not_fit) {
    box const inner{0, 64, 0, 30, 0, 8};
    auto const in = make(iso::naive{}, inner.grown(3, 3, 3));
    auto h = make(iso::naive{}, inner);
    auto u = make(iso::naive{}, inner);
    auto const gpu = iso::hinted(iso::gpu_model{}, iso::windowed<>);
    auto const plan = iso::explain<three_waves>(gpu, domain_of(inner), iso::into(h, u), in, in);
    EXPECT_EQ(detail::placements(plan), "wwi") << plan;
    EXPECT_NE(plan.text().find("sliding planes along"), std::string::npos) << plan;
}

template <auto d>
inline constexpr iso::stencil weno_flux = [](auto q, auto v) {
    auto const upwind = [&](auto ahead, auto behind) { return iso::where(v() > 0, ahead, behind); };
    return v() * perftests::weno_edge(upwind(q(d - 3), q(d + 2)), upwind(q(d - 2), q(d + 1)), upwind(q(d - 1), q()),
                                      upwind(q(), q(d - 1)), upwind(q(d + 1), q(d - 2)), perftests::weno_epsilon);
};
inline constexpr iso::stencil divergence = [](auto fx, auto fy) { return fx(i + 1) - fx() + fy(j + 1) - fy(); };
inline constexpr auto weno = [](auto q, auto u, auto v) { return divergence(weno_flux<i>(q, u), weno_flux<j>(q, v)); };

// With a flux in memory, an H200 takes a third longer.
TEST(window, a_gpu_stores_no_horizontal_weno_flux) {
    box const inner{0, 64, 0, 30, 0, 8};
    auto const in = make(iso::naive{}, inner.grown(3, 3, 0));
    auto out = make(iso::naive{}, inner);
    auto const plan = iso::explain<weno>(iso::gpu_model{}, domain_of(inner), iso::into(out), in, in, in);
    EXPECT_EQ(detail::placements(plan), "iii") << plan;
}

/// One-sided at both ends of j, so that nothing is read beyond them.
inline constexpr auto slope = iso::piecewise(
    iso::first(j), [](auto u) { return u(j + 1) - u(); }, iso::last(j), [](auto u) { return u() - u(j - 1); },
    iso::elsewhere, [](auto u) { return u(j + 1) - u(j - 1) + u(i + 1); });
inline constexpr auto accumulated = [](auto total, auto u) { return product(total, slope(slope(u))); };

TEST(window, respects_pieces_and_an_output_in_place) {
    box const inner{0, 45, -3, 24, 0, 2};
    auto const slope_of = [&](formula const& u) -> formula {
        return [=](int x, int y, int z) {
            return y == inner.y0       ? u(x, y + 1, z) - u(x, y, z)
                   : y == inner.y1 - 1 ? u(x, y, z) - u(x, y - 1, z)
                                       : u(x, y + 1, z) - u(x, y - 1, z) + u(x + 1, y, z);
        };
    };
    formula const second = slope_of(slope_of(whole_numbers(1)));
    auto const u = make(tuned_backend{}, inner.grown(2, 0), whole_numbers(1));
    for (std::size_t n = 0; n < 5; ++n) {
        auto total = make(tuned_backend{}, inner, ramp);
        iso::run<accumulated>(sliding(n), domain_of(inner), iso::into(total), total, u);
        EXPECT_TRUE(holds(total, inner, [&](int x, int y, int z) { return ramp(x, y, z) * second(x, y, z); }));
        EXPECT_EQ(
            detail::placements(iso::explain<accumulated>(sliding(n), domain_of(inner), iso::into(total), total, u)),
            "wwi");
    }
}

}  // namespace tests::windows
