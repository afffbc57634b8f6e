#include <omp.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <fstream>
#include <functional>
#include <limits>
#include <string>

#include "harness/array.hpp"
#include "harness/columns.hpp"
#include "harness/host.hpp"
#include "harness/target.hpp"
#include "openmp/pack.hpp"

namespace perftests::target {
namespace {

template <class T>
std::size_t count_unless(array_ref<T> found, array_ref<T> expected, shape size, auto const& agree) {
    size.halo = 0;
    std::atomic<std::size_t> total = 0;
    host::for_each_row(found, size, [&](int j, int k) {
        std::size_t count = 0;
        for (int i = 0; i < size.ni; ++i) count += agree(found(i, j, k), expected(i, j, k)) ? 0U : 1U;
        if (count != 0) total += count;
    });
    return total;
}

/// Threads take equal ranges of the columns, for first touch.
template <class T>
void for_each_point(columns_ref<T> field, auto const& visit) {
    int const batch = field.stride == 1 ? 512 : 1;
#pragma omp parallel for schedule(static)
    for (int first = 0; first < field.count; first += batch) {
        for (int k = 0; k < field.levels; ++k) {
            for (int n = first; n < std::min(first + batch, field.count); ++n) visit(n, k);
        }
    }
}

}  // namespace

std::string name() { return "cpu"; }

double memory_in_use() {
    double mapped = 0;
    double resident = 0;
    std::ifstream("/proc/self/statm") >> mapped >> resident;
    return resident * static_cast<double>(sysconf(_SC_PAGESIZE));
}

std::string description() {
    std::string model = "CPU";
    std::ifstream info("/proc/cpuinfo");
    for (std::string line; std::getline(info, line);) {
        if (line.starts_with("model name")) model = line.substr(line.find(':') + 2);
    }
    return model + ", " + std::to_string(omp_get_max_threads()) + " threads, " + std::to_string(8 * pack_bytes) +
           "-bit packs";
}

buffer allocate(std::size_t bytes) { return host::allocate(bytes); }

buffer upload(buffer host_data, std::size_t /*bytes*/) { return host_data; }

template <class T>
void fill_random(array_ref<T> array, shape size, int seed, T amplitude) {
    host::fill_random(array, size, seed, amplitude);
}

template <class T>
void poison(array_ref<T> array, shape size) {
    host::for_each_row(array, size, [=](int j, int k) {
        std::fill_n(&array(-size.halo, j, k), size.ni + 2 * size.halo, std::numeric_limits<T>::quiet_NaN());
    });
}

template <class T>
std::size_t mismatches(array_ref<T> found, array_ref<T> expected, shape size, T tolerance) {
    return count_unless(found, expected, size, [=](T a, T b) { return is_close(a, b, tolerance); });
}

template <class T>
std::size_t differences(array_ref<T> found, array_ref<T> expected, shape size) {
    return count_unless(found, expected, size, [](T a, T b) { return is_same_value(a, b); });
}

template <class T>
void copy(array_ref<T> to, array_ref<T> from, shape size) {
    host::for_each_row(to, size, [=](int j, int k) {
        std::copy_n(&from(-size.halo, j, k), size.ni + 2 * size.halo, &to(-size.halo, j, k));
    });
}

template <class T>
void fill_random(columns_ref<T> field, int seed, T amplitude) {
    for_each_point(field, set_column_noise<T>{field, seed, amplitude});
}

template <class T>
std::size_t mismatches(columns_ref<T> found, columns_ref<T> expected, T tolerance) {
    column_mismatch<T> const is_wrong{found, expected, tolerance};
    std::atomic<std::size_t> total = 0;
    for_each_point(found, [&](int n, int k) {
        if (is_wrong(n, k)) ++total;
    });
    return total;
}

void wait() {}

double seconds_per_run(std::function<void()> const& run, std::ptrdiff_t points) {
    // The previous sample belongs to another implementation, and its data is in the cache. A large last-level cache
    // takes several passes to settle on new data, and a Xeon's second-level caches take dozens. That stops mattering
    // once a single field outgrows it.
    auto const warm_up_runs = std::clamp<std::ptrdiff_t>(60'000'000 / points, 4, 40);
    for (int n = 0; n < warm_up_runs && points < beyond_any_cache; ++n) run();

    auto const runs = std::max<std::ptrdiff_t>(1, 12'000'000 / points);
    auto const start = std::chrono::steady_clock::now();
    for (std::ptrdiff_t n = 0; n < runs; ++n) run();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / static_cast<double>(runs);
}

template void fill_random(array_ref<float>, shape, int, float);
template void fill_random(array_ref<double>, shape, int, double);
template void poison(array_ref<float>, shape);
template void poison(array_ref<double>, shape);
template std::size_t mismatches(array_ref<float>, array_ref<float>, shape, float);
template std::size_t mismatches(array_ref<double>, array_ref<double>, shape, double);
template std::size_t differences(array_ref<float>, array_ref<float>, shape);
template std::size_t differences(array_ref<double>, array_ref<double>, shape);
template void copy(array_ref<float>, array_ref<float>, shape);
template void copy(array_ref<double>, array_ref<double>, shape);
template void fill_random(columns_ref<float>, int, float);
template void fill_random(columns_ref<double>, int, double);
template std::size_t mismatches(columns_ref<float>, columns_ref<float>, float);
template std::size_t mismatches(columns_ref<double>, columns_ref<double>, double);

}  // namespace perftests::target
