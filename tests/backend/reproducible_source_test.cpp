#define SOURCE 2
#include "backend/sources.hpp"

TEST(source, reproducible_keeps_its_own_stencils_and_mode) {
    tests::sources::expect_own_stencils(isotach::naive{});
    tests::sources::expect_own_stencils(isotach::openmp{});
}
