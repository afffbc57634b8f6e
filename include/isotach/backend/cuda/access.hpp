// How a GPU thread loads, stores and exchanges the values of its register tile.
#pragma once

#include <isotach/kernel/guard.hpp>
#include <isotach/kernel/points.hpp>

#include <cuda_runtime.h>

#include <type_traits>

namespace isotach::detail {

// Vector accesses are written in PTX, because nvcc splits those of `double2` and `float4` whose parts are used apart.
#ifdef __CUDA_ARCH__
__device__ __forceinline__ void load_vector(double const* from, double (&to)[2]) {
    asm volatile("ld.global.v2.f64 {%0, %1}, [%2];" : "=d"(to[0]), "=d"(to[1]) : "l"(from) : "memory");
}
__device__ __forceinline__ void load_vector(float const* from, float (&to)[2]) {
    asm volatile("ld.global.v2.f32 {%0, %1}, [%2];" : "=f"(to[0]), "=f"(to[1]) : "l"(from) : "memory");
}
__device__ __forceinline__ void load_vector(float const* from, float (&to)[4]) {
    asm volatile("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];"
                 : "=f"(to[0]), "=f"(to[1]), "=f"(to[2]), "=f"(to[3])
                 : "l"(from)
                 : "memory");
}
__device__ __forceinline__ void store_vector(double* to, double const (&from)[2]) {
    asm volatile("st.global.v2.f64 [%0], {%1, %2};" ::"l"(to), "d"(from[0]), "d"(from[1]) : "memory");
}
__device__ __forceinline__ void store_vector(float* to, float const (&from)[2]) {
    asm volatile("st.global.v2.f32 [%0], {%1, %2};" ::"l"(to), "f"(from[0]), "f"(from[1]) : "memory");
}
__device__ __forceinline__ void store_vector(float* to, float const (&from)[4]) {
    asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(to), "f"(from[0]), "f"(from[1]), "f"(from[2]),
                 "f"(from[3])
                 : "memory");
}

/// Also has the L2 cache fetch the 256 bytes round it. The compiler takes this for a function of the address alone, so
/// it merges equal loads, but would also move one past a store unless `pin` comes between.
template <class T>
__device__ __forceinline__ T load_with_surroundings(T const* from) {
    T value;
    if constexpr (__CUDA_ARCH__ < 800)
        value = *from;
    else if constexpr (sizeof(T) == 8)
        asm("ld.global.L2::256B.f64 %0, [%1];" : "=d"(value) : "l"(from));
    else
        asm("ld.global.L2::256B.f32 %0, [%1];" : "=f"(value) : "l"(from));
    return value;
}
#endif

/// Has a number computed before any later store.
template <class T>
__device__ __forceinline__ void pin(T value) {
    if constexpr (std::is_same_v<T, double>)
        asm volatile("" ::"d"(value) : "memory");
    else if constexpr (std::is_same_v<T, float>)
        asm volatile("" ::"f"(value) : "memory");
    else
        asm volatile("" ::"l"(static_cast<long long>(value)) : "memory");
}

/// The bytes of the widest element in a composite, and at least those of a register.
template <class Arguments>
inline constexpr int widest_element = 0;
template <class Memory, class Domain, class... Members>
inline constexpr int widest_element<composite<Memory, Domain, Members...>> =
    ((number<typename Members::element_type> && sizeof(typename Members::element_type) == 8) || ...) ? 8 : 4;

/// The `Access` of kernel/register_tile.hpp. Rows wider than one point start at an aligned index, and need padding or a
/// guard. Its functions are also host functions only so that `constexpr` code may call them. With `FetchesAhead`, a
/// thread walks along axis 0 of the arrays that have another axis too.
template <int Width, int RowAxis, class OneLane = one_lane, bool FetchesAhead = false>
struct thread_access {
    using lanes = OneLane;
    static constexpr int row_axis = RowAxis;
    static constexpr int lane_axis = 0;
    static constexpr bool branches = false;
    static constexpr bool fetches_ahead = FetchesAhead;
    template <class Member>
    static constexpr bool is_vector =
        Width > 1 &&
        Member::padded&& real<typename Member::element_type>&& std::is_pointer_v<typename Member::cursor_type>&&
            std::is_same_v<typename Member::first_stride, unit_stride>;

    int rows;
    int first, last;  // The points of a row to store.
    int layers = 1;

