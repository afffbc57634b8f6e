// The ranks of a decomposition: a duplicate of the caller's communicator, the few collectives that setting up needs,
// and turning one rank's refusal into every rank's.
#pragma once

#include <isotach/core/box.hpp>
#include <isotach/core/error.hpp>

// Their C++ bindings would need a library of their own.
#ifndef OMPI_SKIP_MPICXX
#define OMPI_SKIP_MPICXX 1
#endif
#ifndef MPICH_SKIP_MPICXX
#define MPICH_SKIP_MPICXX 1
#endif
#include <mpi.h>

#if MPI_VERSION < 3
#error "isotach: many ranks need an MPI library of version 3.0 of the standard or later"
#endif

#include <climits>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// For a communicator whose errors return.
inline void check_mpi(int status, call_site site) {
    if (status == MPI_SUCCESS) return;
    char cause[MPI_MAX_ERROR_STRING];
    int length = 0;
    MPI_Error_string(status, cause, &length);
    refuse(site, "MPI failed: %.*s", length, cause);
}

inline bool is_mpi_running() {
    int started = 0;
    int ended = 0;
    MPI_Initialized(&started);
    MPI_Finalized(&ended);
    return started != 0 && ended == 0;
}

[[noreturn]] inline void refuse_other_thread(call_site site) {
    refuse(
        site,
        "only the thread that started MPI may call it below MPI_THREAD_SERIALIZED; ask MPI_Init_thread for that level");
}

inline void require_communicator(MPI_Comm comm, call_site site) {
    if (!is_mpi_running()) refuse(site, "MPI must be running; call MPI_Init_thread first, and MPI_Finalize last");
    if (comm == MPI_COMM_NULL) refuse(site, "a communicator is needed; found MPI_COMM_NULL");
    int level = MPI_THREAD_SINGLE;
    int is_main = 0;
    MPI_Query_thread(&level);
    MPI_Is_thread_main(&is_main);
    if (level < MPI_THREAD_SERIALIZED && is_main == 0) refuse_other_thread(site);
}

/// That compute on the host.
template <class Backend>
int threads_of([[maybe_unused]] Backend const& executor) {
    if constexpr (requires { executor.inner(); })
        return threads_of(executor.inner());
    else if constexpr (requires { int{executor.threads()}; })
        return executor.threads();
    else
        return 1;
}

/// What went wrong on a rank, if anything.
struct failure {
    char text[4096]{};
    bool has_happened = false, is_of_memory = false;

    void note(char const* what, bool lacks_memory) {
        std::snprintf(text, sizeof text, "%s", what);
        has_happened = true;
        is_of_memory = lacks_memory;
    }

    template <class Work>
    void catch_from(Work const& work) {
        try {
            work();
        } catch (out_of_memory const& thrown) {
            note(thrown.what(), true);
        } catch (std::exception const& thrown) {
            note(thrown.what(), false);
        } catch (...) {
            note("an exception that is no std::exception", false);
        }
    }

    /// Throws the lowest rank's on all.
    void broadcast(MPI_Comm comm, call_site site) {
        int rank = 0;
        MPI_Comm_rank(comm, &rank);
        int first = has_happened ? rank : INT_MAX;
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, comm), site);
        if (first == INT_MAX) return;
        check_mpi(MPI_Bcast(this, sizeof *this, MPI_BYTE, first, comm), site);
        char message[sizeof text + 32];
        std::snprintf(message, sizeof message, "%s (on rank %d)", text, first);
        if (is_of_memory) throw out_of_memory(message);
        throw error(message);
    }
};

/// The caller's place among the ranks that share its memory, and their number.
inline std::pair<int, int> place_in_node(MPI_Comm comm, call_site site) {
    require_communicator(comm, site);
    MPI_Comm node = MPI_COMM_NULL;
    check_mpi(MPI_Comm_split_type(comm, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node), site);
    std::pair<int, int> place;
    MPI_Comm_rank(node, &place.first);
    MPI_Comm_size(node, &place.second);
    MPI_Comm_free(&node);
    return place;
}

}  // namespace detail

