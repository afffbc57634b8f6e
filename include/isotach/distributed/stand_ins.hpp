// The outermost rows of a local connectivity have stand-ins for neighbours that are not on the rank. This follows a
// program's chains of neighbours point by point, to see that no result depends on one.
#pragma once

#include <isotach/core/error.hpp>
#include <isotach/core/neighbour_ranges.hpp>
#include <isotach/halo/scramble.hpp>
#include <isotach/transform/bounds.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <vector>

namespace isotach::detail {

class stand_ins {
public:
    /// `marks` has one for each of the table's entries. A table is known by its entries, as it can move or end.
    void add(neighbour_ranges const& table, std::vector<bool> marks) { marks_[code_of(table)] = std::move(marks); }

    /// For a job's `regions`, and a table or null for each of its inputs.
    template <class Graph, class Regions>
    void require_unread(Graph const& graph, Regions const& regions, neighbour_ranges const* const* tables,
                        call_site site) const {
        std::vector<std::vector<bool> const*> marks(Graph::arguments);
        for (int n = 0; n < Graph::arguments; ++n)
            if (auto const found = tables[n] != nullptr ? marks_.find(code_of(*tables[n])) : marks_.end();
                found != marks_.end())
                marks[n] = &found->second;
        bounds<Graph, point_set, false> read;
        for (int n = 0; n < Graph::result_count; ++n)
            if (auto const points = regions.output(n); !points.empty())
                read.need(graph, graph.results[n], {points.lo[graph.mesh_axis], points.hi[graph.mesh_axis]});
        auto const through_level = [&](int n, point_set const& own) {
            bool const is_along_mesh = graph.nodes[n].axis == graph.mesh_axis;
            read.need(graph, graph.nodes[n].source,
                      is_along_mesh ? point_set(regions.span(n).lo, regions.span(n).hi) : own);
        };
        auto const through_stage = [&](int n, point_set const& own, result_set) {
            auto const& body = graph.body(n);
            for (int piece = 0; piece < max_of(body.pieces.count, 1); ++piece) {
                auto const& applied = body.pieces.count > 0 ? *body.pieces.traces[piece] : body;
                int const first = body.arity - applied.arity;
                for (auto const& route : applied.routes) {
                    point_set points = own;
                    for (int link = 0; link < route.chain.depth; ++link) {
                        int const input = graph.input(n, first + route.chain.tables[link]);
                        points = neighbours(points, *tables[input], route.chain.slots[link], marks[input], input, site);
                    }
                    read.need(graph, graph.input(n, first + route.input), points);
                }
            }
        };
        read.infer(graph, through_level, through_stage);
    }

private:
    struct point_set {
        index lo = 0;
        std::vector<char> holds;

        point_set() = default;
        point_set(index from, index to, char is_held = 1)
            : lo(from), holds(static_cast<std::size_t>(max_of<index>(to - from, 0)), is_held) {}

        bool empty() const { return holds.empty(); }

        void add(index n) {
            if (empty()) lo = n;
            if (n < lo) holds.insert(holds.begin(), static_cast<std::size_t>(std::exchange(lo, n) - n), 0);
            if (n - lo >= std::ssize(holds)) holds.resize(static_cast<std::size_t>(n - lo + 1));
            holds[n - lo] = 1;
        }

        void extend(point_set const& other) {
            other.for_each([&](index n) { add(n); });
        }

        void for_each(auto const& visit) const {
            for (index n = 0; n < std::ssize(holds); ++n)
                if (holds[n] != 0) visit(lo + n);
        }
    };

    static std::uint64_t code_of(neighbour_ranges const& table) {
        std::uint64_t code = scrambled(scrambled(table.slots, table.rows.lo[0]), table.targets.hi[0]);
        for (index n = 0; n < table.slots * table.rows.size(0); ++n) code = scrambled(code, table.entries[n]);
        return code;
    }

    static point_set neighbours(point_set const& rows, neighbour_ranges const& table, std::uint64_t slots,
                                std::vector<bool> const* marks, int input, call_site site) {
        point_set found(table.targets.lo[0], table.targets.hi[0], 0);
        rows.for_each([&](index row) {
            for (int slot = 0; slot < table.slots && table.rows.contains({{row}}); ++slot) {
                if ((slots >> slot & 1) == 0) continue;
                if (marks != nullptr && (*marks)[slot * table.rows.size(0) + row - table.rows.lo[0]])
                    refuse(site,
                           "the program reads a neighbour that is not on this rank, through row %lld of input %d; give "
                           "the mesh a deeper halo, or cut the program into runs of shorter chains",
                           static_cast<long long>(row), input + 1);
                if (int const next = table.at(row, slot); next != no_neighbour) found.holds[next - found.lo] = 1;
            }
        });
        return found;
    }

    std::map<std::uint64_t, std::vector<bool>> marks_;
};

}  // namespace isotach::detail
