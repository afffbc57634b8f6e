#include "scale/world.hpp"

#include <mpi.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <list>
#include <map>
#include <memory>
#include <new>
#include <utility>
#include <vector>

struct simulated_request {
    std::function<bool(MPI_Status&)> is_done;
};

namespace tests::simulated {
namespace {

struct message {
    int source, tag, comm;
    std::vector<std::byte> data;
    std::shared_ptr<bool> is_taken;
};

struct rank_state {
    ucontext_t context{};
    std::list<message> inbox;
    std::map<int, int> collectives;  // That it has entered, for each communicator.
    int communicators = 0;
    std::int64_t memory = 0, memory_before = 0;
    usage so_far;
    bool has_ended = false;
};

struct collective {
    std::vector<void const*> given;
    int arrived = 0;
    std::vector<std::byte> result;
};

constexpr MPI_Comm own_node = 1 << 30;

struct world {
    std::vector<rank_state> ranks;
    std::map<std::pair<int, int>, std::shared_ptr<collective>> under_way;
    std::function<void(int)> work;
    ucontext_t scheduler{};
};

world* all = nullptr;
int current = -1;
bool is_in_mpi = false;  // Whose own memory does not count.

/// It lasts for a call of MPI, across which other ranks run.
struct in_mpi {
    bool before = std::exchange(is_in_mpi, true);
    in_mpi() = default;
    in_mpi(in_mpi const&) = delete;
    in_mpi& operator=(in_mpi const&) = delete;
    ~in_mpi() { is_in_mpi = before; }
};

rank_state& own() { return all->ranks[current]; }

void give_way() {
    swapcontext(&own().context, &all->scheduler);
    is_in_mpi = true;
}

std::vector<MPI_User_function*>& user_operations() {
    static std::vector<MPI_User_function*> known;
    return known;
}

int bytes_of(int count, MPI_Datatype type) { return count * (type & 0xffff); }

template <class T>
void combine(T const* earlier, T* later, int count, MPI_Op op) {
    for (int n = 0; n < count; ++n)
        if constexpr (std::is_integral_v<T>)
            later[n] = op == MPI_SUM   ? T(later[n] + earlier[n])
                       : op == MPI_MIN ? std::min(later[n], earlier[n])
                                       : T(later[n] | earlier[n]);
        else
            later[n] += earlier[n];
}

void combine(void const* earlier, void* later, int count, MPI_Datatype type, MPI_Op op) {
    auto const as = [&]<class T>(T) { combine(static_cast<T const*>(earlier), static_cast<T*>(later), count, op); };
    if (op > MPI_BOR) return user_operations()[op - MPI_BOR - 1](const_cast<void*>(earlier), later, &count, &type);
    if (type == MPI_INT) as(0);
    if (type == MPI_UNSIGNED) as(0U);
    if (type == MPI_INT64_T) as(std::int64_t{});
    if (type == MPI_UINT64_T) as(std::uint64_t{});
    if (type == MPI_DOUBLE) as(0.0);
    if (type == MPI_LONG_DOUBLE) as(0.0L);
}

/// The last rank to arrive calls `finish`.
std::shared_ptr<collective> enter(MPI_Comm comm, void const* given, int bytes,
                                  std::function<void(collective&)> const& finish) {
    ++own().so_far.collectives, own().so_far.collective_bytes += bytes;
    std::pair const key(comm, own().collectives[comm]++);
    std::shared_ptr<collective>& slot = all->under_way[key];
    if (slot == nullptr) (slot = std::make_shared<collective>())->given.resize(all->ranks.size());
    std::shared_ptr<collective> const joined = slot;
    joined->given[current] = given;
    if (++joined->arrived < std::ssize(all->ranks)) return joined;
    joined->result.resize(bytes);
    finish(*joined);
    all->under_way.erase(key);
    return joined;
}

void await(collective const& joined, void* result) {
    while (joined.arrived < std::ssize(all->ranks)) give_way();
    std::memcpy(result, joined.result.data(), joined.result.size());
}

std::list<message>::iterator find(int peer, int tag, MPI_Comm comm) {
    return std::ranges::find_if(own().inbox, [=](message const& each) {
        return each.comm == comm && (peer < 0 || each.source == peer) && (tag < 0 || each.tag == tag);
    });
}

int send(void const* data, int bytes, int peer, int tag, MPI_Comm comm, bool is_synchronous, MPI_Request* request) {
    in_mpi const inside;
    ++own().so_far.messages, own().so_far.bytes += bytes;
    auto const is_taken = std::make_shared<bool>(!is_synchronous);
    auto const* const first = static_cast<std::byte const*>(data);
    all->ranks[peer].inbox.push_back({current, tag, comm, {first, first + bytes}, is_taken});
    *request = new simulated_request{[is_taken](MPI_Status&) { return *is_taken; }};
    return 0;
}

void start() {
    all->work(current);
    own().has_ended = true;
}

}  // namespace

void on_ranks(int count, std::function<void(int)> const& work) {
    constexpr std::size_t stack_bytes = 128 << 10;
    world made{std::vector<rank_state>(count), {}, work};
    all = &made;
    void* const stacks =
        mmap(nullptr, count * stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (stacks == MAP_FAILED) throw std::bad_alloc();
    madvise(stacks, count * stack_bytes, MADV_NOHUGEPAGE);
    for (int rank = 0; rank < count; ++rank) {
        ucontext_t& context = made.ranks[rank].context;
        getcontext(&context);
        context.uc_stack = {static_cast<std::byte*>(stacks) + (rank * stack_bytes), 0, stack_bytes};
        context.uc_link = &made.scheduler;
        makecontext(&context, start, 0);
    }
    while (!std::ranges::all_of(made.ranks, &rank_state::has_ended)) {
        for (current = 0; current < count; ++current) {
            is_in_mpi = false;
            if (!own().has_ended) swapcontext(&made.scheduler, &own().context);
        }
        current = -1;
    }
    munmap(stacks, count * stack_bytes);
}

usage used() {
    own().memory_before = own().memory;
    return std::exchange(own().so_far, {});
}

}  // namespace tests::simulated

using namespace tests::simulated;

// Each block starts with the bytes that it counts for.
void* operator new(std::size_t bytes) {
    auto* const block = static_cast<std::int64_t*>(std::malloc(bytes + 16));
    if (block == nullptr) throw std::bad_alloc();
    *block = current >= 0 && !is_in_mpi ? static_cast<std::int64_t>(bytes) : 0;
    if (*block > 0)
        own().so_far.peak_memory = std::max(own().so_far.peak_memory, (own().memory += *block) - own().memory_before);
    return block + 2;
}

void operator delete(void* data) noexcept {
    if (data == nullptr) return;
    std::int64_t* const block = static_cast<std::int64_t*>(data) - 2;
    if (current >= 0) own().memory -= *block;
    std::free(block);
}

void operator delete(void* data, std::size_t) noexcept { operator delete(data); }

int MPI_Comm_rank(MPI_Comm comm, int* rank) { return *rank = comm == own_node ? 0 : current, 0; }
int MPI_Comm_size(MPI_Comm comm, int* size) {
    return *size = comm == own_node ? 1 : static_cast<int>(all->ranks.size()), 0;
}
int MPI_Comm_dup(MPI_Comm, MPI_Comm* made) { return *made = ++own().communicators, ++own().so_far.collectives, 0; }
int MPI_Comm_split_type(MPI_Comm, int, int, int, MPI_Comm* made) {
    return *made = own_node, ++own().so_far.collectives, 0;
}

int MPI_Op_create(MPI_User_function* function, int, MPI_Op* made) {
    in_mpi const inside;
    user_operations().push_back(function);
    return *made = MPI_BOR + static_cast<int>(user_operations().size()), 0;
}

int MPI_Allreduce(void const* own, void* all, int count, MPI_Datatype type, MPI_Op op, MPI_Comm comm) {
    in_mpi const inside;
    auto const finish = [&](collective& joined) {
        std::memcpy(joined.result.data(), joined.given.back(), joined.result.size());
        for (auto each = joined.given.rbegin() + 1; each != joined.given.rend(); ++each)
            combine(*each, joined.result.data(), count, type, op);
    };
    return await(*enter(comm, own != nullptr ? own : all, bytes_of(count, type), finish), all), 0;
}

int MPI_Reduce(void const* own, void* all, int count, MPI_Datatype type, MPI_Op op, int, MPI_Comm comm) {
    return MPI_Allreduce(own, all, count, type, op, comm);
}

int MPI_Bcast(void* data, int count, MPI_Datatype type, int root, MPI_Comm comm) {
    in_mpi const inside;
    auto const finish = [&](collective& joined) {
        std::memcpy(joined.result.data(), joined.given[root], joined.result.size());
    };
    return await(*enter(comm, data, bytes_of(count, type), finish), data), 0;
}

int MPI_Ibarrier(MPI_Comm comm, MPI_Request* request) {
    in_mpi const inside;
    *request = new simulated_request{[joined = enter(comm, nullptr, 0, [](collective&) {})](MPI_Status&) {
        return joined->arrived == std::ssize(joined->given);
    }};
    return 0;
}

int MPI_Isend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    return send(data, bytes_of(count, type), peer, tag, comm, false, request);
}

