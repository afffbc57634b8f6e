// What the copies of a tuned backend share: the file, and the choice for each run that they have met. It knows no
// program's type, so it is compiled once.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/tuning/contest.hpp>
#include <isotach/tuning/store.hpp>

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail {

/// The hints that candidates force on all stages, by their words in a file. Earlier ones win ties.
inline constexpr std::array<char const*, 4> placement_words{"default", "windowed", "inlined", "stored"};

/// The fingerprint of the plan that each of them gives, if that is a candidate.
using plan_list = std::array<std::optional<std::uint64_t>, placement_words.size()>;

/// The first placement that gives the same plan. Only such are compiled.
constexpr std::size_t first_alike(plan_list const& plans, std::size_t placement) {
    std::size_t first = 0;
    while (plans[placement] && plans[first] != plans[placement]) ++first;
    return first;
}

/// As it starts, it is the default plan.
struct tuning_choice {
    std::size_t placement = 0;
    std::array<int, 2> tile{};
};

/// A `tuning_key` that needs no allocation. `processor` is a count of threads or the number of a GPU.
struct run_key {
    std::uint64_t program;
    int processor;
    std::array<index, most_dimensions> size;  // Ends with zeros.

    friend auto operator<=>(run_key const&, run_key const&) = default;
};

struct run_description {
    std::string name, device;
    plan_list plans;
};

class tuner {
public:
    /// Times the candidates, and leaves the run's arguments ready for the run.
    using trials = std::function<contest_result(std::vector<tuning_choice> const&)>;

    explicit tuner(std::string path) : store_(std::move(path)) {}

    /// Waits for no trials, and allocates nothing.
    std::optional<tuning_choice> remembered(run_key const& key) const {
        std::scoped_lock const lock(memory_);
        auto const found = choices_.find(key);
        return found != choices_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// What a run would take without trials, if anything.
    std::optional<tuning_choice> known(run_key const& key, run_description const& run) {
        std::scoped_lock const lock(turn_);
        if (auto const choice = remembered(key)) return choice;
        if (auto const entry = store_.find(in_file(key, run))) return remember(key, choice_in(*entry, run));
        return store_.is_usable() ? std::nullopt : std::optional(remember(key, {}));
    }

    /// Threads take turns, since one's trials would disturb another's.
    tuning_choice settle(run_key const& key, run_description const& run, std::vector<tuning_choice> const& candidates,
                         trials const& hold) {
        std::scoped_lock const lock(turn_);
        if (auto const choice = known(key, run)) return *choice;
        contest_result result{};
        try {
            result = hold(candidates);
        } catch (out_of_memory const& shortage) {
            remark(run.name + " is not tuned, and gets the default plan: " + shortage.what());
            return remember(key, {});
        }
        auto const [placement, tile] = candidates[result.winner];
        tuning_entry const entry{in_file(key, run), placement_words[placement], tile, run.plans[placement].value_or(0)};
        return remember(key, choice_in(store_.add(entry, {run.name, result.seconds, result.default_seconds}), run));
    }

private:
    static tuning_key in_file(run_key const& key, run_description const& run) {
        return {key.program, run.device, {key.size.begin(), std::find(key.size.begin(), key.size.end(), 0)}};
    }

    tuning_choice choice_in(tuning_entry const& entry, run_description const& run) {
        for (std::size_t n = 0; n < placement_words.size(); ++n)
            if (entry.placement == placement_words[n] && run.plans[n] == entry.plan)
                return {first_alike(run.plans, n), entry.tile};
        store_.report_stale(run.name + " (" + hexadecimal(entry.key.program) + ")");
        return {};
    }

    tuning_choice remember(run_key const& key, tuning_choice choice) {
        std::scoped_lock const lock(memory_);
        return choices_[key] = choice;
    }

    std::recursive_mutex turn_;
    tuning_store store_;
    mutable std::mutex memory_;
    std::map<run_key, tuning_choice> choices_;
};

}  // namespace isotach::detail
