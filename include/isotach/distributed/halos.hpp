// The halos of one distributed run or reduction. The first call from a place in the source sets their exchange up, with
// all ranks; later ones only check that it still fits.
#pragma once

#include <isotach/dispatch/anchors.hpp>
#include <isotach/distributed/decomposition.hpp>
#include <isotach/distributed/dry_run.hpp>
#include <isotach/storage/fresh.hpp>
#include <isotach/storage/lookup.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// A grid's own checks. A mesh has an overload.
inline void require_runnable(grid const& owners, job_needs const& found, call_site site) {
    for (int axis = 0; found.names[axis] != nullptr; ++axis)
        if (has_axis(found.scanned, axis) && has_axis(owners.split, axis_named(owners.names, found.names[axis])))
            refuse(site, "a scan along %s needs all of it on one rank, but the decomposition splits it",
                   found.names[axis]);
}

/// What a column kernel may index of an array that has copies among it. A mesh has an overload.
inline any_box indexed_by_columns(grid const& owners, any_array const& data, char const* along, char const* const*) {
    int const axis = axis_named(owners.names, along);
    if (!has_axis(owners.periodic, axis) || axis_named(data.names, along) < 0) return {};
    return owners.cut(data.bounds, data.names, owners.own(), ~only_axis(axis));
}

/// What a rank holds of a look-up table must not depend on the decomposition.
template <class Input>
void require_whole_table([[maybe_unused]] ownership const& owners, [[maybe_unused]] call_site site) {
    if constexpr (is_lookup_input<Input>)
        for (char const* const* name = dimension_names<typename cursor_of<Input const>::dimensions>; *name != nullptr;
             ++name)
            if (owners.has_copies_along(*name))
                refuse(site, "a look-up along %s needs all of it on one rank, but the decomposition splits or wraps it",
                       *name);
}

/// Whether a program can read copies of points, whatever its limits and whichever the rank.
template <class ProgramGraph>
bool reads_copies(ownership const& owners) {
    constexpr axis_set moving = [] {
        axis_set axes = 0;
        for (int n = 0; n < ProgramGraph::graph.size; ++n) {
            auto const& read = reaches_of<ProgramGraph>.read[n];
            if (ProgramGraph::graph.is_stage(n)) axes |= only_axis(ProgramGraph::graph.scan_order_of(n).axis);
            if (ProgramGraph::graph.nodes[n].kind == node_kind::level)
                axes |= only_axis(ProgramGraph::graph.nodes[n].axis);
            for (int axis = 0; axis < ProgramGraph::rank; ++axis)
                if (read.lo[axis] != 0 || read.last(axis) != 0) axes |= only_axis(axis);
        }
        return axes;
    }();
    bool reads = on_mesh<typename ProgramGraph::domain_type>;
    for (int axis = 0; axis < ProgramGraph::rank && !reads; ++axis)
        reads = has_axis(moving, axis) &&
                owners.has_copies_along(dimension_names<typename ProgramGraph::domain_type>[axis]);
    return reads;
}

/// Notes the grid of an array that is, or is the gradient of, the input `input`.
template <class Owners>
void find_grid([[maybe_unused]] Owners const& owners, [[maybe_unused]] input_scales const& scales,
               [[maybe_unused]] int input, [[maybe_unused]] any_array& data, [[maybe_unused]] call_site site) {
    if constexpr (std::is_same_v<Owners, grid>)
        if (input < scales.count)
            data.lies_on =
                &grid_at_scale(owners, data, scales.names, scales.of(input).first, scales.of(input).second, site);
}

/// What is known of a call before its dry run. It is the same on all ranks.
struct call_traits {
    bool reads_copies = true;
    bool has_passed_limits = false;  // Which may differ by rank and by call, so the exchange serves any.
    bool always_meets = false;
    input_scales scales{};
};

/// Some of a call's inputs.
template <std::size_t Most>
struct array_list {
    std::array<any_array, Most> all;
    std::array<bool, Most> is_writable{};
    std::size_t count = 0;

    std::span<any_array const> arrays() const { return {all.data(), count}; }
};

