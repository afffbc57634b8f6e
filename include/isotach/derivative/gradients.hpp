// The outputs of an adjoint. A gradient lies on the region of its input, and is summed over the dimensions that this
// lacks.
#pragma once

#include <isotach/derivative/adjoint_graph.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/dispatch/reduce.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/language/stencil.hpp>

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

/// The dimensions of `Loop` along `Axes`.
template <class Loop, axis_set Axes>
struct along_axes {
    template <class Dim>
    using fn = std::bool_constant<has_axis(Axes, Loop::template axis<Dim>)>;
    using type = mp::mp_copy_if_q<Loop, along_axes>;
};

template <class Domain, class Loop>
Domain part_along(box<Loop::rank> const& points) {
    return Domain(overlaid<Domain>({}, Loop(points.empty() ? box<Loop::rank>{} : points)));
}

/// Hints name the stages of the user's program.
template <class Backend>
auto const& without_hints(Backend const& executor) {
    if constexpr (requires { typename Backend::allocates_as; })
        return without_hints<typename Backend::allocates_as>(executor);
    else
        return executor;  // NOLINT(bugprone-return-const-ref-from-parameter): callers hold their argument.
}

inline constexpr stencil sum_of_two = [](auto a, auto b) { return a() + b(); };

/// Where an adjoint's graph writes the gradient of the argument `Argument`, which goes to an `Output`.
template <class Layout, class Domain, class Backend, int Argument, class Output>
class gradient_target {
    using loop = typename Layout::domain_type;
    using own = gradient_behind<Output>;
    using full = typename along_axes<loop, axes_in<loop, Domain>>::type;
    using element = element_with<Layout::adjoint_type(Argument).element>;
    static constexpr bool is_summed = bounds_of<own>::rank < Domain::rank;

public:
    static constexpr bool reads_output = is_added<Output> && !is_summed;
    using wanted = wanted_gradient<Argument, std::conditional_t<reads_output, element_at<cursor_of<own>>, void>>;

    gradient_target(Backend const& executor, Output& output, box<loop::rank> const& points, call_site site)
        : output_(gradient_in(output)), points_(points) {
        if constexpr (is_added<Output>) is_wanted_ = output.is_wanted;
        if (!is_wanted_) points_ = {};
        if constexpr (is_summed)
            terms_ = isotach::make_field<element>(executor, part_along<full, loop>(points_), "gradient", site);
    }

    own const& output() const { return output_; }

    /// As an output of a run.
    decltype(auto) written() {
        constexpr bool is_optional = requires { requires Output::is_optional; };
        using place =
            typename along_axes<loop, max_of(Layout::own_axes(Argument), is_optional ? only_axis(0) : 0)>::type;
        if constexpr (place::rank == 0)
            return data();
        else
            return placed_output<decltype(data()), place>{data(), part_along<place, loop>(points_)};
    }

    void finish([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) const {
        if (!is_wanted_) return;
        if constexpr (is_summed && is_added<Output>) {
            auto const kept = part_along<bounds_of<own>, loop>(points_);
            auto total = isotach::make_field<element>(executor, kept, "gradient", site);
            sum_into(executor, total, site);
            isotach::run<sum_of_two>(without_hints(executor), kept, into<own&>(output_, site), std::as_const(output_),
                                     total);
        } else if constexpr (is_summed) {
            sum_into(executor, output_, site);
        }
    }

private:
    auto& data() {
        if constexpr (is_summed)
            return terms_;
        else
            return output_;
    }

    template <class Total>
    void sum_into(Backend const& executor, Total& total, call_site site) const {
        using sum = built_in_op<is_reproducible ? op_kind::exact_sum : op_kind::sum>;
        isotach::reduce(executor, part_along<full, loop>(points_), into<Total&>(total, site), sum{}, terms_);
    }

    own& output_;
    box<loop::rank> points_;
    bool is_wanted_ = true;
    std::conditional_t<is_summed, field<element, typename Backend::memory_space, full>, tuple<>> terms_;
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
