// The machine's limit: the bandwidth of `c = a + b` on arrays that outgrow the caches.
// The size and the median of 11 timings are those of the benchmarks' floor.
#pragma once

#include <isotach/backend/openmp/openmp.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/run.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <type_traits>

namespace isotach {
class cuda;
}  // namespace isotach

namespace isotach::detail {

/// Bytes a second. Each timing covers `batch` runs, which hides the latency of launching and waiting.
template <class Backend>
double time_sums(Backend const& executor, int batch, call_site site) {
    domain const points{dims::i.range(0, 512), dims::j.range(0, 512), dims::k.range(0, 80)};
    auto const make = [&] { return make_field<double>(executor, points, "the profiler's measurement", site); };
    auto a = make();
    auto b = make();
    auto c = make();
    isotach::copy(executor, into<decltype(a)&>(a, site), 1.0 / 3);
    isotach::copy(executor, into<decltype(b)&>(b, site), 1.0 / 7);
    auto const time = [&] {
        auto const start = std::chrono::steady_clock::now();
        for (int n = 0; n < batch; ++n) isotach::run<sum_of_two>(executor, points, into<decltype(c)&>(c, site), a, b);
        wait_on(executor, site);
        return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / batch;
    };
    time();
    std::array<double, 11> seconds{};
    std::generate(seconds.begin(), seconds.end(), time);
    std::sort(seconds.begin(), seconds.end());
    return 3 * sizeof(double) * points.box.volume() / seconds[seconds.size() / 2];
}

/// A slow backend or a hint does not lower the machine's limit, so plain `openmp` or `cuda` measures where it can.
template <class Backend>
double measure_limit([[maybe_unused]] Backend const& executor, call_site site) {
    if constexpr (wrapper<Backend>)
        return measure_limit(executor.inner(), site);
    else if constexpr (std::is_same_v<typename Backend::memory_space, device_memory>)
        return time_sums<std::conditional_t<std::is_base_of_v<cuda, Backend>, cuda, Backend>>(executor, 32, site);
    else if constexpr (std::is_base_of_v<openmp, Backend>)
        return time_sums<openmp>(executor, 1, site);
    else
        return time_sums(std::conditional_t<never<Backend>, Backend, openmp>{}, 1, site);  // Compiled only if used.
}

}  // namespace isotach::detail
