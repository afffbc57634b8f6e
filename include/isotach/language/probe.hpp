// Turning a body into the IR: it runs at compile time on probes, whose reads and arithmetic append instructions.
// A program is captured before its types are known, on `symbol`. A pass that replays a body runs it again, with types.
#pragma once

#include <isotach/core/arithmetic.hpp>
#include <isotach/core/limits.hpp>
#include <isotach/core/structure.hpp>
#include <isotach/ir/function.hpp>
#include <isotach/language/lookup_accessor.hpp>
#include <isotach/language/route.hpp>

#include <cstddef>
#include <type_traits>
#include <utility>

namespace isotach::detail {

/// What a probe of a connectivity gives as a neighbour's place.
template <class Condition>
struct traced_entry {
    builder* owner;
    int id;
    int depth;  // The links of its chain.

    constexpr Condition is_missing() const {
        return appended<Condition>(*owner, {opcode::missing, {id, no_value, no_value}});
    }
};

template <class Shift>
using scales_its_axis = std::bool_constant<is_scaled_shift<Shift>>;

template <class Domain, class Value = symbol>
struct probe {
    builder* owner;
    int input = 0;

    template <class... Shifts>
    constexpr Value operator()(Shifts... shifts) const {
        static_assert(!(is_chosen_neighbour<Shifts> || ...),
                      "isotach: a slot that data decides can be missing; write isotach::if_present(e2c[slot], u)");
        static_assert(((requires { typename Shifts::dimension_type; } || is_chosen_neighbour<Shifts>) && ...),
                      "isotach: an accessor takes offsets along dimensions, as in u(i + 1, j - 1)");
        if constexpr ((requires { typename Shifts::dimension_type; } && ...))
            return appended<Value>(*owner, reading(opcode::read, shifts...));
        else
            return {};
    }

    template <class Role, class... Origin>
    constexpr auto follow(int slot, Origin const&... from) const {
        if (slot < 0 || slot >= Role::slots) throw error("isotach: the connectivity has no such slot");
        int const depth = (1 + ... + from.place.depth);
        if (depth > longest_chain) throw error("isotach: a chain of neighbours has at most 4 links");
        instruction read = reading(opcode::entry, from..., dims::slot + slot);
        read.type = type_of<Value>;
        read.constant.bits = slot;
        read.lo = Role::to;
        read.hi = int{Role::is_complete};
        return traced_entry<decltype(Value{} == 0)>{owner, owner->add(read), depth};
    }

    /// Lets the trace leave out a read that this has just made, if no result uses it.
    constexpr void make_optional() const { owner->make_last_optional(); }

    /// An error.
    constexpr auto operator[](int) const {
        static_assert(never<Domain>,
                      "isotach: a field is used as a connectivity, as in u[0]; read it with u(), or check the order of "
                      "the stencil's inputs and of the run's");
    }

private:
    template <class... Shifts>
    constexpr instruction reading(opcode op, [[maybe_unused]] Shifts const&... shifts) const {
        if constexpr (on_mesh<Domain>) {
            constexpr int along_mesh =
                (0 + ... + int{Domain::template axis<typename Shifts::dimension_type> == mesh_axis_of<Domain>});
            static_assert(
                along_mesh == int{(is_neighbour<Shifts> || ...)},
                "isotach: along the mesh, an accessor takes one neighbour and no offset, as in u(e2v[0], k + 1)");
        }
        if constexpr ((is_scaled_shift<Shifts> || ...))
            static_assert(!on_mesh<Domain> && (scalable<Shifts> && ...) &&
                              mp::mp_is_set<mp::mp_copy_if<mp::mp_list<Shifts...>, scales_its_axis>>::value,
                          "isotach: a read at another scale has one factor for each dimension and only fixed offsets, "
                          "and its run has no connectivity");
        int map = no_value;
        ((map = owner->add(term(map, shifts))), ...);
        ++owner->reads;
        return {.op = op, .operands = {map, no_value, no_value}, .number = input};
    }

