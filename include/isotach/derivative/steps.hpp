// `reverse_steps`: the adjoint of many time steps, from the step as ordinary host code.
#pragma once

#include <isotach/derivative/checkpoints.hpp>
#include <isotach/derivative/taping.hpp>

#include <cstdint>
#include <limits>
#include <utility>
#include <vector>

namespace isotach {

struct time_window {
    std::int64_t steps = 0;
    index memory = 0;       // In bytes, for checkpoints and for `step_memory`.
    index step_memory = 0;  // For the fields that a step overwrites. With 0, it is what the first step takes.
    bool checked = true;    // Whether a step is refused that changes the state other than through its backend.
};

/// What a reversal took.
struct reversal {
    std::int64_t checkpoints = 0, forward_steps = 0;
    index bytes = 0;
};

namespace detail {

template <class Member>
using fits_state = std::bool_constant<is_field<Member> || number<Member>>;

/// The model of `reverse_with_checkpoints`.
template <class Backend, class State, class Step, class Seed>
class step_reverser {
public:
    tape<Backend> written;
    reversal done;

    step_reverser(Backend const& executor, tape_ranks const& ranks, State& state, State& gradient, Step const& step,
                  Seed const& seed, call_site site)
        : written(executor, ranks, site),
          executor_(executor),
          state_(state),
          gradient_(gradient),
          step_(step),
          seed_(seed),
          site_(site) {
        for_each_field(state, [&](auto const& data) { state_bytes_ += bytes_of(data); });
        isotach::map([&](auto const& own, auto const& other) { require_alike(own, other); }, state, gradient);
    }

    /// Returns the number of slots that the memory of every rank has room for.
    std::int64_t start(time_window const& asked) {
        std::int64_t slots = count_slots(asked, asked.step_memory);
        is_checked_ = asked.checked;
        save(0);
        step_bytes_ = asked.step_memory;
        if (step_bytes_ == 0 && asked.steps > 0) {
            step_bytes_ = std::numeric_limits<index>::max();
            record(0);
            restore(0);
            slots = count_slots(asked, step_bytes_ = written.bytes());
        }
        for_each_field(gradient_, [&]<class Field>(Field& data) {
            isotach::copy(executor_, into<Field&>(data, site_), element_in<Field>{});
        });
        return slots;
    }

    void finish() {
        restore(0);
        seed_(std::int64_t{0});
        done.checkpoints = static_cast<std::int64_t>(slots_.size());
        done.bytes = done.checkpoints * state_bytes_ + written.bytes();
        wait_on(executor_, site_);
    }

    void save(std::int64_t slot) {
        if (static_cast<std::size_t>(slot) == slots_.size())
            slots_.push_back(isotach::map(
                [&]<class Member>(Member const& own) {
                    if constexpr (number<Member>)
                        return own;
                    else
                        return Member(
                            isotach::make_field<element_in<Member>>(executor_, own.bounds(), "checkpoint", site_));
                },
                state_));
        assign(slots_[slot], state_);
    }

    void restore(std::int64_t slot) { assign(state_, slots_[slot]); }

    void advance(std::int64_t n) {
        step_(executor_, n);
        ++done.forward_steps;
    }

    void reverse(std::int64_t n) {
        record(n);
        // A step may have swapped its fields. `from[m]` is the place at its start of the one that is now at `m`.
        std::vector<int> from;
        std::vector<void*> gradients;
        isotach::map(
            [&]<class Member>([[maybe_unused]] Member const& own, [[maybe_unused]] Member& gradient) {
                if constexpr (!number<Member>) {
                    int const place =
                        own.bounds().empty() ? static_cast<int>(from.size()) : written.find_exactly(addresses_of(own));
                    if (place == written.among_constants)
                        refuse(site_, "a step that is reversed can swap the fields of its state, but not replace one");
                    require_alike(own, gradient);
                    written.set_gradient(place, addresses_of(gradient));
                    from.push_back(place), gradients.push_back(&gradient);
                }
            },
            state_, gradient_);
        seed_(n + 1);
        written.reverse();
        int place = 0;
        for_each_field(gradient_, [&]<class Field>(Field& gradient) {
            for (int other = from[place]; other != place; other = from[place]) {
                std::swap(gradient, *static_cast<Field*>(gradients[other]));
                std::swap(from[place], from[other]);
            }
            ++place;
        });
    }

private:
    void record(std::int64_t n) {
        written.start(step_bytes_, is_checked_);
        for_each_field(state_, [&](auto& data) { written.add_field(data); });
        step_(taping<Backend>{&written}, n);
        written.require_unchanged();
        ++done.forward_steps;
    }

