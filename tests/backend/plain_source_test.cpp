#define SOURCE 1
#include "backend/sources.hpp"

TEST(source, plain_keeps_its_own_stencils_and_mode) {
    tests::sources::expect_own_stencils(isotach::naive{});
    tests::sources::expect_own_stencils(isotach::openmp{});
}
