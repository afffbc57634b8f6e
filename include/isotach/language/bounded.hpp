// Offsets that data decides, within a bound that the stencil declares.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/value.hpp>

#include <cstdint>
#include <type_traits>

namespace isotach {
namespace detail {

template <int Lo, int Hi, class Operand>
struct bounded_offset {
    Operand amount;
};

/// What `i + bounded<Lo, Hi>(n)` makes.
template <class Dim, int Lo, int Hi, class Operand>
struct data_shift {
    using dimension_type = Dim;
    static constexpr int lo = Lo, hi = Hi;
    Operand amount;
    int fixed;

    friend constexpr data_shift operator+(data_shift s, int n) { return {s.amount, s.fixed + n}; }
    friend constexpr data_shift operator-(data_shift s, int n) { return {s.amount, s.fixed - n}; }
};

template <class Start, int Lo, int Hi, class Operand>
constexpr auto operator+(Start start, bounded_offset<Lo, Hi, Operand> by) {
    return data_shift<typename Start::dimension_type, Lo, Hi, Operand>{by.amount, start.distance};
}

template <class T>
inline constexpr bool is_data_shift = false;
template <class Dim, int Lo, int Hi, class Operand>
inline constexpr bool is_data_shift<data_shift<Dim, Lo, Hi, Operand>> = true;

/// The least or the greatest shift that an accessor's argument can stand for.
template <bool Greatest, class Shift>
constexpr auto at_end(Shift const& given) {
    if constexpr (is_data_shift<Shift>)
        return shift<typename Shift::dimension_type>{given.fixed + (Greatest ? Shift::hi : Shift::lo)};
    else
        return given;
}

/// The shift that an accessor's argument stands for in one lane.
template <class Lanes, class Shift>
[[gnu::always_inline]] constexpr auto in_lane(Shift const& given, [[maybe_unused]] int lane) {
    if constexpr (is_data_shift<Shift>) {
        using type = std::conditional_t<std::is_same_v<element_of<decltype(given.amount)>, int>, int, std::int64_t>;
        type const amount = Lanes::template lane<type>(stored_as<type, Lanes>(given.amount), lane);
        return shift<typename Shift::dimension_type>{
            given.fixed + static_cast<int>(greater<type>(lesser<type>(amount, Shift::hi), Shift::lo))};
    } else {
        return given;
    }
}

}  // namespace detail

/// An offset from `Lo` to `Hi`, as in `q(i + bounded<-2, 2>(n))`. An `n` beyond them counts as the nearer one.
template <int Lo, int Hi, detail::operand Operand>
constexpr detail::bounded_offset<Lo, Hi, Operand> bounded(Operand n) {
    static_assert(Lo <= Hi, "isotach: bounded<Lo, Hi> needs Lo <= Hi");
    if constexpr (detail::computable<Operand>)
        static_assert(!detail::real<detail::element_of<Operand>>,
                      "isotach: an offset is an integer; write isotach::cast<int>(isotach::floor(x))");
    return {n};
}

}  // namespace isotach