    constexpr bool is_whole() const { return first <= 0 && last >= Width; }
    constexpr int lane_to_read(int) const { return 0; }

    template <class Member, class Cursor>
    [[gnu::always_inline]] constexpr auto load(Member const& data, Cursor const& row, int x) const {
#ifdef __CUDA_ARCH__
        if constexpr (FetchesAhead && std::is_pointer_v<Cursor> && real<typename Member::element_type> &&
                      has_axis(Member::axes, 0) && Member::axes != only_axis(0))
            return load_with_surroundings(row + index{item<0>(data.strides)} * x);
        else
#endif
            return read_padded(row + index{item<0>(data.strides)} * x);
    }

    template <class Member, class Cursor>
    [[gnu::always_inline]] constexpr auto load(Member const& data, Cursor const& row, int x, lane_mask open) const {
        return open.admits(0) ? load(data, row, x) : widened<typename Member::element_type>{};
    }

    /// For loads without steps of their own. As one integer, a vector is loaded whole, and once for all its points.
    template <class Member, class Cursor>
    __host__ __device__ __forceinline__ auto load_neighbour(Member const& data, Cursor const& row, int x) const {
        using element = typename Member::element_type;
        if constexpr (is_vector<Member> && Width * sizeof(element) <= sizeof(__uint128_t)) {
            using vector = std::conditional_t<Width * sizeof(element) == 8, std::uint64_t, __uint128_t>;
            int const lane = floor_modulo(x, Width);
            vector const all = *reinterpret_cast<vector const*>(row + (x - lane));
            using word = std::conditional_t<sizeof(element) == 8, std::uint64_t, std::uint32_t>;
            return __builtin_bit_cast(element, static_cast<word>(all >> (8 * sizeof(element) * lane)));
        } else {
            return load(data, row, x);
        }
    }

    template <class Member, class Cursor, class T>
    __host__ __device__ __forceinline__ void load_row(Member const& data, Cursor const& row, int x,
                                                      value<T, lanes>* values, lane_mask open) const {
        for (int n = 0; n < Width; ++n) values[n].data = {};
        if constexpr (Member::padded) {
            if (open.admits_any(Width)) load_row(data, row, x, values);
        } else {
            for (int n = 0; n < Width; ++n)
                if (open.admits(n)) values[n].data = load(data, row, x + n);
        }
    }

    template <class Member, class Cursor, class T>
    __host__ __device__ __forceinline__ void load_row(Member const& data, Cursor const& row, int x,
                                                      value<T, lanes>* values) const {
        T all[Width];
#ifdef __CUDA_ARCH__
        if constexpr (is_vector<Member>)
            load_vector(row + x, all);
        else
#endif
            for (int n = 0; n < Width; ++n) all[n] = load(data, row, x + n);
        for (int n = 0; n < Width; ++n) values[n].data = all[n];
    }

    template <bool Whole, class Member, class Cursor, class Value>
    __host__ __device__ __forceinline__ void store(Member const& data, Cursor const& row, Value const* values) const {
        element_at<Cursor> all[Width];
        for (int n = 0; n < Width; ++n) write_element(&all[n], values[n]);
#ifdef __CUDA_ARCH__
        if constexpr (Whole && is_vector<Member>)
            store_vector(row, all);
        else
#endif
            for (int n = 0; n < Width; ++n)
                if (Whole || (first <= n && n < last)) *(row + index{item<0>(data.strides)} * n) = all[n];
    }

    template <bool Whole, class Member, class Cursor, class Value>
    __host__ __device__ __forceinline__ void store(Member const& data, Cursor const& row, Value const* values,
                                                   lane_mask open) const {
        if (open.admits_all(Width))
            store<Whole>(data, row, values);
        else if (Width > 1 && open.admits_any(Width))
            thread_access{rows, max_of(first, open.first()), min_of(last, open.last())}.template store<false>(data, row,
                                                                                                              values);
    }

    template <class T, class Lanes>
    __host__ __device__ __forceinline__ value<T, Lanes> exchange(value<T, Lanes> own, [[maybe_unused]] int lane) const {
#ifdef __CUDA_ARCH__
        if constexpr (std::is_same_v<Lanes, OneLane>)
            own.data = static_cast<T>(lane > 0 ? __shfl_down_sync(~0U, +own.data, lane)
                                               : __shfl_up_sync(~0U, +own.data, -lane));
#endif
        return own;
    }
};

}  // namespace isotach::detail
