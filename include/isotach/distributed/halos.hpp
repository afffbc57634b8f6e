// The halos of one distributed run or reduction. The first call from a place in the source sets their exchange up, with
// all ranks; later ones only check that it still fits.
#pragma once

#include <isotach/dispatch/anchors.hpp>
#include <isotach/distributed/decomposition.hpp>
#include <isotach/distributed/survey.hpp>
#include <isotach/storage/fresh.hpp>

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// A grid's own checks. A mesh has an overload.
inline void require_runnable(grid const& owners, job_survey const& found, call_site site) {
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

/// The inputs that are limits of pieces or levels decide what is read, so their values tell calls apart.
template <class Captured, class... Inputs>
std::uint64_t with_limits(std::uint64_t code, Inputs const&... inputs) {
    if constexpr (Captured::graph.is_anchored()) {
        index const numbers[] = {integer_in(as_sid(inputs))..., 0};
        auto const note = [&](limit const& end) {
            if (end.distance < Captured::graph.arguments) code = hashed(code, numbers[end.distance]);
        };
        for (auto const& each : Captured::graph.nodes) {
            if (each.kind == node_kind::range || each.kind == node_kind::level) note(each.lo);
            if (each.kind == node_kind::range) note(each.hi);
        }
    }
    return code;
}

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
    /// `rehearse(backend)` makes the call on the part.
    template <class Owners, class Rehearse, class... Inputs>
    input_halos(Backend const& executor, Owners& owners, call_key const& key, Rehearse const& rehearse,
                Inputs&... inputs)
        : executor_(executor), site_{key.file, key.line}, comm_(owners.ranks.comm()), call_(owners.find(key)) {
        int number = 0;
        (add(inputs, ++number), ...);
        auto const check = [&] {
            rehearse(surveyor<typename Backend::memory_space>{found_});
            require_runnable(owners, found_, site_);
        };
        if (call_ == nullptr) {
            together(comm_, check, site_);
            call_ = &owners.remember(prepare(owners, key));
        } else {
            owners.repeat(key, [&] { check(), require_as_prepared(); });
        }
        if (call_->comparison) call_->comparison->require_equal(executor_, fresh_.arrays(), site_);
    }

    job_survey const& survey() const { return found_; }
    bool has_messages() const { return call_->halos->has_messages(); }
    void start() const { call_->halos->start(executor_, moved_.arrays(), site_); }
    void finish() const { call_->halos->finish(executor_, moved_.arrays(), site_); }

    /// The call itself. The checked backend finds its faults only here, and tells all ranks.
    template <class Work>
    void perform(Work const& work) const {
        if constexpr (wrapper<Backend>)
            together(comm_, work, site_);
        else
            work();
    }

    /// How far the inputs that are exchanged are read, below and above, along one of the survey's axes.
    std::pair<int, int> widths(int axis) const {
        std::pair<int, int> most;
        for (any_array const& each : moved_.arrays())
            if (axis_named(each.names, found_.names[axis]) >= 0)
                most = {greater(most.first, need_of(each).below[axis]),
                        greater(most.second, need_of(each).above[axis])};
        return most;
    }

private:
    template <class Input>
    void add([[maybe_unused]] Input& given, [[maybe_unused]] int number) {
        if constexpr (array<Input> && !table<Input>) {
            auto& list = is_fresh<std::remove_const_t<Input>> ? fresh_ : moved_;
            list.is_writable[list.count] = !std::is_const_v<std::remove_pointer_t<cursor_of<Input>>>;
            list.all[list.count++] = erase(given, "input", number);
        }
    }

    input_need const& need_of(any_array const& data) const {
        return needs_[static_cast<std::size_t>(data.called.number - 1)];
    }

    [[gnu::noinline]] prepared_call prepare(ownership const& owners, call_key const& key) const {
        prepared_call made{key};
        for (auto const* list : {&moved_, &fresh_})
            for (any_array const& each : list->arrays()) made.wanted.push_back(need_of(each).in(each));
        std::span<any_box const> const wanted = made.wanted;
        made.halos =
            owners.prepare(executor_, moved_.arrays(), wanted.first(moved_.count), coverage::all, purpose::halo, site_);
        together(
            owners.ranks.comm(),
            [&] {
                for (std::size_t n = 0; n < moved_.count; ++n)
                    if (!moved_.is_writable[n] && made.halos->fills(n))
                        refuse(site_,
                               "%s is const, but its halo must be exchanged; pass it as mutable, or as "
                               "isotach::fresh(field) if "
                               "the halo is right already",
                               moved_.all[n].called.spelled().text);
            },
            site_);
        if constexpr (wrapper<Backend>)
            made.comparison = owners.prepare(executor_, fresh_.arrays(), wanted.subspan(moved_.count),
                                             coverage::whole_only, purpose::comparison, site_);
        return made;
    }

    [[gnu::noinline]] void require_as_prepared() const {
        std::size_t n = 0;
        for (auto const* list : {&moved_, &fresh_})
            for (any_array const& each : list->arrays())
                if (need_of(each).in(each) != call_->wanted[n++])
                    refuse(site_,
                           "this call reads other points of %s than it did the first time; give each domain and each "
                           "set of connectivities a call of its own",
                           each.called.spelled().text);
        call_->halos->require_in(moved_.arrays(), moved_.arrays(), site_);
        if (call_->comparison) call_->comparison->require_in(fresh_.arrays(), fresh_.arrays(), site_);
    }

    Backend const& executor_;
    call_site site_;
    MPI_Comm comm_;
    prepared_call* call_;
    std::array<input_need, Count> needs_;
    job_survey found_{needs_.data()};
    array_list<Count> moved_, fresh_;
};

}  // namespace isotach::detail
