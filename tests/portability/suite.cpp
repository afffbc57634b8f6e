// A short, varied set of the tests, which scripts/portability.sh builds with other compilers and for other processors.
// NOLINTBEGIN(bugprone-suspicious-include)
#include "backend/layout_test.cpp"
#include "dispatch/exact_sum_test.cpp"
#include "language/blocks_test.cpp"
#include "language/maths_test.cpp"
#include "language/narrowing_test.cpp"
#include "mesh/ranges_test.cpp"
// NOLINTEND(bugprone-suspicious-include)
