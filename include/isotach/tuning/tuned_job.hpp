// One job on a tuned backend: its candidates as hinted backends, and the run of the one that the tuner chooses.
// Only candidates with distinct plans are compiled.
#pragma once

#include <isotach/kernel/hinted.hpp>
#include <isotach/tuning/program_key.hpp>
#include <isotach/tuning/trials.hpp>
#include <isotach/tuning/tuner.hpp>

#include <cstddef>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// `Placement` is a place in `placement_words`.
template <std::size_t Placement, class Backend>
auto candidate_backend(Backend const& executor, tile_size tile) {
    if constexpr (Placement == 0)
        return isotach::hinted(executor, tile);
    else if constexpr (Placement == 1)
        return isotach::hinted(executor, isotach::windowed<>, tile);
    else if constexpr (Placement == 2)
        return isotach::hinted(executor, isotach::inlined<>, tile);
    else
        return isotach::hinted(executor, isotach::stored<>, tile);
}

template <class Backend, class Job, std::size_t... Placement>
constexpr plan_list plans_of(std::index_sequence<Placement...>) {
    return {plan_for<decltype(candidate_backend<Placement>(std::declval<Backend const&>(), {})), Job>::fusion
                .fingerprint()...};
}

/// `Target` is `cpu_target` or `gpu_target`.
template <class Target, class Backend, class Job>
class tuned_job {
    static constexpr plan_list plans = plans_of<Backend, Job>(std::make_index_sequence<placement_words.size()>{});

public:
    tuned_job(Backend const& executor, Job const& work) : executor_(executor), work_(work) {}

    void run(tuner& shared) const {
        run_key key{program(), Target::processor(executor_, work_.site), {}, plans};
        for (int axis = 0; axis < Job::rank; ++axis) key.size[axis] = work_.bounds().size(axis);
        auto const known = shared.remembered(key);
        run_as(known ? *known : choose(shared, key));
    }

private:
    /// The caller's own hints change the trials, and so make another program.
    std::uint64_t program() const {
        key_hash hash = program_key(work_);
        if constexpr (!std::is_same_v<hints_of<Backend, typename Job::hints>, hint_list<>>)
            for (std::uint64_t const plan : plans) hash.add(plan);
        if (work_.tile.columns != 0 || work_.tile.rows != 0) hash.add(work_.tile.columns, work_.tile.rows);
        return hash.value;
    }

    [[gnu::cold]] tuning_choice choose(tuner& shared, run_key const& key) const {
        run_description const described{std::string(program_name<Job>()), Target::name(key.processor, work_),
                                        Target::tiles, Target::takes};
        if (!Target::can_time(executor_, work_.site)) return shared.settle_for_capture(key, described);
        return shared.settle(key, described, [&](std::vector<tuning_choice> const& candidates) {
            return hold_trials(executor_, work_, candidates.size(), [&](std::size_t n) { run_as(candidates[n]); });
        });
    }

    void run_as(tuning_choice const& choice) const {
        [&]<std::size_t... Placement>(std::index_sequence<Placement...>) {
            (run_if<Placement>(choice), ...);
        }(std::make_index_sequence<placement_words.size()>{});
    }

    template <std::size_t Placement>
    void run_if([[maybe_unused]] tuning_choice const& choice) const {
        if constexpr (first_alike(plans, Placement) == Placement) {
            if (choice.placement != Placement) return;
            auto const candidate = candidate_backend<Placement>(executor_, choice.tile);
            backend_traits<std::remove_const_t<decltype(candidate)>>::run(candidate, work_);
        }
    }

    Backend const& executor_;
    Job const& work_;
};

}  // namespace isotach::detail
