// each column needs elements of its own
#include "misuse.hpp"

inline constexpr auto clear = iso::column(j, [] ISOTACH_HOST_DEVICE(auto, auto total) { total() = 0; });

void misuse(double* total) {
    auto const one = iso::view(total, iso::domain{}, {});
    iso::run<clear>(backend{}, iso::domain{i.range(0, 8), j.range(0, 8)}, iso::into(one));  // <-
}
