// `reach`: what a user can ask about the points that a program reads of an argument.
#pragma once

#include <isotach/plan/diagnostic.hpp>
#include <isotach/plan/regions.hpp>
#include <isotach/transform/reach.hpp>
#include <isotach/transform/scales.hpp>

#include <type_traits>
#include <utility>

namespace isotach {
namespace detail {

/// For the questions that name no dimension. A box without one could not be empty.
using any_dimension = std::remove_const_t<decltype(dims::i)>;

/// The number of arguments that a program takes, given that it takes at least `Least`. Each try nests a template.
template <auto const& Program, int Least>
constexpr int arity_from() {
    if constexpr (Least > max_inputs / 4 || takes_arguments<Program, domain<any_dimension>, Least>)
        return Least;
    else
        return arity_from<Program, Least + 1>();
}

/// A program names its dimensions only inside its bodies, so each question traces it along the dimensions asked about.
/// The answer is round the `Count` arguments from `Argument` on.
template <auto const& Program, int Argument, int Arguments, int Count = 1, class = this_source>
class argument_reach {
    static_assert(
        Argument >= 0 && Argument < Arguments && takes_arguments<Program, domain<any_dimension>, Arguments>,
        "isotach: reach<Program, N> needs a program that has an argument N, counted from 0, and takes no connectivity");

    template <class... Dims>
    using diagnostic = decltype(diagnose_along<Program, domain<Dims...>>(std::make_index_sequence<Arguments>{}));

    template <class... Dims>
    static constexpr extent<sizeof...(Dims)> along() {
        if constexpr (is_accepted<diagnostic<Dims...>>) {
            constexpr auto read = [] {
                extent<sizeof...(Dims)> all;
                for (int n = 0; n < Count; ++n)
                    all.extend(reaches_of<program_graph<Program, domain<Dims...>, Arguments>>.read[Argument + n]);
                return all;
            }();
            return read;
        } else {
            if (!std::is_constant_evaluated()) diagnostic<Dims...>::report();
            return {};
        }
    }

    template <class Dim>
    static constexpr extent<1> offsets_along() {
        if constexpr (is_accepted<diagnostic<Dim>>)
            static_assert(scales_of<program_graph<Program, domain<Dim>, Arguments>>.scaled[Argument] == 0,
                          "isotach: an input that is read at another scale has no offsets; ask for around(domain)");
        return along<Dim>();
    }

public:
    static constexpr bool is_read() { return !along<any_dimension>().empty(); }

    template <class Dim>
    static constexpr int lo(Dim) {
        return offsets_along<Dim>().lo[0];
    }
    template <class Dim>
    static constexpr int hi(Dim) {
        return offsets_along<Dim>().last(0);
    }

    template <class... Dims>
    static constexpr domain<Dims...> around(domain<Dims...> const& where) {
        if (!is_read() || where.empty()) return {};
        using program = program_graph<Program, domain<Dims...>, Arguments>;
        if constexpr (!is_accepted<diagnostic<Dims...>>) {
            return domain<Dims...>(where.box + along<Dims...>());
        } else if constexpr (reaches_of<program>.is_position_dependent) {
            frame<program> const known(where.whole().box, where.box, nullptr);
            position_dependent_regions<program> const regions(known, where.box);
            auto all = regions.needed(Argument);
            for (int n = 1; n < Count; ++n) all.extend(regions.needed(Argument + n));
            return domain<Dims...>(all);
        } else {
            return domain<Dims...>(where.box + along<Dims...>());
        }
    }
};

}  // namespace detail

template <auto const& Program, int Argument, int Arguments = detail::arity_from<Program, Argument + 1>()>
static constexpr detail::argument_reach<Program, Argument, Arguments> reach{};

}  // namespace isotach
