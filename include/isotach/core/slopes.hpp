// Telling tangents and adjoints what the derivative of a value is. Other runs see only the value.
#pragma once

#include <isotach/core/arithmetic.hpp>

namespace isotach {
namespace detail::operations {

struct stopped : operation<opcode::stopped> {
    using has_own_rule = void;
    template <class Lanes, class A>
    [[gnu::always_inline]] static constexpr auto evaluate(A const& a) {
        return value<element_of<A>, Lanes>(std::in_place, stored_as<element_of<A>, Lanes>(a));
    }
};

/// Its first operand, whose derivative by the second is more by the third.
struct sloped : operation<opcode::sloped> {
    using has_own_rule = void;
    template <class Lanes, class A, class X, class Slope>
    [[gnu::always_inline]] static constexpr auto evaluate(A const& a, X const&, Slope const&) {
        using type = std::conditional_t<is_strong<A> && real<element_of<A>>, element_of<A>, promoted<A, X, double>>;
        return value<type, Lanes>(std::in_place, stored_as<type, Lanes>(a));
    }
};

}  // namespace detail::operations

/// `a`, as a constant.
template <detail::operand A>
[[gnu::always_inline]] constexpr auto stop_gradient(A a) {
    return detail::operate<detail::operations::stopped>(a);
}

/// `a`, whose only derivatives are `slope` by `x`, and likewise for each further pair.
template <detail::operand A, detail::operand X, detail::operand Slope, detail::operand... More>
[[gnu::always_inline]] constexpr auto with_slopes(A a, X x, Slope slope, More... more) {
    static_assert(sizeof...(More) % 2 == 0, "isotach: write with_slopes(value, x, slope by x, y, slope by y, ...)");
    if constexpr (sizeof...(More) < 2)
        return detail::operate<detail::operations::sloped>(isotach::stop_gradient(a), x, slope);
    else
        return detail::operate<detail::operations::sloped>(isotach::with_slopes(a, more...), x, slope);
}

}  // namespace isotach
