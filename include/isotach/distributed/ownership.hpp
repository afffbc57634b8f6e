// What grids and meshes share: ranks that own points, plans to move those, and a memory of the calls that have been set
// up.
#pragma once

#include <isotach/core/environment.hpp>
#include <isotach/core/internals.hpp>
#include <isotach/distributed/transfer.hpp>
#include <isotach/plan/hints.hpp>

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
};

/// Every rank finds it again or none does, so it is made of values that they share.
struct call_key {
    void const* kind;
    char const* file;
    int line;
    std::uint64_t numbers = empty_hash;

    friend bool operator==(call_key const&, call_key const&) = default;
};

struct prepared_call {
    call_key key;
    std::vector<any_box> wanted{};
    std::unique_ptr<transfer> halos{}, comparison{};
};

class ownership {
public:
    team const ranks;
    /// Whether a refusal reaches all ranks in every call, and not only in the first from its place.
    bool always_agrees = false;

    ownership(MPI_Comm comm, call_site site) : ranks(comm, site) {
        processes_on_node = greater(processes_on_node, place_in_node(ranks.comm(), site).second);
    }
    ownership(ownership const&) = delete;
    ownership& operator=(ownership const&) = delete;
    virtual ~ownership() = default;

    /// These two are collective. Each array gets the points of its box that this rank does not own.
    virtual shares plan_halos(std::span<any_array const> arrays, std::span<any_box const> wanted, coverage needed,
                              call_site site) const = 0;
    /// Between every rank's `local` array and the root's `global` one.
    virtual shares plan_collection(any_array const& local, any_array const& global, int root, bool gathers,
                                   call_site site) const = 0;

    template <class Backend>
    std::unique_ptr<transfer> prepare(Backend const& executor, std::span<any_array const> arrays,
                                      std::span<any_box const> wanted, coverage needed, purpose use,
                                      call_site site) const {
        std::uint64_t code = empty_hash;
        for (any_array const& each : arrays) code = hashed(hashed(code, each.rank), each.place.element_bytes);
        ranks.require_same(code, "number and types of fields", site);
        shares const planned = plan_halos(arrays, wanted, needed, site);
        return together(
            ranks.comm(),
            [&] { return std::make_unique<transfer>(executor, ranks, planned, arrays, arrays, use, site); }, site);
    }

    prepared_call* find(call_key const& key) {
        for (auto each = calls_.begin(); each != calls_.end(); ++each)
            if (each->key == key) return calls_.splice(calls_.begin(), calls_, each), &calls_.front();
        return nullptr;
    }

    /// The call that was used longest ago makes room.
    prepared_call& remember(prepared_call call) {
        constexpr std::size_t most_calls = 1024;
        if (calls_.size() == most_calls) calls_.pop_back();
        return calls_.emplace_front(std::move(call));
    }

    /// For the checks of a call that has been set up.
    template <class Work>
    void repeat(call_key const& key, Work const& work) const {
        always_agrees ? together(ranks.comm(), work, {key.file, key.line}) : work();
    }

    /// Runs `work` now; the first time, with the other ranks.
    template <class Work>
    void run_once_together(call_key const& key, Work const& work) {
        if (find(key) != nullptr) return repeat(key, work);
        together(ranks.comm(), work, {key.file, key.line});
        remember({key});
    }

    /// Memory that a backend can write and the host can read. It lasts until the next call.
    template <class Memory>
    std::byte* visible(index bytes, call_site site) {
        auto& [block, size] = visible_[std::is_same_v<Memory, device_memory> ? 1 : 0];
        if (size < bytes) block = memory<Memory>::allocate_visible(bytes, site), size = bytes;
        return block.data();
    }

private:
    std::list<prepared_call> calls_;
    std::pair<buffer, index> visible_[2];
};

/// A decomposition, of a grid or a mesh.
template <class T>
concept distribution = requires(T const& given) {
    { internals_of(given) } -> std::convertible_to<std::shared_ptr<ownership>>;
};

/// One that also has a domain.
template <class T>
concept distributed_domain = distribution<T> && requires(T const& given) { given.part().box; };

}  // namespace isotach::detail
