// Moving shares between ranks, with buffers that are kept. Every rank starts its transfers in the same order, and MPI
// keeps the order of the messages between two ranks, so a message's tag only shows whether it is the one that was due.
#pragma once

#include <isotach/distributed/gpu.hpp>
#include <isotach/distributed/lockstep.hpp>
#include <isotach/distributed/rank_group.hpp>
#include <isotach/halo/copy_segments.hpp>
#ifdef __NVCC__
#include <isotach/storage/device_scope.hpp>
#endif

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// MPI counts in `int`, so a longer message goes in several.
inline index max_message_bytes = index{1} << 30;

/// From this many bytes on, a GPU packs in its own memory and copies. Fewer go straight to pinned memory.
inline constexpr index min_copied_bytes = index{128} << 10;

template <class Backend>
concept copies_bytes = requires { &backend_traits<Backend>::copy_bytes; };

enum class purpose : std::uint8_t {
    halo,        // From some points of the arrays to others.
    comparison,  // The same, but the arrays are left as they are.
    adjoint,     // From the halos, which become 0, to the owners, which add them.
    collection,  // From some arrays to others, which may be in host memory.
};

/// Where a transfer's messages go.
struct channel {
    rank_group const& ranks;
    lockstep& steps;
    int tag;
};

class transfer {
public:
    using arrays = std::span<any_array const>;

    template <class Backend>
    transfer(Backend const& executor, channel const& via, message_regions const& planned, arrays from, arrays to,
             purpose use, call_site site)
        : via_(via),
          out_(planned.sent, from, via.ranks.rank(), true, use == purpose::halo ? &planned.received : nullptr),
          in_(use == purpose::halo ? from_others(planned.received) : planned.received, to, via.ranks.rank(), false,
              nullptr),
          is_filled_(to.size()) {
        for (message_region const& each : planned.received) is_filled_[each.field] = true;
        require_in(from, to, site);
        using space = memory<typename Backend::memory_space>;
        constexpr bool on_device = std::is_same_v<typename Backend::memory_space, device_memory>;
        bool const is_direct = on_device && use == purpose::halo && takes_device_memory(site);
        auto const allocate = [&](index bytes) {
            return bytes == 0  ? buffer{}
                   : is_direct ? allocate_on(executor, bytes, site)
                               : space::allocate_visible(bytes, site);
        };
        sent_ = allocate(out_.bytes());
        received_ = allocate(in_.bytes());
        if (use == purpose::comparison) held_ = allocate(in_.bytes());
        if (use == purpose::adjoint && has_messages()) {
            held_ = allocate(out_.bytes());
            std::fill_n(held_.data(), out_.bytes(), std::byte{});
            rounds_ = in_.in_rounds(site);
        }
        index const max_bytes = max_of(out_.bytes(), in_.bytes());
        if (copies_bytes<Backend> && use == purpose::halo && !is_direct && max_bytes >= min_copied_bytes)
            packed_ = allocate_on(executor, max_bytes, site);
        if constexpr (on_device) {
            out_.upload(executor, site);
            in_.upload(executor, site);
            for (copy_segments& each : rounds_) each.upload(executor, site);
        }
        requests_.reserve(out_.messages().size() + in_.messages().size());
        statuses_.reserve(requests_.capacity());
    }
    transfer(transfer const&) = delete;
    transfer& operator=(transfer const&) = delete;

    /// MPI may still be using the buffers.
    ~transfer() {
        if (requests_.empty() || !is_mpi_running()) return;
        if (via_.steps.is_broken())
            drop_messages();
        else
            MPI_Waitall(static_cast<int>(requests_.size()), requests_.data(), MPI_STATUSES_IGNORE);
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
        via_.steps.require_usable(site);
        via_.steps.count_transfer();
        if (has_messages()) follow_last_stream(executor, site);
        if (!on_device) post(in_, received_, false, site);
        out_.copy(executor, from, packing_place(sent_), true, site);
        if (!has_messages()) return;
        stage(executor, sent_, packed_, out_.bytes(), site);
        // MPI knows nothing of streams. After this, the last unpacking has also left its buffer.
        wait_on(executor, site);
        if (on_device) post(in_, received_, false, site);
        receives_ = requests_.size();
        post(out_, sent_, true, site);
    }

    /// Lets MPI move the messages, for at most about `patience`.
    void progress(call_site site, std::chrono::steady_clock::duration patience = {}) {
        via_.steps.require_usable(site);
        if (have_arrived(site)) return;
        auto const end = std::chrono::steady_clock::now() + patience;
        while (!have_arrived(site) && std::chrono::steady_clock::now() < end) {
        }
    }

    template <class Backend>
    void finish(Backend const& executor, arrays to, call_site site) {
        if (!has_messages()) return;
        wait_for_messages(site);
        stage(executor, packed_, received_, in_.bytes(), site);
        in_.copy(executor, to, packing_place(received_), false, site);
    }

    /// The whole of an adjoint.
    template <class Backend>
    void add_to_owners(Backend const& executor, arrays given, call_site site) {
        start(executor, given, site);
        if (!has_messages()) return;
        out_.copy(executor, given, held_.data(), false, site);
        wait_for_messages(site);
        for (copy_segments const& each : rounds_) each.copy<true>(executor, given, received_.data(), false, site);
    }

