// Splitting work into launches that each stay within a time budget. Nothing tells how long a kernel takes, so the first
// parts are small and timed. This is plain code, which also runs without a GPU.
#pragma once

#include <isotach/core/box.hpp>

namespace isotach::detail {

/// CUDA tells whether there is a watchdog, but not its limit. The shortest known one is about 2 s, on Windows.
inline constexpr double watchdog_budget = 1;

struct paced_work {
    index units;
    index min_part;  // Fewer units than this take no less time.
    double weight;   // Of a unit, in proportion to its time; 0 if one run's times say nothing about the next.
};

/// Covers the units in order with calls of `timed(first, count)`, which waits and returns the seconds, or with one of
/// `whole()`. `rate` keeps the seconds for a weight of 1 between runs, and starts as 0.
template <class Whole, class Timed>
void pace(paced_work work, double budget, double& rate, Whole const& whole, Timed const& timed) {
    // Parts aim well below the budget and grow gradually, since later units may cost more than earlier ones.
    constexpr int margin = 4;
    double const aim = budget / margin;
    double each = rate * work.weight;
    if (work.units <= work.min_part || (each > 0 && each * static_cast<double>(work.units) <= aim)) return whole();

    index most = each > 0 ? work.units : work.min_part;
    for (index first = 0, count = 0; first < work.units; first += count) {
        index const wanted = each * static_cast<double>(most) > aim ? static_cast<index>(aim / each) : most;
        count = min_of(max_of(wanted, work.min_part), work.units - first);
        double const seconds = timed(first, count);
        // A short last part is mostly overhead.
        if (first == 0 || margin * count >= wanted) each = seconds / static_cast<double>(count);
        most = margin * count;
    }
    if (work.weight > 0) rate = each / work.weight;
}

}  // namespace isotach::detail
