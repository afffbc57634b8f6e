// The adaptor that numbers the points of a blocked array through all of its blocks.
#pragma once

#include <isotach/sid/blocks.hpp>
#include <isotach/storage/adaptors.hpp>

#include <climits>
#include <string_view>
#include <type_traits>

namespace isotach {
namespace detail {

template <class T, class Memory, class Domain, class Along>
class unblocked_view {
public:
    using memory_space = Memory;

    unblocked_view(T* first, block_shape const& blocks, Domain const& bounds, point<Domain::rank> const& strides,
                   std::string_view name)
        : origin_{first, blocks}, bounds_(bounds), strides_(strides) {
        name.copy(name_, sizeof name_ - 1);
    }

    Domain bounds() const { return bounds_; }
    block_cursor<T> origin() const { return origin_; }
    char const* name() const { return name_; }

    template <class Dim>
    auto stride(Dim) const {
        if constexpr (std::is_same_v<Dim, Along>)
            return across_blocks{};
        else
            return strides_[Domain::template axis<Dim>];
    }

private:
    block_cursor<T> origin_;
    Domain bounds_;
    point<Domain::rank> strides_;
    char name_[64]{};
};

/// `bounds` and `strides` are those of an array, whose blocks have points along `along` and follow along `across`.
template <int Rank>
[[gnu::noinline]] block_shape shape_of_blocks(box<Rank> const& bounds, point<Rank> const& strides, int along,
                                              int across, interval<index> points, char const* name, call_site site) {
    constexpr index most = 1'000'000'000;
    if (points.lo < -most || points.hi > most || points.hi - points.lo > most)
        refuse(site, "an unblocked array has at most 10^9 points, within 10^9 of zero; found [%lld, %lld) along %s",
               static_cast<long long>(points.lo), static_cast<long long>(points.hi), name);
    index const size = bounds.size(along), count = bounds.size(across);
    if (static_cast<double>(points.hi - points.lo) > static_cast<double>(size) * static_cast<double>(count))
        refuse(site, "%lld blocks of %lld points do not hold the %lld points along %s", static_cast<long long>(count),
               static_cast<long long>(size), static_cast<long long>(points.hi - points.lo), name);
    if (bounds.empty()) return {1, 0};
    if (size > 1 && strides[along] != 1)
        refuse(site, "the points of a block must be contiguous, but their stride along %s is %lld", name,
               static_cast<long long>(strides[along]));
    double span = static_cast<double>(size) * static_cast<double>(count);
    for (int axis = 0; axis < Rank; ++axis) {
        double const length = static_cast<double>(strides[axis]) * static_cast<double>(bounds.size(axis) - 1);
        if (axis != along) span += max_of(length, -length);
    }
    if (span > INT_MAX)
        refuse(site, "an unblocked array and its points along %s span %.3g elements together; the limit is 2^31", name,
               span);
    return {static_cast<int>(size), count > 1 ? static_cast<int>(strides[across] - size) : 0};
}

}  // namespace detail

/// `data` without the dimension `Blocks`. The indices `points` go through one of its blocks after the other.
template <detail::viewable Data, class Dim, class Blocks>
auto unblocked(Data&& data, detail::range<Dim> points, Blocks, detail::call_site site = detail::call_site::here()) {
    static_assert(!std::is_same_v<Dim, Blocks>, "isotach: unblocked takes two different dimensions");
    if constexpr (detail::require_own_dimension<Data, Dim>() && detail::require_own_dimension<Data, Blocks>() &&
                  !std::is_same_v<Dim, Blocks>) {
        using given = detail::bounds_of<Data>;
        using bounds = detail::mp::mp_remove<given, Blocks>;
        detail::reindexing_of<Data> const all(data);
        auto const blocks =
            detail::shape_of_blocks(all.bounds, all.strides, given::template axis<Dim>, given::template axis<Blocks>,
                                    {points.lo, points.hi}, Dim::name, site);
        detail::reindexing_of<Data, bounds> made(data);
        made.template set<Dim>(points.lo, points.hi, 0);
        for (int axis = 0; axis < bounds::rank; ++axis)
            if (made.bounds.size(axis) <= 1) made.strides[axis] = 0;
        return detail::unblocked_view<std::remove_pointer_t<detail::cursor_of<Data>>, detail::memory_of<Data>, bounds,
                                      Dim>(data.origin(), blocks, bounds(made.bounds), made.strides,
                                           detail::name_of(data));
    }
}

}  // namespace isotach
