// Every function and operator in one stencil, and its comparison with `naive` bit for bit.
#pragma once

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>

#include "reproducible/functions.hpp"

namespace tests::inexact {

/// After the inexact functions comes what the mode leaves to the processor. Sources for different
/// instruction sets each name a stencil of their own.
template <int Source>
inline constexpr iso::stencil everything = [](auto a, auto b) {
    auto const x = a();
    auto const y = b();
    return all_of(x, y, iso::abs(x), iso::copysign(y, x / y), iso::floor(x), iso::ceil(x), iso::trunc(x), iso::round(x),
                  iso::fmod(x, y), iso::min(x, y), iso::max(x, y), -x, iso::sqrt(x), x * y + x / y, iso::cast<float>(x),
                  iso::cast<float>(iso::cast<std::int64_t>(x)), x * iso::cbrt(0.3));
};

inline constexpr std::array other_names{"abs", "copysign", "floor", "ceil",       "trunc", "round",   "fmod",   "min",
                                        "max", "negation", "sqrt",  "arithmetic", "float", "integer", "literal"};

template <int Source = 0, class T>
results<T> evaluate_everything(auto const& backend, operands<T> const& given) {
    return evaluate<everything<Source>, references.size() + other_names.size()>(backend, given);
}

template <class T>
struct oracle {
    operands<T> given;
    results<T> want;
};

/// The special operands and then random ones, with their results on `naive`. functions_test.cpp defines it.
template <class T>
oracle<T> const& on_naive();

/// NaNs compare as a class.
template <class T>
bool same_bits(T a, T b) {
    return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

template <class T, int Source = 0>
void expect_as_on_naive(auto const& backend) {
    auto const& [given, want] = on_naive<T>();
    results<T> const found = evaluate_everything<Source>(backend, given);
    for (std::size_t f = 0; f < want.size(); ++f)
        for (std::size_t n = 0; n < given.x.size(); ++n) {
            if (same_bits(found[f][n], want[f][n])) continue;
            ADD_FAILURE() << (f < references.size() ? references[f].name : other_names[f - references.size()])
                          << std::hexfloat << " of " << given.x[n] << " and " << given.y[n] << " is " << found[f][n]
                          << ", not " << want[f][n];
            break;
        }
}

}  // namespace tests::inexact
