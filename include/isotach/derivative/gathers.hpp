// The bodies of the gathers in a `gather_plan`. A sum over a transpose has two forms, which add the same terms in the
// same order: a loop along any number of links, and straight code for a transpose that fits its width. The second keeps
// its weights in a stage of their own, which is hoisted if they lack the levels.
#pragma once

#include <isotach/core/transposed.hpp>
#include <isotach/derivative/gather_plan.hpp>
#include <isotach/kernel/indirect.hpp>
#include <isotach/kernel/value_ranges.hpp>
#include <isotach/transform/replay.hpp>

#include <climits>

namespace isotach::detail {

/// The sum of `values` over the levels from `first` to `last` whose index is `here`.
template <class Dim>
struct summing_levels {
    template <class First, class Last, class Here, class Indices, class Values>
    [[gnu::always_inline]] constexpr auto operator()(First const& first, Last const& last, Here const& here,
                                                     Indices const& indices, Values const& values) const {
        auto level = first();
        auto const at_level = [&](auto const& table) { return in_role<looked_up<Dim>>(table)[level]; };
        auto total = isotach::where(level == level, 0, at_level(values));
        // An interval never tells where the loop ends.
        constexpr int most = std::is_same_v<decltype(level), value<int, range_lane>> ? 1 : INT_MAX;
        block_variables<tuple<decltype(&level), decltype(&total)>>{{&level, &total}}.template run_until<most>(
            [&] {
                total = total + isotach::where(at_level(indices) == here(), at_level(values), 0);
                level = level + 1;
                return level > last();
            },
            0);
        return total;
    }
};

/// The role of the connectivity that is the argument `Table`, and the width of its transpose.
template <class Loop, int Table, class Roles = typename mesh_in<Loop>::roles>
struct transposition;

template <class Loop, int Table, class... Roles>
struct transposition<Loop, Table, mp::mp_list<Roles...>> {
    using own = type_at<mp::mp_list<Roles...>, Table>;

    /// A connectivity that leads back shows it. Otherwise, an edge has two ends, and most cells and vertices have at
    /// most seven neighbours.
    static constexpr int width = [] {
        int found = 0;
        ((found = Roles::location == own::to && Roles::to == own::location ? max_of(found, Roles::slots) : found), ...);
        bool const leads_to_edges = own::to == location_in<Loop, std::remove_const_t<decltype(dims::edge)>>;
        return found > 0 ? min_of(found, max_transposed_width) : leads_to_edges ? 2 : 7;
    }();
};

/// The IR of the gather `Gather` in `Unit::plan`.
template <class Layout, class Unit, int Gather>
class transposed_sum {
    using loop = typename Layout::domain_type;
    static constexpr int rank = Layout::rank;

public:
    static constexpr int table = Unit::plan.gathers[Gather].table, results = Unit::plan.gathers[Gather].results;
    static constexpr int width = transposition<loop, table>::width;

private:
    using own = typename transposition<loop, table>::own;
    using slots = target_slots<width>;
    static constexpr value_type integer_type{value_kind::field, element_code<int>};

    /// For each slot of the table: one of the gather's inputs or -1, and its scale.
    struct by_slot {
        offset<own::slots> input = offset<own::slots>::all(-1);
        coordinates<double, own::slots> scale{};
        value_type type;

        constexpr bool is_same(int slot, by_slot const& other, int other_slot) const {
            return input[slot] == other.input[other_slot] && scale[slot] == other.scale[other_slot];
        }
        constexpr bool is_same(by_slot const& other) const {
            for (int slot = 0; slot < own::slots; ++slot)
                if (!is_same(slot, other, slot)) return false;
            return type == other.type;
        }
    };

    struct shape_type {
        node_list<results * own::slots> slots, factors;  // Of the unit.
        int weight_count = 0;
        by_slot values[results], weights[results];
        int weight_of[results]{};
        bool has_factor[results]{};
    };

