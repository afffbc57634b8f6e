// One step of the cloud scheme on flat arrays, with its time and its water budget: one_step FOLDER [COLUMNS].
// -DREAL=float and -DBACKEND=iso::cuda choose what is compiled.
#include "microphysics/arguments.hpp"
#include "microphysics/columns.hpp"

#include <chrono>
#include <cstdio>
#include <cstdlib>

#ifndef REAL
#define REAL double
#endif
#ifndef BACKEND
#define BACKEND iso::openmp
#endif

using namespace examples::microphysics;
using iso::dims::i;
constexpr iso::dimension<"array"> array;

int main(int argc, char** argv) {
    columns const source = argc > 1 ? read_columns(argv[1]) : make_columns(100, 137);
    columns const air = repeated(source, argc > 2 ? std::atoi(argv[2]) : source.count);
    iso::index const nx = air.count, nz = air.levels;
    BACKEND const backend{};
    auto const stack = [&](int count) {
        return iso::domain{i.range(0, nx), k.range(0, nz + 1), array.range(0, count)};
    };
    auto in = iso::make_field<REAL>(backend, stack(input_count));
    auto out = iso::make_field<REAL>(backend, stack(output_count));
    auto surface = iso::make_field<REAL>(backend, iso::domain{i.range(0, nx), array.range(0, 3)});
    auto habits = iso::make_field<REAL>(backend, iso::domain{kelvin.range(0, habit_count)});
    auto const upload = [&](auto&& to, auto first, auto last, auto... strides) {
        std::vector<REAL> const values(first, last);
        iso::copy(backend, iso::into(to), iso::view(values.data(), to.bounds(), {strides...}));
        backend.wait();
    };
    iso::index const one = 1;
    auto const table = habit_table();
    upload(in, air.values.begin(), air.values.end(), one, nx, nx * (nz + 1));
    upload(habits, table.begin(), table.end(), one);
    upload(iso::sliced(surface, array, 0), air.values.end() - nx, air.values.end(), one);
    upload(iso::sliced(surface, array, 1), air.land.begin(), air.land.end(), one);
    auto const level_of = [&](auto& f) {
        return [&](int n, int extra) {
            return iso::view(iso::sliced(f, array, n), iso::domain{i.range(0, nx), k.range(0, nz + extra)});
        };
    };
    auto const a = arguments_from(
        level_of(in), level_of(out), [&](int n) { return iso::sliced(surface, array, n); }, iso::view(habits));
    for (int n = 0; n < 4; ++n) {
        auto const start = std::chrono::steady_clock::now();
        run_scheme(backend, iso::domain{i.range(0, nx), k.range(0, nz)}, a, parameters<REAL>{});
        backend.wait();
        std::printf("%.3f ms\n",
                    std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
    }
    std::vector<REAL> result(stack(output_count).size()), fallen(nx);
    iso::copy(backend, iso::into(iso::view(result.data(), out.bounds(), {1, nx, nx * (nz + 1)})), out);
    iso::copy(backend, iso::into(iso::view(fallen.data(), a.precipitation.bounds(), {1})), a.precipitation);
    backend.wait();
    double rain = 0, gained = 0;
    for (iso::index x = 0; x < nx; ++x) {
        rain += fallen[x];
        for (iso::index n = 0; n < nz; ++n)
            for (int s = 2; s < 7; ++s)
                gained +=
                    result[air.place(s, n, x)] * (air(input::p_half, n + 1, x) - air(input::p_half, n, x)) / 9.80665;
    }
    std::printf("precipitation %.15g mm/h, budget misses %.3g of it\n", rain / nx * 3600, (rain + gained) / rain);
}
