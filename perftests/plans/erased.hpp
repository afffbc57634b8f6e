// What passes between the translation units of a sweep: one sets a problem up, others each compile a few plans for it,
// and main.cpp checks and times those plans without knowing a type of the library.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "harness/array.hpp"

namespace perftests::plans {

struct tile {
    int width = 0;
    int rows = 0;
};

/// One run of the problem's program, with its arguments bound.
struct bound_run {
    void const* job;
    shape size;
    bool in_place;
    std::vector<std::variant<array_ref<float>, array_ref<double>>> outputs;
};

using plan = void (*)(void const* job, tile);

/// By the name of the hint.
inline std::map<std::string, plan>& compiled_plans() {
    static std::map<std::string, plan> all;
    return all;
}

/// Costs are the planner's, for one point.
struct surveyed_plan {
    struct kernel {
        double bytes;
        double arithmetic;
    };

    std::string hint;
    std::uint64_t fingerprint;
    std::string placements;
    double predicted_cost;
    std::vector<kernel> kernels;
};

/// What every hint would give. It is filled before `main` starts, and needs neither a kernel nor a device.
inline std::vector<surveyed_plan>& survey() {
    static std::vector<surveyed_plan> all;
    return all;
}

using run_handler = std::function<void(bound_run const&)>;

/// Returns a whole step of the problem, which leaves each run of its program to `handler`.
std::function<void()> set_up(shape size, run_handler const& handler);

}  // namespace perftests::plans
