// One direction of a transfer: what a rank sends or receives, laid out in a buffer with one message for each peer.
#pragma once

#include <isotach/halo/copier.hpp>
#include <isotach/halo/digest.hpp>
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
struct message_region {
    int peer, field;
    any_box points;
    int list_axis = -1;  // Along which they are `list`, and not a range.
    std::vector<int> list{};
    orientation turn{};  // Of a box, against the other side of the message.

    any_box hull() const {
        if (list_axis < 0) return points;
        auto const [least, most] = std::minmax_element(list.begin(), list.end());
        return points.with(list_axis, *least, index{*most} + 1);
    }
};

struct message_regions {
    std::vector<message_region> sent, received;
    std::vector<message_region>
        served{};  // Of the points that this rank wants, those that come or are its own. None overlap.
};

struct word_copier {
    std::uint64_t* to;
    std::uint64_t const* from;

    constexpr void operator()(index n) const { to[n] = from[n]; }
};

template <class Backend>
buffer allocate_on(Backend const& executor, index bytes, call_site site) {
    bytes = ceil_divide(bytes, padding_bytes) * padding_bytes;
    return allocator<Backend>::allocate(executor, bytes, 0, "an exchange", site);
}

class copy_segments {
public:
    struct message {
        int peer;
        index offset, bytes;
    };

    /// With `twins`, the shares of the rank `own` go straight to its shares among those. They are in the same
    /// field, or in the other of a pair whose first has an even number.
    copy_segments(std::vector<message_region> const& given, std::span<any_array const> arrays, int own, bool sends,
                  std::vector<message_region> const* twins)
        : hulls_(arrays.size()) {
        std::vector<std::pair<int, std::size_t>> order;  // By peer, and then as given.
        order.reserve(given.size());
        for (std::size_t n = 0; n < given.size(); ++n) order.emplace_back(given[n].peer, n);
        std::sort(order.begin(), order.end());
        std::size_t twin = 0;
        for (auto const& place : order) {
            message_region const& each = given[place.second];
            copy_segment& added = add(each, arrays[each.field]);
            if (twins == nullptr || each.peer != own) {
                if (messages_.empty() || messages_.back().peer != each.peer)
                    messages_.push_back({each.peer, bytes_, 0});
                added.offset = bytes_;
                added.salt = scrambled(scrambled(scrambled(0, sends ? own : each.peer), sends ? each.peer : own),
                                       bytes_ - messages_.back().offset);
                bytes_ += ceil_divide<index>(added.elements * arrays[each.field].place.element_bytes, 8) * 8;
                messages_.back().bytes = bytes_ - messages_.back().offset;
                continue;
            }
            while ((*twins)[twin].peer != own) ++twin;
            added.other = (*twins)[twin].points.lo;
            added.other_field = (*twins)[twin].field;
            hulls_[added.other_field].extend((*twins)[twin++].points);
        }
        std::sort(all_.begin(), all_.end(), [](copy_segment const& a, copy_segment const& b) {
            return a.field != b.field ? a.field < b.field : a.offset < b.offset;
        });
        count_elements();
    }

    /// The same segments, in order, in sets within which no two share a point.
    std::vector<copy_segments> in_rounds(call_site site) const {
        std::vector<copy_segments> rounds;
        std::vector<std::size_t> round_of(all_.size());
        for (std::size_t n = 0; n < all_.size(); ++n) {
            if (std::vector<int> const own = sorted_list(all_[n]); std::ranges::adjacent_find(own) != own.end())
                refuse(site, "an adjoint needs at most one copy of a point on each rank, but a halo has two");
            for (std::size_t earlier = 0; earlier < n; ++earlier)
                if (round_of[earlier] >= round_of[n] && meet(all_[earlier], all_[n]))
                    round_of[n] = round_of[earlier] + 1;
            if (round_of[n] == rounds.size()) rounds.push_back(copy_segments(lists_));
            rounds[round_of[n]].all_.push_back(all_[n]);
        }
        for (copy_segments& each : rounds) each.count_elements();
        return rounds;
    }

    index bytes() const { return bytes_; }
    std::vector<message> const& messages() const { return messages_; }

