// What a time step gets in place of its backend while it is taped. It is no backend, so the operations here, which have
// adjoints, are the only ones that compile with it.
#pragma once

#include <isotach/boundary/fill_halo.hpp>
#include <isotach/derivative/adjoint.hpp>
#include <isotach/derivative/tape.hpp>

#include <utility>

namespace isotach {
namespace detail {

template <class Backend>
struct taping {
    using memory_space = typename Backend::memory_space;
    tape<Backend>* written;

    void wait() const { written->executor.wait(); }
};

/// An argument of an operation, as its adjoint needs it. An array is a view, with the field of the state that holds it.
template <class Handle>
struct taped {
    Handle handle;
    int field = -1;
};

template <class Backend, class Input>
auto taped_input([[maybe_unused]] tape<Backend>& written, Input const& input, [[maybe_unused]] call_site site) {
    if constexpr (is_lookup_input<Input>) {
        if (written.note_read(input, site) != written.among_constants)
            refuse(site,
                   "a step that is reversed takes look-up tables only of its constants, since they have no gradient");
        return taped<Input>{input};
    } else if constexpr (viewable<Input const&>) {
        return taped<decltype(isotach::view(input))>{isotach::view(input), written.note_read(input, site)};
    } else {
        static_assert(!addressable<cursor_of<input_sid<Input> const>>,
                      "isotach: a step that is reversed takes no isotach::unblocked");
        return taped<Input>{input};
    }
}

/// The adjoint of an output is the seed of its result. The operation overwrites it, so afterwards that adjoint is 0.
template <class Backend, class Output, class Domain>
class taped_output {
    using view_type = decltype(isotach::view(without_place(std::declval<Output&>())));
    using bounds_type = bounds_of<view_type>;
    using spare_type = decltype(std::declval<tape<Backend>&>().borrow_like(std::declval<view_type>()));

public:
    /// `read` lists the fields of the operation's inputs.
    template <std::size_t Count>
    taped_output(tape<Backend>& written, Output& output, Domain const& where, int const (&read)[Count], call_site site)
        : tape_(&written),
          data_(isotach::view(without_place(output))),
          field_(written.note_written(data_, site)),
          site_(site) {
        Domain points = where;
        if constexpr (is_placed<Output>) place_ = output.where, points.box = overlaid<Domain>(points.box, place_);
        if (!points.empty()) points_ = bounds_type(overlaid<bounds_type>({}, points));
        has_points_ = !points.empty();
        for (int const each : read) is_moved_ |= real_array<view_type> && each == field_ && has_points_;
        if (is_moved_) spare_ = written.borrow_like(data_);
    }

    /// An output that is also an input gets gradients, so its seed is moved out of their way.
    void start() const {
        if (!is_moved_) return;
        isotach::copy(tape_->executor, points_, into<spare_type const&>(spare_, site_), gradient());
        clear();
    }

    auto seed() const {
        if constexpr (!real_array<view_type>)
            return placed(0.0);
        else if constexpr (std::is_same_v<spare_type, decltype(gradient())>)
            return placed(is_moved_ ? spare_ : gradient());
        else
            return placed(is_moved_ ? with_any_strides(spare_, spare_.bounds()) : gradient());
    }

    /// That of a sum, which is the same along the dimensions that it sums over.
    auto repeated_seed(Domain const& where) const { return with_any_strides(seed(), where); }

    void finish() const {
        if (!is_moved_) clear();
    }

private:
    auto gradient() const { return tape_->gradient_of(data_, field_); }

    void clear() const {
        if constexpr (real_array<view_type>)
            if (has_points_) isotach::copy(tape_->executor, points_, into<decltype(gradient())>(gradient(), site_), 0);
    }

    template <class Seed>
    auto placed(Seed const& given) const {
        if constexpr (is_placed<Output>)
            return placed_output<Seed, own_domain<Output>>{given, place_};
        else
            return given;
    }

    /// A view on its own bounds, and on those of `all` with a stride of 0 along the dimensions that it lacks.
    template <class View, class... Dims>
    static auto with_any_strides(View const& given, domain<Dims...> const& all) {
        auto const stride = [&]<class Dim>(Dim along) -> index {
            if constexpr (bounds_of<View>::template has<Dim>) return given.stride(along);
            return 0;
        };
        return strided<element_at<cursor_of<View>>, memory_of<View>, domain<Dims...>, false>(
            given.origin(), domain<Dims...>(overlaid<domain<Dims...>>(all.box, given.bounds())), {{stride(Dims{})...}},
            given.name());
    }

