// Closed columns under the cloud scheme. Water leaves them only at the ground, and their temperature is nudged.
#pragma once

#include "microphysics/arguments.hpp"
#include "microphysics/columns.hpp"
#include "microphysics/parameters.hpp"

#include <isotach/isotach.hpp>

#include <cstddef>
#include <vector>

namespace examples::microphysics {

using iso::dims::i;
inline constexpr iso::dimension<"array"> array;

inline constexpr double nudging_time = 6 * 3600;  // s

inline constexpr auto advance = [](auto now, auto forcing, auto tendency, auto dt) {
    return now + dt * (forcing + tendency);
};
inline constexpr auto nudge = [](auto t, auto target) { return (target - t) / nudging_time; };
inline constexpr auto gather_rain = [](auto fallen, auto flux, auto dt) { return fallen + dt * flux; };

/// Takes the forcing from `air`'s water, and returns the temperature to which its forcing would lead in the nudging
/// time.
inline std::vector<double> close_columns(columns& air) {
    std::vector<double> target;
    for (iso::index n = 0; n < air.levels; ++n)
        for (iso::index x = 0; x < air.count; ++x) {
            target.push_back(air(input::t, n, x) + (nudging_time * air(input::forcing + input::t, n, x)));
            for (int m = input::cover; m < input::forcing; ++m) air(input::forcing + m, n, x) = 0;
        }
    return target;
}

template <class Backend>
class model {
    template <class... Dims>
    using field = iso::field<double, typename Backend::memory_space, iso::domain<Dims...>>;
    using column = iso::dimension<"i">;
    using level = iso::dimension<"k">;

    auto make(char const* name, auto... ranges) const {
        return iso::make_field<double>(backend_, iso::domain{ranges...}, name);
    }

    /// Host values with the column fastest.
    auto level_view(auto* values, int extra) const {
        return iso::view(values, iso::domain{i.range(0, count_), k.range(0, levels_ + extra)}, {1, count_});
    }

    auto levels_of(auto& stack) const {
        return [&](int n, int extra) {
            return iso::view(iso::sliced(stack, array, n),
                             iso::domain{i.range(0, count_), k.range(0, levels_ + extra)});
        };
    }

    auto views() {
        return arguments_from(
            levels_of(in_), levels_of(out_),
            [&](int n) {
                return n == 0   ? iso::sliced(iso::sliced(in_, array, int{input::p_half}), k, levels_)
                       : n == 1 ? iso::sliced(iso::sliced(in_, array, input_count), k, 0)
                                : iso::sliced(iso::sliced(out_, array, output_count), k, 0);
            },
            iso::view(habits_));
    }

    Backend backend_;
    parameters<double> constants_;
    iso::index count_, levels_;
    /// The last array of each holds a surface field: the share of land, and the precipitation.
    field<column, level, iso::dimension<"array">> in_ =
        make("inputs", i.range(0, count_), k.range(0, levels_ + 1), array.range(0, input_count + 1));
    field<column, level, iso::dimension<"array">> out_ =
        make("outputs", i.range(0, count_), k.range(0, levels_ + 1), array.range(0, output_count + 1));
    field<column, level> target_ = make("target", i.range(0, count_), k.range(0, levels_));
    field<column> fallen_ = make("fallen", i.range(0, count_));
    field<iso::dimension<"kelvin">> habits_ = make("habits", kelvin.range(0, habit_count));

public:
    model(Backend backend, columns const& air, std::vector<double> const& target, parameters<double> const& constants)
        : backend_(backend), constants_(constants), count_(air.count), levels_(air.levels) {
        std::vector<double> const habits = habit_table();
        for (int n = 0; n < input_count; ++n)
            iso::copy(backend_, iso::into(levels_of(in_)(n, 1)), level_view(air.values.data() + air.place(n, 0, 0), 1));
        iso::copy(backend_, iso::into(views().surface.land), iso::view(air.land.data(), fallen_.bounds(), {1}));
        iso::copy(backend_, iso::into(target_), level_view(target.data(), 0));
        iso::copy(backend_, iso::into(habits_), iso::view(habits.data(), habits_.bounds(), {1}));
        iso::copy(backend_, iso::into(out_), 0.0);
        iso::copy(backend_, iso::into(fallen_), 0.0);
        backend_.wait();
    }

    /// Finds the tendencies and fluxes of the present state.
    void diagnose() { run_scheme(backend_, target_.bounds(), views(), constants_); }

    void step() {
        diagnose();
        auto const a = views();
        iso::run<advance>(backend_, target_.bounds(), iso::into(a.in.now), a.in.now, a.in.forcing, a.out.tendency,
                          constants_.dt);
        iso::run<nudge>(backend_, target_.bounds(), iso::into(a.in.forcing.t), a.in.now.t, target_);
        iso::run<gather_rain>(backend_, fallen_.bounds(), iso::into(fallen_), fallen_, a.precipitation, constants_.dt);
    }

    /// Overwrites `air` with the present state and forcing.
    void read_inputs(columns& air) {
        for (int n = 0; n < input::p; ++n)
            iso::copy(backend_, iso::into(level_view(air.values.data() + air.place(n, 0, 0), 0)), levels_of(in_)(n, 0));
        backend_.wait();
    }

    /// What the scheme last gave, in the layout of `plain_step`.
    [[nodiscard]] std::vector<double> outputs() const {
        std::vector<double> values(static_cast<std::size_t>(out_.bounds().size()));
        iso::copy(backend_, iso::into(iso::view(values.data(), out_.bounds(), {1, count_, count_ * (levels_ + 1)})),
                  out_);
        backend_.wait();
        return values;
    }

    /// The water that has reached the ground, in kg/m^2.
    [[nodiscard]] std::vector<double> fallen() const {
        std::vector<double> values(static_cast<std::size_t>(count_));
        iso::copy(backend_, iso::into(iso::view(values.data(), fallen_.bounds(), {1})), fallen_);
        backend_.wait();
        return values;
    }
};

}  // namespace examples::microphysics
