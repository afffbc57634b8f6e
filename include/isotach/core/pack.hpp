// Values that hold several neighbouring points. A run has one main real type, which fills a vector register and sets
// the width; other types are plain arrays of that width, so that every mixture has the same lanes.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/simd.hpp>
#include <isotach/core/source.hpp>

#include <climits>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class T, int Width>
struct lane_array {
    T lane[Width];
};

/// All code that depends on the instruction set has this type in its name.
template <real Real, class = this_source>
struct packed {
    using real_type = Real;
    static constexpr int width = simd::register_bytes / sizeof(Real);
    using batch = simd::vector<Real, width>;
    using mask = simd::mask<batch>;
    /// Operations that cost this much are not inlined, which would multiply their code by the points of a register
    /// tile.
    static constexpr int smallest_call = 30;

    template <class T>
    using array = lane_array<T, width>;
    template <class T>
    using storage =
        std::conditional_t<std::is_same_v<T, Real>, batch, std::conditional_t<std::is_same_v<T, bool>, mask, array<T>>>;

    template <class T>
    static array<T> to_array(storage<T> const& from) {
        array<T> to;
        if constexpr (std::is_same_v<T, Real>) {
            simd::store(to.lane, from);
        } else if constexpr (std::is_same_v<T, bool>) {
            auto const reals = to_array<Real>(convert<Real, bool>(from));
            for (int n = 0; n < width; ++n) to.lane[n] = reals.lane[n] != 0;
        } else {
            to = from;
        }
        return to;
    }

    template <class T>
    static storage<T> from_array(array<T> const& from) {
        if constexpr (std::is_same_v<T, Real>) {
#ifdef ISOTACH_REPRODUCIBLE
            // The mode may turn off the vectoriser, and loading lanes that were stored one by one would stall.
            return [&]<int... N>(std::integer_sequence<int, N...>) {
                return batch{from.lane[N]...};
            }(std::make_integer_sequence<int, width>{});
#else
            return simd::load<batch>(from.lane);
#endif
        } else if constexpr (std::is_same_v<T, bool>) {
            array<Real> reals;
            for (int n = 0; n < width; ++n) reals.lane[n] = from.lane[n];
            return mask(batch{} < from_array<Real>(reals));
        } else {
            return from;
        }
    }

    template <class T>
    static T lane(storage<T> const& x, int n) {
        return to_array<T>(x).lane[n];
    }

    template <class T, class Make>
    [[gnu::always_inline]] static storage<T> generate(Make const& make) {
        array<T> to;
        for (int n = 0; n < width; ++n) to.lane[n] = make(n);
        return from_array<T>(to);
    }

    template <class T>
    static storage<T> broadcast(T x) {
        if constexpr (std::is_same_v<T, Real>) {
            return simd::every<batch>(x);
        } else if constexpr (std::is_same_v<T, bool>) {
            return mask{} - int{x};
        } else {
            array<T> to;
            for (T& lane : to.lane) lane = x;
            return from_array<T>(to);
        }
    }

    template <class To, class From>
    static storage<widened<To>> convert(storage<From> const& from) {
        if constexpr (std::is_same_v<From, bool> && std::is_same_v<To, Real>) {
            return select<Real>(from, broadcast<Real>(1), batch{});
        } else if constexpr (std::is_same_v<From, Real> && std::is_same_v<To, int>) {
            // Compilers would take `convert_number` lane by lane, with branches.
            constexpr int most = sizeof(Real) == 8 ? INT_MAX : INT_MAX - 127;  // That a `Real` can hold.
            batch const above = simd::extremum<true>(from, broadcast<Real>(INT_MIN));
            batch const within = from == from ? simd::extremum<false>(above, broadcast<Real>(most)) : batch{};
            auto whole = __builtin_convertvector(within, simd::vector<int, width>);
            if constexpr (most < INT_MAX) whole |= decltype(whole)(from > broadcast<Real>(most)) & INT_MAX;
            return __builtin_bit_cast(array<int>, whole);
        } else {
            auto const lanes = to_array<From>(from);
            array<widened<To>> to;
            for (int n = 0; n < width; ++n) to.lane[n] = +convert_number<To>(lanes.lane[n]);
            return from_array<widened<To>>(to);
        }
    }

    template <class Operation, class T, class... Operands>
    [[gnu::always_inline]] static auto compute(Operands const&... operands) {
        if constexpr (Operation::cost >= smallest_call)
            return call<Operation, T>(operands...);
        else if constexpr (std::is_same_v<T, Real> || std::is_same_v<T, bool>)
            return storage<typename Operation::template result_type<T>>(Operation::on(operands...));
        else
            return by_lane<Operation, T>(operands...);
    }

    template <class T>
    static storage<T> select(mask const& condition, storage<T> const& a, storage<T> const& b) {
        if constexpr (std::is_same_v<T, Real>) {
#if defined(__SSE2__) && !defined(__SSE4_2__)
            return batch((condition & mask(a)) |
                         (~condition & mask(b)));  // `?:` would compare lanes of 64 bits one by one.
#elif defined(__AVX512F__) && __GNUC__ == 12 && !defined(__clang__) && !defined(__CUDA_ARCH__)
            // It would make a masked operation of either side, and crashes on one whose result turns out unused.
            batch sides[] = {a, b};
            if (!__builtin_constant_p(a[0])) asm("" : "+v"(sides[0]));
            if (!__builtin_constant_p(b[0])) asm("" : "+v"(sides[1]));
            return condition ? sides[0] : sides[1];
#else
            return condition ? a : b;
#endif
        } else if constexpr (std::is_same_v<T, bool>) {
            return (condition & a) | (~condition & b);
        } else {
            auto const chosen = to_array<bool>(condition);
            array<T> to;
            for (int n = 0; n < width; ++n) to.lane[n] = chosen.lane[n] ? a.lane[n] : b.lane[n];
            return to;
        }
    }

    static bool any(mask const& condition) { return !simd::all(~condition); }

private:
    template <class Operation, class T, class... Arrays>
    static auto by_lane(Arrays const&... operands) {
        using result = typename Operation::template result_type<T>;
        array<result> to;
        for (int n = 0; n < width; ++n) to.lane[n] = Operation::on(operands.lane[n]...);
        return from_array<result>(to);
    }

    /// The other real type goes in parts that fill a register as doubles.
    template <class Operation, class T, class... Operands>
    [[gnu::noinline, gnu::const]] static storage<T> call(Operands... operands) {
        if constexpr (std::is_same_v<T, Real>) {
            return Operation::on(operands...);
        } else {
            constexpr int step = simd::register_bytes / sizeof(double);
            array<T> to;
            for (int n = 0; n < width; n += step)
                simd::store(to.lane + n, Operation::on(simd::load<simd::vector<T, step>>(operands.lane + n)...));
            return to;
        }
    }
};

}  // namespace isotach::detail
