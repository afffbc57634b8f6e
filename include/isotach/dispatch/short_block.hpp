// Runs on blocked arrays whose last block is only partly filled. The whole box is checked, so that the full blocks and
// the last one cannot depend on each other, and those two then share one compiled kernel.
#pragma once

#include <isotach/dispatch/run.hpp>

#include <initializer_list>
#include <type_traits>

namespace isotach {
namespace detail {

template <class Domain, class Along, class Block>
struct short_blocked_domain {
    Domain all, full_blocks, last_block;
};

/// The action of `prepare` for `part`, which it runs unless it `only_checks`.
template <class Backend, class Domain, class Along, class Block>
struct executing_blocks {
    Backend const& executor;
    Domain const& part;
    bool only_checks;

    template <class Describe, class Job, class... Rest>
    void operator()(Describe const& describe, Job const& work, Rest const&... rest) const {
        if constexpr (sizeof...(Rest) == 0) {
            require_apart<Along>(work);
            require_apart<Block>(work);
        }
        if (!only_checks) executing<Backend>{executor}(describe, work, rest...);
    }

private:
    template <class Dim, class Job>
    void require_apart(Job const& work) const {
        constexpr int axis = Job::domain_type::template axis<Dim>;
        constexpr bool is_apart = [] {
            for (int n = 0; n < Job::program::graph.size; ++n)
                if (Job::program::graph.is_stage(n) && Job::program::graph.scan_order_of(n).axis == axis) return false;
            return axis >= 0;
        }();
        static_assert(is_apart, "isotach: with_last_block takes no dimension of a scan or of a mesh");
        if constexpr (is_apart)
            for (int n = 0; n < Job::outputs; ++n)
                if (auto const own = work.regions.output(n);
                    !own.empty() && (own.lo[axis] != part.lo(Dim{}) || own.hi[axis] != part.hi(Dim{})))
                    refuse(work.site, "with a short last block, %s must have %s, and no domain of its own along it",
                           label{"output", n + 1, nullptr, work.site.members}.spelled().text, Dim::name);
    }
};

}  // namespace detail

/// The points of `cells`, except that its last index along `Block` has only those in `filled`.
template <class... Dims, class Block, class Along>
auto with_last_block(domain<Dims...> const& cells, Block, detail::range<Along> filled,
                     detail::call_site site = detail::call_site::here()) {
    using type = domain<Dims...>;
    constexpr bool is_valid = type::template has<Block> && type::template has<Along> && !std::is_same_v<Block, Along>;
    static_assert(is_valid, "isotach: with_last_block takes one dimension of the domain, and a range along another");
    detail::short_blocked_domain<type, Along, Block> made{cells, cells, cells};
    if constexpr (is_valid) {
        constexpr int block = type::template axis<Block>, along = type::template axis<Along>;
        if (cells.empty()) return made;
        if (filled.lo < filled.hi && (filled.lo < cells.lo(Along{}) || filled.hi > cells.hi(Along{})))
            detail::refuse(site, "a last block must lie within [%lld, %lld) along %s, but has [%lld, %lld)",
                           static_cast<long long>(cells.lo(Along{})), static_cast<long long>(cells.hi(Along{})),
                           Along::name, static_cast<long long>(filled.lo), static_cast<long long>(filled.hi));
        made.last_block.box.lo[block] = --made.full_blocks.box.hi[block];
        made.last_block.box.lo[along] = filled.lo;
        made.last_block.box.hi[along] = filled.hi;
        made.full_blocks = made.full_blocks.within(cells);
        made.last_block = made.last_block.within(cells);
    }
    return made;
}

template <auto const& Program, backend Backend, class Domain, class Along, class Block, class... Outputs,
          class... Inputs>
static void run(Backend const& executor, detail::short_blocked_domain<Domain, Along, Block> const& where,
                into<Outputs...> outputs, Inputs const&... inputs) {
    // The last block comes first, since only a part shows that an output has a domain of its own.
    for (Domain const* const part : {&where.all, &where.last_block, &where.full_blocks})
        if (!part->empty())
            detail::prepare<Program>(
                executor, *part, outputs,
                detail::executing_blocks<Backend, Domain, Along, Block>{executor, *part, part == &where.all},
                inputs...);
}

}  // namespace isotach
