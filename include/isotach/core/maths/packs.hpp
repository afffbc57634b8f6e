// The reproducible functions of whole packs. They run the same source as single points do, and so give the same bits.
#pragma once

#include <isotach/core/maths/scalar.hpp>

#include <cstring>

namespace isotach::detail::maths {

/// Replaces the lanes that the usual path does not cover.
template <class Function, class Batch, class V, class... Operands>
[[gnu::noinline]] V with_rare_lanes(V result, Operands... x) {
    for (unsigned n = 0; n < Batch::size; ++n)
        if (!Function::covers(double{x[n]}...)) result[n] = call_rare<Function>(double{x[n]}...);
    return result;
}

template <class Function, class Real, class Batch, class... V>
[[gnu::always_inline]] inline auto on_doubles(V... x) {
    auto const result = Function::template usual<Real>(x...);
    if (all(Function::covers(Batch(x)...))) [[likely]]
        return result;
    return with_rare_lanes<Function, Batch>(result, x...);
}

/// A vector of floats as two of doubles.
template <int Bytes>
struct halves {
    using floats = typename vector_of<float, Bytes>::type;
    using both = typename vector_of<double, 2 * Bytes>::type;
    typename vector_of<double, Bytes>::type half[2];

    [[gnu::always_inline]] static halves of(floats x) {
        both const wider = __builtin_convertvector(x, both);
        halves result;
        std::memcpy(result.half, &wider, sizeof(both));
        return result;
    }

    [[gnu::always_inline]] floats rounded() const {
        both wider;
        std::memcpy(&wider, half, sizeof(both));
        return __builtin_convertvector(wider, floats);
    }
};

/// `Doubles` is xsimd's batch of doubles for the same instruction set as the operands.
template <class Function, class Doubles, class Batch, class... Rest>
[[gnu::always_inline]] inline Batch on_pack(Batch first, Rest... rest) {
    if constexpr (is_single<typename Batch::value_type>) {
        using pair = halves<sizeof(Batch)>;
        return pair{{on_doubles<Function, float, Doubles>(pair::of(first).half[0], pair::of(rest).half[0]...),
                     on_doubles<Function, float, Doubles>(pair::of(first).half[1], pair::of(rest).half[1]...)}}
            .rounded();
    } else {
        using doubles = typename vector_of<double, sizeof(Batch)>::type;
        return on_doubles<Function, double, Doubles>(doubles(first.data), doubles(rest.data)...);
    }
}

}  // namespace isotach::detail::maths
