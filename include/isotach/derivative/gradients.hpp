// The outputs of an adjoint. A gradient lies on the region of its input, and is summed over the dimensions that this
// lacks.
#pragma once

#include <isotach/derivative/adjoint_graph.hpp>
#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/reduce.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/storage/adaptors.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class T>
concept real_array = sid<T> && std::is_pointer_v<cursor_of<T>> && real<element_at<cursor_of<T>>>;

/// A tape learns only at run time which gradients it wants.
template <class Output, bool IsOptional = false>
struct added_output {
    static constexpr bool is_optional = IsOptional;
    Output data;
    bool is_wanted = true;
};

template <class Output>
inline constexpr bool is_added = false;
template <class Output, bool IsOptional>
inline constexpr bool is_added<added_output<Output, IsOptional>> = true;

template <class Output>
constexpr auto& gradient_in(Output& output) {
    if constexpr (is_added<Output>)
        return output.data;
    else
        return output;
}

template <class Output>
using gradient_behind = std::remove_reference_t<decltype(gradient_in(std::declval<Output&>()))>;

template <class Output>
constexpr bool is_wanted([[maybe_unused]] Output const& output) {
    if constexpr (is_added<Output>) return output.is_wanted;
    return true;
}

template <class Loop, axis_set Axes, class Bounds>
struct dimensions_along {
    template <class Dim>
    using fn = std::bool_constant<has_axis(Axes, Loop::template axis<Dim>)>;
    using type = mp::mp_copy_if_q<Loop, dimensions_along>;
};
template <on_mesh Loop, axis_set Axes, class Bounds>
struct dimensions_along<Loop, Axes, Bounds> {
    using locations = typename mesh_in<Loop>::locations;
    using own = type_at<locations, max_of(location_among<locations, Bounds>, 0)>;
    using type = typename dimensions_along<mp::mp_replace<Loop, mesh_in<Loop>, own>, Axes, Bounds>::type;
};

/// The dimensions of `Loop` along `Axes`. That of a mesh is the one in `Bounds`, or else the run's own.
template <class Loop, axis_set Axes, class Bounds>
using along_axes = typename dimensions_along<Loop, Axes, Bounds>::type;

template <class Domain, class Loop>
Domain part_along(box<Loop::rank> const& points) {
    return [&]<class... Dims>(domain<Dims...> const&) {
        return points.empty() ? Domain{}
                              : Domain(box<Domain::rank>{{{points.lo[Loop::template axis<Dims>]...}},
                                                         {{points.hi[Loop::template axis<Dims>]...}}});
    }(Domain{});
}

/// Hints name the stages of the user's program.
template <class Backend>
auto const& without_hints(Backend const& executor) {
    if constexpr (requires { typename Backend::allocates_as; })
        return without_hints<typename Backend::allocates_as>(executor);
    else
        return executor;  // NOLINT(bugprone-return-const-ref-from-parameter): callers hold their argument.
}

/// Writes `total` to `output`, or adds it.
template <bool Adds, class Backend, class Domain, class Output, class Total>
void store_gradient(Backend const& executor, Domain const& points, Output& output, Total const& total, call_site site) {
    if constexpr (Adds)
        isotach::run<sum_of_two>(without_hints(executor), points, into<Output&>(output, site), std::as_const(output),
                                 total);
    else
        isotach::copy(executor, points, into<Output&>(output, site), total);
}

/// Where an adjoint's graph writes the gradient of the argument `Argument`, which goes to an `Output`. If that has
/// `slot`, this is for its index `Slot`.
template <class Layout, class Domain, class Backend, int Argument, int Slot, class Output>
class gradient_target {
    using loop = typename Layout::domain_type;
    static constexpr bool has_slots = node_at<typename Layout::program, Argument>.has_slots;

    static decltype(auto) part_of(Output& output, [[maybe_unused]] bool is_wanted, [[maybe_unused]] call_site site) {
        if constexpr (has_slots) {
            auto const slice = [&] { return isotach::sliced(gradient_in(output), dims::slot, Slot, site); };
            return is_wanted ? slice() : decltype(slice()){};
        } else {
            return gradient_in(output);
        }
    }

