// The hand-written CUDA twin of vertical advection. A thread does both sweeps of one column, and keeps the values
// between them on chip. That leaves room for few threads, so each hides latency by loading several levels ahead.
#include <stdexcept>
#include <string>

#include "advection.hpp"
#include "cuda/tile.hpp"
#include "harness/launch.hpp"
#include "harness/registry.hpp"
#include "harness/storage.hpp"

namespace perftests {
namespace {

/// What a level of the forward sweep is the first to read. No arithmetic is done on it, as that would wait for it.
template <class T>
struct level_inputs {
    T u_above;
    T w_above;
    T w_above_east;
    T pos;
    T tend;
    T stage;
};

/// The first `Held` levels stay in registers, and the others in shared memory.
/// The forward sweep loads up to `Ahead` levels ahead, `Batch` levels at a time.
template <class T, int Threads, int Held, int Ahead, int Batch>
__global__ void __launch_bounds__(Threads, 1)
    advection(T* __restrict__ stage, T const* __restrict__ u, T const* __restrict__ w, T const* __restrict__ pos,
              T const* __restrict__ tend, layout at, int nk) {
    await_earlier_kernel();
    // The backward sweep loads one value a level, so it needs more levels in flight.
    constexpr int behind = 2 * Ahead;
    static_assert(Held % behind == 0 && Ahead % Batch == 0, "a group of levels must lie in one kind of memory");
    __builtin_assume(nk > Held + Ahead);

    int const i = blockIdx.x * Threads + threadIdx.x;
    if (i >= at.ni) return;
    int column = i + blockIdx.y * at.row;

    extern __shared__ chunk<double, 2> shared_memory[];
    auto const shared = [&](int k) -> chunk<T, 2>& {
        return reinterpret_cast<chunk<T, 2>*>(shared_memory)[(k - Held) * Threads + threadIdx.x];
    };
    chunk<T, 2> held[Held > 0 ? Held : 1];

    auto const load_level = [&](int k) {
        int const here = column + k * at.plane;
        int const above = k + 1 < nk ? here + at.plane : here;
        return level_inputs<T>{u[above], w[above], w[above + 1], pos[here], tend[here], stage[here]};
    };
    T u_here = u[column];
    T u_below = u_here;
    T lower = 0;
    eliminated<T> level{};
    level_inputs<T> ring[Ahead];
#pragma unroll
    for (int n = 0; n < Ahead; ++n) ring[n] = load_level(n);

    auto const eliminate_group = [&](int first, auto const& place) {
#pragma unroll
        for (int n = 0; n < Ahead; ++n) {
            int const k = first + n;
            if (k >= nk) break;
            level_inputs<T> const in = ring[n];
            if ((n + 1) % Batch == 0) {
#pragma unroll
                for (int slot = n + 1 - Batch; slot <= n; ++slot) {
                    if (first + Ahead + slot < nk) ring[slot] = load_level(first + Ahead + slot);
                }
            }
            T const upper = k + 1 < nk ? face_weight(in.w_above, in.w_above_east) : T{0};
            level = eliminate_level<T>(level, lower, upper, u_below, u_here, in.u_above,
                                       source_term<T>(in.pos, in.tend, in.stage));
            place(k) = {{level.c, level.d}};
            lower = upper;
            u_below = u_here;
            u_here = in.u_above;
        }
    };
    auto const registers = [&](int k) -> chunk<T, 2>& { return held[k]; };
#pragma unroll
    for (int first = 0; first < Held; first += Ahead) eliminate_group(first, registers);
#pragma unroll 1
    for (int first = Held; first < nk; first += Ahead) eliminate_group(first, shared);

    // `pos` is read again, because keeping it would cost a third of the threads. Hiding the column's value stops the
    // compiler from holding on to the forward sweep's loads and addresses, which would spill registers.
    asm volatile("" : "+r"(column));
    int const top = (nk - 1) / behind * behind;
    T next_pos[behind];
#pragma unroll
    for (int n = 0; n < behind; ++n) next_pos[n] = pos[column + min(top + n, nk - 1) * at.plane];
    T x = 0;

    auto const substitute_group = [&](int first, auto const& place) {
        T this_pos[behind];
#pragma unroll
        for (int n = behind - 1; n >= 0; --n) {
            this_pos[n] = next_pos[n];
            if (first > 0) next_pos[n] = pos[column + (first - behind + n) * at.plane];
        }
#pragma unroll
        for (int n = behind - 1; n >= 0; --n) {
            int const k = first + n;
            if (k >= nk) continue;
            chunk<T, 2> const kept = place(k);
            x = kept[1] - kept[0] * x;
            stage[column + k * at.plane] = new_stage<T>(x, this_pos[n]);
        }
    };
#pragma unroll 1
    for (int first = top; first >= Held; first -= behind) substitute_group(first, shared);
#pragma unroll
    for (int first = Held - behind; first >= 0; first -= behind) substitute_group(first, registers);
}

template <int Threads, int Held, int Ahead, int Batch>
struct launch {
    template <class T>
    void operator()(storage<T> const& fields) const {
        shape const size = fields.size;
        if (size.nk <= Held + Ahead) throw std::invalid_argument("too few levels for this variant");
        auto const kernel = advection<T, Threads, Held, Ahead, Batch>;
        int const bytes = (size.nk - Held) * Threads * static_cast<int>(sizeof(chunk<T, 2>));
        cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
        dim3 const grid((size.ni - 1) / Threads + 1, size.nj);
        auto const& arrays = fields.arrays;
        launched(kernel, grid, Threads, bytes)(arrays[0].zero, arrays[1].zero, arrays[2].zero, arrays[3].zero,
                                               arrays[4].zero, layout_of(fields), size.nk);
    }
};

template <int Threads, int Held, int Ahead, int Batch>
bool enrol_advection() {
    std::string const name = "twin/block" + std::to_string(Threads) + "_held" + std::to_string(Held) + "_ahead" +
                             std::to_string(Ahead) + "_batch" + std::to_string(Batch);
    return enrol<padded_arrays>("advection", name, launch<Threads, Held, Ahead, Batch>{});
}

bool const enrolled = enrol_advection<32, 0, 8, 1>() && enrol_advection<32, 0, 8, 4>() &&
                      enrol_advection<32, 0, 8, 8>() && enrol_advection<64, 32, 4, 1>() &&
                      enrol_advection<64, 32, 4, 4>();

}  // namespace
}  // namespace perftests
