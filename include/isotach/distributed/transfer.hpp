// Moving shares between ranks, with buffers that are kept. All messages have one tag: every rank starts its transfers
// in the same order, and MPI keeps the order of the messages between two ranks.
#pragma once

#include <isotach/distributed/gpu.hpp>
#include <isotach/distributed/parcels.hpp>
#include <isotach/distributed/team.hpp>

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace isotach::detail {

/// MPI counts in `int`, so a longer message goes in several.
inline index most_message_bytes = index{1} << 30;

/// From this many bytes on, a GPU packs in its own memory and copies. Fewer go straight to pinned memory.
inline constexpr index least_copied_bytes = index{128} << 10;

template <class Backend>
concept copies_bytes = requires { &refinements<Backend>::copy_bytes; };

enum class purpose : std::uint8_t {
    halo,        // From some points of the arrays to others.
    comparison,  // The same, but the arrays are left as they are.
    collection,  // From some arrays to others, which may be in host memory.
};

class transfer {
public:
    using arrays = std::span<any_array const>;

    template <class Backend>
    transfer(Backend const& executor, team const& ranks, shares const& planned, arrays from, arrays to, purpose use,
             call_site site)
        : ranks_(ranks),
          out_(planned.sent, from, ranks.rank(), use == purpose::halo ? &planned.received : nullptr),
          in_(use == purpose::halo ? from_others(planned.received) : planned.received, to, ranks.rank(), nullptr),
          is_filled_(to.size()) {
        for (share const& each : planned.received) is_filled_[each.field] = true;
        require_in(from, to, site);
        using space = memory<typename Backend::memory_space>;
        constexpr bool on_device = std::is_same_v<typename Backend::memory_space, device_memory>;
        bool const is_direct = on_device && use == purpose::halo && takes_device_memory();
        auto const allocate = [&](index bytes) {
            return bytes == 0  ? buffer{}
                   : is_direct ? allocate_on(executor, bytes, site)
                               : space::allocate_visible(bytes, site);
        };
        sent_ = allocate(out_.bytes());
        received_ = allocate(in_.bytes());
        if (use == purpose::comparison) held_ = allocate(in_.bytes());
        index const most_bytes = greater(out_.bytes(), in_.bytes());
        if (copies_bytes<Backend> && use == purpose::halo && !is_direct && most_bytes >= least_copied_bytes)
            packed_ = allocate_on(executor, most_bytes, site);
        if constexpr (on_device) {
            out_.upload(executor, site);
            in_.upload(executor, site);
        }
        requests_.reserve(out_.messages().size() + in_.messages().size());
    }
    transfer(transfer const&) = delete;
    transfer& operator=(transfer const&) = delete;

    /// MPI may still be using the buffers.
    ~transfer() {
        if (!requests_.empty() && is_mpi_running()) static_cast<void>(wait_for_messages());
    }

    bool fills(std::size_t field) const { return is_filled_[field]; }
    bool has_messages() const { return out_.bytes() > 0 || in_.bytes() > 0; }

    void require_in(arrays from, arrays to, call_site site) const {
        out_.require_in(from, site);
        in_.require_in(to, site);
    }

    template <class Backend>
    void start(Backend const& executor, arrays from, call_site site) {
        constexpr bool on_device = std::is_same_v<typename Backend::memory_space, device_memory>;
        if (!on_device) post(in_, received_, false, site);
        out_.copy(executor, from, packing_place(sent_), true, site);
        if (!has_messages()) return;
        stage(executor, sent_, packed_, out_.bytes(), site);
        // MPI knows nothing of streams. After this, the last unpacking has also left its buffer.
        wait_on(executor, site);
        if (on_device) post(in_, received_, false, site);
        post(out_, sent_, true, site);
    }

    template <class Backend>
    void finish(Backend const& executor, arrays to, call_site site) {
        if (!has_messages()) return;
        check_mpi(wait_for_messages(), site);
        stage(executor, packed_, received_, in_.bytes(), site);
        in_.copy(executor, to, packing_place(received_), false, site);
    }

    /// The whole of a comparison. It refuses on all ranks.
    template <class Backend>
    void require_equal(Backend const& executor, arrays given, call_site site) {
        in_.copy(executor, given, held_.data(), true, site);
        start(executor, given, site);
        check_mpi(wait_for_messages(), site);
        together(
            ranks_.comm(),
            [&] {
                auto const [field, at] = in_.compare(given, held_.data(), received_.data());
                if (field < 0) return;
                std::string point;
                for (int axis = 0; axis < given[field].rank; ++axis)
                    point += (axis > 0 ? ", " : "") + std::string(given[field].names[axis]) + " = " +
                             std::to_string(at[axis]);
                refuse(site, "the halo of %s is stale: at %s, it differs from the owner's value",
                       given[field].called.spelled().text, point.c_str());
            },
            site);
    }

private:
    std::vector<share> from_others(std::vector<share> all) const {
        std::erase_if(all, [&](share const& each) { return each.peer == ranks_.rank(); });
        return all;
    }

    std::byte* packing_place(buffer const& messages) const {
        return packed_.data() != nullptr ? packed_.data() : messages.data();
    }

    template <class Backend>
    void stage([[maybe_unused]] Backend const& executor, [[maybe_unused]] buffer const& to,
               [[maybe_unused]] buffer const& from, [[maybe_unused]] index bytes, [[maybe_unused]] call_site site) {
        if constexpr (copies_bytes<Backend>)
            if (packed_.data() != nullptr && bytes > 0)
                refinements<Backend>::copy_bytes(executor, to.data(), from.data(), bytes, site);
    }

    void post(parcels const& side, buffer const& memory, bool sends, call_site site) {
        for (auto const& [peer, offset, bytes] : side.messages())
            for (index done = 0; done < bytes; done += most_message_bytes) {
                std::byte* const data = memory.data() + offset + done;
                int const count = static_cast<int>(lesser(bytes - done, most_message_bytes));
                MPI_Request* const request = &requests_.emplace_back(MPI_REQUEST_NULL);
                check_mpi(sends ? MPI_Isend(data, count, MPI_BYTE, peer, 0, ranks_.comm(), request)
                                : MPI_Irecv(data, count, MPI_BYTE, peer, 0, ranks_.comm(), request),
                          site);
            }
    }

    int wait_for_messages() {
        int const status = MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
        requests_.clear();
        return status;
    }

    team const& ranks_;
    parcels out_, in_;
    std::vector<bool> is_filled_;
    buffer sent_, received_, held_;
    buffer packed_;  // On the device, for one direction after the other.
    std::vector<MPI_Request> requests_;
};

}  // namespace isotach::detail
