// Reads at another scale, and their derivatives.
#include <cmath>
#include <isotach/derivative/checks.hpp>

#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::scaled_reads {

inline int down(int top, int bottom) { return int(std::floor(double(top) / bottom)); }

inline constexpr iso::stencil restricted = [](auto u) {
    return u(2 * i, 2 * j) + 3 * u(2 * i + 1, 2 * j) + 5 * u(2 * (i - 1), j * 2 + 1, k + 1);
};
inline constexpr auto restricted_star = [](auto u, auto w) { return restricted(star(u) * w); };

inline formula restricted_of(formula const& u) {
    return [u](int x, int y, int z) {
        return u(2 * x, 2 * y, z) + 3 * u(2 * x + 1, 2 * y, z) + 5 * u(2 * x - 2, 2 * y + 1, z + 1);
    };
}

inline box restricted_from(box coarse) {
    return {2 * coarse.x0 - 2, 2 * coarse.x1, 2 * coarse.y0, 2 * coarse.y1, coarse.z0, coarse.z1 + 1};
}

inline box around(box inner) {
    return {inner.x0 - 1, inner.x1 + 1, inner.y0 - 1, inner.y1 + 1, inner.z0 - 1, inner.z1 + 1};
}

inline constexpr iso::stencil prolonged = [](auto e) {
    return e(i / 2, j / 2, k / 2) + 2 * e((i + 1) / 2, (j - 1) / 2, k / 2) + 7 * e(i / 2 - 1, j, (2 * k + 1) / 3);
};
inline constexpr auto corrected = [](auto u, auto e) { return star(star(u + prolonged(e))); };

inline formula prolonged_of(formula const& e) {
    return [e](int x, int y, int z) {
        return e(down(x, 2), down(y, 2), down(z, 2)) + 2 * e(down(x + 1, 2), down(y - 1, 2), down(z, 2)) +
               7 * e(down(x, 2) - 1, y, down(2 * z + 1, 3));
    };
}

inline constexpr iso::stencil thirds = [](auto u) { return u(3 * i - 1) + 2 * u(i / 3, 2 * k) + 4 * u(i + 1); };
inline constexpr auto thirds_of_sums = [](auto u) { return thirds(running_sum<j>(u) + iso::position(i)); };

BACKEND_SUITE(scaled_read);

TYPED_TEST(scaled_read, restricts_a_stage) {
    std::size_t n = 0;
    for (box const inner : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        auto out = make(backend, inner.grown(1, 1));
        iso::run<restricted_star>(backend, domain_of(inner), iso::into(out),
                                  make(backend, around(restricted_from(inner)), whole_numbers(3)),
                                  make(backend, restricted_from(inner), whole_numbers(4)));
        ASSERT_TRUE(holds(out, inner, restricted_of([](int x, int y, int z) {
                              return star_of(whole_numbers(3))(x, y, z) * whole_numbers(4)(x, y, z);
                          })));
    }
}

TYPED_TEST(scaled_read, prolongs_into_later_stages) {
    std::size_t n = 0;
    for (box const inner : awkward_boxes()) {
        auto const backend = varied<TypeParam>(++n);
        auto out = make(backend, inner.grown(1, 1));
        box const coarse = box_of(iso::reach<corrected, 1>.around(domain_of(inner)));
        iso::run<corrected>(backend, domain_of(inner), iso::into(out),
                            make(backend, around(around(inner)), whole_numbers(1)),
                            make(backend, coarse, whole_numbers(2)));
        ASSERT_TRUE(holds(out, inner, star_of(star_of([](int x, int y, int z) {
                              return whole_numbers(1)(x, y, z) + prolonged_of(whole_numbers(2))(x, y, z);
                          }))));
    }
}

TYPED_TEST(scaled_read, takes_other_factors_and_stays_inside_views) {
    for (layout const& shape : foreign_layouts())
        for (box const inner : {box{0, 3, 0, 1, 0, 2}, box{-7, 35, 1, 6, -2, 2}}) {
            foreign<float> const out(inner, shape);
            foreign<float> const u(box_of(iso::reach<thirds_of_sums, 0>.around(domain_of(inner))), shape,
                                   whole_numbers(5));
            iso::run<thirds_of_sums>(TypeParam{}, domain_of(inner), iso::into(out.view), u.view);
            auto const sums = [&](int x, int y, int z) {
                number sum = x;
                for (int row = inner.y0; row <= y; ++row) sum += whole_numbers(5)(x, row, z);
                return sum;
            };
            ASSERT_TRUE(holds(out.view, inner, [&](int x, int y, int z) {
                return sums(3 * x - 1, y, z) + 2 * sums(down(x, 3), y, 2 * z) + 4 * sums(x + 1, y, z);
            }));
        }
}

TYPED_TEST(scaled_read, refuses_a_field_that_lacks_a_point_and_an_update_in_place) {
    TypeParam const backend;
    box const inner{-3, 9, 0, 4, 0, 2};
    auto out = make(backend, inner);
    auto const w = make(backend, restricted_from(inner), whole_numbers(4));
    box narrow = around(restricted_from(inner));
    --narrow.x1;
    EXPECT_TRUE(is_refused(
        [&] {
            iso::run<restricted_star>(backend, domain_of(inner), iso::into(out), make(backend, narrow, sentinel, "u"),
                                      w);
        },
        {"\"u\"", "[-9, 19)"}));
    EXPECT_TRUE(is_untouched(out));
    auto u = make(backend, around(restricted_from(inner)));
    EXPECT_TRUE(
        is_refused([&] { iso::run<restricted_star>(backend, domain_of(inner), iso::into(u), u, w); }, {"overlaps"}));
    constexpr int far = 1 << 28;
    EXPECT_TRUE(is_refused(
        [&] { iso::run<restricted_star>(backend, domain_of({far, far + 1, 0, 1, 0, 1}), iso::into(u), u, w); },
        {"another scale", "within"}));
}

inline constexpr iso::stencil both_ways = [](auto fine, auto coarse) {
    return fine(2 * i + 1, 2 * j) * fine(2 * i, 2 * j - 1, k + 1) * coarse(i / 2, (j + 1) / 2) +
           coarse((2 * i + 1) / 3, j / 2);
};

TYPED_TEST(scaled_read, has_a_tangent_and_an_adjoint) {
    TypeParam const backend;
    for (box const inner : {box{0, 1, 0, 1, 0, 1}, box{-5, 36, -3, 8, 0, 2}}) {
        auto const cells = domain_of(inner);
        auto const fine = make(backend, box_of(iso::reach<both_ways, 0>.around(cells)), noise(1));
        auto const coarse = make(backend, box_of(iso::reach<both_ways, 1>.around(cells)), noise(2));
        auto out = make(backend, inner);
        auto const found = iso::check_derivatives<both_ways, 0, 1>(backend, cells, iso::into(out), fine, coarse);
        EXPECT_LT(found.dot_product_error, 1e-13);
        EXPECT_GT(found.taylor_order, 1.9);
    }
}

}  // namespace tests::scaled_reads
