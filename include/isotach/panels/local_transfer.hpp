// Copying the pieces of halos within one process, in one launch, and the adjoint of that.
#pragma once

#include <isotach/halo/copy_segments.hpp>
#include <isotach/panels/pieces.hpp>

#include <cstdint>
#include <span>
#include <type_traits>
#include <vector>

namespace isotach::detail {

struct word_clearer {
    std::uint64_t* words;

    constexpr void operator()(index n) const { words[n] = 0; }
};

class local_transfer {
public:
    template <class Backend>
    local_transfer(Backend const& executor, std::span<any_array const> arrays, std::vector<halo_piece> const& pieces,
                   bool is_adjoint, call_site site) {
        message_regions planned;
        for (halo_piece const& each : pieces) {
            if (each.is_in_place()) continue;
            planned.sent.push_back({0, each.source, each.from, -1, {}, each.turn});
            planned.received.push_back({0, each.field, each.points});
            bytes_ += static_cast<index>(each.points.volume()) * arrays[each.field].place.element_bytes;
        }
        if (is_adjoint) {
            steps_.emplace_back(planned.received, arrays, 0, true, nullptr);
            copy_segments const owners(planned.sent, arrays, 0, false, nullptr);
            owners.require_in(arrays, site);
            for (copy_segments& each : owners.in_rounds(site)) steps_.push_back(std::move(each));
        } else {
            steps_.emplace_back(planned.sent, arrays, 0, true, &planned.received).require_in(arrays, site);
        }
        if constexpr (std::is_same_v<typename Backend::memory_space, device_memory>)
            for (copy_segments& each : steps_) each.upload(executor, site);
    }

    /// Of the halos.
    index bytes() const { return bytes_; }

    template <class Backend>
    void fill(Backend const& executor, std::span<any_array const> arrays, call_site site) const {
        steps_[0].copy(executor, arrays, nullptr, true, site);
    }

    template <class Backend>
    void add_to_owners(Backend const& executor, std::span<any_array const> arrays, call_site site) const {
        index const bytes = steps_[0].bytes();
        if (bytes == 0) return;
        auto const scratch = allocator<Backend>::borrow(executor, 2 * bytes, site);
        std::byte* const zeros = scratch.data() + bytes;
        for_each_on(executor, domain(dims::i.range(0, bytes / 8)),
                    word_clearer{reinterpret_cast<std::uint64_t*>(zeros)}, site);
        steps_[0].copy(executor, arrays, scratch.data(), true, site);
        steps_[0].copy(executor, arrays, zeros, false, site);
        for (copy_segments const& round : std::span(steps_).subspan(1))
            round.copy<true>(executor, arrays, scratch.data(), false, site);
        wait_on(executor, site);
    }

private:
    std::vector<copy_segments> steps_;  // An adjoint has the halos, and then their owners in rounds.
    index bytes_ = 0;
};

}  // namespace isotach::detail
