// narrower than the program
#include "misuse.hpp"

inline constexpr auto plus = [] ISOTACH_HOST_DEVICE(auto a, auto b) { return a + b; };

float misuse(real_row const& from) {
    return iso::reduce<twice>(backend{}, row, iso::op::fold<plus>(0.0F), from);  // <-
}
