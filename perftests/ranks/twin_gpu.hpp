// The halo exchange as a careful modeller writes it for a GPU and an MPI that takes only host memory. One kernel packs
// every field for every direction, and one unpacks. Both use the default stream.
#pragma once

#include <cuda_runtime.h>
#include <mpi.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <stdexcept>
#include <tuple>

#include "harness/array.hpp"
#include "ranks/patch.hpp"

namespace perftests::ranks {

inline void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

/// How messages reach pinned memory. The first two copy directly what a rank would send to itself. The others pack
/// that too, wait and unpack it, so that one rank alone shows what an exchange costs apart from MPI.
enum class staging {
    mapped,  ///< The kernels write and read pinned memory.
    copied,  ///< Through a buffer on the device, with one copy each way.
    all_mapped,
    all_copied,
    all_on_device  ///< For one rank only.
};

/// Without `data`, a box goes straight to its target.
struct parcels {
    slab boxes[directions];
    slab targets[directions];
    std::byte* data[directions];
};

template <bool Packs, class... T>
__global__ void move_parcels(__grid_constant__ parcels const all, array_ref<T>... fields) {
    slab const box = all.boxes[blockIdx.y];
    int const n = blockIdx.x * blockDim.x + threadIdx.x;
    if (n >= box.points()) return;
    int const row = n / box.ni;
    int const x = box.x + n % box.ni, y = box.y + row % box.nj, z = row / box.nj;
    std::byte* cursor = all.data[blockIdx.y];
    if (Packs && cursor == nullptr) {
        slab const target = all.targets[blockIdx.y];
        ((fields(x - box.x + target.x, y - box.y + target.y, z) = fields(x, y, z)), ...);
        return;
    }
    auto const move = [&]<class U>(array_ref<U> field) {
        U& packed = reinterpret_cast<U*>(cursor)[n];
        if (Packs)
            packed = field(x, y, z);
        else
            field(x, y, z) = packed;
        cursor += packed_bytes<U>(box);
    };
    (move(fields), ...);
}

template <class... T>
class twin {
public:
    twin(MPI_Comm comm, patch const& own, staging route, array_ref<T>... fields)
        : comm_(comm), route_(route), passages_(passages_of(comm, own)), fields_(fields...) {
        MPI_Comm_rank(comm, &rank_);
        bool const packs_all = route != staging::mapped && route != staging::copied;
        auto const is_packed = [&](int d) { return packs_all || passages_[d].to != rank_; };
        for (int d = 0; d < directions; ++d) {
            offsets_[d] = total_;
            if (is_packed(d)) total_ += (bytes(d) + 255) / 256 * 256;
        }
        if (total_ > 0) {
            check(cudaMalloc(&device_, 2 * total_));
            check(cudaMallocHost(&pinned_, 2 * total_));
        }
        std::byte* const memory = route == staging::mapped || route == staging::all_mapped ? pinned_ : device_;
        for (int d = 0; d < directions; ++d) {
            packing_.boxes[d] = passages_[d].sent;
            packing_.targets[d] = passages_[d].received;
            most_points_ = std::max(most_points_, passages_[d].sent.points());
            if (!is_packed(d)) continue;
            packing_.data[d] = memory + offsets_[d];
            unpacking_.boxes[d] = passages_[d].received;
            unpacking_.data[d] = packing_.data[d] + (passages_[d].to == rank_ ? 0 : total_);
        }
    }
    twin(twin const&) = delete;
    twin& operator=(twin const&) = delete;
    ~twin() {
        cudaFree(device_);
        cudaFreeHost(pinned_);
    }

    void exchange() {
        bool const copies = route_ == staging::copied || route_ == staging::all_copied;
        launch<true>(packing_);
        if (total_ == 0) return;
        if (copies) check(cudaMemcpyAsync(pinned_, device_, total_, cudaMemcpyDeviceToHost));
        // This also ends the previous unpacking, so only now may the receives be posted.
        check(cudaStreamSynchronize(nullptr));
        std::array<MPI_Request, 2 * directions> requests;
        int count = 0;
        for (int d = 0; d < directions; ++d) {
            if (passages_[d].from == rank_) continue;
            MPI_Irecv(pinned_ + total_ + offsets_[d], bytes(d), MPI_BYTE, passages_[d].from, d, comm_,
                      &requests[count++]);
        }
        for (int d = 0; d < directions; ++d) {
            if (passages_[d].to == rank_) continue;
            MPI_Isend(pinned_ + offsets_[d], bytes(d), MPI_BYTE, passages_[d].to, d, comm_, &requests[count++]);
        }
        MPI_Waitall(count, requests.data(), MPI_STATUSES_IGNORE);
        if (copies) check(cudaMemcpyAsync(device_ + total_, pinned_ + total_, total_, cudaMemcpyHostToDevice));
        launch<false>(unpacking_);
    }

private:
    template <bool Packs>
    void launch(parcels const& all) const {
        constexpr int threads = 256;
        dim3 const blocks((most_points_ + threads - 1) / threads, directions);
        move_parcels<Packs, T...><<<blocks, threads>>>(all, std::get<array_ref<T>>(fields_)...);
        check(cudaGetLastError());
    }

    int bytes(int d) const { return static_cast<int>(packed_bytes<T...>(passages_[d].sent)); }

    MPI_Comm comm_;
    staging route_;
    int rank_ = 0;
    std::array<passage, directions> passages_;
    std::tuple<array_ref<T>...> fields_;
    std::array<std::size_t, directions> offsets_{};
    std::size_t total_ = 0;
    std::byte* device_ = nullptr;  ///< Each has what is sent, and then what is received.
    std::byte* pinned_ = nullptr;
    parcels packing_{}, unpacking_{};
    int most_points_ = 0;
};

}  // namespace perftests::ranks
