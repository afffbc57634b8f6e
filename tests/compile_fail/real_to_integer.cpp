// a real is stored to an integer
#include "misuse.hpp"

void misuse(int* to, double const* from) { run_on_row<twice>(to, from); }
