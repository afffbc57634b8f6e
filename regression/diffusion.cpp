// Horizontal diffusion, in each precision on both fields and views.
#include "diffusion.hpp"

namespace tests::regression::limited_diffusion {

PROBLEM(diffusion);

TYPED_TEST(diffusion, fields) { expect_on_fields<problem, TypeParam>(); }
TYPED_TEST(diffusion, views) { expect_on_views<problem, TypeParam>(); }

}  // namespace tests::regression::limited_diffusion