template <class Backend, std::size_t Count>
class input_halos {
public:
    /// `rehearse(action)` prepares the call on the part.
    template <class Owners, class Rehearse, class... Inputs>
    input_halos(Backend const& executor, Owners& owners, call_key key, call_traits traits, Rehearse const& rehearse,
                Inputs&... inputs)
        : executor_(executor), owners_(owners), site_(key.site), tables_{ranges_in(inputs)...} {
        int number = 0;
        if (traits.reads_copies) [[maybe_unused]]
            int const in_order[] = {0, (add(inputs, ++number), 0)...};
        // A call without halos has nothing to set up, whatever its domain.
        if (moved_.count == 0) key.numbers = empty_hash;
        if constexpr (wrapper<Backend>) key.code = ~key.code;
        bool const always_meets = traits.always_meets || wrapper<Backend> || owners.always_agrees;
        is_open_ = traits.has_passed_limits;
        found_.scales = traits.scales;
        auto const dry_run = [&](bool asks_possible) {
            found_.asks_possible = asks_possible;
            rehearse(noting_needs{found_});
        };
        auto const start = [&] {
            owners.steps.require_thread_level(executor, site_);
            [[maybe_unused]] int const in_order[] = {0, (require_whole_table<Inputs>(owners, site_), 0)...};
            dry_run(is_open_ && always_meets);
            require_runnable(owners, found_, site_);
            for (auto* const list : {&moved_, &fresh_})
                for (std::size_t n = 0; n < list->count && found_.scales.count > 0; ++n)
                    find_grid(owners, found_.scales, list->all[n].called.number - 1, list->all[n], site_);
            return always_meets ? code_of_points() : 0;
        };
        call_ = &owners.enter(key, always_meets, start, [&](prepared_call& made) {
            if constexpr (requires { owners.absent; }) found_.absent = &owners.absent;
            if (is_open_ || found_.absent != nullptr) together(owners.ranks.comm(), [&] { dry_run(is_open_); }, site_);
            set_up(made);
        });
        if (is_open_ && always_meets)
            together(owners.ranks.comm(), [&] { require_served(*call_); }, site_);
        else
            require_served(*call_);
        if (call_->comparison) call_->comparison->require_equal(executor_, fresh_.arrays(), site_);
        if (moved_.count > 0) moving_ = &owners.still_due(executor_, *call_, moved_.arrays());
    }

    job_needs const& dry_run() const { return found_; }
    bool has_messages() const { return moving_ != nullptr && moving_->has_messages(); }

    void start() const {
        if (moving_ != nullptr) moving_->start(executor_, moved_.arrays(), site_);
    }
    void progress(std::chrono::steady_clock::duration patience) const { moving_->progress(site_, patience); }
    void finish() const {
        if (moving_ != nullptr) moving_->finish(executor_, moved_.arrays(), site_);
    }

    /// The call itself. The checked backend finds its faults only here, and tells all ranks.
    template <class Work>
    void perform(Work const& work) const {
        if constexpr (wrapper<Backend>)
            together(owners_.ranks.comm(), work, site_);
        else
            work();
    }

    /// Whether the call that `rehearse(action)` prepares reads any point that an exchange brings.
    template <class Rehearse>
    bool reads_copies(Rehearse const& rehearse) const {
        std::array<input_need, Count> needs;
        job_needs found{needs.data(), tables_.data()};
        rehearse(noting_needs{found});
        return std::ranges::any_of(moved_.arrays(), [&](any_array const& each) {
            any_box const read = needs[static_cast<std::size_t>(each.called.number - 1)].in(each);
            return !read.empty() && !owners_.owns(each, read);
        });
    }

    /// How far the inputs that are exchanged are read, below and above, along one of the dry run's axes.
    std::pair<int, int> widths(int axis) const {
        std::pair<int, int> most;
        for (any_array const& each : moved_.arrays())
            if (axis_named(each.names, found_.names[axis]) >= 0)
                most = {max_of(most.first, need_of(each).below[axis]), max_of(most.second, need_of(each).above[axis])};
        return most;
    }

private:
    template <class Input>
        requires(!is_lookup_input<Input> || is_fresh<std::remove_const_t<Input>>)
    void add([[maybe_unused]] Input& given, [[maybe_unused]] int number) {
        // Only the checked backend looks at the halos of fresh inputs.
        if constexpr (array<Input> && !table<Input> && (wrapper<Backend> || !is_fresh<std::remove_const_t<Input>>)) {
            auto& list = is_fresh<std::remove_const_t<Input>> ? fresh_ : moved_;
            list.is_writable[list.count] = !std::is_const_v<std::remove_pointer_t<cursor_of<Input>>>;
            list.all[list.count++] = erase(given, "input", number, site_.members);
        }
    }