    void require_in(std::span<any_array const> arrays, call_site site) const {
        for (std::size_t n = 0; n < arrays.size(); ++n) arrays[n].require(hulls_[n], site);
    }

    /// One field's segments, in the memory of a GPU or the host.
    digester::segment_range of_field(int field, bool on_device) const {
        auto const found = std::ranges::equal_range(all_, field, {}, &copy_segment::field);
        copy_segment const* const first =
            on_device ? reinterpret_cast<copy_segment const*>(tables_.data()) : all_.data();
        return {first + (found.begin() - all_.begin()), first + (found.end() - all_.begin())};
    }

    /// That are in messages.
    index elements_of(int field) const {
        index total = 0;
        for (copy_segment const& each : all_) total += each.field == field && each.offset >= 0 ? each.elements : 0;
        return total;
    }

    /// Gives a GPU its tables: the segments, the lists, and the segment of each warp.
    template <class Backend>
    void upload(Backend const& executor, call_site site) {
        if (all_.empty()) return;
        using space = memory<typename Backend::memory_space>;
        std::size_t const before = all_.size() * sizeof(copy_segment);
        index const numbers = std::ssize(lists_) + all_.back().first_thread / warp_threads + warps_of(all_.back());
        index const words = static_cast<index>(before / 8) + ceil_divide<index>(numbers, 2);
        buffer const staged = space::allocate_visible(8 * words, site);
        std::memcpy(staged.data(), all_.data(), before);
        int* next = std::copy(lists_.begin(), lists_.end(), reinterpret_cast<int*>(staged.data() + before));
        for (std::size_t n = 0; n < all_.size(); ++n) next = std::fill_n(next, warps_of(all_[n]), static_cast<int>(n));
        tables_ = allocate_on(executor, 8 * words, site);
        for_each_on(executor, domain(dims::i.range(0, words)),
                    word_copier{reinterpret_cast<std::uint64_t*>(tables_.data()),
                                reinterpret_cast<std::uint64_t const*>(staged.data())},
                    site);
        wait_on(executor, site);
    }

    /// Between the arrays and `memory`. A backend's own arrays are copied in its order of work. With `Adds`, reals
    /// are added to the arrays.
    template <bool Adds = false, class Backend>
    void copy(Backend const& executor, std::span<any_array const> arrays, std::byte* memory, bool packs,
              call_site site) const {
        for (auto lo = all_.begin(), hi = lo; lo != all_.end(); lo = hi) {
            while (hi != all_.end() && hi->field / max_copied_fields == lo->field / max_copied_fields) ++hi;
            std::span<copy_segment const> const group(lo, hi);
            if constexpr (std::is_same_v<typename Backend::memory_space, host_memory>) {
                auto const rows = rows_of<Adds>(group, arrays, memory, packs);
                for_each_on(executor, domain(dims::i.range(0, rows.chunks() * rows.weight)), rows, site);
            } else if (!arrays[0].on_device) {
                auto const rows = rows_of<Adds>(group, arrays, memory, packs);
                rows.copy(rows.first, rows.end);
            } else if ((group.back().field | 1) - (group.front().field & ~1) < 4) {
                // A launch takes longer with each byte of its arguments.
                launch<4, Adds>(executor, group, arrays, memory, packs, site);
            } else {
                launch<max_copied_fields, Adds>(executor, group, arrays, memory, packs, site);
            }
        }
    }

    struct difference {
        int field = -1;
        any_index at;
    };

