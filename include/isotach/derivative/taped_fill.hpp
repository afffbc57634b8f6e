// A fill on a tape. A computed condition's adjoint needs the values that its stencil has read, so it fills a copy of
// the field again, and takes each layer of that back to its old values as it reverses it.
#pragma once

#include <isotach/derivative/fills.hpp>
#include <isotach/derivative/taped_run.hpp>

namespace isotach::detail {

template <class Domain, class Backend, class Condition>
Condition taped_condition(tape<Backend>&, Condition const& given, call_site) {
    return given;
}

template <class Domain, class Backend, class Sides, auto const& Stencil, class... Held>
auto taped_condition(tape<Backend>& written,
                     condition<Sides, edge_rule::computed, stencil_call<this_source, Stencil, Held...>> const& given,
                     call_site site) {
    return given.data.inputs.unpack([&](Held const&... each) {
        using call = stencil_call<this_source, Stencil, decltype(taped_input<Domain>(written, each.get(), site))...>;
        return condition<Sides, edge_rule::computed, call>{call{{taped_input<Domain>(written, each.get(), site)...}}};
    });
}

/// `before` has the field's values before the fill, and `after` those that the layer's stencil has read.
template <class Backend, class Before, class After>
struct reversing_taped_layer {
    tape<Backend> const& written;
    Before const& before;
    After& after;

    template <class Domain, class Seed, class Field, auto const& Stencil, class... Handles>
    void operator()(Domain const& layer, Seed const& seed, Field& gradient,
                    stencil_call<this_source, Stencil, taped<Handles>...> const& call, call_site site) const {
        isotach::copy(written.executor, seed.bounds(), into<After&>(after, site), before);
        [&]<int... Listed>(int_list<Listed...>) {
            into<added_output<Field&>, decltype(item<Listed>(call.inputs).gradient(written))...> gradients(
                {gradient}, item<Listed>(call.inputs).gradient(written)..., site);
            call.inputs.unpack([&](auto const&... input) {
                isotach::run<adjoint<Stencil, 0, 1 + Listed...>>(without_hints(written.executor), layer,
                                                                 std::move(gradients), after, input.get()..., seed);
            });
        }(typename real_arrays_among<Handles...>::type{});
    }
};

template <class Field, class... Conditions, int... N>
auto group_of(Field& data, tuple<Conditions...> const& conditions, int_list<N...>, call_site site) {
    return isotach::halo(into<Field&>(data, site), item<N>(conditions)...);
}

/// One field's fill. `Where` is a domain or a decomposition, whose periodic axes are `wrapped`.
template <class Backend, class Where, class Field, class... Conditions, int... N>
void record_field_fill(tape<Backend>& written, Where const& where, axis_set wrapped, Field& data,
                       tuple<Conditions...> const& given, int_list<N...> each, call_site site) {
    static constexpr bool is_computed = ((Conditions::rule == edge_rule::computed) || ...);
    using domain_type = decltype(local_part(where));
    tuple const conditions{taped_condition<domain_type>(written, item<N>(given), site)...};
    if (is_computed) written.note_read(data, site);
    int const field = written.note_written(data, site);
    written.record([=, &written, before = isotach::view(data)] {
        if constexpr (real_array<Field>) {
            auto after = isotach::make_field<element_in<Field>>(
                written.executor, is_computed ? before.bounds() : bounds_of<Field>{}, "", site);
            if constexpr (is_computed) {
                isotach::copy(written.executor, into<decltype(after)&>(after, site), before);
                auto filled = group_of(after, conditions, each, site);
                fill_interior(filling{}, written.executor, local_part(where), wrapped, filled);
            }
            auto gradient = written.gradient_of(before, field);
            auto reversed = group_of(gradient, conditions, each, site);
            reverse_fill(written.executor, where,
                         reversing_taped_layer<Backend, decltype(before), decltype(after)>{written, before, after},
                         reversed);
        }
    });
}

template <class Backend, class Where, class Into, class... Conditions>
void record_fill(tape<Backend>& written, Where const& where, axis_set wrapped, halo_group<Into, Conditions...>& group) {
    first_ints<sizeof...(Conditions)> const numbers{};
    auto const record = [&](auto& data) {
        record_field_fill(written, where, wrapped, data, group.conditions, numbers, internals_of(group.fields).site);
    };
    internals_of(group.fields).pointers().unpack([&](auto*... each) { (for_each_field(*each, record), ...); });
}

}  // namespace isotach::detail
