// What derivatives cost: a program, its tangent and its adjoint take turns. The last two must pass the dot-product
// test.
#pragma once

#include <functional>
#include <iostream>
#include <string>

#include "harness/turns.hpp"

namespace perftests {

using call = std::function<void()>;

/// `error` is called after the two derivatives have run.
inline bool compare(std::string const& name, call const& forward, call const& tangent, call const& adjoint,
                    std::function<double()> const& error) {
    forward(), tangent(), adjoint();
    bool const passes = error() < 1e-10;
    if (!passes) std::cerr << name << " fails the dot-product test, by " << error() << '\n';
    for (int round = 0; round < 7; ++round) {
        register_time("derivatives", name + "/forward", round, forward);
        register_time("derivatives", name + "/tangent", round, tangent);
        register_time("derivatives", name + "/adjoint", round, adjoint);
    }
    return passes;
}

/// Each returns whether its derivatives pass.
bool time_grids();
bool time_nabla();
bool time_cloud_scheme();

}  // namespace perftests
