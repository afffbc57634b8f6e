// How the harness sees the fields of any implementation, and the random data that it puts there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>

namespace perftests {

/// The interior starts at index 0. Every field of a problem has the same halo in i and j.
struct shape {
    int ni = 0;
    int nj = 0;
    int nk = 0;
    int halo = 0;

    [[nodiscard]] constexpr std::ptrdiff_t points() const { return std::ptrdiff_t{ni} * nj * nk; }
    bool operator==(shape const&) const = default;
};

template <class T>
struct array_ref {
    T* zero = nullptr;  ///< The element at (0, 0, 0). The next one in i is adjacent.
    std::ptrdiff_t stride_j = 0;
    std::ptrdiff_t stride_k = 0;

    constexpr T& operator()(int i, int j, int k) const { return zero[i + j * stride_j + k * stride_k]; }
};

using buffer = std::unique_ptr<void, std::function<void(void*)>>;

/// Uniform in [-amplitude, amplitude), and the same on the host and on a GPU, so that inputs need no transfer.
template <class T>
constexpr T noise(int seed, T amplitude, int i, int j, int k) {
    auto bits = static_cast<std::uint64_t>(((seed * std::int64_t{8192} + k) * 65536 + j) * 65536 + i);
    for (int round = 0; round < 3; ++round) bits = (bits ^ (bits >> 31U)) * 0x9e3779b97f4a7c15U;
    return amplitude * static_cast<T>(static_cast<double>(static_cast<std::int64_t>(bits >> 11U)) * 0x1p-52 - 1);
}

/// False when either value is NaN.
template <class T>
constexpr bool is_close(T a, T b, T tolerance) {
    return a - b <= tolerance && b - a <= tolerance;
}

template <class T>
constexpr bool is_same_value(T a, T b) {
    return a == b || (a != a && b != b);
}

}  // namespace perftests
