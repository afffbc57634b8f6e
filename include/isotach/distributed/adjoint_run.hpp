// An adjoint on a decomposition. It exchanges the inputs as the program does, and runs on the part. Each gradient's
// halo then goes to its owners, and one that several ranks hold alike, as that of a number, is summed over them.
#pragma once

#include <isotach/distributed/adjoint_exchange.hpp>
#include <isotach/distributed/run.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace isotach {
namespace detail {

/// One of an adjoint's outputs.
struct rank_gradient {
    any_array data;  // That the run writes. It has no dimensions if it is not exchanged.
    int input = -1;  // Among the components.
    bool is_wanted = false, is_added = false;
    any_box written{};  // By this rank's run.
    std::function<void(any_box const&)> clear{};
    /// Over the ranks that own it so, of the points that this one has terms on.
    std::function<void(ownership const&, any_box const&)> sum{};
};

/// The action of an adjoint's dry run.
struct noting_gradients : noting_needs {
    using takes_reversed_run = void;
    std::vector<rank_gradient>& gradients;
    int& first_seed;

    template <class ProgramGraph>
    void note_program() const {
        found.scales = scales_of_inputs<ProgramGraph>();
    }

    template <class Input>
    void note_gradient(int output, int input, int seeds) const {
        rank_gradient& own = gradients[output];
        own.input = input, first_seed = seeds;
        if constexpr (is_lookup_input<Input>)
            for (auto const* name = dimension_names<typename cursor_of<Input const>::dimensions>; *name != nullptr;
                 ++name)
                own.data.looked_up |= only_axis(axis_named(own.data.names, *name));
    }
};

/// Gives `data` the sum of all ranks' `terms`, where this rank owns it. Returns those points.
template <class Backend, class View>
any_box sum_over_ranks(Backend const& executor, ownership const& owners, View const& data, any_box terms,
                       call_site site) {
    using own_domain = bounds_of<View>;
    char const* const* const names = dimension_names<own_domain>;
    terms = owners.owned_among(terms, names);
    any_index ends[] = {any_index::all(largest_index), any_index::all(largest_index)};
    if (!terms.empty()) ends[0] = terms.lo, ends[1] = any_index{} - terms.hi;
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, ends, 2 * max_dimensions, MPI_INT64_T, MPI_MIN, owners.ranks.comm()), site);
    any_box const all{ends[0], any_index{} - ends[1]};
    if (all.empty()) return {};
    if (all.volume() > INT_MAX)
        refuse(site, "a gradient that ranks share has at most 2^31 points; found %.3g", all.volume());

    std::vector<double> sums(static_cast<std::size_t>(all.volume()));
    auto const on_host = dense_view<host_memory>(sums.data(), as_domain<own_domain>(all));
    if (!terms.empty())
        isotach::copy(executor, as_domain<own_domain>(terms), into<decltype(on_host) const&>(on_host, site), data);
    wait_on(executor, site);
    check_mpi(MPI_Allreduce(MPI_IN_PLACE, sums.data(), static_cast<int>(sums.size()), MPI_DOUBLE, MPI_SUM,
                            owners.ranks.comm()),
              site);
    any_box const own = owners.owned_among(all.intersect(as_any_box(data.bounds().box)), names);
    if (own.empty()) return {};
    isotach::copy(executor, as_domain<own_domain>(own), into<View const&>(data, site), on_host);
    wait_on(executor, site);
    return own;
}

/// Appends an output's entry to `all`, and gives what the run writes in its stead.
template <class Backend, class Output>
auto add_gradient(Backend const& executor, ownership const& owners, Output& output, std::vector<rank_gradient>& all,
                  call_site site) {
    using own = gradient_behind<Output>;
    rank_gradient& made = all.emplace_back();
    if constexpr (!viewable<own&>) {
        return output;
    } else {
        auto const given = isotach::view(gradient_in(output));
        auto written = given;
        if constexpr (real_array<own>) {
            using own_domain = bounds_of<own>;
            made.is_wanted = is_wanted(output), made.is_added = is_added<Output>;
            if (owners.repeated_axes(dimension_names<own_domain>) != 0) {
                auto const terms = std::make_shared<field<element_in<own>, memory_of<own>, own_domain>>(
                    isotach::make_field<element_in<own>>(executor, made.is_wanted ? given.bounds() : own_domain{},
                                                         given.name(), site));
                written = with_strides_of<decltype(given)>(*terms);
                isotach::copy(executor, into<decltype(given) const&>(written, site), 0);
                made.sum = [&executor, terms, given, written, site, is_wanted = made.is_wanted](
                               ownership const& holders, any_box points) {
                    points.extend(sum_over_ranks(executor, holders, written, points, site));
                    if (is_wanted && !points.empty())
                        store_gradient<is_added<Output>>(executor, as_domain<own_domain>(points), given, written, site);
                };
            }
            made.clear = [&executor, written, site](any_box const& points) {
                isotach::copy(executor, as_domain<own_domain>(points), into<decltype(given) const&>(written, site), 0);
            };
            if constexpr (array<own>) made.data = erase(written, "output", static_cast<int>(all.size()));
        }
        if constexpr (is_added<Output>)
            return added_output<decltype(written), Output::is_optional>{written, output.is_wanted};
        else
            return written;
    }
}

