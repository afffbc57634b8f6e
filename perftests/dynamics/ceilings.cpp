#include "dynamics/ceilings.hpp"

#include <algorithm>
#include <cstddef>

#include "harness/target.hpp"

#ifdef __CUDACC__
#include "harness/launch.hpp"
#else
#include <omp.h>

#include "openmp/pack.hpp"
#endif

namespace perftests::dynamics {
namespace {

constexpr int chains = 12, steps = 20000;

template <class Value, class Real>
constexpr Value multiply_and_add(Value start, Real factor) {
    Value sums[chains]{};
    for (int n = 0; n < chains; ++n) sums[n] = start + static_cast<Real>(n);
    for (int step = 0; step < steps; ++step)
        for (Value& sum : sums) sum = (sum * factor) + start;
    for (int n = 1; n < chains; ++n) sums[0] += sums[n];
    return sums[0];
}

#ifdef __CUDACC__

__global__ void add(double2* c, double2 const* a, double2 const* b) {
    await_earlier_kernel();
    std::size_t const n = blockIdx.x * std::size_t{256} + threadIdx.x;
    c[n] = {a[n].x + b[n].x, a[n].y + b[n].y};
}

double seconds_for_sum(double* c, double const* a, double const* b, std::ptrdiff_t count) {
    return target::seconds_per_run(
        [=] {
            launched(add, count / 512, 256)(reinterpret_cast<double2*>(c), reinterpret_cast<double2 const*>(a),
                                            reinterpret_cast<double2 const*>(b));
        },
        count);
}

template <class Real>
__global__ void compute(Real* out, Real factor) {
    *out = multiply_and_add(static_cast<Real>(threadIdx.x), factor);
}

template <class Real>
double chains_a_second(Real* out) {
    int multiprocessors = 0;
    cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0);
    auto const run = [=] { compute<<<multiprocessors, 1024>>>(out, Real{0.5}); };
    return 1024.0 * multiprocessors / target::seconds_per_run(run, target::beyond_any_cache);
}

#else

template <stores Stores>
void add(double* c, double const* a, double const* b, std::ptrdiff_t count) {
#pragma omp parallel
    {
#pragma omp for schedule(static) nowait
        for (std::ptrdiff_t n = 0; n < count; n += lanes<double>) store<Stores>(c + n, load(a + n) + load(b + n));
        finish_stores();
    }
}

double seconds_for_sum(double* c, double const* a, double const* b, std::ptrdiff_t count) {
    return std::min(target::seconds_per_run([=] { add<stores::plain>(c, a, b, count); }, count * 10),
                    target::seconds_per_run([=] { add<stores::streaming>(c, a, b, count); }, count * 10));
}

template <class Real>
double chains_a_second(Real* /*out*/) {
    Real const volatile factor = 0.5;
    auto const run = [&] {
#pragma omp parallel
        [[maybe_unused]] pack<Real> const volatile kept = multiply_and_add(pack<Real>{} + factor, Real{factor});
    };
    return omp_get_max_threads() * lanes<Real> / target::seconds_per_run(run, 200'000);
}

#endif

}  // namespace

double seconds_to_move(double bytes) {
    static buffer arrays[3];
    static std::ptrdiff_t held = 0;
    constexpr int row = 512;
    shape const size{row, static_cast<int>(bytes / 24 / row) + 1, 1};
    auto const data = [](int n) { return static_cast<double*>(arrays[n].get()); };
    for (int n = 0; n < 3 && held != size.points(); ++n) {
        arrays[n] = target::allocate(static_cast<std::size_t>(size.points()) * sizeof(double));
        target::fill_random<double>({data(n), row, size.points()}, size, n, 1);
    }
    held = size.points();
    return seconds_for_sum(data(0), data(1), data(2), held) * bytes / (24.0 * static_cast<double>(held));
}

template <class Real>
double seconds_to_add(double additions) {
    static buffer const out = target::allocate(sizeof(Real));
    return additions / (2.0 * chains * steps * chains_a_second(static_cast<Real*>(out.get())));
}

template double seconds_to_add<double>(double);
template double seconds_to_add<float>(double);

}  // namespace perftests::dynamics
