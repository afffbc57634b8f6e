// One launch for the built-in conditions of a dimension, over all fields and both sides. Rules, axes and fields are
// run-time values, and the field's number is the loop's last axis, so the code does not grow with any of them.
#pragma once

#include <isotach/boundary/region.hpp>
#include <isotach/core/arithmetic.hpp>
#include <isotach/dispatch/checks.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/sid/concept.hpp>

#include <bit>
#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// The type of a field's elements.
struct element_kind {
    int type = 0;  // Its place in the list of the call's element types.
    bool is_real = false;
};

/// The fastest axis across the lines along `axis`.
constexpr int run_axis(int axis) { return axis == 0 ? 1 : 0; }

/// The halo of one field along one axis. Along that axis it counts the points to write: those below, then those above.
template <int Rank>
struct halo_strip {
    void* start;  // At the first line, where its interior starts.
    point<Rank> sizes, strides;
    index below;
    halo_line line;
    union {
        double real_value;
        std::int64_t integer_value;
    } constants[2];
    int type;

    template <class T>
    constexpr T* line_at(point<Rank> const& at, int axis) const {
        T* first = static_cast<T*>(start);
        for (int n = 0; n < Rank; ++n)
            if (n != axis) first += at[n] * strides[n];
        return first;
    }

    /// On its line, of the point to write that has `counted` before it.
    constexpr index place_of(index counted) const {
        return counted - below +
               (counted < below ? index{line.is_pinned(0)} : line.points() - index{line.is_pinned(1)});
    }

    /// The adjoint of the fill, on `length` lines. Several points can have one image, so a visit takes all of a line's.
    template <class T>
    constexpr void add_to_images(point<Rank> const& at, int axis, index length) const {
        T* const first = line_at<T>(at, axis);
        index const stride = strides[run_axis(axis)];
        for (index counted = 0; real<T> && counted < sizes[axis]; ++counted) {
            halo_image const image = line.image_of(place_of(counted));
            T* const from = first + place_of(counted) * strides[axis];
            if constexpr (real<T>) {
                T* const to = first + (image.kind == halo_image::of_point ? image.at * strides[axis] : 0);
                for (index n = 0; n < length && image.kind == halo_image::of_point; ++n)
                    to[n * stride] += image.negated ? -from[n * stride] : from[n * stride];
            }
            for (index n = 0; n < length; ++n) from[n * stride] = T{};
        }
    }

    /// Fills the point `at` on `length` lines that follow each other along `run_axis(axis)`.
    template <class T>
    constexpr void fill(point<Rank> const& at, int axis, index length) const {
        T* const first = line_at<T>(at, axis);
        index const step = strides[axis];
        index const x = place_of(at[axis]);
        halo_image const image = line.image_of(x);
        auto const with_sign = [&](T value) {
            if constexpr (std::is_signed_v<T>)
                return image.negated ? operations::negate::on(value) : value;
            else
                return value;
        };
        T* const to = first + x * step;
        index const stride = strides[run_axis(axis)];
        if (image.kind == halo_image::of_point) {
            T const* const from = first + image.at * step;
            for (index n = 0; n < length; ++n) to[n * stride] = with_sign(from[n * stride]);
        } else {
            T value{};
            if (image.kind == halo_image::of_constant)
                value = with_sign(real<T> ? static_cast<T>(constants[image.at].real_value)
                                          : static_cast<T>(constants[image.at].integer_value));
            for (index n = 0; n < length; ++n) to[n * stride] = value;
        }
    }

    /// One copy of this serves every host backend and number of fields.
    template <class T>
    [[gnu::noinline]] constexpr void fill_run(point<Rank> const& at, int axis, index length) const {
        fill<T>(at, axis, length);
    }
};

