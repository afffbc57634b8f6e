// A connectivity: a checked table of neighbours in a backend's memory. As a SID, it holds their indices.
#pragma once

#include <isotach/dispatch/copy.hpp>
#include <isotach/dispatch/make_field.hpp>
#include <isotach/mesh/transpose.hpp>
#include <isotach/storage/view.hpp>

#include <algorithm>
#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach {
namespace detail {

template <class Memory, class Dim, int Width>
struct transposed_table;

template <class Memory, class From, class To, int Slots, completeness Kind>
class bound_table {
    static_assert(Slots >= 1 && Slots <= max_slots, "isotach: a connectivity has 1 to 64 slots");

public:
    using memory_space = Memory;
    using row_dimension = From;
    using target_dimension = To;
    static constexpr int slots = Slots;
    static constexpr bool is_complete = Kind == complete;

    /// It has no rows.
    bound_table() = default;

    /// For the library. `entries` holds slot after slot.
    template <class Backend>
    bound_table(allocating, Backend const& executor, box<1> const& rows, box<1> const& targets,
                std::vector<int> entries, char const* name, call_site site)
        : host_(std::make_unique<host_table>(rows, targets, Slots, std::move(entries))),
          entries_(make_field<int>(executor, bounds_type({rows.lo[0], rows.hi[0]}, {0, Slots}), name, site)) {
        int const* const given = internals().entries;
        if constexpr (std::is_same_v<Memory, host_memory>) {
            // Without the backend, which may be one that only explains.
            for (int slot = 0; slot < Slots; ++slot)
                std::copy_n(given + slot * rows.size(0), rows.size(0), entries_.origin() + slot * stride(dims::slot));
        } else {
            isotach::copy(executor, into<decltype(entries_)&>(entries_, site),
                          dense_view<host_memory>(given, bounds()));
            wait_on(executor, site);
        }
    }

    domain<row_dimension> rows() const { return domain<row_dimension>(internals().rows); }
    domain<target_dimension> targets() const { return domain<target_dimension>(internals().targets); }

    auto bounds() const { return entries_.bounds(); }
    int const* origin() const { return entries_.origin(); }
    auto stride(auto along) const { return entries_.stride(along); }
    char const* name() const { return entries_.name(); }

    /// For the library. It is built at the first call that `is_wanted`, and has no rows for any other.
    template <int Width, class Backend>
    auto const& transposed(Backend const& executor, bool is_wanted, call_site site) const {
        using type = transposed_table<Memory, To, Width>;
        static type const none;
        if (!host_ || !is_wanted) return none;
        return host_->kept<type>(Width, [&] {
            transposed_entries<Width> made(internals(), site);
            return type{{allocating{}, executor, internals().targets, internals().rows, std::move(made.of_targets),
                         name(), site},
                        {allocating{}, executor, made.links, internals().rows, std::move(made.of_links), name(), site},
                        made.degree};
        });
    }

private:
    friend private_access;
    neighbour_ranges const& internals() const {
        static constexpr neighbour_ranges none{};
        return host_ ? host_->ranges() : none;
    }

    using bounds_type = domain<row_dimension, slot_dimension>;

    std::unique_ptr<host_table const> host_;
    field<int, Memory, bounds_type> entries_;
};

template <class Memory, class From, class To, int Slots, completeness Kind>
inline constexpr bool is_padded<bound_table<Memory, From, To, Slots, Kind>> = true;

/// core/transposed.hpp has the layout.
template <class Memory, class Dim, int Width>
struct transposed_table {
    bound_table<Memory, Dim, Dim, target_slots<Width>::count, incomplete> targets;
    bound_table<Memory, Dim, Dim, link_slots::count, incomplete> links;
    int degree = 0;
};

/// The elements on `where`, with its first dimension the fastest.
template <class Backend, class Domain, class Sid>
std::vector<index> on_host(Backend const& executor, Domain const& where, Sid const& data, char const* role,
                           call_site site) {
    static_assert(integer<element_at<cursor_of<Sid const>>>, "isotach: a table and its counts hold integers");
    std::vector<index> values(static_cast<std::size_t>(where.size(site)));
    if (where.empty()) return values;
    check_argument(data, where, extent<Domain::rank>::of({}), role, 0, site);
    wait_on(executor, site);
    if constexpr (is_readable_in<Sid, host_memory>) {
        auto const from = detail::bind(where, data);
        auto next = values.begin();
        visit_points(box<Domain::rank>{{}, where.box.hi - where.box.lo},
                     [&](auto... at) { *next++ = static_cast<index>(*from.moved_by({{at...}}).cursor); });
    } else {
        auto to = dense_view<host_memory>(values.data(), where);
        isotach::copy(executor, into<decltype(to)&>(to, site), data);
        wait_on(executor, site);
    }
    return values;
}

/// Two tables that give each neighbour as an index in a block of `size` points, and that block.
template <class Indices, class Blocks>
struct table_in_blocks {
    Indices indices;
    Blocks blocks;
    index size;

