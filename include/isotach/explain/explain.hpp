// `explain`: what `run` would do with the same arguments. It makes the same checks, but compiles and runs no kernel.
// isotach.hpp leaves it out, to spare every model the standard streams.
#pragma once

#include <isotach/core/message.hpp>
#include <isotach/derivative/adjoint.hpp>
#include <isotach/dispatch/run.hpp>
#include <isotach/explain/gpu_model.hpp>
#include <isotach/explain/listing.hpp>
#include <isotach/explain/picture.hpp>
#include <isotach/explain/text.hpp>

#include <locale>
#include <ostream>
#include <sstream>
#include <string>
#include <type_traits>
#include <utility>

namespace isotach {

class explanation;

namespace detail {

inline std::string placements(explanation const& plan);

/// The action of `prepare` that gives `Describe` the backend behind all wrappers, and the job.
template <class Backend, class Describe>
struct describing {
    Backend const& executor;
    Describe describe;

    template <class Job>
    void operator()([[maybe_unused]] auto const& call, Job const& work) const {
        if constexpr (wrapper<Backend>)
            describing<typename backend_traits<Backend>::wraps, Describe>{executor.inner(), describe}(call, work);
        else
            describe(executor, work);
    }

    void operator()(auto const&, auto const&, column_names const&, call_site) const { describe.column_kernel(); }
};

struct taking_account {
    plan_account& account;

    void column_kernel() const { account.is_column_kernel = true; }

    template <class Backend, class Job>
    void operator()(Backend const& executor, Job const& work) const {
        with_passes<Backend>(work, [&](auto const& last) { take(executor, last); });
    }

private:
    template <class Backend, class Job>
    void take(Backend const& executor, Job const& work) const {
        using program = typename Job::program;
        account.site = work.site;
        account.mesh_axis = program::graph.mesh_axis;
        for (int axis = 0; axis < Job::rank; ++axis) {
            account.dimensions.emplace_back(name_of_axis<typename Job::domain_type>(axis, 0));
            bool const is_slot = account.mesh_axis >= 0 && axis == Job::rank - 1;
            if (!is_slot && !has_axis(axes_in<typename Job::domain_type, mp::mp_rename<filler_axes, domain>>, axis))
                account.sizes.push_back(work.bounds().size(axis));
        }
        accountant const books(program::graph, reaches_of<typename program::program_graph_type>,
                               request_of<program, hint_list<>>, account);
        books.add_program(work.names);
        if constexpr (has_planner<Backend>) {
            books.add_kernels(plan_for<Backend, Job>::fusion, plan_for<Backend, Job>::launches);
            books.add_hints(plan_for<Backend, Job>::request.hints, plan_for<Backend, Job>::fusion.obstacles);
            account.temporary_bytes = backend_traits<Backend>::temporary_bytes(executor, work);
        } else {
            books.add_kernel_for_each_stage();
            account.temporary_bytes = stagewise(work).scratch_bytes();
        }
    }
};

struct listing_passes {
    std::ostream& out;

    void column_kernel() const { out << column_kernel_words; }

    template <class Backend, class Job>
    void operator()(Backend const&, Job const& work) const {
        using pruned_program = typename Job::program;
        using captured = typed_graph<typename pruned_program::captured, typename pruned_program::argument_elements>;
        using merged =
            typed_graph<after_merge<typename pruned_program::captured>, typename captured::argument_elements>;
        write<void, captured>("captured", work);
        write<captured, merged>("after merge", work);
        write<merged, pruned_program>("after prune", work);
        if constexpr (has_planner<Backend>) {
            using passes = typename passes_for<Backend, Job>::all;
            write<pruned_program, typename passes::uniforms>("after uniforms", work);
            write<typename passes::uniforms, typename passes::hoist>("after hoist", work);
            write<typename passes::hoist, typename passes::sink>("after sink", work);
        }
    }

private:
    template <class Before, class After>
    void write(char const* title, [[maybe_unused]] auto const& work) const {
        out << title << (std::is_same_v<Before, After> ? ": the same\n" : ":\n");
        if constexpr (!std::is_same_v<Before, After>) listing<After>(out, work.names, work.site.members).write();
    }
};

/// A decomposition, known by its member so that this header needs no MPI.
template <class T>
concept has_part = requires(T const& where) { where.part(); };

}  // namespace detail

/// docs/performance/planner.md says how to read it. The wording is for people, and may change.
class explanation {
public:
    explicit explanation(detail::plan_account account) : account_(std::move(account)) {}

    std::string text() const { return detail::text_of(account_); }
    std::string graphviz() const { return detail::plan_picture(account_).drawn(); }

    friend std::ostream& operator<<(std::ostream& out, explanation const& plan) { return out << plan.text(); }

private:
    friend std::string detail::placements(explanation const& plan);

    detail::plan_account account_;
};

/// A letter for each stage: `s` if it is stored, else `w` if any kernel has a window of it, else `i`; `-` if dropped.
inline std::string detail::placements(explanation const& plan) {
    std::string letters(plan.account_.stages.size(), '-');
    for (auto const& one : plan.account_.kernels)
        for (auto const& [stage, where] : one.stages)
            if (letters[stage] != 'w') letters[stage] = plan_words::word_for(where)[0];
    return letters;
}

template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
[[nodiscard]] static explanation explain(Backend const& executor, domain<Dims...> const& where,
                                         into<Outputs...> outputs, Inputs const&... inputs) {
    detail::plan_account account;
    detail::prepare_or_adjoint<Program>(
        executor, where, outputs, detail::describing<Backend, detail::taking_account>{executor, {account}}, inputs...);
    return explanation(std::move(account));
}

/// The program's IR as it is captured, and after each pass. The wording is for people, and may change.
template <auto const& Program, backend Backend, class... Dims, class... Outputs, class... Inputs>
[[nodiscard]] static std::string explain_passes(Backend const& executor, domain<Dims...> const& where,
                                                into<Outputs...> outputs, Inputs const&... inputs) {
    std::ostringstream out;
    out.imbue(std::locale::classic());
    detail::prepare_or_adjoint<Program>(
        executor, where, outputs, detail::describing<Backend, detail::listing_passes>{executor, {out}}, inputs...);
    return out.str();
}

template <auto const& Program, backend Backend, detail::has_part Where, class... Arguments>
static explanation explain(Backend const&, Where const&, Arguments const&...) {
    static_assert(detail::never<Where>, "isotach: explain describes one rank's run; give it cells.part()");
    return explanation({});
}

}  // namespace isotach
