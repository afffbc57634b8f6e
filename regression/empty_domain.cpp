// Diffusion on a domain without points, as on a rank that owns no columns.
#include "diffusion.hpp"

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

BACKEND_SUITE(empty_domain);

TYPED_TEST(empty_domain, float_fields) { expect_nothing_written<float>(TypeParam{}); }
TYPED_TEST(empty_domain, double_fields) { expect_nothing_written<double>(TypeParam{}); }

}  // namespace tests::regression::no_points