    auto bounds() const { return indices.bounds(); }
    char const* name() const { return name_of(indices); }
};

template <class Table>
inline constexpr bool is_in_blocks = false;
template <class Indices, class Blocks>
inline constexpr bool is_in_blocks<table_in_blocks<Indices, Blocks>> = true;

template <class Table>
concept neighbour_table = sid<Table> || is_in_blocks<Table>;

template <int Slots, completeness Kind, class Backend, class Table, class To, class... Counts>
auto bind_table(Backend const& executor, Table const& table, range<To> targets, table_format const& format,
                call_site site, Counts const&... counts) {
    using rows_type = mp::mp_remove<bounds_of<Table const>, slot_dimension>;
    static_assert(rows_type::rank == 1 && bounds_of<Table const>::rank == 2,
                  "isotach: a table has two dimensions, that of its rows and isotach::dims::slot");
    static_assert((std::is_same_v<bounds_of<Counts const>, rows_type> && ...),
                  "isotach: the counts have the one dimension of the table's rows");
    static_assert(
        sizeof...(Counts) == 0 || Kind == incomplete,
        "isotach: with counts, neighbours can be missing; write make_connectivity<Slots, isotach::incomplete>");
    using from = mp::mp_first<rows_type>;
    auto const bounds = as_loop<domain<from, slot_dimension>>(table.bounds());
    auto const rows = as_loop<rows_type>(bounds);
    given_table given{{"the table", 0, name_of(table)},
                      from::name,
                      To::name,
                      bounds.box,
                      domain(targets).box,
                      Slots,
                      Kind,
                      format,
                      site};
    given.check_sizes();
    std::vector<index> values, blocks, listed;
    if constexpr (is_in_blocks<Table>) {
        given.block_size = table.size;
        values = on_host(executor, bounds, table.indices, "the table", site);
        blocks = on_host(executor, bounds, table.blocks, "the table of blocks", site);
    } else {
        values = on_host(executor, bounds, table, "the table", site);
    }
    ((listed = on_host(executor, rows, counts, "the counts", site)), ...);
    return bound_table<typename Backend::memory_space, from, To, Slots, Kind>(
        allocating{}, executor, rows.box, given.targets,
        given.entries(values.data(), blocks.data(), listed.empty() ? nullptr : listed.data()), name_of(table), site);
}

}  // namespace detail

/// It moves, and does not copy.
template <class Memory, class From, class To, int Slots, completeness Kind = complete>
using connectivity = detail::bound_table<Memory, std::remove_cvref_t<From>, std::remove_cvref_t<To>, Slots, Kind>;

/// A table for `make_connectivity` that gives each neighbour as an index in a block of `size` points, and that block.
template <class Indices, class Blocks>
    requires sid<std::remove_reference_t<Indices>> && sid<std::remove_reference_t<Blocks>>
auto index_and_block(Indices&& indices, Blocks&& blocks, index size,
                     detail::call_site site = detail::call_site::here()) {
    static_assert(std::is_same_v<detail::bounds_of<Indices>, detail::bounds_of<Blocks>>,
                  "isotach: the tables of indices and of blocks have the same dimensions");
    if (size < 1 || size > detail::largest_mesh_index)
        detail::refuse(site, "a block has 1 to 10^9 points; found %lld", static_cast<long long>(size));
    return detail::table_in_blocks<Indices, Blocks>{std::forward<Indices>(indices), std::forward<Blocks>(blocks), size};
}

/// Checks `table`, and copies it to the backend's memory. It has finished when it returns.
template <int Slots, completeness Kind = complete, backend Backend, detail::neighbour_table Table, class To>
auto make_connectivity(Backend const& executor, Table const& table, detail::range<To> targets,
                       table_format const& format = {}, detail::call_site site = detail::call_site::here()) {
    return detail::bind_table<Slots, Kind>(executor, table, targets, format, site);
}

/// Only the first `counts` slots of each row hold neighbours.
template <int Slots, completeness Kind = complete, backend Backend, detail::neighbour_table Table, sid Counts, class To>
auto make_connectivity(Backend const& executor, Table const& table, Counts const& counts, detail::range<To> targets,
                       table_format const& format = {}, detail::call_site site = detail::call_site::here()) {
    return detail::bind_table<Slots, Kind>(executor, table, targets, format, site, counts);
}

}  // namespace isotach