    tape<Backend>* tape_;
    view_type data_;
    int field_;
    call_site site_;
    own_domain<Output> place_{};
    bounds_type points_{};
    bool has_points_ = false, is_moved_ = false;
    spare_type spare_{};
};

/// Notes the adjoint of a run of `Program`, or of its sums. The inputs `Listed` are its arrays of reals.
template <auto const& Program, bool AreSums, class Backend, class Domain, class... Outputs, class... Inputs,
          int... Listed>
static void record_program(tape<Backend>& written, Domain const& where, call_site site,
                           tuple<Outputs*...> const& outputs, int_list<Listed...>, Inputs const&... inputs) {
    tuple const read{taped_input(written, inputs, site)...};
    int const fields[] = {item<Listed>(read).field..., written.among_constants};
    auto const results = outputs.unpack([&](Outputs*... each) {
        return tuple<taped_output<Backend, Outputs, Domain>...>{{written, *each, where, fields, site}...};
    });
    written.record([&written, where, site, read, results] {
        results.unpack([&](auto const&... result) {
            (result.start(), ...);
            auto const seed = [&](auto const& each) {
                if constexpr (AreSums)
                    return each.repeated_seed(where);
                else
                    return each.seed();
            };
            auto const gradient = [&](auto const& input) {
                auto const data = written.gradient_of(input.handle, input.field);
                return added_output<std::remove_const_t<decltype(data)>, true>{data,
                                                                               input.field != written.among_constants};
            };
            if constexpr (sizeof...(Listed) > 0)
                read.unpack([&](auto const&... input) {
                    isotach::run<adjoint<Program, Listed...>>(
                        written.executor, where,
                        into<decltype(gradient(item<Listed>(read)))...>(gradient(item<Listed>(read))..., site),
                        input.handle..., seed(result)...);
                });
            (result.finish(), ...);
        });
    });
}

template <class... Inputs>
struct real_arrays_among {
    static constexpr auto found = [] {
        node_list<sizeof...(Inputs) + 1> all;
        int n = 0;
        ((real_array<Inputs const> ? all.add(n++) : void(++n)), ...);
        return all;
    }();