/// A seed with a domain of its own has this rank's part of that.
template <class Owners, class Argument>
decltype(auto) with_own_parts([[maybe_unused]] Owners const& owners, Argument const& given) {
    if constexpr (std::is_same_v<Owners, grid> && mp::mp_any_of<components_of<Argument>, has_own_domain>::value)
        return isotach::map([&](auto const& member) { return own_part(owners, member); }, given);
    else
        return (given);
}

template <class Argument>
void require_own_seed([[maybe_unused]] ownership const& owners, [[maybe_unused]] Argument const& given,
                      [[maybe_unused]] call_site site) {
    using seed = seed_behind<Argument>;
    if constexpr (addressable<cursor_of<seed const>>)
        if (owners.repeated_axes(dimension_names<bounds_of<seed const>>) != 0)
            refuse(
                site,
                "on many ranks, a seed that is a field needs every dimension that is split, or it would count on each");
}

/// The points that others add to, with those that this rank has written.
inline any_box with_received(any_box points, std::vector<message_region> const& received, int field) {
    for (message_region const& each : received)
        if (each.field == field) points.extend(each.hull());
    return points;
}

template <auto const& Adjoint, class Backend, class Where, class... Outputs, class... Arguments>
static void run_adjoint_on_ranks(Backend const& executor, Where const& where, call_site site,
                                 tuple<Outputs*...> const& given, Arguments&... arguments) {
    auto& owners = *internals_of(where);
    std::vector<rank_gradient> gradients;
    auto written = given.unpack([&](Outputs*... each) {
        auto const add = [&](auto& output) { return add_gradient(executor, owners, output, gradients, site); };
        return tuple<decltype(isotach::map(add, *each))...>{isotach::map(add, *each)...};
    });
    auto const run_on = [&](auto const& action) {
        written.unpack([&]<class... Each>(Each const&... each) {
            into<Each...> outputs(Each(each)..., site);
            prepare_adjoint<Adjoint>(Adjoint, executor, where.part(), outputs, action,
                                     with_own_parts(owners, arguments)...);
        });
    };
    call_key key{&call_kind_tag<Adjoint, Backend, Where, Outputs..., void, Arguments...>, code_of_call<Adjoint>(),
                 site};
    std::vector<any_array> arrays;
    std::vector<any_box> wanted;
    component_pointers(tuple<Arguments*...>(&arguments...)).unpack([&](auto*... each) {
        auto const rehearse = [&](noting_needs const& noting) {
            int first_seed = 0;
            int n = 0;
            run_on(noting_gradients{noting, gradients, first_seed});
            ((n++ >= first_seed ? require_own_seed(owners, *each, site) : void()), ...);
        };
        input_halos<Backend, sizeof...(each)> const halos(executor, owners, key, {true, false, true}, rehearse,
                                                          *each...);
        halos.start();
        halos.finish();
        for (rank_gradient& own : gradients) {
            if (own.input >= 0 && own.is_wanted) own.written = halos.dry_run().inputs[own.input].in(own.data);
            if (own.input >= 0 && own.data.rank > 0)
                find_grid(owners, halos.dry_run().scales, own.input, own.data, site);
            if (own.data.rank > 0) arrays.push_back(own.data), wanted.push_back(own.written);
        }
    });

    key.kind = &call_kind_tag<Adjoint, Backend, Where, Outputs..., purpose, Arguments...>;
    prepared_call const& call = enter_adjoint(executor, owners, key, arrays, wanted, coverage::all,
                                              [&] { run_on(executing<Backend>{executor}); });
    int field = 0;
    for (rank_gradient& own : gradients) {
        if (own.data.rank == 0) continue;
        any_box const all = with_received(own.written, call.planned.received, field++);
        if (!own.is_added && !all.empty())
            own.written.empty() ? own.clear(all) : for_each_rim(all, own.written, own.clear);
        own.written = all;
    }
    call.halos->add_to_owners(executor, arrays, site);
    for (rank_gradient const& own : gradients)
        if (own.sum && own.input >= 0)
            own.sum(own.data.lies_on != nullptr ? *own.data.lies_on : static_cast<ownership const&>(owners),
                    own.data.rank == 0 && own.is_wanted ? as_any_box(box<0>{}) : own.written);
}

}  // namespace detail

template <auto const& Program, backend Backend, detail::distributed_domain Where, class... Outputs, class... Inputs>
    requires detail::is_adjoint<decltype((Program))>
static void run(Backend const& executor, Where const& where, into<Outputs...> outputs, Inputs&&... inputs) {
    detail::run_adjoint_on_ranks<Program>(executor, where, detail::internals_of(outputs).site,
                                          detail::internals_of(outputs).pointers(), inputs...);
}

}  // namespace isotach
