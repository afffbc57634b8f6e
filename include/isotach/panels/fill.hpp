// Filling halos through the links of panels, and the adjoint of that.
#pragma once

#include <isotach/kernel/observer.hpp>
#include <isotach/panels/fields.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

template <class Backend>
int device_of([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) {
    if constexpr (wrapper<Backend>)
        return device_of(executor.inner(), site);
    else if constexpr (requires { backend_traits<Backend>::device(executor, site); })
        return backend_traits<Backend>::device(executor, site);
    else
        return std::is_same_v<typename Backend::memory_space, device_memory> ? -2 : -1;
}

template <class Backend>
std::shared_ptr<local_transfer const> transfer_for(Backend const& executor, panel_state& grid,
                                                   panel_fields const& fields, bool is_adjoint) {
    constexpr std::size_t max_transfers = 1024;
    std::uint64_t const key = scrambled(fields.code(grid), 2 * device_of(executor, fields.site) + int{is_adjoint});
    std::scoped_lock const alone(grid.guard);
    if (auto const known = grid.transfers.find(key); known != grid.transfers.end()) return known->second;
    if (grid.transfers.size() == max_transfers)
        refuse(fields.site, "one handle on panels serves at most %zu different sets of bounds; make another",
               max_transfers);
    auto made = std::make_shared<local_transfer>(executor, fields.arrays, fields.pieces(grid), is_adjoint, fields.site);
    return grid.transfers[key] = std::move(made);
}

/// A decomposition has an overload.
template <class Backend, class... Own, class... Dims, class... Groups>
void fill_panels(Backend const& executor, domain<Own...> const& interior, panels<Dims...> const& links, bool is_adjoint,
                 Groups... groups) {
    panel_state& grid = internals_of(links);
    panel_fields const fields(executor, links, is_adjoint, groups...);
    if (interior.empty()) return;
    any_box const whole = as_any_box(interior.whole().box);
    if (((interior.size(Dims{}) != interior.whole().size(Dims{})) || ...))
        refuse(fields.site, "a fill through links needs all of the panels, but its interior is a part; decompose them");
    fields.require_fit(grid, whole, whole, dimension_names<domain<Own...>>);
    auto const moving = transfer_for(executor, grid, fields, is_adjoint);
    observation seen;
    if (is_observed()) seen.begin(executor, {call_kind::fill_halo, nullptr, fields.site, 2 * moving->bytes()});
    if (is_adjoint)
        moving->add_to_owners(executor, fields.arrays, fields.site);
    else
        moving->fill(executor, fields.arrays, fields.site);
}

template <class Where, class... Dims>
constexpr bool require_panels_within() {
    if constexpr (is_domain<Where>) {
        static_assert((Where::template has<Dims> && ...),
                      "isotach: the interior of a fill has all dimensions of its panels");
        return (Where::template has<Dims> && ...);
    } else {
        return require_panels_within<decltype(std::declval<Where const&>().part()), Dims...>();
    }
}

}  // namespace detail

/// Gives each point of the fields that lies beyond a link, or on one, the value of its owner. A group is
/// `into(scalars...)`, or one from `scalars`, `vector_pair` or `scalar_pair`.
template <backend Backend, class... Own, class... Dims, class... Groups>
void fill_halo(Backend const& executor, domain<Own...> const& interior, panels<Dims...> links, Groups... groups) {
    if constexpr (detail::require_panels_within<domain<Own...>, Dims...>())
        detail::fill_panels(executor, interior, links, false, detail::as_panel_group(std::move(groups))...);
}

/// Adds each of those points to its owner, and leaves 0 there. `interior` is a domain or a decomposition.
template <backend Backend, class Where, class... Dims, class... Groups>
void adjoint_fill_halo(Backend const& executor, Where const& interior, panels<Dims...> links, Groups... groups) {
    if constexpr (detail::require_panels_within<Where, Dims...>())
        fill_panels(executor, interior, links, true, detail::as_panel_group(std::move(groups))...);
}

}  // namespace isotach