    template <int... N>
    static auto list(int_list<N...>) -> int_list<found[N]...>;
    using type = decltype(list(first_ints<found.count>{}));
};

/// The last of the forms of `prepare`, once names and members are gone.
template <auto const& Program, class Backend, class... Dims, class... Outputs, class... Inputs>
    requires(!has_names<decltype(Program)> && !has_members<Program, Outputs..., Inputs...>)
static void prepare(Backend const& executor, domain<Dims...> const& where, into<Outputs...>& outputs,
                    taping<Backend> const& action, Inputs const&... inputs) {
    // The run's own checks come first.
    auto const record_and_run = [&](auto const& describe, auto const& work) {
        record_program<Program, false>(*action.written, where, internals_of(outputs).site,
                                       internals_of(outputs).pointers(), typename real_arrays_among<Inputs...>::type{},
                                       inputs...);
        executing<Backend>{executor}(describe, work);
    };
    prepare<Program>(executor, where, outputs, record_and_run, inputs...);
}

template <class Op>
using is_plain_sum = std::bool_constant<std::is_same_v<Op, built_in_op<op_kind::sum>> ||
                                        std::is_same_v<Op, built_in_op<op_kind::exact_sum>>>;

template <class Backend, class Domain, class Into, class... Conditions>
void record_fill(tape<Backend>& written, Domain const& interior, halo_group<Into, Conditions...>& group) {
    call_site const site = internals_of(group.fields).site;
    auto const record = [&]<class Field>(Field& data) {
        int const field = written.note_written(data, site);
        written.record([&written, interior, site, field, own = isotach::view(data), conditions = group.conditions] {
            if constexpr (real_array<Field>) {
                using gradient = decltype(written.gradient_of(own, field));
                isotach::adjoint_fill_halo(written.executor, interior,
                                           halo_group<into<gradient>, Conditions...>{
                                               into<gradient>(written.gradient_of(own, field), site), conditions});
            }
        });
    };
    internals_of(group.fields).pointers().unpack([&](auto*... each) { (for_each_field(*each, record), ...); });
}

template <class Backend, class Where, class To, class From>
void record_copy(taping<Backend> const& executor, [[maybe_unused]] Where const& where, call_site site, To& to,
                 From const& from) {
    for_each_copy(to, from, site, [&]<class Output, class Input>(Output& output, Input const& input) {
        if constexpr (!number<Output>) {
            auto points = output.bounds();
            if constexpr (is_domain<Where>) points = bounds_of<Output>(overlaid<bounds_of<Output>>(points.box, where));
            record_program<identity, false>(*executor.written, points, site, tuple<Output*>(&output),
                                            typename real_arrays_among<Input>::type{}, input);
        }
    });
}

}  // namespace detail

template <auto const& Program, class Backend, class... Dims, class... Outputs, class... Inputs>
static void run(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                Inputs const&... inputs) {
    static_assert(
        !detail::has_op<Outputs...>,
        "isotach: in a step that is reversed, a sum goes to a field of the state, by reduce(..., into(total), "
        "op::sum, ...); the host's arithmetic has no adjoint");
    if constexpr (detail::require_traced_program<!detail::column_kernel<decltype(detail::unnamed<Program>)>>() &&
                  !detail::has_op<Outputs...>)
        executor.written->perform(
            [&] { detail::prepare<Program>(executor.written->executor, where, outputs, executor, inputs...); });
}

template <auto const& Program = detail::fields, class Backend, class... Dims, class... Outputs, detail::op_list Ops,
          class... Inputs>
static void reduce(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<Outputs...> outputs,
                   Ops const& ops, Inputs const&... inputs) {
    static_assert(
        detail::mp::mp_all_of<detail::components_of<Ops>, detail::is_plain_sum>::value,
        "isotach: of the reductions, only op::sum and op::exact_sum without an initial value have an adjoint");
    executor.written->perform([&] {
        detail::component_pointers(tuple<Inputs const*...>(&inputs...)).unpack([&]<class... Each>(Each const*... each) {
            detail::record_program<detail::taking_roles<Program, detail::roles_of<Inputs...>>, true>(
                *executor.written, where, detail::internals_of(outputs).site,
                detail::component_pointers(detail::internals_of(outputs).pointers()),
                typename detail::real_arrays_among<Each...>::type{}, *each...);
        });
        isotach::reduce<Program>(executor.written->executor, where, std::move(outputs), ops, inputs...);
    });
}

/// Always a mistake.
template <auto const& Program = detail::fields, class Backend, class... Dims, detail::op_list Ops>
static auto reduce(detail::taping<Backend> const&, domain<Dims...> const&, Ops const&, auto const&...) {
    static_assert(
        detail::never<Ops>,
        "isotach: in a step that is reversed, a sum goes to a field of the state, by reduce(..., into(total), "
        "op::sum, ...); the host's arithmetic has no adjoint");
    return detail::shaped_like<Ops>([](int) { return 0.0; });
}

template <class Backend, class... Dims, class... Groups>
void fill_halo(detail::taping<Backend> const& executor, domain<Dims...> const& interior, Groups... groups) {
    executor.written->perform([&] {
        (detail::record_fill(*executor.written, interior, groups), ...);
        detail::fill_interior(executor.written->executor, interior, 0, groups...);
    });
}

template <class Backend, class... Dims, class... Fields, class... Conditions>
void fill_halo(detail::taping<Backend> const& executor, domain<Dims...> const& interior, into<Fields...> fields,
               Conditions... conditions) {
    isotach::fill_halo(executor, interior, isotach::halo(std::move(fields), conditions...));
}

template <class Backend, class... Dims, class To, class From>
void copy(detail::taping<Backend> const& executor, domain<Dims...> const& where, into<To> to, From const& from) {
    if (where.empty()) return;
    executor.written->perform([&] {
        detail::record_copy(executor, where, detail::internals_of(to).site,
                            detail::internals_of(to).template output<0>(), from);
        isotach::copy(executor.written->executor, where, std::move(to), from);
    });
}

template <class Backend, class To, class From>
void copy(detail::taping<Backend> const& executor, into<To> to, From const& from) {
    executor.written->perform([&] {
        detail::record_copy(executor, detail::own_bounds{}, detail::internals_of(to).site,
                            detail::internals_of(to).template output<0>(), from);
        isotach::copy(executor.written->executor, std::move(to), from);
    });
}

}  // namespace isotach