    /// The first point at which two buffers differ, if any.
    difference compare(std::span<any_array const> arrays, std::byte const* a, std::byte const* b) const {
        for (copy_segment const& each : all_) {
            int const size = arrays[each.field].place.element_bytes;
            std::byte const* const end = a + each.offset + each.elements * size;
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
    explicit copy_segments(std::vector<int> lists) : lists_(std::move(lists)) {}

    void count_elements() {
        index elements = 0, threads = 0;
        for (copy_segment& each : all_) {
            each.first = std::exchange(elements, elements + each.elements);
            each.first_thread = std::exchange(threads, threads + warps_of(each) * warp_threads);
        }
    }

    [[gnu::noinline]] std::vector<int> sorted_list(copy_segment const& one) const {
        if (one.list_axis < 0) return {};
        std::vector<int> list(lists_.begin() + one.list, lists_.begin() + one.list + one.sizes[one.list_axis]);
        std::sort(list.begin(), list.end());
        return list;
    }

    /// On its array's axes.
    static any_box points_of(copy_segment const& one) {
        any_box points;
        for (int axis = 0; axis < max_dimensions; ++axis) {
            index const lo = has_axis(one.turn.reversed, axis) ? 1 - one.lo[axis] - one.sizes[axis] : one.lo[axis];
            points = points.with(one.turn.own_axis(axis), lo, lo + one.sizes[axis]);
        }
        return points;
    }

    bool meet(copy_segment const& a, copy_segment const& b) const {
        if (a.field != b.field || points_of(a).intersect(points_of(b)).empty()) return false;
        return a.list_axis < 0 || share_an_index(a, b);
    }

    [[gnu::noinline]] bool share_an_index(copy_segment const& a, copy_segment const& b) const {
        std::vector<int> const own = sorted_list(a);
        return std::ranges::any_of(std::span(lists_).subspan(b.list, b.sizes[b.list_axis]),
                                   [&](int n) { return std::ranges::binary_search(own, n); });
    }

    static index warps_of(copy_segment const& one) { return ceil_divide<index>(one.threads, warp_threads); }

    template <int Fields>
    static void place(segment_copier<Fields>& copier, std::span<copy_segment const> group,
                      std::span<any_array const> arrays) {
        for (int n = group.front().field & ~1; n <= (group.back().field | 1) && n < std::ssize(arrays); ++n)
            copier.places[n % Fields] = arrays[n].place;
    }

    template <bool Adds>
    row_copier<Adds> rows_of(std::span<copy_segment const> group, std::span<any_array const> arrays, std::byte* memory,
                             bool packs) const {
        row_copier<Adds> rows{{group.data(), lists_.data(), memory, packs, {}},
                              static_cast<int>(group.size()),
                              group.front().first,
                              group.back().first + group.back().elements};
        place(rows, group, arrays);
        return rows;
    }

    template <int Fields, bool Adds, class Backend>
    void launch(Backend const& executor, std::span<copy_segment const> group, std::span<any_array const> arrays,
                std::byte* memory, bool packs, call_site site) const {
        auto const* const lists = reinterpret_cast<int const*>(tables_.data() + all_.size() * sizeof(copy_segment));
        element_copier<Fields, Adds> copier{
            {reinterpret_cast<copy_segment const*>(tables_.data()), lists, memory, packs, {}}, lists + lists_.size()};
        place(copier, group, arrays);
        index const end = group.back().first_thread + group.back().threads;
        for_each_on(executor, domain(dims::i.range(group.front().first_thread, end)), copier, site);
    }

    copy_segment& add(message_region const& given, any_array const& data) {
        copy_segment& added = all_.emplace_back(copy_segment{.list = std::ssize(lists_),
                                                             .field = given.field,
                                                             .rank = data.rank,
                                                             .list_axis = given.list_axis,
                                                             .lo = {},
                                                             .sizes = {},
                                                             .turn = given.turn,
                                                             .other_field = given.field});
        for (int axis = 0; axis < max_dimensions; ++axis) {
            int const own = given.turn.own_axis(axis);
            added.sizes[axis] = given.points.size(own);
            added.lo[axis] = has_axis(given.turn.reversed, axis) ? -given.points.last(own) : given.points.lo[own];
        }
        if (given.list_axis >= 0) {
            added.sizes[given.list_axis] = std::ssize(given.list);
            lists_.insert(lists_.end(), given.list.begin(), given.list.end());
        }
        hulls_[given.field].extend(given.hull());
        int const last = data.rank - 1;
        index plane = 1;
        for (int axis = 0; axis < last; ++axis) plane *= added.sizes[axis];
        added.elements = plane * added.sizes[last];
        added.leap = ceil_divide<index>(added.sizes[last], given.list_axis == last ? 1 : thread_elements);
        added.threads = plane * added.leap;
        return added;
    }

    std::vector<copy_segment> all_;  // By field.
    std::vector<int> lists_;
    std::vector<any_box> hulls_;  // Of each field's points.
    std::vector<message> messages_;
    index bytes_ = 0;
    buffer tables_;
};

}  // namespace isotach::detail
