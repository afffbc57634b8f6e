// Fields on the measured backend, which the host fills and checks with plain loops in local indices.
#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>

#include "harness/array.hpp"
#include "programs.hpp"
#include "ranks/patch.hpp"
#ifdef __CUDACC__
#include "ranks/twin_gpu.hpp"
#endif

namespace perftests::ranks {

#ifdef __CUDACC__
using backend = iso::cuda;
#else
using backend = iso::openmp;
#endif
using cube = decltype(iso::domain{i.range(0, 1), j.range(0, 1), k.range(0, 1)});

inline patch patch_of(cube const& part) {
    auto const shape_of = [](cube const& box) {
        return shape{static_cast<int>(box.size(i)), static_cast<int>(box.size(j)), static_cast<int>(box.size(k)), halo};
    };
    return {shape_of(part.whole()), shape_of(part), static_cast<int>(part.lo(i)), static_cast<int>(part.lo(j))};
}

/// Sums `visit(x, y, z)` over a part and `width` points round it.
std::size_t sum_over(shape size, int width, auto const& visit) {
    std::size_t sum = 0;
#pragma omp parallel for schedule(static) reduction(+ : sum)
    for (int z = 0; z < size.nk; ++z) {
        for (int y = -width; y < size.nj + width; ++y) {
            for (int x = -width; x < size.ni + width; ++x) sum += visit(x, y, z);
        }
    }
    return sum;
}

/// A field with a halo. Each point has a random value that follows from its global index, so any rank knows it.
template <class T>
class known_field {
public:
    known_field(cube const& part, int seed, double amplitude = 1)
        : data(iso::make_field<T>(backend{}, part.grown(halo, i, j))),
          own_(patch_of(part)),
          seed_(seed),
          amplitude_(amplitude) {}

    [[nodiscard]] T value(int x, int y, int z) const {
        int const global_x = own_.owns(x, y) ? own_.first_i + x : own_.global_i(x);
        int const global_y = own_.owns(x, y) ? own_.first_j + y : own_.global_j(y);
        double const random = noise(seed_, amplitude_, global_x, global_y, z);
        if constexpr (std::is_same_v<T, bool>)
            return random > 0;
        else
            return static_cast<T>(random);
    }

    /// Gives the owned points their values. The halo gets its owners' too, or else wrong ones.
    void fill(bool with_halo) {
        array_ref<T> const values = array_at(host_origin());
        sum_over(own_.size, halo, [&](int x, int y, int z) {
            T const right = value(x, y, z);
            values(x, y, z) = with_halo || own_.owns(x, y) ? right : static_cast<T>(right == T{});
            return 0;
        });
#ifdef __CUDACC__
        check(cudaMemcpy(data.origin(), host_origin(), span() * sizeof(T), cudaMemcpyHostToDevice));
        check(cudaDeviceSynchronize());
#endif
    }

    /// The points, halo included, that do not have their owner's value.
    std::size_t mismatches() {
        array_ref<T> const values = on_host();
        return sum_over(own_.size, halo, [&](int x, int y, int z) { return values(x, y, z) != value(x, y, z); });
    }

    /// In the backend's memory.
    array_ref<T> array() { return array_at(data.origin()); }

    array_ref<T> on_host() {
#ifdef __CUDACC__
        check(cudaMemcpy(host_origin(), data.origin(), span() * sizeof(T), cudaMemcpyDeviceToHost));
#endif
        return array_at(host_origin());
    }

    iso::field<T, backend::memory_space, cube> data;

private:
    array_ref<T> array_at(T* origin) const {
        return {origin + halo * (data.stride(j) + 1), data.stride(j), data.stride(k)};
    }

    [[nodiscard]] std::size_t span() const {
        shape const size = own_.size;
        return (size.nk - 1) * data.stride(k) + (size.nj + 2 * halo - 1) * data.stride(j) + size.ni + 2 * halo;
    }

    T* host_origin() {
        if constexpr (std::is_same_v<backend::memory_space, iso::host_memory>) return data.origin();
        if (!mirror_) mirror_ = std::make_unique_for_overwrite<T[]>(span());
        return mirror_.get();
    }

    patch own_;
    int seed_;
    double amplitude_;
    std::unique_ptr<T[]> mirror_;
};

}  // namespace perftests::ranks
