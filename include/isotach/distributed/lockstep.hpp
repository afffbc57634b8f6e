// Keeping ranks in the same call. Each call that uses a collective opens with a meeting, which has one form for all
// calls, so that MPI matches it even if the ranks disagree. A repeated run meets nobody and only waits for messages, so
// a rank that reaches a call for the first time also tells its neighbours, in case they are waiting for it there.
#pragma once

#include <isotach/distributed/letters.hpp>
#include <isotach/halo/scramble.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <thread>
#include <vector>

namespace isotach::detail {

/// Of the words in a compiler's name for something, less anonymous namespaces, which nvcc renames in each source.
inline std::uint64_t code_of_name(std::string_view name) {
    auto const is_letter = [](unsigned char letter) {
        return std::isalnum(letter) != 0 || letter == '_' || letter > 127;
    };
    std::uint64_t code = 0;
    while (!name.empty()) {
        auto const length =
            static_cast<std::size_t>(std::find_if_not(name.begin(), name.end(), is_letter) - name.begin());
        std::string_view const word = name.substr(0, length);
        if (word != "anonymous" && !word.starts_with("_GLOBAL__N"))
            for (char const letter : word) code = scrambled(code, static_cast<unsigned char>(letter));
        name.remove_prefix(min_of(length + 1, name.size()));
    }
    return code;
}

class lockstep {
public:
    /// Numbers that a meeting adds up over the ranks.
    using tally = std::array<std::uint64_t, 11>;

    lockstep(rank_group const& ranks, call_site site) : control_(ranks.comm(), site) {
        int level = MPI_THREAD_SINGLE;
        MPI_Query_thread(&level);
        allows_threads_ = level >= MPI_THREAD_FUNNELED;
        if (level < MPI_THREAD_SERIALIZED) only_thread_ = std::this_thread::get_id();
    }

    bool is_broken() const { return is_broken_; }

    /// For the start of every call. It makes no call of MPI.
    void require_usable(call_site site) const {
        if (only_thread_ && *only_thread_ != std::this_thread::get_id()) refuse_other_thread(site);
        if (is_broken_) refuse(site, "the ranks of this decomposition have been in different calls; make a new one");
    }

    template <class Backend>
    void require_thread_level(Backend const& executor, call_site site) const {
        if (!allows_threads_ && threads_of(executor) > 1)
            refuse(site,
                   "a backend with %d threads needs MPI_THREAD_FUNNELED, but MPI has MPI_THREAD_SINGLE; start it with "
                   "MPI_Init_thread",
                   threads_of(executor));
    }

    /// Calls `work(tally&)`, and returns the sum of all ranks' tallies. It refuses on all if any has another `code` for
    /// its call, or if `work` throws on any.
    template <class Work>
    tally meet(std::uint64_t code, bool is_first, call_site site, Work const& work) {
        require_usable(site);
        minutes own{.code = scrambled(0, code)};
        failure fault;
        fault.catch_from([&] { work(own.numbers); });
        own.failures = fault.has_happened ? 1 : 0;
        minutes const all = hold(own, is_first, site);
        if (all.failures > 0) fault.broadcast(control_.comm(), site);
        return all.numbers;
    }

    /// For the calls that set up each time, whose ranks may make them from different lines.
    template <class Work>
    void meet_for(char const* operation, call_site site, Work const& work) {
        meet(code_of_name(operation), true, site, [&](tally&) { work(); });
    }

    /// Collective. The tag 0 is that of notices.
    template <class Record>
    letters<Record> deliver(letters<Record> sent, call_site site) const {
        return delivered(control_, letter_tag_ = 3 - letter_tag_, std::move(sent), site);
    }

    /// The peer does the same for this rank.
    void add_neighbour(int peer) {
        if (peer != control_.rank() && std::ranges::find(neighbours_, peer, &neighbour::rank) == neighbours_.end())
            neighbours_.push_back({peer});
    }

    /// All ranks call these two for each transfer. MPI has at least this many tags.
    int next_tag() { return last_tag_ = (last_tag_ + 1) % 32768; }
    void count_transfer() { ++transfers_; }

    /// Whether a neighbour has gone to a meeting in place of a transfer that this rank has started.
    bool is_missed(call_site site) {
        for (neighbour& each : neighbours_) {
            int has_written = 0;
            if (!each.transfers)
                check_mpi(MPI_Iprobe(each.rank, 0, control_.comm(), &has_written, MPI_STATUS_IGNORE), site);
            if (has_written != 0) hear(each, site);
            if (each.transfers && *each.transfers < transfers_) return true;
        }
        return false;
    }

    /// For a rank whose transfer cannot end well. It joins the others' meeting, so that all refuse.
    [[noreturn]] void give_up(call_site site) {
        transfers_ = -1;
        hold({.strays = 1}, true, site);
        refuse_different_calls(site);
    }

private:
    /// What a rank brings to a meeting, and the sum of that.
    struct minutes {
        std::uint64_t code = 0, transfers = 0, failures = 0, notices = 0, strays = 0;
        tally numbers{};
    };

    struct neighbour {
        int rank;
        std::optional<std::int64_t> transfers{};  // That it had started before the next meeting, if it has said so.
        MPI_Request notice = MPI_REQUEST_NULL;
    };

    [[noreturn]] static void refuse_different_calls(call_site site) {
        refuse(
            site,
            "the ranks are in different calls; all must make the same calls, on the same domains, from the same lines "
            "and in the same order, so branch only on values that they share");
    }

    minutes hold(minutes own, bool notifies, call_site site) {
        own.transfers = scrambled(0, static_cast<std::uint64_t>(transfers_));
        own.notices = notifies ? 1 : 0;
        if (notifies) notify(site);
        minutes all;
        check_mpi(
            MPI_Allreduce(&own, &all, int{sizeof own} / int{sizeof own.code}, MPI_UINT64_T, MPI_SUM, control_.comm()),
            site);
        if (all.notices > 0) {
            if (!notifies) notify(site);
            for (neighbour& each : neighbours_) {
                if (!each.transfers) hear(each, site);
                each.transfers.reset();
                // NOLINTNEXTLINE(clang-analyzer-optin.mpi.MPI-Checker): `notify` has started it.
                check_mpi(MPI_Wait(&each.notice, MPI_STATUS_IGNORE), site);
            }
        }
        auto const ranks = static_cast<std::uint64_t>(control_.size());
        // Messages that nobody has taken would then be mistaken for those of later calls.
        is_broken_ = all.strays > 0 || all.transfers != ranks * own.transfers;
        if (is_broken_ || all.code != ranks * own.code) refuse_different_calls(site);
        return all;
    }

    void notify(call_site site) {
        for (neighbour& each : neighbours_)
            check_mpi(MPI_Isend(&transfers_, 1, MPI_INT64_T, each.rank, 0, control_.comm(), &each.notice), site);
    }

    void hear(neighbour& from, call_site site) {
        check_mpi(MPI_Recv(&from.transfers.emplace(), 1, MPI_INT64_T, from.rank, 0, control_.comm(), MPI_STATUS_IGNORE),
                  site);
    }

    rank_group control_;  // Apart from the halos' messages, which are taken whatever their tag.
    std::vector<neighbour> neighbours_;
    std::int64_t transfers_ = 0;
    int last_tag_ = 0;
    mutable int letter_tag_ = 1;
    std::optional<std::thread::id> only_thread_;
    bool allows_threads_ = false, is_broken_ = false;
};

}  // namespace isotach::detail
