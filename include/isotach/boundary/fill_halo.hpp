// `fill_halo`. It checks every field and condition, and then fills one dimension after another. Each covers the halos
// that earlier ones filled, which gives the corners.
#pragma once

#include <isotach/boundary/binding.hpp>
#include <isotach/boundary/built_in.hpp>
#include <isotach/boundary/group.hpp>
#include <isotach/kernel/observer.hpp>

#include <utility>

namespace isotach {
namespace detail {

template <class Backend, class Loop, class Dim, class... Groups>
auto bind_dimension(fill_context<Loop::rank> const& call, halo_region<Loop::rank> const* regions,
                    Groups const&... groups) {
    return joined_sides(groups.template bind_along<Backend, Loop, Dim>(call, regions)...);
}

template <class Loop, class Dim, class Backend, class... Groups>
void fill_members(Backend const& executor, fill_context<Loop::rank> const& call, halo_region<Loop::rank> const* regions,
                  Groups const&... groups) {
    (groups.template bind_members<Backend, Loop, Dim>(
         call, regions, [&](auto const& sides) { fill_computed<Loop>(executor, sides, call.site); }),
     ...);
}

template <class... Axes, class... Dims>
fill_frame<sizeof...(Axes)> frame_of(domain<Axes...>, domain<Dims...> const& interior, axis_set wrapped) {
    return {as_loop<domain<Axes...>>(interior).box,
            as_loop<domain<Axes...>>(interior.whole()).box,
            {{axis_of<Axes, Dims...>...}},
            {Axes::name...},
            (0U | ... | (has_axis(wrapped, axis_of<Axes, Dims...>) ? only_axis(axis_of<Axes, Axes...>) : 0))};
}

template <class Sid>
using element_in = element_at<cursor_of<Sid>>;

template <int Rank>
[[gnu::cold, gnu::noinline]] index filled_bytes(fill_frame<Rank> const& frame, halo_region<Rank> const* regions,
                                                checked_argument<Rank> const* fields, int count) {
    index total = 0;
    for (int n = 0; n < count; ++n) total += regions[n].elements_moved(frame) * fields[n].array.element_bytes;
    return total;
}

/// The direction of a fill. derivative/fills.hpp has the other.
struct filling {
    static constexpr bool is_adjoint = false;
};

template <class Direction, class Backend, class... Dims, class... Groups>
void fill_groups([[maybe_unused]] Direction const& direction, Backend const& executor, domain<Dims...> const& interior,
                 axis_set wrapped, int count, Groups const&... groups) {
    using all = mp::mp_apply<fields_among, mp::mp_append<typename Groups::given_types...>>;
    using field_types = typename all::types;
    using types = mp::mp_unique<mp::mp_transform<element_in, field_types>>;
    using loop = loop_domain<domain<Dims...>, mp::mp_first<field_types>>;
    constexpr int rank = loop::rank;
    constexpr int in_one_launch = all::count == uncounted ? 24 : all::count;
    call_site const sites[] = {groups.site...};
    default_float_modes const modes;

    fill_frame<rank> const frame = frame_of(loop{}, interior, wrapped);
    auto all_regions = one_for_each<halo_region<rank>, all::count>(count);
    halo_region<rank>* const regions = all_regions.data();
    (groups.describe(loop{}, frame, regions), ...);
    bool has_work = false;
    for (auto const& region : all_regions) has_work |= region.has_work();
    if (!has_work) return;

    auto all_checked = one_for_each<checked_argument<rank>, all::count>(count);
    checked_argument<rank>* const checked = all_checked.data();
    auto kinds = one_for_each<element_kind, all::count>(count);
    int group = 0;
    auto const check = [&]<class Field>(int n, Field& field) {
        checked[n] = check_argument(field, loop(regions[n].filled), extent<rank>::of({}), "field",
                                    regions[n].called.number, sites[group]);
        kinds[n] = {mp::mp_find<types, element_in<Field>>::value, real<element_in<Field>>};
    };
    ((groups.for_each(check), ++group), ...);
    int const device = device_to_check(executor, sites[0]);
    require_on_device(device, checked, count, sites[0]);
    check_overlap(checked, count, count, sites[0]);

    fill_context<rank> const call{frame, checked, count, sites[0], device};
    [&]([[maybe_unused]] auto const&... stencils) {
        observation seen;
        if (is_observed())
            seen.begin(executor,
                       {call_kind::fill_halo, nullptr, call.site, filled_bytes(frame, regions, checked, count)});
        auto const built_in = [&](int axis) {
            fill_built_in<in_one_launch, Direction::is_adjoint>(executor, frame, axis, regions, checked, kinds.data(),
                                                                count, types{}, call.site);
        };
        if constexpr (Direction::is_adjoint) {
            mp::mp_for_each<mp::mp_reverse<mp::mp_list<Dims...>>>([&]<class Dim>(Dim) {
                (direction.template reverse_computed<loop, Dim>(frame, regions, groups), ...);
                built_in(loop::template axis<Dim>);
            });
        } else {
            ((built_in(loop::template axis<Dims>), fill_computed<loop>(executor, stencils, call.site),
              fill_members<loop, Dims>(executor, call, regions, groups...)),
             ...);
        }
    }(bind_dimension<Backend, loop, Dims>(call, regions, groups...)...);
}

/// The interior's axes that are `wrapped` are left alone.
template <class Direction, class Backend, class... Dims, class... Groups>
void fill_interior(Direction const& direction, Backend const& executor, domain<Dims...> const& interior,
                   axis_set wrapped, Groups&... groups) {
    constexpr bool grouped = sizeof...(Groups) > 0 && (is_halo_group<Groups> && ...);
    static_assert(grouped,
                  "isotach: fill_halo takes into(fields...) and its conditions, or one halo(into(fields...), "
                  "conditions...) for each group of fields");
    if constexpr (grouped) {
        if constexpr ((opened_group<Groups>::template is_valid<Backend, domain<Dims...>>() && ...)) {
            if (interior.empty()) return;
            int count = 0;
            // Braces number the fields in order.
            tuple<opened_group<Groups>...> const opened{opened_group<Groups>(groups, count)...};
            opened.unpack(
                [&](auto const&... each) { fill_groups(direction, executor, interior, wrapped, count, each...); });
        }
    }
}

}  // namespace detail

/// Fills the points of each field that lie outside `interior`, on the sides for which its `halo` has a condition.
template <backend Backend, class... Dims, class... Groups>
void fill_halo(Backend const& executor, domain<Dims...> const& interior, Groups... groups) {
    detail::fill_interior(detail::filling{}, executor, interior, 0, groups...);
}

/// The same, for fields that share their conditions.
template <backend Backend, class... Dims, class... Fields, class... Conditions>
void fill_halo(Backend const& executor, domain<Dims...> const& interior, into<Fields...> fields,
               Conditions... conditions) {
    isotach::fill_halo(executor, interior, isotach::halo(std::move(fields), conditions...));
}

}  // namespace isotach
