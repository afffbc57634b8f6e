// One direction of a transfer: what a rank sends or receives, laid out in a buffer with one message for each peer.
#pragma once

#include <isotach/distributed/copier.hpp>
#include <isotach/kernel/backend.hpp>
#include <isotach/storage/allocator.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail {

/// Points of one field that pass between this rank and `peer`. Both list their shares in the same order.
struct share {
    int peer, field;
    any_box points;
    int list_axis = -1;  // Along which they are `list`, and not a range.
    std::vector<int> list{};
};

struct shares {
    std::vector<share> sent, received;
};

struct word_copier {
    std::uint64_t* to;
    std::uint64_t const* from;

    constexpr void operator()(index n) const { to[n] = from[n]; }
};

template <class Backend>
buffer allocate_on(Backend const& executor, index bytes, call_site site) {
    bytes = ceil_divide(bytes, padding_bytes) * padding_bytes;
    return allocator<Backend>::allocate(executor, {bytes, 0, bytes, bytes, 1}, "an exchange", site);
}

class parcels {
public:
    struct message {
        int peer;
        index offset, bytes;
    };

    /// With `twins`, the shares of the rank `own` go straight to its shares among those.
    parcels(std::vector<share> const& given, std::span<any_array const> arrays, int own,
            std::vector<share> const* twins)
        : hulls_(arrays.size()) {
        std::vector<std::pair<int, std::size_t>> order;  // By peer, and then as given.
        order.reserve(given.size());
        for (std::size_t n = 0; n < given.size(); ++n) order.emplace_back(given[n].peer, n);
        std::sort(order.begin(), order.end());
        std::size_t twin = 0;
        for (auto const& place : order) {
            share const& each = given[place.second];
            parcel& added = add(each, arrays[each.field]);
            if (twins == nullptr || each.peer != own) {
                if (messages_.empty() || messages_.back().peer != each.peer)
                    messages_.push_back({each.peer, bytes_, 0});
                added.offset = bytes_;
                bytes_ += ceil_divide<index>(elements_of(added) * arrays[each.field].place.element_bytes, 8) * 8;
                messages_.back().bytes = bytes_ - messages_.back().offset;
                continue;
            }
            while ((*twins)[twin].peer != own) ++twin;
            added.other = (*twins)[twin].points.lo;
            hulls_[each.field].include((*twins)[twin++].points);
        }
        std::sort(all_.begin(), all_.end(), [](parcel const& a, parcel const& b) {
            return a.field != b.field ? a.field < b.field : a.offset < b.offset;
        });
        for (parcel& each : all_) each.first = std::exchange(elements_, elements_ + elements_of(each));
    }

    index bytes() const { return bytes_; }
    std::vector<message> const& messages() const { return messages_; }

    void require_in(std::span<any_array const> arrays, call_site site) const {
        for (std::size_t n = 0; n < arrays.size(); ++n) arrays[n].require(hulls_[n], site);
    }

    /// Gives a GPU its copy of the tables.
    template <class Backend>
    void upload(Backend const& executor, call_site site) {
        if (all_.empty()) return;
        using space = memory<typename Backend::memory_space>;
        std::size_t const before = all_.size() * sizeof(parcel);
        index const words = ceil_divide<index>(static_cast<index>(before + lists_.size() * sizeof(int)), 8);
        buffer const staged = space::allocate_visible(8 * words, site);
        std::memcpy(staged.data(), all_.data(), before);
        std::copy(lists_.begin(), lists_.end(), reinterpret_cast<int*>(staged.data() + before));
        tables_ = allocate_on(executor, 8 * words, site);
        for_each_on(executor, domain(dims::i.range(0, words)),
                    word_copier{reinterpret_cast<std::uint64_t*>(tables_.data()),
                                reinterpret_cast<std::uint64_t const*>(staged.data())},
                    site);
        wait_on(executor, site);
    }

    /// Between the arrays and `memory`. A backend's own arrays are copied in its order of work.
    template <class Backend>
    void copy(Backend const& executor, std::span<any_array const> arrays, std::byte* memory, bool packs,
              call_site site) const {
        constexpr int most = parcel_copier::most_fields;
        for (std::size_t lo = 0, hi = 0; lo < all_.size(); lo = hi) {
            int const group = all_[lo].field / most;
            while (hi < all_.size() && all_[hi].field / most == group) ++hi;
            parcel_copier copier{&all_[lo], static_cast<int>(hi - lo), lists_.data(), memory, packs, {}};
            for (int n = group * most; n <= all_[hi - 1].field; ++n) copier.places[n % most] = arrays[n].place;
            row_copier const rows{copier, all_[lo].first, hi < all_.size() ? all_[hi].first : elements_};
            if constexpr (std::is_same_v<typename Backend::memory_space, host_memory>) {
                for_each_on(executor, domain(dims::i.range(0, rows.shares() * rows.weight)), rows, site);
            } else if (arrays[0].on_device) {
                copier.parcels = reinterpret_cast<parcel const*>(tables_.data()) + lo;
                copier.lists = reinterpret_cast<int const*>(tables_.data() + all_.size() * sizeof(parcel));
                for_each_on(executor, domain(dims::i.range(rows.first, rows.end)), element_copier{copier}, site);
            } else {
                rows.copy(rows.first, rows.end);
            }
        }
    }

    struct difference {
        int field = -1;
        any_index at;
    };

    /// The first point at which two buffers differ, if any.
    difference compare(std::span<any_array const> arrays, std::byte const* a, std::byte const* b) const {
        for (parcel const& each : all_) {
            int const size = arrays[each.field].place.element_bytes;
            std::byte const* const end = a + each.offset + elements_of(each) * size;
            std::byte const* const found = std::mismatch(a + each.offset, end, b + each.offset).first;
            if (found == end) continue;
            difference result{each.field, {}};
            index n = (found - (a + each.offset)) / size;
            for (int axis = 0; axis < each.rank; n /= each.sizes[axis++])
                result.at[axis] = axis == each.list_axis ? lists_[each.list + n % each.sizes[axis]]
                                                         : each.lo[axis] + n % each.sizes[axis];
            return result;
        }
        return {};
    }

private:
    static index elements_of(parcel const& one) {
        index count = 1;
        for (index const size : one.sizes.along) count *= size;
        return count;
    }

    parcel& add(share const& given, any_array const& data) {
        any_box hull = given.points;
        all_.push_back(
            {0, -1, std::ssize(lists_), given.field, data.rank, given.list_axis, hull.lo, hull.hi - hull.lo, {}});
        if (given.list_axis >= 0) {
            all_.back().sizes[given.list_axis] = std::ssize(given.list);
            lists_.insert(lists_.end(), given.list.begin(), given.list.end());
            hull.lo[given.list_axis] = *std::min_element(given.list.begin(), given.list.end());
            hull.hi[given.list_axis] = index{*std::max_element(given.list.begin(), given.list.end())} + 1;
        }
        hulls_[given.field].include(hull);
        return all_.back();
    }

    std::vector<parcel> all_;  // By field.
    std::vector<int> lists_;
    std::vector<any_box> hulls_;  // Of each field's points.
    std::vector<message> messages_;
    index bytes_ = 0, elements_ = 0;
    buffer tables_;
};

}  // namespace isotach::detail
