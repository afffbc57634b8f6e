// What the copies of a tuned backend share: the file, and the choice for each run that they have met. It knows no
// program's type, so it is compiled once.
#pragma once

#include <isotach/core/dimension.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/language/hints.hpp>
#include <isotach/tuning/store.hpp>
#include <isotach/tuning/timed_trials.hpp>

#include <algorithm>
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace isotach::detail {

/// The hints that candidates force on all stages, by their words in a file. Earlier ones win ties.
inline constexpr std::array<char const*, 4> placement_words{"default", "windowed", "inlined", "stored"};

/// The fingerprint of the plan that each of them gives.
using plan_list = std::array<std::uint64_t, placement_words.size()>;

/// The first placement that gives the same plan. Only such are compiled.
constexpr std::size_t first_alike(plan_list const& plans, std::size_t placement) {
    std::size_t first = 0;
    while (plans[first] != plans[placement]) ++first;
    return first;
}

/// As it starts, it is the default plan.
struct tuning_choice {
    std::size_t placement = 0;
    tile_size tile{};
};

/// A `tuning_key` that needs no allocation. `processor` is a count of threads or the number of a GPU.
struct run_key {
    std::uint64_t program;
    int processor;
    std::array<index, max_dimensions> size;  // Ends with zeros.
    plan_list plans;                         // A choice holds only for jobs that compile the same candidates.

    friend auto operator<=>(run_key const&, run_key const&) = default;
};

struct run_description {
    std::string name, device;
    std::span<tile_size const> tiles;  // To try, besides the library's own.
    bool (*takes)(tile_size);          // Whether the device can run a tile that a file gives.
};

class tuner {
public:
    /// Times the candidates, and leaves the run's arguments ready for the run.
    using trials = std::function<trial_result(std::vector<tuning_choice> const&)>;

    explicit tuner(std::string path) : store_(std::move(path)) {}

    /// Waits for no trials, and allocates nothing.
    std::optional<tuning_choice> remembered(run_key const& key) const {
        std::scoped_lock const lock(memory_);
        auto const found = choices_.find(key);
        return found != choices_.end() ? std::optional(found->second) : std::nullopt;
    }

    /// Threads take turns, since one's trials would disturb another's.
    tuning_choice settle(run_key const& key, run_description const& run, trials const& hold) {
        std::scoped_lock const lock(turn_);
        if (auto const choice = known(key, run)) return *choice;
        std::vector<tuning_choice> const candidates = candidates_for(key, run);
        trial_result result{};
        try {
            result = hold(candidates);
        } catch (out_of_memory const& shortage) {
            remark(run.name + " is not tuned, and gets the default plan: " + shortage.what());
            return remember(key, {});
        }
        auto const [placement, tile] = candidates[result.winner];
        tuning_entry const entry{
            in_file(key, run), placement_words[placement], {tile.columns, tile.rows}, key.plans[placement]};
        tuning_entry const agreed = store_.add(entry, {run.name, result.seconds, result.default_seconds});
        return remember(key, choice_in(agreed, key, run));
    }

    /// Holds no trials, and leaves them to a later run.
    tuning_choice settle_for_capture(run_key const& key, run_description const& run) {
        std::scoped_lock const lock(turn_);
        if (auto const choice = known(key, run)) return *choice;
        if (!std::exchange(has_captured_untuned_, true))
            remark(run.name + " has no entry in the tuning file \"" + store_.path() +
                   "\", so the CUDA graph gets the default plan; run each program once before the capture");
        return {};
    }

private:
    /// What a run takes without trials, if anything.
    std::optional<tuning_choice> known(run_key const& key, run_description const& run) {
        if (auto const choice = remembered(key)) return choice;
        if (auto const entry = store_.find(in_file(key, run))) return remember(key, choice_in(*entry, key, run));
        return store_.is_usable() ? std::nullopt : std::optional(remember(key, {}));
    }

    /// The default comes first.
    static std::vector<tuning_choice> candidates_for(run_key const& key, run_description const& run) {
        std::vector<tuning_choice> all;
        for (std::size_t placement = 0; placement < key.plans.size(); ++placement) {
            if (first_alike(key.plans, placement) != placement) continue;
            all.push_back({placement, {}});
            for (tile_size const tile : run.tiles) all.push_back({placement, tile});
        }
        return all;
    }

    static tuning_key in_file(run_key const& key, run_description const& run) {
        return {key.program, run.device, {key.size.begin(), std::find(key.size.begin(), key.size.end(), 0)}};
    }

    tuning_choice choice_in(tuning_entry const& entry, run_key const& key, run_description const& run) {
        tile_size const tile{entry.tile[0], entry.tile[1]};
        for (std::size_t n = 0; n < placement_words.size(); ++n)
            if (entry.placement == placement_words[n] && key.plans[n] == entry.plan && run.takes(tile))
                return {first_alike(key.plans, n), tile};
        store_.report_stale(run.name + " (" + hexadecimal(entry.key.program) + ")");
        return {};
    }

    tuning_choice remember(run_key const& key, tuning_choice choice) {
        std::scoped_lock const lock(memory_);
        return choices_[key] = choice;
    }

    std::mutex turn_;
    tuning_store store_;
    bool has_captured_untuned_ = false;
    mutable std::mutex memory_;
    std::map<run_key, tuning_choice> choices_;
};

}  // namespace isotach::detail
