// The table of operations. A row has a name, the number of operands, and the cost in additions. A function's row also
// has its form on numbers and vectors; an operator's form is the struct of its name, in arithmetic.hpp, math.hpp
// or slopes.hpp.
#pragma once

#include <cstdint>

// clang-format off
#define ISOTACH_DETAIL_OPERATORS(row) \
    row(add, 2, 1, )                  \
    row(subtract, 2, 1, )             \
    row(multiply, 2, 1, )             \
    row(divide, 2, 20, )              \
    row(remainder, 2, 20, )           \
    row(negate, 1, 1, )               \
    row(below, 2, 1, )                \
    row(at_most, 2, 1, )              \
    row(equal, 2, 1, )                \
    row(unequal, 2, 1, )              \
    row(both, 2, 1, )                 \
    row(either, 2, 1, )               \
    row(opposite, 1, 1, )             \
    row(choose, 3, 1, )               \
    row(absolute, 1, 1, )             \
    row(minimum, 2, 2, )              \
    row(maximum, 2, 2, )              \
    row(power, 2, 120, )              \
    row(stopped, 1, 0, )              \
    row(sloped, 3, 0, )

#define ISOTACH_DETAIL_FUNCTIONS(row)                              \
    row(copysign, 2, 2, with_sign_of)                              \
    row(sqrt, 1, 24, maths::sqrt)                                  \
    row(floor, 1, 1, maths::rounded<maths::rounding::down>)        \
    row(ceil, 1, 1, maths::rounded<maths::rounding::up>)           \
    row(trunc, 1, 1, maths::rounded<maths::rounding::toward_zero>) \
    row(round, 1, 4, maths::round)                                 \
    row(fmod, 2, 60, maths::fmod)                                  \
    row(fast_divide, 2, 20, maths::fast_divide)                    \
    row(exp, 1, 30, maths::apply<maths::exp>)                      \
    row(expm1, 1, 60, maths::apply<maths::expm1>)                  \
    row(log, 1, 40, maths::apply<maths::log>)                      \
    row(log1p, 1, 60, maths::apply<maths::log1p>)                  \
    row(log10, 1, 60, maths::apply<maths::log10>)                  \
    row(cbrt, 1, 60, maths::apply<maths::cbrt>)                    \
    row(hypot, 2, 40, maths::apply<maths::hypot>)                  \
    row(sin, 1, 60, maths::apply<maths::sin>)                      \
    row(cos, 1, 60, maths::apply<maths::cos>)                      \
    row(tan, 1, 80, maths::apply<maths::tan>)                      \
    row(asin, 1, 60, maths::apply<maths::asin>)                    \
    row(acos, 1, 60, maths::apply<maths::acos>)                    \
    row(atan, 1, 60, maths::apply<maths::atan>)                    \
    row(atan2, 2, 80, maths::apply<maths::atan2>)                  \
    row(sinh, 1, 60, maths::apply<maths::sinh>)                    \
    row(cosh, 1, 60, maths::apply<maths::cosh>)                    \
    row(tanh, 1, 50, maths::apply<maths::tanh>)                    \
    row(erf, 1, 60, maths::apply<maths::erf>)

/// These have no form, since they are more than a function of their operands. core/instruction.hpp describes them.
#define ISOTACH_DETAIL_STRUCTURE(row) \
    row(cast, 1, 1, )                 \
    row(missing, 1, 1, )              \
    row(assign, 1, 0, )               \
    row(carried, 1, 0, )              \
    row(exit, 1, 0, )                 \
    row(converged, 0, 0, )            \
    row(when, 1, 1, )                 \
    row(loop, 0, 40, )                \
    row(until, 1, 1, )                \
    row(next, 2, 1, )                 \
    row(end, 0, 0, )                  \
    row(literal, 0, 0, )              \
    row(read, 1, 0, )                 \
    row(entry, 1, 0, )                \
    row(shift, 1, 0, )                \
    row(scale, 1, 1, )                \
    row(bounded, 2, 0, )              \
    row(lookup, 2, 4, )               \
    row(neighbour, 2, 0, )

// clang-format on

#define ISOTACH_DETAIL_OPCODES(row) \
    ISOTACH_DETAIL_OPERATORS(row) ISOTACH_DETAIL_FUNCTIONS(row) ISOTACH_DETAIL_STRUCTURE(row)

namespace isotach::detail {

#define ISOTACH_DETAIL_ROW(name, arity, cost, form) name,
enum class opcode : std::uint8_t { ISOTACH_DETAIL_OPCODES(ISOTACH_DETAIL_ROW) };
#undef ISOTACH_DETAIL_ROW

struct opcode_row {
    char const* name;
    int arity, cost;
};

#define ISOTACH_DETAIL_ROW(name, arity, cost, form) {#name, arity, cost},
inline constexpr opcode_row opcode_table[] = {ISOTACH_DETAIL_OPCODES(ISOTACH_DETAIL_ROW)};
#undef ISOTACH_DETAIL_ROW

}  // namespace isotach::detail
