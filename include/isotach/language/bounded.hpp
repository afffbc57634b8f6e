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
};

template <class Start, int Lo, int Hi, class Operand>
constexpr auto operator+(Start start, bounded_offset<Lo, Hi, Operand> by) {
    return data_shift<typename Start::dimension_type, Lo, Hi, Operand>{by.amount, start.distance};
}

template <class Dim, int Lo, int Hi, class Operand, offset_like N>
constexpr data_shift<Dim, Lo, Hi, Operand> operator+(data_shift<Dim, Lo, Hi, Operand> start, N n) {
    return {start.amount, start.fixed + as_offset(n)};
}

template <class Dim, int Lo, int Hi, class Operand, offset_like N>
constexpr data_shift<Dim, Lo, Hi, Operand> operator-(data_shift<Dim, Lo, Hi, Operand> start, N n) {
    return {start.amount, start.fixed - as_offset(n)};
}

template <class T>
inline constexpr bool is_data_shift = false;
template <class Dim, int Lo, int Hi, class Operand>
inline constexpr bool is_data_shift<data_shift<Dim, Lo, Hi, Operand>> = true;

template <class Operand>
[[gnu::always_inline]] constexpr auto as_data_index(Operand n) {
    static_assert(!is_probe<Operand>, "isotach: an input is used as an offset or an index; read it with n(), not n");
    if constexpr (computable<Operand>)
        static_assert(!real<element_of<Operand>>,
                      "isotach: an offset or an index is an integer; write isotach::cast<int>(isotach::floor(x))");
    return n;
}

/// The least or the greatest shift that an accessor's argument can stand for.
template <bool Greatest, class Shift>
constexpr auto at_end(Shift const& given) {
    if constexpr (is_data_shift<Shift>)
        return shift<typename Shift::dimension_type>{given.fixed + (Greatest ? Shift::hi : Shift::lo)};
    else
        return given;
}

template <class Lanes, class Operand>
[[gnu::always_inline]] constexpr auto amount_in_lane(Operand const& amount, int lane) {
    using type = std::conditional_t<is_strong<Operand> && std::is_same_v<element_of<Operand>, int>, int, std::int64_t>;
    return Lanes::template lane<type>(stored_as<type, Lanes>(amount), lane);
}

/// The shift that an accessor's argument stands for in one lane. It stays within the bounds, where memory exists.
template <class Lanes, class Shift>
[[gnu::always_inline]] constexpr auto in_lane(Shift const& given, [[maybe_unused]] int lane) {
    if constexpr (!is_data_shift<Shift>) {
        return given;
    } else if constexpr (Shift::lo == Shift::hi) {
        return at_end<false>(given);
    } else {
        auto const amount = amount_in_lane<Lanes>(given.amount, lane);
        return shift<typename Shift::dimension_type>{given.fixed + (amount < Shift::lo   ? Shift::lo
                                                                    : amount > Shift::hi ? Shift::hi
                                                                                         : static_cast<int>(amount))};
    }
}

}  // namespace detail

/// An offset from `Lo` to `Hi`, as in `q(i + bounded<-2, 2>(n))`. With an `n` beyond them, the read gives NaN.
template <int Lo, int Hi, detail::operand Operand>
constexpr detail::bounded_offset<Lo, Hi, Operand> bounded(Operand n) {
    static_assert(Lo <= Hi, "isotach: bounded<Lo, Hi> needs Lo <= Hi");
    return {detail::as_data_index(n)};
}

}  // namespace isotach
