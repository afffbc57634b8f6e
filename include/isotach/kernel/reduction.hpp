// A checked reduction or prefix, as a backend gets it. A bin is a point of the axes that are kept; the points of the
// other axes are reduced into it, the first axis fastest.
#pragma once

#include <isotach/kernel/points.hpp>
#include <isotach/kernel/reducers.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace isotach::detail {

/// A reducer that takes the program's results from `First` on.
template <class Reducer, int First, int Width>
struct wired : Reducer {
    using reducer_type = Reducer;
    using results = std::make_integer_sequence<int, Width>;
    static constexpr int first = First;
};

template <class Numbers, class... Wired>
struct reducer_list;

/// Several reducers as one.
template <int... R, class... Wired>
struct reducer_list<std::integer_sequence<int, R...>, Wired...> {
    using state = tuple<typename Wired::state...>;
    using part_types = mp::mp_append<typename Wired::part_types...>;
    static constexpr bool ordered = (Wired::ordered || ...);
    static constexpr bool needs_ordinal = (Wired::needs_ordinal || ...);
    static constexpr int spill_words = (Wired::spill_words + ...);

    /// A total as other ranks' can still be merged with it.
    struct unrounded {
        state total;
        std::int64_t words[spill_words + 1];
    };

    tuple<Wired...> each;
    unrounded* kept = nullptr;  // If it is not null, a reduction to one result also leaves its total there.

    static constexpr state start() { return state(Wired::start()...); }

    /// Calls `visit(reducer number, its context)` for each.
    template <class Visit>
    [[gnu::always_inline]] static constexpr void for_each(reducer_context at, Visit const& visit) {
        ((visit(std::integral_constant<int, R>{}, at), at.spill.word += Wired::spill_words), ...);
    }

    /// `values` is a tuple of all of the program's results.
    template <class Values>
    [[gnu::always_inline]] static constexpr void add(state& total, reducer_context at, Values const& values) {
        ((add_one<Wired>(item<R>(total), at, values, typename Wired::results{}), at.spill.word += Wired::spill_words),
         ...);
    }

    [[gnu::always_inline]] static constexpr void merge(state& total, state const& later, reducer_context at) {
        ((Wired::merge(item<R>(total), item<R>(later), at), at.spill.word += Wired::spill_words), ...);
    }

    /// Writes every part of every result through a tuple of pointers.
    template <class Pointers>
    [[gnu::always_inline]] constexpr void write(state const& total, reducer_context at, Pointers const& to) const {
        ((write_one<R>(item<R>(total), at, to, std::make_integer_sequence<int, Wired::parts>{}),
          at.spill.word += Wired::spill_words),
         ...);
    }

    template <int N>
    static constexpr int first_part = ((R < N ? Wired::parts : 0) + ...);

private:
    template <class One, class Values, int... N>
    [[gnu::always_inline]] static constexpr void add_one(typename One::state& total, reducer_context const& at,
                                                         Values const& values, std::integer_sequence<int, N...>) {
        One::add(total, at, item<One::first + N>(values)...);
    }

    template <int N, class State, class Pointers, int... Part>
    [[gnu::always_inline]] constexpr void write_one([[maybe_unused]] State const& total,
                                                    [[maybe_unused]] reducer_context const& at, Pointers const& to,
                                                    std::integer_sequence<int, Part...>) const {
        ((*item<first_part<N> + Part>(to) =
              item<N>(each).template part<Part, element_at<component_type<Pointers, first_part<N> + Part>>>(total, at)),
         ...);
    }
};

/// What is written: a total for each bin, or for each point the total up to it, with it or without.
enum class yield : std::uint8_t { total, inclusive, exclusive };

struct nothing_stored {
    static constexpr int size = 0;
};

/// `Outputs` is a composite on the job's box. So is `Stored`, whose fields take the program's first results as they
/// are.
template <class Reducers, class Outputs, axis_set Kept, yield Yield, class Stored = nothing_stored>
struct reduction {
    using reducers = Reducers;
    using state = typename Reducers::state;
    static constexpr int rank = Outputs::rank;
    static constexpr axis_set kept = Kept;
    static constexpr bool is_prefix = Yield != yield::total;

    Reducers all;
    Outputs outputs;
    point<rank> weights;  // Of each axis in a point's ordinal.
    Stored stored;

    constexpr box<rank> const& bounds() const { return outputs.where.box; }