    using held = decltype(part_of(std::declval<Output&>(), true, {}));
    using own = std::remove_reference_t<held>;
    using full = along_axes<loop, axes_in<loop, Domain>, bounds_of<own>>;
    using element = element_with<Layout::adjoint_type(Argument).element>;
    static constexpr bool is_summed = bounds_of<own>::rank < Domain::rank;
    static constexpr bool reads_output = is_added<Output> && !is_summed;
    static constexpr bool is_optional = requires { requires Output::is_optional; };
    using terms_type = std::conditional_t<is_summed, field<element, typename Backend::memory_space, full>, tuple<>>;
    using place = along_axes<loop, max_of(Layout::own_axes(Argument), is_optional ? only_axis(0) : 0), bounds_of<own>>;

public:
    using wanted = mp::mp_list<
        wanted_gradient<Argument, Slot, std::conditional_t<reads_output, element_at<cursor_of<own>>, void>>>;

    template <class Regions>
    gradient_target(Backend const& executor, Output& output, auto const& /*input*/, Regions const& regions,
                    call_site site)
        : points_(is_wanted(output) ? at_own_slot(regions.needed(Argument)) : box<loop::rank>{}),
          is_wanted_(is_wanted(output) && !(has_slots && points_.empty())),
          output_(part_of(output, is_wanted_, site)),
          placed_{data(), part_along<place, loop>(points_)} {
        if constexpr (is_summed)
            terms_ = isotach::make_field<element>(executor, part_along<full, loop>(points_), "gradient", site);
    }
    gradient_target(gradient_target const&) = delete;
    gradient_target& operator=(gradient_target const&) = delete;

    /// The graph's further inputs, and its outputs.
    auto old_outputs() const {
        if constexpr (reads_output)
            return tuple<own const*>(&output_);
        else
            return tuple<>{};
    }
    auto outputs() {
        if constexpr (place::rank == 0)
            return tuple{&data()};
        else
            return tuple{&placed_};
    }

    void finish([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) {
        if (!is_wanted_) return;
        if constexpr (is_summed && is_added<Output>) {
            auto const kept = part_along<bounds_of<own>, loop>(points_);
            auto total = isotach::make_field<element>(executor, kept, "gradient", site);
            sum_into(executor, total, site);
            store_gradient<true>(executor, kept, output_, total, site);
        } else if constexpr (is_summed) {
            sum_into(executor, output_, site);
        }
    }

private:
    static box<loop::rank> at_own_slot(box<loop::rank> const& points) {
        bool const is_read = points.lo[loop::rank - 1] <= Slot && Slot < points.hi[loop::rank - 1];
        return !has_slots || is_read ? points : box<loop::rank>{};
    }

    std::conditional_t<is_summed, terms_type, own>& data() {
        if constexpr (is_summed)
            return terms_;
        else
            return output_;
    }

    template <class Total>
    void sum_into(Backend const& executor, Total& total, call_site site) const {
        using sum = built_in_op<is_reproducible ? op_kind::exact_sum : op_kind::sum>;
        isotach::reduce(without_hints(executor), part_along<full, loop>(points_), into<Total&>(total, site), sum{},
                        terms_);
    }

    box<loop::rank> points_;
    bool is_wanted_;
    held output_;
    terms_type terms_{};
    placed_output<std::conditional_t<is_summed, terms_type, own>&, place> placed_;
};

}  // namespace detail

/// In an adjoint's `into`: the gradient is added to what `output` holds.
template <class Output>
constexpr auto added_to(Output&& output) {
    return isotach::map(
        [&]<class Field>(Field& field) {
            using held = std::conditional_t<std::is_lvalue_reference_v<Output>, Field&, Field>;
            return detail::added_output<held>{std::forward<held>(field)};
        },
        output);
}

}  // namespace isotach
