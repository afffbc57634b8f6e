// What the CUDA twins share. A thread owns a tile of adjacent columns and consecutive rows on one level.
#pragma once

#include <cuda_runtime.h>

#include <cstddef>
#include <string>

#include "harness/array.hpp"
#include "harness/storage.hpp"

namespace perftests {

/// Adjacent elements that move in one aligned access.
template <class T, int Count>
struct alignas(Count * sizeof(T)) chunk {
    T values[Count];

    __device__ T& operator[](int n) { return values[n]; }
    __device__ T operator[](int n) const { return values[n]; }
};

template <int Count, class T>
__device__ chunk<T, Count> load_chunk(T const* from) {
    return *reinterpret_cast<chunk<T, Count> const*>(from);
}

/// Stores the first `valid` elements, which may be all or none.
template <class T, int Count>
__device__ void store_chunk(T* to, chunk<T, Count> value, int valid) {
    if (valid >= Count) {
        *reinterpret_cast<chunk<T, Count>*>(to) = value;
    } else {
#pragma unroll
        for (int n = 0; n < Count - 1; ++n) {
            if (n < valid) to[n] = value[n];
        }
    }
}

/// Stores the part of a tile that lies inside the domain. Whole tiles take a path without further branches.
template <class T, int Columns, int Rows>
__device__ void store_tile(T* to, int row, chunk<T, Columns> const (&tile)[Rows], int columns_left, int rows_left) {
    if (columns_left >= Columns && rows_left >= Rows) {
#pragma unroll
        for (int r = 0; r < Rows; ++r) store_chunk(to + r * row, tile[r], Columns);
    } else {
#pragma unroll
        for (int r = 0; r < Rows; ++r) store_chunk(to + r * row, tile[r], r < rows_left ? columns_left : 0);
    }
}

/// The sizes and strides of `padded_arrays`. Every benchmark's offsets fit in 32 bits.
struct layout {
    int ni;
    int nj;
    int row;
    int plane;
};

template <class T>
layout layout_of(storage<T> const& fields) {
    return {fields.size.ni, fields.size.nj, static_cast<int>(fields.arrays[0].stride_j),
            static_cast<int>(fields.arrays[0].stride_k)};
}

/// `MinBlocks` sets the register budget: 65536 / (threads * MinBlocks).
template <int Columns, int Rows, int ThreadsI, int ThreadsJ, int MinBlocks>
struct tiling {
    static_assert(ThreadsI % 32 == 0, "a warp must lie along i");
    static_assert(Rows + 3 <= padded_arrays<float>::spare_rows, "the last tile would read beyond the arrays");

    static constexpr int columns = Columns;
    static constexpr int rows = Rows;
    static constexpr int threads = ThreadsI * ThreadsJ;
    static constexpr int min_blocks = MinBlocks;

    static std::string name() {
        return "twin/tile" + std::to_string(Columns) + "x" + std::to_string(Rows) + "_block" +
               std::to_string(ThreadsI) + "x" + std::to_string(ThreadsJ) + "_min" + std::to_string(MinBlocks);
    }
    static dim3 block() { return dim3(ThreadsI, ThreadsJ); }
    static dim3 grid(shape size) {
        return dim3((size.ni - 1) / (Columns * ThreadsI) + 1, (size.nj - 1) / (Rows * ThreadsJ) + 1, size.nk);
    }

    __device__ static int first_i() { return (blockIdx.x * ThreadsI + threadIdx.x) * Columns; }
    __device__ static int first_j() { return (blockIdx.y * ThreadsJ + (ThreadsJ > 1 ? threadIdx.y : 0)) * Rows; }
    __device__ static int offset(layout at) { return first_i() + first_j() * at.row + blockIdx.z * at.plane; }
};

}  // namespace perftests
