// Plain numbers as SIDs without dimensions. Their elements are weak values.
#pragma once

#include <isotach/core/value.hpp>
#include <isotach/sid/concept.hpp>

#include <type_traits>

namespace isotach::detail {

/// A number that is known at run time. It is its own cursor.
template <class Weak, class Held = Weak>
struct scalar {
    using memory_space = any_memory;
    Held held;

    constexpr domain<> bounds() const { return {}; }
    constexpr scalar origin() const { return *this; }
    constexpr Weak operator*() const { return held; }
    constexpr scalar operator+(index) const { return *this; }
};

/// A number written in a program, which the compiler can fold. `Source::number` holds it.
template <class Source>
struct constant {
    using memory_space = any_memory;

    constexpr domain<> bounds() const { return {}; }
    constexpr constant origin() const { return {}; }
    constexpr auto operator*() const {
        constexpr auto held = Source::number;
        return weak_value<std::remove_const_t<decltype(held)>>(held);
    }
    constexpr constant operator+(index) const { return {}; }
};

/// An argument as a SID: a number is wrapped, and anything else passes through.
template <class Argument>
constexpr decltype(auto) as_sid(Argument const& argument) {
    // A float stays one, so that a kernel of floats need not convert it back.
    if constexpr (std::is_same_v<Argument, float>)
        return scalar<weak_value<float>, float>{argument};
    else if constexpr (number<Argument>)
        return scalar<weak_value<Argument>>{argument};
    else
        return (argument);
}

}  // namespace isotach::detail
