// `adjoint_fill_halo`. boundary/ reverses the built-in conditions. A computed one reverses layer by layer, from the
// outermost, and each layer by a run of its stencil's adjoint.
#pragma once

#include <isotach/boundary/fill_halo.hpp>
#include <isotach/derivative/adjoint.hpp>

#include <utility>

namespace isotach {
namespace detail {

/// A direction of a fill. `reverse_layer(layer, seed, gradient, the condition's stencil_call)` adds to the gradients.
template <class Backend, class Domain, class ReverseLayer>
struct reversing_fill {
    static constexpr bool is_adjoint = true;
    Backend const& executor;
    ReverseLayer reverse_layer;

    template <class Loop, class Dim, class Group>
    void reverse_computed(fill_frame<Loop::rank> const& frame, halo_region<Loop::rank> const* regions,
                          Group const& group) const {
        auto const reverse = [&]<class Condition>([[maybe_unused]] Condition const& given) {
            if constexpr (is_computed_along<Condition, Dim>)
                group.for_each([&]<class Field>([[maybe_unused]] int n, [[maybe_unused]] Field& gradient) {
                    if constexpr (real_array<Field> && bounds_of<Field>::template has<Dim>)
                        for (int side = 0; side < 2; ++side)
                            if ((Condition::claims >> side & 1) != 0)
                                reverse_side<Loop>(Loop::template axis<Dim>, side, frame, regions[n], gradient,
                                                   given.data, group.site);
                });
        };
        group.conditions.unpack([&](auto const&... each) { (reverse(each), ...); });
    }

private:
    template <class Loop, class Field, class Call>
    void reverse_side(int axis, int side, fill_frame<Loop::rank> const& frame, halo_region<Loop::rank> const& region,
                      Field& gradient, Call const& call, call_site site) const {
        for (index n = 0; n < region.width(axis, side); ++n) {
            index const at = side == 0 ? region.filled.lo[axis] + n : region.filled.hi[axis] - 1 - n;
            box<Loop::rank> const points = region.known_before(axis, frame).with(axis, at, at + 1);
            auto const own = part_along<bounds_of<Field>, Loop>(points);
            auto seed = isotach::make_field<element_in<Field>>(executor, own, "seed", site);
            isotach::copy(executor, own, into<decltype(seed)&>(seed, site), gradient);
            isotach::copy(executor, own, into<Field&>(gradient, site), 0);
            reverse_layer(part_along<Domain, Loop>(points), seed, gradient, call, site);
        }
    }
};

template <bool IsLinear>
constexpr bool require_linear_condition() {
    static_assert(IsLinear,
                  "isotach: adjoint_fill_halo has only the gradients, so a computed condition must be linear in its "
                  "field; reverse_steps takes any other");
    return true;
}

/// For a condition whose adjoint does not read the field, in whose place the gradient stands.
template <class Backend>
struct reversing_linear_layer {
    Backend const& executor;

    template <class Domain, class Seed, class Field, auto const& Stencil, class... Held>
    void operator()(Domain const& layer, Seed const& seed, Field& gradient,
                    stencil_call<this_source, Stencil, Held...> const& call, call_site site) const {
        auto const look = []<class Job>(auto const&, Job const&) {
            static_assert(
                require_linear_condition<!reaches_of<typename Job::program::program_graph_type>.is_read(0)>());
        };
        call.inputs.unpack([&](Held const&... inputs) {
            into<added_output<Field&>> output({gradient}, site);
            prepare_or_adjoint<adjoint<Stencil, 0>>(executor, layer, output, look, gradient, inputs.get()..., seed);
            isotach::run<adjoint<Stencil, 0>>(without_hints(executor), layer, std::move(output), gradient,
                                              inputs.get()..., seed);
        });
    }
};

/// A decomposition has an overload.
template <class Backend, class... Dims, class ReverseLayer, class... Groups>
void reverse_fill(Backend const& executor, domain<Dims...> const& interior, ReverseLayer const& reverse_layer,
                  Groups&... groups) {
    fill_interior(reversing_fill<Backend, domain<Dims...>, ReverseLayer>{executor, reverse_layer}, executor, interior,
                  0, groups...);
}

}  // namespace detail

/// The adjoint of `fill_halo`, on gradients. It adds each point that the fill writes to those that this comes from,
/// and leaves 0 there. `interior` is a domain or a decomposition.
template <backend Backend, class Where, class... Groups>
void adjoint_fill_halo(Backend const& executor, Where const& interior, Groups... groups) {
    reverse_fill(executor, interior, detail::reversing_linear_layer<Backend>{executor}, groups...);
}

template <backend Backend, class Where, class... Fields, class... Conditions>
void adjoint_fill_halo(Backend const& executor, Where const& interior, into<Fields...> fields,
                       Conditions... conditions) {
    isotach::adjoint_fill_halo(executor, interior, isotach::halo(std::move(fields), conditions...));
}

}  // namespace isotach
