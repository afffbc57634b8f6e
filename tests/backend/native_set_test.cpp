#include "backend/instruction_sets.hpp"

TEST(instruction_set, native) { tests::instruction_sets::expect_rounded_up<1>(); }