    static constexpr shape_type make_shape() {
        shape_type made;
        auto const place = [](auto& list, int added) {
            return list.find(added) < 0 ? (list.add(added), list.count - 1) : list.find(added);
        };
        for (int result = 0; result < results; ++result) {
            by_slot weight;
            for (int n = 0; n < Unit::plan.term_count; ++n) {
                auto const& [gather, number, from] = Unit::plan.terms[n];
                if (gather != Gather || number != result) continue;
                int const slot = from.slot_of_table();
                made.values[result].input[slot] = place(made.slots, from.slot), made.values[result].scale[slot] = 1;
                if (from.factor >= 0)
                    weight.input[slot] = place(made.factors, from.factor), made.has_factor[result] = true;
                weight.scale[slot] = from.scale;
                made.values[result].type = weight.type = from.type;
            }
            int& number = made.weight_of[result] = Unit::plan.is_weighted(Gather, result) ? 0 : -1;
            while (number >= 0 && number < made.weight_count && !made.weights[number].is_same(weight)) ++number;
            if (number == made.weight_count) made.weights[made.weight_count++] = weight;
        }
        return made;
    }

public:
    static constexpr shape_type shape = make_shape();

private:
    /// One link: the index map that leads to its row, and its slot.
    struct link {
        int row = no_value, slot = no_value, is_missing = no_value;
    };

    static constexpr int read(code_writer& writer, int input, value_type type, int map) {
        int const made = writer.add(opcode::read, type, map);
        return writer.code[made].number = input, made;
    }

    /// The table of the targets is the first input.
    static constexpr link link_at(code_writer& writer, int n) {
        offset<rank> by;
        by[rank - 1] = slots::row(n);
        int const entry = writer.read(0, integer_type, by);
        writer.code[entry].op = opcode::entry, writer.code[entry].constant.bits = slots::row(n);
        writer.code[entry].lo = own::location;
        int const row = writer.add(opcode::neighbour, {}, no_value, entry);
        writer.code[row].number = mesh_axis_of<loop>;
        by[rank - 1] = slots::slot(n);
        return {row, writer.read(0, integer_type, by),
                writer.add(opcode::missing, {value_kind::field, element_code<bool>}, entry)};
    }

    /// The inputs that `given` counts start at `first`.
    static constexpr int choose(code_writer& writer, link const& at, by_slot const& given, int first,
                                value_type read_as) {
        auto const in = [&](int slot) {
            return writer.converted(
                given.input[slot] < 0
                    ? writer.number(given.scale[slot])
                    : writer.times(given.scale[slot], read(writer, first + given.input[slot], read_as, at.row)),
                given.type);
        };
        int chosen = in(0);
        for (int slot = 1; slot < own::slots; ++slot)
            if (!given.is_same(slot, given, 0))
                chosen = writer.apply(opcode::choose, writer.apply(opcode::equal, at.slot, writer.number(slot)),
                                      in(slot), chosen);
        return chosen;
    }

    static constexpr int weight(code_writer& writer, link const& at, int number, int first_factor) {
        return choose(writer, at, shape.weights[number], first_factor, Unit::factor_type);
    }

    /// A slot that is 0 hides a factor that is not finite.
    static constexpr int term(code_writer& writer, link const& at, int result, int first_slot, int weight) {
        int const plain = choose(writer, at, shape.values[result], first_slot, shape.values[result].type);
        int const made = weight == no_value ? plain : writer.apply(opcode::multiply, plain, weight);
        if (!shape.has_factor[result]) return made;
        return writer.apply(opcode::choose, writer.apply(opcode::unequal, plain, writer.number(0)), made,
                            writer.number(0.0));
    }

    /// Its inputs are the link's slot, and the slots and the factors in the link's row.
    struct one_link {
        static constexpr bool is_typed = true;
        static constexpr int result_count = results;