/// Returns `work()`, which makes no collective call. If it throws on any rank, all throw an `error` with that message.
template <class Work>
auto together(MPI_Comm comm, Work&& work, detail::call_site site = detail::call_site::here()) {
    detail::require_communicator(comm, site);
    using result = std::decay_t<decltype(work())>;
    std::optional<std::conditional_t<std::is_void_v<result>, bool, result>> kept;
    detail::failure own;
    own.catch_from([&] {
        if constexpr (std::is_void_v<result>)
            work();
        else
            kept.emplace(work());
    });
    own.broadcast(comm, site);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): without a value, `message_region` has thrown.
    if constexpr (!std::is_void_v<result>) return result(std::move(*kept));
}

/// Counted from 0, among the ranks of `comm` that share memory.
inline int rank_in_node(MPI_Comm comm, detail::call_site site = detail::call_site::here()) {
    return detail::place_in_node(comm, site).first;
}

namespace detail {

class rank_group {
public:
    rank_group(MPI_Comm given, call_site site) {
        require_communicator(given, site);
        check_mpi(MPI_Comm_dup(given, &comm_), site);
        MPI_Comm_rank(comm_, &rank_);
        MPI_Comm_size(comm_, &size_);
    }
    rank_group(rank_group const&) = delete;
    rank_group& operator=(rank_group const&) = delete;
    ~rank_group() {
        if (!is_abandoned_ && is_mpi_running()) MPI_Comm_free(&comm_);
    }

    MPI_Comm comm() const { return comm_; }
    int rank() const { return rank_; }
    int size() const { return size_; }

    /// `Merge{}(earlier, later)` joins the records of adjacent ranks into `earlier`. All get the same total.
    template <class Merge, class Record>
    Record merged(Record const& own, call_site site) const {
        auto const merge = [](void* earlier, void* later, int* count, MPI_Datatype*) {
            for (int n = 0; n < *count; ++n) {
                Record both[2];
                std::memcpy(&both[0], static_cast<Record*>(earlier) + n, sizeof(Record));
                std::memcpy(&both[1], static_cast<Record*>(later) + n, sizeof(Record));
                Merge{}(both[0], both[1]);
                std::memcpy(static_cast<Record*>(later) + n, &both[0], sizeof(Record));
            }
        };
        // They last until MPI ends.
        static MPI_Datatype type = MPI_DATATYPE_NULL;
        static MPI_Op operation = MPI_OP_NULL;
        [[maybe_unused]] static int const once = [&] {
            MPI_Type_contiguous(sizeof(Record), MPI_BYTE, &type);
            MPI_Type_commit(&type);
            return MPI_Op_create(merge, 0, &operation);
        }();
        // The standard does not promise that all ranks of an `MPI_Allreduce` round alike.
        Record total = own;
        check_mpi(MPI_Reduce(&own, &total, 1, type, operation, 0, comm_), site);
        check_mpi(MPI_Bcast(&total, 1, type, 0, comm_), site);
        return total;
    }

    /// Keeps the communicator for ever, so that no later one gets its number and the messages that are left on it.
    void abandon() { is_abandoned_ = true; }

    /// Refuses on all ranks unless they agree on `code`, which stands for `what`.
    void require_same(std::uint64_t code, char const* what, call_site site) const {
        std::uint64_t both[] = {code, ~code};
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, both, 2, MPI_UINT64_T, MPI_BOR, comm_), site);
        if ((both[0] & both[1]) != 0) refuse(site, "all ranks must give the same %s, but they differ", what);
    }

private:
    MPI_Comm comm_ = MPI_COMM_NULL;
    int rank_ = 0, size_ = 1;
    bool is_abandoned_ = false;
};

}  // namespace detail
}  // namespace isotach
