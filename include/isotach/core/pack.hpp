// Values that hold several neighbouring points. A run has one main real type, which lives in xsimd's native batch
// and sets the width; other types are plain arrays of that width, so that every mixture has the same lanes.
#pragma once

#include <isotach/core/arithmetic.hpp>

// g++ 12.2 warns about the placeholders in its own AVX-512 intrinsics.
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
#include <xsimd/xsimd.hpp>
#if defined(__GNUC__) && !defined(__clang__)
#pragma GCC diagnostic pop
#endif

#include <type_traits>
#include <utility>

#ifdef ISOTACH_REPRODUCIBLE
#include <isotach/core/maths/packs.hpp>
#endif

namespace isotach::detail {

// Unoptimised, g++ has macros for AVX-512's intrinsics, and xsimd 8's logarithm does not compile with those.
#if defined(__AVX512BW__) && !defined(__OPTIMIZE__) && !defined(__clang__)
constexpr bool has_maths_on_packs = false;
#else
constexpr bool has_maths_on_packs = true;
#endif

template <class T, int Width>
struct lane_array {
    T lane[Width];
};

/// All code that depends on the instruction set has this type in its name, so that the linker never mixes the code of
/// sources that were compiled for different ones.
template <real Real, class Architecture = xsimd::default_arch>
struct packed {
    using real_type = Real;
    using batch = xsimd::batch<Real, Architecture>;
    using mask = xsimd::batch_bool<Real, Architecture>;
    static constexpr int width = batch::size;
    /// Operations that cost this much are not inlined, which would multiply their code by the points of a block.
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
            from.store_unaligned(to.lane);
        } else if constexpr (std::is_same_v<T, bool>) {
            auto const reals = to_array<Real>(xsimd::select(from, batch(1), batch(0)));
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
                return batch(typename batch::register_type{from.lane[N]...});
            }(std::make_integer_sequence<int, width>{});
#else
            return batch::load_unaligned(from.lane);
#endif
        } else if constexpr (std::is_same_v<T, bool>) {
            array<Real> reals;
            for (int n = 0; n < width; ++n) reals.lane[n] = from.lane[n];
            return batch(0) < from_array<Real>(reals);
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
            return batch(x);
        } else {
            array<T> to;
            for (T& lane : to.lane) lane = x;
            return from_array<T>(to);
        }
    }

    template <class To, class From>
    static storage<widened<To>> convert(storage<From> const& from) {
        if constexpr (std::is_same_v<From, bool> && std::is_same_v<To, Real>) {
            return xsimd::select(from, batch(1), batch(0));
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
        else if constexpr (is_visible_comparison<Operation, T>)
            return mask(typename mask::register_type(Operation::on(operands.data...)));
        else if constexpr (std::is_same_v<T, Real> && std::is_same_v<Operation, operations::negate>)
            return batch(Operation::on(operands.data...));  // xsimd's AVX-512 code gives +0 for -(+0).
        else if constexpr (std::is_same_v<T, Real> && Operation::keeps_sign && sizeof(batch) == 16)
            return xsimd::copysign(Operation::on(operands...), operands...);  // Its SSE2 code rounds -0.5 up to +0.
        else if constexpr (is_native<T> && Operation::on_packs)
            return Operation::on(operands...);
        else
            return by_lane<Operation, T>(to_array<T>(operands)...);
    }

    template <class T>
    static storage<T> select(mask const& condition, storage<T> const& a, storage<T> const& b) {
        if constexpr (std::is_same_v<T, Real>) {
            return xsimd::select(condition, a, b);
        } else if constexpr (std::is_same_v<T, bool>) {
            return (condition & a) | (~condition & b);
        } else {
            auto const chosen = to_array<bool>(condition);
            array<T> to;
            for (int n = 0; n < width; ++n) to.lane[n] = chosen.lane[n] ? a.lane[n] : b.lane[n];
            return to;
        }
    }

private:
    template <class T>
    static constexpr bool is_native = std::is_same_v<T, Real> || std::is_same_v<T, bool>;

    /// Where masks are vectors, a comparison is the compiler's own: g++ tests an intrinsic's result again to select.
    template <class Operation, class T>
    static constexpr bool is_visible_comparison = std::is_same_v<T, Real> && sizeof(mask) == sizeof(batch) &&
                                                  std::is_same_v<typename Operation::template result_type<T>, bool>;

    template <class Operation, class T, class... Arrays>
    static auto by_lane(Arrays const&... operands) {
        using result = typename Operation::template result_type<T>;
        array<result> to;
        for (int n = 0; n < width; ++n) to.lane[n] = Operation::on(operands.lane[n]...);
        return from_array<result>(to);
    }

    template <class Operation, class T, class... Operands>
    [[gnu::noinline]] static auto call(Operands... operands) {
        constexpr auto trusted = trusted_on_packs<Operation, T>;
        if constexpr (!is_native<T> || !Operation::on_packs || !has_maths_on_packs) {
            return by_lane<Operation, T>(to_array<T>(operands)...);
        } else if constexpr (trusted.lo == trusted.hi) {
            return Operation::on(operands...);
        } else {
            mask const inside = (((batch(trusted.lo) <= operands) & (operands <= batch(trusted.hi))) & ...);
            batch const result = Operation::on(operands...);
            return xsimd::all(inside) ? result
                                      : select<T>(inside, result, by_lane<Operation, T>(to_array<T>(operands)...));
        }
    }

#ifdef ISOTACH_REPRODUCIBLE
    template <class Operation, class T, class... Operands>
        requires std::is_same_v<T, Real> && requires { typename Operation::reproducible; }
    [[gnu::noinline]] static batch call(Operands... operands) {
        return maths::on_pack<typename Operation::reproducible, xsimd::batch<double, Architecture>>(operands...);
    }
#endif
};

}  // namespace isotach::detail
