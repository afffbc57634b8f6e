// Probes: fields of the user's that get the values of named stages. This file finds a probe's stage, checks that its
// field fits, and copies. Only the copy is compiled for each type of value, and only for programs that name a stage.
#pragma once

#include <isotach/backend/checked/fault.hpp>
#include <isotach/language/graph.hpp>
#include <isotach/sid/raw_array.hpp>

#include <cstdint>
#include <cstring>
#include <limits>
#include <string>
#include <type_traits>

namespace isotach::detail {

/// It holds copies of its names, which therefore cannot dangle.
struct stage_probe {
    static constexpr int only_stage =
        std::numeric_limits<int>::min();  // As a result: the first, if one stage has the name.

    char stage[128]{};
    int result = only_stage;
    raw_array field;
    char field_name[64]{};

    [[gnu::cold]] label::spelling called() const { return label{"the probe's field", 0, field_name}.spelled(); }

    [[noreturn, gnu::cold]] void refuse_absent(char const* others, call_site site) const {
        refuse(site, "the program has no stage \"%s\" to probe; %s%s", stage,
               *others == '\0' ? "it names none, as isotach::stage(name, result) would" : "it has ", others);
    }

    /// The node that it asks for. Results are counted through all stages of its name, in the program's order.
    template <class Graph>
    [[gnu::cold]] int find_in(Graph const& graph, call_site site) const {
        std::string others;
        int stages = 0, results = 0, before = 0, found = -1;
        bool is_named = false;
        for (int n = 0; n < Graph::size; ++n) {
            auto const& node = graph.nodes[n];
            if (graph.is_stage(n)) {
                is_named = std::strcmp(node.name, stage) == 0;
                stages += is_named ? 1 : 0, before = results;
                std::string const quoted = '"' + std::string(node.name) + '"';
                if (*node.name != '\0' && others.find(quoted) == std::string::npos)
                    others += (others.empty() ? "" : ", ") + quoted;
            }
            // The results that were pruned follow the others of their stage.
            if (!is_named || (node.kind != node_kind::stage && node.kind != node_kind::unused)) continue;
            if (before + node.component == (result == only_stage ? 0 : result)) found = n;
            ++results;
        }
        if (stages == 0) refuse_absent(others.c_str(), site);
        if (stages > 1 && result == only_stage)
            refuse(site, "%d stages are named \"%s\"; tell `probing` which of their %d results to take, counted from 0",
                   stages, stage, results);
        if (found < 0)
            refuse(site, "the results of \"%s\" are numbered from 0 to %d, but the probe asks for %d", stage,
                   results - 1, result);
        return found;
    }

    /// `names` are those of the loops' axes, and the stage has `points` on them and differs along `varying`.
    [[gnu::cold]] void require_fit(element_format values, char const* const* names, box<max_dimensions> const& points,
                                   axis_set varying, call_site site) const {
        element_format const own = field.format;
        bool const is_wider = own.bytes > values.bytes && values.kind != number_kind::signed_integer;
        bool const holds = own.kind == number_kind::floating || values.kind == number_kind::truth ||
                           (values.kind != number_kind::floating &&
                            (is_wider || (own.kind == values.kind && own.bytes >= values.bytes)));
        if (!holds)
            refuse(site, "%s holds %s, which is too narrow for the %s of the stage \"%s\"", called().text,
                   own.name().c_str(), values.name().c_str(), stage);
        for (int axis = 0; axis < field.rank; ++axis)
            if (axis_named(names, field.dimensions[axis]) < 0)
                refuse(site, "%s has the dimension %s, which the stage \"%s\" lacks", called().text,
                       field.dimensions[axis], stage);
        for (int axis = 0; names[axis] != nullptr; ++axis)
            if (has_axis(varying, axis) && points.size(axis) > 1 && axis_named(field.dimensions, names[axis]) < 0)
                refuse(site, "%s lacks the dimension %s, along which the stage \"%s\" varies", called().text,
                       names[axis], stage);
    }

    /// The run has yet to read its arguments, so a probe that wrote one would change its results.
    /// A look-up table reaches further from each of the argument's elements, as `entries` does from its first.
    [[gnu::cold]] void require_apart(raw_array const& argument, raw_array const& entries, call_site site) const {
        if (argument.bounds.empty() || entries.bounds.empty() || field.bounds.empty()) return;
        auto const own = widened_by(field, first_of(field));
        auto const other = widened_by(entries, widened_by(argument, first_of(argument)));
        if (own.lo < other.hi && other.lo < own.hi)
            refuse(site, "%s lies in the memory of one of the call's arguments; give it a field of its own",
                   called().text);
    }

private:
    static interval<std::uintptr_t> first_of(raw_array const& data) {
        auto const start = reinterpret_cast<std::uintptr_t>(data.origin);
        return {start, start + data.format.bytes};
    }