template <int Rank, int Count, int Run, bool IsAdjoint, class... Types>
struct strip_visitor {
    static constexpr int points_visited = Run;
    halo_strip<Rank> strips[Count];
    int axis;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        index const given[] = {indices...};
        halo_strip<Rank> const& strip = strips[given[Rank]];
        point<Rank> at;
        index length = 1;
        for (int n = 0; n < Rank; ++n) {
            bool const runs = Run > 1 && n == run_axis(axis);
            at[n] = runs ? given[n] * Run : given[n];
            if (at[n] >= strip.sizes[n]) return;
            if (runs) length = min_of<index>(Run, strip.sizes[n] - at[n]);
        }
        int type = 0;
        if constexpr (IsAdjoint)
            ((strip.type == type++ ? strip.template add_to_images<Types>(at, axis, length) : void()), ...);
        else if constexpr (Run == 1)
            ((strip.type == type++ ? strip.template fill<Types>(at, axis, length) : void()), ...);
        else
            ((strip.type == type++ ? strip.template fill_run<Types>(at, axis, length) : void()), ...);
    }
};

template <int... Axis>
auto numbered_domain(std::integer_sequence<int, Axis...>) -> domain<loop_counter<static_cast<char>('a' + Axis)>...>;

/// Writes a strip for each field that has points to fill along `axis`. Returns the largest sizes and their number.
template <int Rank>
[[gnu::noinline]] point<Rank + 1> make_strips(fill_frame<Rank> const& frame, int axis, halo_region<Rank> const* regions,
                                              checked_argument<Rank> const* fields, element_kind const* kinds,
                                              int count, halo_strip<Rank>* strips) {
    point<Rank + 1> sizes;
    for (int n = 0; n < count; ++n) {
        halo_region<Rank> const& region = regions[n];
        erased_array<Rank> const& field = fields[n].array;
        index const below = region.built_in_count(axis, 0);
        index const above = region.built_in_count(axis, 1);
        if (below + above == 0) continue;

        box<Rank> const known = region.known_before(axis, frame);
        halo_strip<Rank>& strip = strips[sizes[Rank]++];
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        void* const start = reinterpret_cast<void*>(field.address_of(known.lo));
        strip = {start, known.hi - known.lo, {}, below, region.along[axis].line, {}, kinds[n].type};
        int const shift = std::countr_zero(static_cast<unsigned>(field.element_bytes));
        for (int other = 0; other < Rank; ++other)
            strip.strides[other] = static_cast<index>(field.strides[other]) >> shift;
        strip.sizes[axis] = below + above;
        for (int side = 0; side < 2; ++side) {
            if (kinds[n].is_real)
                strip.constants[side].real_value = region.along[axis].reals[side];
            else
                strip.constants[side].integer_value = region.along[axis].integers[side];
        }
        for (int other = 0; other < Rank; ++other) sizes[other] = max_of(sizes[other], strip.sizes[other]);
    }
    return sizes;
}

/// A launch takes up to `Count` fields.
template <int Count, bool IsAdjoint, class Backend, int Rank, class... Types>
[[gnu::noinline]] void fill_built_in(Backend const& executor, fill_frame<Rank> const& frame, int axis,
                                     halo_region<Rank> const* regions, checked_argument<Rank> const* fields,
                                     element_kind const* kinds, int count, mp::mp_list<Types...>, call_site site) {
    // A CPU works a point's source out once for a run of lines. On a GPU, neighbouring threads take those lines.
    constexpr int run = std::is_same_v<typename Backend::memory_space, host_memory> ? 32 : 1;
    strip_visitor<Rank, Count, run, IsAdjoint, Types...> visitor{{}, axis};
    for (int n = 0; n < count; n += Count) {
        decltype(numbered_domain(std::make_integer_sequence<int, Rank + 1>{})) pass;
        pass.box.hi =
            make_strips(frame, axis, regions + n, fields + n, kinds + n, min_of(Count, count - n), visitor.strips);
        pass.box.hi[run_axis(axis)] = ceil_divide<index>(pass.box.hi[run_axis(axis)], run);
        if (IsAdjoint) pass.box.hi[axis] = min_of<index>(pass.box.hi[axis], 1);
        if (!pass.empty()) for_each_on(executor, pass, visitor, site);
    }
}

}  // namespace isotach::detail
