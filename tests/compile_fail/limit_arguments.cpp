// at most 512 inputs and 128 outputs
#include "misuse.hpp"

inline constexpr iso::stencil total = [](auto... u) { return (u() + ...); };

template <int... N>
void add_up(real_row& to, std::integer_sequence<int, N...>) {
    iso::run<total>(backend{}, row, iso::into(to), N...);  // <-
}

void misuse(real_row& to) { add_up(to, std::make_integer_sequence<int, 513>{}); }
