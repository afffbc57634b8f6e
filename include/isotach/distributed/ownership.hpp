// What grids and meshes share: ranks that own points, plans to move those, and a memory of the calls that have been set
// up.
#pragma once

#include <isotach/core/environment.hpp>
#include <isotach/core/internals.hpp>
#include <isotach/distributed/calls.hpp>

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <list>
#include <memory>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// Which of the points that a rank wants must come, and which may.
enum class coverage : std::uint8_t {
    all,
    whole_at_least,  // Those beyond the edges come if their owner has them.
    whole_only,
    none,  // Any come if their owner has them.
};

class ownership {
public:
    rank_group ranks;
    lockstep steps;
    std::uint64_t fills = 0;  // That have sent messages.
    /// Whether a refusal reaches all ranks in every call, and not only in the first from its place.
    bool always_agrees = false;

    ownership(MPI_Comm comm, call_site site) : ranks(comm, site), steps(ranks, site) {
        processes_on_node = max_of(processes_on_node, place_in_node(ranks.comm(), site).second);
    }
    ownership(ownership const&) = delete;
    ownership& operator=(ownership const&) = delete;
    virtual ~ownership() {
        if (steps.is_broken()) ranks.abandon();
    }

    /// Whether a rank can hold copies of points that lie elsewhere along a dimension.
    virtual bool has_copies_along(char const* dimension) const = 0;
    /// Whether none of an array's `points` is a copy.
    virtual bool owns(any_array const& data, any_box const& points) const = 0;
    /// The axes of the decomposition along which several ranks hold an array with `dimensions` alike.
    virtual axis_set repeated_axes(char const* const* dimensions) const = 0;
    /// Those of such an array's `points` that are no copies.
    virtual any_box owned_among(any_box const& points, char const* const* dimensions) const = 0;

