// A step of the shallow-water example on a square: one run and a periodic fill.
#pragma once

#include "harness/array.hpp"
#include "shallow_water/model.hpp"

namespace perftests::plans {

inline constexpr auto const& program = examples::shallow_water::advance;

template <class Backend>
struct problem : examples::shallow_water::model<Backend> {
    problem(Backend executor, shape size)
        : examples::shallow_water::model<Backend>(executor, examples::rectangle(size.ni, size.ni)) {}
};

}  // namespace perftests::plans