        static constexpr void write(code_writer& writer, int* made) {
            link const at{no_value, read(writer, 0, integer_type, no_value)};
            for (int n = 0; n < results; ++n)
                made[n] = term(
                    writer, at, n, 1,
                    shape.weight_of[n] < 0 ? no_value : weight(writer, at, shape.weight_of[n], 1 + shape.slots.count));
        }
    };

public:
    /// Its inputs are the table of the targets, and the factors.
    struct all_weights {
        static constexpr bool is_typed = true;
        static constexpr int result_count = width * shape.weight_count;

        static constexpr void write(code_writer& writer, int* made) {
            for (int n = 0; n < width; ++n) {
                link const at = link_at(writer, n);
                for (int number = 0; number < shape.weight_count; ++number) *made++ = weight(writer, at, number, 1);
            }
        }
    };

    /// Its inputs are the table of the targets, the slots, and `all_weights`.
    struct unrolled {
        static constexpr bool is_typed = true;
        static constexpr int result_count = results;

        static constexpr void write(code_writer& writer, int* made) {
            for (int n = 0; n < results; ++n) made[n] = writer.zero(shape.values[n].type);
            for (int n = 0; n < width; ++n) {
                link const at = link_at(writer, n);
                for (int result = 0; result < results; ++result) {
                    int const number = shape.weight_of[result];
                    int const input = 1 + shape.slots.count + n * shape.weight_count + number;
                    int const more =
                        term(writer, at, result, 1,
                             number < 0 ? no_value : read(writer, input, shape.values[result].type, no_value));
                    made[result] =
                        writer.apply(opcode::choose, at.is_missing, made[result], writer.plus(made[result], more));
                }
            }
        }
    };

    /// Its inputs are the two tables, the most links that a target has, the slots, and the factors.
    struct looping {
        template <class Targets, class Links, class Degree, class... Inputs>
        [[gnu::always_inline]] constexpr auto operator()(Targets const& targets, Links const& links,
                                                         Degree const& degree, Inputs const&... inputs) const {
            neighbours<role<own::to, true, own::to, slots::count, false>, Targets> const ends{targets, {}};
            neighbours<role<own::to, true, own::location, link_slots::count, false>, Links> const rows{links, {}};
            auto const term_at = [&](auto const& link) __attribute__((always_inline)) {
                auto const row = rows(link)[link_slots::row].as_present();
                auto const slot = links(link, dims::slot + link_slots::slot);
                return inlined(replayed<written_by<one_link>, loop>{},
                               held_value<std::remove_const_t<decltype(slot)>>{slot},
                               displaced_reader<Inputs, std::remove_const_t<decltype(row)>>{inputs, row}...);
            };
            auto link = ends[slots::first_link];
            using sums = decltype(term_at(link.as_present()));
            auto const each = [](auto const& make) { return shaped_like<sums>(make); };
            if constexpr (makes_ir<Targets>) {
                // The links of a range of targets lie between a first and a last one, so those two give the regions.
                ++targets.owner->blocks;
                static_cast<void>(degree()), static_cast<void>(rows(link.as_present())[link_slots::next]);
                sums const first = term_at(link.as_present()), last = term_at(ends[slots::last_link].as_present());
                return each([&](auto n) { return component<n>(first) + component<n>(last); });
            } else {
                auto total = zeros<sums>();
                auto is_live = !is_missing(link.place);
                // A spare lane follows any links, so only the degree is sure to end the loop.
                for (auto left = degree().data; left > 0 && in_any_lane(is_live); --left) {
                    sums const more = term_at(link.as_present());
                    total = each([&](auto n) {
                        return isotach::where(is_live, component<n>(total) + component<n>(more), component<n>(total));
                    });
                    link.place = rows(link.as_present())[link_slots::next].place;
                    is_live = is_live && !is_missing(link.place);
                }
                return total;
            }
        }
    };
};

}  // namespace isotach::detail
