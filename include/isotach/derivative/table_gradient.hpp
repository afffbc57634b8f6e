// The gradient by the entries of a look-up table. The adjoint's graph writes a term and its indices for each read at
// each point. Workers then add fixed shares of those to copies of the table, which are summed in order. The shares
// follow from the sizes alone, so this needs no atomics and has the same bits on every backend.
#pragma once

#include <isotach/derivative/gradients.hpp>

#include <array>

namespace isotach::detail {

/// The point that lies `n` into a box, with the first axis fastest.
template <int Rank>
constexpr point<Rank> nth_point(box<Rank> const& points, index n) {
    point<Rank> at = points.lo;
    for (int axis = 0; axis < Rank; n /= points.size(axis++)) at[axis] += n % points.size(axis);
    return at;
}

/// A visitor of workers, each of which has one copy and one point along the axes that the table shares with the loops.
template <int Rank, int TableRank>
struct term_adder {
    using of_unknown_cost = void;

    erased_array<Rank> terms, indices[TableRank];
    offset<TableRank> axes;  // Of the loops, or -1 where `indices` decide.
    offset<Rank> at;
    box<Rank> shared, summed;  // Their points add up to those of the terms.
    box<TableRank> entries;
    double scale;
    double* copies = nullptr;
    index copy_count = 0, shared_count = 0, summed_count = 0, entry_count = 0;

    constexpr void operator()(index worker) const {
        index const copy = worker / shared_count, share = ceil_divide(summed_count, copy_count);
        point<Rank> const start = nth_point(shared, worker % shared_count);
        for (index n = copy * share; n < min_of((copy + 1) * share, summed_count); ++n)
            add(start + nth_point(summed, n), copies + copy * entry_count);
    }

private:
    static constexpr double read(erased_array<Rank> const& data, point<Rank> const& where) {
        return *reinterpret_cast<double const*>(data.address_of(where));  // NOLINT(*-int-to-ptr)
    }

    constexpr void add(point<Rank> const& where, double* copy) const {
        double const term = read(terms, where);
        index place = 0;
        for (int n = TableRank - 1; n >= 0; --n) {
            index const own =
                axes[n] >= 0 ? where[axes[n]] + at[axes[n]] : convert_number<index>(read(indices[n], where));
            if (term == 0 || own < entries.lo[n] || own >= entries.hi[n]) return;
            place = place * entries.size(n) + (own - entries.lo[n]);
        }
        copy[place] += scale * term;
    }
};

/// It leaves the sums in the first copy.
struct copy_adder {
    using of_unknown_cost = void;
    double* copies;
    index copy_count, entry_count;

    constexpr void operator()(index entry) const {
        for (index copy = 1; copy < copy_count; ++copy) copies[entry] += copies[copy * entry_count + entry];
    }
};

/// As `gradient_target`, for an `Input` that is a look-up table.
template <class Layout, class Domain, class Backend, int Argument, class Output, class Input>
class table_target {
    using loop = typename Layout::domain_type;
    using own = gradient_behind<Output>;
    using table_domain = bounds_of<own>;
    using looked_up = typename cursor_of<Input const>::dimensions;
    using full = along_axes<loop, axes_in<loop, Domain>, domain<>>;
    using term_field = field<double, typename Backend::memory_space, full>;
    static constexpr int rank = loop::rank;
    static constexpr auto const& reads = inflow<Layout, Argument, Argument + 1>;

    /// The slots to write: for each read, its term and then its indices.
    struct slot_list {
        node_list<reads.count*(max_dimensions + 1) + 1> units, slots;
    };
    static constexpr slot_list written = [] {
        slot_list all;
        for (flow<rank> const& each : reads) {
            all.units.add(each.unit), all.slots.add(each.slot);
            for (int const slot : each.indices.along)
                if (slot >= 0) all.units.add(each.unit), all.slots.add(slot);
        }
        return all;
    }();
    static constexpr int count = written.slots.count;

    template <int... N>
    static auto list_wanted(int_list<N...>) -> mp::mp_list<wanted_slot<written.units[N], written.slots[N]>...>;

public:
    using wanted = decltype(list_wanted(first_ints<count>{}));

