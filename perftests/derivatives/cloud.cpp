// The derivatives of the cloud scheme by all of its inputs on full levels. Single columns also take the Taylor test.
#include <isotach/derivative/checks.hpp>

#include <iostream>
#include <vector>

#include "derivatives/compare.hpp"
#include "microphysics/arguments.hpp"
#include "microphysics/columns.hpp"

namespace perftests {
namespace {

namespace cloud = examples::microphysics;
using iso::dims::i, iso::dims::k;

constexpr iso::dimension<"array"> array;
constexpr iso::domain one_for_each_output{array.range(0, cloud::output_count + 1)};
constexpr iso::index column_count = 16384, levels = 137;
constexpr iso::domain cells{i.range(0, column_count), k.range(0, levels)};
constexpr iso::domain half_levels{k.range(0, levels + 1)};

// `noise` lies between 0.5 and 2.5. A value of 0 stays, since the scheme has switches there.
constexpr iso::stencil perturbation = [](auto x, auto noise) { return x() * (noise() - 1.5); };
constexpr iso::stencil moved = [](auto x, auto change, auto step) { return x() + step() * change(); };
constexpr iso::stencil square = [](auto x) { return x() * x(); };
// Four budgets hold only rounding errors, which must not count as much as the other results.
constexpr iso::stencil over_size = [](auto noise, auto squares) {
    return (noise() - 1.5) / iso::sqrt(squares() + 1e-14);
};

/// The array after the `count` numbered ones holds a surface field.
auto make_stack(int count, double seed) {
    auto made = iso::make_field<double>(
        backend{}, iso::domain{i.range(0, column_count), k.range(0, levels + 1), array.range(0, count + 1)});
    iso::run<pattern>(backend{}, made.bounds(), iso::into(made), iso::position(i), iso::position(k),
                      iso::position(array), seed);
    return made;
}

/// Views of the columns of `where`.
auto views_of(auto& in, auto& out, auto& habits, auto const& where) {
    auto const columns = i.range(where.lo(i), where.hi(i));
    auto const levels_of = [&](auto& stack) {
        return [&](int n, int extra) {
            return iso::view(iso::sliced(stack, array, n), iso::domain{columns, k.range(0, levels + extra)});
        };
    };
    auto const surface = [&](int n) {
        int const arrays[] = {cloud::input::p_half, cloud::input_count, cloud::output_count};
        return iso::view(iso::sliced(iso::sliced(n < 2 ? in : out, array, arrays[n]), k, n == 0 ? levels : 0),
                         iso::domain{columns});
    };
    return cloud::arguments_from(levels_of(in), levels_of(out), surface, iso::view(habits));
}

}  // namespace

bool time_cloud_scheme() {
    backend const device;
    cloud::parameters<double> const constants;
    cloud::columns const air = cloud::repeated(cloud::make_columns(256, levels), column_count);
    std::vector<double> const table = cloud::habit_table();
    auto habits = iso::make_field<double>(device, iso::domain{cloud::kelvin.range(0, cloud::habit_count)});
    auto in = make_stack(cloud::input_count, 0), nearby = make_stack(cloud::input_count, 0);
    auto changes = make_stack(cloud::input_count, 0.1), gradients = make_stack(cloud::input_count, 0);
    auto out = make_stack(cloud::output_count, 0), seeds = make_stack(cloud::output_count, 0.2);
    auto const a = views_of(in, out, habits, cells), d = views_of(changes, out, habits, cells),
               by = views_of(gradients, seeds, habits, cells);
    iso::domain const given{i.range(0, column_count), k.range(0, levels + 1), array.range(0, cloud::input_count)};
    iso::domain const on_levels{array.range(0, cloud::input::p_half), k.range(0, levels), i.range(0, column_count)};
    iso::copy(device, given, iso::into(in),
              iso::view(air.values.data(), given, {1, column_count, column_count * (levels + 1)}));
    iso::copy(device, iso::into(a.surface.land), iso::view(air.land.data(), a.surface.land.bounds(), {1}));
    iso::copy(device, iso::into(habits), iso::view(table.data(), habits.bounds(), {1}));
    iso::run<perturbation>(device, on_levels, iso::into(changes), in, changes);
    iso::run<moved>(device, on_levels, iso::into(in), in, changes, 1e-4);  // Off the ties of made-up columns.
    iso::copy(device, iso::into(nearby), in);

    // All results count alike in the cost.
    auto squares = iso::make_field<double>(device, one_for_each_output);
    iso::copy(device, iso::into(out), 0);
    cloud::run_scheme(device, cells, a, constants);
    iso::reduce<square>(device, out.bounds(), iso::into(squares), iso::op::sum, out);
    iso::run<over_size>(device, seeds.bounds(), iso::into(seeds), seeds, squares);

    auto const looked_up = iso::lookup(a.habits, cloud::kelvin);
    auto const results = [](auto const& own) { return iso::tuple(own.out, own.flux, own.precipitation); };
    bool const passes = compare(
        "cloud", [&] { cloud::run_scheme(device, cells, a, constants); },
        [&] {
            iso::run<iso::tangent<cloud::cloud_scheme, 0>>(
                device, cells, iso::into(a.out, iso::on(half_levels, a.flux), a.precipitation), a.in, a.p_half,
                a.surface, looked_up, constants, d.in);
        },
        [&] {
            iso::run<iso::adjoint<cloud::cloud_scheme, 0>>(device, cells, iso::into(by.in), a.in, a.p_half, a.surface,
                                                           looked_up, constants, by.out, iso::on(half_levels, by.flux),
                                                           by.precipitation);
        },
        [&] { return iso::dot_product_error(device, d.in, by.in, results(a), results(by)); });

    // Some columns have a switch within any step that rounding allows.
    constexpr int tested = 32;
    int smooth = 0;
    for (iso::index n = 0; n < 256; n += 256 / tested) {
        iso::domain const column{i.range(n, n + 1), k.range(0, levels)};
        iso::domain const inputs{array.range(0, cloud::input::p_half), k.range(0, levels), i.range(n, n + 1)};
        auto const own = views_of(nearby, out, habits, column);
        auto const cost = [&](double step) {
            iso::run<moved>(device, inputs, iso::into(nearby), in, changes, step);
            cloud::run_scheme(device, column, own, constants);
            return iso::dot_product(device, results(own), results(by));
        };
        double const order = iso::taylor_order(
            cost, iso::dot_product(device, views_of(changes, out, habits, column).in, by.in), 1e-5, 1e-14);
        smooth += order > 1.9 ? 1 : 0;
    }
    std::cerr << smooth << " of " << tested << " columns of the cloud scheme pass the Taylor test\n";
    return passes && 4 * smooth >= 3 * tested;
}

}  // namespace perftests