    /// These two are collective. Each array gets the points of its box that this rank does not own.
    virtual message_regions plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted,
                                       coverage needed, call_site site) const = 0;
    /// Between every rank's `local` array and the root's `global` one.
    virtual message_regions plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                            call_site site) const = 0;

    /// These are collective too.
    message_regions plan(std::span<any_array const> arrays, std::span<any_box const> wanted, coverage needed,
                         call_site site) const {
        std::uint64_t code = empty_hash;
        for (any_array const& each : arrays) code = hashed(hashed(code, each.rank), each.place.element_bytes);
        ranks.require_same(code, "number and types of fields", site);
        return plan_halos(arrays, wanted, needed, site);
    }

    template <class Backend>
    std::unique_ptr<transfer> prepare(Backend const& executor, message_regions const& planned, transfer::arrays from,
                                      purpose use, call_site site, transfer::arrays to = {}) {
        channel const via{ranks, steps, steps.next_tag()};
        auto made = together(
            ranks.comm(),
            [&] { return std::make_unique<transfer>(executor, via, planned, from, to.empty() ? from : to, use, site); },
            site);
        if (use == purpose::halo || use == purpose::adjoint)
            for (auto const* side : {&planned.sent, &planned.received})
                for (message_region const& each : *side) steps.add_neighbour(each.peer);
        return made;
    }

    /// Sets up the exchange that `made` has planned.
    template <class Backend>
    void prepare_halos(Backend const& executor, prepared_call& made, transfer::arrays arrays) {
        made.halos = prepare(executor, made.planned, arrays, purpose::halo, made.key.site);
        for (message_region const& each : made.planned.sent)
            if (each.peer != ranks.rank()) made.travelling |= digest_bit(each.field);
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &made.travelling, 1, MPI_UNSIGNED, MPI_BOR, ranks.comm()), made.key.site);
    }

    /// Opens a call with `start()`, and gives what `set_up(prepared_call&)` has made for it, now or earlier. The ranks
    /// meet if it is new. If it `always_meets`, it is known by the codes that `start` returns on all ranks, and not by
    /// the key's numbers, so it can change on one rank alone.
    template <class Start, class SetUp>
    prepared_call& enter(call_key key, bool always_meets, Start const& start, SetUp const& set_up) {
        steps.require_usable(key.site);
        always_meets |= always_agrees;
        if (always_meets) key.numbers = 0;
        prepared_call* const known = find(key);
        if (known != nullptr && !always_meets) return start(), *known;
        std::uint64_t const numbers =
            steps.meet(key.shared_code() + (always_meets ? 1 : 0), known == nullptr, key.site,
                       [&](lockstep::tally& own) { own[0] = scrambled(ranks.rank(), start()); })[0];
        if (always_meets) {
            if (known == nullptr) remember({key});
            key.numbers = numbers;
            if (prepared_call* const found = find(key)) return *found;
        }
        prepared_call made{key};
        set_up(made);
        return remember(std::move(made));
    }

    /// The call's exchange, less the messages that a fill has made needless. The host's own code may have written to
    /// any field since then, so only the values can tell. Fields share a digest if they are many.
    template <class Backend>
    transfer& still_due(Backend const& executor, prepared_call& call, transfer::arrays arrays) {
        if (call.travelling == 0 || !call.habit.asks(fills)) return *call.halos;
        constexpr std::size_t digests = std::tuple_size_v<lockstep::tally>, max_remainders = 8;
        call_site const site = call.key.site;
        lockstep::tally const sums = steps.meet(~call.key.shared_code(), false, site, [&](lockstep::tally& own) {
            for (std::size_t n = 0; n < arrays.size(); ++n)
                own[n % digests] += call.halos->digest(executor, arrays, static_cast<int>(n), site);
        });
        unsigned spared = 0;
        for (std::size_t n = 0; n < min_of(arrays.size(), digests); ++n)
            if (sums[n] == 0) spared |= digest_bit(static_cast<int>(n));
        spared &= call.travelling;
        call.habit.note(spared != 0);
        if (spared == 0) return *call.halos;
        for (auto const& [fields, rest] : call.remainders)
            if (fields == spared) return *rest;
        if (call.remainders.size() == max_remainders) call.remainders.erase(call.remainders.begin());
        message_regions rest = call.planned;
        for (auto* side : {&rest.sent, &rest.received})
            std::erase_if(*side, [&](message_region const& each) {
                return each.peer != ranks.rank() && (spared & digest_bit(each.field)) != 0;
            });
        return *call.remainders.emplace_back(spared, prepare(executor, rest, arrays, purpose::halo, site)).second;
    }

    /// Memory that a backend can write and the host can read. It lasts until the next call.
    template <class Memory>
    std::byte* visible(index bytes, call_site site) {
        auto& [made, size] = visible_[std::is_same_v<Memory, device_memory> ? 1 : 0];
        if (size < bytes) made = memory<Memory>::allocate_visible(bytes, site), size = bytes;
        return made.data();
    }

private:
    static unsigned digest_bit(int field) { return 1U << field % std::tuple_size_v<lockstep::tally>; }

    prepared_call* find(call_key const& key) {
        for (auto each = calls_.begin(); each != calls_.end(); ++each)
            if (each->key == key) return calls_.splice(calls_.begin(), calls_, each), &calls_.front();
        return nullptr;
    }

    /// The call that was used longest ago makes room.
    prepared_call& remember(prepared_call call) {
        constexpr std::size_t max_calls = 1024;
        if (calls_.size() == max_calls) calls_.pop_back();
        return calls_.emplace_front(std::move(call));
    }

    std::list<prepared_call> calls_;
    std::pair<buffer, index> visible_[2];
};

/// `together`, for code that knows no MPI.
template <class Work>
auto on_all_ranks(ownership const& owners, Work const& work, call_site site) {
    return together(owners.ranks.comm(), work, site);
}

/// A decomposition, of a grid or a mesh.
template <class T>
concept distribution = requires(T const& given) {
    { internals_of(given) } -> std::convertible_to<std::shared_ptr<ownership>>;
};

/// One that also has a domain.
template <class T>
concept distributed_domain = distribution<T> && requires(T const& given) { given.part().box; };

}  // namespace isotach::detail
