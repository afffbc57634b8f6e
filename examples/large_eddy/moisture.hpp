// Heat and water in the large-eddy model: a warm bubble in a moist atmosphere, under the cloud scheme of the
// microphysics example.
#pragma once

#include "large_eddy/model.hpp"
#include "microphysics/arguments.hpp"
#include "microphysics/columns.hpp"

#include <isotach/isotach.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <numbers>
#include <utility>
#include <vector>

namespace examples::large_eddy {

namespace scheme = examples::microphysics;

inline constexpr double cloud_box = 12000;  // m, along each side
inline constexpr double gravity = 9.80665, heat_capacity = 1004.7, gas_constant = 287.06;

/// The atmosphere at rest, by the height in metres. It is stable when dry, and unstable when saturated.
struct sounding {
    static double theta(double z) { return 300 * std::exp(1.1e-5 * z); }
    static double exner(double z) {
        return 1 - (gravity / (heat_capacity * 300 * 1.1e-5) * (1 - std::exp(-1.1e-5 * z)));
    }
    static double pressure(double z) { return 1e5 * std::pow(exner(z), heat_capacity / gas_constant); }
    static double vapour(double z) {
        double const t = theta(z) * exner(z);
        double const saturated = 380 / pressure(z) * std::exp(17.27 * (t - 273.16) / (t - 35.86));
        return std::min(0.016, saturated * (0.95 - (0.6 * z / cloud_box)));
    }
};

/// What is carried with the wind.
template <class T>
struct tracers {
    T theta;
    std::array<T, scheme::species_count> water;
    ISOTACH_MEMBERS(theta, water);
};

/// Of the atmosphere at rest.
template <class T>
struct background {
    T theta, vapour, exner, p, p_half;
    ISOTACH_MEMBERS(theta, vapour, exner, p, p_half);
};

constexpr auto condensate(auto const& water) {
    return water[scheme::liquid]() + water[scheme::ice]() + water[scheme::rain]() + water[scheme::snow]();
}

inline constexpr iso::stencil heaviness = [](auto q, auto rest) {
    return gravity *
           (condensate(q.water) - (q.theta() / rest.theta() - 1) - 0.61 * (q.water[scheme::vapour]() - rest.vapour()));
};

inline constexpr iso::stencil water_mass = [](auto water, auto rho) {
    return rho() * (condensate(water) + water[scheme::vapour]());
};

/// A cell is all cloud or all clear.
inline constexpr iso::stencil cloud_cover = [](auto liquid, auto ice) {
    return iso::where(liquid() + ice() > 1e-8, 1 + iso::zero_like(ice), 0);
};

/// No other scheme forces this one. Gives the tracers, and the water that has reached the ground.
inline constexpr auto condense = [](auto q, auto fallen, auto rest, auto habits, auto none, auto one, auto c) {
    using variable = decltype(q.theta * one);
    scheme::inputs<variable> in;
    iso::map([&](auto& each) { each = none; }, in);
    in.now = {q.theta * rest.exner, cloud_cover(q.water[scheme::liquid], q.water[scheme::ice]), q.water};
    in.around.p = rest.p;
    in.around.droplets = 100 * one;
    in.around.nuclei = in.around.variance = one;
    scheme::ground<variable> const ground{iso::last_level(iso::staggered(k), rest.p_half), none};
    auto const [out, flux] = scheme::sweep(in, rest.p_half, ground, habits, c);
    return iso::tuple(q.theta + c.dt * out.tendency.t / rest.exner, q.water + c.dt * out.tendency.water,
                      fallen + c.dt * iso::last_level(k, scheme::total_flux(flux)));
};

using surface = decltype(iso::domain{i.range(0, 0), j.range(0, 0)});
using temperatures = decltype(iso::domain{scheme::kelvin.range(0, 0)});

/// By the depth in cells. The mass of a level is that which the scheme takes from its pressures.
inline std::function<double(double)> densities_at_rest(double spacing) {
    return [spacing](double depth) {
        double const z = cloud_box - (depth * spacing);
        return (sounding::pressure(z - (spacing / 2)) - sounding::pressure(z + (spacing / 2))) / (gravity * spacing);
    };
}

auto make_habits(auto const& backend) {
    temperatures const kelvins{scheme::kelvin.range(0, scheme::habit_count)};
    auto const table = scheme::habit_table();
    return tabulated(backend, kelvins, kelvins, "habits", [&](iso::index n) { return table.at(n); });
}

template <class Backend, class Cells>
class moist_model {
    using field = cell_field<Backend>;

