// Every operation on a domain without points, as on a rank that owns no columns.
#include <limits>

#include "diffusion.hpp"
#include "support/allocations.hpp"
#include "vertical_advection.hpp"

namespace tests::regression::no_points {

template <class T>
void expect_nothing_written(auto const& backend) {
    box const full{0, 37, 0, 19, 0, 5};
    auto out = make<T>(backend, full);
    // Without a halo, any point of the domain would be refused.
    auto const u = make<T>(backend, full, noise(1));
    for (box const empty : empty_boxes(full)) {
        limited_diffusion::problem::run(backend, domain_of(empty), out, u, u);
        EXPECT_TRUE(is_untouched(out)) << empty;
    }
}

inline constexpr iso::stencil square = [](auto u) { return u() * u(); };
inline constexpr auto clear = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto u, auto work) {
    for (int const n : levels) u[n] = work[n] = 0;
});

BACKEND_SUITE(empty_domain);

TYPED_TEST(empty_domain, scans_columns_fills_and_reductions) {
    TypeParam const backend;
    box const full{0, 37, 0, 19, 0, 5};
    auto out = make(backend, full);
    auto const u = make(backend, full, noise(1));
    for (box const empty : empty_boxes(full)) {
        auto const nowhere = domain_of(empty);
        auto const run_all = [&] {
            iso::run<implicit_advection::advection>(backend, nowhere, iso::into(out), out, u, u, u, u);
            iso::run<clear>(backend, nowhere, iso::into(out), iso::scratch<double>());
            iso::fill_halo(backend, nowhere, iso::into(out), iso::zero_gradient(i), iso::constant(j, 9));
            auto const [sum, least] = iso::reduce<square>(backend, nowhere, iso::tuple(iso::op::sum, iso::op::min), u);
            EXPECT_TRUE(sum == 0 && least == std::numeric_limits<double>::infinity());
        };
        EXPECT_EQ(allocations_in(run_all), 0) << empty;
        EXPECT_TRUE(is_untouched(out)) << empty;
    }
}

TYPED_TEST(empty_domain, float_fields) { expect_nothing_written<float>(TypeParam{}); }
TYPED_TEST(empty_domain, double_fields) { expect_nothing_written<double>(TypeParam{}); }

}  // namespace tests::regression::no_points
