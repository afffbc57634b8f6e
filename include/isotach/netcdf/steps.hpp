// The steps of a save and of a load, for any team. All ranks take them in the same order.
// None of this is a template, so a program has it once.
#pragma once

#include <isotach/netcdf/reader.hpp>
#include <isotach/netcdf/transport.hpp>
#include <isotach/netcdf/writer.hpp>

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

namespace isotach::detail::netcdf {

inline void require_same_call(file_team const& team, kept_state const& state) {
    std::string members;
    for (kept_member const& each : state.members) {
        members += (state.is_lone ? "" : each.name) + ":" + each.data.format.name();
        for (int axis = 0; axis < each.data.rank; ++axis) members.append(",").append(each.data.dimensions[axis]);
        members += ";";
    }
    team.require_same(team.call().path.native(), "path");
    team.require_same(members, "members, with the same types, dimensions and lengths of lists");
}

inline void save_state(file_team const& team, kept_state const& state, host_access const& host) {
    require_same_call(team, state);
    std::unique_ptr<file_writer> file;
    team.on_root([&] { file = std::make_unique<file_writer>(team.call(), state); });
    for (kept_member const& member : state.members) {
        raw_array data;
        selection own;
        team.all([&] { own = team.owned(member), data = host.fetch(member.data); });
        transport moving(team, member, data, own);
        index_lists indices;
        file_variable variable;
        team.on_root([&] { indices = moving.all_indices(), variable = file->define(member, indices); });
        moving.collect(indices, [&](raw_array const& slab) { file->write(variable, slab); });
    }
    team.on_root([&] { file->finish(); });
}

/// It reads all values twice, so that a damaged one is found before any member changes.
inline void load_state(file_team const& team, kept_state const& state, host_access const& host) {
    require_same_call(team, state);
    std::unique_ptr<file_reader> file;
    std::vector<file_variable> variables;
    team.all([&] {
        require_separate(state, team.call());
        variables.resize(state.members.size());
        if (team.is_root()) file = std::make_unique<file_reader>(team.call(), state);
    });
    for (std::size_t n = 0; n < variables.size(); ++n) {
        selection own;
        team.all([&] { own = team.owned(state.members[n]); });
        std::vector<index_lists> const all = team.gathered(own.global);
        team.on_root([&] { variables[n] = file->find(state.members[n], united(all, own.mesh_axis)); });
    }
    team.on_root([&] {
        for (std::size_t n = 0; n < variables.size(); ++n) file->verify(state.members[n], variables[n]);
    });
    for (std::size_t n = 0; n < variables.size(); ++n) {
        kept_member const& member = state.members[n];
        raw_array data;
        selection own;
        index_lists indices;
        team.all([&] {
            own = team.held(member), data = host.fetch(member.data);
            if (team.is_root()) indices = file->start_reading(variables[n]);
        });
        transport(team, member, data, own).distribute(indices, [&](box<max_dimensions> const& places) {
            return file->read(member, variables[n], places);
        });
        team.all([&] { host.put_back(member.data); });
    }
}

}  // namespace isotach::detail::netcdf