    template <class To, class From>
    void assign(To& to, From const& from) const {
        isotach::map(
            [&]<class Member>(Member& own, Member const& other) {
                require_alike(own, other);
                if constexpr (number<Member>)
                    own = other;
                else
                    isotach::copy(executor_, into<Member&>(own, site_), other);
            },
            to, from);
    }

    template <class Member>
    void require_alike([[maybe_unused]] Member const& own, [[maybe_unused]] Member const& other) const {
        if constexpr (!number<Member>) {
            if (!(own.bounds() == other.bounds()))
                refuse(site_, "a state, in every step, and its gradient need the same bounds, which differ for \"%s\"",
                       own.name());
            if (&own == &other) refuse(site_, "a state cannot be its own gradient");
        }
    }

    std::int64_t count_slots(time_window const& asked, index step_bytes) const {
        return written.ranks.least([&] {
            require_room(asked, step_bytes);
            return (asked.memory - step_bytes) / max_of<index>(state_bytes_, 1);
        });
    }

    void require_room(time_window const& asked, index step_bytes) const {
        if (asked.steps < 0 || step_bytes < 0) refuse(site_, "a window's steps and memory cannot be negative");
        if (asked.memory < state_bytes_ + step_bytes)
            refuse(site_,
                   "to reverse steps takes at least %lld bytes for a checkpoint and %lld within a step, but the window "
                   "has %lld",
                   static_cast<long long>(state_bytes_), static_cast<long long>(step_bytes),
                   static_cast<long long>(asked.memory));
    }

    Backend const& executor_;
    State& state_;
    State& gradient_;
    Step const& step_;
    Seed const& seed_;
    call_site site_;
    index state_bytes_ = 0, step_bytes_ = 0;
    bool is_checked_ = true;
    std::vector<State> slots_;
};

template <class Backend, class State, class Step, class Seed, class... Constants>
reversal reverse_window(Backend const& executor, tape_ranks const& ranks, time_window const& steps, State& state,
                        into<State&>& gradient, Step const& step, Seed const& seed, Constants const&... constants) {
    constexpr bool is_state = mp::mp_all_of<components_of<State>, fits_state>::value;
    static_assert(is_state, "isotach: a state is an owning field, or a bundle or an array of such and of numbers");
    if constexpr (is_state) {
        auto& output = internals_of(gradient);
        step_reverser model(executor, ranks, state, output.template output<0>(), step, seed, output.site);
        (for_each_field(constants, [&](auto const& data) { model.written.add_constant(data); }), ...);
        reverse_with_checkpoints(steps.steps, model.start(steps), model);
        model.finish();
        return model.done;
    } else {
        return {};
    }
}

}  // namespace detail

/// Gives `gradient` the derivative of a cost by the initial `state`. `step(backend, n)` takes the state through step
/// `n`. `seed(n)` is called from `n = steps` down to 0, with the state after `n` steps, and adds the cost's derivative
/// by that state to `gradient`. The step may read `constants`. At the end, the state is the initial one again.
template <backend Backend, class State, class Step, class Seed, class... Constants>
reversal reverse_steps(Backend const& executor, time_window const& steps, State& state, into<State&> gradient,
                       Step const& step, Seed const& seed, Constants const&... constants) {
    return detail::reverse_window(executor, detail::tape_ranks{}, steps, state, gradient, step, seed, constants...);
}

}  // namespace isotach
