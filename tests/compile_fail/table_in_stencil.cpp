// the_stencil_defined_on_line_9_reads_a_namespace_scope_table
// Only under nvcc, whose assembler knows no line.
#include "misuse.hpp"

inline constexpr double weights[] = {0.25, 0.75};

// Left alone, nvcc makes this a kernel that writes nothing.
// clang-format off
inline constexpr iso::stencil wrong = [](auto u) { auto sum = u(); for (double w : weights) sum *= w; return sum; };
// clang-format on

void misuse(real_row& to, real_row const& from) { run_on_row<wrong>(to, from); }
