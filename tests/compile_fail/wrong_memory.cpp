// not in the backend's memory space
#include "misuse.hpp"

void misuse(double* to, double const* from) { run_on_row<twice, double, iso::device_memory>(to, from); }
