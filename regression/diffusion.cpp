// Horizontal diffusion, in each precision on both fields and views.
#include "diffusion.hpp"

namespace tests::regression::limited_diffusion {

BACKEND_SUITE(diffusion);

TYPED_TEST(diffusion, float_fields) { expect_on_fields<problem, float, TypeParam>(); }
TYPED_TEST(diffusion, double_fields) { expect_on_fields<problem, double, TypeParam>(); }
TYPED_TEST(diffusion, float_views) { expect_on_views<problem, float, TypeParam>(); }
TYPED_TEST(diffusion, double_views) { expect_on_views<problem, double, TypeParam>(); }

}  // namespace tests::regression::limited_diffusion
