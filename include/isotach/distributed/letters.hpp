// Letters: messages whose receivers do not know who writes to them. Setting up uses them in place of collectives that
// grow with the number of ranks.
#pragma once

#include <isotach/distributed/rank_group.hpp>

#include <climits>
#include <cstddef>
#include <cstring>
#include <map>
#include <thread>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// A list of records for each of some ranks.
template <class Record>
using letters = std::map<int, std::vector<Record>>;

/// Gives each rank the letters to it, by their senders. A rank joins a barrier once its own have been taken, and reads
/// on until all have joined. Consecutive rounds need different tags, since a rank can be one round ahead.
template <class Record>
letters<Record> delivered(rank_group const& ranks, int tag, letters<Record> sent, call_site site) {
    static_assert(std::is_trivially_copyable_v<Record> && sizeof(Record) % sizeof(index) == 0);
    constexpr std::size_t bytes = sizeof(Record), words = bytes / sizeof(index);
    letters<Record> received;
    std::vector<MPI_Request> requests;
    requests.reserve(sent.size());
    for (auto& [peer, records] : sent) {
        if (records.empty()) continue;
        if (records.size() > INT_MAX / words) refuse(site, "one rank can ask another for at most 2^31 points");
        if (peer == ranks.rank())
            received[peer] = std::move(records);
        else
            check_mpi(MPI_Issend(records.data(), static_cast<int>(records.size() * words), MPI_INT64_T, peer, tag,
                                 ranks.comm(), &requests.emplace_back()),
                      site);
    }
    MPI_Request barrier = MPI_REQUEST_NULL;
    int are_taken = 0, have_joined = 0;
    while (have_joined == 0) {
        int has_come = 0;
        MPI_Status status;
        check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, tag, ranks.comm(), &has_come, &status), site);
        if (has_come != 0) {
            int count = 0;
            MPI_Get_count(&status, MPI_INT64_T, &count);
            std::vector<Record>& records = received[status.MPI_SOURCE];
            records.resize(count / words);
            check_mpi(MPI_Recv(records.data(), count, MPI_INT64_T, status.MPI_SOURCE, tag, ranks.comm(), &status),
                      site);
            continue;
        }
        if (are_taken != 0) {
            check_mpi(MPI_Test(&barrier, &have_joined, MPI_STATUS_IGNORE), site);
        } else {
            check_mpi(MPI_Testall(static_cast<int>(requests.size()), requests.data(), &are_taken, MPI_STATUSES_IGNORE),
                      site);
            if (are_taken != 0) check_mpi(MPI_Ibarrier(ranks.comm(), &barrier), site);
        }
        std::this_thread::yield();
    }
    return received;
}

}  // namespace isotach::detail
