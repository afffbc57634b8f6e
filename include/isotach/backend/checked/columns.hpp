// Column kernels with every access watched. They update in place, so they are checked as they run, and only once.
#pragma once

#include <isotach/backend/checked/column_watch.hpp>
#include <isotach/core/message.hpp>
#include <isotach/kernel/column.hpp>

#include <cstddef>
#include <string>
#include <type_traits>
#include <utility>

namespace isotach::detail {

template <int Arguments>
struct columns_record : column_record {
    fault_rank finished = 0;
    struct {
        unsigned is_blank = 1;  // Whether no column has touched it, and it has no value anywhere.
        unsigned is_empty = 1;  // Whether it has no element that could show that.
    } outputs[Arguments];
};

template <class Argument>
inline constexpr bool is_column_scratch = false;
template <class T, class... Axes>
inline constexpr bool is_column_scratch<column_scratch<T, Axes...>> = true;

/// What a `watched_accessor` wraps.
template <class Argument>
using unchecked_accessor = typename Argument::template accessor_type<no_index_check<this_source>>;

template <class Job, class Numbers = std::make_index_sequence<component_count<decltype(Job::arguments)>>>
struct watched_columns;

/// A job with the members that backends use of `column_job`.
template <auto const& Kernel, class Check, class Across, class... Arguments, std::size_t... N>
struct watched_columns<column_job<Kernel, Check, Across, Arguments...>, std::index_sequence<N...>>
    : column_job<Kernel, Check, Across, Arguments...> {
    using record_type = columns_record<sizeof...(N)>;

    record_type* record;
    bool stops_at_nan;

    static constexpr bool is_watched = true;

    ISOTACH_HOST_DEVICE void run(point<Across::rank> const& by, typename Across::cursor_type const& cursor,
                                 scratch_view const& place, column_exit) const {
        index number = 0;
        for (int axis = Across::rank - 1; axis >= 0; --axis) number = number * this->columns().size(axis) + by[axis];
        column_watch column{record, static_cast<fault_rank>(number), as_any_point(this->columns().lo + by)};
        tuple<argument_watch<element_type<Arguments>>...> watches({&column, int{N}}...);
        run(watches, watched_accessor<unchecked_accessor<Arguments>>(
                         item<N>(this->arguments).accessor(item<N>(cursor.each), place, no_index_check<this_source>{}),
                         &item<N>(watches))...);
    }

private:
    template <class Argument>
    using reference = typename unchecked_accessor<Argument>::reference;
    template <class Argument>
    using element_type = std::remove_reference_t<reference<Argument>>;

    template <class Watches, class... Accessors>
    ISOTACH_HOST_DEVICE void run(Watches const& watches, Accessors const&... accessors) const {
        [[maybe_unused]] int const prepared[] = {(prepare<Arguments>(accessors), 0)...};
        auto const body = [&](column_exit way_out) {
            item<0>(watches).column->way_out = way_out;
            this->call(accessors...);
        };
        if (!column_exit::finishes(body)) return;
#ifdef __CUDA_ARCH__
        atomicAdd(&record->finished, 1);
#else
        __atomic_fetch_add(&record->finished, 1, __ATOMIC_RELAXED);
#endif
        // Scratch comes first, since its marks may have been copied to an output.
        [[maybe_unused]] int const examined[] = {
            (is_column_scratch<Arguments> ? examine<Arguments>(accessors, item<N>(watches)) : void(), 0)...,
            (is_column_scratch<Arguments> ? void() : examine<Arguments>(accessors, item<N>(watches)), 0)...};
    }

    /// An output may hold the marks of a column that was abandoned.
    template <class Argument, class Accessor>
    ISOTACH_HOST_DEVICE static void prepare([[maybe_unused]] Accessor const& accessor) {
        if constexpr (std::is_reference_v<reference<Argument>> && markable<element_type<Argument>>)
            accessor.for_each_element([](auto* element, any_point const&) {
                if (is_column_scratch<Argument> || mark_at(element) == mark::named) put_mark(element, mark::unwritten);
            });
    }

    template <class Argument, class Accessor, class T>
    ISOTACH_HOST_DEVICE void examine([[maybe_unused]] Accessor const& accessor,
                                     [[maybe_unused]] argument_watch<T> const& watch) const {
        if constexpr (std::is_reference_v<reference<Argument>> && markable<T>) {
            bool has_element = false;
            bool has_value = false;
            accessor.for_each_element([&](T* element, any_point const& at) {
                mark const found = mark_at(element);
                has_element = true;
                has_value |= found == mark::none;
                if (found == mark::named) {
                    put_mark(element, mark::unwritten);
                    watch.column->report({fault_kind::left_unwritten, watch.number, at});
                } else if (found == mark::none && stops_at_nan && watch.is_named && !is_column_scratch<Argument> &&
                           is_non_finite(*element)) {
                    watch.column->report(
                        {fault_kind::makes_non_finite, watch.number, at, 0, 0, 0, static_cast<double>(*element)});
                }
            });
            if (is_column_scratch<Argument>) return;
            if (watch.is_named || has_value) lower_shared(record->outputs[watch.number].is_blank, 0U);
            if (has_element) lower_shared(record->outputs[watch.number].is_empty, 0U);
        }
    }
};

template <class Accessor>
inline constexpr char const* const* open_dimensions = nullptr;
template <class Cursor, class Check, class... Axes>
inline constexpr char const* const* open_dimensions<column_accessor<Cursor, Check, Axes...>> =
    dimension_names<domain<typename Axes::dimension_type...>>;

template <class Memory>
inline constexpr char const* dropped_code_hint =
    std::is_same_v<Memory, host_memory>
        ? ""
        : ". One cause is a constexpr helper that calls a function which only the host has: nvcc silently drops that "
          "code. Mark the helper ISOTACH_HOST_DEVICE instead, and nvcc names the call";

[[noreturn, gnu::cold]] inline void refuse_column(data_fault const& found, label const& argument,
                                                  char const* const* open, char const* const* across, char const* hint,
                                                  call_site site) {
    std::string const start = "the column kernel, in the column at " + spell_point(found.computing, across) + ", ";
    std::string const element =
        argument.spelled().text + (*open == nullptr ? "" : " at " + spell_point(found.element, open));
    if (found.kind == fault_kind::out_of_range)
        refuse(site, "%stouches %s, outside its [%lld, %lld) along %s", start.c_str(), element.c_str(),
               static_cast<long long>(found.lo), static_cast<long long>(found.hi), open[found.axis]);
    if (found.kind == fault_kind::never_written)
        refuse(site, "%sreads %s, which was never written", start.c_str(), element.c_str());
    if (found.kind == fault_kind::left_unwritten)
        refuse(site, "%sreads %s, which was never written, or leaves it unwritten after naming it%s", start.c_str(),
               element.c_str(), hint);
    refuse(site, "%sleaves %s in %s", start.c_str(), spell_non_finite(found.value), element.c_str());
}

/// Calls `run` with the watched job, and refuses if that has found a fault.
template <class Backend, auto const& Kernel, class Check, class Across, class... Arguments, class Run>
[[gnu::noinline]] void watch_columns(Backend const& executor,
                                     column_job<Kernel, Check, Across, Arguments...> const& work,
                                     column_names const& names, bool stops_at_nan, call_site site, Run const& run) {
    using watched = watched_columns<column_job<Kernel, Check, Across, Arguments...>>;
    char const* const hint = dropped_code_hint<typename Across::memory_space>;
    shared_record<typename watched::record_type, Backend> const record(executor, site);
    run(watched{work, record.get(), stops_at_nan});
    auto const outcome = record.read();

    char const* const* const open[] = {open_dimensions<unchecked_accessor<Arguments>>...};
    if (int const n = outcome.found.source; outcome.least != no_fault)
        refuse_column(outcome.found, names.arguments[n], open[n], names.across, hint, site);
    if (static_cast<double>(outcome.finished) != work.columns().volume())
        refuse(site, "the column kernel left its outputs unwritten: only %llu of %.0f columns came to their end%s",
               outcome.finished, work.columns().volume(), hint);
    for (std::size_t n = 0; n < sizeof...(Arguments); ++n)
        if (outcome.outputs[n].is_blank != 0 && outcome.outputs[n].is_empty == 0)
            refuse(site, "the column kernel left %s unwritten: no column touched it, and it had no values before%s",
                   names.arguments[n].spelled().text, hint);
}

}  // namespace isotach::detail