    /// `points`, cut to their first index along the axes that are kept, or along the others.
    static constexpr box<rank> reduced_in(box<rank> const& points) { return collapsed(points, Kept); }
    static constexpr box<rank> bins_in(box<rank> const& points) { return collapsed(points, ~Kept); }

    /// The points of `reduced` in each of `bins`.
    static constexpr box<rank> across(box<rank> const& bins, box<rank> reduced) {
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(Kept, axis)) reduced.lo[axis] = bins.lo[axis], reduced.hi[axis] = bins.hi[axis];
        return reduced;
    }

    [[gnu::always_inline]] constexpr index ordinal_of(point<rank> const& at) const {
        index ordinal = 0;
        if constexpr (Reducers::needs_ordinal)
            for (int axis = 0; axis < rank; ++axis) ordinal += (at[axis] - bounds().lo[axis]) * weights[axis];
        return ordinal;
    }

    [[gnu::always_inline]] constexpr void write(point<rank> const& at, state const& total, long_sum spill = {}) const {
        if constexpr (!is_prefix) {
            if (all.kept != nullptr) {
                all.kept->total = total;
                for (int n = 0; n != Reducers::spill_words; ++n) all.kept->words[n] = spill.word[n];
            }
        }
        all.write(total, {spill}, outputs.at(at - bounds().lo).each);
    }

    using each_stored = std::make_integer_sequence<int, Stored::size>;

    /// The cursor at the point `at` in the field that result `N` is stored in.
    template <int N>
    [[gnu::always_inline]] constexpr auto stored_at(point<rank> const& at) const {
        return item<N>(stored.members).moved_by(at - bounds().lo).cursor;
    }

    /// A field that lacks an axis is written from the first index along it.
    template <int N>
    [[gnu::always_inline]] constexpr bool is_stored(point<rank> const& at) const {
        for (int axis = 0; axis < rank; ++axis)
            if (!has_axis(Stored::template member_type<N>::axes, axis) && at[axis] != bounds().lo[axis]) return false;
        return true;
    }

    template <class Values, int... N>
    [[gnu::always_inline]] constexpr void store([[maybe_unused]] point<rank> const& at,
                                                [[maybe_unused]] Values const& values,
                                                std::integer_sequence<int, N...>) const {
        ((is_stored<N>(at) ? write_element(stored_at<N>(at), item<N>(values)) : void()), ...);
    }

    /// Takes in the point `at`, and writes its prefix if that is wanted.
    template <bool Writes = is_prefix, class Values>
    [[gnu::always_inline]] constexpr void add(point<rank> const& at, state& total, long_sum spill,
                                              Values const& values) const {
        if constexpr (Writes && Yield == yield::exclusive) write(at, total);
        Reducers::add(total, {spill, ordinal_of(at)}, values);
        if constexpr (Writes && Yield == yield::inclusive) write(at, total);
    }

    /// Writes a point's prefix, given the totals without it and with it.
    [[gnu::always_inline]] constexpr void write_prefix(point<rank> const& at, state const& without,
                                                       state const& with) const {
        write(at, Yield == yield::inclusive ? with : without);
    }

private:
    static constexpr box<rank> collapsed(box<rank> points, axis_set axes) {
        for (int axis = 0; axis < rank; ++axis)
            if (has_axis(axes, axis)) points.hi[axis] = points.lo[axis] + 1;
        return points;
    }
};

/// A visitor of bins that takes their points one by one, from a composite of the program's results. Without one, there
/// are no points.
template <class Reduction, class... Results>
struct bin_visitor {
    Reduction task;
    tuple<Results...> results;

    template <class... Indices>
    constexpr void operator()(Indices... indices) const {
        point<Reduction::rank> const bin{{indices...}};
        std::int64_t words[Reduction::reducers::spill_words + 1]{};
        long_sum const spill{words, false};
        auto total = Reduction::reducers::start();
        if constexpr (sizeof...(Results) > 0) {
            auto const points = Reduction::reduced_in({bin, task.bounds().hi});
            point<Reduction::rank> at = bin;
            do {
                auto const values = item<0>(results).at(at - task.bounds().lo).each.unpack([](auto const&... cursors) {
                    return tuple(read_element(cursors).data...);
                });
                task.add(at, total, spill, values);
                task.store(at, values, typename Reduction::each_stored{});
            } while (advance_in(points, at, 0));
        }
        if constexpr (!Reduction::is_prefix) task.write(bin, total, spill);
    }
};

}  // namespace isotach::detail