int MPI_Issend(void const* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    return send(data, bytes_of(count, type), peer, tag, comm, true, request);
}

int MPI_Irecv(void* data, int, MPI_Datatype, int peer, int tag, MPI_Comm comm, MPI_Request* request) {
    in_mpi const inside;
    *request = new simulated_request{[=, got = MPI_Status{-1, 0, 0}](MPI_Status& status) mutable {
        if (auto const found = find(peer, tag, comm); got.MPI_SOURCE < 0 && found != own().inbox.end()) {
            got = {found->source, found->tag, static_cast<int>(found->data.size())};
            std::memcpy(data, found->data.data(), found->data.size());
            *found->is_taken = true;
            own().inbox.erase(found);
            ++own().so_far.messages, own().so_far.bytes += got.bytes;
        }
        return (status = got).MPI_SOURCE >= 0;
    }};
    return 0;
}

int MPI_Recv(void* data, int count, MPI_Datatype type, int peer, int tag, MPI_Comm comm, MPI_Status* status) {
    MPI_Request request = nullptr;
    MPI_Irecv(data, count, type, peer, tag, comm, &request);
    return MPI_Wait(&request, status);
}

int MPI_Iprobe(int peer, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
    auto const found = find(peer, tag, comm);
    *flag = found != own().inbox.end() ? 1 : 0;
    if (*flag != 0 && status != nullptr) *status = {found->source, found->tag, static_cast<int>(found->data.size())};
    return 0;
}

int MPI_Testall(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
    in_mpi const inside;
    MPI_Status ignored{};
    *flag = 1;
    for (int n = 0; n < count; ++n)
        if (requests[n] != nullptr && !requests[n]->is_done(statuses != nullptr ? statuses[n] : ignored)) *flag = 0;
    if (*flag == 0) return give_way(), 0;
    for (int n = 0; n < count; ++n) delete std::exchange(requests[n], nullptr);
    return 0;
}

int MPI_Test(MPI_Request* request, int* flag, MPI_Status* status) { return MPI_Testall(1, request, flag, status); }

int MPI_Waitall(int count, MPI_Request* requests, MPI_Status* statuses) {
    for (int are_done = 0; are_done == 0;) MPI_Testall(count, requests, &are_done, statuses);
    return 0;
}

int MPI_Wait(MPI_Request* request, MPI_Status* status) { return MPI_Waitall(1, request, status); }
int MPI_Cancel(MPI_Request*) { std::abort(); }
int MPI_Request_free(MPI_Request*) { std::abort(); }