    static interval<std::uintptr_t> widened_by(raw_array const& data, interval<std::uintptr_t> all) {
        for (int axis = 0; axis < data.rank; ++axis)
            (data.strides[axis] < 0 ? all.lo : all.hi) += data.strides[axis] * data.bounds.spread(axis);
        return all;
    }
};

struct probe_list {
    static constexpr int most = 4;
    stage_probe each[most];
    int count = 0;

    void add(char const* stage, int result, raw_array const& field, char const* field_name, call_site site) {
        if (count == most) refuse(site, "a backend has at most %d probes", most);
        stage_probe& added = each[count++];
        if (stage == nullptr || *stage == '\0' || std::strlen(stage) >= sizeof added.stage)
            refuse(site, "a probe needs a stage's name, of 1 to %zu bytes", sizeof added.stage - 1);
        std::snprintf(added.stage, sizeof added.stage, "%s", stage);
        std::snprintf(added.field_name, sizeof added.field_name, "%s", field_name);
        added.result = result, added.field = field;
        if (field.origin == nullptr && !field.bounds.empty())
            refuse(site, "%s needs memory, but its pointer is null", added.called().text);
    }
};

/// A visitor of the places of `points`. All are on the axes of the probe's field.
template <class T>
struct probe_copier {
    raw_array to, values, taints;
    box<max_dimensions> points;

    ISOTACH_HOST_DEVICE void operator()(index n) const {
        any_point const at = point_in(points, to.rank, n);
        T const found = *reinterpret_cast<T const*>(values.address_of(at));
        // A stage goes on with 0 for a faulty read, so what it then makes means nothing.
        bool const is_right = *reinterpret_cast<fault_rank const*>(taints.address_of(at)) == no_fault;
        std::byte* const place = to.address_of(at);
        if (to.format.kind == number_kind::floating) {
            bool const is_shown = is_right || is_non_finite(found);
            if (to.format.bytes == 4)
                *reinterpret_cast<float*>(place) = is_shown ? static_cast<float>(found) : __builtin_nanf("");
            else
                *reinterpret_cast<double*>(place) = is_shown ? static_cast<double>(found) : __builtin_nan("");
        } else if constexpr (!real<T>) {
            if (!is_right) return;
            auto const put = [&](auto number) { std::memcpy(place, &number, sizeof number); };
            if (to.format.bytes == 1) put(static_cast<std::uint8_t>(found));
            if (to.format.bytes == 2) put(static_cast<std::uint16_t>(found));
            if (to.format.bytes == 4) put(static_cast<std::uint32_t>(found));
            if (to.format.bytes == 8) put(static_cast<std::uint64_t>(found));
        }
    }
};

/// `data` on `points`, which it has, with its axes `names` put in the order of `field`'s. It stays at the start of the
/// others.
inline raw_array on_axes_of(raw_array const& field, raw_array const& data, char const* const* names,
                            box<max_dimensions> const& points) {
    raw_array moved = field;
    moved.origin = data.address_of(points.lo);
    for (int axis = 0; axis < field.rank; ++axis) {
        int const own = axis_named(names, field.dimensions[axis]);
        moved.bounds = moved.bounds.with(axis, points.lo[own], points.hi[own]);
        moved.strides[axis] = data.strides[own];
    }
    return moved;
}

/// Copies a stage's `values` on `points` into the probe's field.
template <class T, class Backend>
[[gnu::cold]] void fill_probe(Backend const& executor, stage_probe const& probe, raw_array const& values,
                              raw_array const& taints, char const* const* names, box<max_dimensions> const& points,
                              call_site site) {
    if (points.empty()) return;
    probe_copier<T> copier{probe.field,
                           on_axes_of(probe.field, values, names, points),
                           on_axes_of(probe.field, taints, names, points),
                           {}};
    copier.points = copier.values.bounds.intersect(probe.field.bounds);
    if (copier.points.empty()) return;
    for_each_on(executor, domain(dims::i.range(0, copier.points.volume())), copier, site);
}

}  // namespace isotach::detail