    template <class Shift>
    constexpr instruction term(int before, Shift const& given) const {
        instruction made{.op = opcode::shift,
                         .operands = {before, no_value, no_value},
                         .number = Domain::template axis<typename Shift::dimension_type>};
        if constexpr (is_neighbour<Shift>) {
            static_assert(
                Shift::is_present,
                "isotach: this neighbour can be missing; read it in isotach::if_present, sum_over or fold_over");
            made.op = opcode::neighbour;
            made.operands[1] = given.place.id;
        } else if constexpr (is_data_shift<Shift>) {
            made.op = is_table_index<Shift> ? opcode::lookup : opcode::bounded;
            if constexpr (is_table_index<Shift>) ++owner->lookups, made.constant.element = Shift::dimension_type::place;
            made.operands[1] = id_in<!std::is_same_v<Value, symbol>>(*owner, given.amount);
            made.constant.bits = given.fixed;
            made.lo = Shift::lo;
            made.hi = Shift::hi;
        } else if constexpr (is_scaled_shift<Shift>) {
            auto const [times, plus, over, only_multiples] = given.scale;
            if (times < 1 || over < 1 || max_of(times, over) > max_scale_factor || max_of(plus, -plus) > longest_reach)
                throw error("isotach: a scale has factors from 1 to 1024, and multiplies before it divides");
            made.op = opcode::scale;
            made.constant.bits = given.scale.code();
        } else {
            made.constant.bits = given.distance;
        }
        return made;
    }
};

template <class Domain>
inline constexpr bool is_probe<probe<Domain>> = true;

/// Whether an accessor is a probe, typed or not.
template <class Accessor>
inline constexpr bool makes_ir = false;
template <class Domain, class Value>
inline constexpr bool makes_ir<probe<Domain, Value>> = true;

/// `Values` lists what each input gives: all `symbol`, or all `traced_value`s.
template <class Body, class Domain, class Values, class = std::make_index_sequence<mp::mp_size<Values>::value>>
struct trial_run;

template <class Body, class Domain, class... Values, std::size_t... Input>
struct trial_run<Body, Domain, mp::mp_list<Values...>, std::index_sequence<Input...>> {
    using result = decltype(Body{}(probe<Domain, Values>{}...));

    /// The builder is local, since sanitizers stop g++ from comparing a global's address with null.
    static constexpr builder record(instruction* code, int room, int* results, rehearsal* rehearsing = nullptr) {
        builder owner{code, room, rehearsing};
        result const returned = Body{}(probe<Domain, Values>{&owner, int{Input}}...);
        [&]<int... N>(std::integer_sequence<int, N...>) {
            int const ids[] = {
                id_in<!mp::mp_contains<mp::mp_list<Values...>, symbol>::value>(owner, component<N>(returned))...};
            for (int n = 0; n < int{sizeof...(N)}; ++n) owner.note(results[n] = ids[n]);
        }(each_component<result>{});
        return owner;
    }

    static constexpr builder count() {
        int results[component_count<result>]{};
        return record(nullptr, 0, results);
    }

    static constexpr void rehearse(rehearsal& trial) {
        int results[component_count<result>]{};
        record(nullptr, 0, results, &trial);
    }

    static constexpr int run() { return count().size; }
};

/// Whether `Trial::run()` is a constant expression. nvcc 13.0 answers wrongly for less plain forms of the question.
template <class Trial>
inline constexpr bool is_constant = requires { typename std::integral_constant<int, Trial::run()>; };

/// The sizes of a trace that is constant.
template <class Trial>
inline constexpr builder counts_in = Trial::count();

/// The IR of a body, which exists if its `trial` is constant.
template <class Body, class Domain, class Values, class = this_source>
struct ir_of {
    using trial = trial_run<Body, Domain, Values>;

    static constexpr auto make() {
        function<counts_in<trial>.size, component_count<typename trial::result>> made;
        made.size = trial::record(made.code, made.capacity, made.results).size;
        return made;
    }
};

/// `Source::make()`, computed once.
template <class Source>
inline constexpr auto ir_code = Source::make();

}  // namespace isotach::detail
