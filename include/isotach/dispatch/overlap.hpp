// Whether strided boxes share a byte. That is whether a sum of bounded multiples of the strides can fall in an
// interval, which a search from the largest stride down settles in a few steps for any nested layout.
#pragma once

#include <isotach/core/box.hpp>

#include <cstdint>
#include <utility>

namespace isotach::detail {

enum class overlap : std::uint8_t { none, found, undecided };

/// The elements that an argument is read or written at. All distances are in bytes.
template <int Rank>
struct footprint {
    index address = 0;  // Of the first element.
    index element_bytes = 0;
    point<Rank> sizes, strides;

    /// The distance from the lowest element to the highest.
    constexpr double span() const {
        double total = 0;
        for (int axis = 0; axis < Rank; ++axis) {
            double const length = static_cast<double>(strides[axis]) * static_cast<double>(sizes[axis] - 1);
            total += length < 0 ? -length : length;
        }
        return total;
    }

    friend constexpr bool operator==(footprint const&, footprint const&) = default;
};

template <int Capacity>
class bounded_sum {
public:
    /// Adds the term `stride * n`, for any `n` from `lo` to `hi`.
    [[gnu::noinline]] constexpr void add(index stride, index lo, index hi) {
        min_ += stride * (stride < 0 ? hi : lo);
        if (stride == 0 || lo == hi) return;
        term const added{stride < 0 ? -stride : stride, hi - lo};
        spread_ += added.stride * added.most;
        int place = 0;
        while (place < count_ && terms_[place].stride > added.stride) ++place;
        if (place < count_ && terms_[place].stride == added.stride) {
            terms_[place].most += added.most;
            return;
        }
        for (int n = min_of(count_++, Capacity - 1); n > place; --n) terms_[n] = terms_[n - 1];
        terms_[place] = added;
    }

    /// Whether the sum can lie from `lo` to `hi`.
    constexpr overlap reaches(index lo, index hi) const {
        if (hi < min_ || lo > min_ + spread_) return overlap::none;
        int steps_left = 100000;
        return search(0, lo - min_, hi - min_, spread_, steps_left);
    }

private:
    struct term {
        index stride, most;
    };

    /// The terms from `first` on add up to at most `spread`.
    [[gnu::cold, gnu::noinline]] constexpr overlap search(int first, index lo, index hi, index spread,
                                                          int& steps_left) const {
        if (hi < 0 || lo > spread) return overlap::none;
        if (first >= min_of(count_, Capacity)) return overlap::found;
        if (--steps_left < 0) return overlap::undecided;

        index divisor = 0;
        for (int n = first; n < count_; ++n)
            for (index other = terms_[n].stride; other != 0;) divisor = std::exchange(other, divisor % other);
        if (floor_divide(hi, divisor) * divisor < lo) return overlap::none;

        auto const [stride, most] = terms_[first];
        index const rest = spread - stride * most;
        index const last = min_of(most, hi / stride);
        for (index n = max_of<index>(ceil_divide(lo - rest, stride), 0); n <= last; ++n)
            if (auto const diagnostic = search(first + 1, lo - n * stride, hi - n * stride, rest, steps_left);
                diagnostic != overlap::none)
                return diagnostic;
        return overlap::none;
    }

    term terms_[Capacity]{};
    int count_ = 0;
    index min_ = 0, spread_ = 0;
};

template <int Rank>
constexpr overlap overlap_between(footprint<Rank> const& a, footprint<Rank> const& b) {
    index const gap = b.address - a.address;
    // Nearly all pairs end here, and a physics scheme has a thousand.
    if (static_cast<double>(max_of(gap, -gap) - max_of(a.element_bytes, b.element_bytes)) > a.span() + b.span())
        return overlap::none;
    bounded_sum<2 * Rank> difference;
    for (int axis = 0; axis < Rank; ++axis) {
        difference.add(a.strides[axis], 0, a.sizes[axis] - 1);
        difference.add(-b.strides[axis], 0, b.sizes[axis] - 1);
    }
    return difference.reaches(gap - (a.element_bytes - 1), gap + (b.element_bytes - 1));
}

/// Whether two different points share an element. They first differ along some axis, and there by at least one.
template <int Rank>
[[gnu::noinline]] constexpr overlap overlap_within(footprint<Rank> const& a) {
    for (int first = 0; first < Rank; ++first) {
        if (a.sizes[first] == 1) continue;
        bounded_sum<Rank> difference;
        difference.add(a.strides[first], 1, a.sizes[first] - 1);
        for (int axis = first + 1; axis < Rank; ++axis)
            difference.add(a.strides[axis], 1 - a.sizes[axis], a.sizes[axis] - 1);
        if (auto const diagnostic = difference.reaches(1 - a.element_bytes, a.element_bytes - 1);
            diagnostic != overlap::none)
            return diagnostic;
    }
    return overlap::none;
}

}  // namespace isotach::detail
