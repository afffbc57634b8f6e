// Moist columns over a hill, which cool as if they were lifted, and rain out.
#pragma once

#include "column_physics/physics.hpp"

#include <isotach/isotach.hpp>

#include <cmath>

namespace examples::column_physics {

inline constexpr double time_step = 120;       // s
inline constexpr double top_pressure = 2e4;    // Pa
inline constexpr double plain_pressure = 1e5;  // Pa, at the ground far from the hill

/// Levels of equal mass, at 80% humidity. The hill's top is to cool by 12 K, and the plain hardly at all.
inline constexpr auto start =
    iso::column(k, [] ISOTACH_HOST_DEVICE(auto levels, auto p, auto mass, auto t, auto target, auto q, auto ground,
                                          auto substeps, auto table, auto x, auto y, auto size) {
        double const east = (x() + 0.5) / size() - 0.5;
        double const north = (y() + 0.5) / size() - 0.4;
        double const hill = iso::exp(-12 * east * east - 8 * north * north);
        double const depth = (plain_pressure - 15000 * hill - top_pressure) / levels.size();
        for (int n : p.indices(k)) p[n] = top_pressure + n * depth;
        for (int n : levels) {
            double const middle = p[n] + depth / 2;
            mass[n] = depth / gravity;
            t[n] = 300 * iso::pow(middle / plain_pressure, 0.19);
            target[n] = t[n] - 12 * hill;
            for (int s : q.indices(species)) q.at(k, n)[s] = 0;
            q.at(k, n)[vapour] = 0.8 * 0.622 * table[iso::cast<int>(t[n])] / middle;
        }
        ground() = 0;
        substeps() = 0;
    });

inline constexpr auto water_mass = [](auto q, auto mass) { return q * mass; };

template <class Backend>
class model {
    template <class T, class... Dims>
    using field = iso::field<T, typename Backend::memory_space, iso::domain<Dims...>>;
    template <class T, class... Dims>
    using columns_of = field<T, iso::dimension<"i">, iso::dimension<"j">, Dims...>;
    using level = iso::dimension<"k">;

    template <class T = double>
    auto make(char const* name, auto... ranges) const {
        return iso::make_field<T>(backend_, iso::domain{i.range(0, size_), j.range(0, size_), ranges...}, name);
    }

    Backend backend_;
    iso::index size_, levels_;
    field<double, iso::dimension<"kelvin">> table_ =
        iso::make_field<double>(backend_, iso::domain{kelvin.range(150, 330)}, "table");

public:
    columns_of<double, level> p = make("pressure", k.range(0, levels_ + 1));
    columns_of<double, level> mass = make("mass", k.range(0, levels_));
    columns_of<double, level> t = make("temperature", k.range(0, levels_));
    columns_of<double, level> target = make("target", k.range(0, levels_));
    columns_of<double, level, iso::dimension<"species">> q =
        make("water", k.range(0, levels_), species.range(0, species_count));
    columns_of<double> ground = make("ground");        ///< The rain that has landed, in kg/m^2.
    columns_of<int> substeps = make<int>("substeps");  ///< Of the last step's fall.

    model(Backend backend, iso::index size, iso::index levels) : backend_(backend), size_(size), levels_(levels) {
        iso::run<saturation_pressure>(backend_, table_.bounds(), iso::into(table_), iso::position(kelvin));
        iso::run<start>(backend_, t.bounds(), iso::into(p, mass, t, target, q, ground, substeps), table_,
                        iso::position(i), iso::position(j), size);
    }

    void step() {
        iso::run<condense>(backend_, t.bounds(), iso::into(t, q), target, p, table_, time_step);
        iso::run<fall>(backend_, t.bounds(), iso::into(q, ground, substeps), t, p, mass, time_step,
                       iso::scratch<double>());
        iso::run<diffuse>(backend_, q.bounds(), iso::into(q), q, mass, time_step);
    }

    /// In the air and on the ground, in kg/m^2 summed over the columns.
    [[nodiscard]] double total_water() const {
        return iso::reduce<water_mass>(backend_, q.bounds(), iso::op::exact_sum, q, mass) +
               iso::reduce(backend_, ground.bounds(), iso::op::exact_sum, ground);
    }

    /// The water in each column's air, in kg/m^2.
    [[nodiscard]] auto water_path() const {
        auto path = make("path");
        iso::reduce<water_mass>(backend_, q.bounds(), iso::into(path), iso::op::exact_sum, q, mass);
        return path;
    }

    /// The same water, in layers of constant pressure from 0 Pa down.
    [[nodiscard]] auto water_in_layers() const {
        auto layers = make("layers", layer.range(0, std::lround(plain_pressure / layer_depth) + 1));
        iso::run<remap>(backend_, t.bounds(), iso::into(layers), q, p);
        return layers;
    }
};

}  // namespace examples::column_physics