    template <class View, class... Dims>
    void add(lookup_view<View, Dims...> const& given, int number) {
        if constexpr (sizeof...(Dims) < bounds_of<View>::rank) {
            add(given.array, number);
            moved_.all[moved_.count - 1].looked_up = axes_in<bounds_of<View>, domain<Dims...>>;
        }
    }

    input_need const& need_of(any_array const& data) const {
        return needs_[static_cast<std::size_t>(data.called.number - 1)];
    }

    any_box exchanged_of(any_array const& data) const {
        return is_open_ ? need_of(data).possible_in(data) : need_of(data).in(data);
    }

    /// All that setting up depends on.
    std::uint64_t code_of_points() const {
        std::uint64_t code = 0;
        for (any_array const& each : moved_.arrays()) code = with_box(with_box(code, each.bounds), exchanged_of(each));
        for (any_array const& each : fresh_.arrays())
            code = with_box(with_box(code, each.bounds), need_of(each).in(each));
        return code;
    }

    [[gnu::noinline]] void set_up(prepared_call& made) const {
        std::vector<any_box> wanted;
        if (moved_.count > 0) {
            for (any_array const& each : moved_.arrays()) wanted.push_back(exchanged_of(each));
            made.planned = owners_.plan(moved_.arrays(), wanted, is_open_ ? coverage::none : coverage::all, site_);
            owners_.prepare_halos(executor_, made, moved_.arrays());
            made.wanted.resize(moved_.count);
            together(owners_.ranks.comm(), [&] { require_writable(*made.halos), require_served(made); }, site_);
        }
        if (fresh_.count > 0) {
            wanted.clear();
            for (any_array const& each : fresh_.arrays()) wanted.push_back(need_of(each).in(each));
            made.comparison =
                owners_.prepare(executor_, owners_.plan(fresh_.arrays(), wanted, coverage::whole_only, site_),
                                fresh_.arrays(), purpose::comparison, site_);
        }
    }

    void require_writable(transfer const& halos) const {
        for (std::size_t n = 0; n < moved_.count; ++n)
            if (!moved_.is_writable[n] && halos.fills(n))
                refuse(
                    site_,
                    "%s is const, but its halo must be exchanged; pass it as mutable, or as isotach::fresh(field) if "
                    "the halo is right already",
                    moved_.all[n].called.spelled().text);
    }

    [[gnu::noinline]] void require_served(prepared_call& call) const {
        if (moved_.count == 0) return;
        for (std::size_t n = 0; n < moved_.count; ++n) {
            any_box const needed = need_of(moved_.all[n]).in(moved_.all[n]);
            if (needed == call.wanted[n] || owners_.owns(moved_.all[n], needed)) continue;
            double served = 0;
            for (message_region const& each : call.planned.served)
                if (each.field == static_cast<int>(n)) served += each.points.intersect(needed).volume();
            if (served < needed.volume())
                refuse(site_,
                       "this call reads other points of %s than the ranks' fields held or it read the first time; give "
                       "each domain, each size of field and each set of connectivities a call of its own",
                       moved_.all[n].called.spelled().text);
            call.wanted[n] = needed;
        }
        call.halos->require_in(moved_.arrays(), moved_.arrays(), site_);
    }

    Backend const& executor_;
    ownership& owners_;
    call_site site_;
    bool is_open_ = false;
    prepared_call* call_ = nullptr;
    transfer* moving_ = nullptr;
    std::array<input_need, Count> needs_;
    std::array<neighbour_ranges const*, Count> tables_;
    job_needs found_{needs_.data(), tables_.data()};
    array_list<Count> moved_, fresh_;
};

}  // namespace isotach::detail
