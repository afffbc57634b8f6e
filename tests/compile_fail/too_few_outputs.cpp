// one output for each result
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto u) { return iso::tuple(u(), -u()); };

void misuse(double* to, double const* from) { run_on_row<wrong>(to, from); }
