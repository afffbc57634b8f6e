#include "backend/instruction_sets.hpp"

TEST(instruction_set, baseline) { tests::instruction_sets::expect_rounded_up<0>(); }
