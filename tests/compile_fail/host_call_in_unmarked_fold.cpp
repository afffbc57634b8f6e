// mark_its_combiner_and_helpers_ISOTACH_HOST_DEVICE
// Only under nvcc, whose assembler knows no line.
#include "misuse.hpp"

double on_host(double x);

inline constexpr auto wrong = [](auto a, auto b) { return on_host(a) + b; };

double misuse(real_row const& u) { return iso::reduce<twice>(backend{}, row, iso::op::fold<wrong>(0.0), u); }
