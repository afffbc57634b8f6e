// The wind of the large-eddy model. A step takes three Runge-Kutta stages with the last pressure, and then one
// projection.
#pragma once

#include "common/block.hpp"
#include "large_eddy/equations.hpp"

#include <isotach/isotach.hpp>
#include <isotach/solver/solver.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <utility>

namespace examples::large_eddy {

inline volume all_cells(iso::index size) { return {i.range(0, size), j.range(0, size), k.range(0, size)}; }

using column = decltype(iso::domain{k.range(0, 0)});

template <class Backend>
using cell_field = iso::field<double, typename Backend::memory_space, volume>;
template <class Backend>
using profile = iso::field<double, typename Backend::memory_space, column>;

inline constexpr int halo_width = 2;

/// `value` takes the depth below the top in cells, which goes on beyond both ends.
template <class Backend>
profile<Backend> make_profile(Backend const& backend, iso::index levels, double offset,
                              std::function<double(double)> const& value) {
    iso::domain const all{k.range(-halo_width, levels + halo_width)};
    return tabulated(backend, all, all, "profile",
                     [&](iso::index n) { return value(static_cast<double>(n) + offset); });
}

/// `Cells` is a domain or a decomposition of one. It is periodic, but along k if it `HasLids`.
template <class Backend, class Cells, bool HasLids>
class model {
public:
    using field = cell_field<Backend>;
    using winds = std::array<field, 3>;

    /// The density is a function of the depth in cells.
    model(Backend backend, Cells const& cells, double spacing, std::function<double(double)> const& density)
        : backend_(backend),
          cells_(cells),
          spacing_(spacing),
          least_density_(density(0)),
          rho_{make_profile(backend, cells.whole().size(k), 0.5, density),
               make_profile(backend, cells.whole().size(k), 0, density)} {}
    model(model const&) = delete;
    model& operator=(model const&) = delete;
    ~model() = default;

    [[nodiscard]] field make(char const* name) const {
        return zeros(backend_, around_part(cells_, halo_width, i, j, k), name);
    }

    /// For a field at the cells' centres.
    void fill(field& scalar) const {
        iso::fill_halo(backend_, cells_, iso::into(scalar), iso::periodic(i), iso::periodic(j), along_k());
    }

    /// Starts from a wind without divergence, whose components are functions of the indices of their faces.
    void start(std::function<double(int component, iso::index, iso::index, iso::index)> const& value) {
        for (int n = 0; n < 3; ++n)
            wind_[n] = tabulated(backend_, p_.bounds(), part_of(cells_), "wind",
                                 [&](iso::index x, iso::index y, iso::index z) { return value(n, x, y, z); });
        correct(0);
    }

    /// `viscosity` and `weight` are numbers, or fields with their halos.
    void step(double dt, auto const& viscosity, auto const& weight) {
        auto const stage = [&](winds& to, winds const& from, double length) {
            iso::run<predict>(backend_, part_of(cells_), iso::into(to), wind_, from, p_, rho_, viscosity, weight,
                              length, spacing_);
            fill(to);
        };
        if (!std::exchange(has_pressure_, true)) {
            stage(first_, wind_, dt);
            find_change(first_, dt);
            std::swap(p_, change_);
        }
        stage(first_, wind_, dt / 3);
        stage(second_, first_, dt / 2);
        stage(first_, second_, dt);
        std::swap(wind_, first_);
        find_change(wind_, dt);
        correct(dt / spacing_);
    }

    /// The largest, times the spacing over the largest speed.
    [[nodiscard]] double divergence() const {
        auto const [most, speed] = iso::reduce<divergence_and_speed>(
            backend_, cells_, iso::tuple(iso::op::max, iso::op::max), iso::fresh(wind_), iso::fresh(rho_));
        return most == 0 ? 0 : most / speed;
    }

    /// With its halo.
    [[nodiscard]] winds const& wind() const { return wind_; }
    [[nodiscard]] densities<profile<Backend>> const& density() const { return rho_; }
    [[nodiscard]] double energy() const { return energy_; }
    /// The largest sum of the three components' sizes.
    [[nodiscard]] double speed() const { return speed_; }
    /// The most in one solve.
    [[nodiscard]] int cycles() const { return cycles_; }

private:
    static auto along_k() {
        if constexpr (HasLids)
            return iso::even_mirror(k);
        else
            return iso::periodic(k);
    }

    void fill(winds& wind) const {
        constexpr auto round_i = iso::periodic(i);
        constexpr auto round_j = iso::periodic(j);
        if constexpr (HasLids)
            iso::fill_halo(backend_, cells_, iso::halo(iso::into(wind[0], wind[1]), round_i, round_j, along_k()),
                           iso::halo(iso::into(wind[2]), round_i, round_j, iso::staggered(k), iso::odd_mirror(k)));
        else
            iso::fill_halo(backend_, cells_, iso::into(wind), round_i, round_j, along_k());
    }

    /// Of the pressure, which takes the divergence out of `wind` in `dt`. The last change is the first guess.
    void find_change(winds const& wind, double dt) {
        double const speed = iso::run<outflow_and_speed>(backend_, cells_, iso::into(source_, iso::op::max),
                                                         iso::fresh(wind), iso::fresh(rho_), spacing_ / dt);
        iso::solve_report const report =
            solver_.solve(iso::into(change_), source_,
                          {.tolerance = 0,
                           .absolute_tolerance = 5e-9 * speed * least_density_ * spacing_ / dt,
                           .max_iterations = 50,
                           .norm = iso::residual_norm::largest});
        cycles_ = std::max(cycles_, report.iterations);
    }

    void correct(double factor) {
        auto& [u, v, w] = wind_;
        auto const [squares, speed] =
            iso::run<project>(backend_, cells_, iso::into(u, v, w, p_, iso::op::exact_sum, iso::op::max), wind_, p_,
                              iso::fresh(change_), factor);
        energy_ = squares / 2 / static_cast<double>(cells_.whole().size());
        speed_ = speed;
        fill(wind_);
        fill(p_);
    }

    static auto make_solver(Backend const& backend, Cells const& cells, densities<profile<Backend>> const& rho) {
        auto const system = iso::linear_operator<pressure_operator>(
            backend, cells, iso::tuple(iso::periodic(i), iso::periodic(j), along_k()), iso::fresh(rho));
        return iso::conjugate_gradients(system, iso::multigrid(system));
    }

    Backend backend_;
    Cells cells_;
    double spacing_, least_density_;
    densities<profile<Backend>> rho_;
    decltype(make_solver(backend_, cells_, rho_)) solver_ = make_solver(backend_, cells_, rho_);
    field p_ = make("pressure"), change_ = make("change of pressure"), source_ = make("outflow");
    winds wind_{make("u"), make("v"), make("w")}, first_{make("u"), make("v"), make("w")},
        second_{make("u"), make("v"), make("w")};
    double energy_ = 0, speed_ = 0;
    int cycles_ = 0;
    bool has_pressure_ = false;
};

}  // namespace examples::large_eddy
