// The accessors of a kernel that reads at neighbours. An index is clamped to the region of what it reads, so a missing
// neighbour or a spare lane needs no branch, and the compiler loads an index once for all rows of a register tile.
//
// Besides what kernel/register_tile.hpp needs, an `Access` has:
//   branches                                     whether to branch round a missing neighbour that all lanes share
//   load_neighbour(member, row, x)               as `load`, where the mesh does not lie along axis 0
// It may keep what is the same on all levels for a later register tile (kernel/steady.hpp). If it does so and does not
// branch, all distances from the kernel's corner must fit 32 bits.
// It has these if it can have several lanes along the mesh:
//   load_entries(member, row, x)                           as `load`, but of a table, and as a pack of indices
//   load_at<Prefetches>(member, row, start, steps, keep)   lanes that lie `steps` points from `row + start`
//   load_entries_at(member, first, at, lo, last)           entries from `first + min_of(at - lo, last)`
#pragma once

#include <isotach/kernel/reader.hpp>
#include <isotach/kernel/scaled_reader.hpp>
#include <isotach/language/capture.hpp>
#include <isotach/language/roles.hpp>
#include <isotach/language/route.hpp>

#include <cstdint>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A neighbour that all lanes share. Unlike a uniform value it takes no branch where it is missing, which would change
/// the order of the steady values.
template <class Lanes>
struct shared_index {
    int data;

    [[gnu::always_inline]] constexpr value<bool, Lanes> is_missing() const {
        return {std::in_place, Lanes::template broadcast<bool>(data == no_neighbour)};
    }
};

/// Reads member `M`, which is in memory if it `IsArray`. `Direct` is its `member_reader`. In a kernel that `IsExact`,
/// every neighbour that is present lies in the region.
template <class Domain, class Direct, class Position, int M, bool IsArray, bool IsExact, int Site>
struct indirect_reader {
    using lanes = typename Direct::lanes;
    using element = typename Direct::element;

