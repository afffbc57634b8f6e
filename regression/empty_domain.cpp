// Every operation on a domain without points, as on a rank that owns no columns.
#include <cstddef>
#include <limits>

#include "diffusion.hpp"
#include "support/allocations.hpp"
#include "vertical_advection.hpp"

namespace tests::regression::no_points {

inline constexpr iso::stencil square = [](auto u) { return u() * u(); };
inline constexpr auto clear = iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto u, auto work) {
    for (int const n : levels) u[n] = work[n] = 0;
});

constexpr box full{0, 37, 0, 19, 0, 5};

PROBLEM(empty_domain);

TYPED_TEST(empty_domain, stencils) {
    backend_type const backend{};
    auto out = make<TypeParam>(backend, full);
    // Without a halo, any point of the domain would be refused.
    auto u = make<TypeParam>(backend, full, noise(1));
    std::size_t n = 0;
    for (box const empty : empty_boxes(full)) {
        shared_domain(domain_of(empty), ++n, i, j).use([&](auto const& nowhere) {
            limited_diffusion::problem::run(backend, nowhere, out, u, u);
        });
        backend.wait();
        EXPECT_TRUE(is_untouched(out)) << empty;
    }
}

TYPED_TEST(empty_domain, scans_columns_fills_and_reductions) {
    backend_type const backend{};
    auto out = make<TypeParam>(backend, full);
    auto u = make<TypeParam>(backend, full, noise(1));
    auto const run_all = [&](auto const& nowhere) {
        iso::run<implicit_advection::advection>(backend, nowhere, iso::into(out), out, u, u, u, u);
        iso::run<clear>(backend, nowhere, iso::into(out), iso::scratch<TypeParam>());
        iso::fill_halo(backend, nowhere, iso::into(out), iso::zero_gradient(i), iso::constant(j, 9));
        auto const [sum, least] = iso::reduce<square>(backend, nowhere, iso::tuple(iso::op::sum, iso::op::min), u);
        EXPECT_TRUE(sum == 0 && least == std::numeric_limits<TypeParam>::infinity());
    };
    std::size_t n = 0;
    for (box const empty : empty_boxes(full)) {
        shared_domain const cells(domain_of(empty), ++n, i, j);
        long const allocations = allocations_in([&] { cells.use(run_all); });
        // Ranks need memory to agree that there is nothing to do.
        EXPECT_TRUE(allocations == 0 || rank_count() > 1) << allocations << " allocations on " << empty;
        backend.wait();
        EXPECT_TRUE(is_untouched(out)) << empty;
    }
}

}  // namespace tests::regression::no_points