    template <class Regions>
    table_target(Backend const& executor, Output& output, Input const& input, Regions const& regions, call_site site)
        : output_(gradient_in(output)), is_wanted_(is_wanted(output)) {
        box<rank> const needed = is_wanted_ ? regions.needed(Argument) : box<rank>{};
        if (!needed.empty())
            entries_ = table_domain(
                overlaid<table_domain>(overlaid<table_domain>({}, part_along<bounds_of<Input const>, loop>(needed)),
                                       looked_up(input.origin().indices)));
        for (int n = 0; n < count; ++n) {
            box<rank> const points = entries_.empty() ? box<rank>{} : region_of_unit<Layout>(written.units[n], regions);
            terms_[n].where = part_along<full, loop>(points);
            terms_[n].data = isotach::make_field<double>(executor, terms_[n].where, "gradient", site);
        }
    }

    tuple<> old_outputs() const { return {}; }

    auto outputs() {
        return [&]<int... N>(int_list<N...>) {
            return tuple<decltype(&terms_[N])...>(&terms_[N]...);
        }(first_ints<count>{});
    }

    void finish(Backend const& executor, call_site site) const {
        if (entries_.empty()) return;
        // The copies cost a small part of what the terms do, and are enough to fill a GPU.
        constexpr index terms_for_each_entry = 8, max_copies = 1 << 14;
        index const entry_count = entries_.size(site);
        index most_terms = 0;
        for (auto const& each : terms_) most_terms = max_of(most_terms, each.where.size(site));
        index const copy_count = min_of(most_terms / terms_for_each_entry / entry_count + 1, max_copies);
        auto copies =
            isotach::make_field<double>(executor, domain(dims::i.range(0, copy_count * entry_count)), "gradient", site);
        isotach::copy(executor, into<decltype(copies)&>(copies, site), 0);

        auto const* next = terms_.data();
        for (flow<rank> const& each : reads) {
            term_adder<rank, table_domain::rank> adder = adder_for(each, next);
            adder.copies = copies.origin(), adder.copy_count = copy_count, adder.entry_count = entry_count;
            if (adder.summed_count > 0)
                for_each_on(executor, domain(dims::i.range(0, adder.shared_count * copy_count)), adder, site);
        }
        for_each_on(executor, domain(dims::i.range(0, entry_count)),
                    copy_adder{copies.origin(), copy_count, entry_count}, site);
        store_gradient<is_added<Output>>(executor, entries_, output_,
                                         dense_view<typename Backend::memory_space>(copies.origin(), entries_), site);
    }

private:
    using placed_terms = placed_output<term_field, full>;

    /// It takes the read's fields from `next` on.
    auto adder_for(flow<rank> const& read, placed_terms const*& next) const {
        loop const points = as_loop<loop>(next->where);
        auto const take = [&] { return erased_array<rank>(detail::bind(points, next++->data), points.box.lo); };
        term_adder<rank, table_domain::rank> made{
            take(), {}, {}, read.at, {{}, point<rank>::all(1)}, points.box, entries_.box, read.scale};
        erased_array<rank> at_place[max_dimensions];
        for (int place = 0; place < max_dimensions; ++place)
            if (read.indices[place] >= 0) at_place[place] = take();
        [&]<class... Dims>(domain<Dims...> const&) {
            int const places[] = {looked_up::template axis<Dims>...}, axes[] = {loop::template axis<Dims>...};
            for (int n = 0; n < int{sizeof...(Dims)}; ++n) {
                bool const is_neighbour = axes[n] == Layout::mesh_axis && read.indices[neighbour_place] >= 0;
                int const place = places[n] >= 0 ? places[n] : is_neighbour ? neighbour_place : -1;
                made.axes[n] = place >= 0 ? -1 : axes[n];
                if (place >= 0)
                    made.indices[n] = at_place[place];
                else
                    made.shared = made.shared.with(axes[n], points.box), made.summed = made.summed.with(axes[n], 0, 1);
            }
        }(entries_);
        made.shared_count = static_cast<index>(made.shared.volume());
        made.summed_count = points.empty() ? 0 : static_cast<index>(made.summed.volume());
        return made;
    }

    own& output_;
    bool is_wanted_;
    table_domain entries_;
    std::array<placed_terms, count> terms_;
};

}  // namespace isotach::detail
