// A run on a tape: its arguments as its adjoint needs them, and the call of that adjoint.
#pragma once

#include <isotach/derivative/adjoint.hpp>
#include <isotach/derivative/tape.hpp>
#include <isotach/storage/fresh.hpp>
#include <isotach/storage/lookup.hpp>

#include <utility>

namespace isotach::detail {

/// An argument of an operation, as its adjoint needs it. An array is a view, with the field of the state that holds it.
template <class Handle>
struct taped {
    Handle handle;
    int field = -1;

    decltype(auto) get() const {
        if constexpr (std::is_pointer_v<Handle>)
            return *handle;
        else
            return (handle);
    }

    /// The tape gives it the values that the operation has read, halos and all.
    decltype(auto) as_fresh() const {
        if constexpr (sid<Handle>)
            return isotach::fresh(handle);
        else
            return get();
    }

    template <class Backend>
    auto gradient(tape<Backend> const& written, bool is_due = true) const {
        auto const data = written.gradient_of(array_behind(handle), field);
        return added_output<std::remove_const_t<decltype(data)>, true>{data,
                                                                       is_due && field != written.among_constants};
    }
};

/// Whether a tape takes the gradient by an input. A look-up table of const elements is taken for a constant.
template <class Input>
inline constexpr bool has_taped_gradient = real_array<Input const>;
template <class View, class... Dims>
inline constexpr bool has_taped_gradient<lookup_view<View, Dims...>> =
    !std::is_const_v<std::remove_pointer_t<cursor_of<View>>>;
template <class Sid>
inline constexpr bool has_taped_gradient<fresh_input<Sid>> = has_taped_gradient<Sid>;

/// `Where` is a domain or a decomposition.
template <class Where, class Backend, class Input>
auto taped_input([[maybe_unused]] tape<Backend>& written, Input const& input, [[maybe_unused]] call_site site,
                 bool is_right = false) {
    if constexpr (is_fresh<Input>) {
        return taped_input<Where>(written, *input.data, site, true);
    } else if constexpr (table<Input>) {
        written.note_read(input, site);
        return taped<Input const*>{&input};
    } else if constexpr (is_lookup_input<Input> || viewable<Input const&>) {
        if constexpr (is_domain<Where>) written.template require_own<Where>(array_behind(input), site);
        int const field = written.note_read(array_behind(input), site, !is_domain<Where> && !is_right);
        if constexpr (is_lookup_input<Input>) {
            if (!has_taped_gradient<Input> && field != written.among_constants)
                refuse(site, "a step that is reversed looks a field of its state up as const; pass it as mutable");
            return taped<Input>{input, field};
        } else {
            return taped<decltype(isotach::view(input))>{isotach::view(input), field};
        }
    } else {
        static_assert(!addressable<cursor_of<input_sid<Input> const>>,
                      "isotach: a step that is reversed takes no isotach::unblocked");
        return taped<Input>{input};
    }
}

/// This rank's points.
template <class Where>
auto local_part(Where const& where) {
    if constexpr (is_domain<Where>)
        return where;
    else
        return where.part();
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
        if constexpr (is_placed<Output>) place_ = output.where;
        points_ = bounds_type(overlaid<bounds_type>(overlaid<bounds_type>({}, where), place_));
        // On a mesh, an output on another of its dimensions does not depend on the run's range.
        bool const is_elsewhere = !has_dimensions_within<own_domain<Output>, Domain>;
        has_points_ =
            !points_.empty() && !place_.empty() && (is_elsewhere || !overlaid<Domain>(where.box, place_).empty());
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

/// Gradients that share elements cannot be outputs of one run, so an adjoint takes several turns if inputs do.
template <int Count>
struct turns {
    int count = 0, of[Count + 1]{};

    /// `fields` has the field of each input, or less than 0 for a constant.
    turns(int const* fields, address_range const* inputs) {
        for (int n = 0; n < Count; ++n) {
            for (int earlier = 0; earlier < n && fields[n] >= 0; ++earlier)
                if (inputs[n].meets(inputs[earlier])) of[n] = max_of(of[n], of[earlier] + 1);
            count = max_of(count, of[n] + 1);
        }
    }
};

/// One turn of the adjoint of a run. `Listed` are its inputs that have gradients, and `N` counts those.
template <auto const& Program, class Backend, class Where, class... Read, int... In, int... Listed, int... N,
          class... Seeds>
static void reverse_run(tape<Backend> const& written, Where const& where, call_site site, tuple<Read...> const& read,
                        int_list<In...>, int_list<Listed...>, int_list<N...>, int const* turn_of, int turn,
                        Seeds const&... seeds) {
    into<decltype(item<Listed>(read).gradient(written))...> gradients(
        item<Listed>(read).gradient(written, turn_of[N] == turn)..., site);
    if constexpr (is_domain<Where>)
        run<adjoint<Program, Listed...>>(written.executor, where, std::move(gradients), item<In>(read).get()...,
                                         seeds...);
    else
        run<adjoint<Program, Listed...>>(written.executor, where, std::move(gradients), item<In>(read).as_fresh()...,
                                         seeds...);
}

/// Notes the adjoint of a run of `Program`, or of its sums. The inputs `Listed` are its arrays of reals.
template <auto const& Program, bool AreSums, class Backend, class Where, class... Outputs, class... Inputs,
          int... Listed>
static void record_program(tape<Backend>& written, Where const& where, call_site site,
                           tuple<Outputs*...> const& outputs, int_list<Listed...>, Inputs const&... inputs) {
    using domain_type = decltype(local_part(where));
    tuple const read{taped_input<Where>(written, inputs, site)...};
    int const fields[] = {item<Listed>(read).field..., written.among_constants};
    if constexpr (is_domain<Where>)
        outputs.unpack(
            [&](Outputs*... each) { (written.template require_own<Where>(without_place(*each), site), ...); });
    auto const results = outputs.unpack([&](Outputs*... each) {
        return tuple<taped_output<Backend, Outputs, domain_type>...>{
            {written, *each, local_part(where), fields, site}...};
    });
    address_range const addresses[] = {addresses_of(array_behind(item<Listed>(read).handle))..., {}};
    turns<sizeof...(Listed)> taken(fields, addresses);
    if constexpr (!is_domain<Where>) taken.count = static_cast<int>(-written.ranks.least([&] { return -taken.count; }));
    written.record([&written, where, site, read, results, taken] {
        results.unpack([&](auto const&... result) {
            (result.start(), ...);
            auto const seed = [&](auto const& each) {
                if constexpr (AreSums)
                    return each.repeated_seed(where);
                else
                    return each.seed();
            };
            if constexpr (sizeof...(Listed) > 0)
                for (int turn = 0; turn < taken.count; ++turn)
                    reverse_run<Program>(written, where, site, read, first_ints<sizeof...(Inputs)>{},
                                         int_list<Listed...>{}, first_ints<sizeof...(Listed)>{}, taken.of, turn,
                                         seed(result)...);
            (result.finish(), ...);
        });
    });
}

template <class... Inputs>
struct real_arrays_among {
    static constexpr auto found = [] {
        node_list<sizeof...(Inputs) + 1> all;
        int n = 0;
        ((has_taped_gradient<Inputs> ? all.add(n++) : void(++n)), ...);
        return all;
    }();

    template <int... N>
    static auto list(int_list<N...>) -> int_list<found[N]...>;
    using type = decltype(list(first_ints<found.count>{}));
};

}  // namespace isotach::detail
