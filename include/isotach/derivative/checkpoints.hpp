// Griewank's binomial checkpointing: the order in which to advance, save and restore a state, so that a few checkpoints
// reverse many steps with the fewest steps repeated.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>
#include <vector>

namespace isotach::detail {

/// How far to advance from a checkpoint before taking the next, to reverse `steps` with `slots` of them, that one
/// included. With each step repeated at most t times, c checkpoints reverse C(c + t, c) steps.
constexpr std::int64_t steps_to_checkpoint(std::int64_t steps, std::int64_t slots) {
    auto const c = static_cast<double>(slots);
    double most = 1;      // C(c + t - 1, c)
    double one_less = 1;  // C(c + t - 2, c - 1)
    for (std::int64_t t = 1; most * (c + static_cast<double>(t)) < static_cast<double>(steps) * static_cast<double>(t);
         ++t) {
        most = most * (c + static_cast<double>(t)) / static_cast<double>(t);
        one_less = one_less * (c + static_cast<double>(t - 1)) / static_cast<double>(t);
    }
    return max_of<std::int64_t>(min_of(static_cast<std::int64_t>(most), steps - static_cast<std::int64_t>(one_less)),
                                1);
}

/// `model` has the state before step 0, which is also in its slot 0. It takes `save(slot)`, `restore(slot)`,
/// `advance(n)`, and `reverse(n)`, which comes with the state before step `n` and spoils it.
template <class Model>
void reverse_with_checkpoints(std::int64_t steps, std::int64_t slots, Model& model) {
    std::vector<std::int64_t> saved{0};  // The step that each slot comes before.
    std::int64_t next = 0;               // That the state comes before.
    for (std::int64_t end = steps; end > 0;) {
        auto const used = static_cast<std::int64_t>(saved.size());
        std::int64_t const first = saved.back();
        if (next != first) model.restore(used - 1);
        std::int64_t const stop =
            used == slots || end - first == 1 ? end - 1 : first + steps_to_checkpoint(end - first, slots - used + 1);
        for (next = first; next < stop; ++next) model.advance(next);
        if (stop < end - 1) {
            model.save(used);
            saved.push_back(stop);
            continue;
        }
        model.reverse(--end);
        next = -1;
        if (end == first) saved.pop_back();
    }
}

}  // namespace isotach::detail
