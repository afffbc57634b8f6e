// calling a __host__ function("on_host
// Only under nvcc.
#include "misuse.hpp"

double on_host(double x);

inline constexpr auto wrong = [] ISOTACH_HOST_DEVICE(auto a, auto b) {
    return on_host(a) + b;  // <-
};

double misuse(real_row const& u) { return iso::reduce<twice>(backend{}, row, iso::op::fold<wrong>(0.0), u); }
