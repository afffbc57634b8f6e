// The halo exchange as a careful modeller writes it for one thread a rank. Each message leaves as soon as it is packed,
// and is unpacked as soon as it arrives. What a rank would send to itself is copied directly.
#pragma once

#include <mpi.h>

#include <array>
#include <cstddef>
#include <cstring>
#include <tuple>
#include <vector>

#include "harness/array.hpp"
#include "ranks/patch.hpp"

namespace perftests::ranks {

template <class T>
void copy_slab(array_ref<T> to, array_ref<T> from, slab const& box) {
    auto const copy_rows = [=](std::size_t bytes) {
        for (int z = 0; z < box.nk; ++z) {
            for (int y = 0; y < box.nj; ++y) std::memcpy(&to(0, y, z), &from(0, y, z), bytes);
        }
    };
    // A constant length turns the short rows of the sides in i into single moves.
    if (box.ni == halo)
        copy_rows(halo * sizeof(T));
    else
        copy_rows(box.ni * sizeof(T));
}

template <class T>
array_ref<T> corner_of(array_ref<T> field, slab const& box) {
    return {&field(box.x, box.y, 0), field.stride_j, field.stride_k};
}

/// The next field of a message. It moves `cursor` past it.
template <class T>
array_ref<T> take(std::byte*& cursor, slab const& box) {
    array_ref<T> const packed{reinterpret_cast<T*>(cursor), box.ni, std::ptrdiff_t{box.ni} * box.nj};
    cursor += packed_bytes<T>(box);
    return packed;
}

template <class... T>
class twin {
public:
    twin(MPI_Comm comm, patch const& own, array_ref<T>... fields)
        : comm_(comm), passages_(passages_of(comm, own)), fields_(fields...) {
        MPI_Comm_rank(comm, &rank_);
        for (int d = 0; d < directions; ++d) {
            sent_[d].resize(packed_bytes<T...>(passages_[d].sent));
            received_[d].resize(sent_[d].size());
        }
    }

    void exchange() {
        std::apply([this](auto... fields) { this->exchange(fields...); }, fields_);
    }

private:
    void exchange(array_ref<T>... fields) {
        std::array<MPI_Request, directions> receives, sends;
        receives.fill(MPI_REQUEST_NULL);
        sends.fill(MPI_REQUEST_NULL);
        for (int d = 0; d < directions; ++d) {
            if (passages_[d].from == rank_) continue;
            MPI_Irecv(received_[d].data(), bytes(d), MPI_BYTE, passages_[d].from, d, comm_, &receives[d]);
        }
        for (int d = 0; d < directions; ++d) {
            if (passages_[d].to == rank_) continue;
            slab const& box = passages_[d].sent;
            std::byte* cursor = sent_[d].data();
            (copy_slab(take<T>(cursor, box), corner_of(fields, box), box), ...);
            MPI_Isend(sent_[d].data(), bytes(d), MPI_BYTE, passages_[d].to, d, comm_, &sends[d]);
        }
        for (passage const& way : passages_) {
            if (way.to != rank_) continue;
            (copy_slab(corner_of(fields, way.received), corner_of(fields, way.sent), way.sent), ...);
        }
        while (true) {
            int d = 0;
            MPI_Waitany(directions, receives.data(), &d, MPI_STATUS_IGNORE);
            if (d == MPI_UNDEFINED) break;
            slab const& box = passages_[d].received;
            std::byte* cursor = received_[d].data();
            (copy_slab(corner_of(fields, box), take<T>(cursor, box), box), ...);
        }
        MPI_Waitall(directions, sends.data(), MPI_STATUSES_IGNORE);
    }

    [[nodiscard]] int bytes(int d) const { return static_cast<int>(sent_[d].size()); }

    MPI_Comm comm_;
    int rank_ = 0;
    std::array<passage, directions> passages_;
    std::tuple<array_ref<T>...> fields_;
    std::array<std::vector<std::byte>, directions> sent_, received_;
};

}  // namespace perftests::ranks