    [[nodiscard]] double height(double depth) const { return cloud_box - (depth * spacing_); }

    [[nodiscard]] profile<Backend> at_heights(double offset, double (*value)(double)) const {
        return make_profile(backend_, cells_.whole().size(k), offset,
                            [&](double depth) { return value(height(depth)); });
    }

    [[nodiscard]] tracers<field> make_tracers() const {
        auto const make = [&](char const* name, auto const& value) {
            return tabulated(backend_, around_part(cells_, halo_width, i, j, k), part_of(cells_), name,
                             [&](iso::index x, iso::index y, iso::index z) {
                                 auto const along = [&](iso::index n) {
                                     return ((static_cast<double>(n) + 0.5) * spacing_) - (cloud_box / 2);
                                 };
                                 return value(std::hypot(along(x), along(y)), height(static_cast<double>(z) + 0.5));
                             });
        };
        auto const bubble = [](double from_middle, double z) {
            return sounding::theta(z) +
                   (1.5 * (1 + std::cos(std::numbers::pi *
                                        std::min(std::hypot(from_middle / 3000, (z - 1200) / 1200), 1.0))));
        };
        return {make("theta", bubble),
                {air_.make("liquid"), air_.make("ice"), air_.make("rain"), air_.make("snow"),
                 make("vapour", [](double, double z) { return sounding::vapour(z); })}};
    }

    [[nodiscard]] auto ground() const {
        auto const part = part_of(cells_);
        return iso::domain{i.range(part.lo(i), part.hi(i)), j.range(part.lo(j), part.hi(j))};
    }

    void move(field& q, double dt) {
        auto const stage = [&](field& to, field& from, double length) {
            air_.fill(from);
            iso::run<carry>(backend_, part_of(cells_), iso::into(to), q, from, air_.wind(), air_.density(),
                            length / spacing_);
        };
        stage(first_, q, dt / 3);
        stage(second_, first_, dt / 2);
        stage(first_, second_, dt);
        std::swap(q, first_);
    }

    Backend backend_;
    Cells cells_;
    double spacing_ = cloud_box / static_cast<double>(cells_.whole().size(k));
    model<Backend, Cells, true> air_{backend_, cells_, spacing_, densities_at_rest(spacing_)};
    background<profile<Backend>> rest_{at_heights(0.5, sounding::theta), at_heights(0.5, sounding::vapour),
                                       at_heights(0.5, sounding::exner), at_heights(0.5, sounding::pressure),
                                       at_heights(0, sounding::pressure)};
    tracers<field> q_ = make_tracers();
    field first_ = air_.make("tracer"), second_ = air_.make("tracer"), viscosity_ = air_.make("viscosity"),
          weight_ = air_.make("weight");
    iso::field<double, typename Backend::memory_space, surface> fallen_ = zeros(backend_, ground(), "fallen");
    iso::field<double, typename Backend::memory_space, temperatures> habits_ = make_habits(backend_);

public:
    moist_model(Backend backend, Cells const& cells) : backend_(backend), cells_(cells) {}

    void step(double dt) {
        iso::run<eddy_viscosity>(backend_, part_of(cells_), iso::into(viscosity_), air_.wind(), spacing_);
        iso::run<heaviness>(backend_, part_of(cells_), iso::into(weight_), q_, rest_);
        air_.fill(viscosity_);
        air_.fill(weight_);
        air_.step(dt, viscosity_, weight_);
        iso::map([&](field& each) { move(each, dt); }, q_);
        iso::run<condense>(backend_, part_of(cells_), iso::into(q_.theta, q_.water, fallen_), q_, fallen_, rest_,
                           iso::lookup(habits_, scheme::kelvin), 0.0, 1.0,
                           scheme::parameters<double>{.dt = dt, .gravity = gravity});
    }

    /// In the air and on the ground, in kg/m^2.
    [[nodiscard]] std::pair<double, double> water() {
        auto const cells = static_cast<double>(cells_.whole().size());
        return {iso::reduce<water_mass>(backend_, cells_, iso::op::exact_sum, q_.water, air_.density().centre) *
                    cloud_box / cells,
                iso::reduce(backend_, cells_, iso::op::exact_sum, fallen_) / cells};
    }

    [[nodiscard]] model<Backend, Cells, true> const& air() const { return air_; }
    [[nodiscard]] tracers<field> const& carried() const { return q_; }
};

}  // namespace examples::large_eddy
