// Runs that write some results and reduce the others.
#include "support/programs.hpp"
#include "support/refusal.hpp"

namespace tests::written_and_reduced {

ISOTACH_BUNDLE(estimate, x, r);

/// The update of conjugate gradients, in place.
inline constexpr auto update = [](auto now, auto p, auto alpha) {
    estimate const next{now.x + alpha * p, now.r - alpha * star(p)};
    return iso::tuple(next, next.r * next.r, next.x);
};

BACKEND_SUITE(write_and_reduce);

TYPED_TEST(write_and_reduce, in_one_run_that_updates_in_place) {
    std::size_t n = 0;
    for (box const all : {box{0, 1, 0, 1, 0, 1}, box{-3, 30, 1, 8, 0, 3}, box{1, 2300, 0, 9, 0, 4}}) {
        auto const backend = varied<TypeParam>(++n);
        estimate now{make(backend, all.grown(2, 1)), make(backend, all, whole_numbers(2))};
        elements_of(iso::view(now.x, domain_of(all))).fill(whole_numbers(1));
        auto const p = make(backend, all.grown(1, 1, 1), whole_numbers(3));
        auto const [norm, greatest] =
            iso::run<update>(backend, domain_of(all), iso::into(now, iso::op::sum, iso::op::max), now, p, 2.0);
        table const x(all,
                      [](int a, int b, int c) { return whole_numbers(1)(a, b, c) + 2 * whole_numbers(3)(a, b, c); });
        table const r(all, [](int a, int b, int c) {
            return whole_numbers(2)(a, b, c) - 2 * star_of(whole_numbers(3))(a, b, c);
        });
        EXPECT_TRUE(holds(now.x, all, x));
        EXPECT_TRUE(holds(now.r, all, r));
        number sum = 0;
        number most = 0;
        all.for_each([&](int a, int b, int c) { sum += r(a, b, c) * r(a, b, c), most = std::max(most, x(a, b, c)); });
        EXPECT_EQ(norm, sum);
        EXPECT_EQ(greatest, most);

        auto const from_x = [&] {
            iso::run<update>(backend, domain_of(all), iso::into(now, iso::op::sum, iso::op::max), now,
                             std::as_const(now.x), 2.0);
        };
        EXPECT_TRUE(is_refused(from_x, {"input 2", "must cover"}));
    }
}

inline constexpr auto at_surface = [](auto u) { return iso::tuple(2 * iso::last_level(k, u), u); };

TYPED_TEST(write_and_reduce, a_field_that_lacks_a_dimension) {
    TypeParam const backend;
    box const all{0, 37, 1, 4, -2, 5};
    box const ground{0, 37, 1, 4, 0, 1};
    auto top = make(backend, ground);
    auto const u = make(backend, all, ramp);
    auto const most =
        iso::run<at_surface>(backend, domain_of(all), iso::into(iso::sliced(iso::view(top), k, 0), iso::op::max), u);
    EXPECT_EQ(most, ramp(36, 3, 4));
    EXPECT_TRUE(holds(top, ground, [](int x, int y, int) { return 2 * ramp(x, y, 4); }));
}

}  // namespace tests::written_and_reduced
