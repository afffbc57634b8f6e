// does not take this number of inputs
#include "misuse.hpp"

inline constexpr iso::stencil wrong = [](auto a, auto b) { return a() + b(); };

void misuse(double* to, double const* from) { run_on_row<wrong>(to, from); }
