// an output must be writable
#include "misuse.hpp"

void misuse(double const* to, double const* from) { run_on_row<twice>(to, from); }
