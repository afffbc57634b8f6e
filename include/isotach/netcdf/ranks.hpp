// `save` and `load` on the ranks of a grid or a mesh. A file has global indices, and so serves any decomposition.
// It needs MPI as well as NetCDF.
#pragma once

#include <isotach/distributed/mesh_decomposition.hpp>
#include <isotach/netcdf/netcdf.hpp>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace isotach::detail::netcdf {

/// It has a communicator of its own, since an exchange of halos may be under way.
class rank_team : public file_team {
public:
    rank_team(ownership& owners, file_call const& call) : file_team(call), ranks_(met(owners, call), call.site) {}

    int rank() const override { return ranks_.rank(); }
    int size() const override { return ranks_.size(); }

    void all(std::function<void()> const& work) const override {
        together(ranks_.comm(), [&] { file_team::all(work); }, call().site);
    }

    void require_same(std::string const& text, char const* what) const override {
        std::uint64_t code = 0;
        for (char const letter : text) code = scrambled(code, static_cast<unsigned char>(letter));
        ranks_.require_same(code, what, call().site);
    }

    void send(int peer, void const* data, std::size_t bytes) const override {
        in_messages(bytes, [&](std::size_t done, int count) {
            return MPI_Send(static_cast<std::byte const*>(data) + done, count, MPI_BYTE, peer, 0, ranks_.comm());
        });
    }

    void receive(int peer, void* data, std::size_t bytes) const override {
        in_messages(bytes, [&](std::size_t done, int count) {
            return MPI_Recv(static_cast<std::byte*>(data) + done, count, MPI_BYTE, peer, 0, ranks_.comm(),
                            MPI_STATUS_IGNORE);
        });
    }

    void broadcast(void* data, std::size_t bytes) const override {
        check_mpi(MPI_Bcast(data, static_cast<int>(bytes), MPI_BYTE, 0, ranks_.comm()), call().site);
    }

private:
    static MPI_Comm met(ownership& owners, file_call const& call) {
        owners.steps.meet_for(call.verb, call.site, [] {});
        return owners.ranks.comm();
    }

    template <class Move>
    void in_messages(std::size_t bytes, Move const& move) const {
        auto const most = static_cast<std::size_t>(max_message_bytes);
        for (std::size_t done = 0; done < bytes; done += most)
            check_mpi(move(done, static_cast<int>(min_of(bytes - done, most))), call().site);
    }

    rank_group ranks_;
};

class grid_team : public rank_team {
public:
    grid_team(grid& parts, file_call const& call) : rank_team(parts, call), parts_(parts) {}

    /// The part, and the halo beyond it at the edges of the whole. That of a periodic edge counts too, so that the file
    /// is the one that a single process saves.
    selection owned(kept_member const& member) const override {
        raw_array const& data = member.data;
        if (parts_.own().empty()) return selection::of(parts_.whole.empty() && is_root() ? data.bounds : any_box{});
        any_box limits = parts_.own();
        for (int axis = 0; axis < max_dimensions; ++axis) {
            if (limits.lo[axis] == parts_.whole.lo[axis]) limits.lo[axis] = -2 * largest_index;
            if (limits.hi[axis] == parts_.whole.hi[axis]) limits.hi[axis] = 2 * largest_index;
        }
        return selection::of(parts_.cut(data.bounds, data.dimensions, limits));
    }

private:
    grid const& parts_;
};

class mesh_team : public rank_team {
public:
    mesh_team(mesh_points& parts, file_call const& call) : rank_team(parts, call), parts_(parts) {}

    selection owned(kept_member const& member) const override { return select(member, true); }
    selection held(kept_member const& member) const override { return select(member, false); }

private:
    selection select(kept_member const& member, bool only_owned) const {
        raw_array const& data = member.data;
        selection found = selection::of(data.bounds);
        for (int axis = 0; axis < data.rank; ++axis) {
            location_points const* const points = parts_.find_location(data.dimensions[axis]);
            if (points == nullptr) continue;
            if (std::exchange(found.mesh_axis, axis) >= 0)
                call().fail(in_quotes(member.name) + " has two of the mesh's dimensions");
            if (data.bounds.empty()) continue;
            box<1> const bounds{{{data.bounds.lo[axis]}}, {{data.bounds.hi[axis]}}};
            if (!bounds.covers(points->owned))
                call().fail(in_quotes(member.name) + " must cover the rank's own " +
                            spell_range(points->owned.lo[0], points->owned.hi[0]) + " along " + points->name +
                            ", but has " + spell_range(bounds.lo[0], bounds.hi[0]));
            std::vector<index> locals, globals;
            for (auto const& [global, local] : points->locals)
                if (only_owned ? points->is_owned(local) : bounds.contains({{local}}))
                    locals.push_back(local), globals.push_back(global);
            found.local[axis] = index_list::of(std::move(locals));
            found.global[axis] = index_list::of(std::move(globals));
        }
        return found;
    }

    mesh_points const& parts_;
};

template <distribution Parts>
struct team_of<Parts> {
    static auto make(Parts const& parts, file_call const& call) {
        auto& owners = *internals_of(parts);
        return std::conditional_t<std::is_same_v<decltype(owners), grid&>, grid_team, mesh_team>(owners, call);
    }
};

}  // namespace isotach::detail::netcdf
