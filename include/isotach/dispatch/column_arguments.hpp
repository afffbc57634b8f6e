// Checking and binding the arguments of a column kernel. The run's domain says which columns an argument is touched
// in. Along its other dimensions the body gives the indices, so all of its own bounds count.
#pragma once

#include <isotach/dispatch/arguments.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/kernel/column.hpp>
#include <isotach/sid/scalar.hpp>

#include <boost/mp11/algorithm.hpp>
#include <boost/mp11/set.hpp>

#include <type_traits>
#include <utility>

namespace isotach::detail {

template <class Dim>
interval<int> indices_along(index lo, index hi, label const& called, call_site site) {
    if (hi <= lo) return {0, 0};
    if (lo <= -column_index_limit || hi >= column_index_limit)
        refuse(site, "a column kernel's indices must lie within 2^30 of zero, but %s has [%lld, %lld) along %s",
               called.spelled().text, static_cast<long long>(lo), static_cast<long long>(hi), Dim::name);
    return {static_cast<int>(lo), static_cast<int>(hi)};
}

template <class Member, class Argument>
struct bound_column {
    Member across;
    Argument within;
};

/// Takes the arguments in order, and then checks them against each other. `Across` has the dimensions across the
/// columns, and `All` has those and every other dimension of an argument.
template <class Dim, class Across, class All, int Outputs, int Count>
class column_binder {
public:
    column_binder(Across const& columns, domain<Dim> const& levels, stray_record* strays, call_site site)
        : columns_(columns), levels_(levels), strays_(strays), site_(site) {}

    /// Unlike a program's, a body's numbers keep their type.
    template <int N, number T>
    auto take(T given) {
        scalar<T> const data{given};
        return take<N>(data);
    }

    template <int N, class T, class... Dims>
    auto take(scratch_request<T, Dims...> const& request) {
        if constexpr (sizeof...(Dims) == 0)
            return take_scratch<N, T, true>(levels_);
        else
            return take_scratch<N, T, false>(request.bounds);
    }

    template <int N, sid Sid>
    auto take(Sid& data) {
        return take_field<N>(data, mp::mp_set_difference<bounds_of<Sid>, Across>{});
    }

    index scratch_bytes() const { return scratch_bytes_; }
    checked_argument<All::rank> const* checked() const { return checked_; }

    /// A body reads and writes in any order, so even an input that is the very same points as an output is refused.
    void check_overlaps() const {
        for (int o = 0; o < Outputs; ++o) {
            auto const& output = checked_[o];
            if (output.elements.element_bytes == 0) continue;
            check_overlap(&output, 1, 1, site_);
            for (int n = o + 1; n < Count; ++n) {
                auto const& other = checked_[n];
                if (other.elements.element_bytes == 0) continue;
                if (auto const diagnostic = overlap_between(output.elements, other.elements);
                    diagnostic != overlap::none)
                    refuse_overlap(diagnostic, output.called, &other.called,
                                   "a column kernel can read its outputs, so pass each field once", site_);
            }
        }
    }

    template <int N>
    label called(char const* name) const {
        return {N < Outputs ? "output" : "input", N < Outputs ? N + 1 : N + 1 - Outputs, name, site_.members};
    }

private:
    template <int N, class Along>
    axis_note note_along(auto const& bounds, label const& name) const {
        auto const [lo, hi] = indices_along<Along>(bounds.lo(Along{}), bounds.hi(Along{}), name, site_);
        return {strays_, {site_, N < Outputs ? -name.number : name.number, Along::name, lo, hi}};
    }

    /// With `HoldsLevels`, the argument is known to cover the levels if it has their dimension.
    template <int N, bool HoldsLevels, class... Open, class... Strides>
    auto open_along([[maybe_unused]] domain<Open...> const& bounds, [[maybe_unused]] label const& name,
                    tuple<Strides...> const& strides) const {
        open_axes<open_axis<Open, Strides, HoldsLevels && std::is_same_v<Open, Dim>>...> result{
            {}, {note_along<N, Open>(bounds, name)...}};
        [&]<int... Axis>(std::integer_sequence<int, Axis...>) {
            ((item<Axis>(result.each) = {result.notes[Axis].about.lo, result.notes[Axis].about.hi,
                                         item<Axis>(strides)}),
             ...);
        }(std::make_integer_sequence<int, sizeof...(Open)>{});
        return result;
    }

    template <int N, class T, bool OnLevels, class... Dims>
    auto take_scratch(domain<Dims...> const& bounds) {
        double const bytes = bounds.box.volume() * sizeof(T);
        if (bytes > 0x1p40)
            refuse(site_, "input %d needs %.3g bytes of scratch a column; the limit is 2^40", N + 1 - Outputs, bytes);
        index elements = bounds.empty() ? 0 : 1;
        tuple<decltype(bounds.size(Dims{}))...> const strides{
            std::exchange(elements, elements * bounds.size(Dims{}))...};
        column_scratch<T, open_axis<Dims, index, OnLevels>...> const result{
            scratch_bytes_, elements, open_along<N, OnLevels>(bounds, called<N>(nullptr), strides)};
        scratch_bytes_ += ceil_divide(elements * index{sizeof(T)}, scratch_alignment) * scratch_alignment;
        auto const nowhere = detail::bind(columns_, scalar<int>{});  // A column's place does not move its scratch.
        return bound_column<std::remove_const_t<decltype(nowhere)>, std::remove_const_t<decltype(result)>>{nowhere,
                                                                                                           result};
    }

    template <int N, class Sid, class... Open>
    auto take_field(Sid& data, domain<Open...> open) {
        using cursor = cursor_of<Sid>;
        label const name = called<N>(name_of(data));
        auto const bounds = data.bounds();
        if constexpr (bounds_of<Sid>::template has<Dim>)
            require_cover(as_loop<domain<Dim>>(bounds), levels_, extent<1>::of({}), name, site_);

        open = as_loop<domain<Open...>>(bounds);
        // Computed values, such as positions, may have no natural bounds.
        for (int axis = 0; axis != open.rank && !std::is_pointer_v<cursor>; ++axis) {
            open.box.lo[axis] = max_of(open.box.lo[axis], 1 - column_index_limit);
            open.box.hi[axis] = min_of(open.box.hi[axis], column_index_limit - 1);
        }
        auto const axes =
            open_along<N, true>(open, name, tuple<decltype(stride_along<Open>(data))...>{stride_along<Open>(data)...});
        if (!open.empty())
            checked_[N] = check_argument(data, All(overlaid<All>(as_loop<All>(columns_).box, open)),
                                         extent<All::rank>::of({}), name.role, name.number, site_);

        auto const across = detail::bind(columns_, data);
        index const skipped = (index{0} + ... + ((open.lo(Open{}) - bounds.lo(Open{})) * stride_along<Open>(data)));
        using seen = std::conditional_t<(N >= Outputs && std::is_pointer_v<cursor>), element_at<cursor> const*, cursor>;
        using within =
            column_field<seen, open_axis<Open, decltype(stride_along<Open>(data)), std::is_same_v<Open, Dim>>...>;
        return bound_column<std::remove_const_t<decltype(across)>, within>{{across.cursor + skipped, across.strides},
                                                                           {axes}};
    }

    Across columns_;
    domain<Dim> levels_;
    stray_record* strays_;
    call_site site_;
    index scratch_bytes_ = 0;
    checked_argument<All::rank> checked_[Count]{};
};

}  // namespace isotach::detail