    Direct direct;
    Position const& place;

private:
    using member_type = std::remove_cvref_t<decltype(direct.data)>;
    using access_type = std::remove_cvref_t<decltype(direct.access)>;
    static constexpr int mesh = mesh_axis_of<Domain>;
    static constexpr int lane_axis = Direct::lane_axis;
    static constexpr bool lanes_differ = lanes::width > 1 && lane_axis == mesh;
    static constexpr axis_set guarded_axes = is_guard<decltype(direct.limits)> ? decltype(direct.limits)::axes : 0;
    static constexpr axis_set other_axes = guarded_axes & ~only_axis(mesh);

public:
    static constexpr bool is_level = std::is_same_v<typename member_type::template stride_type<mesh>, no_stride>;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts const&... shifts) const {
        if constexpr (is_steady() && !(is_data_shift<Shifts> || ...))
            return value_for<element, lanes>(std::in_place, kept([&] { return read(shifts...).data; }));
        else
            return read(shifts...);
    }

    /// One neighbour for all lanes. All slots of a table exist, so only its rows are tested.
    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto entry(Shifts const&... shifts) const
        requires(access_type::branches && !lanes_differ)
    {
        using result = std::conditional_t<is_steady(), shared_index<lanes>, value<int, uniform>>;
        return result{kept([&]() -> int {
            auto const by = moved<Domain>(direct.at, shifts...);
            if constexpr ((is_neighbour<Shifts> || ...)) {
                return *row_at(without_mesh(by), neighbour_among(shifts...).place);
            } else {
                if constexpr (has_axis(guarded_axes, mesh))
                    if (!own_guard().template mask_at<only_axis(mesh), -1>(place.corner, by).on_row)
                        return no_neighbour;
                return *(direct.corner + direct.data.distance(by));
            }
        })};
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto entry(Shifts const&... shifts) const
        requires lanes_differ
    {
        return kept([&] {
            auto const by = moved<Domain>(direct.at, shifts...);
            if constexpr ((is_neighbour<Shifts> || ...))
                return direct.access.load_entries_at(direct.data, first_on(without_mesh(by)),
                                                     neighbour_among(shifts...).place, lo(), last());
            else if constexpr (has_axis(guarded_axes, mesh))
                return direct.access.load_entries(
                    direct.data, direct.row_of(by), by.along[0],
                    own_guard().template mask_at<only_axis(mesh), mesh>(place.corner, by));
            else
                return direct.access.load_entries(direct.data, direct.row_of(by), by.along[0]);
        });
    }

    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires requires { direct.holds_in_all_lanes(); }
    {
        return direct.holds_in_all_lanes();
    }

private:
    /// An array whose region is empty has blank memory in its stead, but a user's own cursor has none.
    static constexpr bool is_always_readable = !IsArray || addressable<typename member_type::cursor_type>;

    static constexpr bool is_steady() {
        if constexpr (requires { access_type::steady_axis; })
            return std::is_pointer_v<typename member_type::cursor_type> && number<element> &&
                   !has_axis(member_type::axes, access_type::steady_axis);
        return false;
    }

    template <class Load>
    [[gnu::always_inline]] constexpr auto kept(Load const& load) const {
        if constexpr (is_steady())
            return direct.access.recall(load);
        else
            return load();
    }

    /// A CPU has the room to keep where a column's neighbours lie in each array that has levels.
    static constexpr bool keeps_distances = [] {
        if constexpr (requires { access_type::steady_axis; }) return access_type::branches && !is_steady();
        return false;
    }();

    template <class Find>
    [[gnu::always_inline]] constexpr auto kept_distance(Find const& find) const {
        if constexpr (keeps_distances)
            return direct.access.recall(find);
        else
            return find();
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto read(Shifts const&... shifts) const {
        if constexpr (!number<element> || !(is_neighbour<Shifts> || ...))
            return direct(shifts...);
        else if constexpr ((is_data_shift<Shifts> || ...) || !is_always_readable)
            return value_for<element, lanes>(std::in_place, by_lane(shifts...));
        else
            return value_for<element, lanes>(std::in_place, load(without_mesh(moved<Domain>(direct.at, shifts...)),
                                                                 neighbour_among(shifts...).place));
    }

    constexpr auto const& own_guard() const { return place.guards.of[M]; }
    constexpr index stride() const { return item<mesh>(direct.data.strides); }
    /// Positions and pieces are computed, and can be read anywhere near.
    constexpr std::uint32_t lo() const {
        return IsArray ? own_guard().lo.along[mesh] : static_cast<std::uint32_t>(-max_guarded_points);
    }
    constexpr std::uint32_t last() const { return IsArray ? max_of(own_guard().size.along[mesh], 1U) - 1 : INT32_MAX; }
    constexpr index clamped(int neighbour) const {
        return static_cast<int>(min_of(static_cast<std::uint32_t>(neighbour) - lo(), last()));
    }

    /// Whether the array lies in blocks, and its strides hold only within one.
    static constexpr bool has_gaps = requires(member_type const& data) { data.gaps_before(0U); };

    [[gnu::always_inline]] constexpr index gaps_before([[maybe_unused]] std::uint32_t at) const {
        if constexpr (has_gaps) return direct.data.gaps_before(at);
        return 0;
    }

    /// From the cursor at `lo` to a neighbour.
    [[gnu::always_inline]] constexpr index from_first(int neighbour) const {
        index const steps = clamped(neighbour);
        return stride() * steps + gaps_before(lo() + static_cast<std::uint32_t>(steps));
    }

    [[gnu::always_inline]] static constexpr offset<Domain::rank> without_mesh(offset<Domain::rank> by) {
        by.along[mesh] = 0;
        return by;
    }

    /// The cursor at `lo` along the mesh.
    [[gnu::always_inline]] constexpr auto first_on(offset<Domain::rank> const& by) const {
        return direct.row_of(by) + to_first();
    }
    [[gnu::always_inline]] constexpr index to_first() const {
        return stride() * static_cast<int>(lo() - place.corner.along[mesh]);
    }

    /// The cursor at a neighbour that all lanes share. The term of a uniform one is only computed if it is present.
    template <class Index>
    [[gnu::always_inline]] constexpr auto row_at(offset<Domain::rank> const& by, Index const& at) const {
        if constexpr (IsExact && std::is_same_v<Index, value<int, uniform>>)
            return direct.row_of(by) +
                   (stride() * (index{at.data} - static_cast<int>(place.corner.along[mesh])) + gaps_before(at.data));
        else if constexpr (keeps_distances)
            return direct.row_of(by) + kept_distance([&] { return to_first() + from_first(at.data); });
        else
            return first_on(by) + from_first(at.data);
    }

    static constexpr bool has_short_distances() {
        if constexpr (requires { access_type::steady_axis; })
            return !access_type::branches && !is_steady() && !is_level && !has_gaps &&
                   std::is_pointer_v<typename member_type::cursor_type>;
        return false;
    }

    /// `row_at` on a GPU, in two instructions and not six. Its other guarded indices are clamped too.
    template <int... Axis>
    [[gnu::always_inline]] constexpr auto row_nearby(offset<Domain::rank> const& by, int neighbour,
                                                     std::integer_sequence<int, Axis...>) const {
        auto const own = static_cast<std::uint32_t>(direct.row_of(by) - direct.data.cursor + to_first());
        return direct.data.cursor + static_cast<int>((own + ... + displacement<Axis>(by, neighbour)));
    }

    template <int Axis>
    [[gnu::always_inline]] constexpr std::uint32_t displacement([[maybe_unused]] offset<Domain::rank> const& by,
                                                                [[maybe_unused]] int neighbour) const {
        auto const step = static_cast<std::uint32_t>(index{item<Axis>(direct.data.strides)});
        if constexpr (Axis == mesh) {
            return step * static_cast<std::uint32_t>(clamped(neighbour));
        } else if constexpr (has_axis(other_axes, Axis)) {
            std::uint32_t const at = place.corner.along[Axis] + by.along[Axis] - own_guard().lo.along[Axis];
            return step * (min_of(at, max_of(own_guard().size.along[Axis], 1U) - 1) - at);
        } else {
            return 0;
        }
    }

    template <class Index>
    [[gnu::always_inline]] constexpr auto load(offset<Domain::rank> const& by, Index const& at) const {
        lane_mask const open = own_guard().template mask_at<other_axes, lane_axis>(place.corner, by);
        if constexpr (lanes_differ) {
            if (other_axes != 0 && !open.on_row) return lanes::template broadcast<widened<element>>({});
            auto steps = at.clamped(lo(), last());
            if constexpr (has_gaps)
                steps += direct.data.gaps_before(steps + lo()) - static_cast<std::uint32_t>(gaps_before(lo()));
            return direct.access.template load_at<!keeps_distances>(
                direct.data, direct.row_of(by) + index{item<0>(direct.data.strides)} * by.along[0],
                to_first() + gaps_before(lo()), steps, [&](auto const& find) { return kept_distance(find); });
        } else if constexpr (has_short_distances()) {
            auto const row = row_nearby(by, at.data, std::make_integer_sequence<int, Domain::rank>{});
            if constexpr (other_axes != 0 || mesh == 0)
                return direct.access.load(direct.data, row, by.along[0]);
            else
                return direct.access.load_neighbour(direct.data, row, by.along[0]);
        } else if constexpr (other_axes != 0) {
            return direct.access.load(direct.data, row_at(by, at), by.along[0], open);
        } else if constexpr (mesh != 0) {
            return direct.access.load_neighbour(direct.data, row_at(by, at), by.along[0]);
        } else {
            return direct.access.load(direct.data, row_at(by, at), by.along[0]);
        }
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto by_lane(Shifts const&... shifts) const {
        auto const place_in = [&]([[maybe_unused]] int lane) {
            if constexpr (lanes_differ)
                return neighbour_among(shifts...).place.in_lane(lane);
            else
                return neighbour_among(shifts...).place.data;
        };
        return lanes::template generate<widened<element>>([&](int lane) {
            auto by = moved<Domain>(direct.at, in_lane<lanes>(shifts, lane)...);
            by.along[lane_axis] += direct.access.lane_to_read(lane);
            by = without_mesh(by);
            if ((IsArray && own_guard().size.along[mesh] == 0) ||
                !own_guard().template mask_at<other_axes, lane_axis>(place.corner, by).admits(0))
                return widened<element>{};
            index const distance = from_first(place_in(lane)) + index{item<0>(direct.data.strides)} * by.along[0];
            return read_in_lane<lanes>(first_on(by) + distance, lane, shifts...);
        });
    }
};

/// An input of a stage that is computed at a neighbour. Indices are absolute, so a further neighbour replaces that one.
template <class Reader, class Neighbour>
struct displaced_reader {
    Reader const& reader;
    Neighbour const& at;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto operator()(Shifts const&... shifts) const {
        if constexpr ((is_neighbour<Shifts> || ...))
            return reader(shifts...);
        else
            return reader(at, shifts...);
    }

    template <class... Shifts>
    [[gnu::always_inline]] constexpr auto entry(Shifts const&... shifts) const {
        if constexpr ((is_neighbour<Shifts> || ...))
            return read_entry(reader, shifts...);
        else
            return read_entry(reader, at, shifts...);
    }

    [[gnu::always_inline]] constexpr bool holds_in_all_lanes() const
        requires(Reader::is_level && requires { reader.holds_in_all_lanes(); })
    {
        return reader.holds_in_all_lanes();
    }
};

/// Computes `Node` afresh at each read. `Tile` gives the accessors of its stage's inputs.
template <class Tile, class ProgramGraph, int Node, class Value, int Site>
struct recomputing_reader {
    using domain_type = typename ProgramGraph::domain_type;
    static constexpr int stage = ProgramGraph::graph.nodes[Node].stage;

    Tile const& owner;
    offset<domain_type::rank> at;

    template <class... Shifts>
    [[gnu::always_inline]] constexpr Value operator()(Shifts const&... shifts) const {
        if constexpr ((is_scaled_shift<Shifts> || ...))
            return through(scaled_map<domain_type::rank>::template of<domain_type>(at, shifts...));
        else if constexpr (!on_mesh<domain_type> && (is_data_shift<Shifts> || ...))
            return Value{};  // What is read so is stored.
        else
            return compute(moved<domain_type>(at, shifts...), inputs{}, shifts...);
    }

    [[gnu::always_inline]] constexpr Value through(scaled_map<domain_type::rank> const& map) const {
        return rescaled(map, inputs{});
    }

private:
    using inputs = std::make_integer_sequence<int, ProgramGraph::graph.body(stage).arity>;

    template <int... In>
    [[gnu::always_inline]] constexpr Value rescaled(scaled_map<domain_type::rank> const& map,
                                                    std::integer_sequence<int, In...>) const {
        auto const on = [&]<class Reader>(Reader const& reader) __attribute__((always_inline)) {
            return rescaled_reader<domain_type, Reader>{reader, map};
        };
        return component<Node - stage>(inlined(body_of<ProgramGraph, stage>{},
                                               on(owner.template reader<ProgramGraph::graph.input(stage, In)>({}))...));
    }

    template <class Reader, class... Shifts>
    [[gnu::always_inline]] static constexpr decltype(auto) displaced(Reader const& reader, Shifts const&... shifts) {
        if constexpr ((is_neighbour<Shifts> || ...))
            return displaced_reader<Reader, std::remove_cvref_t<decltype(neighbour_among(shifts...))>>{
                reader, neighbour_among(shifts...)};
        else
            return (reader);
    }

    template <int... In, class... Shifts>
    [[gnu::always_inline]] constexpr Value compute(offset<domain_type::rank> const& by,
                                                   std::integer_sequence<int, In...>,
                                                   [[maybe_unused]] Shifts const&... shifts) const {
        owner.template enclose<stage>(1);
        Value const result = component<Node - stage>(
            inlined(body_of<ProgramGraph, stage>{},
                    displaced(owner.template reader<ProgramGraph::graph.input(stage, In), Site>(by), shifts...)...));
        owner.template enclose<stage>(-1);
        return result;
    }
};

}  // namespace isotach::detail
