// Moving one member between its ranks and the root, a slab at a time, so that no rank needs memory for all of it.
// Both sides know which points a message has, so it holds only their values.
#pragma once

#include <isotach/netcdf/format.hpp>
#include <isotach/netcdf/team.hpp>

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

namespace isotach::detail::netcdf {

/// Copies listed elements into a message, or out of it. A `bool` that was never written may be any byte, and becomes 0
/// or 1.
inline void copy_listed(raw_array const& data, index_lists const& lists, box<max_dimensions> const& places,
                        std::byte* message, bool packs) {
    with_word(data.format.bytes, [&](auto word) {
        bool const is_truth = data.format.kind == number_kind::truth;
        visit_listed(data, lists, places, [&](std::byte* element) {
            std::memcpy(&word, packs ? element : message, sizeof word);
            if (is_truth) word = word != 0;
            std::memcpy(packs ? message : element, &word, sizeof word);
            message += sizeof word;
        });
    });
}

class transport {
public:
    /// `data` is the member on the host, of which this rank moves the points `own`.
    transport(file_team const& team, kept_member const& member, raw_array const& data, selection const& own)
        : team_(team), member_(member), data_(data), own_(own), peers_(team.gathered(own.global)) {}

    /// On the root.
    index_lists all_indices() const { return united(peers_, own_.mesh_axis); }

    /// The root gives the file's `indices`, and is handed each slab.
    void collect(index_lists const& indices, std::function<void(raw_array const&)> const& write) {
        std::vector<std::byte> memory, is_set;
        for_each_slab(indices, [&](box<max_dimensions> const& places, box<max_dimensions> const& own) {
            team_.all([&] {
                message_.resize(bytes_of(team_.is_root() ? places : own));
                memory.resize(team_.is_root() ? bytes_of(places) : 0);
                is_set.assign(memory.size() / data_.format.bytes, {});
            });
            copy_listed(data_, own_.local, own, message_.data(), true);
            raw_array slab = data_;
            slab.bounds = places;
            slab = slab.dense_at(memory.data());
            int differing = -1;
            if (!team_.is_root()) team_.send(0, message_.data(), bytes_of(own));
            for (int peer = 0; peer < std::ssize(peers_); ++peer) {
                if (peer > 0) team_.receive(peer, message_.data(), bytes_of(places_within(peers_[peer], places)));
                if (!merge(slab, peers_[peer], is_set.data()) && differing < 0) differing = peer;
            }
            team_.on_root([&] {
                if (differing >= 0)
                    team_.call().fail(in_quotes(member_.name) +
                                      " is not split among the ranks, so a file has one copy of it, but that of rank " +
                                      std::to_string(differing) + " differs from an earlier rank's");
                if (std::ranges::count(is_set, std::byte{}) > 0)
                    team_.call().fail("the ranks' parts of " + in_quotes(member_.name) +
                                      " do not fill a box; each must cover its part, and all must reach equally far "
                                      "beyond the whole");
                write(slab);
            });
        });
    }

    /// The root gives the file's `indices`, and reads each slab.
    void distribute(index_lists const& indices, std::function<raw_array(box<max_dimensions> const&)> const& read) {
        for_each_slab(indices, [&](box<max_dimensions> const& places, box<max_dimensions> const& own) {
            raw_array slab;
            team_.all([&] {
                std::size_t most = bytes_of(own);
                for (index_lists const& each : peers_) most = max_of(most, bytes_of(places_within(each, places)));
                message_.resize(most);
                if (team_.is_root()) slab = read(places);
            });
            for (int peer = static_cast<int>(peers_.size()) - 1; peer >= 0; --peer) {
                box<max_dimensions> const wanted = places_within(peers_[peer], places);
                copy_listed(slab, peers_[peer], wanted, message_.data(), true);
                if (peer > 0) team_.send(peer, message_.data(), bytes_of(wanted));
            }
            if (!team_.is_root()) team_.receive(0, message_.data(), bytes_of(own));
            copy_listed(data_, own_.local, own, message_.data(), false);
        });
    }

private:
    std::size_t bytes_of(box<max_dimensions> const& places) const {
        return static_cast<std::size_t>(places.volume()) * data_.format.bytes;
    }

    /// Calls `visit(the slab's places, on the root; the places of this rank's points in it, among its own)`.
    template <class Visit>
    void for_each_slab(index_lists const& indices, Visit const& visit) {
        for (index_lists& each : peers_) to_places(each, indices);
        slab_list const slabs(indices, data_.format);
        index count = slabs.size();
        team_.broadcast(&count, sizeof count);
        for (index n = 0; n < count; ++n) {
            box<max_dimensions> const places = team_.is_root() ? slabs[n] : box<max_dimensions>{};
            box<max_dimensions> points;
            for (int axis = 0; axis < max_dimensions && team_.is_root(); ++axis)
                points = points.with(axis, indices[axis][places.lo[axis]], indices[axis][places.last(axis)] + 1);
            team_.broadcast(&points, sizeof points);
            visit(places, places_within(own_.global, points));
        }
    }

    /// Puts the message into the slab. False if another rank has given one of its points another value.
    bool merge(raw_array const& slab, index_lists const& lists, std::byte* is_set) const {
        bool agrees = true;
        std::byte const* next = message_.data();
        with_word(slab.format.bytes, [&](auto word) {
            visit_listed(slab, lists, places_within(lists, slab.bounds), [&](std::byte* element) {
                std::byte& mark = is_set[static_cast<std::size_t>(element - slab.origin) / sizeof word];
                agrees &= mark == std::byte{} || std::memcmp(element, next, sizeof word) == 0;
                std::memcpy(element, next, sizeof word);
                mark = std::byte{1}, next += sizeof word;
            });
        });
        return agrees;
    }

    file_team const& team_;
    kept_member const& member_;
    raw_array data_;
    selection const& own_;
    std::vector<index_lists> peers_;  // On the root. They become places in the file.
    std::vector<std::byte> message_;
};

}  // namespace isotach::detail::netcdf