    /// Over all ranks, these add up to 0 if the messages of `field` would change nothing. It is for boxes only.
    template <class Backend>
    std::uint64_t digest(Backend const& executor, arrays given, int field, call_site site) {
        constexpr bool on_device = std::is_same_v<typename Backend::memory_space, device_memory>;
        constexpr index max_workers = on_device ? 8192 : 256;
        index const elements = out_.elements_of(field) + in_.elements_of(field);
        if (elements == 0) return 0;
        if (sums_.data() == nullptr)
            sums_ = memory<typename Backend::memory_space>::allocate_visible(8 * max_workers, site);
        index const workers =
            min_of(ceil_divide<index>(elements, on_device ? 8 : row_copier<>::chunk_elements), max_workers);
        auto* const sums = reinterpret_cast<std::uint64_t*>(sums_.data());
        for_each_on(executor, domain(dims::i.range(0, on_device ? workers : workers * row_copier<>::weight)),
                    digester{{nullptr, nullptr, nullptr, true, {given[field].place}},
                             out_.of_field(field, on_device),
                             in_.of_field(field, on_device),
                             sums,
                             workers,
                             !on_device},
                    site);
        wait_on(executor, site);
        return std::accumulate(sums, sums + workers, std::uint64_t{0});
    }

    /// The whole of a comparison. It refuses on all ranks.
    template <class Backend>
    void require_equal(Backend const& executor, arrays given, call_site site) {
        in_.copy(executor, given, held_.data(), true, site);
        start(executor, given, site);
        wait_for_messages(site);
        together(
            via_.ranks.comm(),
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
    std::vector<message_region> from_others(std::vector<message_region> all) const {
        std::erase_if(all, [&](message_region const& each) { return each.peer == via_.ranks.rank(); });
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
                backend_traits<Backend>::copy_bytes(executor, to.data(), from.data(), bytes, site);
    }

    void post(copy_segments const& side, buffer const& memory, bool sends, call_site site) {
        for (auto const& [peer, offset, bytes] : side.messages())
            for (index done = 0; done < bytes; done += max_message_bytes) {
                std::byte* const data = memory.data() + offset + done;
                int const count = static_cast<int>(min_of(bytes - done, max_message_bytes));
                MPI_Request* const request = &requests_.emplace_back(MPI_REQUEST_NULL);
                check_mpi(sends ? MPI_Isend(data, count, MPI_BYTE, peer, via_.tag, via_.ranks.comm(), request)
                                : MPI_Irecv(data, count, MPI_BYTE, peer, MPI_ANY_TAG, via_.ranks.comm(), request),
                          site);
            }
    }

    /// The last unpacking may still be reading the buffers, and its stream may be gone.
    template <class Backend>
    void follow_last_stream([[maybe_unused]] Backend const& executor, [[maybe_unused]] call_site site) {
#ifdef __NVCC__
        if constexpr (requires { backend_traits<Backend>::device(executor, site); }) {
            if (stream_ && *stream_ != executor.stream()) {
                wait_on(executor, site);  // Which refuses in a capture.
                device_scope const scope(backend_traits<Backend>::device(executor, site), site);
                check_cuda(cudaDeviceSynchronize(), "wait for the last exchange", site);
            }
            stream_ = executor.stream();
        }
#endif
    }

    bool have_arrived(call_site site) {
        if (requests_.empty()) return true;
        int are_done = 0;
        statuses_.resize(requests_.size());
        check_mpi(MPI_Testall(static_cast<int>(requests_.size()), requests_.data(), &are_done, statuses_.data()), site);
        if (are_done == 0) return false;
        requests_.clear();
        for (std::size_t n = 0; n < receives_; ++n)
            if (statuses_[n].MPI_TAG != via_.tag) via_.steps.give_up(site);
        return true;
    }

    void wait_for_messages(call_site site) {
        constexpr unsigned polls_between_looks = 256;
        via_.steps.require_usable(site);
        for (unsigned polls = 1; !have_arrived(site); ++polls) {
            if (polls % polls_between_looks != 0) continue;
            if (via_.steps.is_missed(site)) drop_messages(), via_.steps.give_up(site);
            std::this_thread::yield();
        }
    }

    /// They may never end, so MPI keeps their buffers for ever.
    void drop_messages() {
        static auto* const left = new std::vector<buffer>;
        left->push_back(std::move(sent_));
        left->push_back(std::move(received_));
        for (std::size_t n = 0; n < requests_.size(); ++n) {
            if (n < receives_) MPI_Cancel(&requests_[n]);
            MPI_Request_free(&requests_[n]);
        }
        requests_.clear();
    }

    channel via_;
    copy_segments out_, in_;
    std::vector<copy_segments> rounds_;  // Of `in_`.
    std::vector<bool> is_filled_;
    buffer sent_, received_, held_, sums_;
    buffer packed_;  // On the device, for one direction after the other.
    std::vector<MPI_Request> requests_;
    std::size_t receives_ = 0;  // Which are the first requests.
    std::vector<MPI_Status> statuses_;
    std::optional<void*> stream_;
};

}  // namespace isotach::detail
