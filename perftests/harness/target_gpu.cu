#include <cuda_runtime.h>

#include <algorithm>
#include <cstddef>
#include <functional>
#include <limits>
#include <stdexcept>
#include <string>

#include "harness/array.hpp"
#include "harness/columns.hpp"
#include "harness/target.hpp"

namespace perftests::target {
namespace {

void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class Visit>
__global__ void visit_row(shape size, Visit visit) {
    int const j = static_cast<int>(blockIdx.x) - size.halo;
    int const k = static_cast<int>(blockIdx.y);
    for (int i = static_cast<int>(threadIdx.x) - size.halo; i < size.ni + size.halo; i += blockDim.x) visit(i, j, k);
}

template <class Visit>
void for_each_point(shape size, Visit visit) {
    visit_row<<<dim3(size.nj + 2 * size.halo, size.nk), 128>>>(size, visit);
    wait();
}

template <class T>
struct set_random {
    array_ref<T> array;
    int seed;
    T amplitude;
    __device__ void operator()(int i, int j, int k) const { array(i, j, k) = noise(seed, amplitude, i, j, k); }
};

template <class T>
struct set_value {
    array_ref<T> array;
    T value;
    __device__ void operator()(int i, int j, int k) const { array(i, j, k) = value; }
};

template <class T>
struct set_from {
    array_ref<T> to;
    array_ref<T> from;
    __device__ void operator()(int i, int j, int k) const { to(i, j, k) = from(i, j, k); }
};

template <class T>
struct within {
    T tolerance;
    __device__ bool operator()(T a, T b) const { return is_close(a, b, tolerance); }
};

template <class T>
struct same_value {
    __device__ bool operator()(T a, T b) const { return is_same_value(a, b); }
};

template <class T, class Agree>
struct disagree {
    array_ref<T> found;
    array_ref<T> expected;
    Agree agree;
    __device__ bool operator()(int i, int j, int k) const { return !agree(found(i, j, k), expected(i, j, k)); }
};

template <class Test>
struct count_point {
    Test test;
    unsigned long long* count;
    __device__ void operator()(int i, int j, int k) const {
        if (test(i, j, k)) atomicAdd(count, 1ULL);
    }
};

template <class Test>
std::size_t count_where(shape size, Test test) {
    unsigned long long count = 0;
    buffer const counter = allocate(sizeof count);
    check(cudaMemset(counter.get(), 0, sizeof count));
    for_each_point(size, count_point<Test>{test, static_cast<unsigned long long*>(counter.get())});
    check(cudaMemcpy(&count, counter.get(), sizeof count, cudaMemcpyDeviceToHost));
    return count;
}

template <class T, class Agree>
std::size_t count_unless(array_ref<T> found, array_ref<T> expected, shape size, Agree agree) {
    return count_where({size.ni, size.nj, size.nk}, disagree<T, Agree>{found, expected, agree});
}

/// Visits a field on a mesh as the box `box_of(field)`, with its columns along j.
template <class Visit>
struct as_columns {
    Visit visit;
    __device__ auto operator()(int level, int column, int) const { return visit(column, level); }
};

template <class T>
shape box_of(columns_ref<T> field) {
    return {field.levels, field.count, 1};
}

__global__ void idle(long long cycles) {
    long long const start = clock64();
    while (clock64() - start < cycles) {
    }
}

cudaEvent_t make_event() {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event));
    return event;
}

}  // namespace

std::string name() { return "gpu"; }

std::string description() {
    cudaDeviceProp properties{};
    check(cudaGetDeviceProperties(&properties, 0));
    return properties.name;
}

buffer allocate(std::size_t bytes) {
    void* data = nullptr;
    check(cudaMalloc(&data, bytes));
    buffer result(data, [](void* pointer) { cudaFree(pointer); });
    // Twins compute on padding and drop the result. These bytes are ordinary numbers in both precisions, which keeps
    // division off its slow path.
    check(cudaMemset(data, 0x3f, bytes));
    return result;
}

buffer upload(buffer host_data, std::size_t bytes) {
    buffer result = allocate(bytes);
    check(cudaMemcpy(result.get(), host_data.get(), bytes, cudaMemcpyHostToDevice));
    return result;
}

template <class T>
void fill_random(array_ref<T> array, shape size, int seed, T amplitude) {
    for_each_point(size, set_random<T>{array, seed, amplitude});
}

template <class T>
void poison(array_ref<T> array, shape size) {
    for_each_point(size, set_value<T>{array, std::numeric_limits<T>::quiet_NaN()});
}

template <class T>
std::size_t mismatches(array_ref<T> found, array_ref<T> expected, shape size, T tolerance) {
    return count_unless(found, expected, size, within<T>{tolerance});
}

template <class T>
std::size_t differences(array_ref<T> found, array_ref<T> expected, shape size) {
    return count_unless(found, expected, size, same_value<T>{});
}

template <class T>
void copy(array_ref<T> to, array_ref<T> from, shape size) {
    for_each_point(size, set_from<T>{to, from});
}

template <class T>
void fill_random(columns_ref<T> field, int seed, T amplitude) {
    for_each_point(box_of(field), as_columns<set_column_noise<T>>{{field, seed, amplitude}});
}

template <class T>
std::size_t mismatches(columns_ref<T> found, columns_ref<T> expected, T tolerance) {
    return count_where(box_of(found), as_columns<column_mismatch<T>>{{found, expected, tolerance}});
}

double memory_in_use() {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total));
    return static_cast<double>(total - free);
}

void wait() {
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
}

double seconds_per_run(std::function<void()> const& run, std::ptrdiff_t points) {
    static cudaEvent_t const start = make_event();
    static cudaEvent_t const stop = make_event();
    auto const runs = std::clamp<std::ptrdiff_t>(120'000'000 / points, 2, 20);

    // The device idles, about 20 microseconds a call, while the host fills the queue: launch latency is not timed.
    // The first run replaces the previous implementation's data in the cache.
    constexpr long long cycles_per_call = 40'000;
    idle<<<1, 1>>>(cycles_per_call * (runs + 3));
    run();
    check(cudaEventRecord(start));
    for (std::ptrdiff_t n = 0; n < runs; ++n) run();
    check(cudaEventRecord(stop));
    wait();

    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return 1e-3 * static_cast<double>(milliseconds) / static_cast<double>(runs);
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
